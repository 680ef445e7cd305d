// SPDX-License-Identifier: MIT OR Apache-2.0
//! Random definitions, built as a module and fired in real kernels. Every reader must give the
//! values and the text that the generator worked out for itself.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tp_lab::{
    cached, provision, read, records, run, rustc, scratch, tpgen, write, Arch, Guest, Kernel,
    Results,
};
use tp_random::{Machine, Record, System};

const EVENTS: usize = 200;

#[test]
fn linux_7_3() {
    check(&Kernel::rust(), 7);
}

#[cfg(feature = "full")]
mod full {
    use super::*;

    #[test]
    fn linux_6_12() {
        check(&Kernel::debian_6_12(), 8);
    }

    #[test]
    fn linux_6_1_rt() {
        check(&Kernel::debian_6_1_rt(), 9);
    }

    #[test]
    fn i386() {
        check(&Kernel::i386(), 10);
    }

    #[test]
    fn s390x() {
        check(&Kernel::s390x(), 11);
    }
}

fn check(kernel: &Kernel, seed: u64) {
    let machine = Machine {
        long_bits: if kernel.arch == Arch::I386 { 32 } else { 64 },
        big_endian: kernel.arch == Arch::S390x,
    };
    let system = tp_random::system("random", seed, EVENTS, machine);
    let folder = scratch(&format!("random-{seed}"));
    let results = fire(kernel, &system, &folder, seed);
    let (capture, expected) = (results.path("capture"), &system.records);
    assert!(expected.len() > 3 * EVENTS);

    let trace = results.read("capture/trace");
    compare(
        "the kernel",
        records(&trace).into_iter().map(|record| record.text),
        expected,
        |record| record.text.clone(),
    );
    if kernel.arch == Arch::X86_64 {
        let report = records(&results.read("report")).into_iter();
        compare(
            "trace-cmd",
            report.map(|record| record.text.trim().to_owned()),
            expected,
            |record| record.tool_text.trim().to_owned(),
        );
    }

    let decode = |flags: &[&str]| {
        run(tpgen()
            .arg("decode")
            .arg(&capture)
            .args(["--defs", "random.rs"])
            .args(flags)
            .current_dir(&folder))
    };
    assert_eq!(
        decode(&[]).lines().collect::<Vec<_>>(),
        tp_lab::record_lines(&trace)
    );
    let values = decode(&["--json"]);
    let values = values
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap()["fields"].take());
    compare("decode", values, expected, |record| {
        record
            .fields
            .iter()
            .map(|(name, value)| (name.clone(), value.json.clone()))
            .collect()
    });

    // That kernel's longer common header moves the fields.
    if kernel.tree.linux() != "6.1" {
        let target = kernel.arch.target();
        let changes = run(tpgen()
            .args(["abi", "--target", target, "random.rs"])
            .arg(&capture)
            .current_dir(&folder));
        assert_eq!(changes, "no changes\n");
    }
    if kernel.tree.linux() == "7.3" && kernel.arch == Arch::X86_64 {
        let debug = |record: &Record| {
            record
                .fields
                .iter()
                .map(|(_, value)| format!("\t{}", value.debug))
                .collect::<String>()
        };
        let typed = read_with_record_types(&folder, &capture, expected);
        compare(
            "the record types",
            typed.lines().map(String::from),
            expected,
            |record| record.text.clone() + &debug(record),
        );
    }
}

#[track_caller]
fn compare<T: PartialEq + std::fmt::Debug>(
    reader: &str,
    found: impl Iterator<Item = T>,
    records: &[Record],
    expected: impl Fn(&Record) -> T,
) {
    let found: Vec<_> = found.collect();
    let pairs = records
        .iter()
        .zip(&found)
        .filter(|(record, found)| expected(record) != **found);
    let wrong: Vec<_> = pairs
        .map(|(record, found)| format!("{}\n  {found:?}\n  {:?}", record.event, expected(record)))
        .collect();
    assert!(
        wrong.is_empty(),
        "{reader} is wrong in {} records:\n{}",
        wrong.len(),
        wrong[..wrong.len().min(12)].join("\n")
    );
    assert_eq!(found.len(), records.len(), "{reader}");
}

fn fire(kernel: &Kernel, system: &System, folder: &Path, seed: u64) -> Results {
    let calls: String = (0..system.functions.len())
        .map(|index| format!("\tfire_{index}();\n"))
        .collect();
    let module = read(tp_lab::repository().join("tests/kernel/modules/fire_on_write.c"));
    let source = format!(
        "#define CREATE_TRACE_POINTS\n#include \"random.h\"\n{}\nstatic void \
         fire(void)\n{{\n{calls}}}\n{module}",
        system.functions.concat()
    );
    write(folder.join("seeded.c"), source);
    write(folder.join("random.rs"), &system.definition);
    write(folder.join("random_types.h"), &system.types);
    write(
        folder.join("Kbuild"),
        "obj-m := seeded.o\nccflags-y := -I$(src)\n",
    );
    run(tpgen()
        .args([
            "gen",
            "random.rs",
            "--out",
            ".",
            "--linux",
            &kernel.tree.linux(),
        ])
        .current_dir(folder));
    let built = cached(
        "random-module",
        kernel.tree.key().contents(folder),
        |built| {
            tp_lab::copy_folder(folder, built);
            let sparse = format!("CHECK={}/bin/sparse", provision("sparse").display());
            write(
                built.join("warnings"),
                kernel.tree.build(built, &["W=1", "C=1", &sparse]),
            );
        },
    );
    let warnings = read(built.join("warnings"));
    // sparse also remarks on a definition's own `x as u32 >= 0`, which is not the generator's doing.
    let mut ours = warnings
        .lines()
        .filter(|line| line.contains("random.h:") && !line.contains("signed value"));
    assert_eq!(ours.next(), None, "{warnings}");

    let fire = "start_tracing random; echo >/sys/module/seeded/parameters/fire";
    let mut script = format!("{fire}; save_capture capture random");
    let mut guest = Guest::new(kernel)
        .module(built.join("seeded.ko"))
        .load("seeded");
    if kernel.arch == Arch::X86_64 {
        script += &format!(
            "\n{fire}; trace-cmd extract -o /tmp/trace.dat; trace-cmd report -i /tmp/trace.dat \
             >report"
        );
        guest = guest.program("trace-cmd");
    }
    guest.run(&format!("random-{seed}-boot"), &script)
}

/// A line for each record: its `Display`, then what each accessor gives.
fn read_with_record_types(folder: &Path, capture: &Path, records: &[Record]) -> String {
    let events: BTreeMap<_, _> = records
        .iter()
        .map(|record| (&record.event, &record.fields))
        .collect();
    let mut readers = String::new();
    for (event, fields) in events {
        let ty: String = event
            .split('_')
            .map(|word| word[..1].to_uppercase() + &word[1..])
            .collect();
        let reads: String = fields
            .iter()
            .map(|(name, _)| format!("print!(\"\\t{{:?}}\", record.r#{name}());"))
            .collect();
        readers += &format!(
            "{event:?} => {{ let record = \
             capture.typed::<random::{ty}>().unwrap().read(raw).unwrap().unwrap(); \
             print!(\"{{record}}\"); {reads} }}\n"
        );
    }
    let program = format!(
        "include!(\"random.rs\");
        fn main() {{
            let capture = tp_ring::Capture::open({capture:?}).unwrap();
            let mut reader = capture.reader(&Default::default()).unwrap();
            while let Some(Ok(tp_ring::Item::Record {{ record: raw, .. }})) = reader.next_item() {{
                match &*capture.event_by_id(raw.event_id()).unwrap().name {{ {readers} _ => \
         panic!() }}
                println!();
            }}
        }}"
    );
    write(folder.join("reader.rs"), program);
    run(rustc()
        .args(["-Dwarnings", "reader.rs"])
        .current_dir(folder));
    run(&mut Command::new(folder.join("reader")))
}
