// SPDX-License-Identifier: MIT OR Apache-2.0

//! The shape of the C for small bodies. `tests/meaning` judges what it computes.

use crate::emit::c::{header, Origin};
use crate::{check, Definition, Linux};

const VIEWS: &str = r#"
    #[view] struct item { v: u32, name: [c_char; 16] }
    #[view] struct holder {
        next: Option<&item>, at: usize, len: u8, bytes: [u8; 8], name: [c_char; 16],
    }
    /// # Safety
    /// None sleeps.
    unsafe extern "C" {
        #[prototype] safe fn next_id() -> u32;
        #[prototype] safe fn pair(a: u32, b: u32) -> u32;
        #[prototype] safe fn name_of(id: u32) -> &CStr;
        #[prototype] safe fn poke();
        safe fn some_macro(a: u32) -> u32;
    }"#;

/// The event's C, with all white space as single spaces.
#[track_caller]
fn c_of(attribute: &str, body: &str) -> String {
    c_of_with(attribute, "o: &holder, x: u32", body)
}

#[track_caller]
fn c_of_with(attribute: &str, params: &str, body: &str) -> String {
    let text = format!(
        "#[trace_system] mod demo {{ {VIEWS} {attribute} fn demo_e({params}) \
         {{ {body} }} }}"
    );
    let definition = Definition::find_all(text.parse().unwrap()).remove(0);
    let outcome = check(definition, Linux::NEWEST);
    assert!(outcome.diagnostics.is_empty(), "{:?}", outcome.diagnostics);
    let c = header(&outcome.system.unwrap(), &Origin::default());
    let event = &c[c.find("TP_ARGS").unwrap()..c.find("TP_printk").unwrap()];
    event.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_gives(body: &str, wanted: &str) {
    let c = c_of("#[event]", body);
    assert!(c.contains(wanted), "{wanted}\nis not in\n{c}");
}

#[test]
fn a_value_with_one_use_needs_no_variable() {
    assert_gives(
        "Entry { a: pair(x + 1, { let t = o.len; t as u32 }) }",
        "TP_fast_assign( __entry->a = pair(x + 1, (u32)o->len); )",
    );
}

#[test]
fn a_literal_keeps_its_type_for_a_helper_that_may_be_a_macro() {
    assert_gives("Entry { a: some_macro(8) }", "some_macro(8U)");
    assert_gives("Entry { a: pair(x, 8) }", "pair(x, 8)");
}

#[test]
fn a_pointer_is_cast_to_its_field_s_c_type_only_if_it_has_another() {
    for (spelling, value) in [
        ("struct item *", "(struct item *)p"),
        ("const struct holder *", "p"),
    ] {
        let field = format!("#[c_type({spelling:?})] a: p");
        let c = c_of_with(
            "#[event]",
            "p: &mut holder",
            &format!("Entry {{ {field} }}"),
        );
        assert!(c.contains(&format!("__entry->a = {value};")), "{c}");
    }
}

#[test]
fn what_c_could_reorder_gets_a_variable() {
    for (value, c) in [
        (
            "pair(next_id(), next_id())",
            "u32 val = next_id(); __entry->a = pair(val, next_id());",
        ),
        (
            "o.len as u32 + next_id()",
            "u32 val = o->len; __entry->a = val + next_id();",
        ),
        (
            "next_id() + o.len as u32",
            "u32 val = next_id(); __entry->a = val + (u32)o->len;",
        ),
        (
            "some_macro(next_id())",
            "u32 val = next_id(); __entry->a = some_macro(val);",
        ),
    ] {
        assert_gives(&format!("Entry {{ a: {value} }}"), c);
    }
}

#[test]
fn a_default_is_computed_whether_or_not_it_is_taken() {
    assert_gives(
        "Entry { a: o.next.map_or(next_id(), |p| p.v) }",
        "u32 val = next_id(); __entry->a = p ? p->v : val;",
    );
}

#[test]
fn what_is_checked_is_loaded_once() {
    assert_gives(
        "Entry { a: o.next.map_or(0, |p| p.v) }",
        "*p = READ_ONCE(o->next); __entry->a = p ? p->v : 0;",
    );
    assert_gives(
        "Entry { a: o.bytes.get(o.at).unwrap_or(7) }",
        "= o->at; OPTIMIZER_HIDE_VAR(index); __entry->a = index < 8 ? o->bytes[index] : 7;",
    );
}

#[test]
fn unused_values_go_and_their_calls_stay() {
    assert_gives(
        "let a = o.len; let b = if x > 1 { next_id() } else { 0 }; Entry { x }",
        "TP_fast_assign( if (x > 1) (void)!next_id(); __entry->x = x; )",
    );
}

#[test]
fn compact_does_not_reorder_calls() {
    let text = "Entry { a: next_id() as u8, b: next_id() as u64 }";
    let c = c_of("#[event(compact)]", text);
    assert!(
        c.contains("__entry->a = next_id(); __entry->b = next_id();"),
        "{c}"
    );
}

#[test]
fn an_array_is_copied_only_if_something_could_change_it() {
    assert_gives(
        "let a = o.bytes; Entry { a }",
        "TP_fast_assign( memcpy(__entry->a, o->bytes,",
    );
    assert_gives(
        "let a = o.bytes; poke(); Entry { a }",
        "u8 a[8]; memcpy(a, o->bytes, sizeof(a)); poke();",
    );
}

#[test]
fn a_field_is_sized_by_what_may_run_twice() {
    for (body, declaration) in [
        (
            "Entry { s: o.name.as_cstr() }",
            "__string_len(s, o->name, strnlen(o->name, 16))",
        ),
        (
            "Entry { s: name_of(x) }",
            "__dynamic_array(char, s, min_t(size_t, strlen(name_of(x)), 256) + 1)",
        ),
        (
            "Entry { s: name_of(next_id()) }",
            "__dynamic_array(char, s, 256 + 1)",
        ),
        (
            "poke(); Entry { s: o.name.as_cstr() }",
            "__dynamic_array(char, s, 16 + 1)",
        ),
        (
            "poke(); Entry { s: &o.bytes[..x] }",
            "__dynamic_array(u8, s, min_t(size_t, (unsigned long)x, 8))",
        ),
    ] {
        assert_gives(body, declaration);
    }
}

#[test]
fn a_condition_has_variables_of_its_own() {
    let c = c_of(
        "#[event] #[when(o.next.map_or(false, |p| p.v > x))]",
        "Entry { x }",
    );
    let wanted = "TP_CONDITION(({ const struct item *p = READ_ONCE(o->next); p && p->v > x; }))";
    assert!(c.contains(wanted), "{c}");
}

#[test]
fn the_c_grows_in_step_with_the_body() {
    let size = |lets| {
        let chain = "let a = a.min(a + x) * a;".repeat(lets);
        c_of(
            "#[event]",
            &format!("let a = x; {chain} Entry {{ a, s: &o.bytes[..a] }}"),
        )
        .len()
    };
    assert!(size(400) < 11 * size(40) + 1000);
}

#[test]
fn an_array_that_is_read_twice_or_before_a_read_once_is_copied() {
    assert_gives(
        "let t = o.bytes; Entry { a: t[0] }",
        "__entry->a = o->bytes[0];",
    );
    for rest in [
        "Entry { a: if t[0] < 5 { t[0] } else { 0 } }",
        "let n = read_once(o.len); Entry { n, a: t[0] }",
    ] {
        assert_gives(&format!("let t = o.bytes; {rest}"), "memcpy(t, o->bytes,");
    }
}
