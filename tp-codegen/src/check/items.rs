// SPDX-License-Identifier: MIT OR Apache-2.0

//! Sorts a module's items by kind, and checks them in the order in which they depend on each other.

use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::parse::Parse;

use super::scope::Scope;
use super::{constants, enums, event, externs, raw, views};
use crate::diagnostic::{Checked, Rule};
use crate::model::System;
use crate::syntax::{check_nesting, is_ident, name_of};

const KINDS: [&str; 8] = [
    "use", "extern", "fn", "type", "const", "enum", "struct", "union",
];

pub(super) fn check(items: Vec<Vec<TokenTree>>, scope: &mut Scope, system: &mut System) {
    let mut sorted: [Vec<Vec<TokenTree>>; 8] = Default::default();
    for item in items {
        let kind = item
            .iter()
            .find_map(|token| KINDS.iter().position(|kind| is_ident(token, kind)));
        match kind {
            Some(_) if declared_name(&item).is_some_and(|name| name == "_") => {
                let follows_events = sorted
                    .iter()
                    .zip(KINDS)
                    .any(|(items, kind)| kind == "fn" && !items.is_empty());
                let blocks = if follows_events {
                    &mut system.epilogue
                } else {
                    &mut system.prologue
                };
                each(vec![item], scope, |item, scope| {
                    raw::item(&item, scope.report).map(|code| blocks.push(code))
                });
            }
            Some(kind) => sorted[kind].push(item),
            None => {
                scope.report.add(
                    Rule::Syntax,
                    &TokenStream::from_iter(item),
                    "a trace system cannot hold this item",
                    "it holds events, views, enums, constants and `unsafe extern \"C\"`; move the \
                     rest out of the module",
                );
            }
        }
    }
    // A `use` is there for readers and editors: the language's types are built in.
    let [_, extern_blocks, functions, aliases, consts, enum_items, structs, unions] = sorted;

    each(aliases, scope, |item, scope| {
        views::typedef(&item, scope, &mut system.views)
    });
    each(consts, scope, |item, scope| {
        constants::declare(&item, scope, &mut system.views)
    });
    each(enum_items, scope, |item, scope| {
        enums::declare(&item, scope).map(|declared| system.enums.extend(declared))
    });
    let mut declared = Vec::new();
    each([structs, unions].concat(), scope, |item, scope| {
        views::declare(item, scope).map(|view| declared.extend(view))
    });
    for view in declared {
        views::define(view, scope, &mut system.views);
    }
    for block in extern_blocks {
        externs::declare_block(block, scope, &mut system.views);
    }
    each(functions, scope, |item, scope| {
        event::check(&item, scope, system)
    });
}

/// Parses and checks one item at a time, so that only one syntax tree is alive.
pub(super) fn each<T: Parse>(
    items: Vec<Vec<TokenTree>>,
    scope: &mut Scope,
    mut check: impl FnMut(T, &mut Scope) -> Checked<()>,
) {
    for item in items {
        let name = declared_name(&item).cloned();
        let tokens = TokenStream::from_iter(item);
        let result = check_nesting(tokens.clone(), scope.report)
            .and_then(|()| {
                scope.report.parsed(
                    syn::parse2(tokens),
                    "a definition is written in Rust's syntax",
                )
            })
            .and_then(|parsed| check(parsed, scope));
        if let (Err(reported), Some(name)) = (result, name) {
            scope.broken.insert(name_of(&name), reported);
        }
    }
}

fn declared_name(item: &[TokenTree]) -> Option<&Ident> {
    item.windows(2).find_map(|pair| match pair {
        [keyword, TokenTree::Ident(name)]
            if KINDS
                .iter()
                .chain(&["static"])
                .any(|kind| is_ident(keyword, kind)) =>
        {
            Some(name)
        }
        _ => None,
    })
}
