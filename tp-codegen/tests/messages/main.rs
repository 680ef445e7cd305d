// SPDX-License-Identifier: MIT OR Apache-2.0
//! Pins every message and help of the checker.
//!
//! `cases/` has faulty definitions, each with what the checker says about it. The texts that the
//! checker could say are read from its source, so a new one fails here until it has a case.

mod cases;
mod template;
mod texts;

use std::collections::BTreeSet;
use std::path::Path;

use template::{explain, Template};
use tp_codegen::Rule;

fn crate_folder() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn each_case_draws_what_is_written_below_it() {
    let mut faults = Vec::new();
    for topic in cases::topics() {
        let mut blessed = Vec::new();
        for case in &topic.cases {
            let (place, said) = (topic.place_of(case), case.said());
            if said.is_empty() {
                faults.push(format!("{place} draws no message:\n{}", case.source));
            } else if said != case.expected && !is_blessing() {
                let (source, expected) = (&case.source, &case.expected);
                faults.push(format!("{place}\n{source}was:\n{expected}is:\n{said}"));
            }
            blessed.push(format!("{}{said}", case.source));
        }
        if is_blessing() {
            topic.rewrite(&blessed.join("\n"));
        }
    }
    assert!(
        faults.is_empty(),
        "{}\nTPGEN_BLESS=1 accepts a changed message",
        faults.join("\n")
    );
}

fn is_blessing() -> bool {
    std::env::var_os("TPGEN_BLESS").is_some()
}

#[test]
fn each_text_in_the_source_is_drawn_by_a_case() {
    let wordings = texts::of_checker();
    let templates: BTreeSet<&Template> = wordings.keys().flatten().collect();
    let topics = cases::topics();
    let cases = topics.iter().flat_map(|topic| &topic.cases);
    let diagnostics: Vec<_> = cases.flat_map(|case| &case.diagnostics).collect();

    let mut faults = Vec::new();
    let mut drawn = Vec::new();
    for diagnostic in &diagnostics {
        let [message, help] =
            [&diagnostic.message, &diagnostic.help].map(|text| explain(text, &templates));
        // Only a syntax error can be in the words of syn, or of the parser of versions.
        if help.is_empty() || message.is_empty() && diagnostic.rule != Rule::Syntax {
            faults.push(format!(
                "its text is not found in the source: {diagnostic:?}"
            ));
        }
        drawn.push(&message | &help);
    }

    // Only hand-written C can draw most of those, and `tests/run tree` has such headers.
    let is_of_checker = |place: &&String| !place.starts_with("src/rules/probe/");
    for (wording, places) in &wordings {
        let has_all = |used: &&BTreeSet<_>| wording.iter().all(|text| used.contains(text));
        // What is written in several places needs as many cases.
        if drawn.iter().filter(has_all).count() < places.iter().filter(is_of_checker).count() {
            faults.push(format!("{} needs a case: {wording:?}", places.join(", ")));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));

    println!(
        "{} texts in {} places; {} cases draw {} diagnostics",
        templates.len(),
        wordings.values().flatten().count(),
        topics.iter().map(|topic| topic.cases.len()).sum::<usize>(),
        diagnostics.len()
    );
}
