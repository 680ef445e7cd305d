// SPDX-License-Identifier: MIT OR Apache-2.0

//! `if`, `if let` and `match`.

use syn::Expr;

use super::body::{untyped_address, Body};
use super::patterns::{both, cases_of};
use super::value::Value;
use crate::diagnostic::{all, Checked, Rule};
use crate::model::probe::{self, Op};
use crate::model::{Scalar, Type};

const MAX_ARMS: usize = 128;

/// The code of one branch.
#[derive(Clone, Copy)]
pub(super) enum Code<'a> {
    Block(&'a syn::Block),
    Expr(&'a Expr),
}

/// Branches in the order in which they are tried.
pub(super) struct Branches<T> {
    pub tested: Vec<(probe::Expr, T)>,
    /// What is left when no test holds. `None` if the code does not say.
    pub otherwise: Option<T>,
}

impl Body<'_> {
    /// Checks each branch of an `if` or a `match` with `check`, with its pattern's names bound.
    pub fn branches<T>(
        &mut self,
        expr: &Expr,
        check: fn(&mut Self, Code) -> Checked<T>,
    ) -> Checked<Branches<T>> {
        match expr {
            Expr::Match(choice) => self.arms(choice, check),
            Expr::If(choice) => {
                let (condition, then) = self.scoped(|body| {
                    (
                        body.condition(&choice.cond),
                        check(body, Code::Block(&choice.then_branch)),
                    )
                });
                let otherwise = choice
                    .else_branch
                    .as_ref()
                    .map(|(_, code)| check(self, Code::Expr(code)))
                    .transpose();
                Ok(Branches {
                    tested: vec![(condition?, then?)],
                    otherwise: otherwise?,
                })
            }
            other => Ok(Branches {
                tested: Vec::new(),
                otherwise: Some(check(self, Code::Expr(other))?),
            }),
        }
    }

    /// A `bool`, a `let` pattern, or a chain of them with `&&`.
    pub fn condition(&mut self, expr: &Expr) -> Checked<probe::Expr> {
        let condition = match expr {
            Expr::Let(binding) => {
                let value = self.scrutinee(&binding.expr);
                self.bind_pattern(&binding.pat, value)?.condition
            }
            Expr::Binary(chain) if matches!(chain.op, syn::BinOp::And(_)) => {
                let (left, right) = (self.condition(&chain.left), self.condition(&chain.right));
                both(Some(left?), Some(right?))
            }
            _ => Some(self.value_of(expr, &Type::Scalar(Scalar::Bool))?.expr()),
        };
        Ok(condition.unwrap_or(Op::Bool(true).of([])))
    }

    fn scrutinee(&mut self, expr: &Expr) -> Checked<Value> {
        let value = self.typed_value(expr)?;
        self.evaluated_twice(&value, expr)?;
        Ok(value)
    }

    fn arms<T>(
        &mut self,
        choice: &syn::ExprMatch,
        check: fn(&mut Self, Code) -> Checked<T>,
    ) -> Checked<Branches<T>> {
        if choice.arms.len() > MAX_ARMS {
            return self.fail(
                Rule::Limit,
                &choice.match_token,
                format!("a `match` has at most {MAX_ARMS} arms"),
                "an enum prints any number of names",
            );
        }
        let value = self.scrutinee(&choice.expr);
        let arms = all(choice.arms.iter().map(|arm| {
            self.scoped(|body| {
                let test = body.bind_pattern(&arm.pat, value.clone());
                let guard = arm
                    .guard
                    .as_ref()
                    .map(|(_, guard)| body.condition(guard))
                    .transpose();
                let code = check(body, Code::Expr(&arm.body));
                let (test, guard) = (test?, guard?);
                let covers = if guard.is_some() {
                    Vec::new()
                } else {
                    test.covers
                };
                Ok((both(test.condition, guard), covers, code?))
            })
        }))?;
        let mut missing = cases_of(&value?.ty);
        let mut tested = Vec::new();
        for (condition, covers, code) in arms {
            missing
                .iter_mut()
                .for_each(|cases| cases.retain(|case| !covers.contains(case)));
            match condition {
                Some(condition) if missing.as_ref().is_none_or(|cases| !cases.is_empty()) => {
                    tested.push((condition, code))
                }
                _ => {
                    return Ok(Branches {
                        tested,
                        otherwise: Some(code),
                    })
                }
            }
        }
        Ok(Branches {
            tested,
            otherwise: None,
        })
    }

    pub fn branch_values(&mut self, expr: &Expr) -> Checked<Vec<Value>> {
        let branches = self.branches(expr, |body, code| match code {
            Code::Block(block) => body.block_values(block, false),
            Code::Expr(expr) => body.values(expr),
        })?;
        let Some(mut values) = branches.otherwise else {
            let message = "some cases give this no value, which would leave old buffer contents \
                           in the record";
            return self.fail(
                Rule::Unassigned,
                expr,
                message,
                "add an `else`, or a `_ =>` arm",
            );
        };
        for (condition, then) in branches.tested.into_iter().rev() {
            if then.len() != values.len() {
                return self.fail(
                    Rule::Type,
                    expr,
                    "the branches give different numbers of values",
                    "give the same tuple in each",
                );
            }
            values = all(then
                .into_iter()
                .zip(values)
                .map(|(a, b)| self.select(&condition, a, b, expr)))?;
        }
        Ok(values)
    }

    /// `a` if `condition` holds, and otherwise `b`.
    pub fn select(&self, condition: &probe::Expr, a: Value, b: Value, at: &Expr) -> Checked<Value> {
        let max = a
            .max
            .or(b.max)
            .and(a.bound().zip(b.bound()))
            .map(|(a, b)| a.max(b));
        let (mut a, b) = match &b.ty {
            Type::Ref { mutable: false, .. } => self.unify(b, a, at).map(|(b, a)| (a, b))?,
            _ => self.unify(a, b, at)?,
        };
        if a.parts.len() > 1 && condition.has_call() {
            self.evaluated_twice(&Value::bool(condition.clone()), at)?;
        }
        a.parts[0] = untyped_address(&a);
        let parts = a
            .parts
            .into_iter()
            .zip(b.parts)
            .map(|(a, b)| Op::Cond.of([condition.clone(), a, b]));
        let value = Value {
            ty: a.ty,
            parts: parts.collect(),
            max,
            untyped: a.untyped,
        };
        self.limit_size(&value.parts, at)?;
        Ok(value)
    }
}
