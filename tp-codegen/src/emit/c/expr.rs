// SPDX-License-Identifier: MIT OR Apache-2.0

//! A probe's expressions in C, with the casts that give them Rust's meaning and no others.

use std::collections::BTreeMap;

use super::code::{cfg_code, literal, Binding, Code};
use super::names::show_name;
use crate::model::phases::Block;
use crate::model::probe::{BinaryOp, Expr, Op, UnaryOp};
use crate::model::{Cfg, Int, Scalar, System, Width};

/// What the C around an expression does with it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    /// Depends on its type.
    Exact,
    /// Converts it to its type anyway: an assignment.
    Assigned,
    /// Tests it against zero.
    Tested,
}

#[derive(Clone, Copy)]
pub(super) struct Exprs<'a> {
    pub system: &'a System,
    pub configs: &'a BTreeMap<Cfg, String>,
}

/// Whether its C type may be a plain `int`, whatever its type in Rust.
fn is_constant(expr: &Expr) -> bool {
    matches!(expr.op, Op::Int(..) | Op::Constant(..))
}

impl Exprs<'_> {
    pub fn text(self, expr: &Expr, used: Use) -> String {
        self.code(expr, used).text
    }

    fn exact(self, expr: &Expr) -> Code {
        self.code(expr, Use::Exact)
    }

    /// An operand that C converts to the type of `other`.
    fn beside(self, expr: &Expr, other: &Expr) -> Code {
        self.code(
            expr,
            if is_constant(expr) && !is_constant(other) {
                Use::Assigned
            } else {
                Use::Exact
            },
        )
    }

    fn call(self, name: &str, first: Option<&str>, arguments: &[Expr]) -> Code {
        let rest = arguments.iter().map(|argument| {
            self.text(
                argument,
                if is_constant(argument) {
                    Use::Assigned
                } else {
                    Use::Exact
                },
            )
        });
        Code::atom(format!(
            "{name}({})",
            first
                .map(String::from)
                .into_iter()
                .chain(rest)
                .collect::<Vec<_>>()
                .join(", ")
        ))
    }

    pub fn code(self, expr: &Expr, used: Use) -> Code {
        let operands = &expr.operands;
        let c_type = |ty: &Int| {
            if *ty == Int::USIZE {
                "size_t"
            } else {
                spelling(*ty)
            }
        };
        if let Some(block) = Block::of(expr) {
            return Code::atom(self.block(&block));
        }
        match &expr.op {
            Op::Int(value, ty) => literal(*value, *ty, used == Use::Exact),
            Op::Bool(truth) => Code::atom(truth.to_string()),
            Op::Text(text) => Code::atom(format!("\"{text}\"")),
            Op::Constant(name, ty, _) if used == Use::Exact => {
                Code::atom(name).prefixed(&format!("({})", spelling(*ty)))
            }
            Op::Constant(name, ..) | Op::Name(name) | Op::Local(name) => Code::atom(name),
            Op::Entry => Code::atom("__entry"),
            Op::Field(name) => Code::atom(format!("__entry->{name}")),
            Op::FieldLen(name) => Code::atom(format!("__get_dynamic_array_len({name})")),
            Op::Label(table) => self.call(&show_name(self.system, table), None, operands),
            Op::Enabled(cfg) => cfg_code(cfg),
            Op::Raw(code) => Code::infix(code.split_whitespace().collect::<Vec<_>>().join(" ")),
            Op::Member(path) if operands[0].op == Op::Deref => Code::atom(format!(
                "{}->{path}",
                self.exact(&operands[0].operands[0]).within(Binding::Atom)
            )),
            Op::Member(path) => Code::atom(format!(
                "{}.{path}",
                self.exact(&operands[0]).within(Binding::Atom)
            )),
            Op::Deref => self.exact(&operands[0]).prefixed("*"),
            Op::AddressOf => self.exact(&operands[0]).prefixed("&"),
            Op::Index => Code::atom(format!(
                "{}[{}]",
                self.exact(&operands[0]).within(Binding::Atom),
                self.beside(&operands[1], &operands[0]).text
            )),
            Op::Not if used == Use::Tested && operands[0].op == Op::Not => {
                self.code(&operands[0].operands[0], used)
            }
            Op::Not => self.code(&operands[0], Use::Tested).prefixed("!"),
            Op::Unary(op, ty) => wrapped(
                self.exact(&operands[0])
                    .prefixed(if *op == UnaryOp::Neg { "-" } else { "~" }),
                *ty,
                used == Use::Assigned && is_plain(&operands[0]),
            ),
            Op::Binary(op, ty) => self.binary(*op, *ty, &operands[0], &operands[1], used),
            Op::Min(ty) => self.call("min_t", Some(c_type(ty)), operands),
            Op::Max(ty) => self.call("max_t", Some(c_type(ty)), operands),
            Op::Convert(from, to) => self.convert(from, to, &operands[0], used),
            Op::PointerCast(to) => self.exact(&operands[0]).prefixed(&format!("({to})")),
            Op::ToHost(order, width) => {
                self.call(&format!("{}_to_cpu", order.stem(*width)), None, operands)
            }
            Op::FromHost(order, width) => {
                self.call(&format!("cpu_to_{}", order.stem(*width)), None, operands)
            }
            Op::Cond => {
                let (condition, a, b) = (
                    self.code(&operands[0], Use::Tested),
                    &operands[1],
                    &operands[2],
                );
                let condition = if is_comparison(&operands[0]) {
                    condition.text
                } else {
                    condition.operand()
                };
                let branch = |this: &Expr, other| match is_constant(this) && used != Use::Exact {
                    true if self.is_small(a) && self.is_small(b) => {
                        self.code(this, Use::Assigned).within(Binding::Prefix)
                    }
                    false if used == Use::Assigned && is_plain(this) && self.is_small(other) => {
                        self.code(this, used).within(Binding::Prefix)
                    }
                    _ => self.beside(this, other).within(Binding::Prefix),
                };
                Code::infix(format!("{condition} ? {} : {}", branch(a, b), branch(b, a)))
            }
            Op::OrElse => Code::infix(format!(
                "{} ?: {}",
                self.exact(&operands[0]).operand(),
                self.exact(&operands[1]).operand()
            )),
            Op::IfConfig(cfg) => {
                let [on, off] = [0, 1].map(|index| self.text(&operands[index], used));
                Code::atom(format!("{}({on}, {off})", self.configs[cfg]))
            }
            Op::StrLen(None) | Op::BoundedStrLen(_) => self.call("strlen", None, operands),
            Op::StrLen(Some(limit)) => Code::atom(format!(
                "strnlen({}, {limit})",
                self.exact(&operands[0]).text
            )),
            Op::Builtin(name) => self.call(name, None, operands),
            Op::Call(name) => self.helper(name, operands),
        }
    }

    /// One with no prototype may be a macro, which computes in the types of its arguments.
    fn helper(self, name: &str, arguments: &[Expr]) -> Code {
        let mut helpers = self.system.views.helpers.iter();
        let is_function = helpers.any(|it| it.name == name && it.prototype.is_some());
        let arguments = arguments.iter().map(|argument| match argument.op {
            Op::Int(..) if is_function => self.text(argument, Use::Assigned),
            Op::Constant(..) => self.text(argument, Use::Assigned),
            _ => self.text(argument, Use::Exact),
        });
        Code::atom(format!("{name}({})", Vec::from_iter(arguments).join(", ")))
    }

    fn is_small(self, expr: &Expr) -> bool {
        expr.constant()
            .is_some_and(|value| Int::INT.range().contains(&value))
    }

    fn convert(self, from: &Scalar, to: &Scalar, operand: &Expr, used: Use) -> Code {
        if from == to && (used != Use::Exact || matches!(operand.op, Op::Constant(..))) {
            return self.code(operand, used);
        }
        let value = self.exact(operand);
        let to_type = to.c_type();
        match from {
            Scalar::Pointer | Scalar::Function if to.storage() != Int::USIZE => {
                value.prefixed(&format!("({to_type})(unsigned long)"))
            }
            _ if from.is_bitwise() || to.is_bitwise() => {
                value.prefixed(&format!("(__force {to_type})"))
            }
            Scalar::Pointer | Scalar::Function => value.prefixed(&format!("({to_type})")),
            // Compilers warn if an assignment narrows what they can partly compute.
            _ if used == Use::Assigned
                && !is_constant(operand)
                && (from.storage().width <= to.storage().width || is_plain(operand)) =>
            {
                value
            }
            _ => value.prefixed(&format!("({to_type})")),
        }
    }

    fn binary(self, op: BinaryOp, ty: Int, left: &Expr, right: &Expr, used: Use) -> Code {
        if matches!(op, BinaryOp::Div | BinaryOp::Rem) && ty.width == Width::W64 {
            return self.wide_division(op, ty, left, right);
        }
        let side = |this: &Expr, other: &Expr, is_left: bool| {
            let code = match op {
                _ if op.is_logical() => self.code(this, Use::Tested),
                _ if op.is_shift() => self.code(
                    this,
                    if !is_left && is_constant(this) {
                        Use::Assigned
                    } else {
                        Use::Exact
                    },
                ),
                _ => self.beside(this, other),
            };
            match this.op {
                Op::Binary(inner, _)
                    if inner == op && is_left && !op.is_comparison() && !op.is_shift() =>
                {
                    code.text
                }
                _ if op.is_logical() && is_comparison(this) => code.text,
                Op::Not if op.is_comparison() => code.within(Binding::Atom),
                _ => code.within(Binding::Prefix),
            }
        };
        let code = Code::infix(format!(
            "{} {} {}",
            side(left, right, true),
            op.symbol(),
            side(right, left, false)
        ));
        if op.can_overflow() {
            let is_simple = |operand| is_plain(operand) || matches!(operand.op, Op::Int(..));
            wrapped(
                code,
                ty,
                used == Use::Assigned && is_plain(left) && is_simple(right),
            )
        } else {
            code
        }
    }

    /// A 32-bit kernel has no `/` for 64 bits.
    fn wide_division(self, op: BinaryOp, ty: Int, left: &Expr, right: &Expr) -> Code {
        let ty = Int::new(ty.width, ty.signed).c;
        let (dividend, divisor) = (self.exact(left).text, self.text(right, Use::Assigned));
        // Only the call converts a named constant, whose C type may be unsigned.
        let factor = match right.op {
            Op::Int(..) => divisor.clone(),
            _ => self.exact(right).within(Binding::Prefix),
        };
        Code::atom(match op {
            BinaryOp::Div => format!("div64_{ty}({dividend}, {divisor})"),
            _ if matches!(left.op, Op::Name(_) | Op::Local(_)) => {
                format!("({dividend} - div64_{ty}({dividend}, {divisor}) * {factor})")
            }
            _ => format!(
                "({{ {ty} __n = {dividend}; __n - div64_{ty}(__n, {divisor}) * {factor}; }})"
            ),
        })
    }
}

fn is_comparison(expr: &Expr) -> bool {
    matches!(expr.op, Op::Binary(op, _) if op.is_comparison())
}

/// Whether it is a variable, a member or a call, of whose value a compiler knows nothing.
fn is_plain(expr: &Expr) -> bool {
    match &expr.op {
        Op::Convert(from, to) => from == to && is_plain(&expr.operands[0]),
        other => matches!(
            other,
            Op::Name(_)
                | Op::Local(_)
                | Op::Member(_)
                | Op::Deref
                | Op::Index
                | Op::Call(_)
                | Op::Builtin(_)
        ),
    }
}

fn spelling(ty: Int) -> &'static str {
    ty.computed_as().c
}

/// C computes in `int` what Rust computes in 8 or 16 bits.
fn wrapped(code: Code, ty: Int, is_narrowed_anyway: bool) -> Code {
    if ty.width < Width::W32 && !is_narrowed_anyway {
        code.prefixed(&format!("({})", spelling(ty)))
    } else {
        code
    }
}
