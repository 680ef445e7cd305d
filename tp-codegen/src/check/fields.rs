// SPDX-License-Identifier: MIT OR Apache-2.0

//! A record's fields. Each has the type of the expression that fills it.

use syn::{Expr, GenericArgument, Ident};

use super::body::Body;
use super::calls::callee;
use super::names;
use super::params::WrittenParam;
use super::scope::Scope;
use super::value::{clamp, int, upper_bound, Value};
use crate::diagnostic::{all, Checked, Located, Place, Rule};
use crate::model::probe::{self, Op, Source};
use crate::model::{Address, Cfg, Field, FieldType, Int, Scalar, Type};
use crate::syntax::attrs::Attrs;
use crate::syntax::name_of;
use crate::Linux;

/// What `__vstring` keeps, less its NUL.
const FORMATTED_MAX: u32 = 511;

/// The attributes of a field, or of a parameter that becomes one.
#[derive(Clone)]
pub(super) struct FieldOptions {
    pub docs: Vec<String>,
    pub max: Checked<Option<u32>>,
    pub appended: bool,
    pub c_type: Option<String>,
    pub allowed: Vec<Rule>,
}

impl FieldOptions {
    pub fn take(attrs: &mut Attrs, scope: &Scope) -> Self {
        FieldOptions {
            docs: attrs.docs(),
            max: scope.max(attrs),
            appended: attrs.take("appended").is_some(),
            c_type: super::raw::c_type(attrs, scope.report),
            allowed: attrs.allowed(),
        }
    }
}

/// A field as written, before the record is put in order.
pub(super) struct Draft {
    pub name: String,
    pub place: Place,
    pub options: FieldOptions,
    /// `None` if this kernel does not have the field.
    pub field: Checked<Option<Field>>,
}

pub(super) type Content = (FieldType, Source);

impl Draft {
    fn new(
        name: String,
        at: &Ident,
        options: &FieldOptions,
        content: Checked<Option<Content>>,
    ) -> Draft {
        let field = content.map(|content| {
            content.map(|(ty, source)| Field {
                name: name.clone(),
                docs: options.docs.clone(),
                c_type: options.c_type.clone(),
                ty,
                source,
            })
        });
        Draft {
            name,
            place: at.place(),
            options: options.clone(),
            field,
        }
    }
}

impl Body<'_> {
    pub fn entry_field(&mut self, written: &syn::FieldValue) -> Option<Draft> {
        let syn::Member::Named(ident) = &written.member else {
            self.scope.report.add(
                Rule::Syntax,
                &written.member,
                "a field needs a name",
                "write `name: value`",
            );
            return None;
        };
        let mut attrs = Attrs::new(&written.attrs, self.scope.report);
        let exists = self.scope.has(&mut attrs);
        let (options, cfg) = (FieldOptions::take(&mut attrs, self.scope), attrs.cfg());
        attrs.finish();
        let content = exists.then(|| {
            let content = self.scoped(|body| {
                body.configs.extend(cfg.clone());
                body.content(&written.expr, options.max?, ident)
            })?;
            names::check_field_name(ident, self.scope.report)?;
            if options.c_type.is_some() && content.0 != FieldType::Scalar(Scalar::Pointer) {
                return self.fail(
                    Rule::Type,
                    ident,
                    "another C type could give this field another layout",
                    "a field takes `#[c_type]` only if it is an address",
                );
            }
            match cfg {
                Some(cfg) => self.zero_without(cfg, content, ident),
                None => Ok(content),
            }
        });
        Some(Draft::new(
            name_of(ident),
            ident,
            &options,
            content.transpose(),
        ))
    }

    /// The field stays in every configuration, so that the record has one layout.
    fn zero_without(&self, cfg: Cfg, content: Content, at: &Ident) -> Checked<Content> {
        match content {
            (ty @ FieldType::Scalar(_), Source::Value(value)) => Ok((
                ty,
                Source::Value(Op::IfConfig(cfg).of([value, int(0, Int::INT)])),
            )),
            (ty, _) => self.fail(
                Rule::Unavailable,
                at,
                format!("`#[cfg]` cannot give a `{ty}` field a default"),
                "put it on a scalar field, or on the event",
            ),
        }
    }

    /// The fields of a parameter: two for a scalar that may be missing.
    pub fn param_fields(&mut self, param: &WrittenParam) -> Vec<Draft> {
        let (ident, name) = (param.ident, name_of(param.ident));
        let draft = |name, content| Draft::new(name, ident, &param.options, content);
        if !param.exists {
            return vec![draft(name, Ok(None))];
        }
        let value = self
            .name(&name, ident)
            .and_then(|value| names::check_field_name(ident, self.scope.report).map(|_| value));
        let payload = value
            .as_ref()
            .ok()
            .and_then(Value::payload)
            .filter(|payload| payload.ty.is_scalar());
        let (Ok(value), Some(payload)) = (&value, payload) else {
            return vec![draft(
                name,
                value
                    .and_then(|value| self.record(value, None, ident))
                    .map(Some),
            )];
        };
        let (flag_name, flag) = match value.ty {
            Type::Option(_) => (format!("has_{name}"), Value::bool(value.expr())),
            _ => (format!("{name}_err"), value.errno()),
        };
        let or_zero = Op::Cond.of([value.is_present(), payload.expr(), int(0, Int::INT)]);
        let fields = [(flag_name, flag), (name, Value::new(payload.ty, [or_zero]))];
        fields
            .map(|(name, value)| draft(name, self.record(value, None, ident).map(Some)))
            .into()
    }

    /// Forms that make a field but are no value, and then any value.
    fn content(&mut self, expr: &Expr, max: Option<u32>, field: &Ident) -> Checked<Content> {
        match expr {
            Expr::Array(array) => self.elements(array),
            Expr::MethodCall(call) if call.method == "to_array" => self.padded_copy(call),
            Expr::Call(call) if matches!(callee(call)[..], [name] if name == "filled") => {
                self.filled(call, field)
            }
            Expr::Unsafe(syn::ExprUnsafe { block, .. }) => match &block.stmts[..] {
                [syn::Stmt::Expr(inner, None)] => self.scoped(|body| {
                    body.in_unsafe = true;
                    body.content(inner, max, field)
                }),
                _ => self
                    .typed_value(expr)
                    .and_then(|value| self.record(value, max, field)),
            },
            Expr::Call(call)
                if matches!(callee(call)[..], [owner, name] if owner == "SockAddr" && name == "truncate")
                    && call.args.len() == 1 =>
            {
                let mut address = self.value_of(&call.args[0], &Type::DynSockAddr)?.parts;
                let count = clamp(address.remove(1), Address::Socket.size());
                Ok((
                    FieldType::Address(Address::Socket),
                    Source::Counted {
                        from: address.remove(0),
                        count,
                    },
                ))
            }
            _ => {
                let value = self.typed_value(expr)?;
                self.record(value, max, field)
            }
        }
    }

    fn elements(&mut self, array: &syn::ExprArray) -> Checked<Content> {
        let values = all(array.elems.iter().map(|element| self.value(element)))?;
        let Some(first) = values
            .iter()
            .find(|value| !value.untyped)
            .or(values.first())
        else {
            return self.fail(Rule::Type, array, "an array needs an element", "add one");
        };
        let element = self.scope.element(first.ty.clone(), array)?;
        let typed = values
            .iter()
            .zip(&array.elems)
            .map(|(value, at)| Ok(self.expect(value.clone(), &first.ty, at)?.expr()));
        Ok((
            FieldType::Array(element, values.len() as u32),
            Source::Elements(all(typed)?),
        ))
    }

    /// `x.to_array::<N>()`: what fits, then zeros. A string keeps room for its NUL.
    fn padded_copy(&mut self, call: &syn::ExprMethodCall) -> Checked<Content> {
        let len = match call.turbofish.as_ref().and_then(|list| list.args.first()) {
            Some(GenericArgument::Const(len)) => self.scope.length(len)?,
            Some(GenericArgument::Type(syn::Type::Path(name))) => {
                self.scope.length(&Expr::Path(syn::ExprPath {
                    attrs: Vec::new(),
                    qself: None,
                    path: name.path.clone(),
                }))?
            }
            _ => {
                return self.fail(
                    Rule::Type,
                    &call.method,
                    "`to_array` needs its length",
                    "write `.to_array::<16>()`",
                )
            }
        };
        let value = self.typed_value(&call.receiver)?;
        let mut slice = self.as_slice(value, &*call.receiver)?;
        let (element, room) = match slice.ty {
            Type::Slice(element) => (element, len),
            _ => (Scalar::Int(Int::CHAR), len - 1),
        };
        let count = clamp(
            slice.parts.remove(1),
            slice.max.map_or(room, |max| max.min(room)),
        );
        Ok((
            FieldType::Array(element, len),
            Source::Counted {
                from: slice.parts.remove(0),
                count,
            },
        ))
    }

    /// How a record keeps `value`. Strings, arrays and addresses are copied, never pointed at.
    fn record(&self, value: Value, max: Option<u32>, at: &Ident) -> Checked<Content> {
        let pointer = || {
            let is_plain = matches!(
                value.ty,
                Type::Ref { mutable: true, .. } | Type::Raw { mutable: true, .. }
            );
            let address = if is_plain {
                value.expr()
            } else {
                Op::PointerCast("void *".into()).of([value.expr()])
            };
            (FieldType::Scalar(Scalar::Pointer), Source::Value(address))
        };
        let content = match &value.ty {
            Type::Str | Type::Slice(_) | Type::Bitmask | Type::DynSockAddr => {
                return self.counted(value, max, at)
            }
            Type::Option(inner) if matches!(**inner, Type::CStr | Type::Str | Type::Slice(_)) => {
                return self.counted(or_null(&value, inner), max, at)
            }
            Type::Scalar(scalar) => (
                FieldType::Scalar(scalar.clone()),
                Source::Value(value.expr()),
            ),
            Type::Result(None) => (
                FieldType::Scalar(Scalar::Errno),
                Source::Value(value.expr()),
            ),
            Type::VaFormat => {
                self.scope
                    .require(Linux::VSTRING, "a formatted string", at)?;
                (
                    FieldType::String { max: FORMATTED_MAX },
                    Source::Formatted(self.without_locals(&value.expr(), at)?),
                )
            }
            Type::Ref { target, .. } => match &**target {
                Type::Array(element, len) => (
                    FieldType::Array(self.scope.element((**element).clone(), at)?, *len),
                    Source::Whole(value.expr()),
                ),
                Type::Address(address) => {
                    (FieldType::Address(*address), Source::Whole(value.expr()))
                }
                Type::CpuMask => (FieldType::CpuMask, Source::Whole(value.expr())),
                _ => pointer(),
            },
            Type::Raw { .. } => pointer(),
            Type::Option(inner) | Type::Result(Some(inner))
                if matches!(inner.innermost(), Type::Struct { .. }) =>
            {
                pointer()
            }
            other => {
                return self.fail(
                    Rule::UncheckedPointer,
                    at,
                    format!("a field cannot be `{other}`"),
                    "say what it holds otherwise, with `match` or `unwrap_or` in `Entry`",
                )
            }
        };
        if max.is_some() {
            return self.fail(
                Rule::Type,
                at,
                format!("`#[max]` cannot bound this `{}`", value.ty),
                "remove it",
            );
        }
        Ok(content)
    }

    /// A dynamic field, whose one clamped length drives reserving, copying and printing.
    fn counted(&self, value: Value, max: Option<u32>, at: &Ident) -> Checked<Content> {
        let default = match value.ty {
            Type::Str => Some(FieldType::DEFAULT_STRING_MAX),
            Type::DynSockAddr => self
                .scope
                .require(Linux::SOCKADDR, "a `DynSockAddr`", at)
                .map(|()| Some(FieldType::SOCKADDR_MAX))?,
            _ => None,
        };
        let Some(max) = max.or(value.bound()).or(default) else {
            let message = format!(
                "nothing bounds this `{}`, and the kernel drops a record that outgrows a page",
                value.ty
            );
            return self.fail(
                Rule::Unbounded,
                at,
                message,
                "put `#[max(N)]` on the parameter or the field; longer input is cut",
            );
        };
        let count = clamp(
            self.without_locals(&value.parts[1], at)?,
            max.min(u16::MAX.into()),
        );
        let max = upper_bound(&count).unwrap_or(max);
        let ty = match &value.ty {
            Type::Slice(element) => FieldType::Slice {
                element: element.clone(),
                max,
            },
            Type::Bitmask => FieldType::Bitmask { max },
            Type::DynSockAddr => FieldType::DynSockAddr,
            _ => FieldType::String { max },
        };
        Ok((
            ty,
            Source::Counted {
                from: self.without_locals(&value.parts[0], at)?,
                count,
            },
        ))
    }

    /// The kernel computes lengths in another function, where the probe's locals do not exist.
    fn without_locals(&self, expr: &probe::Expr, at: &Ident) -> Checked<probe::Expr> {
        let mut expr = expr.clone();
        while expr.any(&mut |op| matches!(op, Op::Local(_))) {
            self.replace_locals(&mut expr, at)?;
            self.limit_size(std::slice::from_ref(&expr), at)?;
        }
        Ok(expr)
    }

    fn replace_locals(&self, expr: &mut probe::Expr, at: &Ident) -> Checked<()> {
        match &expr.op {
            Op::Local(name) if self.initializers[name].has_call() => self.fail(
                Rule::Unbounded,
                at,
                format!(
                    "the kernel sizes this field in another function, before the call that sets \
                     `{name}` has run"
                ),
                "call the helper in the field itself, or pass its result as a parameter",
            ),
            Op::Local(name) => {
                *expr = self.initializers[name].clone();
                Ok(())
            }
            _ => expr
                .operands
                .iter_mut()
                .try_for_each(|operand| self.replace_locals(operand, at)),
        }
    }
}

/// A missing string is `(null)`, as the kernel has it, and a missing slice is empty.
fn or_null(value: &Value, inner: &Type) -> Value {
    let null = Value::text("(null)");
    let or_text = Op::OrElse.of([value.expr(), null.expr()]);
    let len_or = |absent| Op::Cond.of([value.expr(), value.parts[1].clone(), absent]);
    let parts = match inner {
        Type::CStr => vec![or_text],
        Type::Str => vec![or_text, len_or(null.parts[1].clone())],
        _ => vec![value.expr(), len_or(int(0, Int::USIZE))],
    };
    Value::load(inner, parts, false).with_max(value.max)
}
