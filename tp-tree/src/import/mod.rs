// SPDX-License-Identifier: MIT OR Apache-2.0
//! `tpgen import`: a hand-written header as definitions.
//!
//! Each probe and each format is lowered to the typed IR and written as Rust. One that the IR
//! cannot say, or that the checker then refuses, stays as raw C.

mod comments;
mod extension;
mod function;
mod module;
mod raw;
mod rest;
mod signature;

use std::collections::BTreeSet;
use std::path::Path;

use tp_codegen::model::System;
use tp_codegen::{Definition, Diagnostic, Linux, Rule};

use crate::c::tokens::words;
use crate::handwritten::{Found, Handwritten, Role, Tracepoint};
use crate::lowering::Tables;
use crate::rust::Items;
use crate::{Error, Tree};
use function::Function;
use rest::Rest;

/// What [`import`] gives.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Imported {
    /// A Rust file.
    pub text: String,
    /// Each event and bare tracepoint, with why it needs raw C, if it does.
    pub events: Vec<(String, Option<String>)>,
    /// The lines of the header's own types, functions and macros that were kept as C.
    pub other_c_lines: usize,
    /// The lines of `#if`s that are resolved as this tree's configuration has them.
    pub resolved_conditions: Vec<usize>,
    /// Each field, as `class.field`, that is now zero where the header leaves old buffer contents.
    pub zeroed_fields: Vec<String>,
    /// The C expressions that are numbers now, as this tree's configuration has them.
    pub resolved_constants: BTreeSet<String>,
    /// How many strings and lists have got a `#[max]`.
    pub bounded_fields: usize,
}

/// Imports `header`. `within` is the C file that has its types, if it does not include them and
/// is not instantiated yet.
pub fn import(header: &Path, within: Option<&Path>, tree: &Tree) -> Result<Imported, Error> {
    import_events(header, &[], within, tree)
}

/// As [`import`]. If `names` has events or classes, the definition takes over only those, and
/// extends the header.
pub fn import_events(
    path: &Path,
    names: &[String],
    within: Option<&Path>,
    tree: &Tree,
) -> Result<Imported, Error> {
    let header = read(path, within, tree)?;
    let imported = match names {
        [] => whole(&header, tree.linux),
        _ => extension::taking_over(&header, names, tree.linux),
    };
    imported.map_err(|why| Error::Input(format!("{}: {why}", path.display())))
}

fn read(path: &Path, within: Option<&Path>, tree: &Tree) -> Result<Handwritten, Error> {
    let found = Found::new(path, tree)?;
    // A header that any file can include gives a definition that stands alone.
    let alone = (within.is_none() && found.is_public()).then(|| found.read_alone());
    let mut header = match (within, alone.flatten()) {
        (Some(within), _) => found.read_within(within)?,
        (_, Some(alone)) => alone,
        _ => {
            let (built, others) = found.instances(None)?;
            found.read_in(&[built, others].concat())?
        }
    };
    header.fault.take().map_or(Ok(header), Err)
}

/// A definition, while its events are added.
struct Draft<'a> {
    header: &'a Handwritten,
    linux: Linux,
    /// The classes and events that it takes over, if it extends the header.
    takes_over: Option<Vec<String>>,
    rest: Rest,
    items: Items,
    tables: Tables,
    functions: Vec<String>,
    /// The trace macros that stay as C, each group with the reason.
    kept: Vec<(String, String)>,
    imported: Imported,
}

fn whole(header: &Handwritten, linux: Linux) -> Result<Imported, String> {
    let is_writable = |word: &&str| word.ends_with("_WRITABLE") && word.starts_with("DE");
    if let Some(word) = words(&header.text.source).find(is_writable) {
        return Err(format!(
            "the language has nothing for `{word}`, which lets BPF write to an argument"
        ));
    }
    if header.tracepoints.is_empty() && header.unread.is_empty() {
        return Err("it defines no tracepoint in this configuration".into());
    }
    if let Some(class) = header
        .lone_classes
        .iter()
        .find(|it| precedes_include(header, it))
    {
        return Err(format!(
            "the class `{}` gets its events from a file that the header includes after it, and a \
             generated header has its includes first",
            class.name
        ));
    }
    let mut draft = Draft::new(header, linux, None);
    for tracepoint in &header.tracepoints {
        if let Err(why) = draft.add(tracepoint) {
            let events = tracepoint.events.iter();
            let events = events.map(|event| (event.name.clone(), Some(why.clone())));
            draft.imported.events.extend(events);
            draft.kept.push((why, raw::whole(header, tracepoint)));
        }
    }
    for class in &header.lone_classes {
        let why = "a class with no event in this header".into();
        draft.kept.push((why, class.as_c.concat()));
    }
    for unread in &header.unread {
        let event = unread
            .event
            .clone()
            .map(|name| (name, Some(unread.why.clone())));
        draft.imported.events.extend(event);
        draft.kept.push((unread.why.clone(), unread.as_c.clone()));
    }
    draft.imported.resolved_conditions = comments::resolved_conditions(header);
    draft.finish()
}

fn precedes_include(header: &Handwritten, class: &Tracepoint) -> bool {
    let chunks = header.text.chunks.iter();
    let mut after = chunks.skip(class.chunk.unwrap_or(usize::MAX));
    after.any(|chunk| {
        matches!(&chunk.role, Role::Directive(name, file) if name == "include" && !file.contains("define_trace"))
    })
}

impl<'a> Draft<'a> {
    fn new(header: &'a Handwritten, linux: Linux, takes_over: Option<Vec<String>>) -> Self {
        Draft {
            header,
            linux,
            rest: takes_over
                .as_ref()
                .map_or_else(|| rest::rest(header), |_| Rest::default()),
            tables: Tables::new(header, takes_over.is_some()),
            takes_over,
            items: Items::default(),
            functions: Vec::new(),
            kept: Vec::new(),
            imported: Imported::default(),
        }
    }

    fn add(&mut self, tracepoint: &Tracepoint) -> Result<(), String> {
        tracepoint.obstacle.clone().map_or(Ok(()), Err)?;
        let (function, needs) = Function::best(self, tracepoint)?;
        let own_helper = needs
            .externs
            .called()
            .find(|it| self.rest.defines_function(it));
        let own_helper = own_helper.map(|name| format!("the header's own `{name}`"));
        for (index, event) in tracepoint.events.iter().enumerate() {
            let why = function.why_raw(index).or(own_helper.as_ref());
            self.imported
                .events
                .push((event.name.clone(), why.cloned()));
        }
        let zeroed = function.zeroed().iter();
        let zeroed = zeroed.map(|field| format!("{}.{field}", tracepoint.name));
        self.imported.zeroed_fields.extend(zeroed);
        (self.imported.resolved_constants).extend(function.resolved_constants().cloned());
        self.imported.bounded_fields += function.bounded();
        self.functions.push(function.write(&mut self.items).text);
        self.tables = function.tables;
        Ok(())
    }
}

fn checked(text: &str, linux: Linux) -> (Option<System>, Vec<Diagnostic>) {
    let found = text
        .parse()
        .map(Definition::find_all)
        .unwrap_or_default()
        .pop();
    let Some(definition) = found else {
        let place = proc_macro2::Span::call_site().into();
        let message = "this cannot be written in Rust";
        return (
            None,
            vec![Diagnostic::new(Rule::Syntax, place, message, "")],
        );
    };
    let outcome = tp_codegen::check(definition, linux);
    (outcome.system, outcome.diagnostics)
}
