// SPDX-License-Identifier: MIT OR Apache-2.0
//! The trace macros' arguments, sorted into records and their events.

use super::expand::Invocation;
use super::{Flow, Printk, Text};
use crate::c::tokens::{invocation, spell, split_list, words, Token};
use crate::c::{parser, Expr};

/// A record with its events, or a tracepoint that has none.
pub(crate) struct Tracepoint {
    pub name: String,
    /// Its index among the text's chunks.
    pub chunk: Option<usize>,
    pub is_class: bool,
    pub params: Vec<Param>,
    pub fields: Vec<Field>,
    /// `TP_fast_assign`, unless there is no record.
    pub assign: Option<Vec<Token>>,
    /// The same with every macro expanded.
    pub expanded_assign: Vec<Token>,
    /// The error says what the analysis cannot follow.
    pub flow: Result<Flow, String>,
    pub printk: Option<Printk>,
    pub events: Vec<Event>,
}

pub(crate) struct Param {
    pub name: String,
    pub declaration: Vec<Token>,
    /// `task` or `count`.
    pub perf: Option<String>,
}

pub(crate) struct Event {
    pub name: String,
    pub chunk: Option<usize>,
    /// Over the record's own parameter names.
    pub condition: Option<(String, Result<Expr, String>)>,
    pub callbacks: Vec<String>,
    pub printk: Option<Printk>,
}

pub(crate) struct Field {
    pub name: String,
    /// The macro as it is written.
    pub declaration: String,
    /// The type of the field, or of its elements.
    pub c_type: String,
    pub storage: Storage,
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

pub(super) fn collect(invocations: &[Invocation], text: &Text) -> Result<Vec<Tracepoint>, String> {
    if let Some(word) =
        words(&text.source).find(|word| word.ends_with("_WRITABLE") && word.starts_with("DE"))
    {
        return Err(format!(
            "the language has nothing for `{word}`, which lets BPF write to an argument"
        ));
    }
    let mut all: Vec<Tracepoint> = Vec::new();
    for found in invocations {
        let (name, line) = (
            found
                .arguments
                .first()
                .map(|name| spell(name))
                .unwrap_or_default(),
            found.line,
        );
        let at_line = |why: String| format!("line {line}: {why}");
        match &*found.name {
            "DEFINE_EVENT"
            | "DEFINE_EVENT_CONDITION"
            | "DEFINE_EVENT_FN"
            | "DEFINE_EVENT_PRINT" => {
                let class = all.iter_mut().find(|class| class.name == name);
                let class = class
                    .ok_or_else(|| at_line(format!("the class `{name}` is in another header")))?;
                class.is_class = true;
                class
                    .events
                    .push(event(found, 1, &class.params, text).map_err(at_line)?);
            }
            "DECLARE_EVENT_CLASS"
            | "TRACE_EVENT"
            | "TRACE_EVENT_CONDITION"
            | "TRACE_EVENT_FN"
            | "TRACE_EVENT_FN_COND"
            | "DECLARE_TRACE"
            | "DECLARE_TRACE_CONDITION" => {
                all.push(tracepoint(found, name, text).map_err(at_line)?);
            }
            other if other.contains("SYSCALL") || other.starts_with("DECLARE_TRACE") => {
                return Err(at_line(format!("the language has nothing for `{other}`")))
            }
            _ => {}
        }
    }
    all.retain(|tracepoint| !tracepoint.events.is_empty());
    Ok(all)
}

fn params(arguments: &[Vec<Token>]) -> Result<Vec<Param>, String> {
    // The two macros are alike, so only their order counts, and some headers have them swapped.
    let mut lists = arguments
        .iter()
        .filter_map(|tokens| invocation(tokens))
        .filter(|found| ["TP_PROTO", "TP_ARGS"].contains(&found.0))
        .map(|found| split_list(found.1));
    let [declarations, names] = [(); 2].map(|()| lists.next().unwrap_or_default());
    let param = |(declaration, passed): (&[Token], &[Token])| {
        let (perf, name) = match invocation(passed) {
            Some((wrapper, name, _)) => (
                wrapper.strip_prefix("__perf_").map(String::from),
                spell(name),
            ),
            None => (None, spell(passed)),
        };
        match declaration.iter().any(|token| token.is(&name)) {
            true => Ok(Param {
                name,
                declaration: declaration.to_vec(),
                perf,
            }),
            false => Err(format!(
                "TP_ARGS has `{name}` where TP_PROTO has `{}`",
                spell(declaration)
            )),
        }
    };
    declarations.into_iter().zip(names).map(param).collect()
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
        rest = after;
    }
    let assign = section(&found.arguments, "TP_fast_assign");
    let is_class = found.name == "DECLARE_EVENT_CLASS";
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
        flow: parser::statements(assign.unwrap_or_default())
            .and_then(|statements| Flow::new(&statements, &fields)),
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
    let (c_type, name, storage) = match (kind, arguments) {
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
    Ok(Field {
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
        callbacks: names.collect(),
        printk: printk(found),
        condition,
    })
}
