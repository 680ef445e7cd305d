// SPDX-License-Identifier: MIT OR Apache-2.0

//! Enum and flag values as a record holds them: a kernel may write one that the enum lacks.

use core::marker::PhantomData;
use core::{fmt, ops};

use crate::print::{self, Print, Sink};

/// An enum in a `#[trace_system]` module.
pub trait Enum: Copy + 'static {
    /// The variants, in the order of [`Self::LABELS`].
    const VARIANTS: &'static [Self];
    /// Each variant's [`bits`](Self::bits) and printed text.
    const LABELS: &'static [(u64, &'static str)];

    /// The value as stored, zero-extended.
    fn bits(self) -> u64;
}

/// A `#[flags]` enum, whose variants are masks.
pub trait Flags: Enum {
    /// What is printed between two flags.
    const SEPARATOR: &'static str;
}

/// A value that may or may not be a variant of `E`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Open<E>(u64, PhantomData<E>);

/// Any combination of the flags `E`, and of bits that `E` does not name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Set<E>(u64, PhantomData<E>);

impl<E: Enum> Open<E> {
    /// The variant, if `E` has one with this value.
    #[inline]
    pub fn known(self) -> Option<E> {
        E::VARIANTS
            .iter()
            .copied()
            .find(|variant| variant.bits() == self.0)
    }
}

impl<E: Enum> Print for Open<E> {
    fn print(&self, out: &mut impl Sink) {
        print::symbolic(out, self.0, E::LABELS.iter().copied());
    }
}

impl<E: Flags> Set<E> {
    /// No flags.
    #[inline]
    pub const fn empty() -> Self {
        Set(0, PhantomData)
    }

    /// Whether no bit is set.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether all of `flags` are set.
    #[inline]
    pub fn contains(self, flags: impl Into<Self>) -> bool {
        let mask = flags.into().0;
        self.0 & mask == mask
    }

    /// The named flags that are set.
    pub fn iter(self) -> impl Iterator<Item = E> {
        E::VARIANTS
            .iter()
            .copied()
            .filter(move |&flag| self.contains(flag))
    }
}

impl<E: Flags, T: Into<Self>> ops::BitOr<T> for Set<E> {
    type Output = Self;

    #[inline]
    fn bitor(self, other: T) -> Self {
        Set(self.0 | other.into().0, PhantomData)
    }
}

impl<E: Flags, T: Into<Self>> ops::BitOrAssign<T> for Set<E> {
    #[inline]
    fn bitor_assign(&mut self, other: T) {
        self.0 |= other.into().0;
    }
}

impl<E: Flags> Print for Set<E> {
    fn print(&self, out: &mut impl Sink) {
        print::flags(out, self.0, E::LABELS.iter().copied(), E::SEPARATOR);
    }
}

macro_rules! stored_value {
    ($name:ident: $bound:ident) => {
        impl<E: $bound> $name<E> {
            /// Wraps a stored value, zero-extended.
            #[inline]
            pub const fn from_bits(bits: u64) -> Self {
                $name(bits, PhantomData)
            }

            /// The stored value, zero-extended.
            #[inline]
            pub const fn bits(self) -> u64 {
                self.0
            }
        }

        impl<E: $bound> From<E> for $name<E> {
            #[inline]
            fn from(variant: E) -> Self {
                Self::from_bits(variant.bits())
            }
        }

        impl<E: $bound> PartialEq<E> for $name<E> {
            #[inline]
            fn eq(&self, variant: &E) -> bool {
                self.0 == variant.bits()
            }
        }

        impl<E: $bound> fmt::Display for $name<E> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                print::display(self, f)
            }
        }

        impl<E: $bound> fmt::Debug for $name<E> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                print::display(self, f)
            }
        }
    };
}

stored_value!(Open: Enum);
stored_value!(Set: Flags);
