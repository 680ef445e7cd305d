// SPDX-License-Identifier: MIT OR Apache-2.0
//! Mistakes in `__print_symbolic` and `__print_flags`.

use tp_codegen::rules::{self, Mask, Values};
use tp_codegen::Rule;

use super::{Level, Linter, PRINT};
use crate::c::Expr;
use crate::handwritten::{field_of, Table};

/// A value and its label.
pub(super) type Row = (i128, String);

type Judged = (Level, String, &'static str);

/// The level, the message and the help for the row at `index`.
fn judge(rows: &[Row], index: usize, is_flags: bool, seen: &mut Values) -> Option<Judged> {
    let ((value, label), earlier) = (&rows[index], &rows[..index]);
    // A row that is repeated hides nothing, and one with no label ends the table.
    if earlier.contains(&rows[index]) || label.is_empty() {
        return None;
    }
    if let Some(twin) = seen.add(label, *value).filter(|_| *value != 0 || !is_flags) {
        return Some((Level::Error, twin.message, "give each value one name"));
    }
    let earlier = earlier.iter().map(|(value, label)| (&**label, *value));
    let mistake = rules::mask(label, *value, earlier).filter(|_| is_flags)?;
    let (level, help) = match mistake.kind {
        Mask::Covered => (
            Level::Error,
            "use BIT() for a bit number, put the wider mask first, or use __print_symbolic()",
        ),
        Mask::Empty => (Level::Warning, "print it with a test for 0"),
        Mask::Negative => (Level::Warning, "make it unsigned, as BIT() is"),
        Mask::TopBit => (Level::Warning, "leave it out: it then prints in hex"),
        Mask::Overlapping => (Level::Taste, "give each flag bits of its own"),
    };
    Some((level, mistake.message, help))
}

impl Linter<'_> {
    pub fn rows(&self, table: &Table) -> Vec<Row> {
        let row = |row: &Expr| match row {
            Expr::Braces(pair) => match &pair[..] {
                [value, Expr::Text(label)] => Some((self.constant(value)?, label.clone())),
                _ => None,
            },
            _ => None,
        };
        table.rows.iter().filter_map(row).collect()
    }

    /// Only the worst mistake, since one wrong scheme brings many.
    pub fn table(&mut self, table: &Table) {
        let (rows, source) = (self.rows(table), &self.header.text.source);
        // A table from another header, such as the GFP flags, is not this author's to mend.
        let is_own = |row: &Row| source.contains(&row.1);
        let mut seen = Values::default();
        let of_rows = (0..rows.len()).filter_map(|index| {
            judge(&rows, index, table.separator.is_some(), &mut seen)
                .filter(|_| is_own(&rows[index]))
        });
        let all = [
            self.empty_row(table),
            self.too_wide(table, &rows),
            self.never_met(table, &rows),
        ];
        let all = all.into_iter().flatten().chain(of_rows);
        if let Some((level, message, help)) = all.min_by_key(|judged| judged.0 as u8) {
            self.report_as(level, Rule::EnumValue, (PRINT, &[PRINT]), message, help);
        }
        for (_, label) in rows.iter().filter(|row| is_own(row)) {
            self.printed_text(label, false);
        }
    }

    fn empty_row(&mut self, table: &Table) -> Option<Judged> {
        table.rows.contains(&Expr::Braces(Vec::new())).then(|| {
            self.found.stops_the_compiler |= table.rows.len() == 1;
            let message = "this table has an empty entry, which trace-cmd and perf cannot parse";
            (Level::Error, message.into(), "remove it")
        })
    }

    /// The table compares as `unsigned long`, to which an unsigned field is not sign-extended.
    fn never_met(&self, table: &Table, rows: &[Row]) -> Option<Judged> {
        let ty = &self
            .answer(table.operand)
            .filter(|_| field_of(table.operand).is_some())?
            .ty;
        let (int, source) = (
            ty.storage().filter(|it| !it.signed && ty.size < 8)?,
            &self.header.text.source,
        );
        let is_own = |label: &String| !label.is_empty() && source.contains(label);
        let mut rows = rows
            .iter()
            .filter(|row| table.separator.is_none() && is_own(&row.1));
        let (value, label) = rows.find(|(value, _)| !int.range().contains(value))?;
        let message = format!(
            "\"{label}\" never prints, since `{}` is {ty} and cannot be {value}",
            table.operand
        );
        Some((
            Level::Warning,
            message,
            "give the field a type that holds it",
        ))
    }

    fn too_wide(&self, table: &Table, rows: &[Row]) -> Option<Judged> {
        let operand = self.answer(table.operand)?.ty.storage()?;
        let (_, label) = rows.iter().find(|row| row.0 > i128::from(u32::MAX))?;
        (operand.width.least_bits() == 64 && !table.is_wide).then(|| {
            let message = format!(
                "the value of \"{label}\" does not fit the `long` of this table on a 32-bit kernel"
            );
            let help = "use __print_symbolic_u64() or __print_flags_u64()";
            (Level::Error, message, help)
        })
    }
}
