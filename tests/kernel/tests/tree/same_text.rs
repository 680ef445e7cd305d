// SPDX-License-Identifier: MIT OR Apache-2.0
//! The text of an original header and of the regenerated one, for the same random records.
//!
//! gcc gives each `print fmt` and the values of its constants. `decode`'s interpreter, which other
//! tests hold against booted kernels, runs both.

use std::collections::{BTreeMap, BTreeSet};

use tp_c::tokens::{is_word, tokenize, Class, Token};
use tp_codegen::model::{Address, Class as Record, FieldType, System};
use tp_ring::{ByteOrder, EventFormat, RawRecord, WordSize};
use tpgen::decode::PrintFormat;
use tpgen::layout::{layouts, RecordLayout};

use crate::round_trip::{Imported, Reading};

const ROUNDS: u64 = 24;
const SIZE: &str = "SIZE_OF_";
const QUESTION: &str = "tpgen_value_of_";

/// Each `print fmt` in the preprocessor's output, by the name of its class or event.
pub fn formats(expanded: &str) -> BTreeMap<String, String> {
    let format = |rest: &str| {
        let (name, rest) = rest.split_once('[')?;
        let tokens = tokenize(rest.split("static struct trace_event_").next()?);
        let literals = tokens
            .iter()
            .take_while(|it| !it.is(";"))
            .filter(|it| it.class == Class::Text);
        let literals = literals.flat_map(|it| {
            it.text[1..it.text.len() - 1]
                .split("\\\\")
                .map(|part| part.replace("\\\"", "\""))
                .reduce(|a, b| a + "\\" + &b)
        });
        Some((name.trim().to_owned(), literals.collect()))
    };
    expanded
        .split("static char print_fmt_")
        .skip(1)
        .filter_map(format)
        .collect()
}

/// Those that the definition has in the language, with their records.
fn translated(system: &System) -> impl Iterator<Item = (usize, &str)> {
    system
        .classes
        .iter()
        .enumerate()
        .flat_map(|(index, class)| {
            let of_events = class
                .events
                .iter()
                .filter_map(|it| Some((&it.name, it.format.as_ref()?)));
            let all = [(&class.name, &class.format)].into_iter().chain(of_events);
            all.filter(|(_, format)| format.raw.is_none())
                .map(move |(name, _)| (index, &**name))
        })
}

/// With a constant in place of each `sizeof(struct tag)`.
fn with_named_sizes(format: &str) -> String {
    let mut text = format.to_owned();
    for it in tokenize(format).windows(5).rev() {
        if it[0].is("sizeof") && it[2].is("struct") && it[4].is(")") {
            let name = format!("{SIZE}{}", it[3].text);
            text.replace_range(it[0].range.start..it[4].range.end, &name);
        }
    }
    text
}

fn is_constant(before: &Token, word: &Token) -> bool {
    let is_member = before.is("->") || before.is(".");
    let is_other = ["REC", "_Bool", "_Static_assert", "_Generic", "typeof"].contains(&&*word.text);
    let looks_so = before.is("{") || word.text.contains(char::is_uppercase);
    word.class == Class::Word && looks_so && !is_member && !is_other
}

/// Declarations that have gcc write the value of each constant, 16 bits at a time.
pub fn questions(system: &System, formats: &BTreeMap<String, String>) -> String {
    let mut names = BTreeSet::new();
    for (_, name) in translated(system) {
        let tokens = tokenize(&with_named_sizes(&formats[name]));
        let is_cast =
            |it: &[Token]| it[2].is(")") && (it[3].is("(") || it[3].text.starts_with(is_word));
        let ends = tokenize("; ;");
        let tokens = [tokens, ends].concat();
        let constants = tokens
            .windows(4)
            .filter(|it| is_constant(&it[0], &it[1]) && !it[2].is("(") && !is_cast(it));
        names.extend(constants.map(|it| it[1].text.clone()));
    }
    String::from_iter(names.iter().map(|name| {
        let tag = name.strip_prefix(SIZE);
        let value = tag.map_or(name.clone(), |tag| format!("sizeof(struct {tag})"));
        let parts =
            [48, 32, 16, 0].map(|at| format!("char (*)[((u64)({value}) >> {at} & 0xffff) + 1]"));
        format!("void {QUESTION}{name}({});\n", parts.join(", "))
    }))
}

pub fn answers(declarations: &str) -> BTreeMap<String, i64> {
    let answer = |line: &str| {
        let (name, sizes) = line.split_once(QUESTION)?.1.split_once(' ')?;
        let sizes = sizes
            .split(['[', ']'])
            .filter_map(|size| size.parse::<i64>().ok());
        Some((
            name.to_owned(),
            sizes.fold(0, |high, size| high << 16 | (size - 1)),
        ))
    };
    declarations.lines().filter_map(answer).collect()
}

/// With a number for each constant, as the kernel leaves it.
fn compiled(
    format: &str,
    values: &BTreeMap<String, i64>,
    record: &Record,
    layout: &RecordLayout,
) -> Result<PrintFormat, String> {
    let mut file = "name: e\nID: 1\nformat:\n".to_owned();
    file += "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n";
    for (field, own) in layout.fields.iter().zip(&record.fields) {
        let (declared, offset, size) = (&field.declaration, field.offset, field.size);
        let signed = u8::from(own.ty.signed() == Some(true));
        file += &format!("\tfield:{declared};\toffset:{offset};\tsize:{size};\tsigned:{signed};\n");
    }
    let mut text = with_named_sizes(format);
    let tokens = tokenize(&text);
    for pair in tokens.windows(2).rev().filter(|pair| !pair[0].is("->")) {
        if let Some(value) = values.get(&pair[1].text) {
            text.replace_range(pair[1].range.clone(), &format!("({value})"));
        }
    }
    let event = EventFormat::parse(format!("{file}\nprint fmt: {text}\n").as_bytes());
    PrintFormat::compile(
        "imported",
        &event.map_err(|it| it.to_string())?,
        WordSize::Bits64,
    )
}

/// `numbers` are the values that tables name. With `counts_text`, a field is a string's length.
fn random_record(
    seed: u64,
    record: &Record,
    layout: &RecordLayout,
    numbers: &[i128],
    counts_text: bool,
) -> Vec<u8> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut bytes = Vec::from_iter((0..layout.cost.size).map(|_| rng.u8(..)));
    // Any number may be the length of a list.
    let has_list = counts_text
        || record
            .fields
            .iter()
            .any(|it| matches!(it.ty, FieldType::Slice { .. }));
    let count = seed as usize % 7;
    for (field, own) in layout.fields.iter().zip(&record.fields) {
        let (place, size) = (
            field.offset as usize..(field.offset + field.size) as usize,
            field.size as usize,
        );
        let text = |rng: &mut fastrand::Rng, len| {
            (1..=len)
                .map(|at| if at == len { 0 } else { rng.u8(b'a'..=b'z') })
                .collect()
        };
        let address = |rng: &mut fastrand::Rng| {
            [[2, 10][rng.usize(..2)], 0]
                .into_iter()
                .chain((2..28).map(|_| rng.u8(..)))
                .collect()
        };
        let element = own.ty.element().storage();
        let mut content: Vec<u8> = match own.ty {
            FieldType::Scalar(_) if own.ty.to_string() == "bool" && !has_list => vec![rng.u8(..2)],
            FieldType::Scalar(_) => {
                let named = rng.choice(numbers).copied().unwrap_or(1);
                let all = [
                    0,
                    -1,
                    rng.i128(0..9),
                    named,
                    named,
                    named | rng.choice(numbers).unwrap_or(&0),
                    rng.i128(..),
                ];
                let number = if has_list {
                    count as i128
                } else {
                    all[rng.usize(..all.len())]
                };
                let number = if own.ty.to_string() == "bool" {
                    number & 1
                } else {
                    number
                };
                number.to_le_bytes()[..size].to_vec()
            }
            FieldType::Array(..) if element.is_char() => text(&mut rng, size),
            FieldType::Address(Address::Socket) | FieldType::DynSockAddr => address(&mut rng),
            FieldType::String { .. } => text(&mut rng, count + 1),
            FieldType::Array(..) | FieldType::Address(_) => continue,
            _ => (0..count * element.width.bytes(8) as usize)
                .map(|_| rng.u8(..))
                .collect(),
        };
        if own.ty.is_dynamic() {
            let location = (content.len() as u32) << 16 | bytes.len() as u32;
            bytes.extend(std::mem::replace(
                &mut content,
                location.to_le_bytes().into(),
            ));
        }
        bytes[place].copy_from_slice(&content);
    }
    bytes
}

/// Panics at a difference. Gives the number of formats, and why any could not be compared.
pub fn compare(imported: &Imported, original: &Reading, ours: &Reading) -> (usize, Vec<String>) {
    let (system, path) = (imported.system(), imported.path.display());
    let translated = Vec::from_iter(translated(system));
    // The variables of `min` and the like are numbered through the whole file.
    let unnumbered = |token: Token| match token.text.starts_with("__UNIQUE_ID_") {
        true => token.text.trim_end_matches(char::is_numeric).to_owned(),
        false => token.text,
    };
    let unspaced =
        |format: &String| String::from_iter(tokenize(format).into_iter().map(unnumbered));
    for (name, format) in original
        .formats
        .iter()
        .filter(|it| translated.iter().all(|own| own.1 != it.0))
    {
        assert_eq!(
            ours.formats.get(name).map(unspaced),
            Some(unspaced(format)),
            "{path}: {name}"
        );
    }
    let variants = system.enums.iter().flat_map(|table| &table.variants);
    let mut values = BTreeMap::from_iter(variants.map(|it| (it.c_name.clone(), it.value as i64)));
    values.extend(original.values.clone());
    let (layouts, mut uncompared) = (
        layouts(&imported.definitions, tpgen::Target::X86_64),
        Vec::new(),
    );
    for (index, name) in &translated {
        let (record, layout) = (&system.classes[*index], &layouts[*index]);
        let tokens = tokenize(&ours.formats[*name]);
        let labels = BTreeSet::from_iter(tokens.iter().map(|it| it.text.trim_matches('"')));
        let variants = system.enums.iter().flat_map(|table| &table.variants);
        let numbers = Vec::from_iter(
            variants
                .filter(|it| labels.contains(&*it.label))
                .map(|it| it.value),
        );
        let counts_text = original.formats[*name].contains("%.*s");
        let texts = [original, ours].map(|side| {
            let format = compiled(&side.formats[*name], &values, record, layout)?;
            let text = |seed| {
                let (bytes, mut text) = (
                    random_record(seed, record, layout, &numbers, counts_text),
                    Vec::new(),
                );
                let lacks = format.print(
                    RawRecord::new(&bytes, ByteOrder::Little).unwrap(),
                    &mut text,
                )?;
                lacks
                    .into_iter()
                    .next()
                    .map_or(Ok(String::from_utf8_lossy(&text).into_owned()), Err)
            };
            (0..ROUNDS).map(text).collect::<Result<Vec<_>, String>>()
        });
        match texts {
            [Ok(a), Ok(b)] => assert_eq!(
                a.iter().zip(&b).find(|(a, b)| a != b),
                None,
                "{path}: {name}"
            ),
            [Err(why), _] | [_, Err(why)] => uncompared.push(format!("{name}: {why}")),
        }
    }
    let names = system
        .classes
        .iter()
        .flat_map(|it| it.events.iter().map(|it| &it.name).chain([&it.name]));
    (
        BTreeSet::from_iter(names)
            .iter()
            .filter(|it| ours.formats.contains_key(**it))
            .count(),
        uncompared,
    )
}
