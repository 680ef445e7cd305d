// SPDX-License-Identifier: MIT OR Apache-2.0

//! Formatters that give the text the kernel gives. Generated `Display` impls and `tpgen decode`
//! both print through them.

mod bytes;
mod net;
mod number;
mod table;

use core::fmt;

pub use bytes::{array, bitmask, hex};
pub use net::{ipv4, ipv6, mac, sockaddr};
pub use number::{pointer, signed, symbol, unsigned, Radix};
pub use table::{flags, symbolic};

/// Where text goes. It takes bytes, since a kernel string need not be UTF-8.
pub trait Sink {
    /// Appends `bytes`.
    fn put(&mut self, bytes: &[u8]);
}

impl<F: FnMut(&[u8])> Sink for F {
    #[inline]
    fn put(&mut self, bytes: &[u8]) {
        self(bytes);
    }
}

/// Something that has a kernel text.
pub trait Print {
    /// Writes that text, byte for byte.
    fn print(&self, out: &mut impl Sink);
}

impl<T: Print> Print for &T {
    #[inline]
    fn print(&self, out: &mut impl Sink) {
        T::print(self, out);
    }
}

/// Implements `Display` by [`Print`], with U+FFFD for what is not UTF-8.
pub fn display(value: &impl Print, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let mut result = Ok(());
    value.print(&mut |bytes: &[u8]| {
        for chunk in bytes.utf8_chunks() {
            result = result.and_then(|()| f.write_str(chunk.valid()));
            if !chunk.invalid().is_empty() {
                result = result.and_then(|()| f.write_str("\u{fffd}"));
            }
        }
    });
    result
}

/// The machine that wrote a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Machine {
    /// Its byte order.
    pub big_endian: bool,
    /// Whether a `long` has 8 bytes, not 4.
    pub long_is_64_bit: bool,
}

impl Machine {
    /// The target being compiled.
    pub const HOST: Machine = Machine {
        big_endian: cfg!(target_endian = "big"),
        long_is_64_bit: usize::BITS == 64,
    };

    /// The size of a `long` and of a pointer.
    #[inline]
    pub fn long_size(self) -> usize {
        if self.long_is_64_bit {
            8
        } else {
            4
        }
    }

    /// An unsigned integer of up to 8 bytes.
    #[inline]
    pub fn read(self, bytes: &[u8]) -> u64 {
        let append = |value: u64, byte: &u8| (value << 8) | u64::from(*byte);
        if self.big_endian {
            bytes.iter().fold(0, append)
        } else {
            bytes.iter().rev().fold(0, append)
        }
    }
}

/// How text is filled out to a width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pad {
    /// Not at all.
    None,
    /// With spaces after it: `%-8d`.
    Left(usize),
    /// With spaces before it: `%8d`.
    Right(usize),
    /// With zeros after the sign: `%08d`.
    Zero(usize),
}

/// Prints what `text` writes as `%s` does: at most `limit` bytes, filled out with spaces.
pub fn padded(out: &mut impl Sink, pad: Pad, limit: usize, text: impl Fn(&mut dyn FnMut(&[u8]))) {
    let mut length = 0;
    text(&mut |bytes| length += bytes.len());
    let mut left = length.min(limit);
    let (before, after) = match pad {
        Pad::None => (0, 0),
        Pad::Left(width) => (0, width.saturating_sub(left)),
        Pad::Right(width) | Pad::Zero(width) => (width.saturating_sub(left), 0),
    };
    repeat(out, b' ', before);
    text(&mut |bytes| {
        let kept = &bytes[..bytes.len().min(left)];
        left -= kept.len();
        out.put(kept);
    });
    repeat(out, b' ', after);
}

#[inline]
fn repeat(out: &mut impl Sink, byte: u8, count: usize) {
    for _ in 0..count {
        out.put(&[byte]);
    }
}
