//! Reads numbers from bytes that may end at any point.

use std::borrow::Cow;
use std::io::Read;

use flate2::bufread::ZlibDecoder;
use object::{Endian, Endianness};

use crate::support::limits;

/// The bytes that are still to be read. Each method returns `None` if they end too early.
#[derive(Clone, Copy)]
pub struct Cursor<'b> {
    pub rest: &'b [u8],
    endian: Endianness,
}

impl<'b> Cursor<'b> {
    pub fn new(bytes: &'b [u8], endian: Endianness) -> Self {
        Self { rest: bytes, endian }
    }

    pub fn little_endian(bytes: &'b [u8]) -> Self {
        Self::new(bytes, Endianness::Little)
    }

    /// A cursor that is `offset` bytes further on.
    pub fn at(mut self, offset: u64) -> Option<Self> {
        self.take(offset).map(|_| self)
    }

    pub fn take(&mut self, count: u64) -> Option<&'b [u8]> {
        self.rest.split_off(..usize::try_from(count).ok()?)
    }

    pub fn take_items(&mut self, count: u64, item_bytes: u64) -> Option<&'b [u8]> {
        self.take(count.checked_mul(item_bytes)?)
    }

    /// Skips the padding that follows `length` bytes up to a multiple of 8. The last item of a section may have none.
    pub fn skip_padding(&mut self, length: usize) {
        self.rest = self.rest.get(length.next_multiple_of(8) - length..).unwrap_or_default();
    }

    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (array, rest) = self.rest.split_first_chunk()?;
        self.rest = rest;
        Some(*array)
    }

    pub fn u16(&mut self) -> Option<u16> {
        self.array().map(|bytes| self.endian.read_u16(bytes))
    }

    pub fn u32(&mut self) -> Option<u32> {
        self.array().map(|bytes| self.endian.read_u32(bytes))
    }

    pub fn u64(&mut self) -> Option<u64> {
        self.array().map(|bytes| self.endian.read_u64(bytes))
    }

    /// A number in LEB128: seven bits to a byte, the lowest first.
    pub fn number(&mut self) -> Option<u32> {
        let mut number = 0u64;
        for shift in [0, 7, 14, 21, 28] {
            let [byte] = self.array()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return number.try_into().ok();
            }
        }
        None
    }

    /// The length of a list whose items take at least a byte each, so that it is safe to make room for them.
    pub fn length(&mut self) -> Option<usize> {
        self.number().map(|length| length as usize).filter(|&length| length <= self.rest.len())
    }

    /// Reads text that follows two lengths: its own, and its compressed length, which is 0 if it is not compressed.
    pub fn packed_text(&mut self) -> Option<PackedText<'b>> {
        let (length, packed_length) = (self.number()?, self.number()?);
        let is_packed = packed_length > 0;
        let bytes = self.take(if is_packed { packed_length } else { length }.into())?;
        Some(PackedText { bytes: bytes.into(), unpacked_length: is_packed.then_some(length) })
    }
}

/// Names of files or functions, possibly compressed with zlib.
pub struct PackedText<'b> {
    pub bytes: Cow<'b, [u8]>,
    pub unpacked_length: Option<u32>,
}

impl PackedText<'_> {
    pub fn into_owned(self) -> PackedText<'static> {
        PackedText { bytes: self.bytes.into_owned().into(), unpacked_length: self.unpacked_length }
    }

    /// The decompressed text. `None` if it is damaged, or claims a higher compression ratio than real names have.
    pub fn unpack(&self) -> Option<Cow<'_, [u8]>> {
        let Some(length) = self.unpacked_length.map(u64::from) else { return Some(Cow::Borrowed(&self.bytes)) };
        if length > limits::UNPACKED_RATIO * self.bytes.len() as u64 {
            return None;
        }
        let mut text = Vec::with_capacity(length as usize + 1);
        ZlibDecoder::new(&*self.bytes).take(length + 1).read_to_end(&mut text).ok()?;
        (text.len() as u64 == length).then_some(text.into())
    }
}
