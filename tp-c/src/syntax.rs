// SPDX-License-Identifier: MIT OR Apache-2.0
//! The C that probes are mostly made of. Its meaning is left to the compiler.

use std::fmt;

#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Name(String),
    /// A number or a character, as written.
    Literal(String),
    /// What is between the quotes, as written.
    Text(String),
    /// A type, as a macro's argument.
    Type(String),
    /// `a.b` or `a->b`.
    Member(Box<Expr>, &'static str, String),
    Index(Box<Expr>, Box<Expr>),
    Call(String, Vec<Expr>),
    Prefix(String, Box<Expr>),
    /// `a++` or `a--`.
    Postfix(Box<Expr>, String),
    Cast(String, Box<Expr>),
    /// Assignments too, and `,`.
    Binary(String, Box<Expr>, Box<Expr>),
    Cond(Box<Expr>, Box<Expr>, Box<Expr>),
    /// `a ?: b`
    OrElse(Box<Expr>, Box<Expr>),
    /// `{ a, b }`
    Braces(Vec<Expr>),
    /// `({ a; b; })`, which has no operands.
    Block(Vec<Stmt>),
}

#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Stmt {
    /// A type, a name and perhaps a value.
    Declare(String, String, Option<Expr>),
    Run(Expr),
    If(Expr, Vec<Stmt>, Vec<Stmt>),
    /// What its head computes, and a body that may run any number of times.
    Loop(Vec<Expr>, Vec<Stmt>),
    /// What runs from each group of labels to its `break`, and those labels. `None` is `default`.
    Switch(Expr, Vec<Vec<Stmt>>, Vec<Vec<Option<Expr>>>),
    /// `break`, `continue`, `return` or `goto`. What a `return` gives is run just before it.
    Jump(String),
    /// One that does not parse: what was in the way, and the names in it.
    Unread(String, Vec<String>),
}

impl Stmt {
    /// Each of `statements`, and each statement in those.
    pub fn all(statements: &[Stmt]) -> Vec<&Stmt> {
        let mut all = Vec::new();
        for statement in statements {
            all.push(statement);
            match statement {
                Stmt::If(_, then, otherwise) => {
                    all.extend([then, otherwise].into_iter().flat_map(|it| Stmt::all(it)))
                }
                Stmt::Loop(_, body) => all.extend(Stmt::all(body)),
                Stmt::Switch(_, arms, _) => all.extend(arms.iter().flat_map(|arm| Stmt::all(arm))),
                Stmt::Declare(..) | Stmt::Run(_) | Stmt::Jump(_) | Stmt::Unread(..) => {}
            }
        }
        all
    }

    /// Its own, without those of the statements in it.
    pub fn expressions(&self) -> &[Expr] {
        match self {
            Stmt::Declare(_, _, value) => value.as_slice(),
            Stmt::Run(expr) | Stmt::If(expr, ..) | Stmt::Switch(expr, ..) => {
                std::slice::from_ref(expr)
            }
            Stmt::Loop(head, _) => head,
            Stmt::Jump(_) | Stmt::Unread(..) => &[],
        }
    }
}

impl Expr {
    pub fn operands(&self) -> Vec<&Expr> {
        match self {
            Expr::Name(_) | Expr::Literal(_) | Expr::Text(_) | Expr::Type(_) | Expr::Block(_) => {
                Vec::new()
            }
            Expr::Member(a, ..) | Expr::Prefix(_, a) | Expr::Postfix(a, _) | Expr::Cast(_, a) => {
                vec![a]
            }
            Expr::Index(a, b) | Expr::Binary(_, a, b) | Expr::OrElse(a, b) => vec![a, b],
            Expr::Cond(a, b, c) => vec![a, b, c],
            Expr::Call(_, list) | Expr::Braces(list) => list.iter().collect(),
        }
    }

    /// It, and everything in it.
    pub fn parts(&self) -> Vec<&Expr> {
        [self]
            .into_iter()
            .chain(self.operands().into_iter().flat_map(Expr::parts))
            .collect()
    }

    /// A copy in which `replace` has had its way with the outermost parts that it wants.
    pub fn replaced<E>(
        &self,
        replace: &impl Fn(&Expr) -> Option<Result<Expr, E>>,
    ) -> Result<Expr, E> {
        let one = |expr: &Expr| expr.replaced(replace).map(Box::new);
        let list = |list: &[Expr]| {
            list.iter()
                .map(|expr| expr.replaced(replace))
                .collect::<Result<_, _>>()
        };
        replace(self).unwrap_or_else(|| {
            Ok(match self {
                Expr::Member(a, arrow, name) => Expr::Member(one(a)?, arrow, name.clone()),
                Expr::Index(a, b) => Expr::Index(one(a)?, one(b)?),
                Expr::Call(name, arguments) => Expr::Call(name.clone(), list(arguments)?),
                Expr::Prefix(op, a) => Expr::Prefix(op.clone(), one(a)?),
                Expr::Postfix(a, op) => Expr::Postfix(one(a)?, op.clone()),
                Expr::Cast(ty, a) => Expr::Cast(ty.clone(), one(a)?),
                Expr::Binary(op, a, b) => Expr::Binary(op.clone(), one(a)?, one(b)?),
                Expr::Cond(a, b, c) => Expr::Cond(one(a)?, one(b)?, one(c)?),
                Expr::OrElse(a, b) => Expr::OrElse(one(a)?, one(b)?),
                Expr::Braces(items) => Expr::Braces(list(items)?),
                leaf => leaf.clone(),
            })
        })
    }

    pub fn without_casts(&self) -> &Expr {
        match self {
            Expr::Cast(_, inner) => inner.without_casts(),
            other => other,
        }
    }

    pub fn is_name(&self, wanted: &str) -> bool {
        matches!(self, Expr::Name(name) if name == wanted)
    }
}

#[doc(hidden)]
pub fn is_assignment(op: &str) -> bool {
    op.ends_with('=') && !is_comparison(op)
}

#[doc(hidden)]
pub fn is_comparison(op: &str) -> bool {
    ["==", "!=", "<", "<=", ">", ">="].contains(&op)
}

/// C again, with each operand that is not a single term in parentheses.
impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let term = |expr: &Expr| match expr {
            Expr::Prefix(..)
            | Expr::Cast(..)
            | Expr::Binary(..)
            | Expr::Cond(..)
            | Expr::OrElse(..) => {
                format!("({expr})")
            }
            _ => expr.to_string(),
        };
        let list = |items: &[Expr]| {
            items
                .iter()
                .map(Expr::to_string)
                .collect::<Vec<_>>()
                .join(", ")
        };
        match self {
            Expr::Name(text) | Expr::Literal(text) | Expr::Type(text) => f.write_str(text),
            Expr::Text(text) => write!(f, "\"{text}\""),
            Expr::Member(a, arrow, name) => write!(f, "{}{arrow}{name}", term(a)),
            Expr::Index(a, b) => write!(f, "{}[{b}]", term(a)),
            Expr::Call(name, arguments) => write!(f, "{name}({})", list(arguments)),
            Expr::Prefix(op, a) => write!(f, "{op}{}", term(a)),
            Expr::Postfix(a, op) => write!(f, "{}{op}", term(a)),
            Expr::Cast(ty, a) => write!(f, "({ty}){}", term(a)),
            Expr::Binary(op, a, b) if op == "," => write!(f, "({a}, {b})"),
            Expr::OrElse(a, b) => write!(f, "{} ?: {}", term(a), term(b)),
            Expr::Block(_) => f.write_str("({ … })"),
            Expr::Binary(op, a, b) => write!(f, "{} {op} {}", term(a), term(b)),
            Expr::Cond(a, b, c) => write!(f, "{} ? {} : {}", term(a), term(b), term(c)),
            Expr::Braces(items) => write!(f, "{{ {} }}", list(items)),
        }
    }
}
