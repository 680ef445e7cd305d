// SPDX-License-Identifier: MIT OR Apache-2.0

//! Any bytes as a page of each kind of machine, and as a perf sample.

#![no_main]

use tp_ring::perf::Sample;
use tp_ring::{ByteOrder, Page, PageLayout, WordSize};

fn walk(bytes: &[u8], layout: PageLayout, order: ByteOrder) {
    let Ok(page) = Page::parse(bytes, layout, order) else {
        return;
    };
    let (mut used, mut failed) = (layout.data_offset(), false);
    for item in page.records() {
        assert!(!failed, "an error is the last item");
        match item {
            Ok((_, record)) => {
                assert!(record.bytes().len() >= 4);
                used += 4 + record.bytes().len();
                assert!(used <= bytes.len());
            }
            Err(error) => {
                assert!(error.offset <= bytes.len() as u64);
                failed = true;
            }
        }
    }
    assert!(failed || bytes.len() >= layout.page_size());
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut whole = bytes.to_vec();
    whole.resize(PageLayout::MIN_PAGE_SIZE, 0);
    for order in [ByteOrder::Little, ByteOrder::Big] {
        for word in [WordSize::Bits32, WordSize::Bits64] {
            let layout = PageLayout::new(word, PageLayout::MIN_PAGE_SIZE).unwrap();
            walk(bytes, layout, order);
            walk(&whole, layout, order);
        }
        if let Some((sample_type, sample)) = bytes.split_first_chunk() {
            let _ = Sample::parse(sample, u64::from_le_bytes(*sample_type), order);
        }
    }
});
