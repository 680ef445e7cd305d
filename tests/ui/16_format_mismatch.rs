// The format and its arguments disagree.

#[tp_macros::trace_system]
pub mod refused {
    #[event("{id} {}")] //~ format
    fn demo_few(id: u32) {}

    #[event("{id}", id + 1)] //~ format
    fn demo_many(id: u32) {}

    #[event("{name:x}")] //~ format
    fn demo_kind(name: &CStr) {}
}

// Accepted:
#[tp_macros::trace_system]
pub mod accepted {
    #[event("{used}% of {total} %n %s")]
    fn demo_percent(used: u8, total: u64) {}
    //+ TP_printk("%u%% of %llu%s",
}
