// SPDX-License-Identifier: MIT OR Apache-2.0
//! One version of the four headers.

use std::path::{Path, PathBuf};

use crate::host::{read, run, tpgen, write};
use crate::tree::{compiled_files, Tree};

/// Where a header is, and who uses it.
pub struct Header {
    /// Its path in a kernel tree.
    pub path: &'static str,
    /// The objects of the RDMA core that include it. The first has the probes.
    pub objects: &'static [&'static str],
}

/// The headers of `ib_mad`, `ib_umad`, `rdma_cma` and `rdma_core`.
pub const HEADERS: [Header; 4] = [
    Header {
        path: "include/trace/events/ib_mad.h",
        objects: &["mad.o"],
    },
    Header {
        path: "include/trace/events/ib_umad.h",
        objects: &["user_mad.o"],
    },
    Header {
        path: "drivers/infiniband/core/cma_trace.h",
        objects: &["cma_trace.o", "cma.o"],
    },
    Header {
        path: "include/trace/events/rdma_core.h",
        objects: &["trace.o", "cq.o", "verbs.o"],
    },
];

/// The text of each of [`HEADERS`].
#[derive(Clone, Hash)]
pub struct Headers([String; 4]);

impl Headers {
    /// The kernel's own.
    pub fn stock(tree: &Tree) -> Self {
        Self::read(&tree.source())
    }

    /// What `tpgen gen @rdma` writes for this tree's version.
    pub fn generated(tree: &Tree) -> Self {
        let out = tempfile::tempdir().expect("a temporary folder");
        let args = ["gen", "@rdma", "--linux", &tree.linux(), "--out"];
        run(tpgen().args(args).arg(out.path()));
        Self::read(out.path())
    }

    /// Those in a folder that is laid out as a kernel tree.
    pub fn read(root: &Path) -> Self {
        Self(HEADERS.map(|header| read(root.join(header.path))))
    }

    /// Writes them into a folder that is laid out as a kernel tree.
    pub fn write(&self, root: &Path) {
        for (header, text) in HEADERS.iter().zip(&self.0) {
            write(root.join(header.path), text);
        }
    }

    /// Plants a fault: replaces text, which must be there, wherever it is.
    #[track_caller]
    pub fn replace(self, from: &str, to: &str) -> Self {
        assert!(self.0.iter().any(|text| text.contains(from)), "no {from:?}");
        Self(self.0.map(|text| text.replace(from, to)))
    }
}

impl Header {
    /// Panics unless `object` was compiled from the copy of this header below `module`, and from
    /// no other.
    pub(crate) fn assert_compiled_into(&self, object: &Path, module: &Path, tree: &Tree) {
        // Other headers share these names, in other folders.
        let tail: PathBuf = self.path.split('/').skip(2).collect();
        let resolve = |path: &Path| {
            let candidates = [module.join(path), tree.folder.join(path)];
            candidates.iter().find_map(|path| path.canonicalize().ok())
        };
        let mut copies: Vec<_> = compiled_files(object)
            .iter()
            .filter_map(|path| resolve(path))
            .filter(|path| path.ends_with(&tail))
            .collect();
        copies.dedup();
        let ours = resolve(self.path.as_ref()).expect("the header was written");
        assert_eq!(copies, [ours], "the headers in {object:?}");
    }
}
