// SPDX-License-Identifier: MIT OR Apache-2.0

//! `format` and `header_page` files, and reading fields by them.

use tp_pages::{format_file, Machine};
use tp_ring::{ByteOrder, EventFormat, Field, FieldError, PageLayout, RawRecord, Shape, WordSize};

fn field(declaration: &str, offset: usize, size: usize, signed: bool) -> Field {
    let text = format_file("e", 1, &[(declaration, offset, size, signed)]);
    EventFormat::parse(text.as_bytes())
        .unwrap()
        .fields
        .remove(0)
}

fn sample() -> String {
    let fields = [("u32 a", 8, 4, false), ("char b[4]", 12, 4, false)];
    format_file("sample", 321, &fields).replace("\"\"", "\"a=%u\n\", REC->a")
}

fn record(bytes: &[u8]) -> RawRecord<'_> {
    RawRecord::new(bytes, ByteOrder::Little).unwrap()
}

#[test]
fn a_file_gives_its_name_id_fields_and_print_format() {
    let format = EventFormat::parse(sample().as_bytes()).unwrap();
    assert_eq!((format.name.as_str(), format.id), ("sample", 321));
    assert_eq!((format.common_fields.len(), format.fields.len()), (4, 2));
    assert_eq!(format.print_format, "\"a=%u\n\", REC->a");
    let pid = format.field("common_pid").unwrap();
    assert_eq!((pid.offset, pid.size, pid.signed), (4, 4, true));
}

#[test]
fn an_editor_s_changes_make_no_difference() {
    let edits: [fn(&str) -> String; 5] = [
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{feff}{text}"),
        |text| text.replace('\t', "    "),
        |text| text.trim_end().to_owned(),
        |text| format!("\n{text}\n\n"),
    ];
    let (format, header) = (sample(), Machine::X86_64.header_page());
    for edit in edits {
        let clean = EventFormat::parse(format.as_bytes()).unwrap();
        assert_eq!(EventFormat::parse(edit(&format).as_bytes()), Ok(clean));
        let clean = PageLayout::parse(header.as_bytes()).unwrap();
        assert_eq!(PageLayout::parse(edit(&header).as_bytes()), Ok(clean));
    }
}

#[test]
fn declarations_of_every_shape() {
    let array = |len| Shape::Array { len };
    let cases = [
        (
            "const char *const * x",
            8,
            "const char *const *",
            Shape::Scalar,
            Some(8),
        ),
        ("void *x", 8, "void *", Shape::Scalar, Some(8)),
        ("struct pair x", 12, "struct pair", Shape::Scalar, Some(12)),
        ("u16 x[3]", 6, "u16", array(Some(3)), Some(2)),
        ("nid_t x[3]", 12, "nid_t", array(Some(3)), Some(4)),
        (
            "u8 x[sizeof(struct s) * n[1]]",
            6,
            "u8",
            array(None),
            Some(1),
        ),
        ("odd_t x[NR_THINGS]", 6, "odd_t", array(None), None),
        ("__data_loc char[] x", 4, "char", Shape::DataLoc, Some(1)),
        (
            "__data_loc cpumask_t x",
            4,
            "cpumask_t",
            Shape::DataLoc,
            Some(8),
        ),
        (
            "__rel_loc unsigned long[] x",
            4,
            "unsigned long",
            Shape::RelLoc,
            Some(8),
        ),
        ("u32 x[]", 0, "u32", Shape::Tail, Some(4)),
        ("char x", 0, "char", Shape::Tail, Some(1)),
    ];
    for (declaration, size, c_type, shape, element) in cases {
        let field = field(declaration, 8, size, false);
        assert_eq!(
            (&*field.name, &*field.c_type, field.shape),
            ("x", c_type, shape)
        );
        assert_eq!(
            field.element_size(WordSize::Bits64),
            element,
            "{declaration}"
        );
    }
}

#[test]
fn mistake_24_the_common_header_is_as_long_as_the_file_says() {
    let lazy = "\tfield:unsigned char common_preempt_lazy_count;\toffset:8;\tsize:1;\tsigned:0;\n";
    let text = format_file("e", 1, &[("u32 common_sense", 12, 4, false)]);
    let text = text.replacen("signed:1;\n", &format!("signed:1;\n{lazy}"), 1);
    let format = EventFormat::parse(text.as_bytes()).unwrap();
    assert_eq!(format.common_size(), 9);
    assert_eq!(format.fields[0].name, "common_sense");
}

#[test]
fn mistake_26_size_wins_over_the_type_and_the_length() {
    let bytes = [0, 0, 0xfe, 0xff, 1, 2, 3, 4];
    assert_eq!(
        field("u64 x", 2, 2, false).integer(record(&bytes)),
        Ok(0xfffe)
    );
    assert_eq!(
        field("char x", 2, 2, true).integer(record(&bytes)),
        Ok(-2i64 as u64)
    );
    for declaration in ["u8 x[ETH_ALEN]", "u8 x[64]", "u8 x[0]", "u64 x[2]"] {
        let field = field(declaration, 2, 6, false);
        assert_eq!(field.bytes(record(&bytes)), Ok(&bytes[2..]));
        assert_eq!(field.integer(record(&bytes)), Err(FieldError::NotAnInteger));
    }
}

#[test]
fn mistake_27_a_payload_is_found_by_bytes_and_checked() {
    let absolute = field("__data_loc u32[] x", 4, 4, false);
    let relative = field("__rel_loc u32[] x", 4, 4, false);
    let with = |offset, len| [0, 0, 0, 0, offset, 0, len, 0, 9, 1, 2, 3, 4];
    assert_eq!(absolute.bytes(record(&with(9, 4))), Ok(&[1, 2, 3, 4][..]));
    assert_eq!(relative.bytes(record(&with(1, 4))), Ok(&[1, 2, 3, 4][..]));

    let error = absolute.bytes(record(&with(9, 5))).unwrap_err();
    assert_eq!(
        error.to_string(),
        "5 bytes at 9 lie outside a record of 13 bytes"
    );
    assert!(relative.bytes(record(&with(2, 4))).is_err());
    assert!(absolute.bytes(record(&with(9, 4)[..7])).is_err());
}

#[test]
fn a_fault_is_named_with_its_line_and_offset() {
    let cases = [
        ("ID: 321", "ID: 70000", "`70000` is not a valid ID"),
        ("format:", "formal:", "expected `format:`, found `formal:`"),
        ("offset:12", "offset:-1", "`-1` is not a valid offset"),
        (
            "offset:12",
            "offset:4000000000",
            "`b` ends beyond the largest page",
        ),
        ("offset:12;", "", "expected `offset:N; size:N; signed:N;`"),
        ("u32 a", "a", "expected a type and a name"),
        (
            "u32 a;\toffset:8;\tsize:4",
            "__data_loc u8[] a;offset:8;size:2",
            "dynamic field `a`",
        ),
    ];
    let text = sample();
    for (good, bad, message) in cases {
        let error = EventFormat::parse(text.replace(good, bad).as_bytes()).unwrap_err();
        let before = &text[..text.find(good).unwrap()];
        assert!(error.message.starts_with(message), "{error}");
        assert_eq!(error.line, before.matches('\n').count() + 1);
        assert_eq!(error.offset, before.rfind('\n').unwrap() + 1);
    }
}

#[test]
fn a_file_cut_before_its_print_format_is_refused() {
    let text = sample();
    for len in 0..text.find("print fmt:").unwrap() + "print fmt:".len() {
        let error = EventFormat::parse(&text.as_bytes()[..len]).unwrap_err();
        assert!(error.offset <= len);
    }
}

#[test]
fn header_page_gives_the_word_and_page_size() {
    for machine in Machine::all() {
        let layout = PageLayout::parse(machine.header_page().as_bytes()).unwrap();
        assert_eq!(layout.word_size().bytes(), machine.word);
        assert_eq!(layout.page_size(), machine.page_size);
    }
    let text = Machine::X86_64.header_page();
    for (good, bad) in [
        ("size:4080", "size:0"),
        ("size:4080", "size:408"),
        ("size:4080", "size:1073741808"),
        ("offset:16;\tsize:4080", "offset:4;\tsize:4092"),
        ("offset:8;\tsize:8", "offset:8;\tsize:3"),
        ("commit", "other"),
        ("data", "other"),
    ] {
        assert!(
            PageLayout::parse(text.replace(good, bad).as_bytes()).is_err(),
            "{bad}"
        );
    }
}
