// SPDX-License-Identifier: MIT OR Apache-2.0

//! `tpgen completions` and `tpgen man`

use std::path::PathBuf;
use std::process::ExitCode;

use clap::CommandFactory;
use tpgen::Error;

use super::{print, Cli, Outcome};

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  tpgen completions bash > ~/.local/share/bash-completion/completions/tpgen")]
pub struct Completions {
    /// The shell that will read it
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self) -> Outcome {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "tpgen", &mut script);
        print(script).map(|()| ExitCode::SUCCESS)
    }
}

/// Print the manual page, or write one for each command
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tpgen man | man -l -
  tpgen man --out ~/.local/share/man/man1")]
pub struct Man {
    /// Write tpgen.1, tpgen-gen.1 and the others into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Man {
    pub fn run(self) -> Outcome {
        match &self.out {
            Some(folder) => std::fs::create_dir_all(folder)
                .and_then(|()| clap_mangen::generate_to(Cli::command(), folder))
                .map_err(Error::io(folder))?,
            None => {
                let mut page = Vec::new();
                clap_mangen::Man::new(Cli::command())
                    .render(&mut page)
                    .map_err(Error::io("the manual page"))?;
                print(page)?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
