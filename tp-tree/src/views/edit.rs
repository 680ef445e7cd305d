// SPDX-License-Identifier: MIT OR Apache-2.0
//! Puts new views into a definition's text, and changes nothing else in it.

use std::collections::HashMap;

use proc_macro2::{Delimiter, Group, TokenTree};
use tp_codegen::Definition;

use super::set::{indented, ViewSet};

/// Where a module's text can take more.
pub(super) struct Anchors {
    /// Just after its last view, or else after its opening brace.
    items: usize,
    margin: String,
    /// The body of each struct and union.
    bodies: HashMap<String, Group>,
    /// The names of its items.
    declared: Vec<String>,
}

fn margin_at(text: &str, offset: usize) -> &str {
    let line = &text[text[..offset].rfind('\n').map_or(0, |newline| newline + 1)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

impl Anchors {
    pub fn new(definition: &Definition, text: &str) -> Option<Anchors> {
        let TokenTree::Group(body) = definition.module.clone().into_iter().last()? else {
            return None;
        };
        let tokens: Vec<_> = body.stream().into_iter().collect();
        let mut anchors = Anchors {
            items: body.span_open().byte_range().end,
            margin: margin_at(text, tokens.last()?.span().byte_range().end).into(),
            bodies: HashMap::new(),
            declared: Vec::new(),
        };
        for window in tokens.windows(3) {
            let [keyword, name] = [&window[0], &window[1]]
                .map(|token| token.to_string().trim_start_matches("r#").to_owned());
            match (&*keyword, &window[2]) {
                ("struct" | "union" | "enum", TokenTree::Group(body))
                    if body.delimiter() == Delimiter::Brace =>
                {
                    anchors.items = body.span().byte_range().end;
                    anchors.bodies.insert(name.clone(), body.clone());
                }
                // Inner attributes must stay first.
                ("#", TokenTree::Group(attribute)) if name == "!" => {
                    anchors.items = attribute.span().byte_range().end
                }
                _ => {}
            }
            if ["struct", "union", "enum", "type", "const"].contains(&&*keyword) {
                anchors.declared.push(name);
            }
        }
        Some(anchors)
    }

    pub fn apply(&self, text: &str, views: &ViewSet) -> String {
        let mut new = views.clone();
        new.items.retain(|name, _| !self.declared.contains(name));
        new.records.retain(|name, _| !self.declared.contains(name));
        let mut insertions = Vec::new();
        let items: String = new
            .render()
            .iter()
            .map(|item| format!("\n{}", indented(item, &self.margin)))
            .collect();
        match (items.is_empty(), text[..self.items].ends_with('{')) {
            (true, _) => {}
            (_, true) => insertions.push((self.items, items)),
            _ => insertions.push((
                end_of_line(text, self.items),
                format!("\n{}", items.trim_end()),
            )),
        }
        let step = if self.margin.contains('\t') {
            "\t"
        } else {
            "    "
        };
        for (body, record) in views
            .records
            .iter()
            .filter_map(|(name, record)| Some((self.bodies.get(name)?, record)))
            .filter(|(_, record)| !record.members.is_empty())
        {
            let members: String = record
                .members
                .iter()
                .map(|member| indented(&member.render(), &format!("{}{step}", self.margin)))
                .collect();
            let last = body
                .stream()
                .into_iter()
                .last()
                .filter(|token| token.to_string() != ",");
            insertions.extend(last.map(|token| (token.span().byte_range().end, ",".into())));
            let close = body.span_close().byte_range().start;
            let before = text[..close].trim_end_matches([' ', '\t']);
            insertions.push(if before.ends_with('\n') {
                (before.len(), members)
            } else {
                (
                    before.len(),
                    format!(
                        "\n{members}{}",
                        self.margin.get(close - before.len()..).unwrap_or_default()
                    ),
                )
            });
        }
        insertions.sort_by_key(|(offset, _)| *offset);
        let mut text = text.to_owned();
        insertions
            .iter()
            .rev()
            .for_each(|(offset, insertion)| text.insert_str(*offset, insertion));
        text
    }
}

/// After a comment that ends the line, if there is one.
fn end_of_line(text: &str, offset: usize) -> usize {
    let rest = text[offset..].lines().next().unwrap_or_default();
    offset
        + if rest.trim_start().starts_with("//") {
            rest.len()
        } else {
            0
        }
}
