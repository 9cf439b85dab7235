//! The things that a report measures.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use super::TestSet;

/// How often something ran. Sums saturate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Count(pub u64);

impl Count {
    pub fn ran(self) -> bool {
        self.0 > 0
    }
}

impl AddAssign for Count {
    fn add_assign(&mut self, other: Self) {
        self.0 = self.0.saturating_add(other.0);
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub number: u32,
    pub count: Count,
    pub tests: TestSet,
}

impl Line {
    pub fn new(number: u32, count: Count) -> Self {
        Self { number, count, tests: TestSet::default() }
    }
}

/// One outcome of a jump. Its line and block identify it, with its label or else its index.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Branch {
    pub line: u32,
    pub block: u32,
    /// With a label, this only says in which order the report gave them.
    pub index: u32,
    /// What some tools give instead of an index. It is rare, so the pointer is thin.
    pub label: Option<Box<Box<str>>>,
    pub taken: Count,
    /// False if the jump was never reached.
    pub evaluated: bool,
    pub exception: bool,
    /// Whether the code after the jump runs next, as far as the report says.
    pub falls_through: bool,
}

impl Branch {
    /// The block of outcomes that only stand for a number, because their report did not say which were taken.
    pub const UNPLACED: u32 = 1_000_000;
}

/// One MC/DC outcome: a condition shown, or not, to decide a result by itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    pub line: u32,
    /// The number of conditions in its decision.
    pub group: u32,
    pub index: u32,
    /// The value under test. Tools that judge a condition as a whole give only `true`.
    pub sense: bool,
    pub count: Count,
    pub text: Box<str>,
}

impl Condition {
    pub fn new(line: u32, group: u32, index: u32, sense: bool, count: Count) -> Self {
        Self { line, group, index, sense, count, text: Box::default() }
    }
}

/// What lcov says of the text of a line.
#[derive(Clone, Debug, PartialEq)]
pub struct Checksum {
    pub line: u32,
    /// In base64.
    pub md5: [u8; 22],
}

/// A definition of a raw function name in one file. Its name and start identify it.
#[derive(Clone, Debug, PartialEq)]
pub struct Symbol {
    name: Box<str>,
    /// Symbols sort by this first: mangled names share long prefixes and compare slowly.
    pub(super) hash: u64,
    pub start: Option<u32>,
    pub end: Option<u32>,
    pub calls: Count,
    pub tests: TestSet,
}

impl Symbol {
    /// A start of 0 is unknown, and so is an end before the start.
    pub fn new(name: &str, start: Option<u32>, end: Option<u32>, calls: Count) -> Self {
        let start = start.filter(|&start| start > 0);
        let end = end.filter(|&end| start.is_some_and(|start| start <= end));
        let hash = xxhash_rust::xxh3::xxh3_64(name.as_bytes());
        Self { name: name.into(), hash, start, end, calls, tests: TestSet::default() }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn has_name_of(&self, other: &Self) -> bool {
        self.hash == other.hash && self.name == other.name
    }
}
