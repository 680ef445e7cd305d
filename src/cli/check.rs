// SPDX-License-Identifier: MIT OR Apache-2.0
//! `tpgen check`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use tp_tree::lint::{Linted, Request};
use tp_tree::Tree;
use tpgen::generate::{self, Output, Overwrite};
use tpgen::{Definitions, Error, Linux, Message, Source};

use super::headers::{self, is_header, Read};
use super::{complain, note, print, print_json, show, Defs, Outcome};

/// Report the mistakes in definitions, or in hand-written headers
#[derive(clap::Args)]
#[command(after_help = "\
Definitions need no kernel. A header (*.h) needs --kernel, and with that a folder stands for its \
trace headers too.

Examples:
  tpgen check my_events.rs
  tpgen check drivers/gpu/drm/my_gpu --linux 6.1 --json
  tpgen check include/trace/events/block.h --kernel ~/linux-build
  tpgen check drivers/infiniband --kernel ~/linux-build --fix --dry-run")]
pub struct Check {
    #[command(flatten)]
    defs: Defs,

    /// The tree that headers compile against
    #[arg(long, value_name = "TREE")]
    kernel: Option<PathBuf>,

    /// The C file that has a header's types, if no file instantiates the header yet
    #[arg(long, value_name = "FILE.c", requires = "kernel")]
    within: Option<PathBuf>,

    /// Also report the findings in headers that are most often harmless
    #[arg(long)]
    pedantic: bool,

    /// Mend the mechanical findings in headers, and report the rest
    #[arg(long, requires = "kernel")]
    fix: bool,

    /// Print what --fix would change as a diff, and write nothing
    #[arg(long, requires = "fix", conflicts_with = "json")]
    dry_run: bool,

    /// How many headers are read at once [default: the number of CPUs]
    #[arg(long, short)]
    jobs: Option<usize>,

    /// Print each diagnostic as a line of JSON on standard output
    #[arg(long)]
    json: bool,
}

impl Check {
    pub fn run(self, linux: Option<Linux>) -> Outcome {
        let tree = self.kernel.as_deref().map(super::open_tree).transpose()?;
        let (requests, defs) = self.sorted(tree.as_ref())?;
        let linux = linux.or(tree.as_ref().map(|tree| tree.linux));
        let mut messages = match Definitions::load(&defs, linux.unwrap_or(Linux::NEWEST)) {
            Ok(definitions) => definitions.warnings,
            Err(Error::Definitions(messages)) => messages,
            Err(other) => return Err(other),
        };
        let mut status = 0;
        if let Some(tree) = &tree {
            let reads = self.read(&requests, tree)?;
            status = self.gather(&requests, reads, &mut messages)?;
        }
        let has_error = messages.iter().any(|message| message.is_error);
        match (self.json, has_error && status < 2) {
            (true, _) => print_json(messages.iter().map(Message::to_json))?,
            (false, true) => return Err(Error::Definitions(messages)),
            (false, false) => show(&messages),
        }
        Ok(ExitCode::from(status.max(has_error.into())))
    }

    /// The headers, and the arguments that are definitions.
    fn sorted(&self, tree: Option<&Tree>) -> Result<(Vec<Request>, Vec<&PathBuf>), Error> {
        let (mut requests, mut defs) = (Vec::new(), Vec::new());
        for path in &self.defs.defs {
            match tree {
                None if is_header(path) => return Err(headers::needs_a_kernel(path)),
                Some(_) if is_header(path) => requests.push(Request {
                    header: path.clone(),
                    within: self.within.clone(),
                    ..Request::default()
                }),
                Some(tree)
                    if path.is_dir() || !path.exists() && tree.source.join(path).is_dir() =>
                {
                    let folder = if path.is_dir() {
                        path.clone()
                    } else {
                        tree.source.join(path)
                    };
                    let found = headers::requests_below(&folder, tree)?;
                    defs.extend(
                        (found.is_empty() || path.is_dir() && !Source::find(path)?.is_empty())
                            .then_some(path),
                    );
                    requests.extend(found);
                }
                _ => defs.push(path),
            }
        }
        Ok((requests, defs))
    }

    /// With `--fix`, as they are after it.
    fn read(&self, requests: &[Request], tree: &Tree) -> Result<Vec<Read>, Error> {
        let read = |indices: &[usize]| {
            let jobs = indices.iter().map(|index| (requests[*index].clone(), tree));
            headers::read_all(&Vec::from_iter(jobs), self.jobs)
        };
        let mut reads = read(&Vec::from_iter(0..requests.len()));
        super::interrupt::take_effect();
        if !self.fix {
            return Ok(reads);
        }
        let (mut indices, mut outputs) = (Vec::new(), Vec::new());
        for (index, linted) in reads
            .iter()
            .enumerate()
            .filter_map(|(index, read)| Some((index, read.as_ref().ok()?.as_ref()?)))
        {
            if let Some(text) = &linted.fixed {
                let output = fixed(linted, text)?;
                outputs.extend((!outputs.contains(&output)).then_some(output));
                indices.push(index);
            }
        }
        if self.dry_run {
            let here = std::env::current_dir().map_err(Error::io("."))?;
            let diff = generate::diff(&outputs, Path::new("/"))?;
            print(as_a_patch(&diff, [&here, &tree.source]))?;
            return Ok(reads);
        }
        for path in generate::write(&outputs, Path::new("/"), Overwrite::Any)? {
            note(format!("fixed {}", path.display()));
        }
        indices
            .iter()
            .zip(read(&indices))
            .for_each(|(index, again)| reads[*index] = again);
        Ok(reads)
    }

    /// Adds the findings to `messages`. Gives the exit status that the unread headers call for.
    fn gather(
        &self,
        requests: &[Request],
        reads: Vec<Read>,
        messages: &mut Vec<Message>,
    ) -> Result<u8, Error> {
        let (mut status, [mut whole, mut partly, mut failed, mut unbuilt]) = (0, [0; 4]);
        for (request, read) in requests.iter().zip(reads) {
            match read {
                Ok(Some(linted)) => {
                    let named = if request.header.exists() {
                        &request.header
                    } else {
                        &linted.file
                    };
                    messages.extend(headers::messages(named, &linted, self.pedantic));
                    *if linted.obstacle.is_none() {
                        &mut whole
                    } else {
                        &mut partly
                    } += 1;
                }
                Ok(None) => unbuilt += 1,
                Err(error) if requests.len() == 1 => return Err(error),
                Err(error) => {
                    (status, failed) = (status.max(error.exit_status()), failed + 1);
                    complain(error);
                }
            }
        }
        if requests.len() > 1 || unbuilt > 0 {
            note(format!("Of {} headers, {whole} were read, {partly} in part and {failed} not at all. This configuration does not build {unbuilt}.", requests.len()));
        }
        Ok(status)
    }
}

/// The mended file, with the line ends that it has, at its path from the root.
fn fixed(linted: &Linted, text: &str) -> Result<Output, Error> {
    Ok(Output {
        path: linted.file.strip_prefix("/").unwrap_or(&linted.file).into(),
        text: Source::new(&linted.file, &linted.text).as_saved(text)?,
    })
}

/// With the names that `git apply` and `patch -p1` take in the last of `tops` that has the file.
fn as_a_patch(diff: &str, tops: [&Path; 2]) -> String {
    let renamed = |line: &str, mark: &str, side: &str| {
        let path = Path::new(line.strip_prefix(mark)?.trim_end())
            .canonicalize()
            .ok()?;
        let below = tops
            .iter()
            .rev()
            .find_map(|top| path.strip_prefix(top).ok())?;
        Some(format!("{mark}{side}/{}\n", below.display()))
    };
    let line = |line: &str| {
        renamed(line, "--- ", "a")
            .or_else(|| renamed(line, "+++ ", "b"))
            .unwrap_or(line.into())
    };
    diff.split_inclusive('\n').map(line).collect()
}
