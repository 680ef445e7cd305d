// SPDX-License-Identifier: GPL-2.0
// The type in its prototype exists only with CONFIG_TRACEPOINTS.
#[tp_macros::trace_system]
mod needs {
    const _: () = unsafe { c!("#ifdef CONFIG_TRACEPOINTS\n#define serial_t u32\n#endif") };

    #[view]
    type serial_t = u32;

    #[event]
    fn needs_event(serial: serial_t) {}
}
