//! The things that a report measures.

use std::num::NonZeroU32;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use super::{MissingTest, Naming, Place, Span, TestSet};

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
    /// Whether it is only known from the placeholder that clang records for an unused function. It may hold no code.
    pub is_placeholder: bool,
}

impl Line {
    pub fn new(number: u32, count: Count) -> Self {
        Self { number, count, tests: TestSet::default(), is_placeholder: false }
    }
}

/// One outcome of a jump. Its line and block identify it, with its label or else its index.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Branch {
    pub line: u32,
    pub block: u32,
    /// With a label, this only says in which order the report gave them.
    pub index: u32,
    /// What some tools give instead of an index. It is boxed to keep branches small, since tracefiles seldom have one.
    pub label: Option<Box<Label>>,
    pub taken: Count,
    /// False if the jump was never reached.
    pub evaluated: bool,
    pub exception: bool,
    /// Whether the code after the jump runs next, as far as the report says.
    pub falls_through: bool,
    pub naming: Naming,
}

impl Branch {
    /// The block number for outcomes that were made up from a total, because their report did not say which were taken.
    pub const UNPLACED: u32 = 1_000_000;
    /// The block number for numbered outcomes that are additional to the named ones on their line.
    pub const BESIDE_NAMED: u32 = 999_999;

    /// One side of a condition. It has no block or index of its own; see [`numbered`].
    pub fn at(side: Side, taken: Count, evaluated: bool) -> Self {
        Self { line: side.place.line(), label: Some(Box::new(Label::Side(side))), taken, evaluated, ..Self::default() }
    }

    pub fn is_reached(&self) -> bool {
        self.evaluated || self.taken.ran()
    }

    /// Its condition's place and which side it is, where the report says.
    pub fn side(&self) -> Option<&Side> {
        match self.label.as_deref()? {
            Label::Side(side) => Some(side),
            Label::Text(_) => None,
        }
    }

    /// Its label, if that is text.
    pub fn text(&self) -> Option<&str> {
        match self.label.as_deref()? {
            Label::Text(text) => Some(text),
            Label::Side(_) => None,
        }
    }
}

/// Each of the sorted branches with its block and index. Sides get theirs as in llvm-cov's LCOV export.
pub fn numbered(branches: &[Branch]) -> impl Iterator<Item = (u32, u32, &Branch)> {
    let (mut before, mut block) = (None::<Place>, 0);
    branches.iter().map(move |branch| {
        let Some(&Side { place, is_false }) = branch.side() else { return (branch.block, branch.index, branch) };
        block = match before.replace(place) {
            Some(before) if before.line() == place.line() => block + u32::from(before != place),
            _ => 0,
        };
        (block, 2 * block + u32::from(is_false), branch)
    })
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Label {
    Text(Box<str>),
    Side(Side),
}

/// The true or the false outcome of the condition at a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Side {
    pub place: Place,
    pub is_false: bool,
}

/// A stretch of code that has one count, such as an operand or the body of an `if`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Region {
    pub place: Place,
    pub count: Count,
}

/// One MC/DC outcome: a condition shown, or not, to decide a result by itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    pub line: u32,
    /// The number of conditions in its decision.
    pub group: u32,
    /// From 0: llvm-cov's C1 has index 0, even where that one is constant and left out.
    pub index: u32,
    /// The value under test. Tools that judge a condition as a whole give only `true`.
    pub sense: bool,
    pub count: Count,
    pub text: Box<str>,
    pub site: Option<Box<ConditionSite>>,
    pub naming: Naming,
}

impl Condition {
    pub fn new(line: u32, group: u32, index: u32, sense: bool, count: Count) -> Self {
        Self { line, group, index, sense, count, text: Box::default(), site: None, naming: Naming::PLAIN }
    }

    pub fn missing_test(&self) -> Option<&MissingTest> {
        self.site.as_ref()?.missing.as_ref()
    }

    pub fn decision(&self) -> Option<Span> {
        self.site.as_ref().map(|site| site.decision)
    }
}

/// Where a [`Condition`] is.
#[derive(Clone, Debug, PartialEq)]
pub struct ConditionSite {
    pub decision: Span,
    /// `None` if the report does not show which text has the condition's number.
    pub place: Option<Place>,
    /// The test that would show the condition's independence, if none did. It is worked out after the merge.
    pub missing: Option<MissingTest>,
}

impl ConditionSite {
    pub fn new(decision: Span, place: Option<Place>) -> Self {
        Self { decision, place, missing: None }
    }
}

/// One way in which a decision was evaluated.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TestVector {
    pub decision: Span,
    /// By [`Condition::index`], constant conditions included; `None` for one that was not evaluated.
    pub values: Box<[Option<bool>]>,
    pub result: bool,
}

/// lcov's checksum of a line's text.
#[derive(Clone, Debug, PartialEq)]
pub struct Checksum {
    pub line: u32,
    /// In base64.
    pub md5: [u8; 22],
}

/// A hash of the whole source text that was measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SourceHash(pub u64);

impl SourceHash {
    pub fn to_hex(self) -> String {
        format!("{:016x}", self.0)
    }

    /// Parses a hash. Invalid text gives one that matches no source.
    pub fn from_hex(text: &str) -> Self {
        Self(u64::from_str_radix(text, 16).unwrap_or(0))
    }
}

/// Lines from `first` to `last`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LineRange {
    pub first: u32,
    pub last: u32,
}

/// A function's name as its report gives it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RawName {
    /// Names sort by this first: mangled ones share long prefixes and compare slowly.
    pub(super) hash: u64,
    text: Box<str>,
}

impl RawName {
    pub fn new(text: &str) -> Self {
        Self { hash: xxhash_rust::xxh3::xxh3_64(text.as_bytes()), text: text.into() }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }
}

/// A definition of a raw function name in one file. Its name and start identify it.
#[derive(Clone, Debug, PartialEq)]
pub struct Symbol {
    pub raw: RawName,
    pub(super) start: Option<NonZeroU32>,
    pub(super) end: Option<NonZeroU32>,
    pub calls: Count,
    pub tests: TestSet,
}

impl Symbol {
    pub fn new(name: &str, start: Option<u32>, end: Option<u32>, calls: Count) -> Self {
        let mut symbol = Self { raw: RawName::new(name), start: None, end: None, calls, tests: TestSet::default() };
        symbol.place(start, end);
        symbol
    }

    /// A start of 0 is unknown, and so is an end before the start.
    pub fn place(&mut self, start: Option<u32>, end: Option<u32>) {
        self.start = start.and_then(NonZeroU32::new);
        self.end = end.and_then(NonZeroU32::new).filter(|&end| self.start.is_some_and(|start| start <= end));
    }

    pub fn name(&self) -> &str {
        self.raw.as_str()
    }

    pub fn start(&self) -> Option<u32> {
        self.start.map(NonZeroU32::get)
    }

    pub fn end(&self) -> Option<u32> {
        self.end.map(NonZeroU32::get)
    }

    pub fn has_name_of(&self, other: &Self) -> bool {
        self.raw == other.raw
    }
}
