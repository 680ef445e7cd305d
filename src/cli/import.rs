// SPDX-License-Identifier: MIT OR Apache-2.0
//! `tpgen import`

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use tp_tree::import::{import_events, Imported};

use super::{print, print_json, Kernel, Outcome};

/// Print a hand-written trace header as definitions
#[derive(clap::Args)]
#[command(after_help = "\
A summary goes to standard error.

Examples:
  tpgen import include/trace/events/block.h --kernel ~/linux-build > block.rs
  tpgen import drivers/foo/trace.h --event foo_submit --kernel ~/linux-build > submit.rs")]
pub struct Import {
    /// The header, from here or from the top of the tree
    header: PathBuf,

    #[command(flatten)]
    kernel: Kernel,

    /// Take over only this event or class, and leave the rest of the header as it is
    #[arg(long = "event", value_name = "NAME")]
    events: Vec<String>,

    /// The C file that has the types which the header needs and does not include
    #[arg(long, value_name = "FILE.c")]
    within: Option<PathBuf>,

    /// Print the definitions and the summary as one JSON object
    #[arg(long)]
    json: bool,
}

impl Import {
    pub fn run(self) -> Outcome {
        let imported = import_events(
            &self.header,
            &self.events,
            self.within.as_deref(),
            &self.kernel.open()?,
        )?;
        if self.json {
            let events: Vec<_> = imported
                .events
                .iter()
                .map(|(name, raw)| serde_json::json!({ "name": name, "raw": raw }))
                .collect();
            print_json([serde_json::json!({
                "text": imported.text,
                "events": events,
                "zeroed_fields": imported.zeroed_fields,
                "other_c_lines": imported.other_c_lines,
                "resolved_conditions": imported.resolved_conditions,
                "resolved_constants": imported.resolved_constants,
                "bounded_fields": imported.bounded_fields,
            })])?;
        } else {
            print(&imported.text)?;
            let _ = std::io::stderr().write_all(summary(&imported).as_bytes());
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn summary(imported: &Imported) -> String {
    let raw: Vec<_> = imported
        .events
        .iter()
        .filter_map(|(name, raw)| Some(format!("  {name}: {}\n", raw.as_ref()?)))
        .collect();
    let total = imported.events.len();
    let mut text = format!("{} of {total} events need no raw C.\n", total - raw.len());
    if !raw.is_empty() {
        text += &format!("These do, because of:\n{}", raw.concat());
    }
    if !imported.zeroed_fields.is_empty() {
        text += &format!(
            "These fields are now zero where the header leaves old buffer contents: {}\n",
            imported.zeroed_fields.join(", ")
        );
    }
    if imported.bounded_fields > 0 {
        text += &format!(
            "Strings and lists that are now cut at a #[max]: {}\n",
            imported.bounded_fields
        );
    }
    if !imported.resolved_constants.is_empty() {
        let all = Vec::from_iter(
            imported
                .resolved_constants
                .iter()
                .map(|it| format!("`{it}`")),
        );
        text += &format!(
            "These are numbers now, as this configuration has them: {}\n",
            all.join(", ")
        );
    }
    if imported.other_c_lines > 0 {
        text += &format!(
            "Lines of the header's own types, functions and macros that stay as C: {}\n",
            imported.other_c_lines
        );
    }
    if !imported.resolved_conditions.is_empty() {
        let lines: Vec<_> = imported
            .resolved_conditions
            .iter()
            .map(usize::to_string)
            .collect();
        text += &format!(
            "The #if at each of these lines is resolved as this configuration has it: {}\n",
            lines.join(", ")
        );
    }
    text
}
