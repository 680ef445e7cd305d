// SPDX-License-Identifier: MIT OR Apache-2.0

//! A whole probe: each field's source, and the statements between the fields.

use std::collections::{HashMap, HashSet};

use super::sizing::{Plan, Plans};
use super::values::{Effect, Lowerer, Tree};
use crate::ir::{self, Fill, Id};
use crate::model::phases::Count;
use crate::model::probe::{Expr, Op, Probe, Source, Stmt};
use crate::model::{Field, FieldType, Int};

impl Lowerer<'_> {
    pub fn probe(mut self, body: &[ir::Stmt], fields: &mut [Field], mut plans: Plans) -> Probe {
        let positions = fields.iter().enumerate();
        let positions: HashMap<_, _> = positions
            .map(|(index, field)| (field.name.clone(), index))
            .collect();
        let (mut effects, mut filler) = (vec![Effect::None; fields.len()], None);
        let (mut before, ()) = self.block(|this| {
            for stmt in body {
                match stmt {
                    ir::Stmt::Fill(name, fill) => {
                        let index = positions[name];
                        let field = &mut fields[index];
                        (field.source, effects[index]) =
                            this.source(field, fill, plans.remove(name));
                        if field.source != Source::Elsewhere {
                            this.push(Stmt::fill(name));
                        }
                    }
                    ir::Stmt::FillRest(call) => filler = Some(this.fetch(*call).expr),
                    other => this.statement(other),
                }
            }
        });

        // The fields after the last statement need no mark if the record's order serves for them.
        let last = before.iter().rev().map_while(Stmt::filled_field);
        let last: Vec<usize> = last.map(|name| positions[name]).collect();
        let ordered = last.iter().map(|index| effects[*index]);
        let is_free = ordered.clone().all(|effect| effect < Effect::Calls)
            && ordered.filter(|effect| *effect > Effect::Reads).count() < 2;
        if is_free || last.iter().rev().is_sorted() {
            before.truncate(before.len() - last.len());
        }

        let mut locals = self.take_locals();
        let configured = variables_under_cfg(fields);
        for local in &mut locals {
            if configured.contains(&local.name) {
                local.c_type.insert_str(0, "__maybe_unused ");
            }
        }
        Probe {
            locals,
            before,
            filler,
        }
    }

    /// A field's source, and what assigning it does.
    fn source(&mut self, field: &Field, fill: &Fill, plan: Option<Plan>) -> (Source, Effect) {
        let mut effect = Effect::None;
        let mut take = |tree: Tree| {
            effect = effect.max(tree.effect);
            tree.expr
        };
        let source = match (fill, plan) {
            (Fill::Value(value), _) => match take(match &field.c_type {
                Some(spelling) => self.pointer_spelled(*value, spelling),
                None => self.for_conversion(*value),
            }) {
                assigned if matches!(assigned.op, Op::Field(_)) => Source::Elsewhere,
                value => Source::Value(value),
            },
            (Fill::Configured(cfg, code, value), _) => {
                let (block, effect) = self.region(code, *value);
                let choice = [block.into_expr(), Op::Int(0, Int::INT).of([])];
                return (Source::Value(Op::IfConfig(cfg.clone()).of(choice)), effect);
            }
            (Fill::Elements(values), _) => {
                Source::Elements(values.iter().map(|id| take(self.fetch(*id))).collect())
            }
            (Fill::By(call), _) => Source::FilledBy(take(self.fetch(*call))),
            (Fill::Whole(start), _) => Source::Whole(take(self.fetch(*start))),
            (Fill::Formatted { .. }, Some(Plan::FixedText { from, .. })) => Source::Formatted(from),
            (Fill::Formatted { format, .. }, _) => {
                let format = take(self.fetch(*format));
                Source::Formatted(Count::trimmed(format, most(&field.ty, None)))
            }
            (Fill::Mapped(mapping), plan) => return self.mapped(field, mapping, plan),
            (Fill::Counted { .. }, Some(Plan::FixedText { from, count })) => {
                Source::Counted { from, count }
            }
            (Fill::Counted { start, .. }, Some(Plan::FixedCount(count))) => Source::Counted {
                from: take(self.fetch(*start)),
                count,
            },
            (Fill::Counted { start, count }, plan) => {
                let (from, copied) = (take(self.fetch(*start)), take(self.fetch(*count)));
                let count = self.count(&field.ty, *count, copied, plan);
                Source::Counted { from, count }
            }
        };
        if !matches!(fill, Fill::Value(_) | Fill::Elements(_)) {
            self.happens(Effect::Reads);
            effect = effect.max(Effect::Reads);
        }
        (source, effect)
    }

    pub fn count(&self, ty: &FieldType, count: Id, copied: Expr, plan: Option<Plan>) -> Expr {
        let most = most(ty, self.program[count].range.map(|(_, most)| most));
        match plan {
            Some(Plan::Resized(reserved)) => Count::resized(reserved, copied, most),
            Some(_) => Count::trimmed(copied, most),
            None => copied,
        }
    }
}

/// The bound of a dynamic field, which for a socket address only its count has.
fn most(ty: &FieldType, count: Option<i128>) -> u32 {
    match ty {
        FieldType::String { max } | FieldType::Slice { max, .. } | FieldType::Bitmask { max } => {
            *max
        }
        _ => count
            .and_then(|count| count.try_into().ok())
            .unwrap_or(FieldType::SOCKADDR_MAX),
    }
}

fn variables_under_cfg(fields: &[Field]) -> HashSet<String> {
    let mut names = HashSet::new();
    for expr in fields.iter().flat_map(|field| field.source.exprs()) {
        if matches!(expr.op, Op::IfConfig(_)) {
            expr.walk(&mut |op| {
                if let Op::Local(name) = op {
                    names.insert(name.clone());
                }
            });
        }
    }
    names
}
