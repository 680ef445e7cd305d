// SPDX-License-Identifier: MIT OR Apache-2.0
//! What `tpgen import` prints.

use tp_lab::{read, repository, scratch, write, Tree};

use crate::against;

#[test]
fn the_sampler_imports_as_checked_in_however_it_is_saved() {
    let (data, folder) = (
        repository().join("tests/kernel/tests/tree/data"),
        scratch("import"),
    );
    write(
        folder.join("sampler.h"),
        format!(
            "\u{feff}{}",
            read(data.join("sampler.h")).replace('\n', "\r\n")
        ),
    );
    let run = against(&Tree::prepared("7.3"), &folder, "import sampler.h");
    if std::env::var_os("TPGEN_BLESS").is_some() {
        write(data.join("sampler.rs"), &run.stdout);
    }
    assert_eq!(run.stdout, read(data.join("sampler.rs")), "{}", run.stderr);
    assert_eq!(
        run.stderr,
        "3 of 4 events need no raw C.\nThese do, because of:\n  sampler_sum: a loop\nThe #if at \
         each of these lines is resolved as this configuration has it: 81\n"
    );
}

#[test]
fn a_header_that_does_not_compile_gets_the_compiler_s_message() {
    let (sampler, folder) = (
        read(repository().join("tests/kernel/tests/tree/data/sampler.h")),
        scratch("import-broken"),
    );
    for (from, to, message) in [
        ("i_generation", "i_nothing", "has no member named"),
        (
            "linux/sched.h",
            "linux/nothing.h",
            "linux/nothing.h: No such file",
        ),
        (
            "sum=%d\", __entry->sum)",
            "sum=%d\", __entry->sum",
            "unterminated argument list",
        ),
        ("#define TRACE_SYSTEM sampler", "", "not a trace header"),
    ] {
        write(folder.join("sampler.h"), sampler.replace(from, to));
        let run = against(&Tree::prepared("7.3"), &folder, "import sampler.h");
        assert!(
            run.status == 1 && run.stdout.is_empty() && run.stderr.contains(message),
            "{run:#?}"
        );
    }
}

#[test]
fn loads_lengths_pragmas_and_declarations_stay_as_they_are() {
    let data = repository().join("tests/kernel/tests/tree/data");
    let run = against(&Tree::prepared("7.3"), data, "import tricky.h");
    let source = tpgen::Source::new("tricky.rs", &run.stdout);
    let definitions = tpgen::Definitions::from_sources([source], tpgen::Linux::NEWEST).unwrap();
    let header = tpgen::generate::headers(&definitions).remove(0).text;
    assert_eq!(header.matches("READ_ONCE(").count(), 1, "{header}");
    let in_order = [
        "#pragma GCC diagnostic push",
        "#pragma GCC diagnostic ignored",
        "void tricky_log_table(int x);",
        "TRACE_EVENT(tricky_numbers",
        "bytes, __get_dynamic_array_len(exact));",
        "#pragma GCC diagnostic pop",
    ];
    let places = in_order.map(|part| {
        header
            .find(part)
            .unwrap_or_else(|| panic!("{part}\n{header}"))
    });
    assert!(places.is_sorted(), "{header}");
    assert!(
        run.stderr.starts_with("6 of 18 events need no raw C."),
        "{}",
        run.stderr
    );
}

#[test]
fn what_a_definition_would_change_stays_as_c_or_is_reported() {
    let data = repository().join("tests/kernel/tests/tree/data");
    let run = against(&Tree::prepared("7.3"), data, "import --json fragile.h");
    let imported = run.json().remove(0);
    let source = tpgen::Source::new("fragile.rs", imported["text"].as_str().unwrap());
    let definitions = tpgen::Definitions::from_sources([source], tpgen::Linux::NEWEST).unwrap();
    let header = tpgen::generate::headers(&definitions).remove(0).text;
    for kept in [
        "PAGE_SHIFT",
        "cpu_to_be16(0x800)",
        "#define show_fragile_state(x)",
        "__field_ext(int, cpu, FILTER_CPU)",
        "__dynamic_array(u8, bytes, n)",
        "__string_len(name, name, n)",
        "__string(name, fragile_name(task))",
        "__string(name, fragile_shared_name(task))",
    ] {
        assert!(header.contains(kept), "{kept}\n{header}");
    }
    assert!(!header.contains("IS_ENABLED"), "{header}");
    let count = |key: &str| imported[key].as_array().unwrap().len();
    assert_eq!((count("events"), count("resolved_conditions")), (10, 3));
    assert_eq!(
        imported["resolved_constants"],
        serde_json::json!(["REQ_OP_WRITE", "sizeof(struct page)"])
    );
}

#[test]
fn taking_over_an_event_reports_the_condition_around_its_wrapper_macro() {
    let data = repository().join("tests/kernel/tests/tree/data");
    let resolved = |event: &str| {
        let command = format!("import --json fragile.h --event {event}");
        against(&Tree::prepared("7.3"), &data, &command).json()[0]["resolved_conditions"].take()
    };
    let text = read(data.join("fragile.h"));
    let above = text
        .lines()
        .position(|it| it.starts_with("#define FRAGILE_EVENT"));
    assert_eq!(resolved("fragile_wrapped"), serde_json::json!([above]));
    assert_eq!(resolved("fragile_order"), serde_json::json!([]));
}
