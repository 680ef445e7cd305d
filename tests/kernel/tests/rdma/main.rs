// SPDX-License-Identifier: MIT OR Apache-2.0
//! The generated RDMA headers against the kernel's own: in the compiler, and in booted kernels.

mod checkpatch;
mod compile;
mod fixed_inputs;
mod formats;
mod reading;
mod traffic;

/// Runs functions of `$subject` as tests, in a module for each version.
macro_rules! on_each {
    ($($version:ident: $subject:expr),+ => $tests:tt) => {
        $(crate::on_each!(@one $version, $subject, $tests);)+
    };
    (@one $version:ident, $subject:expr, [$($test:ident),+]) => {
        mod $version {
            use super::*;
            $(#[test]
            fn $test() {
                super::$test(&$subject);
            })+
        }
    };
}
use on_each;
