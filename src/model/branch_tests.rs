//! Which tests took each branch. Most branches are never taken, so this is a list of its own.

use std::cmp::Ordering;

use super::merge::Record;
use super::{Branch, Label, TestId, TestSet};

/// The tests that took one branch.
#[derive(Clone, Debug, PartialEq)]
pub struct BranchTests {
    /// The branch's line and block.
    rank: u64,
    name: Name<Box<Label>>,
    pub tests: TestSet,
}

/// What tells a branch from the others of its block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Name<L> {
    Index(u32),
    Label(L),
}

type Key<'a> = (u64, Name<&'a Label>);

fn key(branch: &Branch) -> Key<'_> {
    (branch.rank(), branch.label.as_deref().map_or(Name::Index(branch.index), Name::Label))
}

/// The way in which a branch is identified. Different kinds on one line are different tools' names for the same ones.
fn kind((rank, name): Key<'_>) -> (bool, Option<std::mem::Discriminant<Label>>) {
    let label = if let Name::Label(label) = name { Some(std::mem::discriminant(label)) } else { None };
    (rank as u32 == Branch::UNPLACED, label)
}

impl BranchTests {
    pub fn new(branch: &Branch, tests: TestSet) -> Self {
        Self { rank: branch.rank(), name: branch.label.clone().map_or(Name::Index(branch.index), Name::Label), tests }
    }

    pub(super) fn is_named(&self) -> bool {
        matches!(&self.name, Name::Label(label) if matches!(**label, Label::Side(_)))
    }

    pub(super) fn line(&self) -> u32 {
        (self.rank >> 32) as u32
    }

    fn key(&self) -> Key<'_> {
        match &self.name {
            Name::Index(index) => (self.rank, Name::Index(*index)),
            Name::Label(label) => (self.rank, Name::Label(label)),
        }
    }
}

impl Record for BranchTests {
    fn rank(&self) -> u64 {
        self.rank
    }

    #[inline]
    fn order(&self, other: &Self) -> Ordering {
        self.rank.cmp(&other.rank).then_with(|| self.name.cmp(&other.name))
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

pub fn find<'t>(sorted: &'t [BranchTests], branch: &Branch) -> Option<&'t TestSet> {
    Some(&sorted[sorted.binary_search_by(|one| one.key().cmp(&key(branch))).ok()?].tests)
}

/// The line and the tests of each taken branch. One that two tools name in different ways is there twice.
pub fn in_order<'t>(sorted: &'t [BranchTests], mut branches: &'t [Branch]) -> impl Iterator<Item = (u32, &'t TestSet)> {
    sorted.chunk_by(|a, b| a.line() == b.line()).flat_map(move |all| {
        let line = all[0].line();
        branches = &branches[branches.iter().take_while(|branch| branch.line < line).count()..];
        let on_line = &branches[..branches.iter().take_while(|branch| branch.line == line).count()];
        let is_joined = move |one: &&BranchTests| {
            !on_line.is_empty() && on_line.iter().all(|branch| kind(key(branch)) != kind(one.key()))
        };
        let joined = all.iter().filter(is_joined).map(|one| &one.tests);
        on_line.iter().filter_map(|branch| find(all, branch)).chain(joined).map(move |tests| (line, tests))
    })
}
