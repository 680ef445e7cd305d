// SPDX-License-Identifier: MIT OR Apache-2.0
//! What a call site is while its event is off.

use std::process::Command;

use tp_lab::{run, rust_module, Kernel};

/// The mnemonics of a function, up to its first return.
fn hot_path(listing: &str, function: &str) -> Vec<String> {
    let body = listing.split_once(&format!("<{function}>:\n")).unwrap().1;
    let instructions = body.lines().map(|line| line.split('\t').nth(1).unwrap());
    let mnemonic = |instruction: &str| match instruction.split(' ').next().unwrap() {
        _ if instruction == "xchg   %ax,%ax" || instruction.starts_with("nop") => "nop".into(),
        other => other.to_owned(),
    };
    instructions
        .map(mnemonic)
        .take_while(|mnemonic| mnemonic != "ret")
        .collect()
}

#[test]
fn off_it_is_one_no_op() {
    let module = rust_module(&Kernel::rust().tree, "fire_cost").join("fire_cost.ko");
    let listing = run(Command::new("objdump")
        .args(["--disassemble", "--no-show-raw-insn"])
        .arg(module));
    for function in ["site_plain", "site_lazy", "site_formatted"] {
        let mut path = hot_path(&listing, function);
        path.remove(path.iter().position(|mnemonic| mnemonic == "nop").unwrap());
        assert_eq!(path, hot_path(&listing, "site_none"), "{function}");
    }
}
