// SPDX-License-Identifier: MIT OR Apache-2.0
//! `TP_printk`: each conversion as a value, and the way to print it that gives the same text.

use tp_c::string_choice;
use tp_codegen::ir::{Compute, Id};
use tp_codegen::model::{FieldType, Int, Scalar, Type, UuidKind, Width};

use super::calls::writes;
use super::expr::unescaped;
use super::fields::{followed_by, printed_field};
use super::{type_of_field, Code, Lowering, Recorded, Said, Tables};
use crate::c::tokens::words;
use crate::c::{Expr, Stmt};
use crate::handwritten::{self, field_of, Conversion, Handwritten, Printk, Table, Tracepoint};
use crate::rust::Spec;

pub(crate) struct Printed {
    pub code: Code,
    pub pieces: Vec<Piece>,
}

impl Printed {
    /// Whether it has text that a definition may print only under `#[allow(kernel_only_format)]`.
    pub fn has_odd_text(&self) -> bool {
        let mut pieces = self.pieces.iter();
        pieces.any(|piece| matches!(piece, Piece::Text(text) if text.contains(['\n', '"'])))
    }
}

pub(crate) enum Piece {
    Text(String),
    Value(Id, Spec),
}

pub(crate) fn printed(
    header: &Handwritten,
    tracepoint: &Tracepoint,
    fields: &[Recorded],
    printk: &Printk,
    tables: &mut Tables,
) -> Said<Printed> {
    let mut this = Lowering::new(header, tracepoint, fields);
    this.tables = Some(tables);
    let mut pieces = Vec::new();
    for piece in printk.pieces.as_ref().map_err(String::clone)? {
        pieces.push(match piece {
            handwritten::Piece::Literal(text) => Piece::Text(plain(text, true)?),
            handwritten::Piece::Conversion(conversion) => {
                // It is tried as written, and then with every macro expanded.
                let mut attempts = conversion
                    .forms
                    .iter()
                    .map(|it| this.placeholder(conversion, it));
                let first = attempts.next().ok_or("an argument of TP_printk")?;
                let (id, spec) = first.or_else(|why| attempts.find_map(Result::ok).ok_or(why))?;
                Piece::Value(id, spec)
            }
        });
    }
    Ok(Printed {
        code: this.finish(),
        pieces,
    })
}

/// Text that a definition may print.
fn plain(literal: &str, is_format: bool) -> Said<String> {
    let text = unescaped(literal)?;
    let is_plain = |letter: &char| match letter {
        '\t' | '\n' | '"' => is_format,
        '\\' => false,
        _ => matches!(letter, ' '..='~'),
    };
    match text.chars().find(|letter| !is_plain(letter)) {
        Some(letter) => Err(format!("{letter:?} in printed text")),
        None => Ok(text),
    }
}

fn hex(is_joined: bool) -> Spec {
    Spec {
        kind: is_joined.then_some('x'),
        ..Spec::default()
    }
}

impl Lowering<'_> {
    pub fn stored(&mut self, name: &str) -> Said<Id> {
        let (_, ty) = self.field(name)?;
        Ok(self.ir.add(type_of_field(ty), Compute::Stored(name.into())))
    }

    fn placeholder(&mut self, conversion: &Conversion, form: &Expr) -> Said<(Id, Spec)> {
        let Conversion {
            flags,
            kind,
            star,
            variable_precision,
            ..
        } = conversion;
        let fixed = variable_precision
            .as_ref()
            .and_then(|it| self.constant(it)?.try_into().ok());
        let precision = &conversion.precision.or(fixed);
        let unsupported = || {
            let size = if variable_precision.is_some() {
                ".*"
            } else if star.is_some() {
                "*"
            } else {
                ""
            };
            format!("`%{flags}{size}{kind}` of `{form}`")
        };
        let width = match star.as_ref().filter(|_| !kind.starts_with("ph")) {
            Some(star) => Some(
                self.constant(star)
                    .and_then(|it| it.try_into().ok())
                    .ok_or_else(unsupported)?,
            ),
            None => conversion.width,
        };
        let is_plain = flags.is_empty() && width.is_none() && precision.is_none();
        let field = printed_field(form).and_then(|name| Some((name, self.field(name).ok()?.1)));
        let is_value = !matches!(form.without_casts(), Expr::Prefix(..));
        let (name, spec) = match (&**kind, field, form) {
            ("s", ..) if variable_precision.is_some() && fixed.is_none() && width.is_none() => {
                let text = variable_precision
                    .as_ref()
                    .and_then(|len| self.counted_text(form, len));
                return Ok((text.ok_or_else(unsupported)?, Spec::default()));
            }
            _ if variable_precision.is_some() && (kind != "s" || fixed.is_none()) => {
                return Err(unsupported())
            }
            ("d" | "i" | "u" | "x" | "X" | "o", ..) => {
                return self.integer(conversion, width, form)
            }
            ("s", _, Expr::Call(helper, arguments))
                if is_plain && Table::of(form).is_none() && helper.starts_with("__print_") =>
            {
                match (&**helper, &arguments[..]) {
                    ("__print_hex" | "__print_hex_str", [list, len]) => (
                        self.whole_list(list, len, 1, helper.ends_with("_str"))?,
                        hex(helper.ends_with("_str")),
                    ),
                    ("__print_array", [list, len, size]) => match self.constant(size) {
                        Some(size @ 2..=8) if self.is_dynamic(list) => {
                            (self.whole_list(list, len, size as u32, false)?, hex(false))
                        }
                        // `{:#x}` lists each element of an array in the same way.
                        Some(size @ 2..=8) if self.is_short_and_unsigned(list) => {
                            let spec = Spec {
                                alternate: true,
                                ..hex(true)
                            };
                            (self.whole_list(list, len, size as u32, false)?, spec)
                        }
                        _ => return Err(unsupported()),
                    },
                    _ => return Err(unsupported()),
                }
            }
            ("s" | "c", ..) => {
                let align = (width.is_some() && !flags.contains('-')).then_some('>');
                let spec = Spec {
                    align,
                    width,
                    precision: *precision,
                    ..Spec::default()
                };
                let text = self.printed_text(form, kind == "c", true)?;
                return Ok((text, spec));
            }
            // `%ph` stops at 64 bytes.
            ("ph" | "phN", Some((_, ty)), _) if ty.array_len().is_some_and(|len| len <= 64) => {
                let len = star
                    .clone()
                    .or(width.map(|len| Expr::Literal(len.to_string())));
                (
                    self.whole_list(form, &len.ok_or_else(unsupported)?, 1, kind == "phN")?,
                    hex(kind == "phN"),
                )
            }
            ("p", Some((name, FieldType::Scalar(Scalar::Pointer | Scalar::Function))), _)
                if is_plain && is_value =>
            {
                (
                    name,
                    Spec {
                        kind: Some('p'),
                        ..Spec::default()
                    },
                )
            }
            ("ps" | "pS", Some((name, FieldType::Scalar(Scalar::Function))), _)
                if is_plain && is_value =>
            {
                (
                    name,
                    Spec {
                        alternate: kind == "pS",
                        ..Spec::default()
                    },
                )
            }
            ("pa" | "pad" | "pap", Some((name, FieldType::Scalar(scalar))), _)
                if is_plain
                    && !is_value
                    && scalar.storage().width.bytes(self.header.word) == 8
                    && self.header.word == 8 =>
            {
                let spec = Spec {
                    alternate: true,
                    zero: true,
                    width: Some(18),
                    ..hex(true)
                };
                let address = self.stored(name)?;
                return Ok((self.as_integer(address, Int::new(Width::W64, false)), spec));
            }
            ("pISpc", Some((name, FieldType::DynSockAddr)), _) if is_plain => {
                (name, Spec::default())
            }
            (_, Some((name, ty)), _)
                if is_plain && followed_by(kind).is_some_and(|it| is_alike(&it, ty)) =>
            {
                (name, Spec::default())
            }
            _ => return Err(unsupported()),
        };
        Ok((self.stored(name)?, spec))
    }

    /// `%.*s`, if `len` is all of the field.
    fn counted_text(&mut self, form: &Expr, len: &Expr) -> Option<Id> {
        let (name, len) = match (form, len.without_casts()) {
            // With no length, nothing prints in either branch.
            (Expr::Cond(test, text, _), len) if **test == *len => (printed_field(text)?, len),
            (_, len) => (printed_field(form)?, len),
        };
        let ((field, ty), stored) = (self.field(name).ok()?, self.stored(name).ok()?);
        match (ty, &field.reserved_by[..]) {
            (FieldType::String { .. }, [_, Some(count)]) => {
                self.is_recorded_count(len, count).then_some(stored)
            }
            (FieldType::Slice { element, .. }, _) if element.storage().is_char() => {
                let list = Expr::Call("__get_str".into(), vec![Expr::Name(name.into())]);
                self.whole_list(&list, len, 1, false).ok()?;
                Some(self.ir.add(Type::CStr, Compute::Cast(stored)))
            }
            _ => None,
        }
    }

    fn is_dynamic(&self, list: &Expr) -> bool {
        printed_field(list).is_some_and(|name| self.field(name).is_ok_and(|it| it.1.is_dynamic()))
    }

    fn is_short_and_unsigned(&self, list: &Expr) -> bool {
        let ty = printed_field(list).and_then(|name| Some(self.field(name).ok()?.1));
        matches!(ty, Some(FieldType::Array(Scalar::Int(int), ..=8)) if !int.signed)
    }

    /// The field that `list` is, if it has `len` elements of `size` bytes.
    fn whole_list<'e>(
        &self,
        list: &'e Expr,
        len: &Expr,
        size: u32,
        is_joined: bool,
    ) -> Said<&'e str> {
        let unsupported = || format!("printing `{len}` elements of `{list}`");
        let name = printed_field(list).ok_or_else(unsupported)?;
        let (field, ty) = self.field(name)?;
        let element = ty.element().storage();
        let bytes = Expr::Call(
            "__get_dynamic_array_len".into(),
            vec![Expr::Name(name.into())],
        );
        let is_all = match (ty, &field.reserved_by[..], len.without_casts()) {
            (FieldType::Array(_, count), ..) => {
                let len = self.constant(len).or(len.to_string().parse().ok());
                len == Some((*count).into())
                    && UuidKind::of_field(ty).is_none()
                    && (is_joined || !element.is_char())
            }
            (FieldType::Slice { .. }, _, Expr::Binary(op, all, each)) if op == "/" => {
                **all == bytes && self.constant(each) == Some(size.into())
            }
            (FieldType::Slice { .. }, [Some(count)], len) => {
                (size == 1 && *len == bytes) || self.is_recorded_count(len, count)
            }
            _ => false,
        };
        let fits = element.width.bytes(self.header.word) == size;
        (is_all && fits).then_some(name).ok_or_else(unsupported)
    }

    /// Whether `len` is a field that holds `count`, the number of elements that are reserved.
    fn is_recorded_count(&self, len: &Expr, count: &Expr) -> bool {
        let records_it = |statement: &Stmt| {
            matches!(statement, Stmt::Run(Expr::Binary(op, place, value))
                if op == "=" && **place == *len && **value == *count)
        };
        let code = &self.tracepoint.expanded_assign;
        let is_in_record =
            |at: &usize| matches!(&code[..*at], [.., entry, _] if entry.is("__entry"));
        let is_set_once = |field| {
            writes(code, field, true)
                .into_iter()
                .filter(is_in_record)
                .count()
                == 1
        };
        let is_unchanged = |word| writes(code, word, true).iter().all(is_in_record);
        let width = |expr| Some(self.answer(expr).ok()?.ty.storage()?.width.min(Width::W16));
        field_of(len).is_some_and(is_set_once)
            && width(len) >= width(count)
            && self.tracepoint.statements.iter().any(records_it)
            && words(&count.to_string()).all(is_unchanged)
    }

    fn integer(
        &mut self,
        conversion: &Conversion,
        width: Option<u32>,
        form: &Expr,
    ) -> Said<(Id, Spec)> {
        let Conversion { flags, kind, .. } = conversion;
        let size = match &*conversion.length {
            "hh" => Width::W8,
            "h" => Width::W16,
            "" => Width::W32,
            "l" | "z" | "t" => Width::Word,
            _ => Width::W64,
        };
        let (wanted, is_decimal) = (
            Int::new(size, "di".contains(&**kind)),
            "diu".contains(&**kind),
        );
        let mut spec = Spec {
            align: (flags.contains('-') && width.is_some()).then_some('<'),
            alternate: flags.contains('#') && !is_decimal,
            zero: flags.contains('0') && !flags.contains('-') && width.is_some(),
            kind: kind.chars().next().filter(|_| !is_decimal),
            precision: None,
            width,
        };
        let has_sign = flags.contains(['+', ' ']) && wanted.signed;
        let is_sayable = !has_sign
            && (!spec.alternate || kind == "x")
            && conversion.precision.is_none_or(|digits| {
                let is_padding = digits > 0 && width.unwrap_or(0) <= digits;
                (spec.align, spec.zero) = (None, true);
                spec.width = Some(digits + if spec.alternate { 2 } else { 0 });
                is_padding && !wanted.signed
            });
        if !is_sayable {
            return Err(format!("these options of `%{flags}{kind}`"));
        }
        let value = self.value(form)?;
        let own = self.ir[value].int();
        let prints_alike = match (&self.ir[value].compute, self.ir[value].scalar()) {
            (Compute::Major(_) | Compute::Minor(_), _) => size >= Width::W32,
            (_, Scalar::Int(_) | Scalar::Typedef(_)) if own.signed => {
                (own.width <= size && wanted.signed) || (own.width == size && !is_decimal)
            }
            (_, Scalar::Int(_) | Scalar::Typedef(_)) => {
                own.width < size.min(Width::W32) || (own.width <= size && !wanted.signed)
            }
            _ => false,
        };
        let value = match self.ir[value].compute {
            // A value in a fixed byte order prints in host order by itself.
            Compute::ToHost(.., stored) if prints_alike => stored,
            _ if prints_alike => value,
            _ if self.ir[value].is_bool() => self.as_integer(value, Int::U8),
            _ => self.as_scalar(value, &Scalar::Int(wanted)),
        };
        Ok((value, spec))
    }

    /// With `is_whole`, it is all that its placeholder prints.
    fn printed_text(&mut self, form: &Expr, is_letter: bool, is_whole: bool) -> Said<Id> {
        let field = printed_field(form).filter(|_| !is_letter);
        let field = field.and_then(|name| Some((name, self.field(name).ok()?.1)));
        let text = match (form, Table::of(form), field) {
            (Expr::Text(text), ..) => plain(text, false)?,
            (Expr::Literal(letter), ..) if is_letter && letter.starts_with('\'') => {
                plain(&letter[1..letter.len() - 1], false)?
            }
            (Expr::Cond(test, then, otherwise), ..) => {
                return self.choice(
                    test,
                    &|this| this.printed_text(then, is_letter, false),
                    &|this| this.printed_text(otherwise, is_letter, false),
                )
            }
            (_, Some(written), _) => {
                let table = self.table(&written)?;
                let operand = self.value(written.operand)?;
                let value = self.as_scalar(operand, &Scalar::Enum(table.clone()));
                return Ok(match is_whole {
                    true => value,
                    false => self.ir.add(Type::CStr, Compute::Label(table, value)),
                });
            }
            (.., Some((name, FieldType::String { .. }))) => return self.stored(name),
            (.., Some((name, FieldType::Array(element, _))))
                if is_whole && element.storage().is_char() =>
            {
                return self.stored(name)
            }
            _ => match (
                match form {
                    Expr::Call(name, arguments) => string_choice(name, arguments),
                    _ => None,
                },
                self.answer(form).ok().filter(|it| it.names.is_none()),
            ) {
                (Some(choice), _) => return self.printed_text(&choice, is_letter, is_whole),
                (
                    _,
                    Some(crate::c::Answer {
                        literal: Some(text),
                        ..
                    }),
                ) => plain(&text[1..text.len() - 1], false)?,
                _ => return Err(format!("printing `{form}` as text")),
            },
        };
        Ok(self.ir.add(Type::CStr, Compute::Text(text)))
    }
}

fn is_alike(a: &FieldType, b: &FieldType) -> bool {
    match (a, b) {
        (FieldType::Address(a), FieldType::Address(b)) => a == b,
        _ => UuidKind::of_field(a).is_some() && UuidKind::of_field(a) == UuidKind::of_field(b),
    }
}
