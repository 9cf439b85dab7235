//! The buffer that rows and source lines are written to, which are nine tenths of a site.
//!
//! It holds bytes, because a string would check for whole characters at each of the many short pieces.

use std::fmt;
use std::ops::Range;

use crate::support::text::WriteNumber;

pub struct Markup(Vec<u8>);

impl Markup {
    pub fn with_capacity(bytes: usize) -> Self {
        Self(Vec::with_capacity(bytes))
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn part(&self, range: Range<usize>) -> Self {
        Self(self.0[range].to_vec())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub fn push(&mut self, markup: &str) {
        self.push_bytes(markup.as_bytes());
    }

    #[inline(always)]
    pub fn push_bytes(&mut self, markup: &[u8]) {
        self.0.extend_from_slice(markup);
    }

    /// Quick for up to `USUAL` bytes: copying that many and cutting the excess takes no guess at the length.
    #[inline(always)]
    pub fn push_part<const USUAL: usize>(&mut self, markup: &[u8], part: Range<usize>) {
        let (rest, length) = (&markup[part.start..], part.end - part.start);
        match rest.first_chunk::<USUAL>() {
            Some(more) if length <= USUAL => self.push_start(more, length),
            _ => self.0.extend_from_slice(&rest[..length]),
        }
    }

    #[inline(always)]
    fn push_start<const N: usize>(&mut self, bytes: &[u8; N], length: usize) {
        let end = self.0.len() + length;
        self.0.extend_from_slice(bytes);
        self.0.truncate(end);
    }

    #[inline(never)]
    fn push_long(&mut self, number: u64) {
        self.push(itoa::Buffer::new().format(number));
    }

    /// From 1 to 9,999.
    #[inline]
    fn push_short(&mut self, number: u32) {
        // A digit in each byte, the first lowest: both halves are divided by ten at once.
        let halves = (number / 100) | (number % 100) << 16;
        let tens = ((halves * 103) >> 10) & 0x000f_000f;
        let digits = tens | (halves - 10 * tens) << 8;
        let zeros = digits.trailing_zeros() / 8;
        self.push_start(&((digits | 0x3030_3030) >> (8 * zeros)).to_le_bytes(), 4 - zeros as usize);
    }

    pub fn trim_line_end(&mut self) {
        self.0.pop_if(|byte| *byte == b'\n');
    }
}

impl fmt::Write for Markup {
    #[inline(always)]
    fn write_str(&mut self, markup: &str) -> fmt::Result {
        self.push(markup);
        Ok(())
    }

    #[inline(always)]
    fn write_char(&mut self, c: char) -> fmt::Result {
        self.write_str(c.encode_utf8(&mut [0; 4]))
    }
}

impl WriteNumber for Markup {
    #[inline(always)]
    fn write_number(&mut self, number: u64) -> fmt::Result {
        match number {
            0..10 => self.0.push(b'0' + number as u8),
            10..10_000 => self.push_short(number as u32),
            _ => self.push_long(number),
        }
        Ok(())
    }
}
