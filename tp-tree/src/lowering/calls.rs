// SPDX-License-Identifier: MIT OR Apache-2.0
//! The kernel's macros that the language has a word for, and helpers for the rest.

use std::rc::Rc;

use proc_macro2::Span;
use tp_codegen::ir::{Compute, Id, Space};
use tp_codegen::model::{Cfg, Helper, Int, Scalar, Type};

use super::conversions::{is_mutable, is_pointer};
use super::{rust_type, Lowering, Said};
use crate::c::tokens::{words, Token};
use crate::c::{byte_swap, is_assignment, CType, Expr, Kind};
use crate::handwritten::field_of;
use crate::rust::free_name;

/// Where `code` assigns to something whose last word is `name`. With `is_copy`, a definition has
/// only its value, so taking its address counts too.
pub(super) fn writes(code: &[Token], name: &str, is_copy: bool) -> Vec<usize> {
    let is_write = |at: &usize| {
        let is_step = |token: &Token| token.is("++") || token.is("--");
        let after = code[at + 1..].iter().find(|it| !it.is(")"));
        let is_whole = after.is_none_or(|it| !it.is("->") && !it.is(".") && !it.is("["));
        let is_path = |it: &&Token| it.is("(") || it.is("->") || it.is("__entry");
        let mut before = code[..*at].iter().rev().skip_while(is_path);
        let (first, second) = (before.next(), before.next());
        let takes_address = first.is_some_and(|it| it.is("&"))
            && second.is_some_and(|it| it.is("(") || it.is(",") || it.is("="));
        let is_output =
            first.is_some_and(|it| it.text.starts_with("\"=") || it.text.starts_with("\"+"));
        after.is_some_and(|it| is_assignment(&it.text) || is_step(it))
            || (is_whole && (first.is_some_and(is_step) || is_output || (is_copy && takes_address)))
    };
    (0..code.len())
        .filter(|at| code[*at].is(name))
        .filter(is_write)
        .collect()
}

impl Lowering<'_> {
    pub fn call(&mut self, name: &str, arguments: &[Expr], expr: &Expr) -> Said<Id> {
        match (name, arguments) {
            ("__get_dynamic_array_len", [Expr::Name(field)]) => {
                return self.field_size(field, expr)
            }
            ("IS_ENABLED", [Expr::Name(option)]) if !self.in_format() => {
                let enabled = Compute::Enabled(Cfg::Enabled(option.clone()));
                return Ok(self.scalar(Scalar::Bool, enabled));
            }
            _ => {}
        }
        let ty = &self.answer(expr)?.ty;
        let is_of_dev_t = |device| {
            self.answer(device)
                .is_ok_and(|it| it.ty.storage() == Some(Int::UINT))
        };
        match (name, arguments, byte_swap(name)) {
            ("likely" | "unlikely", [_], _) => self.truth(expr),
            ("MAJOR" | "MINOR", [device], _) if is_of_dev_t(device) => {
                let device = self.int(device, Int::UINT)?;
                let part = if name == "MAJOR" {
                    Compute::Major
                } else {
                    Compute::Minor
                };
                Ok(self.scalar(Scalar::Int(Int::UINT), part(device)))
            }
            (_, [operand], Some((order, width, to_host))) => {
                let (host, ordered) = (Int::new(width, false), Scalar::Ordered(order, width));
                let operand = self.value(operand)?;
                Ok(match to_host {
                    true => {
                        let operand = self.as_scalar(operand, &ordered);
                        self.scalar(Scalar::Int(host), Compute::ToHost(order, width, operand))
                    }
                    false => {
                        let operand = self.as_integer(operand, host);
                        self.scalar(ordered, Compute::FromHost(order, width, operand))
                    }
                })
            }
            _ if self.in_format() => Err(format!("calling `{name}` to print")),
            ("min" | "max" | "min_t" | "max_t", [.., a, b], _) => {
                let int = match arguments {
                    [Expr::Type(ty) | Expr::Name(ty), _, _] => self.type_named(ty)?.storage(),
                    _ => ty.storage(),
                };
                let int = int.ok_or_else(|| format!("`{expr}`"))?;
                let (a, b) = (self.int(a, int)?, self.int(b, int)?);
                let (a, b) = if self.ir[a].literal().is_some() {
                    (b, a)
                } else {
                    (a, b)
                };
                let pick = if name.starts_with("min") {
                    Compute::Min
                } else {
                    Compute::Max
                };
                Ok(self.ir.add(self.ir[a].ty.clone(), pick(a, b)))
            }
            ("READ_ONCE", [place], _) => self.read_once(place),
            (_, [place, ..], _)
                if name.starts_with("rcu_dereference") || name == "rcu_access_pointer" =>
            {
                self.read_once(place)
            }
            ("container_of", [pointer, _, member], _) => self.container(pointer, member, ty),
            _ if matches!(ty.kind, Kind::Record { .. }) => {
                Err(format!("`{name}`, which gives a struct"))
            }
            _ => {
                let returns = rust_type(ty)?;
                let returns = if returns.is_aggregate() {
                    returns.by_ref(false)
                } else {
                    returns
                };
                self.helper(name, arguments, Some(returns))
            }
        }
    }

    fn read_once(&mut self, place: &Expr) -> Said<Id> {
        if matches!(place, Expr::Name(name) if self.state.variables.contains_key(name)) {
            return self.value(place);
        }
        let object = self.object(place)?;
        match object.ty.is_aggregate() {
            true => Err(format!("`READ_ONCE` of all of `{place}`")),
            false => Ok(self.ir.add(object.ty, Compute::LoadOnce(object.place))),
        }
    }

    fn container(&mut self, pointer: &Expr, member: &Expr, ty: &CType) -> Said<Id> {
        let (inner, owner) = (self.value(pointer)?, rust_type(ty)?);
        match (&self.ir[inner].ty, owner.innermost()) {
            (from @ Type::Ref { target, .. }, view @ Type::Struct { c, .. })
                if matches!(**target, Type::Struct { .. }) =>
            {
                let compute = Compute::Container {
                    member: inner,
                    owner: c.clone(),
                    path: member.to_string(),
                };
                let container = self.ir.add(view.clone().by_ref(is_mutable(from)), compute);
                Ok(self.cast(container, owner))
            }
            _ => Err(format!("`container_of` of `{pointer}`")),
        }
    }

    /// Whether the probe has more writes to `argument` once its macros are expanded.
    pub fn is_written_by_a_macro(&self, argument: &Expr) -> bool {
        let (name, is_copy) = match argument {
            Expr::Name(name) => (name, self.state.variables.contains_key(name)),
            Expr::Member(_, _, name) => (name, field_of(argument).is_some()),
            Expr::Index(list, _) => return self.is_written_by_a_macro(list),
            Expr::Prefix(op, pointer) if op == "*" => return self.is_written_by_a_macro(pointer),
            _ => return false,
        };
        let written = self.tracepoint.assign.as_deref().unwrap_or_default();
        let count = |code| writes(code, name, is_copy).len();
        count(&self.tracepoint.expanded_assign) > count(written)
    }

    pub fn helper(&mut self, name: &str, arguments: &[Expr], returns: Option<Type>) -> Said<Id> {
        if self.notes.is_some() {
            return self.call_as_written(name, arguments, returns);
        }
        let function = self.header.facts.of(self.tracepoint, name);
        // A helper's result cannot name an address space, and sparse would object.
        if let Some(space) = function.and_then(|it| it.space) {
            return Err(format!("`{name}`, which gives a pointer with `{space}`"));
        }
        // A macro has no type, and takes its arguments as they come.
        let declared = match function.map(|it| &it.ty.kind) {
            Some(Kind::Function {
                params: Some(params),
                ..
            }) if params.len() == arguments.len() => &params[..],
            _ => &[],
        };
        if declared.is_empty() && arguments.iter().any(|it| self.is_written_by_a_macro(it)) {
            return Err(format!("`{name}`, which may write to its argument"));
        }
        let (mut params, mut values) = (Vec::<(String, Type)>::new(), Vec::new());
        for (index, argument) in arguments.iter().enumerate() {
            let own = self.answer(argument).map(|answer| &answer.ty);
            let is_foreign = |part: &&Expr| {
                self.answer(part)
                    .is_ok_and(|it| it.space() == Some(Space::NoDeref))
            };
            // Nor can its parameter.
            if own.as_ref().is_ok_and(|it| it.pointee().is_some())
                && argument.parts().iter().any(is_foreign)
            {
                return Err(format!(
                    "passing an I/O, user or per-CPU pointer to `{name}`"
                ));
            }
            let out = self
                .state
                .tested
                .iter()
                .find(|(known, _)| known == argument);
            let out = out.map(|(_, id)| *id).filter(|id| self.ir.is_in_field(*id));
            let value = match (out, declared.get(index), own) {
                (Some(out), ..) => out,
                (.., Ok(own)) if matches!(own.kind, Kind::Record { .. }) => {
                    return Err(format!("passing a struct to `{name}`"))
                }
                // C converts any pointer to and from `void *`.
                (_, Some(ty), _) if ty.pointee().is_none_or(|target| target.kind != Kind::Void) => {
                    let value = self.value(argument)?;
                    match is_pointer(&self.ir[value].ty) {
                        true => value,
                        false => self.convert(value, ty)?,
                    }
                }
                _ => self.value(argument)?,
            };
            let text = argument.without_casts().to_string();
            let last = words(&text).last().filter(|word| {
                word.starts_with(char::is_lowercase)
                    && word.len() > 1
                    && !tp_codegen::is_reserved(word)
            });
            let is_taken = |name: &str| params.iter().any(|(known, _)| known == name);
            params.push((
                free_name(last.unwrap_or("value"), is_taken),
                self.ir[value].ty.clone(),
            ));
            values.push(value);
        }
        let helper = Helper {
            name: name.into(),
            place: Span::call_site().into(),
            params,
            returns: returns.clone(),
            safe: true,
            prototype: None,
        };
        Ok(self.ir.add(
            returns.unwrap_or(Type::Void),
            Compute::Call(Rc::new(helper), values),
        ))
    }
}
