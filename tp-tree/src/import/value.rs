// SPDX-License-Identifier: MIT OR Apache-2.0
//! A Rust expression that stands for a C one, and the conversions that C leaves unsaid.

use tp_codegen::model::{Int, Width};

use crate::c::{CType, Kind};
use crate::views::{int_name, ViewSet};

/// The error says what the language cannot say.
pub(super) type Said<T> = Result<T, String>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Sort {
    /// An integer that its use gives a type.
    Literal(i128),
    Bool,
    Int(Int),
    /// An enum or a bitwise typedef, which needs `as` for arithmetic.
    Wrapped(Int),
    Ordered(Int),
    /// A pointer to a view, or a view in memory.
    Ref,
    Nullable,
    /// Any other pointer.
    Raw,
    /// A string with its NUL.
    Text,
    NullableText,
    Array,
    /// A struct by value, which can only be handed on.
    Opaque,
}

/// How loosely the text binds.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Binding {
    Term,
    Prefix,
    Cast,
    Loose,
}

#[derive(Clone, Debug)]
pub(super) struct Value {
    pub text: String,
    pub binding: Binding,
    /// Its type, as the definition writes it.
    pub ty: String,
    pub sort: Sort,
}

impl Value {
    pub fn term(text: impl Into<String>, ty: impl Into<String>, sort: Sort) -> Value {
        Value {
            text: text.into(),
            binding: Binding::Term,
            ty: ty.into(),
            sort,
        }
    }

    pub fn literal(text: String, value: i128) -> Value {
        Value {
            binding: if value < 0 {
                Binding::Prefix
            } else {
                Binding::Term
            },
            ..Value::term(text, "c_int", Sort::Literal(value))
        }
    }

    pub fn truth(text: String, binding: Binding) -> Value {
        Value {
            binding,
            ..Value::term(text, "bool", Sort::Bool)
        }
    }

    /// Something that C declares as `ty`.
    pub fn declared(text: impl Into<String>, ty: &CType, views: &mut ViewSet) -> Said<Value> {
        let rust = views
            .rust_type(ty)
            .ok_or_else(|| format!("the type {ty}"))?;
        let sort = match (&ty.kind, ty.storage()) {
            (Kind::Bool, _) => Sort::Bool,
            (Kind::Ordered(..), Some(int)) => Sort::Ordered(int),
            (Kind::Bitwise(_) | Kind::Enum { tag: Some(_), .. }, Some(int)) => Sort::Wrapped(int),
            (_, Some(int)) => Sort::Int(int),
            (Kind::Array(..), _) => Sort::Array,
            (Kind::Record { .. }, _) => {
                return Ok(Value::term(text, format!("&{rust}"), Sort::Ref))
            }
            _ if rust.starts_with('&') => Sort::Ref,
            _ if rust.starts_with("Option") => Sort::NullableText,
            _ => Sort::Raw,
        };
        Ok(Value::term(text, rust, sort))
    }

    /// In parentheses if it binds more loosely than that.
    pub fn within(&self, binding: Binding) -> String {
        if self.binding > binding {
            format!("({})", self.text)
        } else {
            self.text.clone()
        }
    }

    pub fn method(&self, call: &str, ty: &str, sort: Sort) -> Value {
        Value::term(format!("{}.{call}", self.within(Binding::Term)), ty, sort)
    }

    pub fn cast(&self, ty: &str, sort: Sort) -> Value {
        Value {
            binding: Binding::Cast,
            ..Value::term(format!("{} as {ty}", self.within(Binding::Cast)), ty, sort)
        }
    }

    /// With a type of its own, where nothing around it would give it one.
    pub fn typed(self, ty: &str, int: Int) -> Value {
        match self.sort {
            Sort::Literal(_) if int != Int::INT => self.cast(ty, Sort::Int(int)),
            _ => self,
        }
    }

    /// The same pointer, as something that `as` takes.
    pub fn address(self) -> Said<Value> {
        match self.sort {
            Sort::Text | Sort::NullableText => {
                Ok(self.method("as_ptr()", "*const c_char", Sort::Raw))
            }
            Sort::Ref | Sort::Nullable | Sort::Raw | Sort::Array | Sort::Literal(_) => Ok(self),
            _ => self.into_int(Int::USIZE),
        }
    }

    pub fn into_int(self, int: Int) -> Said<Value> {
        self.into_named_int(if int.is_char() { "u8" } else { int_name(int) }, int)
    }

    pub fn into_named_int(self, name: &str, int: Int) -> Said<Value> {
        Ok(match self.sort {
            Sort::Literal(value) if int.range().contains(&value) => self,
            Sort::Int(own) if own == int => self,
            Sort::Ordered(own) => {
                return self
                    .method("raw()", own.rust(), Sort::Int(own))
                    .into_named_int(name, int)
            }
            Sort::Opaque => return Err("a struct that is passed by value".into()),
            Sort::Text | Sort::NullableText => self.address()?.cast(name, Sort::Int(int)),
            _ => self.cast(name, Sort::Int(int)),
        })
    }

    /// Whether it is not zero.
    pub fn into_truth(self) -> Said<Value> {
        Ok(match self.sort {
            Sort::Bool => self,
            Sort::Literal(value) => Value::truth((value != 0).to_string(), Binding::Term),
            Sort::Nullable | Sort::NullableText => self.method("is_some()", "bool", Sort::Bool),
            Sort::Raw if self.ty.starts_with('*') || self.ty == "FnPtr" => Value::truth(
                format!("!{}.is_null()", self.within(Binding::Term)),
                Binding::Prefix,
            ),
            Sort::Int(_) => Value::truth(
                format!("{} != 0", self.within(Binding::Cast)),
                Binding::Loose,
            ),
            Sort::Wrapped(int) | Sort::Ordered(int) => return self.into_int(int)?.into_truth(),
            _ => return self.into_int(Int::USIZE)?.into_truth(),
        })
    }

    /// As C converts it when it is assigned or cast to `ty`.
    pub fn convert(self, ty: &CType, views: &mut ViewSet) -> Said<Value> {
        let wanted = Value::declared("", ty, views)?;
        let is_same = wanted.ty.replace("&mut ", "&") == self.ty.replace("&mut ", "&")
            && !matches!(self.sort, Sort::Literal(_));
        match (wanted.sort, self.sort) {
            _ if is_same => Ok(self),
            (Sort::Bool, _) => self.into_truth(),
            (Sort::Int(int), _) if int.is_char() => self.into_int(int),
            (Sort::Int(int), _) => self.into_named_int(&wanted.ty, int),
            (Sort::Wrapped(int), Sort::Ordered(_)) if matches!(ty.kind, Kind::Bitwise(_)) => {
                Ok(self.into_int(int)?.cast(&wanted.ty, wanted.sort))
            }
            (Sort::Wrapped(_), _) if matches!(ty.kind, Kind::Bitwise(_)) => {
                Ok(self.cast(&wanted.ty, wanted.sort))
            }
            (Sort::Wrapped(int) | Sort::Ordered(int), _) => Ok(Value {
                text: format!("{}::from_raw({})", wanted.ty, self.into_int(int)?.text),
                ..wanted
            }),
            (Sort::NullableText, Sort::Text) => Ok(self),
            (Sort::Ref, Sort::Nullable)
                if self.ty.replace("&mut ", "&")
                    == format!("Option<{}>", wanted.ty.replace("&mut ", "&")) =>
            {
                Ok(self)
            }
            (Sort::Ref, Sort::Literal(_)) => Err("a pointer that may be NULL here".into()),
            (Sort::Ref, _) if ty.pointee().is_some() => {
                let (reference, raw) = if wanted.ty.starts_with("&mut ") {
                    ("&mut ", "*mut ")
                } else {
                    ("&", "*const ")
                };
                let pointer = self
                    .address()?
                    .cast(&wanted.ty.replacen(reference, raw, 1), Sort::Raw);
                Ok(Value {
                    text: format!("unsafe {{ {reference}*({}) }}", pointer.text),
                    ..wanted
                })
            }
            (Sort::Raw, _) => Ok(self.address()?.cast(&wanted.ty, Sort::Raw)),
            (Sort::NullableText, _) => Ok(self.address()?.cast("*const c_char", Sort::Raw)),
            _ => Err(format!("a conversion to {ty}")),
        }
    }
}

/// The type that C computes in, and passes to `printf`.
pub(super) fn promoted(int: Int) -> Int {
    if int.width < Width::W32 {
        Int::INT
    } else {
        int
    }
}
