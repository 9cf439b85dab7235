//! The functions' coverage mappings in a program, for what `llvm-cov export` does not tell.
//!
//! LLVM's "Code Coverage Mapping Format" describes them.

use crate::formats::llvm::ConstantSide;
use crate::model::Span;
use crate::support::sort::TinySort;

const HEADER_BYTES: usize = 28;

/// What stands in place of a region's counter to give its kind.
const BRANCH: u32 = 4 << 3;
const DECISION: u32 = 5 << 3;
const BRANCH_OF_DECISION: u32 = 6 << 3;
const ALWAYS_ZERO: u32 = 0;

struct Mapping<'b> {
    /// The hashes of the function's name, and of its unit's file names.
    name: u64,
    unit: u64,
    numbers: Numbers<'b>,
}

/// A header has the hash of the name, the length of the rest, the hash of the shape, and then that of the unit.
fn mappings(mut section: &[u8]) -> impl Iterator<Item = Mapping<'_>> {
    std::iter::from_fn(move || {
        let (header, rest) = section.split_first_chunk::<HEADER_BYTES>()?;
        let numbers = rest.get(..u32::from_le_bytes(*header[8..].first_chunk()?) as usize).unwrap_or(rest);
        section = section.get((HEADER_BYTES + numbers.len()).next_multiple_of(8)..).unwrap_or_default();
        let [name, unit] = [header.first_chunk()?, header.last_chunk()?].map(|bytes| u64::from_le_bytes(*bytes));
        Some(Mapping { name, unit, numbers: Numbers(numbers.iter()) })
    })
}

/// A hash for each source file that was compiled into the program.
pub fn units(section: &[u8]) -> Vec<u64> {
    let mut units: Vec<u64> = mappings(section).map(|mapping| mapping.unit).collect();
    units.tiny_sort();
    units.dedup();
    units
}

/// A mapping that cannot be read to its end gives none, so all of its branches count.
pub fn constant_sides(section: &[u8]) -> impl Iterator<Item = ConstantSide> {
    mappings(section).filter_map(constant_sides_of).flatten()
}

fn constant_sides_of(Mapping { name, mut numbers, .. }: Mapping<'_>) -> Option<Vec<ConstantSide>> {
    let files = numbers.next()?;
    numbers.pass(files.into())?;
    let expressions = numbers.next()?;
    numbers.pass(2 * u64::from(expressions))?;
    let mut sides = Vec::new();
    for file in 0..files {
        let mut line = 0u32;
        for _ in 0..numbers.next()? {
            let kind = numbers.next()?;
            let counters = match kind {
                BRANCH | BRANCH_OF_DECISION => Some([numbers.next()?, numbers.next()?]),
                _ => None,
            };
            numbers.pass(match kind {
                DECISION => 2,
                BRANCH_OF_DECISION => 3,
                _ => 0,
            })?;
            line = line.checked_add(numbers.next()?)?;
            let span = Span::from([line, numbers.next()?, line.checked_add(numbers.next()?)?, numbers.next()?]);
            if let Some([if_true, if_false]) = counters.map(|both| both.map(|counter| counter == ALWAYS_ZERO))
                && if_true != if_false
            {
                sides.push(ConstantSide { function: name, file, span, is_false: if_false });
            }
        }
    }
    (numbers.0.len() == 0).then_some(sides)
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
