// SPDX-License-Identifier: MIT OR Apache-2.0
//! What sparse reports in a header.

use std::path::PathBuf;

use super::compile::is_placed_in;
use super::inherited::beyond;
use super::Verdict;
use crate::{Compiled, Header, Unit};

/// A sparse that gave up on the kernel's own headers would look like one that found nothing.
pub(super) const CANARY: &str = "#ifdef __CHECKER__\nstatic u32 tpgen_canary(__be32 tpgen_value) \
                                 { return tpgen_value; }\n#endif\n";
const CANARY_REPORT: &str = "tpgen_value";

pub(super) struct Sparse(PathBuf);

impl Sparse {
    pub fn find() -> Option<Sparse> {
        let name = std::env::var_os("CHECK").unwrap_or("sparse".into());
        which::which(name).ok().map(Sparse)
    }

    /// Those that have Kbuild run it.
    pub fn variables(&self) -> [String; 3] {
        [
            "C=1".into(),
            // Its reports are read from the log. If it failed, Kbuild would remove the object.
            format!("CHECK=sh -c '\"$$0\" \"$$@\" || true' {}", self.0.display()),
            "CF=-fmax-warnings=unlimited".into(),
        ]
    }
}

/// `old` is the same unit with the header that is replaced.
pub(super) fn verdict(
    unit: &Unit,
    header: &Header,
    compiled: &Compiled,
    old: &Compiled,
) -> Verdict {
    let has_canary = unit.name.ends_with("_create");
    match &compiled.checker_messages {
        _ if !compiled.succeeded => Verdict::NotRun("the header must compile first".into()),
        Some(log) if !has_canary || log.contains(CANARY_REPORT) => {
            let old = reports(header, old.checker_messages.as_deref().unwrap_or_default());
            Verdict::of(beyond(reports(header, log), &old, |it| words(it)).concat())
        }
        Some(log) => Verdict::NotRun(format!(
            "sparse gave up, so name a newer one in CHECK: {}",
            log.lines()
                .find(|line| line.contains("error"))
                .unwrap_or("it reported no error")
        )),
        None => Verdict::NotRun(
            "this sparse is too old for this kernel; name a newer one in CHECK".into(),
        ),
    }
}

/// Those that are placed in the header, each with the indented lines that explain it.
pub(super) fn reports(header: &Header, log: &str) -> Vec<String> {
    let mut reports: Vec<String> = Vec::new();
    for line in log.lines().filter(|line| is_placed_in(header, line)) {
        match reports.last_mut().filter(|_| line.contains(":    ")) {
            Some(report) => *report += &format!("{line}\n"),
            None => reports.push(format!("{line}\n")),
        }
    }
    reports
}

/// A report without its places.
fn words(report: &str) -> Vec<String> {
    let words = report
        .lines()
        .flat_map(|line| line.split_whitespace().skip(1));
    words.map(String::from).collect()
}
