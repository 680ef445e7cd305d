// SPDX-License-Identifier: MIT OR Apache-2.0
//! Compiling Rust against the macro, without a cargo package for each test.

use std::process::Command;
use std::sync::OnceLock;

use crate::host::{repository, run};

const CRATES: [&str; 3] = ["tp-macros", "tp-record", "tp-ring"];

/// `rustc`, with `tp_macros`, `tp_record` and `tp_ring` in scope.
pub fn rustc() -> Command {
    static ARGUMENTS: OnceLock<Vec<String>> = OnceLock::new();
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc
        .arg("--edition=2021")
        .args(ARGUMENTS.get_or_init(build));
    rustc
}

fn build() -> Vec<String> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args(["build", "--message-format=json"])
        .current_dir(repository());
    let messages = run(cargo.args(CRATES.map(|name| format!("--package={name}"))));
    let mut arguments = Vec::new();
    for line in messages.lines() {
        let message: serde_json::Value = serde_json::from_str(line).expect("cargo's JSON");
        let name = message["target"]["name"].as_str().unwrap_or_default();
        let file = message["filenames"][0].as_str();
        if let (true, Some(file)) = (CRATES.contains(&&*name.replace('_', "-")), file) {
            let folder = file
                .rsplit_once('/')
                .expect("a folder")
                .0
                .trim_end_matches("/deps");
            arguments.extend([
                format!("--extern={name}={file}"),
                format!("-Ldependency={folder}/deps"),
            ]);
        }
    }
    arguments
}
