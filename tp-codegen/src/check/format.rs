// SPDX-License-Identifier: MIT OR Apache-2.0

//! An event's format: its placeholders matched to its arguments and to the record's fields.

use std::collections::HashSet;

use syn::LitStr;

use super::body::Body;
use super::fields::Draft;
use super::print::Printer;
use super::value::Value;
use crate::diagnostic::{all, Checked, Located, Place, Report, Rule};
use crate::model::print::{Format, Pad, Piece};
use crate::model::probe::Op;
use crate::model::{Field, FieldType, Int, Type};
use crate::syntax::attrs::FormatCall;
use crate::syntax::format::{self, Argument, Placeholder, Segment, Spec};
use crate::syntax::name_of;

/// The kernel's check of a print format keeps one bit for each argument.
const MAX_PRINT_ARGUMENTS: usize = 62;

pub(super) fn printable(text: &LitStr, report: &Report) -> Checked<String> {
    printable_text(&text.value(), text, report)
}

/// Text that the `format` file can carry.
pub(super) fn printable_text(text: &str, at: impl Located, report: &Report) -> Checked<String> {
    let message = match text
        .chars()
        .find(|letter| !matches!(letter, ' '..='~') || matches!(letter, '"' | '\\'))
    {
        Some('\n') => {
            "a newline would split the record's line in `trace`, and the kernel adds its own".into()
        }
        Some(letter) => format!("{letter:?} breaks the `format` file for trace-cmd and perf"),
        None if text.contains("REC->") => "the kernel takes `REC->` in a format for a field".into(),
        None => return Ok(text.to_owned()),
    };
    report.fail(
        Rule::Text,
        at,
        message,
        "use printable ASCII, without `\"` and `\\`",
    )
}

/// Checks the formats of one class.
pub(super) struct Formats<'a> {
    body: Body<'a>,
    fields: &'a [Field],
    /// The fields that only other kernels have.
    absent: Vec<&'a str>,
    allow_kernel_only: bool,
    /// The fields that some format has read.
    pub printed: HashSet<String>,
}

impl<'a> Formats<'a> {
    pub fn new(
        probe: &Body<'a>,
        fields: &'a [Field],
        drafts: &'a [Draft],
        allowed: &[Rule],
    ) -> Self {
        let mut body = Body::new(probe.scope, None);
        body.unknown_record = probe.unknown_record;
        body.hidden_from_format = Some(
            probe
                .bindings
                .iter()
                .map(|(name, _)| name.clone())
                .collect(),
        );
        body.bindings.extend(
            fields
                .iter()
                .map(|field| (field.name.clone(), Ok(value_of(field)))),
        );
        let broken = drafts
            .iter()
            .filter_map(|draft| Some((draft.name.clone(), Err(*draft.field.as_ref().err()?))));
        body.bindings.extend(broken);
        let absent = drafts
            .iter()
            .map(|draft| draft.name.as_str())
            .filter(|name| !body.bindings.iter().any(|(bound, _)| bound == name));
        let absent = absent.collect();
        Formats {
            body,
            fields,
            absent,
            allow_kernel_only: allowed.contains(&Rule::KernelOnlyFormat),
            printed: HashSet::new(),
        }
    }

    /// `name=value` for each field.
    pub fn default_format(&mut self, at: Place) -> Checked<Format> {
        let format = self.every_field(at)?;
        self.finish(format, at)
    }

    /// The arguments of `TP_printk` as the author wrote them. Rust prints `name=value` instead.
    pub fn raw(&mut self, block: &syn::ExprUnsafe) -> Checked<Format> {
        let raw = Some(super::raw::code(block, self.body.scope.report)?);
        Ok(Format {
            raw,
            ..self.every_field(block.place())?
        })
    }

    fn every_field(&mut self, at: Place) -> Checked<Format> {
        let mut format = Format::default();
        for (index, field) in self.fields.iter().enumerate() {
            let element = field.ty.element().storage();
            let is_bytes = matches!(field.ty, FieldType::Array(..))
                && element.width == Int::U8.width
                && !element.is_char();
            let kind = (is_bytes || matches!(field.ty, FieldType::Slice { .. })).then_some('x');
            format.push(Piece::Literal(format!(
                "{}{}=",
                if index == 0 { "" } else { " " },
                field.name
            )));
            self.print(
                value_of(field),
                Spec {
                    kind,
                    ..Spec::default()
                },
                at,
                &mut format,
            )?;
        }
        Ok(format)
    }

    pub fn check(&mut self, call: &FormatCall, text: &LitStr) -> Checked<Format> {
        self.body.unknown_record.map_or(Ok(()), Err)?;
        let report = self.body.scope.report;
        let segments = format::parse(&printable(text, report)?).map_err(|fault| {
            report.within(&fault.excerpt, || {
                report.add(Rule::Format, text, fault.message, fault.help)
            })
        })?;
        let uses = |wanted: Argument| {
            segments.iter().any(|segment| match segment {
                Segment::Placeholder(found) => found.argument == wanted,
                Segment::Text(_) => false,
            })
        };
        let positional = call
            .positional
            .iter()
            .enumerate()
            .filter(|(index, _)| !uses(Argument::Position(*index)));
        let named = call
            .named
            .iter()
            .filter(|(name, _)| !uses(Argument::Name(name_of(name))));
        let unused = all(positional
            .map(|(_, expr)| expr)
            .chain(named.map(|(_, expr)| expr))
            .map(|expr| {
                report.fail::<()>(
                    Rule::Format,
                    expr,
                    "no placeholder prints this argument",
                    "add `{}` to the format, or remove it",
                )
            }));

        let mut format = Format::default();
        let segments = self.without_absent_words(segments, call);
        all(segments.iter().map(|segment| match segment {
            Segment::Text(text) => {
                format.push(Piece::Literal(text.clone()));
                Ok(())
            }
            Segment::Placeholder(placeholder) => {
                let value = self.argument(placeholder, call, text)?;
                report.within(&placeholder.source, || {
                    self.print(value, placeholder.spec, text.place(), &mut format)
                })
            }
        }))?;
        unused.and_then(|_| self.finish(format, text.place()))
    }

    fn argument(
        &mut self,
        placeholder: &Placeholder,
        call: &FormatCall,
        text: &LitStr,
    ) -> Checked<Value> {
        let report = self.body.scope.report;
        match (written_argument(placeholder, call), &placeholder.argument) {
            (Some(expr), _) => self.body.typed_value(expr),
            (None, Argument::Name(name)) => {
                report.within(&placeholder.source, || self.body.name(name, text))
            }
            (None, Argument::Position(_)) => report.within(&placeholder.source, || {
                report.fail(
                    Rule::Format,
                    text,
                    "this placeholder has no argument",
                    "name a field in it, or pass a value after the format",
                )
            }),
        }
    }

    /// A field that this kernel lacks takes its whole word, such as `node={node}`, out of the text.
    fn without_absent_words(&self, segments: Vec<Segment>, call: &FormatCall) -> Vec<Segment> {
        let is_absent = |segment: &Segment| match segment {
            Segment::Placeholder(
                placeholder @ Placeholder {
                    argument: Argument::Name(name),
                    ..
                },
            ) => {
                self.absent.contains(&name.as_str())
                    && written_argument(placeholder, call).is_none()
            }
            _ => false,
        };
        let mut words = vec![Vec::new()];
        for segment in segments {
            let parts = match segment {
                Segment::Text(text) => text
                    .split(' ')
                    .map(|part| Segment::Text(part.to_owned()))
                    .collect(),
                placeholder => vec![placeholder],
            };
            for (index, part) in parts.into_iter().enumerate() {
                match words.last_mut() {
                    Some(word) if index == 0 => word.push(part),
                    _ => words.push(vec![part]),
                }
            }
        }
        words.retain(|word| !word.iter().any(is_absent));
        words.join(&Segment::Text(" ".into()))
    }

    fn print(&mut self, value: Value, spec: Spec, at: Place, format: &mut Format) -> Checked<()> {
        value.parts.iter().for_each(|part| {
            part.walk(&mut |op| {
                if let Op::Field(name) | Op::FieldLen(name) = op {
                    self.printed.insert(name.clone());
                }
            })
        });
        Printer {
            report: self.body.scope.report,
            fields: self.fields,
            at,
        }
        .print(&value, spec, format)
    }

    fn finish(&self, format: Format, at: Place) -> Checked<Format> {
        let (report, linux) = (self.body.scope.report, self.body.scope.linux);
        if format.most_arguments() > MAX_PRINT_ARGUMENTS {
            let message = format!(
                "the kernel warns about a format with more than {MAX_PRINT_ARGUMENTS} values"
            );
            return report.fail(
                Rule::Limit,
                at,
                message,
                "print fewer, or print an array in hex",
            );
        }
        let kernel_only = format.pieces.iter().find_map(|piece| match piece {
            Piece::Array(_) => Some((
                "trace-cmd prints this array in another way than the kernel",
                "record it as a slice, and print its bytes with `{:x}`",
            )),
            Piece::Text(text, pad, limit)
                if text.has_label() && (*pad != Pad::None || limit.is_some()) =>
            {
                Some((
                    "trace-cmd pads and cuts the names of values in another way than the kernel",
                    "print it with a plain `{}`",
                ))
            }
            Piece::Address(field) if self.fields[*field].ty == FieldType::DynSockAddr => Some((
                "trace-cmd cannot print a `DynSockAddr`",
                "record `SockAddr::truncate(address)`",
            )),
            Piece::Mask(_) if format.mask_shares_buffer(linux) => Some((
                "since Linux 7.0 a mask overwrites the text of enums, hex and other masks beside \
                 it, unless it is printed with `%*pb`, which trace-cmd lacks",
                "print the mask in an event of its own",
            )),
            _ => None,
        });
        match kernel_only {
            Some((message, help)) if !self.allow_kernel_only => report.fail(
                Rule::KernelOnlyFormat,
                at,
                message,
                format!("{help}, or accept it with `#[allow(kernel_only_format)]`"),
            ),
            _ => Ok(format),
        }
    }
}

fn written_argument<'c>(placeholder: &Placeholder, call: &'c FormatCall) -> Option<&'c syn::Expr> {
    match &placeholder.argument {
        Argument::Position(index) => call.positional.get(*index),
        Argument::Name(wanted) => call
            .named
            .iter()
            .find(|(name, _)| name_of(name) == *wanted)
            .map(|(_, expr)| expr),
    }
}

/// A field as a format's arguments see it.
fn value_of(field: &Field) -> Value {
    let (stored, len) = (
        Op::Field(field.name.clone()).of([]),
        Op::FieldLen(field.name.clone()).of([]),
    );
    match &field.ty {
        FieldType::Scalar(scalar) => {
            Value::load(&Type::Scalar(scalar.clone()), vec![stored], false)
        }
        FieldType::Array(element, len) => Value::new(
            Type::Array(Box::new(Type::Scalar(element.clone())), *len).by_ref(false),
            [stored],
        ),
        FieldType::Address(address) => Value::new(Type::Address(*address).by_ref(false), [stored]),
        FieldType::CpuMask => Value::new(Type::CpuMask.by_ref(false), [stored]),
        FieldType::String { .. } => Value::load(&Type::CStr, vec![stored], false),
        FieldType::Slice { element, .. } => Value::new(Type::Slice(element.clone()), [stored, len]),
        FieldType::Bitmask { .. } => Value::new(Type::Bitmask, [stored, len]),
        FieldType::DynSockAddr => Value::new(Type::DynSockAddr, [stored, len]),
    }
}
