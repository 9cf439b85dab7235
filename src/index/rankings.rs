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
    pub uncovered_classes: Vec<usize>,
    pub risky: Vec<FunctionId>,
    pub hottest: Vec<FunctionId>,
}

/// High for many branches and little coverage; 0 without branches. `templates/partials/rankings.html` states the formula.
pub fn risk(function: &Function) -> u64 {
    let Some(covered) = function.lines().percent().filter(|_| function.branches().total > 0) else { return 0 };
    let complexity = 1.0 + function.branches().total as f64 / 2.0;
    (complexity.powi(2) * (1.0 - covered / 100.0).powi(3)).round() as u64
}

/// The first `length` of each ranking. A class takes part if it has a function in one of `files`.
///
/// Each gap is ranked once: a lambda or a nested class gives way to what is around it, whose figures include its own.
pub fn rank(project: &Project, files: impl Iterator<Item = usize> + Clone, length: usize) -> Rankings {
    let functions = || files.clone().flat_map(|file| project.functions_of(file)).map(|id| (id, project.function(id).1));
    let mut seen = foldhash::HashSet::default();
    let mut classes = Vec::new();
    for home in files.clone().flat_map(|file| &project.files[file].homes) {
        let mut scope = home.scope;
        while scope != ROOT && seen.insert(scope) {
            let found = &project.scopes[scope];
            classes.extend((found.acts_as_class() && !project.scopes[found.parent].acts_as_class()).then_some(scope));
            scope = found.parent;
        }
    }
    let gap = |&scope: &usize| {
        let totals = &project.scopes[scope].totals;
        (scope, (totals.lines.missed(), totals.functions.missed()))
    };
    let is_uncovered = |scope: usize| project.scopes[scope].is_uncovered_class();
    let uncovered = seen.iter().filter(|&&scope| is_uncovered(scope) && !is_uncovered(project.scopes[scope].parent));
    let outer: Vec<_> = files.clone().flat_map(|file| outermost(project, file)).collect();
    Rankings {
        functions: top(
            outer.iter().map(|&(id, function)| (id, (function.lines().missed(), function.state == State::NeverRan))),
            length,
        ),
        classes: top(classes.iter().map(gap), length),
        uncovered_classes: top(uncovered.map(gap), usize::MAX),
        risky: top(outer.iter().map(|&(id, function)| (id, risk(function))), length),
        hottest: top(functions().map(|(id, function)| (id, function.calls)), length),
    }
}

/// The file's functions, less those whose lines all belong to another as well.
fn outermost(project: &Project, file: usize) -> Vec<(FunctionId, &Function)> {
    let mut functions: Vec<_> = project.functions_of(file).map(|id| (id, project.function(id).1)).collect();
    for on_line in functions.chunk_by_mut(|a, b| a.1.line == b.1.line) {
        on_line.sort_by_key(|(_, function)| (Reverse(function.end()), function.state));
    }
    let mut reached = None;
    // Keep an inner function that never ran if all its lines did, since no other entry would show that gap.
    let all_ran = |span| project.files[file].data.lines_in(&span).iter().all(|line| line.count.ran());
    functions.retain(|(_, function)| {
        let is_inside = function.end().is_some() && function.end() <= reached;
        reached = reached.max(function.end());
        !is_inside || function.state == State::NeverRan && function.span().is_some_and(all_ran)
    });
    functions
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
