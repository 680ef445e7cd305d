// A name is a C keyword or a kernel macro, or starts with common_.

#[tp_macros::trace_system]
pub mod refused {
    #[event]
    fn demo_keyword(register: u32) {} //~ reserved_name

    #[event]
    fn demo_macro(value: u32) { Entry { current: value } } //~ reserved_name

    #[event]
    fn demo_common(common_pid: i32) {} //~ reserved_name
}

// Accepted:
#[tp_macros::trace_system]
pub mod accepted {
    #[event]
    fn demo_renamed(entry: u32, head: u32) {}
    //+ __entry->entry = entry_;
}
