// A helper that may sleep or lock runs in the probe.

#[tp_macros::trace_system]
pub mod refused {
    unsafe extern "C" {
        safe fn unvouched(id: u32) -> u32; //~ unsafe
        /// # Safety
        /// It only counts bits.
        fn hweight32(bits: u32) -> u32;
    }

    #[event]
    fn demo_undeclared(id: u32) { Entry { id: query_device(id) } } //~ unknown_name

    #[event]
    fn demo_outside_unsafe(id: u32) { Entry { id: hweight32(id) } } //~ unsafe
}

// Accepted:
#[tp_macros::trace_system]
pub mod accepted {
    /// # Safety
    /// It only counts bits.
    unsafe extern "C" { fn hweight32(bits: u32) -> u32; }

    #[event]
    fn demo_vouched(id: u32) { Entry { id: unsafe { hweight32(id) } } }
    //+ __entry->id = hweight32(id);
}
