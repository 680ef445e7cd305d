// SPDX-License-Identifier: MIT OR Apache-2.0

//! From a definition's tokens to its model, reporting every mistake on the way.
//!
//! Views and enums go into a [`Scope`] first. Each event is then checked against it by a
//! [`Body`](body::Body), which turns its code into typed IR.

mod attributes;
mod body;
mod built_in;
mod constants;
mod drafts;
mod each;
mod enums;
mod event;
mod extends;
mod externs;
mod fields;
mod filled;
mod format;
mod functions;
mod header;
mod ignored;
mod items;
mod names;
mod params;
mod print;
mod printed;
mod provided;
mod raw;
mod record;
mod rust_body;
mod rust_types;
mod scope;
mod shared;
mod stack;
mod suspect;
mod text;
mod types;
mod variables;
mod views;
mod wording;

use std::collections::HashMap;
use std::rc::Rc;

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::{ParseStream, Parser};

use crate::diagnostic::{Checked, Diagnostic, Report, Rule};
use crate::model::own_rust::OwnRust;
use crate::model::System;
use crate::syntax::attrs::Attrs;
use crate::syntax::{check_nesting, name_of, Definition, Module};
use crate::Linux;
pub use names::Symbols;
use scope::Scope;
pub(crate) use shared::Home;

/// What checking a definition gives.
#[derive(Debug)]
pub struct Outcome {
    /// The model. After an error it lacks the parts at fault, and is good for an editor only.
    pub system: Option<System>,
    /// Every mistake found.
    pub diagnostics: Vec<Diagnostic>,
    pub(crate) in_rust: InRust,
}

impl Outcome {
    /// What it says in the driver's own Rust. It is internal to tpgen.
    #[doc(hidden)]
    pub fn own_rust(&self) -> &OwnRust {
        &self.in_rust.own
    }
}

/// What only the Rust side needs.
#[derive(Debug, Default)]
pub(crate) struct InRust {
    /// The module's own attributes and visibility, to put back.
    pub module_head: TokenStream,
    /// The shared module that defines each enum.
    pub homes: HashMap<String, Home>,
    pub own: OwnRust,
}

/// Whether C, the kernel or the language has a meaning for `name`.
pub fn is_reserved(name: &str) -> bool {
    names::is_c_keyword(name)
        || names::has_lower_case(name) && names::is_kernel_macro(name)
        || built_in::is_built_in(name)
}

/// Whether `name` is a type of the kernel's that needs no view. It is internal to tpgen.
#[doc(hidden)]
pub fn is_provided(name: &str) -> bool {
    provided::type_names().any(|provided| provided == name)
}

/// Checks a definition as Linux `linux` would have it.
pub fn check(definition: Definition, linux: Linux) -> Outcome {
    check_as(definition, linux, false)
}

/// Checks a `#[trace_shared]` module, as a system with no events. It is internal to tpgen.
#[doc(hidden)]
pub fn check_shared(definition: Definition, linux: Linux) -> Outcome {
    check_as(definition, linux, true)
}

fn check_as(definition: Definition, linux: Linux, is_shared: bool) -> Outcome {
    let report = Report::default();
    let (system, in_rust) = check_module(definition, linux, is_shared, &report)
        .ok()
        .unzip();
    let mut diagnostics = report.finish();
    if let Some(system) = &system {
        let is_whole = !diagnostics.iter().any(Diagnostic::is_error);
        diagnostics.extend(names::clashes_within(system, is_whole));
    }
    Outcome {
        system,
        diagnostics,
        in_rust: in_rust.unwrap_or_default(),
    }
}

fn check_module(
    definition: Definition,
    linux: Linux,
    is_shared: bool,
    report: &Report,
) -> Checked<(System, InRust)> {
    let mut module = Module::split(definition.module, report)?;
    check_nesting(definition.arguments.clone(), report)?;
    check_nesting(module.head.clone(), report)?;
    let head = |input: ParseStream| {
        Ok((
            syn::Attribute::parse_outer(input)?,
            input.parse::<syn::Visibility>()?,
        ))
    };
    let (attributes, visibility) =
        report.parsed(head.parse2(module.head), "write `pub mod name { … }`")?;

    // Any other attribute on the module is for rustc.
    let attributes = ignored::on_module(attributes, report);
    let mut attrs = Attrs::new(&attributes, report);
    let allowed = attrs.allowed();
    report
        .allows_odd_names
        .set(allowed.contains(&Rule::ReservedName));
    let (mut arguments, mut includes) = (definition.arguments, Vec::new());
    if is_shared {
        includes = shared::includes(std::mem::take(&mut arguments), report)?;
        module.items = shared::shareable(module.items, report)?;
    }
    let mut notes = Vec::new();
    let (mut system, rust_path) = header::check(
        &module.name,
        arguments,
        attrs.docs(),
        linux,
        &mut notes,
        report,
    );
    system.includes.extend(includes);
    let mut scope = Scope::new(report, linux, &system.identifier(), allowed);
    let items = shared::merged(module.items, &mut scope, &mut system)?;
    let item_names = items.iter().filter_map(|item| each::declared_name(item));
    let item_names = item_names.map(name_of).collect();
    items::check(items, &mut scope, &mut system);
    notes.extend(scope.notes.take());
    system
        .views
        .constants
        .extend(notes.into_iter().map(Rc::new));
    extends::check(&system, &item_names, report);
    system.changes_at = scope.versions_named.take();
    let in_rust = InRust {
        module_head: quote!(#[allow(unknown_lints)] #(#attributes)* #visibility),
        homes: scope.homes,
        own: OwnRust {
            path: rust_path,
            ..scope.own_rust.into_inner()
        },
    };
    Ok((system, in_rust))
}
