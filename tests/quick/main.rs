// SPDX-License-Identifier: MIT OR Apache-2.0
//! The tests of the command and the macro that need only Rust.

mod command;
mod docs;
mod generate;
mod golden;
mod limits;
mod records;
mod support;
mod ui;
