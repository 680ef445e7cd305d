// SPDX-License-Identifier: MIT OR Apache-2.0
//! How much of the kernel's own headers imports, and whether any of it is wrong.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::panic::{catch_unwind, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::process::Command;

use rayon::prelude::*;
use tp_lab::{cached, read, write, Tree};

use crate::round_trip::{import, Imported};
use crate::{command, finish, same_text, Run};

/// Public and private ones, from the plainest to those with the most raw C.
const SAMPLE: [&str; 8] = [
    "drivers/infiniband/core/cm_trace.h",
    "drivers/infiniband/hw/hfi1/trace_rc.h",
    "drivers/infiniband/sw/rdmavt/trace_mr.h",
    "drivers/infiniband/ulp/rtrs/rtrs-clt-trace.h",
    "include/trace/events/block.h",
    "include/trace/events/gpio.h",
    "include/trace/events/vmscan.h",
    "include/trace/events/writeback.h",
];

/// The C files that fire each event.
type Callers = BTreeMap<String, BTreeSet<String>>;

fn grep(tree: &Tree, arguments: &[&str]) -> String {
    let folder = cached("grep", tree.key().value(arguments), |folder| {
        let mut grep = Command::new("grep");
        let found = grep
            .arg("-r")
            .args(arguments)
            .current_dir(tree.source())
            .output();
        write(folder.join("found"), found.unwrap().stdout);
    });
    read(folder.join("found"))
}

fn callers(tree: &Tree) -> Callers {
    let mut includers = Callers::new();
    let includes = grep(tree, &["-o", "--include=*.c", r#"^#include ["<][^">]*"#]);
    for (file, included) in includes.lines().filter_map(|it| it.split_once(':')) {
        let name = included.rsplit(['/', '"', '<']).next().unwrap();
        includers
            .entry(name.into())
            .or_default()
            .insert(file.into());
    }
    let (mut callers, source) = (Callers::new(), tree.source());
    let calls = grep(tree, &["-ow", "--include=*.[ch]", "trace_[a-zA-Z0-9_]*"]);
    for (file, event) in calls.lines().filter_map(|it| it.split_once(":trace_")) {
        let files = callers.entry(event.trim_start_matches("call__").into());
        let files = files.or_default();
        match file.ends_with(".c") {
            true => drop(files.insert(file.into())),
            // A macro or an inline function fires it.
            false => {
                let twin = Path::new(file).with_extension("c");
                let has_twin = source.join(&twin).exists();
                files.extend(has_twin.then(|| twin.display().to_string()));
                let found = includers.get(file.rsplit('/').next().unwrap());
                let is_near = |it: &&String| {
                    file.contains("include/")
                        || Path::new(it).starts_with(Path::new(file).with_file_name(""))
                };
                files.extend(found.into_iter().flatten().filter(is_near).take(8).cloned());
            }
        }
    }
    callers
}

#[derive(Debug, Default)]
struct Tally {
    imported: usize,
    events: usize,
    raw_events: usize,
    formats: usize,
    uncompared_formats: usize,
    with_caller: usize,
    wrong: usize,
}

impl Tally {
    fn plus(self, other: Tally) -> Tally {
        Tally {
            imported: self.imported + other.imported,
            events: self.events + other.events,
            raw_events: self.raw_events + other.raw_events,
            formats: self.formats + other.formats,
            uncompared_formats: self.uncompared_formats + other.uncompared_formats,
            with_caller: self.with_caller + other.with_caller,
            wrong: self.wrong + other.wrong,
        }
    }
}

fn fires_itself(file: &Path, imported: &Imported) -> bool {
    let text = String::from_utf8_lossy(&std::fs::read(file).unwrap()).into_owned();
    let mut events = imported.events.keys();
    events.any(|event| text.contains(&format!("trace_{event}(")))
}

/// A few of the files beside a header that use one of its macros, which may paste an event's name.
fn macro_users(tree: &Tree, imported: &Imported) -> Vec<String> {
    let text = read(&imported.path);
    let macros = text
        .lines()
        .filter_map(|line| line.strip_prefix("#define ")?.split_once('('));
    let macros = Vec::from_iter(macros.map(|(name, _)| format!("\t{name}(")));
    let mut files = Vec::from_iter(
        imported
            .path
            .parent()
            .unwrap()
            .read_dir()
            .unwrap()
            .map(|it| it.unwrap().path()),
    );
    files.sort();
    let is_user = |file: &&PathBuf| {
        let code = String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default()).into_owned();
        file.extension() == Some("c".as_ref()) && macros.iter().any(|it| code.contains(it))
    };
    let source = tree.source();
    let relative = |file: &PathBuf| file.strip_prefix(&source).unwrap().display().to_string();
    files.iter().filter(is_user).take(3).map(relative).collect()
}

/// gcc's judgement, which holds until the header or what it imports as changes. It has the
/// number of formats, whether a caller was compiled, and a line for each format left uncompared.
fn judged(tree: &Tree, imported: &Imported, callers: &Callers) -> String {
    let generated = tpgen::generate::headers(&imported.definitions)
        .remove(0)
        .text;
    let key = tree
        .key()
        .contents(&imported.path)
        .value((&imported.text, generated));
    let folder = cached("round-trip", key, |folder| {
        let bench = imported.bench(tree);
        let original = bench.original();
        let (formats, uncompared) =
            same_text::compare(imported, &original, &bench.regenerated(&original));
        let files = imported
            .events
            .keys()
            .filter_map(|event| callers.get(event))
            .flatten();
        let mut files = Vec::from_iter(BTreeSet::from_iter(files));
        // Another driver may have an event of the same name, and another architecture is not built.
        files.sort_by_cached_key(|file| {
            let path = tree.source().join(file);
            let shared = path.iter().zip(&imported.path).take_while(|(a, b)| a == b);
            let is_foreign = file.starts_with("arch/") && !file.starts_with("arch/x86/");
            let size = path.metadata().unwrap().len();
            (
                is_foreign,
                !fires_itself(&path, imported),
                Reverse(shared.count()),
                size,
            )
        });
        let mut files = files
            .into_iter()
            .take(8)
            .cloned()
            .chain(macro_users(tree, imported));
        let has_caller = files.any(|file| bench.is_included_by(&file));
        write(
            folder.join("result"),
            format!("{formats}\n{has_caller}\n{}", uncompared.join("\n")),
        );
    });
    read(folder.join("result"))
}

fn verify(tree: &Tree, imported: &Imported) {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path().join("imported.rs"), &imported.text);
    let arguments = "verify imported.rs --own-config-only --jobs 1";
    let run = finish(&mut command(&tree.folder, &folder, arguments));
    let (path, Run { stdout, stderr, .. }) = (imported.path.display(), &run);
    assert_eq!(run.status, 0, "{path} fails `verify`:\n{stdout}{stderr}");
}

/// The tally of one header. It panics if the import is wrong.
fn examine(tree: &Tree, header: &str, callers: &Callers, verifies: bool) -> Tally {
    let imported = match import(tree, Path::new(header)) {
        Ok(imported) => imported,
        Err(reason) => {
            assert!(!header.starts_with("drivers/infiniband"), "{reason}");
            print!("{reason}");
            return Tally::default();
        }
    };
    let judged = judged(tree, &imported, callers);
    if verifies {
        verify(tree, &imported);
    }
    let mut lines = judged.lines();
    Tally {
        imported: 1,
        events: imported.events.len(),
        raw_events: imported.events.values().filter(|is_raw| **is_raw).count(),
        formats: lines.next().unwrap().parse().unwrap(),
        with_caller: usize::from(lines.next() == Some("true")),
        uncompared_formats: lines.inspect(|why| println!("{header}: {why}")).count(),
        wrong: 0,
    }
}

/// `verify` also runs on those of `headers` that are in `verified`.
fn survey(tree: &Tree, headers: &[&str], verified: &[&str]) -> Tally {
    let callers = callers(tree);
    let tallies = headers.iter().par_bridge().map(|header| {
        let examined = || examine(tree, header, &callers, verified.contains(header));
        let tally = catch_unwind(AssertUnwindSafe(examined)).unwrap_or(Tally {
            wrong: 1,
            ..Tally::default()
        });
        println!("{header}: {tally:?}");
        tally
    });
    let tally = tallies.reduce(Tally::default, Tally::plus);
    println!("{} headers: {tally:#?}", headers.len());
    assert_eq!(tally.wrong, 0, "headers were imported wrongly");
    tally
}

#[test]
fn a_sample_imports_as_it_is() {
    let tree = Tree::allmodconfig();
    let tally = survey(&tree, &SAMPLE, &SAMPLE[2..5]);
    assert!(tally.imported == SAMPLE.len() && tally.with_caller == SAMPLE.len());
    // Two of them were chosen for their raw C, so the share here is above that of the whole tree.
    assert!(tally.uncompared_formats == 0 && 4 * tally.raw_events <= tally.events);
}

#[cfg(feature = "full")]
mod full {
    use super::*;

    /// Those that `check` finds the configuration to build, in a fixed random order.
    fn built_headers(tree: &Tree) -> Vec<String> {
        if let Ok(list) = std::env::var("TPGEN_HEADERS") {
            return list.split_whitespace().map(String::from).collect();
        }
        let found = tp_tree::Tree::open(&tree.folder).unwrap();
        let all = tp_tree::lint::trace_headers(&tree.source()).unwrap();
        let instances = tp_tree::lint::Instances::below(&tree.source(), &found).unwrap();
        let built = all.par_iter().filter(|header| {
            tp_tree::lint::is_built(header, &instances.of(header), &found).unwrap()
        });
        let relative = built.map(|it| {
            it.strip_prefix(tree.source())
                .unwrap()
                .display()
                .to_string()
        });
        let mut headers: Vec<_> = relative.collect();
        fastrand::Rng::with_seed(1).shuffle(&mut headers);
        assert!(headers.len() >= 350, "{}", headers.len());
        headers
    }

    #[test]
    fn nearly_every_header_of_allmodconfig_imports_and_none_wrongly() {
        let tree = Tree::allmodconfig();
        let headers = built_headers(&tree);
        let headers = Vec::from_iter(headers.iter().map(String::as_str));
        let tally = survey(&tree, &headers, &headers);
        assert!(100 * tally.imported >= 95 * headers.len());
        assert!(100 * tally.raw_events <= 15 * tally.events);
        assert!(100 * tally.uncompared_formats <= tally.formats);
    }
}
