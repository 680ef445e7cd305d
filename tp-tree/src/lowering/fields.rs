// SPDX-License-Identifier: MIT OR Apache-2.0
//! The type that a definition gives each field. It has the C field's layout, and suits the way in
//! which the field is printed.

use tp_codegen::model::{Address, FieldType, Int, Scalar, Type, UuidKind, Width};

use super::tables::Tables;
use super::{rust_type, Lowering, Said};
use crate::c::tokens::words;
use crate::c::{CType, Expr, Kind};
use crate::handwritten::{field_of, Field, Handwritten, Printk, Storage, Table, Tracepoint};

/// What the dynamic fields of a record may take together, with the fixed ones.
const RECORD_ROOM: u32 = 4000;

/// How much of a tracepoint stays as C.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Style {
    pub raw_probe: bool,
    /// Raw C that prints the fields needs them to keep their C types.
    pub raw_print: bool,
}

pub(crate) struct Recorded {
    pub ty: FieldType,
    /// That of a pointer, for raw C that prints it.
    pub c_type: Option<String>,
}

/// The type that a format sees a field as.
pub(crate) fn type_of_field(field: &FieldType) -> Type {
    match (field, UuidKind::of_field(field)) {
        (_, Some(kind)) => kind.ty().by_ref(false),
        (FieldType::Scalar(scalar), _) => Type::Scalar(scalar.clone()),
        (FieldType::Array(element, len), _) => {
            Type::Array(Type::Scalar(element.clone()).into(), *len).by_ref(false)
        }
        (FieldType::Address(address), _) => Type::Address(*address).by_ref(false),
        (FieldType::CpuMask, _) => Type::CpuMask.by_ref(false),
        (FieldType::String { .. }, _) => Type::CStr,
        (FieldType::Slice { element, .. }, _) => Type::Slice(element.clone()),
        (FieldType::Bitmask { .. }, _) => Type::Bitmask,
        (FieldType::DynSockAddr, _) => Type::DynSockAddr,
    }
}

/// The field that `expr` is, or is the start of, whatever casts or `&` it has.
pub(super) fn printed_field(expr: &Expr) -> Option<&str> {
    match expr.without_casts() {
        Expr::Prefix(op, inner) if op == "&" => match &**inner {
            Expr::Index(list, first) if first.to_string() == "0" => field_of(list),
            whole => field_of(whole),
        },
        other => field_of(other),
    }
}

/// The type of field that the kernel prints with `%<kind>`, by following a pointer to it.
pub(super) fn followed_by(kind: &str) -> Option<FieldType> {
    let specifier = format!("%{}", if kind == "pU" { "pUb" } else { kind });
    let address = Address::ALL
        .into_iter()
        .find(|it| it.specifier() == specifier);
    let identifier = UuidKind::ALL
        .into_iter()
        .find(|it| it.specifier() == specifier);
    address
        .map(FieldType::Address)
        .or(identifier.map(UuidKind::field))
}

pub(crate) fn field_types(
    header: &Handwritten,
    tracepoint: &Tracepoint,
    style: Style,
    tables: &mut Tables,
) -> Said<Vec<Recorded>> {
    let mut this = Lowering::new(header, tracepoint, &[]);
    this.tables = Some(tables);
    let (fixed, dynamic): (Vec<_>, Vec<_>) = tracepoint.fields.iter().partition(|it| it.is_fixed());
    let sizes = fixed
        .iter()
        .map(|field| this.c_type(field).map_or(0, |ty| ty.size + ty.align));
    let taken = sizes.sum::<u32>() + 8 * dynamic.len() as u32;
    let room = RECORD_ROOM.saturating_sub(taken) / dynamic.len().max(1) as u32 / 64 * 64;
    let fields = tracepoint.fields.iter();
    fields
        .map(|field| this.recorded(field, style, room))
        .collect()
}

impl<'a> Lowering<'a> {
    /// That of a fixed field, or of a dynamic one's elements.
    fn c_type(&self, field: &Field) -> Said<&'a CType> {
        let facts = &self.header.facts;
        let own = facts.of(self.tracepoint, format!("__entry->{}", field.name));
        match own.filter(|_| field.is_fixed()) {
            Some(answer) => Ok(&answer.ty),
            None if field.is_fixed() => Err(format!("the type of `{}`", field.name)),
            None => self.type_named(&field.c_type),
        }
    }

    fn recorded(&mut self, field: &Field, style: Style, room: u32) -> Said<Recorded> {
        let c = self.c_type(field)?;
        let scalar = |ty: &CType| match (&ty.kind, rust_type(ty)) {
            (Kind::Enum { int, .. }, _) => Some(Scalar::Int(*int)),
            (Kind::Pointer(_), _) => Some(Scalar::Pointer),
            (_, Ok(Type::Scalar(scalar))) => Some(scalar),
            _ => None,
        };
        let element = |ty: &CType| match scalar(ty)? {
            other @ (Scalar::Bool | Scalar::Pointer) => Some(Scalar::Int(other.storage())),
            element => Some(element),
        };
        let own = format!("__entry->{}", field.name);
        let own = self.header.facts.of(self.tracepoint, own);
        // As an integer, it would draw reports from sparse.
        if !style.raw_probe && own.is_some_and(|it| it.is_restricted) {
            return Err(format!("a field of the type {c}"));
        }
        let kind = words(&field.declaration).next().unwrap_or_default();
        if !style.raw_probe && kind.ends_with("_ext") {
            return Err(format!("the filter type of `{}`", field.name));
        }
        let wish = (!style.raw_print)
            .then(|| self.wish(&field.name, c))
            .flatten();
        // Raw C declares the field as it was, and an integer needs a cast to print as an address.
        let needs_cast = |wish: &FieldType| {
            let is_address = matches!(wish, FieldType::Scalar(Scalar::Pointer | Scalar::Function));
            style.raw_probe && is_address && c.pointee().is_none()
        };
        let wish = wish.filter(|it| !needs_cast(it));
        let is_declared = style.raw_probe
            || field.reserved_by.first().is_some_and(|count| {
                count
                    .as_ref()
                    .is_some_and(|count| self.constant(count) == Some(1))
            });
        let ty = match (&field.storage, &c.kind, wish) {
            (Storage::String(_), ..) => FieldType::String { max: room },
            (Storage::SockAddr(_), ..) => FieldType::DynSockAddr,
            (Storage::Dynamic(_), ..) if c.is_char() && is_declared => {
                FieldType::String { max: room }
            }
            (Storage::Dynamic(_), ..) => match element(c) {
                None if !style.raw_probe => return Err(format!("a list of {c}")),
                element => FieldType::Slice {
                    element: element.unwrap_or(Scalar::Int(Int::U8)),
                    max: room / c.size.max(1),
                },
            },
            (.., Some(wished)) => wished,
            (_, Kind::Array(inner, Some(len)), _) if element(inner).is_some() => {
                let is_changed = inner.pointee().is_some() && style.raw_print && !style.raw_probe;
                let element = element(inner).filter(|_| !is_changed);
                FieldType::Array(element.ok_or(format!("a field of the type {c}"))?, *len)
            }
            _ => match scalar(c) {
                Some(scalar) => FieldType::Scalar(scalar),
                None if c.size > 0 && c.align <= 8 && (style.raw_probe || !style.raw_print) => {
                    let mut widths = [Width::W8, Width::W16, Width::W32].into_iter();
                    let width = widths.find(|width| width.bytes(8) == c.align);
                    let word = Int::new(width.unwrap_or(Width::W64), false);
                    FieldType::Array(Scalar::Int(word), c.size / c.align)
                }
                None => return Err(format!("a field of the type {c}")),
            },
        };
        let keeps_type =
            style.raw_print && !style.raw_probe && matches!(field.storage, Storage::Scalar);
        let is_typed = c.pointee().is_some_and(|target| target.kind != Kind::Void);
        Ok(Recorded {
            ty,
            c_type: (keeps_type && is_typed).then(|| match c.spelling.contains('(') {
                true => format!("typeof({})", c.spelling),
                false => c.spelling.clone(),
            }),
        })
    }

    /// The type for the one way in which a fixed field is printed, if that fits its C type `c`.
    fn wish(&mut self, field: &str, c: &CType) -> Option<FieldType> {
        let is_address = c.pointee().is_some() || c.kind == Kind::Int(Int::USIZE);
        let mut wishes = Vec::new();
        for conversion in self.tracepoint.printks().flat_map(Printk::conversions) {
            let is_about_it =
                |form: &&Expr| form.parts().iter().any(|it| field_of(it) == Some(field));
            let Some(form) = conversion.forms.first().filter(is_about_it) else {
                continue;
            };
            let mut tables = conversion.forms.iter().filter_map(Table::of);
            let wish = match &*conversion.kind {
                _ if printed_field(form) != Some(field) => tables
                    .find_map(|it| {
                        self.table(&it)
                            .ok()
                            .filter(|_| field_of(it.operand) == Some(field))
                    })
                    .filter(|table| c.storage() == Some(table.repr))
                    .filter(|_| {
                        !matches!(c.kind, Kind::Bool | Kind::Bitwise(_) | Kind::Ordered(..))
                    })
                    .map(|table| FieldType::Scalar(Scalar::Enum(table))),
                "p" if is_address => return Some(FieldType::Scalar(Scalar::Pointer)),
                "ps" | "pS" if is_address => return Some(FieldType::Scalar(Scalar::Function)),
                kind => {
                    followed_by(kind).filter(|ty| ty.array_len() == Some(c.size) && c.align == 1)
                }
            };
            if matches!(wish, Some(FieldType::Address(_) | FieldType::Array(..))) {
                return wish;
            }
            wishes.push(wish);
        }
        let name = |wish: &Option<FieldType>| wish.as_ref().map(FieldType::to_string);
        wishes.dedup_by_key(|wish| name(wish));
        wishes.pop().filter(|_| wishes.is_empty())?
    }
}
