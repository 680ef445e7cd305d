// SPDX-License-Identifier: MIT OR Apache-2.0
//! `drivers/infiniband/core` and soft-RoCE, built with the four headers replaced.

use std::fs;
use std::path::{Path, PathBuf};

use super::headers::{Headers, HEADERS};
use crate::cache::{cached, lock, provision};
use crate::host::{copy_folder, files_below, or_panic, read, write};
use crate::tree::Tree;

const CORE: &str = "drivers/infiniband/core";
const RXE: &str = "drivers/infiniband/sw/rxe";

/// `NOSTDINC_FLAGS` comes before the kernel's own include path. The second folder is for
/// `cm_trace.h`, which finds itself from there, and which a headers package does not have.
const KBUILD: &str = "
export NOSTDINC_FLAGS := $(NOSTDINC_FLAGS) -I$(M)/include -I$(M)/include/trace
obj-m := drivers/infiniband/core/ drivers/infiniband/sw/rxe/
";

/// A build at `W=1` with sparse. It is kept until the headers' bytes change.
pub struct Core(PathBuf);

impl Core {
    /// Builds the modules from the tree's source and these headers.
    pub fn build(tree: &Tree, headers: &Headers) -> Self {
        let key = tree.key().value((include_str!("core.rs"), headers));
        Self(cached("rdma-core", key, |results| {
            let work = work_folder(tree);
            let _lock = lock(&work);
            // Writing makes them newer than every object that includes them.
            headers.write(&work);
            let sparse = format!("CHECK={}/bin/sparse", provision("sparse").display());
            let args = ["W=1", "C=1", &sparse, "CF=-fmax-warnings=unlimited"];
            write(results.join("warnings"), tree.build(&work, &args));

            let mut keep = files_below(&work.join("drivers"));
            keep.retain(|file| file.extension().is_some_and(|e| e == "ko"));
            for header in &HEADERS {
                for object in header.objects {
                    let object = work.join(CORE).join(object);
                    header.assert_compiled_into(&object, &work, tree);
                    keep.push(object);
                }
            }
            for file in keep {
                let copy = results.join(file.file_name().expect("a file"));
                or_panic(fs::copy(&file, copy), &file);
            }
        }))
    }

    /// What gcc and sparse said about the objects that include the headers.
    pub fn warnings(&self) -> String {
        read(self.0.join("warnings"))
    }

    /// One of the objects that [`HEADERS`] lists.
    pub fn object(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    /// The modules. They go together, because symbol versions may differ from the kernel's own.
    pub fn modules(&self) -> Vec<PathBuf> {
        let mut files = files_below(&self.0);
        files.retain(|file| file.extension().is_some_and(|e| e == "ko"));
        files
    }
}

/// One copy of the source for each tree, so that what includes no header is compiled only once.
fn work_folder(tree: &Tree) -> PathBuf {
    cached("rdma-work", tree.key().value(KBUILD), |work: &Path| {
        let source = tree.source();
        let version = read(source.join("Makefile"));
        let release = tree.release();
        let sublevel = release.rsplit('.').next().expect("a version");
        assert!(
            version.contains(&format!("\nSUBLEVEL = {sublevel}\n")),
            "{source:?} is not Linux {release}: delete it and that kernel from the cache"
        );
        for folder in [CORE, RXE] {
            copy_folder(source.join(folder), work.join(folder));
        }
        Headers::stock(tree).write(work);
        write(work.join("Kbuild"), KBUILD);
        tree.build(work, &["W=1"]);
    })
}
