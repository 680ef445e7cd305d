// SPDX-License-Identifier: MIT OR Apache-2.0

//! Removes the variables that a person writing the C would not have.

use std::collections::HashMap;

use crate::model::probe::{Op, Source, Stmt};
use crate::model::{Class, FieldType};

/// Drops unread locals, and assigns a local that only fills one field straight to that field.
pub(super) fn tidy(class: &mut Class) {
    let mut has_raw_c = false;
    class.walk_probe(&mut |op| has_raw_c |= matches!(op, Op::Raw(_)));
    if has_raw_c {
        // Raw C may name any local.
        return;
    }
    let mut reads = count_reads(class);
    while class
        .probe
        .locals
        .iter()
        .any(|local| !reads.contains_key(&local.name))
    {
        class
            .probe
            .locals
            .retain(|local| reads.contains_key(&local.name));
        class.probe.before = without_unread(std::mem::take(&mut class.probe.before), &reads);
        reads = count_reads(class);
    }
    for field in &mut class.fields {
        let Source::Value(value) = &field.source else {
            continue;
        };
        let Op::Local(name) = &value.op else { continue };
        if reads[name] == 1 && matches!(field.ty, FieldType::Scalar(_)) {
            retarget(
                &mut class.probe.before,
                &value.op,
                &Op::Field(field.name.clone()),
            );
            class.probe.locals.retain(|local| local.name != *name);
            field.source = Source::Elsewhere;
        }
    }
}

fn count_reads(class: &Class) -> HashMap<String, i32> {
    fn discount_writes(stmts: &[Stmt], counts: &mut HashMap<String, i32>) {
        for stmt in stmts {
            match stmt {
                Stmt::Assign(place, _) => {
                    if let Op::Local(name) = &place.op {
                        *counts.entry(name.clone()).or_default() -= 1;
                    }
                }
                Stmt::If(_, then, otherwise) => [then, otherwise]
                    .iter()
                    .for_each(|branch| discount_writes(branch, counts)),
                Stmt::Run(_) => {}
            }
        }
    }
    let mut counts = HashMap::new();
    class.walk_probe(&mut |op| {
        if let Op::Local(name) = op {
            *counts.entry(name.clone()).or_default() += 1;
        }
    });
    discount_writes(&class.probe.before, &mut counts);
    counts.retain(|_, count| *count > 0);
    counts
}

fn without_unread(stmts: Vec<Stmt>, reads: &HashMap<String, i32>) -> Vec<Stmt> {
    let is_unread = |op: &Op| matches!(op, Op::Local(name) if !reads.contains_key(name));
    let keep = |stmt| match stmt {
        Stmt::Assign(place, value) if is_unread(&place.op) => {
            value.has_call().then_some(Stmt::Run(value))
        }
        Stmt::If(condition, then, otherwise) => match (
            without_unread(then, reads),
            without_unread(otherwise, reads),
        ) {
            (then, otherwise) if then.is_empty() && otherwise.is_empty() => {
                condition.has_call().then_some(Stmt::Run(condition))
            }
            (then, otherwise) => Some(Stmt::If(condition, then, otherwise)),
        },
        other => Some(other),
    };
    stmts.into_iter().filter_map(keep).collect()
}

fn retarget(stmts: &mut [Stmt], from: &Op, to: &Op) {
    for stmt in stmts {
        match stmt {
            Stmt::Assign(place, _) if place.op == *from => place.op = to.clone(),
            Stmt::If(_, then, otherwise) => [then, otherwise]
                .into_iter()
                .for_each(|branch| retarget(branch, from, to)),
            _ => {}
        }
    }
}
