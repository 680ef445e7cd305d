// SPDX-License-Identifier: MIT OR Apache-2.0
//! The samples in a file that `perf record` wrote.

use std::path::Path;

use tp_ring::perf::{Sample, SampleError};
use tp_ring::ByteOrder;

use crate::host::or_panic;

/// The raw record of each sample, from a `perf.data` of an x86_64 guest.
pub fn perf_records(path: &Path) -> Vec<Vec<u8>> {
    let file = or_panic(std::fs::read(path), path);
    let number = |at: usize, size: usize| {
        ByteOrder::Little
            .unsigned(&file[at..at + size])
            .expect("a size") as usize
    };
    assert!(file.starts_with(b"PERFILE2"));
    let (sample_type, data, data_size) =
        (number(number(24, 8) + 24, 8), number(40, 8), number(48, 8));
    let (mut records, mut at) = (Vec::new(), data);
    while at < data + data_size {
        match Sample::parse(&file[at..], sample_type as u64, ByteOrder::Little) {
            Ok(sample) => records.push(sample.record.bytes().to_vec()),
            Err(SampleError::NotASample(_)) => {}
            Err(fault) => panic!("{path:?} at {at}: {fault}"),
        }
        at += number(at + 6, 2);
    }
    records
}
