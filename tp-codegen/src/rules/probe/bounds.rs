// SPDX-License-Identifier: MIT OR Apache-2.0

//! How large a length can be. `Node::range` proves a bound; this only looks for the author's.

use std::cell::Cell;

use super::values::{Known, Values};
use crate::ir::{Compute, Id};
use crate::model::probe::BinaryOp;

/// Choices can double the work of each value that follows them.
const MOST_STEPS: u32 = 4096;
const DEEPEST: u32 = 64;

/// The most that a value can be.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Most {
    Known(i128),
    /// The code limits it, by something that is not a constant.
    Limited,
    Any,
}

impl Most {
    fn map(self, change: impl FnOnce(i128) -> Option<i128>) -> Most {
        match self {
            Most::Known(most) => change(most).map_or(Most::Any, Most::Known),
            other => other,
        }
    }
}

pub(super) fn most(values: &Values, id: Id, known: &[Known]) -> Most {
    search(values, Most::Limited).most(id, known, 0)
}

/// The same, where a test against a value that nothing bounds is no bound.
pub(super) fn most_of_index(values: &Values, id: Id, known: &[Known]) -> Most {
    search(values, Most::Any).most(id, known, 0)
}

fn search<'a>(values: &'a Values, tested: Most) -> Search<'a> {
    let steps = Cell::new(0);
    Search {
        values,
        tested,
        steps,
    }
}

struct Search<'a> {
    values: &'a Values<'a>,
    /// What a test against any value comes to.
    tested: Most,
    steps: Cell<u32>,
}

impl Search<'_> {
    fn most(&self, id: Id, known: &[Known], depth: u32) -> Most {
        let node = &self.values[id];
        if let Some(constant) = self.values.constant(id) {
            return Most::Known(constant);
        }
        if self.steps.replace(self.steps.get() + 1) > MOST_STEPS || depth > DEEPEST {
            return Most::Limited;
        }
        let by_tests = (0..known.len()).map(|at| self.by_test(id, known, at, depth + 1));
        let by_code = by_tests.fold(self.by_form(id, known, depth + 1), Most::min);
        let bits = self.values.note(id).and_then(|note| note.bits);
        let bits = bits.unwrap_or(8 * node.int().width.bytes(8));
        match by_code {
            Most::Known(_) | Most::Any if bits <= 16 => by_code.min(Most::Known((1 << bits) - 1)),
            other => other,
        }
    }

    /// By `known[at]`, whose limit only the tests before it can bound.
    fn by_test(&self, id: Id, known: &[Known], at: usize, depth: u32) -> Most {
        use BinaryOp::*;
        let (test, holds) = known[at];
        let Compute::Binary(op, a, b) = self.values[test].compute else {
            return Most::Any;
        };
        let (less, more, is_strict) = match (op, holds) {
            (Lt, true) | (Ge, false) => (a, b, true),
            (Le | Eq, true) | (Gt | Ne, false) => (a, b, false),
            (Gt, true) | (Le, false) => (b, a, true),
            (Ge, true) | (Lt, false) => (b, a, false),
            _ => return Most::Any,
        };
        if !self.values.are_alike(less, id) {
            return Most::Any;
        }
        let limit = self.most(more, &known[..at], depth);
        limit
            .map(|most| Some(most - i128::from(is_strict)))
            .min(self.tested)
    }

    fn by_form(&self, id: Id, known: &[Known], depth: u32) -> Most {
        use BinaryOp::*;
        let of = |id: &Id| self.most(*id, known, depth);
        let least = |ids: &[Id]| ids.iter().map(of).fold(Most::Limited, Most::min);
        match &self.values[id].compute {
            Compute::Copy(inner) | Compute::Convert(inner) => of(inner),
            Compute::Min(a, b) => least(&[*a, *b]),
            Compute::Max(a, b) => of(a).max(of(b)),
            Compute::TextLen { limit, .. } => limit.as_ref().map_or(Most::Any, of),
            Compute::Call(helper, arguments) => {
                let last = &arguments[arguments.len().saturating_sub(1)..];
                let mut words = helper.name.split('_');
                match &*helper.name {
                    "strnlen" => last.first().map_or(Most::Any, of),
                    name if name.starts_with("clamp") => least(last),
                    _ if words.any(|it| ["min", "min3", "umin", "MIN"].contains(&it)) => {
                        least(arguments)
                    }
                    _ => Most::Any,
                }
            }
            Compute::Chosen(arms, otherwise) => {
                let (mut failed, mut most) = (known.to_vec(), Most::Known(0));
                for (test, value) in arms {
                    let held = [&failed[..], &self.values.implied(*test, true)].concat();
                    most = most.max(self.most(*value, &held, depth));
                    failed.extend(self.values.implied(*test, false));
                }
                most.max(self.most(*otherwise, &failed, depth))
            }
            Compute::Binary(op, a, b) => match (op, of(a), of(b), self.values.constant(*b)) {
                (BitAnd, a, b, _) => a.min(b),
                (Rem, _, most, _) | (Sub, most, ..) => most,
                (Add, Most::Known(a), most, _) | (Add, most, Most::Known(a), _) => {
                    most.map(|b| a.checked_add(b))
                }
                (Mul, Most::Known(a), most, _) | (Mul, most, Most::Known(a), _) => {
                    most.map(|b| a.checked_mul(b))
                }
                (Div, most, _, by) => most.map(|a| a.checked_div(by.unwrap_or(1))),
                (Shr, most, _, by) => most.map(|a| a.checked_shr(by.unwrap_or(0).try_into().ok()?)),
                (Shl, most, _, Some(by @ 0..64)) => most.map(|a| a.checked_mul(1 << by)),
                _ => Most::Any,
            },
            _ => Most::Any,
        }
    }
}
