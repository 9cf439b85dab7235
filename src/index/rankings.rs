//! What to test next, what is risky and what is hot, in some of the project's files.

use std::cmp::Reverse;

use super::function::{Function, FunctionId, ROOT, State};
use super::project::Project;

pub struct Rankings {
    /// By lines that never ran; then functions that never ran and have no lines.
    pub functions: Vec<FunctionId>,
    /// By lines that never ran, and then by functions that never ran.
    pub classes: Vec<usize>,
    /// Every class that never ran, the largest first.
    pub unrun_classes: Vec<usize>,
    pub risky: Vec<FunctionId>,
    pub hottest: Vec<FunctionId>,
}

pub const RISK_FORMULA: &str =
    "c² × (1 − r)³, where c is 1 + branches / 2 and r is the share of the function's lines that ran";

/// High for many branches and little coverage; 0 without branches.
pub fn risk(function: &Function) -> u64 {
    let Some(covered) = function.lines.percent().filter(|_| function.branches.total > 0) else { return 0 };
    let complexity = 1.0 + function.branches.total as f64 / 2.0;
    (complexity.powi(2) * (1.0 - covered / 100.0).powi(3)).round() as u64
}

/// The first `length` of each ranking. A class takes part if it has a function in one of `files`.
pub fn rank(project: &Project, files: impl Iterator<Item = usize> + Clone, length: usize) -> Rankings {
    let functions = || files.clone().flat_map(|file| project.functions_of(file)).map(|id| (id, project.function(id).1));
    let mut seen = foldhash::HashSet::default();
    let mut classes = Vec::new();
    for home in files.clone().flat_map(|file| &project.files[file].homes) {
        let mut scope = home.scope;
        while scope != ROOT && seen.insert(scope) {
            let found = &project.scopes[scope];
            classes.extend((!found.acts_as_namespace()).then_some(scope));
            scope = found.parent;
        }
    }
    let gap = |&scope: &usize| {
        let totals = &project.scopes[scope].totals;
        (scope, (totals.lines.missed(), totals.functions.missed()))
    };
    let unrun = classes.iter().filter(|&&scope| project.scopes[scope].is_unrun_class());
    Rankings {
        functions: top(functions().map(|(id, f)| (id, (f.lines.missed(), f.state == State::NeverRan))), length),
        classes: top(classes.iter().map(gap), length),
        unrun_classes: top(unrun.map(gap), usize::MAX),
        risky: top(functions().map(|(id, function)| (id, risk(function))), length),
        hottest: top(functions().map(|(id, function)| (id, function.calls)), length),
    }
}

/// The items with the highest scores, leaving out those with the default score.
fn top<Item: Ord + Copy, Score: Ord + Copy + Default>(
    scored: impl Iterator<Item = (Item, Score)>,
    length: usize,
) -> Vec<Item> {
    let mut scored: Vec<_> =
        scored.filter(|(_, score)| *score != Score::default()).map(|(item, score)| (Reverse(score), item)).collect();
    if length < scored.len() {
        scored.select_nth_unstable(length);
        scored.truncate(length);
    }
    scored.sort_unstable();
    scored.into_iter().map(|(_, item)| item).collect()
}
