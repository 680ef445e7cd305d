// SPDX-License-Identifier: MIT OR Apache-2.0

//! The `tpgen` command.

mod cli;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::Parser;
use tpgen::Error;

fn main() -> ExitCode {
    match cli::Cli::parse().run() {
        Ok(status) => status,
        // The reader has all that it wants, as `head` has.
        Err(Error::Io(_, cause)) if cause.kind() == ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            let summary = match &error {
                Error::Definitions(messages) => {
                    cli::show(messages);
                    let count = messages.iter().filter(|message| message.is_error).count();
                    format!("found {count} mistake{}", if count == 1 { "" } else { "s" })
                }
                other => other.to_string(),
            };
            cli::complain(summary);
            ExitCode::from(error.exit_status())
        }
    }
}
