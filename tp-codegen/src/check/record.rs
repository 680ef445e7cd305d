// SPDX-License-Identifier: MIT OR Apache-2.0

//! An event's body as a whole: its statements, its `Entry`, and the record that they add up to.

use std::collections::HashSet;

use syn::{Expr, Ident, ItemFn};

use super::body::Body;
use super::fields::Draft;
use super::params::WrittenParam;
use super::scope::{Namespace, Scope};
use super::value::Value;
use crate::diagnostic::{suggest, Checked, Report, Rule};
use crate::layout::{compact_key, Layout, Target};
use crate::model::probe::{self, Op, Probe, Source, Stmt};
use crate::model::{Field, Type};
use crate::syntax::attrs::{FormatCall, RECORD_OPTIONS};
use crate::syntax::name_of;
use crate::Linux;

/// A 4 KiB sub-buffer, less its header, the event's header, a time stamp, and what the common
/// header grows by on PREEMPT_RT.
const MAX_RECORD_SIZE: u32 = 4096 - 16 - 8 - 8 - 8;
/// What perf took before it was raised to 8 KiB, less its size word and the same growth.
const OLD_PERF_MAX_SIZE: u32 = 2048 - 4 - 8;
const MAX_FIELDS: usize = 512;

pub(super) struct RecordOptions {
    pub compact: bool,
    pub zero_padding: bool,
}

impl RecordOptions {
    pub fn new(call: Option<&FormatCall>, report: &Report) -> Self {
        let options = call.map_or(&[][..], |call| &call.options);
        for option in options
            .iter()
            .filter(|option| !RECORD_OPTIONS.iter().any(|name| *option == name))
        {
            let help = suggest(
                &name_of(option),
                RECORD_OPTIONS,
                "the options are `compact` and `zero_padding`; a format goes in double quotes",
            );
            report.add(
                Rule::Syntax,
                option,
                format!("there is no option `{option}`"),
                help,
            );
        }
        let [compact, zero_padding] =
            RECORD_OPTIONS.map(|name| options.iter().any(|option| option == name));
        RecordOptions {
            compact,
            zero_padding,
        }
    }
}

/// The fields as written, and the code around them. With no `Entry`, each parameter is a field.
pub(super) fn check(
    function: &ItemFn,
    params: &[WrittenParam],
    body: &mut Body,
) -> (Vec<Draft>, Probe) {
    let (entry, statements) = match function.block.stmts.split_last() {
        Some((syn::Stmt::Expr(Expr::Struct(entry), _), before)) => (Some(entry), before),
        _ => (None, &function.block.stmts[..]),
    };
    let mut probe = Probe::default();
    let mut failure = None;
    for stmt in statements {
        let checked = match stmt {
            syn::Stmt::Local(local) => body.top_let(local),
            other => body.statement(other),
        };
        checked.map_or_else(
            |reported| failure = Some(reported),
            |stmts| probe.before.extend(stmts),
        );
    }
    let drafts = match entry {
        Some(entry) => entry_fields(entry, &function.sig.ident, &mut probe, body),
        None if statements.is_empty() => params
            .iter()
            .flat_map(|param| body.param_fields(param))
            .collect(),
        None => {
            let (at, help) = (
                &function.sig.ident,
                "end it with `Entry { … }`, or leave it empty to record every parameter",
            );
            body.unknown_record = Some(failure.unwrap_or_else(|| {
                body.scope
                    .report
                    .add(Rule::Syntax, at, "this body has no `Entry`", help)
            }));
            Vec::new()
        }
    };
    probe.locals = std::mem::take(&mut body.locals);
    (drafts, probe)
}

fn entry_fields(
    entry: &syn::ExprStruct,
    class: &Ident,
    probe: &mut Probe,
    body: &mut Body,
) -> Vec<Draft> {
    let report = body.scope.report;
    if !entry.path.is_ident("Entry") {
        report.add(
            Rule::Syntax,
            &entry.path,
            "a record is written `Entry { … }`",
            "rename it to `Entry`",
        );
    }
    if entry.fields.len() > MAX_FIELDS {
        body.unknown_record = Some(report.add(
            Rule::Limit,
            &entry.path,
            format!("a record has at most {MAX_FIELDS} fields"),
            "use an array",
        ));
        return Vec::new();
    }
    let drafts: Vec<Draft> = entry
        .fields
        .iter()
        .filter_map(|field| body.entry_field(field))
        .collect();
    let left_to_helper = drafts.iter().find(|draft| match &draft.field {
        Ok(Some(field)) => matches!(field.source, Source::Elsewhere | Source::Declared(_)),
        _ => false,
    });
    match (&entry.rest, left_to_helper) {
        (Some(rest), _) => probe.filler = filler(rest, class, body).ok(),
        (None, Some(draft)) => {
            let message = format!(
                "nothing fills `{}`, so it would hold old buffer contents",
                draft.name
            );
            report.add(
                Rule::Unassigned,
                draft.place,
                message,
                "end `Entry` with `..unsafe { helper(entry) }`",
            );
        }
        (None, None) => {}
    }
    drafts
}

/// The `..unsafe { helper(…, entry) }` that assigns the `filled` fields.
fn filler(rest: &Expr, class: &Ident, body: &mut Body) -> Checked<probe::Expr> {
    let stmts = body.scoped(|body| {
        body.bindings.push((
            "entry".into(),
            Ok(Value::new(Type::Entry.by_ref(true), [Op::Entry.of([])])),
        ));
        body.statement(&syn::Stmt::Expr(rest.clone(), None))
    })?;
    match &stmts[..] {
        [Stmt::Run(code @ probe::Expr { op: Op::Raw(_), .. })] => Ok(code.clone()),
        [Stmt::Run(
            call @ probe::Expr {
                op: Op::Call(helper),
                operands,
            },
        )] if operands.iter().any(|operand| operand.op == Op::Entry) => {
            body.scope.claim(
                Namespace::EntryHelper,
                helper,
                &format!("`{}`", name_of(class)),
                class,
            )?;
            Ok(call.clone())
        }
        _ => body.fail(
            Rule::Unassigned,
            rest,
            "this is not handed the entry, so it cannot fill it",
            "write `..unsafe { helper(entry) }`",
        ),
    }
}

/// The fields in record order, if they are distinct and fit.
pub(super) fn in_order(
    drafts: &[Draft],
    compact: bool,
    class: &Ident,
    scope: &Scope,
) -> Vec<Field> {
    let mut names = HashSet::new();
    let mut fields: Vec<Field> = Vec::new();
    let mut first_appended = None;
    for draft in drafts {
        let Ok(Some(field)) = &draft.field else {
            continue;
        };
        if !names.insert(&field.name) {
            scope.report.add(
                Rule::DuplicateName,
                draft.place,
                format!("there are two fields `{}`", field.name),
                "rename one",
            );
            continue;
        }
        if draft.options.appended {
            first_appended.get_or_insert(fields.len());
        }
        fields.push(field.clone());
    }
    if compact {
        let movable = first_appended.unwrap_or(fields.len());
        fields[..movable].sort_by_key(compact_key);
    }
    let limit = if scope.linux >= Linux::PERF_TAKES_8K {
        MAX_RECORD_SIZE
    } else {
        OLD_PERF_MAX_SIZE
    };
    let size = Target::ABIS
        .map(|target| Layout::new(&fields, target).max_size)
        .into_iter()
        .max()
        .unwrap_or(0);
    if size > limit {
        let message = format!(
            "this record can take {size} bytes, and Linux {} may drop one of more than {limit}",
            scope.linux
        );
        scope.report.add(
            Rule::RecordSize,
            class,
            message,
            "lower a `#[max]`, shorten an array, or split the event",
        );
    }
    fields
}

pub(super) fn warn_unprinted(drafts: &[Draft], printed: &HashSet<String>, report: &Report) {
    let is_unprinted = |draft: &&Draft| {
        matches!(draft.field, Ok(Some(_)))
            && !printed.contains(&draft.name)
            && !draft.options.allowed.contains(&Rule::UnprintedField)
    };
    for draft in drafts.iter().filter(is_unprinted) {
        let message = format!("`{}` is recorded but never printed", draft.name);
        report.add(
            Rule::UnprintedField,
            draft.place,
            message,
            "print it, or mark it `#[allow(unprinted_field)]` if it is for filters and programs",
        );
    }
}
