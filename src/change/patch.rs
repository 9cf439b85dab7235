//! The coverage of the lines that a diff adds or changes.

use std::collections::BTreeMap;
use std::path::Path;

use super::{Diff, align, place};
use crate::index::Project;
use crate::model::Ratio;
use crate::source::Source;

pub struct Patch {
    /// By the file's place in the project.
    pub files: BTreeMap<usize, PatchedFile>,
    /// Changed files that no report measures.
    pub unmeasured: Vec<String>,
    /// Files whose text is not the diff's new side, each with the first line that differs.
    pub misfits: Vec<(usize, u32)>,
    pub total: Ratio,
}

pub struct PatchedFile {
    /// All its added lines, and those of them that are instrumented but never ran.
    pub changed: Vec<u32>,
    pub missed: Vec<u32>,
    pub lines: Ratio,
}

impl Patch {
    pub fn new(diff: &Diff, project: &Project, work_tree: Option<&Path>) -> Self {
        let paths: Vec<_> = diff.files.iter().map(|file| file.new.as_ref()).collect();
        let mut patch =
            Self { files: BTreeMap::new(), unmeasured: Vec::new(), misfits: Vec::new(), total: Ratio::default() };
        let placed = diff.files.iter().zip(align::diff_paths(&paths, &project.files, work_tree));
        for (change, at) in placed.filter(|(change, _)| !change.added.is_empty()) {
            let Some((at, data)) =
                at.map(|at| (at, &project.files[at].data)).filter(|(_, data)| !data.lines.is_empty())
            else {
                patch.unmeasured.extend(change.new.as_ref().map(ToString::to_string));
                continue;
            };
            if let Source::Disk(located) = &project.files[at].source {
                patch.misfits.extend(place::misfit(change, &located.file).map(|line| (at, line)));
            }
            let instrumented = || change.added.iter().filter_map(|&number| data.line(number));
            let lines = Ratio::count(instrumented().map(|line| line.count.ran()));
            let missed = instrumented().filter(|line| !line.count.ran()).map(|line| line.number).collect();
            patch.total += lines;
            patch.files.insert(at, PatchedFile { changed: change.added.clone(), missed, lines });
        }
        patch
    }

    /// The figure without test and third-party code.
    pub fn of_product(&self, project: &Project) -> Ratio {
        self.of(&self
            .files
            .keys()
            .copied()
            .filter(|&at| project.files[at].purpose == crate::model::Purpose::Product)
            .collect::<Vec<_>>())
    }

    /// The figure for some of the project's files.
    pub fn of(&self, files: &[usize]) -> Ratio {
        let mut sum = Ratio::default();
        files.iter().filter_map(|file| self.files.get(file)).for_each(|file| sum += file.lines);
        sum
    }
}
