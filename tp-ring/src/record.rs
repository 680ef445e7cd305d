// SPDX-License-Identifier: MIT OR Apache-2.0

//! The bytes of one event, wherever they came from.

/// The byte order of the kernel that wrote a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ByteOrder {
    /// Least significant byte first.
    Little,
    /// Most significant byte first.
    Big,
}

macro_rules! readers {
    ($($int:ident)*) => {$(
        #[inline]
        pub(crate) fn $int(self, bytes: &[u8], offset: usize) -> Option<$int> {
            let bytes = *bytes.get(offset..)?.first_chunk()?;
            Some(match self {
                Self::Little => $int::from_le_bytes(bytes),
                Self::Big => $int::from_be_bytes(bytes),
            })
        }
    )*};
}

impl ByteOrder {
    /// The byte order of this program.
    pub const NATIVE: Self = if cfg!(target_endian = "big") {
        Self::Big
    } else {
        Self::Little
    };

    readers!(u16 u32 u64);

    /// Reads all of `bytes` as one unsigned integer, if there are 1, 2, 4 or 8 of them.
    #[inline]
    pub fn unsigned(self, bytes: &[u8]) -> Option<u64> {
        match bytes.len() {
            1 => Some(bytes[0].into()),
            2 => self.u16(bytes, 0).map(u64::from),
            4 => self.u32(bytes, 0).map(u64::from),
            8 => self.u64(bytes, 0),
            _ => None,
        }
    }

    /// Reads all of `bytes` as one signed integer, if there are 1, 2, 4 or 8 of them.
    #[inline]
    pub fn signed(self, bytes: &[u8]) -> Option<i64> {
        let value = self.unsigned(bytes)?;
        let unused = 64 - 8 * bytes.len();
        Some((value << unused) as i64 >> unused)
    }
}

/// One event's bytes, from its common header on. They may end in a few bytes of padding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RawRecord<'a> {
    bytes: &'a [u8],
    order: ByteOrder,
}

impl<'a> RawRecord<'a> {
    /// Wraps `bytes`, unless they are too few to hold an event ID.
    #[inline]
    pub fn new(bytes: &'a [u8], order: ByteOrder) -> Option<Self> {
        (bytes.len() >= 2).then_some(Self { bytes, order })
    }

    /// For the page walker, which has already checked the length.
    #[inline]
    pub(crate) fn from_slot(bytes: &'a [u8], order: ByteOrder) -> Self {
        Self { bytes, order }
    }

    /// The `ID` of the `format` file that describes this record.
    #[inline]
    pub fn event_id(self) -> u16 {
        self.order.u16(self.bytes, 0).unwrap_or_default()
    }

    /// The record as the kernel wrote it.
    #[inline]
    pub fn bytes(self) -> &'a [u8] {
        self.bytes
    }

    /// The byte order of its integers.
    #[inline]
    pub fn byte_order(self) -> ByteOrder {
        self.order
    }
}
