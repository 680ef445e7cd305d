// SPDX-License-Identifier: MIT OR Apache-2.0
//! The mistakes in `tests/ui`, each beside its nearest correct form.
//!
//! Before the line `// Accepted:`, `//~ rule` marks each line that draws a diagnostic. After it,
//! `//+ text` and `//- text` say what the header has and lacks.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::Value;
use tp_lab::{read, repository, rustc, write};
use tpgen::{Error, Message};

use crate::support::{assert_golden, check, headers};

struct Case {
    path: PathBuf,
    name: String,
    refused: String,
    accepted: String,
}

fn cases() -> Vec<Case> {
    let entries = std::fs::read_dir(repository().join("tests/ui")).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().unwrap() == "rs");
    paths.sort();
    assert!(paths.len() >= 20);
    let case = |path: PathBuf| {
        let text = read(&path);
        let (refused, accepted) = text.split_once("// Accepted:\n").unwrap();
        Case {
            name: path.file_name().unwrap().to_str().unwrap().into(),
            refused: refused.into(),
            accepted: accepted.into(),
            path,
        }
    };
    paths.into_iter().map(case).collect()
}

fn messages(case: &Case) -> Vec<Message> {
    match check(&case.name, &case.refused) {
        Ok(definitions) => definitions.warnings,
        Err(Error::Definitions(messages)) => messages,
        Err(other) => panic!("{other}"),
    }
}

fn marked<'a>(text: &'a str, mark: &'a str) -> impl Iterator<Item = (u64, &'a str)> {
    let lines = (1..).zip(text.lines());
    lines.filter_map(move |(number, line)| Some((number, line.split_once(mark)?.1)))
}

#[test]
fn each_mistake_gives_one_message() {
    for case in cases() {
        let messages = messages(&case);
        let shown: String = messages
            .iter()
            .map(|message| format!("{message}\n\n"))
            .collect();
        let line = |message: &Message| message.to_json()["line"].as_u64().unwrap();
        let found: Vec<_> = messages
            .iter()
            .map(|message| (line(message), message.rule))
            .collect();
        assert_eq!(
            found,
            Vec::from_iter(marked(&case.refused, "//~ ")),
            "{shown}"
        );
        if !shown.is_empty() {
            assert_golden(&case.path.with_extension("stderr"), &shown);
        }
    }
}

#[test]
fn each_correct_form_is_accepted() {
    for case in cases() {
        let header = headers(&case.name, &case.accepted);
        for (mark, wanted) in [("//+ ", true), ("//- ", false)] {
            for (_, text) in marked(&case.accepted, mark) {
                assert_eq!(header.contains(text), wanted, "{text} in {header}");
            }
        }
    }
}

/// rustc's diagnostics on a crate of these modules: the file, line and text of each.
fn compile(modules: Vec<(String, String)>, root: &str) -> BTreeSet<(String, u64, String)> {
    let folder = tempfile::tempdir().unwrap();
    let mut root = root.to_owned();
    for (index, (name, text)) in modules.iter().enumerate() {
        write(folder.path().join(name), text);
        root += &format!("#[path = {name:?}] pub mod case{index};\n");
    }
    write(folder.path().join("lib.rs"), root);
    let mut rustc = rustc();
    rustc.args([
        "--crate-type=lib",
        "--emit=metadata",
        "--error-format=json",
        "lib.rs",
    ]);
    let stderr = rustc.current_dir(&folder).output().unwrap().stderr;
    let placed = |line: &str| {
        let diagnostic: Value = serde_json::from_str(line).unwrap();
        let (span, text) = (
            &diagnostic["spans"][0],
            diagnostic["message"].as_str().unwrap(),
        );
        let is_summary = text.starts_with("aborting") || text.ends_with(" emitted");
        // A warning is a use of something deprecated, with our text as the note.
        let text = text
            .strip_prefix("use of deprecated")
            .map_or(text, |note| note.split_once("`: ").unwrap().1);
        let file = span["file_name"].as_str().unwrap_or_default();
        (!is_summary).then(|| {
            (
                file.into(),
                span["line_start"].as_u64().unwrap_or(0),
                text.into(),
            )
        })
    };
    String::from_utf8(stderr)
        .unwrap()
        .lines()
        .filter_map(placed)
        .collect()
}

#[test]
fn the_macro_says_what_the_command_says_on_the_same_lines() {
    let (mut modules, mut expected) = (Vec::new(), BTreeSet::new());
    for case in cases() {
        // The macro sees one module at a time.
        let messages = messages(&case)
            .into_iter()
            .filter(|message| !message.text.contains(" is also in "));
        expected.extend(messages.map(|message| {
            let line = message.to_json()["line"].as_u64().unwrap();
            (
                case.name.clone(),
                line,
                format!("{}\nhelp: {}", message.text, message.help),
            )
        }));
        modules.push((format!("accepted_{}", case.name), case.accepted));
        modules.push((case.name, case.refused));
    }
    let found = compile(modules, "");
    let differing: Vec<_> = found.symmetric_difference(&expected).collect();
    assert!(differing.is_empty(), "{differing:#?}");
}

#[test]
fn code_that_uses_a_faulty_module_still_compiles() {
    let definition = r#"#[tp_macros::trace_system]
        pub mod demo {
            #[event("{idd}")]
            fn demo_faulty(id: u32) {}
            #[event]
            fn demo_sound(id: u32) {}
        }"#;
    let user = "pub fn ids(a: &case0::demo::DemoFaulty, b: &case0::demo::DemoSound) -> u32 { \
                a.id() + b.id() }";
    let found = compile(vec![("demo.rs".into(), definition.into())], user);
    let message = "the record has no field `idd`\nhelp: did you mean `id`?";
    assert_eq!(found, [("demo.rs".into(), 3, message.into())].into());
}
