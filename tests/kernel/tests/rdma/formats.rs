// SPDX-License-Identifier: MIT OR Apache-2.0
//! Comparing the `format` files of two captures.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use tp_lab::rdma::SYSTEMS;
use tp_lab::read;

/// The text of each `format` file, by the event's name.
pub fn formats(capture: &Path) -> BTreeMap<String, String> {
    let events = |system| fs::read_dir(capture.join("events").join(system)).unwrap();
    let formats: BTreeMap<_, _> = (SYSTEMS.split(' ').flat_map(events))
        .map(|event| event.unwrap())
        .map(|event| {
            let name = event.file_name().into_string().unwrap();
            (name, read(event.path().join("format")))
        })
        .collect();
    assert_eq!(formats.len(), 47, "{:?}", formats.keys());
    formats
}

/// Each field's type, name, offset, size and signedness. A type may differ in its byte order.
fn fields(format: &str) -> Vec<String> {
    let lines = format.lines().filter(|line| line.starts_with("\tfield:"));
    let fields: Vec<_> = lines.map(|l| l.replace("field:__be", "field:u")).collect();
    assert!(fields.len() > 4, "only the common fields in {format}");
    fields
}

/// One message for each event whose fields differ.
pub fn layout_differences(stock: &Path, other: &Path) -> Vec<String> {
    let (stock, other) = (formats(stock), formats(other));
    assert!(stock.keys().eq(other.keys()), "{:?}", other.keys());
    let mut differences = Vec::new();
    for (event, format) in &stock {
        let (mut ours, mut theirs) = (fields(&other[event]), fields(format));
        if ours != theirs {
            let shared: Vec<_> = ours
                .iter()
                .filter(|f| theirs.contains(f))
                .cloned()
                .collect();
            ours.retain(|field| !shared.contains(field));
            theirs.retain(|field| !shared.contains(field));
            differences.push(format!("{event}: {ours:?}, but stock has {theirs:?}"));
        }
    }
    differences
}
