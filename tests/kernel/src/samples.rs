// SPDX-License-Identifier: MIT OR Apache-2.0
//! Modules that use `#[trace_system]` under Kbuild.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::cache::cached;
use crate::host::{copy_folder, read, repository, run, tpgen, write};
use crate::tree::Tree;

/// A shell command that has this checkout's `tpgen` in `PATH`.
pub fn with_tpgen(program: impl AsRef<Path>) -> Command {
    let binary = PathBuf::from(tpgen().get_program());
    let path = format!(
        "{}:{}",
        binary.with_file_name("").display(),
        std::env::var("PATH").expect("a PATH")
    );
    let mut command = Command::new(program.as_ref());
    command.env("PATH", path).env_remove("MAKEFLAGS");
    command
}

/// Fills `folder` with one of `kernel-glue/samples`, ready for Kbuild.
pub fn prepare_sample(name: &str, folder: &Path) {
    run(with_tpgen(repository().join("kernel-glue/samples/prepare"))
        .arg(name)
        .arg(folder));
}

/// Builds a copy of a module's folder, with no warning at `W=1` or from clippy. Returns the copy.
#[track_caller]
pub fn build_cleanly(tree: &Tree, folder: &Path) -> PathBuf {
    let built = cached("module", tree.key().contents(folder), |built| {
        copy_folder(folder, built);
        write(
            built.join("warnings"),
            tree.build(built, &["W=1", "CLIPPY=1"]),
        );
    });
    // Against a tree with no kernel, the last step cannot resolve a symbol.
    let unlinked = format!(
        "WARNING: {}/Module.symvers is missing",
        tree.folder.display()
    );
    assert_eq!(
        read(built.join("warnings")).split(&unlinked).next(),
        Some("")
    );
    built
}

/// Builds one of `kernel-glue/samples`. Returns its folder.
pub fn sample(tree: &Tree, name: &str) -> PathBuf {
    let folder = tempfile::tempdir().expect("a temporary folder");
    prepare_sample(name, folder.path());
    build_cleanly(tree, folder.path())
}

/// Builds a Rust module of `tests/kernel/modules`, beside the shared example. Returns its folder.
pub fn rust_module(tree: &Tree, name: &str) -> PathBuf {
    let folder = tempfile::tempdir().expect("a temporary folder");
    copy_folder(
        repository().join("tests/kernel/modules").join(name),
        &folder,
    );
    write(
        folder.path().join("rust_driver.rs"),
        read(repository().join("tests/examples/rust_driver.rs")),
    );
    write(
        folder.path().join("kernel_tracepoint.rs"),
        read(tree.source().join("rust/kernel/tracepoint.rs")),
    );
    run(with_tpgen("sh")
        .args(["-ec", "tpgen init; tpgen gen . --out ."])
        .current_dir(&folder));
    build_cleanly(tree, folder.path())
}
