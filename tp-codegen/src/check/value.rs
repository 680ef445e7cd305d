// SPDX-License-Identifier: MIT OR Apache-2.0

//! A checked expression: its Rust type, and the C expressions that carry it.

use crate::model::probe::{Expr, Op};
use crate::model::{Address, Int, Scalar, Type};

#[derive(Clone, Debug)]
pub(super) struct Value {
    /// Never an aggregate, which is held by reference, and `&str` for every kind of string.
    pub ty: Type,
    /// As [`Type::c_parts`] lists them.
    pub parts: Vec<Expr>,
    /// The `#[max]` of the parameter that it comes from.
    pub max: Option<u32>,
    /// Made of integer literals without a suffix, so that its use decides its type.
    pub untyped: bool,
}

pub(super) fn int(value: impl Into<i128>, ty: Int) -> Expr {
    Op::Int(value.into(), ty).of([])
}

impl Value {
    pub fn new(ty: Type, parts: impl Into<Vec<Expr>>) -> Value {
        Value {
            ty,
            parts: parts.into(),
            max: None,
            untyped: false,
        }
    }

    pub fn scalar(ty: Scalar, expr: Expr) -> Value {
        Value::new(Type::Scalar(ty), [expr])
    }

    pub fn bool(expr: Expr) -> Value {
        Value::scalar(Scalar::Bool, expr)
    }

    pub fn untyped(expr: Expr) -> Value {
        Value {
            untyped: true,
            ..Value::scalar(Scalar::Int(Int::INT), expr)
        }
    }

    pub fn text(text: &str) -> Value {
        Value::new(
            Type::Str,
            [
                Op::Text(text.to_owned()).of([]),
                int(text.len() as u64, Int::USIZE),
            ],
        )
    }

    /// What reading a C object of the declared type gives. `mutable` is for an aggregate.
    pub fn load(ty: &Type, mut parts: Vec<Expr>, mutable: bool) -> Value {
        match ty {
            // Plain `char` is signed on some kernels before 6.2.
            Type::Scalar(Scalar::Int(int)) if int.is_char() => Value::scalar(
                Scalar::Int(Int::U8),
                Op::Convert(Scalar::Int(*int), Scalar::Int(Int::U8)).of(parts),
            ),
            Type::Array(..) | Type::Address(Address::Mac) => {
                Value::new(ty.clone().by_ref(mutable), parts)
            }
            _ if ty.is_aggregate() => {
                Value::new(ty.clone().by_ref(mutable), [address_of(parts.remove(0))])
            }
            Type::CStr => Value::new(Type::Str, [parts[0].clone(), Op::StrLen(None).of(parts)]),
            Type::Arguments => Value::new(Type::Str, parts),
            _ => Value::new(ty.clone(), parts),
        }
    }

    pub fn with_max(self, max: Option<u32>) -> Value {
        Value { max, ..self }
    }

    pub fn expr(&self) -> Expr {
        self.parts[0].clone()
    }

    pub fn as_scalar(&self) -> Option<&Scalar> {
        match &self.ty {
            Type::Scalar(scalar) => Some(scalar),
            _ => None,
        }
    }

    pub fn as_int(&self) -> Option<Int> {
        self.as_scalar()?.as_int()
    }

    /// What it points at, if it is a reference.
    pub fn target(&self) -> Option<&Type> {
        match &self.ty {
            Type::Ref { target, .. } => Some(target),
            _ => None,
        }
    }

    pub fn has_call(&self) -> bool {
        self.parts.iter().any(Expr::has_call)
    }

    /// For a string, slice or mask: its `#[max]`, or what its length cannot exceed.
    pub fn bound(&self) -> Option<u32> {
        self.max.or_else(|| upper_bound(self.parts.get(1)?))
    }

    /// For an `Option`, whether it is `Some`. For a `Result`, whether it is `Ok`.
    pub fn is_present(&self) -> Expr {
        match &self.ty {
            Type::Option(_) => self.expr(),
            _ => negate(self.is_err()),
        }
    }

    pub fn is_err(&self) -> Expr {
        match &self.ty {
            Type::Result(Some(inner)) if !inner.is_scalar() => {
                Op::Builtin("IS_ERR").of([self.expr()])
            }
            _ => Op::Binary(crate::model::probe::BinaryOp::Ne, Int::INT)
                .of([self.expr(), int(0, Int::INT)]),
        }
    }

    /// What is inside `Some` or `Ok`. It may be evaluated only where [`Self::is_present`] holds.
    pub fn payload(&self) -> Option<Value> {
        let (Type::Option(inner) | Type::Result(Some(inner))) = &self.ty else {
            return None;
        };
        let parts = &self.parts[usize::from(inner.is_scalar())..];
        Some(Value::load(inner, parts.to_vec(), false).with_max(self.max))
    }

    /// What is inside `Err`.
    pub fn errno(&self) -> Value {
        let expr = match &self.ty {
            Type::Result(Some(inner)) if !inner.is_scalar() => {
                let long = Scalar::Int(Int::new(crate::model::Width::Word, true));
                Op::Convert(long, Scalar::Errno).of([Op::Builtin("PTR_ERR").of([self.expr()])])
            }
            _ => self.expr(),
        };
        Value::scalar(Scalar::Errno, expr)
    }
}

pub(super) fn negate(mut condition: Expr) -> Expr {
    if condition.op == Op::Not {
        condition.operands.remove(0)
    } else {
        Op::Not.of([condition])
    }
}

pub(super) fn address_of(mut place: Expr) -> Expr {
    if place.op == Op::Deref {
        place.operands.remove(0)
    } else {
        Op::AddressOf.of([place])
    }
}

pub(super) fn deref(mut pointer: Expr) -> Expr {
    if pointer.op == Op::AddressOf {
        pointer.operands.remove(0)
    } else {
        Op::Deref.of([pointer])
    }
}

pub(super) fn convert(expr: Expr, from: &Scalar, to: &Scalar) -> Expr {
    let is_number = to.as_int().is_some() || matches!(to, Scalar::Enum(_) | Scalar::Errno);
    match (&expr.op, is_number.then(|| to.storage())) {
        _ if from == to => expr,
        (Op::Int(value, _), Some(ty)) if ty.range().contains(value) => int(*value, ty),
        _ => Op::Convert(from.clone(), to.clone()).of([expr]),
    }
}

/// The most that a length can be, if the expression itself says.
pub(super) fn upper_bound(len: &Expr) -> Option<u32> {
    match (&len.op, &len.operands[..]) {
        (Op::StrLen(limit), _) => *limit,
        (Op::BoundedStrLen(limit), _) => Some(*limit),
        (Op::Min(_), [a, b]) => upper_bound(a).into_iter().chain(upper_bound(b)).min(),
        (Op::Cond, [_, a, b]) => Some(upper_bound(a)?.max(upper_bound(b)?)),
        (Op::Convert(..), [inner]) if matches!(inner.op, Op::Min(ty) if !ty.signed) => {
            upper_bound(inner)
        }
        _ => u32::try_from(len.constant()?).ok(),
    }
}

/// A `usize` length, cut to `max`.
pub(super) fn clamp(len: Expr, max: u32) -> Expr {
    match (&len.op, &len.operands[..]) {
        _ if upper_bound(&len).is_some_and(|bound| bound <= max) => len,
        (Op::Int(..), _) => int(max, Int::USIZE),
        (Op::StrLen(_) | Op::BoundedStrLen(_), _) => Op::StrLen(Some(max)).of(len.operands),
        (Op::Cond, [condition, a, b]) => Op::Cond.of([
            condition.clone(),
            clamp(a.clone(), max),
            clamp(b.clone(), max),
        ]),
        _ => Op::Min(Int::USIZE).of([len, int(max, Int::USIZE)]),
    }
}
