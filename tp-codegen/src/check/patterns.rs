// SPDX-License-Identifier: MIT OR Apache-2.0

//! The patterns of `match` and `if let`.

use syn::{Pat, RangeLimits};

use super::body::Body;
use super::value::{negate, Value};
use crate::diagnostic::{all, Checked, Rule};
use crate::model::probe::{BinaryOp, Expr, Op};
use crate::model::{EnumOrigin, Int, Scalar, Type};
use crate::syntax::name_of;

/// When a pattern matches.
pub(super) struct Test {
    /// `None` if it always does.
    pub condition: Option<Expr>,
    /// The cases of [`cases_of`] that it covers whole.
    pub covers: Vec<String>,
}

/// The cases that together leave no value of `ty` out. An enum from C may hold anything.
pub(super) fn cases_of(ty: &Type) -> Option<Vec<String>> {
    let named = |cases: [&str; 2]| Some(cases.map(String::from).to_vec());
    match ty {
        Type::Option(_) => named(["Some", "None"]),
        Type::Result(_) => named(["Ok", "Err"]),
        Type::Scalar(Scalar::Bool) => named(["true", "false"]),
        Type::Scalar(Scalar::Enum(own))
            if own.origin == EnumOrigin::Generated && own.separator.is_none() =>
        {
            Some(
                own.variants
                    .iter()
                    .map(|variant| variant.name.clone())
                    .collect(),
            )
        }
        _ => None,
    }
}

pub(super) fn both(a: Option<Expr>, b: Option<Expr>) -> Option<Expr> {
    a.into_iter()
        .chain(b)
        .reduce(|a, b| Op::Binary(BinaryOp::And, Int::U8).of([a, b]))
}

impl Body<'_> {
    /// Matches `value`, and binds the pattern's names. After an error they are bound as broken.
    pub fn bind_pattern(&mut self, pattern: &Pat, value: Checked<Value>) -> Checked<Test> {
        let test = value.and_then(|value| self.test(pattern, &value));
        if let Err(reported) = &test {
            self.bindings.extend(
                names_in(pattern)
                    .into_iter()
                    .map(|name| (name, Err(*reported))),
            );
        }
        test
    }

    fn test(&mut self, pattern: &Pat, value: &Value) -> Checked<Test> {
        let case = |condition, case: &str| {
            Ok(Test {
                condition: Some(condition),
                covers: vec![case.to_owned()],
            })
        };
        match pattern {
            Pat::Paren(inner) => self.test(&inner.pat, value),
            Pat::Wild(_) => Ok(Test {
                condition: None,
                covers: Vec::new(),
            }),
            Pat::Ident(name) if name.ident == "None" && matches!(value.ty, Type::Option(_)) => {
                case(negate(value.is_present()), "None")
            }
            // As in Rust by convention, a capital starts a constant and never a new name.
            Pat::Ident(name) if name_of(&name.ident).starts_with(char::is_uppercase) => {
                let constant = self.name(&name_of(&name.ident), &name.ident)?;
                Ok(Test {
                    condition: Some(self.compare(BinaryOp::Eq, value, constant, pattern)?),
                    covers: Vec::new(),
                })
            }
            Pat::Ident(name) if name.subpat.is_none() => {
                self.bindings
                    .push((name_of(&name.ident), Ok(value.clone())));
                Ok(Test {
                    condition: None,
                    covers: Vec::new(),
                })
            }
            Pat::Lit(syn::ExprLit {
                lit: syn::Lit::Bool(truth),
                ..
            }) if value.as_scalar() == Some(&Scalar::Bool) => case(
                if truth.value {
                    value.expr()
                } else {
                    negate(value.expr())
                },
                &truth.value.to_string(),
            ),
            Pat::Lit(literal) => case(
                self.compare(BinaryOp::Eq, value, self.literal(&literal.lit)?, pattern)?,
                "",
            ),
            Pat::Path(path) => {
                let variant = path
                    .path
                    .segments
                    .last()
                    .map(|last| name_of(&last.ident))
                    .unwrap_or_default();
                case(
                    self.compare(BinaryOp::Eq, value, self.path(&path.path)?, pattern)?,
                    &variant,
                )
            }
            Pat::Range(range) => {
                let upper = if matches!(range.limits, RangeLimits::Closed(_)) {
                    BinaryOp::Le
                } else {
                    BinaryOp::Lt
                };
                let mut condition = None;
                for (op, limit) in [(BinaryOp::Ge, &range.start), (upper, &range.end)] {
                    if let Some(limit) = limit {
                        let limit = self.value(limit)?;
                        condition = both(condition, Some(self.compare(op, value, limit, pattern)?));
                    }
                }
                Ok(Test {
                    condition,
                    covers: Vec::new(),
                })
            }
            Pat::Or(choices) if names_in(pattern).is_empty() => {
                let tests = all(choices.cases.iter().map(|choice| self.test(choice, value)))?;
                let conditions: Option<Vec<_>> =
                    tests.iter().map(|test| test.condition.clone()).collect();
                let either = |a, b| Op::Binary(BinaryOp::Or, Int::U8).of([a, b]);
                let condition =
                    conditions.and_then(|conditions| conditions.into_iter().reduce(either));
                Ok(Test {
                    condition,
                    covers: tests.into_iter().flat_map(|test| test.covers).collect(),
                })
            }
            Pat::TupleStruct(wrapper) if wrapper.elems.len() == 1 => self.unwrap(wrapper, value),
            _ => self.fail(
                Rule::Syntax,
                pattern,
                "a probe cannot use this pattern",
                "match constants, ranges, `Some`, `None`, `Ok` and `Err`",
            ),
        }
    }

    fn compare(&self, op: BinaryOp, value: &Value, constant: Value, at: &Pat) -> Checked<Expr> {
        Ok(self.operate(op, value.clone(), constant, at)?.expr())
    }

    fn unwrap(&mut self, wrapper: &syn::PatTupleStruct, value: &Value) -> Checked<Test> {
        let name = wrapper
            .path
            .segments
            .last()
            .map(|last| name_of(&last.ident))
            .unwrap_or_default();
        let (condition, inner) = match (name.as_str(), &value.ty) {
            ("Some", Type::Option(_)) | ("Ok", Type::Result(_)) => {
                (value.is_present(), value.payload())
            }
            ("Err", Type::Result(_)) => (value.is_err(), Some(value.errno())),
            (_, ty) => {
                return self.fail(
                    Rule::Type,
                    &wrapper.path,
                    format!("`{name}(…)` cannot match `{ty}`"),
                    "use the type's own cases",
                )
            }
        };
        let inner = match inner {
            Some(inner) => self.test(&wrapper.elems[0], &inner)?.condition,
            None => None,
        };
        let covers = inner.is_none().then_some(name).into_iter().collect();
        Ok(Test {
            condition: both(Some(condition), inner),
            covers,
        })
    }
}

pub(super) fn names_in(pattern: &Pat) -> Vec<String> {
    match pattern {
        Pat::Ident(name) => Some(name_of(&name.ident))
            .filter(|name| !name.starts_with(char::is_uppercase))
            .into_iter()
            .collect(),
        Pat::Paren(syn::PatParen { pat, .. }) | Pat::Type(syn::PatType { pat, .. }) => {
            names_in(pat)
        }
        Pat::Tuple(syn::PatTuple { elems, .. })
        | Pat::TupleStruct(syn::PatTupleStruct { elems, .. }) => {
            elems.iter().flat_map(names_in).collect()
        }
        Pat::Or(choices) => choices.cases.iter().flat_map(names_in).collect(),
        _ => Vec::new(),
    }
}
