// SPDX-License-Identifier: MIT OR Apache-2.0
//! checkpatch's errors. The `TRACE_EVENT` idiom itself draws warnings.

use std::process::Command;

use super::inherited::{beyond, handwritten_version};
use super::Subject;
use crate::process::run;
use crate::tree::write;
use crate::{Error, Header, Tree};

#[derive(Clone)]
struct Finding {
    file: String,
    line: Option<usize>,
    message: String,
}

pub(super) fn errors(tree: &Tree, subjects: &[Subject]) -> Result<String, Error> {
    let headers = Vec::from_iter(subjects.iter().map(|subject| &subject.header));
    let files = Vec::from_iter(headers.iter().map(|it| (&*it.path, &*it.text)));
    let (mut all, mut found) = (findings(tree, &files)?, Vec::new());
    for header in headers {
        let is_own = |it: &Finding| it.file == header.path && header.owns(it.line);
        let mut own: Vec<_>;
        (own, all) = all.into_iter().partition(is_own);
        own.retain(|it| !is_pointer(header, it));
        if let Some(old) = handwritten_version(tree, header).filter(|_| !own.is_empty()) {
            // Those on lines that were there before are the first to be excused.
            own.sort_by_cached_key(|it| !has_line(&old, header, it.line));
            let mut before = findings(tree, &[(&header.path, &old)])?;
            // An extended header keeps its other lines, and their errors with them.
            let kept = all.iter().filter(|it| it.file == header.path).cloned();
            before = beyond(before, &Vec::from_iter(kept), |it| it.message.clone());
            own = beyond(own, &before, |it| it.message.clone());
            // checkpatch judges a macro by what is around it too, so it may fault a line that it
            // passed before.
            own.retain(|it| !has_line(&old, header, it.line));
            own.sort_by_key(|it| it.line);
        }
        found.extend(own);
    }
    let line = |it: &Finding| format!("{}:{}:{}\n", it.file, it.line.unwrap_or(0), it.message);
    Ok(found.iter().map(line).collect())
}

/// Whether it is about a pointer in `TP_PROTO`, which checkpatch takes for a product if it does
/// not know the typedef.
fn is_pointer(header: &Header, finding: &Finding) -> bool {
    let lines = header.text.lines().take(finding.line.unwrap_or(0));
    let section = lines.filter(|line| line.contains("TP_")).last();
    finding.message.contains("spacing around '*'")
        && section.is_some_and(|it| it.contains("TP_PROTO("))
}

/// `files` are paths and their texts.
fn findings(tree: &Tree, files: &[(&str, &str)]) -> Result<Vec<Finding>, Error> {
    let script = tree.source.join("scripts/checkpatch.pl");
    if !script.exists() {
        return Err(Error::Missing(
            "this tree has no scripts/checkpatch.pl; name the source".into(),
        ));
    }
    let folder = tempfile::tempdir().map_err(Error::io(std::env::temp_dir()))?;
    for (path, text) in files {
        write(&folder.path().join(path), text)?;
    }
    let mut perl = Command::new("perl");
    perl.arg(script)
        .args(["--no-tree", "--emacs", "--show-types", "--file"])
        .current_dir(&folder);
    let (_, report) = run(perl.args(files.iter().map(|(path, _)| path)))?;
    let totals = report.lines().filter(|line| line.starts_with("total: "));
    if totals.count() != files.len() {
        return Err(Error::Missing(format!(
            "checkpatch does not run here: {}",
            report.lines().next().unwrap_or_default()
        )));
    }
    let finding = |line: &str| {
        let (file, rest) = line.split_once(':')?;
        let (number, message) = rest.split_once(':')?;
        message.starts_with(" ERROR:").then(|| Finding {
            file: file.into(),
            line: number.parse().ok(),
            message: message.into(),
        })
    };
    Ok(report.lines().filter_map(finding).collect())
}

/// Whether `old` has that line of `header` too, but for its spacing.
fn has_line(old: &str, header: &Header, line: Option<usize>) -> bool {
    let line = line.and_then(|number| header.text.lines().nth(number.checked_sub(1)?));
    let is_same = |new: &str| {
        old.lines()
            .any(|old| old.split_whitespace().eq(new.split_whitespace()))
    };
    line.is_some_and(is_same)
}
