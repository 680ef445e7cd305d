// SPDX-License-Identifier: MIT OR Apache-2.0
//! `tpgen review`, in a driver's own repository.

use std::path::{Path, PathBuf};
use std::process::Command;

use tp_lab::{files_below, read, repository, run, scratch, write, Tree};

use crate::against;

const DEFINITION: &str = "#[trace_system]
mod demo {
    #[event]
    fn demo_io(id: u32, len: u32) {}
}
";

pub fn git(folder: &Path, arguments: &str) {
    let mut git = Command::new("git");
    git.args([
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.invalid",
    ]);
    run(git.args(arguments.split(' ')).current_dir(folder));
}

/// One commit, whose header has three findings already.
fn driver(name: &str) -> PathBuf {
    let folder = scratch(name);
    let header = read(repository().join("tests/kernel/tests/tree/data/mendable.h"));
    write(folder.join("mendable.h"), header);
    write(folder.join("events.rs"), DEFINITION);
    for arguments in ["init -q", "add .", "commit -qm first"] {
        git(&folder, arguments);
    }
    folder
}

fn edit(file: PathBuf, from: &str, to: &str) {
    let text = read(&file);
    assert!(text.contains(from), "{from}");
    write(file, text.replace(from, to));
}

/// Git's own files too.
fn contents(folder: &Path) -> Vec<(Vec<u8>, PathBuf)> {
    let files = files_below(folder).into_iter();
    files
        .map(|file| (std::fs::read(&file).unwrap(), file))
        .collect()
}

#[test]
fn only_what_the_patch_brings_is_reported_and_nothing_is_written() {
    let (tree, folder) = (Tree::prepared("7.3"), driver("review"));
    edit(
        folder.join("mendable.h"),
        "\t\t__field(int, direction)\n",
        "\t\t__field(int, direction)\n\t\t__field(u32, tag)\n",
    );
    edit(folder.join("events.rs"), "len: u32", "len: u16");
    let before = contents(&folder);
    let working = against(&tree, &folder, "review --short");
    assert!(before == contents(&folder));
    let wanted = [
        ("mendable.h:19: error: ", "[unassigned]"),
        (
            "events.rs:4: error: demo/demo_io: `len` was resized from 4 to 2 bytes",
            "[abi]",
        ),
        (
            "events.rs:4: note: demo/demo_io: its arguments went from",
            "[abi]",
        ),
        (
            "mendable.h:13: note: mendable/mendable_map: `tag` was added at offset 16",
            "[abi]",
        ),
    ];
    let lines = Vec::from_iter(working.stdout.lines());
    let is_there = |(start, end): &(&str, &str)| {
        lines
            .iter()
            .any(|line| line.starts_with(start) && line.ends_with(end))
    };
    assert!(
        working.status == 1 && lines.len() == wanted.len() && wanted.iter().all(is_there),
        "{working:#?}"
    );

    // A range reads the commits, and not the working files.
    git(&folder, "commit -qam second");
    write(folder.join("mendable.h"), "#error");
    let committed = against(&tree, &folder, "review --short HEAD~..HEAD");
    assert_eq!((committed.status, committed.stdout), (1, working.stdout));
}

#[test]
fn only_a_constant_that_the_patch_brings_needs_its_export() {
    let (tree, folder) = (Tree::prepared("7.3"), driver("review-constants"));
    let (header, first) = (folder.join("mendable.h"), "{ DMA_NONE, \"none\" }");
    edit(
        header.clone(),
        first,
        &format!("{{ DMA_TO_DEVICE, \"to\" }}, {first}"),
    );
    let run = against(&tree, &folder, "review --short");
    assert!(
        run.status == 1 && run.stdout.contains("the name `DMA_TO_DEVICE`, where"),
        "{run:#?}"
    );
    git(&folder, "commit -qam second");
    edit(header, "{ DMA_TO_DEVICE, \"to\" }, ", "");
    let run = against(&tree, &folder, "review --short");
    assert!(!run.stdout.contains("[enum_value]"), "{run:#?}");
}

#[test]
fn a_patch_that_makes_a_header_compile_is_not_blamed_for_its_other_lines() {
    let (tree, folder) = (Tree::prepared("7.3"), driver("review-unread"));
    edit(folder.join("mendable.h"), "= port;", "= nothing;");
    git(&folder, "commit -qam second");
    edit(folder.join("mendable.h"), "= nothing;", "= port;");
    let run = against(&tree, &folder, "review --short");
    assert_eq!((run.status, &*run.stdout), (0, ""), "{}", run.stderr);
    assert!(
        run.stderr.contains("could not be read before the patch"),
        "{run:#?}"
    );
}

#[test]
fn a_moved_header_brings_no_findings() {
    let (tree, folder) = (Tree::prepared("7.3"), driver("review-rename"));
    std::fs::create_dir(folder.join("diag")).unwrap();
    git(&folder, "mv mendable.h diag");
    let run = against(&tree, &folder, "review --short");
    assert_eq!((run.status, &*run.stdout), (0, ""), "{}", run.stderr);
}

#[test]
fn a_new_prototype_fails_only_on_request_and_a_wrong_range_is_named() {
    let (tree, folder) = (Tree::prepared("7.3"), driver("review-prototype"));
    let clean = against(&tree, &folder, "review");
    assert_eq!(
        (clean.status, &*clean.stdout),
        (0, "no new findings, and no changes for consumers\n")
    );
    edit(
        folder.join("events.rs"),
        "id: u32, len: u32) {}",
        "len: u32, id: u32) { Entry { id, len } }",
    );
    let run = against(&tree, &folder, "review --json");
    assert!(
        run.status == 0
            && matches!(&run.json()[..], [only] if only["change"] == "prototype" && only["line"] == 4),
        "{run:#?}"
    );
    assert_eq!(against(&tree, &folder, "review --prototypes").status, 1);
    let wrong = against(&tree, &folder, "review nowhere..HEAD");
    assert!(
        wrong.status == 2 && wrong.stderr.contains("nowhere"),
        "{wrong:#?}"
    );
}
