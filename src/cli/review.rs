// SPDX-License-Identifier: MIT OR Apache-2.0
//! `tpgen review`

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use tp_tree::lint::{is_trace_header, Instances, Linted, Request};
use tp_tree::Tree;
use tpgen::abi::{Abi, Change, ChangeKind};
use tpgen::{Definitions, Error, Linux, Message, Source};

use super::revision::{Repository, Revision};
use super::{complain, headers, print, print_json, show, warn, Kernel, Outcome};

/// Report the findings that a patch brings, and what it changes for consumers
#[derive(clap::Args)]
#[command(after_help = "\
It reads the git repository around this folder, or else that of the tree, and changes nothing in it.

Examples:
  tpgen review --kernel ~/linux-build
  tpgen review origin/master.. --kernel ~/linux-build --short")]
pub struct Review {
    /// A commit, or A..B [default: the working changes]
    range: Option<String>,

    #[command(flatten)]
    kernel: Kernel,

    /// Also report the findings that are most often harmless
    #[arg(long)]
    pedantic: bool,

    /// Count a change of a tracepoint's arguments as a break
    #[arg(long)]
    prototypes: bool,

    /// Print each finding and change as one `file:line:` line, for editors
    #[arg(long, conflicts_with = "json")]
    short: bool,

    /// Print each as a line of JSON
    #[arg(long)]
    json: bool,
}

/// The patch's trace headers and definitions, before it or after it.
#[derive(Default)]
struct Side {
    messages: Vec<Message>,
    headers: Vec<Linted>,
    definitions: Option<Definitions>,
    /// Why each file that could not be read could not.
    faults: Vec<String>,
    /// The headers among those.
    unread: Vec<PathBuf>,
    /// The file and the line of each `system/event`.
    places: HashMap<String, (PathBuf, usize)>,
}

/// The changed files that matter, by their paths in the repository.
struct Patch<'a> {
    repository: &'a Repository,
    headers: BTreeSet<PathBuf>,
    definitions: BTreeSet<PathBuf>,
}

impl Review {
    pub fn run(self, linux: Option<Linux>) -> Outcome {
        let tree = self.kernel.open()?;
        let repository = Repository::around(Path::new("."))
            .or_else(|cause| Repository::around(&tree.source).map_err(|_| cause))?;
        let revisions = repository.sides(self.range.as_deref())?;
        let (patch, linux) = (
            Patch::new(&repository, &revisions)?,
            linux.unwrap_or(tree.linux),
        );
        let sides = || {
            let old = patch.side(&revisions[0], &tree, linux, self.pedantic, &[])?;
            let new = patch.side(&revisions[1], &tree, linux, self.pedantic, &old.headers)?;
            Ok::<_, Error>((old, new))
        };
        let sides = sides();
        super::interrupt::take_effect();
        let (old, mut new) = sides?;

        for path in &old.unread {
            let text = repository.read(&revisions[0], path).unwrap_or_default();
            drop_unchanged(&mut new.messages, path, &String::from_utf8_lossy(&text));
        }
        let is_gone = |path: &Path| repository.read(&revisions[1], path).is_none();
        drop_known(&mut new.messages, &old.messages, is_gone);
        let mut changes = match old.abi(&tree, linux).zip(new.abi(&tree, linux)) {
            Some((before, after)) => before.changes(&after, None)?,
            None => Vec::new(),
        };
        changes
            .iter_mut()
            .for_each(|it| it.breaks |= self.prototypes && it.change == ChangeKind::Prototype);
        if !old.is_read() {
            warn(
                format!(
                    "the events could not be read before the patch, so they are not compared\n{}",
                    old.faults.join("\n")
                )
                .trim_end(),
            );
        }
        new.faults.iter().for_each(complain);
        self.report(&new.messages, &changes, |change| {
            new.places
                .get(&change.event)
                .or(old.places.get(&change.event))
                .cloned()
                .unwrap_or_default()
        })?;
        let fails = !new.faults.is_empty()
            || new.messages.iter().any(|it| it.is_error)
            || changes.iter().any(|it| it.breaks);
        Ok(ExitCode::from(u8::from(fails)))
    }

    fn report(
        &self,
        messages: &[Message],
        changes: &[Change],
        place: impl Fn(&Change) -> (PathBuf, usize),
    ) -> Result<(), Error> {
        if self.json {
            let placed = |change: &Change| {
                let (mut object, (file, line)) = (serde_json::json!(change), place(change));
                (object["file"], object["line"]) = (file.to_string_lossy().into(), line.into());
                object
            };
            return print_json(
                messages
                    .iter()
                    .map(Message::to_json)
                    .chain(changes.iter().map(placed)),
            );
        }
        if self.short {
            let finding = |message: &Message| {
                let (level, line) = (
                    if message.is_error { "error" } else { "warning" },
                    &message.to_json()["line"],
                );
                format!(
                    "{}:{line}: {level}: {} [{}]\n",
                    message.source.path.display(),
                    message.text,
                    message.rule
                )
            };
            let change = |change: &Change| {
                let ((file, line), text) = (place(change), change.to_string());
                let text = text
                    .split_once(' ')
                    .map_or("", |(_, rest)| rest.trim_start());
                format!(
                    "{}:{line}: {}: {text} [abi]\n",
                    file.display(),
                    if change.breaks { "error" } else { "note" }
                )
            };
            return print(String::from_iter(
                messages
                    .iter()
                    .map(finding)
                    .chain(changes.iter().map(change)),
            ));
        }
        show(messages);
        match (messages, changes) {
            ([], []) => print("no new findings, and no changes for consumers\n"),
            _ => print(String::from_iter(
                changes.iter().map(|change| format!("{change}\n")),
            )),
        }
    }
}

/// Takes out one message for each old one like it, first where the patch leaves its line as it was.
/// A file that is gone may have been renamed, so its messages match in any file.
fn drop_known(new: &mut Vec<Message>, old: &[Message], is_gone: impl Fn(&Path) -> bool) {
    let files = BTreeSet::from_iter(old.iter().map(|it| &it.source.path));
    let gone = Vec::from_iter(files.into_iter().filter(|it| is_gone(it)));
    let line = |message: &Message| message.source.text[message.range.clone()].to_owned();
    let mut left = Vec::from_iter(old);
    for on_the_same_line in [true, false] {
        new.retain(|message| {
            let is_alike = |known: &&Message| {
                (known.rule, &known.text) == (message.rule, &message.text)
                    && (known.source.path == message.source.path
                        || gone.contains(&&known.source.path))
                    && (!on_the_same_line || line(known) == line(message))
            };
            left.iter()
                .position(is_alike)
                .map(|at| left.remove(at))
                .is_none()
        });
    }
}

/// Where a header's old findings are not known, only those on the patch's own lines count.
fn drop_unchanged(new: &mut Vec<Message>, path: &Path, old: &str) {
    let old = BTreeSet::from_iter(old.lines().map(str::trim));
    new.retain(|it| {
        it.source.path != path || !old.contains(it.source.text[it.range.clone()].trim())
    });
}

impl Side {
    fn add_header(&mut self, path: &Path, mut linted: Linted, is_pedantic: bool, old: &[Linted]) {
        let findings = std::mem::take(&mut linted.findings).into_iter();
        linted.findings = findings.filter_map(|it| it.beyond(old)).collect();
        self.messages
            .extend(headers::messages(path, &linted, is_pedantic));
        for event in linted
            .records
            .records
            .iter()
            .flat_map(|record| &record.events)
        {
            self.places.insert(
                format!("{}/{}", linted.records.system, event.name),
                (path.into(), event.line),
            );
        }
        self.headers.push(linted);
    }

    fn is_read(&self) -> bool {
        self.faults.is_empty()
            && self.definitions.is_some()
            && self.headers.iter().all(|header| header.obstacle.is_none())
    }

    fn abi(&self, tree: &Tree, linux: Linux) -> Option<Abi> {
        let defined =
            Abi::of_definitions(self.definitions.as_ref().filter(|_| self.is_read())?, linux);
        Some(match self.headers.is_empty() {
            true => defined,
            false => Abi::with_headers(
                Some(defined),
                self.headers.iter().map(|it| &it.records),
                tree,
            ),
        })
    }
}

impl<'a> Patch<'a> {
    fn new(repository: &'a Repository, revisions: &[Revision; 2]) -> Result<Patch<'a>, Error> {
        let (mut headers, mut definitions) = (BTreeSet::new(), BTreeSet::new());
        for path in repository.changed(revisions.each_ref())? {
            let (list, is_wanted): (_, fn(&str) -> bool) =
                match path.extension().and_then(|end| end.to_str()) {
                    Some("h") => (&mut headers, is_trace_header),
                    Some("rs") => (&mut definitions, |text| {
                        text.contains("trace_system") || text.contains("trace_shared")
                    }),
                    _ => continue,
                };
            let [old, new] = revisions
                .each_ref()
                .map(|revision| repository.read(revision, &path));
            if old != new
                && old
                    .iter()
                    .chain(&new)
                    .any(|text| is_wanted(&String::from_utf8_lossy(text)))
            {
                list.insert(path);
            }
        }
        Ok(Patch {
            repository,
            headers,
            definitions,
        })
    }

    fn side(
        &self,
        revision: &Revision,
        tree: &Tree,
        linux: Linux,
        is_pedantic: bool,
        old: &[Linted],
    ) -> Result<Side, Error> {
        let mut side = Side::default();
        self.add_definitions(revision, linux, &mut side)?;
        let is_there = |path: &&PathBuf| {
            self.repository
                .read(revision, path)
                .is_some_and(|text| is_trace_header(&String::from_utf8_lossy(&text)))
        };
        let paths = Vec::from_iter(self.headers.iter().filter(is_there));
        if paths.is_empty() {
            return Ok(side);
        }
        // Each instance gets a real folder, so that its quoted includes are the revision's.
        let top = &self.repository.top;
        let is_kernel = top.join("include/trace/define_trace.h").exists();
        let working = if is_kernel {
            tree.with_source(top)
        } else {
            tree.clone()
        };
        let mut wanted = self.headers.clone();
        for path in &paths {
            let instances = Instances::near(&top.join(path), &working)?;
            wanted.extend(
                instances
                    .iter()
                    .filter_map(|file| Some(file.strip_prefix(top).ok()?.to_owned())),
            );
        }
        let overlay = self.repository.overlay(revision, &wanted)?;
        let root = overlay
            .path()
            .canonicalize()
            .map_err(Error::io(overlay.path()))?;
        let tree = if is_kernel {
            tree.with_source(&root)
        } else {
            tree.clone()
        };
        let request = |path: &&PathBuf| {
            (
                Request {
                    header: root.join(path),
                    ..Request::default()
                },
                &tree,
            )
        };
        for (path, read) in paths.iter().zip(headers::read_all(
            &Vec::from_iter(paths.iter().map(request)),
            None,
        )) {
            match read {
                Ok(linted) => linted
                    .into_iter()
                    .for_each(|linted| side.add_header(path, linted, is_pedantic, old)),
                Err(Error::Input(why)) => {
                    side.faults
                        .push(why.replace(&format!("{}/", root.display()), ""));
                    side.unread.push(path.into());
                }
                Err(other) => return Err(other),
            }
        }
        Ok(side)
    }

    fn add_definitions(
        &self,
        revision: &Revision,
        linux: Linux,
        side: &mut Side,
    ) -> Result<(), Error> {
        let source = |path: &PathBuf| {
            Some(Source::new(
                path,
                &String::from_utf8_lossy(&self.repository.read(revision, path)?),
            ))
        };
        let mut sources = Vec::from_iter(self.definitions.iter().filter_map(source));
        // A shared module and its users are checked together, whichever of them the patch changes.
        if sources.iter().any(|source| source.text.contains("shared")) {
            let others = self
                .repository
                .mentioning(revision, &["trace_shared", "#[shared]"]);
            sources.extend(others.difference(&self.definitions).filter_map(source));
        }
        match Definitions::from_sources(sources, linux) {
            Ok(definitions) => {
                for defined in &definitions.systems {
                    let (system, path) = (&defined.system, &defined.source.path);
                    let events = system.events().map(|(_, event)| (&event.name, event.place));
                    let all = events.chain(system.bare.iter().map(|bare| (&bare.name, bare.place)));
                    side.places.extend(all.map(|(name, place)| {
                        (
                            format!("{}/{name}", system.name),
                            (path.clone(), place.start.start().line),
                        )
                    }));
                }
                side.messages.clone_from(&definitions.warnings);
                side.definitions = Some(definitions);
            }
            Err(Error::Definitions(messages)) => side.messages = messages,
            Err(other) => return Err(other),
        }
        Ok(())
    }
}
