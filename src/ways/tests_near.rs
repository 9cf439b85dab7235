//! The tests that come nearest to a way in, and so are the ones to copy.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::{NodeId, Ways};
use crate::index::Project;
use crate::model::{TestId, TestSet};

const MOST_TESTS: usize = 5;
/// This many measured lines on each side say how near a test comes.
const NEARBY_LINES: usize = 60;

impl Ways {
    /// The tests that reach the node's condition or call or, failing that, run the code around it. Those that run the
    /// most of that code come first.
    pub fn nearest_tests(&self, project: &Project, node: NodeId) -> Vec<TestId> {
        let call = self.graph.sites_of(node).first().filter(|site| !site.never_ran);
        let (file, line) = call.map_or((self.node(node).file, self.node(node).line), |site| (site.file, site.line));
        let lines = &project.files[file as usize].data.lines;
        let at = lines.partition_point(|known| known.number < line);
        let (before, after) =
            (&lines[at.saturating_sub(NEARBY_LINES)..at], &lines[at..lines.len().min(at + NEARBY_LINES)]);
        let mut reached =
            after.first().map(|line| &line.tests).into_iter().chain(before.iter().rev().map(|line| &line.tests));
        let is_reached = call.is_some() || !self.node(node).need.is_call();
        let required: Option<&TestSet> = reached.find(|tests| !tests.is_empty()).filter(|_| is_reached);
        let mut scores: HashMap<TestId, usize> = HashMap::default();
        for run in before.chunk_by(|a, b| a.tests == b.tests).chain(after.chunk_by(|a, b| a.tests == b.tests)) {
            run[0].tests.iter().for_each(|test| *scores.entry(test).or_default() += run.len());
        }
        let mut tests: Vec<TestId> =
            required.map_or_else(|| scores.keys().copied().collect(), |tests| tests.iter().collect());
        tests.sort_by_key(|test| (Reverse(scores.get(test)), *test));
        tests.truncate(MOST_TESTS);
        tests
    }
}
