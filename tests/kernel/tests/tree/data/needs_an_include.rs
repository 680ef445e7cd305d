// SPDX-License-Identifier: MIT OR Apache-2.0
// It names a typedef, and does not include the header that has it.
#[tp_macros::trace_system]
mod needs {
    #[view]
    type nfsd_serial_t = u32;

    #[event]
    fn needs_event(serial: nfsd_serial_t) {}
}
