// SPDX-License-Identifier: MIT OR Apache-2.0

//! What the rules ask of a probe's values.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;

use super::{Note, Probe};
use crate::ir::{Compute, Id, Name, Node, Place};
use crate::model::probe::BinaryOp;

/// A value, and whether it is other than zero.
pub(super) type Known = (Id, bool);

/// The same for two values that are computed alike, even in two probes.
pub(super) type Likeness = u64;

pub(super) struct Values<'a> {
    pub probe: &'a Probe<'a>,
    likenesses: OnceCell<Vec<Likeness>>,
    fields: OnceCell<Vec<Option<usize>>>,
}

impl std::ops::Index<Id> for Values<'_> {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.probe.program[id]
    }
}

impl<'a> Values<'a> {
    pub fn new(probe: &'a Probe<'a>) -> Self {
        Values {
            probe,
            likenesses: OnceCell::new(),
            fields: OnceCell::new(),
        }
    }

    /// Without its copies and conversions.
    pub fn bare(&self, mut id: Id) -> Id {
        while let Compute::Copy(inner) | Compute::Cast(inner) | Compute::Convert(inner) =
            self[id].compute
        {
            id = inner;
        }
        id
    }

    pub fn constant(&self, id: Id) -> Option<i128> {
        self[id].known.or(self[self.bare(id)].known)
    }

    pub fn is_argument(&self, id: Id) -> bool {
        matches!(self[self.bare(id)].compute, Compute::Argument(_))
    }

    pub fn note(&self, id: Id) -> Option<&'a Note> {
        self.probe.notes.get(&id)
    }

    /// For a message.
    pub fn text(&self, id: Id) -> String {
        let bare = &self[self.bare(id)];
        let note = self.note(id).or(self.note(self.bare(id)));
        match (note, &bare.name, &bare.compute, bare.known) {
            (Some(note), ..) => note.text.clone(),
            (_, _, Compute::Argument(argument), _) => argument.name.clone(),
            (_, Some(Name::Declared(name) | Name::Kept(name) | Name::Hint(name)), ..) => {
                name.clone()
            }
            (_, _, Compute::Load(Place::Member { path, .. }), _) => path.clone(),
            (_, _, Compute::Call(helper, _), _) => format!("{}(…)", helper.name),
            (.., Some(value)) => value.to_string(),
            _ => "…".into(),
        }
    }

    /// It takes two loads of one place to give one value.
    pub fn likeness(&self, id: Id) -> Likeness {
        let all = self.likenesses.get_or_init(|| {
            let mut all: Vec<Likeness> = Vec::new();
            for id in self.probe.program.ids() {
                let (bare, mut state) = (self.bare(id), DefaultHasher::new());
                if bare != id {
                    all.push(all[bare.number()]);
                    continue;
                }
                let mut operands = self[id].compute.operands();
                match (&self[id].compute, self[id].known) {
                    (_, Some(value)) => (value, operands.clear()).hash(&mut state),
                    (Compute::Load(place) | Compute::LoadOnce(place), _) => {
                        hash_place(place, &mut state)
                    }
                    (Compute::Address(place) | Compute::First(place), _) => {
                        ('&', hash_place(place, &mut state)).hash(&mut state)
                    }
                    (Compute::Chosen(arms, _), _) => operands.extend(arms.iter().map(|it| it.0)),
                    (Compute::Argument(argument), _) => argument.name.hash(&mut state),
                    (Compute::Call(helper, _), _) => (&helper.name, '(').hash(&mut state),
                    (Compute::Binary(op, ..), _) => discriminant(op).hash(&mut state),
                    (Compute::Unary(op, _), _) => discriminant(op).hash(&mut state),
                    (Compute::Text(text) | Compute::StoredLen(text), _) => {
                        (text, '"').hash(&mut state)
                    }
                    (Compute::Raw(code, _), _) if !code.is_empty() => code.hash(&mut state),
                    (other, _) if other.is_given() || other.touches_memory() => id.hash(&mut state),
                    (other, _) => discriminant(other).hash(&mut state),
                }
                operands
                    .iter()
                    .for_each(|it| all.get(it.number()).hash(&mut state));
                all.push(state.finish());
            }
            all
        });
        all[id.number()]
    }

    pub fn are_alike(&self, a: Id, b: Id) -> bool {
        self.likeness(a) == self.likeness(b)
    }

    /// Whether it is, or is computed from, a value that `is_wanted`.
    pub fn comes_of(&self, id: Id, is_wanted: impl Fn(Id) -> bool) -> bool {
        let (mut open, mut seen) = (vec![id], HashSet::new());
        while let Some(id) = open.pop() {
            if is_wanted(id) {
                return true;
            }
            if seen.insert(id) {
                open.extend(self[id].compute.operands());
                if let Compute::Chosen(arms, _) = &self[id].compute {
                    open.extend(arms.iter().map(|(test, _)| *test));
                }
            }
        }
        false
    }

    pub fn field_named(&self, member: &str) -> Option<usize> {
        self.probe.fields.iter().position(|it| it.member == member)
    }

    /// The field that it points at the start of.
    pub fn field_at(&self, pointer: Id) -> Option<usize> {
        match &self[self.bare(pointer)].compute {
            Compute::First(Place::Field(name)) | Compute::Address(Place::Field(name)) => {
                self.field_named(name)
            }
            _ => None,
        }
    }

    /// The field that it may point into.
    pub fn field_within(&self, pointer: Id) -> Option<usize> {
        use Compute::*;
        let all = self.fields.get_or_init(|| {
            let mut all: Vec<Option<usize>> = Vec::new();
            for id in self.probe.program.ids() {
                let inherited = match &self[id].compute {
                    First(Place::Field(_)) | Address(Place::Field(_)) => Vec::new(),
                    First(place) | Address(place) => place.operands(),
                    Binary(BinaryOp::Add | BinaryOp::Sub, start, _) => vec![*start],
                    it @ (Copy(_) | Cast(_) | Convert(_) | Raw(..) | Chosen(..)) => it.operands(),
                    _ => Vec::new(),
                };
                let inherited = inherited.iter().find_map(|it| *all.get(it.number())?);
                all.push(inherited.or_else(|| self.field_at(id)));
            }
            all
        });
        all[pointer.number()]
    }

    /// The field that `place` is, or is a part of.
    pub fn field_of(&self, place: &Place) -> Option<usize> {
        match place {
            Place::Field(name) => self.field_named(name),
            other => self.field_within(*other.operands().first()?),
        }
    }

    /// The same for a test and for the opposite of its negation.
    pub fn condition(&self, test: Id, holds: bool) -> (Likeness, bool) {
        match self[self.bare(test)].compute {
            Compute::Not(inner) => self.condition(inner, !holds),
            _ => (self.likeness(test), holds),
        }
    }

    /// What is known where `test` holds, or where it does not.
    pub fn implied(&self, test: Id, holds: bool) -> Vec<Known> {
        let (mut open, mut known) = (vec![(test, holds)], Vec::new());
        while let Some((id, holds)) = open.pop() {
            let fact = (self.bare(id), holds);
            if known.contains(&fact) {
                continue;
            }
            known.push(fact);
            let is_zero = |id: &Id| self.constant(*id) == Some(0);
            let cannot_be = |id: Id| match self[self.bare(id)].compute {
                Compute::ErrOf(_) => !holds,
                _ => self.constant(id).is_some_and(|it| (it != 0) != holds),
            };
            match (&self[fact.0].compute, holds) {
                (Compute::Not(inner) | Compute::IsNull(inner), _) => open.push((*inner, !holds)),
                (Compute::Binary(BinaryOp::Ne, a, b), _) if is_zero(b) => open.push((*a, holds)),
                (Compute::Binary(BinaryOp::Eq, a, b), _) if is_zero(b) => open.push((*a, !holds)),
                (Compute::Binary(BinaryOp::And, a, b), true)
                | (Compute::Binary(BinaryOp::Or, a, b), false) => {
                    open.extend([(*a, holds), (*b, holds)])
                }
                (Compute::Chosen(arms, otherwise), _) => match arms[..] {
                    [(test, then)] if cannot_be(then) => {
                        open.extend([(test, false), (*otherwise, holds)])
                    }
                    [(test, then)] if cannot_be(*otherwise) => {
                        open.extend([(test, true), (then, holds)])
                    }
                    _ => {}
                },
                _ => {}
            }
        }
        known
    }
}

fn hash_place(place: &Place, state: &mut DefaultHasher) {
    discriminant(place).hash(state);
    if let Place::Member { path: name, .. } | Place::Global(name) | Place::Field(name) = place {
        name.hash(state);
    }
}
