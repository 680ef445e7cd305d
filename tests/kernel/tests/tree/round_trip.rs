// SPDX-License-Identifier: MIT OR Apache-2.0
//! One header, imported and generated again. gcc compares the two.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use tp_lab::{cached, read, write, Tree};
use tp_tree::{Header, Stage};
use tpgen::{Definitions, Source, Target};

use crate::against;

/// A header in a tree, with the C file that it needs.
pub struct Original {
    pub path: PathBuf,
    pub within: Option<&'static str>,
}

pub struct RoundTrip {
    pub definitions: Definitions,
    /// Each tracepoint's parameter types, as gcc prints them, by its name.
    pub prototypes: BTreeMap<String, String>,
    pub raw_events: usize,
    /// What `tpgen check` says of the original, a line each.
    pub findings: String,
}

impl Original {
    pub fn named(tree: &Tree, name: &str) -> Original {
        Original {
            path: tree.source().join(format!("include/trace/events/{name}.h")),
            within: None,
        }
    }

    /// Whether it defines events after `<linux/module.h>` alone.
    #[cfg(feature = "full")]
    pub fn stands_alone(&self, tree: &Tree) -> bool {
        let file = self.path.file_name().unwrap().to_str().unwrap();
        self.declarations(tree, "")
            .is_ok_and(|list| !functions(&list, file, "__traceiter_").is_empty())
    }

    /// gcc's list of the functions that it declares, unless it does not compile.
    fn declarations(&self, tree: &Tree, after: &str) -> Result<String, String> {
        let key = tree.key().contents(&self.path).value((self.within, after));
        let folder = cached("original-header", key, |folder| {
            let stage = Stage::new(&tp_tree::Tree::open(&tree.folder).unwrap(), &[]).unwrap();
            let text = match self.within {
                Some(file) => format!("#include \"{}\"\n", tree.source().join(file).display()),
                None => format!(
                    "#define CREATE_TRACE_POINTS\n#include \"{}\"\n",
                    self.path.display()
                ),
            };
            stage
                .write(
                    Path::new("include/trace/events").join(self.path.file_name().unwrap()),
                    read(&self.path),
                )
                .unwrap();
            let folders = [
                self.path.with_file_name(""),
                tree.source().join("include/trace"),
            ];
            match compile(
                &stage,
                stage.unit("original", &(text + after), &folders).unwrap(),
            ) {
                Ok((declarations, _)) => write(folder.join("declarations"), declarations),
                Err(messages) => write(folder.join("errors"), messages),
            }
        });
        if folder.join("errors").exists() {
            Err(read(folder.join("errors")))
        } else {
            Ok(read(folder.join("declarations")))
        }
    }
}

/// The trace functions that the unit declares, and gcc's warnings.
fn compile(stage: &Stage, unit: tp_tree::Unit) -> Result<(String, String), String> {
    let list = stage.path().join("declarations");
    let compiled = stage
        .compile(
            &[unit],
            &[format!(
                "KCFLAGS=-g0 -include linux/module.h -aux-info {}",
                list.display()
            )],
        )
        .unwrap()
        .remove(0);
    let is_traced =
        |line: &&str| line.contains("__traceiter_") || line.contains(" trace_event_raw_event_");
    match compiled.succeeded {
        true => Ok((
            read(list)
                .lines()
                .filter(is_traced)
                .map(|line| format!("{line}\n"))
                .collect(),
            compiled.messages,
        )),
        false => Err(compiled.messages),
    }
}

/// Each function with this prefix that the header `file` declares, and its parameter types.
fn functions(declarations: &str, file: &str, prefix: &str) -> BTreeMap<String, String> {
    let function = |line: &str| {
        let (place, declaration) = line.split_once("*/")?;
        let (name, params) = declaration
            .split_once(&format!(" {prefix}"))?
            .1
            .split_once(" (")?;
        place.contains(&format!("/{file}:")).then(|| {
            (
                name.to_owned(),
                params.split(");").next().unwrap().to_owned(),
            )
        })
    };
    // The first line for a function is its declaration, which has no names in it.
    declarations.lines().rev().filter_map(function).collect()
}

/// C that compiles only where the records are laid out as the definitions say.
fn layout_assertions(definitions: &Definitions) -> String {
    let mut text = String::new();
    for record in tpgen::layout::layouts(definitions, Target::X86_64) {
        let (ty, count) = (
            format!("struct trace_event_raw_{}", record.class),
            record.fields.len(),
        );
        text += &format!(
            "static_assert(sizeof({ty}) == {} && ARRAY_SIZE(trace_event_fields_{}) == {count} + \
             1);\n",
            record.cost.size, record.class
        );
        for field in record.fields {
            let member = format!(
                "{}{}",
                if field.declaration.starts_with("__data_loc") {
                    "__data_loc_"
                } else {
                    ""
                },
                field.name
            );
            text += &format!(
                "static_assert(offsetof({ty}, {member}) == {} && sizeof_field({ty}, {member}) == \
                 {});\n",
                field.offset, field.size
            );
        }
    }
    text
}

/// The error is the reason that `import` gave. An import that is wrong is a panic.
pub fn round_trip(tree: &Tree, original: &Original) -> Result<RoundTrip, String> {
    let (path, file) = (
        original.path.display(),
        original.path.file_name().unwrap().to_str().unwrap(),
    );
    let within = original
        .within
        .map_or(String::new(), |file| format!(" --within {file}"));
    let run = against(tree, "/", &format!("import {path} --json{within}"));
    if run.status == 1 && run.stderr.len() > 20 {
        return Err(run.stderr);
    }
    assert_eq!(run.status, 0, "{path}: {run:#?}");
    let imported = run.json().remove(0);
    let definitions = Definitions::from_sources(
        [Source::new(file, imported["text"].as_str().unwrap())],
        tree.linux().parse().unwrap(),
    )
    .unwrap();
    let (defined, assertions) = (&definitions.systems[0], layout_assertions(&definitions));

    let theirs = original
        .declarations(tree, &assertions)
        .unwrap_or_else(|errors| panic!("{path} has another layout:\n{errors}"));
    let prototypes = functions(&theirs, file, "__traceiter_");
    // A second declaration compiles only if its types are the same.
    let again: String = prototypes
        .iter()
        .map(|(name, params)| format!("int __traceiter_{name}({params});\n"))
        .collect();
    let stage = Stage::new(
        &tp_tree::Tree::open(&tree.folder).unwrap(),
        &[original.path.with_file_name("")],
    )
    .unwrap();
    let unit = stage
        .instantiating(
            &Header::new(&defined.system, &defined.source.origin()),
            &(assertions + &again),
        )
        .unwrap();
    let (ours, warnings) = compile(&stage, unit)
        .unwrap_or_else(|errors| panic!("{path} does not compile again:\n{errors}"));
    assert!(
        !warnings.contains(&format!("{file}:")),
        "{path}:\n{warnings}"
    );
    assert!(
        !ours.contains(&format!("{path}:")),
        "{path} was compiled in place of ours"
    );
    for prefix in ["__traceiter_", "trace_event_raw_event_"] {
        let [ours, theirs] = [&ours, &theirs].map(|declarations| {
            functions(declarations, file, prefix)
                .into_keys()
                .collect::<Vec<_>>()
        });
        assert_eq!(ours, theirs, "{path}");
    }
    let events = imported["events"].as_array().unwrap();
    assert_eq!(events.len(), prototypes.len(), "{path}");
    let checked = against(tree, "/", &format!("check {path} --json{within}"));
    assert!(
        checked.status < 2 && checked.stderr.is_empty(),
        "{checked:#?}"
    );
    let findings = checked.diagnostics("message").into_iter();
    Ok(RoundTrip {
        findings: findings
            .map(|(line, message)| format!("check: {file}:{line}: {message}\n"))
            .collect(),
        definitions,
        prototypes,
        raw_events: events
            .iter()
            .filter(|event| !event["raw"].is_null())
            .count(),
    })
}
