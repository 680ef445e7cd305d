// SPDX-License-Identifier: MIT OR Apache-2.0
//! Integer expressions, each with its value as Rust defines it.

use crate::{each, Each, Generator, Machine};

/// An integer type: its names in Rust and in C, its bits (0 for a `long`'s) and its sign.
#[derive(Clone, Copy, PartialEq)]
pub struct Int {
    pub rust: &'static str,
    pub c: &'static str,
    pub bits: u32,
    pub signed: bool,
}

const fn int(rust: &'static str, c: &'static str, bits: u32, signed: bool) -> Int {
    Int {
        rust,
        c,
        bits,
        signed,
    }
}

pub const INTS: [Int; 14] = [
    int("u8", "u8", 8, false),
    int("u16", "u16", 16, false),
    int("u32", "u32", 32, false),
    int("u64", "u64", 64, false),
    int("i8", "s8", 8, true),
    int("i16", "s16", 16, true),
    int("i32", "s32", 32, true),
    int("i64", "s64", 64, true),
    int("usize", "unsigned long", 0, false),
    int("isize", "long", 0, true),
    int("c_int", "int", 32, true),
    int("c_ushort", "unsigned short", 16, false),
    int("c_ulong", "unsigned long", 0, false),
    int("c_longlong", "long long", 64, true),
];

pub fn wrap(value: i128, bits: u32, signed: bool) -> i128 {
    let shifted = value << (128 - bits);
    if signed {
        shifted >> (128 - bits)
    } else {
        (shifted as u128 >> (128 - bits)) as i128
    }
}

impl Int {
    pub fn bits_on(self, machine: Machine) -> u32 {
        if self.bits == 0 {
            machine.long_bits
        } else {
            self.bits
        }
    }

    fn least_bits(self) -> u32 {
        if self.bits == 0 {
            32
        } else {
            self.bits
        }
    }

    pub fn c_value(self, value: i128) -> String {
        format!("({}){:#x}ULL", self.c, value as u64)
    }

    /// sparse would carry a constant into an event's condition, and warn of the casts there.
    pub fn c_argument(self, value: i128) -> String {
        format!("({})opaque({:#x}ULL)", self.c, value as u64)
    }
}

#[derive(Clone)]
pub struct Number {
    pub text: String,
    pub ty: Int,
    pub values: Each<i128>,
}

#[derive(Clone)]
pub struct Truth {
    pub text: String,
    pub values: Each<bool>,
}

/// What an expression can be made of.
#[derive(Clone, Default)]
pub struct Leaves {
    pub numbers: Vec<Number>,
    pub truths: Vec<Truth>,
    pub in_format: bool,
}

impl Generator {
    /// Often at an edge of the type's range.
    pub fn values(&mut self, bits: u32, signed: bool) -> Each<i128> {
        each(|_| {
            let (any, small) = (self.rng.i64(..).into(), self.rng.i128(-3..40));
            wrap(
                self.pick(&[
                    0,
                    -1,
                    1 << (bits - 1),
                    (1 << (bits - 1)) - 1,
                    small,
                    any,
                    any,
                    any,
                ]),
                bits,
                signed,
            )
        })
    }

    fn computed(&self, text: String, ty: Int, mut value: impl FnMut(usize) -> i128) -> Number {
        Number {
            text,
            ty,
            values: each(|at| wrap(value(at), ty.bits_on(self.machine), ty.signed)),
        }
    }

    fn constant(&mut self, ty: Int) -> Number {
        let value = self.values(ty.least_bits(), ty.signed)[0];
        self.computed(format!("({value})"), ty, |_| value)
    }

    pub fn number(&mut self, ty: Int, depth: u32, leaves: &Leaves) -> Number {
        if depth == 0 {
            let leaf = self.pick(&leaves.numbers);
            let text = if leaf.ty == ty {
                leaf.text
            } else {
                format!("({} as {})", leaf.text, ty.rust)
            };
            return self.computed(text, ty, |at| leaf.values[at]);
        }
        let a = self.number(ty, depth - 1, leaves);
        let b = if self.one_in(2) {
            self.constant(ty)
        } else {
            self.number(ty, depth - 1, leaves)
        };
        let (x, y) = (&a.text, &b.text);
        let is_portable = !leaves.in_format || !ty.signed;
        let (shift, divisor) = (
            self.rng.u32(..ty.least_bits()),
            self.pick(&[1, 2, 3, 10, 64]),
        );
        let divides =
            is_portable && !(leaves.in_format && ty.bits == 64 && [3, 10].contains(&divisor));
        let (text, operate): (_, &dyn Fn(i128, i128) -> i128) = match self.rng.u8(..18) {
            0 => (format!("({x} - {y})"), &|a, b| a - b),
            1 => (format!("({x} * {y})"), &i128::wrapping_mul),
            2 => (format!("({x} & {y})"), &|a, b| a & b),
            3 => (format!("({x} | {y})"), &|a, b| a | b),
            4 if !leaves.in_format => (format!("({x} ^ {y})"), &|a, b| a ^ b),
            5 => (format!("({x} << {shift})"), &|a, _| a << shift),
            6 if is_portable => (format!("({x} >> {shift})"), &|a, _| a >> shift),
            7 if divides => (format!("({x} / {divisor})"), &|a, _| a / divisor),
            8 if divides => (format!("({x} % {divisor})"), &|a, _| a % divisor),
            9 => (format!("(!{x})"), &|a, _| !a),
            10 if ty.signed => (format!("(-{x})"), &|a, _| -a),
            11 if !leaves.in_format => (format!("{x}.min({y})"), &i128::min),
            12 if !leaves.in_format => (format!("{x}.max({y})"), &i128::max),
            13 if depth == 1 => (
                format!("(match {x} {{ 0 | 1 => {y}, 2..=20 => 7, _ => {x} }})"),
                &|a, b| match a {
                    0 | 1 => b,
                    2..=20 => 7,
                    _ => a,
                },
            ),
            14 => {
                let test = self.truth(depth - 1, leaves);
                let text = format!("(if {} {{ {x} }} else {{ {y} }})", test.text);
                return self.computed(text, ty, |at| {
                    if test.values[at] {
                        a.values[at]
                    } else {
                        b.values[at]
                    }
                });
            }
            15 => {
                let from = self.pick(&INTS);
                let inner = self.number(from, depth - 1, leaves);
                return self.computed(format!("({} as {})", inner.text, ty.rust), ty, |at| {
                    inner.values[at]
                });
            }
            _ => (format!("({x} + {y})"), &|a, b| a + b),
        };
        self.computed(text, ty, |at| operate(a.values[at], b.values[at]))
    }

    pub fn truth(&mut self, depth: u32, leaves: &Leaves) -> Truth {
        if !leaves.truths.is_empty() && self.one_in(3) {
            return self.pick(&leaves.truths);
        }
        if depth > 0 && self.one_in(2) {
            let [a, b] = [(); 2].map(|()| self.truth(depth - 1, leaves));
            return match self.rng.u8(..3) {
                0 => Truth {
                    text: format!("({} && {})", a.text, b.text),
                    values: each(|at| a.values[at] && b.values[at]),
                },
                1 => Truth {
                    text: format!("({} || {})", a.text, b.text),
                    values: each(|at| a.values[at] || b.values[at]),
                },
                _ => Truth {
                    text: format!("(!{})", a.text),
                    values: a.values.map(|value| !value),
                },
            };
        }
        let ty = self.pick(&INTS);
        let a = self.number(ty, depth, leaves);
        let b = if self.one_in(2) {
            self.constant(ty)
        } else {
            self.number(ty, 0, leaves)
        };
        let (symbol, holds) = self.pick::<(_, fn(&i128, &i128) -> bool)>(&[
            ("==", i128::eq),
            ("!=", i128::ne),
            ("<", i128::lt),
            ("<=", i128::le),
            (">", i128::gt),
            (">=", i128::ge),
        ]);
        Truth {
            text: format!("({} {symbol} {})", a.text, b.text),
            values: each(|at| holds(&a.values[at], &b.values[at])),
        }
    }
}
