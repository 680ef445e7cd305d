// SPDX-License-Identifier: MIT OR Apache-2.0

//! Mistakes in a definition, gathered so that they are all reported at once.

use std::cell::{Cell, RefCell};
use std::fmt;

use proc_macro2::{Span, TokenStream};
use quote::{quote_spanned, ToTokens};

/// A stretch of source. It keeps both ends, since a stable proc macro cannot join spans.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// Its first token.
    pub start: Span,
    /// Its last token.
    pub end: Span,
}

/// Where a thing is written is no part of what it is.
impl PartialEq for Place {
    fn eq(&self, _: &Place) -> bool {
        true
    }
}

/// Something that an error can point at.
pub(crate) trait Located {
    fn place(&self) -> Place;
}

impl Located for Place {
    fn place(&self) -> Place {
        *self
    }
}

impl<T: ToTokens + ?Sized> Located for &T {
    fn place(&self) -> Place {
        let mut spans = self.to_token_stream().into_iter().map(|token| token.span());
        let start = spans.next().unwrap_or_else(Span::call_site);
        Place {
            start,
            end: spans.last().unwrap_or(start),
        }
    }
}

impl From<Span> for Place {
    fn from(span: Span) -> Place {
        Place {
            start: span,
            end: span,
        }
    }
}

macro_rules! rules {
    ($($(#[$doc:meta])* $rule:ident $name:literal,)*) => {
        /// The kind of a mistake.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Rule {
            $($(#[$doc])* $rule,)*
        }

        impl Rule {
            /// Every rule.
            pub const ALL: &[Rule] = &[$(Rule::$rule),*];

            /// Its name in messages, in JSON and in `#[allow(…)]`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Rule::$rule => $name,)*
                }
            }
        }
    };
}

rules! {
    /// Not Rust, or not the part of Rust that definitions use.
    Syntax "syntax",
    /// Past a limit of size or nesting.
    Limit "limit",
    /// A name that nothing defines.
    UnknownName "unknown_name",
    /// A name that is defined twice.
    DuplicateName "duplicate_name",
    /// A name that C or the kernel has taken.
    ReservedName "reserved_name",
    /// A value of the wrong type.
    Type "type",
    /// A byte order that is lost or applied twice.
    ByteOrder "byte_order",
    /// A pointer that may be NULL or `ERR_PTR` is followed.
    UncheckedPointer "unchecked_pointer",
    /// A format follows a stored pointer, or reads anything else outside the record.
    OutsideRecord "outside_record",
    /// A path through the probe gives a field no value.
    Unassigned "unassigned",
    /// A length or an index that nothing bounds.
    Unbounded "unbounded",
    /// A record that the kernel could drop for its size.
    RecordSize "record_size",
    /// Something that the author must vouch for.
    Unsafe "unsafe",
    /// A division or shift that could fault or not link.
    Arithmetic "arithmetic",
    /// Arguments that a tracepoint cannot take.
    Arguments "arguments",
    /// A format that disagrees with its arguments.
    Format "format",
    /// A character that breaks the `format` file.
    Text "text",
    /// Enum values that would print wrongly.
    EnumValue "enum_value",
    /// Something that the chosen kernel or configuration lacks.
    Unavailable "unavailable",
    /// A view that the kernel's C contradicts.
    View "view",
    /// A format that only the kernel prints right. It can be allowed.
    KernelOnlyFormat "kernel_only_format",
    /// A field that no format prints. A warning, which can be allowed.
    UnprintedField "unprinted_field",
    /// An attribute or an option that has no effect where it is. A warning.
    IgnoredAttribute "ignored_attribute",
    /// A name for a literal that is used as two types. A warning, which can be allowed.
    LiteralType "literal_type",
    /// Much data on the kernel's stack. A warning, which can be allowed.
    StackUse "stack_use",
    /// Text that can outgrow the kernel's line. A warning, which can be allowed.
    LongText "long_text",
    /// A `0x` that misleads about the number after it. A warning, which can be allowed.
    MisplacedPrefix "misplaced_prefix",
    /// A record whose layout depends on the configuration. A warning, which can be allowed.
    VaryingWidth "varying_width",
    /// A record that the kernel's compiler lays out in another way than tpgen.
    Layout "layout",
    /// A raw pointer or a helper is used in a way that is wrong in C. A warning, which can be
    /// allowed.
    SuspectProbe "suspect_probe",
}

impl Rule {
    /// False if it gives a warning.
    pub fn is_error(self) -> bool {
        !matches!(
            self,
            Rule::UnprintedField
                | Rule::IgnoredAttribute
                | Rule::LiteralType
                | Rule::StackUse
                | Rule::LongText
                | Rule::MisplacedPrefix
                | Rule::VaryingWidth
                | Rule::SuspectProbe
        )
    }

    /// Whether `#[allow(…)]` silences it.
    pub fn can_be_allowed(self) -> bool {
        matches!(
            self,
            Rule::KernelOnlyFormat
                | Rule::UnprintedField
                | Rule::ReservedName
                | Rule::EnumValue
                | Rule::LiteralType
                | Rule::StackUse
                | Rule::LongText
                | Rule::MisplacedPrefix
                | Rule::VaryingWidth
                | Rule::SuspectProbe
        )
    }
}

/// A name that a view could supply.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Missing {
    /// A struct, union, enum or typedef.
    Type(String),
    /// A view's name, and a member of it.
    Member(String, String),
    /// A constant.
    Constant(String),
}

/// One mistake.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    /// Its kind.
    pub rule: Rule,
    /// Where it is.
    pub place: Place,
    /// Text within `place` to point at, for a mistake inside a string.
    pub excerpt: Option<String>,
    /// What is wrong.
    pub message: String,
    /// What to write instead.
    pub help: String,
    /// What a view would have to add to mend it.
    pub missing: Option<Missing>,
}

impl Diagnostic {
    /// A mistake that covers all of `place`.
    pub fn new(
        rule: Rule,
        place: Place,
        message: impl fmt::Display,
        help: impl fmt::Display,
    ) -> Self {
        Diagnostic {
            rule,
            place,
            excerpt: None,
            message: message.to_string(),
            help: help.to_string(),
            missing: None,
        }
    }
    /// False for a warning.
    pub fn is_error(&self) -> bool {
        self.rule.is_error()
    }

    /// Code that makes rustc report it at its place.
    pub(crate) fn to_rust(&self) -> TokenStream {
        let text = format!("{}\nhelp: {}", self.message, self.help);
        let Place { start, end } = self.place;
        if self.is_error() {
            let name = quote_spanned!(start=> ::core::compile_error!);
            return quote_spanned!(end=> #name { #text });
        }
        // A stable proc macro has no other way to warn.
        let rule = proc_macro2::Ident::new(self.rule.name(), start);
        quote_spanned! {start=>
            const _: () = {
                #[deprecated(note = #text)]
                const fn #rule() {}
                #rule()
            };
        }
    }
}

/// Proof that an error was reported, so that what depends on it can fail in silence.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reported(());

pub(crate) type Checked<T> = Result<T, Reported>;

#[derive(Default)]
pub(crate) struct Report {
    diagnostics: RefCell<Vec<Diagnostic>>,
    /// Whether the module has `#[allow(reserved_name)]`.
    pub allows_odd_names: Cell<bool>,
}

impl Report {
    pub fn add(
        &self,
        rule: Rule,
        at: impl Located,
        message: impl fmt::Display,
        help: impl fmt::Display,
    ) -> Reported {
        self.diagnostics
            .borrow_mut()
            .push(Diagnostic::new(rule, at.place(), message, help));
        Reported(())
    }

    /// Reports a name that nothing defines, and that a view could.
    pub fn unknown<T>(
        &self,
        missing: Missing,
        at: impl Located,
        message: String,
        help: String,
    ) -> Checked<T> {
        let diagnostic = Diagnostic::new(Rule::UnknownName, at.place(), message, help);
        self.diagnostics.borrow_mut().push(Diagnostic {
            missing: Some(missing),
            ..diagnostic
        });
        Err(Reported(()))
    }

    pub fn fail<T>(
        &self,
        rule: Rule,
        at: impl Located,
        message: impl fmt::Display,
        help: impl fmt::Display,
    ) -> Checked<T> {
        Err(self.add(rule, at, message, help))
    }

    /// Reports what syn could not parse, with `help` showing the right form.
    pub fn parsed<T>(&self, result: syn::Result<T>, help: &str) -> Checked<T> {
        result.map_err(|error| self.add(Rule::Syntax, Place::from(error.span()), error, help))
    }

    /// Points what `check` reports at `excerpt` within its place.
    pub fn within<T>(&self, excerpt: &str, check: impl FnOnce() -> T) -> T {
        let before = self.count();
        let result = check();
        for diagnostic in &mut self.diagnostics.borrow_mut()[before..] {
            diagnostic.excerpt.get_or_insert_with(|| excerpt.to_owned());
        }
        result
    }

    pub fn count(&self) -> usize {
        self.diagnostics.borrow().len()
    }

    pub fn has_error_from(&self, count: usize) -> bool {
        self.diagnostics.borrow()[count..]
            .iter()
            .any(Diagnostic::is_error)
    }

    /// Of what came after the first `count`, drops what is not to be kept.
    pub fn retain_from(&self, count: usize, keep: impl Fn(&Diagnostic) -> bool) {
        let mut diagnostics = self.diagnostics.borrow_mut();
        let later = diagnostics.split_off(count);
        diagnostics.extend(later.into_iter().filter(keep));
    }

    pub fn finish(self) -> Vec<Diagnostic> {
        self.diagnostics.into_inner()
    }
}

/// Collects every result before failing, so that each gets to report its errors.
pub(crate) fn all<T>(results: impl IntoIterator<Item = Checked<T>>) -> Checked<Vec<T>> {
    results
        .into_iter()
        .collect::<Vec<_>>()
        .into_iter()
        .collect()
}

/// "did you mean …?" if a candidate is close to `name`, and otherwise `fallback`.
pub fn suggest<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
    fallback: impl fmt::Display,
) -> String {
    let allowed = name.len().clamp(3, 24) / 3;
    let closest = candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= allowed && name.len() <= 128)
        .map(|candidate| {
            (
                edit_distance(name.as_bytes(), candidate.as_bytes()),
                candidate,
            )
        })
        .min();
    match closest {
        Some((distance, candidate)) if distance <= allowed => {
            format!("did you mean `{candidate}`?")
        }
        _ => fallback.to_string(),
    }
}

/// Insertions, deletions, changes and swaps of neighbours, ignoring case.
fn edit_distance(a: &[u8], b: &[u8]) -> usize {
    let mut rows: Vec<Vec<usize>> = vec![(0..=b.len()).collect()];
    for i in 1..=a.len() {
        let mut row = vec![i];
        for j in 1..=b.len() {
            let change = usize::from(!a[i - 1].eq_ignore_ascii_case(&b[j - 1]));
            let mut best = (rows[i - 1][j - 1] + change)
                .min(rows[i - 1][j] + 1)
                .min(row[j - 1] + 1);
            if i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1] {
                best = best.min(rows[i - 2][j - 2] + 1);
            }
            row.push(best);
        }
        rows.push(row);
    }
    rows[a.len()][b.len()]
}
