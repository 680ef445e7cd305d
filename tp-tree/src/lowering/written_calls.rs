// SPDX-License-Identifier: MIT OR Apache-2.0
//! The calls of a probe [as it is written](super::as_written).

use std::mem::{replace, take};
use std::rc::Rc;

use proc_macro2::Span;
use tp_codegen::ir::{Compute, Id, Place};
use tp_codegen::model::{Helper, Int, Scalar, Type, Width};
use tp_codegen::rules::probe::Target;

use super::conversions::{integer, raw};
use super::jumps::{exits, MOST_REPEATED, RESULT};
use super::{Lowering, Said};
use crate::c::{Expr, Kind, Stmt};
use crate::handwritten::{key_of, Tracepoint};

impl<'a> Lowering<'a> {
    /// A value of its own, so that what is noted of this argument is noted of no other.
    pub(super) fn argument(&mut self, expr: &Expr, all: &[Expr]) -> Said<Id> {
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
        // A hazard is reported at the probe's own call.
        let body = self.own_function(name, values.len());
        let call = match body.filter(|_| function.is_some_and(|it| it.hazard.is_none())) {
            Some(body) => self.inlined(body, values)?,
            None => Compute::Call(Rc::new(helper), values),
        };
        let call = self.ir.add(returns.unwrap_or(Type::Void), call);
        let note = self.note(call, &Expr::Call(name.into(), arguments.into()));
        note.is_function = function.is_some();
        note.leads_to = function.and_then(|it| it.hazard.clone());
        Ok(call)
    }

    /// One of the header's, if each path through it can be followed.
    fn own_function(&self, name: &str, arguments: usize) -> Option<&'a Tracepoint> {
        let place = |name: &str| self.header.functions.iter().position(|it| it.name == name);
        let (at, caller) = (place(&key_of(name))?, place(&self.tracepoint.name));
        let function = &self.header.functions[at];
        let mut all = Stmt::all(&function.statements).into_iter();
        let is_lost = all.any(|statement| match statement {
            Stmt::Loop(_, body) => exits(body, &["return"]) > 0,
            Stmt::Jump(keyword) => keyword == "goto",
            other => matches!(other, Stmt::Unread(..)),
        });
        // Only one that comes earlier, which ends any recursion.
        let is_earlier = caller.is_none_or(|caller| at < caller);
        let fits = function.params.len() == arguments && self.ir.size() < MOST_REPEATED;
        (fits && is_earlier && !is_lost).then_some(function)
    }

    /// Lowers its body in place, and gives its result.
    fn inlined(&mut self, function: &'a Tracepoint, arguments: Vec<Id>) -> Said<Compute> {
        let (caller, state) = (
            replace(&mut self.tracepoint, function),
            take(&mut self.state),
        );
        let names = function.params.iter().map(|param| param.name.clone());
        let variables = names.zip(arguments.into_iter().map(Some));
        self.state.variables = variables.chain([(RESULT.into(), None)]).collect();
        let lowered = self.statements(&function.statements);
        self.tracepoint = caller;
        let result = replace(&mut self.state, state).variables[RESULT];
        lowered.map(|()| result.map_or(Compute::Raw(String::new(), Vec::new()), Compute::Copy))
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
