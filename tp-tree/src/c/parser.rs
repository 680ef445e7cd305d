// SPDX-License-Identifier: MIT OR Apache-2.0
//! Tokens to [`Expr`] and [`Stmt`]. It guesses which names are types, and the compiler checks that.

use super::syntax::{Expr, Stmt};
use super::tokens::{group_len, spell, split_list, Class, Token};

const TYPE_WORDS: &str = "__force _Bool __typeof__ bool char const enum int long short signed \
                          struct typeof union unsigned void volatile";
/// From the loosest to the tightest.
const OPERATORS: [&str; 10] = [
    "||",
    "&&",
    "|",
    "^",
    "&",
    "== !=",
    "< <= > >=",
    "<< >>",
    "+ -",
    "* / %",
];
const ASSIGNMENTS: &str = "= += -= *= /= %= &= |= ^= <<= >>=";
/// Deeper code stays raw, and cannot overflow the stack.
const MAX_DEPTH: usize = 100;

/// The error says what was in the way.
type Parsed<T> = Result<T, String>;

fn is_in(list: &str, token: &Token) -> bool {
    list.split(' ').any(|word| token.is(word))
}

fn is_type(tokens: &[Token]) -> bool {
    let is_sized_int = |name: &str| {
        let bits = name
            .trim_start_matches('_')
            .trim_start_matches(['u', 's', 'b', 'l', 'e']);
        bits.len() < name.len() && ["8", "16", "32", "64"].contains(&bits)
    };
    match tokens {
        [first, ..] if is_in(TYPE_WORDS, first) => true,
        [only] => only.text.ends_with("_t") || is_sized_int(&only.text),
        [.., last] => last.is("*"),
        [] => false,
    }
}

pub(crate) fn expression(tokens: &[Token]) -> Parsed<Expr> {
    Parser { tokens, depth: 0 }.whole(tokens)
}

pub(crate) fn statements(tokens: &[Token]) -> Parsed<Vec<Stmt>> {
    Parser { tokens, depth: 0 }.rest_of_block()
}

struct Parser<'a> {
    tokens: &'a [Token],
    depth: usize,
}

impl<'a> Parser<'a> {
    fn fail<T>(&self) -> Parsed<T> {
        Err(self
            .tokens
            .first()
            .map_or("an unfinished statement".into(), |token| {
                format!("`{}`", token.text)
            }))
    }

    fn take(&mut self, list: &str) -> Option<&'a str> {
        let (first, rest) = self
            .tokens
            .split_first()
            .filter(|(first, _)| is_in(list, first))?;
        self.tokens = rest;
        Some(&first.text)
    }

    fn word(&mut self) -> Parsed<String> {
        let Some((first, rest)) = self
            .tokens
            .split_first()
            .filter(|(first, _)| first.class == Class::Word)
        else {
            return self.fail();
        };
        self.tokens = rest;
        Ok(first.text.clone())
    }

    /// What is inside the brackets that come next.
    fn group(&mut self, open: &str) -> Option<&'a [Token]> {
        self.tokens.first().filter(|first| first.is(open))?;
        let (group, rest) = self.tokens.split_at(group_len(self.tokens));
        self.tokens = rest;
        group.get(1..group.len() - 1)
    }

    fn deeper(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            Err("code that is nested or chained this deep".into())
        } else {
            Ok(())
        }
    }

    fn whole(&self, tokens: &'a [Token]) -> Parsed<Expr> {
        let mut inner = Parser {
            tokens,
            depth: self.depth,
        };
        let expr = inner.assignment()?;
        if inner.tokens.is_empty() {
            Ok(expr)
        } else {
            inner.fail()
        }
    }

    fn list(&self, tokens: &'a [Token]) -> Parsed<Vec<Expr>> {
        let item = |tokens: &'a [Token]| {
            if is_type(tokens) {
                Ok(Expr::Type(spell(tokens)))
            } else {
                self.whole(tokens)
            }
        };
        split_list(tokens).into_iter().map(item).collect()
    }

    fn assignment(&mut self) -> Parsed<Expr> {
        self.deeper()?;
        let left = self.binary(0)?;
        if let Some(op) = self.take(ASSIGNMENTS) {
            return Ok(Expr::Binary(
                op.into(),
                left.into(),
                self.assignment()?.into(),
            ));
        }
        if self.take("?").is_none() {
            return Ok(left);
        }
        let then = if self.tokens.first().is_some_and(|next| next.is(":")) {
            left.clone()
        } else {
            self.assignment()?
        };
        self.take(":").map_or_else(|| self.fail(), Ok)?;
        Ok(Expr::Cond(
            left.into(),
            then.into(),
            self.assignment()?.into(),
        ))
    }

    fn binary(&mut self, level: usize) -> Parsed<Expr> {
        let Some(operators) = OPERATORS.get(level) else {
            return self.unary();
        };
        let mut left = self.binary(level + 1)?;
        while let Some(op) = self.take(operators) {
            self.deeper()?;
            left = Expr::Binary(op.into(), left.into(), self.binary(level + 1)?.into());
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Expr> {
        if let Some(op) = self.take("! ~ - & *") {
            self.deeper()?;
            return Ok(Expr::Prefix(op.into(), self.unary()?.into()));
        }
        let mut expr = match self.group("(") {
            Some([brace, ..]) if brace.is("{") => return Err("a statement in an expression".into()),
            Some(inside)
                if is_type(inside)
                    || (inside.len() == 1
                        && self
                            .tokens
                            .first()
                            .is_some_and(|next| next.class != Class::Symbol || next.is("("))) =>
            {
                self.deeper()?;
                return Ok(Expr::Cast(spell(inside), self.unary()?.into()));
            }
            Some(inside) => self.whole(inside)?,
            None => self.primary()?,
        };
        loop {
            expr = if let Some(arrow) = self.take(". ->") {
                Expr::Member(
                    expr.into(),
                    if arrow == "." { "." } else { "->" },
                    self.word()?,
                )
            } else if let Some(index) = self.group("[") {
                Expr::Index(expr.into(), self.whole(index)?.into())
            } else {
                return Ok(expr);
            };
        }
    }

    fn primary(&mut self) -> Parsed<Expr> {
        if let Some(items) = self.group("{") {
            return self.list(items).map(Expr::Braces);
        }
        let texts = self
            .tokens
            .iter()
            .take_while(|token| token.class == Class::Text)
            .count();
        let (taken, rest) = self.tokens.split_at(texts.max(1).min(self.tokens.len()));
        let expr = match taken.first().map(|token| token.class) {
            Some(Class::Text) => Expr::Text(
                taken
                    .iter()
                    .filter_map(|token| token.text.get(1..token.text.len() - 1))
                    .collect(),
            ),
            Some(Class::Number | Class::Char) => Expr::Literal(spell(taken)),
            _ => {
                let name = self.word()?;
                return match self.group("(") {
                    Some(arguments) => Ok(Expr::Call(name, self.list(arguments)?)),
                    None => Ok(Expr::Name(name)),
                };
            }
        };
        self.tokens = rest;
        Ok(expr)
    }

    fn rest_of_block(&mut self) -> Parsed<Vec<Stmt>> {
        let mut all = Vec::new();
        while !self.tokens.is_empty() {
            all.extend(self.statement()?);
        }
        Ok(all)
    }

    fn statement(&mut self) -> Parsed<Vec<Stmt>> {
        let mut inner = Parser {
            tokens: self.tokens,
            depth: self.depth,
        };
        inner.deeper()?;
        let statements = inner.nested_statement()?;
        self.tokens = inner.tokens;
        Ok(statements)
    }

    fn nested_statement(&mut self) -> Parsed<Vec<Stmt>> {
        if let Some(tokens) = self.group("{") {
            return Parser {
                tokens,
                depth: self.depth,
            }
            .rest_of_block();
        }
        match self.take("if do for while switch return goto") {
            Some("if") => {
                let condition = self.group("(").map_or_else(|| self.fail(), Ok)?;
                let (condition, then) = (self.whole(condition)?, self.statement()?);
                let otherwise = self.take("else").map(|_| self.statement()).transpose()?;
                return Ok(vec![Stmt::If(
                    condition,
                    then,
                    otherwise.unwrap_or_default(),
                )]);
            }
            Some("do") => {
                let body = self.statement()?;
                return match self.take("while").and_then(|_| self.group("(")) {
                    Some([zero]) if zero.is("0") => {
                        self.take(";").map_or_else(|| self.fail(), |_| Ok(body))
                    }
                    _ => Err("a loop".into()),
                };
            }
            Some(keyword) => return Err(format!("`{keyword}`")),
            None => {}
        }
        let end = self
            .tokens
            .iter()
            .position(|token| token.is(";"))
            .unwrap_or(self.tokens.len());
        let tokens = &self.tokens[..end];
        self.tokens = self.tokens.get(end + 1..).unwrap_or_default();
        match tokens {
            [first, second, ..]
                if first.class == Class::Word
                    && (second.class == Class::Word || second.is("*")) =>
            {
                self.declarations(tokens)
            }
            _ => split_list(tokens)
                .into_iter()
                .map(|tokens| self.whole(tokens).map(Stmt::Run))
                .collect(),
        }
    }

    fn declarations(&self, tokens: &'a [Token]) -> Parsed<Vec<Stmt>> {
        let mut base: &[Token] = &[];
        let declare = |declarator: &'a [Token]| {
            let (head, value) = declarator.split_at(
                declarator
                    .iter()
                    .position(|token| token.is("="))
                    .unwrap_or(declarator.len()),
            );
            let Some((name, ty)) = head
                .split_last()
                .filter(|(name, _)| name.class == Class::Word && !head[0].is("static"))
            else {
                return Err(format!("the declaration `{}`", spell(head)));
            };
            let spelled = format!("{} {}", spell(base), spell(ty)).trim().to_owned();
            if base.is_empty() {
                base = ty.split(|token| token.is("*")).next().unwrap_or(ty);
            }
            Ok(Stmt::Declare(
                spelled,
                name.text.clone(),
                value.get(1..).map(|value| self.whole(value)).transpose()?,
            ))
        };
        split_list(tokens).into_iter().map(declare).collect()
    }
}
