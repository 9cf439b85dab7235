//! What notes and counters share: a header, then tagged records of 32-bit words and strings.

use crate::formats::Unreadable;

pub const FUNCTION: u32 = 0x0100_0000;

/// The versions of gcc whose layout this reader has been compared with.
const KNOWN_VERSIONS: std::ops::RangeInclusive<u32> = 9..=16;
/// From this version, lengths are in bytes and not in words, and the header has a checksum.
const UNPADDED_SINCE: u32 = 12;

pub fn damaged(what: &str) -> Unreadable {
    Unreadable::new(None, format!("the file is damaged or cut short: {what}"))
}

/// The bytes that are left of a file or a record.
#[derive(Clone, Copy, Default)]
pub struct Words<'b> {
    bytes: &'b [u8],
    is_big_endian: bool,
    /// The size in bytes of the unit that lengths are given in: 4 before gcc 12, and then 1.
    unit: usize,
}

pub struct Record<'b> {
    pub tag: u32,
    pub body: Words<'b>,
    /// The stated length in bytes. Counters that are all zero have a length, but no body.
    pub length: usize,
}

impl<'b> Words<'b> {
    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// How many zero bytes come next.
    pub fn leading_zeros(&self) -> usize {
        self.bytes.iter().take_while(|byte| **byte == 0).count()
    }

    /// What comes before `rest`, which must be a later state of `self`.
    pub fn until(self, rest: Self) -> Self {
        Self { bytes: &self.bytes[..self.len() - rest.len()], ..self }
    }

    #[inline]
    pub fn word(&mut self) -> Option<u32> {
        let (word, rest) = self.bytes.split_first_chunk()?;
        self.bytes = rest;
        Some(if self.is_big_endian { u32::from_be_bytes(*word) } else { u32::from_le_bytes(*word) })
    }

    /// The low word comes first, in either byte order.
    #[inline]
    pub fn counter(&mut self) -> Option<u64> {
        Some(u64::from(self.word()?) | u64::from(self.word()?) << 32)
    }

    #[inline]
    fn take(&mut self, units: u32) -> Option<&'b [u8]> {
        let (taken, rest) = self.bytes.split_at_checked((units as usize).checked_mul(self.unit)?)?;
        self.bytes = rest;
        Some(taken)
    }

    /// Reads a string, without its terminator and padding.
    #[inline]
    pub fn string(&mut self) -> Option<&'b [u8]> {
        let length = self.word()?;
        let mut text = self.take(length)?;
        while let [rest @ .., 0] = text {
            text = rest;
        }
        Some(text)
    }

    #[inline]
    pub fn record(&mut self) -> Option<Record<'b>> {
        let (tag, length) = (self.word()?, self.word()? as i32);
        let bytes = self.take(length.max(0) as u32)?;
        let length = (length.unsigned_abs() as usize).saturating_mul(self.unit);
        Some(Record { tag, body: Self { bytes, ..*self }, length })
    }
}

/// The compiler that wrote a file, as far as the file tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Producer {
    Gcc {
        major: u32,
        minor: u32,
    },
    /// `clang --coverage` claims to be gcc 4.8 or 11.1, but counts lines in its own way.
    Clang,
}

pub struct Header<'b> {
    /// For a counter file, this is only the claimed version: clang is not told from gcc.
    pub producer: Producer,
    /// Equal in the notes and the counters of one compilation.
    pub stamp: u32,
    /// Where the compiler ran; only notes have it.
    pub(super) folder: &'b [u8],
    pub(super) records: Words<'b>,
}

impl<'b> Header<'b> {
    pub fn of_notes(bytes: &'b [u8]) -> Result<Self, Unreadable> {
        let mut header = Self::read(bytes, *b"gcno", "notes")?;
        match header.producer {
            Producer::Gcc { major: 9.., .. } if header.is_known() => {
                let rest = header.records.string().zip(header.records.word());
                let (folder, marks_unexecuted_blocks) = rest.ok_or_else(|| damaged("its header is incomplete"))?;
                header.folder = folder;
                // gcc always sets this flag, so notes without it are from clang.
                if marks_unexecuted_blocks == 0 {
                    header.producer = Producer::Clang;
                }
            }
            // clang ends its notes with an empty record. gcc's end with a list of lines, whose last is not 0.
            Producer::Gcc { major: 4, .. } if bytes.ends_with(&[0; 16]) => header.producer = Producer::Clang,
            _ => {}
        }
        Ok(header)
    }

    pub fn of_counters(bytes: &'b [u8]) -> Result<Self, Unreadable> {
        Self::read(bytes, *b"gcda", "counters")
    }

    /// Whether covsite can read the rest by itself.
    pub fn is_known(&self) -> bool {
        matches!(self.producer, Producer::Gcc { major, .. } if KNOWN_VERSIONS.contains(&major))
    }

    fn read(bytes: &'b [u8], magic: [u8; 4], what: &str) -> Result<Self, Unreadable> {
        let mut records = Words { bytes, is_big_endian: bytes.starts_with(&magic), unit: 4 };
        let mut word = || records.word().ok_or_else(|| damaged("its header is incomplete"));
        let foreign = || Unreadable::new(None, format!("these are not gcc's {what}"));
        if word()?.to_be_bytes() != magic {
            return Err(foreign());
        }
        let (major, minor) = version(word()?.to_be_bytes()).ok_or_else(foreign)?;
        let stamp = word()?;
        if major >= UNPADDED_SINCE {
            word()?;
            records.unit = 1;
        }
        Ok(Self { producer: Producer::Gcc { major, minor }, stamp, folder: &[], records })
    }
}

/// `B22*` is 12.2 and `A93*` is 9.3. Before gcc 7, `408*` is 4.8.
fn version([first, second, third, _]: [u8; 4]) -> Option<(u32, u32)> {
    let digit = |byte: u8| char::from(byte).to_digit(10);
    match first {
        b'A'..=b'Z' => Some((u32::from(first - b'A') * 10 + digit(second)?, digit(third)?)),
        _ => Some((digit(first)?, digit(second)? * 10 + digit(third)?)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_read_in_both_spellings() {
        let read = [b"B22*", b"A93*", b"408*", b"B?2*"].map(|text| version(*text));
        assert_eq!(read, [Some((12, 2)), Some((9, 3)), Some((4, 8)), None]);
    }

    #[test]
    fn both_byte_orders_give_the_same_words() {
        let little = b"adcg*31B\x07\0\0\0\x05\0\0\0\x01\0\0\0";
        let big = b"gcdaB13*\0\0\0\x07\0\0\0\x05\0\0\0\x01";
        for bytes in [little, big] {
            let mut header = Header::of_counters(bytes).unwrap();
            assert_eq!((header.producer, header.stamp), (Producer::Gcc { major: 11, minor: 3 }, 7));
            assert_eq!(header.records.counter(), Some(5 + (1 << 32)));
        }
    }
}
