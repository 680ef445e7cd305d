// SPDX-License-Identifier: MIT OR Apache-2.0
#[test]
fn records_keep_their_layout() {
    tpgen::abi::assert_compatible("src/events.rs", "abi.json");
}
