//! Adds up many measurements of one file, at a cost proportional to their size rather than the sum's.

use super::merge::{Record, absorb, add_known};
use super::{BranchTests, FileCoverage, TestId, TestSet};

#[derive(Default)]
pub struct Sum {
    sorted: FileCoverage,
    /// Records that `sorted` lacks. They wait, in any order, until there are enough to be worth a sort.
    waiting: FileCoverage,
}

/// The data must be normalised.
impl From<FileCoverage> for Sum {
    fn from(sorted: FileCoverage) -> Self {
        Self { sorted, waiting: FileCoverage::default() }
    }
}

impl Sum {
    /// Moves a measurement, in any order, into the sum, crediting what ran in it to `test`.
    pub fn add(&mut self, new: &mut FileCoverage, test: Option<TestId>) {
        fn add<R: Record>(sorted: &mut Vec<R>, waiting: &mut Vec<R>, new: &mut Vec<R>, test: Option<TestId>) {
            add_known(sorted, new, test);
            if 4 * (waiting.len() + new.len()) > sorted.len() {
                new.append(&mut std::mem::take(waiting));
                absorb(sorted, new);
            } else {
                waiting.append(new);
            }
        }
        let Self { sorted, waiting } = self;
        if test.is_some() {
            let taken = new.branches.iter().filter(|branch| branch.ran());
            new.branch_tests.extend(taken.map(|branch| BranchTests::new(branch, TestSet::default())));
        }
        add(&mut sorted.branch_tests, &mut waiting.branch_tests, &mut new.branch_tests, test);
        add(&mut sorted.lines, &mut waiting.lines, &mut new.lines, test);
        add(&mut sorted.branches, &mut waiting.branches, &mut new.branches, test);
        add(&mut sorted.conditions, &mut waiting.conditions, &mut new.conditions, test);
        add(&mut sorted.regions, &mut waiting.regions, &mut new.regions, test);
        add(&mut sorted.vectors, &mut waiting.vectors, &mut new.vectors, test);
        add(&mut sorted.instances, &mut waiting.instances, &mut new.instances, test);
        add(&mut sorted.macro_lines, &mut waiting.macro_lines, &mut new.macro_lines, test);
        add(&mut sorted.symbols, &mut waiting.symbols, &mut new.symbols, test);
        add(&mut sorted.checksums, &mut waiting.checksums, &mut new.checksums, test);
        add(&mut sorted.source_hashes, &mut waiting.source_hashes, &mut new.source_hashes, test);
        add(&mut sorted.skipped, &mut waiting.skipped, &mut new.skipped, test);
        add(&mut sorted.unused, &mut waiting.unused, &mut new.unused, test);
        add(&mut sorted.marked, &mut waiting.marked, &mut new.marked, test);
    }

    pub fn finish(self) -> FileCoverage {
        let Self { mut sorted, mut waiting } = self;
        absorb(&mut sorted.lines, &mut waiting.lines);
        absorb(&mut sorted.branches, &mut waiting.branches);
        absorb(&mut sorted.branch_tests, &mut waiting.branch_tests);
        absorb(&mut sorted.conditions, &mut waiting.conditions);
        absorb(&mut sorted.regions, &mut waiting.regions);
        absorb(&mut sorted.vectors, &mut waiting.vectors);
        absorb(&mut sorted.instances, &mut waiting.instances);
        absorb(&mut sorted.macro_lines, &mut waiting.macro_lines);
        absorb(&mut sorted.symbols, &mut waiting.symbols);
        absorb(&mut sorted.checksums, &mut waiting.checksums);
        absorb(&mut sorted.source_hashes, &mut waiting.source_hashes);
        absorb(&mut sorted.skipped, &mut waiting.skipped);
        absorb(&mut sorted.unused, &mut waiting.unused);
        absorb(&mut sorted.marked, &mut waiting.marked);
        sorted
    }
}
