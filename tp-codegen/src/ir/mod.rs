// SPDX-License-Identifier: MIT OR Apache-2.0

//! What the checker makes of an event's code: typed values, and statements in the order in which
//! Rust would run them.
//!
//! Each value is computed once, by the statement that names it. Nothing here knows how C will
//! spell it, or that the kernel splits a probe in two.

mod build;
mod facts;
mod operators;

use std::rc::Rc;

use crate::model::probe::{BinaryOp, UnaryOp};
use crate::model::{ByteOrder, Cfg, Enum, Helper, Int, Scalar, Type, Width};

pub use build::Builder;
pub(crate) use facts::wrap;

/// A value of a [`Program`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(u32);

impl Id {
    /// Values are numbered from 0, each after its operands.
    pub fn number(self) -> usize {
        self.0 as usize
    }
}

/// The code of one probe, condition or format argument.
#[derive(Debug, Default)]
pub struct Program {
    nodes: Vec<Node>,
    pub body: Vec<Stmt>,
}

impl std::ops::Index<Id> for Program {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

#[derive(Debug)]
pub struct Node {
    /// One C object: a scalar or a pointer. `Void` for a call whose result is not taken.
    pub ty: Type,
    pub compute: Compute,
    pub name: Option<Name>,
    /// Its value, if it is made of literals and of constants whose views give theirs.
    pub known: Option<i128>,
    /// What literals and `min` keep it within, whatever a view says.
    pub range: Option<(i128, i128)>,
    /// Whether computing it ahead of the body could give another result, or do something twice.
    pub is_unrepeatable: bool,
    /// Whether an index or a length comes of it, so that every use must see one value.
    pub is_relied_on: bool,
}

/// What the author calls a value.
#[derive(Clone, Debug, PartialEq)]
pub enum Name {
    /// For its variable, if it needs one.
    Hint(String),
    /// A `let` at the top of the event, which the C keeps.
    Declared(String),
    /// One that raw C may use, by this name in C.
    Kept(String),
}

#[derive(Clone, Debug)]
pub enum Compute {
    /// An integer, 0 or 1 for a `bool`, or 0 for NULL.
    Literal(i128),
    Text(String),
    /// A constant that C has by this name.
    Constant(String),
    /// The size of that C type.
    SizeOf(String),
    /// The bits in a `long`.
    WordBits,
    /// The size of a member, in bits.
    MemberBits {
        owner: String,
        path: String,
    },
    Enabled(Cfg),
    Argument(Argument),
    /// The position of the element that a [`Fill::Mapped`] is at.
    Index,
    /// The record being filled.
    Entry,
    /// A field of the record being printed, or the start of its elements.
    Stored(String),
    /// The number of elements in such a field.
    StoredLen(String),

    Load(Place),
    /// `read_once`
    LoadOnce(Place),
    /// Where a place is.
    Address(Place),
    /// Where the first element of an array is.
    First(Place),
    /// Where the struct is that has this member.
    Container {
        member: Id,
        owner: String,
        path: String,
    },
    /// Where a copy is of what the operand points at.
    Snapshot(Id),
    /// The bytes before the NUL of a string, up to a limit.
    TextLen {
        start: Id,
        limit: Option<Id>,
        /// Whether a view says that the NUL comes by then.
        is_promised: bool,
    },
    Call(Rc<Helper>, Vec<Id>),
    /// The author's C, and the `let`s that it names.
    Raw(String, Vec<Id>),

    Copy(Id),
    Not(Id),
    IsNull(Id),
    IsErr(Id),
    /// The errno in an `ERR_PTR`.
    ErrOf(Id),
    /// The first pointer, or the second if that is NULL.
    OrElse(Id, Id),
    Unary(UnaryOp, Id),
    /// Even `&&` and `||` have both operands computed by now.
    Binary(BinaryOp, Id, Id),
    Min(Id, Id),
    Max(Id, Id),
    /// A scalar or an address as this node's scalar type.
    Convert(Id),
    /// An address as this node's pointer type.
    Cast(Id),
    ToHost(ByteOrder, Width, Id),
    FromHost(ByteOrder, Width, Id),
    Major(Id),
    Minor(Id),
    /// The text that a value prints as.
    Label(Rc<Enum>, Id),
    /// A result of a [`Choice`]: each arm's test and value, and the value if no test holds.
    Chosen(Vec<(Id, Id)>, Id),
}

/// An argument in `TP_PROTO`.
#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub name: String,
    /// Whether it is a member of the struct that carries them all.
    pub is_bundled: bool,
    /// Whether `#[c_type]` gives it another type in C.
    pub is_respelled: bool,
    /// Whether that type has `__iomem` or the like, which sparse lets only `__force` take away.
    pub has_address_space: bool,
}

/// An address space of sparse's that a pointer member is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// `__rcu`
    Rcu,
    /// `__user`, `__iomem` or `__percpu`: only the address can be read.
    NoDeref,
}

impl Space {
    /// How C spells them.
    pub const NAMES: [&str; 4] = ["__rcu", "__user", "__iomem", "__percpu"];
}

/// Something in memory.
#[derive(Clone, Debug)]
pub enum Place {
    Member {
        base: Id,
        /// The C type that has it.
        owner: String,
        path: String,
        is_bitfield: bool,
        space: Option<Space>,
    },
    Pointee(Id),
    /// The start of an array, and an index within it.
    Element(Id, Id),
    Global(String),
    /// A field of the record being filled.
    Field(String),
    /// The variable or the argument that holds a value.
    Variable(Id),
}

#[derive(Clone, Debug)]
pub enum Stmt {
    Compute(Id),
    Store(Place, Id),
    Choose(Choice),
    /// Assigns the field of that name.
    Fill(String, Fill),
    /// The call or the raw C that assigns the fields that are left. It comes last.
    FillRest(Id),
}

/// `if`, `match`, `&&` or `||`. What a test computes stays valid in the arm's body.
#[derive(Clone, Debug, Default)]
pub struct Choice {
    pub arms: Vec<Arm>,
    pub otherwise: Vec<Stmt>,
    /// Each is a [`Compute::Chosen`].
    pub results: Vec<Id>,
    /// Whether it is a loop of a hand-written probe, whose one arm runs any number of times. Only
    /// the rules see those.
    pub repeats: bool,
}

#[derive(Clone, Debug)]
pub struct Arm {
    /// What computes the test. The first arm has that ahead of the choice.
    pub before: Vec<Stmt>,
    pub test: Id,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Debug)]
pub enum Fill {
    Value(Id),
    /// A value, with code that exists only in some configurations. It is 0 in the others.
    Configured(Cfg, Vec<Stmt>, Id),
    Elements(Vec<Id>),
    /// As many bytes as the field has, from that address.
    Whole(Id),
    /// A count of elements or bits that is within both the source and the field's bound.
    Counted {
        start: Id,
        count: Id,
    },
    /// An element for each index below a count that is within the field's bound.
    Mapped(Mapping),
    /// The text of a `struct va_format`.
    Formatted {
        format: Id,
        is_unrepeatable: bool,
    },
    /// A call that is handed the field.
    By(Id),
}

#[derive(Clone, Debug)]
pub struct Mapping {
    pub count: Id,
    /// Every value from this one on belongs to `code`.
    pub index: Id,
    pub code: Vec<Stmt>,
    pub element: Id,
}

impl Node {
    /// How it is stored, if it is a scalar, and else as an address.
    pub fn scalar(&self) -> Scalar {
        match &self.ty {
            Type::Scalar(scalar) => scalar.clone(),
            _ => Scalar::Pointer,
        }
    }

    pub fn int(&self) -> Int {
        self.scalar().storage()
    }

    pub fn literal(&self) -> Option<i128> {
        match self.compute {
            Compute::Literal(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_bool(&self) -> bool {
        self.ty == Type::Scalar(Scalar::Bool)
    }
}

impl Compute {
    /// Whether it has its value from the start, so that no statement computes it.
    pub fn is_given(&self) -> bool {
        use Compute::*;
        matches!(
            self,
            Literal(_)
                | Text(_)
                | Constant(_)
                | SizeOf(_)
                | WordBits
                | MemberBits { .. }
                | Enabled(_)
                | Argument(_)
                | Index
                | Entry
                | Stored(_)
                | StoredLen(_)
        )
    }

    /// Whether it reads memory, or runs C that may.
    pub fn touches_memory(&self) -> bool {
        use Compute::*;
        matches!(
            self,
            Load(_) | LoadOnce(_) | Snapshot(_) | TextLen { .. } | Call(..) | Raw(..)
        )
    }

    /// The values that it is computed from. The tests of a choice belong to the choice.
    pub fn operands(&self) -> Vec<Id> {
        use Compute::*;
        match self {
            Literal(_)
            | Text(_)
            | Constant(_)
            | SizeOf(_)
            | WordBits
            | MemberBits { .. }
            | Enabled(_)
            | Argument(_)
            | Index
            | Entry
            | Stored(_)
            | StoredLen(_) => Vec::new(),
            Load(place) | LoadOnce(place) | Address(place) | First(place) => place.operands(),
            TextLen { start, limit, .. } => [*start].into_iter().chain(*limit).collect(),
            Call(_, operands) | Raw(_, operands) => operands.clone(),
            Snapshot(a)
            | Container { member: a, .. }
            | Copy(a)
            | Not(a)
            | IsNull(a)
            | IsErr(a)
            | ErrOf(a)
            | Unary(_, a)
            | Convert(a)
            | Cast(a)
            | ToHost(.., a)
            | FromHost(.., a)
            | Major(a)
            | Minor(a)
            | Label(_, a) => vec![*a],
            OrElse(a, b) | Binary(_, a, b) | Min(a, b) | Max(a, b) => vec![*a, *b],
            Chosen(tested, otherwise) => {
                let values = tested.iter().map(|(_, value)| *value);
                values.chain([*otherwise]).collect()
            }
        }
    }
}

impl Choice {
    pub fn two_way(test: Id, body: Vec<Stmt>, otherwise: Vec<Stmt>) -> Choice {
        let before = Vec::new();
        Choice {
            arms: vec![Arm { before, test, body }],
            otherwise,
            ..Choice::default()
        }
    }
}

impl Place {
    pub fn is_bitfield(&self) -> bool {
        matches!(
            self,
            Place::Member {
                is_bitfield: true,
                ..
            }
        )
    }

    pub fn operands(&self) -> Vec<Id> {
        match self {
            Place::Member { base: a, .. } | Place::Pointee(a) | Place::Variable(a) => vec![*a],
            Place::Element(start, index) => vec![*start, *index],
            Place::Global(_) | Place::Field(_) => Vec::new(),
        }
    }
}

impl Program {
    pub fn ids(&self) -> impl Iterator<Item = Id> {
        (0..self.nodes.len() as u32).map(Id)
    }

    /// Its raw C, which may name fields and variables.
    pub fn raw_code(&self) -> impl Iterator<Item = &str> {
        self.nodes.iter().filter_map(|node| match &node.compute {
            Compute::Raw(code, _) => Some(code.as_str()),
            _ => None,
        })
    }

    pub fn kept_names(&self) -> impl Iterator<Item = &str> {
        self.nodes.iter().filter_map(|node| match &node.name {
            Some(Name::Kept(name)) => Some(name.as_str()),
            _ => None,
        })
    }
}

impl Fill {
    pub fn operands(&self) -> Vec<Id> {
        match self {
            Fill::Value(a)
            | Fill::Configured(.., a)
            | Fill::Whole(a)
            | Fill::Formatted { format: a, .. }
            | Fill::By(a) => vec![*a],
            Fill::Elements(elements) => elements.clone(),
            Fill::Mapped(mapping) => vec![mapping.count],
            Fill::Counted { start, count } => vec![*start, *count],
        }
    }
}
