// SPDX-License-Identifier: MIT OR Apache-2.0

//! Any bytes as a `format` or `header_page` file, and then as a record of that format.

#![no_main]

use tp_ring::{ByteOrder, EventFormat, Page, PageLayout, RawRecord, WordSize};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    match PageLayout::parse(file) {
        Ok(layout) => {
            assert!(layout.data_offset() < layout.page_size());
            let _ = Page::parse(file, layout, ByteOrder::Big);
        }
        Err(error) => assert!(error.offset <= file.len()),
    }

    let format = match EventFormat::parse(file) {
        Ok(format) => format,
        Err(error) => return assert!(error.offset <= file.len()),
    };
    assert!(format.common_size() <= PageLayout::MAX_PAGE_SIZE);
    // The print format is the one part that can hold any bytes.
    let bytes = format.print_format.as_bytes();
    for field in format.common_fields.iter().chain(&format.fields) {
        assert_ne!(field.name, "");
        let _ = field.element_size(WordSize::Bits32);
        for order in [ByteOrder::Little, ByteOrder::Big] {
            if let Some(record) = RawRecord::new(bytes, order) {
                let _ = (field.bytes(record), field.integer(record));
            }
        }
    }
});
