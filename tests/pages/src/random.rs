// SPDX-License-Identifier: MIT OR Apache-2.0

//! Seeded pages that mix every kind of slot.

use fastrand::Rng;

use crate::Machine;

/// What a reader should find in a page.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Expected {
    /// Each record with its time.
    pub records: Vec<(u64, Vec<u8>)>,
    /// `Some` after lost events, holding their count if the page does.
    pub lost: Option<Option<u64>>,
}

/// A valid page and its contents.
pub fn random_page(machine: Machine, rng: &mut Rng) -> (Vec<u8>, Expected) {
    let mut time = rng.u64(..1 << 50);
    let mut page = machine.page(time);
    let mut expected = Expected::default();

    let spare = rng.usize(16..machine.page_size / 2);
    loop {
        let most = if rng.u8(..8) == 0 { 300 } else { 31 };
        let len = 4 * rng.usize(1..most);
        if page.room() < spare + len + 16 {
            break;
        }
        match rng.u8(..10) {
            0 => {
                let step = rng.u64(..1 << 45);
                page.time_extend(step);
                time += step;
            }
            1 => {
                time += rng.u64(..1 << 45);
                page.time_stamp(time);
            }
            _ => {}
        }
        let delta = rng.u32(1..1 << 27);
        time += u64::from(delta);
        let record: Vec<u8> = (0..len).map(|_| rng.u8(..)).collect();
        match rng.u8(..10) {
            0 => {
                page.discarded(delta, len);
                continue;
            }
            1 => page.long_record(delta, &record),
            _ => page.record(delta, &record),
        };
        expected.records.push((time, record));
    }

    expected.lost = match rng.u8(..4) {
        0 => Some(None),
        1 => Some(Some(rng.u64(1..1 << 31))),
        _ => None,
    };
    let bytes = match expected.lost {
        Some(count) => page.finish_after_loss(count),
        None => page.finish(),
    };
    (bytes, expected)
}
