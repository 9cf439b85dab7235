//! Indexed profiles (`.profdata`), which `llvm-profdata merge` writes: a hash table from names to counters.

use super::bytes::Cursor;
use super::counts::{BitmapLayout, Counters};
use super::raw_profile::build_ids;
use super::{Fault, ProfileKey};

const MAGIC: &[u8] = b"\xfflprofi\x81";

/// LLVM 14 writes version 7, and 23 writes 14.
const VERSIONS: std::ops::RangeInclusive<u32> = 7..=14;
const FIRST_WITH_BUILD_IDS: u32 = 9;
const FIRST_WITH_BITMAPS: u32 = 11;
const FIRST_WITH_PACKED_BITMAPS: u32 = 14;

/// The positions of the header fields that hold the offsets of the hash table and of the build IDs.
const TABLE_FIELD: u64 = 32;
const BUILD_IDS_FIELD: u64 = 48;

pub struct IndexedProfile<'b> {
    /// The build IDs of the programs and libraries whose raw profiles were merged, where those had any.
    pub build_ids: Vec<&'b [u8]>,
    /// The functions that ran.
    pub functions: Vec<(ProfileKey, Counters)>,
}

impl<'b> IndexedProfile<'b> {
    pub fn parse(bytes: &'b [u8]) -> Result<Self, Fault> {
        let after_magic = bytes.strip_prefix(MAGIC).ok_or(Fault::Damaged)?;
        match Cursor::little_endian(after_magic).u32().ok_or(Fault::Damaged)? {
            version if VERSIONS.contains(&version) => Self::of_version(bytes, version).ok_or(Fault::Damaged),
            _ => Err(Fault::UnknownVersion),
        }
    }

    fn of_version(bytes: &'b [u8], version: u32) -> Option<Self> {
        let file = Cursor::little_endian(bytes);
        let mut profile = Self { build_ids: Vec::new(), functions: Vec::new() };
        if version >= FIRST_WITH_BUILD_IDS {
            let mut ids = file.at(file.at(BUILD_IDS_FIELD)?.u64()?)?;
            let length = ids.u64()?;
            profile.build_ids = build_ids(Cursor::little_endian(ids.take(length)?))?;
        }
        let mut table = file.at(file.at(TABLE_FIELD)?.u64()?)?;
        let (buckets, mut names) = (table.u64()?, table.u64()?);
        // Buckets are stored in table order. Requiring that keeps a damaged file from having bytes read twice.
        let mut unread = bytes.len();
        for _ in 0..buckets {
            let offset = table.u64()?;
            if offset == 0 {
                continue;
            }
            let mut bucket = file.at(offset).filter(|bucket| bucket.rest.len() <= unread)?;
            for _ in 0..bucket.u16()? {
                let (name, name_bytes, record_bytes) = (bucket.u64()?, bucket.u64()?, bucket.u64()?);
                bucket.take(name_bytes)?;
                let mut records = Cursor::little_endian(bucket.take(record_bytes)?);
                while !records.rest.is_empty() {
                    let (identity, counters) =
                        (ProfileKey { name, structure: records.u64()? }, counters(&mut records, version)?);
                    profile
                        .functions
                        .extend(counters.values.iter().any(|&value| value > 0).then_some((identity, counters)));
                }
                names = names.checked_sub(1)?;
            }
            unread = bucket.rest.len();
        }
        (names == 0).then_some(profile)
    }
}

fn counters(record: &mut Cursor<'_>, version: u32) -> Option<Counters> {
    let words = |record: &mut Cursor<'_>| (0..record.u64()?).map(|_| record.u64()).collect::<Option<Vec<u64>>>();
    let padded_bytes = |record: &mut Cursor<'_>| {
        let length = record.u64()?;
        record.take(length).map(Vec::from).inspect(|bytes| record.skip_padding(bytes.len()))
    };
    let values = words(record)?;
    let bitmap = match version {
        ..FIRST_WITH_BITMAPS => Vec::new(),
        // Each byte takes a whole word.
        FIRST_WITH_BITMAPS..FIRST_WITH_PACKED_BITMAPS => words(record)?.into_iter().map(|word| word as u8).collect(),
        // Skip the second list, which says which blocks of GPU code ran alike in all threads.
        _ => padded_bytes(record).filter(|_| padded_bytes(record).is_some())?,
    };
    // Skip the value profile data. Its length includes the four bytes of the length itself.
    let value_bytes = record.u32()?.checked_sub(4)?;
    record.take(value_bytes.into())?;
    let bitmap_layout = if version == FIRST_WITH_BITMAPS { BitmapLayout::ByValues } else { BitmapLayout::ByPaths };
    Some(Counters { values, bitmap, bitmap_layout })
}
