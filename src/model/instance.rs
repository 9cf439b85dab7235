//! What each instantiation of a function did by itself.

use std::cmp::Ordering;

use super::merge::{Record, absorb, add_known, normalise};
use super::{Count, Point, RawName, Side};

/// The counts of one symbol that may share its text with others. Its start and symbol identify it.
#[derive(Clone, Debug, PartialEq)]
pub struct Instance {
    /// Where its code starts. The instantiations of one function agree on it.
    pub start: Point,
    pub symbol: RawName,
    /// Both are sorted.
    pub lines: Vec<(u32, Count)>,
    pub branches: Vec<(Side, Count)>,
}

impl Instance {
    pub fn new(start: Point, symbol: RawName, mut lines: Vec<(u32, Count)>, mut branches: Vec<(Side, Count)>) -> Self {
        normalise(&mut lines);
        normalise(&mut branches);
        lines.shrink_to_fit();
        branches.shrink_to_fit();
        Self { start, symbol, lines, branches }
    }
}

impl Record for Instance {
    fn rank(&self) -> u64 {
        self.start.line.into()
    }

    fn order(&self, other: &Self) -> Ordering {
        (self.start, &self.symbol).cmp(&(other.start, &other.symbol))
    }

    fn add(&mut self, other: &Self) {
        fn add<K: Ord + Copy>(sorted: &mut Vec<(K, Count)>, new: &[(K, Count)]) {
            let mut new = new.to_vec();
            add_known(sorted, &mut new, None);
            absorb(sorted, &mut new);
        }
        add(&mut self.lines, &other.lines);
        add(&mut self.branches, &other.branches);
    }

    fn ran(&self) -> bool {
        self.lines.iter().any(Record::ran) || self.branches.iter().any(Record::ran)
    }
}

/// A line or a branch of an [`Instance`].
impl<K: Ord> Record for (K, Count) {
    fn rank(&self) -> u64 {
        0
    }

    fn order(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }

    fn add(&mut self, other: &Self) {
        self.1 += other.1;
    }

    fn ran(&self) -> bool {
        self.1.ran()
    }
}
