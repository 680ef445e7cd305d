// SPDX-License-Identifier: MIT OR Apache-2.0
//! The cache outside the checkout: provisioned items, and results that tests keep there.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use fs4::fs_std::FileExt;

use crate::host::{empty_folder, files_below, make_parent, or_panic, repository, run, write};

/// The folder of an item of `tests/lab/provision`, which is made first if the cache lacks it.
pub fn provision(item: &str) -> PathBuf {
    let mut command = Command::new(repository().join("tests/lab/provision"));
    run(command.arg(item).stderr(Stdio::inherit()))
        .trim_end()
        .into()
}

/// A hash of everything that a cached result depends on.
#[derive(Clone, Default)]
pub struct Key(DefaultHasher);

impl Key {
    /// Adds a value.
    pub fn value(mut self, value: impl Hash) -> Self {
        value.hash(&mut self.0);
        self
    }

    /// Adds a file's bytes, or the names and bytes of the files below a folder.
    pub fn contents(self, path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        files_below(path).iter().fold(self, |key, file| {
            key.value(file.strip_prefix(path).ok())
                .value(or_panic(fs::read(file), file))
        })
    }
}

/// A folder that `make` fills once for each key. If `make` panics, the next caller starts again.
pub fn cached(name: &str, key: Key, make: impl FnOnce(&Path)) -> PathBuf {
    let name = format!("{name}-{:016x}", key.0.finish());
    let results = provision("cache").join("results");
    let (folder, whole) = (results.join(&name), results.join(name + ".whole"));
    let _lock = lock(&folder);
    if !(whole.exists() && folder.exists()) {
        if whole.exists() {
            or_panic(fs::remove_file(&whole), &whole);
        }
        empty_folder(&folder);
        make(&folder);
        write(whole, "");
    }
    folder
}

/// Keeps other threads and processes that ask for the same folder waiting, until dropped.
pub(crate) fn lock(folder: &Path) -> File {
    let path = PathBuf::from(format!("{}.lock", folder.display()));
    make_parent(&path);
    let file = or_panic(File::create(&path), &path);
    or_panic(file.lock_exclusive(), &path);
    file
}
