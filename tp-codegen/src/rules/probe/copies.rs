// SPDX-License-Identifier: MIT OR Apache-2.0

//! Mistakes in what a probe reserves, and in what it copies there.

use std::fmt::Display;

use super::bounds::{most, Most};
use super::values::{Known, Values};
use super::{Copied, Fault, Room, Target};
use crate::ir::{Compute, Id};
use crate::model::probe::BinaryOp;
use crate::rules::{largest_record, Mistake};
use crate::Rule;

const BYTE_COPIES: [&str; 3] = ["memcpy", "memmove", "memcpy_fromio"];
const TEXT_COPIES: [&str; 5] = ["strcpy", "strncpy", "strlcpy", "strscpy", "strscpy_pad"];

type Found = Option<Mistake<Fault>>;

pub(super) fn is_copy(function: &str) -> bool {
    BYTE_COPIES.contains(&function) || TEXT_COPIES.contains(&function)
}

/// A dynamic array whose length is an argument as it came.
pub(super) fn reservation(values: &Values, field: usize) -> Found {
    let slot = &values.probe.fields[field];
    let Room::List {
        count: Some(count),
        element_size: Some(size @ 2..),
        ..
    } = slot.room
    else {
        return None;
    };
    (values.is_argument(count) && most(values, count, &[]) == Most::Any).then(|| {
        let message = format!(
            "nothing bounds `{}`, and the kernel drops the record from about {} elements of `{}`",
            values.text(count),
            largest_record(values.probe.linux) / size,
            slot.name
        );
        Mistake::new(Rule::RecordSize, Fault::Unclamped(field, size), message)
    })
}

/// A call that writes bytes or text to a field.
pub(super) struct Copy<'a> {
    values: &'a Values<'a>,
    known: &'a [Known],
    call: Id,
    function: &'a str,
    pub field: usize,
    /// The bytes of the field before where it starts.
    offset: i128,
    source: Id,
}

impl<'a> Copy<'a> {
    /// With its length, if it has one.
    pub fn of(values: &'a Values, known: &'a [Known], call: Id) -> Option<(Copy<'a>, Option<Id>)> {
        let Compute::Call(helper, arguments) = &values[call].compute else {
            return None;
        };
        let function = &*helper.name;
        let (target, source, len) = match (function, &arguments[..]) {
            ("snprintf" | "scnprintf" | "vsnprintf", [target, len, format, ..]) => {
                (target, format, Some(len))
            }
            ("sprintf", [target, format, text]) => match &values[values.bare(*format)].compute {
                Compute::Text(format) if format == "%s" => (target, text, None),
                _ => return None,
            },
            (_, [target, source, rest @ ..]) if is_copy(function) || function == "memset" => {
                (target, source, rest.first())
            }
            _ => return None,
        };
        let (start, offset) = match values[values.bare(*target)].compute {
            Compute::Binary(BinaryOp::Add, start, bytes) => (start, values.constant(bytes)?),
            _ => (*target, 0),
        };
        let copy = Copy {
            values,
            known,
            call,
            function,
            field: values.field_at(start)?,
            offset,
            source: *source,
        };
        Some((copy, len.copied()))
    }

    /// What is wrong with it, whatever else the probe writes.
    pub fn overrun(&self, len: Option<Id>) -> Found {
        match (&self.values.probe.fields[self.field].room, len) {
            (Room::Array { size, .. }, None) if ["strcpy", "sprintf"].contains(&self.function) => {
                self.whole_text((*size)?)
            }
            (Room::Array { size, .. } | Room::Value { size, .. }, Some(len)) => self
                .past_the_field(len, i128::from((*size)?) - self.offset)
                .or_else(|| self.past_the_source(self.values.constant(len)?)),
            _ if self.offset != 0 => None,
            (Room::List { count, .. }, Some(len)) => self
                .past_the_reservation((*count)?, len)
                .or_else(|| self.asked_twice((*count)?, len)),
            (Room::String(measured), Some(len)) if is_copy(self.function) => {
                self.uncounted((*measured)?, len)
            }
            _ => None,
        }
    }

    /// What is wrong with it if nothing else writes to the field.
    pub fn if_alone(&self, len: Id) -> Found {
        let (slot, bytes) = (
            &self.values.probe.fields[self.field],
            self.values.constant(len),
        );
        let size = match slot.room {
            _ if self.offset != 0 => return None,
            Room::Array { size, .. } | Room::Value { size, .. } => i128::from(size?),
            Room::List {
                count: Some(count),
                element_size: Some(element),
                ..
            } if self.is_of_bytes() => {
                match self.values.constant(count).filter(|_| bytes.is_some()) {
                    Some(count) => count * i128::from(element),
                    // A `__dynamic_array` counts elements, and a copy counts bytes.
                    None if element > 1 && self.values.are_alike(len, count) => {
                        let count = format!("`{}`", self.values.text(count));
                        return self.in_part(&count, format!("{element} * {count}"));
                    }
                    None => return None,
                }
            }
            _ => return None,
        };
        let may_fill = match self.source_size() {
            Some(source) => source > size && (self.is_of_bytes() || self.function == "strncpy"),
            None => self.function == "strncpy",
        };
        let is_literal = matches!(
            self.values[self.values.bare(self.source)].compute,
            Compute::Text(_)
        );
        match bytes? {
            // It has its NUL, as after `strscpy`.
            bytes if is_literal && slot.is_printed_as_text && Some(bytes) == self.source_size() => {
                None
            }
            bytes if self.is_of_bytes() && bytes < size => self.in_part(bytes, size),
            bytes if bytes == size && may_fill => self
                .too_much(format!(
                    "`{}` has no NUL if the text fills it, and `%s` then reads on",
                    slot.name
                ))
                .filter(|_| slot.is_printed_as_text),
            _ => None,
        }
    }

    fn name(&self) -> &str {
        &self.values.probe.fields[self.field].name
    }

    fn is_of_bytes(&self) -> bool {
        BYTE_COPIES.contains(&self.function)
    }

    fn target(&self) -> Option<Target> {
        self.values.note(self.source)?.target
    }

    fn source_size(&self) -> Option<i128> {
        match self.target()? {
            Target::Array(size) | Target::Object(size) => Some(size.into()),
            Target::Text | Target::Unknown => None,
        }
    }

    fn mistake(&self, copied: Copied, message: String) -> Found {
        let rule = match copied {
            Copied::InPart => Rule::Unassigned,
            _ => Rule::Unbounded,
        };
        Some(Mistake::new(
            rule,
            Fault::Copy(self.field, copied, self.call),
            message,
        ))
    }

    fn too_much(&self, message: String) -> Found {
        self.mistake(Copied::TooMuch, message)
    }

    fn in_part(&self, filled: impl Display, size: impl Display) -> Found {
        let message = format!(
            "this fills {filled} of the {size} bytes of `{}`, and the rest holds old buffer \
             contents",
            self.name()
        );
        self.mistake(Copied::InPart, message)
    }

    fn longer(&self, bytes: impl Display, size: impl Display) -> Found {
        let (name, there) = (
            self.name(),
            if self.offset == 0 { "" } else { " from there" },
        );
        self.too_much(format!(
            "this copies {bytes} bytes into `{name}`, which has {size}{there}"
        ))
    }

    fn whole_text(&self, size: u32) -> Found {
        let fits = matches!(self.target()?, Target::Array(source) if source <= size);
        let message = format!(
            "nothing holds this text to the {size} bytes of `{}`",
            self.name()
        );
        self.too_much(message).filter(|_| !fits)
    }

    fn past_the_field(&self, len: Id, size: i128) -> Found {
        match (
            self.values.constant(len),
            most(self.values, len, self.known),
        ) {
            (Some(len), _) if len > size => self.longer(len, size),
            (Some(_), _) | (_, Most::Limited) => None,
            (_, Most::Known(most)) if most <= size => None,
            _ => self.too_much(format!(
                "nothing here holds `{}` to the {size} bytes of `{}`",
                self.values.text(len),
                self.name()
            )),
        }
    }

    fn past_the_source(&self, bytes: i128) -> Found {
        let is_text = self.values.probe.fields[self.field].is_printed_as_text;
        match self.source_size() {
            _ if !self.is_of_bytes() => None,
            Some(has) if bytes > has => self.too_much(format!(
                "this copies {bytes} bytes into `{}` from a source that has {has}",
                self.name()
            )),
            _ if self.target()? == Target::Text && is_text => self.too_much(format!(
                "this copies {bytes} bytes from a string that may be shorter"
            )),
            _ => None,
        }
    }

    fn past_the_reservation(&self, count: Id, len: Id) -> Found {
        let values = self.values;
        let Room::List {
            element_size,
            is_of_chars,
            ..
        } = values.probe.fields[self.field].room
        else {
            return None;
        };
        if let Some((bytes, count)) = values.constant(len).zip(values.constant(count)) {
            let size = count * i128::from(element_size?);
            return self.longer(bytes, size).filter(|_| bytes > size);
        }
        let (base, more) = match values[values.bare(len)].compute {
            Compute::Binary(BinaryOp::Add, base, more) => (base, more),
            Compute::Binary(BinaryOp::Mul, a, b) => {
                let (_, each) = [(a, b), (b, a)]
                    .into_iter()
                    .find(|it| values.are_alike(it.0, count))?;
                let (each, size) = (values.constant(each)?, element_size?);
                let [len, count] = [len, count].map(|it| format!("`{}`", values.text(it)));
                return self
                    .longer(len, format!("{size} * {count}"))
                    .filter(|_| each > size.into());
            }
            _ => return None,
        };
        values.constant(more).filter(|more| *more > 0)?;
        let [len_text, base_text, source] = [len, base, self.source].map(|it| values.text(it));
        if values.are_alike(base, count) && element_size? == 1 {
            return self.longer(format!("`{len_text}`"), format!("`{base_text}`"));
        }
        let message = format!(
            "this reads `{len_text}` bytes of `{source}`, whose length is given as `{base_text}`"
        );
        self.mistake(Copied::PastItsLength, message)
            .filter(|_| values.is_argument(base) && values.is_argument(self.source) && !is_of_chars)
    }

    fn asked_twice(&self, count: Id, len: Id) -> Found {
        let values = self.values;
        let Compute::Chosen(arms, _) = &values[values.bare(count)].compute else {
            return None;
        };
        let test = arms[0].0;
        let is_call = |id| values.note(id).is_some_and(|it| it.is_function);
        let is_reserved_length = |id| matches!(values[id].compute, Compute::StoredLen(_));
        let is_asked_again = self.known.iter().any(|it| values.are_alike(it.0, test));
        let message = format!(
            "`{}` is asked when `{}` is reserved and again here, and may give two answers",
            values.text(test),
            self.name()
        );
        self.mistake(Copied::AskedTwice, message).filter(|_| {
            is_asked_again
                && values.comes_of(test, is_call)
                && !values.comes_of(len, is_reserved_length)
        })
    }

    fn uncounted(&self, measured: Id, len: Id) -> Found {
        let message = format!(
            "__string() sizes `{}` by strlen(), and this copies `{}` bytes of a text that may have \
             no NUL",
            self.name(),
            self.values.text(len)
        );
        self.mistake(Copied::Uncounted, message).filter(|_| {
            self.values.is_argument(len) && self.values.are_alike(measured, self.source)
        })
    }
}
