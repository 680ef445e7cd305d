// SPDX-License-Identifier: MIT OR Apache-2.0
//! The header as its author wrote it, cut into what stands at its top level.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use crate::tokens::{group_len, tokenize, words, Class, Token};

#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    Comment,
    /// `#name rest`
    Directive(String, String),
    /// A macro by itself, with or without arguments.
    Invocation(String),
    Declaration,
}

pub struct Chunk {
    pub role: Role,
    pub text: String,
    pub lines: RangeInclusive<usize>,
    pub tokens: Vec<Token>,
    /// The conditions around it but the header's own guard, each as its directive and its rest.
    /// The guard's `#if` and `#endif` have none, wherever they stand.
    pub conditions: Vec<(String, String)>,
}

pub struct Text {
    pub source: String,
    pub chunks: Vec<Chunk>,
}

fn directive(text: &str) -> Role {
    let tokens: Vec<_> = tokenize(&format!("_ {}", &text[1..]))
        .into_iter()
        .skip(1)
        .filter(|token| token.class != Class::Comment)
        .collect();
    let (name, rest) = tokens
        .split_first()
        .map_or((String::new(), &[][..]), |(name, rest)| {
            (name.text.clone(), rest)
        });
    Role::Directive(name, crate::tokens::spell(rest))
}

/// Whether they start with another header's macro that has no arguments, such as a list of
/// `TRACE_DEFINE_ENUM`s: a name in capitals with a blank line or a directive after it.
fn is_macro_alone(tokens: &[Token]) -> bool {
    let [name, next, ..] = tokens else {
        return false;
    };
    !name
        .text
        .contains(|letter: char| letter.is_ascii_lowercase())
        && (next.line > name.line + 1 || next.class == Class::Directive)
}

/// The role of what starts `tokens`, and its length.
fn next_chunk(tokens: &[Token], macros: &BTreeSet<String>) -> (Role, usize) {
    let first = &tokens[0];
    let is = |at: usize, text: &str| tokens.get(at).is_some_and(|token| token.is(text));
    match first.class {
        Class::Comment => return (Role::Comment, 1),
        Class::Directive => return (directive(&first.text), 1),
        Class::Word
            if macros.contains(&first.text)
                || is_macro_alone(tokens)
                || (is(1, "(") && !first.text.starts_with("__attr")) =>
        {
            let len = 1 + if is(1, "(") {
                group_len(&tokens[1..])
            } else {
                0
            };
            return (
                Role::Invocation(first.text.clone()),
                len + usize::from(is(len, ";")),
            );
        }
        _ => {}
    }
    let mut len = 0;
    while len < tokens.len() && !is(len, ";") {
        let is_function_body = is(len, "{") && len > 0 && is(len - 1, ")");
        len += group_len(&tokens[len..]);
        if is_function_body {
            return (Role::Declaration, len);
        }
    }
    (Role::Declaration, tokens.len().min(len + 1))
}

impl Chunk {
    /// The macro that it defines.
    pub fn defines(&self) -> Option<&str> {
        match &self.role {
            Role::Directive(name, rest) if name == "define" => words(rest).next(),
            _ => None,
        }
    }

    /// The first line that has these tokens in a row, from the word `section` on.
    pub fn line_of(&self, section: &str, wanted: &[&str]) -> Option<usize> {
        let start = self.tokens.iter().position(|token| token.is(section))?;
        let mut windows = self.tokens[start..].windows(wanted.len());
        windows
            .find(|window| {
                window
                    .iter()
                    .zip(wanted)
                    .all(|(token, text)| token.is(text))
            })
            .map(|window| window[0].line)
    }
}

impl Text {
    pub fn new(source: String) -> Text {
        let tokens = tokenize(&source);
        let (mut chunks, mut macros, mut rest) = (Vec::new(), BTreeSet::new(), &tokens[..]);
        // `None` stands for the guard.
        let mut open: Vec<Option<(String, String)>> = Vec::new();
        while !rest.is_empty() {
            let (role, len) = next_chunk(rest, &macros);
            let (own, after) = rest.split_at(len);
            rest = after;
            if let Role::Directive(name, condition) = &role {
                let is_guard =
                    !open.contains(&None) && condition.contains("TRACE_HEADER_MULTI_READ");
                match &**name {
                    "if" | "ifdef" | "ifndef" => {
                        open.push((!is_guard).then(|| (name.clone(), condition.clone())))
                    }
                    "elif" => open
                        .last_mut()
                        .into_iter()
                        .flatten()
                        .for_each(|(name, all)| {
                            (*name, *all) = ("elif".into(), format!("{all}; {condition}"))
                        }),
                    "else" => open
                        .last_mut()
                        .into_iter()
                        .flatten()
                        .for_each(|(name, _)| name.insert_str(0, "else ")),
                    _ => {}
                }
            }
            let text = source[own[0].range.start..own[len - 1].range.end].to_owned();
            let lines = own[0].line..=own[0].line + text.matches('\n').count();
            let is_of_guard = open.last() == Some(&None)
                && matches!(&role, Role::Directive(name, _) if name == "if" || name == "endif");
            let chunk = Chunk {
                role,
                text,
                lines,
                tokens: own.to_vec(),
                conditions: match is_of_guard {
                    true => Vec::new(),
                    false => open.iter().flatten().cloned().collect(),
                },
            };
            if matches!(&chunk.role, Role::Directive(name, _) if name == "endif") {
                open.pop();
            }
            macros.extend(chunk.defines().map(String::from));
            chunks.push(chunk);
        }
        Text { source, chunks }
    }

    /// What an object-like macro is defined as.
    pub fn defined(&self, name: &str) -> Option<String> {
        let chunk = self
            .chunks
            .iter()
            .find(|chunk| chunk.defines() == Some(name))?;
        let Role::Directive(_, rest) = &chunk.role else {
            return None;
        };
        Some(rest[name.len()..].trim().to_owned())
    }

    pub fn directives(&self) -> impl Iterator<Item = (&str, &str)> {
        self.chunks.iter().filter_map(|chunk| {
            if let Role::Directive(name, rest) = &chunk.role {
                Some((&**name, &**rest))
            } else {
                None
            }
        })
    }

    /// The macro that keeps it from being read twice, but for `define_trace.h`'s readings.
    pub fn guard(&self) -> Option<&str> {
        const AGAIN: &str = "TRACE_HEADER_MULTI_READ";
        let (_, test) = self.directives().find(|(_, rest)| rest.contains(AGAIN))?;
        words(test).find(|word| !["defined", AGAIN].contains(word))
    }

    /// The index of the invocation that covers `line`.
    pub fn invocation_at(&self, line: usize) -> Option<usize> {
        self.chunks.iter().position(|chunk| {
            matches!(chunk.role, Role::Invocation(_)) && chunk.lines.contains(&line)
        })
    }
}
