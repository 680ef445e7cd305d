// SPDX-License-Identifier: MIT OR Apache-2.0

//! Lists every field of every event in a tracefs-shaped folder.
//!
//! `cargo run -p tp-ring --example formats -- /sys/kernel/tracing`

use std::process::ExitCode;

use tp_ring::Capture;

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let folder = std::env::args_os().nth(1).ok_or("usage: formats FOLDER")?;
    let capture = Capture::open(folder)?;
    for event in capture.events() {
        println!("{}/{} {}", event.system, event.name, event.id);
        for f in event.common_fields.iter().chain(&event.fields) {
            println!(
                "  {} {} {}: {} {:?}",
                f.offset, f.size, f.name, f.c_type, f.shape
            );
        }
    }
    capture
        .faults()
        .iter()
        .for_each(|fault| eprintln!("{fault}"));
    Ok(u8::from(!capture.faults().is_empty()).into())
}
