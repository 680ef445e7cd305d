// SPDX-License-Identifier: MIT OR Apache-2.0

//! `tpgen gen`: the files that definitions give, and getting them onto disk.

mod disk;

use std::path::{Path, PathBuf};

use tp_codegen::emit::c;

pub use disk::{diff, write, Overwrite};

use crate::{Definitions, Linux, Target};

/// A file to be written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    /// Its path within the output folder.
    pub path: PathBuf,
    /// Its text.
    pub text: String,
}

/// Each system's `TRACE_EVENT` header.
pub fn headers(definitions: &Definitions) -> Vec<Output> {
    let header = |defined: &crate::Defined| Output {
        path: defined.system.path.clone().into(),
        text: c::header(&defined.system, &defined.source.origin()),
    };
    definitions.systems.iter().map(header).collect()
}

/// Each system's `<system>.bpf.h`: the context structs of BPF programs for `target`.
pub fn bpf_headers(definitions: &Definitions, target: Target) -> Vec<Output> {
    let header = |defined: &crate::Defined| Output {
        path: format!("{}.bpf.h", defined.system.name).into(),
        text: c::bpf_header(&defined.system, &defined.source.origin(), target),
    };
    definitions.systems.iter().map(header).collect()
}

/// The release of the kernel source in `folder`, if it holds one.
pub fn version_of_tree(folder: &Path) -> Option<Linux> {
    Linux::of_makefile(&std::fs::read_to_string(folder.join("Makefile")).ok()?)
}
