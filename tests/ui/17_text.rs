// The format has a character that breaks the format file.

#[tp_macros::trace_system]
pub mod refused {
    #[event("{id}\n")] //~ text
    fn demo_newline(id: u32) {}

    #[event("\"{id}\"")] //~ text
    fn demo_quote(id: u32) {}

    #[event("{id} µs")] //~ text
    fn demo_micro(id: u32) {}
}

// Accepted:
#[tp_macros::trace_system]
pub mod accepted {
    /// A comment may say "µs", */ or ??/
    #[event("'{id}' us")]
    fn demo_ascii(id: u32) {}
    //+ /* A comment may say "µs", * / or ?? / */
}
