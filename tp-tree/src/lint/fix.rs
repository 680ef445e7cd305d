// SPDX-License-Identifier: MIT OR Apache-2.0
//! `tpgen check --fix`: the least edit for the mechanical findings. None changes a record.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use tp_codegen::emit::c::swap_macros;
use tp_codegen::model::ByteOrder;

use crate::c::tokens::{spell, split_list, words, Class, Token};
use crate::handwritten::{print_formats, Chunk, Handwritten, Role, Storage, Text, Tracepoint};

/// The bytes to replace, and their new text.
type Edit = (Range<usize>, String);

/// The header's text with every fix, if there is any.
pub(super) fn fixed(header: &Handwritten, unexported: &[(String, usize)]) -> Option<String> {
    let formats = header
        .text
        .chunks
        .iter()
        .enumerate()
        .flat_map(|(index, chunk)| print_formats(chunk).map(move |tokens| (index, tokens)));
    let formats = Vec::from_iter(formats);
    let mut edits = exports(header, unexported);
    edits.extend(
        formats
            .iter()
            .filter_map(|(_, tokens)| last_newline(tokens)),
    );
    edits.extend(swaps(header, &formats));
    for tracepoint in &header.tracepoints {
        let is_own = |chunk: usize| {
            tracepoint.chunk == Some(chunk)
                || tracepoint.events.iter().any(|it| it.chunk == Some(chunk))
        };
        for (_, tokens) in formats.iter().filter(|(chunk, _)| is_own(*chunk)) {
            edits.extend(array_addresses(tracepoint, tokens));
            edits.extend(hex_dumps(header, tracepoint, tokens).unwrap_or_default());
        }
    }
    edits.sort_by_key(|(range, _)| range.start);
    // An edit inside another is part of that one's text.
    edits.dedup_by(|next, last| next == last || next.0.start < last.0.end);
    let (source, mut text, mut at) = (&header.text.source, String::new(), 0);
    for (range, new) in &edits {
        text.extend([&source[at..range.start], new]);
        at = range.end;
    }
    (!edits.is_empty()).then(|| text + &source[at..])
}

/// Text that goes before a chunk and the comments on it.
fn before(header: &Handwritten, mut index: usize, text: String) -> Edit {
    let chunks = &header.text.chunks;
    while index > 0
        && chunks[index - 1].role == Role::Comment
        && chunks[index - 1].lines.end() + 1 == *chunks[index].lines.start()
    {
        index -= 1;
    }
    let start = chunks[index].tokens[0].range.start;
    let line = header.text.source[..start]
        .rfind('\n')
        .map_or(0, |end| end + 1);
    let at = if header.text.source[line..start].trim().is_empty() {
        line
    } else {
        start
    };
    (at..at, text + "\n")
}

/// A condition, as its directive and its rest.
type Condition = (String, String);

/// A name can be exported only once, so that goes before the event with the fewest conditions.
fn exports(header: &Handwritten, unexported: &[(String, usize)]) -> Vec<Edit> {
    let (chunks, mut seen) = (&header.text.chunks, BTreeSet::new());
    let mut lines = BTreeMap::<usize, Vec<(Vec<Condition>, String)>>::new();
    for (name, _) in unexported.iter().filter(|(name, _)| seen.insert(name)) {
        let needing = unexported.iter().filter(|it| it.0 == *name).map(|it| it.1);
        let Some(chunk) = needing.min_by_key(|it| chunks[*it].conditions.len()) else {
            continue;
        };
        // The name may exist only where the header mentions it.
        let mut guards = conditions_of(name, header);
        guards.retain(|it| !chunks[chunk].conditions.contains(it));
        let (groups, line) = (
            lines.entry(chunk).or_default(),
            format!("TRACE_DEFINE_ENUM({name});\n"),
        );
        match groups.last_mut().filter(|last| last.0 == guards) {
            Some((_, text)) => *text += &line,
            None => groups.push((guards, line)),
        }
    }
    let edit = |(chunk, groups): (usize, Vec<(Vec<Condition>, String)>)| {
        let text = String::from_iter(groups.iter().filter_map(|it| guarded(&it.0, &it.1)));
        (!text.is_empty()).then(|| before(header, chunk, text))
    };
    lines.into_iter().filter_map(edit).collect()
}

/// The fewest conditions under which an event or a macro of the header has the word `name`.
fn conditions_of(name: &str, header: &Handwritten) -> Vec<Condition> {
    let mut all = Vec::new();
    for chunk in &header.text.chunks {
        if chunk.defines().is_some() && words(&chunk.text).any(|it| it == name) {
            all.push(chunk.conditions.clone());
        }
        if matches!(chunk.role, Role::Invocation(_)) && chunk.tokens.iter().any(|it| it.is(name)) {
            // With its directives and that word alone, the event is a text of its own.
            let kept = chunk
                .tokens
                .iter()
                .filter(|it| it.is(name) || it.class == Class::Directive);
            let lines = kept.map(|it| {
                if it.is(name) {
                    format!("{name};\n")
                } else {
                    format!("{}\n", it.text)
                }
            });
            let inner = Text::new(lines.collect()).chunks.into_iter();
            let inner = inner.filter(|it| !matches!(it.role, Role::Directive(..)));
            all.extend(inner.map(|it| [chunk.conditions.clone(), it.conditions].concat()));
        }
    }
    // The guard of the header's helpers is met only in its first reading, which exports nothing.
    all.iter_mut()
        .for_each(|list| list.retain(|(_, test)| header.text.defined(test).is_none()));
    all.into_iter().min_by_key(Vec::len).unwrap_or_default()
}

/// `None` after an `#elif`, which has no short spelling.
fn guarded(conditions: &[Condition], text: &str) -> Option<String> {
    let opening = |(directive, test): &Condition| match directive.strip_prefix("else ") {
        _ if directive.ends_with("elif") => None,
        Some(first) => Some(format!("#{first} {test}\n#else\n")),
        None => Some(format!("#{directive} {test}\n")),
    };
    let opened: String = conditions.iter().map(opening).collect::<Option<_>>()?;
    Some(opened + text + &"#endif\n".repeat(conditions.len()))
}

/// A newline in the middle is the author's layout, and only they can say what should replace it.
fn last_newline(format: &[Token]) -> Option<Edit> {
    let arguments = split_list(format);
    let (last, before) = arguments
        .first()?
        .split_last()
        .filter(|it| it.0.class == Class::Text)?;
    let whole = last.text.strip_suffix('"')?;
    let mut kept = whole;
    while let Some(rest) = kept
        .strip_suffix("\\n")
        .filter(|rest| !rest.ends_with('\\'))
    {
        kept = rest;
    }
    let cut = match before.last() {
        Some(previous) if kept == "\"" => previous.range.end..last.range.end,
        _ => last.range.start + kept.len()..last.range.end - 1,
    };
    (kept != whole).then(|| (cut, String::new()))
}

fn is_array(tracepoint: &Tracepoint, argument: &[Token]) -> bool {
    let [entry, arrow, name] = argument else {
        return false;
    };
    let field = tracepoint.field(&name.text);
    entry.is("__entry")
        && arrow.is("->")
        && field.is_some_and(|it| matches!(it.storage, Storage::Array))
}

/// An array is its own address.
fn array_addresses(tracepoint: &Tracepoint, format: &[Token]) -> Vec<Edit> {
    let edit = |argument: &[Token]| {
        let (first, rest) = argument.split_first()?;
        (first.is("&") && is_array(tracepoint, rest)).then(|| (first.range.clone(), String::new()))
    };
    split_list(format).into_iter().filter_map(edit).collect()
}

/// `%*ph` as `__print_hex()`, which gives the same text for 1 to 64 bytes. `None` if a macro hides
/// which argument is whose.
fn hex_dumps(header: &Handwritten, tracepoint: &Tracepoint, format: &[Token]) -> Option<Vec<Edit>> {
    let list = split_list(format);
    let (mut edits, mut next) = (Vec::new(), 1);
    for piece in *list.first()? {
        let text = (piece.class == Class::Text).then(|| piece.text.replace("%%", "  "))?;
        for (at, _) in text.match_indices('%') {
            let options = text[at..].split(char::is_alphabetic).next()?;
            let is_dump = text[at..]
                .strip_prefix("%*ph")
                .is_some_and(|rest| !rest.starts_with(char::is_alphanumeric));
            if let (true, Some([len, bytes])) = (is_dump, list.get(next..next + 2)) {
                let value = header
                    .facts
                    .of(tracepoint, spell(len))
                    .and_then(|it| it.value);
                let bytes = &bytes[usize::from(bytes.first()?.is("&"))..];
                if matches!(value, Some(1..=64)) && is_array(tracepoint, bytes) {
                    let (start, both) = (
                        piece.range.start + at,
                        len.first()?.range.start..bytes.last()?.range.end,
                    );
                    edits.push((start..start + 4, "%s".into()));
                    edits.push((
                        both,
                        format!("__print_hex({}, {})", spell(bytes), spell(len)),
                    ));
                }
            }
            next += 1 + options.matches('*').count();
        }
    }
    (next == list.len()).then_some(edits)
}

fn swaps(header: &Handwritten, formats: &[(usize, &[Token])]) -> Vec<Edit> {
    let system = header
        .text
        .defined("TRACE_SYSTEM")
        .unwrap_or_default()
        .replace([' ', '-'], "_");
    let (mut edits, mut used, mut first) = (Vec::new(), BTreeSet::new(), None);
    for (chunk, token) in formats
        .iter()
        .flat_map(|(chunk, tokens)| tokens.iter().map(move |token| (*chunk, token)))
    {
        let Some((order, width, true)) = crate::c::byte_swap(&token.text) else {
            continue;
        };
        let name = format!("{system}_{}", order.stem(width));
        // The macro may be there from an earlier fix.
        if header
            .text
            .chunks
            .iter()
            .all(|chunk| chunk.defines() != Some(&name))
        {
            used.insert((order == ByteOrder::Little, width));
        }
        first.get_or_insert(chunk);
        edits.push((token.range.clone(), name));
    }
    // Outside any `#if`, so that each event sees them.
    let chunks = &header.text.chunks;
    let first = first.and_then(|first| {
        (0..=first).rfind(|at| {
            *at == 0 || chunks[at - 1].conditions.is_empty() || is_last_endif(&chunks[at - 1])
        })
    });
    for (is_little, order) in [(false, ByteOrder::Big), (true, ByteOrder::Little)] {
        let widths = Vec::from_iter(used.iter().filter(|it| it.0 == is_little).map(|it| it.1));
        edits.extend(
            first
                .filter(|_| !widths.is_empty())
                .map(|first| before(header, first, swap_macros(&system, order, &widths))),
        );
    }
    edits
}

fn is_last_endif(chunk: &Chunk) -> bool {
    chunk.conditions.len() == 1
        && matches!(&chunk.role, Role::Directive(name, _) if name == "endif")
}
