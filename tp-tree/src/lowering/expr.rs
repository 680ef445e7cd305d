// SPDX-License-Identifier: MIT OR Apache-2.0
//! Names, literals and operators.

use tp_codegen::ir::{Compute, Id};
use tp_codegen::model::probe::{BinaryOp, UnaryOp};
use tp_codegen::model::{Int, Scalar, Type, Width};

use super::control::null_test;
use super::conversions::{is_pointer, raw};
use super::{Lowering, Said, MOST_VALUES};
use crate::c::{byte_swap, is_assignment, is_comparison, CType, Expr, Kind};
use crate::handwritten::field_of;

/// The macros whose result depends on nothing but their arguments.
const SAME_EVERYWHERE: [&str; 6] = ["BIT", "BIT_ULL", "GENMASK", "GENMASK_ULL", "max", "min"];

fn operator(symbol: &str) -> Option<BinaryOp> {
    use BinaryOp::*;
    let all = [
        Add, Sub, Mul, Div, Rem, BitAnd, BitOr, BitXor, Shl, Shr, Eq, Ne, Lt, Le, Gt, Ge,
    ];
    all.into_iter().find(|op| op.symbol() == symbol)
}

/// The text of a C string literal, if its escapes are the common ones.
pub(super) fn unescaped(literal: &str) -> Said<String> {
    let (mut text, mut letters) = (String::new(), literal.chars());
    while let Some(letter) = letters.next() {
        text.push(match (letter == '\\').then(|| letters.next()).flatten() {
            None => letter,
            Some('n') => '\n',
            Some('t') => '\t',
            Some(plain @ ('"' | '\'' | '\\')) => plain,
            Some(other) => return Err(format!("the escape `\\{other}`")),
        });
    }
    Ok(text)
}

/// Whether a configuration other than this one could give it another value.
pub(super) fn tests_configuration(expr: &Expr) -> bool {
    let is_test = |part: &&Expr| matches!(part, Expr::Call(name, _) if name == "IS_ENABLED");
    expr.parts().iter().any(is_test)
}

impl Lowering<'_> {
    pub fn value(&mut self, expr: &Expr) -> Said<Id> {
        if self.ir.size() > MOST_VALUES {
            return Err("code with this many branches".into());
        }
        match self.notes {
            Some(_) => self.value_as_written(expr),
            None => self.translated(expr),
        }
    }

    /// In the words that a definition has.
    pub fn translated(&mut self, expr: &Expr) -> Said<Id> {
        if let Some((_, id)) = self.state.tested.iter().rfind(|(known, _)| known == expr) {
            return Ok(*id);
        }
        if let Some(field) = field_of(expr) {
            return self.field_value(field, expr);
        }
        let storage = self.answer(expr).ok().and_then(|it| it.ty.storage());
        let constant = self.constant(expr).zip(storage);
        let constant = constant.filter(|_| !tests_configuration(expr));
        // A constant keeps its names, unless the checker would compute it in another way.
        let keeps_names = |op: &str| ["|", "&", "~"].contains(&op) && !self.in_format();
        match (expr, constant) {
            (Expr::Name(name), _) => self.name(name, expr),
            (Expr::Binary(op, ..) | Expr::Prefix(op, _), Some((value, int)))
                if !keeps_names(op) =>
            {
                Ok(self
                    .named_arithmetic(expr, value)
                    .unwrap_or_else(|| self.resolve(expr, value, int)))
            }
            (Expr::Binary(op, left, right), _) if self.may_wrap_early(op, &[left, right]) => {
                Err(format!("arithmetic on a wide bitfield in `{expr}`"))
            }
            (Expr::Prefix(op, operand), _) if self.may_wrap_early(op, &[operand]) => {
                Err(format!("arithmetic on a wide bitfield in `{expr}`"))
            }
            (Expr::Binary(op, left, right), _) => self.binary(op, left, right, expr),
            (Expr::Prefix(op, operand), _) => self.prefix(op, operand, expr),
            (Expr::Cast(name, inner), _) => self.cast_of(inner, self.type_named(name)?),
            // Its number is another where the bytes are in the other order.
            (Expr::Call(name, arguments), _) if byte_swap(name).is_some() && !self.in_format() => {
                self.call(name, arguments, expr)
            }
            (_, Some((value, int))) => Ok(self.resolve(expr, value, int)),
            (Expr::Text(text), _) => Ok(self.ir.add(Type::CStr, Compute::Text(unescaped(text)?))),
            (Expr::Member(..) | Expr::Index(..), _) => self.read(expr),
            (Expr::Call(name, arguments), _) => self.call(name, arguments, expr),
            (Expr::Cond(..) | Expr::OrElse(..), _) => self.value_as(expr, &self.answer(expr)?.ty),
            (Expr::Block(_), _) => Err("a statement in an expression".into()),
            _ => Err(format!("`{expr}`")),
        }
    }

    /// `PAGE_SHIFT - 10` and the like, where the checker comes to the same `value`.
    fn named_arithmetic(&mut self, expr: &Expr, value: i128) -> Option<Id> {
        let Expr::Binary(op, left, right) = expr else {
            return None;
        };
        let is_arithmetic = operator(op).is_some_and(|op| !op.is_comparison());
        let is_named = expr
            .parts()
            .into_iter()
            .any(|it| self.is_named_constant(it));
        (is_arithmetic && is_named).then_some(())?;
        self.attempt(|this| {
            let id = this.binary(op, left, right, expr)?;
            (this.ir[id].known == Some(value))
                .then_some(id)
                .ok_or_else(String::new)
        })
    }

    fn is_named_constant(&self, expr: &Expr) -> bool {
        let is_truth = expr.is_name("true") || expr.is_name("false");
        matches!(expr, Expr::Name(_)) && !is_truth && self.constant(expr).is_some()
    }

    /// The number that a constant expression is in this configuration.
    fn resolve(&mut self, expr: &Expr, value: i128, int: Int) -> Id {
        self.note_resolved(expr);
        self.number(value, int)
    }

    pub fn note_resolved(&mut self, expr: &Expr) {
        let may_vary = |part: &Expr| match part {
            Expr::Call(name, arguments) if name == "sizeof" => {
                let ty = match &arguments[..] {
                    [Expr::Type(name)] => self.type_named(name).ok(),
                    // `verify` checks the size of a field.
                    [field] if field_of(field).is_some() && self.is_array(field) => None,
                    [other] => self.answer(other).ok().map(|it| &it.ty),
                    _ => None,
                };
                ty.is_some_and(|ty| ty.storage().is_none_or(|int| int.width == Width::Word))
            }
            Expr::Call(name, _) => !SAME_EVERYWHERE.contains(&&**name),
            other => self.is_named_constant(other),
        };
        if expr.parts().into_iter().any(may_vary) {
            self.code.resolved.push(expr.to_string());
        }
    }

    fn is_array(&self, expr: &Expr) -> bool {
        self.answer(expr)
            .is_ok_and(|it| matches!(it.ty.kind, Kind::Array(..)))
    }

    /// gcc computes in a bitfield's own width if that is over 32 bits, and clang in 64 bits.
    fn may_wrap_early(&self, op: &str, operands: &[&Expr]) -> bool {
        let is_wide = |part: &&Expr| {
            self.answer(part)
                .is_ok_and(|it| matches!(it.bits, Some(33..64)))
        };
        ["+", "-", "*", "<<", "~"].contains(&op)
            && operands.iter().any(|it| it.parts().iter().any(is_wide))
    }

    fn cast_of(&mut self, inner: &Expr, ty: &CType) -> Said<Id> {
        let is_narrow =
            ty.kind != Kind::Bool && ty.storage().is_some_and(|it| it.width <= Width::W32);
        let is_long = self
            .answer(inner)
            .is_ok_and(|it| it.ty.storage() == Some(Int::new(Width::W64, true)));
        match inner {
            // A format shifts no signed value, and this cast drops the bits that the sign fills.
            Expr::Binary(op, long, amount)
                if op == ">>"
                    && self.in_format()
                    && is_narrow
                    && is_long
                    && matches!(self.constant(amount), Some(0..=32)) =>
            {
                let (long, amount) = (self.value(long)?, self.value(amount)?);
                let shifted =
                    self.arithmetic(BinaryOp::Shr, long, amount, Int::new(Width::W64, false));
                self.convert(shifted, ty)
            }
            _ => self.value_as(inner, ty),
        }
    }

    /// As C converts it to `ty`.
    pub fn value_as(&mut self, expr: &Expr, ty: &CType) -> Said<Id> {
        self.each_branch(expr, &|this, id| match this.ir[id].ty {
            // Its type is that of the other branch, or of what is there.
            Type::Ref { .. } if ty.pointee().is_none() && ty.storage().is_none() => Ok(id),
            _ => this.convert(id, ty),
        })
    }

    /// `finish` gets each value that a `?:` may give, so that literals get their last type at once.
    pub fn each_branch(
        &mut self,
        expr: &Expr,
        finish: &dyn Fn(&mut Self, Id) -> Said<Id>,
    ) -> Said<Id> {
        let own = self.answer(expr).ok().map(|answer| &answer.ty);
        let finish_own = |this: &mut Self, id| match own.filter(|ty| ty.storage().is_some()) {
            Some(ty) => this.convert(id, ty).and_then(|id| finish(this, id)),
            None => finish(this, id),
        };
        match expr {
            Expr::Cond(test, then, otherwise) => {
                self.choice(test, &|this| this.each_branch(then, &finish_own), &|this| {
                    this.each_branch(otherwise, &finish_own)
                })
            }
            Expr::OrElse(first, otherwise) => {
                let (value, before) = (self.value(first)?, self.state.tested.len());
                self.state.tested.push(((**first).clone(), value));
                let result = self.choice(first, &|this| finish_own(this, value), &|this| {
                    this.each_branch(otherwise, &finish_own)
                });
                self.state.tested.truncate(before);
                result
            }
            other => self.value(other).and_then(|id| finish(self, id)),
        }
    }

    pub fn int(&mut self, expr: &Expr, int: Int) -> Said<Id> {
        self.each_branch(expr, &|this, id| Ok(this.as_integer(id, int)))
    }

    fn name(&mut self, name: &str, expr: &Expr) -> Said<Id> {
        if let Some(value) = self.state.variables.get(name) {
            return value.ok_or_else(|| format!("this use of `{name}`"));
        }
        match name {
            "__entry" => return Err("handing on the whole entry".into()),
            "true" | "false" => return Ok(self.ir.bool(name == "true")),
            "NULL" => {
                let zero = self.ir.literal(0, Int::USIZE);
                return Ok(self.cast(zero, raw(Type::Void)));
            }
            "EVENT_NULL_STR" => {
                return self.value(&Expr::Text(super::conversions::NULL_TEXT.into()))
            }
            _ => {}
        }
        let answer = self.answer(expr)?;
        match (answer.value.zip(answer.ty.storage()), &answer.literal) {
            (Some((value, int)), _) => {
                let fits = int.range().contains(&value);
                let own = if fits {
                    int
                } else {
                    Int::new(Width::W64, int.signed)
                };
                // A view's constant is cast without `__force`, which sparse would report.
                let constant = match answer.is_restricted {
                    true => {
                        self.note_resolved(expr);
                        self.ir.literal(value, own)
                    }
                    false => self.ir.constant(Scalar::Int(own), name, Some(value)),
                };
                Ok(self.as_integer(constant, int))
            }
            (_, Some(text)) if answer.names.is_none() => {
                self.value(&Expr::Text(text[1..text.len() - 1].into()))
            }
            _ => self.read(expr),
        }
    }

    fn prefix(&mut self, op: &str, operand: &Expr, expr: &Expr) -> Said<Id> {
        let op = match op {
            "!" => return self.truth(expr),
            "&" => return self.address_of(operand),
            "*" => return self.read(expr),
            "+" => return self.value(operand),
            "-" => UnaryOp::Neg,
            "~" => UnaryOp::Complement,
            _ => return Err("an assignment inside an expression".into()),
        };
        let int = self.answer(expr)?.ty.storage();
        let int = int.ok_or_else(|| format!("`{expr}`"))?;
        let operand = self.int(operand, int)?;
        Ok(match (self.constant(expr), self.ir[operand].literal()) {
            (Some(value), Some(_)) => self.number(value, int),
            _ => self
                .ir
                .add(self.ir[operand].ty.clone(), Compute::Unary(op, operand)),
        })
    }

    fn binary(&mut self, symbol: &str, left: &Expr, right: &Expr, expr: &Expr) -> Said<Id> {
        if is_assignment(symbol) {
            return self.assign(symbol, left, right);
        }
        let Some(op) = operator(symbol).filter(|op| !op.is_comparison()) else {
            return match symbol {
                "," => Err(format!("`{expr}`")),
                _ => self.truth(expr),
            };
        };
        let (a, b) = (self.value(left)?, self.value(right)?);
        if is_pointer(&self.ir[a].ty) || is_pointer(&self.ir[b].ty) {
            return self.pointer_arithmetic(op, a, b, expr);
        }
        let answer = self.answer(expr)?;
        let int = answer.ty.storage().ok_or_else(|| format!("`{expr}`"))?;
        Ok(
            match (answer.value, self.ir[a].literal().and(self.ir[b].literal())) {
                (Some(value), Some(_)) => self.number(value, int),
                _ => self.arithmetic(op, a, b, int),
            },
        )
    }

    /// C computes in `int`. This does in any type that gives the same number.
    pub fn arithmetic(&mut self, op: BinaryOp, a: Id, b: Id, int: Int) -> Id {
        use BinaryOp::*;
        let (own, amount) = (self.ir[a].int(), self.known(b));
        let bits = i128::from(own.width.least_bits());
        let cannot_grow = match (op, amount) {
            (Shr, Some(amount)) => (0..bits).contains(&amount),
            (BitAnd | BitOr | BitXor | Div | Rem, Some(other)) => own.range().contains(&other),
            _ => false,
        };
        let needs_64_bits = [a, b].iter().any(|id| {
            self.known(*id)
                .is_some_and(|it| !int.range().contains(&it) && it > 0)
        }) || (op.is_shift() && amount.is_some_and(|amount| amount >= 32));
        let is_natural = |id: Id| self.is_natural(id);
        let computed = match op {
            _ if cannot_grow && !own.signed && own.width < int.width => own.unsigned(),
            _ if int.width == Width::Word && self.header.word == 8 && needs_64_bits => {
                Int::new(Width::W64, int.signed)
            }
            Shr | Div | Rem if int.signed && is_natural(a) && is_natural(b) => int.unsigned(),
            // A format shifts no signed value. The bits that come in are the sign's all the same.
            Shr if int == Int::INT && self.in_format() && amount.is_some() => {
                let (long, wide) = (Int::new(Width::W64, true), Int::new(Width::W64, false));
                let extended = self.as_integer(a, long);
                let shifted = self.arithmetic(op, extended, b, wide);
                return self.as_integer(shifted, int);
            }
            _ => int,
        };
        let a = self.as_integer(a, computed);
        let b = self.as_integer(
            b,
            if op.is_shift() {
                self.ir[b].int()
            } else {
                computed
            },
        );
        let typed = if self.ir[a].literal().is_some() && !op.is_shift() {
            b
        } else {
            a
        };
        self.ir
            .add(self.ir[typed].ty.clone(), Compute::Binary(op, a, b))
    }

    /// Whether it cannot be negative.
    fn is_natural(&self, id: Id) -> bool {
        match self.ir[id].compute {
            Compute::Binary(BinaryOp::BitAnd, a, b) if self.ir[id].int().signed => [a, b]
                .iter()
                .any(|id| self.ir[*id].known.is_some_and(|mask| mask >= 0)),
            _ => self
                .known(id)
                .map_or(!self.ir[id].int().signed, |value| value >= 0),
        }
    }

    pub fn truth(&mut self, expr: &Expr) -> Said<Id> {
        let (core, holds) = null_test(expr);
        let truth = match core {
            Expr::Binary(op, left, right) if op == "&&" => {
                self.choice(left, &|this| this.truth(right), &|this| {
                    Ok(this.ir.bool(false))
                })?
            }
            Expr::Binary(op, left, right) if op == "||" => {
                self.choice(left, &|this| Ok(this.ir.bool(true)), &|this| {
                    this.truth(right)
                })?
            }
            Expr::Binary(op, left, right) if is_comparison(op) => {
                self.comparison(op, left, right)?
            }
            _ => self.value(core).map(|id| self.is_set(id))?,
        };
        Ok(if holds { truth } else { self.ir.not(truth) })
    }

    fn comparison(&mut self, symbol: &str, left: &Expr, right: &Expr) -> Said<Id> {
        let op = operator(symbol).ok_or(symbol)?;
        let sum = Expr::Binary("+".into(), left.clone().into(), right.clone().into());
        let (a, b) = (self.value(left)?, self.value(right)?);
        let common = match is_pointer(&self.ir[a].ty) || is_pointer(&self.ir[b].ty) {
            true => Int::USIZE,
            false => self.answer(&sum)?.ty.storage().ok_or(symbol)?,
        };
        // Nothing needs widening to meet a literal that fits, or a swap of its own width.
        let own = self.ir[a].int();
        let fits = self.ir[b]
            .literal()
            .is_some_and(|it| own.range().contains(&it));
        let is_swap =
            matches!(self.ir[b].compute, Compute::FromHost(..)) && self.ir[b].int() == own;
        let int = if (fits || is_swap) && (common.signed || !own.signed) {
            own
        } else {
            common
        };
        let (a, b) = (self.as_integer(a, int), self.as_integer(b, int));
        Ok(self.scalar(Scalar::Bool, Compute::Binary(op, a, b)))
    }
}
