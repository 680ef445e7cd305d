// SPDX-License-Identifier: MIT OR Apache-2.0

//! A tracepoint's parameters: `TP_PROTO`.

use syn::{FnArg, ItemFn, Pat, Visibility};

use super::body::Body;
use super::fields::FieldOptions;
use super::names;
use super::value::Value;
use crate::diagnostic::{Checked, Rule};
use crate::model::probe::Op;
use crate::model::{CArgument, Param, Scalar, Signature, Type};
use crate::syntax::attrs::Attrs;
use crate::syntax::name_of;

/// BPF programs attach to tracepoints of at most this many arguments, and the kernel's BPF glue
/// does not compile for more.
const MAX_C_ARGUMENTS: usize = 12;
const PERF_TASK: &str = "__perf_task";
const PERF_COUNT: &str = "__perf_count";

/// A parameter, for an event whose empty body makes it a field.
pub(super) struct WrittenParam<'a> {
    pub ident: &'a syn::Ident,
    pub options: FieldOptions,
    pub exists: bool,
}

impl Body<'_> {
    /// Checks the parameters and binds their names.
    pub fn params<'f>(
        &mut self,
        function: &'f ItemFn,
        is_class: bool,
    ) -> (Signature, Vec<WrittenParam<'f>>) {
        let (mut signature, mut written) = (Signature::default(), Vec::new());
        signature.is_public = !matches!(function.vis, Visibility::Inherited);
        let mut bound = Vec::new();
        for input in &function.sig.inputs {
            let Ok((ident, typed)) = self.name_and_type(input) else {
                continue;
            };
            let mut attrs = Attrs::new(&typed.attrs, self.scope.report);
            let exists = self.scope.has(&mut attrs);
            let options = FieldOptions::take(&mut attrs, self.scope);
            let perf = self.perf_role(&mut attrs);
            attrs.finish();
            if exists {
                let name = name_of(ident);
                let param = match bound.iter().any(|(earlier, _)| *earlier == name) {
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
                let param = param
                    .and_then(|param| self.respelled(param, &options, perf, &signature, ident));
                bound.push((name, param.clone()));
                signature.params.extend(param);
            }
            written.push(WrittenParam {
                ident,
                // That is the argument's spelling, and not its field's.
                options: FieldOptions {
                    c_type: None,
                    ..options
                },
                exists,
            });
        }
        let _ = self.check_count(function, &mut signature, bound.len());
        let _ = self.check_perf(&function.sig.ident, &signature, is_class);
        for (name, param) in bound {
            self.bindings
                .push((name, param.map(|param| value_of(&param, &signature))));
        }
        (signature, written)
    }

    fn perf_role(&self, attrs: &mut Attrs) -> Option<&'static str> {
        let mut options = attrs.options("perf").ok()??;
        let roles = [("task", PERF_TASK), ("count", PERF_COUNT)]
            .map(|(word, wrapper)| options.word(word).then_some(wrapper));
        options.finish();
        roles[0].or(roles[1])
    }

    fn check_perf(&self, at: &syn::Ident, signature: &Signature, is_class: bool) -> Checked<()> {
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
            return self.fail(Rule::Arguments, at, message, help);
        }
        Ok(())
    }

    /// Applies `#[c_type]` and `#[perf]`, which say how C has the one argument.
    fn respelled(
        &self,
        mut param: Param,
        options: &FieldOptions,
        perf: Option<&'static str>,
        signature: &Signature,
        at: &syn::Ident,
    ) -> Checked<Param> {
        match (&mut param.c_arguments[..], &options.c_type) {
            (_, Some(_)) if signature.is_public => {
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

    fn name_and_type<'f>(&self, input: &'f FnArg) -> Checked<(&'f syn::Ident, &'f syn::PatType)> {
        match input {
            FnArg::Typed(typed) => match &*typed.pat {
                Pat::Ident(name) => Ok((&name.ident, typed)),
                _ => self.fail(
                    Rule::Syntax,
                    input,
                    "a parameter needs a name",
                    "write `name: Type`",
                ),
            },
            FnArg::Receiver(_) => self.fail(
                Rule::Syntax,
                input,
                "an event has no `self`",
                "write `name: Type`",
            ),
        }
    }

    fn param(
        &mut self,
        ident: &syn::Ident,
        written: &syn::Type,
        max: Option<u32>,
    ) -> Checked<Param> {
        let (name, ty) = (
            names::check_c_name(ident, "a parameter", self.scope.report),
            self.scope.resolve(written),
        );
        let (name, ty) = (name?, ty?);
        if ty.is_aggregate() && !matches!(ty, Type::Address(_)) {
            let message = format!(
                "a tracepoint cannot take `{ty}` by value: BPF passes each argument in 8 bytes"
            );
            return self.fail(Rule::Arguments, written, message, format!("write `&{ty}`"));
        }
        let has_length = matches!(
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
        let c_parts = ty.passed_as().c_parts().into_iter();
        let c_arguments = c_parts.map(|(suffix, c_type)| CArgument {
            name: self.fresh_name(&format!("{name}{suffix}")),
            c_type,
            perf: None,
        });
        Ok(Param {
            c_arguments: c_arguments.collect(),
            name,
            ty,
            max,
        })
    }

    fn check_count(
        &self,
        function: &ItemFn,
        signature: &mut Signature,
        declared: usize,
    ) -> Checked<()> {
        let (name, count) = (&function.sig.ident, signature.c_arguments().count());
        if declared == 0
            && !function
                .sig
                .inputs
                .iter()
                .any(|input| matches!(input, FnArg::Receiver(_)))
        {
            return self.fail(
                Rule::Arguments,
                name,
                "the kernel's trace macros need at least one argument",
                "pass something that tells calls apart, such as an id",
            );
        }
        if count > MAX_C_ARGUMENTS {
            signature.bundle = Some(format!("trace_{}_args", name_of(name)));
            if !signature.is_public {
                return self.fail(
                    Rule::Arguments,
                    name,
                    format!(
                        "this takes {count} arguments in C, and the kernel's BPF glue does not \
                         compile for more than {MAX_C_ARGUMENTS}"
                    ),
                    "pass a view that holds them, or make it a `pub fn`, whose values tpgen \
                     passes in a struct",
                );
            }
        }
        Ok(())
    }
}

fn value_of(param: &Param, signature: &Signature) -> Value {
    let part = |argument: &CArgument| match signature.bundle {
        Some(_) => {
            Op::Member(argument.name.clone()).of([Op::Deref.of([Op::Name("args".into()).of([])])])
        }
        None => Op::Name(argument.name.clone()).of([]),
    };
    Value::load(
        &param.ty.passed_as(),
        param.c_arguments.iter().map(part).collect(),
        false,
    )
    .with_max(param.max)
}
