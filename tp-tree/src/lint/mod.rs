// SPDX-License-Identifier: MIT OR Apache-2.0
//! `tpgen check HEADER.h`: the mistakes in a hand-written header. Those that a definition can make
//! too are judged by [`tp_codegen::rules`].

mod conversions;
mod fix;
mod print;
mod probe;
mod records;
mod signature;
mod tables;
mod wording;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tp_codegen::rules::Mistake;
use tp_codegen::{Linux, Rule};

use crate::c::{Answer, CType};
use crate::handwritten::{Field, Found, Handwritten, Tracepoint, Unread};
use crate::{Error, Tree};

#[doc(hidden)]
pub use crate::handwritten::instances::{is_trace_header, trace_headers, Instances};
#[doc(hidden)]
pub use records::{Record, RecordEvent, RecordField, Records};

const FIELDS: &str = "TP_STRUCT__entry";
const ASSIGN: &str = "TP_fast_assign";
const PRINT: &str = "TP_printk";

/// A mistake in a header.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// Its kind.
    #[serde(serialize_with = "rule_name", deserialize_with = "named_rule")]
    pub rule: Rule,
    /// Its line, from 1.
    pub line: usize,
    /// What is wrong.
    pub message: String,
    /// What to write instead.
    pub help: String,
    /// How sure it is.
    pub level: Level,
    /// The constants that it asks to have exported.
    unexported: Vec<String>,
}

impl Finding {
    fn new(rule: Rule, level: Level, line: usize, message: String, help: &str) -> Finding {
        Finding {
            rule,
            line,
            message,
            help: help.into(),
            level,
            unexported: Vec::new(),
        }
    }

    /// Without the constants that `old` lacks the export of too, or `None` if it has no others. It
    /// is internal to tpgen.
    #[doc(hidden)]
    pub fn beyond(mut self, old: &[Linted]) -> Option<Finding> {
        if !self.unexported.is_empty() {
            let known = old
                .iter()
                .flat_map(|it| &it.findings)
                .flat_map(|it| &it.unexported);
            let known = HashSet::<&String>::from_iter(known);
            self.unexported.retain(|name| !known.contains(name));
            self.message = print::lacks_values(&self.unexported)?;
        }
        Some(self)
    }
}

/// How sure a [`Finding`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Level {
    /// The header goes wrong.
    Error,
    /// It goes wrong unless its callers keep to something that it does not show.
    Warning,
    /// A matter of taste. [`lint`] leaves these out.
    Taste,
}

fn rule_name<S: Serializer>(rule: &Rule, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(rule.name())
}

fn named_rule<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Rule, D::Error> {
    let name = String::deserialize(deserializer)?;
    let found = Rule::ALL.iter().find(|rule| rule.name() == name);
    found.copied().ok_or_else(|| serde::de::Error::custom(name))
}

/// What [`lint`] gives.
#[derive(Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Linted {
    /// Where the header was found.
    pub file: PathBuf,
    /// Its text.
    pub text: String,
    /// In the order of their lines.
    pub findings: Vec<Finding>,
    /// Its text with the mechanical findings mended, if it has any.
    pub fixed: Option<String>,
    /// Its events, as the tree's target lays them out. It is internal to tpgen.
    #[doc(hidden)]
    pub records: Records,
    /// Why not all of it was read, if not. It is internal to tpgen.
    #[doc(hidden)]
    pub obstacle: Option<Finding>,
}

/// Checks `header`. `within` is the C file that has its types, if it does not include them and is
/// not instantiated yet.
pub fn lint(header: &Path, within: Option<&Path>, tree: &Tree) -> Result<Linted, Error> {
    let request = Request {
        header: header.into(),
        within: within.map(PathBuf::from),
        ..Request::default()
    };
    let mut linted =
        examine(&request, tree)?.ok_or_else(|| Error::Missing("it is not built".into()))?;
    linted
        .findings
        .retain(|finding| finding.level != Level::Taste);
    Ok(linted)
}

/// Whether the configuration builds one of the `instances` of `header`. It is internal to tpgen.
#[doc(hidden)]
pub fn is_built(header: &Path, instances: &[PathBuf], tree: &Tree) -> Result<bool, Error> {
    let (built, _) = Found::new(header, tree)?.instances(Some(instances))?;
    Ok(!built.is_empty())
}

/// One header to examine. It is internal to tpgen.
#[doc(hidden)]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Request {
    /// From here, or from the top of the tree.
    pub header: PathBuf,
    /// `--within`
    pub within: Option<PathBuf>,
    /// The C files that instantiate it, if they have been looked for.
    pub instances: Option<Vec<PathBuf>>,
    /// Whether to pass it over if the configuration builds none of those.
    pub only_if_built: bool,
}

/// As [`lint`], with matters of taste. It is internal to tpgen.
#[doc(hidden)]
pub fn examine(request: &Request, tree: &Tree) -> Result<Option<Linted>, Error> {
    let found = Found::new(&request.header, tree)?;
    let mut header = match &request.within {
        Some(within) => found.read_within(within)?,
        None => match found.instances(request.instances.as_deref())? {
            (built, _) if built.is_empty() && request.only_if_built => return Ok(None),
            (built, others) => found.read_in(&[built, others].concat())?,
        },
    };
    let mut found = Gathered::default();
    let taken = signature::events_of_the_tree(&header, tree);
    let probes = probe::Probes::of(&header, tree.linux);
    for (index, tracepoint) in header.tracepoints.iter().enumerate() {
        let mut linter = Linter {
            header: &header,
            tracepoint,
            linux: tree.linux,
            found: &mut found,
        };
        linter.signature(&taken);
        if !tracepoint.is_foreign {
            linter.probe(&probes, index);
        }
        linter.formats();
    }
    // A rule says it better than the errors from inside the kernel's macros.
    if let Some(fault) = header.fault.take().filter(|_| !found.stops_the_compiler) {
        return Err(fault);
    }
    for Unread { line, why, .. } in &header.unread {
        let message = format!("this was not checked, because {why}");
        let finding = Finding::new(
            Rule::Syntax,
            Level::Warning,
            *line,
            message,
            "read it yourself",
        );
        found.obstacle.get_or_insert(finding.clone());
        found.findings.push(finding);
    }
    found.findings.sort_by_key(|finding| finding.line);
    Ok(Some(Linted {
        fixed: fix::fixed(&header, &found.unexported),
        records: Records::of(&header, tree.linux),
        obstacle: found.obstacle,
        file: header.file,
        text: header.text.source,
        findings: found.findings,
    }))
}

#[derive(Default)]
struct Gathered {
    findings: Vec<Finding>,
    /// Each enum constant that needs a `TRACE_DEFINE_ENUM`, with the first chunk that prints it.
    unexported: Vec<(String, usize)>,
    /// Whether a finding is one that the header cannot compile with.
    stops_the_compiler: bool,
    /// The first such finding, which is the first that is reported once that is set.
    obstacle: Option<Finding>,
}

struct Linter<'a> {
    header: &'a Handwritten,
    tracepoint: &'a Tracepoint,
    linux: Linux,
    found: &'a mut Gathered,
}

/// Where a finding goes: the first of these tokens after the word that starts a section.
type At<'a> = (&'a str, &'a [&'a str]);

impl<'a> Linter<'a> {
    fn answer(&self, expression: impl ToString) -> Option<&'a Answer> {
        self.header.facts.of(self.tracepoint, expression)
    }

    fn constant(&self, expression: impl ToString) -> Option<i128> {
        self.answer(expression)?.value
    }

    /// The type of a field that is not dynamic.
    fn type_of(&self, field: &str) -> Option<&'a CType> {
        Some(&self.answer(format!("__entry->{field}"))?.ty)
    }

    fn element_of(&self, field: &Field) -> Option<&'a CType> {
        self.header.facts.type_named(self.tracepoint, &field.c_type)
    }

    fn is_param(&self, name: &str) -> bool {
        self.tracepoint
            .params
            .iter()
            .any(|param| param.name == name)
    }

    /// The chunks of the record and of its events.
    fn chunks(&self) -> impl Iterator<Item = usize> + 'a {
        let events = self.tracepoint.events.iter();
        self.tracepoint
            .chunk
            .into_iter()
            .chain(events.filter_map(|event| event.chunk))
    }

    fn report(&mut self, rule: Rule, at: At, message: impl ToString, help: &str) {
        let level = if rule.is_error() {
            Level::Error
        } else {
            Level::Warning
        };
        self.report_as(level, rule, at, message, help);
    }

    /// For a rule that definitions have too.
    fn report_shared<K>(&mut self, level: Level, mistake: Mistake<K>, at: At, help: &str) {
        self.report_as(level, mistake.rule, at, mistake.message, help);
    }

    /// It goes as near `at` as the text allows.
    fn report_as(
        &mut self,
        level: Level,
        rule: Rule,
        (section, tokens): At,
        message: impl ToString,
        help: &str,
    ) {
        let chunks = Vec::from_iter(self.chunks().map(|index| &self.header.text.chunks[index]));
        let line = [tokens, &[section]].iter().find_map(|tokens| {
            chunks
                .iter()
                .find_map(|chunk| chunk.line_of(section, tokens))
        });
        let line = line
            .or(chunks.first().map(|chunk| *chunk.lines.start()))
            .unwrap_or(1);
        let message = message.to_string();
        // A shared table or a wrapper macro would bring its one mistake to each event.
        let has_own_table = chunks
            .iter()
            .any(|chunk| chunk.line_of(PRINT, &["{"]).is_some());
        let is_shared = rule == Rule::EnumValue && !(has_own_table && tokens == [PRINT]);
        let mut known = self.found.findings.iter();
        if !(is_shared && known.any(|it| it.message == message)) {
            self.report_at(line, level, rule, message, help);
        }
    }

    fn report_at(&mut self, line: usize, level: Level, rule: Rule, message: String, help: &str) {
        let finding = Finding::new(rule, level, line, message, help);
        if self.found.stops_the_compiler {
            self.found.obstacle.get_or_insert(finding.clone());
        }
        let is_same = |it: &Finding| it.line == line && it.message == finding.message;
        if !self.found.findings.iter().any(is_same) {
            self.found.findings.push(finding);
        }
    }
}
