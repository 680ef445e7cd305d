// SPDX-License-Identifier: MIT OR Apache-2.0

//! Mistakes in a probe's use of single elements.

use std::collections::BTreeSet;

use super::bounds::{most, most_of_index, Most};
use super::values::{Known, Values};
use super::{Fault, Room};
use crate::ir::{Compute, Id, Place};
use crate::model::Type;
use crate::rules::Mistake;
use crate::Rule;

type Found = Option<Mistake<Fault>>;

fn len_of(values: &Values, field: usize) -> Option<i128> {
    match values.probe.fields[field].room {
        Room::Array { len, .. } => len.map(i128::from),
        _ => None,
    }
}

/// The array of the record that `place` is an element of, and its index.
pub(super) fn in_record(values: &Values, place: &Place) -> Option<(usize, Id)> {
    let Place::Element(list, index) = place else {
        return None;
    };
    let mut start = *list;
    // A cast gives the elements another size.
    while let Compute::Copy(inner) = values[start].compute {
        start = inner;
    }
    let field = values
        .field_at(start)
        .filter(|_| values.bare(start) == start)?;
    len_of(values, field).map(|_| (field, *index))
}

pub(super) fn index(values: &Values, field: usize, index: Id, known: &[Known]) -> Found {
    let (name, len) = (&values.probe.fields[field].name, len_of(values, field)?);
    let constant = values.constant(index);
    let message = match (constant, most_of_index(values, index, known)) {
        (_, Most::Limited) => return None,
        (_, Most::Known(last)) if last < len => return None,
        // With no test of it, it is most often an id that its type or its owner keeps small.
        (None, _) if most(values, index, known) == most(values, index, &[]) => return None,
        // Each later round of a loop would say it again.
        (Some(_), _) => format!("this writes past the {len} elements of `{name}`"),
        _ => format!(
            "nothing here holds `{}` to the {len} elements of `{name}`",
            values.text(index)
        ),
    };
    let is_certain = constant.is_some();
    Some(Mistake::new(
        Rule::Unbounded,
        Fault::Index { field, is_certain },
        message,
    ))
}

/// Text ends at its NUL, so its array need not be full.
pub(super) fn gap(values: &Values, field: usize, written: &BTreeSet<i128>) -> Found {
    let slot = &values.probe.fields[field];
    let index = (0..len_of(values, field)?).find(|it| !written.contains(it))?;
    let message = format!(
        "`{}[{index}]` is not always assigned, so the record holds old buffer contents",
        slot.name
    );
    (!slot.is_printed_as_text && !slot.is_named_unseen)
        .then(|| Mistake::new(Rule::Unassigned, Fault::Gap(field), message))
}

/// A load of an element that its member lacks.
pub(super) fn past_the_end(values: &Values, place: &Place) -> Found {
    let Place::Element(list, index) = place else {
        return None;
    };
    let array = |id: Id| match &values[id].ty {
        Type::Ref { target, .. } => match &**target {
            Type::Array(element, len) => Some((element, *len)),
            _ => None,
        },
        _ => None,
    };
    let own = values.bare(*list);
    let Compute::First(Place::Member { path, .. }) = &values[own].compute else {
        return None;
    };
    let ((element, len), (read, _)) = (array(own)?, array(*list)?);
    // An array of one at a struct's end stands for more.
    (element == read && len > 1 && values.constant(*index)? >= len.into()).then(|| {
        let message = format!("this reads past the {len} elements of `{path}`");
        Mistake::new(Rule::Unbounded, Fault::PastTheEnd(path.clone()), message)
    })
}
