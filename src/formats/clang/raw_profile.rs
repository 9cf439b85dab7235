//! Raw profiles (`.profraw`), which a program writes as it ends. They are copies of its memory, in its byte order.

use object::Endianness;

use super::bytes::Cursor;
use super::counts::{BitmapLayout, Counters};
use super::sections::Correlation;
use super::{Fault, ProfileKey, names};

/// The magic numbers of 64-bit and of 32-bit programs.
const MAGIC_64: u64 = u64::from_be_bytes(*b"\xfflprofr\x81");
const MAGIC_32: u64 = u64::from_be_bytes(*b"\xfflprofR\x81");

/// LLVM 14 to 17 write version 8, 18 writes 9, 19 to 22 write 10, and 23 writes 11.
const VERSIONS: std::ops::RangeInclusive<u32> = 8..=11;
const FIRST_WITH_BITMAPS: u32 = 9;
const FIRST_WITH_VTABLES: u32 = 10;
const FIRST_WITH_UNIFORM_COUNTERS: u32 = 11;

/// This flag in the version says that a counter is one byte, which is cleared when its code runs.
const HAS_BYTE_COUNTERS: u64 = 1 << 60;

/// What one program or library wrote. A file may have several of these, end to end.
pub struct RawProfile<'b> {
    pub build_ids: Vec<&'b [u8]>,
    /// The hash of the program's function names.
    pub names_hash: u64,
    layout: Layout,
    records: &'b [u8],
    counters: &'b [u8],
    bitmaps: &'b [u8],
    /// How far the counters and the bitmaps were from the records, in the program's memory.
    distances: [u64; 2],
}

#[derive(Clone, Copy)]
struct Layout {
    endian: Endianness,
    version: u32,
    pointer_bytes: u64,
    counter_bytes: u64,
}

/// One function's part of a raw profile.
pub struct Record<'b> {
    pub identity: ProfileKey,
    counters: &'b [u8],
    bitmap: &'b [u8],
    layout: Layout,
}

pub fn is_raw_profile(bytes: &[u8]) -> bool {
    machine(bytes).is_some()
}

/// The byte order and the size of a pointer, by the magic number.
fn machine(bytes: &[u8]) -> Option<(Endianness, u64)> {
    [Endianness::Little, Endianness::Big].into_iter().find_map(|endian| match Cursor::new(bytes, endian).u64()? {
        MAGIC_64 => Some((endian, 8)),
        MAGIC_32 => Some((endian, 4)),
        _ => None,
    })
}

impl<'b> RawProfile<'b> {
    pub fn parse_all(mut bytes: &'b [u8]) -> Result<Vec<Self>, Fault> {
        let mut profiles = Vec::new();
        loop {
            let (endian, pointer_bytes) = machine(bytes).ok_or(Fault::Damaged)?;
            let mut cursor = Cursor::new(&bytes[8..], endian);
            let flags = cursor.u64().ok_or(Fault::Damaged)?;
            let counter_bytes = if flags & HAS_BYTE_COUNTERS == 0 { 8 } else { 1 };
            let layout = Layout { endian, version: flags as u32, pointer_bytes, counter_bytes };
            if !VERSIONS.contains(&layout.version) {
                return Err(Fault::UnknownVersion);
            }
            profiles.push(Self::parse(&mut cursor, layout).ok_or(Fault::Damaged)?);
            // Skip to the next profile, past padding and value profile data, which coverage does not need.
            let end = (bytes.len() - cursor.rest.len()).next_multiple_of(8);
            match (end..bytes.len()).step_by(8).find(|&at| is_raw_profile(&bytes[at..])) {
                Some(next) => bytes = &bytes[next..],
                None => return Ok(profiles),
            }
        }
    }

    fn parse(cursor: &mut Cursor<'b>, layout: Layout) -> Option<Self> {
        let mut field = |since: u32| if layout.version >= since { cursor.u64() } else { Some(0) };
        let (id_bytes, records, padding_before_counters) = (field(0)?, field(0)?, field(0)?);
        let (counters, padding_after_counters) = (field(0)?, field(0)?);
        let (bitmap_bytes, padding_after_bitmaps) = (field(FIRST_WITH_BITMAPS)?, field(FIRST_WITH_BITMAPS)?);
        let [uniform_counters, padding_after_uniform, _] = [(); 3].map(|()| field(FIRST_WITH_UNIFORM_COUNTERS));
        let (name_bytes, distances) = (field(0)?, [field(0)?, field(FIRST_WITH_BITMAPS)?]);
        // Skip the address of the names, two sizes of vtable data, and the number of value kinds.
        [0, FIRST_WITH_VTABLES, FIRST_WITH_VTABLES, 0].into_iter().try_for_each(|since| field(since).map(drop))?;

        let build_ids = build_ids(Cursor::new(cursor.take(id_bytes)?, layout.endian))?;
        let records = cursor.take_items(records, layout.record_bytes())?;
        cursor.take(padding_before_counters)?;
        let counters = cursor.take_items(counters, layout.counter_bytes)?;
        cursor.take(padding_after_counters)?;
        let bitmaps = cursor.take(bitmap_bytes)?;
        cursor.take(padding_after_bitmaps)?;
        cursor.take_items(uniform_counters?, 8)?;
        cursor.take(padding_after_uniform?)?;
        let names_hash = names::section_hash(cursor.take(name_bytes)?);
        Some(Self { build_ids, names_hash, layout, records, counters, bitmaps, distances })
    }

    /// Whether the records have the size of a program's records section of `bytes`, which may lack the final padding.
    pub fn has_records_of_size(&self, bytes: u64) -> bool {
        bytes.checked_next_multiple_of(8) == Some(self.records.len() as u64)
    }

    /// With `-profile-correlate`, a profile has only counters, and the program says whose they are.
    pub fn needs_correlation(&self) -> bool {
        self.records.is_empty() && !self.counters.is_empty()
    }

    /// The function records, in link order. `None` if one points outside the profile.
    pub fn records(&self, correlation: Option<&Correlation>) -> Option<Vec<Record<'b>>> {
        let size = self.layout.record_bytes();
        let correlation = correlation.filter(|_| self.needs_correlation());
        let encoded = correlation.map_or(self.records, |correlation| &correlation.records);
        let mut records = Vec::with_capacity(encoded.len() / size as usize);
        for (bytes, index) in encoded.chunks_exact(size as usize).zip(0u64..) {
            // Pointers in a profile's records are relative to the record. In a program's records, they are addresses.
            let relative = || self.distances.map(|distance| distance.wrapping_sub(index * size));
            let bases = correlation.map_or_else(relative, |correlation| correlation.addresses);
            records.extend(Some(self.record(bytes, bases)?).filter(|record| !record.counters.is_empty()));
        }
        // Only aliases share counters. Limit the sharing, or a small file could expand to a huge amount of data.
        let claimed: usize = records.iter().map(|record| record.counters.len() + record.bitmap.len()).sum();
        (claimed / 8 <= encoded.len() + self.counters.len() + self.bitmaps.len()).then_some(records)
    }

    /// Decodes one record. `bases` are the pointer values that would mean the first counter and the first bitmap.
    fn record(&self, bytes: &[u8], bases: [u64; 2]) -> Option<Record<'b>> {
        let Layout { endian, version, pointer_bytes, counter_bytes } = self.layout;
        let mut cursor = Cursor::new(bytes, endian);
        let identity = ProfileKey { name: cursor.u64()?, structure: cursor.u64()? };
        // On Windows, only the lower half of a pointer is valid.
        let mut pointer = |since: u32| match (version >= since, pointer_bytes) {
            (false, _) => Some(0),
            (true, 8) => cursor.u64().map(|pointer| pointer as u32),
            (true, _) => cursor.u32(),
        };
        let (to_counters, _, to_bitmap) =
            (pointer(0)?, pointer(FIRST_WITH_UNIFORM_COUNTERS)?, pointer(FIRST_WITH_BITMAPS)?);
        // Skip the pointers to the function and to its value profile data.
        cursor.take(2 * pointer_bytes)?;
        let counters = cursor.u32()?;
        cursor.take(self.layout.value_site_bytes())?;
        let bitmap_bytes = if version >= FIRST_WITH_BITMAPS { cursor.u32()? } else { 0 };
        let part = |section: &'b [u8], pointer: u32, base: u64, length: u64| match length {
            0 => Some(&section[..0]),
            _ => Cursor::new(section, endian).at(pointer.wrapping_sub(base as u32).into())?.take(length),
        };
        Some(Record {
            identity,
            counters: part(self.counters, to_counters, bases[0], u64::from(counters) * counter_bytes)?,
            bitmap: part(self.bitmaps, to_bitmap, bases[1], bitmap_bytes.into())?,
            layout: self.layout,
        })
    }
}

/// Reads a list of build IDs, each with its length before it and padding after it.
pub(super) fn build_ids(mut cursor: Cursor<'_>) -> Option<Vec<&[u8]>> {
    let mut ids = Vec::new();
    while !cursor.rest.is_empty() {
        let length = cursor.u64()?;
        ids.push(cursor.take(length)?);
        cursor.skip_padding(length as usize);
    }
    Some(ids)
}

impl Layout {
    /// The size of a record's counts of value profiling sites, with their padding.
    fn value_site_bytes(self) -> u64 {
        if self.version >= FIRST_WITH_VTABLES { 8 } else { 4 }
    }

    fn record_bytes(self) -> u64 {
        let since = |version: u32| u64::from(self.version >= version);
        let pointers = 3 + since(FIRST_WITH_BITMAPS) + since(FIRST_WITH_UNIFORM_COUNTERS);
        let lengths = 4 + 4 * since(FIRST_WITH_BITMAPS);
        (16 + pointers * self.pointer_bytes + lengths + self.value_site_bytes()).next_multiple_of(8)
    }
}

impl Record<'_> {
    /// `None` if the function never ran.
    pub fn counters(&self) -> Option<Counters> {
        let values = if self.layout.counter_bytes == 1 {
            self.counters.contains(&0).then(|| self.counters.iter().map(|&byte| u64::from(byte == 0)).collect())?
        } else {
            let mut cursor = Cursor::new(self.counters, self.layout.endian);
            self.counters.iter().any(|&byte| byte != 0).then(|| std::iter::from_fn(|| cursor.u64()).collect())?
        };
        let is_llvm_18 = self.layout.version == FIRST_WITH_BITMAPS;
        let bitmap_layout = if is_llvm_18 { BitmapLayout::ByValues } else { BitmapLayout::ByPaths };
        Some(Counters { values, bitmap: self.bitmap.into(), bitmap_layout })
    }
}
