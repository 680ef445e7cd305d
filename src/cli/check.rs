// SPDX-License-Identifier: MIT OR Apache-2.0

//! `tpgen check`

use std::process::ExitCode;

use tpgen::{Definitions, Error, Linux, Message};

use super::{print_json, Defs, Outcome};

/// Report the mistakes in definitions; needs no kernel
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tpgen check my_events.rs
  tpgen check drivers/gpu/drm/my_gpu --linux 6.1 --json")]
pub struct Check {
    #[command(flatten)]
    defs: Defs,
    /// Print each diagnostic as a line of JSON on standard output
    #[arg(long)]
    json: bool,
}

impl Check {
    pub fn run(self, linux: Option<Linux>) -> Outcome {
        if !self.json {
            return self.defs.load(linux).map(|_| ExitCode::SUCCESS);
        }
        let (messages, status) =
            match Definitions::load(&self.defs.defs, linux.unwrap_or(Linux::NEWEST)) {
                Ok(definitions) => (definitions.warnings, ExitCode::SUCCESS),
                Err(Error::Definitions(messages)) => (messages, ExitCode::FAILURE),
                Err(other) => return Err(other),
            };
        print_json(messages.iter().map(Message::to_json))?;
        Ok(status)
    }
}
