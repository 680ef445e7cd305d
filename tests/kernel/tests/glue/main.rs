// SPDX-License-Identifier: MIT OR Apache-2.0
//! Firing events from Rust kernel code.

mod builds;
mod call_site;
mod stress;
mod values;
