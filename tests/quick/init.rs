// SPDX-License-Identifier: MIT OR Apache-2.0
//! `tpgen init`, and the C file that `gen` writes for a Rust driver.

use tempfile::tempdir;
use tp_lab::{read, repository, write};

use crate::support::tpgen;

#[test]
fn a_new_folder_gets_a_module_and_a_second_run_changes_nothing() {
    let folder = tempdir().unwrap();
    let report = tpgen(&folder, "init my-gpu").ok();
    for file in [
        "Kbuild",
        "my_gpu.rs",
        "my_gpu_trace.c",
        "include/trace/events/my_gpu.h",
    ] {
        assert!(
            report.contains(&format!("wrote my-gpu/{file}\n")),
            "{report}"
        );
    }
    assert_eq!(
        read(folder.path().join("my-gpu/tpgen/tp-codegen/lib.rs")),
        read(repository().join("tp-codegen/src/lib.rs"))
    );
    assert_eq!(
        tpgen(&folder, "init my-gpu").ok(),
        "my-gpu/tpgen is up to date\n"
    );
    tpgen(&folder, "gen my-gpu --out my-gpu --check").ok();
}

#[test]
fn a_module_s_own_files_are_kept() {
    let folder = tempdir().unwrap();
    write(folder.path().join("Kbuild"), "obj-m := mine.o");
    tpgen(&folder, "init").ok();
    assert_eq!(
        read(folder.path().join("Kbuild")),
        "obj-m := mine.o\ninclude $(src)/tpgen/Kbuild.include\n"
    );

    write(folder.path().join("mine/mine.rs"), "// mine");
    tpgen(&folder, "init mine").fails(2, "mine/mine.rs exists");
    write(folder.path().join("other/tpgen/notes"), "");
    tpgen(&folder, "init other").fails(2, "not tpgen's copy");
    tpgen(&folder, "init 3d").fails(2, "--name");
    assert!(!folder.path().join("mine/tpgen").exists() && !folder.path().join("3d").exists());
}

#[test]
fn a_tree_gets_the_crates_and_each_driver_its_c_file() {
    let tree = tempdir().unwrap();
    write(
        tree.path().join("Makefile"),
        "VERSION = 7\nPATCHLEVEL = 3\n",
    );
    tpgen(&tree, "init").fails(2, "Linux 6.19");
    write(tree.path().join("rust/syn/lib.rs"), "");
    assert!(tpgen(&tree, "init")
        .ok()
        .contains("include $(srctree)/rust/tpgen/Kbuild.include"));
    assert_eq!(read(tree.path().join("Makefile")).lines().count(), 2);

    let definition = r#"#[trace_system(path = "drivers/gpu/trace.h")] mod gpu { #[event] pub fn gpu_hang(ring: u8) {} }"#;
    write(tree.path().join("drivers/gpu/events.rs"), definition);
    tpgen(&tree, "gen drivers --out .").ok();
    assert!(read(tree.path().join("drivers/gpu/gpu_trace.c"))
        .ends_with("#define CREATE_RUST_TRACE_POINTS\n#include \"trace.h\"\n"));
}
