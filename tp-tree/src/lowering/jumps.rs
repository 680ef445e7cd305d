// SPDX-License-Identifier: MIT OR Apache-2.0
//! The statements of a probe [as it is written](super::as_written), with its loops and jumps as
//! choices.

use tp_codegen::ir::{Compute, Id, Place, Stmt as Step};
use tp_codegen::model::{Scalar, Type};

use super::conversions::raw;
use super::{Lowering, Said};
use crate::c::{is_assignment, Expr, Kind, Stmt};

/// The variable that has a function's result.
pub(super) const RESULT: &str = "return";

/// Past so many values, no more code is repeated to follow a path exactly.
pub(super) const MOST_REPEATED: usize = 4000;
/// Each `if` that may leave takes the statements after it one level deeper, and so does a case.
const MOST_EXITS: usize = 32;
const MOST_CASES: usize = 256;
const MOST_ROUNDS: usize = 64;

const ANY_JUMP: [&str; 4] = ["break", "continue", "goto", "return"];
const NEVER_RETURN: [&str; 5] = [
    "BUG",
    "BUILD_BUG",
    "__builtin_unreachable",
    "panic",
    "unreachable",
];

/// The classes of `guard()`, by how their names start, and a function that each calls.
const GUARDS: [(&str, &str); 6] = [
    ("mutex", "mutex_lock"),
    ("raw_spinlock", "raw_spin_lock"),
    ("read_lock", "read_lock"),
    ("rwsem", "down_read"),
    ("spinlock", "spin_lock"),
    ("write_lock", "write_lock"),
];

/// A `goto`, or a call that never returns.
fn goes_elsewhere(statement: &Stmt) -> bool {
    match statement {
        Stmt::Jump(keyword) => keyword == "goto",
        Stmt::Run(Expr::Call(name, _)) => NEVER_RETURN.contains(&&**name),
        _ => false,
    }
}

/// How many of the jumps of these kinds leave `code`.
pub(super) fn exits(code: &[Stmt], kinds: &[&str]) -> usize {
    let inside = |code: &[Stmt], caught: &[&str]| {
        let passing = kinds.iter().copied().filter(|it| !caught.contains(it));
        exits(code, &Vec::from_iter(passing))
    };
    let count = |statement: &Stmt| match statement {
        _ if goes_elsewhere(statement) => usize::from(kinds.contains(&"goto")),
        Stmt::Jump(keyword) => usize::from(kinds.contains(&&**keyword)),
        Stmt::If(_, then, otherwise) => exits(then, kinds) + exits(otherwise, kinds),
        Stmt::Switch(_, arms, _) => arms.iter().map(|arm| inside(arm, &["break"])).sum(),
        Stmt::Loop(_, body) => inside(body, &["break", "continue"]),
        Stmt::Declare(..) | Stmt::Run(_) | Stmt::Unread(..) => 0,
    };
    code.iter().map(count).sum()
}

/// The place that this one operation changes, or may.
fn changed_by(operation: &Expr) -> Option<&Expr> {
    match operation {
        Expr::Binary(op, place, _) if is_assignment(op) => Some(place),
        Expr::Postfix(place, op) | Expr::Prefix(op, place)
            if ["++", "--", "&"].contains(&&**op) =>
        {
            Some(place)
        }
        _ => None,
    }
}

impl Lowering<'_> {
    pub(super) fn statements_as_written(&mut self, statements: &[Stmt]) -> Said<()> {
        let may_leave = |it: &Stmt| exits(std::slice::from_ref(it), &ANY_JUMP) > 0;
        let nests = statements.iter().filter(|it| may_leave(it)).count() <= MOST_EXITS;
        for (at, statement) in statements.iter().enumerate() {
            let rest = &statements[at + 1..];
            // What follows belongs to those of its paths that do not leave.
            let takes_rest = nests && self.ir.size() < MOST_REPEATED && may_leave(statement);
            match statement {
                // This path is not followed, and is taken to be right.
                _ if goes_elsewhere(statement) => {
                    let rest = self.unknown(Vec::new());
                    self.ir.push(Step::FillRest(rest));
                    break;
                }
                Stmt::If(test, then, otherwise) if takes_rest => {
                    return self.either_way(
                        test,
                        &[then, rest].concat(),
                        &[otherwise, rest].concat(),
                    )
                }
                Stmt::If(test, then, otherwise) => self.either_way(test, then, otherwise)?,
                Stmt::Switch(subject, arms, labels)
                    if takes_rest && arms.iter().all(|it| exits(it, &["break"]) == 0) =>
                {
                    return self.switch(subject, arms, labels, rest)
                }
                Stmt::Switch(subject, arms, labels) => self.switch(subject, arms, labels, &[])?,
                Stmt::Declare(_, name, value) => {
                    self.state.variables.insert(name.clone(), None);
                    if let Some(value) = value {
                        self.store("=", &Expr::Name(name.clone()), value)?;
                    }
                }
                Stmt::Run(expr) => {
                    let value = self.value(expr)?;
                    if matches!(rest.first(), Some(Stmt::Jump(word)) if word == "return") {
                        self.state.variables.insert(RESULT.into(), Some(value));
                    }
                }
                Stmt::Loop(head, body) => self.repeat(head, body)?,
                Stmt::Jump(_) => break,
                Stmt::Unread(_, names) => self.unread(names)?,
            }
        }
        Ok(())
    }

    fn unknown(&mut self, operands: Vec<Id>) -> Id {
        self.scalar(Scalar::Bool, Compute::Raw(String::new(), operands))
    }

    /// A statement of which only the names are known. It may write to each.
    fn unread(&mut self, names: &[String]) -> Said<()> {
        if let [guard, class, ..] = names {
            let mut known = GUARDS
                .iter()
                .filter(|_| guard == "guard" || guard == "scoped_guard");
            if let Some((_, lock)) = known.find(|(start, _)| class.starts_with(start)) {
                let call = self.call_as_written(guard, &[], None)?;
                self.note(call, &Expr::Name(guard.clone())).leads_to = Some((*lock).into());
            }
        }
        let fields = self
            .tracepoint
            .fields
            .iter()
            .filter(|it| names.contains(&it.name));
        let fields = fields.map(|it| Compute::First(Place::Field(it.member())));
        let mut operands = Vec::from_iter(fields.map(|it| self.ir.add(raw(Type::Void), it)));
        for name in Vec::from_iter(self.state.variables.keys().cloned()) {
            if names
                .iter()
                .any(|it| Some(&**it) == name.rsplit('>').next())
            {
                operands.extend(self.state.variables[&name]);
                self.forget(name);
            }
        }
        self.unknown(operands);
        Ok(())
    }

    fn either_way(&mut self, test: &Expr, then: &[Stmt], otherwise: &[Stmt]) -> Said<()> {
        let (test, before) = (self.tested(test)?, self.state.tested.len());
        self.branch_on(test, before, &|this| this.statements(then), &|this| {
            this.statements(otherwise)
        })
    }

    /// `rest` follows each arm.
    fn switch(
        &mut self,
        subject: &Expr,
        arms: &[Vec<Stmt>],
        labels: &[Vec<Option<Expr>>],
        rest: &[Stmt],
    ) -> Said<()> {
        if arms.len() > MOST_CASES {
            return Err("a `switch` with this many cases".into());
        }
        let arms = arms.iter().map(|arm| [arm, rest].concat());
        let mut arms = Vec::from_iter(labels.iter().cloned().zip(arms));
        // One over an enum is taken to list its values, which the compiler checks.
        let is_enum = self
            .answer(subject)
            .is_ok_and(|it| matches!(it.ty.kind, Kind::Enum { .. }));
        match arms.last_mut() {
            _ if labels.concat().contains(&None) => {}
            Some((last, _)) if is_enum => last.push(None),
            _ => arms.push((vec![None], rest.into())),
        }
        arms.sort_by_key(|(labels, _)| labels.contains(&None));
        let subject = self.value(subject)?;
        self.cases(
            subject,
            &Vec::from_iter(arms.iter().map(|it| (&it.0, &it.1))),
        )
    }

    /// The rounds that constants decide are written out.
    fn repeat(&mut self, head: &[Expr], body: &[Stmt]) -> Said<()> {
        let is_test = |at: &usize| changed_by(&head[*at]).is_none();
        let (test, steps) = match Vec::from_iter((0..head.len()).filter(is_test))[..] {
            [at] => {
                self.each(&head[..at])?;
                (Some(&head[at]), &head[at + 1..])
            }
            _ => (None, head),
        };
        if let Some(test) =
            test.filter(|_| !steps.is_empty() && exits(body, &["break", "goto", "return"]) == 0)
        {
            for _ in 0..=MOST_ROUNDS {
                let truth = self.within(&mut Vec::new(), |this| this.tested(test))?;
                match self.ir[truth]
                    .known
                    .filter(|_| self.ir.size() < MOST_REPEATED)
                {
                    Some(0) => return Ok(()),
                    Some(_) => self.statements(body).and_then(|()| self.each(steps))?,
                    None => break,
                }
            }
        }
        let inner = Stmt::all(body).into_iter().flat_map(Stmt::expressions);
        let parts = inner.chain(test).chain(steps).flat_map(Expr::parts);
        // The head of a `list_for_each_entry` is its arguments, and it moves the first.
        let cursor = steps.first().filter(|it| matches!(it, Expr::Name(_)));
        let changed = parts.filter_map(changed_by).chain(cursor);
        for name in Vec::from_iter(changed.filter_map(|it| self.variable_of(it))) {
            // A field that has no value yet is still read too early in the first round.
            if self.state.variables[&name].is_some() || !name.starts_with("__entry") {
                self.forget(name);
            }
        }
        let test = test.map(|test| self.tested(test)).transpose()?;
        let test = test.filter(|it| self.ir[*it].known.is_none());
        let test = test.unwrap_or_else(|| self.unknown(Vec::new()));
        let round = |this: &mut Self| this.statements(body).and_then(|()| this.each(steps));
        self.branch_on(test, self.state.tested.len(), &round, &|_| Ok(()))?;
        self.ir.repeat_last_choice();
        Ok(())
    }

    fn each(&mut self, list: &[Expr]) -> Said<()> {
        list.iter().try_for_each(|it| self.value(it).map(drop))
    }
}
