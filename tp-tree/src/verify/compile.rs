// SPDX-License-Identifier: MIT OR Apache-2.0
//! Each header through Kbuild at `W=1`: alone, and with its events defined.

use super::inherited::{beyond, compile_handwritten};
use super::layout::{self, Measured};
use super::sparse::{self, Sparse, CANARY};
use super::{Subject, Verdict};
use crate::{Compiled, Error, Header, Stage, Unit};

pub(super) struct Outcome {
    pub compiles: Verdict,
    pub sparse: Verdict,
    /// For each system, the records that its object has.
    pub layouts: Vec<Result<Measured, Error>>,
}

pub(super) fn check(
    stage: &Result<Stage, Error>,
    subjects: &[Subject],
    with_sparse: bool,
) -> Outcome {
    let stage = match stage {
        Ok(stage) => stage,
        Err(error) => {
            return Outcome {
                compiles: error.into(),
                sparse: error.into(),
                layouts: vec![Err(Error::Missing(error.to_string()))],
            }
        }
    };
    let sparse = with_sparse.then(Sparse::find).flatten();
    let mut variables = vec!["W=1".into()];
    variables.extend(sparse.iter().flat_map(Sparse::variables));

    let (mut units, mut headers, mut verdicts) = (Vec::new(), Vec::new(), Vec::new());
    let mut measuring = Vec::new();
    for Subject {
        header,
        measuring_code,
        ..
    } in subjects
    {
        let instance = stage.instantiating(header, &format!("{CANARY}{measuring_code}"));
        measuring.push(instance.as_ref().cloned().map_err(Error::to_string));
        // Any other header may need what its includers have.
        let stands_alone = header.owned.is_none() && header.within.is_none();
        let alone = stands_alone.then(|| stage.declaring(header));
        for unit in alone.into_iter().chain([instance]) {
            match unit {
                Ok(unit) => {
                    units.push(unit);
                    headers.push(header);
                }
                Err(error) => verdicts.push([(&error).into(), (&error).into()]),
            }
        }
    }
    match stage.compile(&units, &variables) {
        Ok(results) => {
            let results = results.iter().zip(units.iter().zip(headers));
            verdicts.extend(results.map(|(compiled, (unit, header))| {
                let log = compiled.checker_messages.as_deref().unwrap_or_default();
                let is_quiet = warnings(header, &compiled.messages).is_empty()
                    && sparse::reports(header, log).is_empty();
                let old = match compiled.succeeded && !is_quiet {
                    true => compile_handwritten(stage, unit, header, &variables),
                    false => Ok(Compiled::default()),
                };
                match (old, &sparse) {
                    (Err(error), _) => [(&error).into(), (&error).into()],
                    (Ok(old), found) => [
                        of_compiler(header, compiled, &old),
                        match found {
                            Some(_) => sparse::verdict(unit, header, compiled, &old),
                            None => Verdict::NotRun("install sparse, or name it in CHECK".into()),
                        },
                    ],
                }
            }));
        }
        Err(error) => verdicts.push([(&error).into(), (&error).into()]),
    }
    let [compiles, sparse] = [0, 1].map(|tool| {
        Verdict::worst(
            verdicts
                .iter()
                .map(|pair: &[Verdict; 2]| pair[tool].clone()),
        )
    });
    let measured = |unit: Result<Unit, String>| match stage.object(&unit.map_err(Error::Missing)?) {
        Ok(_) if !stage.tree.has("EVENT_TRACING") => Err(Error::Missing(
            "name a tree with CONFIG_EVENT_TRACING".into(),
        )),
        Ok(object) => Ok(layout::read(&object)),
        Err(_) => Err(Error::Missing("the header must compile first".into())),
    };
    Outcome {
        compiles,
        sparse,
        layouts: measuring.into_iter().map(measured).collect(),
    }
}

/// Whether a line of a message is placed in the header. The tree's other files are not its fault.
pub(super) fn is_placed_in(header: &Header, line: &str) -> bool {
    let mut parts = line.split(':');
    let file = parts.next().unwrap_or_default();
    let tail: Vec<_> = header
        .path
        .rsplit('/')
        .take(if header.include_path.is_none() { 2 } else { 1 })
        .collect();
    !line.contains("ncluded ")
        && !line.starts_with(' ')
        && file.rsplit('/').take(tail.len()).eq(tail)
        && header.owns(parts.next().and_then(|number| number.parse().ok()))
}

fn of_compiler(header: &Header, compiled: &Compiled, old: &Compiled) -> Verdict {
    let [new, old] = [compiled, old].map(|it| warnings(header, &it.messages));
    match compiled.succeeded && beyond(new, &old, |text| *text).is_empty() {
        true => Verdict::Passed,
        false => Verdict::Failed(compiled.messages.clone()),
    }
}

/// The text of each warning that is in the header, in one of its functions, or has a note there.
fn warnings<'a>(header: &Header, messages: &'a str) -> Vec<&'a str> {
    let (mut found, mut uncounted, mut is_in_ours) = (Vec::new(), None, false);
    for line in messages.lines() {
        if line.contains("In function ") || line.ends_with("At top level:") {
            is_in_ours = is_placed_in(header, line);
            continue;
        }
        let warning = line.split_once(": warning: ").map(|(_, text)| text);
        uncounted = warning.or(uncounted);
        if is_placed_in(header, line) || (is_in_ours && warning.is_some()) {
            found.extend(uncounted.take());
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use tp_codegen::{Definition, Linux};

    use super::*;

    #[test]
    fn a_second_warning_with_the_words_of_an_old_one_fails() {
        let code = "#[trace_system] mod demo { #[event] fn demo_e(x: u32) {} }";
        let definition = Definition::find_all(code.parse().unwrap()).remove(0);
        let system = tp_codegen::check(definition, Linux::NEWEST).system.unwrap();
        let header = Header::new(&system, &Default::default());
        let drawing = |count: usize| Compiled {
            succeeded: true,
            messages: "include/linux/a.h:1:1: warning: unused\n\
                       include/trace/events/demo.h:9:1: note: in expansion of macro\n\
                       include/trace/events/demo.h:8:1: note: in expansion of macro\n"
                .repeat(count),
            ..Compiled::default()
        };
        let passes =
            |new, old| of_compiler(&header, &drawing(new), &drawing(old)) == Verdict::Passed;
        assert!(passes(0, 0) && passes(1, 1) && passes(1, 2));
        assert!(!passes(1, 0) && !passes(2, 1));
    }
}
