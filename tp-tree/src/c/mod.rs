// SPDX-License-Identifier: MIT OR Apache-2.0
//! What the kernel's C says, as the compiler sees it.

mod hazards;
mod oracle;
mod types;

use std::ops::RangeBounds;

use tp_codegen::model::{ByteOrder, Width};

pub(crate) use oracle::{Answer, Oracle, Question, Reply};
pub(crate) use tp_c::{is_assignment, is_comparison, parser, statements, tokens, Expr, Stmt};
pub(crate) use types::{CType, Kind};

/// The text between two of libclang's offsets. Its own `get_contents` panics unless that is UTF-8.
fn source(file: clang::source::File, range: impl RangeBounds<u32>) -> Option<String> {
    let [start, end] = [range.start_bound(), range.end_bound()].map(|it| it.map(|at| *at as usize));
    let bytes = std::fs::read(file.get_path()).ok()?;
    Some(String::from_utf8_lossy(bytes.get((start, end))?).into())
}

/// For `be32_to_cpu` and its kin: the order, the width, and whether the result is in host order.
pub(crate) fn byte_swap(name: &str) -> Option<(ByteOrder, Width, bool)> {
    let name = match name.trim_start_matches('_') {
        "ntohs" => "be16_to_cpu",
        "ntohl" => "be32_to_cpu",
        "htons" => "cpu_to_be16",
        "htonl" => "cpu_to_be32",
        other => other,
    };
    let to_host = name.strip_suffix("_to_cpu");
    let (order, width) = types::ordered(to_host.or(name.strip_prefix("cpu_to_"))?)?;
    Some((order, width, to_host.is_some()))
}

/// The text of a C string literal. Escapes other than those of a quote and a backslash stay.
pub(crate) fn unquote(literal: &str) -> String {
    let inside = literal
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
        .unwrap_or(literal);
    inside
        .split("\\\\")
        .map(|part| part.replace("\\\"", "\""))
        .collect::<Vec<_>>()
        .join("\\")
}
