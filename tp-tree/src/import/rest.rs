// SPDX-License-Identifier: MIT OR Apache-2.0
//! What a header has beside its events: includes, and C that its callers may rely on.

use std::collections::BTreeSet;

use crate::c::tokens::words;
use crate::handwritten::{trace_macros, Chunk, Handwritten, Role, Text};

#[derive(Default)]
pub(super) struct Rest {
    pub includes: Vec<String>,
    /// The structs that it only declares.
    pub declared: Vec<String>,
    /// Types, functions and macros, under their conditions.
    pub code: String,
    /// The pragmas and `#undef`s that undo something in `code`, so that each pair comes to stand
    /// around every event.
    pub closing: String,
}

impl Rest {
    /// Whether `name` is a function or a macro whose body is in [`Rest::code`].
    pub fn defines_function(&self, name: &str) -> bool {
        let chunks = Text::new(self.code.clone()).chunks;
        chunks.iter().any(|chunk| {
            chunk.defines() == Some(name)
                || (chunk.text.ends_with('}')
                    && chunk
                        .text
                        .split('{')
                        .next()
                        .is_some_and(|head| head.contains(&format!("{name}("))))
        })
    }
}

fn is_conditional(directive: &str) -> bool {
    directive.starts_with("if") || directive.starts_with("el") || directive == "endif"
}

/// A pragma that ends a stretch of silenced warnings, under its conditions.
fn closing_pragma(chunk: &Chunk) -> Option<String> {
    let is_pragma = match &chunk.role {
        Role::Directive(name, rest) => name == "pragma" && rest.ends_with("diagnostic pop"),
        Role::Invocation(name) => name == "__diag_pop",
        _ => false,
    };
    let conditions = chunk.conditions.iter();
    let opened = String::from_iter(
        conditions
            .clone()
            .map(|(name, rest)| format!("#{name} {rest}\n")),
    );
    (is_pragma && conditions.clone().all(|(name, _)| name.starts_with("if"))).then(|| {
        format!(
            "{opened}{}\n{}",
            chunk.text,
            "#endif\n".repeat(conditions.len())
        )
    })
}

/// Whether the chunk at `index` is the `#undef` of a macro in `kept` that is not defined again.
fn is_last_use(chunks: &[Chunk], index: usize, kept: &BTreeSet<&str>) -> bool {
    let Role::Directive(kind, name) = &chunks[index].role else {
        return false;
    };
    let is_defined = |chunks: &[Chunk]| chunks.iter().any(|it| it.defines() == Some(name.trim()));
    kind == "undef"
        && kept.contains(name.trim())
        && chunks[index].conditions.is_empty()
        && is_defined(&chunks[..index])
        && !is_defined(&chunks[index + 1..])
}

/// `names`, and the header's macros that `step` leads to from them, as far as that goes.
fn closure<'a>(
    mut names: BTreeSet<&'a str>,
    chunks: &'a [Chunk],
    step: impl Fn(&'a str, &'a Chunk, &BTreeSet<&'a str>) -> Vec<&'a str>,
) -> BTreeSet<&'a str> {
    loop {
        let found: Vec<_> = chunks
            .iter()
            .filter_map(|chunk| Some(step(chunk.defines()?, chunk, &names)))
            .flatten()
            .collect();
        let before = names.len();
        names.extend(found);
        if names.len() == before {
            return names;
        }
    }
}

/// `names`, and the words of the header's macros that they lead to.
pub(super) fn made_of<'a>(names: BTreeSet<&'a str>, chunks: &'a [Chunk]) -> BTreeSet<&'a str> {
    closure(names, chunks, |name, chunk, known| {
        match known.contains(name) {
            true => words(&chunk.text).collect(),
            false => Vec::new(),
        }
    })
}

/// The text of the file that instantiates it, which may use a table of its events too.
fn includer(header: &Handwritten) -> String {
    let mut folders = header.file.ancestors();
    let file = header
        .within
        .as_ref()
        .and_then(|within| folders.find_map(|it| std::fs::read(it.join(within)).ok()));
    String::from_utf8_lossy(&file.unwrap_or_default()).into()
}

pub(super) fn rest(header: &Handwritten) -> Rest {
    let chunks = &header.text.chunks;
    let made_of = |names| made_of(names, chunks);
    let tracing = closure(trace_macros().collect(), chunks, |name, chunk, known| {
        Vec::from_iter(
            words(&chunk.text)
                .any(|word| known.contains(word))
                .then_some(name),
        )
    });
    let is_traced = |chunk: &Chunk| match &chunk.role {
        Role::Invocation(name) => {
            tracing.contains(&**name)
                || header
                    .traced_lines
                    .iter()
                    .any(|line| chunk.lines.contains(line))
        }
        _ => false,
    };
    let is_code = |chunk: &Chunk| {
        matches!(chunk.role, Role::Declaration | Role::Invocation(_))
            && !is_traced(chunk)
            && chunk.text != ";"
    };

    // What a wrapper macro declares stands in for the use of that macro.
    let beside = |chunk: &Chunk| {
        let is_wrapper = matches!(&chunk.role, Role::Invocation(name) if trace_macros().all(|known| known != name));
        let mut found = header.beside_events.iter();
        found
            .find(|(line, _)| is_wrapper && chunk.lines.contains(line))
            .map(|(_, text)| text)
    };
    let first_event = chunks
        .iter()
        .position(|chunk| is_traced(chunk) && !chunk.text.starts_with("TRACE_DEFINE_"));

    // The events have been expanded, so their macros go, but for the constants and plain expressions
    // that a caller may name.
    let in_events = made_of(
        chunks
            .iter()
            .filter(|chunk| is_traced(chunk))
            .flat_map(|chunk| words(&chunk.text))
            .collect(),
    );
    let is_for_events = |name: &str, chunk: &Chunk| {
        let is_plain = match chunk.text.split_once(&format!("{name}(")) {
            Some((_, body)) => {
                let is_defined_once = chunks
                    .iter()
                    .filter(|it| it.defines() == Some(name))
                    .count()
                    == 1;
                is_defined_once
                    && !body.contains(['"', '{', ';', '#'])
                    && words(body)
                        .all(|it| !it.starts_with("__") && !it.starts_with(char::is_uppercase))
            }
            None => !chunk.text.contains(['"', '{', ',', ';']),
        };
        tracing.contains(name)
            || ["__entry", "__print_", "__field"]
                .iter()
                .any(|word| chunk.text.contains(word))
            || (in_events.contains(name) && !is_plain)
    };
    let guard = header.text.guard();
    let is_boilerplate = |name: &str| {
        name.starts_with("TRACE_SYSTEM")
            || name.starts_with("TRACE_INCLUDE_")
            || name == "TRACE_HEADER_MULTI_READ"
            || guard == Some(name)
    };
    let includer = includer(header);
    let in_includer = BTreeSet::from_iter(words(&includer));
    let for_callers = chunks.iter().filter_map(|chunk| {
        let is_used =
            |name: &str| in_includer.contains(name) && trace_macros().all(|it| it != name);
        // One that no event needs is there for another header.
        let is_spare = |name: &'_ str| {
            let parts = made_of(BTreeSet::from_iter(chunk.defines()));
            let is_own = |part: &&&str| chunks.iter().any(|it| it.defines() == Some(part));
            !tracing.contains(name)
                && parts
                    .iter()
                    .filter(is_own)
                    .all(|it| !in_events.contains(it))
        };
        chunk.defines().filter(|name| {
            (is_used(name) || is_spare(name) || !is_for_events(name, chunk))
                && !is_boilerplate(name)
        })
    });
    let needed = made_of(
        chunks
            .iter()
            .filter(|chunk| is_code(chunk))
            .flat_map(|chunk| words(&chunk.text))
            .chain(for_callers)
            .collect(),
    );

    let (mut rest, mut kept) = (Rest::default(), Vec::<&Chunk>::new());
    for (index, chunk) in chunks.iter().enumerate() {
        if let Some(pragma) =
            closing_pragma(chunk).filter(|_| first_event.is_some_and(|first| first < index))
        {
            rest.closing += &pragma;
            continue;
        }
        // The events may reach the macro through another header's, so it must last until their end.
        if first_event.is_some_and(|first| first < index) && is_last_use(chunks, index, &needed) {
            rest.closing += &format!("{}\n", chunk.text);
            continue;
        }
        let is_kept = match (&chunk.role, &chunk.tokens[..]) {
            (Role::Declaration, [keyword, name, _]) if keyword.is("struct") => {
                rest.declared.push(name.text.clone());
                false
            }
            (Role::Directive(name, file), _) if name == "include" => {
                let file = file.replace(' ', "");
                let is_implied = file == "<linux/tracepoint.h>" || file == "<trace/define_trace.h>";
                let path = if file.starts_with('"') && !file.starts_with("\"../") {
                    format!("./{}", file.trim_matches('"'))
                } else {
                    file.trim_matches(['<', '>', '"']).into()
                };
                rest.includes
                    .extend((!is_implied && chunk.conditions.is_empty()).then_some(path));
                !is_implied && !chunk.conditions.is_empty()
            }
            (Role::Directive(name, _), _) if is_conditional(name) => !chunk.conditions.is_empty(),
            (Role::Directive(name, text), _) if name == "define" || name == "undef" => words(text)
                .next()
                .is_some_and(|name| needed.contains(name) && !is_boilerplate(name)),
            (Role::Directive(..), _) => true,
            _ => is_code(chunk) || beside(chunk).is_some(),
        };
        if is_kept {
            let comment = index
                .checked_sub(1)
                .map(|before| &chunks[before])
                .filter(|before| {
                    before.role == Role::Comment && before.lines.end() + 1 == *chunk.lines.start()
                });
            let is_condition =
                matches!(&chunk.role, Role::Directive(name, _) if is_conditional(name));
            // The comments that open the file are carried over as Rust ones.
            kept.extend(comment.filter(|_| index > 2 && !is_condition));
            kept.push(chunk);
            drop_if_empty(&mut kept);
        }
    }
    // A generated header defines its guard first, so a test for the first reading needs another.
    let mut second_guard = None;
    for (index, chunk) in kept.iter().enumerate() {
        let follows_gap = index > 0 && kept[index - 1].lines.end() + 1 < *chunk.lines.start();
        let mut text = beside(chunk).unwrap_or(&chunk.text).clone();
        let tested = guard.filter(|name| match &chunk.role {
            Role::Directive(kind, test) => {
                kind.starts_with("if") && words(test).any(|it| it == *name)
            }
            _ => false,
        });
        if let Some(name) = tested {
            text = text.replace(name, second_guard.insert(format!("{name}_SEEN")));
        }
        rest.code += &format!("{}{text}\n", if follows_gap { "\n" } else { "" });
    }
    rest.code
        .extend(second_guard.map(|it| format!("#define {it}\n")));
    rest
}

/// Removes a conditional that has just ended, if it has nothing in it but its own guard.
fn drop_if_empty(kept: &mut Vec<&Chunk>) {
    let directive = |chunk: &Chunk| {
        if let Role::Directive(name, _) = &chunk.role {
            name.clone()
        } else {
            String::new()
        }
    };
    if kept.last().is_some_and(|last| directive(last) == "endif") {
        let is_guard = |chunk: &Chunk| {
            chunk.defines().is_some_and(|name| {
                chunk
                    .conditions
                    .last()
                    .is_some_and(|(_, condition)| condition == name)
                    && words(&chunk.text).count() == 2
            })
        };
        let start = kept[..kept.len() - 1]
            .iter()
            .rposition(|chunk| !directive(chunk).starts_with("el") && !is_guard(chunk));
        if let Some(start) = start.filter(|start| directive(kept[*start]).starts_with("if")) {
            kept.truncate(start);
        }
    }
}
