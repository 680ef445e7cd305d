// SPDX-License-Identifier: MIT OR Apache-2.0
//! `tpgen verify`: definitions against a real tree, under the configurations that others build.

mod checkpatch;
mod compile;
mod inherited;
mod jobs;
mod layout;
mod macros;
mod print_format;
mod source;
mod sparse;
mod tables;
mod views;

pub(crate) use source::tracepoints_in;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{mpsc, Mutex};

use tp_codegen::emit::c::Origin;
use tp_codegen::layout::Target;
use tp_codegen::model::System;
use tp_codegen::Diagnostic;

use crate::c::{Question, Reply};
use crate::stage::Extended;
use crate::{Error, Header, Tree};
use jobs::Work;

/// What to verify under, beside the tree's own configuration.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Other architectures.
    pub targets: Vec<Target>,
    /// Whether to leave every other configuration out.
    pub own_config_only: bool,
    /// Folders outside the tree that have files which the definitions name.
    pub folders: Vec<PathBuf>,
    /// How many jobs run at once.
    pub jobs: usize,
}

/// How a check came out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It ran, and found nothing.
    Passed,
    /// It found this.
    Failed(String),
    /// It could not run. This is the remedy.
    NotRun(String),
}

/// One line of the table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Row {
    /// What was checked.
    pub check: String,
    /// The worst outcome among the systems.
    pub verdict: Verdict,
}

/// All that [`verify`] found.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// The table.
    pub rows: Vec<Row>,
    /// Each view and layout that the kernel contradicts and each name that a macro changes, with the index of its system.
    pub mismatches: Vec<(usize, Diagnostic)>,
}

impl Verdict {
    fn of(faults: String) -> Verdict {
        if faults.is_empty() {
            Verdict::Passed
        } else {
            Verdict::Failed(faults)
        }
    }

    fn worst(verdicts: impl IntoIterator<Item = Verdict>) -> Verdict {
        verdicts
            .into_iter()
            .fold(Verdict::Passed, |so_far, verdict| match (so_far, verdict) {
                (Verdict::Failed(a), Verdict::Failed(b)) => {
                    Verdict::Failed(format!("{}\n{b}", a.trim_end()))
                }
                (worst @ Verdict::Failed(_), _)
                | (_, worst @ Verdict::Failed(_))
                | (worst @ Verdict::NotRun(_), _)
                | (_, worst) => worst,
            })
    }
}

impl From<&Error> for Verdict {
    fn from(error: &Error) -> Verdict {
        match error {
            Error::Input(text) => Verdict::Failed(text.clone()),
            other => Verdict::NotRun(other.to_string()),
        }
    }
}

fn row(check: impl Into<String>, verdict: Verdict) -> Row {
    Row {
        check: check.into(),
        verdict,
    }
}

/// What a job needs of a system. The model itself cannot leave its thread.
struct Subject {
    header: Header,
    bare_header: Header,
    marked_header: Header,
    measuring_code: String,
    questions: Vec<Question>,
    tracepoints: Vec<String>,
    formats: Vec<print_format::Event>,
}

/// What a job found. Each list is for each system, or is empty if the job did not look.
#[derive(Default)]
struct Finished {
    rows: Vec<Row>,
    target: Option<Target>,
    views: Vec<Result<Vec<Reply>, Error>>,
    macros: Vec<Result<macros::Expansions, Error>>,
    /// `None` where `macros` has an error.
    tables: Vec<Option<tables::Tables>>,
    layouts: Vec<Result<layout::Measured, Error>>,
}

/// Runs every check. `progress` is told of each job that runs as it ends, with the counts done and in all.
pub fn verify(
    tree: &Tree,
    systems: &[(&System, Origin)],
    options: &Options,
    progress: impl FnMut(&str, usize, usize),
) -> Report {
    let claims: Vec<_> = systems
        .iter()
        .map(|(system, _)| views::claims(system))
        .collect();
    let subject = |((system, origin), claims): (&(&System, Origin), &Vec<views::Claim>)| Subject {
        header: Header::new(system, origin),
        bare_header: Header::without_events(system),
        marked_header: macros::marked_header(system, origin),
        measuring_code: layout::measuring_code(system),
        questions: claims.iter().map(|claim| claim.question.clone()).collect(),
        tracepoints: tracepoints(system),
        formats: print_format::events(system, tree.target().unwrap_or(Target::X86_64)),
    };
    let mut subjects: Vec<Subject> = systems.iter().zip(&claims).map(subject).collect();
    let mut report = Report::default();
    if systems.iter().any(|(system, _)| system.extends()) {
        let result = extend(&mut subjects, tree, options);
        let verdict = result
            .as_ref()
            .map_or_else(Into::into, |()| Verdict::Passed);
        report
            .rows
            .push(row("fits the hand-written header", verdict));
        if result.is_err() {
            return report;
        }
    }
    for (config, done) in run(jobs::all(tree, &subjects, options), options.jobs, progress) {
        let target = done.target.unwrap_or(Target::X86_64);
        report.judge("views", &config, &done.views, |index, replies| {
            let mut found = views::judge(&claims[index], replies, target.word());
            if let Some(tables) = &done.tables[index] {
                found.extend(tables::judge(systems[index].0, tables));
            }
            found
        });
        report.judge(
            "no macro changes a name",
            &config,
            &done.macros,
            |index, found| macros::judge(systems[index].0, found),
        );
        report.rows.extend(done.rows);
        report.judge("layout", &config, &done.layouts, |index, measured| {
            layout::judge(systems[index].0, measured, target)
        });
    }
    report
}

/// Those that it writes.
fn tracepoints(system: &System) -> Vec<String> {
    let written = system.written();
    let events = system.classes.iter().flat_map(|it| written.events(it));
    let bare = system.bare.iter().map(|bare| &bare.name);
    let raw_c = system.prologue.iter().chain(&system.epilogue);
    let in_raw_c = raw_c.flat_map(|code| tracepoints_in(code));
    let names = events.map(|it| &it.name).chain(bare).cloned();
    names.chain(in_raw_c.map(|(_, name)| name.into())).collect()
}

/// Gives each system that extends a header its text, with what all the systems add to it.
fn extend(subjects: &mut [Subject], tree: &Tree, options: &Options) -> Result<(), Error> {
    let mut headers = HashMap::new();
    for Subject { header, .. } in &*subjects {
        let known = match headers.remove(&header.path) {
            None => Extended::find(header, tree, &options.folders)?,
            known => known,
        };
        if let Some(mut extended) = known {
            extended.text = extended.with(header)?.text;
            headers.insert(header.path.clone(), extended);
        }
    }
    for subject in subjects {
        if let Some(extended) = headers.get(&subject.header.path) {
            for header in [
                &mut subject.header,
                &mut subject.bare_header,
                &mut subject.marked_header,
            ] {
                *header = extended.with(header)?;
            }
        }
    }
    Ok(())
}

/// Gives the results in the order of the jobs.
fn run(
    jobs: Vec<(String, Work)>,
    threads: usize,
    mut progress: impl FnMut(&str, usize, usize),
) -> Vec<(String, Finished)> {
    let (mut finished, mut queue) = (Vec::new(), Vec::new());
    for (index, (name, work)) in jobs.into_iter().enumerate() {
        match work {
            Work::Run(job) => queue.push((index, name, job)),
            Work::Skipped(result) => finished.push((index, name, result)),
        }
    }
    let (total, queue) = (queue.len(), Mutex::new(queue.into_iter()));
    std::thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for sender in vec![sender; threads.clamp(1, total)] {
            let next = || queue.lock().ok()?.next();
            scope.spawn(move || {
                std::iter::from_fn(next)
                    .try_for_each(|(index, name, job)| sender.send((index, name, job())).ok())
            });
        }
        for (count, done) in (1..).zip(receiver) {
            progress(&done.1, count, total);
            finished.push(done);
        }
    });
    finished.sort_by_key(|(index, ..)| *index);
    finished
        .into_iter()
        .map(|(_, name, done)| (name, done))
        .collect()
}

impl Report {
    /// Adds the row of a check whose mismatches have places in the definitions.
    fn judge<T>(
        &mut self,
        check: &str,
        config: &str,
        found: &[Result<T, Error>],
        mismatches: impl Fn(usize, &T) -> Vec<Diagnostic>,
    ) {
        let verdicts = found.iter().enumerate().map(|(index, found)| match found {
            Ok(found) => self.add_mismatches(index, mismatches(index, found), config),
            Err(error) => error.into(),
        });
        let verdict = Verdict::worst(verdicts);
        if !found.is_empty() {
            self.rows.push(row(format!("{check}, {config}"), verdict));
        }
    }

    /// A view that is wrong everywhere is reported once.
    fn add_mismatches(&mut self, system: usize, found: Vec<Diagnostic>, config: &str) -> Verdict {
        let verdict = if found.is_empty() {
            Verdict::Passed
        } else {
            Verdict::Failed(String::new())
        };
        for mut mismatch in found {
            let is_same = |(_, known): &(usize, Diagnostic)| {
                let (a, b) = (known.place.start, mismatch.place.start);
                known.rule == mismatch.rule && a.start() == b.start() && a.join(b).is_some()
            };
            if !self.mismatches.iter().any(is_same) {
                mismatch.message += &format!(" ({config})");
                self.mismatches.push((system, mismatch));
            }
        }
        verdict
    }
}
