// SPDX-License-Identifier: MIT OR Apache-2.0
//! Members, elements, variables of the kernel's, and what pointers point at.

use tp_codegen::ir::{Compute, Id, Place, Space};
use tp_codegen::model::probe::BinaryOp;
use tp_codegen::model::{Int, Scalar, Type, Width};

use super::conversions::{is_mutable, is_pointer, is_same, raw};
use super::{rust_type, Lowering, Said};
use crate::c::{Expr, Kind};
use crate::rust::is_unwritable;

/// Something in memory.
pub(super) struct Object {
    pub place: Place,
    pub ty: Type,
    mutable: bool,
}

impl Lowering<'_> {
    /// Its value, or its address if it is an array or a struct.
    pub fn read(&mut self, expr: &Expr) -> Said<Id> {
        let Object { place, ty, mutable } = self.object(expr)?;
        Ok(match (ty, place) {
            (Type::Array(target, 0), place @ Place::Member { .. }) => self.ir.add(
                Type::Raw {
                    target,
                    mutable: false,
                },
                Compute::First(place),
            ),
            (Type::Array(_, 0), _) => return Err(format!("`{expr}`, which has no length")),
            (ty, Place::Pointee(pointer)) if ty.is_aggregate() => {
                self.struct_at(pointer, ty.by_ref(mutable))
            }
            (ty @ Type::Array(..), place) => self.ir.add(ty.by_ref(mutable), Compute::First(place)),
            (ty @ Type::Struct { .. }, place) => {
                self.ir.add(ty.by_ref(mutable), Compute::Address(place))
            }
            (ty, place) => self.ir.add(ty, Compute::Load(place)),
        })
    }

    pub fn object(&mut self, expr: &Expr) -> Said<Object> {
        if self.in_format() && !matches!(expr, Expr::Index(..)) {
            return Err(format!("printing `{expr}`, which is not in the record"));
        }
        let answer = self.answer(expr)?;
        let (ty, mutable) = (rust_type(&answer.ty)?, !answer.ty.is_const);
        let place = match expr {
            Expr::Member(..) => return self.member(expr, ty),
            Expr::Name(name)
                if !self.state.variables.contains_key(name) && !is_unwritable(name) =>
            {
                self.code.globals.insert(name.clone(), ty.clone());
                Place::Global(name.clone())
            }
            Expr::Index(list, index) => {
                let (list, index) = (self.value(list)?, self.value(index)?);
                self.element(list, index, &ty, expr)?
            }
            Expr::Prefix(op, pointer) if op == "*" => {
                let (pointer, first) = (self.value(pointer)?, self.ir.literal(0, Int::USIZE));
                self.element(pointer, first, &ty, expr)?
            }
            _ => return Err(format!("`{expr}`")),
        };
        Ok(Object { place, ty, mutable })
    }

    fn member(&mut self, expr: &Expr, mut ty: Type) -> Said<Object> {
        let (answer, mut path, mut base) = (self.answer(expr)?, Vec::new(), expr);
        // A type with no name can have no view, so the path goes through it.
        while let Expr::Member(inner, arrow, name) = base {
            path.insert(0, &**name);
            base = inner;
            if *arrow == "->" || !self.answer(base)?.ty.is_unnamed() {
                break;
            }
        }
        let of_base = &self.answer(base)?.ty;
        let owner = match &of_base.kind {
            Kind::Pointer(owner) | Kind::Array(owner, _) => owner,
            _ => of_base,
        };
        let view @ Type::Struct { c, .. } = &rust_type(owner)? else {
            return Err(format!("`{expr}`"));
        };
        let pointer = self.value(base)?;
        let mutable = is_mutable(&self.ir[pointer].ty) && !owner.is_const;
        let base = self.struct_at(pointer, view.clone().by_ref(mutable));
        let space = answer.space();
        if space == Some(Space::NoDeref) {
            ty = raw(Type::Void);
        }
        let (owner, path) = (c.clone(), path.join("."));
        let key = (owner.clone(), path.clone());
        self.code.members.insert(key, (ty.clone(), answer.bits));
        let place = Place::Member {
            base,
            owner,
            path,
            is_bitfield: answer.bits.is_some(),
            space,
        };
        Ok(Object { place, ty, mutable })
    }

    /// `list[index]`, which is a `ty`.
    fn element(&mut self, list: Id, index: Id, ty: &Type, expr: &Expr) -> Said<Place> {
        let (from, position) = (self.ir[list].ty.clone(), self.known(index));
        let mutable = is_mutable(&from);
        let len = match &from {
            Type::Ref { target, .. } => match &**target {
                Type::Array(element, len) if self.in_format() || is_same(element, ty) => {
                    i128::from(*len)
                }
                _ => 0,
            },
            _ => 0,
        };
        Ok(match position {
            Some(at) if (0..len).contains(&at) => {
                Place::Element(list, self.ir.literal(at, Int::USIZE))
            }
            _ if self.in_format() => return Err(format!("printing `{expr}`")),
            // An array of one at a struct's end stands for more.
            None if len > 1 && !is_pointer(ty) => {
                Place::Element(list, self.as_integer(index, Int::USIZE))
            }
            Some(0) if matches!(&from, Type::Ref { target, .. } if is_same(target, ty)) => {
                Place::Pointee(list)
            }
            Some(0) => Place::Pointee(self.cast(
                list,
                Type::Raw {
                    target: ty.clone().into(),
                    mutable,
                },
            )),
            Some(at @ 1..4096) => {
                let array = Type::Array(ty.clone().into(), at as u32 + 1).by_ref(mutable);
                Place::Element(self.cast(list, array), self.ir.literal(at, Int::USIZE))
            }
            _ => Place::Pointee(self.offset(BinaryOp::Add, list, index, ty)?),
        })
    }

    pub fn address_of(&mut self, place: &Expr) -> Said<Id> {
        match (place, &self.answer(place)?.ty.kind) {
            (_, Kind::Record { .. } | Kind::Array(..)) => self.value(place),
            (Expr::Prefix(op, pointer), _) if op == "*" => self.value(pointer),
            (Expr::Index(list, index), _) => {
                let element = rust_type(&self.answer(place)?.ty)?;
                let (list, index) = (self.value(list)?, self.value(index)?);
                self.offset(BinaryOp::Add, list, index, &element)
            }
            _ => match self.object(place) {
                Ok(Object {
                    place: member @ Place::Member { .. },
                    ty,
                    mutable,
                }) if ty.is_scalar() => {
                    Ok(self.ir.add(ty.by_ref(mutable), Compute::Address(member)))
                }
                _ => Err(format!("the address of `{place}`")),
            },
        }
    }

    pub fn pointer_arithmetic(&mut self, op: BinaryOp, a: Id, b: Id, expr: &Expr) -> Said<Id> {
        let (left, right) = (self.ir[a].ty.clone(), self.ir[b].ty.clone());
        match (op, is_pointer(&left), is_pointer(&right)) {
            (BinaryOp::Add, false, true) => self.pointer_arithmetic(op, b, a, expr),
            (BinaryOp::Add | BinaryOp::Sub, true, false) => {
                let target = self
                    .answer(expr)?
                    .ty
                    .pointee()
                    .ok_or("arithmetic on a pointer")?;
                self.offset(op, a, b, &rust_type(target).unwrap_or(Type::Void))
            }
            (BinaryOp::Sub, true, true) if self.subtracts_bytes(expr) => {
                let long = Int::new(Width::Word, true);
                Ok(self.arithmetic(op, a, b, long))
            }
            _ => Err("arithmetic on a pointer".into()),
        }
    }

    /// C's types decide, since a field that holds a pointer has none in the IR.
    fn subtracts_bytes(&self, difference: &Expr) -> bool {
        let first = difference.operands().into_iter().next();
        match first
            .and_then(|it| self.answer(it).ok())
            .map(|it| &it.ty.kind)
        {
            Some(Kind::Pointer(target) | Kind::Array(target, _)) => {
                target.size == 1 || target.kind == Kind::Void
            }
            _ => false,
        }
    }

    /// A pointer to the `element` that is `count` from `start`.
    fn offset(&mut self, op: BinaryOp, start: Id, count: Id, element: &Type) -> Said<Id> {
        let to = Type::Raw {
            target: element.clone().into(),
            mutable: is_mutable(&self.ir[start].ty),
        };
        if self.known(count) == Some(0) {
            return Ok(self.cast(start, to));
        }
        let size = size_of(element).filter(|_| !self.in_format());
        let mut bytes = self.as_integer(count, Int::USIZE);
        if let size @ 2.. = size.ok_or("arithmetic on a pointer")? {
            let size = self.ir.literal(size, Int::USIZE);
            bytes = self.ir.binary(BinaryOp::Mul, bytes, size);
        }
        let address = self.as_integer(start, Int::USIZE);
        let address = self.scalar(Scalar::Int(Int::USIZE), Compute::Binary(op, address, bytes));
        Ok(self.cast(address, to))
    }
}

/// If it is the same on every target.
fn size_of(ty: &Type) -> Option<u32> {
    match ty {
        Type::Void => Some(1),
        Type::Scalar(scalar) if scalar.storage().width != Width::Word => {
            Some(scalar.storage().width.bytes(8))
        }
        _ => None,
    }
}
