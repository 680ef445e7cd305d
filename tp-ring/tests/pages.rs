// SPDX-License-Identifier: MIT OR Apache-2.0

//! The page walker, on every kind of slot and every way to break one.

use tp_pages::{random_page, Expected, Machine};
use tp_ring::{Lost, Page, PageFault, PageLayout};

mod support;
use support::{order, read_page};

const X86: Machine = Machine::X86_64;

fn layout(machine: Machine) -> PageLayout {
    PageLayout::parse(machine.header_page().as_bytes()).unwrap()
}

/// The times of the records, and the fault that ended the walk.
fn walk(machine: Machine, bytes: &[u8]) -> (Vec<u64>, Option<(u64, PageFault)>) {
    let (mut times, mut fault) = (Vec::new(), None);
    match Page::parse(bytes, layout(machine), order(machine)) {
        Err(error) => fault = Some(error),
        Ok(page) => page.records().for_each(|item| {
            assert_eq!(fault, None, "an error is the last item");
            match item {
                Ok((time, _)) => times.push(time),
                Err(error) => fault = Some(error),
            }
        }),
    }
    (times, fault.map(|error| (error.offset, error.fault)))
}

#[test]
fn random_pages_read_back_on_every_machine() {
    let mut rng = fastrand::Rng::with_seed(1);
    for machine in Machine::all() {
        for _ in 0..40 {
            let (bytes, expected): (_, Expected) = random_page(machine, &mut rng);
            assert_eq!(read_page(machine, &bytes), expected, "{machine:?}");
        }
    }
}

#[test]
fn padding_without_a_delta_ends_the_page() {
    let mut page = X86.page(100);
    page.record(1, &[1; 8]).slot(29, 0).record(1, &[2; 8]);
    assert_eq!(walk(X86, &page.finish()), (vec![101], None));
}

#[test]
fn a_page_can_be_full_to_its_last_byte() {
    let mut page = X86.page(0);
    page.record(1, &[1; 4072]);
    assert_eq!(page.room(), 0);
    assert_eq!(walk(X86, &page.finish()), (vec![1], None));
}

#[test]
fn a_time_stamp_takes_its_top_bits_from_the_time_before() {
    let tai = 3 << 59;
    let wrapped = (4 << 59) + 2;
    let mut page = X86.page(tai + 10);
    page.time_stamp(tai + 50).record(0, &[0; 8]);
    page.time_stamp(wrapped).record(0, &[0; 8]);
    assert_eq!(walk(X86, &page.finish()).0, [tai + 50, wrapped]);
}

#[test]
fn the_lost_flag_need_not_be_sign_extended() {
    let mut bytes = X86.page(0).record(0, &[0; 8]).finish_after_loss(Some(7));
    bytes[12..16].fill(0);
    let page = Page::parse(&bytes, layout(X86), order(X86)).unwrap();
    assert_eq!(page.lost(), Some(Lost::Count(7)));
}

#[test]
fn a_32_bit_kernel_may_start_its_records_at_16() {
    let machine = Machine { word: 4, ..X86 };
    let header = machine.header_page();
    let header = header.replace("offset:12;\tsize:4084", "offset:16;\tsize:4080");
    let layout = PageLayout::parse(header.as_bytes()).unwrap();
    let mut bytes = machine.page(5).long_record(1, &[9; 8]).finish();
    bytes.splice(12..12, [0xee; 4]);
    let page = Page::parse(&bytes, layout, order(machine)).unwrap();
    let (time, record) = page.records().next().unwrap().unwrap();
    assert_eq!((time, record.bytes()), (6, &[9; 8][..]));
}

#[test]
fn a_bad_slot_is_reported_after_the_records_before_it() {
    let cases = [
        (0, 0, PageFault::BadLength(0)),
        (0, 4, PageFault::BadLength(4)),
        (0, 13, PageFault::BadLength(13)),
        (0, 0xffff_fffc, PageFault::Overrun),
        (29, 0, PageFault::BadLength(0)),
        (29, 4000, PageFault::Overrun),
        (28, 0, PageFault::Overrun),
    ];
    for machine in Machine::all() {
        for (kind, word, fault) in cases {
            let mut page = machine.page(0);
            page.record(1, &[0; 8]).slot(kind, 1).word(word);
            let offset = 8 + machine.word as u64 + 12;
            let expected = (vec![1], Some((offset, fault)));
            assert_eq!(walk(machine, &page.finish()), expected);
        }
    }
}

#[test]
fn a_commit_word_must_fit_the_page() {
    for commit in [4081, 1 << 32, 1 << 30, 3 << 30 | 4076, u64::MAX] {
        let mut bytes = X86.page(0).finish();
        bytes[8..16].copy_from_slice(&u64::to_le_bytes(commit));
        let fault = Some((8, PageFault::BadCommit(commit)));
        assert_eq!(walk(X86, &bytes), (vec![], fault));
    }
}

#[test]
fn a_page_cut_anywhere_gives_its_whole_records_and_says_where_it_ends() {
    let mut page = X86.page(0);
    page.record(1, &[0; 8]).time_extend(1).record(1, &[0; 200]);
    let bytes = page.finish();
    for len in 0..bytes.len() {
        let whole = [(28, 1), (244, 3)]
            .into_iter()
            .filter(|&(end, _)| end <= len);
        let times = whole.map(|(_, time)| time).collect();
        let fault = Some((len as u64, PageFault::Truncated));
        assert_eq!(walk(X86, &bytes[..len]), (times, fault));
    }
}

#[test]
fn damage_is_reported_inside_the_page() {
    let mut rng = fastrand::Rng::with_seed(2);
    let mut faults = 0;
    for machine in Machine::all().take(4) {
        let (clean, _) = random_page(machine, &mut rng);
        for _ in 0..500 {
            let mut bytes = clean.clone();
            (0..20).for_each(|_| bytes[rng.usize(..2048)] = rng.u8(..));
            if let (_, Some((offset, _))) = walk(machine, &bytes) {
                assert!(offset < 4096);
                faults += 1;
            }
        }
    }
    assert!(faults > 100, "only {faults} damaged pages were noticed");
}
