// Flags are given as bit numbers, or two variants share a value.

#[tp_macros::trace_system]
pub mod refused {
    #[flags]
    enum Numbers { Read = 1, Write = 2, Exec = 3 } //~ enum_value

    #[flags]
    enum FromZero { Read, Write, Exec } //~ enum_value

    enum Twice { Idle = 1, Busy = 1 } //~ enum_value

    #[event]
    fn demo_uses_them(a: Numbers, b: FromZero, c: Twice) {}
}

// Accepted:
#[tp_macros::trace_system]
pub mod accepted {
    #[flags]
    enum Masks { Read = 1 << 0, Write = 1 << 1, Exec = 1 << 2 }

    #[event]
    fn demo_masks(access: Masks) {}
    //+ ACCEPTED_MASKS_EXEC = 0x4,
}
