// SPDX-License-Identifier: MIT OR Apache-2.0
//! Mistakes in a tracepoint's name, its arguments and the shape of its record.

use std::collections::HashMap;
use std::fs;

use tp_codegen::rules::{self, FieldName};
use tp_codegen::Rule;

use super::{Level, Linter, FIELDS};
use crate::c::Kind;
use crate::handwritten::{Field, Handwritten, Storage};
use crate::verify::tracepoints_in;
use crate::Tree;

/// Each event of another system in `include/trace/events`, with its header's name.
pub(super) fn events_of_the_tree(header: &Handwritten, tree: &Tree) -> HashMap<String, String> {
    let files = fs::read_dir(tree.source.join("include/trace/events"))
        .into_iter()
        .flatten()
        .flatten();
    let own = header.text.defined("TRACE_SYSTEM").unwrap_or_default();
    let mut events = HashMap::new();
    for file in files {
        let text = fs::read_to_string(file.path()).unwrap_or_default();
        let system = text
            .lines()
            .find_map(|line| line.strip_prefix("#define TRACE_SYSTEM "));
        if system.map(str::trim) != Some(&own)
            && Some(&*file.file_name()) != header.file.file_name()
        {
            let name = file.file_name().to_string_lossy().into_owned();
            events.extend(tracepoints_in(&text).map(|(_, event)| (event.to_owned(), name.clone())));
        }
    }
    events
}

impl Linter<'_> {
    pub fn signature(&mut self, taken: &HashMap<String, String>) {
        let tracepoint = self.tracepoint;
        for event in &tracepoint.events {
            if let Some(header) = taken.get(&event.name) {
                let mistake = rules::also_in(
                    &format!("the tracepoint `{}`", event.name),
                    &format!("include/trace/events/{header}"),
                );
                let help = "tracepoints are global symbols; rename yours";
                self.report_shared(Level::Error, mistake, (&event.name, &[&event.name]), help);
            }
        }
        let lists = tracepoint.events.iter().map(|event| &event.params);
        for params in lists.chain((!tracepoint.is_foreign).then_some(&tracepoint.params)) {
            if let Some(param) = params.iter().find(|param| param.passed != param.name) {
                let message = format!(
                    "TP_ARGS has `{}` where TP_PROTO has `{}`, so the probe gets one for the other",
                    param.passed, param.name
                );
                self.report(
                    Rule::Arguments,
                    ("TP_ARGS", &[&param.passed]),
                    message,
                    "list them in one order",
                );
            }
        }
        if !tracepoint.is_foreign {
            self.arguments();
            self.shape();
        }
    }

    fn arguments(&mut self) {
        let params = &self.tracepoint.params;
        let by_value = params.iter().find_map(|param| {
            let ty = &self.answer(&param.name)?.ty;
            let is_struct = matches!(ty.kind, Kind::Record { .. });
            rules::by_value(&param.name, Some(ty.size)).filter(|_| is_struct)
        });
        let (mistake, help) = match (by_value, rules::argument_count(params.len())) {
            (Some(mistake), _) => (mistake, "pass a pointer to it"),
            (_, Some(mistake)) => (mistake, "pass a struct that holds them"),
            (None, None) => return,
        };
        self.found.stops_the_compiler = true;
        self.report_shared(Level::Error, mistake, ("TP_PROTO", &["TP_PROTO"]), help);
    }

    fn string_source(&mut self, field: &Field) {
        let Storage::String(Some(source)) = &field.storage else {
            return;
        };
        let is_text = |kind: &Kind| match kind {
            Kind::Pointer(element) | Kind::Array(element, _) => element.size <= 1,
            _ => false,
        };
        let source = self.answer(source);
        if let Some(source) = source.filter(|it| !is_text(&it.ty.kind) && it.value != Some(0)) {
            self.found.stops_the_compiler = true;
            let message = format!(
                "`{}` is a string, and its source is a {}",
                field.name, source.ty
            );
            let help = "give __string() the text itself";
            self.report(Rule::Type, (FIELDS, &[&field.name]), message, help);
        }
    }

    fn shape(&mut self) {
        let (tracepoint, mut end) = (self.tracepoint, None);
        for field in &tracepoint.fields {
            let name = &*field.name;
            if let Some(mistake) = rules::field_name(name) {
                // A dynamic field has another name in the struct.
                let level = match mistake.kind {
                    FieldName::Member if !field.is_fixed() => Level::Taste,
                    FieldName::Member | FieldName::Common => Level::Error,
                    FieldName::LikeCommon => Level::Taste,
                };
                self.found.stops_the_compiler |=
                    mistake.kind == FieldName::Member && field.is_fixed();
                self.report_shared(level, mistake, (FIELDS, &[name]), "choose another name");
            }
            if let (Some((array, _)), Storage::Scalar) = (name.split_once('['), &field.storage) {
                self.found.stops_the_compiler = true;
                let message = format!("`{array}` is an array, and the `format` file would have only its last element's place");
                self.report(
                    Rule::Type,
                    (FIELDS, &[array]),
                    message,
                    "declare it with __array()",
                );
            }
            self.string_source(field);
            let offset = self.header.facts.offset(tracepoint, field);
            if let Some(hole @ 1..) = offset
                .zip(end)
                .map(|(offset, end)| offset.saturating_sub(end))
            {
                let message = format!(
                    "{hole} bytes before `{name}` are padding, which holds old buffer contents"
                );
                self.report_as(
                    Level::Taste,
                    Rule::Layout,
                    (FIELDS, &[name]),
                    message,
                    "in a new event, put the widest fields first",
                );
            }
            let own = self.type_of(name).filter(|_| field.is_fixed());
            end = offset.map(|offset| offset + own.map_or(4, |ty| ty.size));
        }
        let size = self.answer("*__entry").map(|entry| entry.ty.size);
        if let Some(mistake) = size.and_then(|size| rules::record_size(size, self.linux)) {
            let help = "shorten an array, or split the event";
            self.report_shared(Level::Error, mistake, (FIELDS, &[FIELDS]), help);
        }
    }
}
