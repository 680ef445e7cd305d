// SPDX-License-Identifier: MIT OR Apache-2.0

//! Values that print by a table of names.

use super::number::prefixed_hex;
use super::Sink;

/// `__print_symbolic`: the value's label, or the value in hex.
#[inline]
pub fn symbolic<'a>(
    out: &mut impl Sink,
    value: u64,
    mut labels: impl Iterator<Item = (u64, &'a str)>,
) {
    match labels.find(|(known, _)| *known == value) {
        Some((_, label)) => out.put(label.as_bytes()),
        None => prefixed_hex(out, value),
    }
}

/// `__print_flags`: the label of each mask that is set, then any other bits in hex.
pub fn flags<'a>(
    out: &mut impl Sink,
    mut value: u64,
    labels: impl Iterator<Item = (u64, &'a str)>,
    separator: &str,
) {
    let mut before = "";
    for (mask, label) in labels {
        if value != 0 && value & mask == mask {
            value &= !mask;
            out.put(before.as_bytes());
            out.put(label.as_bytes());
            before = separator;
        }
    }
    if value != 0 {
        out.put(before.as_bytes());
        prefixed_hex(out, value);
    }
}
