// SPDX-License-Identifier: MIT OR Apache-2.0

//! Merges the CPUs' buffers by time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::path::{Path, PathBuf};

use super::byte_order::OrderFinder;
use super::stream::Stream;
use crate::{ByteOrder, Capture, Cause, Error, Lost, PageLayout, RawRecord, WordSize};

/// Bytes buffered for one CPU, and for all together. Each CPU gets at least a page.
const CPU_BUFFER_SIZE: usize = 64 << 10;
const TOTAL_BUFFER_SIZE: usize = 4 << 20;

/// How to read a capture. By default, everything is worked out from the capture itself.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Keep the files open at their end, and read what arrives later.
    pub follow: bool,
    /// Use this order, not the one in which the pages make sense.
    pub byte_order: Option<ByteOrder>,
    /// Use this word size. `header_page` may then be missing, in which case pages are 4 KiB.
    pub word_size: Option<WordSize>,
    /// Use this page size, not that of `header_page`.
    pub page_size: Option<usize>,
}

/// One thing that happened on a CPU. Times are in the trace clock's units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item<'a> {
    /// An event fired.
    Record {
        /// Where.
        cpu: u32,
        /// When.
        time: u64,
        /// Its bytes.
        record: RawRecord<'a>,
    },
    /// The kernel overwrote events that had not been read.
    Lost {
        /// Where.
        cpu: u32,
        /// When the surviving records resume.
        time: u64,
        /// How many.
        lost: Lost,
    },
}

/// All of a capture's records in order of time, in constant memory.
pub struct Reader {
    layout: PageLayout,
    follow: bool,
    orders: OrderFinder,
    streams: Vec<Stream>,
    /// The stream whose item was given last. It has yet to advance.
    current: Option<usize>,
    /// The other streams that have an item, earliest first; on a tie, lowest CPU first.
    ready: BinaryHeap<Reverse<(u64, usize)>>,
    /// The streams that had nothing when last asked.
    dry: Vec<usize>,
}

impl Reader {
    pub(super) fn open(capture: &Capture, options: &ReadOptions) -> Result<Self, Error> {
        let layout = page_layout(capture, options)?;
        let files = buffer_files(&capture.root().join("per_cpu"))?;
        let buffer_size = CPU_BUFFER_SIZE.min(TOTAL_BUFFER_SIZE / files.len());
        let pages = (buffer_size / layout.page_size()).max(1);
        let streams = files
            .into_iter()
            .map(|(cpu, path)| Stream::open(cpu, path, layout, pages, options.follow))
            .collect::<Result<Vec<_>, _>>()?;
        Ok(Self {
            layout,
            follow: options.follow,
            orders: OrderFinder {
                found: options.byte_order,
                event_ids: capture.events().map(|event| event.id).collect(),
            },
            current: None,
            ready: BinaryHeap::new(),
            dry: (0..streams.len()).collect(),
            streams,
        })
    }

    /// The page layout in use.
    pub fn page_layout(&self) -> PageLayout {
        self.layout
    }

    /// The earliest item not yet given. It never blocks on a live tracefs.
    ///
    /// An error costs the rest of one page, or of one file if it is an I/O error: keep calling.
    /// `None` is the end, or with [`ReadOptions::follow`] the end for now.
    #[inline]
    pub fn next_item(&mut self) -> Option<Result<Item<'_>, Error>> {
        self.current = match self.current {
            Some(index) => self.advance(index),
            None => self.ask_dry_streams(),
        };
        self.streams[self.current?].take()
    }

    /// The file that the last record came from, and the offset at which that record ends.
    pub fn position(&self) -> Option<(&Path, u64)> {
        let stream = &self.streams[self.current?];
        Some((&stream.path, stream.position()))
    }

    /// Advances one stream, and picks the stream whose item is now the earliest.
    #[inline]
    fn advance(&mut self, index: usize) -> Option<usize> {
        let stream = &mut self.streams[index];
        let Some(time) = stream.advance(&mut self.orders) else {
            self.dry.push(index);
            return self.ready.pop().map(|Reverse((_, index))| index);
        };
        if self.follow && std::mem::take(&mut stream.has_read) {
            self.ready.push(Reverse((time, index)));
            return self.ask_dry_streams();
        }
        match self.ready.peek_mut() {
            Some(mut first) if first.0 < (time, index) => {
                Some(std::mem::replace(&mut first.0, (time, index)).1)
            }
            _ => Some(index),
        }
    }

    /// A CPU that was idle may since have written something older than what another has just
    /// delivered. So the idle ones are asked after every read, until none has news.
    #[inline(never)]
    fn ask_dry_streams(&mut self) -> Option<usize> {
        loop {
            let before = self.dry.len();
            self.dry.retain(|&index| {
                let time = self.streams[index].advance(&mut self.orders);
                self.ready.extend(time.map(|time| Reverse((time, index))));
                time.is_none()
            });
            if self.dry.len() == before {
                return self.ready.pop().map(|Reverse((_, index))| index);
            }
        }
    }
}

fn page_layout(capture: &Capture, options: &ReadOptions) -> Result<PageLayout, Error> {
    let stated = capture.page_layout();
    let stated_size = stated.as_ref().map_or(4096, |layout| layout.page_size());
    let size = options.page_size.unwrap_or(stated_size);
    let layout = match (stated, options.word_size) {
        (Ok(layout), Some(word)) if word == layout.word_size() => layout.with_page_size(size),
        (_, Some(word)) => PageLayout::new(word, size),
        (stated, None) => stated?.with_page_size(size),
    };
    layout.ok_or_else(|| Error::new(capture.root(), Cause::PageSize(size)))
}

fn buffer_files(per_cpu: &Path) -> Result<Vec<(u32, PathBuf)>, Error> {
    let numbered = |folder: PathBuf| {
        let cpu = folder.file_name()?.to_str()?.strip_prefix("cpu")?;
        let file = folder.join("trace_pipe_raw");
        // A copy may leave out the CPUs that wrote nothing.
        let missing = matches!(file.try_exists(), Ok(false));
        (!missing).then_some((cpu.parse().ok()?, file))
    };
    let folders = super::subfolders(per_cpu)?;
    let mut files: Vec<_> = folders.into_iter().filter_map(numbered).collect();
    if files.is_empty() {
        return Err(Error::new(per_cpu, Cause::NoBuffers));
    }
    files.sort();
    Ok(files)
}
