// SPDX-License-Identifier: MIT OR Apache-2.0
//! A hand-written trace header, as the preprocessor and the compiler see it. `import` and `lint`
//! both start from this.

mod events;
mod expand;
mod facts;
mod functions;
pub(crate) mod instances;
mod printk;
pub(crate) mod table_macros;

use std::fs;
use std::path::{Path, PathBuf};

pub(crate) use events::{field_of, mentions, Event, Field, Param, Storage, Tracepoint, Unread};
pub(crate) use expand::trace_macros;
pub(crate) use facts::Facts;
pub(crate) use functions::key_of;
use instances::Instances;
pub(crate) use printk::{
    print_formats, Conversion, Piece, Printk, Table, NO_ARGUMENT, NO_CONVERSION,
};
pub(crate) use table_macros::TableMacro;
pub(crate) use tp_c::text::{Chunk, Role, Text};

use crate::c::tokens::words;
use crate::c::Oracle;
use crate::stage::{first_error, ObjectFlags};
use crate::{Error, Stage, Tree, Unit};

/// The largest header that is read, in bytes.
pub const MAX_HEADER_SIZE: u64 = 4 << 20;

/// The most C files that are weighed as a header's instance.
const MOST_INSTANCES: usize = 6;

pub(crate) struct Handwritten {
    pub file: PathBuf,
    /// Its path in the tree, or else its name.
    pub path: String,
    pub within: Option<String>,
    pub text: Text,
    pub tracepoints: Vec<Tracepoint>,
    /// The classes that have no event here.
    pub lone_classes: Vec<Tracepoint>,
    /// Its own functions that probes call, in order.
    pub functions: Vec<Tracepoint>,
    /// The options that it tests and that are set here, though not to `y`.
    pub odd_options: Vec<String>,
    pub unread: Vec<Unread>,
    pub table_macros: Vec<TableMacro>,
    /// Why it does not compile, if it could be read all the same.
    pub fault: Option<Error>,
    /// The names in its `TRACE_DEFINE_ENUM`s.
    pub exported: Vec<String>,
    /// Those in the headers that it includes.
    pub inherited: Vec<String>,
    /// The `x` of each struct, union or enum `<system>_x` that is in scope.
    pub system_tags: Vec<String>,
    /// Each trace macro that tpgen has no form for, as C.
    pub extras: Vec<String>,
    /// The other C that a wrapper macro gives beside its events, with the line of its use.
    pub beside_events: Vec<(usize, String)>,
    /// The lines that trace macros came of.
    pub traced_lines: Vec<usize>,
    pub facts: Facts,
    /// The bytes in a `long`.
    pub word: u32,
}

/// A path as given, or from the top of the tree.
fn locate(path: &Path, tree: &Tree) -> Result<(PathBuf, String), Error> {
    let found = path.canonicalize().or_else(|cause| {
        tree.source
            .join(path)
            .canonicalize()
            .map_err(|_| Error::Io(path.into(), cause))
    })?;
    let relative = found
        .strip_prefix(&tree.source)
        .unwrap_or(found.file_name().unwrap_or_default().as_ref());
    Ok((found.clone(), relative.to_string_lossy().into()))
}

/// What the tree's own compiler says of a header that libclang failed on, without its warnings.
fn in_the_compiler_s_words(error: Error, stage: &Stage, unit: Unit) -> Error {
    let compiled = stage
        .compile(&[unit], &["KCFLAGS=-w".into()])
        .ok()
        .and_then(|mut all| all.pop());
    match compiled.filter(|compiled| !compiled.succeeded) {
        Some(compiled) => first_error(&compiled.messages),
        None => error,
    }
}

/// What a header is compiled after.
#[derive(Clone, Copy)]
enum Context<'a> {
    /// `<linux/module.h>`
    Alone,
    /// Only what any generated header includes. Nobody will read why it does not compile.
    OnTrial,
    /// A C file that has its types, and that may not include it yet.
    Within(&'a Path),
    /// The C file that instantiates it.
    Instance(&'a Path),
    /// That file up to its `#include`, for a header that needs macros which a later one replaces.
    UpToInclude(&'a Path),
}

/// A header that is yet to be compiled.
pub(crate) struct Found<'a> {
    tree: &'a Tree,
    /// As the user named it.
    named: &'a Path,
    file: PathBuf,
    path: String,
    source: String,
    stage: Stage,
}

impl<'a> Found<'a> {
    pub fn new(header: &'a Path, tree: &'a Tree) -> Result<Found<'a>, Error> {
        let (file, path) = locate(header, tree)?;
        if file.metadata().map_err(Error::io(header))?.len() > MAX_HEADER_SIZE {
            return Err(Error::Input(format!(
                "{}: larger than the limit of {} MiB",
                header.display(),
                MAX_HEADER_SIZE >> 20
            )));
        }
        let source = String::from_utf8_lossy(&fs::read(&file).map_err(Error::io(header))?)
            .trim_start_matches('\u{feff}')
            .replace("\r\n", "\n");
        let text = Text::new(source);
        let Some(system) = text.defined("TRACE_SYSTEM") else {
            return Err(Error::Input(format!(
                "{}: it does not define TRACE_SYSTEM, so it is not a trace header",
                header.display()
            )));
        };
        let stage = Stage::new(tree, &[])?;
        // With no path, the kernel looks for it there, wherever it is now.
        let stem = text.defined("TRACE_INCLUDE_FILE").unwrap_or(system);
        match text.defined("TRACE_INCLUDE_PATH") {
            None => stage.write(format!("include/trace/events/{stem}.h"), &text.source)?,
            Some(_) => stage.write(&path, &text.source)?,
        }
        Ok(Found {
            tree,
            named: header,
            file,
            path,
            source: text.source,
            stage,
        })
    }

    /// The C files that instantiate it: those that this configuration builds, and the others.
    /// `known` saves the search.
    pub fn instances(
        &self,
        known: Option<&[PathBuf]>,
    ) -> Result<(Vec<PathBuf>, Vec<PathBuf>), Error> {
        let all = known.map_or_else(
            || Instances::near(&self.file, self.tree),
            |known| Ok(known.into()),
        )?;
        let is_built = |file: &PathBuf| {
            !file.starts_with(&self.tree.source)
                || self.flags(file).is_ok_and(|flags| flags.is_built)
        };
        Ok(all.into_iter().take(MOST_INSTANCES).partition(is_built))
    }

    fn flags(&self, file: &Path) -> Result<ObjectFlags, Error> {
        let has_makefile = |folder: &&Path| {
            ["Kbuild", "Makefile"]
                .iter()
                .any(|name| folder.join(name).is_file())
        };
        let lists_objects = |folder: &&Path| {
            fs::read_to_string(folder.join("Kbuild"))
                .or_else(|_| fs::read_to_string(folder.join("Makefile")))
                .is_ok_and(|text| text.contains("obj-"))
        };
        match file.starts_with(&self.tree.source) {
            true => self.stage.flags_of(&self.tree.source, file),
            false => match file
                .ancestors()
                .skip(1)
                .take(3)
                .filter(has_makefile)
                .find(lists_objects)
            {
                Some(module) => self.stage.flags_of(module, file),
                None => Ok(ObjectFlags::default()),
            },
        }
    }

    /// In `within`, which has the types that it needs.
    pub fn read_within(&self, within: &Path) -> Result<Handwritten, Error> {
        self.read(Context::Within(&locate(within, self.tree)?.0))
    }

    /// Unless it needs the file that includes it.
    pub fn read_alone(&self) -> Option<Handwritten> {
        let read = self.read(Context::OnTrial).ok();
        read.filter(|read| read.fault.is_none() && read.unread.is_empty())
    }

    /// Whether it is where any file can instantiate it.
    pub fn is_public(&self) -> bool {
        self.path.starts_with("include/trace/events/")
    }

    /// In the first of `instances` with which it compiles, or else alone. If it never compiles, the
    /// first attempt says why.
    pub fn read_in(&self, instances: &[PathBuf]) -> Result<Handwritten, Error> {
        let mut first = None;
        for context in instances
            .iter()
            .take(2)
            .flat_map(|file| [Context::Instance(file), Context::UpToInclude(file)])
            .chain([Context::Alone])
        {
            match self.read(context) {
                Ok(read) if read.fault.is_none() => return Ok(read),
                other => drop(first.get_or_insert(other)),
            }
        }
        first.unwrap_or_else(|| self.read(Context::Alone))
    }

    fn up_to_include(&self, file: &Path) -> Result<String, Error> {
        let text =
            Text::new(String::from_utf8_lossy(&fs::read(file).map_err(Error::io(file))?).into());
        let is_ours = |chunk: &&Chunk| match &chunk.role {
            Role::Directive(name, path) if name == "include" => {
                self.file.ends_with(path.replace(['<', '>', '"', ' '], ""))
            }
            _ => false,
        };
        let found = text.chunks.iter().rfind(is_ours);
        let found =
            found.ok_or_else(|| Error::Missing(format!("{} does not name it", file.display())))?;
        let kept = text.source.split_inclusive('\n').take(*found.lines.end());
        Ok(String::from_iter(kept) + "\n" + &"#endif\n".repeat(found.conditions.len()))
    }

    fn read(&self, context: Context) -> Result<Handwritten, Error> {
        let (stage, text) = (&self.stage, Text::new(self.source.clone()));
        let include = format!("#include \"{}\"\n", self.file.display());
        let create =
            format!("#ifndef CREATE_TRACE_POINTS\n#define CREATE_TRACE_POINTS\n{include}#endif\n");
        let (c_file, prelude) = match context {
            Context::OnTrial => (None, format!("#include <linux/tracepoint.h>\n{create}")),
            Context::Alone => (None, format!("#include <linux/module.h>\n{create}")),
            Context::Within(file) => (
                Some(file),
                format!("#include \"{}\"\n{create}", file.display()),
            ),
            Context::Instance(file) => (Some(file), format!("#include \"{}\"\n", file.display())),
            Context::UpToInclude(file) => (Some(file), self.up_to_include(file)?),
        };
        // One that the kernel finds in `include/trace/events` must not hide a driver's own header.
        let is_found_anyway = text.defined("TRACE_INCLUDE_PATH").is_none()
            && matches!(context, Context::Instance(_) | Context::UpToInclude(_))
            && self.is_public();
        let files = (!is_found_anyway)
            .then_some(&*self.file)
            .into_iter()
            .chain(c_file);
        let folders = Vec::from_iter(files.map(|file| file.with_file_name("")));
        let mut unit = stage.unit("header", &prelude, &folders)?;
        unit.object = self.flags(c_file.unwrap_or(&self.file.with_extension("c")))?;
        let around = c_file.map(|file| instances::context(file, self.tree));
        let around = Vec::from_iter(around.into_iter().flatten().map(Text::new));
        let named = |error| match error {
            Error::Input(why) => Error::Input(format!("{}: {why}", self.named.display())),
            other => other,
        };
        let expanded =
            expand::expand(stage, &prelude, &include, &text, &around, &unit).map_err(named)?;
        let collected = events::collect(&expanded, &text);
        let functions = functions::called_by(&collected.tracepoints, &text);
        let code = collected.tracepoints.iter().chain(&functions);
        let (facts, fault) = Facts::ask(&Oracle::new(stage, &unit)?, code)?;
        let is_odd = |word: &&str| {
            let value = word
                .strip_prefix("CONFIG_")
                .and_then(|it| self.tree.option(it));
            value.is_some_and(|it| it != "y")
        };
        let tested = text.directives().flat_map(|(_, rest)| words(rest));
        Ok(Handwritten {
            functions,
            odd_options: tested.filter(is_odd).map(String::from).collect(),
            tracepoints: collected.tracepoints,
            unread: collected.unread,
            lone_classes: collected.lone_classes,
            fault: fault.map(|fault| match context {
                Context::OnTrial => fault,
                _ => named(in_the_compiler_s_words(fault, stage, unit)),
            }),
            extras: expanded.extras(),
            beside_events: expanded.beside_events,
            table_macros: expanded.table_macros,
            traced_lines: expanded.lines,
            exported: expanded.exported,
            inherited: expanded.inherited,
            system_tags: expanded.system_tags,
            within: c_file
                .map(|file| locate(file, self.tree))
                .transpose()?
                .map(|(_, path)| path),
            file: self.file.clone(),
            path: self.path.clone(),
            text,
            facts,
            word: self.tree.target().map_or(8, |target| target.word()),
        })
    }
}
