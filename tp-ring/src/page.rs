// SPDX-License-Identifier: MIT OR Apache-2.0

//! Walks one ring-buffer page.

use std::fmt;
use std::ops::Range;

use crate::{ByteOrder, PageLayout, RawRecord, WordSize};

// Each slot starts with a 32-bit word: 5 bits of kind, 27 of time since the slot before.
// Kinds 1 to 28 are records of that many words.
const LONG_RECORD: u32 = 0;
const PADDING: u32 = 29;
const TIME_EXTEND: u32 = 30;
const TIME_STAMP: u32 = 31;
const DELTA_BITS: u32 = 27;
const STAMP_BITS: u32 = 59;

// The top of the commit word's low half.
const EVENTS_LOST: u32 = 1 << 31;
const LOST_COUNT_STORED: u32 = 1 << 30;

/// Events that the kernel overwrote before a page was read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lost {
    /// This many.
    Count(u64),
    /// The page had no room for the count.
    Unknown,
}

/// A fault in a page. Whatever came before it in the page was read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PageError {
    /// The byte at which the fault was found.
    pub offset: u64,
    /// What is wrong there.
    pub fault: PageFault,
}

/// The ways in which a page can be malformed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PageFault {
    /// The data ends in the middle of a page.
    Truncated,
    /// The header's commit word, given here, does not describe a page of this size.
    BadCommit(u64),
    /// A slot's length word, given here, is impossible.
    BadLength(u32),
    /// A slot runs past the end of the page's data.
    Overrun,
}

impl fmt::Display for PageError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "offset {}: ", self.offset)?;
        match self.fault {
            PageFault::Truncated => f.write_str("the data ends in the middle of a page"),
            PageFault::BadCommit(word) => {
                write!(f, "the page's length word {word:#x} does not fit the page")
            }
            PageFault::BadLength(len) => write!(f, "a record cannot be {len} bytes long"),
            PageFault::Overrun => f.write_str("a record runs past the end of the page's data"),
        }
    }
}

impl std::error::Error for PageError {}

fn error(offset: usize, fault: PageFault) -> PageError {
    PageError {
        offset: offset as u64,
        fault,
    }
}

/// One page of `trace_pipe_raw`.
#[derive(Clone, Copy, Debug)]
pub struct Page<'a> {
    bytes: &'a [u8],
    start: Cursor,
    lost: Option<Lost>,
}

impl<'a> Page<'a> {
    /// Reads the header of the page at the start of `bytes`. If the page is cut short,
    /// [`records`](Self::records) gives what is there and then an error.
    #[inline]
    pub fn parse(bytes: &'a [u8], layout: PageLayout, order: ByteOrder) -> Result<Self, PageError> {
        let bytes = &bytes[..bytes.len().min(layout.page_size())];
        let long_at = |offset| match layout.word_size() {
            WordSize::Bits32 => order.u32(bytes, offset).map(u64::from),
            WordSize::Bits64 => order.u64(bytes, offset),
        };
        let header = order.u64(bytes, 0).zip(long_at(PageLayout::COMMIT_OFFSET));
        let (time, commit) = header.ok_or(error(bytes.len(), PageFault::Truncated))?;

        let (high, low) = ((commit >> 32) as u32, commit as u32);
        let (lost, counted) = (low & EVENTS_LOST != 0, low & LOST_COUNT_STORED != 0);
        let end = layout.data_offset() + (low & !(EVENTS_LOST | LOST_COUNT_STORED)) as usize;
        let count_size = usize::from(counted) * layout.word_size().bytes();
        // The kernel adds EVENTS_LOST as a negative `int`, which fills the high half with ones.
        let high_is_sound = high == 0 || (lost && high == u32::MAX);
        if !high_is_sound || (counted && !lost) || end + count_size > layout.page_size() {
            let fault = PageFault::BadCommit(commit);
            return Err(error(PageLayout::COMMIT_OFFSET, fault));
        }

        let count = long_at(end).filter(|_| counted);
        Ok(Self {
            bytes,
            lost: lost.then_some(count.map_or(Lost::Unknown, Lost::Count)),
            start: Cursor {
                position: layout.data_offset(),
                end,
                time,
                order,
                truncated: bytes.len() < layout.page_size(),
            },
        })
    }

    /// The time from which the page's records count, in the trace clock's units.
    pub fn time(&self) -> u64 {
        self.start.time
    }

    /// The events lost just before this page, if any.
    pub fn lost(&self) -> Option<Lost> {
        self.lost
    }

    /// The page's records with their times. An error is the last item.
    #[inline]
    pub fn records(&self) -> Records<'a> {
        Records {
            bytes: self.bytes,
            cursor: self.start,
        }
    }

    pub(crate) fn cursor(&self) -> Cursor {
        self.start
    }
}

/// The iterator of [`Page::records`].
#[derive(Clone, Debug)]
pub struct Records<'a> {
    bytes: &'a [u8],
    cursor: Cursor,
}

impl<'a> Iterator for Records<'a> {
    type Item = Result<(u64, RawRecord<'a>), PageError>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let found = self.cursor.next(self.bytes)?;
        let Cursor { time, order, .. } = self.cursor;
        Some(found.map(|range| (time, RawRecord::from_slot(&self.bytes[range], order))))
    }
}

/// A place in a page. It borrows nothing, so it can be kept beside the buffer that it walks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cursor {
    position: usize,
    end: usize,
    pub time: u64,
    pub order: ByteOrder,
    truncated: bool,
}

impl Cursor {
    pub const EMPTY: Self = Self {
        position: 0,
        end: 0,
        time: 0,
        order: ByteOrder::NATIVE,
        truncated: false,
    };

    /// Where the slot last found ends.
    pub fn position(&self) -> usize {
        self.position
    }

    /// Leaves the rest of the page unread.
    #[inline(always)]
    pub fn stop(&mut self) {
        self.position = self.end;
        self.truncated = false;
    }

    /// Finds the next record in `page` and moves `time` to it.
    #[inline(always)]
    pub fn next(&mut self, page: &[u8]) -> Option<Result<Range<usize>, PageError>> {
        let data = &page[..page.len().min(self.end)];
        while self.position < self.end {
            let at = self.position;
            let Some(word) = self.order.u32(data, at) else {
                return self.overrun(page);
            };
            // C allocates bit-fields from the other end on a big-endian machine.
            let (kind, delta) = match self.order {
                ByteOrder::Little => (word & 31, word >> 5),
                ByteOrder::Big => (word >> DELTA_BITS, word & ((1 << DELTA_BITS) - 1)),
            };
            let delta = u64::from(delta);

            let (start, len) = if (1..PADDING).contains(&kind) {
                (at + 4, kind as usize * 4)
            } else if kind == PADDING && delta == 0 {
                break;
            } else {
                let Some(extra) = self.order.u32(data, at + 4) else {
                    return self.overrun(page);
                };
                if kind >= TIME_EXTEND {
                    let value = u64::from(extra) << DELTA_BITS | delta;
                    self.time = match kind {
                        TIME_STAMP => absolute_time(value, self.time),
                        _ => self.time.wrapping_add(value),
                    };
                    self.position += 8;
                    continue;
                }
                // The length counts its own word.
                let least = if kind == LONG_RECORD { 8 } else { 4 };
                if extra < least || extra % 4 != 0 {
                    return self.fail(at, PageFault::BadLength(extra));
                }
                (at + 8, extra as usize - 4)
            };

            if len > data.len() - start {
                return self.overrun(page);
            }
            self.position = start + len;
            // A discarded record's delta counts too: the writer measured the next one from it.
            self.time = self.time.wrapping_add(delta);
            if kind != PADDING {
                return Some(Ok(start..start + len));
            }
        }
        if self.truncated {
            return self.fail(page.len(), PageFault::Truncated);
        }
        None
    }

    #[inline(always)]
    fn overrun(&mut self, page: &[u8]) -> Option<Result<Range<usize>, PageError>> {
        if page.len() < self.end {
            self.fail(page.len(), PageFault::Truncated)
        } else {
            self.fail(self.position, PageFault::Overrun)
        }
    }

    #[inline(always)]
    fn fail(&mut self, offset: usize, fault: PageFault) -> Option<Result<Range<usize>, PageError>> {
        self.stop();
        Some(Err(error(offset, fault)))
    }
}

/// A time stamp holds 59 bits. The rest, which the `tai` clock uses, come from the time before.
fn absolute_time(stamp: u64, before: u64) -> u64 {
    let high = before >> STAMP_BITS << STAMP_BITS;
    let time = stamp | high;
    if high != 0 && time < before {
        time.wrapping_add(1 << STAMP_BITS)
    } else {
        time
    }
}
