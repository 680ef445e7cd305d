// SPDX-License-Identifier: MIT OR Apache-2.0
//! `__print_symbolic` and `__print_flags` tables as enums.

use tp_codegen::model::{record_type_name, Int, Width};

use super::needs::free_name;
use super::translate::Translator;
use super::value::Said;
use crate::c::tokens::{is_word, words};
use crate::c::Expr;
use crate::handwritten::Table;
use crate::views::identifier;

struct Row<'a> {
    /// The C constant, if the value is no more than that.
    constant: Option<&'a str>,
    /// The C enum that it belongs to, with that enum's integer.
    parent: Option<(String, Int)>,
    value: i128,
    label: &'a str,
}

/// The longest start that the names share, up to a `_` that a letter follows in each.
fn common_prefix<'a>(names: &[&'a str]) -> &'a str {
    let first = names[0];
    let ends = first.match_indices('_').map(|(at, _)| &first[..=at]).rev();
    let fits = |prefix: &&str| {
        names.iter().all(|name| {
            name.strip_prefix(prefix)
                .is_some_and(|rest| rest.starts_with(char::is_alphabetic) && rest != "Self")
        })
    };
    ends.into_iter().find(fits).unwrap_or("")
}

impl Translator<'_> {
    fn rows<'t>(&self, table: &Table<'t>) -> Said<Vec<Row<'t>>> {
        let mut rows: Vec<Row> = Vec::new();
        for row in table.rows {
            let (value, label) = match row {
                Expr::Braces(pair) => match &pair[..] {
                    [value, Expr::Text(label)] => (value, label),
                    // A row with no label ends the table.
                    [] => break,
                    [_, end]
                        if end.is_name("NULL")
                            || self
                                .answer(end.without_casts())
                                .is_ok_and(|end| end.value == Some(0)) =>
                    {
                        break
                    }
                    _ => return Err(format!("the row `{row}`")),
                },
                _ => return Err(format!("the row `{row}`")),
            };
            let number = self
                .answer(value)?
                .value
                .ok_or_else(|| format!("the row `{row}`"))?;
            let bare = self.answer(value.without_casts())?;
            let constant = if let Expr::Name(name) = value.without_casts() {
                Some(&**name).filter(|_| bare.value == Some(number))
            } else {
                None
            };
            // The first row with a value is the one that prints.
            if rows.iter().all(|known| known.value != number) {
                rows.push(Row {
                    constant,
                    parent: bare.enumeration.clone(),
                    value: number,
                    label,
                });
            }
        }
        if rows.is_empty() {
            Err("an empty table".into())
        } else {
            Ok(rows)
        }
    }

    /// Declares the table as an enum, and gives its name and its `#[repr]`.
    pub fn declare_table(&mut self, table: &Table) -> Said<(String, Int)> {
        let mut rows = self.rows(table)?;
        let operand = self
            .answer(table.operand)?
            .ty
            .storage()
            .ok_or("a table of pointers")?;
        let has_negative = rows
            .iter()
            .any(|row| row.value < 0 || row.value > i64::MAX.into());
        let fits = |int: Int| rows.iter().all(|row| int.range().contains(&row.value));
        // The kernel widens the operand to a `long` by its sign, and prints that if no row has it.
        let mut repr = [operand, Int::USIZE, Int::new(Width::W64, false)]
            .into_iter()
            .find(|int| !int.signed && int.width >= operand.width && fits(*int));
        if has_negative {
            rows.iter_mut()
                .for_each(|row| row.value = (row.value as i64).into());
            repr = None;
        }
        let mut repr = repr.map_or(Int::new(Width::W64, true), |repr| {
            Int::new(repr.width, false)
        });

        let constants: Option<Vec<&str>> = rows.iter().map(|row| row.constant).collect();
        let prefix = constants.as_deref().map_or("", common_prefix);
        let parent = rows[0].parent.clone().filter(|(_, int)| {
            constants.is_some()
                && !int.signed
                && int.width >= repr.width
                && table.separator.is_none()
        });
        let parent =
            parent.filter(|parent| rows.iter().all(|row| row.parent.as_ref() == Some(parent)));
        let names = || constants.iter().flatten().map(|name| name.to_string());
        let body = variants(
            &rows,
            constants.as_ref().map(|_| prefix),
            table.separator.is_some(),
        );
        let flags = match table.separator {
            Some("|") => "#[flags]\n".into(),
            Some(separator) => format!("#[flags(separator = \"{separator}\")]\n"),
            None => String::new(),
        };
        let overlaps = (0..rows.len()).any(|at| {
            rows[at].value <= 0
                || rows[..at]
                    .iter()
                    .any(|earlier| earlier.value & rows[at].value != 0)
        });
        let allow = if table.separator.is_some() && overlaps {
            "#[allow(enum_value)]\n"
        } else {
            ""
        };
        let item = |option: &str, repr: Int| {
            let prefix = (!prefix.is_empty()).then(|| format!("prefix = \"{prefix}\""));
            let options = [option.to_owned()]
                .into_iter()
                .filter(|option| !option.is_empty())
                .chain(prefix)
                .collect::<Vec<_>>()
                .join(", ");
            let view = constants.as_ref().map_or(String::new(), |_| {
                format!("#[view({options})]\n").replace("()", "")
            });
            let repr = if repr == Int::UINT {
                String::new()
            } else {
                format!("#[repr({})]\n", repr.rust())
            };
            format!("{view}{flags}{allow}{repr}enum \0 {{\n{body}}}\n")
        };

        let is_free = |tag: &str, item: &str| {
            self.needs.tables.get(item).map_or(
                !self.needs.tables.values().any(|name| name == tag)
                    && !names().any(|name| self.needs.exported.contains(&name)),
                |name| name == tag,
            )
        };
        let (item, tag) = match parent.filter(|(tag, int)| is_free(tag, &item("", *int))) {
            Some((tag, int)) => {
                repr = int;
                self.needs.exported.extend(names());
                (item("", int), Some(tag))
            }
            None => (item("defines", repr), None),
        };
        let operand = table.operand.to_string();
        let wanted = record_type_name(&if prefix.len() > 3 {
            prefix.to_lowercase()
        } else {
            words(&operand).last().unwrap_or("table").to_lowercase()
        });
        let is_taken = |name: &str| {
            self.needs.views.items.contains_key(name)
                || self
                    .needs
                    .taken_names
                    .iter()
                    .any(|record| name.strip_suffix("View").unwrap_or(name) == record)
                || tp_codegen::is_reserved(name)
        };
        let name = self
            .needs
            .tables
            .get(&item)
            .cloned()
            .or(tag)
            .unwrap_or_else(|| free_name(&wanted, is_taken));
        self.needs
            .views
            .items
            .insert(name.clone(), item.replace('\0', &identifier(&name)));
        self.needs.tables.insert(item, name.clone());
        Ok((identifier(&name), repr))
    }
}

/// With a `prefix`, the variants are named after the constants, and otherwise after the labels.
fn variants(rows: &[Row], prefix: Option<&str>, are_masks: bool) -> String {
    let (mut names, mut text, mut next) = (Vec::<String>::new(), String::new(), 0);
    for row in rows {
        let from_label = row
            .label
            .split(|letter| !is_word(letter))
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join("_");
        let name = match prefix.zip(row.constant) {
            Some((prefix, constant)) => constant[prefix.len()..].to_owned(),
            None if from_label.starts_with(char::is_alphabetic)
                && !["self", "Self", "super", "crate"].contains(&&*from_label) =>
            {
                from_label
            }
            None => format!("V{from_label}"),
        };
        let flat = |name: &str| name.replace('_', "").to_lowercase();
        let name = if prefix.is_some() {
            name
        } else {
            free_name(&name, |name| {
                names.iter().any(|known| flat(known) == flat(name))
            })
        };
        let label = if name == row.label {
            String::new()
        } else {
            format!("    #[label(\"{}\")]\n", row.label)
        };
        let value = match row.value {
            value if are_masks && value.count_ones() == 1 => {
                format!(" = 1 << {}", value.trailing_zeros())
            }
            value if value > 0 && (are_masks || value > 0xffff) => format!(" = {value:#x}"),
            value if value == next && !are_masks => String::new(),
            value => format!(" = {value}"),
        };
        text += &format!("{label}    {}{value},\n", identifier(&name));
        names.push(name);
        next = row.value + 1;
    }
    text
}
