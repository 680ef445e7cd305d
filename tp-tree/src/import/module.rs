// SPDX-License-Identifier: MIT OR Apache-2.0
//! The whole file around the functions.

use std::io::Write;
use std::process::{Command, Stdio};

use tp_codegen::emit::c::{header, Origin};
use tp_codegen::{Linux, Rule};

use super::{checked, comments, raw, Draft, Imported};
use crate::c::tokens::is_word;
use crate::handwritten::{Handwritten, Role};
use crate::rust::{identifier, indented};

impl Draft<'_> {
    pub fn finish(mut self) -> Result<Imported, String> {
        let system = self.header.text.defined("TRACE_SYSTEM").unwrap_or_default();
        let system = system.replace(' ', "");
        if !system.replace('-', "_").chars().all(is_word) || system.starts_with(char::is_numeric) {
            return Err(format!(
                "a Rust module cannot be named `{system}`, as its TRACE_SYSTEM is"
            ));
        }
        for name in &self.rest.declared {
            self.items.records.entry(name.clone()).or_default().declare = true;
        }
        self.items.table_macros.clone_from(&self.tables.macros);
        let (mut allowed, mut exports) = (Vec::new(), String::new());
        let mut text = self.module(&system, &allowed, "");
        // Each round allows every kind of warning that the last one drew.
        for _ in 0..3 {
            let (_, found) = checked(&text, self.linux);
            let mut refusals = found.iter().filter(|it| it.is_error());
            if let Some(refusal) =
                refusals.find(|it| !it.rule.can_be_allowed() || allowed.contains(&it.rule.name()))
            {
                return Err(refusal.message.clone());
            }
            let (rules, before) = (found.iter().map(|it| it.rule), allowed.len());
            allowed.extend(
                rules
                    // The header's mistake is the definition's now, and its author should see it.
                    .filter(|rule| rule.can_be_allowed() && *rule != Rule::SuspectProbe)
                    .map(|rule| rule.name()),
            );
            allowed.sort_unstable();
            allowed.dedup();
            text = self.module(&system, &allowed, "");
            if allowed.len() == before || found.iter().all(|it| !it.is_error()) {
                break;
            }
        }
        if self.takes_over.is_none() && !self.header.exported.is_empty() {
            let generated = generated(&text, self.linux);
            let all = self
                .header
                .exported
                .iter()
                .map(|name| format!("TRACE_DEFINE_ENUM({name});\n"));
            exports.extend(all.filter(|line| !generated.contains(line)));
        }
        self.imported.text = formatted(self.module(&system, &allowed, &exports));
        self.imported.other_c_lines = self.rest.code.lines().filter(|it| !it.is_empty()).count();
        Ok(self.imported)
    }

    /// `exports` are the header's `TRACE_DEFINE_ENUM`s that no enum of the definition brings.
    fn module(&self, system: &str, allowed: &[&str], exports: &str) -> String {
        let mut items = Vec::from_iter(raw::item(
            ": what the header has beside its events.",
            &self.rest.code,
        ));
        items.extend(raw::item(
            ": the header's other constants for user space.",
            exports,
        ));
        let in_rust = self
            .items
            .render(&[])
            .into_iter()
            .chain(self.functions.iter().cloned());
        items.extend(in_rust.map(|item| indented(&item, "    ")));
        items.extend(
            self.kept
                .iter()
                .filter_map(|(why, code)| raw::item(&raw::because(why), code)),
        );
        items.extend(raw::item(
            ": what the header undoes after its events.",
            &self.rest.closing,
        ));
        let extras = self.header.extras.join("\n");
        items.extend(
            raw::item(": trace macros that the language lacks.", &extras)
                .filter(|_| self.takes_over.is_none()),
        );

        let opening = self
            .header
            .text
            .chunks
            .iter()
            .take_while(|chunk| chunk.role == Role::Comment);
        let opening = opening.map(|comment| comments::restyled(&comment.text, "//") + "\n");
        let allow = (!allowed.is_empty()).then(|| format!("#[allow({})]\n", allowed.join(", ")));
        format!(
            "{}#[tp_macros::trace_system{}]\n{}pub mod {} {{\n{}}}\n",
            String::from_iter(opening),
            in_parentheses(&self.options(system)),
            allow.unwrap_or_default(),
            identifier(&system.replace('-', "_")),
            items.join("\n")
        )
    }

    fn options(&self, system: &str) -> Vec<String> {
        let header = self.header;
        let folder = header
            .path
            .rsplit_once('/')
            .map_or("", |(folder, _)| folder);
        let (path, include_path) = match header.text.defined("TRACE_INCLUDE_PATH") {
            Some(start) => (header.path.clone(), Some(include_folder(header, &start))),
            // The file that instantiates it, or that file's Makefile, gives the folder.
            None if folder.starts_with("include/")
                || (header.within.is_some() && !folder.is_empty()) =>
            {
                (header.path.clone(), None)
            }
            None => {
                let stem = header.text.defined("TRACE_INCLUDE_FILE");
                (
                    format!(
                        "include/trace/events/{}.h",
                        stem.as_deref().unwrap_or(system)
                    ),
                    None,
                )
            }
        };
        let (is_whole, usual_guard) = (
            self.takes_over.is_none(),
            format!("_TRACE_{}_H", system.replace('-', "_").to_uppercase()),
        );
        let named = [
            ("name", system.contains('-').then(|| system.to_owned())),
            (
                "path",
                Some(path).filter(|it| *it != format!("include/trace/events/{system}.h")),
            ),
            (
                "include_path",
                include_path.filter(|it| it.trim_end_matches('/') != format!("../../{folder}")),
            ),
            (
                "guard",
                header
                    .text
                    .guard()
                    .filter(|it| is_whole && *it != usual_guard)
                    .map(String::from),
            ),
            ("within", header.within.clone()),
        ];
        let named = named.into_iter();
        let named = named
            .filter_map(|(name, it)| Some(format!("{name} = {:?}", it?.trim_end_matches('/'))));
        let first = match (&self.takes_over, &self.rest.includes[..]) {
            (Some(names), _) => vec!["extends".into(), format!("takes_over = {names:?}")],
            (None, []) => Vec::new(),
            (None, includes) => vec![format!("include = {includes:?}")],
        };
        first.into_iter().chain(named).collect()
    }
}

/// `TRACE_INCLUDE_PATH`, which is `start`, and any folders in `TRACE_INCLUDE_FILE`.
fn include_folder(header: &Handwritten, start: &str) -> String {
    let file = header.text.defined("TRACE_INCLUDE_FILE");
    let path = format!("{start}/{}", file.unwrap_or_default()).replace(' ', "");
    let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
    let rest = folder.strip_prefix("./").filter(|it| !it.is_empty());
    rest.unwrap_or(folder).into()
}

fn in_parentheses(options: &[String]) -> String {
    match options.join(", ") {
        line if line.is_empty() => line,
        line if line.len() < 70 => format!("({line})"),
        _ => {
            // rustfmt leaves a list in an attribute as it is.
            let one_a_line = |option: &String| match option.len() > 90 {
                true => option
                    .replace("[\"", "[\n    \"")
                    .replace("\", \"", "\",\n    \"")
                    .replace("\"]", "\",\n]"),
                false => option.clone(),
            };
            let lines: Vec<_> = options.iter().map(one_a_line).collect();
            format!("(\n{})", indented(&lines.join(",\n"), "    "))
        }
    }
}

/// The header that `text` gives.
fn generated(text: &str, linux: Linux) -> String {
    let (system, _) = checked(text, linux);
    system
        .map(|it| header(&it, &Origin::default()))
        .unwrap_or_default()
}

/// As rustfmt leaves it, where there is a rustfmt.
fn formatted(text: String) -> String {
    let format = || {
        let mut rustfmt = Command::new("rustfmt")
            .arg("--edition=2021")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .ok()?;
        rustfmt.stdin.take()?.write_all(text.as_bytes()).ok()?;
        String::from_utf8(
            rustfmt
                .wait_with_output()
                .ok()
                .filter(|output| output.status.success())?
                .stdout,
        )
        .ok()
    };
    format().unwrap_or(text)
}
