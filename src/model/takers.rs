//! Which tests took each branch. Most branches are never taken, so this is a list of its own.

use std::cmp::Ordering;
use std::hash::BuildHasher;

use super::merge::Record;
use super::{Branch, TestId, TestSet};

/// The tests that took one branch.
#[derive(Clone, Debug, PartialEq)]
pub struct Takers {
    key: Key,
    pub tests: TestSet,
}

/// The line and block, and the index or else the label's hash. The top two bits say which kind of label.
type Key = (u64, u64);

fn key(branch: &Branch) -> Key {
    let kind: u64 = if branch.side().is_some() { 2 } else { 1 };
    let hash = |label| foldhash::quality::FixedState::default().hash_one(label) >> 2 | kind << 62;
    let by_label = branch.label.as_ref().map(hash);
    (branch.rank(), by_label.unwrap_or(branch.index.into()))
}

/// Branches of different kinds on one line are the same ones, as different tools name them.
fn kind((place, name): Key) -> (bool, u64) {
    (place as u32 == Branch::UNPLACED, name >> 62)
}

impl Takers {
    pub fn new(branch: &Branch, tests: TestSet) -> Self {
        Self { key: key(branch), tests }
    }
}

impl Record for Takers {
    fn rank(&self) -> u64 {
        self.key.0
    }

    #[inline]
    fn order(&self, other: &Self) -> Ordering {
        self.key.cmp(&other.key)
    }

    #[inline]
    fn add(&mut self, other: &Self) {
        self.tests.add_all(&other.tests);
    }

    fn ran(&self) -> bool {
        true
    }

    fn credit(&mut self, test: TestId) {
        self.tests.insert(test);
    }
}

pub fn find<'t>(sorted: &'t [Takers], branch: &Branch) -> Option<&'t TestSet> {
    Some(&sorted[sorted.binary_search_by_key(&key(branch), |takers| takers.key).ok()?].tests)
}

/// The tests of each taken branch among those of one line. One that two tools name in different ways is there twice.
pub fn of_line<'t>(sorted: &'t [Takers], on_line: &'t [Branch]) -> impl Iterator<Item = &'t TestSet> {
    let line = on_line.first().map_or(0, |branch| u64::from(branch.line));
    let from = &sorted[sorted.partition_point(|takers| takers.key.0 >> 32 < line)..];
    let all = &from[..from.partition_point(|takers| takers.key.0 >> 32 == line)];
    let is_joined = |takers: &&Takers| on_line.iter().all(|branch| kind(key(branch)) != kind(takers.key));
    let joined = all.iter().filter(is_joined).map(|takers| &takers.tests);
    on_line.iter().filter_map(|branch| find(all, branch)).chain(joined)
}
