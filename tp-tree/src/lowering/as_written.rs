// SPDX-License-Identifier: MIT OR Apache-2.0
//! A probe as it is written, mistakes and all, for the rules to judge.
//!
//! `import` needs one way to fill each field, and refuses what Rust cannot say. Here each write to
//! the record is a statement, and what the IR has no word for is a raw value of its operands.

use std::collections::HashMap;
use std::rc::Rc;

use proc_macro2::Span;
use tp_codegen::ir::{Compute, Id, Place, Program, Stmt as Step};
use tp_codegen::model::{Helper, Int, Scalar, Type, Width};
use tp_codegen::rules::probe::{Note, Room, Slot, Target};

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
            type_name: own.map(CType::to_string).unwrap_or_default(),
            room: match &field.storage {
                Storage::Scalar => Room::Value {
                    ty: own.and_then(number),
                    size,
                },
                Storage::Array => Room::Array { size },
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

    /// Runs `lower`, and leaves no trace of it if it fails.
    pub(super) fn attempt<T>(&mut self, lower: impl FnOnce(&mut Self) -> Said<T>) -> Option<T> {
        let (mut code, state) = (Vec::new(), self.state.clone());
        let result = self.within(&mut code, lower).ok();
        match result {
            Some(_) => code.into_iter().for_each(|step| self.ir.push(step)),
            None => self.state = state,
        }
        result
    }

    fn note(&mut self, id: Id, expr: &Expr) -> &mut Note {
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
            Expr::Prefix(op, place) if op == "&" && self.is_own(place) => self.lend(place),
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
        Ok(truth)
    }

    fn field_in(&self, expr: &Expr) -> Option<&'a Field> {
        let (name, is_fixed) = (field_of(expr)?, matches!(expr, Expr::Member(..)));
        let mut fields = self.tracepoint.fields.iter();
        fields.find(|it| it.name == name && it.is_fixed() == is_fixed)
    }

    /// The name under which `state` has the value of a local, a parameter or a field.
    pub(super) fn variable_of(&self, place: &Expr) -> Option<String> {
        let is_variable = matches!(place, Expr::Name(_) | Expr::Member(..));
        Some(place.to_string()).filter(|it| is_variable && self.state.variables.contains_key(it))
    }

    fn is_own(&self, place: &Expr) -> bool {
        self.variable_of(place).is_some()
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
    fn lend(&mut self, place: &Expr) -> Id {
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
                return self.store(&format!("{}=", &op[1..]), place, &Expr::Literal("1".into()))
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
        let variable = self.variable_of(place);
        if variable.is_none() || self.field_in(place).is_some() {
            // Only a plain copy is judged: a cast or arithmetic shows that the author has thought
            // of the field's type.
            let is_plain = matches!(value, Expr::Name(_) | Expr::Member(..));
            let own = self
                .answer(value)
                .ok()
                .filter(|it| is_plain && it.value.is_none() && it.bits.is_none());
            let stored = match own.and_then(|it| number(&it.ty)) {
                Some(own) => self.scalar(own, Compute::Copy(given)),
                None => {
                    let own = self.answer(place).ok().and_then(|it| number(&it.ty));
                    self.ir
                        .add(own.map_or(ty, Type::Scalar), Compute::Copy(converted))
                }
            };
            self.note(stored, value);
            let place = self.place(place)?;
            self.ir.push(Step::Store(place, stored));
        }
        (self.state.tested).retain(|(known, _)| !known.parts().contains(&place));
        (self.state.variables).extend(variable.map(|name| (name, Some(converted))));
        Ok(converted)
    }

    /// A value of its own, so that what is noted of this argument is noted of no other.
    fn argument(&mut self, expr: &Expr, all: &[Expr]) -> Said<Id> {
        let value = self.value(expr)?;
        let own = self.ir.add(self.ir[value].ty.clone(), Compute::Copy(value));
        self.note(own, expr).target = self.target(expr, all);
        Ok(own)
    }

    /// What `source` points at, as one of a call's `arguments`.
    fn target(&self, source: &Expr, arguments: &[Expr]) -> Option<Target> {
        let ty = &self.answer(source).ok()?.ty;
        Some(match (source, &ty.kind) {
            (Expr::Prefix(op, object), _) if op == "&" => match &**object {
                Expr::Index(..) => Target::Unknown,
                _ => Target::Object(self.answer(object).ok()?.ty.size),
            },
            (_, Kind::Array(_, Some(_))) => Target::Array(ty.size),
            (_, Kind::Pointer(target)) if matches!(target.kind, Kind::Record { .. }) => {
                // It may be the first of several, if the length or the field says so.
                let field = self.field_in(arguments.first()?.without_casts());
                let element = field.and_then(|it| self.type_named(&it.c_type).ok());
                let is_list = matches!(arguments.last(), Some(Expr::Binary(..)))
                    || element.is_some_and(|it| it.kind == target.kind);
                match target.size > 0 && !is_list {
                    true => Target::Object(target.size),
                    false => Target::Unknown,
                }
            }
            // An argument is often an array that C passes as a pointer.
            (Expr::Name(_), _) => Target::Unknown,
            (_, Kind::Pointer(target)) if target.is_char() => Target::Text,
            _ => Target::Unknown,
        })
    }

    pub(super) fn call_as_written(
        &mut self,
        name: &str,
        arguments: &[Expr],
        returns: Option<Type>,
    ) -> Said<Id> {
        if let Some(test) = self.error_test(name, arguments)? {
            return Ok(test);
        }
        let function = self.header.facts.of(self.tracepoint, name);
        let mut values = Vec::new();
        for (index, argument) in arguments.iter().enumerate() {
            let mut dynamic = self.tracepoint.fields.iter().filter(|it| !it.is_fixed());
            let assigned = dynamic.find(|it| {
                index == 0 && name.starts_with("__assign_") && argument.is_name(&it.name)
            });
            let is_output = function.is_none()
                && self.variable_of(argument).is_some_and(|name| {
                    let is_scalar = self
                        .answer(argument)
                        .is_ok_and(|it| it.ty.storage().is_some());
                    is_scalar
                        && (self.state.variables[&name].is_none()
                            || self.is_written_by_a_macro(argument))
                });
            values.push(match assigned {
                Some(field) => self.ir.add(
                    raw(Type::Void),
                    Compute::First(Place::Field(field.member())),
                ),
                None if is_output => self.lend(argument),
                None => self.argument(argument, arguments)?,
            });
        }
        let helper = Helper {
            name: name.into(),
            place: Span::call_site().into(),
            params: Vec::new(),
            returns: returns.clone(),
            safe: true,
            prototype: None,
        };
        let call = Compute::Call(Rc::new(helper), values);
        let call = self.ir.add(returns.unwrap_or(Type::Void), call);
        let note = self.note(call, &Expr::Call(name.into(), arguments.into()));
        note.is_function = function.is_some();
        note.leads_to = function.and_then(|it| it.hazard.clone());
        Ok(call)
    }

    fn error_test(&mut self, name: &str, arguments: &[Expr]) -> Said<Option<Id>> {
        let ("IS_ERR" | "IS_ERR_OR_NULL" | "PTR_ERR" | "PTR_ERR_OR_ZERO", [pointer]) =
            (name, arguments)
        else {
            return Ok(None);
        };
        let (pointer, long) = (self.value(pointer)?, Int::new(Width::Word, true));
        let is_error = self.scalar(Scalar::Bool, Compute::IsErr(pointer));
        let error = self.ir.add(integer(long), Compute::ErrOf(pointer));
        let (then, otherwise) = match name {
            "IS_ERR" => return Ok(Some(is_error)),
            "PTR_ERR" => return Ok(Some(error)),
            "IS_ERR_OR_NULL" => (self.ir.bool(true), self.ir.is_null(pointer)),
            _ => (error, self.ir.literal(0, long)),
        };
        Ok(Some(self.ir.select(is_error, Vec::new(), then, otherwise)))
    }
}
