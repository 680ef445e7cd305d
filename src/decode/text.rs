// SPDX-License-Identifier: MIT OR Apache-2.0
//! Runs a definition's format over a record, by the capture's own offsets and byte order.

use tp_codegen::model::print::{Format, Num, NumKind, Pad, Piece, Radix, Text};
use tp_codegen::model::probe::{BinaryOp, UnaryOp};
use tp_codegen::model::{ByteOrder, Int};
use tp_record::print::{self, Machine, Sink};
use tp_ring::{Field, RawRecord};

use super::symbols::Symbols;
use super::value::Kind;

/// A piece, with the literal text before it.
pub(super) struct Step(Box<[u8]>, Option<Piece>);

pub(super) fn steps(format: &Format) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    for piece in &format.pieces {
        match (piece, steps.last_mut()) {
            (Piece::Literal(text), _) => steps.push(Step(text.as_bytes().into(), None)),
            (_, Some(Step(_, slot @ None))) => *slot = Some(piece.clone()),
            _ => steps.push(Step(Box::default(), Some(piece.clone()))),
        }
    }
    steps
}

pub(super) struct Evaluator<'a> {
    pub fields: &'a [(Field, Kind)],
    pub record: RawRecord<'a>,
    pub machine: Machine,
    pub symbols: &'a Symbols,
}

fn padding(pad: Pad) -> print::Pad {
    match pad {
        Pad::None => print::Pad::None,
        Pad::Left(width) => print::Pad::Left(width as usize),
        Pad::Right(width) => print::Pad::Right(width as usize),
        Pad::Zero(width) => print::Pad::Zero(width as usize),
    }
}

impl Evaluator<'_> {
    pub fn print(&self, steps: &[Step], out: &mut impl Sink) {
        for Step(literal, piece) in steps {
            out.put(literal);
            piece.iter().for_each(|piece| self.piece(piece, out));
        }
    }

    #[inline]
    fn bytes(&self, field: usize) -> &[u8] {
        self.fields[field].0.bytes(self.record).unwrap_or_default()
    }

    #[inline]
    fn integer(&self, bytes: &[u8]) -> u64 {
        self.record.byte_order().unsigned(bytes).unwrap_or(0)
    }

    fn piece(&self, piece: &Piece, out: &mut impl Sink) {
        match *piece {
            Piece::Literal(ref text) => out.put(text.as_bytes()),
            Piece::Int(ref num, _, pad) if num.ty.signed => {
                print::signed(out, self.num(num) as i64, padding(pad))
            }
            Piece::Int(ref num, radix, pad) => {
                let radix = match radix {
                    Radix::Decimal => print::Radix::Decimal,
                    Radix::LowerHex => print::Radix::LowerHex,
                    Radix::UpperHex => print::Radix::UpperHex,
                    Radix::Octal => print::Radix::Octal,
                };
                print::unsigned(out, self.num(num), radix, padding(pad));
            }
            Piece::Text(ref text, Pad::None, None) => self.text(text, out),
            Piece::Text(ref text, pad, limit) => {
                let limit = limit.map_or(usize::MAX, |limit| limit as usize);
                print::padded(out, padding(pad), limit, |mut sink| {
                    self.text(text, &mut sink)
                });
            }
            Piece::Pointer(field) => {
                print::pointer(out, self.integer(self.bytes(field)), self.machine)
            }
            Piece::Symbol { field, offset } => {
                self.symbols
                    .print(self.integer(self.bytes(field)), offset, out)
            }
            Piece::Address(field) | Piece::Mask(field) => {
                self.fields[field]
                    .1
                    .print_whole(self.bytes(field), self.machine, out)
            }
            Piece::Hex { field, spaced } => {
                print::hex(out, self.bytes(field), if spaced { " " } else { "" })
            }
            Piece::Array(field) => print::array(
                out,
                self.bytes(field),
                self.fields[field].1.element_size(),
                self.machine,
            ),
        }
    }

    fn text(&self, text: &Text, out: &mut impl Sink) {
        match text {
            Text::Literal(text) => out.put(text.as_bytes()),
            Text::Field(field) => out.put(tp_record::Text::new(self.bytes(*field)).as_bytes()),
            Text::Label(num, table) => {
                let labels = table
                    .variants
                    .iter()
                    .map(|variant| (table.bits(variant), &*variant.label));
                match &table.separator {
                    Some(separator) => print::flags(out, self.num(num), labels, separator),
                    None => print::symbolic(out, self.num(num), labels),
                }
            }
            Text::Cond(condition, then, otherwise) => self.text(
                if self.num(condition) != 0 {
                    then
                } else {
                    otherwise
                },
                out,
            ),
        }
    }

    #[inline]
    fn unused_bits(&self, ty: Int) -> u32 {
        64 - 8 * ty.width.bytes(self.machine.long_size() as u32)
    }

    /// Its value in its own type, extended to 64 bits by that type's sign.
    #[inline]
    fn num(&self, num: &Num) -> u64 {
        let value = match num.kind {
            NumKind::Field(field) => self.integer(self.bytes(field)),
            _ => self.compute(num),
        };
        let unused = self.unused_bits(num.ty);
        match num.ty.signed {
            true => ((value << unused) as i64 >> unused) as u64,
            false => value << unused >> unused,
        }
    }

    fn compute(&self, num: &Num) -> u64 {
        match &num.kind {
            NumKind::Const(value) => *value as u64,
            NumKind::Field(field) => self.integer(self.bytes(*field)),
            NumKind::Element(field, index) => {
                let mut elements = self
                    .bytes(*field)
                    .chunks(self.fields[*field].1.element_size());
                self.integer(elements.nth(*index as usize).unwrap_or_default())
            }
            NumKind::Len(field) => {
                (self.bytes(*field).len() / self.fields[*field].1.element_size()) as u64
            }
            NumKind::Swap(order, operand)
                if (*order == ByteOrder::Big) != self.machine.big_endian =>
            {
                self.num(operand).swap_bytes() >> self.unused_bits(num.ty)
            }
            NumKind::Swap(_, operand) | NumKind::Cast(operand) | NumKind::Macro(_, _, operand) => {
                self.num(operand)
            }
            NumKind::Not(operand) => (self.num(operand) == 0).into(),
            NumKind::Unary(UnaryOp::Neg, operand) => self.num(operand).wrapping_neg(),
            NumKind::Unary(UnaryOp::Complement, operand) => !self.num(operand),
            NumKind::Binary(op, left, right) => {
                binary(*op, self.num(left), self.num(right), left.ty.signed)
            }
            NumKind::Cond(condition, then, otherwise) => self.num(if self.num(condition) != 0 {
                then
            } else {
                otherwise
            }),
        }
    }
}

fn binary(op: BinaryOp, a: u64, b: u64, signed: bool) -> u64 {
    let order = if signed {
        (a as i64).cmp(&(b as i64))
    } else {
        a.cmp(&b)
    };
    match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::Div => a.checked_div(b).unwrap_or(0),
        BinaryOp::Rem => a.checked_rem(b).unwrap_or(0),
        BinaryOp::BitAnd => a & b,
        BinaryOp::BitOr => a | b,
        BinaryOp::BitXor => a ^ b,
        BinaryOp::Shl => a.wrapping_shl(b as u32),
        BinaryOp::Shr => a.wrapping_shr(b as u32),
        BinaryOp::Eq => order.is_eq().into(),
        BinaryOp::Ne => order.is_ne().into(),
        BinaryOp::Lt => order.is_lt().into(),
        BinaryOp::Le => order.is_le().into(),
        BinaryOp::Gt => order.is_gt().into(),
        BinaryOp::Ge => order.is_ge().into(),
        BinaryOp::And => (a != 0 && b != 0).into(),
        BinaryOp::Or => (a != 0 || b != 0).into(),
    }
}
