// SPDX-License-Identifier: MIT OR Apache-2.0
//! One tracepoint as a function of the definition.

use tp_codegen::ir::Id;
use tp_codegen::model::{FieldType, System};

use super::comments::Comments;
use super::{checked, raw, signature, Draft};
use crate::c::tokens::{tokenize, Token};
use crate::handwritten::{Field, Handwritten, Printk, Tracepoint};
use crate::lowering::{self, Code, Printed, Probe, Recorded, Said, Style, Tables};
use crate::rust::{self, identifier, indented, raw_string, tested_arguments, Items, Writer};

const LINE_WIDTH: usize = 96;

/// What can stay as raw C by itself.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Part {
    Probe,
    /// That of the event at this index, or else the record's.
    Format(Option<usize>),
    Condition(usize),
}

pub(super) struct Function<'a> {
    header: &'a Handwritten,
    tracepoint: &'a Tracepoint,
    is_extending: bool,
    /// The parts that stay as raw C, each with the reason.
    raw: Vec<(Part, String)>,
    /// The header's, with those that this prints.
    pub tables: Tables,
    fields: Vec<Recorded>,
    probe: Option<Probe>,
    formats: Vec<(Part, Printed)>,
    conditions: Vec<(Part, (Code, Id))>,
}

pub(super) struct Written {
    pub text: String,
    /// The part that each stretch of the text is about, by the line before it.
    parts: Vec<(usize, Part)>,
}

impl Written {
    fn add(&mut self, part: Part, text: &str) {
        self.parts.push((self.text.lines().count(), part));
        self.text += text;
    }
}

impl<'a> Function<'a> {
    /// The function with the least raw C that the checker takes, and the items that it needs.
    pub fn best(draft: &Draft<'a>, tracepoint: &'a Tracepoint) -> Said<(Function<'a>, Items)> {
        let mut raw = Vec::new();
        loop {
            let (part, why) = match Function::new(draft, tracepoint, &raw) {
                Ok(function) => match function.checked(draft) {
                    Ok(items) => return Ok((function, items)),
                    Err(refusal) => refusal,
                },
                Err(obstacle) => obstacle,
            };
            if raw.iter().any(|(known, _)| *known == part) {
                return Err(why);
            }
            raw.push((part, why));
        }
    }

    fn new(
        draft: &Draft<'a>,
        tracepoint: &'a Tracepoint,
        raw: &[(Part, String)],
    ) -> Result<Self, (Part, String)> {
        let (header, mut tables) = (draft.header, draft.tables.clone());
        let is_raw = |part| raw.iter().any(|(known, _)| *known == part);
        let style = Style {
            raw_probe: is_raw(Part::Probe),
            raw_print: raw.iter().any(|(part, _)| matches!(part, Part::Format(_))),
        };
        let fields = lowering::field_types(header, tracepoint, style, &mut tables);
        let fields = fields.map_err(|why| (Part::Probe, why))?;
        let mut raw_formats = printks(tracepoint).filter(|it| is_raw(it.0) && !style.raw_probe);
        if let Some(name) = raw_formats.find_map(|it| relies_on_length(it.1, tracepoint, &fields)) {
            return Err((
                Part::Probe,
                format!("a raw format that relies on the length of `{name}`"),
            ));
        }
        let probe = (tracepoint.assign.is_some() && !style.raw_probe)
            .then(|| lowering::probe(header, tracepoint, &fields));
        let probe = probe.transpose().map_err(|why| (Part::Probe, why))?;
        let (mut formats, mut conditions) = (Vec::new(), Vec::new());
        for (part, printk) in printks(tracepoint).filter(|(part, _)| !is_raw(*part)) {
            let printed = lowering::printed(header, tracepoint, &fields, printk, &mut tables);
            formats.push((part, printed.map_err(|why| (part, why))?));
        }
        for (index, event) in tracepoint.events.iter().enumerate() {
            let part = Part::Condition(index);
            if let Some((_, test)) = event.condition.as_ref().filter(|_| !is_raw(part)) {
                let lowered = test
                    .clone()
                    .and_then(|it| lowering::condition(header, tracepoint, &it));
                conditions.push((part, lowered.map_err(|why| (part, why))?));
            }
        }
        Ok(Function {
            header,
            tracepoint,
            is_extending: draft.takes_over.is_some(),
            raw: raw.into(),
            tables,
            fields,
            probe,
            formats,
            conditions,
        })
    }

    /// The error has the part that the checker refuses first.
    fn checked(&self, draft: &Draft) -> Result<Items, (Part, String)> {
        let mut items = Items::default();
        let written = self.write(&mut items);
        items.table_macros.clone_from(&self.tables.macros);
        let views = items.render(&[]).concat();
        let head = format!(
            "#[trace_system] #[allow(reserved_name, kernel_only_format)] mod imported {{\n{views}"
        );
        let (system, found) = checked(&format!("{head}{}}}", written.text), draft.linux);
        let Some(error) = found.into_iter().find(|it| it.is_error()) else {
            return match system.as_ref().and_then(always_full) {
                Some(name) => Err((
                    Part::Probe,
                    format!("`{name}`, for which each record would reserve its whole bound"),
                )),
                None => Ok(items),
            };
        };
        let line = error
            .place
            .start
            .start()
            .line
            .checked_sub(head.lines().count() + 1);
        let part = match line {
            Some(line) => written
                .parts
                .iter()
                .rfind(|(start, _)| *start <= line)
                .map(|it| it.1),
            // Of the views, only a table is there for a format.
            None => {
                let before = views
                    .lines()
                    .take(error.place.start.start().line.saturating_sub(1));
                let is_table = before
                    .filter(|it| !it.starts_with([' ', '#']))
                    .last()
                    .is_some_and(|it| it.starts_with("enum "));
                self.formats.first().filter(|_| is_table).map(|it| it.0)
            }
        };
        Err((part.unwrap_or(Part::Probe), error.message))
    }

    /// Why the event at `index` needs raw C, if it does.
    pub fn why_raw(&self, index: usize) -> Option<&String> {
        let own = [
            Part::Probe,
            Part::Format(None),
            Part::Format(Some(index)),
            Part::Condition(index),
        ];
        let mut raw = self.raw.iter();
        raw.find(|(part, _)| own.contains(part)).map(|(_, why)| why)
    }

    pub fn zeroed(&self) -> &[String] {
        self.probe.as_ref().map_or(&[], |probe| &probe.zeroed)
    }

    pub fn resolved_constants(&self) -> impl Iterator<Item = &String> {
        let probe = self.probe.iter().map(|it| &it.code);
        let formats = self.formats.iter().map(|it| &it.1.code);
        let conditions = self.conditions.iter().map(|it| &it.1 .0);
        probe
            .chain(formats)
            .chain(conditions)
            .flat_map(|code| &code.resolved)
    }

    /// How many of its fields have a bound that the header lacks.
    pub fn bounded(&self) -> usize {
        let fields = self.tracepoint.fields.iter().zip(&self.fields);
        fields
            .filter_map(|(field, it)| self.probe.as_ref()?.bound(&field.name, &it.ty))
            .count()
    }

    pub fn write(&self, items: &mut Items) -> Written {
        let (tracepoint, comments) = (self.tracepoint, Comments::new(self.header, self.tracepoint));
        let conditions = self.conditions.iter().map(|(_, (code, _))| code);
        let programs = self.probe.iter().map(|probe| &probe.code).chain(conditions);
        let nullable = Vec::from_iter(programs.flat_map(|code| tested_arguments(&code.program)));
        let reasons = self
            .raw
            .iter()
            .map(|(_, why)| format!("// Raw C{}\n", raw::because(why)));
        let mut written = Written {
            text: String::from_iter(reasons.take(1))
                + &comments.above(tracepoint.chunk, !self.is_extending),
            parts: Vec::new(),
        };
        let has_raw_format = self.raw.iter().any(|it| matches!(it.0, Part::Format(_)));
        if has_raw_format || self.formats.iter().any(|it| it.1.has_odd_text()) {
            written.text += "#[allow(kernel_only_format)]\n";
        }
        let own = self.format(None, items);
        if tracepoint.is_class {
            let view = if tracepoint.is_foreign {
                "#[view]\n"
            } else {
                ""
            };
            let head = format!("{view}{}\n#[events(\n", call("#[class", own, "]"));
            written.add(Part::Format(None), &head);
            for (index, event) in tracepoint.events.iter().enumerate() {
                let mut above = String::from(if self.is_extending { "#[view]\n" } else { "" });
                if event.chunk != tracepoint.chunk {
                    above.insert_str(0, &comments.above(event.chunk, !self.is_extending));
                }
                above += &self.event_attributes(index, &nullable, items);
                written.add(Part::Condition(index), &indented(&above, "    "));
                let member = call(
                    &identifier(&event.name),
                    self.format(Some(index), items),
                    ",",
                );
                written.add(Part::Format(Some(index)), &indented(&member, "    "));
            }
            written.text += ")]\n";
        } else {
            let kind = if own.is_some() {
                "#[event"
            } else {
                "#[tracepoint"
            };
            written.add(Part::Format(None), &(call(kind, own, "]") + "\n"));
            written.add(
                Part::Condition(0),
                &self.event_attributes(0, &nullable, items),
            );
        }
        let param = |it: &crate::handwritten::Param| {
            signature::param(
                (self.header, tracepoint),
                it,
                nullable.contains(&&*it.name),
                items,
            )
        };
        let params = Vec::from_iter(tracepoint.params.iter().map(param)).join(", ");
        let (name, body) = (
            identifier(&tracepoint.name),
            self.body(&nullable, &comments, items),
        );
        written.add(Part::Probe, &format!("fn {name}({params}) {{{body}}}\n"));
        written
    }

    /// The string and its arguments.
    fn format(&self, event: Option<usize>, items: &mut Items) -> Option<Vec<String>> {
        let (part, printk) = printks(self.tracepoint).find(|it| it.0 == Part::Format(event))?;
        Some(
            match self.formats.iter().find(|(known, _)| *known == part) {
                Some((_, printed)) => rust::format(printed, items),
                None => {
                    let chunk =
                        event.map_or(self.tracepoint.chunk, |at| self.tracepoint.events[at].chunk);
                    vec![raw::format(&raw::arguments(
                        printk,
                        self.header,
                        chunk,
                        self.is_extending,
                    ))]
                }
            },
        )
    }

    fn event_attributes(&self, index: usize, nullable: &[&str], items: &mut Items) -> String {
        let (event, mut text) = (&self.tracepoint.events[index], String::new());
        if let Some((written, _)) = &event.condition {
            let mut lowered = self.conditions.iter();
            let test = match lowered.find(|(part, _)| *part == Part::Condition(index)) {
                Some((_, (code, truth))) => {
                    Writer::new(code, &[*truth], nullable, items).expression(*truth)
                }
                None => format!("unsafe {{ c!(bool, {}) }}", raw_string(written)),
            };
            text += &format!("#[when({test})]\n");
        }
        if let [register, unregister] = &event.callbacks[..] {
            items.externs.add_callbacks(register, unregister);
            text += &format!("#[callbacks({register}, {unregister})]\n");
        }
        text
    }

    /// What goes between the braces.
    fn body(&self, nullable: &[&str], comments: &Comments, items: &mut Items) -> String {
        let (tracepoint, mut lets) = (self.tracepoint, comments.inside());
        let Some(assign) = &tracepoint.assign else {
            return String::new();
        };
        let fields = || tracepoint.fields.iter().zip(&self.fields);
        let values: Vec<String> = match &self.probe {
            Some(probe) => {
                let mut writer = Writer::new(&probe.code, &[], nullable, items);
                lets += &writer.statements(&probe.code.program.body);
                fields()
                    .map(|(field, it)| writer.field(&field.name, &it.ty))
                    .collect()
            }
            None => Vec::from_iter(fields().map(|(field, it)| {
                let (ty, declaration) = (items.filled_type(&it.ty), raw_string(&field.declaration));
                format!("unsafe {{ filled::<{ty}>({declaration}) }}")
            })),
        };
        let (mut entry, mut of_params) = (String::new(), String::new());
        for ((field, recorded), value) in fields().zip(values) {
            entry += &comments.on_field(&field.name);
            if self.zeroed().contains(&field.name) {
                entry += "// Zero where the header left old buffer contents.\n";
            }
            if let Some(max) = self
                .probe
                .as_ref()
                .and_then(|it| it.bound(&field.name, &recorded.ty))
            {
                entry += &format!("#[max({max})]\n");
            }
            entry.extend(
                recorded
                    .c_type
                    .iter()
                    .map(|ty| format!("#[c_type(\"{ty}\")]\n")),
            );
            entry += &match identifier(&field.name) {
                name if name == value => format!("{name},\n"),
                name => format!("{name}: {value},\n"),
            };
        }
        of_params.extend(
            tracepoint
                .params
                .iter()
                .map(|it| identifier(&it.name) + ",\n"),
        );
        if self.probe.is_none() {
            entry += &raw::probe(assign);
        }
        if entry == of_params && lets.is_empty() {
            return String::new();
        }
        let body = format!("{lets}Entry {{\n{}}}", indented(&entry, "    "));
        format!("\n{}", indented(&body, "    "))
    }
}

/// A dynamic field that the format reads by another length than the one that a definition, which
/// bounds a list and ends a string at its NUL, would give it.
fn relies_on_length<'a>(
    printk: &Printk,
    tracepoint: &'a Tracepoint,
    fields: &[Recorded],
) -> Option<&'a str> {
    let tokens = tokenize(&printk.written.join(", "));
    let relies = |(field, recorded): &(&Field, &Recorded)| {
        let count = |getter: &str| {
            let is_use = |it: &&[Token]| it[0].is(getter) && it[2].is(&field.name);
            tokens.windows(3).filter(is_use).count()
        };
        let [text, start, len] = [
            "__get_str",
            "__get_dynamic_array",
            "__get_dynamic_array_len",
        ]
        .map(count);
        match recorded.ty {
            FieldType::String { .. } => start + len > 0,
            FieldType::Slice { .. } => text + start > len,
            _ => false,
        }
    };
    let found = tracepoint.fields.iter().zip(fields).find(relies);
    found.map(|(field, _)| &*field.name)
}

/// A field that the generated probe reserves in full, since its length cannot be computed twice.
fn always_full(system: &System) -> Option<&str> {
    let mut fields = system.classes.iter().flat_map(|class| &class.fields);
    let found = fields.find(|field| field.reserves_its_bound());
    found.map(|field| &*field.name)
}

fn printks(tracepoint: &Tracepoint) -> impl Iterator<Item = (Part, &Printk)> {
    let events = tracepoint.events.iter().enumerate();
    let of_events = events.map(|(index, event)| (Some(index), &event.printk));
    let all = [(None, &tracepoint.printk)].into_iter().chain(of_events);
    all.filter_map(|(event, printk)| Some((Part::Format(event), printk.as_ref()?)))
}

/// `name(format, arguments)`, which rustfmt leaves as it finds it.
fn call(name: &str, items: Option<Vec<String>>, end: &str) -> String {
    let Some(mut items) = items else {
        return format!("{name}{end}");
    };
    if name.len() + items.join(", ").len() < LINE_WIDTH - 8 || items[0].starts_with("unsafe") {
        return format!("{name}({}){end}", items.join(", "));
    }
    let mut lines = vec![String::new()];
    for word in items[0].split_inclusive(' ') {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < LINE_WIDTH - 14 || word == " " => {
                line.push_str(word)
            }
            _ => lines.push(word.into()),
        }
    }
    items[0] = lines.join("\\\n");
    format!("{name}(\n{}){end}", indented(&items.join(",\n"), "    "))
}
