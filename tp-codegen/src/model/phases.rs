// SPDX-License-Identifier: MIT OR Apache-2.0

//! What a probe needs beyond [`Op`], [`Stmt`] and [`Source`]. Those are
//! public and cannot grow, so these forms travel in them as [`Op::Builtin`]s. Only this file knows
//! how.

use super::probe::{Expr, Local, Op, Source, Stmt};
use super::Int;

const BLOCK: &str = "({})";
const LIST: &str = "{}";
const ASSIGN: &str = "=";
const IF: &str = "if";
const RESIZED: &str = "resized";
const TRIMMED: &str = "trimmed";
const EACH: &str = "for";

/// Statements that give a value: C's `({ … })`.
pub(crate) struct Block {
    pub locals: Vec<Local>,
    pub statements: Vec<Stmt>,
    pub value: Expr,
}

impl Block {
    pub fn into_expr(self) -> Expr {
        if self.statements.is_empty() {
            return self.value;
        }
        let declare = |Local { name, c_type }| Op::PointerCast(c_type).of([Op::Local(name).of([])]);
        let locals: Vec<_> = self.locals.into_iter().map(declare).collect();
        let parts = [
            Op::Builtin(LIST).of(locals),
            pack(self.statements),
            self.value,
        ];
        Op::Builtin(BLOCK).of(parts)
    }

    pub fn of(expr: &Expr) -> Option<Block> {
        let (Op::Builtin(BLOCK), [locals, statements, value]) = (&expr.op, &expr.operands[..])
        else {
            return None;
        };
        let local = |declared: &Expr| match (&declared.op, &declared.operands.first()?.op) {
            (Op::PointerCast(c_type), Op::Local(name)) => Some(Local {
                name: name.clone(),
                c_type: c_type.clone(),
            }),
            _ => None,
        };
        Some(Block {
            locals: locals.operands.iter().filter_map(local).collect(),
            statements: unpack(statements),
            value: value.clone(),
        })
    }
}

fn pack(statements: Vec<Stmt>) -> Expr {
    let packed = statements.into_iter().map(|stmt| match stmt {
        Stmt::Assign(place, value) => Op::Builtin(ASSIGN).of([place, value]),
        Stmt::Run(expr) => expr,
        Stmt::If(test, then, otherwise) => Op::Builtin(IF).of([test, pack(then), pack(otherwise)]),
    });
    Op::Builtin(LIST).of(packed.collect::<Vec<_>>())
}

fn unpack(list: &Expr) -> Vec<Stmt> {
    let statement = |expr: &Expr| match (&expr.op, &expr.operands[..]) {
        (Op::Builtin(ASSIGN), [place, value]) => Stmt::Assign(place.clone(), value.clone()),
        (Op::Builtin(IF), [test, then, otherwise]) => {
            Stmt::If(test.clone(), unpack(then), unpack(otherwise))
        }
        _ => Stmt::Run(expr.clone()),
    };
    list.operands.iter().map(statement).collect()
}

/// The loop that assigns each element of a dynamic field. It stands where a copy has its source.
pub(crate) struct Loop {
    /// The variables for the field's first element, for how many it has, and for the index.
    pub variables: [Expr; 3],
    /// Where the elements end.
    pub end: Expr,
    pub body: Vec<Stmt>,
    /// What runs for each index after that, if there can be any.
    pub rest: Vec<Stmt>,
}

impl Loop {
    pub fn into_expr(self) -> Expr {
        let [first, len, index] = self.variables;
        Op::Builtin(EACH).of([
            first,
            len,
            index,
            self.end,
            pack(self.body),
            pack(self.rest),
        ])
    }

    pub fn of(from: &Expr) -> Option<Loop> {
        let (Op::Builtin(EACH), [first, len, index, end, body, rest]) =
            (&from.op, &from.operands[..])
        else {
            return None;
        };
        Some(Loop {
            variables: [first, len, index].map(Expr::clone),
            end: end.clone(),
            body: unpack(body),
            rest: unpack(rest),
        })
    }
}

impl super::Field {
    /// Whether a loop assigns it.
    pub(crate) fn is_mapped(&self) -> bool {
        matches!(&self.source, Source::Counted { from, .. } if from.op == Op::Builtin(EACH))
    }
}

/// The length of a dynamic field, in the function that sizes it and in the one that fills it.
#[derive(Clone, Copy)]
pub(crate) enum Count<'a> {
    /// Both find this.
    Same(&'a Expr),
    /// The source may have changed in between.
    Resized {
        reserved: &'a Expr,
        copied: &'a Expr,
        most: u32,
    },
    /// The most is reserved, and the field's length is then set to what was copied.
    Trimmed { copied: &'a Expr, most: u32 },
}

impl super::Field {
    /// Whether each record has room for the most that it can hold. It is internal to tpgen.
    #[doc(hidden)]
    pub fn reserves_its_bound(&self) -> bool {
        let super::probe::Source::Counted { count, .. } = &self.source else {
            return false;
        };
        matches!(Count::of(count), Count::Trimmed { .. })
    }
}

impl<'a> Count<'a> {
    pub fn resized(reserved: Expr, copied: Expr, most: u32) -> Expr {
        let most = Op::Int(most.into(), Int::USIZE).of([]);
        Op::Builtin(RESIZED).of([reserved, copied, most])
    }

    pub fn trimmed(copied: Expr, most: u32) -> Expr {
        Op::Builtin(TRIMMED).of([copied, Op::Int(most.into(), Int::USIZE).of([])])
    }

    pub fn of(count: &'a Expr) -> Count<'a> {
        let most = count.operands.last().and_then(Expr::constant);
        let most = most.and_then(|most| u32::try_from(most).ok());
        match (&count.op, &count.operands[..], most) {
            (Op::Builtin(RESIZED), [reserved, copied, _], Some(most)) => Count::Resized {
                reserved,
                copied,
                most,
            },
            (Op::Builtin(TRIMMED), [copied, _], Some(most)) => Count::Trimmed { copied, most },
            _ => Count::Same(count),
        }
    }

    pub fn most(self) -> Option<u32> {
        match self {
            Count::Same(count) => u32::try_from(count.constant()?).ok(),
            Count::Resized { most, .. } | Count::Trimmed { most, .. } => Some(most),
        }
    }
}

impl Stmt {
    /// Assigns a field from its source at this point, and not after all the statements.
    pub(crate) fn fill(field: &str) -> Stmt {
        Stmt::Run(Op::Field(field.into()).of([]))
    }

    pub(crate) fn filled_field(&self) -> Option<&str> {
        match self {
            Stmt::Run(Expr {
                op: Op::Field(field),
                ..
            }) => Some(field),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_comes_back_as_it_went_in() {
        let variable = || Op::Local("n".into()).of([]);
        let call = || Op::Call("next".into()).of([]);
        let assign = Stmt::Assign(variable(), call());
        let statements = vec![Stmt::If(call(), vec![assign], vec![Stmt::Run(call())])];
        let local = Local {
            name: "n".into(),
            c_type: "u32".into(),
        };
        let block = Block {
            locals: vec![local],
            statements: statements.clone(),
            value: variable(),
        };
        let back = Block::of(&block.into_expr()).unwrap();
        assert_eq!((back.statements, back.value), (statements, variable()));
        assert_eq!(
            (&*back.locals[0].name, &*back.locals[0].c_type),
            ("n", "u32")
        );
    }
}
