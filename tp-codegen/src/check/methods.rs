// SPDX-License-Identifier: MIT OR Apache-2.0

//! The built-in methods.

use syn::{Expr, ExprMethodCall, GenericArgument};

use super::arithmetic::is_zero;
use super::body::Body;
use super::value::{convert, int, negate, Value};
use crate::diagnostic::{suggest, Checked, Rule};
use crate::model::probe::Op;
use crate::model::{Int, Scalar, Type};
use crate::syntax::name_of;

/// Each method of `ty`, with the number of its arguments.
fn methods_of(ty: &Type) -> &'static [(&'static str, usize)] {
    match ty {
        Type::Scalar(Scalar::Ordered(..)) => &[("get", 0), ("raw", 0)],
        Type::Scalar(Scalar::Enum(flags)) if flags.separator.is_some() => &[
            ("raw", 0),
            ("contains", 1),
            ("intersects", 1),
            ("is_empty", 0),
            ("name", 0),
        ],
        Type::Scalar(Scalar::Enum(_)) => &[("raw", 0), ("name", 0)],
        Type::Scalar(Scalar::Errno) => &[("to_errno", 0)],
        Type::Scalar(Scalar::Pointer | Scalar::Function) => &[("is_null", 0)],
        Type::Scalar(scalar) if scalar.as_int() == Some(Int::UINT) => {
            &[("min", 1), ("max", 1), ("major", 0), ("minor", 0)]
        }
        Type::Scalar(scalar) if scalar.as_int().is_some() => &[("min", 1), ("max", 1)],
        Type::Raw { .. } => &[("is_null", 0), ("cast", 0)],
        Type::Option(inner) if **inner == Type::CStr => &[
            ("is_some", 0),
            ("is_none", 0),
            ("unwrap_or", 1),
            ("map_or", 2),
            ("as_ptr", 0),
        ],
        Type::Option(_) => &[
            ("is_some", 0),
            ("is_none", 0),
            ("unwrap_or", 1),
            ("map_or", 2),
        ],
        Type::Result(Some(_)) => &[("is_ok", 0), ("is_err", 0), ("unwrap_or", 1), ("map_or", 2)],
        Type::Result(None) => &[("is_ok", 0), ("is_err", 0)],
        Type::Str => &[("len", 0), ("is_empty", 0), ("as_ptr", 0)],
        Type::Slice(_) => &[("len", 0), ("is_empty", 0), ("get", 1)],
        Type::Ref { target, .. } => match &**target {
            Type::Array(element, _) => match &**element {
                Type::Scalar(Scalar::Int(int)) if int.is_char() => {
                    &[("len", 0), ("get", 1), ("as_cstr", 0)]
                }
                Type::Scalar(Scalar::Int(int)) if *int == Int::USIZE => {
                    &[("len", 0), ("get", 1), ("as_bitmask", 1)]
                }
                _ => &[("len", 0), ("get", 1)],
            },
            _ => &[],
        },
        _ => &[],
    }
}

impl Body<'_> {
    pub fn method(&mut self, call: &ExprMethodCall) -> Checked<Value> {
        let receiver = self.typed_value(&call.receiver)?;
        let name = name_of(&call.method);
        let Some((_, arguments)) = methods_of(&receiver.ty)
            .iter()
            .find(|(method, _)| *method == name)
        else {
            return self.no_such_method(&receiver, &name, call);
        };
        self.argument_count(&name, *arguments, call.args.len(), call)?;
        let usize = |expr| Value::scalar(Scalar::Int(Int::USIZE), expr);
        let array_len = match receiver.target() {
            Some(Type::Array(_, len)) => *len,
            _ => 0,
        };
        Ok(match (name.as_str(), receiver.as_scalar()) {
            ("get", Some(scalar @ Scalar::Ordered(order, width))) => Value::scalar(
                Scalar::Int(scalar.storage()),
                Op::ToHost(*order, *width).of([receiver.expr()]),
            ),
            ("raw" | "to_errno", Some(scalar)) => {
                let storage = Scalar::Int(scalar.storage());
                Value::scalar(storage.clone(), convert(receiver.expr(), scalar, &storage))
            }
            ("min" | "max", Some(scalar)) => {
                let other = self.value_of(&call.args[0], &receiver.ty)?;
                let op = if name == "min" {
                    Op::Min(scalar.storage())
                } else {
                    Op::Max(scalar.storage())
                };
                Value::scalar(scalar.clone(), op.of([receiver.expr(), other.expr()]))
            }
            ("name", Some(Scalar::Enum(table)))
                if self.in_format() && !table.variants.is_empty() =>
            {
                let label = Op::Label(table.clone()).of([receiver.expr()]);
                Value::new(Type::Str, [label.clone(), Op::StrLen(None).of([label])])
            }
            ("name", _) => {
                return self.fail(
                    Rule::Format,
                    &call.method,
                    "only a format has the names, of an enum that lists some",
                    "record the value itself",
                )
            }
            ("major" | "minor", _) => {
                let part = if name == "major" { "MAJOR" } else { "MINOR" };
                Value::scalar(
                    Scalar::Int(Int::UINT),
                    Op::Builtin(part).of([receiver.expr()]),
                )
            }
            ("as_ptr", _) if !self.in_format() => {
                let target = Box::new(Type::Scalar(Scalar::Int(Int::CHAR)));
                Value::new(
                    Type::Raw {
                        target,
                        mutable: false,
                    },
                    [receiver.expr()],
                )
            }
            ("as_ptr", _) => return self.cannot_follow(&receiver, &call.receiver),
            ("contains" | "intersects", _) => {
                let mask = self.value_of(&call.args[0], &receiver.ty)?;
                self.has_flags(receiver, mask, name == "contains", &call.args[0])?
            }
            ("is_empty", Some(_)) => Value::bool(is_zero(&receiver)),
            ("is_empty", None) => Value::bool(is_zero(&usize(receiver.parts[1].clone()))),
            ("is_null" | "is_none", _) => Value::bool(Op::Not.of([receiver.expr()])),
            ("is_some", _) => Value::bool(Op::Not.of([Op::Not.of([receiver.expr()])])),
            ("is_ok", _) => Value::bool(negate(receiver.is_err())),
            ("is_err", _) => Value::bool(receiver.is_err()),
            ("len", _) => usize(
                receiver
                    .parts
                    .get(1)
                    .cloned()
                    .unwrap_or(int(array_len, Int::USIZE)),
            ),
            ("get", _) => self.checked_element(receiver, &call.args[0])?,
            ("as_cstr", _) => Value::new(
                Type::Str,
                [
                    receiver.expr(),
                    Op::StrLen(Some(array_len)).of([receiver.expr()]),
                ],
            ),
            ("as_bitmask", _) => self.bitmask(&receiver, array_len, call)?,
            ("cast", _) => self.pointer_cast(&receiver, call)?,
            _ => self.or_default(&receiver, call)?,
        })
    }

    fn no_such_method<T>(&self, receiver: &Value, name: &str, call: &ExprMethodCall) -> Checked<T> {
        match (&receiver.ty, name) {
            (Type::Option(_) | Type::Result(_), "unwrap" | "expect" | "unwrap_unchecked") => {
                self.cannot_follow(receiver, &call.receiver)
            }
            (Type::Scalar(Scalar::Pointer), _) => self.cannot_follow(receiver, &call.receiver),
            (_, "to_array") => self.fail(
                Rule::Syntax,
                &call.method,
                "`to_array` makes a field, not a value",
                "write it as the whole of a field in `Entry`",
            ),
            (Type::Scalar(_), "swap_bytes" | "to_be" | "to_le") => self.fail(
                Rule::ByteOrder,
                &call.method,
                "a swap by hand is right on only one kind of machine, or swaps twice",
                "declare the value `Be16` to `Le64`: it is then stored as it is and printed in \
                 host order",
            ),
            (ty, _) => {
                let known: Vec<&str> = methods_of(ty).iter().map(|(method, _)| *method).collect();
                let list = if known.is_empty() {
                    "it has none; call a C helper".into()
                } else {
                    format!("it has: {}", known.join(", "))
                };
                self.fail(
                    Rule::UnknownName,
                    &call.method,
                    format!("`{ty}` has no method `{name}`"),
                    suggest(name, known, list),
                )
            }
        }
    }

    /// The first bits of an array of `long`s, which has twice the elements on a 32-bit kernel.
    fn bitmask(&mut self, receiver: &Value, longs: u32, call: &ExprMethodCall) -> Checked<Value> {
        let bits = self.scope.length(&call.args[0])?;
        if bits > 64 * longs || self.in_format() {
            let message = format!("a mask of {bits} bits cannot be taken from this array here");
            return self.fail(
                Rule::Unbounded,
                &call.args[0],
                message,
                "in a probe, give the number of bits in its `DECLARE_BITMAP`",
            );
        }
        Ok(Value::new(
            Type::Bitmask,
            [receiver.expr(), int(bits, Int::USIZE)],
        ))
    }

    fn pointer_cast(&self, receiver: &Value, call: &ExprMethodCall) -> Checked<Value> {
        let Some(GenericArgument::Type(target)) =
            call.turbofish.as_ref().and_then(|list| list.args.first())
        else {
            return self.fail(
                Rule::Type,
                &call.method,
                "`cast` needs its target type",
                "write `.cast::<View>()`",
            );
        };
        let mutable = matches!(receiver.ty, Type::Raw { mutable: true, .. });
        let ty = Type::Raw {
            target: Box::new(self.scope.resolve_object(target)?),
            mutable,
        };
        let cast = Op::PointerCast(ty.c_parts().remove(0).1);
        Ok(Value::new(ty, [cast.of([receiver.expr()])]))
    }

    /// `unwrap_or(default)` and `map_or(default, |x| …)`.
    fn or_default(&mut self, receiver: &Value, call: &ExprMethodCall) -> Checked<Value> {
        self.evaluated_twice(receiver, &call.receiver)?;
        let default = self.value(&call.args[0]);
        let Some(payload) = receiver.payload() else {
            return default;
        };
        let present = match call.args.iter().nth(1) {
            None => payload,
            Some(Expr::Closure(closure)) if closure.inputs.len() == 1 => self.scoped(|body| {
                body.bind_let_pattern(&closure.inputs[0], Ok(payload), &closure.body)?;
                body.value(&closure.body)
            })?,
            Some(other) => {
                return self.fail(
                    Rule::Syntax,
                    other,
                    "expected a closure",
                    "write `|x| x.member`",
                )
            }
        };
        self.select(&receiver.is_present(), present, default?, &call.args[0])
    }
}
