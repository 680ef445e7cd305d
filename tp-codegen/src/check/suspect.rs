// SPDX-License-Identifier: MIT OR Apache-2.0

//! What an author has vouched for, and [`rules::probe`] finds wrong all the same.

use std::collections::HashMap;

use syn::Ident;

use super::scope::Scope;
use crate::diagnostic::Rule;
use crate::ir::{Compute, Program};
use crate::model::{Field, FieldType, Type};
use crate::rules::probe::{Doubts, Fault, Probe, Room, Slot};

pub(super) fn check(program: &Program, fields: &[Field], at: &Ident, scope: &Scope) {
    let is_vouched_for = |id| {
        matches!(program[id].compute, Compute::Call(..))
            || matches!(program[id].ty, Type::Raw { .. })
    };
    if !program.ids().any(is_vouched_for) {
        return;
    }
    let probe = Probe {
        program,
        fields: &Vec::from_iter(fields.iter().map(slot)),
        notes: &HashMap::new(),
        given: &[],
        trusts_references: true,
        linux: scope.linux,
    };
    for mistake in probe.mistakes(&Doubts::default()) {
        let help = match mistake.kind {
            Fault::Hazard { .. } => "have the caller do that, and pass the value",
            Fault::Follows { .. } => "test it here too, or remove the test that is never true",
            _ => "give the field a slice or a string, which tpgen bounds and pads",
        };
        scope
            .report
            .add(Rule::SuspectProbe, at, mistake.message, help);
    }
}

/// The generator sizes and fills a dynamic field, so the rules need not know its length.
fn slot(field: &Field) -> Slot {
    // A `long` has no one size.
    let element = field.ty.element().storage().width;
    let size = Some(element.bytes(4)).filter(|size| *size == element.bytes(8));
    Slot {
        name: field.name.clone(),
        member: field.name.clone(),
        type_name: String::new(),
        room: match (&field.ty, field.ty.array_len()) {
            (FieldType::Scalar(_), _) => Room::Value { ty: None, size },
            (_, len) => Room::Array {
                size: size.zip(len).and_then(|(size, len)| size.checked_mul(len)),
                len,
                element: None,
            },
        },
        sizing: Vec::new(),
        is_printed_as_text: false,
        is_named_unseen: false,
    }
}
