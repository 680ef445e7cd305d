// SPDX-License-Identifier: MIT OR Apache-2.0
//! The header's own functions that its probes call, which `check` follows into.

use std::collections::BTreeSet;

use super::{Chunk, Param, Role, Text, Tracepoint};
use crate::c::statements;
use crate::c::tokens::{group_len, split_list, words, Class, Token};

/// What a function goes by among the tracepoints, one of which may have its name.
pub(crate) fn key_of(function: &str) -> String {
    format!("{function}()")
}

/// Each is a tracepoint with no record and no event, so that it has facts as a probe does.
pub(super) fn called_by(tracepoints: &[Tracepoint], text: &Text) -> Vec<Tracepoint> {
    let all = Vec::from_iter(
        text.chunks
            .iter()
            .filter_map(|it| Some((function(it)?, it))),
    );
    let in_probes = tracepoints.iter().flat_map(|it| {
        let sizes = it.fields.iter().flat_map(|field| words(&field.declaration));
        sizes.chain(it.assign.iter().flatten().map(|token| &*token.text))
    });
    let mut called = BTreeSet::from_iter(in_probes.map(key_of));
    // C defines a function before those that call it.
    for (function, chunk) in all.iter().rev() {
        if called.contains(&function.name) {
            called.extend(chunk.tokens.iter().map(|token| key_of(&token.text)));
        }
    }
    // Of two under an `#if`, the text does not say which is compiled.
    called.retain(|name| all.iter().filter(|it| it.0.name == *name).count() == 1);
    let all = all.into_iter().map(|(function, _)| function);
    all.filter(|it| called.contains(&it.name)).collect()
}

fn function(chunk: &Chunk) -> Option<Tracepoint> {
    let is_plain = chunk.tokens.iter().all(|it| it.class != Class::Directive);
    if chunk.role != Role::Declaration || !is_plain || !chunk.text.ends_with('}') {
        return None;
    }
    let tokens = chunk.tokens.iter().filter(|it| it.class != Class::Comment);
    let tokens = Vec::from_iter(tokens.cloned());
    let open = tokens.iter().position(|token| token.is("("))?;
    let (list, body) = tokens[open..].split_at_checked(group_len(&tokens[open..]))?;
    let ([_, list @ .., _], [brace, body @ .., _]) = (list, body) else {
        return None;
    };
    let list = split_list(list).into_iter();
    let params = list.filter(|it| !matches!(it, [only] if only.is("void")));
    Some(Tracepoint {
        name: key_of(&tokens[..open].last().filter(|_| brace.is("{"))?.text),
        params: params.map(param).collect::<Option<_>>()?,
        statements: statements(body),
        ..Tracepoint::default()
    })
}

fn param(declaration: &[Token]) -> Option<Param> {
    let name = declaration.last().filter(|it| it.class == Class::Word)?;
    Some(Param {
        name: name.text.clone(),
        declaration: declaration.to_vec(),
        perf: None,
        passed: name.text.clone(),
    })
}
