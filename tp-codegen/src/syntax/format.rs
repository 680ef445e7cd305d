// SPDX-License-Identifier: MIT OR Apache-2.0

//! Rust's `format!` syntax, cut into text and placeholders.

/// The widest padding, and the longest cut of a string.
const MAX_WIDTH: u32 = 256;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Segment {
    Text(String),
    Placeholder(Placeholder),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Placeholder {
    /// As it is written, braces included.
    pub source: String,
    pub argument: Argument,
    pub spec: Spec,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Argument {
    Position(usize),
    Name(String),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Spec {
    /// `<` or `>`.
    pub align: Option<char>,
    pub alternate: bool,
    pub zero: bool,
    pub width: Option<u32>,
    pub precision: Option<u32>,
    /// `x`, `X`, `o` or `p`.
    pub kind: Option<char>,
}

pub(crate) struct Malformed {
    pub excerpt: String,
    pub message: String,
    pub help: &'static str,
}

pub(crate) fn parse(mut rest: &str) -> Result<Vec<Segment>, Malformed> {
    let mut segments = Vec::new();
    let mut text = String::new();
    let mut next_position = 0;
    while let Some(at) = rest.find(['{', '}']) {
        text.push_str(&rest[..at]);
        rest = &rest[at..];
        if rest.starts_with("{{") || rest.starts_with("}}") {
            text.push_str(&rest[..1]);
            rest = &rest[2..];
            continue;
        }
        let Some(close) = rest.find('}').filter(|&close| close > 0) else {
            return Err(Malformed {
                excerpt: rest[..1].to_owned(),
                message: format!("the format has an unmatched `{}`", &rest[..1]),
                help: "write `{{` or `}}` to print a brace",
            });
        };
        let source = &rest[..=close];
        let placeholder =
            placeholder(source, &mut next_position).map_err(|(message, help)| Malformed {
                excerpt: source.to_owned(),
                message: format!("`{source}` {message}"),
                help,
            })?;
        segments.push(Segment::Text(std::mem::take(&mut text)));
        segments.push(Segment::Placeholder(placeholder));
        rest = &rest[close + 1..];
    }
    segments.push(Segment::Text(text + rest));
    Ok(segments)
}

type Complaint = (&'static str, &'static str);

fn placeholder(source: &str, next_position: &mut usize) -> Result<Placeholder, Complaint> {
    let inner = &source[1..source.len() - 1];
    let (name, spec) = inner.split_once(':').unwrap_or((inner, ""));
    let is_word = name
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let argument = if name.is_empty() {
        *next_position += 1;
        Argument::Position(*next_position - 1)
    } else if !is_word {
        return Err((
            "does not name a field",
            "a placeholder takes a field's name; for an expression write `{}` and pass it after \
             the format",
        ));
    } else {
        name.parse()
            .map_or_else(|_| Argument::Name(name.to_owned()), Argument::Position)
    };
    Ok(Placeholder {
        source: source.to_owned(),
        argument,
        spec: parse_spec(spec)?,
    })
}

fn parse_spec(text: &str) -> Result<Spec, Complaint> {
    let mut rest = text
        .strip_prefix(' ')
        .filter(|rest| rest.starts_with(['<', '>']))
        .unwrap_or(text);
    let align = take(&mut rest, &['<', '>']);
    let alternate = take(&mut rest, &['#']).is_some();
    let zero = take(&mut rest, &['0']).is_some();
    let width = number(&mut rest)?;
    let precision = match take(&mut rest, &['.']) {
        Some(_) => Some(
            number(&mut rest)?
                .ok_or(("has no number after the dot", "write it as `{name:.16}`"))?,
        ),
        None => None,
    };
    let kind = take(&mut rest, &['x', 'X', 'o', 'p']);
    if !rest.is_empty() {
        return Err((
            "asks for something that the kernel and trace-cmd do not both print",
            "a placeholder can have `<` or `>`, `#`, `0`, a width, a precision, and `x`, `X`, `o` \
             or `p`",
        ));
    }
    Ok(Spec {
        align,
        alternate,
        zero,
        width,
        precision,
        kind,
    })
}

fn take(rest: &mut &str, choices: &[char]) -> Option<char> {
    let first = rest
        .chars()
        .next()
        .filter(|first| choices.contains(first))?;
    *rest = &rest[1..];
    Some(first)
}

fn number(rest: &mut &str) -> Result<Option<u32>, Complaint> {
    let (digits, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    *rest = after;
    match digits.parse() {
        _ if digits.is_empty() => Ok(None),
        Ok(number @ 1..=MAX_WIDTH) => Ok(Some(number)),
        _ => Err((
            "has a width or precision out of range",
            "use a number from 1 to 256",
        )),
    }
}
