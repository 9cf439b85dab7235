//! What each test reaches.

use super::project::Project;

#[derive(Clone, Default)]
pub struct Reach {
    pub lines: u64,
    pub functions: u64,
    /// The lines that no other test runs, by file.
    pub only: Vec<(usize, Vec<u32>)>,
}

impl Reach {
    pub fn only_lines(&self) -> u64 {
        self.only.iter().map(|(_, lines)| lines.len() as u64).sum()
    }
}

/// One entry for each of the project's tests.
pub fn reach(project: &Project) -> Vec<Reach> {
    let mut all = vec![Reach::default(); project.tests.names.len()];
    for (at, file) in project.files.iter().enumerate() {
        for run in file.data.lines.chunk_by(|a, b| a.tests == b.tests) {
            let is_alone = run[0].tests.len() == 1;
            for reach in run[0].tests.iter().map(|test| test as usize) {
                let reach = &mut all[reach];
                reach.lines += run.len() as u64;
                match reach.only.last_mut() {
                    _ if !is_alone => {}
                    Some((last, lines)) if *last == at => lines.extend(run.iter().map(|line| line.number)),
                    _ => reach.only.push((at, run.iter().map(|line| line.number).collect())),
                }
            }
        }
        for function in &file.functions {
            function.tests.iter().for_each(|test| all[test as usize].functions += 1);
        }
    }
    all
}
