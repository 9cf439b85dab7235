//! The data from which `assets/js/compare.js` tells what one test runs and another does not.

use foldhash::HashMap;
use serde::Serialize;

use super::test_sets::numbers;
use crate::model::TestSet;
use crate::site::context::Site;
use crate::support::error::Result;

#[derive(Serialize)]
struct Data<'a> {
    /// Each distinct set of tests, as `3,5-9`.
    sets: Vec<String>,
    files: Vec<FileData<'a>>,
}

#[derive(Serialize)]
struct FileData<'a> {
    name: &'a str,
    url: &'a str,
    /// All lines, in stretches that the same tests run: the first, the last, how many, and the set.
    lines: Vec<[u32; 4]>,
    /// The branches that fewer tests take than run their line: the line, the branch's set, and the line's.
    branches: Vec<[u32; 3]>,
}

/// Returns the script's path.
pub fn write(site: &Site<'_>) -> Result<String> {
    let (mut sets, mut places) = (Vec::new(), HashMap::<&TestSet, u32>::default());
    let mut place = |set| {
        *places.entry(set).or_insert_with(|| {
            sets.push(numbers(set));
            sets.len() as u32 - 1
        })
    };
    let mut files = Vec::new();
    for (file, url) in site.project.files.iter().zip(&site.urls.files).filter(|(file, _)| file.totals.lines.hit > 0) {
        let stretches = file.data.lines.chunk_by(|a, b| a.tests == b.tests);
        let lines =
            stretches.map(|all| [all[0].number, all[all.len() - 1].number, all.len() as u32, place(&all[0].tests)]);
        let lines = lines.collect();
        let branches = file.data.taken_branches().filter_map(|(line, tests)| {
            let of_line = &file.data.line(line)?.tests;
            (of_line != tests).then(|| [line, place(tests), place(of_line)])
        });
        files.push(FileData { name: &file.name, url: url.as_str(), lines, branches: branches.collect() });
    }
    site.write_stamped("reach", &Data { sets, files })
}
