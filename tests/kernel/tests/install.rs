// SPDX-License-Identifier: MIT OR Apache-2.0
//! An installed `tpgen` writes the RDMA headers with no checkout and no other tool at hand.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::tempdir;
use tp_lab::rdma::HEADERS;
use tp_lab::{cached, read, repository, run, tpgen, Key};

/// `cargo install`, outside the checkout. Dependencies stay built from one run to the next.
fn install(way: &str, root: &Path) -> Command {
    let target = cached("install-target", Key::default().value(way), |_| {});
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["install", "--debug", "--root"]).arg(root);
    cargo.arg("--target-dir").arg(target).current_dir(root);
    cargo.env("CARGO_PROFILE_DEV_DEBUG", "0");
    cargo.env("CARGO_INCREMENTAL", "0");
    cargo
}

fn assert_generates_as_the_checkout_does(root: &Path) {
    let args = ["gen", "@rdma", "--out"];
    let mut installed = Command::new(root.join("bin/tpgen"));
    run(installed
        .env_clear()
        .current_dir(root)
        .args(args)
        .arg("out"));
    run(tpgen().args(args).arg(root.join("expected")));
    for header in HEADERS {
        let text = read(root.join("out").join(header.path));
        assert!(text.contains("#define TRACE_SYSTEM "), "{text}");
        assert_eq!(text, read(root.join("expected").join(header.path)));
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(folder).unwrap();
    entries.map(|entry| entry.unwrap().path())
}

#[test]
fn from_packaged_crates() {
    let (packaged, unpacked, root) = (tempdir().unwrap(), tempdir().unwrap(), tempdir().unwrap());
    run(Command::new(env!("CARGO"))
        .args(["package", "--workspace", "--no-verify", "--allow-dirty"])
        .arg("--target-dir")
        .arg(packaged.path())
        .current_dir(repository()));
    for file in entries(&packaged.path().join("package")) {
        if file.extension().is_some_and(|e| e == "crate") {
            let mut tar = Command::new("tar");
            run(tar.arg("-xzmf").arg(file).current_dir(&unpacked));
        }
    }

    let mut cargo = install("package", root.path());
    for folder in entries(unpacked.path()) {
        let name_and_version = folder.file_name().unwrap().to_str().unwrap();
        match name_and_version.rsplit_once('-').unwrap().0 {
            "tpgen" => cargo.arg("--path").arg(&folder),
            // These stand in for the registry, which does not have them yet.
            name => cargo.args([
                "--config",
                &format!("patch.crates-io.{name}.path={folder:?}"),
            ]),
        };
    }
    run(&mut cargo);
    unpacked.close().unwrap();
    assert_generates_as_the_checkout_does(root.path());
}

#[test]
fn from_a_git_url() {
    let root = tempdir().unwrap();
    // A commit of the working files. With a fixed place and date, the same files build only once.
    let git_folder = cached(
        "install-git",
        Key::default().value(repository()),
        |folder| {
            run(Command::new("git").args(["init", "--bare"]).arg(folder));
        },
    );
    let snapshot = r#"git add --all
        git update-ref HEAD "$(git commit-tree -m snapshot "$(git write-tree)")""#;
    let mut shell = Command::new("bash");
    shell.args(["-ec", snapshot]).current_dir(repository());
    shell.env("GIT_DIR", &git_folder).env("GIT_WORK_TREE", ".");
    for role in ["AUTHOR", "COMMITTER"] {
        shell.env(format!("GIT_{role}_NAME"), "test");
        shell.env(format!("GIT_{role}_EMAIL"), "test@example.org");
        shell.env(format!("GIT_{role}_DATE"), "2000-01-01T00:00:00Z");
    }
    run(&mut shell);

    let url = format!("file://{}", git_folder.display());
    run(install("git", root.path()).args(["--locked", "--git", &url, "tpgen"]));
    assert_generates_as_the_checkout_does(root.path());
}
