// SPDX-License-Identifier: MIT OR Apache-2.0
//! Mistakes in `TP_printk`.

use clang::EntityKind;
use tp_codegen::Rule;

use super::Linter;
use crate::c::tokens::Class;
use crate::c::Expr;
use crate::handwritten::{field_of, Conversion, Fill, Piece, Printk, Table, Tracepoint};

const PRINT: &str = "TP_printk";
/// The `%p` forms that print the address itself, or its symbol.
const ADDRESS_ONLY: [&str; 9] = ["p", "px", "pK", "ps", "pS", "pSR", "pB", "pe", "pSb"];
/// libtraceevent has plugins for these.
const KNOWN_TO_TOOLS: [&str; 2] = ["jiffies_to_msecs", "jiffies_to_usecs"];

/// What this many events do is the header's convention.
const HABIT: usize = 3;

fn leaves_unprinted(tracepoint: &Tracepoint, field: &str) -> bool {
    tracepoint.field(field).is_some()
        && !tracepoint
            .printks()
            .any(|printk| printk.expanded.iter().any(|token| token.is(field)))
}

impl Linter<'_> {
    pub fn formats(&mut self) {
        let tracepoint = self.tracepoint;
        for printk in tracepoint.printks() {
            if printk
                .pieces
                .iter()
                .flatten()
                .any(|piece| matches!(piece, Piece::Literal(text) if text.contains("\\n")))
            {
                self.report(
                    Rule::Text,
                    PRINT,
                    &[PRINT],
                    "a newline splits the record's line in `trace`, and the kernel adds its own"
                        .into(),
                    "remove it",
                );
            }
            self.names(printk);
            printk
                .conversions()
                .for_each(|conversion| self.conversion(conversion));
        }
        for field in &tracepoint.fields {
            if leaves_unprinted(tracepoint, &field.name) && self.looks_forgotten(&field.name) {
                let message = format!("`{}` is recorded but never printed", field.name);
                self.report(
                    Rule::UnprintedField,
                    "TP_STRUCT__entry",
                    &[&field.name],
                    message,
                    "print it or remove it, unless it is for filters and programs",
                );
            }
        }
    }

    /// C has no `#[allow]`, so this goes by the signs of a field that is meant for filters and
    /// programs: it is an address, or many of the header's events treat it so.
    fn looks_forgotten(&self, field: &str) -> bool {
        let is_address = self
            .answer(format!("__entry->{field}"))
            .is_some_and(|answer| answer.ty.pointee().is_some());
        let tracepoints = self.header.tracepoints.iter();
        let alike = tracepoints.filter(|other| leaves_unprinted(other, field));
        // One that nothing assigns has been reported already.
        !is_address && alike.count() < HABIT && self.is_mentioned(field)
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
                        PRINT,
                        &[name],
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
                        PRINT,
                        &[name],
                        message,
                        "call it in TP_fast_assign, and print the result",
                    );
                }
                _ if is_builtin => {
                    let message = "a macro in the format expands to a compiler builtin, so \
                                   trace-cmd and perf cannot parse it"
                        .into();
                    self.report(
                        Rule::Format,
                        PRINT,
                        &[PRINT],
                        message,
                        "convert the value in TP_fast_assign",
                    );
                }
                _ => {}
            }
        }
        if let [first, others @ ..] = &unresolved[..] {
            let more = if others.is_empty() {
                String::new()
            } else {
                format!(" and {} more", others.len())
            };
            let message = format!(
                "the `format` file has the name `{first}`{more}, where trace-cmd and perf need a \
                 value"
            );
            self.report(
                Rule::EnumValue,
                PRINT,
                &[first],
                message,
                "export each with TRACE_DEFINE_ENUM()",
            );
        }
    }

    fn conversion(&mut self, conversion: &Conversion) {
        let Some(form) = conversion.forms.last() else {
            return;
        };
        let pointer = |expr: &'_ Expr| {
            let field = field_of(expr.without_casts())
                .filter(|_| matches!(expr.without_casts(), Expr::Member(..)))?;
            self.answer(format!("__entry->{field}"))?
                .ty
                .pointee()
                .map(|_| field.to_owned())
        };
        let followed = form.parts().into_iter().find_map(|part| match part {
            Expr::Member(base, "->", _) | Expr::Index(base, _) => pointer(base),
            Expr::Prefix(op, base) if op == "*" => pointer(base),
            _ => None,
        });
        let printed = pointer(form).filter(|field| match &*conversion.kind {
            // A `const char *` parameter is most often a string constant, which lives on.
            "s" => matches!(
                self.tracepoint
                    .flow
                    .as_ref()
                    .map(|flow| flow.fills.get(field)),
                Ok(Some(Fill::Value(Expr::Member(..))))
            ),
            kind => kind.starts_with('p') && !ADDRESS_ONLY.contains(&kind),
        });
        if let Some(field) = followed.or(printed) {
            let message =
                format!("printing follows `{field}`, and what it points at may be freed by then");
            self.report(
                Rule::OutsideRecord,
                PRINT,
                &["->", &field],
                message,
                "copy what it points at into the record",
            );
        }
        conversion.forms[0]
            .parts()
            .into_iter()
            .filter_map(Table::of)
            .for_each(|table| self.table(&table));
    }

    fn table(&mut self, table: &Table) {
        let row = |row: &'_ Expr| match row {
            Expr::Braces(pair) => match &pair[..] {
                [value, Expr::Text(label)] => Some((self.answer(value)?.value?, label.clone())),
                _ => None,
            },
            _ => None,
        };
        let rows: Vec<_> = table.rows.iter().filter_map(row).collect();
        let counts_up = rows.len() >= 4 && rows.windows(2).all(|pair| pair[1].0 == pair[0].0 + 1);
        let twins = (0..rows.len()).find_map(|at| {
            Some((
                rows[..at]
                    .iter()
                    .find(|earlier| earlier.0 == rows[at].0 && earlier.1 != rows[at].1)?,
                &rows[at],
            ))
        });
        // A table from another header, such as the GFP flags, is not this author's to mend.
        let twins = twins.filter(|(_, (_, label))| self.header.text.source.contains(label));
        let (message, help) = match twins {
            _ if counts_up && table.separator.is_some() => (
                format!(
                    "the flags from \"{}\" on count up by one, so they are not masks",
                    rows[0].1
                ),
                "use BIT(), or __print_symbolic()",
            ),
            Some((first, second)) if first.0 != 0 || table.separator.is_none() => (
                format!(
                    "\"{}\" has the value of \"{}\", so it never prints",
                    second.1, first.1
                ),
                "give each value one name",
            ),
            _ => return,
        };
        self.report(Rule::EnumValue, PRINT, &[PRINT], message, help);
    }
}
