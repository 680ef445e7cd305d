// SPDX-License-Identifier: MIT OR Apache-2.0

//! Lines that remember where they were, for errors.

use std::fmt;
use std::str::FromStr;

/// A fault in a `format` or `header_page` file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FormatError {
    /// The line at fault, from 1.
    pub line: usize,
    /// The byte offset of that line, or the file's length if it ends too early.
    pub offset: usize,
    /// What is wrong there.
    pub message: String,
}

impl fmt::Display for FormatError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            line,
            offset,
            message,
        } = self;
        write!(f, "offset {offset} (line {line}): {message}")
    }
}

impl std::error::Error for FormatError {}

/// A line that is not blank, trimmed.
pub(super) struct Line<'a> {
    pub text: &'a str,
    pub follows_blank: bool,
    number: usize,
    offset: usize,
}

impl Line<'_> {
    pub fn error(&self, message: impl Into<String>) -> FormatError {
        FormatError {
            line: self.number,
            offset: self.offset,
            message: message.into(),
        }
    }

    pub fn unexpected(&self, wanted: &str) -> FormatError {
        self.error(format!("expected {wanted}, found {}", quote(self.text)))
    }

    pub fn number<T: FromStr>(&self, what: &str, text: &str) -> Result<T, FormatError> {
        let bad = |_| self.error(format!("{} is not a valid {what}", quote(text)));
        text.trim().parse().map_err(bad)
    }
}

fn quote(text: &str) -> String {
    let start: String = text.chars().take(60).collect();
    format!("`{}`", start.escape_debug())
}

pub(super) struct Lines<'a> {
    file: &'a [u8],
    offset: usize,
    number: usize,
}

impl<'a> Lines<'a> {
    pub fn new(file: &'a [u8]) -> Self {
        let bom = "\u{feff}".as_bytes();
        Self {
            file,
            offset: if file.starts_with(bom) { bom.len() } else { 0 },
            number: 1,
        }
    }

    pub fn next(&mut self) -> Result<Option<Line<'a>>, FormatError> {
        let first = self.number;
        for raw in self.file[self.offset..].split_inclusive(|&byte| byte == b'\n') {
            let mut line = Line {
                text: "",
                follows_blank: self.number > first,
                number: self.number,
                offset: self.offset,
            };
            self.offset += raw.len();
            self.number += usize::from(raw.ends_with(b"\n"));
            let text = std::str::from_utf8(raw).map_err(|_| line.error("not UTF-8 text"))?;
            line.text = text.trim();
            if !line.text.is_empty() {
                return Ok(Some(line));
            }
        }
        Ok(None)
    }

    pub fn next_or(&mut self, wanted: &str) -> Result<Line<'a>, FormatError> {
        self.next()?.ok_or_else(|| self.ends_before(wanted))
    }

    pub fn ends_before(&self, wanted: &str) -> FormatError {
        FormatError {
            line: self.number,
            offset: self.file.len(),
            message: format!("the file ends before {wanted}"),
        }
    }

    /// Takes a line that must start with `key`, and gives what follows the key.
    pub fn expect(&mut self, key: &str) -> Result<(Line<'a>, &'a str), FormatError> {
        let wanted = format!("`{key}`");
        let line = self.next_or(&wanted)?;
        match line.text.strip_prefix(key) {
            Some(value) => Ok((line, value.trim())),
            None => Err(line.unexpected(&wanted)),
        }
    }

    /// All that is left after `key`, if `key` comes next. A print format may span lines and
    /// hold any bytes.
    pub fn rest_after(&self, key: &str) -> Option<String> {
        let rest = self.file[self.offset..].trim_ascii_start();
        let rest = rest.strip_prefix(key.as_bytes())?.trim_ascii();
        Some(String::from_utf8_lossy(rest).replace("\r\n", "\n"))
    }
}
