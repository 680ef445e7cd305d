// A length or an index from the caller runs past a fixed array.

#[tp_macros::trace_system]
pub mod refused {
    #[event]
    fn demo_index(cdb: &[u8; 16], at: usize) { Entry { byte: cdb[at] } } //~ unbounded

    #[event]
    fn demo_off_by_one(cdb: &[u8; 16]) { Entry { byte: cdb[16] } } //~ unbounded

    #[event]
    fn demo_inclusive(cdb: &[u8; 16], len: usize) { Entry { cdb: cdb[..=len] } } //~ unbounded
}

// Accepted:
#[tp_macros::trace_system]
pub mod accepted {
    #[event]
    fn demo_clamped(cdb: &[u8; 16], len: c_int) { Entry { cdb: cdb[..len] } }
    //+ min_t(size_t, (unsigned long)max_t(int, len, 0), 16)
    //+ __get_dynamic_array_len(cdb));
}
