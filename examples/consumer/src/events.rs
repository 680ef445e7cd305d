// SPDX-License-Identifier: MIT OR Apache-2.0
#[tp_macros::trace_system]
pub mod my_disk {
    /// A request completed.
    #[event("{device} sector={sector} took {micros}us")]
    pub fn my_disk_done(sector: u64, micros: u32, device: &CStr) {}
}
