// SPDX-License-Identifier: MIT OR Apache-2.0
//! The definitions in the docs are accepted, and give the C that is shown after them.

use tp_codegen::Rule;
use tp_lab::{doc_examples, read, repository};

use crate::support::headers;

#[test]
fn examples_give_the_c_that_follows_them() {
    let mut excerpts = 0;
    for example in doc_examples() {
        let header = headers(&example.file_name, &example.definition);
        for excerpt in &example.c {
            assert!(header.contains(excerpt), "{excerpt}\nis not in\n{header}");
            excerpts += 1;
        }
    }
    assert!(excerpts >= 6, "{excerpts}");
}

#[test]
fn every_rule_is_listed() {
    let rules = read(repository().join("docs/rules.md"));
    for rule in Rule::ALL {
        assert!(
            rules.contains(&format!("| `{}` |", rule.name())),
            "{rule:?}"
        );
    }
}

#[test]
fn links_lead_to_files() {
    let docs = std::fs::read_dir(repository().join("docs")).unwrap();
    let pages = docs.map(|entry| entry.unwrap().path());
    for page in pages.chain([repository().join("README.md")]) {
        for link in read(&page).split("](").skip(1) {
            let target = link.split([')', '#']).next().unwrap();
            assert!(
                target.is_empty() || page.with_file_name(target).exists(),
                "{page:?} links to {target}"
            );
        }
    }
}
