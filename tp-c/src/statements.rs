// SPDX-License-Identifier: MIT OR Apache-2.0
//! Tokens to [`Stmt`]s. One that does not parse leaves the others readable.

use std::collections::BTreeSet;

use super::parser::{Parsed, Parser};
use super::syntax::{Expr, Stmt};
use super::tokens::{group_len, spell, split_list, Class, Token};

#[doc(hidden)]
pub fn statements(tokens: &[Token]) -> Vec<Stmt> {
    Parser { tokens, depth: 0 }.rest_of_block()
}

/// The number of tokens before the first `;` that is outside brackets.
fn simple_len(tokens: &[Token]) -> usize {
    let mut len = 0;
    while tokens.get(len).is_some_and(|token| !token.is(";")) {
        len += group_len(&tokens[len..]);
    }
    len
}

fn declared(statement: &Stmt) -> Option<&str> {
    match statement {
        Stmt::Declare(_, name, _) => Some(name),
        _ => None,
    }
}

/// Takes from `ended` the names that `code` declares again, and the first other one that it uses.
fn outliving(code: &[Stmt], ended: &mut BTreeSet<String>) -> Option<String> {
    let code = Stmt::all(code);
    for name in code.iter().copied().filter_map(declared) {
        ended.remove(name);
    }
    let expressions = code.into_iter().flat_map(Stmt::expressions);
    expressions
        .flat_map(Expr::parts)
        .find_map(|part| match part {
            Expr::Name(name) => ended.take(name),
            _ => None,
        })
}

impl<'a> Parser<'a> {
    pub fn inside(&self, tokens: &'a [Token]) -> Parser<'a> {
        let depth = self.depth;
        Parser { tokens, depth }
    }

    /// An inner block's statements become this one's, so a name that outlives its variable is marked.
    pub fn rest_of_block(&mut self) -> Vec<Stmt> {
        let (mut all, mut ended) = (Vec::new(), BTreeSet::new());
        while let Some(first) = self.tokens.first() {
            let code = self.statement();
            if let Some(name) = outliving(&code, &mut ended) {
                let why = format!("`{name}`, which an earlier block declares too");
                all.push(Stmt::Unread(why, Vec::new()));
            }
            if ["{", "(", "do", "for"].iter().any(|it| first.is(it)) {
                ended.extend(code.iter().filter_map(declared).map(String::from));
            }
            all.extend(code);
        }
        all
    }

    fn statement(&mut self) -> Vec<Stmt> {
        let mut inner = self.inside(self.tokens);
        let parsed = inner.deeper().and_then(|()| inner.nested_statement());
        let len = match parsed {
            Ok(_) => self.tokens.len() - inner.tokens.len(),
            Err(_) => self.tokens.len().min(simple_len(self.tokens) + 1),
        };
        let (own, rest) = self.tokens.split_at(len);
        self.tokens = rest;
        parsed.unwrap_or_else(|why| {
            let names = own.iter().filter(|token| token.class == Class::Word);
            vec![Stmt::Unread(
                why,
                names.map(|name| name.text.clone()).collect(),
            )]
        })
    }

    fn in_parentheses(&mut self) -> Parsed<&'a [Token]> {
        self.group("(").map_or_else(|| self.fail(), Ok)
    }

    fn nested_statement(&mut self) -> Parsed<Vec<Stmt>> {
        if let Some(tokens) = self.group("{") {
            return Ok(self.inside(tokens).rest_of_block());
        }
        match self.take("if do for while switch break continue return goto") {
            Some("if") => {
                let condition = self.in_parentheses()?;
                let (condition, then) = (self.whole(condition)?, self.statement());
                let otherwise = self.take("else").map(|_| self.statement());
                Ok(vec![Stmt::If(
                    condition,
                    then,
                    otherwise.unwrap_or_default(),
                )])
            }
            Some("do") => {
                let body = self.statement();
                self.take("while").map_or_else(|| self.fail(), Ok)?;
                let condition = self.in_parentheses()?;
                self.take(";");
                Ok(match self.whole(condition)? {
                    Expr::Literal(zero) if zero == "0" => body,
                    other => vec![Stmt::Loop(vec![other], body)],
                })
            }
            Some("for" | "while") => self.repeated(),
            Some("switch") => {
                let subject = self.in_parentheses()?;
                let body = self.group("{").map_or_else(|| self.fail(), Ok)?;
                Ok(vec![self.inside(body).arms(self.whole(subject)?)])
            }
            Some(keyword) => {
                let result =
                    Some(self.simple_tokens()).filter(|it| keyword == "return" && !it.is_empty());
                let result = result.map(|tokens| self.whole(tokens)).transpose()?;
                let jump = Stmt::Jump(keyword.into());
                Ok(result.map(Stmt::Run).into_iter().chain([jump]).collect())
            }
            None => self.simple(),
        }
    }

    /// What follows `for`, `while` or a macro such as `list_for_each_entry`.
    fn repeated(&mut self) -> Parsed<Vec<Stmt>> {
        let head = self.in_parentheses()?;
        let (mut before, mut computed) = (Vec::new(), Vec::new());
        for statement in self.inside(head).rest_of_block() {
            match statement {
                Stmt::Run(expr) => computed.push(expr),
                other => before.push(other),
            }
        }
        before.push(Stmt::Loop(computed, self.statement()));
        Ok(before)
    }

    fn arms(&mut self, subject: Expr) -> Stmt {
        let (mut code, mut starts, mut labels) = (Vec::new(), Vec::new(), Vec::<Vec<_>>::new());
        while !self.tokens.is_empty() {
            let Some(label) = self.take("case default") else {
                code.extend(self.statement());
                continue;
            };
            let colon = self.tokens.iter().position(|token| token.is(":"));
            let (value, rest) = self.tokens.split_at(colon.unwrap_or(self.tokens.len()));
            self.tokens = rest.get(1..).unwrap_or_default();
            let value =
                (label == "case").then(|| self.whole(value).unwrap_or(Expr::Block(Vec::new())));
            match labels
                .last_mut()
                .filter(|_| starts.last() == Some(&code.len()))
            {
                Some(group) => group.push(value),
                None => {
                    labels.push(vec![value]);
                    starts.push(code.len());
                }
            }
        }
        let arm = |start: &usize| {
            let rest = &code[*start..];
            match rest.iter().position(|it| matches!(it, Stmt::Jump(_))) {
                Some(at) if rest[at] == Stmt::Jump("break".into()) => &rest[..at],
                Some(at) => &rest[..=at],
                None => rest,
            }
        };
        // An arm that falls through has a copy of those below it.
        match starts.iter().map(|start| arm(start).len()).sum::<usize>() {
            copied if copied > 4 * code.len() + 64 || self.depth > 12 => {
                Stmt::Loop(vec![subject], code)
            }
            _ => Stmt::Switch(
                subject,
                starts.iter().map(|it| arm(it).to_vec()).collect(),
                labels,
            ),
        }
    }

    fn simple_tokens(&mut self) -> &'a [Token] {
        let (own, rest) = self.tokens.split_at(simple_len(self.tokens));
        self.tokens = rest.get(1..).unwrap_or_default();
        own
    }

    fn simple(&mut self) -> Parsed<Vec<Stmt>> {
        if let [name, rest @ ..] = self.tokens {
            if name.text.contains("for_each") && rest.first().is_some_and(|open| open.is("(")) {
                self.tokens = rest;
                return self.repeated();
            }
        }
        match self.simple_tokens() {
            tokens @ [first, second, ..]
                if first.class == Class::Word
                    && (second.class == Class::Word
                        || second.is("*")
                        || ["typeof", "__typeof__"].contains(&&*first.text)) =>
            {
                self.declarations(tokens)
            }
            tokens => {
                let mut all = Vec::new();
                for part in split_list(tokens) {
                    match self.whole(part)? {
                        Expr::Block(code) => all.extend(code),
                        other => all.push(Stmt::Run(other)),
                    }
                }
                Ok(all)
            }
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
            // The one static array that is read: the table of `__print_flags_u64` on 32 bits.
            let head = match head {
                [_, rest @ .., open, _]
                    if open.is("[") && rest.iter().any(|it| it.is("trace_print_flags_u64")) =>
                {
                    rest
                }
                _ => head,
            };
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tokens::tokenize;

    fn outline(statements: &[Stmt]) -> String {
        let one = |statement: &Stmt| match statement {
            Stmt::Declare(ty, name, _) => format!("{ty} {name}"),
            Stmt::Run(expr) => expr.to_string(),
            Stmt::If(test, then, otherwise) => {
                format!("if {test} [{}] [{}]", outline(then), outline(otherwise))
            }
            Stmt::Loop(head, body) => format!("loop {} [{}]", head.len(), outline(body)),
            Stmt::Switch(_, arms, labels) => {
                let has_default = labels.concat().contains(&None);
                let arms = arms.iter().map(|arm| format!("[{}]", outline(arm)));
                format!("switch {has_default} {}", String::from_iter(arms))
            }
            Stmt::Jump(word) => word.clone(),
            Stmt::Unread(_, names) => format!("? {}", names.join(" ")),
        };
        Vec::from_iter(statements.iter().map(one)).join("; ")
    }

    #[test]
    fn each_kind_of_statement_is_read() {
        for (text, read) in [
            ("int *a = 0, b; a = b, f(a);", "int * a; int b; a = b; f(a)"),
            (
                "if (a) b(); else if (c) { d(); }",
                "if a [b()] [if c [d()] []]",
            ),
            (
                "do { a(); } while (0); do b(); while (c);",
                "a(); loop 1 [b()]",
            ),
            (
                "for (int i = 0; i < n; i++) a[i] = 0;",
                "int i; loop 2 [a[i] = 0]",
            ),
            ("list_for_each(p, h) { n++; }", "loop 2 [n++]"),
            (
                "switch (a) { case 1: case 2: b(); case 3: c(); break; default: return; }",
                "switch true [b(); c()][c()][return]",
            ),
            (
                "switch (a) { case 1: return b + 1; case 2: goto out; default: c(); }",
                "switch true [b + 1; return][goto][c()]",
            ),
            ("typeof(a + 1) b = a;", "typeof(a + 1) b"),
            ("a = ({ b; c; }); d();", "a = ({ … }); d()"),
        ] {
            assert_eq!(outline(&statements(&tokenize(text))), read);
        }
    }

    #[test]
    fn any_tokens_are_read_to_their_end() {
        const PIECES: &str = "if else do for while switch case default : break return ( ) { } [ ] ; , a int * = ? \" ' ++ -> 0 x_for_each";
        let (pieces, mut rng) = (
            Vec::from_iter(PIECES.split(' ')),
            fastrand::Rng::with_seed(1),
        );
        for _ in 0..20_000 {
            let text = (0..rng.usize(1..24)).map(|_| pieces[rng.usize(..pieces.len())]);
            let tokens = tokenize(&Vec::from_iter(text).join(" "));
            assert!(Stmt::all(&statements(&tokens)).len() <= 8 * tokens.len());
        }
    }
}
