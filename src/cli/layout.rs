// SPDX-License-Identifier: MIT OR Apache-2.0
//! `tpgen layout`

use std::process::ExitCode;

use tpgen::{Linux, Target};

use super::{print, print_json, Defs, Outcome};

/// Draw each record, with its holes, its cost in the ring buffer and its best order
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tpgen layout my_events.rs
  tpgen layout @rdma --target i386 --json")]
pub struct Layout {
    #[command(flatten)]
    defs: Defs,

    /// The architecture
    #[arg(long, value_name = "ARCH", default_value = "x86_64", value_parser = super::target_parser())]
    target: Target,

    /// Print each record as a line of JSON
    #[arg(long)]
    json: bool,
}

impl Layout {
    pub fn run(self, linux: Option<Linux>) -> Outcome {
        let layouts = tpgen::layout::layouts(&self.defs.load(linux)?, self.target);
        match self.json {
            true => print_json(&layouts)?,
            false => print(
                layouts
                    .iter()
                    .map(ToString::to_string)
                    .collect::<Vec<_>>()
                    .join("\n"),
            )?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
