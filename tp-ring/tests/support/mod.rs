// SPDX-License-Identifier: MIT OR Apache-2.0

//! Reads a page into the form in which `tp-pages` describes one.

use tp_pages::{Expected, Machine};
use tp_ring::{ByteOrder, Lost, Page, PageLayout};

pub fn order(machine: Machine) -> ByteOrder {
    if machine.big_endian {
        ByteOrder::Big
    } else {
        ByteOrder::Little
    }
}

pub fn read_page(machine: Machine, bytes: &[u8]) -> Expected {
    let layout = PageLayout::parse(machine.header_page().as_bytes()).unwrap();
    let page = Page::parse(bytes, layout, order(machine)).unwrap();
    let records = page.records().map(Result::unwrap);
    Expected {
        records: records.map(|(t, r)| (t, r.bytes().to_vec())).collect(),
        lost: page.lost().map(|lost| match lost {
            Lost::Count(count) => Some(count),
            Lost::Unknown => None,
        }),
    }
}
