//! What each instantiation of a function did by itself.

use std::cmp::Ordering;

use super::merge::{Record, absorb, add_known, normalise};
use super::{Branch, Count, FileCoverage, Point, RawName, Side};
use crate::support::sort::TinySort;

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

/// The lines of the functions that have several instantiations. Made once for a file, and asked for each line.
pub struct Instantiations<'a> {
    lines: Vec<InstanceLine<'a>>,
}

/// One line in one instantiation.
pub struct InstanceLine<'a> {
    /// The instantiation's index in [`FileCoverage::symbols`].
    pub symbol: usize,
    pub count: Count,
    line: u32,
    instance: &'a Instance,
}

impl FileCoverage {
    pub fn instantiations(&self) -> Instantiations<'_> {
        let mut lines = Vec::new();
        for function in self.instances.chunk_by(|a, b| a.start == b.start).filter(|function| function.len() > 1) {
            let named: Vec<_> = function.iter().filter_map(|one| Some((self.symbol_of(one)?, one))).collect();
            for &(symbol, instance) in named.iter().filter(|_| named.len() > 1) {
                lines.extend(instance.lines.iter().map(|&(line, count)| InstanceLine {
                    symbol,
                    count,
                    line,
                    instance,
                }));
            }
        }
        lines.tiny_sort_by_key(|one| one.line);
        Instantiations { lines }
    }

    /// `None` if a filter took it.
    fn symbol_of(&self, instance: &Instance) -> Option<usize> {
        let first = self.symbols.partition_point(|symbol| symbol.raw < instance.symbol);
        let namesakes = self.symbols[first..].iter().take_while(|symbol| symbol.raw == instance.symbol);
        let started = namesakes.take_while(|symbol| symbol.start() <= Some(instance.start.line)).count();
        Some(first + started.checked_sub(1)?)
    }
}

impl<'a> Instantiations<'a> {
    /// Each instantiation that has code on the line. A function's come before those of a lambda in it.
    pub fn on(&self, line: u32) -> &[InstanceLine<'a>] {
        let from_here = &self.lines[self.lines.partition_point(|one| one.line < line)..];
        &from_here[..from_here.partition_point(|one| one.line == line)]
    }

    /// Whether one instantiation never ran the line, although another of the same function did.
    pub fn has_gap(&self, line: u32) -> bool {
        let mut functions = self.on(line).chunk_by(|a, b| a.instance.start == b.instance.start);
        functions.any(|all| all.iter().any(|one| one.count.ran() != all[0].count.ran()))
    }
}

impl InstanceLine<'_> {
    /// How often this instantiation took the branch; `None` if it does not have it.
    pub fn taken(&self, branch: &Branch) -> Option<Count> {
        let (wanted, branches) = (branch.side()?, &self.instance.branches);
        Some(branches[branches.binary_search_by(|(side, _)| side.cmp(wanted)).ok()?].1)
    }
}
