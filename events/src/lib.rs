// SPDX-License-Identifier: GPL-2.0-only

//! The tracepoints of the Linux RDMA core: a module of record types for each trace system.

#![no_std]

macro_rules! systems {
    ($($system:ident),*) => {
        /// The definitions that `@rdma` stands for: each file's name and text.
        pub const RDMA: &[(&str, &str)] = &[$(
            (concat!(stringify!($system), ".rs"), include_str!(concat!("rdma/", stringify!($system), ".rs")))
        ),*];

        $(
            #[cfg(feature = "records")]
            pub use rdma::$system::$system;
        )*
    };
}

systems!(ib_mad, ib_umad, rdma_cma, rdma_core);

#[cfg(feature = "records")]
#[allow(clippy::module_inception)]
mod rdma {
    pub mod ib_mad;
    pub mod ib_umad;
    pub mod rdma_cma;
    pub mod rdma_core;
}
