//! `LCOV_EXCL_*` comments, and gcovr's spelling of them.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use regex::Regex;

use crate::model::FileCoverage;
use crate::support::text::newlines;

#[derive(Clone, Copy, PartialEq)]
enum Excludes {
    Everything,
    Branches,
    ExceptionBranches,
}

/// Removes what the markers in `text` exclude. A `START` line is inside its region and a `STOP` line is
/// outside. Returns the line of a `START` that has no `STOP`, which excludes the rest of the file.
pub fn apply(text: &str, data: &mut FileCoverage) -> Option<u32> {
    static MARKER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:LCOV|GCOVR?)_(?:UNREACHABLE|EXCL(_BR|_EXCEPTION_BR)?)_(LINE|START|STOP)(?-u:\b)")
            .expect("the pattern is valid")
    });
    let mut spans: [Vec<RangeInclusive<u32>>; 3] = Default::default();
    let mut open: [Option<u32>; 3] = [None; 3];
    let (mut line, mut counted) = (1, 0);
    for marker in MARKER.captures_iter(text) {
        let start = marker.get(0).map_or(counted, |whole| whole.start());
        line += newlines(&text.as_bytes()[counted..start]) as u32;
        counted = start;
        let kind = match marker.get(1).map(|kind| kind.as_str()) {
            None => Excludes::Everything,
            Some("_BR") => Excludes::Branches,
            Some(_) => Excludes::ExceptionBranches,
        } as usize;
        match (&marker[2], open[kind]) {
            ("LINE", None) => spans[kind].push(line..=line),
            ("START", None) => open[kind] = Some(line),
            ("STOP", Some(since)) => {
                spans[kind].push(since..=since.max(line - 1));
                open[kind] = None;
            }
            _ => {}
        }
    }
    for (spans, since) in spans.iter_mut().zip(open) {
        spans.extend(since.map(|since| since..=u32::MAX));
    }
    let excluded = |kind: Excludes, line: u32| {
        let spans = &spans[kind as usize];
        spans.get(spans.partition_point(|span| *span.end() < line)).is_some_and(|span| span.contains(&line))
    };
    data.remove_lines(|line| excluded(Excludes::Everything, line));
    data.symbols.retain(|symbol| !symbol.start.is_some_and(|start| excluded(Excludes::Everything, start)));
    data.conditions.retain(|condition| !excluded(Excludes::Branches, condition.line));
    data.branches.retain(|branch| {
        !(excluded(Excludes::Branches, branch.line)
            || branch.exception && excluded(Excludes::ExceptionBranches, branch.line))
    });
    open.into_iter().flatten().min()
}
