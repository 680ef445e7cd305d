// SPDX-License-Identifier: MIT OR Apache-2.0
//! The compiler's word on every expression of every probe, asked for all at once.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{Field, Tracepoint};
use crate::c::tokens::{spell, Class};
use crate::c::{is_assignment, is_comparison, Answer, Expr, Oracle, Question, Stmt};
use crate::Error;

/// By the tracepoint's name, and then by the expression's text.
pub(crate) struct Facts(HashMap<String, HashMap<String, Answer>>);

impl Facts {
    /// With why the header does not compile, if it does not.
    pub(super) fn ask<'a>(
        oracle: &Oracle,
        tracepoints: impl Iterator<Item = &'a Tracepoint>,
    ) -> Result<(Facts, Option<Error>), Error> {
        let (owners, questions): (Vec<_>, Vec<_>) = tracepoints
            .flat_map(|tracepoint| {
                questions(tracepoint).map(|question| (&tracepoint.name, question))
            })
            .unzip();
        let mut facts: HashMap<_, HashMap<_, _>> = HashMap::new();
        let (replies, fault) = oracle.ask_anyway(&questions)?;
        for ((owner, question), reply) in owners.into_iter().zip(questions).zip(replies) {
            facts.entry(owner.clone()).or_default().extend(
                reply
                    .and_then(Result::ok)
                    .map(|answer| (question.expression, answer)),
            );
        }
        Ok((Facts(facts), fault))
    }

    /// `None` for what is not an expression to the compiler, such as a macro's name.
    pub fn of(&self, tracepoint: &Tracepoint, expression: impl ToString) -> Option<&Answer> {
        self.0.get(&tracepoint.name)?.get(&expression.to_string())
    }

    pub fn offset(&self, tracepoint: &Tracepoint, field: &Field) -> Option<u32> {
        self.of(tracepoint, offset_of(tracepoint, field))?
            .value?
            .try_into()
            .ok()
    }

    /// What a cast or a field's macro names.
    pub fn type_named(&self, tracepoint: &Tracepoint, name: &str) -> Option<&crate::c::CType> {
        self.of(tracepoint, pointer_to(name))?.ty.pointee()
    }
}

fn offset_of(tracepoint: &Tracepoint, field: &Field) -> String {
    format!(
        "__builtin_offsetof(struct trace_event_raw_{}, {})",
        tracepoint.name,
        field.member()
    )
}

fn pointer_to(ty: &str) -> String {
    format!("({ty} *)0")
}

fn questions(tracepoint: &Tracepoint) -> impl Iterator<Item = Question> {
    let statements = Stmt::all(&tracepoint.statements);
    let mut roots = Vec::from_iter(statements.iter().flat_map(|it| it.expressions()));
    for statement in &statements {
        if let Stmt::Switch(_, _, labels) = statement {
            roots.extend(labels.iter().flatten().flatten());
        }
    }
    let mut asked: BTreeSet<String> = tracepoint
        .params
        .iter()
        .map(|param| param.name.clone())
        .collect();
    for field in &tracepoint.fields {
        asked.extend([
            format!("__entry->{}", field.name),
            pointer_to(&field.c_type),
            offset_of(tracepoint, field),
        ]);
        roots.extend(field.reserved_by.iter().flatten());
    }
    roots.extend(
        tracepoint
            .events
            .iter()
            .filter_map(|event| event.condition.as_ref()?.1.as_ref().ok()),
    );
    for printk in tracepoint.printks() {
        roots.extend(printk.conversions().flat_map(|conversion| {
            let sizes = conversion.star.iter().chain(&conversion.variable_precision);
            conversion.forms.iter().chain(sizes)
        }));
        asked.extend(
            printk
                .expanded
                .iter()
                .filter(|token| {
                    token.class == Class::Word
                        && !token.text.starts_with("__")
                        && !tp_codegen::is_reserved(&token.text)
                })
                .map(|token| token.text.clone()),
        );
    }
    asked.extend(tracepoint.assign.as_ref().map(|_| "*__entry".into()));
    let mut locals = BTreeMap::new();
    for statement in statements {
        if let Stmt::Declare(ty, name, _) = statement {
            locals.entry(name).or_insert(format!("{ty} {name}; "));
            asked.insert(name.clone());
        }
    }
    let locals = String::from_iter(locals.into_values());
    let is_expression = |part: &&Expr| {
        !part
            .parts()
            .iter()
            .any(|inner| matches!(inner, Expr::Braces(_) | Expr::Block(_)))
    };
    for part in roots
        .into_iter()
        .flat_map(Expr::parts)
        .filter(is_expression)
    {
        asked.extend((!matches!(part, Expr::Type(_))).then(|| part.to_string()));
        asked.extend(match part {
            // A sum has the type in which the two are compared.
            Expr::Binary(op, a, b) if is_comparison(op) => {
                Some(Expr::Binary("+".into(), a.clone(), b.clone()).to_string())
            }
            Expr::Binary(op, a, b) if is_assignment(op) && op != "=" => {
                Some(Expr::Binary(op.replace('=', ""), a.clone(), b.clone()).to_string())
            }
            Expr::Cast(ty, _) | Expr::Type(ty) => Some(pointer_to(ty)),
            Expr::Call(name, _) => Some(name.clone()),
            _ => None,
        });
    }
    let entry = tracepoint
        .assign
        .as_ref()
        .map(|_| format!("struct trace_event_raw_{} *__entry", tracepoint.name));
    let params = entry
        .into_iter()
        .chain(
            tracepoint
                .params
                .iter()
                .map(|param| spell(&param.declaration)),
        )
        .collect::<Vec<_>>()
        .join(", ");
    asked.into_iter().map(move |expression| Question {
        params: params.clone(),
        locals: locals.clone(),
        condition: None,
        expression,
    })
}
