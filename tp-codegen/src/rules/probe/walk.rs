// SPDX-License-Identifier: MIT OR Apache-2.0

//! Follows each path through a probe, and applies the rules to its statements.

use std::collections::BTreeSet;

use super::copies::{self, Copy};
use super::hazards::objection;
use super::pointers::followed;
use super::values::{Known, Likeness, Values};
use super::written::Written;
use super::{elements, Doubts, Fault, Instead, Room};
use crate::ir::{Choice, Compute, Fill, Id, Place, Stmt};
use crate::model::{Scalar, Width};
use crate::rules::{plain_copy, Loss, Mistake};
use crate::Rule;

struct Walk<'a> {
    values: &'a Values<'a>,
    doubts: Doubts,
    /// By the tests around the statement.
    known: Vec<Known>,
    /// Whether one of those is about no pointer. It may stand for a pointer's, as an error code does.
    is_vouched_for: bool,
    is_sizing: bool,
    written: Written,
    followed: BTreeSet<(Likeness, Instead)>,
    found: Vec<Mistake<Fault>>,
}

pub(super) fn mistakes(values: Values, elsewhere: &Doubts) -> Vec<Mistake<Fault>> {
    let (probe, own) = (values.probe, Doubts::of(&values));
    let given = probe.given.iter().flat_map(|it| values.implied(*it, true));
    let mut walk = Walk {
        values: &values,
        doubts: Doubts::default(),
        known: given.collect(),
        is_vouched_for: false,
        is_sizing: true,
        written: Written::default(),
        followed: BTreeSet::new(),
        found: Vec::new(),
    };
    for (field, slot) in probe.fields.iter().enumerate() {
        walk.doubts = own.clone();
        // __string() copes with a NULL text, and is often taken to cope with one on the way to it.
        if let Room::String(Some(_)) = slot.room {
            walk.doubts.share(elsewhere);
        }
        walk.block(&slot.sizing);
        walk.found.extend(copies::reservation(&values, field));
    }
    (walk.doubts, walk.is_sizing) = (own, false);
    walk.block(&probe.program.body);
    walk.finish()
}

impl Walk<'_> {
    fn report(&mut self, rule: Rule, fault: Fault, message: String) {
        self.found.push(Mistake::new(rule, fault, message));
    }

    fn finish(mut self) -> Vec<Mistake<Fault>> {
        for (field, slot) in self.values.probe.fields.iter().enumerate() {
            let who = match self.written.by_some.contains(&field) {
                false if !slot.is_named_unseen => "nothing assigns",
                // A list may be reserved with no length on the other paths.
                true if !self.written.by_all.contains(&field)
                    && !matches!(slot.room, Room::List { .. }) =>
                {
                    "some paths do not assign"
                }
                _ => continue,
            };
            let message = format!(
                "{who} `{}`, so the record holds old buffer contents",
                slot.name
            );
            self.report(Rule::Unassigned, Fault::Unassigned(field), message);
        }
        let whole = self
            .written
            .elements
            .iter()
            .filter(|it| self.written.by_all.contains(it.0));
        self.found
            .extend(whole.filter_map(|(field, it)| elements::gap(self.values, *field, it)));
        self.found.extend(self.written.lone.into_values());
        self.found
    }

    fn block(&mut self, block: &[Stmt]) {
        for statement in block {
            match statement {
                Stmt::Compute(id) => self.compute(*id),
                Stmt::Store(place, value) => self.store(place, *value),
                Stmt::Choose(choice) => self.choose(choice),
                // Its call has been judged as a write already.
                Stmt::Fill(name, Fill::By(_)) => {
                    let field = self.values.field_named(name);
                    self.write(field.filter(|it| !self.written.by_all.contains(it)))
                }
                Stmt::Fill(name, _) => self.write(self.values.field_named(name)),
                Stmt::FillRest(_) => self.write(0..self.values.probe.fields.len()),
            }
        }
    }

    fn write(&mut self, fields: impl IntoIterator<Item = usize>) {
        fields.into_iter().for_each(|it| self.written.add(it));
    }

    fn choose(&mut self, choice: &Choice) {
        let (around, was_vouched_for) = (self.known.len(), self.is_vouched_for);
        let mut ends = Vec::new();
        for arm in &choice.arms {
            self.block(&arm.before);
            self.is_vouched_for |= !self.doubts.are_tested_by(self.values, arm.test);
            let (before, failed) = (self.written.clone(), self.known.len());
            self.enter(arm.test, true);
            self.block(&arm.body);
            ends.push(std::mem::replace(&mut self.written, before));
            self.known.truncate(failed);
            self.enter(arm.test, false);
        }
        // A loop that writes to an array is taken to fill it.
        let looped = ends.iter().filter(|_| choice.repeats);
        let is_array =
            |it: &usize| !matches!(self.values.probe.fields[*it].room, Room::Value { .. });
        self.write(Vec::from_iter(
            looped
                .flat_map(|it| it.by_all.iter().copied())
                .filter(is_array),
        ));
        self.block(&choice.otherwise);
        // A later `if` with the same test may write what this one leaves.
        let mut under = Vec::new();
        if let ([arm], [then], false) = (&choice.arms[..], &ends[..], choice.repeats) {
            for field in then.by_all.symmetric_difference(&self.written.by_all) {
                under.push((
                    self.values.condition(arm.test, then.by_all.contains(field)),
                    *field,
                ));
            }
        }
        self.written = ends
            .into_iter()
            .fold(std::mem::take(&mut self.written), Written::join);
        self.written.under.extend(under);
        self.known.truncate(around);
        self.is_vouched_for = was_vouched_for;
    }

    fn enter(&mut self, test: Id, holds: bool) {
        self.known.extend(self.values.implied(test, holds));
        if !self.written.under.is_empty() {
            self.written.assume(self.values.condition(test, holds));
        }
    }

    fn compute(&mut self, id: Id) {
        self.follow(id);
        match &self.values[id].compute {
            Compute::Call(helper, arguments) => {
                let leads_to = self.values.note(id).and_then(|it| it.leads_to.as_deref());
                if let Some(message) = objection(&helper.name, leads_to) {
                    let (helper, is_sizing) = (helper.name.clone(), self.is_sizing);
                    self.report(Rule::Unsafe, Fault::Hazard { helper, is_sizing }, message);
                }
                let lone = self.copy(id);
                self.hand_over(arguments);
                self.written.lone.extend(lone);
            }
            Compute::Raw(_, operands) => self.hand_over(operands),
            Compute::Load(place @ Place::Field(_)) => self.read(place),
            Compute::Load(place) => self
                .found
                .extend(elements::past_the_end(self.values, place)),
            _ => {}
        }
    }

    /// Whatever is given a pointer into the record may write there.
    fn hand_over(&mut self, pointers: &[Id]) {
        for pointer in pointers {
            match self.values[self.values.bare(*pointer)].compute {
                Compute::Entry => self.write(0..self.values.probe.fields.len()),
                _ => self.write(self.values.field_within(*pointer)),
            }
        }
    }

    /// Gives the mistake that another write to the field would mend.
    fn copy(&mut self, call: Id) -> Option<(usize, Mistake<Fault>)> {
        let (copy, len) = Copy::of(self.values, &self.known, call)?;
        let field = copy.field;
        if let Some(mistake) = copy.overrun(len) {
            self.found.push(mistake);
            return None;
        }
        let is_first = !self.written.by_some.contains(&field);
        Some((field, copy.if_alone(len.filter(|_| is_first)?)?))
    }

    fn read(&mut self, place: &Place) {
        let field = self.values.field_of(place);
        let Some(field) = field.filter(|it| !self.written.by_some.contains(it)) else {
            return;
        };
        let slot = &self.values.probe.fields[field];
        if !slot.is_named_unseen {
            let message = format!(
                "this reads `{}` before it is assigned, and gets old buffer contents",
                slot.name
            );
            self.report(Rule::Unassigned, Fault::ReadFirst(field), message);
        }
    }

    fn store(&mut self, place: &Place, value: Id) {
        let (field, element) = (
            self.values.field_of(place),
            elements::in_record(self.values, place),
        );
        if let Some((field, index)) = element {
            self.found
                .extend(elements::index(self.values, field, index, &self.known));
        }
        match element.and_then(|(field, index)| Some((field, self.values.constant(index)?))) {
            Some((field, index)) => self.written.add_element(field, index),
            None => self.write(field),
        }
        // A pointer into the record may be written through later.
        self.hand_over(&[value]);
        let Some(field) = field.filter(|_| element.is_some() || matches!(place, Place::Field(_)))
        else {
            return;
        };
        let (slot, from) = (&self.values.probe.fields[field], &self.values[value]);
        let (Room::Value { ty: Some(to), .. }
        | Room::Array {
            element: Some(to), ..
        }) = &slot.room
        else {
            return;
        };
        let is_number = from.ty.is_scalar() && from.scalar() != Scalar::Pointer;
        let Some(loss) = plain_copy(&from.scalar(), to).filter(|_| is_number) else {
            return;
        };
        let widths = [from.int().width, to.storage().width];
        let from = self.values.note(value).map_or("value", |it| &it.type_name);
        let (name, to) = (&slot.name, &slot.type_name);
        let message = match (loss, widths) {
            (Loss::Order | Loss::HostOrder, _) => {
                format!("`{name}` is {to}, and is given a {from}")
            }
            (Loss::HighBits, widths) => format!(
                "`{name}` is {to}, which drops the high bits of this {from}{}",
                match widths {
                    [Width::W64, Width::Word] => " on a 32-bit kernel",
                    _ => "",
                }
            ),
        };
        self.report(
            loss.rule(),
            Fault::Loss(field, loss, value, widths[0]),
            message,
        );
    }

    fn follow(&mut self, id: Id) {
        let values = self.values;
        let Some((pointer, read)) = followed(values, id) else {
            return;
        };
        let is_null = |(id, holds): &Known| !holds && values.are_alike(*id, pointer);
        if self.doubts.is_empty() || (self.is_vouched_for && !self.known.iter().any(is_null)) {
            return;
        }
        for instead in self.doubts.standing(values, pointer, &self.known) {
            if !self.followed.insert((values.likeness(pointer), instead)) {
                continue;
            }
            let message = format!(
                "this follows `{}`, which other code takes to be {} at times",
                values.text(pointer),
                match instead {
                    Instead::Null => "NULL",
                    Instead::Error => "an error",
                }
            );
            let fault = Fault::Follows {
                pointer,
                read: read.clone(),
                instead,
                is_sizing: self.is_sizing,
            };
            self.report(Rule::UncheckedPointer, fault, message);
        }
    }
}
