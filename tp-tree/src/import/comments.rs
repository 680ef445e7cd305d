// SPDX-License-Identifier: MIT OR Apache-2.0
//! The header's comments and conditions, each beside what it was written for.

use std::collections::BTreeSet;

use super::rest::made_of;
use crate::c::tokens::{words, Class, Token};
use crate::handwritten::{Chunk, Handwritten, Role, Tracepoint};

/// A comment's lines, each after `marker`.
pub(super) fn restyled(comment: &str, marker: &str) -> String {
    let inside = comment
        .trim_start_matches('/')
        .trim_start_matches('*')
        .trim_end_matches("*/")
        .trim_end_matches('*');
    let lines = inside
        .lines()
        .map(|line| line.trim_start().trim_start_matches('*'))
        .map(|line| {
            line.strip_prefix(' ')
                .unwrap_or(line)
                .trim_end()
                .replace('\t', " ")
        });
    let text = lines.collect::<Vec<_>>().join("\n");
    text.trim()
        .lines()
        .map(|line| format!("{marker} {line}").trim_end().to_owned() + "\n")
        .collect()
}

/// `#[cfg]` for a condition that is one option, and `None` for any other. It holds for `y` and `m`,
/// and `#ifdef` for `y` and for a number or a text.
fn cfg_of((directive, condition): &(String, String), header: &Handwritten) -> Option<String> {
    let inside = ["defined(", "IS_ENABLED("]
        .iter()
        .find_map(|start| condition.strip_prefix(start)?.strip_suffix(')'));
    let option = inside
        .or((directive.ends_with("def")).then_some(condition))
        .filter(|option| {
            option.starts_with("CONFIG_") && option.chars().all(crate::c::tokens::is_word)
        })?;
    if header.odd_options.iter().any(|it| it == option) && !condition.starts_with("IS_ENABLED") {
        return None;
    }
    match &**directive {
        "if" | "ifdef" | "else ifndef" => Some(format!("#[cfg({option})]\n")),
        "ifndef" | "else if" | "else ifdef" => Some(format!("#[cfg(not({option}))]\n")),
        _ => None,
    }
}

pub(super) struct Comments<'a> {
    header: &'a Handwritten,
    tracepoint: &'a Tracepoint,
    /// Those inside the macro, each with the field that it is about.
    inner: Vec<(&'a Token, Option<&'a str>)>,
}

impl<'a> Comments<'a> {
    pub fn new(header: &'a Handwritten, tracepoint: &'a Tracepoint) -> Self {
        let tokens = tracepoint
            .chunk
            .map_or(&[][..], |index| &header.text.chunks[index].tokens);
        let assign = tokens
            .iter()
            .position(|token| token.is("TP_fast_assign"))
            .unwrap_or(0);
        let field_in = |line: usize| {
            let on_line = || {
                tokens[..assign]
                    .iter()
                    .filter(move |token| token.line == line)
            };
            on_line()
                .next()
                .filter(|first| first.text.starts_with("__"))?;
            on_line()
                .find_map(|token| tracepoint.field(&token.text))
                .map(|field| &*field.name)
        };
        let comments = tokens
            .iter()
            .enumerate()
            .filter(|(_, token)| token.class == Class::Comment);
        let inner = comments.map(|(at, comment)| {
            (
                comment,
                field_in(comment.line).or_else(|| field_in(tokens.get(at + 1)?.line)),
            )
        });
        Comments {
            header,
            tracepoint,
            inner: inner.collect(),
        }
    }

    /// The comments just before an invocation, the last as its doc comment, and then its `#[cfg]`s.
    /// Without `has_comments` they stay in the header.
    pub fn above(&self, chunk: Option<usize>, has_comments: bool) -> String {
        let Some(index) = chunk else {
            return String::new();
        };
        let chunks = &self.header.text.chunks;
        let before = chunks[..index]
            .iter()
            .rev()
            .take_while(|chunk| has_comments && chunk.role == Role::Comment);
        let mut lines: Vec<_> = before
            .enumerate()
            .map(|(distance, comment)| {
                restyled(&comment.text, if distance == 0 { "///" } else { "//" })
            })
            .collect();
        lines.reverse();
        let of_class = self
            .tracepoint
            .chunk
            .filter(|class| *class != index)
            .map_or(&[][..], |class| &chunks[class].conditions);
        lines.extend(
            chunks[index]
                .conditions
                .iter()
                .filter(|condition| !of_class.contains(condition))
                .filter_map(|it| cfg_of(it, self.header)),
        );
        lines.concat()
    }

    pub fn on_field(&self, name: &str) -> String {
        self.inner
            .iter()
            .filter(|(_, field)| *field == Some(name))
            .map(|(comment, _)| restyled(&comment.text, "///"))
            .collect()
    }

    pub fn inside(&self) -> String {
        self.inner
            .iter()
            .filter(|(_, field)| field.is_none())
            .map(|(comment, _)| restyled(&comment.text, "//"))
            .collect()
    }
}

/// The `#if`s that choose among events, fields or macros, and that did not become a `#[cfg]`.
pub(super) fn resolved_conditions(header: &Handwritten) -> Vec<usize> {
    let chunks = &header.text.chunks;
    let invocations = chunks
        .iter()
        .filter(|it| matches!(it.role, Role::Invocation(_)));
    let mut lines = Vec::from_iter(invocations.flat_map(conditions_inside));
    for (index, chunk) in chunks.iter().enumerate() {
        let is_lost = match chunk.role {
            Role::Invocation(_) => {
                !header
                    .traced_lines
                    .iter()
                    .any(|line| chunk.lines.contains(line))
                    || chunk
                        .conditions
                        .iter()
                        .any(|condition| cfg_of(condition, header).is_none())
            }
            _ => {
                chunk.defines().is_some()
                    && chunk
                        .conditions
                        .iter()
                        .any(|(_, condition)| condition.contains("CONFIG_"))
            }
        };
        lines.extend(opening(chunks, index).filter(|_| is_lost));
    }
    lines.sort_unstable();
    lines.dedup();
    lines
}

/// Those inside `tracepoints` and their events, and those around the macros that these use.
pub(super) fn resolved_within(header: &Handwritten, tracepoints: &[&Tracepoint]) -> Vec<usize> {
    let (chunks, mut lines) = (&header.text.chunks, BTreeSet::new());
    let events = tracepoints.iter().flat_map(|it| &it.events);
    let own = tracepoints.iter().map(|it| it.chunk);
    for own in own.chain(events.map(|it| it.chunk)).flatten() {
        let own = &chunks[own];
        let used = made_of(words(&own.text).collect(), chunks);
        let is_lost = |(_, chunk): &(usize, &Chunk)| {
            let mut conditions = chunk.conditions.iter();
            chunk.defines().is_some_and(|name| used.contains(name))
                && conditions.any(|it| it.1.contains("CONFIG_") && !own.conditions.contains(it))
        };
        let lost = chunks.iter().enumerate().filter(is_lost);
        lines.extend(lost.filter_map(|(index, _)| opening(chunks, index)));
        lines.extend(conditions_inside(own));
    }
    Vec::from_iter(lines)
}

/// The line of the innermost `#if` around a chunk.
fn opening(chunks: &[Chunk], index: usize) -> Option<usize> {
    let depth = chunks[index].conditions.len();
    let opens = |it: &&Chunk| {
        matches!(&it.role, Role::Directive(name, _) if name.starts_with("if"))
            && it.conditions.len() == depth
    };
    let found = chunks[..index].iter().rfind(opens).filter(|_| depth > 0);
    found.map(|it| *it.lines.start())
}

fn conditions_inside(invocation: &Chunk) -> impl Iterator<Item = usize> + '_ {
    let is_condition = |token: &&Token| {
        token.class == Class::Directive && token.text[1..].trim_start().starts_with("if")
    };
    invocation
        .tokens
        .iter()
        .filter(is_condition)
        .map(|token| token.line)
}
