// SPDX-License-Identifier: MIT OR Apache-2.0
//! Statements, and the one value that a variable or a field has after an `if`.

use std::collections::BTreeMap;

use tp_codegen::ir::{Choice, Compute, Id, Name, Stmt as Step};
use tp_codegen::model::probe::BinaryOp;
use tp_codegen::model::{Int, Scalar, Type, Width};

use super::contents::Content;
use super::conversions::{is_mutable, is_pointer, is_same, is_text, pointee};
use super::expr::tests_configuration;
use super::{rust_type, Lowering, Said};
use crate::c::{is_assignment, Expr, Stmt};
use crate::handwritten::field_of;

/// What holds at a place in the code.
#[derive(Clone, Default)]
pub(super) struct State {
    /// The parameters and the locals, with their values so far.
    pub variables: BTreeMap<String, Option<Id>>,
    pub fields: BTreeMap<String, Content>,
    /// The pointers that a test around here has loaded. What follows them must follow those.
    pub tested: Vec<(Expr, Id)>,
    /// What a branch of a `?:` gives.
    result: Option<Id>,
}

pub(super) type Branch<'f, 'a, T> = &'f dyn Fn(&mut Lowering<'a>) -> Said<T>;

/// What `test` is about, and whether it holds that to be set or the opposite.
pub(super) fn null_test(test: &Expr) -> (&Expr, bool) {
    let negated = |inner| {
        let (core, holds) = null_test(inner);
        (core, !holds)
    };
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

impl<'a> Lowering<'a> {
    pub fn statements(&mut self, statements: &[Stmt]) -> Said<()> {
        match self.notes {
            Some(_) => self.statements_as_written(statements),
            None => statements.iter().try_for_each(|it| self.statement(it)),
        }
    }

    fn statement(&mut self, statement: &Stmt) -> Said<()> {
        match statement {
            Stmt::Declare(_, name, value) => {
                if self.state.variables.insert(name.clone(), None).is_some() {
                    return Err(format!("a second `{name}`"));
                }
                let assigned = value
                    .iter()
                    .map(|it| self.assign("=", &Expr::Name(name.clone()), it));
                assigned.last().transpose().map(drop)
            }
            Stmt::Run(Expr::Binary(op, place, value)) if is_assignment(op) => {
                self.assign(op, place, value).map(drop)
            }
            Stmt::Run(Expr::Call(name, arguments)) => self.run_call(name, arguments),
            Stmt::Run(Expr::Cond(test, then, otherwise)) => {
                let [then, otherwise] = [then, otherwise].map(|it| vec![Stmt::Run((**it).clone())]);
                self.statement(&Stmt::If((**test).clone(), then, otherwise))
            }
            Stmt::Run(word) if word.is_name("fallthrough") => Ok(()),
            Stmt::Run(Expr::Cast(void, _)) if void == "void" && is_idle(statement) => Ok(()),
            Stmt::Run(other) => Err(format!("the statement `{other}`")),
            Stmt::If(test, then, otherwise) => {
                self.branch(test, &|this| this.statements(then), &|this| {
                    this.statements(otherwise)
                })
            }
            Stmt::Loop(..) => Err("a loop".into()),
            Stmt::Switch(subject, arms, labels) => {
                let subject = self.value(subject)?;
                let mut arms = Vec::from_iter(labels.iter().zip(arms));
                arms.sort_by_key(|(labels, _)| labels.contains(&None));
                self.cases(subject, &arms)
            }
            Stmt::Jump(keyword) => Err(format!("`{keyword}`")),
            Stmt::Unread(why, _) => Err(why.clone()),
        }
    }

    pub fn assign(&mut self, op: &str, place: &Expr, value: &Expr) -> Said<Id> {
        let combined = Expr::Binary(
            op.replace('=', ""),
            place.clone().into(),
            value.clone().into(),
        );
        let value = if op == "=" { value } else { &combined };
        match (place, field_of(place)) {
            (Expr::Name(name), _) if self.state.variables.contains_key(name) => {
                let is_param = self
                    .tracepoint
                    .params
                    .iter()
                    .any(|param| param.name == *name);
                let sizes = self
                    .tracepoint
                    .fields
                    .iter()
                    .flat_map(|field| &field.reserved_by);
                // The kernel sizes a dynamic field from the parameters as they came.
                if is_param && sizes.flatten().any(|size| size.parts().contains(&place)) {
                    return Err(format!("the assignment to `{name}`"));
                }
                let id = self.value_as(value, &self.answer(place)?.ty)?;
                if matches!(rust_type(&self.answer(place)?.ty)?, Type::Struct { .. }) {
                    return Err("a struct in a local".into());
                }
                self.ir.name(id, Name::Declared(name.clone()));
                self.state.variables.insert(name.clone(), Some(id));
                (self.state.tested).retain(|(known, _)| !known.parts().contains(&place));
                Ok(id)
            }
            _ => self.assign_in_record(place, value),
        }
    }

    /// Adds to `block`, rather than to the one that is open.
    pub fn within<T>(&mut self, block: &mut Vec<Step>, add: impl FnOnce(&mut Self) -> T) -> T {
        self.ir.swap_block(block);
        let result = add(self);
        self.ir.swap_block(block);
        result
    }

    /// Runs `lower`, and leaves no trace of it if it fails.
    pub fn attempt<T>(&mut self, lower: impl FnOnce(&mut Self) -> Said<T>) -> Option<T> {
        let (mut code, state) = (Vec::new(), self.state.clone());
        let noted = self.code.resolved.len();
        let result = self.within(&mut code, lower).ok();
        match result {
            Some(_) => code.into_iter().for_each(|step| self.ir.push(step)),
            None => {
                self.state = state;
                self.code.resolved.truncate(noted);
            }
        }
        result
    }

    /// `test ? then : otherwise`
    pub fn choice(
        &mut self,
        test: &Expr,
        then: Branch<'_, 'a, Id>,
        otherwise: Branch<'_, 'a, Id>,
    ) -> Said<Id> {
        let give = |this: &mut Self, branch: Branch<'_, 'a, Id>| {
            this.state.result = Some(branch(this)?);
            Ok(())
        };
        self.branch(test, &|this| give(this, then), &|this| {
            give(this, otherwise)
        })?;
        self.state.result.take().ok_or_else(|| format!("`{test}`"))
    }

    fn tests_pointer(&self, test: &Expr) -> bool {
        match null_test(test).0 {
            Expr::Binary(op, a, b) if op == "&&" || op == "||" => {
                self.tests_pointer(a) || self.tests_pointer(b)
            }
            core => {
                !self.in_format() && self.answer(core).is_ok_and(|it| it.ty.pointee().is_some())
            }
        }
    }

    fn branch(
        &mut self,
        test: &Expr,
        then: Branch<'_, 'a, ()>,
        otherwise: Branch<'_, 'a, ()>,
    ) -> Said<()> {
        let ((core, holds), before) = (null_test(test), self.state.tested.len());
        let (set, unset) = if holds {
            (then, otherwise)
        } else {
            (otherwise, then)
        };
        match (
            core,
            self.constant(test).filter(|_| !tests_configuration(test)),
        ) {
            (_, Some(value)) => {
                self.note_resolved(test);
                return if value == 0 {
                    otherwise(self)
                } else {
                    then(self)
                };
            }
            _ if !self.tests_pointer(core) => {}
            // Each pointer gets a test of its own, which is what opens an `Option`.
            (Expr::Binary(op, a, b), _) if op == "&&" => {
                return self.branch(a, &|this| this.branch(b, set, unset), unset)
            }
            (Expr::Binary(op, a, b), _) if op == "||" => {
                return self.branch(a, set, &|this| this.branch(b, set, unset))
            }
            _ if core
                .parts()
                .iter()
                .any(|part| matches!(part, Expr::Call(..) | Expr::Binary(..))) => {}
            _ => {
                let pointer = self.value(core)?;
                self.state.tested.push((core.clone(), pointer));
            }
        }
        let test = self.truth(test)?;
        self.branch_on(test, before, then, otherwise)
    }

    /// The arms of a `switch`, with its `default` last.
    pub fn cases(&mut self, subject: Id, arms: &[(&Vec<Option<Expr>>, &Vec<Stmt>)]) -> Said<()> {
        let [(labels, code), rest @ ..] = arms else {
            return Ok(());
        };
        if labels.contains(&None) {
            return self.statements(code);
        }
        let own = self.ir[subject].int();
        let int = if own.width < Width::W32 {
            Int::INT
        } else {
            own
        };
        let mut test = self.ir.bool(false);
        for label in labels.iter().flatten() {
            let (subject, label) = (self.as_integer(subject, int), self.int(label, int)?);
            let is_it = self.scalar(Scalar::Bool, Compute::Binary(BinaryOp::Eq, subject, label));
            test = match self.ir[test].literal() {
                Some(_) => is_it,
                None => {
                    let holds = self.ir.bool(true);
                    self.ir.select_else(test, holds, Vec::new(), is_it)
                }
            };
        }
        let before = self.state.tested.len();
        self.branch_on(test, before, &|this| this.statements(code), &|this| {
            this.cases(subject, rest)
        })
    }

    /// The pointers from `before` on among those that are tested belong to this test.
    pub fn branch_on(
        &mut self,
        test: Id,
        before: usize,
        then: Branch<'_, 'a, ()>,
        otherwise: Branch<'_, 'a, ()>,
    ) -> Said<()> {
        if let Some(holds) = self.ir[test].literal() {
            self.state.tested.truncate(before);
            return if holds != 0 {
                then(self)
            } else {
                otherwise(self)
            };
        }
        let (mut choice, start) = (
            Choice::two_way(test, Vec::new(), Vec::new()),
            self.state.clone(),
        );
        self.within(&mut choice.arms[0].body, then)?;
        let first = std::mem::replace(&mut self.state, start.clone());
        self.within(&mut choice.otherwise, otherwise)?;
        let second = std::mem::replace(&mut self.state, start);
        let tested = &mut self.state.tested;
        tested.truncate(before);
        tested.retain(|it| first.tested.contains(it) && second.tested.contains(it));
        self.join(&mut choice, [first, second])?;
        self.ir.choose(choice);
        Ok(())
    }

    fn join(&mut self, choice: &mut Choice, [first, second]: [State; 2]) -> Said<()> {
        if let Some((a, b)) = first.result.zip(second.result) {
            self.state.result = Some(self.either(choice, [Some(a), Some(b)], None));
        }
        for name in Vec::from_iter(self.state.variables.keys().cloned()) {
            let values = [first.variables[&name], second.variables[&name]];
            let value = (values != [None; 2]).then(|| self.either(choice, values, Some(&name)));
            self.state.variables.insert(name, value);
        }
        for field in &self.tracepoint.fields {
            let contents = [&first, &second].map(|state| state.fields.get(&field.name).cloned());
            let content = self.either_content(choice, &field.name, contents)?;
            self.state
                .fields
                .extend(content.map(|it| (field.name.clone(), it)));
        }
        Ok(())
    }

    pub fn in_branch<T>(
        &mut self,
        choice: &mut Choice,
        side: usize,
        add: impl FnOnce(&mut Self) -> T,
    ) -> T {
        match side {
            0 => self.within(&mut choice.arms[0].body, add),
            _ => self.within(&mut choice.otherwise, add),
        }
    }

    /// The value of the branch that is taken. One that has none gives zero.
    pub fn either(
        &mut self,
        choice: &mut Choice,
        values: [Option<Id>; 2],
        name: Option<&str>,
    ) -> Id {
        if let [Some(a), Some(b)] = values {
            if a == b {
                return a;
            }
        }
        let present = || values.iter().flatten().copied();
        let is_literal = |id: &Id| self.ir[self.bare(*id)].literal().is_some();
        let typed = Vec::from_iter(present().filter(|id| !is_literal(id)));
        let model = typed.first().copied().or(present().next());
        let mut ty = model.map_or(Type::Void, |id| self.ir[id].ty.clone());
        let types = Vec::from_iter(present().map(|id| self.ir[id].ty.clone()));
        if types.len() == 2 && types.iter().all(is_text) {
            let is_optional = types.iter().any(|ty| matches!(ty, Type::Option(_)));
            ty = if is_optional {
                Type::Option(Type::CStr.into())
            } else {
                Type::CStr
            };
        } else if types.iter().any(is_pointer) && !matches!(ty, Type::Scalar(_)) {
            let mutable = typed.iter().all(|id| is_mutable(&self.ir[*id].ty));
            let is_shared = typed
                .iter()
                .all(|id| is_same(&pointee(&self.ir[*id].ty), &pointee(&ty)));
            let target = Box::new(if is_shared { pointee(&ty) } else { Type::Void });
            ty = match &ty {
                Type::Ref { target, .. } if types.len() == 2 && is_same(&types[0], &types[1]) => {
                    target.clone().by_ref(mutable)
                }
                _ => Type::Raw { target, mutable },
            };
        }
        let values = [0, 1].map(|side| {
            self.in_branch(choice, side, |this| {
                let value = values[side].unwrap_or_else(|| this.ir.literal(0, Int::USIZE));
                match &ty {
                    Type::Scalar(scalar) => match scalar.as_int() {
                        Some(int) => this.as_integer(value, int),
                        None => this.as_scalar(value, scalar),
                    },
                    Type::CStr => this.terminated(value),
                    Type::Option(_) => match this.terminated(value) {
                        text if this.ir[text].ty == ty => text,
                        text => this.ir.add(ty.clone(), Compute::Cast(text)),
                    },
                    _ => this.cast(value, ty.clone()),
                }
            })
        });
        let id = self.ir.chosen(choice, ty, &values);
        name.map(|name| self.ir.name(id, Name::Hint(name.into())));
        id
    }
}

/// Whether it neither calls nor assigns.
fn is_idle(statement: &Stmt) -> bool {
    let mut parts = statement.expressions().iter().flat_map(Expr::parts);
    parts.all(|part| matches!(part, Expr::Name(_) | Expr::Cast(..)))
}
