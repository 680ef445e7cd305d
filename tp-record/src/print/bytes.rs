// SPDX-License-Identifier: MIT OR Apache-2.0

//! Arrays and masks.

use super::number::{prefixed_hex, LOWER_DIGITS};
use super::{unsigned, Machine, Pad, Radix, Sink};

/// Two hex digits a byte, with `separator` between bytes: `__print_hex` for `" "` and
/// `__print_hex_str` for `""`.
#[inline]
pub fn hex(out: &mut impl Sink, bytes: &[u8], separator: &str) {
    for (index, byte) in bytes.iter().enumerate() {
        if index > 0 {
            out.put(separator.as_bytes());
        }
        out.put(&[byte >> 4, byte & 0xf].map(|digit| LOWER_DIGITS[usize::from(digit)]));
    }
}

/// `__print_array`: `{0x1,0x2}`.
pub fn array(out: &mut impl Sink, bytes: &[u8], element_size: usize, machine: Machine) {
    out.put(b"{");
    for (index, element) in bytes.chunks_exact(element_size.max(1)).enumerate() {
        if index > 0 {
            out.put(b",");
        }
        prefixed_hex(out, machine.read(element));
    }
    out.put(b"}");
}

/// `__get_bitmask`: groups of 32 bits, the highest first.
pub fn bitmask(out: &mut impl Sink, bytes: &[u8], machine: Machine) {
    let mut before: &[u8] = b"";
    for word in bytes.chunks_exact(machine.long_size()).rev() {
        for half in (0..word.len() / 4).rev() {
            let group = (machine.read(word) >> (32 * half)) & 0xffff_ffff;
            out.put(before);
            unsigned(out, group, Radix::LowerHex, Pad::Zero(8));
            before = b",";
        }
    }
}
