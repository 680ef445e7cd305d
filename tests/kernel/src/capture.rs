// SPDX-License-Identifier: MIT OR Apache-2.0
//! The text of a trace, without the parts that change from run to run.

/// One line of a trace.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Record {
    /// The event's name.
    pub event: String,
    /// All that follows `event: `. trace-cmd pads the name, so its text can start with spaces.
    pub text: String,
}

/// The records in the kernel's `trace` file or in the output of `trace-cmd report`.
///
/// Panics on a line that is neither a record nor a heading, such as a count of lost events.
#[track_caller]
pub fn records(trace: &str) -> Vec<Record> {
    record_lines(trace)
        .into_iter()
        .map(|line| record(line).unwrap_or_else(|| panic!("not a record: {line:?}")))
        .collect()
}

/// The lines that are not headings.
pub fn record_lines(trace: &str) -> Vec<&str> {
    let is_heading = |line: &str| line.starts_with('#') || line.starts_with("cpus=");
    trace.lines().filter(|line| !is_heading(line)).collect()
}

fn record(line: &str) -> Option<Record> {
    let (_task, rest) = line.split_once("] ")?;
    let (_time, rest) = rest.split_once(": ")?;
    let (event, text) = rest.split_once(':')?;
    Some(Record {
        event: event.trim_start().into(),
        text: text.strip_prefix(' ').unwrap_or(text).into(),
    })
}
