// SPDX-License-Identifier: MIT OR Apache-2.0

//! A tracepoint's parameters: `TP_PROTO`.

use std::collections::HashMap;
use std::fmt::Display;

use syn::{FnArg, ItemFn, Pat, Visibility};

use super::body::{part_types, Site, Value};
use super::drafts::FieldOptions;
use super::names::{self, CNames};
use super::scope::Scope;
use crate::diagnostic::{Checked, Located, Missing, Place, Report, Rule};
use crate::ir::{self, Argument, Builder, Compute};
use crate::model::{Address, CArgument, Param, Scalar, Signature, Type};
use crate::syntax::attrs::Attrs;
use crate::syntax::name_of;
use crate::{rules, Linux};

const MAX_PARAMETERS: usize = 512;
const NULLABLE: &str = "__nullable";
const PERF_TASK: &str = "__perf_task";
const PERF_COUNT: &str = "__perf_count";

/// A parameter, for an event whose empty body makes it a field.
pub(super) struct WrittenParam<'a> {
    pub ident: &'a syn::Ident,
    pub options: FieldOptions,
    pub exists: bool,
}

/// What the author's own C asks of the parameters' names.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum RawC {
    None,
    /// A condition has some, so a name changes only where it must.
    InCondition,
    /// The body has some, so no name changes.
    InBody,
}

/// The checked parameters, which are the names that a probe and a condition start with.
pub(super) struct Params<'a> {
    scope: &'a Scope<'a>,
    pub signature: Signature,
    pub written: Vec<WrittenParam<'a>>,
    pub raw_c: RawC,
    names: CNames,
    /// Each one's index in the signature, and whether it has a `#[c_type]`.
    by_name: HashMap<String, Checked<(usize, bool)>>,
}

pub(super) fn name_and_type<'f>(
    input: &'f FnArg,
    report: &Report,
) -> Checked<(&'f syn::Ident, &'f syn::PatType)> {
    let message = match input {
        FnArg::Typed(typed) => match &*typed.pat {
            Pat::Ident(name) => return Ok((&name.ident, typed)),
            _ => "a parameter needs a name",
        },
        FnArg::Receiver(_) => "an event has no `self`",
    };
    report.fail(Rule::Syntax, input, message, "write `name: Type`")
}

impl<'a> Params<'a> {
    pub fn check(
        function: &'a ItemFn,
        is_class: bool,
        raw_c: RawC,
        scope: &'a Scope<'a>,
    ) -> Checked<Self> {
        let (ident, inputs) = (&function.sig.ident, &function.sig.inputs);
        if inputs.len() > MAX_PARAMETERS {
            let message = format!("a tracepoint has at most {MAX_PARAMETERS} parameters");
            return scope
                .report
                .fail(Rule::Limit, ident, message, "pass an array or a view");
        }
        let mut params = Params {
            scope,
            signature: Signature::default(),
            written: Vec::new(),
            raw_c,
            names: CNames::default(),
            by_name: HashMap::new(),
        };
        params.names.linux = Some(scope.linux);
        params.names.keep = raw_c == RawC::InBody;
        params.signature.is_public = !matches!(function.vis, Visibility::Inherited);
        for input in inputs {
            if let Ok((ident, typed)) = name_and_type(input, scope.report) {
                params.add(ident, typed);
            }
        }
        let _ = params.check_count(function);
        let _ = params.check_perf(is_class);
        Ok(params)
    }

    fn fail<T>(
        &self,
        rule: Rule,
        at: impl Located,
        message: impl Display,
        help: impl Display,
    ) -> Checked<T> {
        self.scope.report.fail(rule, at, message, help)
    }

    fn add(&mut self, ident: &'a syn::Ident, typed: &syn::PatType) {
        let mut attrs = Attrs::new(&typed.attrs, self.scope.report);
        let exists = self.scope.has(&mut attrs);
        let mut options = FieldOptions::take(&mut attrs, self.scope);
        let perf = self.perf_role(&mut attrs, ident);
        attrs.finish();
        // That is the argument's spelling, and not its field's.
        let c_type = options.c_type.take();
        if exists {
            let name = name_of(ident);
            let param = match self.by_name.contains_key(&name) {
                true => self.fail(
                    Rule::DuplicateName,
                    ident,
                    format!("there are two parameters `{name}`"),
                    "rename one",
                ),
                false => options
                    .max
                    .and_then(|max| self.param(ident, &typed.ty, max)),
            };
            let param = param.and_then(|param| self.respelled(param, &c_type, perf, ident));
            let found = param.map(|param| {
                self.signature.params.push(param);
                (self.signature.params.len() - 1, c_type.is_some())
            });
            self.by_name.insert(name, found);
        }
        self.written.push(WrittenParam {
            ident,
            options,
            exists,
        });
    }

    /// The names that its C arguments have taken.
    pub fn c_names(&self) -> impl Iterator<Item = &str> {
        let arguments = self.signature.c_arguments();
        arguments.map(|argument| argument.name.as_str())
    }

    fn perf_role(&self, attrs: &mut Attrs, at: &syn::Ident) -> Option<&'static str> {
        let mut options = attrs.options("perf").ok()??;
        let roles = [("task", PERF_TASK), ("count", PERF_COUNT)]
            .map(|(word, wrapper)| options.word(word).then_some(wrapper));
        options.finish();
        if roles[0].is_some() == roles[1].is_some() {
            let message = "`#[perf]` gives a parameter one role";
            let help = "write `#[perf(task)]` or `#[perf(count)]`";
            self.scope
                .report
                .add(Rule::IgnoredAttribute, at, message, help);
        }
        roles[0].or(roles[1])
    }

    fn check_perf(&self, is_class: bool) -> Checked<()> {
        let signature = &self.signature;
        for param in &signature.params {
            let [CArgument {
                perf: Some(role),
                c_type,
                ..
            }] = &param.c_arguments[..]
            else {
                continue;
            };
            let (message, help) = match *role {
                _ if !is_class => (
                    format!(
                        "the kernel defines `{role}` for a class alone, so this would not compile"
                    ),
                    "make this a `#[class]` with one event",
                ),
                _ if signature.bundle.is_some() => (
                    format!("`{role}` needs an argument of its own, and these go in one struct"),
                    "pass at most 12 arguments",
                ),
                PERF_TASK if c_type != "struct task_struct *" => (
                    format!("perf keeps its task in a `struct task_struct *`, not a `{c_type}`"),
                    "write `&mut task_struct`",
                ),
                PERF_COUNT
                    if !matches!(param.ty, Type::Scalar(Scalar::Int(_) | Scalar::Typedef(_))) =>
                {
                    (
                        format!("perf cannot count a `{}`", param.ty),
                        "put `#[perf(count)]` on an integer",
                    )
                }
                _ => continue,
            };
            let mut idents = self.written.iter().map(|written| written.ident);
            let at = idents.find(|ident| name_of(ident) == param.name);
            return at.map_or(Ok(()), |at| self.fail(Rule::Arguments, at, message, help));
        }
        Ok(())
    }

    /// Applies `#[c_type]` and `#[perf]`, which say how C has the one argument.
    fn respelled(
        &self,
        mut param: Param,
        c_type: &Option<String>,
        perf: Option<&'static str>,
        at: &syn::Ident,
    ) -> Checked<Param> {
        match (&mut param.c_arguments[..], c_type) {
            (_, Some(_)) if self.signature.is_public => {
                return self.fail(
                    Rule::Type,
                    at,
                    "Rust could not be sure to pass what this `#[c_type]` takes",
                    "remove it, or the `pub`",
                )
            }
            ([only], c_type) => {
                (only.c_type, only.perf) = (c_type.clone().unwrap_or(only.c_type.clone()), perf)
            }
            (_, None) if perf.is_none() => {}
            _ => {
                return self.fail(
                    Rule::Type,
                    at,
                    format!("`{}` is two arguments in C", param.ty),
                    "`#[c_type]` and `#[perf]` go on one",
                )
            }
        }
        Ok(param)
    }

    fn param(
        &mut self,
        ident: &syn::Ident,
        written: &syn::Type,
        max: Option<u32>,
    ) -> Checked<Param> {
        let (name, ty) = (
            names::check_variable_name(ident, self.scope.report),
            self.scope.resolve(written),
        );
        let (name, ty) = (name?, ty?);
        let is_by_value = ty.is_aggregate() && !ty.is_identifier();
        if let Some(mistake) = is_by_value.then(|| rules::by_value(&ty, None)).flatten() {
            return mistake.fail(written, &format!("write `&{ty}`"), self.scope.report);
        }
        if let (true, Type::Scalar(Scalar::Typedef(typedef))) =
            (self.signature.is_public, ty.innermost())
        {
            if typedef.is_of_varying_width() {
                let message = format!(
                    "Rust could not be sure of the width of a `{}`",
                    typedef.name
                );
                let help = format!("take a `{}`, or remove the `pub`", typedef.int.rust());
                return self.fail(Rule::Type, written, message, help);
            }
        }
        let has_length = ty.present().slice_item().is_some()
            || matches!(
                ty.innermost(),
                Type::CStr | Type::Str | Type::Arguments | Type::Slice(_) | Type::Bitmask
            );
        if max.is_some() && !has_length {
            return self.fail(
                Rule::Type,
                written,
                format!("`{ty}` has no length for `#[max]` to bound"),
                "remove it",
            );
        }
        let (scope, may_be_null) = (
            self.scope,
            self.is_nullable(&ty) && !name.ends_with(NULLABLE),
        );
        let mut c_arguments = Vec::new();
        for (suffix, c_type) in ty.passed_as().c_parts() {
            let wanted = format!("{name}{}", if may_be_null { NULLABLE } else { suffix });
            let is_declared = |name: &str| scope.declares(name);
            c_arguments.push(CArgument {
                name: self.names.kept(&wanted, ident, is_declared, scope.report)?,
                c_type,
                perf: None,
            });
        }
        Ok(Param {
            c_arguments,
            name,
            ty,
            max,
        })
    }

    /// Whether BPF's verifier must be told that it may be NULL, by a suffix on its name.
    fn is_nullable(&self, ty: &Type) -> bool {
        let Type::Option(inner) = ty else {
            return false;
        };
        matches!(**inner, Type::Ref { .. })
            && inner.slice_item().is_none()
            && matches!(
                inner.innermost(),
                Type::Struct { .. } | Type::CpuMask | Type::Address(_)
            )
            && self.scope.linux >= Linux::NULLABLE_SUFFIX
            && self.raw_c == RawC::None
    }

    fn check_count(&mut self, function: &ItemFn) -> Checked<()> {
        let (name, count) = (&function.sig.ident, self.signature.c_arguments().count());
        // A parameter with no name has had its error.
        if self.by_name.is_empty() && self.written.len() == function.sig.inputs.len() {
            return self.fail(
                Rule::Arguments,
                name,
                "the kernel's trace macros need at least one argument",
                "pass something that tells calls apart, such as an id",
            );
        }
        if let Some(mistake) = rules::argument_count(count) {
            self.signature.bundle = Some(format!("trace_{}_args", name_of(name)));
            if !self.signature.is_public {
                let help = "pass a view that holds them, or make it a `pub fn`, whose values \
                            tpgen passes in a struct";
                return mistake.fail(name, help, self.scope.report);
            }
        }
        Ok(())
    }
}

impl Site for Params<'_> {
    fn input(&self, name: &str, ir: &mut Builder) -> Option<Checked<Value>> {
        let value = |(index, is_respelled): (usize, bool)| {
            let param = &self.signature.params[index];
            let is_ipv4 = param.ty == Type::Address(Address::Ipv4);
            let ty = param.ty.passed_as();
            let parts = part_types(&ty).into_iter().zip(&param.c_arguments);
            let parts = parts.map(|(ty, argument)| {
                let argument = Argument {
                    name: argument.name.clone(),
                    is_bundled: self.signature.bundle.is_some(),
                    is_respelled: is_respelled && !is_ipv4,
                    has_address_space: crate::ir::Space::NAMES
                        .iter()
                        .any(|space| argument.c_type.contains(space)),
                };
                ir.add(ty, Compute::Argument(argument))
            });
            let parts: Vec<_> = parts.collect();
            if is_ipv4 {
                let (ty, place) = (ty.by_ref(false), ir::Place::Variable(parts[0]));
                return Value::new(ty.clone(), ir.add(ty, Compute::Address(place)));
            }
            Value::of_parts(&ty, &parts).cut_at(param.max, ir)
        };
        Some(self.by_name.get(name)?.map(value))
    }

    fn input_names(&self) -> Box<dyn Iterator<Item = &str> + '_> {
        Box::new(self.by_name.keys().map(String::as_str))
    }

    fn has_input(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    fn remedy(&self) -> &'static str {
        "add it as a parameter"
    }

    fn unknown(&self, name: &str, help: String, at: Place) -> Checked<Value> {
        self.scope.report.unknown(
            Missing::Constant(name.into()),
            at,
            format!("there is no `{name}` here"),
            help,
        )
    }

    fn while_firing(&self, _: &dyn Display, _: &dyn Fn() -> Place) -> Checked<()> {
        Ok(())
    }

    fn while_printing(&self, at: Place) -> Checked<()> {
        self.fail(
            Rule::Format,
            at,
            "only a format has the names of an enum's values",
            "record the value itself",
        )
    }
}
