// SPDX-License-Identifier: MIT OR Apache-2.0
//! Mistakes in `TP_STRUCT__entry` and `TP_fast_assign`.

use tp_codegen::model::Width;
use tp_codegen::Rule;

use super::Linter;
use crate::c::{CType, Expr, Kind};
use crate::handwritten::{Field, Fill, Storage};

const FIELDS: &str = "TP_STRUCT__entry";
const ASSIGN: &str = "TP_fast_assign";

impl Linter<'_> {
    pub fn probe(&mut self) {
        let tracepoint = self.tracepoint;
        for field in &tracepoint.fields {
            let name = &*field.name;
            if [
                "common_type",
                "common_flags",
                "common_preempt_count",
                "common_pid",
            ]
            .contains(&name)
            {
                self.report(
                    Rule::ReservedName,
                    FIELDS,
                    &[name],
                    format!("every record already has a `{name}`"),
                    "choose another name",
                );
            }
            let ty = self
                .answer(format!("__entry->{name}"))
                .map(|answer| &answer.ty);
            match (
                tracepoint.flow.as_ref().map(|flow| flow.fills.get(name)),
                ty,
            ) {
                (Ok(Some(Fill::Partly)), _) => self.unassigned(field, "some paths do not assign"),
                (Ok(Some(Fill::Value(value))), Some(ty)) => self.assignment(name, value, ty),
                (Ok(Some(Fill::Call(call, arguments))), Some(ty)) if call == "memcpy" => {
                    self.copy(name, arguments, ty)
                }
                _ if !self.is_mentioned(name) => self.unassigned(field, "nothing assigns"),
                _ => {}
            }
        }
    }

    /// Whether the probe names the field, or hands on the whole entry.
    pub fn is_mentioned(&self, field: &str) -> bool {
        let tokens = self.tracepoint.expanded_assign.iter();
        tokens.clone().zip(tokens.skip(1)).any(|(token, next)| {
            (next.is(field) && (token.is("->") || token.is("(")))
                || (token.is("__entry") && !next.is("->"))
        })
    }

    fn unassigned(&mut self, field: &Field, who: &str) {
        // A string or an array that is reserved with no length has nothing to leak.
        if !matches!(field.storage, Storage::Dynamic(_) | Storage::SockAddr(_))
            || who.starts_with("nothing")
        {
            let message = format!(
                "{who} `{}`, so the record holds old buffer contents",
                field.name
            );
            self.report(
                Rule::Unassigned,
                FIELDS,
                &[&field.name],
                message,
                "give it a value on every path, or remove it",
            );
        }
    }

    /// Only a plain copy is judged: a cast or arithmetic shows that the author has thought of it.
    fn assignment(&mut self, name: &str, value: &Expr, to: &CType) {
        let Some(from) = self.answer(value).filter(|from| {
            from.value.is_none()
                && from.bits.is_none()
                && matches!(value, Expr::Name(_) | Expr::Member(..))
        }) else {
            return;
        };
        let (from, at) = (&from.ty, ["->", name]);
        match (&from.kind, &to.kind) {
            (Kind::Ordered(..), Kind::Int(_)) => {
                let help = "convert it to host order, or declare the field with `__field_struct` \
                            and the source's type";
                self.report(
                    Rule::ByteOrder,
                    ASSIGN,
                    &at,
                    format!("`{name}` is a plain {to}, and is given a {from}"),
                    help,
                );
            }
            (Kind::Int(wide), Kind::Int(narrow))
                if wide.width == Width::W64 && narrow.width < Width::W64 =>
            {
                let place = if narrow.width == Width::Word {
                    " on a 32-bit kernel"
                } else {
                    ""
                };
                let message =
                    format!("`{name}` is {to}, which drops the high bits of this {from}{place}");
                self.report(
                    Rule::Type,
                    ASSIGN,
                    &at,
                    message,
                    "widen the field, or cast the value to show that this is meant",
                );
            }
            _ => {}
        }
    }

    fn copy(&mut self, name: &str, arguments: &[Expr], to: &CType) {
        let [_, source, len] = arguments else { return };
        let source = match source {
            Expr::Prefix(op, object) if op == "&" => self
                .answer(object)
                .filter(|_| !matches!(**object, Expr::Index(..))),
            array => self
                .answer(array)
                .filter(|array| matches!(array.ty.kind, Kind::Array(_, Some(_)))),
        };
        let is_clamped = len.parts().iter().any(|part| match part {
            Expr::Call(name, _) => name.contains("min") || name.contains("clamp"),
            other => matches!(other, Expr::Cond(..)),
        });
        let is_local = |flow: &crate::handwritten::Flow| {
            flow.lets.iter().any(|(_, local, _)| len.is_name(local))
        };
        let message = match (
            self.answer(len).and_then(|len| len.value),
            source.map(|source| source.ty.size),
        ) {
            (Some(len), _) if len > to.size.into() => format!(
                "this copies {len} bytes into `{name}`, which has {}",
                to.size
            ),
            (Some(len), Some(size)) if len > size.into() => {
                format!("this copies {len} bytes into `{name}` from a source that has {size}")
            }
            (None, _) if !is_clamped && !self.tracepoint.flow.as_ref().is_ok_and(is_local) => {
                format!(
                    "nothing here holds `{len}` to the {} bytes of `{name}`, and a shorter copy \
                     leaves old buffer contents",
                    to.size
                )
            }
            _ => return,
        };
        self.report(
            Rule::Unbounded,
            ASSIGN,
            &["->", name],
            message,
            "use memcpy_and_pad(), or a __dynamic_array with a clamped length",
        );
    }
}
