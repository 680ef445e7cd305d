// SPDX-License-Identifier: MIT OR Apache-2.0
//! Mistakes in `TP_printk`.

use clang::EntityKind;
use tp_codegen::{rules, Rule};

use super::{Level, Linter, FIELDS, PRINT};
use crate::c::tokens::Class;
use crate::handwritten::{mentions, Printk, NO_ARGUMENT, NO_CONVERSION};

/// libtraceevent has plugins for these.
const KNOWN_TO_TOOLS: [&str; 2] = ["jiffies_to_msecs", "jiffies_to_usecs"];

impl Linter<'_> {
    pub fn formats(&mut self) {
        let tracepoint = self.tracepoint;
        let own = tracepoint
            .printks()
            .skip(usize::from(tracepoint.is_foreign));
        own.for_each(|printk| self.format(printk));
        if tracepoint.is_foreign {
            return;
        }
        for name in tracepoint.fields.iter().map(|field| &field.name) {
            let mut tokens = tracepoint.printks().flat_map(|printk| &printk.expanded);
            // One that nothing assigns has been reported already.
            let mistake = rules::unprinted(name, tokens.any(|token| token.is(name)));
            if let Some(mistake) =
                mistake.filter(|_| mentions(&tracepoint.expanded_assign, name) > 0)
            {
                // C has no `#[allow]` to say that a field is for filters and programs.
                let help = "print it or remove it, unless it is for filters and programs";
                self.report_shared(Level::Taste, mistake, (FIELDS, &[name]), help);
            }
        }
    }

    fn format(&mut self, printk: &Printk) {
        let at = (PRINT, &[PRINT][..]);
        if let Err(why @ (NO_ARGUMENT | NO_CONVERSION)) =
            printk.pieces.as_ref().map_err(String::as_str)
        {
            self.found.stops_the_compiler = true;
            self.report(
                Rule::Format,
                at,
                format!("the format has {why}"),
                "make the two agree",
            );
        }
        self.names(printk);
        self.wording(printk);
        for conversion in printk.conversions() {
            self.conversion(conversion);
        }
        let is_declared = self
            .header
            .extras
            .iter()
            .any(|extra| extra.starts_with("TRACE_DEFINE_SIZEOF"));
        let mut triples = printk.expanded.windows(3);
        if !is_declared
            && triples.any(|it| it[0].is("sizeof") && (it[2].is("struct") || it[2].is("union")))
        {
            let message =
                "the `format` file has a struct's `sizeof`, where trace-cmd and perf need a value";
            self.report(
                Rule::Format,
                (PRINT, &["sizeof"]),
                message,
                "export it with TRACE_DEFINE_SIZEOF()",
            );
        }
    }

    /// The names that reach the `format` file, where user space cannot resolve them.
    fn names(&mut self, printk: &Printk) {
        let mut unresolved: Vec<&str> = Vec::new();
        for pair in printk
            .expanded
            .windows(2)
            .filter(|pair| pair[1].class == Class::Word && !pair[0].is("->") && !pair[0].is("."))
        {
            let name = &*pair[1].text;
            let is_builtin = name.starts_with("__builtin_") && name != "__builtin_expect";
            match self
                .answer(name)
                .and_then(|answer| answer.names)
                .filter(|_| self.tracepoint.field(name).is_none())
            {
                Some(EntityKind::EnumConstantDecl)
                    if !self
                        .header
                        .exported
                        .iter()
                        .chain(&self.header.inherited)
                        .any(|exported| exported == name)
                        && !unresolved.contains(&name) =>
                {
                    unresolved.push(name)
                }
                Some(EntityKind::VarDecl) => {
                    let message = format!(
                        "the format reads `{name}`, which is not in the record, and which \
                         trace-cmd and perf do not have"
                    );
                    self.report(
                        Rule::OutsideRecord,
                        (PRINT, &[name]),
                        message,
                        "record the value, or print it with __print_symbolic()",
                    );
                }
                Some(EntityKind::FunctionDecl)
                    if !is_builtin && !KNOWN_TO_TOOLS.contains(&name) =>
                {
                    let message =
                        format!("the format calls `{name}`, so trace-cmd and perf cannot parse it");
                    self.report(
                        Rule::Format,
                        (PRINT, &[name]),
                        message,
                        "call it in TP_fast_assign, and print the result",
                    );
                }
                _ if is_builtin => {
                    let message = "a macro in the format expands to a compiler builtin, so \
 trace-cmd and perf cannot parse it";
                    self.report(
                        Rule::Format,
                        (PRINT, &[PRINT]),
                        message,
                        "convert the value in TP_fast_assign",
                    );
                }
                _ => {}
            }
        }
        let chunk = self.chunks().next();
        let places = unresolved
            .iter()
            .filter_map(|name| Some((name.to_string(), chunk?)));
        self.found.unexported.extend(places);
        let names = Vec::from_iter(unresolved.into_iter().map(String::from));
        if let Some(message) = lacks_values(&names) {
            let help = "export each with TRACE_DEFINE_ENUM()";
            self.report(
                Rule::EnumValue,
                (PRINT, &[&names[0]]),
                message.clone(),
                help,
            );
            // Another table may have had the same words.
            let mut findings = self.found.findings.iter_mut();
            if let Some(own) = findings.rfind(|it| it.message == message) {
                let more =
                    Vec::from_iter(names.into_iter().filter(|it| !own.unexported.contains(it)));
                own.unexported.extend(more);
            }
        }
    }
}

pub(super) fn lacks_values(names: &[String]) -> Option<String> {
    let more = match names.len() {
        0 | 1 => String::new(),
        count => format!(" and {} more", count - 1),
    };
    Some(format!(
        "the `format` file has the name `{}`{more}, where trace-cmd and perf need a value",
        names.first()?
    ))
}
