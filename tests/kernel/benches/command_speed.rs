// SPDX-License-Identifier: MIT OR Apache-2.0
//! The commands' times, each as a ratio to a peer in the same run.

use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Instant;

use tp_lab::{copy_folder, read, run, scratch, tpgen, write, Kernel, Tree};

/// The least of several runs, in seconds. `reset` comes before each.
fn seconds(runs: usize, mut command: Command, reset: impl Fn()) -> f64 {
    let one = |_| {
        reset();
        let start = Instant::now();
        run(&mut command);
        start.elapsed().as_secs_f64()
    };
    (0..runs).map(one).fold(f64::MAX, f64::min)
}

fn compiling(tree: &Tree, folder: &Path, object: &str) -> f64 {
    write(folder.join("Kbuild"), format!("obj-m := {object}\n"));
    let mut make = tree.make(folder);
    make.arg(object);
    seconds(3, make, || drop(std::fs::remove_file(folder.join(object))))
}

fn generating(folder: &Path, definitions: &str, runs: usize) -> f64 {
    let mut command = tpgen();
    command
        .args(["gen", definitions, "--out", "out"])
        .current_dir(folder);
    seconds(runs, command, || {
        drop(std::fs::remove_dir_all(folder.join("out")))
    })
}

fn within(what: &str, [ours, peer]: [f64; 2], most: f64) -> bool {
    println!(
        "{what}: {ours:.4} s against {peer:.4} s, ratio {:.4} (at most {most})",
        ours / peer
    );
    ours / peer <= most
}

fn main() -> ExitCode {
    let (tree, folder) = (Kernel::debian_6_12().tree, scratch("command-speed"));
    copy_folder(tree.source().join("drivers/infiniband/core"), &folder);
    let mut passed = within(
        "gen @rdma, to compiling mad.o",
        [
            generating(&folder, "@rdma", 20),
            compiling(&tree, &folder, "mad.o"),
        ],
        0.02,
    );

    let times = [5000, 500].map(|events| {
        write(
            folder.join(format!("{events}.rs")),
            tp_random::system("random", 3, events, tp_random::Machine::X86_64).definition,
        );
        generating(&folder, &format!("{events}.rs"), 5)
    });
    passed &= within("gen of 5,000 events, to 500", times, 12.0);
    let mut timed = Command::new("time");
    run(timed
        .args(["-f", "%M", "-o", "memory"])
        .arg(tpgen().get_program())
        .args(["gen", "5000.rs", "--out", "out"])
        .current_dir(&folder));
    let megabytes = read(folder.join("memory")).trim().parse::<f64>().unwrap() * 1.024e-3;
    println!("gen of 5,000 events holds {megabytes:.0} MB (under 200)");

    for name in ["gpio", "block", "sched"] {
        write(
            folder.join("header.c"),
            format!(
                "#include <linux/module.h>\n#define CREATE_TRACE_POINTS\n#include \
                 <trace/events/{name}.h>\n"
            ),
        );
        let mut import = tpgen();
        import
            .args([
                "import",
                &format!("include/trace/events/{name}.h"),
                "--kernel",
            ])
            .arg(&tree.folder);
        passed &= within(
            &format!("import of {name}.h, to compiling it"),
            [
                seconds(3, import, || ()),
                compiling(&tree, &folder, "header.o"),
            ],
            3.0,
        );
    }
    ExitCode::from(u8::from(!passed || megabytes >= 200.0))
}
