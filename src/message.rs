// SPDX-License-Identifier: MIT OR Apache-2.0

//! A diagnostic with its file, shown as rustc shows one.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use tp_codegen::Diagnostic;
use tp_tree::lint::Finding;

use crate::Source;

/// An error or a warning at a place in a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Message {
    /// False for a warning.
    pub is_error: bool,
    /// The name of the rule.
    pub rule: &'static str,
    /// What is wrong.
    pub text: String,
    /// What to write instead.
    pub help: String,
    /// The file.
    pub source: Source,
    /// The bytes of its text that are at fault.
    pub range: Range<usize>,
}

impl Message {
    /// Places a diagnostic in the file whose tokens it is about.
    pub fn new(diagnostic: Diagnostic, source: &Source) -> Message {
        let (start, end) = (
            diagnostic.place.start.byte_range(),
            diagnostic.place.end.byte_range(),
        );
        let mut range = start.start..end.end.max(start.end);
        if let (Some(excerpt), Some(text)) = (&diagnostic.excerpt, source.text.get(range.clone())) {
            range = text.find(excerpt).map_or(range.clone(), |at| {
                range.start + at..range.start + at + excerpt.len()
            });
        }
        Message {
            is_error: diagnostic.is_error(),
            rule: diagnostic.rule.name(),
            text: diagnostic.message,
            help: diagnostic.help,
            source: source.clone(),
            range,
        }
    }

    /// Places a finding on its whole line.
    pub fn in_header(finding: Finding, source: &Source) -> Message {
        let mut lines = source.text.split_inclusive('\n');
        let start: usize = lines.by_ref().take(finding.line - 1).map(str::len).sum();
        let line = lines.next().unwrap_or_default().trim_end();
        Message {
            is_error: finding.rule.is_error(),
            rule: finding.rule.name(),
            text: finding.message,
            help: finding.help,
            source: source.clone(),
            range: start + line.len() - line.trim_start().len()..start + line.len(),
        }
    }

    /// The line and column, from 1, of a byte in the file.
    fn position(&self, offset: usize) -> (usize, usize) {
        let before = &self.source.text[..offset];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        (
            1 + before.matches('\n').count(),
            1 + before[line_start..].chars().count(),
        )
    }

    /// With ANSI colours.
    pub fn styled(&self) -> String {
        self.render(&Renderer::styled())
    }

    fn render(&self, renderer: &Renderer) -> String {
        // Only the lines at fault, so that the cost does not grow with the file.
        let text = &*self.source.text;
        let start = text[..self.range.start]
            .rfind('\n')
            .map_or(0, |newline| newline + 1);
        let end = text[self.range.end..]
            .find('\n')
            .map_or(text.len(), |newline| self.range.end + newline);
        let snippet = Snippet::source(&text[start..end])
            .line_start(self.position(start).0)
            .path(self.source.path.to_string_lossy())
            .annotation(
                AnnotationKind::Primary.span(self.range.start - start..self.range.end - start),
            );
        let level = if self.is_error {
            Level::ERROR
        } else {
            Level::WARNING
        };
        renderer.render(&[level
            .primary_title(&self.text)
            .id(self.rule)
            .element(snippet)
            .element(Level::HELP.message(&self.help))])
    }

    /// As `--json` prints it.
    pub fn to_json(&self) -> serde_json::Value {
        let ((line, column), (end_line, end_column)) = (
            self.position(self.range.start),
            self.position(self.range.end),
        );
        serde_json::json!({
            "level": if self.is_error { "error" } else { "warning" },
            "rule": self.rule,
            "message": self.text,
            "help": self.help,
            "file": self.source.path.to_string_lossy(),
            "line": line,
            "column": column,
            "end_line": end_line,
            "end_column": end_column,
        })
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}
