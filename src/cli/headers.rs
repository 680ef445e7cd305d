// SPDX-License-Identifier: MIT OR Apache-2.0
//! Reading many hand-written headers at once. libclang's bindings allow one reader in a process,
//! so each header gets a process of its own.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};

use indicatif::{ProgressBar, ProgressStyle};
use serde::{Deserialize, Serialize};
use tp_tree::lint::{examine, trace_headers, Instances, Level, Linted, Request};
use tp_tree::Tree;
use tpgen::{Error, Message, Source};

use super::{print_json, Outcome};

/// With no terminal to draw a bar on, a line says how far it is after each so many headers.
const STRIDE: usize = 25;

/// Read one header for another tpgen process
#[derive(clap::Args)]
pub struct Worker {
    job: String,
}

#[derive(Serialize, Deserialize)]
struct Job {
    request: Request,
    build: PathBuf,
    source: PathBuf,
}

/// A header that the configuration does not build gives `None`.
pub type Read = Result<Option<Linted>, Error>;
/// The same between processes: an error is its text, and whether the input is at fault.
type Sent = Result<Option<Linted>, (String, bool)>;

impl Worker {
    pub fn run(self) -> Outcome {
        super::interrupt::put_off()?;
        let job: Job =
            serde_json::from_str(&self.job).map_err(|cause| Error::Usage(cause.to_string()))?;
        let read = examine(
            &job.request,
            &Tree::open(&job.build)?.with_source(&job.source),
        );
        let sent: Sent =
            read.map_err(|cause| (cause.to_string(), matches!(cause, tp_tree::Error::Input(_))));
        print_json([sent]).map(|()| ExitCode::SUCCESS)
    }
}

fn in_a_worker(request: &Request, tree: &Tree) -> Read {
    let job = Job {
        request: request.clone(),
        build: tree.build.clone(),
        source: tree.source.clone(),
    };
    let header = request.header.display();
    let job =
        serde_json::to_string(&job).map_err(|cause| Error::Usage(format!("{header}: {cause}")))?;
    let program = std::env::current_exe().map_err(Error::io("tpgen"))?;
    let output = Command::new(&program)
        .args(["read-header", &job])
        .stdin(Stdio::null())
        .output();
    let output = output.map_err(Error::io(program))?;
    match serde_json::from_slice::<Sent>(&output.stdout) {
        Ok(Ok(linted)) => Ok(linted),
        Ok(Err((cause, true))) => Err(Error::Input(cause)),
        Ok(Err((cause, false))) => Err(Error::Usage(format!("{header}: {cause}"))),
        Err(_) => Err(Error::Usage(format!(
            "{header}: its reader ended with {}\n{}",
            output.status,
            String::from_utf8_lossy(&output.stderr)
        ))),
    }
}

/// The results in the order of `requests`.
pub fn read_all(requests: &[(Request, &Tree)], jobs: Option<usize>) -> Vec<Read> {
    if let [(only, tree)] = requests {
        return vec![examine(only, tree).map_err(Error::from)];
    }
    let style = ProgressStyle::with_template("[{pos}/{len}] {wide_msg}");
    let bar = ProgressBar::new(requests.len() as u64).with_style(style.expect("a valid template"));
    let (next, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let work = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::SeqCst));
        let wanted = indices.take_while(|_| !tp_tree::interrupted().load(Ordering::SeqCst));
        let results = wanted.map_while(|index| {
            let (request, tree) = requests.get(index)?;
            bar.set_message(request.header.display().to_string());
            let read = in_a_worker(request, tree);
            let count = 1 + done.fetch_add(1, Ordering::SeqCst);
            bar.inc(1);
            if count % STRIDE == 0 && !std::io::stderr().is_terminal() {
                super::note(format!("[{count}/{}]", requests.len()));
            }
            // `Error` has spans, which cannot leave their thread.
            Some((
                index,
                read.map_err(|cause| (cause.to_string(), cause.exit_status())),
            ))
        });
        Vec::from_iter(results)
    };
    let jobs = jobs.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
    let mut results: Vec<_> = std::thread::scope(|scope| {
        let threads =
            Vec::from_iter((0..jobs.clamp(1, requests.len().max(1))).map(|_| scope.spawn(work)));
        threads
            .into_iter()
            .flat_map(|thread| thread.join().unwrap_or_default())
            .collect()
    });
    bar.finish_and_clear();
    results.sort_by_key(|(index, _)| *index);
    let error = |(text, status)| {
        if status == 1 {
            Error::Input(text)
        } else {
            Error::Usage(text)
        }
    };
    results
        .into_iter()
        .map(|(_, read)| read.map_err(error))
        .collect()
}

pub fn is_header(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "h")
}

/// One header that the user has named, which must be read whole.
pub fn read_one(header: &Path, tree: &Tree) -> Result<Linted, Error> {
    let linted = tp_tree::lint::lint(header, None, tree)?;
    match &linted.obstacle {
        Some(first) => Err(Error::Input(format!(
            "{}:{}: {}; `tpgen check` has the rest",
            header.display(),
            first.line,
            first.message
        ))),
        None => Ok(linted),
    }
}

pub fn needs_a_kernel(header: &Path) -> Error {
    Error::Usage(format!("{}: a C header needs --kernel", header.display()))
}

/// A request for each trace header in or below `folder`. In the kernel's source, those that the
/// configuration does not build are passed over.
pub fn requests_below(folder: &Path, tree: &Tree) -> Result<Vec<Request>, Error> {
    let real = folder.canonicalize().map_err(Error::io(folder))?;
    let (headers, is_in_tree) = (trace_headers(folder)?, real.starts_with(&tree.source));
    let instances = match headers.len() {
        0 => Instances::default(),
        _ => Instances::below(if is_in_tree { &tree.source } else { &real }, tree)?,
    };
    let request = |header: PathBuf| Request {
        instances: Some(instances.of(&header.canonicalize().unwrap_or_default())),
        only_if_built: is_in_tree,
        within: None,
        header,
    };
    Ok(headers.into_iter().map(request).collect())
}

/// Its findings, under the name that the user knows it by.
pub fn messages(named: &Path, linted: &Linted, is_pedantic: bool) -> Vec<Message> {
    let source = Source::new(named, &linted.text);
    let findings = linted
        .findings
        .iter()
        .filter(|finding| is_pedantic || finding.level != Level::Taste);
    findings
        .map(|finding| Message::in_header(finding.clone(), &source))
        .collect()
}
