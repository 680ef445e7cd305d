// SPDX-License-Identifier: MIT OR Apache-2.0

//! Integers and pointers.

use super::{repeat, Machine, Pad, Sink};

pub(super) const LOWER_DIGITS: &[u8; 16] = b"0123456789abcdef";
const UPPER_DIGITS: &[u8; 16] = b"0123456789ABCDEF";

/// The base that an integer prints in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Radix {
    /// `%u`
    Decimal,
    /// `%x`
    LowerHex,
    /// `%X`
    UpperHex,
    /// `%o`
    Octal,
}

/// `%llu`, `%llx`, `%llX` or `%llo`.
#[inline]
pub fn unsigned(out: &mut impl Sink, value: u64, radix: Radix, pad: Pad) {
    integer(out, b"", value, radix, pad);
}

/// `%lld`.
#[inline]
pub fn signed(out: &mut impl Sink, value: i64, pad: Pad) {
    let sign: &[u8] = if value < 0 { b"-" } else { b"" };
    integer(out, sign, value.unsigned_abs(), Radix::Decimal, pad);
}

/// `%p`, as the kernel prints it with `options/hash-ptr` off.
#[inline]
pub fn pointer(out: &mut impl Sink, address: u64, machine: Machine) {
    unsigned(
        out,
        address,
        Radix::LowerHex,
        Pad::Zero(2 * machine.long_size()),
    );
}

/// `%ps`, as the kernel prints an address that it has no symbol for.
#[inline]
pub fn symbol(out: &mut impl Sink, address: u64) {
    prefixed_hex(out, address);
}

#[inline]
pub(super) fn prefixed_hex(out: &mut impl Sink, value: u64) {
    integer(out, b"0x", value, Radix::LowerHex, Pad::None);
}

#[inline]
fn integer(out: &mut impl Sink, prefix: &[u8], value: u64, radix: Radix, pad: Pad) {
    let mut buffer = [0; 22];
    let digits = match radix {
        Radix::Decimal => digits::<10>(&mut buffer, value, LOWER_DIGITS),
        Radix::LowerHex => digits::<16>(&mut buffer, value, LOWER_DIGITS),
        Radix::UpperHex => digits::<16>(&mut buffer, value, UPPER_DIGITS),
        Radix::Octal => digits::<8>(&mut buffer, value, LOWER_DIGITS),
    };
    let fill = |width: usize| width.saturating_sub(prefix.len() + digits.len());
    if let Pad::Right(width) = pad {
        repeat(out, b' ', fill(width));
    }
    if !prefix.is_empty() {
        out.put(prefix);
    }
    if let Pad::Zero(width) = pad {
        repeat(out, b'0', fill(width));
    }
    out.put(digits);
    if let Pad::Left(width) = pad {
        repeat(out, b' ', fill(width));
    }
}

#[inline]
fn digits<'a, const BASE: u64>(
    buffer: &'a mut [u8; 22],
    mut value: u64,
    alphabet: &[u8; 16],
) -> &'a [u8] {
    let mut start = buffer.len();
    loop {
        start -= 1;
        buffer[start] = alphabet[(value % BASE) as usize];
        value /= BASE;
        if value == 0 {
            return &buffer[start..];
        }
    }
}
