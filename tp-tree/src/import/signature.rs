// SPDX-License-Identifier: MIT OR Apache-2.0
//! A tracepoint's parameters, with the prototype that they have in C.

use tp_codegen::ir::Space;
use tp_codegen::model::Type;

use crate::c::tokens::{spell, Token};
use crate::c::{CType, Kind};
use crate::handwritten::{Handwritten, Param, Tracepoint};
use crate::lowering::param_type;
use crate::rust::{identifier, Items};

pub(super) fn param(
    (header, tracepoint): (&Handwritten, &Tracepoint),
    param: &Param,
    is_nullable: bool,
    items: &mut Items,
) -> String {
    let declaration = &param.declaration;
    let mut written: Vec<Token> = declaration.clone();
    let at = declaration.iter().rposition(|token| token.is(&param.name));
    at.map(|at| written.remove(at));
    let in_c = header
        .facts
        .of(tracepoint, &param.name)
        .map(|answer| &answer.ty);
    let ty = param_type(header, tracepoint, &param.name);
    let is_annotated = written
        .iter()
        .any(|token| token.is("volatile") || Space::NAMES.contains(&&*token.text));
    let spelling = match written.iter().position(|token| token.is("[")) {
        _ if written.iter().any(|token| token.is("(")) => format!("typeof({})", spell(&written)),
        Some(bracket) => format!("{} *", spell(&written[..bracket])),
        None => spell(&written),
    };
    let is_exact = ty.is_some() && in_c.is_some_and(is_spelled_alike) && !is_annotated;
    let perf = param.perf.iter().map(|role| format!("#[perf({role})] "));
    let c_type = (!is_exact).then(|| format!("#[c_type(\"{spelling}\")] "));
    let ty = match ty {
        Some(ty @ Type::Ref { .. }) if is_nullable => items.named(&Type::Option(ty.into())),
        Some(ty) => items.named(&ty),
        // Only raw C can use it.
        None => "u64".into(),
    };
    format!(
        "{}{}: {ty}",
        String::from_iter(perf.chain(c_type)),
        identifier(&param.name)
    )
}

/// Whether the C that a definition's type gives is this type again.
fn is_spelled_alike(ty: &CType) -> bool {
    match (&ty.kind, ty.pointee().map(|target| (target, &target.kind))) {
        (Kind::Array(..), _) => false,
        (_, None) => true,
        _ if ty.typedef.is_some() => false,
        (_, Some((target, _))) if target.is_char() => target.is_const,
        (_, Some((target, Kind::Record { tag, .. }))) => tag.is_some() != target.typedef.is_some(),
        (_, Some((target, kind))) => {
            *kind == Kind::Void
                || matches!(
                    kind,
                    Kind::Int(_) | Kind::Bool | Kind::Ordered(..) | Kind::Bitwise(_)
                ) && target.size > 0
        }
    }
}
