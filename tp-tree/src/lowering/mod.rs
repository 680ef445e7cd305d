// SPDX-License-Identifier: MIT OR Apache-2.0
//! Hand-written C as the typed IR that definitions become.
//!
//! Each load and call is computed once, where the C has it. Each conversion that C leaves unsaid is
//! a value of its own, by the types that the compiler gave. The error of a [`Said`] names what the
//! IR has no way to say.

mod as_written;
mod calls;
mod contents;
mod control;
mod conversions;
mod expr;
mod fields;
mod fills;
mod format;
mod jumps;
mod places;
mod tables;
mod written_calls;

use std::collections::HashMap;

use tp_codegen::ir::{Argument, Builder, Compute, Fill, Id, Place, Program, Stmt};
use tp_codegen::model::{FieldType, Scalar, Type};
use tp_codegen::rules::probe::Note;

use crate::c::{is_assignment, Answer, CType, Expr, Kind};
use crate::handwritten::{Handwritten, Tracepoint};
use crate::rust::type_of;
pub(crate) use as_written::{as_written, AsWritten};
use control::State;
pub(crate) use fields::{field_types, type_of_field, Recorded, Style};
pub(crate) use format::{printed, Piece, Printed};
pub(crate) use tables::Tables;

pub(crate) type Said<T> = Result<T, String>;

/// Branches can double what follows them.
const MOST_VALUES: usize = 20_000;

/// A program, and what the compiler said of the C that it names.
#[derive(Default)]
pub(crate) struct Code {
    pub program: Program,
    /// By its owner and its path: each member's type, and its width if it is a bitfield.
    pub members: HashMap<(String, String), (Type, Option<u32>)>,
    pub globals: HashMap<String, Type>,
    /// A format has none.
    pub has_variables: bool,
    /// The C that is a number now, though another configuration may give it another.
    pub resolved: Vec<String>,
}

/// A probe that fills every field.
pub(crate) struct Probe {
    pub code: Code,
    /// The fields that it sets to zero where the C leaves old buffer contents.
    pub zeroed: Vec<String>,
}

impl Probe {
    /// The `#[max]` that a field needs, which is none where its source has a bound of its own.
    pub fn bound(&self, field: &str, ty: &FieldType) -> Option<u32> {
        let program = &self.code.program;
        let is_member = |start: &Id| match &program[*start].compute {
            Compute::First(Place::Member { owner, path, .. }) => {
                self.code.members[&(owner.clone(), path.clone())]
                    .0
                    .char_array_len()
                    > Some(0)
            }
            Compute::Cast(array) => conversions::text_room(&program[*array].ty).is_some(),
            other => matches!(other, Compute::Text(_)),
        };
        let is_bounded = program.body.iter().any(|stmt| match stmt {
            Stmt::Fill(name, Fill::Counted { start, .. }) => name == field && is_member(start),
            Stmt::Fill(name, _) => name == field,
            _ => false,
        });
        match ty {
            FieldType::String { max } if !is_bounded => Some(*max),
            FieldType::Slice { max, .. } => Some(*max),
            _ => None,
        }
    }
}

struct Lowering<'a> {
    header: &'a Handwritten,
    tracepoint: &'a Tracepoint,
    /// The record's fields, in the order of the tracepoint's.
    fields: &'a [Recorded],
    ir: Builder,
    code: Code,
    state: State,
    zeroed: Vec<String>,
    /// Only a format prints tables.
    tables: Option<&'a mut Tables>,
    /// Only a probe [as it is written](as_written) has them.
    notes: Option<HashMap<Id, Note>>,
}

/// The type that a definition gives the parameter `name`. A struct by value has none.
pub(crate) fn param_type(
    header: &Handwritten,
    tracepoint: &Tracepoint,
    name: &str,
) -> Option<Type> {
    let mut ty = header.facts.of(tracepoint, name)?.ty.clone();
    if let Kind::Array(element, _) = ty.kind {
        ty.kind = Kind::Pointer(element);
    }
    type_of(&ty, false)
        .filter(|ty| !ty.is_aggregate())
        .map(|ty| match ty.innermost() {
            Type::Struct { c, .. } if c == "struct va_format" && tracepoint.has_vstring() => {
                Type::VaFormat
            }
            _ => ty,
        })
}

pub(crate) fn probe(
    header: &Handwritten,
    tracepoint: &Tracepoint,
    fields: &[Recorded],
) -> Said<Probe> {
    let mut this = Lowering::firing(header, tracepoint, fields);
    this.statements(&tracepoint.statements)?;
    this.fill_fields()?;
    this.zeroed.sort();
    this.zeroed.dedup();
    Ok(Probe {
        zeroed: std::mem::take(&mut this.zeroed),
        code: this.finish(),
    })
}

/// `TP_CONDITION`, and its truth.
pub(crate) fn condition(
    header: &Handwritten,
    tracepoint: &Tracepoint,
    test: &Expr,
) -> Said<(Code, Id)> {
    let mut this = Lowering::firing(header, tracepoint, &[]);
    let truth = this.truth(test)?;
    Ok((this.finish(), truth))
}

impl<'a> Lowering<'a> {
    fn new(header: &'a Handwritten, tracepoint: &'a Tracepoint, fields: &'a [Recorded]) -> Self {
        Lowering {
            header,
            tracepoint,
            fields,
            ir: Builder::default(),
            code: Code::default(),
            state: State::default(),
            zeroed: Vec::new(),
            tables: None,
            notes: None,
        }
    }

    /// With the parameters as its first variables.
    fn firing(header: &'a Handwritten, tracepoint: &'a Tracepoint, fields: &'a [Recorded]) -> Self {
        let mut this = Lowering::new(header, tracepoint, fields);
        this.code.has_variables = true;
        for name in tracepoint.params.iter().map(|param| &param.name) {
            let argument = Compute::Argument(Argument {
                name: name.clone(),
                is_bundled: false,
                is_respelled: false,
                has_address_space: false,
            });
            let value = param_type(header, tracepoint, name).map(|ty| this.ir.add(ty, argument));
            this.state.variables.insert(name.clone(), value);
        }
        this
    }

    fn finish(self) -> Code {
        Code {
            program: self.ir.finish(),
            ..self.code
        }
    }

    fn in_format(&self) -> bool {
        self.tables.is_some()
    }

    fn answer(&self, expr: &Expr) -> Said<&'a Answer> {
        let answer = self.header.facts.of(self.tracepoint, expr);
        answer.ok_or_else(|| format!("`{expr}`"))
    }

    fn constant(&self, expr: &Expr) -> Option<i128> {
        self.answer(expr)
            .ok()?
            .value
            .filter(|_| !self.may_act(expr))
    }

    /// clang gives `(n++, 1)` and `f() && 0` a value too.
    fn may_act(&self, expr: &Expr) -> bool {
        let acts = match expr {
            Expr::Call(name, _) if name == "sizeof" => return false,
            Expr::Call(..) => self.answer(expr).is_ok_and(|it| it.value.is_none()),
            Expr::Binary(op, ..) => is_assignment(op) || op == ",",
            Expr::Prefix(op, _) => op == "++" || op == "--",
            other => matches!(other, Expr::Postfix(..) | Expr::Block(_)),
        };
        acts || expr.operands().into_iter().any(|it| self.may_act(it))
    }

    fn type_named(&self, name: &str) -> Said<&'a CType> {
        let ty = self.header.facts.type_named(self.tracepoint, name);
        ty.ok_or_else(|| format!("the type `{name}`"))
    }

    fn scalar(&mut self, ty: Scalar, compute: Compute) -> Id {
        self.ir.add(Type::Scalar(ty), compute)
    }
}

fn rust_type(ty: &CType) -> Said<Type> {
    type_of(ty, false).ok_or_else(|| format!("the type {ty}"))
}
