// SPDX-License-Identifier: MIT OR Apache-2.0

//! What a probe's code does wrong, found in its IR.
//!
//! A hand-written probe can break each of these rules. A definition can break them only with a raw
//! pointer or a helper.

mod bounds;
mod copies;
mod elements;
mod hazards;
mod pointers;
mod values;
mod walk;
mod written;

use std::collections::HashMap;

use super::{Loss, Mistake};
use crate::ir::{Id, Program, Stmt};
use crate::model::{Scalar, Width};
use crate::Linux;

pub use hazards::hazard;
pub use pointers::{Doubts, Instead, Read};

/// One probe, with what its IR does not say.
pub struct Probe<'a> {
    pub program: &'a Program,
    pub fields: &'a [Slot],
    pub notes: &'a HashMap<Id, Note>,
    /// The tests that hold whenever it runs.
    pub given: &'a [Id],
    /// Whether only a raw pointer can be invalid, since a reference's type vouches for it.
    pub trusts_references: bool,
    pub linux: Linux,
}

/// A field of the record.
pub struct Slot {
    pub name: String,
    /// What [`Place::Field`](crate::ir::Place::Field) calls it. In C, a dynamic field may share
    /// its name with a fixed one.
    pub member: String,
    /// As its language writes it.
    pub type_name: String,
    pub room: Room,
    /// What sizes it, before the probe's body runs.
    pub sizing: Vec<Stmt>,
    pub is_printed_as_text: bool,
    /// Whether a macro names it in code that the IR lacks.
    pub is_named_unseen: bool,
}

/// Sizes are in bytes.
pub enum Room {
    Value {
        ty: Option<Scalar>,
        size: Option<u32>,
    },
    Array {
        size: Option<u32>,
        len: Option<u32>,
        element: Option<Scalar>,
    },
    /// With its source, unless that is more than a C string.
    String(Option<Id>),
    List {
        count: Option<Id>,
        element_size: Option<u32>,
        is_of_chars: bool,
    },
}

/// What a front end knows of a value.
#[derive(Clone, Debug, Default)]
pub struct Note {
    /// As its author wrote it.
    pub text: String,
    pub type_name: String,
    /// The width of the bitfield that it is.
    pub bits: Option<u32>,
    /// For an argument of a call.
    pub target: Option<Target>,
    /// For a call: whether it is that of a function, and not of a macro.
    pub is_function: bool,
    /// For a call: a name with a [`hazard`] that the function's body leads to.
    pub leads_to: Option<String>,
}

/// What a pointer is known to point at. Sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Array(u32),
    Object(u32),
    /// A string that its owner may have made of any length.
    Text,
    Unknown,
}

/// The cases of a probe's [`Mistake`]. A number is that of a field.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    Unassigned(usize),
    /// One of its elements is left out.
    Gap(usize),
    /// A write to an element that it lacks, or that only its callers may keep within it.
    Index {
        field: usize,
        is_certain: bool,
    },
    /// A read past the end of that member.
    PastTheEnd(String),
    /// It is read while it still has old contents.
    ReadFirst(usize),
    /// A dynamic array with no bound, and the size of its elements.
    Unclamped(usize, u32),
    /// With the call that makes it.
    Copy(usize, Copied, Id),
    /// A value that loses something in its field, and its width.
    Loss(usize, Loss, Id, Width),
    /// The call of that helper.
    Hazard {
        helper: String,
        is_sizing: bool,
    },
    /// The use of a pointer.
    Follows {
        pointer: Id,
        read: Read,
        instead: Instead,
        is_sizing: bool,
    },
}

/// What is wrong with a copy into a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Copied {
    TooMuch,
    InPart,
    /// More than the length that came with the source.
    PastItsLength,
    /// Its length hangs on a call that sizing the field has made too.
    AskedTwice,
    /// A counted text, into a field that `strlen` has sized.
    Uncounted,
}

impl Probe<'_> {
    /// The pointers that it tests.
    pub fn doubts(&self) -> Doubts {
        Doubts::of(&values::Values::new(self))
    }

    /// `elsewhere` are the doubts of other probes that take the same arguments.
    pub fn mistakes(&self, elsewhere: &Doubts) -> Vec<Mistake<Fault>> {
        walk::mistakes(values::Values::new(self), elsewhere)
    }
}
