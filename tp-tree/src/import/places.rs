// SPDX-License-Identifier: MIT OR Apache-2.0
//! Members, elements and calls, and the views and helpers that they need.

use tp_codegen::model::{Int, Width};

use super::translate::Translator;
use super::value::{Binding, Said, Sort, Value};
use crate::c::{CType, Expr, Kind};
use crate::views::{identifier, int_name};

/// `be32_to_cpu` and its kin: the Rust type, its width, and whether the result is in host order.
fn byte_swap(name: &str) -> Option<(String, Width, bool)> {
    let name = match name.trim_start_matches('_') {
        "ntohs" => "be16_to_cpu",
        "ntohl" => "be32_to_cpu",
        "htons" => "cpu_to_be16",
        "htonl" => "cpu_to_be32",
        other => other,
    };
    let (stem, to_host) = name
        .strip_suffix("_to_cpu")
        .map(|stem| (stem, true))
        .or(name.strip_prefix("cpu_to_").map(|stem| (stem, false)))?;
    let (order, bits) = stem.split_at_checked(2)?;
    let width = [Width::W16, Width::W32, Width::W64]
        .into_iter()
        .find(|width| width.least_bits().to_string() == bits)?;
    ["be", "le"].contains(&order).then(|| {
        (
            format!("{}e{bits}", order[..1].to_uppercase()),
            width,
            to_host,
        )
    })
}

impl Translator<'_> {
    /// A member, an element, or what a pointer points at.
    pub fn place(&mut self, expr: &Expr) -> Said<Value> {
        let answer = self.answer(expr)?;
        let (base, index) = match expr {
            Expr::Member(..) if !self.in_format => return self.member(expr, false),
            Expr::Index(base, index) => (base, Some(index)),
            Expr::Prefix(_, base) if !self.in_format => (base, None),
            _ => return Err(format!("printing `{expr}`, which is not in the record")),
        };
        let (position, base) = (
            index.map_or(Some(0), |index| self.answer(index).ok()?.value),
            self.value(base)?,
        );
        let text = match (base.sort, position, index) {
            (Sort::Array, Some(position), _) => {
                format!("{}[{position}]", base.within(Binding::Term))
            }
            (Sort::Array, _, Some(index)) => format!(
                "{}.get({}).unwrap_or(0)",
                base.within(Binding::Term),
                self.int(index, Int::USIZE)?.text
            ),
            (Sort::Ref, Some(0), _) => return Ok(base),
            (Sort::Raw, Some(0), _) => format!("unsafe {{ *{} }}", base.within(Binding::Prefix)),
            _ => return Err(format!("`{expr}`")),
        };
        Value::declared(text, &answer.ty, &mut self.needs.views)
    }

    /// With `as_text`, a `char` array is taken to have its NUL, as the C takes it.
    pub fn member(&mut self, expr: &Expr, as_text: bool) -> Said<Value> {
        let (answer, mut path, mut base) = (self.answer(expr)?, Vec::new(), expr);
        // A type with no name can have no view, so the path goes through it.
        while let Expr::Member(inner, arrow, name) = base {
            path.insert(0, &**name);
            base = inner;
            let is_unnamed = |ty: &CType| {
                matches!(ty.kind, Kind::Record { tag: None, .. }) && ty.typedef.is_none()
            };
            if *arrow == "->" || !is_unnamed(&self.answer(base)?.ty) {
                break;
            }
        }
        let owner = self.value(base)?;
        let view = match owner.sort {
            Sort::Ref => owner
                .ty
                .trim_start_matches("&mut ")
                .trim_start_matches('&')
                .replace("r#", ""),
            Sort::Array => owner.ty[1..]
                .split(';')
                .next()
                .unwrap_or_default()
                .to_owned(),
            _ => {
                return Err(format!(
                    "`{expr}`, where `{base}` is no plain pointer to a struct"
                ))
            }
        };
        let mut value = Value::declared("", &answer.ty, &mut self.needs.views)?;
        let mut member = self
            .needs
            .views
            .member(path[path.len() - 1], answer)
            .ok_or_else(|| format!("the type {}", answer.ty))?;
        let mut suffix = "";
        if !self.keeps_mutability {
            member.ty = member.ty.replace("&mut ", "&");
        }
        if as_text {
            member.attributes.push("#[nul_terminated]".into());
            (value.ty, value.sort, suffix) = ("&CStr".into(), Sort::Text, "_text");
        } else if self.nullable.contains(expr) && value.sort == Sort::Ref {
            member.ty = format!("Option<{}>", member.ty);
            (value.ty, value.sort, suffix) = (member.ty.clone(), Sort::Nullable, "_or_null");
        }
        let name = self
            .needs
            .add_member(&view, &path.join("."), member, suffix)?;
        let first = if owner.sort == Sort::Array { "[0]" } else { "" };
        Ok(Value {
            text: format!("{}{first}.{name}", owner.within(Binding::Term)),
            ..value
        })
    }

    pub fn address_of(&mut self, place: &Expr) -> Said<Value> {
        let (ty, value) = (&self.answer(place)?.ty, self.value(place)?);
        match (&ty.kind, place) {
            (Kind::Record { .. }, _) => Ok(value),
            (Kind::Array(..), _) => Ok(value),
            (_, Expr::Member(..)) if ty.storage().is_some() => Ok(Value {
                binding: Binding::Prefix,
                ..Value::term(
                    format!("&{}", value.text),
                    format!("&{}", value.ty),
                    Sort::Raw,
                )
            }),
            _ => Err(format!("the address of `{place}`")),
        }
    }

    pub fn global(&mut self, name: &str, ty: &CType) -> Said<Value> {
        let value = Value::declared(identifier(name), ty, &mut self.needs.views)?;
        let declared = self.needs.views.rust_type(ty).unwrap_or_default();
        self.needs.externs.insert(
            name.into(),
            format!("safe static {}: {declared};", identifier(name)),
        );
        Ok(value)
    }

    pub fn call(&mut self, name: &str, arguments: &[Expr], expr: &Expr) -> Said<Value> {
        if let ("__get_dynamic_array_len", [Expr::Name(field)], true) =
            (name, arguments, self.in_format)
        {
            let bytes = self
                .names
                .get(field)
                .filter(|field| field.ty == "&[u8]")
                .ok_or_else(|| format!("`{expr}`"))?;
            return Ok(bytes.method("len()", "usize", Sort::Int(Int::USIZE)));
        }
        let ty = &self.answer(expr)?.ty;
        match (name, arguments, byte_swap(name)) {
            ("likely" | "unlikely", [_], _) => self.truth(expr),
            ("MAJOR" | "MINOR", [device], _)
                if self.answer(device)?.ty.storage() == Some(Int::UINT) =>
            {
                Ok(self.int(device, Int::UINT)?.method(
                    &format!("{}()", name.to_lowercase()),
                    "c_uint",
                    Sort::Int(Int::UINT),
                ))
            }
            ("READ_ONCE", [place], _) => self.value(place).map(|value| Value {
                text: format!("read_once({})", value.text),
                ..value
            }),
            ("min" | "max" | "min_t" | "max_t", [.., a, b], _) => {
                let int = ty.storage().ok_or_else(|| format!("`{expr}`"))?;
                let (a, b) = (
                    self.int(a, int)?.typed(int_name(int), int),
                    self.int(b, int)?,
                );
                Ok(a.method(
                    &format!("{}({})", &name[..3], b.text),
                    int_name(int),
                    Sort::Int(int),
                ))
            }
            (_, [operand], Some((ordered, width, to_host))) => {
                let (int, value) = (Int::new(width, false), self.value(operand)?);
                Ok(match to_host {
                    true if value.ty == ordered => {
                        value.method("get()", int.rust(), Sort::Int(int))
                    }
                    true => Value::term(
                        format!("{ordered}::from_raw({}).get()", value.into_int(int)?.text),
                        int.rust(),
                        Sort::Int(int),
                    ),
                    false => Value::term(
                        format!("{ordered}::new({})", value.into_int(int)?.text),
                        ordered,
                        Sort::Ordered(int),
                    ),
                })
            }
            _ if self.in_format => Err(format!("calling `{name}` to print")),
            _ if matches!(ty.kind, Kind::Record { .. }) => {
                Err("a struct that is passed by value".into())
            }
            _ => {
                let result = Value::declared("", ty, &mut self.needs.views)?;
                Ok(Value {
                    text: self.helper(name, arguments, Some(&result.ty))?,
                    ..result
                })
            }
        }
    }

    /// Declares a helper for these arguments, and gives the call.
    pub fn helper(
        &mut self,
        name: &str,
        arguments: &[Expr],
        returns: Option<&str>,
    ) -> Said<String> {
        // A macro has no type, and takes its arguments as they come.
        let declared = match self
            .facts
            .of(self.tracepoint, name)
            .map(|answer| &answer.ty.kind)
        {
            Some(Kind::Function {
                params: Some(params),
                ..
            }) if params.len() == arguments.len() => &params[..],
            _ => &[],
        };
        let (mut params, mut values) = (Vec::new(), Vec::new());
        for (index, argument) in arguments.iter().enumerate() {
            let (own, mut value) = (
                self.answer(argument).map(|answer| &answer.ty),
                self.value(argument)?,
            );
            if own
                .as_ref()
                .is_ok_and(|ty| matches!(ty.kind, Kind::Record { .. }))
                && value.sort != Sort::Opaque
            {
                return Err("a struct that is passed by value".into());
            }
            let ty = declared
                .get(index)
                .or(own.ok())
                .filter(|ty| ty.storage().is_some());
            if let Some(ty) =
                ty.filter(|_| !declared.is_empty() || matches!(value.sort, Sort::Literal(_)))
            {
                value = Value {
                    ty: Value::declared("", ty, &mut self.needs.views)?.ty,
                    ..value.convert(ty, &mut self.needs.views)?
                };
            }
            params.push(match value.sort {
                Sort::Array if value.text == "out" => format!("&mut {}", value.ty),
                Sort::Array => format!("&{}", value.ty),
                Sort::Nullable => value.ty,
                _ if value.text == "out" => value.ty,
                _ => value.ty.replace("&mut ", "&").replacen(
                    "*mut ",
                    "*const ",
                    usize::from(value.ty.starts_with("*mut ")),
                ),
            });
            values.push(value.text);
        }
        Ok(format!(
            "{}({})",
            self.needs.add_helper(name, &params, arguments, returns),
            values.join(", ")
        ))
    }
}
