// SPDX-License-Identifier: MIT OR Apache-2.0
//! The guest's root file system: a folder of links to the host's files, packed by cpio.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::host::{make_parent, or_panic, run};

pub(crate) struct Initramfs(TempDir);

impl Initramfs {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().expect("a temporary folder"))
    }

    pub(crate) fn root(&self) -> &Path {
        self.0.path()
    }

    /// Makes room for a file of the guest, and returns where it is on the host.
    #[track_caller]
    pub(crate) fn place(&self, guest: &Path) -> PathBuf {
        let path = self.root().join(guest.strip_prefix("/").unwrap_or(guest));
        // Going through a link would change the host's own files.
        let mut folders = path.ancestors().skip(1).take_while(|p| *p != self.root());
        let in_link = folders.any(Path::is_symlink);
        assert!(!in_link, "{guest:?} is in a folder that was added whole");
        make_parent(&path);
        if path.is_symlink() || path.exists() {
            or_panic(fs::remove_file(&path), &path);
        }
        path
    }

    #[track_caller]
    pub(crate) fn add(&self, host: &Path, guest: &Path) {
        let host = or_panic(host.canonicalize(), host);
        or_panic(symlink(host, self.place(guest)), guest);
    }

    /// Adds the shared libraries that a program needs, at the paths that they have on the host.
    pub(crate) fn add_libraries_of(&self, program: &Path) {
        // ldd fails on a static program or a script, which need none.
        let output = or_panic(Command::new("ldd").arg(program).output(), program);
        let listing = String::from_utf8_lossy(&output.stdout);
        assert!(!listing.contains("not found"), "{program:?}:\n{listing}");
        for library in listing.split_whitespace().filter(|w| w.starts_with('/')) {
            self.add(library.as_ref(), library.as_ref());
        }
    }

    pub(crate) fn pack(&self, archive: &Path) {
        let script = r#"find -L . | cpio -o -L -H newc -R 0:0 --quiet >"$0""#;
        run(Command::new("bash")
            .args(["-o", "pipefail", "-c", script])
            .arg(archive)
            .current_dir(self.root()));
    }
}

/// A program by its path, or by its name in `PATH` or the folders for root's programs.
pub(crate) fn find_program(program: &Path) -> PathBuf {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path)
        .chain(["/usr/sbin".into(), "/sbin".into()])
        .map(|folder| folder.join(program))
        .find(|candidate| candidate.is_file())
        .unwrap_or_else(|| panic!("{program:?} is not installed: see tests/lab/packages.txt"))
}
