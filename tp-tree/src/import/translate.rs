// SPDX-License-Identifier: MIT OR Apache-2.0
//! C expressions as Rust ones, by the types that the compiler gave each part.

use std::collections::{BTreeMap, HashSet};

use tp_codegen::model::Int;

use super::value::{Binding, Said, Sort, Value};
use super::Needs;
use crate::c::{is_comparison, Answer, CType, Expr};
use crate::handwritten::{field_of, Facts, Tracepoint};
use crate::views::{identifier, int_name};

pub(super) struct Translator<'a> {
    pub tracepoint: &'a Tracepoint,
    pub facts: &'a Facts,
    pub needs: &'a mut Needs,
    /// The parameters and the locals. While a format is translated, the fields.
    pub names: BTreeMap<String, Value>,
    pub in_format: bool,
    /// The pointers that are tested against NULL, and so are `Option`s.
    pub nullable: HashSet<Expr>,
    /// Those of them that a test has made sure of, innermost last.
    pub bound: Vec<(Expr, Value)>,
    /// Whether the value goes into a C variable, which must not gain a `const`.
    pub keeps_mutability: bool,
}

/// The pointer that `test` holds to be set, and whether it holds that or the opposite.
pub(super) fn null_test(test: &Expr) -> (&Expr, bool) {
    let negated = |inner| (null_test(inner).0, !null_test(inner).1);
    match test {
        Expr::Prefix(op, inner) if op == "!" => negated(inner),
        Expr::Binary(op, inner, null) if null.is_name("NULL") && op == "==" => negated(inner),
        Expr::Binary(op, inner, null) if null.is_name("NULL") && op == "!=" => null_test(inner),
        Expr::Call(hint, inner) if (hint == "likely" || hint == "unlikely") && inner.len() == 1 => {
            null_test(&inner[0])
        }
        other => (other, true),
    }
}

fn logical_operator(expr: &Expr) -> Option<&str> {
    match expr {
        Expr::Binary(op, ..) if op == "&&" || op == "||" => Some(op),
        _ => None,
    }
}

impl<'a> Translator<'a> {
    pub fn answer(&self, expr: &Expr) -> Said<&'a Answer> {
        self.facts
            .of(self.tracepoint, expr)
            .ok_or_else(|| format!("`{expr}`"))
    }

    pub fn convert(&mut self, expr: &Expr, ty: &CType) -> Said<Value> {
        match expr {
            // A cast that the next conversion repeats adds nothing.
            Expr::Cast(name, inner)
                if self
                    .facts
                    .type_named(self.tracepoint, name)
                    .is_some_and(|cast| cast.kind == ty.kind) =>
            {
                self.convert(inner, ty)
            }
            _ => self.value(expr)?.convert(ty, &mut self.needs.views),
        }
    }

    pub fn int(&mut self, expr: &Expr, int: Int) -> Said<Value> {
        self.value(expr)?.into_int(int)
    }

    pub fn value(&mut self, expr: &Expr) -> Said<Value> {
        if let Some((_, value)) = self.bound.iter().rev().find(|(known, _)| known == expr) {
            return Ok(value.clone());
        }
        if let Some(field) = field_of(expr).filter(|_| self.in_format) {
            return self
                .names
                .get(field)
                .cloned()
                .ok_or_else(|| format!("`{expr}`"));
        }
        let constant = self.answer(expr).ok().and_then(|answer| answer.value);
        let value = match expr {
            Expr::Name(name) => self.name(name, expr),
            Expr::Text(text) => Ok(Value::term(format!("\"{text}\""), "&CStr", Sort::Text)),
            Expr::Literal(text) if text.starts_with("0x") => Ok(Value::literal(
                text.trim_end_matches(['u', 'U', 'l', 'L']).into(),
                constant.ok_or("this number")?,
            )),
            Expr::Member(..) | Expr::Index(..) if !self.in_format || constant.is_none() => {
                self.place(expr)
            }
            Expr::Call(name, arguments) if constant.is_none() => self.call(name, arguments, expr),
            Expr::Cast(name, inner) => {
                let ty = self
                    .facts
                    .type_named(self.tracepoint, name)
                    .ok_or_else(|| format!("`{expr}`"))?;
                self.convert(inner, ty)
                    .map(|value| match (value.sort, ty.storage()) {
                        (Sort::Literal(_), Some(int)) if constant.is_none() => {
                            value.typed(int_name(int), int)
                        }
                        _ => value,
                    })
            }
            Expr::Prefix(op, operand) => self.prefix(op, operand, expr),
            Expr::Binary(op, left, right) => self.binary(op, left, right, expr),
            Expr::Cond(test, then, otherwise) => {
                let ty = &self.answer(expr)?.ty;
                self.choice(test, &|this| this.branch(then, ty), &|this| {
                    this.branch(otherwise, ty)
                })
            }
            _ => Err(format!("`{expr}`")),
        };
        match (value, constant) {
            (Err(_), Some(constant)) => Ok(Value::literal(constant.to_string(), constant)),
            (value, _) => value,
        }
    }

    fn name(&mut self, name: &str, expr: &Expr) -> Said<Value> {
        if let Some(value) = self.names.get(name).filter(|_| !self.in_format) {
            return Ok(value.clone());
        }
        match name {
            "true" | "false" => return Ok(Value::truth(name.into(), Binding::Term)),
            "NULL" => return Ok(Value::literal("0".into(), 0)),
            _ => {}
        }
        let answer = self.answer(expr)?;
        match (answer.value, answer.ty.storage()) {
            (Some(value), Some(int)) if int.range().contains(&value) => {
                self.needs
                    .views
                    .add_constant(name, int_name(int), Some(value));
                Ok(Value::term(identifier(name), int_name(int), Sort::Int(int)))
            }
            _ if self.in_format => Err(format!("printing `{name}`, which is not in the record")),
            _ => self.global(name, &answer.ty),
        }
    }

    fn prefix(&mut self, op: &str, operand: &Expr, expr: &Expr) -> Said<Value> {
        let answer = self.answer(expr)?;
        match (op, answer.ty.storage()) {
            ("!", _) => self.truth(expr),
            ("-" | "~", Some(int)) => match self.int(operand, int)? {
                Value {
                    sort: Sort::Literal(_),
                    ..
                } => Err(format!("`{expr}`")),
                value => Ok(Value {
                    text: format!(
                        "{}{}",
                        if op == "-" { '-' } else { '!' },
                        value.within(Binding::Term)
                    ),
                    binding: Binding::Prefix,
                    ..value
                }),
            },
            ("&", _) => self.address_of(operand),
            _ => self.place(expr),
        }
    }

    fn binary(&mut self, op: &str, left: &Expr, right: &Expr, expr: &Expr) -> Said<Value> {
        if is_comparison(op) || op == "&&" || op == "||" {
            return self.truth(expr);
        }
        let is_pointer = |this: &Self, side| {
            this.answer(side)
                .is_ok_and(|answer| answer.ty.storage().is_none())
        };
        let int = self
            .answer(expr)?
            .ty
            .storage()
            .filter(|_| !is_pointer(self, left) && !is_pointer(self, right))
            .ok_or("arithmetic on a pointer")?;
        let a = self.int(left, int)?;
        let b = match self.value(right)? {
            amount @ Value {
                sort: Sort::Int(_), ..
            } if op == "<<" || op == ">>" => amount,
            other => other.into_int(int)?,
        };
        if let (Sort::Literal(_), Sort::Literal(_)) = (a.sort, b.sort) {
            return Err(format!("`{expr}`"));
        }
        let a = if op == "<<" || op == ">>" {
            a.typed(int_name(int), int)
        } else {
            a
        };
        let is_chain =
            matches!(left, Expr::Binary(inner, ..) if inner == op) && "+|&*^".contains(op);
        let first = a.within(if is_chain {
            Binding::Loose
        } else if op == "<<" {
            Binding::Prefix
        } else {
            Binding::Cast
        });
        Ok(Value {
            binding: Binding::Loose,
            ..Value::term(
                format!("{first} {op} {}", b.within(Binding::Cast)),
                int_name(int),
                Sort::Int(int),
            )
        })
    }

    pub fn truth(&mut self, expr: &Expr) -> Said<Value> {
        let (core, holds) = null_test(expr);
        let word = |truth: bool| Ok(Value::truth(truth.to_string(), Binding::Term));
        let value = match core {
            Expr::Binary(op, left, right) if op == "&&" && self.guards(left) => {
                self.choice(left, &|this| this.truth(right), &|_| word(false))?
            }
            Expr::Binary(op, left, right) if op == "||" && self.guards(left) => {
                self.choice(left, &|_| word(true), &|this| this.truth(right))?
            }
            Expr::Binary(op, left, right) if op == "&&" || op == "||" => {
                let mut side = |side: &Expr| {
                    let is_plain = logical_operator(side).is_none_or(|inner| inner == op);
                    self.truth(side).map(|value| {
                        value.within(if is_plain && !value.text.starts_with("if ") {
                            Binding::Loose
                        } else {
                            Binding::Cast
                        })
                    })
                };
                Value::truth(
                    format!("{} {op} {}", side(left)?, side(right)?),
                    Binding::Loose,
                )
            }
            Expr::Binary(op, left, right) if is_comparison(op) => {
                let sum = self
                    .answer(&Expr::Binary("+".into(), left.clone(), right.clone()))
                    .ok()
                    .and_then(|sum| sum.ty.storage());
                let (a, b) = (self.value(left)?, self.value(right)?);
                // Nothing needs widening to meet a constant that fits.
                let int = match (a.sort, b.sort) {
                    (Sort::Int(own), Sort::Literal(value))
                        if own.range().contains(&value)
                            && sum.is_some_and(|sum| sum.signed || !own.signed) =>
                    {
                        own
                    }
                    _ => sum.unwrap_or(Int::USIZE),
                };
                let (a, b) = (a.into_int(int)?, b.into_int(int)?);
                Value::truth(
                    format!(
                        "{} {op} {}",
                        a.within(if op == "<" {
                            Binding::Prefix
                        } else {
                            Binding::Cast
                        }),
                        b.within(Binding::Cast)
                    ),
                    Binding::Loose,
                )
            }
            _ => self.value(core)?.into_truth()?,
        };
        Ok(
            match (
                holds,
                value.text.strip_suffix(" != 0"),
                value.text.strip_suffix(".is_some()"),
            ) {
                (true, ..) => value,
                (_, Some(number), _) if logical_operator(core).is_none() => {
                    Value::truth(format!("{number} == 0"), Binding::Loose)
                }
                (.., Some(option)) if value.binding == Binding::Term => {
                    Value::truth(format!("{option}.is_none()"), Binding::Term)
                }
                _ => Value::truth(format!("!{}", value.within(Binding::Term)), Binding::Prefix),
            },
        )
    }

    /// Whether `test` makes sure of a pointer that is an `Option`.
    fn guards(&self, test: &Expr) -> bool {
        match null_test(test).0 {
            Expr::Binary(op, left, right) if op == "&&" || op == "||" => {
                self.guards(left) || self.guards(right)
            }
            core => {
                self.nullable.contains(core) && !self.bound.iter().any(|(known, _)| known == core)
            }
        }
    }

    fn branch(&mut self, expr: &Expr, ty: &CType) -> Said<Value> {
        match ty.pointee() {
            Some(target) if target.is_char() => self.value(expr),
            // Nothing follows it, so NULL will do.
            Some(_)
                if expr.without_casts().is_name("NULL")
                    || expr.without_casts().to_string() == "0" =>
            {
                Ok(Value::literal("0".into(), 0))
            }
            _ => self.convert(expr, ty),
        }
    }

    /// `test ? then : otherwise`
    pub fn choice(
        &mut self,
        test: &Expr,
        then: &dyn Fn(&mut Self) -> Said<Value>,
        otherwise: &dyn Fn(&mut Self) -> Said<Value>,
    ) -> Said<Value> {
        let (core, holds) = null_test(test);
        if !self.guards(test) {
            let (test, a, b) = (self.truth(test)?, then(self)?, otherwise(self)?);
            let (a, b) = alike(a, b)?;
            let rest = if b.text.starts_with("if ") && b.binding == Binding::Loose {
                b.text.clone()
            } else {
                format!("{{ {} }}", b.text)
            };
            return Ok(Value {
                text: format!("if {} {{ {} }} else {rest}", test.text, a.text),
                binding: Binding::Loose,
                ..merged(a, b)
            });
        }
        let (then, otherwise) = if holds {
            (then, otherwise)
        } else {
            (otherwise, then)
        };
        match core {
            Expr::Binary(op, left, right) if op == "&&" => {
                return self.choice(left, &|this| this.choice(right, then, otherwise), otherwise)
            }
            Expr::Binary(_, left, right) => {
                return self.choice(left, then, &|this| this.choice(right, then, otherwise))
            }
            _ => {}
        }
        let option = self.value(core)?;
        let ty = option
            .ty
            .strip_prefix("Option<")
            .and_then(|ty| ty.strip_suffix('>'))
            .ok_or_else(|| format!("testing `{core}`"))?;
        let name = match core {
            Expr::Member(.., name)
                if self.names.contains_key(name)
                    || self.bound.iter().any(|(_, value)| value.text == *name) =>
            {
                format!("{name}{}", self.bound.len() + 2)
            }
            Expr::Member(.., name) => identifier(name),
            _ => option.text.clone(),
        };
        self.bound.push((
            core.clone(),
            Value::term(
                &name,
                ty,
                if ty == "&CStr" { Sort::Text } else { Sort::Ref },
            ),
        ));
        let present = then(self);
        self.bound.pop();
        let (a, b) = alike(present?, otherwise(self)?)?;
        let call = if a.text == name {
            format!("unwrap_or({})", b.text)
        } else {
            format!("map_or({}, |{name}| {})", b.text, a.text)
        };
        Ok(Value {
            text: option.method(&call, "", Sort::Opaque).text,
            binding: Binding::Term,
            ..merged(a, b)
        })
    }
}

/// Two branches as one type.
fn alike(a: Value, b: Value) -> Said<(Value, Value)> {
    let is_pointer = |value: &Value| {
        matches!(
            value.sort,
            Sort::Ref | Sort::Nullable | Sort::Raw | Sort::Text | Sort::NullableText
        )
    };
    let some = |text: Value| {
        Value::term(
            format!("Some({})", text.text),
            "Option<&CStr>",
            Sort::NullableText,
        )
    };
    let untyped = |value: Value| Ok::<_, String>(value.address()?.cast("*const c_void", Sort::Raw));
    Ok(match (a.sort, b.sort) {
        (Sort::Text, Sort::NullableText) => (some(a), b),
        (Sort::NullableText, Sort::Text) => (a, some(b)),
        (x, y) if x != y && (is_pointer(&a) || is_pointer(&b)) => (untyped(a)?, untyped(b)?),
        _ => (a, b),
    })
}

/// The type that the two have together.
fn merged(a: Value, b: Value) -> Value {
    match (a.sort, b.sort) {
        // Its range stands for both, and it is not known to be zero or not.
        (Sort::Literal(_), Sort::Literal(_)) => Value {
            sort: Sort::Int(Int::INT),
            ..a
        },
        (Sort::Literal(_), _) => b,
        _ => a,
    }
}
