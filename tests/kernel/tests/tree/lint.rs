// SPDX-License-Identifier: MIT OR Apache-2.0
//! `tpgen check HEADER.h`.

use std::path::PathBuf;

use tp_lab::{read, repository, scratch, write, Tree};

use crate::{against, marks};

fn data() -> PathBuf {
    repository().join("tests/kernel/tests/tree/data")
}

#[test]
fn each_mistake_is_reported_at_its_line_and_its_correct_form_is_not() {
    let folder = data();
    let run = against(&Tree::prepared("7.3"), &folder, "check --json mistakes.h");
    assert_eq!(
        run.diagnostics("rule"),
        marks(&read(folder.join("mistakes.h"))),
        "{run:#?}"
    );
    assert_eq!(run.status, 1);
}

/// On 6.12, which still has `strncpy`.
#[test]
fn a_folder_gives_each_kind_of_mistake_and_taste_only_on_request() {
    let tree = tp_lab::Kernel::debian_6_12().tree;
    let run = against(&tree, data(), "check --json --pedantic faulty");
    for name in [
        "copies",
        "formats",
        "loops",
        "paths",
        "pointers",
        "signatures",
        "taste",
    ] {
        let file = format!("faulty/{name}.h");
        let own = run.json().into_iter().filter(|item| item["file"] == *file);
        let mut found = Vec::from_iter(own.map(|item| {
            (
                item["line"].as_u64().unwrap(),
                item["rule"].as_str().unwrap().to_owned(),
            )
        }));
        found.dedup();
        assert_eq!(found, marks(&read(data().join(&file))), "{file}: {run:#?}");
    }
    assert!(
        run.status == 1 && run.stderr.starts_with("Of 7 headers,"),
        "{run:#?}"
    );
    let run = against(&tree, data(), "check faulty/taste.h");
    assert_eq!((run.status, &*run.stdout, &*run.stderr), (0, "", ""));
}

#[test]
fn fix_makes_the_least_edit_once_and_a_dry_run_only_shows_it() {
    let (tree, folder) = (Tree::prepared("7.3"), scratch("fix"));
    let as_saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let (before, file) = (
        as_saved(&read(data().join("mendable.h"))),
        folder.join("mendable.h"),
    );
    write(&file, &before);
    let shown = against(&tree, &folder, "check mendable.h --fix --dry-run");
    assert!(
        shown.status == 1
            && shown
                .stdout
                .starts_with("--- a/mendable.h\n+++ b/mendable.h\n"),
        "{shown:#?}"
    );
    assert_eq!(read(&file), before);

    let run = against(&tree, &folder, "check mendable.h --fix");
    assert!(
        run.status == 0 && run.stderr.starts_with("fixed "),
        "{run:#?}"
    );
    let after = read(&file);
    assert_eq!(after, as_saved(&after[3..].replace("\r\n", "\n")));
    let gone = Vec::from_iter(before.lines().filter(|line| !after.contains(line)));
    assert!(
        matches!(gone[..], [only] if only.contains("TP_printk")),
        "{after}"
    );
    assert!(
        after.contains("TRACE_DEFINE_ENUM(DMA_NONE);\r\n"),
        "{after}"
    );
    let again = against(&tree, &folder, "check mendable.h --fix");
    assert_eq!((again.status, &*again.stderr, read(&file)), (0, "", after));
}

#[test]
fn fix_exports_a_name_under_the_condition_of_its_row() {
    let (tree, folder) = (Tree::prepared("7.3"), scratch("fix-conditions"));
    let rows =
        "{ DMA_NONE, \"none\" }\n#ifdef CONFIG_TRACING\n, { DMA_TO_DEVICE, \"to\" }\n#endif\n";
    let text = read(data().join("mendable.h"));
    write(
        folder.join("mendable.h"),
        text.replace("{ DMA_NONE, \"none\" }", rows),
    );
    let run = against(&tree, &folder, "check mendable.h --fix");
    let wanted = "\nTRACE_DEFINE_ENUM(DMA_NONE);\n#ifdef CONFIG_TRACING\n\
                  TRACE_DEFINE_ENUM(DMA_TO_DEVICE);\n#endif\n";
    let fixed = read(folder.join("mendable.h"));
    assert!(run.status == 0 && fixed.contains(wanted), "{fixed}{run:#?}");
}

#[test]
fn fix_mends_two_mistakes_in_one_argument_at_once() {
    let (tree, folder) = (Tree::prepared("7.3"), scratch("fix-dump"));
    let text = read(data().join("mendable.h"))
        .replace("__field(__be16, port)", "__array(u8, port, 2)")
        .replace("__entry->port = port", "memcpy(__entry->port, &port, 2)")
        .replace("port=%u", "port=%*ph")
        .replace("be16_to_cpu(__entry->port)", "2, &__entry->port");
    write(folder.join("mendable.h"), text);
    let run = against(&tree, &folder, "check mendable.h --fix");
    let fixed = read(folder.join("mendable.h"));
    let wanted = r#""port=%s %s", __print_hex(__entry->port, 2),"#;
    assert!(run.status == 0 && fixed.contains(wanted), "{fixed}{run:#?}");
}

#[test]
fn a_comment_in_latin_1_changes_no_finding_and_is_never_rewritten() {
    let (tree, folder) = (Tree::prepared("7.3"), scratch("latin-1"));
    let helper = b"#ifndef _ONCE\n#define _ONCE\nstatic inline int way(int x)\n{\n\t/* Andr\xe9 */\n\treturn x;\n}\n#endif\n";
    let text = read(data().join("mendable.h")).replace("= direction;", "= way(direction);");
    let (before, after) = text.split_at(text.find("/* A buffer").unwrap());
    let bytes = [before.as_bytes(), helper, after.as_bytes()].concat();
    write(folder.join("mendable.h"), &bytes);
    let run = against(&tree, &folder, "check --json mendable.h");
    assert_eq!((run.status, run.json().len()), (1, 3), "{run:#?}");
    let run = against(&tree, &folder, "check mendable.h --fix");
    assert!(run.stderr.contains("UTF-8"), "{run:#?}");
    assert!(std::fs::read(folder.join("mendable.h")).unwrap() == bytes);
}

#[test]
fn layout_names_the_mistake_that_stops_it() {
    let (tree, folder) = (Tree::prepared("7.3"), scratch("header-obstacle"));
    let text = read(data().join("mendable.h")).replace("port=%u", "port=%llu");
    write(
        folder.join("mendable.h"),
        text.replace("\t\t__entry->port = port;\n", ""),
    );
    let run = against(&tree, &folder, "layout mendable.h");
    assert!(
        run.status == 1 && run.stderr.contains("`%llu` does not fit"),
        "{run:#?}"
    );
}

#[test]
fn layout_and_abi_take_a_header() {
    let (tree, folder) = (Tree::prepared("7.3"), scratch("header-abi"));
    let text = read(data().join("mendable.h"));
    write(folder.join("old/mendable.h"), &text);
    write(
        folder.join("new/mendable.h"),
        text.replace("__field(int, direction)", "__field(u64, direction)"),
    );
    let layout = against(&tree, &folder, "layout --json old/mendable.h")
        .json()
        .remove(0);
    let fields = layout["fields"].as_array().unwrap().iter();
    let places = Vec::from_iter(
        fields.map(|field| format!("{} {} {}", field["name"], field["offset"], field["size"])),
    );
    assert_eq!(places, ["\"port\" 8 2", "\"direction\" 12 4"]);
    let run = against(&tree, &folder, "abi old/mendable.h new/mendable.h");
    assert!(
        run.status == 1
            && run
                .stdout
                .contains("`direction` was moved from offset 12 to 16"),
        "{run:#?}"
    );
}

/// tcp.h uses macros of sock.h that a later header of its C file replaces.
#[test]
fn a_header_is_read_where_its_file_includes_it() {
    let run = against(
        &Tree::prepared("7.3"),
        data(),
        "layout include/trace/events/tcp.h",
    );
    assert!(
        run.status == 0 && run.stdout.contains("struct trace_event_raw_tcp_probe {"),
        "{run:#?}"
    );
}

#[cfg(feature = "full")]
#[test]
fn nearly_every_header_that_allmodconfig_builds_is_read() {
    let [tree, source] = ["prepared-allmod", "source-7.3"].map(tp_lab::provision);
    let run = crate::finish(&mut crate::command(&tree, source, "check --json ."));
    let summary = run.stderr.lines().last().unwrap();
    println!("{}{} findings", run.stderr, run.json().len());
    let counts = summary
        .split([' ', '.'])
        .filter_map(|word| word.parse().ok());
    let [all, whole, _, _, unbuilt]: [u32; 5] = Vec::from_iter(counts).try_into().unwrap();
    assert!(
        all - unbuilt >= 350 && 100 * whole >= 98 * (all - unbuilt),
        "{summary}"
    );
}
