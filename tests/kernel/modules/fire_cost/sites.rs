// SPDX-License-Identifier: GPL-2.0

//! Call sites of generated events, and of the same events through the kernel's `declare_trace!`.

#![allow(missing_docs, clippy::macro_metavars_in_unsafe)]

// A copy of the kernel's file, which makes the macro look for `bindings` in this crate.
#[allow(unreachable_pub)]
mod kernel_tracepoint;
mod rust_driver;

use kernel::{jump_label, macros, prelude::*};
use kernel_glue::trace;
use rust_driver::example_gpu::{self, Access, JobState};

mod bindings {
    pub(crate) use kernel::bindings::tracepoint;

    #[allow(improper_ctypes)]
    unsafe extern "C" {
        pub(crate) static mut __tracepoint_hand_job_state: tracepoint;
        pub(crate) static mut __tracepoint_hand_map: tracepoint;
        pub(crate) static mut __tracepoint_hand_fw_message: tracepoint;
        pub(crate) fn rust_do_trace_hand_job_state(id: u64, state: u8);
        pub(crate) fn rust_do_trace_hand_map(va: u64, access: u32, label: *const u8);
        pub(crate) fn rust_do_trace_hand_fw_message(seq: u32, payload: *const u8, len: usize);
    }
}

#[allow(clippy::missing_safety_doc)]
mod by_hand {
    crate::kernel_tracepoint::declare_trace! {
        pub(crate) unsafe fn hand_job_state(id: u64, state: u8);
        pub(crate) unsafe fn hand_map(va: u64, access: u32, label: *const u8);
        pub(crate) unsafe fn hand_fw_message(seq: u32, payload: *const u8, len: usize);
    }
}

#[tp_macros::trace_system]
mod formatted {
    #[event]
    pub fn formatted_message(message: fmt::Arguments) {}
}

const LABEL: &CStr = c"ring-buffer-0";
const PAYLOAD: &[u8] = &[7; 64];

macro_rules! sites {
    ($value:ident: $($name:ident => $body:expr;)*) => {$(
        #[no_mangle]
        #[allow(clippy::undocumented_unsafe_blocks, unused_variables)]
        pub extern "C" fn $name($value: u32) {
            $body
        }
    )*};
}

// SAFETY of each block: its pointers are to the constants above.
sites! {
    value:
    site_plain => example_gpu::example_job_state(value.into(), JobState::Done);
    site_lazy => trace!(example_gpu::example_map(kernel::cpu::nr_cpu_ids().into(), Access::Read, LABEL));
    site_formatted => trace!(formatted::formatted_message(fmt!("value {}", { value })));
    tpgen_job_state => example_gpu::example_job_state(value.into(), JobState::Running);
    hand_job_state => unsafe { by_hand::hand_job_state(value.into(), 1) };
    tpgen_map => example_gpu::example_map(value.into(), Access::Read | Access::Write, LABEL);
    hand_map => unsafe { by_hand::hand_map(value.into(), 3, LABEL.as_char_ptr()) };
    tpgen_fw_message => example_gpu::example_fw_message(value, PAYLOAD);
    hand_fw_message => unsafe { by_hand::hand_fw_message(value, PAYLOAD.as_ptr(), PAYLOAD.len()) };
}
