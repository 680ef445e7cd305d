// SPDX-License-Identifier: MIT OR Apache-2.0

//! Values that print by a table of names.

use super::number::prefixed_hex;
use super::Sink;

/// `__print_symbolic`: the value's label, or the value in hex.
#[inline]
pub fn symbolic(out: &mut impl Sink, value: u64, labels: &[(u64, impl AsRef<str>)]) {
    match labels.iter().find(|(known, _)| *known == value) {
        Some((_, label)) => out.put(label.as_ref().as_bytes()),
        None => prefixed_hex(out, value),
    }
}

/// `__print_flags`: the label of each mask that is set, then any other bits in hex.
pub fn flags(
    out: &mut impl Sink,
    mut value: u64,
    labels: &[(u64, impl AsRef<str>)],
    separator: &str,
) {
    let mut before = "";
    for (mask, label) in labels {
        if value != 0 && value & mask == *mask {
            value &= !mask;
            out.put(before.as_bytes());
            out.put(label.as_ref().as_bytes());
            before = separator;
        }
    }
    if value != 0 {
        out.put(before.as_bytes());
        prefixed_hex(out, value);
    }
}
