//! The tests of the baseline, and the coverage that went with each.

use std::cmp::Reverse;

use super::shift::FileChange;
use crate::index::Project;
use crate::model::TestSet;

/// Empty unless the baseline tells its tests apart.
#[derive(Default)]
pub struct EarlierTests(Vec<EarlierTest>);

pub struct EarlierTest {
    pub name: String,
    /// Whether this run has no coverage from it.
    pub is_gone: bool,
    /// The lines that it ran and that no longer run, and those of them that no other test ran.
    pub lost_lines: u64,
    pub lost_lines_alone: u64,
}

impl EarlierTests {
    pub fn new<'c>(before: &Project, now: &Project, changes: impl Iterator<Item = &'c FileChange>) -> Self {
        if !before.has_tests() {
            return Self::default();
        }
        let is_present = |name: &String| now.tests.names.binary_search(name).is_ok();
        // With no name in common, the two runs just name their tests in different ways.
        let are_comparable = before.tests.names.iter().any(is_present);
        let test = |name: &String| EarlierTest {
            name: name.clone(),
            is_gone: are_comparable && !is_present(name),
            lost_lines: 0,
            lost_lines_alone: 0,
        };
        let mut tests: Vec<EarlierTest> = before.tests.names.iter().map(test).collect();
        for alike in changes.flat_map(|change| change.earlier_tests.chunk_by(TestSet::eq)) {
            let lines = alike.len() as u64;
            let lines_alone = if alike[0].len() == 1 { lines } else { 0 };
            for test in alike[0].iter() {
                tests[test as usize].lost_lines += lines;
                tests[test as usize].lost_lines_alone += lines_alone;
            }
        }
        Self(tests)
    }

    /// Those that are gone or have lost lines, the largest loss first.
    pub fn behind_losses(&self) -> Vec<&EarlierTest> {
        let mut tests: Vec<_> = self.0.iter().filter(|test| test.is_gone || test.lost_lines > 0).collect();
        tests.sort_by_key(|test| Reverse((test.is_gone, test.lost_lines)));
        tests
    }

    pub fn gone(&self) -> Vec<&str> {
        self.behind_losses().into_iter().filter(|test| test.is_gone).map(|test| test.name.as_str()).collect()
    }

    pub fn names(&self, set: &TestSet) -> Vec<&str> {
        set.iter().filter_map(|test| Some(self.0.get(test as usize)?.name.as_str())).collect()
    }
}
