// SPDX-License-Identifier: MIT OR Apache-2.0

//! The rules that both a definition and a hand-written header can break. It is internal to tpgen.
//!
//! Each is a function of facts that both languages have. It says what is wrong, and its caller adds
//! the place, the level, and what to write in that language.

pub mod probe;
mod record;
mod table;
mod text;

pub(crate) use record::cannot_be_named;
pub use record::{
    also_in, argument_count, by_value, field_name, largest_record, plain_copy, record_size,
    unprinted, FieldName, Loss, MOST_ARGUMENTS,
};
pub use table::{mask, Mask, Values};
pub use text::{prefix, printed_text, Number, Prefix, Unprintable};

use crate::diagnostic::{Checked, Located, Report, Reported};
use crate::Rule;

/// A broken rule. `K` tells its cases apart, for a caller that helps with each in its own way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake<K = ()> {
    pub rule: Rule,
    pub message: String,
    pub kind: K,
}

impl<K> Mistake<K> {
    fn new(rule: Rule, kind: K, message: impl Into<String>) -> Self {
        let message = message.into();
        Mistake {
            rule,
            message,
            kind,
        }
    }

    pub(crate) fn report(self, at: impl Located, help: &str, report: &Report) -> Reported {
        report.add(self.rule, at, self.message, help)
    }

    pub(crate) fn fail<T>(self, at: impl Located, help: &str, report: &Report) -> Checked<T> {
        Err(self.report(at, help, report))
    }
}
