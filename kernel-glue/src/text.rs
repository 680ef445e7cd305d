// SPDX-License-Identifier: MIT OR Apache-2.0
//! Formatting with no allocation, which a probe's caller may be unable to do.

use core::fmt::{self, Write};

/// The first `N` bytes of some formatted text.
pub struct TextBuffer<const N: usize> {
    bytes: [u8; N],
    len: usize,
}

impl<const N: usize> TextBuffer<N> {
    /// Formats `arguments`, and stops when the buffer is full.
    #[inline]
    pub fn new(arguments: fmt::Arguments<'_>) -> Self {
        let mut buffer = Self {
            bytes: [0; N],
            len: 0,
        };
        // An error means that the text ends here, and what came before it is still worth tracing.
        let _ = buffer.write_fmt(arguments);
        buffer
    }

    /// The text. It may end inside a character, as any cut string in a record may.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }
}

impl<const N: usize> Write for TextBuffer<N> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let kept = text.len().min(N - self.len);
        self.bytes[self.len..][..kept].copy_from_slice(&text.as_bytes()[..kept]);
        self.len += kept;
        if kept == text.len() {
            Ok(())
        } else {
            Err(fmt::Error)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::TextBuffer;

    #[test]
    fn text_is_cut_at_the_buffer_s_end() {
        for (number, text) in [(1, "n=1;"), (123, "n=123;"), (123456, "n=1234")] {
            assert_eq!(
                TextBuffer::<6>::new(format_args!("n={number};")).as_bytes(),
                text.as_bytes()
            );
        }
    }
}
