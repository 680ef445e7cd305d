// SPDX-License-Identifier: MIT OR Apache-2.0

//! `events/header_page`: the size of a page and where its records start.

use super::lines::{FormatError, Lines};
use super::Field;

/// The size of the kernel's `long`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordSize {
    /// A 32-bit kernel.
    Bits32,
    /// A 64-bit kernel.
    Bits64,
}

impl WordSize {
    /// 4 or 8.
    #[inline]
    pub const fn bytes(self) -> usize {
        match self {
            Self::Bits32 => 4,
            Self::Bits64 => 8,
        }
    }
}

/// The shape of a ring-buffer page, which the kernel also calls a sub-buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PageLayout {
    word: WordSize,
    data_offset: usize,
    page_size: usize,
}

impl PageLayout {
    /// The smallest page accepted.
    pub const MIN_PAGE_SIZE: usize = 1 << 10;
    /// The largest page accepted: the kernel indexes a page with 20 bits.
    pub const MAX_PAGE_SIZE: usize = 1 << 20;
    /// The commit word follows a 64-bit timestamp.
    pub(crate) const COMMIT_OFFSET: usize = 8;

    /// The usual layout for a word size, if `page_size` is a power of two within the limits.
    pub fn new(word: WordSize, page_size: usize) -> Option<Self> {
        let layout = Self {
            word,
            data_offset: Self::COMMIT_OFFSET + word.bytes(),
            page_size,
        };
        layout.with_page_size(page_size)
    }

    /// Parses a `header_page` file.
    pub fn parse(file: &[u8]) -> Result<Self, FormatError> {
        let mut lines = Lines::new(file);
        let mut word = None;
        while let Some(line) = lines.next()? {
            let Field {
                name, offset, size, ..
            } = Field::parse(&line)?;
            let unknown = || line.error(format!("`{name}` cannot be {size} bytes at {offset}"));
            match (name.as_str(), offset, size) {
                ("timestamp", 0, 8) => {}
                ("commit", Self::COMMIT_OFFSET, 4) => word = Some(WordSize::Bits32),
                ("commit", Self::COMMIT_OFFSET, 8) => word = Some(WordSize::Bits64),
                ("timestamp" | "commit", ..) => return Err(unknown()),
                ("data", ..) => {
                    let word = word.ok_or_else(|| line.error("no `commit` before `data`"))?;
                    let usual = Self::new(word, offset + size).ok_or_else(unknown)?;
                    // A 32-bit kernel that aligns records to 8 bytes starts them at 16.
                    if offset != usual.data_offset && offset != 16 {
                        return Err(unknown());
                    }
                    return Ok(Self {
                        data_offset: offset,
                        ..usual
                    });
                }
                _ => {}
            }
        }
        Err(lines.ends_before("the `data` field"))
    }

    pub(crate) fn with_page_size(self, page_size: usize) -> Option<Self> {
        let limits = Self::MIN_PAGE_SIZE..=Self::MAX_PAGE_SIZE;
        (page_size.is_power_of_two() && limits.contains(&page_size))
            .then_some(Self { page_size, ..self })
    }

    /// The size of the kernel's `long`.
    #[inline]
    pub fn word_size(self) -> WordSize {
        self.word
    }

    /// Bytes in a page, header included.
    #[inline]
    pub fn page_size(self) -> usize {
        self.page_size
    }

    /// Where the first record starts.
    #[inline]
    pub fn data_offset(self) -> usize {
        self.data_offset
    }
}
