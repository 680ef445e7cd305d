// SPDX-License-Identifier: MIT OR Apache-2.0

//! Expressions: which check each kind goes to, and literals, names and casts.

use syn::{Expr, Lit};

use super::body::{Body, BYTE_ORDER_HELP};
use super::format::printable_text;
use super::scope::Item;
use super::value::{convert, int, Value};
use crate::diagnostic::{all, suggest, Checked, Located, Missing, Rule};
use crate::model::probe::Op;
use crate::model::{Enum, Int, Scalar, Type, Width};
use crate::syntax::name_of;

impl Body<'_> {
    /// An expression with one value, which may still be untyped.
    pub fn value(&mut self, expr: &Expr) -> Checked<Value> {
        let mut values = self.values(expr)?;
        match values.pop() {
            Some(value) if values.is_empty() => Ok(value),
            _ => self.fail(
                Rule::Type,
                expr,
                "expected one value",
                "take a tuple apart with `let (a, b) = …;`",
            ),
        }
    }

    pub fn typed_value(&mut self, expr: &Expr) -> Checked<Value> {
        let value = self.value(expr)?;
        self.settle(value, expr)
    }

    pub fn value_of(&mut self, expr: &Expr, wanted: &Type) -> Checked<Value> {
        let value = self.value(expr)?;
        self.expect(value, wanted, expr)
    }

    /// An expression that may be a tuple.
    pub fn values(&mut self, expr: &Expr) -> Checked<Vec<Value>> {
        let values = match expr {
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
                return self.values(expr)
            }
            Expr::Tuple(tuple) => all(tuple.elems.iter().map(|element| self.value(element))),
            Expr::Block(block) => self.block_values(&block.block, false),
            Expr::Unsafe(block) => self.block_values(&block.block, true),
            Expr::If(_) | Expr::Match(_) => self.branch_values(expr),
            _ => self.single(expr).map(|value| vec![value]),
        }?;
        values
            .iter()
            .try_for_each(|value| self.limit_size(&value.parts, expr))?;
        Ok(values)
    }

    fn single(&mut self, expr: &Expr) -> Checked<Value> {
        match expr {
            Expr::Lit(literal) => self.literal(&literal.lit),
            Expr::Path(path) if path.qself.is_none() => self.path(&path.path),
            Expr::Field(field) => self.member(field).map(|member| member.read()),
            Expr::Index(index) => self.index(index),
            Expr::Reference(reference) => self.reference(reference),
            Expr::Unary(unary) => self.unary(unary),
            Expr::Binary(binary) => self.binary(binary),
            Expr::Cast(cast) => self.cast(cast),
            Expr::Call(call) => self.call(call),
            Expr::MethodCall(call) => self.method(call),
            Expr::Macro(call) => self.macro_value(&call.mac),
            Expr::Struct(_) => self.fail(
                Rule::Unassigned,
                expr,
                "an event has one `Entry`, at the end of its body, so that no path leaves a field \
                 unassigned",
                "branch inside a field, or write `let (a, b) = if … { (…) } else { (…) };` before \
                 it",
            ),
            Expr::Return(_) | Expr::Try(_) => self.fail(
                Rule::Unassigned,
                expr,
                "leaving a probe early would leave old buffer contents in the record",
                "use `#[when(condition)]` to skip the event, or `match` for a default value",
            ),
            _ => self.fail(
                Rule::Syntax,
                expr,
                "a probe cannot use this kind of expression",
                "use members, arithmetic, `as`, `if` and `match`, or call a C helper",
            ),
        }
    }

    pub fn literal(&self, literal: &Lit) -> Checked<Value> {
        match literal {
            Lit::Bool(truth) => Ok(Value::bool(Op::Bool(truth.value).of([]))),
            Lit::Byte(byte) => Ok(Value::scalar(
                Scalar::Int(Int::U8),
                int(byte.value(), Int::U8),
            )),
            Lit::Str(text) => printable_text(&text.value(), literal, self.scope.report)
                .map(|text| Value::text(&text)),
            Lit::CStr(text) => {
                printable_text(&text.value().to_string_lossy(), literal, self.scope.report)
                    .map(|text| Value::text(&text))
            }
            Lit::Int(number) => self.number(number, false),
            _ => self.fail(
                Rule::Type,
                literal,
                "the kernel cannot trace this kind of literal",
                "use an integer, a `bool` or a string",
            ),
        }
    }

    pub fn number(&self, number: &syn::LitInt, negated: bool) -> Checked<Value> {
        let Some(value) = number
            .base10_parse::<i128>()
            .ok()
            .filter(|value| value.unsigned_abs() <= u64::MAX.into())
        else {
            return self.fail(
                Rule::Type,
                number,
                "this number needs more than 64 bits",
                "use a smaller one",
            );
        };
        let value = Value::untyped(int(if negated { -value } else { value }, Int::INT));
        match (number.suffix(), Int::named(number.suffix())) {
            ("", _) => Ok(value),
            (_, Some(ty)) => self.expect(value, &Type::Scalar(Scalar::Int(ty)), number),
            (suffix, None) => self.fail(
                Rule::Type,
                number,
                format!("the kernel cannot trace `{suffix}`"),
                "use an integer of at most 64 bits",
            ),
        }
    }

    pub fn path(&self, path: &syn::Path) -> Checked<Value> {
        match path
            .segments
            .iter()
            .map(|segment| &segment.ident)
            .collect::<Vec<_>>()[..]
        {
            [name] => self.name(&name_of(name), name),
            [.., owner, name] => match self.scope.type_named(owner)? {
                Type::Scalar(Scalar::Enum(definition)) => self.variant(&definition, name),
                Type::Scalar(Scalar::Int(ty))
                    if ty.width != Width::Word && (name == "MIN" || name == "MAX") =>
                {
                    let limit = if name == "MIN" {
                        *ty.range().start()
                    } else {
                        *ty.range().end()
                    };
                    Ok(Value::scalar(Scalar::Int(ty), int(limit, ty)))
                }
                ty => self.fail(
                    Rule::UnknownName,
                    name,
                    format!("`{ty}` has no `{name}`"),
                    "only enums have variants",
                ),
            },
            [] => self.fail(Rule::Syntax, path, "expected a name", "write one"),
        }
    }

    fn variant(&self, definition: &std::rc::Rc<Enum>, ident: &syn::Ident) -> Checked<Value> {
        let name = name_of(ident);
        let Some(variant) = definition
            .variants
            .iter()
            .find(|variant| variant.name == name)
        else {
            self.scope
                .unless_broken(&format!("{}::{name}", definition.name))?;
            let help = suggest(
                &name,
                definition
                    .variants
                    .iter()
                    .map(|variant| variant.name.as_str()),
                "add it to the enum",
            );
            return self.fail(
                Rule::UnknownName,
                ident,
                format!("`{}` has no variant `{name}`", definition.name),
                help,
            );
        };
        let constant = Op::Constant(variant.c_name.clone(), definition.repr, Some(variant.value));
        Ok(Value::scalar(
            Scalar::Enum(definition.clone()),
            constant.of([]),
        ))
    }

    pub fn name(&self, name: &str, at: impl Located + Copy) -> Checked<Value> {
        if let Some((_, value)) = self.bindings.iter().rev().find(|(bound, _)| bound == name) {
            return value.clone();
        }
        match self.scope.items.get(name) {
            Some(Item::Constant(constant)) => {
                let ty = constant.ty.storage();
                let op = match constant.value {
                    Some(value) if !constant.is_view => Op::Int(value, ty),
                    value => Op::Constant(constant.name.clone(), ty, value),
                };
                Ok(Value::scalar(constant.ty.clone(), op.of([])))
            }
            Some(Item::Global(global)) => {
                if !global.safe || self.in_format() {
                    self.require_unsafe(format!("reading `{name}`"), at)?;
                }
                Ok(Value::load(
                    &global.ty,
                    vec![Op::Name(global.name.clone()).of([])],
                    false,
                ))
            }
            Some(Item::Helper(_)) => self.fail(
                Rule::Type,
                at,
                format!("`{name}` is a function"),
                format!("call it: `{name}(…)`"),
            ),
            None => self.unknown_name(name, at),
        }
    }

    fn unknown_name<T>(&self, name: &str, at: impl Located) -> Checked<T> {
        self.scope.unless_broken(name)?;
        let known = self
            .bindings
            .iter()
            .map(|(bound, _)| bound)
            .chain(self.scope.items.keys())
            .map(String::as_str);
        match &self.hidden_from_format {
            Some(hidden) if hidden.iter().any(|param| param == name) => self.fail(
                Rule::OutsideRecord,
                at,
                format!(
                    "`{name}` is not in the record, and is gone by the time that the record is \
                     printed"
                ),
                "add what you want of it to `Entry`, and print that field",
            ),
            Some(_) => self.fail(
                Rule::UnknownName,
                at,
                format!("the record has no field `{name}`"),
                suggest(name, known, "add it to `Entry`"),
            ),
            None => self.scope.report.unknown(
                Missing::Constant(name.into()),
                at,
                format!("there is no `{name}` here"),
                suggest(name, known, "add it as a parameter"),
            ),
        }
    }

    fn cast(&mut self, cast: &syn::ExprCast) -> Checked<Value> {
        let (value, to) = (self.value(&cast.expr), self.scope.resolve(&cast.ty));
        let (mut value, to) = (value?, to?);
        if value.untyped {
            // A constant takes the target type if it fits, and otherwise wraps from 64 bits.
            let natural = match (&to, value.parts[0].constant()) {
                (Type::Scalar(to), Some(constant)) if !to.storage().range().contains(&constant) => {
                    Int::new(Width::W64, constant < 0)
                }
                (Type::Scalar(to), _) => to.storage(),
                _ => Int::USIZE,
            };
            value = self.expect(value, &Type::Scalar(Scalar::Int(natural)), &*cast.expr)?;
        }
        let from = match &value.ty {
            Type::Scalar(scalar) => scalar.clone(),
            Type::Ref { .. } | Type::Raw { .. } => Scalar::Pointer,
            Type::Option(inner) | Type::Result(Some(inner))
                if matches!(**inner, Type::Ref { .. }) =>
            {
                Scalar::Pointer
            }
            other => {
                return self.fail(
                    Rule::Type,
                    cast,
                    format!("`{other}` cannot be cast"),
                    "`as` converts integers, enums and pointers",
                )
            }
        };
        let is_address =
            matches!(from, Scalar::Pointer | Scalar::Function) || from.as_int() == Some(Int::USIZE);
        match &to {
            _ if matches!(from, Scalar::Ordered(..)) => self.fail(
                Rule::ByteOrder,
                cast,
                format!("`as` would lose the byte order of this `{from}`"),
                BYTE_ORDER_HELP,
            ),
            Type::Scalar(Scalar::Int(ty)) if ty.is_char() => Ok(Value::scalar(
                Scalar::Int(Int::U8),
                convert(value.expr(), &from, &Scalar::Int(Int::U8)),
            )),
            Type::Scalar(scalar @ (Scalar::Int(_) | Scalar::Typedef(_))) => Ok(Value::scalar(
                scalar.clone(),
                convert(value.expr(), &from, scalar),
            )),
            Type::Scalar(Scalar::Function) | Type::Raw { .. }
                if is_address && !self.in_format() =>
            {
                Ok(Value::new(
                    to.clone(),
                    [Op::PointerCast(to.c_parts().remove(0).1).of(value.parts)],
                ))
            }
            Type::Scalar(Scalar::Bool | Scalar::Ordered(..) | Scalar::Enum(_)) => {
                self.mismatch(&value, &to, cast)
            }
            _ => self.fail(
                Rule::Type,
                cast,
                format!("`{}` cannot be cast to `{to}` here", value.ty),
                "`as` gives an integer or, in a probe, a raw pointer",
            ),
        }
    }
}
