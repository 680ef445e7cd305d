// SPDX-License-Identifier: MIT OR Apache-2.0
//! Finds a function that a probe must not call in an inline helper.

use clang::{Entity, EntityKind, EntityVisitResult};
use tp_codegen::rules::probe::hazard;

/// How many helpers deep a call is looked for.
const DEEPEST: usize = 3;

/// A name with a [`hazard`] that the function's body calls, or the body of one that it calls.
pub(super) fn in_function(function: Entity, depth: usize) -> Option<String> {
    let is_wanted = function.get_kind() == EntityKind::FunctionDecl && depth < DEEPEST;
    let body = function
        .get_definition()
        .filter(|_| is_wanted)?
        .get_children()
        .pop()?;
    // Most of them are macros, which only the text shows.
    let range = body.get_range()?;
    let [start, end] =
        [range.get_start(), range.get_end()].map(|place| place.get_expansion_location());
    let tokens = super::tokens::tokenize(&super::source(start.file?, start.offset..end.offset)?);
    let mut calls = tokens.windows(2).filter(|pair| pair[1].is("("));
    let mut found = calls
        .find(|pair| hazard(&pair[0].text).is_some())
        .map(|pair| pair[0].text.clone());
    body.visit_children(|child, _| {
        if found.is_none() && child.get_kind() == EntityKind::CallExpr {
            found = child
                .get_reference()
                .and_then(|callee| in_function(callee, depth + 1));
        }
        EntityVisitResult::Recurse
    });
    found
}
