// SPDX-License-Identifier: MIT OR Apache-2.0
//! The trace macros' arguments, sorted into records and their events.

use super::expand::{is_extra, Expanded, Invocation};
use super::{Printk, Text};
use crate::c::tokens::{invocation, spell, split_list, words, Token};
use crate::c::{parser, statements, Expr, Stmt};

/// A record with its events, or a tracepoint that has none.
#[derive(Default)]
pub(crate) struct Tracepoint {
    pub name: String,
    /// Its index among the text's chunks.
    pub chunk: Option<usize>,
    pub is_class: bool,
    /// Whether it is a class of another header's.
    pub is_foreign: bool,
    pub params: Vec<Param>,
    pub fields: Vec<Field>,
    /// `TP_fast_assign`, unless there is no record.
    pub assign: Option<Vec<Token>>,
    /// The same with every macro expanded.
    pub expanded_assign: Vec<Token>,
    pub statements: Vec<Stmt>,
    pub printk: Option<Printk>,
    pub events: Vec<Event>,
    /// Its trace macros and those of its events, which need none of the header's own.
    pub as_c: Vec<String>,
    /// What it has that no definition can say.
    pub obstacle: Option<String>,
}

/// A trace macro that could not be read.
pub(crate) struct Unread {
    pub line: usize,
    pub why: String,
    /// The event, unless it is a class.
    pub event: Option<String>,
    pub as_c: String,
}

pub(crate) struct Param {
    pub name: String,
    pub declaration: Vec<Token>,
    /// `task` or `count`.
    pub perf: Option<String>,
    /// What `TP_ARGS` has in its place, which should be its name.
    pub passed: String,
}

pub(crate) struct Event {
    pub name: String,
    pub chunk: Option<usize>,
    /// Over the record's own parameter names.
    pub condition: Option<(String, Result<Expr, String>)>,
    pub callbacks: Vec<String>,
    pub printk: Option<Printk>,
    pub params: Vec<Param>,
}

pub(crate) struct Field {
    pub name: String,
    /// The macro as it is written.
    pub declaration: String,
    /// The type of the field, or of its elements.
    pub c_type: String,
    pub storage: Storage,
    /// What a dynamic field's macro has after the name, as far as each parses.
    pub reserved_by: Vec<Option<Expr>>,
}

/// The field that `expr` is, or whose payload it is.
pub(crate) fn field_of(expr: &Expr) -> Option<&str> {
    match expr {
        Expr::Member(base, "->", name) if base.is_name("__entry") => Some(name),
        Expr::Call(getter, arguments)
            if ["__get_str", "__get_dynamic_array", "__get_sockaddr"].contains(&&**getter) =>
        {
            match &arguments[..] {
                [Expr::Name(name)] => Some(name),
                _ => None,
            }
        }
        _ => None,
    }
}

/// How often `code` names the field, or hands on the whole entry.
pub(crate) fn mentions(code: &[Token], field: &str) -> usize {
    let is_mention = |pair: &&[Token]| {
        (pair[1].is(field) && (pair[0].is("->") || pair[0].is("(")))
            || (pair[0].is("__entry") && !pair[1].is("->"))
    };
    code.windows(2).filter(is_mention).count()
}

impl Field {
    /// Whether its value is in the record's own member.
    pub fn is_fixed(&self) -> bool {
        matches!(self.storage, Storage::Scalar | Storage::Array)
    }

    /// The member of the record that holds it, or that says where it is.
    pub fn member(&self) -> String {
        match self.storage {
            Storage::Scalar | Storage::Array => self.name.clone(),
            _ if self.declaration.starts_with("__rel_") => format!("__rel_loc_{}", self.name),
            _ => format!("__data_loc_{}", self.name),
        }
    }
}

/// What the trace macros of a header come to.
#[derive(Default)]
pub(super) struct Collected {
    pub tracepoints: Vec<Tracepoint>,
    /// Those with no event here. Another header may have some.
    pub lone_classes: Vec<Tracepoint>,
    pub unread: Vec<Unread>,
}

pub(crate) enum Storage {
    Scalar,
    Array,
    /// With its source, unless that is more than a C string.
    String(Option<Expr>),
    /// With the number of elements, if it is a plain `__dynamic_array`.
    Dynamic(Option<Expr>),
    /// With its length.
    SockAddr(Option<Expr>),
}

impl Tracepoint {
    pub fn printks(&self) -> impl Iterator<Item = &Printk> {
        self.printk
            .iter()
            .chain(self.events.iter().flat_map(|event| &event.printk))
    }

    /// Its own, and those of its events.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        [&*self.name]
            .into_iter()
            .chain(self.events.iter().map(|event| &*event.name))
    }

    /// Whether a `%s` reads the field up to its NUL.
    pub fn prints_as_text(&self, field: &str) -> bool {
        self.printks().flat_map(Printk::conversions).any(|it| {
            it.kind == "s"
                && it.precision.is_none()
                && it.variable_precision.is_none()
                && it.forms.first().and_then(field_of) == Some(field)
        })
    }

    pub fn has_vstring(&self) -> bool {
        let mut declarations = self.fields.iter().map(|field| &field.declaration);
        declarations.any(|it| it.starts_with("__vstring"))
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }
}

/// What is inside the argument `name(…)`.
fn section<'a>(arguments: &'a [Vec<Token>], name: &str) -> Option<&'a [Token]> {
    arguments
        .iter()
        .filter_map(|tokens| invocation(tokens))
        .find(|found| found.0 == name)
        .map(|found| found.1)
}

pub(super) fn collect(expanded: &Expanded, text: &Text) -> Collected {
    let mut collected = Collected::default();
    for found in &expanded.invocations {
        if let Err(why) = collected.add(found, &expanded.foreign_classes, text) {
            let name = found.arguments.get(usize::from(is_member(found)));
            collected.unread.push(Unread {
                line: found.line,
                why,
                event: name.filter(|_| !is_class(found)).map(|name| spell(name)),
                as_c: found.as_c(),
            });
        }
    }
    for tracepoint in &mut collected.tracepoints {
        tracepoint.obstacle = obstacle(tracepoint);
    }
    (collected.tracepoints, collected.lone_classes) = std::mem::take(&mut collected.tracepoints)
        .into_iter()
        .partition(|tracepoint| !tracepoint.events.is_empty());
    collected
}

fn obstacle(tracepoint: &Tracepoint) -> Option<String> {
    let kinds = tracepoint.as_c.iter().filter_map(|it| words(it).next());
    let mut kinds =
        kinds.filter(|it| it.contains("SYSCALL") || it.starts_with("DECLARE_TRACE_EVENT"));
    let mut fields = tracepoint.fields.iter().map(|field| &*field.declaration);
    let unknown = kinds.next().or(fields.find(|it| it.starts_with("__rel_")));
    let mut params = tracepoint.events.iter().flat_map(|event| &event.params);
    match (unknown, params.find(|param| param.passed != param.name)) {
        _ if tracepoint
            .events
            .iter()
            .any(|event| event.callbacks.len() == 1) =>
        {
            Some("one callback of the two".into())
        }
        (Some(unknown), _) => Some(format!("`{unknown}`")),
        (_, Some(Param { passed, name, .. })) => {
            Some(format!("`{passed}` in TP_ARGS where TP_PROTO has `{name}`"))
        }
        _ => None,
    }
}

fn is_member(found: &Invocation) -> bool {
    found.name.starts_with("DEFINE_EVENT")
}

fn is_class(found: &Invocation) -> bool {
    found.name.ends_with("_CLASS")
}

fn name_of(found: &Invocation) -> String {
    found
        .arguments
        .first()
        .map(|name| spell(name))
        .unwrap_or_default()
}

impl Collected {
    fn add(
        &mut self,
        found: &Invocation,
        foreign: &[Invocation],
        text: &Text,
    ) -> Result<(), String> {
        let name = name_of(found);
        if is_extra(&found.name) {
            return Ok(());
        }
        if !is_member(found) {
            return tracepoint(found, name, text).map(|read| self.tracepoints.push(read));
        }
        if self.tracepoints.iter().all(|class| class.name != name) {
            let elsewhere = foreign.iter().find(|class| name_of(class) == name);
            let elsewhere = elsewhere.ok_or(format!("its class `{name}` was not read"))?;
            self.tracepoints.push(Tracepoint {
                chunk: None,
                is_foreign: true,
                events: Vec::new(),
                as_c: Vec::new(),
                ..tracepoint(elsewhere, name.clone(), text)?
            });
        }
        for class in self
            .tracepoints
            .iter_mut()
            .filter(|class| class.name == name)
        {
            class.is_class = true;
            class.events.push(event(found, 1, &class.params, text)?);
            class.as_c.push(found.as_c());
        }
        Ok(())
    }
}

fn params(arguments: &[Vec<Token>]) -> Result<Vec<Param>, String> {
    // The two macros are alike, so only their order counts, and some headers have them swapped.
    let mut lists = arguments
        .iter()
        .filter_map(|tokens| invocation(tokens))
        .filter(|found| ["TP_PROTO", "TP_ARGS"].contains(&found.0))
        .map(|found| split_list(found.1));
    let [declarations, names] = [(); 2].map(|()| lists.next().unwrap_or_default());
    let passed = Vec::from_iter(names.into_iter().map(|passed| match invocation(passed) {
        Some((wrapper, name, _)) => (
            wrapper.strip_prefix("__perf_").map(String::from),
            spell(name),
        ),
        None => (None, spell(passed)),
    }));
    let param = |(declaration, (perf, in_place)): (&[Token], &(Option<String>, String))| {
        let declares = |name: &&String| declaration.iter().any(|token| token.is(name));
        let mut names = [in_place]
            .into_iter()
            .chain(passed.iter().map(|(_, name)| name));
        let name = names.find(declares).ok_or(format!(
            "TP_ARGS has `{in_place}` where TP_PROTO has `{}`",
            spell(declaration)
        ))?;
        Ok(Param {
            name: name.clone(),
            declaration: declaration.to_vec(),
            perf: perf.clone(),
            passed: in_place.clone(),
        })
    };
    declarations.into_iter().zip(&passed).map(param).collect()
}

fn tracepoint(found: &Invocation, name: String, text: &Text) -> Result<Tracepoint, String> {
    let params = params(&found.arguments)?;
    let (mut fields, mut rest) = (
        Vec::new(),
        section(&found.arguments, "TP_STRUCT__entry").unwrap_or_default(),
    );
    while !rest.is_empty() {
        let (kind, inside, after) =
            invocation(rest).ok_or_else(|| format!("`{}` is not a field", spell(rest)))?;
        fields.push(field(
            kind,
            &split_list(inside),
            spell(&rest[..rest.len() - after.len()]),
        )?);
        // Some headers end a field with a `;`.
        rest = &after[after.iter().take_while(|token| token.is(";")).count()..];
    }
    let assign = section(&found.arguments, "TP_fast_assign");
    let is_class = is_class(found);
    let statements = statements(assign.unwrap_or_default());
    let own_event = (!is_class).then(|| {
        event(found, 0, &params, text).map(|event| Event {
            printk: None,
            ..event
        })
    });
    Ok(Tracepoint {
        name,
        chunk: text.invocation_at(found.line),
        is_class,
        is_foreign: false,
        as_c: vec![found.as_c()],
        obstacle: None,
        statements,
        assign: assign.map(<[Token]>::to_vec),
        expanded_assign: section(&found.expanded, "TP_fast_assign")
            .unwrap_or_default()
            .to_vec(),
        printk: printk(found),
        events: Vec::from_iter(own_event.transpose()?),
        params,
        fields,
    })
}

fn printk(found: &Invocation) -> Option<Printk> {
    Some(Printk::new(
        section(&found.arguments, "TP_printk")?,
        section(&found.expanded, "TP_printk")?,
    ))
}

fn field(kind: &str, arguments: &[&[Token]], declaration: String) -> Result<Field, String> {
    let parsed = |tokens: &[Token]| parser::expression(tokens).ok();
    let (c_type, name, storage) = match (&*kind.replacen("__rel_", "__", 1), arguments) {
        ("__field" | "__field_struct" | "__field_ext" | "__field_struct_ext", [ty, name, ..]) => {
            (spell(ty), name, Storage::Scalar)
        }
        ("__array", [ty, name, _]) => (spell(ty), name, Storage::Array),
        ("__string", [name, source]) => ("char".into(), name, Storage::String(parsed(source))),
        ("__string" | "__string_len" | "__vstring", [name, ..]) => {
            ("char".into(), name, Storage::String(None))
        }
        ("__dynamic_array", [ty, name, count]) => {
            (spell(ty), name, Storage::Dynamic(parsed(count)))
        }
        ("__bitmask" | "__cpumask", [name, ..]) => {
            ("unsigned long".into(), name, Storage::Dynamic(None))
        }
        ("__sockaddr", [name, len]) => ("u8".into(), name, Storage::SockAddr(parsed(len))),
        _ => return Err(format!("the language has nothing for `{declaration}`")),
    };
    let after_name = arguments
        .iter()
        .skip(1 + usize::from(kind.ends_with("_array")));
    let after_name = after_name.filter(|_| !matches!(storage, Storage::Scalar | Storage::Array));
    Ok(Field {
        reserved_by: after_name.map(|tokens| parsed(tokens)).collect(),
        name: spell(name),
        declaration,
        c_type,
        storage,
    })
}

/// Its name is the argument at `index`.
fn event(
    found: &Invocation,
    index: usize,
    record_params: &[Param],
    text: &Text,
) -> Result<Event, String> {
    let own_params = params(&found.arguments)?;
    let condition = section(&found.arguments, "TP_CONDITION").map(|tokens| {
        let mut tokens = tokens.to_vec();
        for at in 0..tokens.len() {
            let is_member = at > 0 && (tokens[at - 1].is("->") || tokens[at - 1].is("."));
            if let Some((_, param)) = own_params
                .iter()
                .zip(record_params)
                .find(|(own, _)| tokens[at].is(&own.name) && !is_member)
            {
                tokens[at].text.clone_from(&param.name);
            }
        }
        (spell(&tokens), parser::expression(&tokens))
    });
    let mut names = found
        .arguments
        .iter()
        .filter(|argument| argument.len() == 1)
        .map(|name| spell(name))
        .skip(index);
    Ok(Event {
        name: names.next().ok_or("this event has no name")?,
        chunk: text.invocation_at(found.line),
        callbacks: names.filter(|name| name != "NULL").collect(),
        printk: printk(found),
        condition,
        params: own_params,
    })
}
