// SPDX-License-Identifier: MIT OR Apache-2.0
//! Function names by address, from a copy of `/proc/kallsyms`.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use tp_record::print::{self, Sink};

use crate::Error;

/// Each symbol's address, and its name with any `\t[module]`. Sorted.
#[derive(Default)]
pub(super) struct Symbols(Vec<(u64, Box<str>)>);

impl Symbols {
    pub fn read(path: &Path) -> Result<Symbols, Error> {
        let mut symbols = Vec::new();
        for (number, line) in
            (1..).zip(BufReader::new(File::open(path).map_err(Error::io(path))?).lines())
        {
            let line = line.map_err(Error::io(path))?;
            let mut words = line.splitn(3, ' ');
            let address = words
                .next()
                .and_then(|address| u64::from_str_radix(address, 16).ok());
            let symbol = address.zip(words.nth(1).map(Box::from));
            symbols.push(symbol.ok_or_else(|| {
                Error::Input(format!(
                    "{}:{number}: expected an address, a type and a name",
                    path.display()
                ))
            })?);
        }
        // Without privilege every address reads as 0.
        symbols.retain(|(address, _)| *address != 0);
        symbols.sort_by_key(|(address, _)| *address);
        symbols.dedup_by_key(|(address, _)| *address);
        Ok(Symbols(symbols))
    }

    /// `%ps`, or `%pS` with `offset`.
    pub fn print(&self, address: u64, offset: bool, out: &mut impl Sink) {
        let next = self.0.partition_point(|(start, _)| *start <= address);
        let (Some((start, symbol)), Some((end, _))) = (self.0[..next].last(), self.0.get(next))
        else {
            return print::symbol(out, address);
        };
        let mut parts = symbol.split('\t');
        out.put(parts.next().unwrap_or_default().as_bytes());
        if offset {
            out.put(format!("+{:#x}/{:#x}", address - start, end - start).as_bytes());
        }
        parts.for_each(|module| out.put(format!(" {module}").as_bytes()));
    }
}
