// SPDX-License-Identifier: MIT OR Apache-2.0
//! What a probe has put into each field so far.

use std::collections::BTreeMap;

use tp_codegen::ir::{Compute, Id, Name, Place};
use tp_codegen::model::probe::BinaryOp;
use tp_codegen::model::{FieldType, Int, Scalar, Type};

use super::control::State;
use super::conversions::{integer, is_pointer, raw, text_room, NULL_TEXT};
use super::{type_of_field, Lowering, Said};
use crate::c::Expr;
use crate::handwritten::{field_of, Field, Storage};

#[derive(Clone, PartialEq)]
pub(super) enum Content {
    Value(Id),
    /// By index. Any other is zero.
    Elements(BTreeMap<u32, Id>),
    /// An array of the field's own type.
    Whole(Id),
    /// A pointer to elements, and their count.
    Copy(Id, Id),
    /// A string, and a limit to it.
    Text(Id, Option<Id>),
    Formatted(Id),
    /// The call that is handed the field.
    By(Id),
}

/// The field that `argument` points at the start of.
fn target(argument: &Expr) -> Option<(&str, bool)> {
    match argument.without_casts() {
        Expr::Prefix(op, inner) if op == "&" => match &**inner {
            Expr::Index(list, first) if first.to_string() == "0" => Some((field_of(list)?, false)),
            whole => Some((field_of(whole)?, true)),
        },
        other => Some((field_of(other)?, false)),
    }
}

impl<'a> Lowering<'a> {
    pub fn field(&self, name: &str) -> Said<(&'a Field, &'a FieldType)> {
        let mut fields = self.tracepoint.fields.iter().zip(self.fields);
        let found = fields.find(|(field, _)| field.name == name);
        let (field, recorded) = found.ok_or_else(|| format!("`{name}`, which is no field"))?;
        Ok((field, &recorded.ty))
    }

    pub fn field_value(&mut self, name: &str, expr: &Expr) -> Said<Id> {
        match self.state.fields.get(name) {
            _ if self.in_format() => self.stored(name),
            Some(Content::Value(value)) => Ok(*value),
            _ => Err(format!("this use of `{expr}`")),
        }
    }

    /// The bytes in a dynamic field.
    pub fn field_size(&mut self, name: &str, expr: &Expr) -> Said<Id> {
        let (field, ty) = self.field(name)?;
        let count = match (ty, &field.reserved_by[..]) {
            (FieldType::Slice { .. }, _) if self.in_format() => self
                .ir
                .add(integer(Int::USIZE), Compute::StoredLen(name.into())),
            (FieldType::Slice { .. }, [Some(count)]) => self.value(count)?,
            _ => return Err(format!("`{expr}`")),
        };
        Ok(match self.element_size(ty) {
            1 => count,
            size => {
                let size = self.ir.literal(size, Int::UINT);
                self.arithmetic(BinaryOp::Mul, count, size, Int::UINT)
            }
        })
    }

    fn element_size(&self, ty: &FieldType) -> u32 {
        ty.element().storage().width.bytes(self.header.word)
    }

    pub fn assign_in_record(&mut self, place: &Expr, value: &Expr) -> Said<Id> {
        let unsupported = || format!("the assignment to `{place}`");
        let c_type = &self.answer(place).map_err(|_| unsupported());
        let (name, index) = match place {
            Expr::Index(list, index) => (field_of(list), self.constant(index)),
            Expr::Prefix(op, list) if op == "*" => (field_of(list), Some(0)),
            Expr::Member(..) => (field_of(place), None),
            _ => (None, None),
        };
        let (field, ty) = self.field(name.ok_or_else(unsupported)?)?;
        let before = self.state.fields.get(&field.name).cloned();
        let (content, id) = match (
            ty,
            index.and_then(|it| u32::try_from(it).ok()),
            &field.storage,
        ) {
            (FieldType::Scalar(scalar), None, _) => {
                let c_type = &c_type.clone()?.ty;
                let id = self.each_branch(value, &|this, id| match scalar {
                    Scalar::Pointer
                        if c_type.pointee().is_some() && is_pointer(&this.ir[id].ty) =>
                    {
                        Ok(id)
                    }
                    _ => this.convert(id, c_type),
                })?;
                self.ir.name(id, Name::Hint(field.name.clone()));
                (Content::Value(id), id)
            }
            (_, None, Storage::Scalar) => {
                let start = self.value(value)?;
                let len = self.ir.literal(c_type.clone()?.ty.size, Int::USIZE);
                (self.copy(ty, start, len)?, start)
            }
            (_, Some(index), _)
                if ty.element().storage().is_char() && self.constant(value) == Some(0) =>
            {
                let nul = self.ir.literal(0, Int::CHAR);
                match (before, ty.array_len()) {
                    (None, _) if index == 0 => (self.text(""), nul),
                    (Some(text @ Content::Text(..)), Some(len)) if index + 1 == len => (text, nul),
                    _ => return Err(unsupported()),
                }
            }
            (_, Some(index), Storage::Array) if ty.array_len().is_some_and(|len| index < len) => {
                let mut elements = match before {
                    Some(Content::Elements(elements)) => elements,
                    None => BTreeMap::new(),
                    _ => return Err(format!("filling `{}` in two steps", field.name)),
                };
                let id = self.value_as(value, &c_type.clone()?.ty)?;
                elements.insert(index, id);
                (Content::Elements(elements), id)
            }
            _ => return Err(unsupported()),
        };
        self.state.fields.insert(field.name.clone(), content);
        (self.state.tested).retain(|(known, _)| !known.parts().contains(&place));
        Ok(id)
    }

    fn text(&mut self, literal: &str) -> Content {
        Content::Text(self.ir.add(Type::CStr, Compute::Text(literal.into())), None)
    }

    /// A call as a statement.
    pub fn run_call(&mut self, name: &str, arguments: &[Expr]) -> Said<()> {
        let is_written = |argument: &&Expr| {
            target(argument).is_some_and(|(field, by_address)| {
                by_address
                    || self
                        .field(field)
                        .is_ok_and(|it| !matches!(it.0.storage, Storage::Scalar))
            })
        };
        let written = Vec::from_iter(arguments.iter().filter(is_written));
        let (field, content) = match (arguments, &written[..]) {
            ([Expr::Name(field), rest @ ..], _) if name.starts_with("__assign_") => {
                (&**field, self.reserved(name, field, rest)?)
            }
            (_, []) => {
                self.helper(name, arguments, None)?;
                // It is called for what it writes, which may be a pointer that was tested.
                let State {
                    tested, variables, ..
                } = &mut self.state;
                tested.retain(|(known, _)| variables.keys().any(|it| known.is_name(it)));
                return Ok(());
            }
            (_, [out]) => {
                let field = target(out).map_or("", |(field, _)| field);
                (field, self.handed(name, arguments, out, field)?)
            }
            _ => return Err(format!("the call of `{name}`")),
        };
        match self.state.fields.insert(field.into(), content) {
            None => Ok(()),
            Some(Content::Elements(zeros)) if zeros.is_empty() => match &self.state.fields[field] {
                // What it leaves unwritten would no longer be zero.
                Content::By(_) => Err(format!("filling `{field}` in two steps")),
                _ => Ok(()),
            },
            _ => Err(format!("filling `{field}` in two steps")),
        }
    }

    /// `__assign_str` and its kin, whose field's own macro says most of it.
    fn reserved(&mut self, assign: &str, name: &str, rest: &[Expr]) -> Said<Content> {
        let (field, ty) = self.field(name)?;
        let is_vstring = field.declaration.starts_with("__vstring");
        match (assign, &field.reserved_by[..], rest) {
            ("__assign_str", [Some(source)], _) => {
                let may_stay_null = !matches!(source, Expr::Cond(..) | Expr::OrElse(..));
                let text = self.each_branch(source, &|this, id| match may_stay_null {
                    true => Ok(this.terminated(id)),
                    false => Ok(this.text_or(id, NULL_TEXT)),
                })?;
                Ok(Content::Text(text, None))
            }
            ("__assign_str" | "__assign_str_len", [Some(source), Some(len)], _) if !is_vstring => {
                // A fortified `strnlen` would stop the kernel, where the C's `memcpy` reads on.
                let text = self.each_branch(source, &|this, id| match text_room(
                    &this.ir[this.bare(id)].ty,
                ) {
                    Some(1) => Err(format!("`{source}`, which is longer than its array")),
                    _ => Ok(this.text_or(id, NULL_TEXT)),
                })?;
                let len = self.value(len)?;
                Ok(Content::Text(
                    text,
                    Some(self.as_integer(len, self.ir[len].int())),
                ))
            }
            ("__assign_vstr", [Some(Expr::Member(a, _, fmt)), Some(Expr::Member(b, _, va))], _)
                if a == b && [fmt, va] == ["fmt", "va"] =>
            {
                self.value(a).map(Content::Formatted)
            }
            ("__assign_sockaddr", _, [start, len]) => {
                let (start, len) = (self.value(start)?, self.value(len)?);
                self.copy(ty, start, len)
            }
            _ => Err(format!("the way in which `{name}` is filled")),
        }
    }

    /// A call that has the field as its argument `out`.
    fn handed(&mut self, name: &str, arguments: &[Expr], out: &Expr, field: &str) -> Said<Content> {
        let (_, ty) = self.field(field)?;
        let size = ty
            .array_len()
            .map(|len| i128::from(len * self.element_size(ty)));
        let is_all = |len: &[Expr]| len.iter().all(|len| self.constant(len) == size);
        let is_first = arguments.first() == Some(out) && !matches!(ty, FieldType::Scalar(_));
        match (
            name,
            arguments.get(1..).filter(|_| is_first).unwrap_or_default(),
        ) {
            ("memcpy" | "memmove" | "memcpy_and_pad", [start, len]) => {
                let (start, noted) = (self.value(start)?, self.code.resolved.len());
                let len = self.value(len)?;
                // A fixed field has one size in every configuration, and `verify` checks it.
                if self.known(len).is_some() && self.known(len) == size {
                    self.code.resolved.truncate(noted);
                }
                return self.copy(ty, start, len);
            }
            (
                "ether_addr_copy" | "uuid_copy" | "guid_copy" | "export_uuid" | "export_guid",
                [start],
            ) => {
                let len = self
                    .ir
                    .literal(if name.starts_with("ether") { 6 } else { 16 }, Int::USIZE);
                let start = self.value(start)?;
                return self.copy(ty, start, len);
            }
            ("memset", [zero, _]) if self.constant(zero) == Some(0) && size.is_some() => {
                return Ok(Content::Elements(BTreeMap::new()))
            }
            ("eth_zero_addr", []) if is_first && size.is_some() => {
                return Ok(Content::Elements(BTreeMap::new()))
            }
            ("strscpy" | "strscpy_pad" | "strlcpy", [source, len @ ..])
                if size.is_some() && is_all(len) && ty.element().storage().is_char() =>
            {
                let text = self.each_branch(source, &|this, id| Ok(this.text_or(id, "")))?;
                return Ok(Content::Text(text, None));
            }
            _ if ty.is_dynamic() => return Err(format!("filling `{field}` with `{name}`")),
            _ => {}
        }
        let pointer = match type_of_field(ty) {
            Type::Ref { target, .. } => self.ir.add(
                target.by_ref(true),
                Compute::First(Place::Field(field.into())),
            ),
            scalar => self.ir.add(
                scalar.by_ref(true),
                Compute::Address(Place::Field(field.into())),
            ),
        };
        self.state.tested.push((out.clone(), pointer));
        let call = self.helper(name, arguments, None);
        self.state.tested.pop();
        call.map(Content::By)
    }

    /// A copy of `bytes` bytes.
    fn copy(&mut self, ty: &FieldType, start: Id, bytes: Id) -> Said<Content> {
        let (element, size) = (element_of(ty), i128::from(self.element_size(ty)));
        let count = match (
            self.known(bytes),
            self.ir[self.unconverted(bytes)].compute.clone(),
        ) {
            (Some(bytes), _) if bytes % size == 0 => self.ir.literal(bytes / size, Int::USIZE),
            _ if size == 1 => self.as_integer(bytes, self.ir[bytes].int()),
            (_, Compute::Binary(BinaryOp::Mul, a, b)) if self.known(b) == Some(size) => a,
            (_, Compute::Binary(BinaryOp::Mul, a, b)) if self.known(a) == Some(size) => b,
            _ => return Err("a copy that may end inside an element".into()),
        };
        match self.known(count).zip(ty.array_len()) {
            Some((count, len)) if count > len.into() => {
                Err("a copy past the end of its field".into())
            }
            Some((count, len)) if count == len.into() => {
                let (array, source) = (self.bare(start), Type::Array(element.clone().into(), len));
                let is_alike = |own: &Type| match (own, &element) {
                    (Type::Scalar(Scalar::Int(a)), Type::Scalar(Scalar::Int(b))) => {
                        a == b && a.is_char() == b.is_char()
                    }
                    _ => false,
                };
                Ok(Content::Whole(match &self.ir[array].ty {
                    Type::Ref { target, .. } if matches!(&**target, Type::Array(own, has) if *has == len && is_alike(own)) => {
                        array
                    }
                    _ => self.cast(array, source.by_ref(false)),
                }))
            }
            _ => Ok(Content::Copy(self.cast(start, raw(element)), count)),
        }
    }
}

pub(super) fn element_of(ty: &FieldType) -> Type {
    Type::Scalar(ty.element())
}
