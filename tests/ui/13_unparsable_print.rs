// A call, a builtin or sizeof lands in the print format, and trace-cmd gives up.

#[tp_macros::trace_system]
pub mod refused {
    /// # Safety
    /// It only counts bits.
    unsafe extern "C" { safe fn hweight32(bits: u32) -> u32; }

    #[event("{}", hweight32(mask))] //~ outside_record
    fn demo_call(mask: u32) {}

    #[event("{}", mask.min(8))] //~ format
    fn demo_builtin(mask: u32) {}
}

// Accepted:
#[tp_macros::trace_system]
pub mod accepted {
    /// # Safety
    /// It only counts bits.
    unsafe extern "C" { safe fn hweight32(bits: u32) -> u32; }

    #[event("{bits} {port} {}", words.len())]
    fn demo_plain(mask: u32, port: Be16, #[max(4)] words: &[u32]) {
        Entry { bits: hweight32(mask), port, words }
    }
    //- be16_to_cpu(__entry
    //- sizeof
}
