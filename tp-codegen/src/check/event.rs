// SPDX-License-Identifier: MIT OR Apache-2.0

//! `#[event]`, `#[class]` and `#[tracepoint]` functions.

use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Ident, ItemFn, Meta, Token};

use super::attributes::Stripper;
use super::body::Body;
use super::format::Formats;
use super::params::{Params, RawC};
use super::record::{self, RecordOptions};
use super::scope::{Item, Namespace, Scope};
use super::variables::Variables;
use super::{ignored, names, raw, rust_body, stack};
use crate::diagnostic::{suggest, Checked, Located, Report, Rule};
use crate::model::notes::Note;
use crate::model::probe::{Expr, Probe};
use crate::model::{record_type_name, Bare, Cfg, Class, Event, Int, Scalar, System, Type};
use crate::syntax::attrs::{Attrs, ClassMember, FormatCall, Options};
use crate::syntax::name_of;
use crate::{lower, Linux};

pub(super) const KINDS: [&str; 3] = ["event", "class", "tracepoint"];

pub(super) fn check(function: &mut ItemFn, scope: &Scope, system: &mut System) -> Checked<()> {
    let (report, reported_before) = (scope.report, scope.report.count());
    let written_attrs = function.attrs.clone();
    let mut attrs = Attrs::new(&written_attrs, report);
    if !scope.has(&mut attrs) {
        return Ok(());
    }
    let is_bare = |attr: &Attribute| attr.path().is_ident("tracepoint");
    if let Some(body) = rust_body::take(function, !written_attrs.iter().any(is_bare), scope)? {
        let bodies = &mut scope.own_rust.borrow_mut().bodies;
        bodies.insert(name_of(&function.sig.ident), body);
    }
    let mut stripper = Stripper::new(scope);
    stripper.visit_signature_mut(&mut function.sig);
    stripper.visit_block_mut(&mut function.block);
    let function = &*function;
    let (kind, attr) = kind_of(function, &mut attrs, report)?;
    if !matches!(function.sig.output, syn::ReturnType::Default) {
        report.add(
            Rule::Syntax,
            &function.sig.output,
            "a tracepoint returns nothing",
            "remove the return type",
        );
    }
    ignored::allowable_rules(
        &function.attrs,
        |rule| !matches!(rule, Rule::EnumValue | Rule::ReservedName),
        report,
    );
    let is_raw_condition = |attr: &Attribute| {
        let path = attr.path();
        (path.is_ident("when") || path.is_ident("events"))
            && raw::is_in(attr.meta.to_token_stream())
    };
    let raw_c = match stripper.has_raw_c {
        true => RawC::InBody,
        false if function.attrs.iter().any(is_raw_condition) => RawC::InCondition,
        false => RawC::None,
    };
    let head = Head {
        function,
        scope,
        docs: attrs.docs(),
        cfg: attrs.cfg(),
        allowed: [attrs.allowed(), scope.allowed.clone()].concat(),
        params: Params::check(function, kind == "class", raw_c, scope)?,
        reported_before,
    };
    let checked = match kind {
        "tracepoint" => head.bare(attr, attrs).map(|bare| system.bare.push(bare)),
        _ => head
            .class(attr, attrs, kind == "class")
            .map(|class| system.classes.push(class)),
    };
    let is_sound = head.is_sound();
    // The length of a text is beside the point while its record is refused.
    let is_moot = |rule| rule == Rule::LongText && !is_sound;
    report.retain_from(reported_before, |found| {
        found.is_error() || !(head.allowed.contains(&found.rule) || is_moot(found.rule))
    });
    checked
}

/// Which of [`KINDS`] the function is, and the attribute that says so.
fn kind_of<'a>(
    function: &ItemFn,
    attrs: &mut Attrs<'a>,
    report: &Report,
) -> Checked<(&'static str, &'a Attribute)> {
    let ident = &function.sig.ident;
    let message = format!("`{ident}` must be one of `#[event]`, `#[class]` and `#[tracepoint]`");
    let kinds = KINDS.map(|kind| attrs.take(kind).map(|attr| (kind, attr)));
    match Vec::from_iter(kinds.into_iter().flatten())[..] {
        [one] => return Ok(one),
        [.., (_, last)] => return report.fail(Rule::Syntax, last, message, "keep one of them"),
        [] => {}
    }
    let misspelled = function.attrs.iter().find_map(|attr| {
        let name = name_of(attr.path().get_ident()?);
        let help = suggest(&name, KINDS, "");
        (name != "events" && !help.is_empty()).then_some((attr.place(), help))
    });
    let (at, help) = misspelled.unwrap_or_else(|| {
        let help = "put one of them on it, or give it a return type for events to call it";
        (ident.place(), help.into())
    });
    report.fail(Rule::Syntax, at, message, help)
}

/// A function whose parameters have been checked, and what its attributes say of all its events.
struct Head<'a> {
    function: &'a ItemFn,
    scope: &'a Scope<'a>,
    docs: Vec<String>,
    cfg: Option<Cfg>,
    allowed: Vec<Rule>,
    params: Params<'a>,
    reported_before: usize,
}

impl Head<'_> {
    /// After an error the IR has gaps, and is not lowered.
    fn is_sound(&self) -> bool {
        !self.scope.report.has_error_from(self.reported_before)
    }

    fn bare(&self, attr: &Attribute, mut attrs: Attrs) -> Checked<Bare> {
        let (scope, ident) = (self.scope, &self.function.sig.ident);
        let condition = self.condition(ident, &mut attrs, None, &mut false);
        attrs.finish();
        record::warn_of_field_attributes(&self.params, scope.report);
        if !self.function.block.stmts.is_empty() || !matches!(attr.meta, Meta::Path(_)) {
            return scope.report.fail(
                Rule::Syntax,
                ident,
                "a `#[tracepoint]` has no record, so it has no body and no format",
                "make it an `#[event]`, or remove them",
            );
        }
        let (name, condition) = (claim_tracepoint(ident, scope)?, condition?);
        if condition.is_some() && scope.linux < Linux::BARE_CONDITION {
            return scope.report.fail(
                Rule::Unavailable,
                ident,
                format!(
                    "Linux {} cannot define a `#[tracepoint]` that has a `#[when]`",
                    scope.linux
                ),
                format!(
                    "test the condition at the call, or mark it `#[since(\"{}\")]`",
                    Linux::BARE_CONDITION
                ),
            );
        }
        let mut signature = self.params.signature.clone();
        // Any module may attach a probe.
        signature.trusts_raw_pointers = true;
        stack::check(&signature, &[], ident, scope.report);
        Ok(Bare {
            name,
            place: ident.place(),
            docs: self.docs.clone(),
            cfg: self.cfg.clone(),
            signature,
            condition,
        })
    }

    fn class(&self, attr: &Attribute, mut attrs: Attrs, shared: bool) -> Checked<Class> {
        let (scope, ident) = (self.scope, &self.function.sig.ident);
        let call = match &attr.meta {
            Meta::Path(_) => Ok(FormatCall::default()),
            _ => scope.report.parsed(
                attr.parse_args(),
                "write `#[event(options, \"format\", arguments)]`, where each part is optional",
            ),
        };
        if shared && is_view(&mut attrs) {
            scope.note(Note::ViewedClass(&name_of(ident)), ident);
        }
        let mut signature = self.params.signature.clone();
        let used_unsafe = &mut signature.trusts_raw_pointers;
        let mut events = match shared {
            true => self.members(&mut attrs, used_unsafe),
            false => {
                let event = self.event(ident, &mut attrs, None, used_unsafe);
                let docs = self.docs.clone();
                Vec::from_iter(event.map(|event| (Event { docs, ..event }, None)))
            }
        };
        attrs.finish();
        let claim = |name: String| {
            let owner = format!("the record `{name}`");
            scope.claim(Namespace::Class, &name, &owner, ident)
        };
        let name = match shared {
            true => names::check_c_name(ident, "a class", scope.report).and_then(claim),
            // An event whose name was refused has had its error.
            false if events.is_empty() => Ok(()),
            false => claim(name_of(ident)),
        };

        let options = RecordOptions::new(call.as_ref().ok(), scope.report);
        let (record, program) =
            record::check(self.function, &self.params, self.cfg.as_ref(), scope);
        *used_unsafe |= record.used_unsafe;
        let mut fields = record::in_order(&record.drafts, options.compact, scope);
        let mut probe = Probe::default();
        if self.is_sound() && record.is_whole {
            let names = Variables::new(&program, &self.params, &fields, scope);
            super::suspect::check(&program, &fields, ident, scope);
            probe = lower::probe(&program, &mut fields, &names);
        }
        record::check_size(&fields, ident, scope);
        stack::check(&signature, &fields, ident, scope.report);

        let formats = Formats::new(scope, &fields, &record, &self.params, &self.allowed);
        let format = call
            .and_then(|call| formats.of(call, ident))
            .unwrap_or_default();
        for (event, call) in &mut events {
            event.format = call.take().and_then(|call| formats.of(call, ident).ok());
        }
        if formats.is_excused() {
            scope.note(Note::KernelOnly(&name_of(ident)), ident);
        }
        if self.is_sound() {
            record::warn_unprinted(&record.drafts, &formats.printed(), scope.report);
        }
        name?;
        Ok(Class {
            name: name_of(ident),
            place: ident.place(),
            docs: self.docs.clone(),
            shared,
            cfg: self.cfg.clone(),
            signature,
            fields,
            probe,
            zero_padding: options.zero_padding,
            format,
            events: events.into_iter().map(|(event, _)| event).collect(),
        })
    }

    fn members(
        &self,
        attrs: &mut Attrs,
        used_unsafe: &mut bool,
    ) -> Vec<(Event, Option<FormatCall>)> {
        let (report, class) = (self.scope.report, &self.function.sig.ident);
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
            if !self.scope.has(&mut attrs) {
                continue;
            }
            let (docs, cfg) = (attrs.docs(), attrs.cfg());
            if is_view(&mut attrs) {
                let name = name_of(&member.name);
                self.scope.note(Note::ViewedEvent(&name), &member.name);
            }
            let checked = self.event(&member.name, &mut attrs, cfg.as_ref(), used_unsafe);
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
                let message =
                    "the kernel gives a class's event a format, a condition or callbacks, \
                           but not two of them";
                report.add(
                    Rule::Unavailable,
                    &member.name,
                    message,
                    "make it an `#[event]` of its own",
                );
            } else if let Some(option) = member.format.iter().flat_map(|call| &call.options).next()
            {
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

    fn event(
        &self,
        ident: &Ident,
        attrs: &mut Attrs,
        cfg: Option<&Cfg>,
        used_unsafe: &mut bool,
    ) -> Checked<Event> {
        let scope = self.scope;
        let (condition, callbacks) = (
            self.condition(ident, attrs, cfg, used_unsafe),
            callbacks(attrs, scope),
        );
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

    /// `cfg` is that of one event of a class.
    fn condition(
        &self,
        event: &Ident,
        attrs: &mut Attrs,
        cfg: Option<&Cfg>,
        used_unsafe: &mut bool,
    ) -> Checked<Option<Expr>> {
        let Some(mut written) = attrs.parse::<syn::Expr>("when", "#[when(len > 0)]")? else {
            return Ok(None);
        };
        let class = name_of(&self.function.sig.ident);
        if let Some(body) = self.scope.own_rust.borrow_mut().bodies.get_mut(&class) {
            body.conditions
                .insert(name_of(event), written.into_token_stream());
            return Ok(None);
        }
        Stripper::new(self.scope).visit_expr_mut(&mut written);
        let ((test, is_unsafe), program) = Body::run(self.scope, &self.params, |body| {
            body.configs.extend(self.cfg.iter().chain(cfg).cloned());
            (body.condition(&written), body.used_unsafe)
        });
        *used_unsafe |= is_unsafe;
        let test = test?;
        let names = Variables::new(&program, &self.params, &[], self.scope);
        Ok(Some(lower::expression(&program, test, &names)))
    }
}

fn is_view(attrs: &mut Attrs) -> bool {
    let options = attrs.options("view").ok().flatten();
    options.map(Options::finish).is_some()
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
