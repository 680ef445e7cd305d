// SPDX-License-Identifier: MIT OR Apache-2.0
//! `tpgen check` on all of Linux, against Kbuild's compile of the files that instantiate its
//! headers.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::thread::available_parallelism;

use tp_lab::{ratio, read, run, scratch, tpgen, Tree};
use tp_tree::lint::{is_built, trace_headers, Instances};

const MOST_RATIO: f64 = 3.0;
const MOST_MEGABYTES: f64 = 1000.0;

/// For each header that the configuration builds, one object that has its events.
fn objects(tree: &Tree) -> BTreeSet<PathBuf> {
    let (source, found) = (tree.source(), tp_tree::Tree::open(&tree.folder).unwrap());
    let instances = Instances::below(&source, &found).unwrap();
    let object = |header: &PathBuf| {
        let mut files = instances.of(header).into_iter();
        let file = files.find(|it| is_built(header, std::slice::from_ref(it), &found).unwrap())?;
        Some(
            file.strip_prefix(&source)
                .unwrap_or(&file)
                .with_extension("o"),
        )
    };
    trace_headers(&source)
        .unwrap()
        .iter()
        .filter_map(object)
        .collect()
}

/// The CPU seconds of a command and its children, and the megabytes of the largest of them.
fn cost(command: &Command, log: &Path) -> (f64, f64) {
    let report = log.with_extension("time");
    let mut time = Command::new("time");
    time.args(["-q", "-f", "%U %S %M", "-o"]).arg(&report);
    time.arg(command.get_program()).args(command.get_args());
    time.current_dir(command.get_current_dir().unwrap());
    time.stdout(File::create(log).unwrap());
    time.stderr(File::create(log.with_extension("err")).unwrap());
    // Both find faults, and each side's output shows that it has done its work.
    time.env_remove("MAKEFLAGS").status().unwrap();
    let figures = Vec::from_iter(read(report).split_whitespace().flat_map(str::parse::<f64>));
    (figures[0] + figures[1], figures[2] * 1.024e-3)
}

fn main() -> ExitCode {
    let (tree, folder) = (Tree::allmodconfig(), scratch("check-speed"));
    let mut check = tpgen();
    check.args(["check", ".", "--pedantic", "--json", "--kernel"]);
    check.arg(&tree.folder).current_dir(tree.source());
    let (ours, megabytes) = cost(&check, &folder.join("check.log"));
    let summary = read(folder.join("check.err"));
    let summary = summary.lines().last().unwrap();
    assert!(summary.starts_with("Of "), "{summary}");
    println!("{summary}");

    // All tests share the prepared folder.
    let build = folder.join("build");
    run(Command::new("cp").arg("-a").args([&tree.folder, &build]));
    let mut make = Command::new("make");
    let jobs = available_parallelism().map_or(1, usize::from);
    make.arg("-C")
        .arg(tree.source())
        .arg(format!("O={}", build.display()));
    make.args(&tree.make_args)
        .arg(format!("-kj{jobs}"))
        .current_dir(&build);
    let objects = objects(&tree);
    let (peer, _) = cost(make.args(&objects), &folder.join("make.log"));
    let built = objects.iter().filter(|it| build.join(it).exists()).count();
    assert!(
        100 * built >= 98 * objects.len(),
        "{built} of {} compile",
        objects.len()
    );

    let ratio = ratio(ours, peer);
    println!(
        "check: {ours:.0} s of CPU against {peer:.0} s for {built} objects, ratio {ratio:.2} (at \
         most {MOST_RATIO}), in {megabytes:.0} MB (under {MOST_MEGABYTES})"
    );
    ExitCode::from(u8::from(ratio > MOST_RATIO || megabytes >= MOST_MEGABYTES))
}
