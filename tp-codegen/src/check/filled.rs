// SPDX-License-Identifier: MIT OR Apache-2.0
//! `filled::<T>(…)`: a field that C assigns.

use syn::{Expr, GenericArgument, Ident};

use super::body::Body;
use super::fields::Content;
use super::value::{address_of, Value};
use crate::diagnostic::{Checked, Rule};
use crate::model::probe::{Op, Source};
use crate::model::{FieldType, Scalar, Type};
use crate::syntax::name_of;

impl Body<'_> {
    pub fn filled(&mut self, call: &syn::ExprCall, field: &Ident) -> Checked<Content> {
        let written = match &*call.func {
            Expr::Path(path) => match &path.path.segments[0].arguments {
                syn::PathArguments::AngleBracketed(list) => list.args.first(),
                _ => None,
            },
            _ => None,
        };
        let Some(GenericArgument::Type(written)) = written else {
            return self.fail(
                Rule::Type,
                call,
                "`filled` needs the field's type",
                "write `filled::<u32>()`",
            );
        };
        let ty = self.scope.resolve(written)?;
        let source = match call.args.iter().collect::<Vec<_>>()[..] {
            [] => Source::Elsewhere,
            [Expr::Lit(syn::ExprLit {
                lit: syn::Lit::Str(declaration),
                ..
            })] => {
                self.require_unsafe("raw C", call)?;
                Source::Declared(declaration.value())
            }
            [Expr::Closure(closure)] if closure.inputs.len() == 1 => {
                self.filling_call(closure, &ty, field)?
            }
            _ => {
                return self.fail(
                    Rule::Syntax,
                    &call.args,
                    "`filled` cannot take this",
                    "give it nothing, `|out| helper(out)`, or the field's C declaration",
                )
            }
        };
        // The raw C alone bounds a dynamic field that it declares.
        let is_declared = matches!(source, Source::Declared(_));
        let ty = match ty {
            Type::Scalar(scalar) => FieldType::Scalar(scalar),
            Type::Raw { .. } => FieldType::Scalar(Scalar::Pointer),
            Type::Address(address) => FieldType::Address(address),
            Type::Array(element, len) => {
                FieldType::Array(self.scope.element(*element, written)?, len)
            }
            Type::CStr if is_declared => FieldType::String { max: 0 },
            Type::DynSockAddr if is_declared => FieldType::DynSockAddr,
            Type::Slice(element) if is_declared => FieldType::Slice { element, max: 0 },
            other => {
                return self.fail(
                    Rule::Type,
                    written,
                    format!("a helper cannot fill a `{other}`"),
                    "use a type of a fixed size",
                )
            }
        };
        Ok((ty, source))
    }

    /// `|out| helper(out, …)`, where `out` points at the field.
    fn filling_call(
        &mut self,
        closure: &syn::ExprClosure,
        ty: &Type,
        field: &Ident,
    ) -> Checked<Source> {
        self.require_unsafe("trusting a helper to assign all of a field", closure)?;
        let place = Op::Field(name_of(field));
        let pointer = if ty.is_aggregate() {
            place.clone().of([])
        } else {
            address_of(place.clone().of([]))
        };
        let call = self
            .scoped(|body| {
                body.bind_let_pattern(
                    &closure.inputs[0],
                    Ok(Value::new(ty.clone().by_ref(true), [pointer])),
                    &closure.body,
                )?;
                match &*closure.body {
                    Expr::Call(call) => body.helper_call(call),
                    other => body.fail(
                        Rule::Syntax,
                        other,
                        "expected a call of a helper",
                        "write `|out| helper(out)`",
                    ),
                }
            })?
            .0;
        if !call.any(&mut |op| *op == place) {
            return self.fail(
                Rule::Unassigned,
                &*closure.body,
                "this is not handed the field, which would hold old buffer contents",
                "pass it the closure's parameter",
            );
        }
        Ok(Source::FilledBy(call))
    }
}
