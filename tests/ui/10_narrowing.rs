// A 64-bit value goes into a narrower type, or into a long, which has 32 bits on some kernels.

#[tp_macros::trace_system]
pub mod refused {
    #[event]
    fn demo_narrow(offset: u64) {
        let low: u32 = offset; //~ type
        Entry { low }
    }

    #[event]
    fn demo_long(offset: u64, base: c_ulong) { Entry { end: base + offset } } //~ type

    #[event]
    fn demo_constant(base: c_ulong) { Entry { end: base + 0x1_0000_0000 } } //~ type
}

// Accepted:
#[tp_macros::trace_system]
pub mod accepted {
    #[event]
    fn demo_cast(offset: u64) { Entry { low: offset as u32, offset } }
    //+ __field(u32, low)
    //+ __field(u64, offset)
}
