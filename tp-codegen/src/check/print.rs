// SPDX-License-Identifier: MIT OR Apache-2.0

//! Turns a checked value into pieces of text, keeping to what the kernel and libtraceevent both
//! compute alike.

use super::value::{int, Value};
use crate::diagnostic::{Checked, Place, Report, Rule};
use crate::model::print::{Format, Num, NumKind, Pad, Piece, Radix, Text};
use crate::model::probe::{BinaryOp, Expr, Op};
use crate::model::{Field, FieldType, Int, Scalar, Type, Width};
use crate::syntax::format::Spec;

/// The longest array that prints element by element, each an argument of `TP_printk`.
const MAX_ELEMENTS: u32 = 32;

const MINOR_BITS: u32 = 20;
const COMPUTE_IN_ENTRY: &str = "compute it in a field of `Entry`, and print that";

pub(super) struct Printer<'a> {
    pub report: &'a Report,
    pub fields: &'a [Field],
    pub at: Place,
}

impl Printer<'_> {
    pub fn print(&self, value: &Value, spec: Spec, format: &mut Format) -> Checked<()> {
        let expr = &value.parts[0];
        let piece = match (&value.ty, self.field(expr), spec.kind) {
            (Type::Scalar(Scalar::Bool), _, None) => {
                let word = |text: &str| Box::new(Text::Literal(text.into()));
                self.text_piece(
                    Text::Cond(self.num(expr)?, word("true"), word("false")),
                    spec,
                    value,
                )?
            }
            // As the kernel prints any value that has no name.
            (Type::Scalar(scalar @ Scalar::Enum(table)), _, None) if table.variants.is_empty() => {
                let spec = Spec {
                    kind: Some('x'),
                    alternate: true,
                    ..spec
                };
                return self.integer(self.num(expr)?, scalar, spec, value, format);
            }
            (Type::Scalar(Scalar::Enum(table)), _, None) => self.text_piece(
                Text::Label(self.num(expr)?.cast(table.repr.unsigned()), table.clone()),
                spec,
                value,
            )?,
            (Type::Scalar(Scalar::Function), Some(field), None) => self.plain(
                Piece::Symbol {
                    field,
                    offset: spec.alternate,
                },
                Spec {
                    alternate: false,
                    ..spec
                },
                value,
            )?,
            (Type::Scalar(Scalar::Pointer | Scalar::Function), Some(field), None | Some('p')) => {
                self.plain(Piece::Pointer(field), Spec { kind: None, ..spec }, value)?
            }
            (Type::Scalar(Scalar::Bool | Scalar::Pointer | Scalar::Function), ..) => {
                return self.misfit(value)
            }
            (Type::Scalar(scalar), ..) => {
                return self.integer(self.num(expr)?, scalar, spec, value, format)
            }
            (Type::Str, ..) => self.text_piece(self.text(expr, true)?, spec, value)?,
            (_, Some(field), _) => return self.whole_field(field, spec, value, format),
            _ => {
                return self.report.fail(
                    Rule::Format,
                    self.at,
                    format!("a format cannot choose between `{}` values", value.ty),
                    COMPUTE_IN_ENTRY,
                )
            }
        };
        format.push(piece);
        Ok(())
    }

    fn field(&self, expr: &Expr) -> Option<usize> {
        let (Op::Field(name) | Op::FieldLen(name)) = &expr.op else {
            return None;
        };
        self.fields.iter().position(|field| field.name == *name)
    }

    fn misfit<T>(&self, value: &Value) -> Checked<T> {
        let help = match &value.ty {
            Type::Scalar(Scalar::Pointer | Scalar::Function) => {
                "an address field prints with `{:p}`, or as a number after `as usize`"
            }
            Type::Str | Type::Scalar(Scalar::Bool) => {
                "text takes `<` or `>`, a width and a precision"
            }
            Type::Scalar(_) => {
                "a number takes a width, `<`, `>` or `0`, and `x`, `X` or `o`; `#` needs one of \
                 those, and `0` or `<` with a width"
            }
            _ => {
                "bytes print spaced with `{}` and joined with `{:x}`; addresses and masks take \
                 only `{}`"
            }
        };
        self.report.fail(
            Rule::Format,
            self.at,
            format!("`{}` cannot be printed this way", value.ty),
            help,
        )
    }

    /// A piece that takes no options.
    fn plain(&self, piece: Piece, spec: Spec, value: &Value) -> Checked<Piece> {
        if spec == Spec::default() {
            Ok(piece)
        } else {
            self.misfit(value)
        }
    }

    fn text_piece(&self, text: Text, spec: Spec, value: &Value) -> Checked<Piece> {
        let pad = match (spec.width, spec.align) {
            (None, _) => Pad::None,
            (Some(width), Some('>')) => Pad::Right(width),
            (Some(width), _) => Pad::Left(width),
        };
        let piece = match text {
            Text::Literal(text) if spec == Spec::default() => Piece::Literal(text),
            text => Piece::Text(text, pad, spec.precision),
        };
        self.plain(
            piece,
            Spec {
                width: None,
                align: None,
                precision: None,
                ..spec
            },
            value,
        )
    }

    fn integer(
        &self,
        num: Num,
        scalar: &Scalar,
        spec: Spec,
        value: &Value,
        format: &mut Format,
    ) -> Checked<()> {
        let (radix, prefix) = match spec.kind {
            None if !spec.alternate => (Radix::Decimal, ""),
            Some('x') => (Radix::LowerHex, "0x"),
            Some('X') => (Radix::UpperHex, "0x"),
            Some('o') => (Radix::Octal, "0o"),
            _ => return self.misfit(value),
        };
        // The prefix is literal text, since libtraceevent drops that of `%#x` for zero.
        let prefix = if spec.alternate { prefix } else { "" };
        let pad = match spec
            .width
            .map_or(0, |width| width.saturating_sub(prefix.len() as u32))
        {
            _ if spec.precision.is_some() => return self.misfit(value),
            0 => Pad::None,
            width if spec.zero => Pad::Zero(width),
            width if spec.align == Some('<') => Pad::Left(width),
            _ if spec.alternate => return self.misfit(value),
            width => Pad::Right(width),
        };
        let num = match scalar {
            Scalar::Ordered(order, _) => self.swap(*order, num)?,
            _ => num,
        };
        let ty = if radix == Radix::Decimal {
            num.ty
        } else {
            num.ty.unsigned()
        };
        format.push(Piece::Literal(prefix.into()));
        format.push(Piece::Int(num.cast(ty), radix, pad));
        Ok(())
    }

    fn whole_field(
        &self,
        field: usize,
        spec: Spec,
        value: &Value,
        format: &mut Format,
    ) -> Checked<()> {
        let ty = &self.fields[field].ty;
        let (element, is_dynamic) = (ty.element(), ty.is_dynamic());
        let (is_bytes, without_kind) = (
            element.storage().width == Width::W8,
            Spec { kind: None, ..spec },
        );
        let piece = match (ty, spec.kind) {
            (FieldType::Address(_) | FieldType::DynSockAddr, None) => {
                self.plain(Piece::Address(field), spec, value)?
            }
            (FieldType::Bitmask { .. } | FieldType::CpuMask, _) => {
                self.plain(Piece::Mask(field), spec, value)?
            }
            (FieldType::Array(..), None) if element.storage().is_char() => {
                self.text_piece(Text::Field(field), spec, value)?
            }
            (_, Some('x')) if is_bytes || is_dynamic => self.plain(
                Piece::Hex {
                    field,
                    spaced: false,
                },
                without_kind,
                value,
            )?,
            _ if is_bytes => self.plain(
                Piece::Hex {
                    field,
                    spaced: true,
                },
                spec,
                value,
            )?,
            (FieldType::Array(_, len @ ..=MAX_ELEMENTS), _) => {
                for index in 0..*len {
                    format.push(Piece::Literal(if index == 0 { "{" } else { "," }.into()));
                    self.integer(
                        Num {
                            ty: element.storage(),
                            kind: NumKind::Element(field, index),
                        },
                        &element,
                        spec,
                        value,
                        format,
                    )?;
                }
                Piece::Literal("}".into())
            }
            _ if matches!(element, Scalar::Ordered(..)) => return self.misfit(value),
            _ => self.plain(Piece::Array(field), spec, value)?,
        };
        format.push(piece);
        Ok(())
    }

    /// A `char` array needs a precision of its own, so it must be the whole of its placeholder.
    fn text(&self, expr: &Expr, is_whole: bool) -> Checked<Text> {
        match (&expr.op, &expr.operands[..], self.field(expr)) {
            (Op::Text(text), ..) => Ok(Text::Literal(text.clone())),
            (Op::Label(table), [value], _) => Ok(Text::Label(
                self.num(value)?.cast(table.repr.unsigned()),
                table.clone(),
            )),
            (Op::Cond, [condition, a, b], _) => Ok(Text::Cond(
                self.num(condition)?,
                self.text(a, false)?.into(),
                self.text(b, false)?.into(),
            )),
            (.., Some(field)) if is_whole || self.fields[field].ty.is_dynamic() => {
                Ok(Text::Field(field))
            }
            _ => self.report.fail(
                Rule::Format,
                self.at,
                "a format can only choose between literals and string fields",
                COMPUTE_IN_ENTRY,
            ),
        }
    }

    fn num(&self, expr: &Expr) -> Checked<Num> {
        let boxed = |operand| self.num(operand).map(Box::new);
        let num = |ty, kind| Ok(Num { ty, kind });
        let element_of = |field: usize| self.fields[field].ty.element().storage();
        match (&expr.op, &expr.operands[..], self.field(expr)) {
            (Op::Int(value, ty) | Op::Constant(_, ty, Some(value)), ..) => {
                num(*ty, NumKind::Const(*value))
            }
            (Op::Bool(truth), ..) => num(Int::U8, NumKind::Const((*truth).into())),
            (Op::Field(_), _, Some(field))
                if matches!(self.fields[field].ty, FieldType::Scalar(_)) =>
            {
                num(element_of(field), NumKind::Field(field))
            }
            (Op::FieldLen(_), _, Some(field)) => num(Int::USIZE, NumKind::Len(field)),
            (Op::Index, [array, index], _) => match (self.field(array), index.constant()) {
                (Some(field), Some(index)) => {
                    num(element_of(field), NumKind::Element(field, index as u32))
                }
                _ => self.not_portable("an element of a chosen array"),
            },
            (Op::Convert(_, to), [operand], _) => Ok(self.num(operand)?.cast(to.storage())),
            (Op::ToHost(order, _) | Op::FromHost(order, _), [operand], _) => {
                self.swap(*order, self.num(operand)?)
            }
            (Op::Builtin(name @ ("MAJOR" | "MINOR")), [device], _) => {
                let (op, constant) = if *name == "MAJOR" {
                    (BinaryOp::Shr, MINOR_BITS)
                } else {
                    (BinaryOp::BitAnd, (1 << MINOR_BITS) - 1)
                };
                let meaning =
                    self.binary(op, Int::UINT, self.num(device)?, &int(constant, Int::UINT))?;
                num(
                    Int::UINT,
                    NumKind::Macro(name, boxed(device)?, Box::new(meaning)),
                )
            }
            (Op::Not, [operand], _) => num(Int::U8, NumKind::Not(boxed(operand)?)),
            (Op::Unary(op, ty), [operand], _) => num(*ty, NumKind::Unary(*op, boxed(operand)?)),
            (Op::Binary(op, ty), [left, right], _) => self.binary(*op, *ty, self.num(left)?, right),
            (Op::Cond, [condition, a, b], _) => {
                let a = boxed(a)?;
                num(a.ty, NumKind::Cond(boxed(condition)?, a, boxed(b)?))
            }
            (Op::Constant(name, ..), ..) => {
                self.not_portable(&format!("`{name}`, whose value is not given"))
            }
            (Op::StrLen(_) | Op::Label(_), ..) => self.not_portable("the length of a string"),
            (Op::Min(_) | Op::Max(_), ..) => self.not_portable("`min` or `max`"),
            _ => self.not_portable("this"),
        }
    }

    fn swap(&self, order: crate::model::ByteOrder, operand: Num) -> Checked<Num> {
        fn has_swap(num: &Num) -> bool {
            matches!(num.kind, NumKind::Swap(..)) || num.operands().into_iter().any(has_swap)
        }
        if has_swap(&operand) {
            return self.report.fail(
                Rule::ByteOrder,
                self.at,
                "this swaps bytes twice",
                "print the field as it is: it comes out in host order",
            );
        }
        Ok(Num {
            ty: operand.ty,
            kind: NumKind::Swap(order, Box::new(operand)),
        })
    }

    fn binary(&self, op: BinaryOp, ty: Int, left: Num, right: &Expr) -> Checked<Num> {
        let divides = matches!(op, BinaryOp::Div | BinaryOp::Rem);
        if op == BinaryOp::BitXor {
            return self.not_portable("`^`");
        }
        if ty.signed && (divides || op == BinaryOp::Shr) {
            return self.not_portable(&format!("`{}` on a signed value", op.symbol()));
        }
        let mut right = self.num(right)?;
        let mut op = op;
        if let (true, Width::W64, NumKind::Const(divisor)) = (divides, ty.width, &right.kind) {
            if divisor.count_ones() != 1 {
                return self.report.fail(
                    Rule::Arithmetic,
                    self.at,
                    "a 64-bit division in a format does not link on a 32-bit kernel",
                    COMPUTE_IN_ENTRY,
                );
            }
            (op, right) = match op {
                BinaryOp::Div => (
                    BinaryOp::Shr,
                    Num {
                        ty: Int::UINT,
                        kind: NumKind::Const(divisor.trailing_zeros().into()),
                    },
                ),
                _ => (
                    BinaryOp::BitAnd,
                    Num {
                        ty,
                        kind: NumKind::Const(divisor - 1),
                    },
                ),
            };
        }
        let ty = if op.is_comparison() { Int::U8 } else { ty };
        Ok(Num {
            ty,
            kind: NumKind::Binary(op, Box::new(left), Box::new(right)),
        })
    }

    fn not_portable<T>(&self, what: &str) -> Checked<T> {
        self.report.fail(
            Rule::Format,
            self.at,
            format!("trace-cmd and perf could not compute {what} as the kernel does"),
            COMPUTE_IN_ENTRY,
        )
    }
}
