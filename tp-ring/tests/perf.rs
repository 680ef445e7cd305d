// SPDX-License-Identifier: MIT OR Apache-2.0

//! Finding the record in a perf sample.

use tp_pages::Machine;
use tp_ring::perf::{Sample, SampleError};
use tp_ring::ByteOrder;

/// IP, TIME, CALLCHAIN, CPU and RAW.
const SAMPLE_TYPE: u64 = 1 | 1 << 2 | 1 << 5 | 1 << 7 | 1 << 10;

fn sample(machine: Machine, depth: u64) -> Vec<u8> {
    let header = [(9, 4), (0, 2), (72, 2)];
    let fixed = [(0xffff, 8), (1234, 8), (3, 4), (0, 4)];
    let rest = [(depth, 8), (1, 8), (2, 8), (12, 4)];
    let parts = header.into_iter().chain(fixed).chain(rest);
    let mut bytes: Vec<_> = parts.flat_map(|(v, size)| machine.int(v, size)).collect();
    bytes.extend(machine.record(300, 1, &[7; 4]));
    bytes
}

#[test]
fn the_record_follows_the_parts_that_were_asked_for() {
    for (machine, order) in Machine::all().zip([ByteOrder::Little, ByteOrder::Big]) {
        let bytes = sample(machine, 2);
        let sample = Sample::parse(&bytes, SAMPLE_TYPE, order).unwrap();
        assert_eq!((sample.time, sample.cpu), (Some(1234), Some(3)));
        assert_eq!(sample.record.bytes(), machine.record(300, 1, &[7; 4]));
    }
}

#[test]
fn a_bad_sample_is_refused() {
    let parse = |bytes: &[u8], kind| Sample::parse(bytes, kind, ByteOrder::Little).unwrap_err();
    let mut bytes = sample(Machine::X86_64, 2);
    for len in 0..bytes.len() {
        assert_eq!(parse(&bytes[..len], SAMPLE_TYPE), SampleError::Truncated(0));
    }
    assert_eq!(parse(&bytes, 1), SampleError::NoRawData);
    assert_eq!(
        parse(&bytes, SAMPLE_TYPE | 1 << 4),
        SampleError::HasCounterValues
    );
    bytes[56] = 13;
    assert_eq!(parse(&bytes, SAMPLE_TYPE), SampleError::Truncated(56));
    bytes[0] = 2;
    assert_eq!(parse(&bytes, SAMPLE_TYPE), SampleError::NotASample(2));
    let deep = sample(Machine::X86_64, u64::MAX);
    assert_eq!(parse(&deep, SAMPLE_TYPE), SampleError::Truncated(32));
}
