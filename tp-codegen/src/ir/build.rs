// SPDX-License-Identifier: MIT OR Apache-2.0

//! Adds values and statements to a program, in the order in which they run.

use super::{Choice, Compute, Id, Name, Node, Place, Program, Stmt};
use crate::model::{Helper, Int, Scalar, Type};

#[derive(Default)]
pub struct Builder {
    /// Its `body` is the block that is being added to.
    program: Program,
    /// Whether code so far is there to change memory.
    has_written: bool,
    /// The values that exist by the time of the last call, write or `read_once`.
    values_at_last_effect: usize,
}

impl std::ops::Index<Id> for Builder {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.program[id]
    }
}

/// Whether a helper is there to change memory. The field that it is handed does not count.
fn writes(helper: &Helper, is_field: impl Fn(usize) -> bool) -> bool {
    fn is_mutable(ty: &Type) -> bool {
        match ty {
            Type::Ref { mutable, target } | Type::Raw { mutable, target } => {
                *mutable && **target != Type::Entry
            }
            Type::Option(inner) | Type::Result(Some(inner)) => is_mutable(inner),
            _ => false,
        }
    }
    let parts = helper
        .params
        .iter()
        .flat_map(|(_, ty)| ty.c_parts().into_iter().map(move |_| ty));
    let (mut fills_field, mut takes_mutable) = (false, false);
    for (index, ty) in parts.enumerate() {
        fills_field |= is_field(index);
        takes_mutable |= is_mutable(ty) && !is_field(index);
    }
    takes_mutable || (helper.returns.is_none() && !fills_field)
}

impl Builder {
    pub fn finish(self) -> Program {
        self.program
    }

    pub fn size(&self) -> usize {
        self.program.nodes.len()
    }

    fn node_mut(&mut self, id: Id) -> &mut Node {
        &mut self.program.nodes[id.0 as usize]
    }

    /// A new value, computed at this point.
    pub fn add(&mut self, ty: Type, compute: Compute) -> Id {
        let is_computed = !compute.is_given();
        let id = self.node(ty, compute);
        if is_computed {
            self.push(Stmt::Compute(id));
        }
        id
    }

    fn node(&mut self, ty: Type, compute: Compute) -> Id {
        let id = Id(self.program.nodes.len() as u32);
        let mut is_unrepeatable = self.has_written && compute.touches_memory();
        match &compute {
            Compute::Call(helper, arguments) => {
                let is_field = |index: usize| self.is_in_field(arguments[index]);
                let writes = writes(helper, is_field);
                // One with no argument has a state of its own, such as a clock or a counter.
                is_unrepeatable |= writes || arguments.is_empty();
                self.effect(writes);
            }
            Compute::Raw(..) => self.effect(ty == Type::Void),
            _ => {}
        }
        let (known, range) = self.facts(&ty, &compute);
        self.program.nodes.push(Node {
            ty,
            compute,
            name: None,
            known,
            range,
            is_unrepeatable,
            is_relied_on: false,
        });
        id
    }

    fn effect(&mut self, writes: bool) {
        self.has_written |= writes;
        self.values_at_last_effect = self.program.nodes.len();
    }

    /// Whether it points at a field of the record being filled.
    pub fn is_in_field(&self, id: Id) -> bool {
        let mut id = id;
        while let Compute::Cast(inner) | Compute::Convert(inner) = self[id].compute {
            id = inner;
        }
        matches!(
            self[id].compute,
            Compute::Address(Place::Field(_)) | Compute::First(Place::Field(_))
        )
    }

    pub fn has_written(&self) -> bool {
        self.has_written
    }

    pub fn push(&mut self, stmt: Stmt) {
        if let Stmt::Store(..) = stmt {
            self.effect(true);
        }
        self.program.body.push(stmt);
    }

    /// Makes `block` the one that is added to, and leaves the former one in its place.
    pub fn swap_block(&mut self, block: &mut Vec<Stmt>) {
        std::mem::swap(&mut self.program.body, block);
    }

    /// Whether nothing has happened since `id` was computed.
    pub fn is_latest(&self, id: Id) -> bool {
        matches!(self.program.body.last(), Some(Stmt::Compute(last)) if *last == id)
    }

    pub fn literal(&mut self, value: impl Into<i128>, ty: Int) -> Id {
        self.add(
            Type::Scalar(Scalar::Int(ty)),
            Compute::Literal(value.into()),
        )
    }

    pub fn bool(&mut self, truth: bool) -> Id {
        self.add(Type::Scalar(Scalar::Bool), Compute::Literal(truth.into()))
    }

    pub fn constant(&mut self, ty: Scalar, name: &str, value: Option<i128>) -> Id {
        let id = self.add(Type::Scalar(ty), Compute::Constant(name.into()));
        self.node_mut(id).known = value;
        id
    }

    /// A result of `choice` that has these values in its arms and then in `otherwise`.
    pub fn chosen(&mut self, choice: &mut Choice, ty: Type, values: &[Id]) -> Id {
        let otherwise = values[choice.arms.len()];
        let is_alike = |value: &Id| {
            *value == otherwise
                || (self[*value].compute.is_given() && self.are_equal(*value, otherwise))
        };
        if values.iter().all(is_alike) {
            return otherwise;
        }
        let tests = choice.arms.iter().map(|arm| arm.test);
        let tested = tests.zip(values.iter().copied()).collect();
        let id = self.node(ty, Compute::Chosen(tested, otherwise));
        choice.results.push(id);
        id
    }

    pub fn choose(&mut self, mut choice: Choice) {
        match choice.arms.first_mut() {
            Some(first) => self.program.body.append(&mut first.before),
            None => return self.program.body.append(&mut choice.otherwise),
        }
        self.push(Stmt::Choose(choice));
    }

    /// Makes a loop of the choice that has just been added.
    pub fn repeat_last_choice(&mut self) {
        if let Some(Stmt::Choose(choice)) = self.program.body.last_mut() {
            choice.repeats = true;
        }
    }

    /// Runs `body` and gives `then` if `test` holds, and else gives `otherwise`.
    pub fn select(&mut self, test: Id, body: Vec<Stmt>, then: Id, otherwise: Id) -> Id {
        self.select_as(self[then].ty.clone(), test, body, then, otherwise)
    }

    /// The same, where the result has a type of its own.
    pub fn select_as(
        &mut self,
        ty: Type,
        test: Id,
        body: Vec<Stmt>,
        then: Id,
        otherwise: Id,
    ) -> Id {
        self.either(ty, Choice::two_way(test, body, Vec::new()), then, otherwise)
    }

    /// Gives `then` if `test` holds, and else runs `rest` and gives `otherwise`.
    pub fn select_else(&mut self, test: Id, then: Id, rest: Vec<Stmt>, otherwise: Id) -> Id {
        let choice = Choice::two_way(test, Vec::new(), rest);
        self.either(self[then].ty.clone(), choice, then, otherwise)
    }

    fn either(&mut self, ty: Type, mut choice: Choice, then: Id, otherwise: Id) -> Id {
        let result = self.chosen(&mut choice, ty, &[then, otherwise]);
        self.choose(choice);
        result
    }

    /// Names a value, unless it is given or has a name of as much weight. Says whether it did.
    pub fn name(&mut self, id: Id, name: Name) -> bool {
        let node = self.node_mut(id);
        let replaces = match (&node.name, &name) {
            (None, _) | (Some(Name::Hint(_)), Name::Declared(_) | Name::Kept(_)) => true,
            (Some(_), _) => false,
        };
        let takes_it = replaces && !node.compute.is_given();
        if takes_it {
            node.name = Some(name);
        }
        takes_it
    }

    /// Makes a pointer that nothing has used yet `const`, if `ty` is.
    pub fn weaken(&mut self, id: Id, ty: &Type) {
        let is_new = self.is_latest(id) && self[id].name.is_none();
        if is_new && matches!(ty, Type::Ref { mutable: false, .. }) {
            self.node_mut(id).ty = ty.clone();
        }
    }

    /// Notes that a bound on a read holds only if each load behind `id` really happens once.
    pub fn rely_on(&mut self, id: Id) {
        let mut open = vec![id];
        while let Some(id) = open.pop() {
            let node = self.node_mut(id);
            if std::mem::replace(&mut node.is_relied_on, true) {
                continue;
            }
            match &node.compute {
                Compute::TextLen { limit, .. } => open.extend(limit),
                Compute::Chosen(tested, _) => {
                    open.extend(tested.iter().map(|(test, _)| *test));
                    open.extend(node.compute.operands());
                }
                other if !other.touches_memory() => open.extend(other.operands()),
                _ => {}
            }
        }
    }

    /// Makes a [`Compute::Load`] a `read_once`.
    pub fn load_once(&mut self, load: Id) {
        let node = self.node_mut(load);
        if let Compute::Load(place) = &node.compute {
            node.compute = Compute::LoadOnce(place.clone());
            self.values_at_last_effect = self.values_at_last_effect.max(load.0 as usize);
        }
    }

    /// Whether a call, a write or a `read_once` comes after a [`Compute::Snapshot`].
    pub fn may_change_after(&self, snapshot: Id) -> bool {
        (snapshot.0 as usize) < self.values_at_last_effect
    }

    /// Makes a [`Compute::Snapshot`] point at the original.
    pub fn leave_in_place(&mut self, snapshot: Id) {
        let node = self.node_mut(snapshot);
        if let Compute::Snapshot(original) = node.compute {
            (node.compute, node.is_unrepeatable) = (Compute::Copy(original), false);
        }
    }
}
