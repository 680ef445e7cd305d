// SPDX-License-Identifier: MIT OR Apache-2.0
//! Input that is too large, too deep or damaged is refused, and never brings the checker down.

use tempfile::tempdir;
use tp_lab::{read, repository, write};

use crate::support::{check, tpgen};

fn with_value(value: &str) -> String {
    format!(
        "#[trace_system] mod demo {{ #[event] fn demo_a(x: u32) {{ Entry {{ y: {value} }} }} }}"
    )
}

#[test]
fn deep_or_long_input_is_refused_before_it_is_parsed() {
    let folder = tempdir().unwrap();
    let many = |text: &str| text.repeat(100_000);
    for value in [
        format!("{}x{}", many("("), many(")")),
        format!("{}x{}", many("{"), many("}")),
        format!("x{}", many(" + x")),
        format!("{}x", many("!")),
        format!("x{}", many(".a")),
        format!("x{}", many(" as u32")),
        format!("x as {}u8{}", many("Option<"), many(">")),
        format!("{}{{ 0 }}", many("if true { 1 } else ")),
        format!("{}x", many("|a, b| ")),
    ] {
        write(folder.path().join("demo.rs"), with_value(&value));
        let run = tpgen(&folder, "check demo.rs").fails(1, "more than 256 tokens deep");
        assert!(run.stderr.len() < 2000, "the line is shown cut");
    }
}

#[test]
fn what_is_within_the_limits_is_accepted() {
    for value in [
        format!("x{}", " + x".repeat(100)),
        format!("{}x{}", "(".repeat(50), ")".repeat(50)),
    ] {
        check("demo.rs", &with_value(&value)).unwrap();
    }
}

#[test]
fn a_huge_file_is_refused() {
    let folder = tempdir().unwrap();
    write(
        folder.path().join("demo.rs"),
        with_value("x") + &" ".repeat(tpgen::MAX_FILE_SIZE as usize),
    );
    tpgen(&folder, "check demo.rs").fails(1, "larger than the limit of 4 MiB");
}

/// Words, and every other character by itself.
fn tokens(text: &str) -> Vec<&str> {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut tokens = Vec::new();
    for piece in text.split_inclusive(|letter| !is_word(letter)) {
        let (word, rest) =
            piece.split_at(piece.find(|letter| !is_word(letter)).unwrap_or(piece.len()));
        tokens.extend([word, rest].into_iter().filter(|token| !token.is_empty()));
    }
    tokens
}

#[test]
fn no_mutation_of_a_valid_definition_panics() {
    const ODD: [&str; 14] = [
        "0",
        "65535",
        "18446744073709551615",
        "-1",
        "é",
        "r#fn",
        "_",
        "self",
        "Self",
        "()",
        "&",
        "\"\"",
        "{}",
        "::",
    ];
    let mut texts = vec![read(repository().join("tests/examples/tour.rs"))];
    texts.extend(
        tp_lab::doc_examples()
            .into_iter()
            .map(|example| example.definition),
    );
    let rounds = std::env::var("TPGEN_MUTATIONS").map_or(3000, |rounds| rounds.parse().unwrap());
    let mut rng = fastrand::Rng::with_seed(5);
    let mut accepted = 0;
    for _ in 0..rounds {
        let mut tokens = tokens(rng.choice(&texts).unwrap());
        // Brackets stay, or most mutants would not lex.
        let places: Vec<_> = (0..tokens.len())
            .filter(|&at| !" \n()[]{}\"".contains(tokens[at]))
            .collect();
        for _ in 0..rng.usize(1..4) {
            let [to, from] = [(); 2].map(|()| *rng.choice(&places).unwrap());
            tokens[to] = match rng.u8(..6) {
                0 => "",
                1 => rng.choice(ODD).unwrap(),
                _ => tokens[from],
            };
        }
        let mutant = tokens.concat();
        let survives = std::panic::catch_unwind(|| {
            let mut found = tp_codegen::Definition::find_all(mutant.parse().unwrap_or_default());
            found
                .pop()
                .map(|found| tp_codegen::expand(found, tp_codegen::Build::Kernel));
            let checked = check("mutant.rs", &mutant).map_err(|error| error.to_string());
            checked
                .map(|definitions| tpgen::generate::headers(&definitions))
                .is_ok()
        });
        accepted += usize::from(survives.unwrap_or_else(|_| panic!("{mutant}")));
    }
    assert!((rounds / 50..rounds / 2).contains(&accepted), "{accepted}");
}
