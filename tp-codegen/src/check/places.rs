// SPDX-License-Identifier: MIT OR Apache-2.0

//! Things in memory: members, elements, and what pointers point at.

use syn::{Expr, RangeLimits};

use super::body::Body;
use super::value::{address_of, clamp, deref, int, Value};
use crate::diagnostic::{suggest, Checked, Located, Missing, Rule};
use crate::model::probe::{self, BinaryOp, Op};
use crate::model::{Cfg, Int, Type};
use crate::syntax::name_of;

/// A C object that can be read, and perhaps assigned.
pub(super) struct Object {
    pub ty: Type,
    pub expr: probe::Expr,
    pub mutable: bool,
    is_bitfield: bool,
    nul_terminated: bool,
}

impl Object {
    pub fn read(&self) -> Value {
        match &self.ty {
            Type::Array(_, len) if self.nul_terminated => Value::new(
                Type::Str,
                [
                    self.expr.clone(),
                    Op::BoundedStrLen(len - 1).of([self.expr.clone()]),
                ],
            ),
            // C promotes a bitfield to `int`, whatever its declared type.
            Type::Scalar(scalar) if self.is_bitfield => Value::scalar(
                scalar.clone(),
                Op::Convert(scalar.clone(), scalar.clone()).of([self.expr.clone()]),
            ),
            ty => Value::load(ty, vec![self.expr.clone()], self.mutable),
        }
    }
}

impl Body<'_> {
    pub fn member(&mut self, field: &syn::ExprField) -> Checked<Object> {
        let base = self.typed_value(&field.base)?;
        let (name, mutable) = match &base.ty {
            Type::Ref { target, mutable } => match &**target {
                Type::Struct { name, .. } => (name, *mutable),
                _ => return self.cannot_follow(&base, &field.base),
            },
            _ => return self.cannot_follow(&base, &field.base),
        };
        let view = &self.scope.structs[name];
        let wanted = match &field.member {
            syn::Member::Named(ident) => name_of(ident),
            syn::Member::Unnamed(index) => index.index.to_string(),
        };
        let Some(member) = view.members.iter().find(|member| member.name == wanted) else {
            self.scope.unless_broken(&format!("{name}.{wanted}"))?;
            let known = view.members.iter().map(|member| member.name.as_str());
            let help = suggest(
                &wanted,
                known,
                "add it to the view, or let `tpgen views` do so",
            );
            return self.scope.report.unknown(
                Missing::Member(name.clone(), wanted.clone()),
                &field.member,
                format!("the view `{name}` has no member `{wanted}`"),
                help,
            );
        };
        if !view
            .cfg
            .iter()
            .chain(&member.cfg)
            .all(|needed| self.guarantees(needed))
        {
            let message = format!("some configurations have no `{name}.{wanted}`");
            return self.fail(
                Rule::Unavailable,
                &field.member,
                message,
                "put the same `#[cfg]` on this field or on the event",
            );
        }
        let expr = Op::Member(member.path.clone()).of([deref(base.expr())]);
        Ok(Object {
            ty: member.ty.clone(),
            expr,
            mutable,
            is_bitfield: member.bits.is_some(),
            nul_terminated: member.nul_terminated,
        })
    }

    fn guarantees(&self, needed: &Cfg) -> bool {
        fn implies(known: &Cfg, needed: &Cfg) -> bool {
            known == needed
                || matches!(known, Cfg::All(parts) if parts.iter().any(|part| implies(part, needed)))
        }
        self.configs.iter().any(|known| implies(known, needed))
            || match needed {
                Cfg::All(parts) => parts.iter().all(|part| self.guarantees(part)),
                Cfg::Any(parts) => parts.iter().any(|part| self.guarantees(part)),
                _ => false,
            }
    }

    pub fn cannot_follow<T>(&self, base: &Value, at: &Expr) -> Checked<T> {
        let (rule, message, help) = match &base.ty {
            Type::Option(_) => (
                Rule::UncheckedPointer,
                "this may be NULL, and following it would oops".into(),
                "write `if let Some(p) = … { p.member } else { 0 }`",
            ),
            Type::Result(_) => (
                Rule::UncheckedPointer,
                "this may be an `ERR_PTR`, and following it would oops".into(),
                "write `match … { Ok(p) => p.member, Err(_) => 0 }`",
            ),
            Type::Raw { .. } => (
                Rule::UncheckedPointer,
                "nothing says that this raw pointer is valid".into(),
                "write `unsafe { &*pointer.cast::<View>() }`",
            ),
            Type::Scalar(crate::model::Scalar::Pointer) => (
                Rule::OutsideRecord,
                "the record keeps only this address, and the object may be freed before the \
                 record is printed"
                    .into(),
                "copy what you want of it into a field of `Entry`",
            ),
            other => (
                Rule::Type,
                format!("`{other}` has no members or elements to reach this way"),
                "only a view has members, and only an array has elements",
            ),
        };
        self.fail(rule, at, message, help)
    }

    /// `*pointer`
    pub fn pointee(&mut self, pointer: &Expr) -> Checked<Object> {
        let value = self.typed_value(pointer)?;
        let (target, mutable) = match &value.ty {
            Type::Ref { target, mutable } => (target, *mutable),
            Type::Raw { target, mutable } if **target != Type::Void => {
                self.require_unsafe("following a raw pointer", pointer)?;
                (target, *mutable)
            }
            _ => return self.cannot_follow(&value, pointer),
        };
        // An array is held as a pointer to its first element.
        let decays = matches!(
            **target,
            Type::Array(..) | Type::Address(crate::model::Address::Mac)
        );
        let expr = if decays {
            value.expr()
        } else {
            deref(value.expr())
        };
        Ok(Object {
            ty: (**target).clone(),
            expr,
            mutable,
            is_bitfield: false,
            nul_terminated: false,
        })
    }

    pub fn reference(&mut self, reference: &syn::ExprReference) -> Checked<Value> {
        let value = match &*reference.expr {
            Expr::Field(field) => match self.member(field)? {
                object if object.ty.is_scalar() && !object.is_bitfield => {
                    Value::new(object.ty.by_ref(object.mutable), [address_of(object.expr)])
                }
                object => object.read(),
            },
            other => self.typed_value(other)?,
        };
        match value.ty {
            Type::Ref { mutable: false, .. } if reference.mutability.is_some() => self.fail(
                Rule::Type,
                reference,
                "this is behind a `const` pointer",
                "declare the parameter `&mut`",
            ),
            Type::Ref { target, .. } => Ok(Value::new(
                target.by_ref(reference.mutability.is_some()),
                value.parts,
            )),
            Type::Str | Type::Slice(_) => Ok(value),
            other => self.fail(
                Rule::Type,
                reference,
                format!("this `{other}` has no address to take"),
                "remove the `&`",
            ),
        }
    }

    /// An array as a slice. A slice or a string stays as it is.
    pub fn as_slice(&self, value: Value, at: impl Located) -> Checked<Value> {
        match (&value.ty, value.target()) {
            (Type::Slice(_) | Type::Str, _) => Ok(value),
            (_, Some(Type::Array(element, len))) => {
                let element = self.scope.element((**element).clone(), at)?;
                Ok(Value::new(
                    Type::Slice(element),
                    [value.expr(), int(*len, Int::USIZE)],
                ))
            }
            (other, _) => self.fail(
                Rule::Type,
                at,
                format!("`{other}` is not an array, a slice or a string"),
                "use one of those",
            ),
        }
    }

    pub fn index(&mut self, index: &syn::ExprIndex) -> Checked<Value> {
        let base = self.typed_value(&index.expr)?;
        if let Expr::Range(range) = &*index.index {
            return self.prefix(base, range, &index.expr);
        }
        let position = self.value(&index.index)?;
        let position = self.as_length(position, &*index.index)?;
        match (&base.ty, base.target(), position.constant()) {
            (Type::Ref { mutable, .. }, Some(Type::Array(element, len)), Some(at))
                if at < i128::from(*len) =>
            {
                Ok(Value::load(
                    element,
                    vec![Op::Index.of([base.expr(), position])],
                    *mutable,
                ))
            }
            (Type::Slice(_), ..) | (_, Some(Type::Array(..)), _) => self.fail(
                Rule::Unbounded,
                &*index.index,
                format!("this index can be past the end of the `{}`", base.ty),
                "use a constant within a fixed array, or `.get(index).unwrap_or(0)`",
            ),
            _ => self.cannot_follow(&base, &index.expr),
        }
    }

    /// `base[..end]`, which stops at the end of `base`.
    fn prefix(&mut self, base: Value, range: &syn::ExprRange, at: &Expr) -> Checked<Value> {
        if range.start.is_some()
            || matches!(range.limits, RangeLimits::Closed(_))
            || self.in_format()
        {
            return self.fail(
                Rule::Unbounded,
                range,
                "only `[..length]` can be kept within bounds, and only in a probe",
                "take a prefix in `Entry`",
            );
        }
        let mut slice = self.as_slice(base, at)?;
        if let Some(end) = &range.end {
            let value = self.value(end)?;
            let (end, len) = (self.as_length(value, &**end)?, slice.parts.remove(1));
            let known = |expr: &probe::Expr| u32::try_from(expr.constant()?).ok();
            slice.parts.push(match (known(&end), known(&len)) {
                (Some(end), _) => clamp(len, end),
                (_, Some(len)) => clamp(end, len),
                _ => Op::Min(Int::USIZE).of([end, len]),
            });
        }
        Ok(slice)
    }

    /// `slice.get(position)`
    pub fn checked_element(&mut self, base: Value, position: &Expr) -> Checked<Value> {
        let slice = self.as_slice(base, position)?;
        let (Type::Slice(element), false) = (&slice.ty, self.in_format()) else {
            return self.fail(
                Rule::Type,
                position,
                "`get` reads an array or a slice, in a probe",
                "record the element in a field",
            );
        };
        let at = self.value_of(
            position,
            &Type::Scalar(crate::model::Scalar::Int(Int::USIZE)),
        )?;
        self.evaluated_twice(&at, position)?;
        let within = Op::Binary(BinaryOp::Lt, Int::USIZE).of([at.expr(), slice.parts[1].clone()]);
        let ty = Type::Option(Box::new(Type::Scalar(element.clone())));
        Ok(Value::new(
            ty,
            [within, Op::Index.of([slice.expr(), at.expr()])],
        ))
    }

    /// A test and a use of `value` are two copies of it in C.
    pub fn evaluated_twice(&self, value: &Value, at: &Expr) -> Checked<()> {
        if !value.has_call() {
            return Ok(());
        }
        self.fail(
            Rule::Syntax,
            at,
            "the C would call this helper more than once",
            "give its result a name with `let` at the top of the event",
        )
    }
}
