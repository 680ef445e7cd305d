// SPDX-License-Identifier: MIT OR Apache-2.0
//! `tpgen decode`, on captures that are written here.

use serde_json::{json, Value};
use tempfile::{tempdir, TempDir};
use tp_lab::write;
use tp_pages::{format_file, Folder, Machine};

use crate::support::tpgen;

const DEFINITION: &str = r#"#[trace_system]
mod demo {
    #[event("{name}:{port} size={size} by {caller:#}")]
    fn demo_send(port: Be16, name: &CStr, size: isize, caller: FnPtr) {}
}"#;

/// The kernel has the fields in another order than the definition.
fn send(machine: Machine, name_size: u64) -> Vec<u8> {
    let name = machine.int(name_size << 16 | (14 + 2 * machine.word as u64), 4);
    let (size, caller) = (
        machine.int(-5i64 as u64, machine.word),
        machine.int(0x1010, machine.word),
    );
    machine.record(
        7,
        42,
        &[&size[..], &caller, &name, &443u16.to_be_bytes(), b"eth0\0"].concat(),
    )
}

fn capture(machine: Machine) -> (TempDir, Folder) {
    let root = tempdir().unwrap();
    let (folder, word) = (Folder::new(root.path(), machine), machine.word);
    let fields = [
        ("long size", 8, word, true),
        ("void * caller", 8 + word, word, false),
        ("__data_loc char[] name", 8 + 2 * word, 4, false),
        ("u16 port", 12 + 2 * word, 2, false),
    ];
    folder.event("demo/demo_send", format_file("demo_send", 7, &fields));
    folder.file("saved_cmdlines", "42 ping\n");
    folder.file("demo.rs", DEFINITION);
    folder.cpu(1, machine.pages([(1_000_000_600, send(machine, 5))]));
    (root, folder)
}

const LINE: &str =
    "            ping-42      [001] .....     1.000001: demo_send: eth0:443 size=-5 by 0x1010\n";

#[test]
fn any_machine_s_capture_reads_by_its_own_offsets() {
    for machine in Machine::all() {
        assert_eq!(
            tpgen(capture(machine).0, "decode . --defs demo.rs").ok(),
            LINE,
            "{machine:?}"
        );
    }
}

#[test]
fn json_has_values_in_host_order_and_the_text() {
    let line: Value = serde_json::from_str(
        &tpgen(capture(Machine::X86_64).0, "decode . --defs demo.rs --json").ok(),
    )
    .unwrap();
    let expected = json!({
        "time": 1_000_000_600u64, "cpu": 1, "pid": 42, "comm": "ping", "system": "demo", "event": "demo_send",
        "fields": { "port": 443, "name": "eth0", "size": -5, "caller": "0x1010" },
        "text": "eth0:443 size=-5 by 0x1010",
    });
    assert_eq!(line, expected);
}

#[test]
fn kallsyms_names_functions() {
    let (root, folder) = capture(Machine::X86_64);
    folder.file("kallsyms", "1000 t send\t[demo]\n1040 T next\n");
    assert!(tpgen(&root, "decode . --defs demo.rs --kallsyms kallsyms")
        .ok()
        .ends_with(" by send+0x10/0x40 [demo]\n"));
    tpgen(&root, "decode . --kallsyms saved_cmdlines")
        .fails(1, "saved_cmdlines:1: expected an address");
}

#[test]
fn an_event_with_no_definition_that_fits_prints_as_name_value() {
    let (root, _) = capture(Machine::X86_64);
    let plain = tpgen(&root, "decode .").ok();
    assert!(
        plain.ends_with("demo_send: size=-5 caller=0x1010 name=eth0 port=47873\n"),
        "{plain}"
    );
    write(
        root.path().join("demo.rs"),
        DEFINITION.replace("Be16", "Be32"),
    );
    assert_eq!(
        tpgen(&root, "decode . --defs demo.rs")
            .fails(0, "`port` is not the definition's `Be32`")
            .stdout,
        plain
    );
}

#[test]
fn the_release_that_has_the_event_is_found() {
    let (root, folder) = capture(Machine::X86_64);
    folder.file(
        "demo.rs",
        DEFINITION.replace("    fn", "#[since(\"6.1\")] #[before(\"6.6\")] fn"),
    );
    assert_eq!(tpgen(&root, "decode . --defs demo.rs").ok(), LINE);
}

#[test]
fn lost_events_are_told() {
    let (machine, (root, folder)) = (Machine::X86_64, capture(Machine::X86_64));
    folder.cpu(
        0,
        [Some(9), None]
            .map(|count| machine.page(5).finish_after_loss(count))
            .concat(),
    );
    let expected = format!("CPU:0 [LOST 9 EVENTS]\nCPU:0 [LOST EVENTS]\n{LINE}");
    assert_eq!(tpgen(&root, "decode . --defs demo.rs").ok(), expected);
}

#[test]
fn a_fault_is_placed_and_costs_only_itself() {
    let machine = Machine::X86_64;
    let page = |record: Vec<u8>| machine.pages([(0, record)]);
    let pages = "per_cpu/cpu0/trace_pipe_raw";
    for (file, contents, cause) in [
        (
            pages,
            page(send(machine, 5))[..30].to_vec(),
            "trace_pipe_raw: offset 30: the data ends",
        ),
        (
            pages,
            page(send(machine, 99)),
            "offset 56: `name` of demo_send: 99 bytes at 30 lie outside",
        ),
        (
            pages,
            page(machine.record(7, 1, &[0; 4])),
            "offset 32: demo_send needs 30 bytes, not 12",
        ),
        (
            pages,
            page(machine.record(8, 1, &[0; 4])),
            "offset 32: no `format` file has the ID 8",
        ),
        (
            "events/demo/demo_odd/format",
            b"name: demo_odd\nID: x\n".to_vec(),
            "format: offset 15 (line 2)",
        ),
    ] {
        let (root, folder) = capture(machine);
        folder.file(file, contents);
        assert_eq!(
            tpgen(&root, "decode . --defs demo.rs")
                .fails(1, cause)
                .stdout,
            LINE
        );
    }
    tpgen(tempdir().unwrap(), "decode .").fails(2, "events");
}

#[test]
fn no_damage_to_a_capture_panics() {
    let (machine, (root, folder)) = (Machine::X86_64, capture(Machine::X86_64));
    let definitions =
        [tpgen::Definitions::load(&[root.path().join("demo.rs")], tpgen::Linux::NEWEST).unwrap()];
    let files = [
        "events/demo/demo_send/format",
        "events/header_page",
        "per_cpu/cpu1/trace_pipe_raw",
    ];
    folder.cpu(
        1,
        machine.pages((0..9).map(|time| (time, send(machine, 5)))),
    );
    let (mut rng, mut faults) = (fastrand::Rng::with_seed(2), 0);
    for round in 0..3000 {
        let file = rng.choice(files).unwrap();
        let sound = std::fs::read(root.path().join(file)).unwrap();
        let mut damaged = sound.clone();
        for _ in 0..rng.u8(1..4) {
            damaged[rng.usize(..sound.len().min(600))] = if rng.bool() {
                rng.u8(..)
            } else {
                rng.u8(b'0'..=b'9')
            };
        }
        folder.file(file, damaged);
        let mut options = tpgen::decode::Options::default();
        options.json = round % 2 == 0;
        let result = tpgen::decode::decode(
            root.path(),
            &definitions[..round % 3 / 2],
            &options,
            &mut Vec::new(),
            &mut |_| faults += 1,
        );
        faults += usize::from(result.is_err());
        folder.file(file, sound);
    }
    assert!(faults > 500, "{faults}");
}
