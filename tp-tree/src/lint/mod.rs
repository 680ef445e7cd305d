// SPDX-License-Identifier: MIT OR Apache-2.0
//! `tpgen check HEADER.h`: the checker's rules, on a hand-written header.

mod print;
mod probe;

use std::path::{Path, PathBuf};

use tp_codegen::Rule;

use crate::c::Answer;
use crate::handwritten::{Handwritten, Tracepoint};
use crate::{Error, Tree};

/// A mistake in a header.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// Its kind.
    pub rule: Rule,
    /// Its line, from 1.
    pub line: usize,
    /// What is wrong.
    pub message: String,
    /// What to write instead.
    pub help: String,
}

/// What [`lint`] gives.
#[derive(Debug)]
#[non_exhaustive]
pub struct Linted {
    /// Where the header was found.
    pub file: PathBuf,
    /// Its text.
    pub text: String,
    /// In the order of their lines.
    pub findings: Vec<Finding>,
}

/// Checks `header`. `within` is the C file that has its types, if it does not include them.
pub fn lint(header: &Path, within: Option<&Path>, tree: &Tree) -> Result<Linted, Error> {
    let header = Handwritten::read(header, within, tree)?;
    let mut findings = Vec::new();
    for tracepoint in &header.tracepoints {
        let mut linter = Linter {
            header: &header,
            tracepoint,
            findings: &mut findings,
        };
        linter.probe();
        linter.formats();
    }
    findings.sort_by_key(|finding: &Finding| finding.line);
    Ok(Linted {
        file: header.file,
        text: header.text.source,
        findings,
    })
}

struct Linter<'a> {
    header: &'a Handwritten,
    tracepoint: &'a Tracepoint,
    findings: &'a mut Vec<Finding>,
}

impl<'a> Linter<'a> {
    fn answer(&self, expression: impl ToString) -> Option<&'a Answer> {
        self.header.facts.of(self.tracepoint, expression)
    }

    /// Reports at the first `tokens` after `section`, or else as near as the text allows.
    fn report(&mut self, rule: Rule, section: &str, tokens: &[&str], message: String, help: &str) {
        let chunks = self.tracepoint.chunk.into_iter().chain(
            self.tracepoint
                .events
                .iter()
                .filter_map(|event| event.chunk),
        );
        let chunks: Vec<_> = chunks
            .map(|index| &self.header.text.chunks[index])
            .collect();
        let line = [tokens, &[section]].iter().find_map(|tokens| {
            chunks
                .iter()
                .find_map(|chunk| chunk.line_of(section, tokens))
        });
        let line = line
            .or(chunks.first().map(|chunk| *chunk.lines.start()))
            .unwrap_or(1);
        // A table or a wrapper macro would bring its one mistake to each event.
        if !self.findings.iter().any(|known| {
            known.message == message && (rule == Rule::EnumValue || known.line == line)
        }) {
            self.findings.push(Finding {
                rule,
                line,
                message,
                help: help.into(),
            });
        }
    }
}
