// SPDX-License-Identifier: MIT OR Apache-2.0
//! The module that fires all 47 events with fixed inputs.

use std::path::PathBuf;

use super::headers::{Headers, HEADERS};
use crate::cache::cached;
use crate::host::{copy_folder, repository};
use crate::tree::Tree;

/// Builds `rdma_fire.ko` from these headers. Writing to its parameter `fire` fires the events.
///
/// It defines them itself and needs no other module, so it works in every kernel of the lab, but
/// not beside the RDMA core.
pub fn fire_module(tree: &Tree, headers: &Headers) -> PathBuf {
    let source = repository().join("tests/kernel/modules/rdma_fire");
    let key = tree.key().contents(&source).value(headers);
    let built = cached("rdma-fire", key, |folder| {
        copy_folder(&source, folder);
        headers.write(folder);
        let kernel_source = format!("KERNEL_SOURCE={}", tree.source().display());
        tree.build(folder, &[&kernel_source]);
        for (header, object) in HEADERS.iter().zip(["mad.o", "umad.o", "cma.o", "verbs.o"]) {
            header.assert_compiled_into(&folder.join(object), folder, tree);
        }
    });
    built.join("rdma_fire.ko")
}
