// SPDX-License-Identifier: MIT OR Apache-2.0
//! The place, the level and the remedy in C of what [`tp_codegen::rules::probe`] finds.

use std::collections::HashMap;

use tp_codegen::model::Width;
use tp_codegen::rules::probe::{Copied, Doubts, Fault, Instead, Probe, Read};
use tp_codegen::rules::{Loss, Mistake};
use tp_codegen::{Linux, Rule};

use super::{Level, Linter, ASSIGN, FIELDS, PRINT};
use crate::c::tokens::{spell, words, Token};
use crate::handwritten::{Handwritten, Tracepoint};
use crate::lowering::{as_written, AsWritten, Said};

/// A header's probes as IR.
pub(super) struct Probes {
    pub all: Vec<Said<AsWritten>>,
    /// By the prototype of the probes that have them.
    doubts: HashMap<String, Doubts>,
}

impl Probes {
    pub fn of(header: &Handwritten, linux: Linux) -> Probes {
        let all = Vec::from_iter(header.tracepoints.iter().map(|it| as_written(header, it)));
        let mut doubts = HashMap::<_, Doubts>::new();
        for (tracepoint, code) in header.tracepoints.iter().zip(&all) {
            if let Ok(code) = code {
                let shared = doubts.entry(prototype(tracepoint)).or_default();
                shared.share(&for_the_rules(code, linux).doubts());
            }
        }
        Probes { all, doubts }
    }
}

fn prototype(tracepoint: &Tracepoint) -> String {
    let params = tracepoint.params.iter();
    String::from_iter(params.map(|param| spell(&param.declaration) + ","))
}

fn for_the_rules(code: &AsWritten, linux: Linux) -> Probe<'_> {
    Probe {
        program: &code.program,
        fields: &code.fields,
        notes: &code.notes,
        given: &code.given,
        trusts_references: false,
        linux,
    }
}

impl Linter<'_> {
    /// `index` is that of its tracepoint.
    pub fn probe(&mut self, probes: &Probes, index: usize) {
        let code = match &probes.all[index] {
            Ok(code) => code,
            Err(why) => {
                let message = format!("this was not checked, because it has {why}");
                let at = (ASSIGN, &[ASSIGN][..]);
                return self.report_as(
                    Level::Warning,
                    Rule::Syntax,
                    at,
                    message,
                    "read it yourself",
                );
            }
        };
        let elsewhere = &probes.doubts[&prototype(self.tracepoint)];
        for mistake in for_the_rules(code, self.linux).mistakes(elsewhere) {
            self.report_fault(code, mistake);
        }
    }

    /// The line of the first of `wanted`, in the first statement of the probe that has them all.
    fn statement_with(&self, wanted: &[&str]) -> Option<usize> {
        let tokens = &self.header.text.chunks[self.tracepoint.chunk?].tokens;
        let probe = tokens
            .split(|it| it.is(ASSIGN))
            .nth(1)?
            .split(|it| it.is(PRINT))
            .next()?;
        let has_all = |statement: &&[Token]| {
            wanted
                .iter()
                .all(|word| statement.iter().any(|it| it.is(word)))
        };
        let statement = probe.split(|it| it.is(";")).find(has_all)?;
        Some(statement.iter().find(|it| it.is(wanted[0]))?.line)
    }

    fn report_fault(&mut self, code: &AsWritten, mistake: Mistake<Fault>) {
        let name = |field: &usize| &*code.fields[*field].name;
        let text = |id| code.notes.get(id).map_or("", |it| &*it.text);
        let section = |is_sizing: &bool| if *is_sizing { FIELDS } else { ASSIGN };
        let fault = mistake.kind.clone();
        let (level, section, tokens, help) = match &fault {
            Fault::Unassigned(field) => {
                let help = "give it a value on every path, or remove it";
                (Level::Error, FIELDS, vec![name(field)], help)
            }
            Fault::Gap(field) => (
                Level::Warning,
                FIELDS,
                vec![name(field)],
                "clear the array first",
            ),
            Fault::Index { field, is_certain } => {
                let level = if *is_certain {
                    Level::Error
                } else {
                    Level::Warning
                };
                (
                    level,
                    ASSIGN,
                    vec!["->", name(field), "["],
                    "hold the index to ARRAY_SIZE()",
                )
            }
            Fault::PastTheEnd(member) => (
                Level::Error,
                ASSIGN,
                vec![&**member, "["],
                "hold the index to ARRAY_SIZE()",
            ),
            Fault::ReadFirst(field) => (
                Level::Error,
                ASSIGN,
                vec!["->", name(field)],
                "assign it first",
            ),
            Fault::Unclamped(field, size) => {
                // Few callers have a list of a thousand, and many have one of some hundreds.
                let level = if *size >= 8 {
                    Level::Warning
                } else {
                    Level::Taste
                };
                (level, FIELDS, vec![name(field)], "clamp it with min()")
            }
            Fault::Copy(field, copied, call) => {
                let (level, help) = of_copy(*copied);
                let whole = Vec::from_iter(words(text(call)));
                let line = [&whole[..], &[whole[0], name(field)], &[name(field)]]
                    .iter()
                    .find_map(|it| self.statement_with(it));
                match line {
                    Some(line) => {
                        return self.report_at(line, level, mistake.rule, mistake.message, help)
                    }
                    None => (level, ASSIGN, vec![ASSIGN], help),
                }
            }
            Fault::Loss(field, loss, value, from) => {
                let (level, help) = of_loss(*loss, *from, is_often_large(name(field), text(value)));
                (level, ASSIGN, vec!["->", name(field)], help)
            }
            Fault::Hazard { helper, is_sizing } => {
                let help = "have the caller do that, and pass the value";
                (Level::Error, section(is_sizing), vec![&**helper], help)
            }
            Fault::Follows {
                pointer,
                read,
                instead,
                is_sizing,
            } => {
                let first = words(text(pointer)).next().unwrap_or_default();
                let tokens = match read {
                    Read::Member(member) => vec!["->", &**member],
                    Read::Pointee => vec!["*", first],
                    Read::Copied => vec![",", first],
                };
                let help = match instead {
                    Instead::Null => "test it here too, or remove the test that is never true",
                    Instead::Error => "test it with IS_ERR_OR_NULL()",
                };
                (Level::Error, section(is_sizing), tokens, help)
            }
        };
        self.report_shared(level, mistake, (section, &tokens), help);
    }
}

fn of_copy(copied: Copied) -> (Level, &'static str) {
    match copied {
        Copied::TooMuch => (
            Level::Error,
            "use memcpy_and_pad() or strscpy_pad(), or a __dynamic_array with a clamped length",
        ),
        Copied::InPart => (Level::Error, "copy all of it, or use memcpy_and_pad()"),
        Copied::PastItsLength => (Level::Warning, "reserve and copy that length"),
        Copied::AskedTwice => (Level::Error, "copy __get_dynamic_array_len() bytes"),
        Copied::Uncounted => (Level::Error, "use __string_len() and __assign_str()"),
    }
}

fn of_loss(loss: Loss, from: Width, is_often_large: bool) -> (Level, &'static str) {
    let convert = "convert its byte order, or declare the field with `__field_struct` and the \
                   source's type";
    let widen = "widen the field, or cast the value to show that this is meant";
    match (loss, from) {
        (Loss::Order, _) => (Level::Error, convert),
        // C often keeps bytes of either order in a plain integer.
        (Loss::HostOrder, _) => (Level::Taste, convert),
        (Loss::HighBits, Width::W64) => (Level::Error, widen),
        (Loss::HighBits, Width::Word) if is_often_large => (Level::Warning, widen),
        (Loss::HighBits, _) => (Level::Taste, widen),
    }
}

/// Most `long`s are counts, sizes and flags that fit 32 bits. What numbers a file or a place in
/// memory does not, and only its name tells.
fn is_often_large(field: &str, source: &str) -> bool {
    const LARGE: [&str; 10] = [
        "addr", "address", "gfn", "ino", "iova", "paddr", "pfn", "pgoff", "sector", "vaddr",
    ];
    let names = [field, source.rsplit(['.', '>']).next().unwrap_or_default()];
    let mut words = names.into_iter().flat_map(|name| name.split('_'));
    words.any(|word| LARGE.contains(&word))
}
