// SPDX-License-Identifier: MIT OR Apache-2.0
//! Ways to print a value, each with the text that Rust's own `format!` gives.

use crate::integer::{wrap, Number};
use crate::{Each, Generator};

#[derive(Clone)]
pub struct Placeholder {
    /// What follows the name, such as `:#x`.
    pub spec: String,
    pub texts: Each<String>,
}

impl Placeholder {
    pub fn plain(texts: Each<String>) -> Self {
        Placeholder {
            spec: String::new(),
            texts,
        }
    }
}

impl Generator {
    pub fn print_number(&mut self, number: &Number) -> Placeholder {
        let (width, kind) = (self.rng.usize(3..20), self.rng.u8(..12));
        let print = |value: i128| {
            let bits = wrap(value, number.ty.bits_on(self.machine), false);
            match kind {
                0 => (":x".into(), format!("{bits:x}")),
                1 => (":#x".into(), format!("{bits:#x}")),
                2 => (":X".into(), format!("{bits:X}")),
                3 => (":o".into(), format!("{bits:o}")),
                4 => (format!(":#0{width}x"), format!("{bits:#0width$x}")),
                5 => (format!(":{width}"), format!("{value:width$}")),
                6 => (format!(":<{width}"), format!("{value:<width$}")),
                7 => (format!(":0{width}"), format!("{value:0width$}")),
                _ => (String::new(), value.to_string()),
            }
        };
        Placeholder {
            spec: print(0).0,
            texts: number.values.map(|value| print(value).1),
        }
    }

    pub fn print_text(&mut self, texts: &Each<String>) -> Placeholder {
        let (width, kind) = (self.rng.usize(1..14), self.rng.u8(..7));
        let print = |text: &str| match kind {
            0 => (format!(":{width}"), format!("{text:width$}")),
            1 => (format!(":>{width}"), format!("{text:>width$}")),
            2 => (format!(":.{width}"), format!("{text:.width$}")),
            _ => (String::new(), text.into()),
        };
        Placeholder {
            spec: print("").0,
            texts: texts.each_ref().map(|text| print(text).1),
        }
    }

    pub fn print_bytes(&mut self, bytes: &Each<Vec<u8>>) -> Placeholder {
        let (spec, separator) = self.pick(&[("", " "), (":x", "")]);
        Placeholder {
            spec: spec.into(),
            texts: bytes.each_ref().map(|bytes| hex(bytes, separator)),
        }
    }
}

pub fn hex(bytes: &[u8], separator: &str) -> String {
    join(bytes.iter().map(|byte| format!("{byte:02x}")), separator)
}

pub fn join(items: impl IntoIterator<Item = impl ToString>, separator: &str) -> String {
    items
        .into_iter()
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(separator)
}
