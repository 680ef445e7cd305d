// SPDX-License-Identifier: MIT OR Apache-2.0
//! Each version's own checkpatch accepts the headers for that version.

use std::process::Command;

use tp_lab::rdma::{Headers, HEADERS};
use tp_lab::{cached, read, write, Kernel, Tree};

crate::on_each! {
    linux_6_1: Tree::prepared("6.1"),
    linux_6_12: Kernel::debian_6_12().tree,
    linux_7_3: Kernel::rust().tree
    => [generated_headers_have_no_error, a_planted_error_is_reported]
}

fn errors(tree: &Tree, headers: &Headers) -> Vec<String> {
    let folder = cached("checkpatch", tree.key().value(headers), |folder| {
        headers.write(folder);
        let source = tree.source();
        // It exits with 1 for a mere warning too.
        let output = Command::new(source.join("scripts/checkpatch.pl"))
            .arg(format!("--root={}", source.display()))
            .args(["--terse", "--show-types", "--file"])
            .args(HEADERS.map(|header| header.path))
            .current_dir(folder)
            .output()
            .unwrap();
        assert!(matches!(output.status.code(), Some(0 | 1)), "{output:?}");
        write(folder.join("report"), output.stdout);
    });
    let report = read(folder.join("report"));
    let errors = report.lines().filter(|line| line.contains(" ERROR:"));
    errors.map(String::from).collect()
}

fn generated_headers_have_no_error(tree: &Tree) {
    let errors = errors(tree, &Headers::generated(tree));
    assert!(errors.is_empty(), "{errors:#?}");
}

fn a_planted_error_is_reported(tree: &Tree) {
    let faulty = Headers::stock(tree).replace("#undef TRACE_SYSTEM\n", "#undef TRACE_SYSTEM \n");
    let errors = errors(tree, &faulty);
    for header in HEADERS {
        let reports = |e: &String| e.starts_with(header.path) && e.contains("TRAILING_WHITESPACE");
        assert!(errors.iter().any(reports), "{}: {errors:#?}", header.path);
    }
}
