// SPDX-License-Identifier: MIT OR Apache-2.0
//! Mistakes in one conversion of `TP_printk`, and in its argument.

use tp_codegen::Rule;

use super::{Level, Linter, PRINT};
use crate::c::{Expr, Kind, Stmt};
use crate::handwritten::{field_of, Conversion, Storage, Table};

/// The `%p` forms that print the address itself, or its symbol.
const ADDRESS_ONLY: [&str; 9] = ["p", "px", "pK", "ps", "pS", "pSR", "pB", "pe", "pSb"];

/// Each follows its first argument.
const LIST_PRINTERS: [&str; 3] = ["__print_array", "__print_hex", "__print_hex_str"];

impl Linter<'_> {
    pub fn conversion(&mut self, conversion: &Conversion) {
        if conversion.kind == "pK" {
            let message = "`%pK` goes by the reader's context, and may print `pK-error`";
            self.report(Rule::Format, (PRINT, &[PRINT]), message, "use %p");
        }
        let (Some(written), Some(expanded)) = (conversion.forms.first(), conversion.forms.last())
        else {
            return;
        };
        // Any other field has no way but `&` to reach a `%p`.
        let is_array = |object: &Expr| {
            let field = field_of(object).and_then(|name| self.tracepoint.field(name));
            field.is_some_and(|field| matches!(field.storage, Storage::Array))
        };
        if matches!(written, Expr::Prefix(op, object) if op == "&" && is_array(object)) {
            let message = format!("trace-cmd and perf cannot parse the `&` of `{written}`");
            self.report(
                Rule::Format,
                (PRINT, &[PRINT]),
                message,
                "an array needs none",
            );
        }
        if conversion.kind == "ph" && conversion.star.is_some() {
            let message = "libtraceevent 1.7 prints an error in place of `%*ph`";
            self.report_as(
                Level::Warning,
                Rule::Format,
                (PRINT, &[PRINT]),
                message,
                "use `%s` and __print_hex()",
            );
        }
        self.argument_type(conversion, written);
        self.followed(conversion, expanded);
        for part in written.parts() {
            Table::of(part).inspect(|table| self.table(table));
            self.printed_length(part);
            self.printed_element(part);
        }
        self.printed_address(conversion, written);
    }

    fn argument_type(&mut self, conversion: &Conversion, argument: &Expr) {
        let Some(answer) = self
            .answer(argument)
            .filter(|it| it.value.is_none() && it.bits.is_none())
        else {
            return;
        };
        let (ty, kind, length) = (&answer.ty, &*conversion.kind, &*conversion.length);
        let is_number = ["d", "i", "u", "x", "X", "o", "c"].contains(&kind);
        let word = self.header.word;
        let wanted = match length {
            "ll" | "L" => 8,
            "l" | "z" | "t" => word,
            _ => 4,
        };
        let name = field_of(argument.without_casts()).unwrap_or(PRINT);
        let at = (PRINT, &[name][..]);
        let spec = format!("`%{length}{kind}`");
        match ty.storage() {
            Some(_) if !is_number || ty.size.max(4) != wanted => {
                self.found.stops_the_compiler = true;
                self.report(
                    Rule::Format,
                    at,
                    format!("{spec} does not fit `{argument}`, which is {ty}"),
                    "use the conversion of its type",
                );
            }
            Some(int)
                if matches!(ty.kind, Kind::Int(_))
                    && ty.size >= 4
                    && ["d", "u"].contains(&kind)
                    && int.signed != (kind == "d") =>
            {
                self.report_as(
                    Level::Taste,
                    Rule::Format,
                    at,
                    format!("{spec} has another sign than `{argument}`, which is {ty}"),
                    "use the conversion of its type",
                );
            }
            _ => {}
        }
    }

    /// What the probe assigns to a field.
    fn sources(&self, field: &str) -> Vec<&Expr> {
        let statements = Stmt::all(&self.tracepoint.statements).into_iter();
        let assigned = statements.filter_map(|statement| match statement {
            Stmt::Run(Expr::Binary(_, place, value)) if field_of(place) == Some(field) => {
                Some(&**value)
            }
            _ => None,
        });
        assigned.collect()
    }

    fn followed(&mut self, conversion: &Conversion, argument: &Expr) {
        let pointer = |expr: &Expr| {
            let bare = expr.without_casts();
            let field = field_of(bare).filter(|_| matches!(bare, Expr::Member(..)))?;
            matches!(self.type_of(field)?.kind, Kind::Pointer(_)).then(|| field.to_owned())
        };
        let followed = argument.parts().into_iter().find_map(|part| match part {
            Expr::Member(base, "->", _) | Expr::Index(base, _) => pointer(base),
            Expr::Prefix(op, base) if op == "*" => pointer(base),
            Expr::Call(helper, arguments) if LIST_PRINTERS.contains(&&**helper) => {
                pointer(arguments.first()?)
            }
            _ => None,
        });
        let (field, level) = match (followed, pointer(argument), &*conversion.kind) {
            (Some(field), ..) => (field, Level::Error),
            (_, Some(field), "s") => match self.sources(&field)[..] {
                [Expr::Member(..)] => (field, Level::Error),
                // A parameter is most often a string constant, which lives on.
                [Expr::Name(name)] if self.is_param(name) => (field, Level::Taste),
                _ => return,
            },
            (_, Some(field), kind) if kind.starts_with('p') && !ADDRESS_ONLY.contains(&kind) => {
                (field, Level::Error)
            }
            _ => return,
        };
        let message =
            format!("printing follows `{field}`, and what it points at may be freed by then");
        self.report_as(
            level,
            Rule::OutsideRecord,
            (PRINT, &["->", &field]),
            message,
            "copy what it points at into the record",
        );
    }

    fn printed_element(&mut self, element: &Expr) {
        let Expr::Index(list, index) = element else {
            return;
        };
        let Some((name, Kind::Array(_, Some(len)))) = field_of(list)
            .filter(|_| matches!(**list, Expr::Member(..)))
            .and_then(|name| Some((name, &self.type_of(name)?.kind)))
        else {
            return;
        };
        if self.constant(index) >= Some((*len).into()) {
            let message = format!("this prints `{element}`, and `{name}` has {len} elements");
            self.report(
                Rule::Unbounded,
                (PRINT, &[name, "["]),
                message,
                "print only those",
            );
        }
    }

    /// A `%p` that reads a fixed number of bytes.
    fn printed_address(&mut self, conversion: &Conversion, argument: &Expr) {
        let kind = &*conversion.kind;
        let read = [
            ("pI6", 16),
            ("pi6", 16),
            ("pU", 16),
            ("pM", 6),
            ("pm", 6),
            ("pI4", 4),
            ("pi4", 4),
        ];
        let read = read.into_iter().find(|(start, _)| kind.starts_with(start));
        let (field, is_address) = match argument.without_casts() {
            Expr::Prefix(op, field) if op == "&" => (&**field, true),
            field => (field, false),
        };
        let name = field_of(field).filter(|_| matches!(field, Expr::Member(..)));
        let Some(((name, ty), (_, read))) =
            name.and_then(|it| Some((it, self.type_of(it)?))).zip(read)
        else {
            return;
        };
        if ty.size < read && (is_address || matches!(ty.kind, Kind::Array(..))) {
            let message = format!(
                "`%{kind}` prints {read} bytes of `{name}`, which has {}",
                ty.size
            );
            self.report(
                Rule::Unbounded,
                (PRINT, &["->", name]),
                message,
                "record all of it",
            );
        }
    }

    fn printed_length(&mut self, call: &Expr) {
        let Expr::Call(helper, arguments) = call else {
            return;
        };
        let (list, count, size) = match (&**helper, &arguments[..]) {
            ("__print_hex" | "__print_hex_str", [list, count]) => (list, count, Some(1)),
            ("__print_array", [list, count, size]) => (list, count, self.constant(size)),
            _ => return,
        };
        let (Some(field), Some(size)) = (
            field_of(list.without_casts()).and_then(|name| self.tracepoint.field(name)),
            size,
        ) else {
            return;
        };
        let (name, has) = (
            &*field.name,
            self.type_of(&field.name).map(|ty| i128::from(ty.size)),
        );
        let bytes = Expr::Call(
            "__get_dynamic_array_len".into(),
            vec![Expr::Name(name.into())],
        );
        let message = match (&field.storage, self.constant(count).zip(has)) {
            (Storage::Array, Some((count, has))) if count * size > has => format!("this prints {} bytes of `{name}`, which has {has}", count * size),
            _ if *count == bytes && size > 1 => format!("this takes the bytes of `{name}` for a count of elements, and prints {size} times too many"),
            _ => return,
        };
        self.report(
            Rule::Unbounded,
            (PRINT, &[helper]),
            message,
            "give the number of its elements",
        );
    }
}
