// SPDX-License-Identifier: MIT OR Apache-2.0
//! Prints the slow requests in a tracefs, live or saved.

mod events;

use events::my_disk::MyDiskDone;
use tp_ring::{Capture, Item};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let capture = Capture::open(std::env::args().nth(1).ok_or("usage: consumer TRACEFS")?)?;
    let done = capture.typed::<MyDiskDone>()?;
    let mut reader = capture.reader(&Default::default())?;
    while let Some(item) = reader.next_item() {
        let Item::Record { record, .. } = item? else {
            continue;
        };
        match done.read(record).transpose()? {
            Some(request) if request.micros() > 1000 => println!("{request}"),
            _ => {}
        }
    }
    Ok(())
}
