//! What changed: against a diff, against an earlier run, and over time.

mod align;
mod baseline;
mod diff;
mod history;
mod patch;
mod place;

pub use baseline::{Comparison, FileChange, Shift};
pub use diff::Diff;
pub use history::{History, Run};
pub use patch::{Patch, PatchedFile};

use std::fmt::Write;
use std::ops::RangeInclusive;

use crate::index::File;

/// Some lines of one file that share their innermost function.
pub struct Stretch {
    pub function: Option<usize>,
    pub lines: Vec<u32>,
}

/// Groups sorted `lines` of `file` by function.
pub fn by_function(file: &File, lines: &[u32]) -> Vec<Stretch> {
    let mut stretches: Vec<Stretch> = Vec::new();
    let mut places: foldhash::HashMap<Option<usize>, usize> = foldhash::HashMap::default();
    for &line in lines {
        let function = file.function_at(line);
        let at = *places.entry(function).or_insert_with(|| {
            stretches.push(Stretch { function, lines: Vec::new() });
            stretches.len() - 1
        });
        stretches[at].lines.push(line);
    }
    stretches
}

/// Sorted lines as runs of neighbours.
pub fn runs(lines: &[u32]) -> impl Iterator<Item = RangeInclusive<u32>> + '_ {
    lines.chunk_by(|a, b| a.checked_add(1) == Some(*b)).map(|run| run[0]..=run[run.len() - 1])
}

/// `12` or `12–15`.
pub fn describe_run(run: &RangeInclusive<u32>) -> String {
    let mut text = run.start().to_string();
    if run.end() > run.start() {
        let _ = write!(text, "–{}", run.end());
    }
    text
}
