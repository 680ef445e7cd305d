// SPDX-License-Identifier: MIT OR Apache-2.0
//! A guest that can make RDMA traffic.

use std::process::Command;

use crate::cache::{cached, Key};
use crate::guest::Guest;
use crate::host::{files_below, repository, run};

const LIBRARIES: &str = "/usr/lib/x86_64-linux-gnu";

/// Adds the RDMA modules and tools. After `. /soft_roce.sh` a script can call `rdma_workload`, or
/// its parts: `rxe_up`, `cm_traffic`, `mad_traffic CLASS` and `rxe_down`.
pub fn with_soft_roce(guest: Guest) -> Guest {
    let files = repository().join("tests/kernel/guest");
    let source = files.join("send_mad.c");
    let built = cached("send-mad", Key::default().contents(&source), |folder| {
        let mut gcc = Command::new("gcc");
        gcc.args(["-Wall", "-Werror", "-O1", "-o", "send_mad"]);
        run(gcc.arg(&source).current_dir(folder));
    });
    let provider = files_below(format!("{LIBRARIES}/libibverbs").as_ref())
        .into_iter()
        .find(|file| file.to_string_lossy().contains("/librxe-"))
        .expect("ibverbs-providers has librxe");
    let driver = "/etc/libibverbs.d/rxe.driver";
    let guest = guest
        .file(files.join("soft_roce.sh"), "/soft_roce.sh")
        .file(driver, driver)
        .library(provider)
        // glibc opens it to end a thread.
        .library(format!("{LIBRARIES}/libgcc_s.so.1"))
        .program(built.join("send_mad"));
    let guest = ["rdma", "rping", "udaddy"]
        .iter()
        .fold(guest, Guest::program);
    // Before Linux 6.14 soft-RoCE asks the crypto API for its checksum.
    let helpers = ["dummy", "crc32_generic"];
    let guest = helpers.into_iter().fold(guest, Guest::load_if_modular);
    ["rdma_rxe", "rdma_ucm", "ib_uverbs", "ib_umad"]
        .into_iter()
        .fold(guest, Guest::load)
}
