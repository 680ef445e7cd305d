// SPDX-License-Identifier: MIT OR Apache-2.0
//! Why work on a tree fails.

use std::path::{Path, PathBuf};
use std::{fmt, io};

/// Why work on a tree fails.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The tree or this machine lacks something. The text has the remedy.
    Missing(String),
    /// The input is at fault, often in a compiler's own words.
    Input(String),
    /// A file could not be read or written, or a program could not be started.
    Io(PathBuf, io::Error),
}

impl Error {
    pub(crate) fn io(path: impl AsRef<Path>) -> impl FnOnce(io::Error) -> Error {
        move |cause| Error::Io(path.as_ref().to_owned(), cause)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Missing(text) | Error::Input(text) => f.write_str(text),
            Error::Io(path, cause) => write!(f, "{}: {cause}", path.display()),
        }
    }
}

impl std::error::Error for Error {}
