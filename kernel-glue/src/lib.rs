// SPDX-License-Identifier: MIT OR Apache-2.0
//! What the firing side of `#[trace_system]` stands on, and [`trace!`].
//!
//! Only its macros name the `kernel` crate, so cargo can test the rest.

#![no_std]

mod text;

pub use text::TextBuffer;

/// Fires an event, and evaluates no argument while it is off.
///
/// ```ignore
/// trace!(my_gpu::job_failed(job.id(), fmt!("ring {} hung", job.ring())));
/// ```
#[macro_export]
macro_rules! trace {
    ($($event:ident)::+ ($($argument:expr),* $(,)?)) => {
        if $($event)::+::enabled() {
            $($event)::+::fire($($argument),*)
        }
    };
}

/// Whether the tracepoint `$symbol` is on. With jump labels that is one patched instruction.
#[doc(hidden)]
#[macro_export]
macro_rules! is_enabled {
    ($symbol:ident) => {{
        #[cfg(CONFIG_TRACEPOINTS)]
        let enabled = {
            unsafe extern "C" {
                static mut $symbol: ::kernel::bindings::tracepoint;
            }
            // SAFETY: The trace macros define the symbol as a `struct tracepoint`, whose `key` is a
            // static key.
            unsafe {
                ::kernel::jump_label::static_branch_unlikely!(
                    $symbol,
                    ::kernel::bindings::tracepoint,
                    key
                )
            }
        };
        #[cfg(not(CONFIG_TRACEPOINTS))]
        let enabled = false;
        enabled
    }};
}

/// Leads from a view's name to its type in `kernel::bindings`, or to a stand-in.
#[doc(hidden)]
pub trait View {
    /// That type.
    type C;
}

/// An address's bytes, aligned as the C struct that the probe takes them for.
#[doc(hidden)]
#[repr(C, align(8))]
pub struct Aligned<const N: usize>(pub [u8; N]);
