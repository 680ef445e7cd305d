// SPDX-License-Identifier: MIT OR Apache-2.0
//! What people expect of any command.

use std::process::Stdio;

use tempfile::tempdir;
use tp_lab::write;

use crate::support::{command, finish, tpgen};

const FAULTY: &str =
    "#[trace_system]\nmod demo {\n    #[event]\n    fn demo_a(id: u33, int: u8) {}\n}\n";

#[test]
fn all_errors_come_at_once_as_text_or_as_json() {
    let folder = tempdir().unwrap();
    write(folder.path().join("demo.rs"), FAULTY);
    let text = tpgen(&folder, "check demo.rs")
        .fails(1, "2 mistakes")
        .stderr;
    assert!(
        text.contains("4 |     fn demo_a(id: u33, int: u8) {}"),
        "{text}"
    );

    let json = tpgen(&folder, "check demo.rs --json").fails(1, "").stdout;
    let first: serde_json::Value = serde_json::from_str(json.lines().next().unwrap()).unwrap();
    let expected = serde_json::json!({
        "level": "error", "rule": "unknown_name",
        "message": "there is no type `u33`", "help": "did you mean `u32`?",
        "file": "demo.rs", "line": 4, "column": 19, "end_line": 4, "end_column": 22,
    });
    assert_eq!((first, json.lines().count()), (expected, 2));
}

#[test]
fn colour_is_for_those_who_want_it() {
    let folder = tempdir().unwrap();
    write(folder.path().join("demo.rs"), FAULTY);
    let is_coloured = |variables: &[&str]| {
        let mut check = command(&folder);
        check
            .args(["check", "demo.rs"])
            .envs(variables.iter().map(|name| (name, "1")));
        finish(&mut check).stderr.contains('\x1b')
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&["CLICOLOR_FORCE"]));
    assert!(!is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn a_closed_pipe_is_no_error() {
    for arguments in ["completions zsh", "man", "--help"] {
        let (reader, writer) = std::os::unix::net::UnixStream::pair().unwrap();
        drop(reader);
        let mut tpgen = command("/");
        tpgen
            .args(arguments.split(' '))
            .stdout(Stdio::from(std::os::fd::OwnedFd::from(writer)));
        finish(&mut tpgen).ok();
    }
}

#[test]
fn every_command_has_examples_a_manual_page_and_completions() {
    let folder = tempdir().unwrap();
    let help = tpgen(&folder, "--help").ok();
    let listed = help
        .split("Commands:\n")
        .nth(1)
        .unwrap()
        .lines()
        .take_while(|line| !line.is_empty());
    let names: Vec<_> = listed
        .filter_map(|line| line.split_whitespace().next())
        .filter(|name| *name != "help")
        .collect();
    assert!(names.contains(&"gen"), "{help}");
    let completions = tpgen(&folder, "completions bash").ok();
    tpgen(&folder, "man --out man").ok();
    for name in names {
        assert!(
            tpgen(&folder, &format!("{name} --help"))
                .ok()
                .contains(&format!("\n  tpgen {name} ")),
            "{name}"
        );
        assert!(completions.contains(&format!("tpgen,{name})")), "{name}");
        assert!(
            folder.path().join(format!("man/tpgen-{name}.1")).exists(),
            "{name}"
        );
    }
}

#[test]
fn wrong_usage_and_missing_files_exit_with_2() {
    let folder = tempdir().unwrap();
    tpgen(&folder, "check none.rs").fails(2, "none.rs: No such file");
    tpgen(&folder, "check @rmda").fails(2, "there is only @rdma");
    tpgen(&folder, "check @rdma --linux six").fails(2, "such as 6.12");
    tpgen(&folder, "check @rdma --linux 4.19").fails(2, "older than 5.10");
    tpgen(&folder, "gen @rdma").fails(2, "--out");
}

#[test]
fn a_file_that_is_no_definition_is_named() {
    let folder = tempdir().unwrap();
    for (text, cause) in [
        (
            &b"fn main() {}"[..],
            "demo.rs: there is no `#[trace_system]`",
        ),
        (b"\n// caf\xe9\n", "demo.rs:2: not UTF-8"),
        (b"#[trace_system]\nmod demo {", "demo.rs:2:10"),
    ] {
        write(folder.path().join("demo.rs"), text);
        tpgen(&folder, "check demo.rs").fails(1, cause);
    }
}
