// SPDX-License-Identifier: MIT OR Apache-2.0
//! The kernel's RDMA events, from the stock headers or from generated ones.

mod core;
mod fire;
mod headers;
mod records;
mod traffic;

pub use self::core::Core;
pub use fire::fire_module;
pub use headers::{Header, Headers, HEADERS};
pub use traffic::with_soft_roce;

/// The four trace systems, as arguments for `start_tracing` and `save_capture`.
pub const SYSTEMS: &str = "ib_mad ib_umad rdma_cma rdma_core";
