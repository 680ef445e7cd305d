// SPDX-License-Identifier: MIT OR Apache-2.0
//! `tpgen abi`

use std::path::PathBuf;
use std::process::ExitCode;

use tpgen::abi::Abi;
use tpgen::{Linux, Target};

use super::{complain, print, print_json, Outcome};

/// Say what changed in events' records, and whether it breaks a consumer
#[derive(clap::Args)]
#[command(after_help = "\
Each side is definitions, a tracefs-shaped folder, or a snapshot (*.json).

Examples:
  tpgen abi my_events.rs --save my_events.json
  tpgen abi my_events.json my_events.rs
  tpgen abi @rdma /sys/kernel/tracing --linux 6.12")]
pub struct AbiCommand {
    /// What consumers were written for
    old: PathBuf,

    /// What they will get
    #[arg(required_unless_present = "save")]
    new: Option<PathBuf>,

    /// Write a snapshot of the last side given
    #[arg(long, value_name = "FILE.json")]
    save: Option<PathBuf>,

    /// The architecture [default: all that both sides describe]
    #[arg(long, value_name = "ARCH", value_parser = super::target_parser())]
    target: Option<Target>,

    /// Print each change as a line of JSON
    #[arg(long)]
    json: bool,
}

impl AbiCommand {
    pub fn run(self, linux: Option<Linux>) -> Outcome {
        let sides = match &self.new {
            Some(new) => Abi::load_pair([&self.old, new], linux)?.into(),
            None => vec![Abi::load(&self.old, linux.unwrap_or(Linux::NEWEST))?],
        };
        let mut is_sound = sides.iter().all(|side| side.faults.is_empty());
        if let (true, Some(path), Some(last)) = (is_sound, &self.save, sides.last()) {
            last.save(path)?;
        }
        if let [old, new] = &sides[..] {
            let changes = old.changes(new, self.target)?;
            match self.json {
                true => print_json(&changes)?,
                false if changes.is_empty() => print("no changes\n")?,
                false => print(
                    changes
                        .iter()
                        .map(|change| format!("{change}\n"))
                        .collect::<String>(),
                )?,
            }
            is_sound &= !changes.iter().any(|change| change.breaks);
        }
        sides
            .iter()
            .flat_map(|side| &side.faults)
            .for_each(complain);
        Ok(ExitCode::from(u8::from(!is_sound)))
    }
}
