// SPDX-License-Identifier: MIT OR Apache-2.0
//! A probe as it is written, mistakes and all, for the rules to judge.
//!
//! `import` needs one way to fill each field, and refuses what Rust cannot say. Here each write to
//! the record is a statement, and what the IR has no word for is a raw value of its operands.

use std::collections::HashMap;

use tp_codegen::ir::{Compute, Id, Place, Program, Stmt as Step};
use tp_codegen::model::probe::BinaryOp;
use tp_codegen::model::{Int, Scalar, Type};
use tp_codegen::rules::probe::{Note, Room, Slot};

use super::conversions::{integer, raw};
use super::expr::tests_configuration;
use super::{rust_type, Lowering, Said};
use crate::c::{is_assignment, CType, Expr, Kind, Stmt};
use crate::handwritten::{field_of, mentions, Field, Handwritten, Storage, Tracepoint};

/// What [`tp_codegen::rules::probe::Probe`] borrows.
pub(crate) struct AsWritten {
    pub program: Program,
    pub fields: Vec<Slot>,
    pub notes: HashMap<Id, Note>,
    pub given: Vec<Id>,
}

/// It fails only for a probe that is too large.
pub(crate) fn as_written(header: &Handwritten, tracepoint: &Tracepoint) -> Said<AsWritten> {
    let mut this = Lowering::firing(header, tracepoint, &[]);
    this.notes = Some(HashMap::new());
    for field in &tracepoint.fields {
        this.state.variables.insert(variable(&field.name), None);
    }
    let events = tracepoint.events.iter();
    let tests = events.filter_map(|event| event.condition.as_ref()?.1.as_ref().ok());
    let given = tests.map(|test| this.within(&mut Vec::new(), |this| this.tested(test)));
    let given = given.collect::<Said<_>>()?;
    let fields = tracepoint.fields.iter().map(|field| this.slot(field));
    let fields = fields.collect::<Said<_>>()?;
    this.statements(&tracepoint.statements)?;
    Ok(AsWritten {
        notes: this.notes.take().unwrap_or_default(),
        program: this.finish().program,
        fields,
        given,
    })
}

/// The variable that has the last value of a field.
fn variable(field: &str) -> String {
    format!("__entry->{field}")
}

/// For the types whose copies can lose something.
fn number(ty: &CType) -> Option<Scalar> {
    match ty.kind {
        Kind::Int(int) => Some(Scalar::Int(int)),
        Kind::Ordered(order, width) => Some(Scalar::Ordered(order, width)),
        _ => None,
    }
}

impl<'a> Lowering<'a> {
    fn slot(&mut self, field: &Field) -> Said<Slot> {
        let (mut sizing, mut first) = (Vec::new(), None);
        for (index, expr) in field.reserved_by.iter().enumerate() {
            if let Some(expr) = expr {
                let value = self.within(&mut sizing, |this| this.argument(expr, &[]))?;
                first = first.or(Some(value).filter(|_| index == 0));
            }
        }
        let (facts, tracepoint) = (&self.header.facts, self.tracepoint);
        let own = facts.of(tracepoint, variable(&field.name)).map(|it| &it.ty);
        let (size, element) = (own.map(|it| it.size), self.type_named(&field.c_type).ok());
        let written = tracepoint.assign.as_deref().unwrap_or_default();
        let [expanded, written] =
            [&tracepoint.expanded_assign, written].map(|it| mentions(it, &field.name));
        Ok(Slot {
            name: field.name.clone(),
            member: field.member(),
            type_name: match field.storage {
                Storage::Scalar => own,
                _ => element,
            }
            .map(CType::to_string)
            .unwrap_or_default(),
            room: match &field.storage {
                Storage::Scalar => Room::Value {
                    ty: own.and_then(number),
                    size,
                },
                Storage::Array => Room::Array {
                    size,
                    len: size
                        .zip(element)
                        .and_then(|(size, it)| size.checked_div(it.size)),
                    element: element.and_then(number),
                },
                Storage::String(source) => Room::String(source.as_ref().and(first)),
                Storage::Dynamic(count) | Storage::SockAddr(count) => Room::List {
                    count: count.as_ref().and(first),
                    element_size: element.map(|it| it.size),
                    is_of_chars: element.is_some_and(CType::is_char),
                },
            },
            sizing,
            is_printed_as_text: tracepoint.prints_as_text(&field.name),
            // An array in `__field` has a finding of its own.
            is_named_unseen: expanded > written || field.name.contains('['),
        })
    }

    pub(super) fn note(&mut self, id: Id, expr: &Expr) -> &mut Note {
        let answer = self.answer(expr).ok();
        let notes = self.notes.get_or_insert_default();
        notes.entry(id).or_insert_with(|| Note {
            text: expr.to_string(),
            type_name: answer.map(|it| it.ty.to_string()).unwrap_or_default(),
            bits: answer.and_then(|it| it.bits),
            ..Note::default()
        })
    }

    pub(super) fn value_as_written(&mut self, expr: &Expr) -> Said<Id> {
        let id = match expr {
            Expr::Name(name) if name == "__entry" => self.ir.add(raw(Type::Void), Compute::Entry),
            Expr::Prefix(op, place) if op == "&" && self.variable_of(place).is_some() => {
                self.lend(place)
            }
            Expr::Binary(op, place, value) if is_assignment(op) => self.store(op, place, value)?,
            Expr::Call(name, arguments) if name == "__get_dynamic_array_len" => {
                let field =
                    Compute::StoredLen(String::from_iter(arguments.iter().map(Expr::to_string)));
                self.ir.add(integer(Int::UINT), field)
            }
            _ => match self.field_in(expr) {
                Some(field) => self.field_as_written(field, expr),
                None => match self.attempt(|this| this.translated(expr)) {
                    Some(id) => id,
                    None => self.opaque(expr)?,
                },
            },
        };
        self.note(id, expr);
        Ok(id)
    }

    /// The truth of a condition.
    pub(super) fn tested(&mut self, test: &Expr) -> Said<Id> {
        if let Some(value) = self.constant(test).filter(|_| !tests_configuration(test)) {
            return Ok(self.ir.bool(value != 0));
        }
        let truth = match self.attempt(|this| this.truth(test)) {
            Some(truth) => truth,
            None => self.opaque(test).map(|id| self.is_set(id))?,
        };
        self.note(truth, test);
        // A round of a loop that is written out knows its counter.
        Ok(
            match self.ir[truth].known.filter(|_| !tests_configuration(test)) {
                Some(value) => self.ir.bool(value != 0),
                None => truth,
            },
        )
    }

    pub(super) fn field_in(&self, expr: &Expr) -> Option<&'a Field> {
        let (name, is_fixed) = (field_of(expr)?, matches!(expr, Expr::Member(..)));
        let mut fields = self.tracepoint.fields.iter();
        fields.find(|it| it.name == name && it.is_fixed() == is_fixed)
    }

    /// The name under which `state` has the value of a local, a parameter or a field.
    pub(super) fn variable_of(&self, place: &Expr) -> Option<String> {
        let is_variable = matches!(place, Expr::Name(_) | Expr::Member(..));
        Some(place.to_string()).filter(|it| is_variable && self.state.variables.contains_key(it))
    }

    fn type_as_written(&self, expr: &Expr) -> Type {
        match self.answer(expr).and_then(|it| rust_type(&it.ty)) {
            Ok(ty) if ty.is_aggregate() => ty.by_ref(true),
            Ok(ty) => ty,
            Err(_) => raw(Type::Void),
        }
    }

    fn field_as_written(&mut self, field: &Field, expr: &Expr) -> Id {
        let (ty, place) = (self.type_as_written(expr), Place::Field(field.member()));
        let is_struct = self
            .answer(expr)
            .is_ok_and(|it| matches!(it.ty.kind, Kind::Record { .. } | Kind::Array(..)));
        match (&field.storage, self.state.variables[&variable(&field.name)]) {
            (Storage::Scalar, _) if is_struct => self.ir.add(ty, Compute::Address(place)),
            (Storage::Scalar, Some(value)) => value,
            (Storage::Scalar, None) => self.ir.add(ty, Compute::Load(place)),
            _ => self.ir.add(ty, Compute::First(place)),
        }
    }

    /// Gives a variable a value of which nothing is known.
    pub(super) fn forget(&mut self, name: String) {
        let before = self.state.variables.get(&name).copied().flatten();
        let ty = before.map_or(raw(Type::Void), |id| self.ir[id].ty.clone());
        let unknown = self
            .ir
            .add(ty, Compute::Raw(String::new(), Vec::from_iter(before)));
        self.notes
            .get_or_insert_default()
            .entry(unknown)
            .or_default()
            .text = name.clone();
        self.state.tested.clear();
        self.state.variables.insert(name, Some(unknown));
    }

    /// The address of a variable or a field, for code that may write to it.
    pub(super) fn lend(&mut self, place: &Expr) -> Id {
        let field = self.field_in(place).map(|it| Place::Field(it.member()));
        self.forget(place.to_string());
        let address = field.map_or(Compute::Raw(String::new(), Vec::new()), Compute::Address);
        self.ir.add(raw(Type::Void), address)
    }

    /// What the IR has no word for. Its operands are computed all the same.
    fn opaque(&mut self, expr: &Expr) -> Said<Id> {
        let ty = self.type_as_written(expr);
        let compute = match (expr, self.constant(expr)) {
            (_, Some(value)) if ty.is_scalar() => Compute::Literal(value),
            (Expr::Call(name, arguments), _) => {
                return self.call_as_written(name, arguments, Some(ty))
            }
            (Expr::Member(..) | Expr::Index(..), _) if ty.is_scalar() => {
                Compute::Load(self.place(expr)?)
            }
            (Expr::Member(_, ".", _), _)
                if self.answer(expr).is_ok_and(|it| it.ty.pointee().is_none()) =>
            {
                Compute::Address(self.place(expr)?)
            }
            (Expr::Member(..) | Expr::Index(..), _) => Compute::Load(self.place(expr)?),
            (Expr::Prefix(op, place), _) if op == "&" => Compute::Address(self.place(place)?),
            (Expr::Cast(_, inner), _) => Compute::Cast(self.value(inner)?),
            (Expr::Postfix(place, op) | Expr::Prefix(op, place), _) if op == "++" || op == "--" => {
                let before = self.value(place)?;
                let (int, op) = (
                    self.ir[before].int(),
                    if op == "++" {
                        BinaryOp::Add
                    } else {
                        BinaryOp::Sub
                    },
                );
                let one = self.ir.literal(1, int);
                let after = self.ir.add(ty, Compute::Binary(op, before, one));
                self.keep(place, after, after)?;
                return Ok(if matches!(expr, Expr::Postfix(..)) {
                    before
                } else {
                    after
                });
            }
            (Expr::Cond(test, then, otherwise), _) => {
                let [then, otherwise] = [then, otherwise].map(|it| vec![Stmt::Run((**it).clone())]);
                self.statements(&[Stmt::If((**test).clone(), then, otherwise)])?;
                Compute::Raw(expr.to_string(), Vec::new())
            }
            (Expr::Block(code), _) => {
                self.statements(code)?;
                Compute::Raw(String::new(), Vec::new())
            }
            _ => {
                let operands = expr.operands().into_iter().map(|it| self.value(it));
                Compute::Raw(expr.to_string(), operands.collect::<Said<_>>()?)
            }
        };
        Ok(self.ir.add(ty, compute))
    }

    fn place(&mut self, expr: &Expr) -> Said<Place> {
        if let Some(field) = self.field_in(expr) {
            return Ok(Place::Field(field.member()));
        }
        Ok(match expr {
            Expr::Member(owner, arrow, name) => Place::Member {
                base: match *arrow {
                    "->" => self.value(owner)?,
                    _ => self
                        .place(owner)
                        .map(|it| self.ir.add(raw(Type::Void), Compute::Address(it)))?,
                },
                owner: String::new(),
                path: name.clone(),
                is_bitfield: false,
                space: None,
            },
            Expr::Index(list, index) => Place::Element(self.value(list)?, self.value(index)?),
            Expr::Prefix(op, pointer) if op == "*" => Place::Pointee(self.value(pointer)?),
            other => Place::Global(other.to_string()),
        })
    }

    pub(super) fn store(&mut self, op: &str, place: &Expr, value: &Expr) -> Said<Id> {
        let combined = Expr::Binary(
            op.replace('=', ""),
            place.clone().into(),
            value.clone().into(),
        );
        let value = if op == "=" { value } else { &combined };
        let (given, ty) = (self.value(value)?, self.type_as_written(place));
        let converted = match self.answer(place) {
            Ok(to) => self.attempt(|this| this.convert(given, &to.ty)),
            Err(_) => None,
        };
        let converted = converted.unwrap_or(given);
        // Only a plain copy is judged: a cast or arithmetic shows that the author has thought of
        // the field's type.
        let is_plain = match value {
            // A getter's type is often wider than what it gives.
            Expr::Call(name, _) => {
                self.header.facts.of(self.tracepoint, name).is_some()
                    && (matches!(self.ir[given].scalar(), Scalar::Ordered(..))
                        || self.is_loaded(given))
            }
            other => matches!(other, Expr::Name(_) | Expr::Member(..) | Expr::Index(..)),
        };
        let own = self.answer(value).ok();
        let own = own.filter(|it| is_plain && it.value.is_none() && it.bits.is_none());
        let stored = match own.and_then(|it| number(&it.ty)) {
            Some(own) => self.scalar(own, Compute::Copy(given)),
            None => {
                let own = self.answer(place).ok().and_then(|it| number(&it.ty));
                self.ir
                    .add(own.map_or(ty, Type::Scalar), Compute::Copy(converted))
            }
        };
        self.note(stored, value);
        self.keep(place, stored, converted)?;
        Ok(converted)
    }

    /// Whether it is what a place holds, with no change.
    fn is_loaded(&self, id: Id) -> bool {
        match self.ir[id].compute {
            Compute::Copy(inner) => {
                self.ir[inner].int() == self.ir[id].int() && self.is_loaded(inner)
            }
            Compute::Load(_) | Compute::LoadOnce(_) => true,
            _ => false,
        }
    }

    /// Writes `stored` to `place`, which has `value` from then on.
    fn keep(&mut self, place: &Expr, stored: Id, value: Id) -> Said<()> {
        let variable = self.variable_of(place);
        if variable.is_none() || self.field_in(place).is_some() {
            let place = self.place(place)?;
            self.ir.push(Step::Store(place, stored));
        }
        (self.state.tested).retain(|(known, _)| !known.parts().contains(&place));
        (self.state.variables).extend(variable.map(|name| (name, Some(value))));
        Ok(())
    }
}
