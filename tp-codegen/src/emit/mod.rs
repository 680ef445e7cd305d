// SPDX-License-Identifier: MIT OR Apache-2.0

//! Generators. They read the [`model`](crate::model), and cannot fail.

pub mod c;
pub mod rust;
