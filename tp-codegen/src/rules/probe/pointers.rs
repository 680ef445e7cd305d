// SPDX-License-Identifier: MIT OR Apache-2.0

//! Pointers that a probe follows, though its own tests show that they may be NULL or an error.

use std::collections::BTreeSet;

use super::copies::is_copy;
use super::values::{Known, Likeness, Values};
use crate::ir::{Compute, Id, Place};
use crate::model::probe::BinaryOp;
use crate::model::Type;

/// What a pointer may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Instead {
    Null,
    Error,
}

/// What is read through a pointer.
#[derive(Clone, Debug, PartialEq)]
pub enum Read {
    Member(String),
    Pointee,
    /// It is the source of a copy.
    Copied,
}

/// The pointers that some code tests.
#[derive(Clone, Default)]
pub struct Doubts {
    all: BTreeSet<(Likeness, Instead)>,
    /// Those that are members. What one event's callers pass says nothing of another's.
    of_members: BTreeSet<(Likeness, Instead)>,
}

impl Doubts {
    pub(super) fn of(values: &Values) -> Doubts {
        let mut doubts = Doubts::default();
        for id in values.probe.program.ids() {
            let (pointer, instead) = match values[id].compute {
                Compute::IsNull(pointer) => (pointer, Instead::Null),
                Compute::Binary(BinaryOp::Eq | BinaryOp::Ne, pointer, zero)
                    if values.constant(zero) == Some(0) =>
                {
                    (pointer, Instead::Null)
                }
                Compute::IsErr(pointer) | Compute::ErrOf(pointer) => (pointer, Instead::Error),
                _ => continue,
            };
            let node = &values[values.bare(pointer)];
            let is_raw = matches!(node.ty, Type::Raw { .. });
            if is_raw || !(node.ty.is_scalar() || values.probe.trusts_references) {
                let doubt = (values.likeness(pointer), instead);
                doubts.all.insert(doubt);
                if matches!(node.compute, Compute::Load(_) | Compute::LoadOnce(_)) {
                    doubts.of_members.insert(doubt);
                }
            }
        }
        doubts
    }

    /// Adds what another probe doubts of the members of its arguments.
    pub fn share(&mut self, other: &Doubts) {
        self.all.extend(&other.of_members);
        self.of_members.extend(&other.of_members);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Whether a test is about one of them.
    pub(super) fn are_tested_by(&self, values: &Values, test: Id) -> bool {
        let known = [true, false]
            .into_iter()
            .flat_map(|holds| values.implied(test, holds));
        let mut cleared = known.flat_map(|it| cleared(values, it));
        !self.is_empty() && cleared.any(|doubt| self.all.contains(&doubt))
    }

    /// What `pointer` may still be, where that is `known`.
    pub(super) fn standing(&self, values: &Values, pointer: Id, known: &[Known]) -> Vec<Instead> {
        let stands = |instead: &Instead| {
            let doubt = (values.likeness(pointer), *instead);
            self.all.contains(&doubt) && known.iter().all(|it| cleared(values, *it) != Some(doubt))
        };
        let all = [Instead::Null, Instead::Error].into_iter();
        all.filter(stands).collect()
    }
}

/// The doubt that this lays to rest.
fn cleared(values: &Values, (id, holds): Known) -> Option<(Likeness, Instead)> {
    match values[id].compute {
        Compute::IsErr(pointer) if !holds => Some((values.likeness(pointer), Instead::Error)),
        _ => holds.then(|| (values.likeness(id), Instead::Null)),
    }
}

/// The pointer that computing `id` reads through.
pub(super) fn followed(values: &Values, id: Id) -> Option<(Id, Read)> {
    let (mut pointer, mut read) = match &values[id].compute {
        Compute::Load(place) | Compute::LoadOnce(place) | Compute::First(place) => through(place)?,
        Compute::Call(helper, arguments) if is_copy(&helper.name) => {
            // A length that varies may be 0 wherever the pointer is NULL.
            arguments
                .get(2)
                .map_or(Some(1), |len| values.constant(*len))?;
            (*arguments.get(1)?, Read::Copied)
        }
        _ => return None,
    };
    // Taking an address reads nothing, but reading there does.
    while let Compute::Address(place) = &values[values.bare(pointer)].compute {
        (pointer, read) = through(place)?;
    }
    Some((pointer, read))
}

fn through(place: &Place) -> Option<(Id, Read)> {
    match place {
        Place::Member { base, path, .. } => {
            Some((*base, Read::Member(path.split('.').next()?.into())))
        }
        Place::Pointee(pointer) | Place::Element(pointer, _) => Some((*pointer, Read::Pointee)),
        Place::Global(_) | Place::Field(_) | Place::Variable(_) => None,
    }
}
