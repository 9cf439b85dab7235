//! What changed: against a diff, against an earlier run, and over time.

mod affected;
mod align;
mod baseline;
pub mod blame;
mod continuations;
mod diff;
mod earlier_tests;
mod edit;
mod history;
pub mod hunk;
mod patch;
mod place;
mod shift;
mod since;
mod unmeasured;

pub use affected::affected;
pub use baseline::{Basis, Comparison};
pub use blame::Blame;
pub use diff::Diff;
pub use earlier_tests::EarlierTest;
pub use history::{History, Run};
pub use patch::{Patch, PatchedFile};
pub use shift::{FileChange, Shift};
pub use since::is_source;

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

/// Sorted instrumented lines of `file` as runs that no other instrumented line interrupts.
pub fn gaps<'l>(file: &'l File, lines: &'l [u32]) -> impl Iterator<Item = RangeInclusive<u32>> + 'l {
    lines.chunk_by(|a, b| file.data.lines_in(&(*a..=*b)).len() <= 2).map(|run| run[0]..=run[run.len() - 1])
}

/// The lines of `file` in `span` that never ran.
pub fn missed_in(file: &File, span: &RangeInclusive<u32>) -> Vec<u32> {
    file.data.lines_in(span).iter().filter(|line| !line.count.ran()).map(|line| line.number).collect()
}

/// `12` or `12–15`.
pub fn describe_run(run: &RangeInclusive<u32>) -> String {
    let mut text = run.start().to_string();
    if run.end() > run.start() {
        let _ = write!(text, "–{}", run.end());
    }
    text
}
