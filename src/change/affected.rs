//! The tests that a change may affect, from reports that were made before it.

use std::path::Path;

use super::align;
use crate::index::{Function, Project};
use crate::model::{SourcePath, TestId, TestSet};
use crate::trust::impact::{Change, FunctionLines, Impact};

/// The tests that `changes` to the measured code may affect, and the reasons for any beyond the changed functions.
pub fn affected(changes: &[Change], project: &Project, work_tree: &Path) -> (TestSet, Vec<String>) {
    let paths: Vec<_> = changes.iter().map(|change| change.old.as_ref().and(SourcePath::new(&change.path))).collect();
    let files =
        align::diff_paths(&paths.iter().map(Option::as_ref).collect::<Vec<_>>(), &project.files, Some(work_tree));
    let lines_of = |function: &Function| {
        Some(FunctionLines { lines: function.span()?, is_estimated: function.end_is_estimated() })
    };
    let impact = Impact::of(changes, |change| {
        files[change].map(|at| (at, project.files[at].functions.iter().filter_map(lines_of).collect()))
    });
    if impact.reaches_all_tests() {
        return ((0..project.tests.names.len() as TestId).collect(), impact.reasons());
    }
    let mut tests = TestSet::default();
    for (file, in_file) in impact.files.iter().map(|(&at, in_file)| (&project.files[at], in_file)) {
        let functions = file.functions.iter().filter(|function| in_file.touches(function.line().unwrap_or(0)));
        let lines = file.data.lines.iter().filter(|line| in_file.touches(line.number));
        functions.map(Function::tests).chain(lines.map(|line| &line.tests)).for_each(|set| tests.add_all(set));
    }
    (tests, impact.reasons())
}
