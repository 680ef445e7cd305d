// SPDX-License-Identifier: MIT OR Apache-2.0

//! The front end and the generators behind `#[trace_system]` and the `tpgen` command.
//!
//! Data flows one way: [`Definition`] (tokens) → [`check`] → [`model`] → [`layout`] → [`emit`].
//!
//! Kbuild compiles this crate against the kernel's vendored syn, quote and proc-macro2, with
//! rustc 1.85, so it uses nothing else.

mod check;
mod diagnostic;
pub mod emit;
pub mod layout;
mod linux;
pub mod model;
mod syntax;

use proc_macro2::TokenStream;
use quote::quote;

pub use check::{check, Outcome};
pub use diagnostic::{suggest, Diagnostic, Place, Rule};
pub use linux::Linux;
pub use syntax::{Definition, MAX_NESTING};

/// What `#[trace_system]` expands to: the diagnostics, beside all that could be generated.
pub fn expand(arguments: TokenStream, module: TokenStream) -> TokenStream {
    let linux = match std::env::var("TPGEN_LINUX").map(|version| version.parse()) {
        Ok(Ok(linux)) => linux,
        Ok(Err(why)) => {
            let message = format!("TPGEN_LINUX: {why}");
            return quote!(::core::compile_error! { #message });
        }
        Err(_) => Linux::NEWEST,
    };
    let outcome = check(Definition { arguments, module }, linux);
    let diagnostics = outcome.diagnostics.iter().map(Diagnostic::to_rust);
    let module = outcome.system.as_ref().map(emit::rust::module);
    let head = outcome.system.is_some().then_some(&outcome.module_head);
    quote! {
        #(#diagnostics)*
        #head #module
    }
}
