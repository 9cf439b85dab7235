//! What each test reaches, and which tests could stand in for it.

use foldhash::HashMap;

use super::cover::Cover;
use super::project::Project;
use crate::model::{TestId, TestSet};

/// Lines, by the file's place in the project.
type Places = Vec<(usize, Vec<u32>)>;

#[derive(Clone, Default)]
pub struct Reach {
    pub lines: u64,
    pub functions: u64,
    pub branches: u64,
    /// The lines that no other test runs, but for the `identical` ones.
    pub only: Places,
    /// The lines of the branches that only it and identical tests take, once for each branch.
    pub only_branches: Places,
    /// The first of the tests with exactly this coverage, if there are several. It may be this test.
    pub identical: Option<TestId>,
    /// Whether it is in the minimal set.
    pub is_chosen: bool,
    /// For a test outside the minimal set, the tests in it that together cover all that this one does.
    pub covered_by: Vec<TestId>,
}

impl Reach {
    pub fn only_lines(&self) -> u64 {
        self.only.iter().map(|(_, lines)| lines.len() as u64).sum()
    }
}

/// One entry for each of the project's tests.
pub fn reach(project: &Project) -> Vec<Reach> {
    let cover = Cover::new(project);
    let tests: Vec<TestId> = (0..project.tests.names.len() as TestId).collect();
    let chosen = cover.minimal(&tests);
    let mut alike: HashMap<&[u32], Vec<TestId>> = HashMap::default();
    tests.iter().for_each(|&test| alike.entry(&cover.of_test[test as usize]).or_default().push(test));
    let identical: Vec<&[TestId]> = cover.of_test.iter().map(|groups| &alike[&groups[..]][..]).collect();
    let start = |(test, covered_by): (&TestId, _)| Reach {
        identical: Some(identical[*test as usize])
            .filter(|identical| identical.len() > 1)
            .map(|identical| identical[0]),
        is_chosen: chosen.binary_search(test).is_ok(),
        covered_by,
        ..Reach::default()
    };
    let mut all: Vec<Reach> = tests.iter().zip(cover.substitutes(&chosen)).map(start).collect();

    let is_alone = |set: &TestSet| set.iter().next().is_some_and(|test| identical[test as usize].len() == set.len());
    for (at, file) in project.files.iter().enumerate() {
        for run in file.data.lines.chunk_by(|a, b| a.tests == b.tests) {
            let only = if is_alone(&run[0].tests) { run } else { &[] };
            for test in run[0].tests.iter() {
                all[test as usize].lines += run.len() as u64;
                only.iter().for_each(|line| add(&mut all[test as usize].only, at, line.number));
            }
        }
        for (line, tests) in file.data.taken_branches() {
            tests.iter().for_each(|test| all[test as usize].branches += 1);
            if is_alone(tests) {
                tests.iter().for_each(|test| add(&mut all[test as usize].only_branches, at, line));
            }
        }
        for function in &file.functions {
            function.tests().iter().for_each(|test| all[test as usize].functions += 1);
        }
    }
    all
}

fn add(places: &mut Places, file: usize, line: u32) {
    match places.last_mut() {
        Some((last, lines)) if *last == file => lines.push(line),
        _ => places.push((file, vec![line])),
    }
}

#[cfg(test)]
mod tests {
    use crate::analysis::Analysis;

    #[test]
    fn identical_tests_branches_and_substitutes_are_told() {
        let folder = tempfile::tempdir().unwrap();
        // The counts of lines 2 and 3, and of the two branches on line 1.
        for (name, [x, y, yes, no]) in
            [("a", [1, 0, 1, 0]), ("b", [1, 0, 1, 0]), ("c", [0, 1, 0, 1]), ("d", [0, 1, 0, 0])]
        {
            let report =
                format!("SF:a.c\nDA:1,1\nDA:2,{x}\nDA:3,{y}\nBRDA:1,0,0,{yes}\nBRDA:1,0,1,{no}\nend_of_record\n");
            std::fs::write(folder.path().join(name).with_extension("info"), report).unwrap();
        }
        let all = super::reach(&Analysis::new(&crate::Options::new([folder.path()])).unwrap().project);
        let told = |reach: &super::Reach| {
            (reach.only_lines(), reach.only_branches.len(), reach.identical, reach.is_chosen, reach.covered_by.clone())
        };
        assert_eq!(
            all.iter().map(told).collect::<Vec<_>>(),
            [
                (1, 1, Some(0), true, vec![]),
                (1, 1, Some(0), false, vec![0]),
                (0, 1, None, true, vec![]),
                (0, 0, None, false, vec![2])
            ]
        );
    }
}
