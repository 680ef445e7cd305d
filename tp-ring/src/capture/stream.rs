// SPDX-License-Identifier: MIT OR Apache-2.0

//! One CPU's `trace_pipe_raw`, read a few pages at a time.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::ops::Range;
use std::path::PathBuf;

use super::byte_order::OrderFinder;
use crate::page::Cursor;
use crate::{Cause, Error, Item, Lost, Page, PageError, PageLayout, RawRecord};

/// What a stream has next.
enum Head {
    Record(Range<usize>),
    Lost(Lost),
    Fault(Error),
    Nothing,
}

pub(super) struct Stream {
    pub cpu: u32,
    pub path: PathBuf,
    /// `None` once it has ended or failed.
    file: Option<File>,
    follow: bool,
    layout: PageLayout,
    buffer: Box<[u8]>,
    filled: usize,
    /// Where `buffer` starts in the file.
    file_offset: u64,
    /// The part of `buffer` that `cursor` walks.
    page: Range<usize>,
    cursor: Cursor,
    head: Head,
    /// Set whenever data arrives from the file.
    pub has_read: bool,
}

impl Stream {
    pub fn open(
        cpu: u32,
        path: PathBuf,
        layout: PageLayout,
        pages: usize,
        follow: bool,
    ) -> Result<Self, Error> {
        let mut options = File::options();
        // An idle CPU's buffer would block the read, and with it every other CPU. A FIFO that
        // stands in for a saved file must block, or a slow writer would look like the end.
        #[cfg(unix)]
        if follow || path.is_file() {
            std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
        }
        let file = options.read(true).open(&path);
        Ok(Self {
            cpu,
            file: Some(file.map_err(|error| Error::io(&path, error))?),
            path,
            follow,
            layout,
            buffer: vec![0; pages * layout.page_size()].into(),
            filled: 0,
            file_offset: 0,
            page: 0..0,
            cursor: Cursor::EMPTY,
            head: Head::Nothing,
            has_read: false,
        })
    }

    /// Moves to the next item and gives its time, unless there is none for now.
    #[inline]
    pub fn advance(&mut self, orders: &mut OrderFinder) -> Option<u64> {
        self.head = loop {
            match self.cursor.next(&self.buffer[self.page.clone()]) {
                Some(Ok(range)) => break Head::Record(range),
                Some(Err(error)) => break self.fault(error),
                None => match self.turn_page(orders) {
                    Some(Head::Nothing) => return None,
                    Some(head) => break head,
                    None => {}
                },
            }
        };
        Some(self.cursor.time)
    }

    /// The item that `advance` found.
    #[inline]
    pub fn take(&mut self) -> Option<Result<Item<'_>, Error>> {
        let (cpu, time) = (self.cpu, self.cursor.time);
        Some(match std::mem::replace(&mut self.head, Head::Nothing) {
            Head::Record(range) => {
                let bytes = &self.buffer[self.page.start..][range];
                let record = RawRecord::from_slot(bytes, self.cursor.order);
                Ok(Item::Record { cpu, time, record })
            }
            Head::Lost(lost) => Ok(Item::Lost { cpu, time, lost }),
            Head::Fault(error) => Err(error),
            Head::Nothing => return None,
        })
    }

    /// Where in the file the record that `advance` found ends.
    pub fn position(&self) -> u64 {
        self.file_offset + (self.page.start + self.cursor.position()) as u64
    }

    /// Starts on the next page. Gives whatever comes before that page's records.
    #[inline(never)]
    fn turn_page(&mut self, orders: &mut OrderFinder) -> Option<Head> {
        let size = self.layout.page_size();
        self.cursor.stop();
        if self.filled - self.page.end < size {
            if let Err(error) = self.refill() {
                return Some(Head::Fault(error));
            }
        }
        let available = size.min(self.filled - self.page.end);
        // The rest of a page may still be on its way into a file that is being followed.
        if available == 0 || (available < size && self.file.is_some()) {
            return Some(Head::Nothing);
        }

        self.page = self.page.end..self.page.end + available;
        let bytes = &self.buffer[self.page.clone()];
        match Page::parse(bytes, self.layout, orders.order_of(bytes, self.layout)) {
            Ok(page) => {
                self.cursor = page.cursor();
                page.lost().map(Head::Lost)
            }
            Err(error) => Some(self.fault(error)),
        }
    }

    fn refill(&mut self) -> Result<(), Error> {
        self.buffer.copy_within(self.page.end..self.filled, 0);
        self.file_offset += self.page.end as u64;
        self.filled -= self.page.end;
        self.page = 0..0;

        while let (Some(file), true) = (&mut self.file, self.filled < self.buffer.len()) {
            match file.read(&mut self.buffer[self.filled..]) {
                Ok(count @ 1..) => {
                    self.filled += count;
                    self.has_read = true;
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if error.kind() != ErrorKind::WouldBlock => {
                    self.file = None;
                    return Err(Error::io(&self.path, error));
                }
                _ if self.follow => break,
                _ => self.file = None,
            }
        }
        Ok(())
    }

    #[cold]
    fn fault(&self, mut error: PageError) -> Head {
        error.offset += self.file_offset + self.page.start as u64;
        Head::Fault(Error::new(&self.path, Cause::Page(error)))
    }
}
