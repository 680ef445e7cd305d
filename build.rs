// SPDX-License-Identifier: MIT OR Apache-2.0
//! With the `layout-tests` feature, runs bindgen over generated headers for every target, so that
//! `tests/layout` can hold the layout engine to what clang says. Otherwise it does nothing.

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    #[cfg(feature = "layout-tests")]
    bindings::generate();
}

#[cfg(feature = "layout-tests")]
#[path = "tests/layout/bindings.rs"]
mod bindings;
