//! Finds a few tests that together cover as much as the whole suite.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;

use super::project::Project;
use crate::model::{TestId, TestSet};

const STEPS_IN_A_SECOND: f64 = 10.0;

/// The lines, branches and functions, in groups that the same tests reach.
pub struct Cover {
    /// How many items each group has.
    groups: Vec<u64>,
    /// Each test's time, in steps that are too coarse for noise to change the choice.
    costs: Vec<u64>,
    /// Each test's groups, sorted.
    pub of_test: Vec<Vec<u32>>,
}

impl Cover {
    pub fn new(project: &Project) -> Self {
        let mut places: HashMap<&TestSet, usize> = HashMap::default();
        let seconds = |test: usize| project.tests.result_of(test as TestId)?.seconds;
        let cost = |test| ((seconds(test).unwrap_or(0.0) * STEPS_IN_A_SECOND) as u64).saturating_add(1);
        let costs = (0..project.tests.names.len()).map(cost).collect();
        let mut cover = Self { groups: Vec::new(), costs, of_test: vec![Vec::new(); project.tests.names.len()] };
        let mut sets = Vec::new();
        for file in &project.files {
            let of_lines = file.data.lines.iter().map(|line| &line.tests);
            let of_branches = file.data.taken_branches().map(|(_, tests)| tests);
            let of_functions = file.functions.iter().map(|function| function.tests());
            sets.clear();
            of_lines
                .chain(of_branches)
                .chain(of_functions)
                .filter(|set| !set.is_empty())
                .for_each(|set| sets.push(set));
            for alike in sets.chunk_by(|a, b| a == b) {
                let at = *places.entry(alike[0]).or_insert_with(|| {
                    alike[0].iter().for_each(|test| cover.of_test[test as usize].push(cover.groups.len() as u32));
                    cover.groups.push(0);
                    cover.groups.len() - 1
                });
                cover.groups[at] += alike.len() as u64;
            }
        }
        cover
    }

    fn groups_of(&self, test: TestId) -> impl Iterator<Item = usize> + '_ {
        self.of_test[test as usize].iter().map(|&group| group as usize)
    }

    /// A sorted subset of the `candidates` with the same coverage. None can be spared, but a smaller subset may exist.
    pub fn minimal(&self, candidates: &[TestId]) -> Vec<TestId> {
        let mut holders = vec![0_u32; self.groups.len()];
        candidates.iter().flat_map(|&test| self.groups_of(test)).for_each(|group| holders[group] += 1);
        // Take the tests with unique coverage first, and then whichever adds most for its time.
        let mut queue: BinaryHeap<_> = candidates
            .iter()
            .map(|&test| (self.groups_of(test).any(|group| holders[group] == 1), u64::MAX, Reverse(test)))
            .collect();
        let (mut chosen, mut reached) = (Vec::new(), vec![0_u32; self.groups.len()]);
        while let Some((is_needed, known_gain, Reverse(test))) = queue.pop() {
            let new: u64 =
                self.groups_of(test).filter(|&group| reached[group] == 0).map(|group| self.groups[group]).sum();
            let gain = (new << 20).div_ceil(self.costs[test as usize]);
            if gain == known_gain {
                chosen.push(test);
                self.groups_of(test).for_each(|group| reached[group] += 1);
            } else if gain > 0 {
                queue.push((is_needed, gain, Reverse(test)));
            }
        }
        // Drop the tests that later choices have made redundant, the slowest first.
        chosen.sort_by_key(|&test| Reverse(self.costs[test as usize]));
        chosen.retain(|&test| {
            let is_spare = self.groups_of(test).all(|group| reached[group] > 1);
            self.groups_of(test).for_each(|group| reached[group] -= u32::from(is_spare));
            !is_spare
        });
        chosen.sort();
        chosen
    }

    /// For each test, a few of the `chosen` that reach all that it does; just one, if one does.
    pub fn substitutes(&self, chosen: &[TestId]) -> Vec<Vec<TestId>> {
        let mut holders: Vec<Vec<TestId>> = vec![Vec::new(); self.groups.len()];
        chosen.iter().for_each(|&test| self.groups_of(test).for_each(|group| holders[group].push(test)));
        let of_one = |test: TestId| {
            let mut open: Vec<&[TestId]> = self.groups_of(test).map(|group| &holders[group][..]).collect();
            open.sort_by_key(|holders| holders.len());
            let mut substitutes = Vec::new();
            while let Some(&rarest @ [_, ..]) = open.first() {
                let mut best = rarest.to_vec();
                for holders in &open {
                    if best.iter().any(|test| holders.binary_search(test).is_ok()) {
                        best.retain(|test| holders.binary_search(test).is_ok());
                    }
                }
                open.retain(|holders| holders.binary_search(&best[0]).is_err());
                substitutes.push(best[0]);
            }
            substitutes.sort();
            substitutes
        };
        let tests = 0..self.of_test.len() as TestId;
        tests.map(|test| if chosen.binary_search(&test).is_ok() { Vec::new() } else { of_one(test) }).collect()
    }
}
