// SPDX-License-Identifier: MIT OR Apache-2.0
//! What `tpgen gen` does to the disk.

use std::fs;
use std::os::unix::fs::symlink;
use std::time::{Duration, SystemTime};

use tempfile::{tempdir, TempDir};
use tp_lab::rdma::HEADERS;
use tp_lab::{read, write};

use crate::support::tpgen;

const HEADER: &str = "out/include/trace/events/first.h";
const TWO_SYSTEMS: &str = r#"// SPDX-License-Identifier: GPL-2.0
#[trace_system]
mod first {
    /// Déjà vu.
    #[event("id={id} \
        {name}")]
    fn first_event(id: u32, name: &CStr) {}
}
#[trace_system(path = "drivers/second/trace.h")]
mod second {
    #[event]
    fn second_event(id: u32) {}
}
"#;

fn folder_with(definitions: &str) -> TempDir {
    let folder = tempdir().unwrap();
    write(folder.path().join("defs.rs"), definitions);
    folder
}

#[test]
fn the_rdma_set_goes_to_its_four_paths_the_same_each_time() {
    let folder = tempdir().unwrap();
    let written = tpgen(&folder, "gen @rdma --out a").ok();
    tpgen(&folder, "gen @rdma --out b").ok();
    assert_eq!(written.lines().count(), 4);
    for header in HEADERS {
        let [a, b] = ["a", "b"].map(|out| read(folder.path().join(out).join(header.path)));
        assert!(a.starts_with("/* SPDX-License-Identifier: GPL-2.0"), "{a}");
        assert_eq!(a, b);
    }
}

#[test]
fn an_unchanged_file_keeps_its_time() {
    let folder = folder_with(TWO_SYSTEMS);
    tpgen(&folder, "gen defs.rs --out out").ok();
    let (header, long_ago) = (
        folder.path().join(HEADER),
        SystemTime::UNIX_EPOCH + Duration::from_secs(1 << 30),
    );
    fs::File::open(&header)
        .unwrap()
        .set_modified(long_ago)
        .unwrap();
    write(
        folder.path().join("defs.rs"),
        TWO_SYSTEMS.replace("second_event", "other_event"),
    );
    assert_eq!(
        tpgen(&folder, "gen defs.rs --out out").ok(),
        "wrote out/drivers/second/trace.h\n"
    );
    assert_eq!(header.metadata().unwrap().modified().unwrap(), long_ago);
}

#[test]
fn a_file_of_another_s_is_replaced_only_by_force() {
    let folder = folder_with(TWO_SYSTEMS);
    let theirs = folder.path().join("out/drivers/second/trace.h");
    write(&theirs, "/* by hand */\n");
    tpgen(&folder, "gen defs.rs --out out").fails(2, "--force");
    assert_eq!(read(&theirs), "/* by hand */\n");
    assert!(!folder.path().join(HEADER).exists());
    tpgen(&folder, "gen defs.rs --out out --force").ok();
    assert!(read(&theirs).contains("TRACE_EVENT(second_event,"));
}

#[test]
fn check_prints_a_diff_and_writes_nothing() {
    let folder = folder_with(TWO_SYSTEMS);
    tpgen(&folder, "gen defs.rs --out out --check").fails(1, "out of date");
    assert!(!folder.path().join("out").exists());
    tpgen(&folder, "gen defs.rs --out out").ok();
    assert_eq!(tpgen(&folder, "gen defs.rs --out out --check").ok(), "");
    write(
        folder.path().join("defs.rs"),
        TWO_SYSTEMS.replace("id: u32,", "id: u64,"),
    );
    let diff = tpgen(&folder, "gen defs.rs --out out --check")
        .fails(1, "out of date")
        .stdout;
    assert!(
        diff.contains("-\t\t__field(u32, id)\n+\t\t__field(u64, id)\n"),
        "{diff}"
    );
}

#[test]
fn a_mistake_in_one_system_stops_all() {
    let folder = folder_with(&TWO_SYSTEMS.replace("(id: u32)", "(id: u33)"));
    tpgen(&folder, "gen defs.rs --out out").fails(1, "defs.rs:12:25");
    assert!(!folder.path().join("out").exists());
}

#[test]
fn a_file_that_cannot_be_written_stops_all() {
    let folder = folder_with(TWO_SYSTEMS);
    write(folder.path().join("out/drivers"), "not a folder");
    tpgen(&folder, "gen defs.rs --out out").fails(2, "out/drivers/second/trace.h");
    assert!(!folder.path().join("out/include").exists());
}

#[test]
fn nothing_is_written_outside_the_folder() {
    for path in ["../second.h", "/second.h", "a/../../second.h"] {
        let folder = folder_with(&TWO_SYSTEMS.replace("drivers/second/trace.h", path));
        tpgen(&folder, "gen defs.rs --out out").fails(1, "not a plain relative path");
    }
    let (folder, elsewhere) = (folder_with(TWO_SYSTEMS), tempdir().unwrap());
    fs::create_dir(folder.path().join("out")).unwrap();
    symlink(&elsewhere, folder.path().join("out/drivers")).unwrap();
    tpgen(&folder, "gen defs.rs --out out --force").fails(2, "leads outside");
    assert_eq!(fs::read_dir(&elsewhere).unwrap().count(), 0);
}

#[test]
fn a_kernel_tree_gives_the_version() {
    let folder = folder_with(TWO_SYSTEMS);
    write(
        folder.path().join("out/Makefile"),
        "VERSION = 6\nPATCHLEVEL = 1\nSUBLEVEL = 9\n",
    );
    tpgen(&folder, "gen defs.rs --out out").ok();
    assert!(!read(folder.path().join(HEADER)).contains("__assign_str(name);"));
    tpgen(&folder, "gen defs.rs --out out --linux 6.10").ok();
    assert!(read(folder.path().join(HEADER)).contains("__assign_str(name);"));
}

#[test]
fn a_file_as_editors_save_it_gives_the_same_header() {
    let header = |text: &str| {
        let folder = folder_with(text);
        tpgen(&folder, "gen defs.rs --out out").ok();
        read(folder.path().join(HEADER))
    };
    let saved = format!(
        "\u{feff}{}",
        TWO_SYSTEMS
            .trim_end()
            .replace('\n', "\r\n")
            .replace("    ", "\t")
    );
    assert_eq!(header(&saved), header(TWO_SYSTEMS));
}
