// SPDX-License-Identifier: MIT OR Apache-2.0
//! `tpgen check`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use tp_tree::Tree;
use tpgen::{Definitions, Error, Linux, Message, Source};

use super::{print_json, show, Defs, Outcome};

/// Report the mistakes in definitions, or in hand-written headers
#[derive(clap::Args)]
#[command(after_help = "\
Definitions need no kernel. A header (*.h) needs --kernel.

Examples:
  tpgen check my_events.rs
  tpgen check drivers/gpu/drm/my_gpu --linux 6.1 --json
  tpgen check include/trace/events/block.h --kernel ~/linux-build")]
pub struct Check {
    #[command(flatten)]
    defs: Defs,

    /// The tree that headers compile against
    #[arg(long, value_name = "TREE")]
    kernel: Option<PathBuf>,

    /// The C file that has the types which a header needs and does not include
    #[arg(long, value_name = "FILE.c", requires = "kernel")]
    within: Option<PathBuf>,

    /// Print each diagnostic as a line of JSON on standard output
    #[arg(long)]
    json: bool,
}

impl Check {
    pub fn run(self, linux: Option<Linux>) -> Outcome {
        let tree = self.kernel.as_deref().map(Tree::open).transpose()?;
        let (headers, defs): (Vec<_>, Vec<_>) = self
            .defs
            .defs
            .iter()
            .partition(|path| path.extension().is_some_and(|extension| extension == "h"));
        let mut messages = match Definitions::load(
            &defs,
            linux
                .or(tree.as_ref().map(|tree| tree.linux))
                .unwrap_or(Linux::NEWEST),
        ) {
            Ok(definitions) => definitions.warnings,
            Err(Error::Definitions(messages)) => messages,
            Err(other) => return Err(other),
        };
        for header in headers {
            let tree = tree.as_ref().ok_or_else(|| {
                Error::Usage(format!("{}: a C header needs --kernel", header.display()))
            })?;
            messages.extend(self.lint(header, tree)?);
        }
        let has_error = messages.iter().any(|message| message.is_error);
        match (self.json, has_error) {
            (true, _) => print_json(messages.iter().map(Message::to_json))?,
            (false, true) => return Err(Error::Definitions(messages)),
            (false, false) => show(&messages),
        }
        Ok(ExitCode::from(u8::from(has_error)))
    }

    fn lint(&self, header: &Path, tree: &Tree) -> Result<Vec<Message>, Error> {
        let linted = tp_tree::lint::lint(header, self.within.as_deref(), tree)?;
        let source = Source::new(
            if header.exists() {
                header
            } else {
                &linted.file
            },
            &linted.text,
        );
        Ok(linted
            .findings
            .into_iter()
            .map(|finding| Message::in_header(finding, &source))
            .collect())
    }
}
