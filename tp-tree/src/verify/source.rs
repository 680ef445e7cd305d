// SPDX-License-Identifier: MIT OR Apache-2.0
//! The checks that read the tree's source and compile nothing.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::inherited::handwritten_version;
use super::{checkpatch, row, Row, Subject, Verdict};
use crate::handwritten::{trace_macros, Role, Text};
use crate::process::run;
use crate::{Error, Header, Tree};

pub(super) fn checks(tree: &Tree, subjects: &[Subject]) -> Vec<Row> {
    let verdict =
        |result: Result<String, Error>| result.map_or_else(|error| (&error).into(), Verdict::of);
    vec![
        row("checkpatch", verdict(checkpatch::errors(tree, subjects))),
        row(
            "names are free in the tree",
            verdict(taken_names(tree, subjects)),
        ),
        row(
            "found with and without O=",
            Verdict::worst(
                subjects
                    .iter()
                    .map(|subject| include_flag(tree, &subject.header)),
            ),
        ),
    ]
}

/// The tracepoints that a header's text seems to define, each with its line. It cannot see a name
/// that a macro pastes together.
pub(crate) fn tracepoints_in(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let joined = text.replace("\\\n", "");
    let pasting = joined.lines().filter(|line| line.contains("##"));
    let pasting = pasting
        .filter_map(|line| Some(line.strip_prefix("#define ")?.split_once('(')?.0.to_owned()));
    // A header may replace the kernel's own macro with a stub while its tracing is off.
    let pasting = Vec::from_iter(pasting.filter(|name| trace_macros().all(|own| own != name)));
    let mut end = 0;
    let lines = (1..).zip(text.split_inclusive('\n'));
    lines.filter_map(move |(number, line)| {
        let (before, rest) = text.split_at(end);
        end += line.len();
        let (name, _) = line.split_once('(')?;
        let mut arguments = rest[name.len() + 1..].split([',', ')']).map(str::trim);
        match name {
            _ if before.ends_with("\\\n") => None,
            _ if pasting.iter().any(|wrapper| wrapper == name) => None,
            _ if name.contains([' ', '\t']) || name.contains("CLASS") || name.contains("FLAGS") => {
                None
            }
            _ if name.starts_with("DEFINE_EVENT") => arguments.nth(1),
            _ if name.contains("EVENT") || name.starts_with("DECLARE_TRACE") => arguments.next(),
            _ => None,
        }
        .map(|name| (number, name))
    })
}

fn taken_names(tree: &Tree, subjects: &[Subject]) -> Result<String, Error> {
    if !tree.has_whole_source() {
        return Err(Error::Missing(
            "a headers package lacks the drivers' events; name the source".into(),
        ));
    }
    let (_, files) = run(Command::new("grep")
        .args(["-rlF", "--include=*.h", "trace/define_trace.h", "."])
        .current_dir(&tree.source))?;
    let replaced = subjects
        .iter()
        .map(|it| handwritten_version(tree, &it.header));
    let replaced = Vec::from_iter(replaced.map(Option::unwrap_or_default));
    let mut faults = String::new();
    for file in files.lines().filter_map(|line| line.strip_prefix("./")) {
        let text =
            String::from_utf8_lossy(&fs::read(tree.source.join(file)).map_err(Error::io(file))?)
                .into_owned();
        for (subject, old) in subjects.iter().zip(&replaced) {
            let (header, ours) = (&subject.header, &subject.tracepoints);
            if file == header.path {
                if header.owned.is_none() && has_only_other_events(old, ours) {
                    faults += &format!(
                        "{file}: the tree has other events in this file; rename the system, or \
                         give it a `path`\n"
                    );
                }
                continue;
            }
            for (line, name) in tracepoints_in(&text) {
                // Two drivers that are never built together may have shared a name all along.
                if ours.iter().any(|it| it == name) && tracepoints_in(old).all(|it| it.1 != name) {
                    faults += &format!(
                        "{file}:{line}: the tree already has a tracepoint `{name}`; rename yours\n"
                    );
                }
            }
        }
    }
    Ok(faults)
}

/// Whether a header's text has events, and none of them seems to be one of `ours`.
fn has_only_other_events(text: &str, ours: &[String]) -> bool {
    let names = Vec::from_iter(tracepoints_in(text).map(|(_, name)| name));
    if !names.is_empty() {
        return !ours.iter().any(|it| names.contains(&&**it));
    }
    // Macros paste every name together, from what they are given.
    let chunks = Text::new(text.into()).chunks;
    let uses = chunks
        .iter()
        .filter(|it| matches!(it.role, Role::Invocation(_)));
    let parts = Vec::from_iter(uses.filter_map(|it| Some(&*it.tokens.get(2)?.text)));
    let has_part = |name: &String| parts.iter().any(|part| name.contains(part));
    !parts.is_empty() && !ours.iter().any(has_part)
}

/// Kbuild adds the source folder to the include path by itself only under `O=`.
fn include_flag(tree: &Tree, header: &Header) -> Verdict {
    let folder = Path::new(&header.path).with_file_name("");
    // The kernel's own include path leads to one like `arch/x86/include/asm/msr-trace.h`.
    let is_on_path = header.include_path.as_ref().is_some_and(|path| {
        let is_kernel_s = folder.starts_with("arch") || folder.starts_with("include");
        is_kernel_s && path != "." && folder.ends_with(Path::new("include").join(path))
    });
    if !header.needs_include_flag()
        || is_on_path
        || header.owned.is_some()
        || folder.as_os_str().is_empty()
    {
        return Verdict::Passed;
    }
    let Some(makefile) = ["Kbuild", "Makefile"]
        .iter()
        .find_map(|name| fs::read_to_string(tree.source.join(&folder).join(name)).ok())
    else {
        return Verdict::NotRun(format!(
            "the tree has no Makefile in {}; it will need -I$(src)",
            folder.display()
        ));
    };
    let makefile = makefile
        .replace("\\\n", " ")
        .replace("-I ", "-I")
        .replace("$(srctree)/", "");
    // A flag for one object serves only if that is the one with the probes.
    let within = header
        .within
        .as_ref()
        .and_then(|file| Path::new(file).file_stem()?.to_str());
    let is_for_it = |line: &str| {
        let object = line
            .trim_start()
            .strip_prefix("CFLAGS_")
            .and_then(|rest| rest.split_once(".o"));
        object
            .zip(within)
            .is_none_or(|((object, _), within)| object.rsplit('/').next() == Some(within))
    };
    let mut code = makefile.lines().filter_map(|line| line.split('#').next());
    Verdict::of(
        match code.any(|line| line.contains("-I$(src)") && is_for_it(line)) {
            true => String::new(),
            false => format!(
                "{}: with this `include_path` it builds only under O=; remove that option, or add \
             -I$(src) to the Makefile\n",
                header.path
            ),
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_found_on_a_later_line_and_not_inside_macros() {
        let text = "#define TRACE_EVENT(name, ...) \\\nvoid trace_##name(void);\n\
                    TRACE_EVENT(\n\tone,\n);\nDEFINE_EVENT(\n\tclass, two,\n);\n\
                    #define MY_EVENT(name) \\\nDEFINE_EVENT(class, my_##name,)\nMY_EVENT(three);\n";
        let found = Vec::from_iter(tracepoints_in(text));
        assert_eq!(found, [(3, "one"), (6, "two")]);
    }

    #[test]
    fn a_header_that_pastes_its_names_is_not_replaced_by_strangers() {
        let text = "#define MY_EVENT(name) DEFINE_EVENT(class, my_##name,)\nMY_EVENT(three);\n";
        assert!(has_only_other_events(text, &["my_four".into()]));
        assert!(!has_only_other_events(text, &["my_three".into()]));
        assert!(!has_only_other_events("", &["my_three".into()]));
    }
}
