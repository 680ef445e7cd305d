// SPDX-License-Identifier: GPL-2.0

//! The Rust half of the stress test.

mod rust_driver;

/// Fires one record, whose payload follows from `seq`.
#[no_mangle]
pub extern "C" fn stress_fire(seq: u32) {
    let payload = [seq as u8; 300];
    rust_driver::example_gpu::example_fw_message(seq, &payload[..seq as usize % 300]);
}
