// SPDX-License-Identifier: MIT OR Apache-2.0
//! The conversions that C makes in silence, and its casts.

use tp_codegen::ir::{Compute, Id, Place};
use tp_codegen::model::probe::BinaryOp;
use tp_codegen::model::{Int, Scalar, Type, Width};

use super::{rust_type, Lowering, Said};
use crate::c::CType;
use crate::rust::{type_name, weakened};

/// What the kernel records for a NULL string.
pub(super) const NULL_TEXT: &str = "(null)";

pub(super) fn raw(target: Type) -> Type {
    Type::Raw {
        target: target.into(),
        mutable: false,
    }
}

pub(super) fn integer(int: Int) -> Type {
    Type::Scalar(Scalar::Int(int))
}

pub(super) fn is_same(a: &Type, b: &Type) -> bool {
    type_name(&weakened(a)) == type_name(&weakened(b))
}

pub(super) fn is_pointer(ty: &Type) -> bool {
    !matches!(ty, Type::Scalar(scalar) if !matches!(scalar, Scalar::Pointer | Scalar::Function))
}

pub(super) fn is_text(ty: &Type) -> bool {
    match ty {
        Type::Option(inner) => is_text(inner),
        Type::Ref { target, .. } => target.char_array_len().is_some(),
        other => *other == Type::CStr,
    }
}

/// The length of an array of `char`. An array of one at a struct's end stands for more.
pub(super) fn text_room(ty: &Type) -> Option<u32> {
    match ty {
        Type::Ref { target, .. } => target.char_array_len(),
        _ => None,
    }
}

/// What a pointer or an array leads to.
pub(super) fn pointee(ty: &Type) -> Type {
    match ty {
        Type::Ref { target, .. } => match &**target {
            Type::Array(element, _) => (**element).clone(),
            other => other.clone(),
        },
        Type::Raw { target, .. } => (**target).clone(),
        text if is_text(text) => integer(Int::CHAR),
        _ => Type::Void,
    }
}

pub(super) fn is_mutable(ty: &Type) -> bool {
    matches!(
        ty,
        Type::Ref { mutable: true, .. } | Type::Raw { mutable: true, .. }
    )
}

impl Lowering<'_> {
    /// `value as int`, with a `long` as wide as this tree's.
    pub fn number(&mut self, value: i128, int: Int) -> Id {
        let unused = 128 - 8 * int.width.bytes(self.header.word);
        let value = match int.signed {
            true => value << unused >> unused,
            false => ((value as u128) << unused >> unused) as i128,
        };
        if int.range().contains(&value) {
            return self.ir.literal(value, int);
        }
        // A definition's `long` holds only what it does on every target.
        let wide = self.ir.literal(value, Int::new(Width::W64, int.signed));
        self.scalar(Scalar::Int(int), Compute::Convert(wide))
    }

    /// The number that it is, even if only a 64-bit `long` can hold that.
    pub fn known(&self, id: Id) -> Option<i128> {
        match self.ir[id].compute {
            Compute::Convert(wide) if self.ir[wide].int().width == Width::W64 => {
                self.ir[id].known.or(self.ir[wide]
                    .known
                    .filter(|_| self.ir[id].int().width == Width::Word))
            }
            _ => self.ir[id].known,
        }
    }

    /// As something with that size and sign that takes arithmetic.
    pub fn as_integer(&mut self, id: Id, int: Int) -> Id {
        match &self.ir[id].ty {
            Type::Scalar(scalar) if scalar.as_int() == Some(int) => id,
            _ => self.as_scalar(id, &Scalar::Int(int)),
        }
    }

    /// With exactly that type, as a field needs it.
    pub fn as_scalar(&mut self, id: Id, to: &Scalar) -> Id {
        let (from, wanted) = (self.ir[id].ty.clone(), Type::Scalar(to.clone()));
        if is_same(&from, &wanted) {
            return id;
        }
        let operand = match (self.ir[id].scalar(), to) {
            (_, Scalar::Bool) => return self.is_set(id),
            (_, Scalar::Pointer | Scalar::Function) => return self.cast(self.bare(id), wanted),
            (_, Scalar::Int(int)) if self.ir[id].literal().is_some() => {
                return self.number(self.ir[id].literal().unwrap_or(0), *int)
            }
            (ordered @ Scalar::Ordered(..), _) if wanted == integer(ordered.storage()) => id,
            (ordered @ Scalar::Ordered(..), _) => self.as_integer(id, ordered.storage()),
            (_, Scalar::Ordered(..) | Scalar::Enum(_)) => match self.ir[id].compute {
                Compute::Convert(inner)
                    if is_same(&self.ir[inner].ty, &wanted)
                        && self.ir[id].int() == to.storage() =>
                {
                    return inner
                }
                _ => self.as_integer(id, to.storage()),
            },
            _ => match self.ir[id].compute {
                Compute::Convert(inner) if self.only_widens(id, inner) => {
                    return self.as_scalar(inner, to)
                }
                _ => self.bare(id),
            },
        };
        self.ir.add(wanted, Compute::Convert(operand))
    }

    /// Whether `wide` has the number of `inner`, and no name that code could use.
    fn only_widens(&self, wide: Id, inner: Id) -> bool {
        let (from, to) = (self.ir[inner].int(), self.ir[wide].int());
        let holds_it =
            from == to || (from.width < to.width.min(Width::W32) && (to.signed || !from.signed));
        holds_it && self.ir[wide].name.is_none() && self.ir[inner].ty.is_scalar()
    }

    /// Whether it is not zero.
    pub fn is_set(&mut self, id: Id) -> Id {
        match (&self.ir[id].ty, self.ir[id].literal()) {
            (Type::Scalar(Scalar::Bool), _) => id,
            (_, Some(value)) => self.ir.bool(value != 0),
            (pointer, _) if is_pointer(pointer) => {
                let pointer = self.bare(id);
                if !is_pointer(&self.ir[pointer].ty) {
                    return self.is_set(pointer);
                }
                let is_null = self.ir.is_null(pointer);
                self.ir.not(is_null)
            }
            _ => {
                let int = self.ir[id].int();
                let (value, zero) = (self.as_integer(id, int), self.ir.literal(0, int));
                self.scalar(Scalar::Bool, Compute::Binary(BinaryOp::Ne, value, zero))
            }
        }
    }

    /// The same address, without the casts that it has been through.
    pub fn bare(&self, id: Id) -> Id {
        match self.ir[id].compute {
            Compute::Cast(inner) => self.bare(inner),
            _ => id,
        }
    }

    /// An address or a number as that pointer type.
    pub fn cast(&mut self, id: Id, to: Type) -> Id {
        let from = &self.ir[id].ty;
        if is_same(from, &to) && (is_mutable(from) || !is_mutable(&to)) {
            return id;
        }
        let address = match is_pointer(from) {
            true if self.ir[id].name.is_none() => self.bare(id),
            true => id,
            false => self.as_integer(id, Int::USIZE),
        };
        match is_same(&self.ir[address].ty, &to) && address != id {
            true => self.cast(address, to),
            false => self.ir.add(to, Compute::Cast(address)),
        }
    }

    /// As C converts it when it is assigned or cast to `ty`.
    pub fn convert(&mut self, id: Id, ty: &CType) -> Said<Id> {
        let (from, to) = (self.ir[id].ty.clone(), rust_type(ty)?);
        let mutable = ty.pointee().is_some_and(|target| !target.is_const);
        let is_null = self.ir[self.bare(id)].literal() == Some(0);
        Ok(match &to {
            Type::Scalar(scalar) => match scalar.as_int() {
                Some(int) if self.ir[id].literal().is_some() => {
                    self.as_scalar(id, &Scalar::Int(int))
                }
                Some(_)
                    if scalar.as_int() == self.ir[id].scalar().as_int() && !is_pointer(&from) =>
                {
                    id
                }
                _ => self.as_scalar(id, scalar),
            },
            Type::Struct { .. } | Type::Array(..) => return Err(format!("a copy of a whole {ty}")),
            _ if is_text(&to) && is_text(&from) => id,
            Type::Raw { .. }
                if matches!(from, Type::Ref { .. }) && is_same(&pointee(&from), &pointee(&to)) =>
            {
                id
            }
            Type::Ref { .. } if !is_null => self.struct_at(id, to),
            _ => self.cast(
                id,
                Type::Raw {
                    target: pointee(&to).into(),
                    mutable,
                },
            ),
        })
    }

    /// A pointer as the reference `to`.
    pub fn struct_at(&mut self, pointer: Id, to: Type) -> Id {
        match &self.ir[pointer].ty {
            Type::Ref { target, .. } if matches!(&**target, Type::Array(element, _) if is_same(element, &pointee(&to))) =>
            {
                let first = self.ir.literal(0, Int::USIZE);
                self.ir
                    .add(to, Compute::Address(Place::Element(pointer, first)))
            }
            _ => self.cast(pointer, to),
        }
    }

    /// What C takes for a string with its NUL. It may be NULL.
    pub fn terminated(&mut self, id: Id) -> Id {
        let start = self.bare(id);
        match (&self.ir[start].ty, &self.ir[start].compute) {
            (Type::CStr | Type::Option(_), _) => start,
            (ty, Compute::First(member @ Place::Member { .. }))
                if is_same(&pointee(ty), &integer(Int::CHAR)) && text_room(ty) != Some(1) =>
            {
                self.ir.add(Type::CStr, Compute::First(member.clone()))
            }
            (_, Compute::Literal(0)) => self.ir.add(Type::CStr, Compute::Text(NULL_TEXT.into())),
            (_, Compute::First(_) | Compute::Address(_)) => {
                let start = self.cast(start, raw(integer(Int::CHAR)));
                self.ir.add(Type::CStr, Compute::Cast(start))
            }
            _ => {
                let (is_set, mut code) = (self.is_set(start), Vec::new());
                let text = self.within(&mut code, |this| {
                    let start = this.cast(start, raw(integer(Int::CHAR)));
                    this.ir.add(Type::CStr, Compute::Cast(start))
                });
                let null = self.ir.add(Type::CStr, Compute::Text(NULL_TEXT.into()));
                self.ir.select(is_set, code, text, null)
            }
        }
    }

    /// Text that may fill all of its array, with `absent` for NULL.
    pub fn text_or(&mut self, id: Id, absent: &str) -> Id {
        let start = self.bare(id);
        if text_room(&self.ir[start].ty) > Some(1) {
            return self.ir.add(Type::CStr, Compute::Cast(start));
        }
        let text = self.terminated(id);
        if self.ir[text].ty == Type::CStr {
            return text;
        }
        let absent = self.ir.add(Type::CStr, Compute::Text(absent.into()));
        self.ir.add(Type::CStr, Compute::OrElse(text, absent))
    }
}
