// SPDX-License-Identifier: MIT OR Apache-2.0
//! The lab itself: each kernel loads a module and gives its records back, and failures show.

use tp_lab::{cached, copy_folder, records, repository, Arch, Guest, Kernel};

fn guest_with_hello(kernel: &Kernel) -> Guest {
    let source = repository().join("tests/kernel/modules/hello");
    let built = cached("hello", kernel.tree.key().contents(&source), |folder| {
        copy_folder(&source, folder);
        kernel.tree.build(folder, &[]);
    });
    Guest::new(kernel)
        .module(built.join("hello.ko"))
        .load("hello")
}

fn captures_every_record(name: &str, kernel: Kernel) {
    let script = "
        start_tracing hello
        echo 1000 >/sys/module/hello/parameters/fire
        save_capture capture hello";
    let results = guest_with_hello(&kernel).run(name, script);

    let values = (0..1000).map(|i| 0x1122_3344_5566_0000_u64 + i);
    let texts = records(&results.read("capture/trace"));
    let texts: Vec<_> = texts.into_iter().map(|record| record.text).collect();
    let expected: Vec<_> = values.clone().map(|v| format!("value={v:x}")).collect();
    assert_eq!(texts, expected);

    let pages = std::fs::read(results.path("capture/per_cpu/cpu0/trace_pipe_raw")).unwrap();
    assert_eq!(pages.len() % 4096, 0);
    let mut windows = pages.windows(8);
    for value in values {
        let bytes = match kernel.arch {
            Arch::S390x => value.to_be_bytes(),
            Arch::X86_64 | Arch::I386 => value.to_le_bytes(),
        };
        assert!(windows.any(|window| window == bytes), "no {value:x}");
    }
    let format = results.read("capture/events/hello/hello/format");
    assert!(format.contains("field:u64 value;"), "{format}");
}

#[test]
fn linux_7_3_captures() {
    captures_every_record("boot-7.3", Kernel::rust());
}

#[test]
#[should_panic(expected = "the kernel complained")]
fn a_kernel_warning_fails_the_run() {
    let script = "echo 0 >/sys/module/hello/parameters/fire";
    guest_with_hello(&Kernel::rust()).run("boot-warning", script);
}

#[test]
#[should_panic(expected = "script exited with 1")]
fn a_failed_command_fails_the_run() {
    Guest::new(&Kernel::rust()).run("boot-failure", "false; true");
}

#[cfg(feature = "full")]
mod full {
    use super::*;

    #[test]
    fn debian_6_12_captures() {
        captures_every_record("boot-6.12", Kernel::debian_6_12());
    }

    #[test]
    fn debian_6_1_rt_captures() {
        captures_every_record("boot-6.1-rt", Kernel::debian_6_1_rt());
    }

    #[test]
    fn i386_captures() {
        captures_every_record("boot-i386", Kernel::i386());
    }

    #[test]
    fn s390x_captures() {
        captures_every_record("boot-s390x", Kernel::s390x());
    }

    #[test]
    fn perf_records_on_two_cpus() {
        let script = "
            nproc
            perf record -e hello:hello -- sh -c 'echo 3 >/sys/module/hello/parameters/fire'
            perf script >events";
        let guest = guest_with_hello(&Kernel::rust()).program("perf").cpus(2);
        let results = guest.run("boot-perf", script);
        assert_eq!(results.output().lines().next(), Some("2"));
        assert_eq!(results.read("events").matches("value=1122").count(), 3);
    }

    #[test]
    #[should_panic(expected = "the guest did not finish")]
    fn a_hang_fails_the_run() {
        let guest = Guest::new(&Kernel::rust()).timeout_seconds(5);
        guest.run("boot-hang", "wait_for false");
    }
}
