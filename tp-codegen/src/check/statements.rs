// SPDX-License-Identifier: MIT OR Apache-2.0

//! Statements: `let`, and the writes and calls that `unsafe` allows.

use syn::{Expr, Pat};

use super::body::Body;
use super::branch::Code;
use super::patterns::names_in;
use super::value::Value;
use crate::diagnostic::{all, Checked, Rule};
use crate::model::probe::{self, Local, Op, Stmt};
use crate::model::Type;
use crate::syntax::name_of;

impl Body<'_> {
    /// A block in an expression. Its `let`s stand for their expressions, since C has no place for
    /// them there.
    pub fn block_values(&mut self, block: &syn::Block, is_unsafe: bool) -> Checked<Vec<Value>> {
        self.scoped(|body| {
            body.in_unsafe |= is_unsafe;
            let Some((last, before)) = block.stmts.split_last() else {
                return Ok(Vec::new());
            };
            let bound = all(before.iter().map(|stmt| match stmt {
                syn::Stmt::Local(local) => body.inline_let(local),
                other => body.fail(
                    Rule::Syntax,
                    other,
                    "only `let` can come before a block's value",
                    "move this to the top of the event",
                ),
            }));
            let values = match last {
                syn::Stmt::Expr(expr, None) => body.values(expr),
                syn::Stmt::Macro(call) if call.semi_token.is_none() => {
                    body.macro_value(&call.mac).map(|value| vec![value])
                }
                other => body.fail(
                    Rule::Unassigned,
                    other,
                    "this block gives no value",
                    "end it with an expression and no `;`",
                ),
            };
            bound.and(values)
        })
    }

    /// The patterns of a `let`, each with its value. After an error its names are bound as broken.
    fn destructure<'l>(
        &mut self,
        local: &'l syn::Local,
    ) -> Checked<(Vec<(&'l Pat, Value)>, &'l Expr)> {
        let result = self.try_destructure(local);
        if let Err(reported) = &result {
            self.bindings.extend(
                names_in(&local.pat)
                    .into_iter()
                    .map(|name| (name, Err(*reported))),
            );
        }
        result
    }

    fn try_destructure<'l>(
        &mut self,
        local: &'l syn::Local,
    ) -> Checked<(Vec<(&'l Pat, Value)>, &'l Expr)> {
        let Some(syn::LocalInit {
            expr,
            diverge: None,
            ..
        }) = &local.init
        else {
            let message =
                "a path that skips the assignment would leave old buffer contents in the record";
            return self.fail(
                Rule::Unassigned,
                local,
                message,
                "give it a value at once: `let x = if … { … } else { … };`",
            );
        };
        if let Some(attr) = local.attrs.iter().find(|attr| !attr.path().is_ident("doc")) {
            return self.fail(
                Rule::Syntax,
                attr,
                "a `let` takes no attributes",
                "put it on the field that uses the value",
            );
        }
        let values = self.values(expr)?;
        let (pattern, written) = match &local.pat {
            Pat::Type(typed) => (&*typed.pat, Some(&*typed.ty)),
            other => (other, None),
        };
        let (patterns, types): (Vec<&Pat>, Vec<&syn::Type>) = match (pattern, written) {
            (Pat::Tuple(tuple), Some(syn::Type::Tuple(types))) => {
                (tuple.elems.iter().collect(), types.elems.iter().collect())
            }
            (Pat::Tuple(tuple), ty) => (tuple.elems.iter().collect(), ty.into_iter().collect()),
            (one, ty) => (vec![one], ty.into_iter().collect()),
        };
        if patterns.len() != values.len() || (written.is_some() && types.len() != values.len()) {
            return self.fail(
                Rule::Type,
                &local.pat,
                format!("expected names for {} values", values.len()),
                "write `let (a, b) = …;`",
            );
        }
        let typed = values
            .into_iter()
            .enumerate()
            .map(|(index, value)| match types.get(index) {
                Some(ty) => {
                    let ty = self.scope.resolve(ty)?;
                    let value = self.expect(
                        value,
                        &if ty.is_aggregate() {
                            ty.by_ref(false)
                        } else {
                            ty
                        },
                        &**expr,
                    )?;
                    Ok(Value::load(&value.ty, value.parts, false).with_max(value.max))
                }
                None => Ok(value),
            });
        Ok((patterns.into_iter().zip(all(typed)?).collect(), expr))
    }

    fn inline_let(&mut self, local: &syn::Local) -> Checked<()> {
        let (bound, init) = self.destructure(local)?;
        all(bound.into_iter().map(|(pattern, value)| {
            let value = self.evaluated_twice(&value, init).map(|()| value);
            self.bind_let_pattern(pattern, value, init)
        }))
        .map(drop)
    }

    pub fn bind_let_pattern(
        &mut self,
        pattern: &Pat,
        value: Checked<Value>,
        init: &Expr,
    ) -> Checked<()> {
        match pattern {
            Pat::Wild(_) => {}
            Pat::Ident(name) if name.subpat.is_none() => {
                self.bindings.push((name_of(&name.ident), value.clone()))
            }
            _ => {
                let reported = self.scope.report.add(
                    Rule::Syntax,
                    init,
                    "this can only be bound to plain names",
                    "use `match` for other patterns",
                );
                self.bindings.extend(
                    names_in(pattern)
                        .into_iter()
                        .map(|name| (name, Err(reported))),
                );
                return Err(reported);
            }
        }
        value.map(drop)
    }

    /// A `let` at the top of an event, whose scalars and pointers become C variables.
    pub fn top_let(&mut self, local: &syn::Local) -> Checked<Vec<Stmt>> {
        let (bound, init) = self.destructure(local)?;
        let mut assignments = Vec::new();
        all(bound.into_iter().map(|(pattern, value)| {
            let value = match pattern {
                Pat::Ident(name) if needs_variable(&value) => {
                    self.variable(&name.ident, value, &mut assignments)
                }
                Pat::Wild(_) if value.has_call() => self.fail(
                    Rule::Syntax,
                    pattern,
                    "this call would be dropped",
                    "call it as a statement",
                ),
                _ => Ok(value),
            };
            self.bind_let_pattern(pattern, value, init)
        }))?;
        Ok(assign_together(assignments))
    }

    fn variable(
        &mut self,
        ident: &syn::Ident,
        value: Value,
        assignments: &mut Vec<(probe::Expr, probe::Expr)>,
    ) -> Checked<Value> {
        let name = super::names::check_c_name(ident, "a local", self.scope.report)?;
        let name = self.fresh_name(&name);
        let c_type = match value.target() {
            Some(Type::Address(_)) => "const void *".into(),
            _ => value.ty.c_parts().remove(0).1,
        };
        self.locals.push(Local {
            name: name.clone(),
            c_type,
        });
        self.initializers.insert(name.clone(), value.expr());
        let variable = Op::Local(name).of([]);
        assignments.push((variable.clone(), value.expr()));
        Ok(Value {
            parts: vec![variable],
            ..value
        })
    }

    pub fn statement(&mut self, stmt: &syn::Stmt) -> Checked<Vec<Stmt>> {
        match stmt {
            syn::Stmt::Local(local) => self.inline_let(local).map(|()| Vec::new()),
            syn::Stmt::Expr(expr, _) => self.effect(Code::Expr(expr)),
            syn::Stmt::Macro(call) => Ok(vec![Stmt::Run(self.raw_c(&call.mac)?.0)]),
            syn::Stmt::Item(item) => self.fail(
                Rule::Syntax,
                item,
                "an event cannot hold items",
                "move it to the module",
            ),
        }
    }

    fn effect(&mut self, code: Code) -> Checked<Vec<Stmt>> {
        let expr = match code {
            Code::Block(block) => {
                return self
                    .scoped(|body| all(block.stmts.iter().map(|stmt| body.statement(stmt))))
                    .map(|lists| lists.concat())
            }
            Code::Expr(expr) => expr,
        };
        match expr {
            Expr::Block(block) => self.effect(Code::Block(&block.block)),
            Expr::Unsafe(block) => self.scoped(|body| {
                body.in_unsafe = true;
                body.effect(Code::Block(&block.block))
            }),
            Expr::Tuple(unit) if unit.elems.is_empty() => Ok(Vec::new()),
            Expr::Assign(assignment) => self.write(assignment).map(|stmt| vec![stmt]),
            Expr::Call(call) => Ok(vec![Stmt::Run(self.helper_call(call)?.0)]),
            Expr::Macro(call) => Ok(vec![Stmt::Run(self.raw_c(&call.mac)?.0)]),
            Expr::If(_) | Expr::Match(_) => {
                let branches = self.branches(expr, Self::effect)?;
                let nest =
                    |otherwise, (condition, then)| vec![Stmt::If(condition, then, otherwise)];
                Ok(branches
                    .tested
                    .into_iter()
                    .rev()
                    .fold(branches.otherwise.unwrap_or_default(), nest))
            }
            _ => {
                self.values(expr)?;
                self.fail(
                    Rule::Syntax,
                    expr,
                    "this value goes nowhere",
                    "put it in a field of `Entry { … }`, or name it with `let`",
                )
            }
        }
    }

    fn write(&mut self, assignment: &syn::ExprAssign) -> Checked<Stmt> {
        let object = match &*assignment.left {
            Expr::Field(field) => self.member(field)?,
            Expr::Unary(syn::ExprUnary {
                op: syn::UnOp::Deref(_),
                expr,
                ..
            }) => self.pointee(expr)?,
            other => {
                self.value(other)?;
                return self.fail(
                    Rule::Unassigned,
                    other,
                    "a name keeps the value that it starts with",
                    "write `let x = if … { … } else { … };`",
                );
            }
        };
        self.require_unsafe(
            "writing through an argument, which happens only while the event is on,",
            assignment,
        )?;
        if !object.mutable || !object.ty.is_scalar() {
            return self.fail(
                Rule::Type,
                &*assignment.left,
                "this cannot be written",
                "a probe writes scalars, through a `&mut` parameter",
            );
        }
        Ok(Stmt::Assign(
            object.expr,
            self.value_of(&assignment.right, &object.ty)?.expr(),
        ))
    }
}

/// Pairs and arrays stand for their expressions instead: a view does not give their exact C type.
fn needs_variable(value: &Value) -> bool {
    let is_inexact = matches!(value.target(), Some(Type::Array(..) | Type::Address(_)));
    value.parts.len() == 1 && !value.untyped && (value.has_call() || !is_inexact)
}

/// Values that branch on one condition share one `if`.
fn assign_together(assignments: Vec<(probe::Expr, probe::Expr)>) -> Vec<Stmt> {
    let condition_of =
        |value: &probe::Expr| (value.op == Op::Cond).then(|| value.operands[0].clone());
    let shared = assignments
        .first()
        .and_then(|(_, value)| condition_of(value));
    match shared {
        Some(condition)
            if assignments.len() > 1
                && assignments
                    .iter()
                    .all(|(_, value)| condition_of(value).as_ref() == Some(&condition)) =>
        {
            let branch = |index: usize| {
                assign_together(
                    assignments
                        .iter()
                        .map(|(place, value)| (place.clone(), value.operands[index].clone()))
                        .collect(),
                )
            };
            vec![Stmt::If(condition, branch(1), branch(2))]
        }
        _ => assignments
            .into_iter()
            .map(|(place, value)| Stmt::Assign(place, value))
            .collect(),
    }
}
