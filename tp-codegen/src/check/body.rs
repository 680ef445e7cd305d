// SPDX-License-Identifier: MIT OR Apache-2.0

//! The state of checking one event's code, and the rules by which a value meets an expected type.

use std::cell::Cell;
use std::collections::HashMap;
use std::fmt::Display;

use super::names::CNames;
use super::scope::Scope;
use super::value::{convert, Value};
use crate::diagnostic::{Checked, Located, Reported, Rule};
use crate::model::probe::{Expr, Local, Op};
use crate::model::{Cfg, Int, Scalar, Type};

/// The most nodes in one expression. Names that stand for expressions can double it at each step.
pub(super) const MAX_EXPRESSION_SIZE: usize = 1000;

pub(super) struct Body<'a> {
    pub scope: &'a Scope<'a>,
    /// Innermost last. One that had an error stays, so that its uses add none.
    pub bindings: Vec<(String, Checked<Value>)>,
    /// While a format is checked: the parameters and locals, which it cannot see.
    pub hidden_from_format: Option<Vec<String>>,
    /// Set when an error hid the record's fields, so that its formats add none.
    pub unknown_record: Option<Reported>,
    pub in_unsafe: bool,
    /// Whether anything so far needed `unsafe`.
    pub used_unsafe: Cell<bool>,
    /// What `#[cfg]` around the code guarantees.
    pub configs: Vec<Cfg>,
    pub names: CNames,
    pub locals: Vec<Local>,
    /// What each local was given, by its C name.
    pub initializers: HashMap<String, Expr>,
}

impl<'a> Body<'a> {
    pub fn new(scope: &'a Scope<'a>, cfg: Option<&Cfg>) -> Self {
        Body {
            scope,
            bindings: Vec::new(),
            hidden_from_format: None,
            unknown_record: None,
            in_unsafe: false,
            used_unsafe: Cell::new(false),
            configs: cfg.into_iter().cloned().collect(),
            names: CNames::default(),
            locals: Vec::new(),
            initializers: HashMap::new(),
        }
    }

    pub fn fail<T>(
        &self,
        rule: Rule,
        at: impl Located,
        message: impl Display,
        help: impl Display,
    ) -> Checked<T> {
        self.scope.report.fail(rule, at, message, help)
    }

    pub fn in_format(&self) -> bool {
        self.hidden_from_format.is_some()
    }

    pub fn fresh_name(&mut self, wanted: &str) -> String {
        self.names.fresh(wanted, |name| self.scope.declares(name))
    }

    /// Runs `check`, then forgets the names that it bound.
    pub fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let (bindings, in_unsafe, configs) =
            (self.bindings.len(), self.in_unsafe, self.configs.len());
        let result = check(self);
        self.bindings.truncate(bindings);
        self.configs.truncate(configs);
        self.in_unsafe = in_unsafe;
        result
    }

    /// `what` is "calling `f`" and so on.
    pub fn require_unsafe(&self, what: impl Display, at: impl Located) -> Checked<()> {
        if self.in_format() {
            let message = format!(
                "{what} is not possible in a format, which runs later and must also parse in \
                 trace-cmd and perf"
            );
            return self.fail(
                Rule::OutsideRecord,
                at,
                message,
                "record the value in a field, and print that",
            );
        }
        self.used_unsafe.set(true);
        if !self.in_unsafe {
            return self.fail(
                Rule::Unsafe,
                at,
                format!("{what} is unsafe"),
                "put it in `unsafe { … }`, and say why it is sound",
            );
        }
        Ok(())
    }

    pub fn limit_size(&self, parts: &[Expr], at: impl Located) -> Checked<()> {
        let mut size = 0;
        parts.iter().for_each(|part| part.walk(&mut |_| size += 1));
        if size > MAX_EXPRESSION_SIZE {
            let message = format!("this comes to more than {MAX_EXPRESSION_SIZE} operations in C");
            return self.fail(
                Rule::Limit,
                at,
                message,
                "split it with `let` at the top of the event",
            );
        }
        Ok(())
    }

    /// Gives literals that nothing has typed Rust's default type.
    pub fn settle(&self, value: Value, at: impl Located + Copy) -> Checked<Value> {
        if value.untyped {
            self.expect(value, &Type::Scalar(Scalar::Int(Int::INT)), at)
        } else {
            Ok(value)
        }
    }

    /// `value` as the declared type `wanted`, with the parts that `wanted` has in C.
    pub fn expect(&self, value: Value, wanted: &Type, at: impl Located + Copy) -> Checked<Value> {
        let as_wanted =
            |parts: Vec<Expr>| Ok(Value::new(wanted.clone(), parts).with_max(value.max));
        match (&value.ty, wanted) {
            (_, Type::Scalar(scalar))
                if value.untyped && (scalar.as_int().is_some() || *scalar == Scalar::Errno) =>
            {
                as_wanted(vec![self.give_type(
                    &value.parts[0],
                    scalar.storage(),
                    at,
                )?])
            }
            _ if value.untyped => self.mismatch(&value, wanted, at),
            (Type::Scalar(have), Type::Scalar(want))
                if have.as_int().is_some() && have.as_int() == want.as_int() =>
            {
                as_wanted(value.parts)
            }
            (Type::Str, Type::CStr) if is_terminated(&value.parts[0], &value.parts[1]) => {
                as_wanted(vec![value.expr()])
            }
            (
                Type::Ref {
                    target,
                    mutable: true,
                },
                Type::Ref { target: want, .. } | Type::Raw { target: want, .. },
            )
            | (
                Type::Raw {
                    target,
                    mutable: true,
                },
                Type::Raw { target: want, .. },
            )
            | (
                Type::Ref { target, .. },
                Type::Ref {
                    target: want,
                    mutable: false,
                }
                | Type::Raw {
                    target: want,
                    mutable: false,
                },
            ) if target == want => as_wanted(vec![untyped_address(&value)]),
            (Type::Ref { target, .. }, Type::Slice(element))
                if target.array_element() == Some(element) =>
            {
                self.as_slice(value, at)
            }
            (have, _) if have == wanted => Ok(value),
            _ => self.mismatch(&value, wanted, at),
        }
    }

    pub fn mismatch<T>(&self, value: &Value, wanted: &Type, at: impl Located) -> Checked<T> {
        let found = if value.untyped {
            "an integer".into()
        } else {
            format!("`{}`", value.ty)
        };
        let message = format!("expected `{wanted}`, found {found}");
        let (rule, help) = match (&value.ty, wanted) {
            (Type::Scalar(Scalar::Ordered(..)), Type::Scalar(_)) => {
                (Rule::ByteOrder, BYTE_ORDER_HELP.into())
            }
            (Type::Scalar(_), Type::Scalar(ordered @ Scalar::Ordered(..))) => (
                Rule::ByteOrder,
                format!(
                    "`{ordered}::new(x)` converts a host-order value, and \
                     `{ordered}::from_raw(x)` keeps its bytes"
                ),
            ),
            (Type::Scalar(_), Type::Scalar(Scalar::Bool)) => {
                (Rule::Type, "compare it, as in `x != 0`".into())
            }
            (Type::Scalar(_), Type::Scalar(Scalar::Enum(definition))) => (
                Rule::Type,
                format!(
                    "name a variant, or write `{}::from_raw(x)`",
                    definition.name
                ),
            ),
            (Type::Scalar(_), Type::Scalar(_)) => (
                Rule::Type,
                format!(
                    "C would narrow it or change its sign in silence; write `as {wanted}` if that \
                     is meant"
                ),
            ),
            (Type::Option(_) | Type::Result(_), _) => (
                Rule::UncheckedPointer,
                "take the value out with `match` or `if let`".into(),
            ),
            (Type::Str, Type::CStr) => (
                Rule::Unbounded,
                "this string may have no NUL, and C would read past its end; pass a `&CStr`".into(),
            ),
            (Type::Ref { target, .. }, Type::Ref { target: want, .. })
                if matches!((&**target, &**want), (Type::Array(..), Type::Array(..))) =>
            {
                (
                    Rule::Unbounded,
                    "a copy would run past the shorter array; `.to_array::<N>()` copies what fits \
                     and zeroes the rest"
                        .into(),
                )
            }
            _ => (Rule::Type, "make the two types the same".into()),
        };
        self.fail(rule, at, message, help)
    }

    /// Any integer as a `usize` length. A negative one is 0, not huge.
    pub fn as_length(&self, value: Value, at: impl Located + Copy) -> Checked<Expr> {
        let usize = Scalar::Int(Int::USIZE);
        let Some(ty) = value.as_int().filter(|_| !value.untyped) else {
            return Ok(self.expect(value, &Type::Scalar(usize), at)?.expr());
        };
        let (ty, mut expr) = match &value.parts[0] {
            Expr {
                op: Op::Convert(from, _),
                operands,
            } if from.storage().signed && from.storage().width <= ty.width => {
                (from.storage(), operands[0].clone())
            }
            expr => (ty, expr.clone()),
        };
        if ty.signed {
            expr = Op::Max(ty).of([expr, super::value::int(0, ty)]);
        }
        Ok(convert(expr, &Scalar::Int(ty), &usize))
    }
}

pub(super) const BYTE_ORDER_HELP: &str =
    "`.get()` gives it in host order, and `.raw()` gives its bytes unswapped";

fn is_terminated(pointer: &Expr, len: &Expr) -> bool {
    match (&pointer.op, &len.op) {
        (Op::Cond, Op::Cond) => {
            (1..3).all(|branch| is_terminated(&pointer.operands[branch], &len.operands[branch]))
        }
        (Op::Text(text), _) => len.constant() == Some(text.len() as i128),
        _ => matches!(len.op, Op::StrLen(None) | Op::BoundedStrLen(_)),
    }
}

/// A view of an address says nothing of its C type, so only `void *` is sure to convert.
pub(super) fn untyped_address(value: &Value) -> Expr {
    match &value.ty {
        Type::Ref { target, mutable } if matches!(**target, Type::Address(_)) => {
            Op::PointerCast(if *mutable { "void *" } else { "const void *" }.into())
                .of([value.expr()])
        }
        _ => value.expr(),
    }
}
