// SPDX-License-Identifier: MIT OR Apache-2.0
//! `tpgen decode`

use std::path::PathBuf;
use std::process::ExitCode;

use tpgen::decode::{decode, Options, Report};
use tpgen::{Definitions, Linux};

use super::{complain, warn, Outcome};

/// Print the raw ring-buffer pages of a tracefs, live or saved
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tpgen decode /sys/kernel/tracing --follow
  tpgen decode saved-capture --defs my_events.rs --json")]
pub struct Decode {
    /// A folder with events/ and per_cpu/, as tracefs has them
    capture: PathBuf,

    /// The definitions that say how events print
    #[arg(long, num_args = 1.., default_value = "@rdma")]
    defs: Vec<PathBuf>,

    /// Print each record as a line of JSON
    #[arg(long)]
    json: bool,

    /// Wait for more records until interrupted
    #[arg(long, short)]
    follow: bool,

    /// Name function pointers by this copy of /proc/kallsyms
    #[arg(long, value_name = "FILE")]
    kallsyms: Option<PathBuf>,
}

impl Decode {
    pub fn run(self, linux: Option<Linux>) -> Outcome {
        let definitions = match linux {
            Some(linux) => vec![Definitions::load(&self.defs, linux)?],
            None => Definitions::load_every_version(&self.defs)?,
        };
        let mut options = Options::default();
        (options.json, options.follow, options.kallsyms) = (self.json, self.follow, self.kallsyms);
        let mut status = ExitCode::SUCCESS;
        let mut report = |report| match report {
            Report::Warning(text) => warn(text),
            Report::Fault(text) => {
                complain(text);
                status = ExitCode::FAILURE;
            }
        };
        decode(
            &self.capture,
            &definitions,
            &options,
            &mut std::io::stdout().lock(),
            &mut report,
        )?;
        Ok(status)
    }
}
