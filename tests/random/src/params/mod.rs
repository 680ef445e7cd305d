// SPDX-License-Identifier: MIT OR Apache-2.0
//! A parameter of each type, with its C arguments and the fields that record it.

mod copied;

use serde_json::json;

use crate::integer::{Int, Number, Truth, INTS};
use crate::placeholder::{hex, join, Placeholder};
use crate::{each, Each, Generator, Value};

pub struct Param {
    pub declaration: String,
    /// One or two for each firing.
    pub arguments: Each<String>,
    pub fields: Vec<Field>,
}

pub struct Field {
    pub value: String,
    pub expected: Each<Value>,
    pub placeholder: Placeholder,
    pub kind: Kind,
}

#[derive(Clone, PartialEq)]
pub enum Kind {
    Plain,
    /// Other expressions can use it.
    Number(Int, Each<i128>),
    Truth(Each<bool>),
    /// The kernel prints it through a buffer that a mask would overwrite.
    Buffered,
    Mask,
    /// With trace-cmd's text.
    Pointer(Each<String>),
}

fn value(json: serde_json::Value, debug: impl ToString) -> Value {
    Value {
        json,
        debug: debug.to_string(),
    }
}

fn integer(number: i128) -> Value {
    value(serde_json::from_str(&number.to_string()).unwrap(), number)
}

fn c_array(element: &str, items: impl IntoIterator<Item = impl ToString>) -> String {
    // C has no empty array.
    format!(
        "(const {element}[]){{ {} }}",
        join(
            items
                .into_iter()
                .map(|item| item.to_string())
                .chain(["0".into()]),
            ", "
        )
    )
}

fn param(declaration: String, arguments: Each<String>, field: Field) -> Param {
    Param {
        declaration,
        arguments,
        fields: vec![field],
    }
}

impl Generator {
    pub fn number_field(&mut self, number: Number) -> Field {
        Field {
            expected: number.values.map(integer),
            placeholder: self.print_number(&number),
            kind: Kind::Number(number.ty, number.values),
            value: number.text,
        }
    }

    pub fn truth_field(&mut self, truth: Truth) -> Field {
        let placeholder = self.print_text(&truth.values.map(|truth| truth.to_string()));
        Field {
            expected: truth.values.map(|truth| value(json!(truth), truth)),
            placeholder,
            kind: Kind::Truth(truth.values),
            value: truth.text,
        }
    }

    fn text_field(&mut self, text: String, texts: Each<String>) -> Field {
        let expected = texts.each_ref().map(|text| {
            value(
                json!(text),
                format!("\"{}\"", text.as_bytes().escape_ascii()),
            )
        });
        Field {
            value: text,
            expected,
            placeholder: self.print_text(&texts),
            kind: Kind::Plain,
        }
    }

    fn bytes_field(&mut self, text: String, bytes: Each<Vec<u8>>) -> Field {
        let expected = bytes
            .each_ref()
            .map(|bytes| value(json!(hex(bytes, "")), format!("{bytes:?}")));
        Field {
            value: text,
            expected,
            placeholder: self.print_bytes(&bytes),
            kind: Kind::Buffered,
        }
    }

    fn any_number(&mut self, text: &str) -> Number {
        let ty = self.pick(&INTS);
        Number {
            text: text.into(),
            ty,
            values: self.values(ty.bits_on(self.machine), ty.signed),
        }
    }

    fn texts(&mut self) -> Each<String> {
        each(|_| (0..self.rng.usize(..6)).map(|_| self.literal()).collect())
    }

    fn bytes(&mut self, len: usize) -> Vec<u8> {
        (0..len).map(|_| self.rng.u8(..)).collect()
    }

    fn type_name(&mut self, stem: &str) -> String {
        self.count += 1;
        format!("{stem}{}", self.count)
    }

    pub fn integer_param(&mut self, name: &str) -> Param {
        let number = self.any_number(name);
        let mut ty = number.ty.rust.to_owned();
        if self.one_in(6) {
            ty = self.type_name("alias_t");
            self.system.types += &format!("typedef {} {ty};\n", number.ty.c);
            self.system.definition += &format!("#[view] type {ty} = {};\n", number.ty.rust);
        }
        param(
            format!("{name}: {ty}"),
            number.values.map(|value| number.ty.c_argument(value)),
            self.number_field(number),
        )
    }

    pub fn any_param(&mut self, name: &str) -> Param {
        let kinds = [
            Self::integer_param,
            Self::boolean,
            Self::ordered,
            Self::table,
            Self::table,
            Self::optional,
            Self::string,
            Self::byte_string,
            Self::array,
            Self::address,
            Self::mask,
            Self::pointer,
            Self::view,
        ];
        self.pick(&kinds)(self, name)
    }

    fn boolean(&mut self, name: &str) -> Param {
        let values = each(|_| self.rng.bool());
        param(
            format!("{name}: bool"),
            values.map(|value| value.to_string()),
            self.truth_field(Truth {
                text: name.into(),
                values,
            }),
        )
    }

    fn ordered(&mut self, name: &str) -> Param {
        let (ty, order) = (self.pick(&INTS[1..4]), self.pick(&["Be", "Le"]));
        let values = self.values(ty.bits, false);
        let arguments = values.map(|value| {
            format!(
                "cpu_to_{}{}({})",
                order.to_lowercase(),
                ty.bits,
                ty.c_argument(value)
            )
        });
        let stored = Field {
            kind: Kind::Plain,
            ..self.number_field(Number {
                text: name.into(),
                ty,
                values,
            })
        };
        let host = self.number_field(Number {
            text: format!("{name}.get()"),
            ty,
            values,
        });
        Param {
            declaration: format!("{name}: {order}{}", ty.bits),
            arguments,
            fields: vec![stored, host],
        }
    }

    /// An enum or flags, the definition's own or a view.
    fn table(&mut self, name: &str) -> Param {
        let (is_flags, origin, tag) = (self.one_in(2), self.rng.u8(..3), self.type_name("table"));
        let ty = self.pick(if is_flags { &INTS[..4] } else { &INTS[..8] });
        let mut variants: Vec<(i128, String)> = Vec::new();
        let (mut rust, mut c) = (String::new(), String::new());
        for index in 0..self.rng.usize(1..5) {
            let number = if is_flags {
                1 << self.rng.u32(..ty.bits.min(63))
            } else {
                self.values(ty.bits, ty.signed)[0]
            };
            // A C enum has `int`s.
            if variants.iter().any(|(known, _)| *known == number)
                || (origin == 1 && index > 0 && i32::try_from(number).is_err())
            {
                continue;
            }
            let number = if origin == 1 && i32::try_from(number).is_err() {
                1
            } else {
                number
            };
            let label = if self.one_in(2) {
                self.literal()
            } else {
                format!("V{index}")
            };
            rust += &format!("{}#[label({label:?})] V{index} = {number},\n", self.docs());
            c += &if origin == 1 {
                format!("{tag}_V{index} = {number}, ")
            } else {
                format!("#define {tag}_V{index} ({})\n", ty.c_value(number))
            };
            variants.push((number, label));
        }
        let separator = self.pick(&["|", ", ", "%"]);
        let flags = if is_flags {
            format!("#[flags(separator = {separator:?})]")
        } else {
            String::new()
        };
        let view = [
            "".into(),
            format!("#[view(prefix = \"{tag}_\")]"),
            format!("#[view(defines, prefix = \"{tag}_\")]"),
        ];
        self.system.definition += &format!(
            "{} {flags} #[repr({})] pub enum {tag} {{\n{rust}}}\n",
            view[usize::from(origin)],
            ty.rust
        );
        self.system.types +=
            &["".into(), format!("enum {tag} {{ {c}}};\n"), c][usize::from(origin)];

        let values = each(|_| {
            let ([a, b], unnamed) = (
                [(); 2].map(|()| self.pick(&variants).0),
                self.rng.i128(0..100),
            );
            if is_flags {
                self.pick(&[a, a | b, a | b | unnamed, 0])
            } else {
                self.pick(&[a, b, unnamed])
            }
        });
        let label = |number: i128| {
            let named = variants.iter().filter(|(known, _)| {
                if is_flags {
                    number & known != 0
                } else {
                    number == *known
                }
            });
            let rest = named.clone().fold(number, |rest, (known, _)| rest & !known);
            let needs_number = if is_flags {
                rest != 0
            } else {
                named.clone().count() == 0
            };
            join(
                named
                    .map(|(_, label)| label.clone())
                    .chain(needs_number.then(|| format!("{rest:#x}"))),
                separator,
            )
        };
        let field = Field {
            value: name.into(),
            expected: values.map(|number| Value {
                debug: label(number),
                ..integer(number)
            }),
            placeholder: Placeholder::plain(values.map(label)),
            kind: Kind::Buffered,
        };
        param(
            format!("{name}: {tag}"),
            values.map(|number| ty.c_argument(number)),
            field,
        )
    }

    fn optional(&mut self, name: &str) -> Param {
        let (mut number, present) = (
            self.any_number(&format!("{name}.unwrap_or(9)")),
            each(|_| self.rng.bool()),
        );
        let (wrapper, test, flags) = self.pick(&[
            ("Option", "is_some", ["false", "true"]),
            ("Result", "is_ok", ["-22", "0"]),
        ]);
        let arguments = each(|at| {
            format!(
                "{}, {}",
                flags[usize::from(present[at])],
                number.ty.c_argument(number.values[at])
            )
        });
        number.values = each(|at| if present[at] { number.values[at] } else { 9 });
        let declaration = format!("{name}: {wrapper}<{}>", number.ty.rust);
        let fields = vec![
            self.number_field(number),
            self.truth_field(Truth {
                text: format!("{name}.{test}()"),
                values: present,
            }),
        ];
        Param {
            declaration,
            arguments,
            fields,
        }
    }

    fn pointer(&mut self, name: &str) -> Param {
        let (addresses, digits) = (
            each(|_| self.rng.u32(1 << 20..1 << 31)),
            self.machine.long_bits as usize / 4,
        );
        let field = Field {
            value: name.into(),
            expected: addresses.map(|address| value(json!(format!("{address:#x}")), address)),
            placeholder: Placeholder {
                spec: ":p".into(),
                texts: addresses.map(|address| format!("{address:0digits$x}")),
            },
            kind: Kind::Pointer(addresses.map(|address| format!("{address:#x}"))),
        };
        let ty = self.pick(&["*const c_void", "*mut u8", "FnPtr"]);
        param(
            format!("{name}: {ty}"),
            addresses.map(|address| format!("(void *){address:#x}")),
            field,
        )
    }

    fn view(&mut self, name: &str) -> Param {
        let (tag, number, texts) = (
            self.type_name("view"),
            self.any_number(""),
            self.texts().map(|text| format!("{text:.8}")),
        );
        let (narrow, bits) = (self.pick(&INTS[..8]), self.rng.u32(2..8));
        let small = self.values(bits, narrow.signed);
        self.system.types += &format!(
            "struct {tag} {{ char text[8]; struct {{ {} number; }} inner; {} small : {bits}; }};\n",
            number.ty.c, narrow.c
        );
        self.system.definition += &format!(
            "#[view] struct {tag} {{ #[bits({bits})] small: {}, #[at(inner.number)] number: {}, \
             text: [c_char; 8] }}\n",
            narrow.rust, number.ty.rust
        );
        let (ty, absent) = self.pick(&[
            ("&V", ""),
            ("Option<&V>", "NULL"),
            ("Result<&V>", "ERR_PTR(-5)"),
        ]);
        let is_there = |at: usize| absent.is_empty() || at != 2;
        let read = |member: &str, default: &str| {
            if absent.is_empty() {
                format!("{name}.{member}")
            } else {
                format!("{name}.map_or({default}, |it| it.{member})")
            }
        };
        let arguments = each(|at| {
            let (text, number) = (
                join(texts[at].bytes().chain([0]).take(8), ", "),
                number.ty.c_argument(number.values[at]),
            );
            if is_there(at) {
                format!(
                    "&(struct {tag}){{ {{ {text} }}, {{ {number} }}, {} }}",
                    small[at]
                )
            } else {
                absent.into()
            }
        });
        let or_zero = |values: Each<i128>| each(|at| if is_there(at) { values[at] } else { 0 });
        let fields = vec![
            self.number_field(Number {
                text: read("number", "0"),
                ty: number.ty,
                values: or_zero(number.values),
            }),
            self.number_field(Number {
                text: read("small", "0"),
                ty: narrow,
                values: or_zero(small),
            }),
            self.text_field(
                read("text.as_cstr()", "\"none\""),
                each(|at| {
                    if is_there(at) {
                        texts[at].clone()
                    } else {
                        "none".into()
                    }
                }),
            ),
        ];
        Param {
            declaration: format!("{name}: {}", ty.replace('V', &tag)),
            arguments,
            fields,
        }
    }
}
