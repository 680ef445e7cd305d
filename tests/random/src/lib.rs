// SPDX-License-Identifier: MIT OR Apache-2.0
//! Seeded random definitions over the whole language, with C that fires them.
//!
//! Each value and text that should come of that is worked out here, with no code of tpgen's.

mod event;
mod integer;
mod params;
mod placeholder;

use fastrand::Rng;

/// How many times each event is fired, with other arguments each time.
const FIRINGS: usize = 4;

/// Something that differs from one firing to the next.
type Each<T> = [T; FIRINGS];

fn each<T>(of: impl FnMut(usize) -> T) -> Each<T> {
    std::array::from_fn(of)
}

/// The kernel that fires the events. The definitions do not depend on it.
#[derive(Clone, Copy, Debug)]
pub struct Machine {
    /// The bits in a `long`.
    pub long_bits: u32,
    /// Its byte order.
    pub big_endian: bool,
}

impl Machine {
    /// 64 bits, little-endian.
    pub const X86_64: Machine = Machine {
        long_bits: 64,
        big_endian: false,
    };
}

/// A random trace system.
#[derive(Default)]
pub struct System {
    /// The Rust file. Its header is `<name>.h`, beside `<name>_types.h`.
    pub definition: String,
    /// `<name>_types.h`: the C that the views describe.
    pub types: String,
    /// A C function for each record, named `fire_<number>`.
    pub functions: Vec<String>,
    /// The records that calling those in order gives.
    pub records: Vec<Record>,
}

/// A record that must appear.
#[derive(Clone, Debug)]
pub struct Record {
    /// Its event.
    pub event: String,
    /// Each field's name and value.
    pub fields: Vec<(String, Value)>,
    /// The kernel's text.
    pub text: String,
    /// trace-cmd's, which has another `%p`.
    pub tool_text: String,
}

/// A field's value.
#[derive(Clone, Debug)]
pub struct Value {
    /// As `tpgen decode --json` gives it.
    pub json: serde_json::Value,
    /// As `{:?}` prints what its accessor gives.
    pub debug: String,
}

struct Generator {
    rng: Rng,
    machine: Machine,
    system: System,
    /// Makes the names of types distinct.
    count: usize,
}

/// A system of at least `events` events.
pub fn system(name: &str, seed: u64, events: usize, machine: Machine) -> System {
    let mut generator = Generator {
        rng: Rng::with_seed(seed),
        machine,
        system: System::default(),
        count: 0,
    };
    generator.system.definition = format!(
        "#[tp_macros::trace_system(path = \"{name}.h\", include = \
         [\"./{name}_types.h\"])]\n#[allow(unprinted_field)]\npub mod {name} {{\n"
    );
    generator.system.types = "#ifndef RANDOM_TYPES\n#define RANDOM_TYPES\n#include \
                              <linux/types.h>\nstatic noinline __maybe_unused u64 opaque(u64 \
                              value) { return value; }\n"
        .into();
    let mut made = 0;
    while made < events {
        made += generator.event(&format!("{name}{made}"));
    }
    generator.system.definition += "}\n";
    generator.system.types += "#endif\n";
    generator.system
}

impl Generator {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    /// Text that a format may have, chosen to trip C, printf and the tools' parsers.
    fn literal(&mut self) -> String {
        const PARTS: [&str; 20] = [
            "%", "%n", "%s", "%%", "*/", "/*", "??/", "??=", "{", "}", "'", ", ", "(", ")", "REC",
            "a", "I4", "=", ":", "#",
        ];
        (0..self.rng.usize(1..4))
            .map(|_| self.pick(&PARTS))
            .collect()
    }

    /// A doc comment may have anything.
    fn docs(&mut self) -> String {
        let hazard = self.pick(&["\"", "\\", "é→", "\t", "*/ int x; /*", "??/", "#endif"]);
        format!("/// {} {hazard}\n", self.literal())
    }
}
