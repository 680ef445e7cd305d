// SPDX-License-Identifier: MIT OR Apache-2.0

//! `#[event]`, `#[class]` and `#[tracepoint]` functions.

use syn::punctuated::Punctuated;
use syn::{Attribute, Ident, ItemFn, Meta, Token};

use super::body::Body;
use super::format::Formats;
use super::names;
use super::record::{self, RecordOptions};
use super::scope::{Item, Namespace, Scope};
use crate::diagnostic::{suggest, Checked, Located, Rule};
use crate::model::print::Format;
use crate::model::probe::Expr;
use crate::model::{record_type_name, Bare, Cfg, Class, Event, Int, Scalar, System, Type};
use crate::syntax::attrs::{Attrs, ClassMember, FormatCall};
use crate::syntax::name_of;

const KINDS: [&str; 3] = ["event", "class", "tracepoint"];

pub(super) fn check(function: &ItemFn, scope: &Scope, system: &mut System) -> Checked<()> {
    let (report, ident) = (scope.report, &function.sig.ident);
    let mut attrs = Attrs::new(&function.attrs, report);
    if !scope.has(&mut attrs) {
        return Ok(());
    }
    let (kind, attr) = match KINDS.map(|kind| attrs.take(kind).map(|attr| (kind, attr))) {
        [Some(one), None, None] | [None, Some(one), None] | [None, None, Some(one)] => one,
        _ => {
            let written = function
                .attrs
                .iter()
                .filter_map(|attr| attr.path().get_ident())
                .map(name_of);
            let close = written
                .filter(|name| name != "events" && !KINDS.contains(&name.as_str()))
                .map(|name| suggest(&name, KINDS, ""))
                .find(|help| !help.is_empty());
            let help =
                close.unwrap_or("put one of them on it, or move it out of the module".into());
            return report.fail(
                Rule::Syntax,
                ident,
                format!("`{ident}` must be one of `#[event]`, `#[class]` and `#[tracepoint]`"),
                help,
            );
        }
    };
    if !matches!(function.sig.output, syn::ReturnType::Default) {
        report.add(
            Rule::Syntax,
            &function.sig.output,
            "a tracepoint returns nothing",
            "remove the return type",
        );
    }
    let call = match &attr.meta {
        Meta::Path(_) => Ok(FormatCall::default()),
        _ => report.parsed(
            attr.parse_args(),
            "write `#[event(options, \"format\", arguments)]`, where each part is optional",
        ),
    };
    let (docs, cfg) = (attrs.docs(), attrs.cfg());
    let mut body = Body::new(scope, cfg.as_ref());
    body.names.keep = super::raw::is_in(&function.block);
    if kind == "tracepoint" {
        return bare(function, attr, attrs, body, docs, cfg).map(|bare| system.bare.push(bare));
    }
    let head = Head {
        docs,
        cfg,
        allowed: [attrs.allowed(), scope.allowed.clone()].concat(),
        call,
        shared: kind == "class",
    };
    class(function, head, attrs, &mut body).map(|class| system.classes.push(class))
}

fn bare(
    function: &ItemFn,
    attr: &Attribute,
    mut attrs: Attrs,
    mut body: Body,
    docs: Vec<String>,
    cfg: Option<Cfg>,
) -> Checked<Bare> {
    let ident = &function.sig.ident;
    let (mut signature, _) = body.params(function, false);
    // Any module may attach a probe.
    signature.trusts_raw_pointers = true;
    let condition = condition(&mut attrs, &mut body);
    attrs.ignore_remarks();
    attrs.finish();
    if !function.block.stmts.is_empty() || !matches!(attr.meta, Meta::Path(_)) {
        return body.fail(
            Rule::Syntax,
            ident,
            "a `#[tracepoint]` has no record, so it has no body and no format",
            "make it an `#[event]`, or remove them",
        );
    }
    let name = claim_tracepoint(ident, body.scope)?;
    Ok(Bare {
        name,
        place: ident.place(),
        docs,
        cfg,
        signature,
        condition: condition?,
    })
}

/// What the attributes of an `#[event]` or a `#[class]` say of its record.
struct Head {
    docs: Vec<String>,
    cfg: Option<Cfg>,
    allowed: Vec<Rule>,
    call: Checked<FormatCall>,
    shared: bool,
}

fn class(function: &ItemFn, head: Head, mut attrs: Attrs, body: &mut Body) -> Checked<Class> {
    let (scope, ident) = (body.scope, &function.sig.ident);
    let reported_before = scope.report.count();
    let (mut signature, params) = body.params(function, head.shared);
    // Conditions see the parameters alone, so they come before the body binds its locals.
    let mut events = if head.shared {
        members(ident, &mut attrs, body)
    } else {
        Vec::from_iter(event(ident, &mut attrs, body).map(|event| (event, None)))
    };
    attrs.finish();
    let claim = |name: String| {
        scope.claim(
            Namespace::Class,
            &name,
            &format!("the record `{name}`"),
            ident,
        )
    };
    let name = match head.shared {
        true => names::check_c_name(ident, "a class", scope.report).and_then(claim),
        // An event whose name was refused has had its error.
        false if events.is_empty() => Ok(()),
        false => claim(name_of(ident)),
    };

    let options = RecordOptions::new(head.call.as_ref().ok(), scope.report);
    let (drafts, probe) = record::check(function, &params, body);
    signature.trusts_raw_pointers = body.used_unsafe.get();
    let fields = record::in_order(&drafts, options.compact, ident, scope);
    let mut formats = Formats::new(body, &fields, &drafts, &head.allowed);
    let format = head
        .call
        .and_then(|call| format_of(&call, ident, &mut formats))
        .unwrap_or_default();
    for (event, call) in &mut events {
        event.format = call
            .as_ref()
            .and_then(|call| format_of(call, ident, &mut formats).ok());
    }
    if scope.report.count() == reported_before && !head.allowed.contains(&Rule::UnprintedField) {
        record::warn_unprinted(&drafts, &formats.printed, scope.report);
    }
    name?;

    let mut events: Vec<Event> = events.into_iter().map(|(event, _)| event).collect();
    if !head.shared {
        events
            .iter_mut()
            .for_each(|event| event.docs.clone_from(&head.docs));
    }
    let Head {
        docs, cfg, shared, ..
    } = head;
    let zero_padding = options.zero_padding;
    let mut class = Class {
        name: name_of(ident),
        place: ident.place(),
        docs,
        shared,
        cfg,
        signature,
        fields,
        probe,
        zero_padding,
        format,
        events,
    };
    super::tidy::tidy(&mut class);
    Ok(class)
}

fn format_of(call: &FormatCall, at: &Ident, formats: &mut Formats) -> Checked<Format> {
    match (&call.format, &call.raw) {
        (Some(text), _) => formats.check(call, text),
        (None, Some(raw)) => formats.raw(raw),
        (None, None) => formats.default_format(at.place()),
    }
}

fn members(class: &Ident, attrs: &mut Attrs, body: &mut Body) -> Vec<(Event, Option<FormatCall>)> {
    let report = body.scope.report;
    let lists = attrs.take_all("events");
    let form = "write `#[events(first, second(\"its own format\"))]`";
    let parsed = lists.iter().map(|list| {
        report.parsed(
            list.parse_args_with(Punctuated::<ClassMember, Token![,]>::parse_terminated),
            form,
        )
    });
    let Ok(parsed) = crate::diagnostic::all(parsed) else {
        return Vec::new();
    };
    if parsed.iter().all(Punctuated::is_empty) {
        report.add(Rule::Syntax, class, "this class has no events", form);
    }
    let mut events = Vec::new();
    for member in parsed.into_iter().flatten() {
        let mut attrs = Attrs::new(&member.attrs, report);
        if !body.scope.has(&mut attrs) {
            continue;
        }
        let (docs, cfg) = (attrs.docs(), attrs.cfg());
        let checked = event(&member.name, &mut attrs, body);
        attrs.finish();
        let Ok(event) = checked else { continue };
        if [
            member.format.is_some(),
            event.condition.is_some(),
            event.callbacks.is_some(),
        ]
        .iter()
        .filter(|has| **has)
        .count()
            > 1
        {
            let message = "the kernel gives a class's event a format, a condition or callbacks, \
                           but not two of them";
            report.add(
                Rule::Unavailable,
                &member.name,
                message,
                "make it an `#[event]` of its own",
            );
        } else if let Some(option) = member.format.iter().flat_map(|call| &call.options).next() {
            report.add(
                Rule::Syntax,
                option,
                "a class's events share one record",
                "put options on the `#[class]`",
            );
        } else {
            events.push((Event { docs, cfg, ..event }, member.format));
        }
    }
    events
}

fn event(ident: &Ident, attrs: &mut Attrs, body: &mut Body) -> Checked<Event> {
    let scope = body.scope;
    let (condition, callbacks) = (condition(attrs, body), callbacks(attrs, scope));
    let name = claim_tracepoint(ident, scope)?;
    let (record, owner) = (record_type_name(&name), format!("the event `{name}`"));
    scope.claim(Namespace::RustType, &record, &owner, ident)?;
    scope.claim(Namespace::RustType, &format!("{record}View"), &owner, ident)?;
    Ok(Event {
        name,
        place: ident.place(),
        docs: Vec::new(),
        cfg: None,
        format: None,
        condition: condition.unwrap_or(None),
        callbacks: callbacks.unwrap_or(None),
    })
}

fn claim_tracepoint(ident: &Ident, scope: &Scope) -> Checked<String> {
    let name = names::check_event_name(ident, scope.report)?;
    for suffix in ["", "_enabled", "_rcuidle"] {
        scope.claim(
            Namespace::Event,
            &format!("{name}{suffix}"),
            &format!("the event `{name}`"),
            ident,
        )?;
    }
    Ok(name)
}

fn condition(attrs: &mut Attrs, body: &mut Body) -> Checked<Option<Expr>> {
    let written = attrs.parse::<syn::Expr>("when", "#[when(len > 0)]")?;
    written
        .map(|written| body.scoped(|body| body.condition(&written)))
        .transpose()
}

fn callbacks(attrs: &mut Attrs, scope: &Scope) -> Checked<Option<(String, String)>> {
    let Some(attr) = attrs.take("callbacks") else {
        return Ok(None);
    };
    let pair = |input: syn::parse::ParseStream| {
        Ok((
            input.parse::<Ident>()?,
            input.parse::<Token![,]>()?,
            input.parse::<Ident>()?,
        ))
    };
    let (register, _, unregister) = scope.report.parsed(
        attr.parse_args_with(pair),
        "write `#[callbacks(register, unregister)]`",
    )?;
    let callback = |ident: &Ident, returns: Option<Type>, arrow: &str| {
        let name = name_of(ident);
        scope.unless_broken(&name)?;
        match scope.items.get(&name) {
            Some(Item::Helper(helper)) if helper.params.is_empty() && helper.returns == returns => {
                Ok(name)
            }
            _ => scope.report.fail(
                Rule::Type,
                ident,
                format!("`{name}` is not declared as such a callback"),
                format!("declare `fn {name}(){arrow};` in `unsafe extern \"C\"`"),
            ),
        }
    };
    let register = callback(
        &register,
        Some(Type::Scalar(Scalar::Int(Int::INT))),
        " -> c_int",
    );
    let unregister = callback(&unregister, None, "");
    Ok(Some((register?, unregister?)))
}
