// One branch leaves a field with old buffer contents.

#[tp_macros::trace_system]
pub mod refused {
    #[event]
    fn demo_if(len: u32) { Entry { len: if len > 0 { len } } } //~ unassigned

    #[event]
    fn demo_match(len: u32) { Entry { len: match len { 0 => 1 } } } //~ unassigned

    #[event]
    fn demo_later(len: u32) {
        let kept: u32; //~ unassigned
        Entry { kept }
    }

    #[event]
    fn demo_unfilled(len: u32) { Entry { len: filled::<u32>() } } //~ unassigned
}

// Accepted:
#[tp_macros::trace_system]
pub mod accepted {
    #[event]
    fn demo_total(len: u32) { Entry { len: if len > 0 { len } else { 1 } } }
}
