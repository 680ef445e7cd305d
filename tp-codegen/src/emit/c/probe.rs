// SPDX-License-Identifier: MIT OR Apache-2.0

//! `TP_STRUCT__entry` and `TP_fast_assign`.

use super::declare;
use super::expr::{Exprs, Use};
use super::writer::Writer;
use crate::layout::{Layout, Target};
use crate::model::probe::{Expr, Op, Source, Stmt};
use crate::model::{Class, Field, FieldType, Scalar, System, Width};
use crate::Linux;

pub(super) fn field(out: &mut Writer, system: &System, field: &Field) {
    out.comment(&field.docs);
    if let Source::Declared(declaration) = &field.source {
        return out.raw(declaration, 0);
    }
    let (name, element) = (
        field.name.clone(),
        field.c_type.clone().unwrap_or(field.ty.c_element()),
    );
    let text = |expr| Exprs(system).text(expr, Use::Assigned);
    let (kind, arguments) = match (&field.ty, &field.source, field.ty.array_len()) {
        (.., Some(len)) => ("__array", vec![element, name, len.to_string()]),
        (_, Source::Formatted(format), _) => (
            "__vstring",
            vec![
                name,
                member(system, format, "fmt"),
                member(system, format, "va"),
            ],
        ),
        (FieldType::String { .. }, Source::Counted { from, count }, _)
            if system.linux >= Linux::ONE_ARGUMENT_ASSIGN_STR =>
        {
            match count.op {
                Op::BoundedStrLen(_) => ("__string", vec![name, text(from)]),
                _ => ("__string_len", vec![name, text(from), text(count)]),
            }
        }
        // The string macros of older kernels either have no bound or vary between stable releases.
        (FieldType::String { .. }, Source::Counted { count, .. }, _) => (
            "__dynamic_array",
            vec![
                element,
                name,
                format!("{} + 1", Exprs(system).code(count, Use::Assigned).operand()),
            ],
        ),
        (FieldType::Bitmask { .. }, Source::Counted { count, .. }, _) => {
            ("__bitmask", vec![name, text(count)])
        }
        (FieldType::DynSockAddr, Source::Counted { count, .. }, _) => {
            ("__sockaddr", vec![name, text(count)])
        }
        (_, Source::Counted { count, .. }, _) => {
            ("__dynamic_array", vec![element, name, text(count)])
        }
        (FieldType::CpuMask, ..) if system.linux >= Linux::CPUMASK => ("__cpumask", vec![name]),
        (FieldType::CpuMask, ..) => ("__bitmask", vec![name, "nr_cpumask_bits".into()]),
        // `__field` compares its type's values to find its sign, which sparse objects to.
        _ if field.ty.element().is_bitwise() => ("__field_struct", vec![element, name]),
        _ => ("__field", vec![element, name]),
    };
    out.call(kind, &arguments, "");
}

fn member(system: &System, pointer: &Expr, name: &str) -> String {
    Exprs(system).text(
        &Op::Member(name.into()).of([Op::Deref.of([pointer.clone()])]),
        Use::Exact,
    )
}

pub(super) fn assignments(out: &mut Writer, system: &System, class: &Class) {
    let rest = locals(out, system, class);
    if class.zero_padding {
        zero_padding(out, class);
    }
    statements(out, system, rest);
    if !rest.is_empty()
        && class
            .fields
            .iter()
            .any(|field| field.source != Source::Elsewhere)
    {
        out.blank();
    }
    class
        .fields
        .iter()
        .for_each(|field| assign(out, system, field));
    if let Some(filler) = &class.probe.filler {
        run(out, system, filler);
    }
}

/// Declares the locals, with the values that come first anyway. Returns the statements left.
fn locals<'a>(out: &mut Writer, system: &System, class: &'a Class) -> &'a [Stmt] {
    let mut rest = &class.probe.before[..];
    for local in &class.probe.locals {
        let declaration = declare(&local.c_type, &local.name);
        match rest {
            [Stmt::Assign(place, value), after @ ..]
                if place.op == Op::Local(local.name.clone()) =>
            {
                out.assign(&declaration, &Exprs(system).text(value, Use::Assigned));
                rest = after;
            }
            _ => out.line(format!("{declaration};")),
        }
    }
    if !class.probe.locals.is_empty() {
        out.blank();
    }
    rest
}

fn statements(out: &mut Writer, system: &System, stmts: &[Stmt]) {
    let exprs = Exprs(system);
    for stmt in stmts {
        match stmt {
            Stmt::Assign(place, value) => out.assign(
                &exprs.text(place, Use::Exact),
                &exprs.text(value, Use::Assigned),
            ),
            Stmt::Run(expr) => run(out, system, expr),
            Stmt::If(..) => branches(out, system, stmt),
        }
    }
}

fn run(out: &mut Writer, system: &System, expr: &Expr) {
    match &expr.op {
        Op::Raw(code) => out.raw(code, 0),
        Op::Call(_) => out.line(format!("{};", Exprs(system).text(expr, Use::Exact))),
        _ => out.line(format!(
            "(void){};",
            Exprs(system).code(expr, Use::Exact).operand()
        )),
    }
}

fn branches(out: &mut Writer, system: &System, stmt: &Stmt) {
    let mut arms = Vec::new();
    let mut rest = std::slice::from_ref(stmt);
    while let [Stmt::If(condition, then, otherwise)] = rest {
        let keyword = if arms.is_empty() { "if" } else { "else if" };
        arms.push((
            format!("{keyword} ({})", Exprs(system).text(condition, Use::Tested)),
            &then[..],
        ));
        rest = otherwise;
    }
    arms.extend((!rest.is_empty()).then(|| ("else".to_owned(), rest)));
    let is_simple = |body: &[Stmt]| {
        matches!(
            body,
            [Stmt::Assign(..)
                | Stmt::Run(Expr {
                    op: Op::Call(_),
                    ..
                })]
        )
    };
    let braces = !arms.iter().all(|(_, body)| is_simple(body));
    for (index, (head, body)) in arms.iter().enumerate() {
        match (braces, index) {
            (false, _) => out.line(head),
            (true, 0) => out.line(format!("{head} {{")),
            (true, _) => out.line(format!("}} {head} {{")),
        }
        out.indented(|out| statements(out, system, body));
    }
    if braces {
        out.line("}");
    }
}

fn assign(out: &mut Writer, system: &System, field: &Field) {
    let name = &field.name;
    let text = |expr| Exprs(system).text(expr, Use::Assigned);
    let (place, reserved) = (
        format!("__entry->{name}"),
        format!("__get_dynamic_array_len({name})"),
    );
    match (&field.source, &field.ty) {
        (Source::Elsewhere | Source::Declared(_), _) => {}
        (Source::FilledBy(call), _) => run(out, system, call),
        (Source::Value(value), _) => out.assign(&place, &text(value)),
        (Source::Elements(values), ty) => {
            let (from, to) = (ty.element(), Scalar::Int(ty.element().storage()));
            for (index, value) in values.iter().enumerate() {
                let forced = Op::Convert(from.clone(), to.clone()).of([value.clone()]);
                let value = if from.is_bitwise() { &forced } else { value };
                out.assign(
                    &format!("{place}[{index}]"),
                    &Exprs(system).text(value, Use::Assigned),
                );
            }
        }
        (Source::Formatted(format), _) => out.call(
            "__assign_vstr",
            &[
                name.clone(),
                member(system, format, "fmt"),
                member(system, format, "va"),
            ],
            ";",
        ),
        (Source::Whole(mask), FieldType::CpuMask) => {
            let bits = format!("cpumask_bits({})", text(mask));
            match system.linux >= Linux::CPUMASK {
                true => out.call("__assign_cpumask", &[name.clone(), bits], ";"),
                false => out.call(
                    "__assign_bitmask",
                    &[name.clone(), bits, "nr_cpumask_bits".into()],
                    ";",
                ),
            }
        }
        (Source::Whole(from), _) => out.call(
            "memcpy",
            &[place.clone(), text(from), format!("sizeof({place})")],
            ";",
        ),
        (Source::Counted { from, count }, ty) if !ty.is_dynamic() => {
            let size = match ty.element().storage().width {
                Width::W8 => text(count),
                _ => format!(
                    "{} * sizeof(*{place})",
                    Exprs(system).code(count, Use::Assigned).operand()
                ),
            };
            out.call(
                "memcpy_and_pad",
                &[
                    place.clone(),
                    format!("sizeof({place})"),
                    text(from),
                    size,
                    "0".into(),
                ],
                ";",
            );
        }
        (Source::Counted { .. }, FieldType::String { .. })
            if system.linux >= Linux::ONE_ARGUMENT_ASSIGN_STR =>
        {
            out.line(format!("__assign_str({name});"))
        }
        (Source::Counted { from, .. }, FieldType::String { .. }) => {
            out.call(
                "memcpy",
                &[
                    format!("__get_str({name})"),
                    text(from),
                    format!("{reserved} - 1"),
                ],
                ";",
            );
            out.assign(&format!("__get_str({name})[{reserved} - 1]"), "'\\0'");
        }
        // What was reserved, not the source's length, which may have changed since.
        (Source::Counted { from, .. }, _) => out.call(
            "memcpy",
            &[format!("__get_dynamic_array({name})"), text(from), reserved],
            ";",
        ),
    }
}

/// Clears each gap that some target has. The offsets of dynamic fields are set by now, so one
/// `memset` of the whole record would not do.
fn zero_padding(out: &mut Writer, class: &Class) {
    let layouts = Target::ABIS.map(|target| Layout::new(&class.fields, target));
    let member = |field: &Field| {
        format!(
            "{}{}",
            if field.ty.is_dynamic() {
                "__data_loc_"
            } else {
                ""
            },
            field.name
        )
    };
    let mut clear = |start: String, size: String| {
        out.call(
            "memset",
            &[format!("(void *)__entry + {start}"), "0".into(), size],
            ";",
        )
    };
    for (index, pair) in class.fields.windows(2).enumerate() {
        if layouts
            .iter()
            .any(|layout| layout.slots[index + 1].hole > 0)
        {
            let end = format!("offsetofend(typeof(*__entry), {})", member(&pair[0]));
            clear(
                end.clone(),
                format!("offsetof(typeof(*__entry), {}) - {end}", member(&pair[1])),
            );
        }
    }
    if layouts.iter().any(|layout| layout.size > layout.end) {
        // Payloads start in the struct's own tail padding, which moves that padding behind them.
        let end = "offsetof(typeof(*__entry), __data)";
        clear(
            format!("{end} + __data_size"),
            format!("sizeof(*__entry) - {end}"),
        );
    }
}
