// SPDX-License-Identifier: MIT OR Apache-2.0
//! Asks libclang for the types and values of C expressions, in a real translation unit.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Mutex;

use clang::diagnostic::Severity;
use clang::source::SourceLocation;
use clang::{Clang, Entity, EntityKind, EvaluationResult, Index, Unsaved};

use tp_codegen::ir::Space;
use tp_codegen::model::Int;

use super::{hazards, source, CType, Kind};
use crate::process::unless_interrupted;
use crate::{Error, Header, Stage, Unit};

/// An expression, and what surrounds it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Question {
    /// The parameters of the function that it is in, if any.
    pub params: String,
    /// The declarations before it.
    pub locals: String,
    /// An `#if` around it.
    pub condition: Option<String>,
    pub expression: String,
}

impl Question {
    pub fn new(expression: impl Into<String>) -> Question {
        Question {
            expression: expression.into(),
            ..Question::default()
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Answer {
    pub ty: CType,
    pub value: Option<i128>,
    /// The width of the bitfield that it is.
    pub bits: Option<u32>,
    /// What it names, if it is a name and nothing more.
    pub names: Option<EntityKind>,
    /// For an enumerator: the tag of its enum, and that enum's integer.
    pub enumeration: Option<(String, Int)>,
    /// The string literal that it is, or that the variable starts with, as C writes it.
    pub literal: Option<String>,
    /// For a member: the one that the kernel says counts its elements.
    pub counted_by: Option<String>,
    /// For a pointer member, or a function that gives a pointer: the address space, which only
    /// sparse keeps.
    pub space: Option<&'static str>,
    /// For a value of an enum: whether sparse takes it for a restricted type, like `enum req_op`.
    pub is_restricted: bool,
    /// For a function: one that sleeps or locks, which its body leads to.
    pub hazard: Option<String>,
    /// For a value of an enum: all of that enum's constants.
    pub enumerators: Vec<(String, i128)>,
}

impl Answer {
    pub fn space(&self) -> Option<Space> {
        self.space.map(|space| match space {
            "__rcu" => Space::Rcu,
            _ => Space::NoDeref,
        })
    }
}

/// An answer or the compiler's error. A question whose `#if` is false has none.
pub(crate) type Reply = Option<Result<Answer, String>>;

/// A C file that questions are appended to.
pub(crate) struct Oracle<'a> {
    stage: &'a Stage,
    file: PathBuf,
    arguments: Vec<String>,
}

impl<'a> Oracle<'a> {
    pub fn new(stage: &'a Stage, unit: &Unit) -> Result<Self, Error> {
        let mut arguments = stage.clang_arguments(unit)?;
        arguments.extend(["-ferror-limit=0", "-fspell-checking"].map(String::from));
        Ok(Oracle {
            stage,
            file: stage.file(unit),
            arguments,
        })
    }

    /// Fails with the compiler's messages if the file itself does not compile.
    pub fn ask(&self, questions: &[Question]) -> Result<Vec<Reply>, Error> {
        let (replies, fault) = self.ask_anyway(questions)?;
        fault.map_or(Ok(replies), Err)
    }

    /// What can be answered, and why the file itself does not compile, if it does not.
    pub fn ask_anyway(&self, questions: &[Question]) -> Result<(Vec<Reply>, Option<Error>), Error> {
        let own = std::fs::read_to_string(&self.file).map_err(Error::io(&self.file))?;
        unless_interrupted()?;
        let (text, lines) = with_questions(&own, questions);
        // The bindings allow one instance at a time.
        static ONE: Mutex<()> = Mutex::new(());
        let _one = ONE.lock();
        let clang = Clang::new()
            .map_err(|_| Error::Missing("install libclang, or set LIBCLANG_PATH".into()))?;
        let index = Index::new(&clang, false, false);
        let mut parser = index.parser(&self.file);
        let parsed = parser
            .arguments(&self.arguments)
            .unsaved(&[Unsaved::new(&self.file, text)])
            .parse();
        let parsed = parsed.map_err(|fault| {
            Error::Missing(format!(
                "libclang cannot take this tree's flags ({fault}); install a newer one"
            ))
        })?;

        let (mut replies, mut faults) = (HashMap::new(), String::new());
        for diagnostic in parsed
            .get_diagnostics()
            .iter()
            .filter(|diagnostic| diagnostic.get_severity() >= Severity::Error)
        {
            let place = diagnostic.get_location().get_expansion_location();
            let path = place.file.map(|file| file.get_path()).unwrap_or_default();
            let is_repeated = path.to_string_lossy().ends_with(Header::BESIDE_THE_TREES)
                && diagnostic.get_text().contains("redefinition");
            if path == self.file && place.line as usize > own.lines().count() {
                replies
                    .entry(place.line)
                    .or_insert(Err(diagnostic.get_text()));
            } else if faults.is_empty()
                && !is_repeated
                && (path.starts_with(self.stage.path())
                    || !is_in_function(diagnostic.get_location()))
            {
                faults += &self.stage.tidy(&format!(
                    "\n{}:{}:{}: error: {}",
                    path.display(),
                    place.line,
                    place.column,
                    diagnostic.get_text()
                ));
            }
        }
        let fault =
            (!faults.is_empty()).then(|| Error::Input(format!("the C does not compile:{faults}")));
        let functions = parsed.get_entity().get_children().into_iter().rev();
        let functions = functions.take_while(|function| {
            function
                .get_name()
                .is_some_and(|name| name.starts_with("tpgen_ask"))
                || function.is_in_main_file()
        });
        for statement in functions
            .filter_map(|function| function.get_children().pop())
            .flat_map(|body| body.get_children())
        {
            if let (Some(place), Some(answer)) = (statement.get_range(), answer(statement)) {
                replies
                    .entry(place.get_start().get_expansion_location().line)
                    .or_insert(Ok(answer));
            }
        }
        let replies = lines.iter().map(|line| replies.get(line).cloned());
        Ok((replies.collect(), fault))
    }
}

/// Such code may be for gcc alone, and has no bearing on a type.
fn is_in_function(place: SourceLocation) -> bool {
    let expansion = place.get_expansion_location();
    let there = expansion
        .file
        .map(|file| file.get_offset_location(expansion.offset));
    let entities = [Some(place), there].into_iter().flatten();
    entities
        .filter_map(|place| place.get_entity())
        .any(|entity| {
            let mut around = std::iter::successors(Some(entity), Entity::get_semantic_parent);
            around.any(|entity| entity.get_kind() == EntityKind::FunctionDecl)
        })
}

/// The `n` of a member's `__counted_by(n)`, which only some compilers keep.
fn counted_by(member: Entity) -> Option<String> {
    let place = member.get_location()?.get_file_location();
    let text = source(place.file?, place.offset..)?;
    let declaration = text.split(';').next()?;
    let (_, attribute) = declaration.split_once("__counted_by")?;
    let (counter, _) = attribute.split_once('(')?.1.split_once(')')?;
    Some(counter.trim().into())
}

/// The address space that a member's declaration names, or that of its typedef.
fn space(member: Entity) -> Option<&'static str> {
    let typedef = member.get_type().and_then(|ty| ty.get_declaration());
    // `EXPORT_SYMBOL` declares a function again, without its words.
    written_space(member.get_canonical_entity()).or_else(|| written_space(typedef?))
}

fn written_space(member: Entity) -> Option<&'static str> {
    let place = member.get_location()?.get_file_location();
    let text = source(place.file?, ..place.offset)?;
    let declaration = text.rsplit([';', '{', '}', '/']).next()?;
    // That of a pointer to a pointer comes before the last star.
    let (outer, _) = declaration.rsplit_once('*')?;
    let mut words = outer.rsplit('*').next()?.split_whitespace();
    words.find_map(|word| Space::NAMES.into_iter().find(|space| *space == word))
}

/// Whether an enum's constant is cast with `__force`, which only sparse keeps. It is the one that
/// is `named`, or else the first of `ty`.
fn is_forced(named: Option<Entity>, ty: clang::Type) -> Option<bool> {
    let ty = Some(ty.get_canonical_type()).filter(|it| it.get_kind() == clang::TypeKind::Enum);
    let first = || ty?.get_declaration()?.get_child(0);
    let is_constant = |it: &Entity| it.get_kind() == EntityKind::EnumConstantDecl;
    let constant = named
        .filter(is_constant)
        .or_else(first)
        .filter(is_constant)?;
    let place = constant.get_location()?.get_file_location();
    let text = source(place.file?, place.offset..)?;
    let line = text.lines().next()?;
    Some(line.contains("(__force "))
}

/// The constants of an enum.
fn enumerators(ty: clang::Type) -> Option<Vec<(String, i128)>> {
    let declaration = ty
        .get_canonical_type()
        .get_declaration()?
        .get_definition()?;
    let is_signed = declaration.get_enum_underlying_type()?.is_signed_integer();
    let constant = |constant: Entity| {
        let (signed, unsigned) = constant.get_enum_constant_value()?;
        Some((
            constant.get_name()?,
            if is_signed {
                signed.into()
            } else {
                unsigned.into()
            },
        ))
    };
    Some(
        declaration
            .get_children()
            .into_iter()
            .filter_map(constant)
            .collect(),
    )
}

/// The text, and the line of each question in it.
fn with_questions(own: &str, questions: &[Question]) -> (String, Vec<u32>) {
    let mut text: Vec<String> = own.lines().map(String::from).collect();
    let mut lines = Vec::new();
    for group in questions.chunk_by(|a, b| (&a.params, &a.locals) == (&b.params, &b.locals)) {
        let Question { params, locals, .. } = &group[0];
        text.push(format!(
            "void tpgen_ask{}({}) {{ {locals}",
            text.len(),
            if params.is_empty() { "void" } else { params }
        ));
        for question in group {
            text.push(
                question
                    .condition
                    .as_ref()
                    .map_or(String::new(), |condition| format!("#if {condition}")),
            );
            text.push(format!("({});", question.expression));
            lines.push(text.len() as u32);
            text.extend(question.condition.as_ref().map(|_| "#endif".into()));
        }
        text.push("}".into());
    }
    (text.join("\n") + "\n", lines)
}

fn answer(mut statement: Entity) -> Option<Answer> {
    // C converts a value that it drops, and the type before that is wanted.
    while statement.get_kind() == EntityKind::UnexposedExpr {
        statement = statement.get_child(0)?;
    }
    let mut core =
        Some(statement).filter(|statement| statement.get_kind() == EntityKind::ParenExpr)?;
    while core.get_kind() == EntityKind::ParenExpr {
        core = core.get_child(0)?;
    }
    let named = core.get_reference().filter(|_| {
        matches!(
            core.get_kind(),
            EntityKind::DeclRefExpr | EntityKind::MemberRefExpr
        )
    });
    let literal = [core]
        .into_iter()
        .chain(named.iter().flat_map(Entity::get_children))
        .find(|child| child.get_kind() == EntityKind::StringLiteral);
    let parent = named
        .filter(|named| named.get_kind() == EntityKind::EnumConstantDecl)
        .and_then(|named| named.get_semantic_parent());
    let ty = CType::new(statement.get_type()?);
    let is_pointer = matches!(ty.kind, Kind::Pointer(_));
    let is_list = matches!(ty.kind, Kind::Array(_, None) | Kind::Pointer(_));
    Some(Answer {
        ty,
        value: match statement.evaluate() {
            Some(EvaluationResult::SignedInteger(value)) => Some(value.into()),
            Some(EvaluationResult::UnsignedInteger(value)) => Some(value.into()),
            _ => None,
        },
        bits: named
            .and_then(|named| named.get_bit_field_width())
            .map(|bits| bits as u32),
        names: named.map(|named| named.get_kind()),
        enumeration: match parent
            .and_then(|parent| parent.get_type())
            .map(|ty| CType::new(ty).kind)
        {
            Some(Kind::Enum {
                tag: Some(tag),
                int,
            }) => Some((tag, int)),
            _ => None,
        },
        literal: literal.and_then(|literal| literal.get_name()),
        counted_by: named
            .filter(|_| core.get_kind() == EntityKind::MemberRefExpr && is_list)
            .and_then(counted_by),
        space: named
            .filter(|named| match named.get_kind() {
                EntityKind::FunctionDecl => true,
                _ => core.get_kind() == EntityKind::MemberRefExpr && is_pointer,
            })
            .and_then(space),
        is_restricted: is_forced(named, statement.get_type()?) == Some(true),
        hazard: named.and_then(|function| hazards::in_function(function, 0)),
        enumerators: Some(core)
            .filter(|core| core.get_kind() == EntityKind::CStyleCastExpr)
            .and_then(|cast| enumerators(cast.get_type()?))
            .unwrap_or_default(),
    })
}
