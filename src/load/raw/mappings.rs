//! The functions' coverage mappings in a program, for what `llvm-cov export` does not tell.
//!
//! LLVM's "Code Coverage Mapping Format" describes them.

use std::io::Read;

use flate2::read::ZlibDecoder;
use xxhash_rust::xxh3::xxh3_64;

use crate::formats::llvm::ConstantSide;
use crate::model::{Point, Span};
use crate::support::sort::TinySort;

const HEADER_BYTES: usize = 28;

/// What stands in place of a region's counter to give its kind.
const BRANCH: u32 = 4 << 3;
const DECISION: u32 = 5 << 3;
const BRANCH_OF_DECISION: u32 = 6 << 3;
const ALWAYS_ZERO: u32 = 0;
/// A number with this in its two lowest bits names a counter.
const COUNTER: u32 = 1;
/// clang 18 gives where a decision's bitmap starts, and it is at most so long. Later ones give its end, in bits.
const DECISION_BYTES: u32 = 8;
/// A function with more for each byte of its mapping gets no [`Definition`], so that no small file makes a huge profile.
const COUNTERS_PER_BYTE: usize = 64;

/// One program's record of a function.
#[derive(Clone, Copy, Default)]
pub struct Definition {
    /// The hashes of its name, of its control flow, and of all its regions.
    pub name: u64,
    pub shape: u64,
    pub text: u64,
    pub start: Point,
    /// Whether the program only saw the function, and has no code for it.
    pub is_placeholder: bool,
    /// Enough of each for its record in a profile.
    pub counters: u32,
    pub bitmap_bytes: u32,
}

struct Mapping<'b> {
    /// The hashes of the function's name, of its shape, and of its unit's file names.
    name: u64,
    shape: u64,
    unit: u64,
    numbers: Numbers<'b>,
}

/// A header has the hash of the name, the length of the rest, the hash of the shape, and then that of the unit.
fn mappings(mut section: &[u8]) -> impl Iterator<Item = Mapping<'_>> {
    std::iter::from_fn(move || {
        let (header, rest) = section.split_first_chunk::<HEADER_BYTES>()?;
        let numbers = rest.get(..u32::from_le_bytes(*header[8..].first_chunk()?) as usize).unwrap_or(rest);
        section = section.get((HEADER_BYTES + numbers.len()).next_multiple_of(8)..).unwrap_or_default();
        let hashes = [header.first_chunk()?, header[12..].first_chunk()?, header.last_chunk()?];
        let [name, shape, unit] = hashes.map(|bytes| u64::from_le_bytes(*bytes));
        Some(Mapping { name, shape, unit, numbers: Numbers(numbers.iter()) })
    })
}

/// A hash for each source file that was compiled into the program.
pub fn units(section: &[u8]) -> Vec<u64> {
    let mut units: Vec<u64> = mappings(section).map(|mapping| mapping.unit).collect();
    units.tiny_sort();
    units.dedup();
    units
}

/// A mapping that cannot be read to its end is passed over, so all of its branches count.
pub fn functions(section: &[u8]) -> impl Iterator<Item = (Option<Definition>, Vec<ConstantSide>)> {
    mappings(section).filter_map(function)
}

fn function(Mapping { name, shape, mut numbers, .. }: Mapping<'_>) -> Option<(Option<Definition>, Vec<ConstantSide>)> {
    let files = numbers.next()?;
    numbers.pass(files.into())?;
    // Each unit numbers the files in its own way, but the rest is the same for the same code.
    let text = numbers.0.as_slice();
    let (mut counters, mut bitmap_bytes, mut start, mut sides) = (0, 0, None, Vec::new());
    let mut counter = |numbers: &mut Numbers<'_>| {
        let number = numbers.next()?;
        counters = counters.max(if number & 3 == COUNTER { (number >> 2) + 1 } else { 0 });
        Some(number)
    };
    for _ in 0..2 * u64::from(numbers.next()?) {
        counter(&mut numbers)?;
    }
    for file in 0..files {
        let mut line = 0u32;
        for _ in 0..numbers.next()? {
            let kind = counter(&mut numbers)?;
            let both = match kind {
                BRANCH | BRANCH_OF_DECISION => Some([counter(&mut numbers)?, counter(&mut numbers)?]),
                _ => None,
            };
            if kind == DECISION {
                bitmap_bytes = numbers.next()?.checked_add(DECISION_BYTES)?.max(bitmap_bytes);
            }
            numbers.pass(match kind {
                DECISION => 1,
                BRANCH_OF_DECISION => 3,
                _ => 0,
            })?;
            line = line.checked_add(numbers.next()?)?;
            let span = Span::from([line, numbers.next()?, line.checked_add(numbers.next()?)?, numbers.next()?]);
            start.get_or_insert(span.start);
            if let Some([if_true, if_false]) = both.map(|both| both.map(|counter| counter == ALWAYS_ZERO))
                && if_true != if_false
            {
                sides.push(ConstantSide { function: name, file, span, is_false: if_false });
            }
        }
    }
    let is_placeholder = shape == 0 && counters == 0;
    let definition =
        Definition { name, shape, text: xxh3_64(text), start: start?, is_placeholder, counters, bitmap_bytes };
    let is_small = counters.max(bitmap_bytes) as usize <= COUNTERS_PER_BYTE * text.len();
    (numbers.0.len() == 0).then_some((is_small.then_some(definition), sides))
}

/// The section of function names has a block for each unit: two lengths, and the names with a byte 1 between them.
/// The second length is 0 unless zlib has packed them.
pub fn names(section: &[u8]) -> impl Iterator<Item = String> {
    let mut numbers = Numbers(section.iter());
    let blocks = std::iter::from_fn(move || {
        // Zeros pad the blocks.
        let length = std::iter::from_fn(|| numbers.next()).find(|&length| length > 0)?;
        let packed = numbers.next()?;
        let (block, rest) = numbers.0.as_slice().split_at_checked(if packed > 0 { packed } else { length } as usize)?;
        numbers = Numbers(rest.iter());
        let mut text = Vec::new();
        match packed {
            0 => text.extend(block),
            _ => _ = ZlibDecoder::new(block).take(length.into()).read_to_end(&mut text).ok()?,
        }
        Some(text)
    });
    blocks.flat_map(|text| String::from_utf8_lossy(&text).split('\u{1}').map(Into::into).collect::<Vec<_>>())
}

/// In LEB128.
struct Numbers<'b>(std::slice::Iter<'b, u8>);

impl Numbers<'_> {
    fn next(&mut self) -> Option<u32> {
        let mut number = 0u64;
        for (shift, byte) in (0..35).step_by(7).zip(&mut self.0) {
            number |= u64::from(byte & 0x7f) << shift;
            if byte & 0x80 == 0 {
                return number.try_into().ok();
            }
        }
        None
    }

    fn pass(&mut self, count: u64) -> Option<()> {
        (0..count).try_for_each(|_| self.next().map(drop))
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::write::ZlibEncoder;

    #[test]
    fn names_are_read_from_packed_plain_and_cut_blocks() {
        let mut packer = ZlibEncoder::new(Vec::new(), Default::default());
        packer.write_all(b"f\x01main").unwrap();
        let packed = packer.finish().unwrap();
        let section = [&[6, packed.len() as u8][..], &packed, &[0, 0, 1, 0, b'g', 9, 0, b'h']].concat();
        assert_eq!(super::names(&section).collect::<Vec<_>>(), ["f", "main", "g"]);
    }
}
