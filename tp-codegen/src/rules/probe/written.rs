// SPDX-License-Identifier: MIT OR Apache-2.0

//! What the paths to a place in a probe have written to the record. A number is that of a field.

use std::collections::{BTreeMap, BTreeSet};

use super::values::Likeness;
use super::Fault;
use crate::rules::Mistake;

/// A test, and whether it holds.
pub(super) type Condition = (Likeness, bool);

#[derive(Clone, Default)]
pub(super) struct Written {
    pub by_all: BTreeSet<usize>,
    pub by_some: BTreeSet<usize>,
    /// The copies that are wrong unless another write follows.
    pub lone: BTreeMap<usize, Mistake<Fault>>,
    /// For an array that some path writes only by constant indices, those that all paths write.
    pub elements: BTreeMap<usize, BTreeSet<i128>>,
    /// The fields that are written wherever a condition is met.
    pub under: BTreeSet<(Condition, usize)>,
}

impl Written {
    pub fn add(&mut self, field: usize) {
        self.by_all.insert(field);
        self.by_some.insert(field);
        self.lone.remove(&field);
        self.elements.remove(&field);
    }

    pub fn add_element(&mut self, field: usize, index: i128) {
        let before = match self.by_all.contains(&field) {
            true => self.elements.remove(&field),
            false => Some(BTreeSet::new()),
        };
        self.add(field);
        if let Some(mut elements) = before {
            elements.insert(index);
            self.elements.insert(field, elements);
        }
    }

    /// Enters code that runs only under `condition`.
    pub fn assume(&mut self, condition: Condition) {
        let met = self.under.iter().filter(|(known, _)| *known == condition);
        self.by_all.extend(met.map(|(_, field)| *field));
    }

    pub fn join(mut self, other: Written) -> Written {
        self.by_all.retain(|field| other.by_all.contains(field));
        self.by_some.extend(other.by_some);
        self.lone.extend(other.lone);
        self.under.retain(|it| other.under.contains(it));
        for (field, theirs) in other.elements {
            let ours = self.elements.entry(field).or_insert_with(|| theirs.clone());
            ours.retain(|index| theirs.contains(index));
        }
        self
    }
}
