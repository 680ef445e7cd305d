// Two events share a name, in one system or in two.

#[tp_macros::trace_system]
pub mod refused {
    #[event]
    fn demo_twice(id: u32) {}

    #[class]
    #[events(demo_twice)] //~ duplicate_name
    fn demo_class(id: u32) {}
}

#[tp_macros::trace_system]
pub mod other {
    #[event]
    fn demo_twice(id: u32) {} //~ duplicate_name
}

// Accepted:
#[tp_macros::trace_system]
pub mod accepted {
    #[event]
    #[before("6.16")]
    fn demo_twice(id: u32) {}

    #[event]
    #[since("6.16")]
    fn demo_twice(id: u64) {}
}
