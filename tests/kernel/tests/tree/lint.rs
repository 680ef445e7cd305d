// SPDX-License-Identifier: MIT OR Apache-2.0
//! `tpgen check HEADER.h`.

use tp_lab::{read, repository, Tree};

use crate::{against, marks};

#[test]
fn each_mistake_is_reported_at_its_line_and_its_correct_form_is_not() {
    let folder = repository().join("tests/kernel/tests/tree/data");
    let run = against(&Tree::prepared("7.3"), &folder, "check --json mistakes.h");
    assert_eq!(
        run.diagnostics("rule"),
        marks(&read(folder.join("mistakes.h"))),
        "{run:#?}"
    );
    assert_eq!(run.status, 1);
}
