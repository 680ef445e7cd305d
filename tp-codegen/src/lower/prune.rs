// SPDX-License-Identifier: MIT OR Apache-2.0

//! Walks a program backwards, keeping the statements that are needed and counting each value's uses.

use std::collections::{HashMap, HashSet};

use crate::ir::{Arm, Choice, Compute, Fill, Id, Mapping, Name, Place, Program, Stmt};

/// The most values that are computed a second time, to size one field.
const MAX_SLICE: usize = 64;

#[derive(Default)]
pub(super) struct Uses {
    counts: HashMap<Id, u32>,
    /// Pointers that go further than a test or a field that keeps the address.
    followed: HashSet<Id>,
    addressed: HashSet<Id>,
    /// The scalar field that a value goes into.
    fields: HashMap<Id, String>,
    /// Whether this is the function that sizes the record.
    pub is_sizing: bool,
}

impl Uses {
    pub fn count(&self, id: Id) -> u32 {
        self.counts.get(&id).copied().unwrap_or(0)
    }

    pub fn is_followed(&self, id: Id) -> bool {
        self.followed.contains(&id)
    }

    pub fn is_addressed(&self, id: Id) -> bool {
        self.addressed.contains(&id)
    }

    /// The field that is its only use.
    pub fn only_field(&self, id: Id) -> Option<&String> {
        self.fields.get(&id).filter(|_| self.count(id) == 1)
    }

    /// Whether it reads as well written out at each use, such as `IS_ERR(p)`, as in a variable.
    pub fn is_repeated(&self, program: &Program, id: Id) -> bool {
        !self.is_addressed(id) && cost(program, id).is_some() && fits(program, id, &mut 16)
    }
}

fn cost(program: &Program, id: Id) -> Option<u32> {
    use Compute::*;
    match &program[id].compute {
        _ if matches!(program[id].name, Some(Name::Declared(_) | Name::Kept(_))) => None,
        // A variable for the array reads better than one for what has it.
        First(Place::Member { base, .. })
            if program[*base].name.is_none() && matches!(program[*base].compute, Load(_)) =>
        {
            None
        }
        Address(_) | First(_) | Copy(_) => Some(1),
        Not(_) | IsNull(_) | IsErr(_) | ErrOf(_) | Convert(_) | Cast(_) => Some(4),
        Binary(op, ..) if op.is_comparison() => Some(4),
        _ => None,
    }
}

fn fits(program: &Program, id: Id, budget: &mut u32) -> bool {
    let Some(cost) = cost(program, id) else {
        return true;
    };
    let Some(left) = budget.checked_sub(cost) else {
        return false;
    };
    *budget = left;
    let mut operands = program[id].compute.operands().into_iter();
    operands.all(|operand| fits(program, operand, budget))
}

pub(super) struct Pruned {
    pub body: Vec<Stmt>,
    pub uses: Uses,
    /// The values in it that come from memory or from C.
    pub reads: Vec<Id>,
}

type FillOperands<'a> = &'a dyn Fn(&str, &Fill) -> Vec<Id>;

struct Pruner<'a> {
    program: &'a Program,
    uses: Uses,
    /// What a fill needs. `None` for a slice, which keeps no statement for its effect.
    fill_operands: Option<FillOperands<'a>>,
    /// Values that are needed, and whose statements are still to come.
    awaited: usize,
    kept: Vec<Id>,
    /// The index of the loop that is being walked.
    loop_index: Option<Id>,
}

/// Every effect of `program`, and what those and `value` need.
pub(super) fn whole(
    program: &Program,
    value: Option<Id>,
    fill_operands: impl Fn(&str, &Fill) -> Vec<Id>,
) -> Pruned {
    Pruner::new(program, Some(&fill_operands)).run(value).0
}

/// Only what `value` needs, unless that is long or cannot run ahead of the body.
pub(super) fn slice(program: &Program, value: Id) -> Option<Pruned> {
    let (pruned, kept) = Pruner::new(program, None).run(Some(value));
    let can_repeat = kept.iter().all(|id| !program[*id].is_unrepeatable);
    (can_repeat && kept.len() <= MAX_SLICE).then_some(pruned)
}

impl<'a> Pruner<'a> {
    fn new(program: &'a Program, fill_operands: Option<FillOperands<'a>>) -> Self {
        let uses = Uses {
            is_sizing: fill_operands.is_none(),
            ..Uses::default()
        };
        Pruner {
            program,
            uses,
            fill_operands,
            awaited: 0,
            kept: Vec::new(),
            loop_index: None,
        }
    }

    fn run(mut self, value: Option<Id>) -> (Pruned, Vec<Id>) {
        self.need(value, 1);
        let body = self.block(&self.program.body);
        let reads = self.kept.iter().copied();
        let reads = reads.filter(|id| self.program[*id].compute.touches_memory());
        let pruned = Pruned {
            body,
            reads: reads.collect(),
            uses: self.uses,
        };
        (pruned, self.kept)
    }

    fn count(&mut self, id: Id, times: u32) {
        // What comes before a loop is computed once, however often the loop uses it.
        let is_outside = self.loop_index.is_some_and(|index| id < index);
        let times = times.saturating_add(is_outside.into());
        let count = self.uses.counts.entry(id).or_default();
        self.awaited += usize::from(*count == 0 && !self.program[id].compute.is_given());
        *count = count.saturating_add(times);
    }

    fn need(&mut self, ids: impl IntoIterator<Item = Id>, times: u32) {
        for id in ids {
            self.count(id, times);
            if !self.program[id].ty.is_scalar() {
                self.uses.followed.insert(id);
            }
        }
    }

    fn block(&mut self, block: &[Stmt]) -> Vec<Stmt> {
        let mut kept = Vec::new();
        for stmt in block.iter().rev() {
            if self.uses.is_sizing && (self.awaited == 0 || self.kept.len() > MAX_SLICE) {
                break;
            }
            match (stmt, self.fill_operands) {
                (Stmt::Compute(id), _) => kept.extend(self.value(*id).then(|| stmt.clone())),
                (Stmt::Choose(choice), _) => kept.extend(self.choice(choice).into_iter().rev()),
                (_, None) => {}
                (Stmt::Store(place, value), _) => {
                    self.need(place.operands().into_iter().chain([*value]), 1);
                    kept.push(stmt.clone());
                }
                (Stmt::FillRest(call), _) => {
                    self.count(*call, 1);
                    kept.push(stmt.clone());
                }
                (Stmt::Fill(field, fill), Some(operands)) => {
                    let fill = self.fill(field, fill, operands(field, fill));
                    kept.push(Stmt::Fill(field.clone(), fill));
                }
            }
        }
        kept.reverse();
        kept
    }

    fn fill(&mut self, field: &str, fill: &Fill, operands: Vec<Id>) -> Fill {
        match fill {
            Fill::Value(value) => {
                self.count(*value, 1);
                self.uses.fields.insert(*value, field.into());
            }
            Fill::Configured(cfg, code, value) => {
                self.count(*value, 1);
                return Fill::Configured(cfg.clone(), self.block(code), *value);
            }
            Fill::Mapped(mapping) => {
                self.need(operands, 1);
                self.loop_index = Some(mapping.index);
                self.count(mapping.element, 1);
                let code = self.block(&mapping.code);
                self.loop_index = None;
                return Fill::Mapped(Mapping { code, ..*mapping });
            }
            _ => self.need(operands, 1),
        }
        fill.clone()
    }

    /// Whether its statement stays.
    fn value(&mut self, id: Id) -> bool {
        let (node, count) = (&self.program[id], self.uses.count(id));
        let has_effect = matches!(node.name, Some(Name::Kept(_)))
            || matches!(
                node.compute,
                Compute::Call(..) | Compute::Raw(..) | Compute::LoadOnce(_)
            );
        if count == 0 && (self.uses.is_sizing || !has_effect) {
            return false;
        }
        self.awaited -= usize::from(count > 0);
        self.kept.push(id);
        let times = if self.uses.is_repeated(self.program, id) {
            count
        } else {
            1
        };
        match &node.compute {
            Compute::IsNull(a) | Compute::IsErr(a) | Compute::ErrOf(a) | Compute::Convert(a) => {
                self.count(*a, times)
            }
            Compute::Cast(a) if node.ty.is_scalar() => self.count(*a, times),
            Compute::Address(Place::Variable(a)) => {
                self.uses.addressed.insert(*a);
                self.count(*a, times);
            }
            other => self.need(other.operands(), times),
        }
        true
    }

    /// What is left of it, in the order in which it runs.
    fn choice(&mut self, choice: &Choice) -> Vec<Stmt> {
        let results = choice.results.iter().copied();
        let results: Vec<Id> = results.filter(|id| self.value(*id)).collect();
        let mut otherwise = self.block(&choice.otherwise);
        let mut arms = Vec::new();
        for arm in choice.arms.iter().rev() {
            let body = self.block(&arm.body);
            if results.is_empty() && arms.is_empty() && body.is_empty() && otherwise.is_empty() {
                // Nothing hangs on this test, but a helper that it calls still runs.
                otherwise = self.block(&arm.before);
                continue;
            }
            self.count(arm.test, 1);
            arms.push(Arm {
                before: self.block(&arm.before),
                test: arm.test,
                body,
            });
        }
        if arms.is_empty() {
            return otherwise;
        }
        arms.reverse();
        vec![Stmt::Choose(Choice {
            arms,
            otherwise,
            results,
            repeats: choice.repeats,
        })]
    }
}
