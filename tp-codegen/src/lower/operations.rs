// SPDX-License-Identifier: MIT OR Apache-2.0

//! The C expression for each kind of value.

use std::collections::BTreeSet;

use super::values::{c_type, computed_as, unpinned, Effect, Lowerer, Tree};
use crate::ir::{Compute, Id, Node, Place, Space};
use crate::model::probe::{BinaryOp, Expr, Op, Stmt};
use crate::model::{EnumOrigin, Helper, Int, Scalar, Type, Width};

/// `value`, whose C type may be another, as the type that Rust says it has.
fn pinned(value: Tree, node: &Node) -> Tree {
    match &node.ty {
        Type::Scalar(_) => {
            let scalar = computed_as(node.scalar());
            Tree::of(Op::Convert(scalar.clone(), scalar), [value])
        }
        _ => value,
    }
}

/// Whether C has it as another type than the one that Rust computes with.
fn differs_in_c(node: &Node) -> bool {
    match &node.ty {
        Type::Scalar(Scalar::Enum(view)) if view.origin == EnumOrigin::CEnum => {
            view.repr.width < Width::W32 || view.repr.signed
        }
        Type::Scalar(scalar) => scalar.storage().is_char() || scalar.storage().is_varying(),
        _ => false,
    }
}

/// One of the kernel's macros that write their operands out several times.
fn expanding(op: Op, operands: impl IntoIterator<Item = Tree>) -> Tree {
    let tree = Tree::of(op, operands);
    Tree {
        weight: tree.weight.saturating_mul(2),
        ..tree
    }
}

fn deref(mut pointer: Expr) -> Expr {
    match pointer.op {
        Op::AddressOf => pointer.operands.remove(0),
        _ => Op::Deref.of([pointer]),
    }
}

fn address_of(mut place: Expr) -> Expr {
    match place.op {
        Op::Deref => place.operands.remove(0),
        _ => Op::AddressOf.of([place]),
    }
}

pub(super) fn negated(truth: Tree) -> Tree {
    match &truth.expr.op {
        Op::Not if truth.expr.operands[0].op == Op::Not => {
            truth.map(|mut not| not.operands.remove(0))
        }
        _ => Tree::of(Op::Not, [truth]),
    }
}

/// A variable for a `&View` is `const`, though C may have neither the member nor the helper so.
fn without_own_const(pointer: Tree, node: &Node) -> Tree {
    let comes_of_variable = matches!(pointer.expr.op, Op::Local(_) | Op::AddressOf | Op::Cond)
        && pointer.expr.any(&mut |op| matches!(op, Op::Local(_)));
    match (node.ty.innermost(), c_type(node).strip_prefix("const ")) {
        (Type::Struct { .. }, Some(plain)) if comes_of_variable => {
            Tree::of(Op::PointerCast(plain.into()), [pointer])
        }
        _ => pointer,
    }
}

/// The variables and members that it names.
fn inputs(expr: &Expr) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    expr.walk(&mut |op| {
        if let Op::Name(name) | Op::Local(name) | Op::Member(name) | Op::Call(name) = op {
            names.insert(name.clone());
        }
    });
    names
}

impl Lowerer<'_> {
    /// A value that no statement computes.
    pub fn given(&self, id: Id) -> Tree {
        let node = &self.program[id];
        let leaf = |op: Op| Tree::leaf(op.of([]));
        let constant = |name: &str| leaf(Op::Constant(name.into(), node.int(), node.known));
        match &node.compute {
            Compute::Literal(truth) if node.is_bool() => leaf(Op::Bool(*truth != 0)),
            Compute::Literal(_) if !node.ty.is_scalar() => leaf(Op::Name("NULL".into())),
            Compute::Literal(value) => leaf(Op::Int(*value, node.int())),
            Compute::Text(text) => leaf(Op::Text(text.clone())),
            Compute::Constant(name) => match &node.ty {
                Type::Scalar(Scalar::Enum(table))
                    if table.origin == EnumOrigin::Generated
                        || (!table.repr.signed && !differs_in_c(node)) =>
                {
                    constant(name)
                }
                _ => pinned(constant(name), node),
            },
            Compute::SizeOf(c_type) => {
                Tree::of(Op::Builtin("sizeof"), [leaf(Op::Name(c_type.clone()))])
            }
            Compute::WordBits => leaf(Op::Name("BITS_PER_LONG".into())),
            Compute::MemberBits { owner, path } => {
                let names = [owner, path].map(|name| leaf(Op::Name(name.clone())));
                let bytes = Tree::of(Op::Builtin("sizeof_field"), names);
                let bits = leaf(Op::Name("BITS_PER_BYTE".into()));
                Tree::of(Op::Binary(BinaryOp::Mul, Int::USIZE), [bytes, bits])
            }
            Compute::Enabled(cfg) => leaf(Op::Enabled(cfg.clone())),
            Compute::Argument(argument) => {
                let value = self.as_passed(id).unwrap_or(leaf(Op::Entry));
                match node.ty.is_scalar() {
                    true if argument.is_respelled || differs_in_c(node) => pinned(value, node),
                    false if argument.is_respelled => {
                        let cast = Op::PointerCast(format!("__force {}", c_type(node)));
                        Tree::of(cast, [value])
                    }
                    _ => value,
                }
            }
            _ => leaf(Op::Entry),
        }
    }

    /// An argument, with the type that it has in the prototype.
    fn as_passed(&self, id: Id) -> Option<Tree> {
        let Compute::Argument(argument) = &self.program[id].compute else {
            return None;
        };
        Some(Tree::leaf(match argument.is_bundled {
            true => Op::Member(argument.name.clone()).of([deref(Op::Name("args".into()).of([]))]),
            false => Op::Name(argument.name.clone()).of([]),
        }))
    }

    /// A value that is only handed on, for which a pointer keeps its `#[c_type]`.
    pub fn handed_on(&mut self, id: Id, most: Effect) -> Tree {
        let passed = self.as_passed(id);
        match passed.filter(|_| !self.program[id].ty.is_scalar()) {
            Some(argument) => argument,
            None => self.fetch_up_to(id, most),
        }
    }

    /// A pointer for a field with a `#[c_type]`. C converts only `void *` by itself.
    pub fn pointer_spelled(&mut self, id: Id, spelling: &str) -> Tree {
        let (node, pointer) = (&self.program[id], self.handed_on(id, Effect::Calls));
        let is_respelled = matches!(&node.compute, Compute::Argument(it) if it.is_respelled);
        let own = c_type(node);
        let plain = spelling.strip_prefix("const ").unwrap_or(spelling);
        match node.ty.is_scalar() || is_respelled || [spelling, plain, "void *"].contains(&&*own) {
            true => pointer,
            false => Tree::of(Op::PointerCast(spelling.into()), [pointer]),
        }
    }

    /// A value that C or a cast converts. It needs no cast of its own, unless it is in an address
    /// space.
    pub fn for_conversion(&mut self, id: Id) -> Tree {
        match &self.program[id].compute {
            Compute::Argument(argument) if argument.has_address_space => self.fetch(id),
            _ => self.handed_on(id, Effect::Calls),
        }
    }

    pub fn place(&mut self, place: &Place) -> Tree {
        match place {
            Place::Member { base, path, .. } => {
                Tree::of(Op::Member(path.clone()), [self.fetch(*base).map(deref)])
            }
            Place::Pointee(pointer) => self.fetch(*pointer).map(deref),
            Place::Element(start, index) => {
                Tree::of(Op::Index, [self.fetch(*start), self.fetch(*index)])
            }
            Place::Global(name) => Tree::leaf(Op::Name(name.clone()).of([])),
            Place::Field(name) => Tree::leaf(Op::Field(name.clone()).of([])),
            Place::Variable(value) => self.fetch(*value),
        }
    }

    pub fn compute(&mut self, id: Id) {
        let node = &self.program[id];
        if let (Compute::Snapshot(original), false) = (&node.compute, self.uses.is_sizing) {
            return self.snapshot(id, *original);
        }
        let mut tree = self.operation(id, node);
        let effect = match node.compute {
            Compute::Load(_) | Compute::TextLen { .. } => Effect::Reads,
            Compute::LoadOnce(_) => Effect::ReadsOnce,
            Compute::Call(..) | Compute::Raw(..) => Effect::Calls,
            _ => Effect::None,
        };
        self.happens(effect);
        tree.effect = tree.effect.max(effect);
        self.define(id, tree);
    }

    fn snapshot(&mut self, id: Id, original: Id) {
        let c_type = match &self.program[id].ty {
            Type::Ref { target, .. } => match &**target {
                Type::Array(_, len) => format!("{}[{len}]", target.c_parts()[0].1),
                // As aligned as any C type that a helper may take it for.
                Type::Address(address) => format!("u64[{}]", address.size().div_ceil(8)),
                Type::Struct { c, .. } => format!("{c}[1]"),
                _ => String::new(),
            },
            _ => String::new(),
        };
        let from = self.fetch(original).expr;
        self.happens(Effect::Reads);
        let copy = self.local_of_type(id, c_type);
        let size = match self.program[id].ty.innermost() {
            Type::Address(address) => Op::Int(address.size().into(), Int::USIZE).of([]),
            _ => Op::Builtin("sizeof").of([copy.clone()]),
        };
        self.push(Stmt::Run(Op::Builtin("memcpy").of([
            copy.clone(),
            from,
            size,
        ])));
        self.set(id, copy);
    }

    fn operation(&mut self, id: Id, node: &Node) -> Tree {
        let int = |id: &Id| self.program[*id].int();
        match &node.compute {
            Compute::Load(place) => {
                let is_tested = self.is_tested(id);
                self.load(place, node, is_tested && !matches!(place, Place::Global(_)))
            }
            Compute::LoadOnce(place) => self.load(place, node, true),
            Compute::Address(place) => self.place(place).map(address_of),
            Compute::First(place) => self.place(place),
            Compute::Container {
                member,
                owner,
                path,
            } => {
                let names = [owner, path].map(|name| Tree::leaf(Op::Name(name.clone()).of([])));
                let operands = [self.fetch(*member)].into_iter().chain(names);
                expanding(Op::Builtin("container_of"), operands)
            }
            Compute::Copy(a) | Compute::Snapshot(a) => self.fetch(*a),
            Compute::TextLen { start, limit, .. } => self.text_len(*start, *limit),
            Compute::Call(helper, arguments) => self.call(helper, arguments, node),
            Compute::Raw(code, _) => pinned(Tree::leaf(Op::Raw(code.clone()).of([])), node),
            Compute::Not(a) => negated(self.fetch(*a)),
            Compute::IsNull(a) => Tree::of(Op::Not, [self.tested_pointer(*a)]),
            Compute::IsErr(a) => Tree::of(Op::Builtin("IS_ERR"), [self.fetch(*a)]),
            Compute::ErrOf(a) => {
                let long = Scalar::Int(Int::new(Width::Word, true));
                let errno = Tree::of(Op::Builtin("PTR_ERR"), [self.fetch(*a)]);
                Tree::of(Op::Convert(long, Scalar::Errno), [errno])
            }
            Compute::OrElse(a, b) => {
                Tree::of(Op::OrElse, [self.tested_pointer(*a), self.fetch(*b)])
            }
            Compute::Unary(op, a) => Tree::of(Op::Unary(*op, int(a)), [self.fetch(*a)]),
            Compute::Binary(op, a, b) => self.binary(*op, *a, *b),
            Compute::Min(a, b) => expanding(Op::Min(int(a)), self.bare([*a, *b])),
            Compute::Max(a, b) => expanding(Op::Max(int(a)), self.bare([*a, *b])),
            Compute::Convert(a) => {
                let (from, to) = (self.program[*a].scalar(), computed_as(node.scalar()));
                let (from, value) = (computed_as(from), self.for_conversion(*a));
                let value = if from == to {
                    value.map(unpinned)
                } else {
                    value
                };
                Tree::of(Op::Convert(from, to), [value])
            }
            Compute::Cast(a) => {
                let value = self.for_conversion(*a);
                Tree::of(Op::PointerCast(c_type(node)), [value])
            }
            Compute::ToHost(order, width, a) => {
                expanding(Op::ToHost(*order, *width), [self.fetch(*a)])
            }
            Compute::FromHost(order, width, a) => {
                expanding(Op::FromHost(*order, *width), [self.fetch(*a)])
            }
            Compute::Major(a) => Tree::of(Op::Builtin("MAJOR"), [self.fetch(*a)]),
            Compute::Minor(a) => Tree::of(Op::Builtin("MINOR"), [self.fetch(*a)]),
            Compute::Label(table, a) => Tree::of(Op::Label(table.clone()), [self.fetch(*a)]),
            Compute::Literal(_)
            | Compute::Text(_)
            | Compute::Constant(_)
            | Compute::SizeOf(_)
            | Compute::WordBits
            | Compute::MemberBits { .. }
            | Compute::Enabled(_)
            | Compute::Argument(_)
            | Compute::Index
            | Compute::Entry
            | Compute::Stored(_)
            | Compute::StoredLen(_)
            | Compute::Chosen(..) => self.fetch(id),
        }
    }

    /// The operands of a macro that casts them itself.
    fn bare(&mut self, operands: [Id; 2]) -> [Tree; 2] {
        operands.map(|id| self.fetch(id).map(unpinned))
    }

    fn load(&mut self, place: &Place, node: &Node, once: bool) -> Tree {
        let mut value = self.place(place);
        let space = match place {
            Place::Member { space, .. } => *space,
            _ => None,
        };
        if space == Some(Space::Rcu) {
            value = expanding(Op::Builtin("rcu_dereference_raw"), [value]);
        } else if once {
            value = expanding(Op::Builtin("READ_ONCE"), [value]);
        }
        if space == Some(Space::NoDeref) {
            let forced = format!("__force {}", c_type(node));
            return Tree::of(Op::PointerCast(forced), [value]);
        }
        // C promotes a bitfield to `int`, and a variable may be a macro of any type.
        // Nor is a pointer to a function a `void *`.
        let is_loose = place.is_bitfield()
            || matches!(place, Place::Global(_))
            || node.scalar() == Scalar::Function;
        match is_loose || differs_in_c(node) {
            true => pinned(value, node),
            false => value,
        }
    }

    /// Compilers warn of a test of an address, even one that a choice gave.
    fn tested_pointer(&mut self, pointer: Id) -> Tree {
        let tree = self.handed_on(pointer, Effect::Calls);
        match tree.expr.op {
            Op::Cond | Op::AddressOf | Op::PointerCast(_) => self.spill(pointer, tree),
            _ => tree,
        }
    }

    /// Whether it is a helper's `&CStr`, or a choice of those and literals. Each has a NUL.
    fn is_returned_text(&self, text: Id) -> bool {
        match &self.program[text].compute {
            Compute::Call(helper, _) => {
                helper.returns.as_ref().map(Type::present) == Some(&Type::CStr)
            }
            Compute::OrElse(inner, _) | Compute::Copy(inner) => self.is_returned_text(*inner),
            choice @ Compute::Chosen(..) => {
                let is_literal = |id: &Id| matches!(self.program[*id].compute, Compute::Text(_));
                let mut others = choice.operands();
                others.retain(|id| !is_literal(id));
                !others.is_empty() && others.into_iter().all(|id| self.is_returned_text(id))
            }
            _ => false,
        }
    }

    fn text_len(&mut self, start: Id, limit: Option<Id>) -> Tree {
        let (is_returned, start) = (self.is_returned_text(start), self.fetch(start));
        let known = |limit: Id| u32::try_from(self.program[limit].literal()?).ok();
        match limit.map(|limit| known(limit).ok_or(limit)).transpose() {
            // gcc warns of a bound past the end of the literals that an inline helper returns.
            Ok(Some(most)) if is_returned && self.uses.is_sizing => {
                let most = Tree::leaf(Op::Int(most.into(), Int::USIZE).of([]));
                expanding(
                    Op::Min(Int::USIZE),
                    [Tree::of(Op::StrLen(None), [start]), most],
                )
            }
            Ok(limit) => Tree::of(Op::StrLen(limit), [start]),
            Err(limit) => Tree::of(Op::Builtin("strnlen"), [start, self.fetch(limit)]),
        }
    }

    /// Without a prototype of its own it may be a macro, which has no type and may repeat an argument.
    fn call(&mut self, helper: &Helper, arguments: &[Id], node: &Node) -> Tree {
        let is_function = helper.prototype.is_some();
        let most = match is_function {
            true => Effect::Calls,
            false => Effect::Reads,
        };
        let mut argument = |id: &Id| {
            let mut tree = self.handed_on(*id, most);
            if !is_function && !self.names.takes_const(&helper.name) {
                tree = without_own_const(tree, &self.program[*id]);
            }
            match is_function || matches!(self.program[*id].compute, Compute::Constant(_)) {
                true if !differs_in_c(&self.program[*id]) => tree.map(unpinned),
                _ => tree,
            }
        };
        let arguments: Vec<_> = arguments.iter().map(&mut argument).collect();
        let call = Tree::of(Op::Call(helper.name.clone()), arguments);
        match is_function && !differs_in_c(node) {
            true => call,
            false => pinned(call, node),
        }
    }

    fn binary(&mut self, op: BinaryOp, a: Id, b: Id) -> Tree {
        let mut left = self.fetch(a);
        let mut right = match op.is_logical() {
            true => self.fetch_up_to(b, Effect::Reads),
            false => self.fetch(b),
        };
        // A named amount needs no cast.
        if let (true, Compute::Convert(amount)) = (op.is_shift(), &self.program[b].compute) {
            let node = &self.program[*amount];
            if matches!(node.compute, Compute::Constant(_)) && node.known == self.program[b].known {
                right = self.given(*amount);
            }
        }
        if op.is_shift() && self.program[b].known.is_some() {
            right = right.map(unpinned);
        }
        // gcc takes a call for unused where its result cannot matter.
        let is_absorbing = |id: Id| match (op, self.program[id].known) {
            (BinaryOp::Mul | BinaryOp::BitAnd, Some(0)) | (BinaryOp::Rem, Some(1)) => true,
            (BinaryOp::Shl | BinaryOp::Shr | BinaryOp::Div, Some(0)) => id == a,
            (BinaryOp::BitOr, Some(bits)) => {
                [-1, *self.program[id].int().range().end()].contains(&bits)
            }
            _ => false,
        };
        match (is_absorbing(a), is_absorbing(b)) {
            (_, true) if left.effect == Effect::Calls => left = self.spill(a, left),
            (true, _) if right.effect == Effect::Calls => right = self.spill(b, right),
            _ => {}
        }
        if op.is_comparison() {
            // Compilers warn where they can fold the two sides into one.
            let named = inputs(&left.expr);
            if !named.is_empty() && named == inputs(&right.expr) {
                left = self.spill(a, left);
            }
        }
        let ty = computed_as(self.program[a].scalar()).storage();
        // A 32-bit kernel has no `%` for 64 bits, and what stands in for it names the dividend twice.
        let is_named = matches!(left.expr.op, Op::Name(_) | Op::Local(_));
        if op == BinaryOp::Rem && ty.width == Width::W64 && !is_named {
            left = self.spill(a, left);
        }
        Tree::of(Op::Binary(op, ty), [left, right])
    }
}
