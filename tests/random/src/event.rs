// SPDX-License-Identifier: MIT OR Apache-2.0
//! One event or class: its parameters, its record and its format.

use crate::integer::{Leaves, Number, Truth, INTS};
use crate::params::{Field, Kind, Param};
use crate::placeholder::{join, Placeholder};
use crate::{each, Each, Generator, Record};

/// Names that the probe, the kernel's macros or Rust have a use for.
const NAMES: [&str; 16] = [
    "entry", "head", "data", "args", "r#type", "r#match", "len", "name", "fbuffer", "rctx", "size",
    "field", "p", "flags", "out", "bytes",
];

struct Format {
    /// The string and its arguments.
    written: String,
    texts: Each<String>,
    tool_texts: Each<String>,
}

fn leaves<'a>(
    fields: impl IntoIterator<Item = (&'a String, &'a Field)>,
    in_format: bool,
) -> Leaves {
    let mut leaves = Leaves {
        in_format,
        ..Leaves::default()
    };
    for (text, field) in fields {
        match field.kind {
            Kind::Number(ty, values) => leaves.numbers.push(Number {
                text: text.clone(),
                ty,
                values,
            }),
            Kind::Truth(values) => leaves.truths.push(Truth {
                text: text.clone(),
                values,
            }),
            _ => {}
        }
    }
    leaves
}

impl Generator {
    fn names(&mut self, count: usize) -> Vec<String> {
        let mut names = NAMES.map(String::from).to_vec();
        names.extend((0..count).map(|index| format!("f{index}")));
        self.rng.shuffle(&mut names);
        names[..count].to_vec()
    }

    /// Returns the number of events that it made.
    pub fn event(&mut self, name: &str) -> usize {
        let count = self.rng.usize(1..7);
        let names = self.names(count);
        let mut params = vec![self.integer_param(&names[0])];
        params.extend(names[1..].iter().map(|name| self.any_param(name)));
        let mut fields: Vec<Field> = params
            .iter_mut()
            .flat_map(|param| std::mem::take(&mut param.fields))
            .collect();
        let of_params = leaves(fields.iter().map(|field| (&field.value, field)), false);
        let locals = self.add_computed(&mut fields, &of_params);
        self.rng.shuffle(&mut fields);
        let fields: Vec<_> = self.names(fields.len()).into_iter().zip(fields).collect();

        let (format, condition) = (self.format(&fields), self.truth(1, &of_params));
        let options = self.pick(&[
            "",
            "",
            "compact, ",
            "zero_padding, ",
            "compact, zero_padding, ",
        ]);
        let when = format!("#[when({})]", condition.text);
        let always = each(|_| true);
        let own = self.format(&fields);
        let (attributes, events) = match self.rng.u8(..6) {
            0 => (
                format!(
                    "#[class({options}{})]\n#[events({name}_a, {name}_b({}), {when} {name}_c)]",
                    format.written, own.written
                ),
                vec![
                    ("_a", &format, always),
                    ("_b", &own, always),
                    ("_c", &format, condition.values),
                ],
            ),
            1 => (
                format!("#[event({options}{})]\n{when}", format.written),
                vec![("", &format, condition.values)],
            ),
            _ => (
                format!("#[event({options}{})]", format.written),
                vec![("", &format, always)],
            ),
        };
        let declarations = join(params.iter().map(|param| &param.declaration), ", ");
        let entry: String = fields
            .iter()
            .map(|(name, field)| format!("{}{name}: {},\n", self.docs(), field.value))
            .collect();
        let docs = self.docs();
        self.system.definition += &format!(
            "{docs}{attributes}\nfn {name}({declarations}) {{\n{locals}Entry {{\n{entry}}}\n}}\n"
        );

        let mut calls = String::new();
        for (suffix, format, fires) in &events {
            calls += &self.fire(&format!("{name}{suffix}"), &params, &fields, format, *fires);
        }
        self.system.functions.push(format!(
            "static noinline void fire_{}(void)\n{{\n{calls}}}\n",
            self.system.functions.len()
        ));
        events.len()
    }

    /// Adds fields that are computed from others. Returns the `let`s that they need.
    fn add_computed(&mut self, fields: &mut Vec<Field>, leaves: &Leaves) -> String {
        let mut locals = String::new();
        for index in 0..self.rng.usize(..4) {
            let (ty, depth) = (self.pick(&INTS), self.rng.u32(1..4));
            let mut number = self.number(ty, depth, leaves);
            if self.one_in(3) {
                locals += &format!("let local{index} = {};\n", number.text);
                number.text = format!("local{index}");
            }
            let truth = self.truth(2, leaves);
            fields.push(if self.one_in(5) && !number.text.starts_with("local") {
                self.truth_field(truth)
            } else {
                self.number_field(number)
            });
        }
        locals
    }

    fn format(&mut self, fields: &[(String, Field)]) -> Format {
        // Each is what goes before the colon, how it prints, and trace-cmd's text if that differs.
        let mut pieces: Vec<(String, Placeholder, Option<Each<String>>)> = Vec::new();
        let mask = fields
            .iter()
            .position(|(_, field)| field.kind == Kind::Mask);
        for (index, (name, field)) in fields.iter().enumerate() {
            let tool_texts = if let Kind::Pointer(texts) = &field.kind {
                Some(texts.clone())
            } else {
                None
            };
            if mask.is_none_or(|mask| {
                mask == index || !matches!(field.kind, Kind::Buffered | Kind::Mask)
            }) {
                pieces.push((
                    name.replace("r#", ""),
                    field.placeholder.clone(),
                    tool_texts,
                ));
            }
        }
        let leaves = leaves(fields.iter().map(|(name, field)| (name, field)), true);
        let mut arguments = String::new();
        for _ in 0..self.rng.usize(..4) {
            let (ty, depth) = (self.pick(&INTS), self.rng.u32(..3));
            let (number, truth, words) = (
                self.number(ty, depth, &leaves),
                self.truth(depth, &leaves),
                [self.literal(), self.literal()],
            );
            let (argument, placeholder) = match self.one_in(4) {
                true => (
                    format!(
                        "if {} {{ {:?} }} else {{ {:?} }}",
                        truth.text, words[1], words[0]
                    ),
                    self.print_text(&truth.values.map(|truth| words[usize::from(truth)].clone())),
                ),
                false => (number.text.clone(), self.print_number(&number)),
            };
            arguments += &format!(", {argument}");
            pieces.push((String::new(), placeholder, None));
        }
        let (mut written, mut texts, mut tool_texts) = (
            "<".to_owned(),
            each(|_| "<".to_owned()),
            each(|_| "<".to_owned()),
        );
        for (name, placeholder, tool) in pieces {
            let literal = if self.one_in(2) {
                self.literal()
            } else {
                " ".into()
            };
            written += &format!(
                "{{{name}{}}}{}",
                placeholder.spec,
                literal.replace('{', "{{").replace('}', "}}")
            );
            texts = each(|at| format!("{}{}{literal}", texts[at], placeholder.texts[at]));
            tool_texts = each(|at| {
                format!(
                    "{}{}{literal}",
                    tool_texts[at],
                    tool.as_ref().unwrap_or(&placeholder.texts)[at]
                )
            });
        }
        Format {
            written: format!("{written:?}{arguments}"),
            texts,
            tool_texts,
        }
    }

    fn fire(
        &mut self,
        event: &str,
        params: &[Param],
        fields: &[(String, Field)],
        format: &Format,
        fires: Each<bool>,
    ) -> String {
        let calls = each(|at| {
            self.system.records.extend(fires[at].then(|| {
                Record {
                    event: event.into(),
                    fields: fields
                        .iter()
                        .map(|(name, field)| (name.replace("r#", ""), field.expected[at].clone()))
                        .collect(),
                    text: format.texts[at].clone(),
                    tool_text: format.tool_texts[at].clone(),
                }
            }));
            format!(
                "\ttrace_{event}({});\n",
                join(params.iter().map(|param| &param.arguments[at]), ", ")
            )
        });
        calls.concat()
    }
}
