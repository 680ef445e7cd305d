// A field is recorded but never printed.

#[tp_macros::trace_system]
pub mod refused {
    #[event("{id}")]
    fn demo_forgot(id: u32, len: u32) {} //~ unprinted_field
}

// Accepted:
#[tp_macros::trace_system]
pub mod accepted {
    #[event("{id}")]
    fn demo_for_filters(id: u32, #[allow(unprinted_field)] len: u32) {}
}
