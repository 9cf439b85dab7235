//! `LCOV_EXCL_*` comments, and gcovr's `GCOVR_EXCL_*`.

use std::cell::LazyCell;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use regex::Regex;

use super::left_out::{Pruner, Reason};
use super::structure::{Kind, Statements, Structure};
use crate::model::{Branch, FileCoverage, MarkedLine};
use crate::support::text::newlines;

type Span = RangeInclusive<u32>;

/// The line of a marker that could not be followed as written, and why.
pub type Remark = (u32, String);

/// A marker that was followed.
pub struct Marker {
    pub lines: Span,
    pub only_branches: bool,
    /// What is written after it.
    pub reason: String,
}

#[derive(Clone, Copy)]
enum Excludes {
    Everything,
    Branches,
    ExceptionBranches,
}

const UNCLOSED: &str = "START without STOP";

static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"(?:LCOV|GCOVR?)_(?:(?:UNREACHABLE|EXCL(_BR|_EXCEPTION_BR)?)_(LINE|START|STOP|FUNCTION)",
        r"|EXCL_BR_(SOURCE|WITHOUT_HIT)(?::[ \t]*([0-9]+/[0-9]+))?)(?-u:\b)"
    ))
    .expect("the pattern is valid")
});

pub fn has_any(text: &str) -> bool {
    MARKER.is_match(text)
}

/// Removes what markers excluded when an export was made.
pub fn apply_stored(marked: &[MarkedLine], pruner: &mut Pruner<'_>) {
    let has = |line: u32, only_branches: bool| marked.binary_search(&MarkedLine { line, only_branches }).is_ok();
    pruner.lines(Reason::Marker, |line| has(line, false));
    pruner.data.symbols.retain(|symbol| !symbol.start().is_some_and(|line| has(line, false)));
    pruner.decisions(Reason::Marker, |line| has(line, true));
}

/// Removes what the markers in `text` exclude. A `START` line is inside its region and a `STOP` line is
/// outside. `functions` are the file's, in source order.
pub fn apply(file_name: &str, text: &str, functions: &[Span], pruner: &mut Pruner<'_>) -> (Vec<Marker>, Vec<Remark>) {
    let structure = LazyCell::new(|| Structure::of(file_name, text));
    let code = LazyCell::new(|| structure.as_ref().map(Statements::of));
    let mut spans: [Vec<Span>; 3] = Default::default();
    let mut open: [Option<(u32, &str)>; 3] = [None; 3];
    let mut markers = Vec::new();
    // How many branches that were never taken each line loses.
    let mut dead_ends: HashMap<u32, usize> = HashMap::default();
    let (mut remarks, mut seen, mut line, mut counted) = (Vec::new(), HashSet::default(), 1, 0);
    for marker in MARKER.captures_iter(text) {
        let Some(whole) = marker.get(0) else { continue };
        line += newlines(&text.as_bytes()[counted..whole.start()]) as u32;
        counted = whole.start();
        let group = |at: usize| marker.get(at).map(|group| group.as_str());
        let kind = match group(1) {
            None => Excludes::Everything,
            Some("_BR") => Excludes::Branches,
            Some(_) => Excludes::ExceptionBranches,
        } as usize;
        let mut remark = |text: String| remarks.push((line, text));
        let rest = text[whole.end()..].lines().next().unwrap_or_default();
        let mut follow = |lines: Span, only_branches: bool, rest: &str| {
            markers.push(Marker { lines: lines.clone(), only_branches, reason: reason_in(rest).into() });
            lines
        };
        let only_branches = kind != Excludes::Everything as usize;
        match (group(2).or(group(3)).unwrap_or_default(), open[kind]) {
            ("LINE", None) => spans[kind].push(follow(line..=line, only_branches, rest)),
            ("START", earlier) => {
                // A forgotten STOP must not hide the code up to the next region either.
                remarks.extend(earlier.filter(|(since, _)| *since < line).map(|(since, _)| (since, UNCLOSED.into())));
                open[kind] = Some((line, rest));
            }
            ("STOP", Some((since, rest))) => {
                spans[kind].push(follow(since..=since.max(line - 1), only_branches, rest));
                open[kind] = None;
            }
            ("LINE" | "STOP", _) => {}
            (word, _) if !seen.insert((line, kind, word)) => {}
            ("FUNCTION", _) => match own_lines(functions, line) {
                Some(own) => spans[kind].extend(own.into_iter().map(|lines| follow(lines, only_branches, rest))),
                None => remark("no function starts on this line".into()),
            },
            ("SOURCE", _) => match code.as_ref().and_then(|code| source_of(line, code, pruner.data)) {
                Some(source) => *dead_ends.entry(*follow(source..=source, true, rest).start()).or_default() += 1,
                None => remark("no missed branch is known to lead here".into()),
            },
            _ => match missed_of(pruner.data.branches_in(&(line..=line))) {
                figures if figures.iter().any(|figure| Some(&**figure) == group(4)) => {
                    spans[Excludes::Branches as usize].push(follow(line..=line, true, rest));
                }
                [figure, _] => remark(format!("its branches without a hit are {figure}")),
            },
        }
    }
    // A forgotten STOP must not hide the rest of the file.
    remarks.extend(open.into_iter().flatten().min().map(|(line, _)| (line, UNCLOSED.into())));

    let [everything, branches, exceptions] = spans.map(membership);
    pruner.lines(Reason::Marker, &everything);
    pruner.data.symbols.retain(|symbol| !symbol.start().is_some_and(&everything));
    pruner.decisions(Reason::Marker, branches);
    pruner.branches(Reason::Marker, |on_line, at| {
        let branch = &on_line[at];
        let to_lose = dead_ends.get_mut(&branch.line).filter(|count| **count > 0 && is_missed_decision(branch));
        to_lose.map(|count| *count -= 1).is_some() || branch.exception && exceptions(branch.line)
    });
    (markers, remarks)
}

/// The rest of a marker's line, without the punctuation around it.
fn reason_in(rest: &str) -> &str {
    let comment = rest.split("*/").next().unwrap_or_default();
    comment.trim_matches(|c: char| c.is_whitespace() || ":-–—,;/#\\".contains(c))
}

/// Tells whether a line is in any of `spans`.
fn membership(mut spans: Vec<Span>) -> impl Fn(u32) -> bool {
    spans.sort_by_key(|span| *span.start());
    spans.dedup_by(|later, earlier| {
        let overlaps = later.start() <= earlier.end();
        if overlaps {
            *earlier = *earlier.start()..=*earlier.end().max(later.end());
        }
        overlaps
    });
    move |line| spans.get(spans.partition_point(|span| *span.end() < line)).is_some_and(|span| span.contains(&line))
}

/// The lines of the function that starts on `line`, less those of the lambdas in it, as in gcovr.
fn own_lines(functions: &[Span], line: u32) -> Option<Vec<Span>> {
    let rest = &functions[functions.partition_point(|span| *span.start() < line)..];
    let (here, later) = rest.split_at(rest.partition_point(|span| *span.start() == line));
    let end = here.iter().map(|span| *span.end()).max()?;
    let (mut own, mut from) = (Vec::new(), line);
    for inner in later.iter().take_while(|inner| *inner.start() <= end) {
        own.push(from..=inner.start() - 1);
        from = from.max(inner.end().saturating_add(1));
    }
    own.push(from..=end);
    own.retain(|span| !span.is_empty());
    Some(own)
}

fn is_missed_decision(branch: &Branch) -> bool {
    !branch.taken.ran() && !branch.exception
}

/// The missed and total branches, such as `1/2`, both with and without exception branches. A marker may use either.
fn missed_of(branches: &[Branch]) -> [String; 2] {
    [true, false].map(|with_exceptions| {
        let counted = || branches.iter().filter(|branch| with_exceptions || !branch.exception);
        format!("{}/{}", counted().filter(|branch| !branch.taken.ran()).count(), counted().count())
    })
}

/// The line with the missed branch that leads to `line`. Reports do not say where a branch goes, so this follows
/// the text: from a label to its `switch`, and from the start of a body to its `if` or loop.
fn source_of(line: u32, code: &Statements<'_>, data: &FileCoverage) -> Option<u32> {
    let missed_in =
        |span: &Span| data.branches_in(span).iter().find(|branch| is_missed_decision(branch)).map(|branch| branch.line);
    let statement = &code.all[code.on_line(line).find(|&at| code.all[at].governor.is_some())?];
    data.line(line).filter(|line| !line.count.ran())?;
    // llvm-cov puts a case's branch on its label.
    let on_label = missed_in(&statement.lines).filter(|_| statement.kind == Kind::Label);
    missed_in(&code.all[statement.governor?].lines).or(on_label)
}
