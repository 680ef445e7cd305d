// SPDX-License-Identifier: MIT OR Apache-2.0

//! Operators. Nothing that they accept can fault in a probe or fail to link on a 32-bit kernel.

use syn::{BinOp, UnOp};

use super::body::{Body, BYTE_ORDER_HELP};
use super::value::{convert, int, negate, Value};
use crate::diagnostic::{Checked, Located, Rule};
use crate::model::probe::{BinaryOp, Expr, Op, UnaryOp};
use crate::model::{Int, Scalar, Type};

pub(super) fn binary_op(op: &BinOp) -> Option<BinaryOp> {
    Some(match op {
        BinOp::Add(_) => BinaryOp::Add,
        BinOp::Sub(_) => BinaryOp::Sub,
        BinOp::Mul(_) => BinaryOp::Mul,
        BinOp::Div(_) => BinaryOp::Div,
        BinOp::Rem(_) => BinaryOp::Rem,
        BinOp::BitAnd(_) => BinaryOp::BitAnd,
        BinOp::BitOr(_) => BinaryOp::BitOr,
        BinOp::BitXor(_) => BinaryOp::BitXor,
        BinOp::Shl(_) => BinaryOp::Shl,
        BinOp::Shr(_) => BinaryOp::Shr,
        BinOp::Eq(_) => BinaryOp::Eq,
        BinOp::Ne(_) => BinaryOp::Ne,
        BinOp::Lt(_) => BinaryOp::Lt,
        BinOp::Le(_) => BinaryOp::Le,
        BinOp::Gt(_) => BinaryOp::Gt,
        BinOp::Ge(_) => BinaryOp::Ge,
        BinOp::And(_) => BinaryOp::And,
        BinOp::Or(_) => BinaryOp::Or,
        _ => return None,
    })
}

/// Arithmetic on constants, if the result fits 64 bits.
pub(super) fn fold(op: BinaryOp, a: i128, b: i128) -> Option<i128> {
    let shift = u32::try_from(b).ok().filter(|bits| *bits < 64);
    let result = match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a.checked_mul(b)?,
        BinaryOp::Div => a.checked_div(b)?,
        BinaryOp::Rem => a.checked_rem(b)?,
        BinaryOp::BitAnd => a & b,
        BinaryOp::BitOr => a | b,
        BinaryOp::BitXor => a ^ b,
        BinaryOp::Shl => a << shift?,
        BinaryOp::Shr => a >> shift?,
        _ => return None,
    };
    (result.unsigned_abs() <= u64::MAX.into()).then_some(result)
}

impl Body<'_> {
    pub fn unary(&mut self, unary: &syn::ExprUnary) -> Checked<Value> {
        let op = match (&unary.op, &*unary.expr) {
            (UnOp::Deref(_), pointer) => return self.pointee(pointer).map(|object| object.read()),
            (
                UnOp::Neg(_),
                syn::Expr::Lit(syn::ExprLit {
                    lit: syn::Lit::Int(number),
                    ..
                }),
            ) => return self.number(number, true),
            (UnOp::Neg(_), _) => UnaryOp::Neg,
            _ => UnaryOp::Complement,
        };
        let value = self.value(&unary.expr)?;
        match (value.as_scalar(), value.as_int()) {
            (Some(Scalar::Bool), _) if op == UnaryOp::Complement => {
                Ok(Value::bool(Op::Not.of(value.parts)))
            }
            (Some(Scalar::Errno), _) if op == UnaryOp::Neg => Ok(Value::scalar(
                Scalar::Int(Int::INT),
                Op::Unary(op, Int::INT).of(value.parts),
            )),
            (_, Some(ty)) => Ok(Value {
                parts: vec![Op::Unary(op, ty).of(value.parts.clone())],
                ..value
            }),
            _ => self.no_such_operator(if op == UnaryOp::Neg { "-" } else { "!" }, &value, unary),
        }
    }

    pub fn binary(&mut self, binary: &syn::ExprBinary) -> Checked<Value> {
        let Some(op) = binary_op(&binary.op) else {
            return self.fail(
                Rule::Syntax,
                &binary.op,
                "a probe has no compound assignment",
                "write `a = a + b;`",
            );
        };
        let (left, right) = (self.value(&binary.left), self.value(&binary.right));
        self.operate(op, left?, right?, binary)
    }

    pub fn operate(
        &self,
        op: BinaryOp,
        left: Value,
        right: Value,
        at: impl Located + Copy,
    ) -> Checked<Value> {
        if left.untyped && right.untyped {
            if let (Op::Int(a, _), Op::Int(b, _)) = (&left.parts[0].op, &right.parts[0].op) {
                if let Some(folded) = fold(op, *a, *b) {
                    return Ok(Value::untyped(int(folded, Int::INT)));
                }
            }
        }
        let (left, right) = if op.is_shift() {
            (left, self.shift_amount(right, at)?)
        } else {
            self.unify(left, right, at)?
        };
        if left.untyped && !op.is_comparison() && !op.is_logical() {
            return Ok(Value::untyped(
                Op::Binary(op, Int::INT).of([left.expr(), right.expr()]),
            ));
        }
        let (left, right) = (self.settle(left, at)?, self.settle(right, at)?);
        let Some(scalar) = left.as_scalar() else {
            return self.no_such_operator(op.symbol(), &left, at);
        };
        let is_bit_operator = matches!(op, BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor);
        let (op, fits) = match scalar {
            _ if matches!(op, BinaryOp::Eq | BinaryOp::Ne) => (op, true),
            Scalar::Bool if op == BinaryOp::BitXor => (BinaryOp::Ne, true),
            Scalar::Bool => (op, op.is_logical()),
            Scalar::Enum(definition) => (op, is_bit_operator && definition.separator.is_some()),
            Scalar::Errno => (op, op.is_comparison()),
            _ => (op, scalar.as_int().is_some() && !op.is_logical()),
        };
        if !fits {
            return self.no_such_operator(op.symbol(), &left, at);
        }
        let expr = self.arithmetic(op, scalar.storage(), left.expr(), right.expr(), at)?;
        Ok(if op.is_comparison() {
            Value::bool(expr)
        } else {
            Value::scalar(scalar.clone(), expr)
        })
    }

    /// Two values as one type, which stays open if both are untyped.
    pub fn unify(&self, a: Value, b: Value, at: impl Located + Copy) -> Checked<(Value, Value)> {
        match (a.untyped, b.untyped) {
            (true, true) => Ok((a, b)),
            (true, false) => Ok((self.expect(a, &b.ty, at)?, b)),
            (false, _) => {
                let b = self.expect(b, &a.ty, at)?;
                Ok((a, b))
            }
        }
    }

    fn shift_amount(&self, amount: Value, at: impl Located + Copy) -> Checked<Value> {
        let unsigned = Scalar::Int(Int::UINT);
        match amount.as_scalar() {
            Some(scalar) if scalar.as_int().is_some() && !amount.untyped => Ok(Value::scalar(
                unsigned.clone(),
                convert(amount.expr(), scalar, &unsigned),
            )),
            _ => self.expect(amount, &Type::Scalar(unsigned), at),
        }
    }

    fn arithmetic(
        &self,
        op: BinaryOp,
        ty: Int,
        left: Expr,
        mut right: Expr,
        at: impl Located,
    ) -> Checked<Expr> {
        let bits = ty.width.least_bits();
        match (op, right.constant()) {
            (BinaryOp::Div | BinaryOp::Rem, divisor)
                if divisor.is_none_or(|divisor| divisor <= 0) =>
            {
                let message =
                    "the divisor is not a positive constant, and dividing by zero would oops";
                return self.fail(
                    Rule::Arithmetic,
                    at,
                    message,
                    "record both values, and divide when you read them",
                );
            }
            (BinaryOp::Shl | BinaryOp::Shr, Some(amount))
                if !(0..bits.into()).contains(&amount) =>
            {
                let message = format!(
                    "a shift by {amount} is undefined: `{}` is only sure to have {bits} bits",
                    ty.rust()
                );
                return self.fail(
                    Rule::Arithmetic,
                    at,
                    message,
                    "widen the value first, with `as u64`",
                );
            }
            (BinaryOp::Shl | BinaryOp::Shr, None) => {
                let mask = match ty.width {
                    crate::model::Width::Word => {
                        Op::Constant("(BITS_PER_LONG - 1)".into(), Int::UINT, None).of([])
                    }
                    _ => int(bits - 1, Int::UINT),
                };
                right = Op::Binary(BinaryOp::BitAnd, Int::UINT).of([right, mask]);
            }
            _ => {}
        }
        // A constant that overflows would draw a warning from the C compiler.
        if let (Some(a), Some(b), true) = (left.constant(), right.constant(), op.can_overflow()) {
            let result = fold(op, a, b).unwrap_or(i128::MAX);
            if !ty.range().contains(&result) {
                return self.fail(
                    Rule::Arithmetic,
                    at,
                    format!("this overflows `{}`", ty.rust()),
                    "use a wider type",
                );
            }
            if matches!((&left.op, &right.op), (Op::Int(..), Op::Int(..))) {
                return Ok(int(result, ty));
            }
        }
        Ok(Op::Binary(op, ty).of([left, right]))
    }

    /// Rebuilds an untyped expression with its literals and operators in `ty`.
    pub fn give_type(&self, expr: &Expr, ty: Int, at: impl Located + Copy) -> Checked<Expr> {
        let typed = |operand| self.give_type(operand, ty, at);
        match (&expr.op, &expr.operands[..]) {
            (Op::Int(value, _), _) => Ok(int(self.scope.in_range(*value, ty, at)?, ty)),
            (Op::Unary(op, _), [operand]) => Ok(Op::Unary(*op, ty).of([typed(operand)?])),
            (Op::Binary(op, _), [left, right]) if op.is_shift() => {
                self.arithmetic(*op, ty, typed(left)?, right.clone(), at)
            }
            (Op::Binary(op, _), [left, right]) => {
                self.arithmetic(*op, ty, typed(left)?, typed(right)?, at)
            }
            (Op::Cond, [condition, a, b]) => {
                Ok(Op::Cond.of([condition.clone(), typed(a)?, typed(b)?]))
            }
            _ => Ok(expr.clone()),
        }
    }

    /// Whether all of `mask` is set in `flags`, or any of it.
    pub fn has_flags(
        &self,
        flags: Value,
        mask: Value,
        all: bool,
        at: &syn::Expr,
    ) -> Checked<Value> {
        self.evaluated_twice(&mask, at)?;
        let common = self.operate(BinaryOp::BitAnd, flags, mask.clone(), at)?;
        if all {
            return self.operate(BinaryOp::Eq, common, mask, at);
        }
        Ok(Value::bool(negate(is_zero(&common))))
    }

    fn no_such_operator<T>(&self, symbol: &str, value: &Value, at: impl Located) -> Checked<T> {
        let message = format!("`{symbol}` does not apply to `{}`", value.ty);
        match value.ty {
            Type::Scalar(Scalar::Ordered(..)) => {
                self.fail(Rule::ByteOrder, at, message, BYTE_ORDER_HELP)
            }
            Type::Scalar(Scalar::Bool) => self.fail(
                Rule::Type,
                at,
                message,
                "use `&&` or `||`, or `as` for an integer",
            ),
            _ => self.fail(
                Rule::Type,
                at,
                message,
                "it applies to integers, which `as` gives, or to `bool`",
            ),
        }
    }
}

pub(super) fn is_zero(value: &Value) -> Expr {
    let ty = value.as_scalar().map_or(Int::USIZE, Scalar::storage);
    Op::Binary(BinaryOp::Eq, ty).of([value.expr(), int(0, ty)])
}
