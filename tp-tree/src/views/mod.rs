// SPDX-License-Identifier: MIT OR Apache-2.0
//! `tpgen views`: the views that a definition's events need, from a tree.

mod edit;
mod set;

use std::path::PathBuf;

use tp_codegen::model::{Int, System};
use tp_codegen::{Definition, Linux, Missing};

pub(crate) use set::{identifier, indented, int_name, Member, ViewSet};

use crate::c::{Oracle, Question};
use crate::{Error, Header, Stage, Tree};
use edit::Anchors;

/// `text`, with the views that the checker misses in it. What the tree lacks too stays missing.
pub fn complete(
    text: &str,
    tree: &Tree,
    linux: Linux,
    folders: &[PathBuf],
) -> Result<String, Error> {
    let mut text = text.to_owned();
    for index in 0..definitions(&text).len() {
        let module = Module { index, linux };
        let definition = definitions(&text).remove(index);
        let (Some(anchors), Some(system)) =
            (Anchors::new(&definition, &text), module.check(&text).system)
        else {
            continue;
        };
        if module.check(&text).missing.is_empty() {
            continue;
        }
        let stage = Stage::new(tree, folders)?;
        let oracle = Oracle::new(
            &stage,
            &stage.instantiating(&Header::without_events(&system), "")?,
        )?;
        text = module.complete(&oracle, |views| anchors.apply(&text, views))?;
    }
    Ok(text)
}

fn definitions(text: &str) -> Vec<Definition> {
    Definition::find_all(text.parse().unwrap_or_default())
}

struct Module {
    index: usize,
    linux: Linux,
}

#[derive(Default)]
struct State {
    system: Option<System>,
    missing: Vec<Missing>,
    other_errors: usize,
}

impl Module {
    fn check(&self, text: &str) -> State {
        let Some(definition) = definitions(text).into_iter().nth(self.index) else {
            return State::default();
        };
        let outcome = tp_codegen::check(definition, self.linux);
        let errors = outcome
            .diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.is_error());
        State {
            other_errors: errors
                .clone()
                .filter(|error| error.missing.is_none())
                .count(),
            missing: errors.filter_map(|error| error.missing.clone()).collect(),
            system: outcome.system,
        }
    }

    /// Each view lets the checker see further, so this goes round until it sees nothing new.
    fn complete(
        &self,
        oracle: &Oracle,
        with: impl Fn(&ViewSet) -> String,
    ) -> Result<String, Error> {
        let (mut views, mut asked) = (ViewSet::default(), Vec::new());
        loop {
            let state = self.check(&with(&views));
            let start = asked.len();
            for missing in &state.missing {
                asked.extend((!asked.contains(missing)).then(|| missing.clone()));
            }
            if let (Some(system), [_, ..]) = (&state.system, &asked[start..]) {
                add(&asked[start..], system, oracle, &mut views)?;
                continue;
            }
            // C does not say which pointers may be NULL, but the way that an event reads one does.
            match respellings(&views)
                .into_iter()
                .find(|views| self.check(&with(views)).other_errors < state.other_errors)
            {
                Some(better) => views = better,
                None => return Ok(with(&views)),
            }
        }
    }
}

fn respellings(views: &ViewSet) -> Vec<ViewSet> {
    let mut all = Vec::new();
    for (name, record) in &views.records {
        for (index, member) in record.members.iter().enumerate() {
            let others = match &*member.ty {
                "Option<&CStr>" => vec!["&CStr".into()],
                ty if ty.starts_with('&') => vec![format!("Option<{ty}>"), format!("Result<{ty}>")],
                _ => Vec::new(),
            };
            for ty in others {
                let mut views = views.clone();
                views.records.entry(name.clone()).or_default().members[index].ty = ty;
                all.push(views);
            }
        }
    }
    all
}

fn add(
    missing: &[Missing],
    system: &System,
    oracle: &Oracle,
    views: &mut ViewSet,
) -> Result<(), Error> {
    let expressions = |missing: &Missing| match missing {
        Missing::Type(name) => ["", "struct ", "union ", "enum "]
            .map(|keyword| format!("sizeof({keyword}{name}), ({keyword}{name} *)0"))
            .into(),
        Missing::Constant(name) => vec![name.clone()],
        Missing::Member(view, member) => {
            let view = system
                .views
                .structs
                .iter()
                .filter(|known| known.name == *view);
            view.map(|view| format!("(({} *)0)->{member}", view.c))
                .collect()
        }
    };
    let (owners, questions): (Vec<_>, Vec<_>) = missing
        .iter()
        .flat_map(|missing| {
            expressions(missing)
                .into_iter()
                .map(move |expression| (missing, Question::new(expression)))
        })
        .unzip();
    for (missing, answer) in owners
        .into_iter()
        .zip(oracle.ask(&questions)?)
        .filter_map(|(missing, reply)| Some((missing, reply?.ok()?)))
    {
        match missing {
            Missing::Type(_) => drop(answer.ty.pointee().map(|ty| views.rust_type(ty))),
            Missing::Constant(name) => {
                if let (Some(value), Some(int)) = (answer.value, answer.ty.storage()) {
                    views.add_constant(
                        name,
                        if int == Int::INT { "c_int" } else { int.rust() },
                        Some(value),
                    );
                }
            }
            Missing::Member(view, name) => {
                let mut member = views.member(name, &answer);
                // A view that only reads is right for a pointer that is not `const`, too.
                member
                    .iter_mut()
                    .for_each(|member| member.ty = member.ty.replace("&mut ", "&"));
                views
                    .records
                    .entry(view.clone())
                    .or_default()
                    .members
                    .extend(member);
            }
        }
    }
    Ok(())
}
