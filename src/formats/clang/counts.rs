//! What the profiles say of each function, added up.

use foldhash::HashMap;

use super::FunctionId;

/// How a profile numbers the bits of a decision. The mapping has the same version for both.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum BitmapLayout {
    /// In LLVM 18, a decision has a bit for each combination of values, and its index is that of its first byte.
    ByValues,
    /// From LLVM 19, it has a bit for each path, and its index is that of the bit after its last.
    #[default]
    ByPaths,
}

/// One function's counters, and the bitmap of the test vectors that ran.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Counters {
    pub values: Vec<u64>,
    pub bitmap: Vec<u8>,
    pub bitmap_layout: BitmapLayout,
}

impl Counters {
    fn add(&mut self, other: &Self) {
        self.values.resize(self.values.len().max(other.values.len()), 0);
        self.values.iter_mut().zip(&other.values).for_each(|(sum, value)| *sum = sum.saturating_add(*value));
        // Bitmaps of different layouts cannot be merged. That is rare: two LLVM versions seldom give the same mapping.
        if self.bitmap_layout == other.bitmap_layout {
            self.bitmap.resize(self.bitmap.len().max(other.bitmap.len()), 0);
            self.bitmap.iter_mut().zip(&other.bitmap).for_each(|(all, bits)| *all |= bits);
        }
    }
}

/// The counters of the functions that ran.
#[derive(Default)]
pub struct Counts(pub(super) HashMap<FunctionId, Counters>);

impl Counts {
    pub fn add(&mut self, function: FunctionId, counters: Counters) {
        self.0.entry(function).and_modify(|known| known.add(&counters)).or_insert(counters);
    }
}
