// SPDX-License-Identifier: MIT OR Apache-2.0
//! The statements of a probe [as it is written](super::as_written), with its loops and jumps as
//! choices.

use tp_codegen::ir::{Compute, Id, Place, Stmt as Step};
use tp_codegen::model::{Scalar, Type};

use super::conversions::raw;
use super::{Lowering, Said};
use crate::c::{is_assignment, Expr, Kind, Stmt};

/// Each `if` that leaves takes the statements after it one level deeper.
const MOST_EXITS: usize = 32;

fn leaves(code: &[Stmt]) -> bool {
    code.iter().any(|it| matches!(it, Stmt::Jump(_)))
}

impl Lowering<'_> {
    pub(super) fn statements_as_written(&mut self, statements: &[Stmt]) -> Said<()> {
        let is_exit = |it: &&Stmt| matches!(it, Stmt::If(_, then, _) if leaves(then));
        let nests = statements.iter().filter(is_exit).count() <= MOST_EXITS;
        for (at, statement) in statements.iter().enumerate() {
            match statement {
                // What follows runs only where the test fails.
                Stmt::If(test, then, otherwise) if nests && leaves(then) => {
                    return self.either_way(
                        test,
                        then,
                        &[otherwise, &statements[at + 1..]].concat(),
                    )
                }
                Stmt::If(test, then, otherwise) => self.either_way(test, then, otherwise)?,
                Stmt::Declare(_, name, value) => {
                    self.state.variables.insert(name.clone(), None);
                    if let Some(value) = value {
                        self.store("=", &Expr::Name(name.clone()), value)?;
                    }
                }
                Stmt::Run(expr) => drop(self.value(expr)?),
                Stmt::Loop(head, body) => self.repeat(statement, head, body)?,
                Stmt::Switch(subject, arms, labels) => self.switch(subject, arms, labels)?,
                // Where it leads is not known, so this path is taken to be right.
                Stmt::Jump(keyword) if keyword == "goto" => {
                    let rest = self.unknown(Vec::new());
                    self.ir.push(Step::FillRest(rest));
                }
                Stmt::Jump(_) => {}
                Stmt::Unread(_, names) => {
                    let fields = self
                        .tracepoint
                        .fields
                        .iter()
                        .filter(|it| names.contains(&it.name));
                    let fields = fields.map(|it| Compute::First(Place::Field(it.member())));
                    let fields = fields.map(|it| self.ir.add(raw(Type::Void), it)).collect();
                    self.unknown(fields);
                    let variables = self.state.variables.keys().cloned();
                    let is_named = |it: &String| {
                        names
                            .iter()
                            .any(|name| Some(&**name) == it.rsplit('>').next())
                    };
                    Vec::from_iter(variables.filter(is_named))
                        .into_iter()
                        .for_each(|it| self.forget(it));
                }
            }
        }
        Ok(())
    }

    fn unknown(&mut self, operands: Vec<Id>) -> Id {
        self.scalar(Scalar::Bool, Compute::Raw(String::new(), operands))
    }

    fn either_way(&mut self, test: &Expr, then: &[Stmt], otherwise: &[Stmt]) -> Said<()> {
        let (test, before) = (self.tested(test)?, self.state.tested.len());
        self.branch_on(test, before, &|this| this.statements(then), &|this| {
            this.statements(otherwise)
        })
    }

    fn switch(
        &mut self,
        subject: &Expr,
        arms: &[Vec<Stmt>],
        labels: &[Vec<Option<Expr>>],
    ) -> Said<()> {
        let mut labels = labels.to_vec();
        // One over an enum is taken to list its values, which the compiler checks.
        let is_enum = self
            .answer(subject)
            .is_ok_and(|it| matches!(it.ty.kind, Kind::Enum { .. }));
        if is_enum && !labels.concat().contains(&None) {
            labels
                .last_mut()
                .into_iter()
                .for_each(|last| last.push(None));
        }
        let subject = self.value(subject)?;
        let mut arms = Vec::from_iter(labels.iter().zip(arms));
        arms.sort_by_key(|(labels, _)| labels.contains(&None));
        self.cases(subject, &arms)
    }

    fn repeat(&mut self, whole: &Stmt, head: &[Expr], body: &[Stmt]) -> Said<()> {
        let statements = Stmt::all(std::slice::from_ref(whole));
        let parts = statements
            .into_iter()
            .flat_map(Stmt::expressions)
            .flat_map(Expr::parts);
        let changed = parts.filter_map(|part| match part {
            Expr::Binary(op, place, _) if is_assignment(op) => Some(&**place),
            Expr::Postfix(place, op) | Expr::Prefix(op, place)
                if ["++", "--", "&"].contains(&&**op) =>
            {
                Some(place)
            }
            _ => None,
        });
        // The head of a `list_for_each_entry` is its arguments, and it moves the first.
        let cursor = head.first().filter(|it| matches!(it, Expr::Name(_)));
        let changed = Vec::from_iter(changed.chain(cursor).filter_map(|it| self.variable_of(it)));
        // A field that has no value yet is still read too early in the first round.
        let forget = |this: &mut Self| {
            for name in &changed {
                if this.state.variables[name].is_some() || !name.starts_with("__entry") {
                    this.forget(name.clone());
                }
            }
        };
        forget(self);
        head.iter().try_for_each(|it| self.value(it).map(drop))?;
        forget(self);
        let (test, before) = (self.unknown(Vec::new()), self.state.tested.len());
        self.branch_on(test, before, &|this| this.statements(body), &|_| Ok(()))?;
        self.ir.repeat_last_choice();
        Ok(())
    }
}
