// SPDX-License-Identifier: MIT OR Apache-2.0

//! The page walker beside libtraceevent's kbuffer, on the same random pages.

use std::ffi::{c_int, c_void};

use tp_pages::{random_page, Expected, Machine};

mod support;

#[link(name = "traceevent")]
extern "C" {
    fn kbuffer_alloc(long_size: c_int, endian: c_int) -> *mut c_void;
    fn kbuffer_free(kbuffer: *mut c_void);
    fn kbuffer_load_subbuffer(kbuffer: *mut c_void, page: *const u8) -> c_int;
    fn kbuffer_missed_events(kbuffer: *mut c_void) -> c_int;
    fn kbuffer_read_event(kbuffer: *mut c_void, time: *mut u64) -> *const u8;
    fn kbuffer_next_event(kbuffer: *mut c_void, time: *mut u64) -> *const u8;
    fn kbuffer_event_size(kbuffer: *mut c_void) -> c_int;
}

fn read_with_kbuffer(machine: Machine, page: &[u8]) -> Expected {
    let mut found = Expected::default();
    // SAFETY: `page` is a whole, valid page of this machine that outlives `kbuffer`, so every
    // record that kbuffer points to lies inside it. `kbuffer` is checked, and freed once.
    unsafe {
        let kbuffer = kbuffer_alloc((machine.word == 8).into(), (!machine.big_endian).into());
        assert!(!kbuffer.is_null());
        assert_eq!(kbuffer_load_subbuffer(kbuffer, page.as_ptr()), 0);
        found.lost = match kbuffer_missed_events(kbuffer) {
            0 => None,
            count => Some(u64::try_from(count).ok()),
        };
        let mut time = 0;
        let mut record = kbuffer_read_event(kbuffer, &mut time);
        while !record.is_null() {
            let bytes = std::slice::from_raw_parts(record, kbuffer_event_size(kbuffer) as usize);
            found.records.push((time, bytes.to_vec()));
            record = kbuffer_next_event(kbuffer, &mut time);
        }
        kbuffer_free(kbuffer);
    }
    found
}

#[test]
fn both_find_the_same_records_times_and_losses() {
    let mut rng = fastrand::Rng::with_seed(3);
    let (mut records, mut losses) = (0, 0);
    for machine in Machine::all() {
        for round in 0..200 {
            // kbuffer tells of a loss only while it stands at the start of the data, and it
            // moves on at once if the first slot is not a record.
            let (page, _) = random_page(machine, &mut rng);
            let mut ours = support::read_page(machine, &page);
            let theirs = read_with_kbuffer(machine, &page);
            let first = page[8 + machine.word..][0];
            let kind = if machine.big_endian {
                first >> 3
            } else {
                first & 31
            };
            if kind > 28 {
                ours.lost = None;
            }
            assert_eq!(ours, theirs, "{machine:?}, round {round}");
            records += ours.records.len();
            losses += usize::from(ours.lost.is_some());
        }
    }
    assert!(records > 50_000 && losses > 400, "{records}, {losses}");
}
