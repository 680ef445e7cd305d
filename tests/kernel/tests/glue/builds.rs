// SPDX-License-Identifier: MIT OR Apache-2.0
//! The Kbuild fragment: the walk-through, drift, and other kinds of kernel.

use tp_lab::{code_blocks, read, records, run, scratch, with_tpgen, write, Guest, Kernel};

#[test]
fn the_walk_through_works_and_drift_stops_the_build() {
    let (kernel, folder) = (Kernel::rust(), scratch("walk-through"));
    let blocks = code_blocks("docs/rust-drivers.md");
    let block = |language: &str, index: usize| {
        &blocks
            .iter()
            .filter(|block| block.0 == language)
            .nth(index)
            .unwrap()
            .1
    };
    let shell = |script: &str| {
        run(with_tpgen("sh")
            .args(["-ec", script])
            .env("KDIR", &kernel.tree.folder)
            .current_dir(&folder))
    };
    shell(block("sh", 0));
    let module = folder.join("my_driver");
    let source = read(module.join("my_driver.rs"));
    assert!(source.contains(block("rust", 0)), "{source}");

    // trace_pipe never ends, so the last command is left to a timeout.
    let (commands, last) = block("sh", 1).trim_end().rsplit_once('\n').unwrap();
    let guest = Guest::new(&kernel).file(module.join("my_driver.ko"), "/out/my_driver.ko");
    let results = guest.run(
        "walk-through-boot",
        &format!("{commands}\n{last} >pipe &\nwait_for test -s pipe"),
    );
    assert_eq!(records(&results.read("pipe")), records(block("text", 0)));

    let error = |file: &str, from: &str, to: &str| {
        let sound = read(module.join(file));
        write(module.join(file), sound.replace(from, to));
        let output = kernel.tree.make(&module).output().unwrap();
        write(module.join(file), sound);
        assert!(!output.status.success(), "{to}");
        String::from_utf8(output.stderr).unwrap()
    };
    let stale = "my_driver.h is not what this definition gives";
    assert!(error(
        "include/trace/events/my_driver.h",
        "u32 cpu_id",
        "u64 cpu_id"
    )
    .contains(stale));
    assert!(error("my_driver.rs", "cpu_id: u32", "cpu_id: u64").contains(stale));
    assert!(error("my_driver.rs", ".as_u32()", ".as_u32() as u64")
        .contains("expected `u32`, found `u64`"));
    assert!(
        error("my_driver_trace.c", "#define CREATE_RUST_TRACE_POINTS", "")
            .contains("rust_do_trace_my_driver_loaded")
    );
    assert_eq!(kernel.tree.build(&module, &[]), "");
}

#[test]
fn an_event_that_takes_a_view_is_unsafe_and_holds_its_type() {
    let (kernel, folder) = (Kernel::rust(), scratch("views"));
    tp_lab::prepare_sample("rust_verbs", &folder);
    let source = read(folder.join("main.rs"))
        .replace("unsafe {\n            events", "{\n            events");
    write(folder.join("main.rs"), &source);
    let errors = || {
        String::from_utf8(
            kernel
                .tree
                .make(&folder)
                .arg("main.o")
                .output()
                .unwrap()
                .stderr,
        )
        .unwrap()
    };
    assert!(
        errors().contains("call to unsafe function `sample_verbs::cq_poll`")
            || errors().contains("call to unsafe function `cq_poll`"),
        "{}",
        errors()
    );
    write(
        folder.join("main.rs"),
        source.replace("sample_loader(task)", "sample_loader(pd)"),
    );
    assert!(
        errors().contains("expected `*const task_struct`, found `*const ib_pd`"),
        "{}",
        errors()
    );
}

#[cfg(feature = "full")]
mod full {
    use tp_lab::{prepare_sample, provision, sample, Tree};

    use super::*;
    use crate::values::{lines, VALUES};

    const SAMPLES: [&str; 3] = ["rust_values", "rust_verbs", "c_module"];

    #[test]
    fn the_samples_build_with_no_tracepoints() {
        let tree = Tree::prepared("untraced");
        assert!(!read(tree.folder.join(".config")).contains("CONFIG_TRACEPOINTS=y"));
        for name in SAMPLES {
            let symbols = run(std::process::Command::new("nm")
                .arg(sample(&tree, name).join(format!("{name}.ko"))));
            assert!(
                symbols.contains("init_module")
                    && !symbols.contains("__tracepoint")
                    && !symbols.contains("rust_do_trace"),
                "{symbols}"
            );
        }
    }

    /// That kernel has no jump labels, is built in place, and by rustc 1.85.
    #[test]
    fn the_samples_work_built_in() {
        let tree = provision("kernel-in-tree");
        let config = read(tree.join(".config"));
        assert!(
            config.contains("# CONFIG_JUMP_LABEL is not set")
                && config.contains("CONFIG_RUSTC_VERSION=108500")
        );
        let kernel = Kernel::in_tree();
        for name in SAMPLES {
            sample(&kernel.tree, name);
        }

        for name in &SAMPLES[..2] {
            prepare_sample(name, &tree.join("drivers/tpgen").join(name));
        }
        // What made those copies stand alone goes, and the tree gets its own.
        let adopt = "cd drivers/tpgen
            rm -r */tpgen */include
            sed -i 's/^obj-m/obj-y/; s|(src)/tpgen|(srctree)/rust/tpgen|' */Kbuild
            echo 'obj-y += rust_values/ rust_verbs/' >Kbuild
            cd ../..
            grep -q tpgen drivers/Makefile || echo 'obj-y += tpgen/' >>drivers/Makefile
            tpgen init .
            tpgen gen drivers/tpgen --out .
            xargs -a make.args make -s -j2 bzImage 2>&1";
        assert_eq!(
            run(with_tpgen("sh").args(["-ec", adopt]).current_dir(&tree))
                .lines()
                .find(|line| line.contains("warning")),
            None
        );

        // A change of the trace clock, late in the boot, would empty the buffer.
        let guest = Guest::new(&kernel).kernel_args(&[
            "trace_event=example_gpu,sample,sample_verbs",
            "trace_clock=local",
        ]);
        let trace = lines(records(
            &guest
                .run("built-in", "cat $tracing/trace >trace")
                .read("trace"),
        ));
        assert!(
            trace.starts_with(VALUES) && trace.ends_with("mr_dereg: mr.id=33\n"),
            "{trace}"
        );
    }
}
