// SPDX-License-Identifier: MIT OR Apache-2.0

//! A folder shaped like tracefs: the real one, or a saved copy.

mod byte_order;
mod reader;
mod stream;
mod task_names;

use std::collections::btree_map::{BTreeMap, Entry};
use std::fs::{self, File};
use std::io::{self, Read};
use std::ops::Deref;
use std::path::{Path, PathBuf};

pub use reader::{Item, ReadOptions, Reader};
pub use task_names::TaskNames;

use crate::{Cause, Error, EventFormat, PageLayout};

/// The most that is read of a text file. The kernel's longest `format` is a few dozen KiB.
const MAX_TEXT_SIZE: u64 = 4 << 20;

/// Trace clocks that do not count nanoseconds.
const TICK_CLOCKS: [&str; 5] = ["counter", "uptime", "x86-tsc", "ppc-tb", "s390-tod"];

/// An event that a capture describes. It dereferences to its [`EventFormat`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Event {
    /// The name of the folder above the event's.
    pub system: String,
    /// The `format` file.
    pub path: PathBuf,
    /// What that file says.
    pub format: EventFormat,
}

impl Deref for Event {
    type Target = EventFormat;

    fn deref(&self) -> &EventFormat {
        &self.format
    }
}

/// The event descriptions of a tracefs-shaped folder, and the way to its records.
#[derive(Debug)]
pub struct Capture {
    root: PathBuf,
    events: BTreeMap<u16, Event>,
    faults: Vec<Error>,
}

impl Capture {
    /// Reads every `events/SYSTEM/EVENT/format` under `root`. A file that cannot be used is
    /// listed by [`faults`](Self::faults) and does not stop the others.
    pub fn open(root: impl Into<PathBuf>) -> Result<Self, Error> {
        let mut capture = Self {
            root: root.into(),
            events: BTreeMap::new(),
            faults: Vec::new(),
        };
        for system in subfolders(&capture.root.join("events"))? {
            match subfolders(&system) {
                Ok(events) => events.iter().for_each(|event| capture.add(&system, event)),
                Err(error) => capture.faults.push(error),
            }
        }
        Ok(capture)
    }

    fn add(&mut self, system: &Path, event: &Path) {
        let path = event.join("format");
        let format = read_text(&path).and_then(|text| {
            EventFormat::parse(&text).map_err(|error| Error::new(&path, Cause::Format(error)))
        });
        let format = match format {
            Ok(format) => format,
            Err(error) => return self.faults.push(error),
        };
        match self.events.entry(format.id) {
            Entry::Vacant(slot) => {
                let system = system.file_name().unwrap_or_default().to_string_lossy();
                slot.insert(Event {
                    system: system.into_owned(),
                    path,
                    format,
                });
            }
            Entry::Occupied(first) => {
                let (id, first) = (format.id, first.get().path.clone());
                let cause = Cause::DuplicateId { id, first };
                self.faults.push(Error::new(path, cause));
            }
        }
    }

    /// The folder that was opened.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The events, by rising ID.
    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.events.values()
    }

    /// Finds an event by its system and name.
    pub fn event(&self, system: &str, name: &str) -> Option<&Event> {
        self.events().find(|e| e.name == name && e.system == system)
    }

    /// Finds the event that a record belongs to.
    pub fn event_by_id(&self, id: u16) -> Option<&Event> {
        self.events.get(&id)
    }

    /// The `format` files that could not be used.
    pub fn faults(&self) -> &[Error] {
        &self.faults
    }

    /// Reads `events/header_page`.
    pub fn page_layout(&self) -> Result<PageLayout, Error> {
        let path = self.root.join("events/header_page");
        PageLayout::parse(&read_text(&path)?).map_err(|e| Error::new(path, Cause::Format(e)))
    }

    /// Reads `saved_cmdlines`. A capture without one knows no names.
    pub fn task_names(&self) -> Result<TaskNames, Error> {
        TaskNames::read(&self.root)
    }

    /// Whether times are nanoseconds, going by `trace_clock`. Without that file they are.
    pub fn counts_nanoseconds(&self) -> Result<bool, Error> {
        let text = read_optional_text(&self.root.join("trace_clock"))?;
        let text = String::from_utf8_lossy(&text);
        let chosen = text.split(['[', ']']).nth(1);
        Ok(!chosen.is_some_and(|clock| TICK_CLOCKS.contains(&clock)))
    }

    /// Opens every CPU's `trace_pipe_raw`. On a live tracefs, reading consumes the records.
    pub fn reader(&self, options: &ReadOptions) -> Result<Reader, Error> {
        Reader::open(self, options)
    }
}

fn subfolders(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let list = || -> io::Result<Vec<_>> { fs::read_dir(folder)?.map(|e| Ok(e?.path())).collect() };
    let mut paths = list().map_err(|error| Error::io(folder, error))?;
    paths.retain(|path| path.is_dir());
    paths.sort();
    Ok(paths)
}

fn read_text(path: &Path) -> Result<Vec<u8>, Error> {
    let mut text = Vec::with_capacity(4096);
    File::open(path)
        .and_then(|file| file.take(MAX_TEXT_SIZE + 1).read_to_end(&mut text))
        .map_err(|error| Error::io(path, error))?;
    if text.len() as u64 > MAX_TEXT_SIZE {
        let error = crate::FormatError {
            line: text.split(|&byte| byte == b'\n').count(),
            offset: MAX_TEXT_SIZE as usize,
            message: format!("the file is longer than {} MiB", MAX_TEXT_SIZE >> 20),
        };
        return Err(Error::new(path, Cause::Format(error)));
    }
    Ok(text)
}

fn read_optional_text(path: &Path) -> Result<Vec<u8>, Error> {
    if path.exists() {
        read_text(path)
    } else {
        Ok(Vec::new())
    }
}
