//! Takes out what the user excludes by markers and patterns, and keeps a list of it.

use regex::RegexSet;

use crate::index::{File, Function};
use crate::model::{FileCoverage, Ratio};
use crate::source::left_out::{Exclusion, Pruner, Reason};
use crate::source::markers::{self, Marker};

/// Returns remarks on the markers that could not be followed. In a source that is not what was measured, a marker
/// may stand beside the wrong records, so only those that an export has stored hold there.
pub fn follow_markers(file: &mut File) -> Vec<String> {
    let stored = std::mem::take(&mut file.data.marked);
    let Some(text) = file.source.measured_text().filter(|_| has_lines(file)) else {
        if !stored.is_empty() {
            let lines = stored.iter().map(|marked| (marked.line, marked.only_branches));
            let runs = runs(lines, "");
            file.excluded = Some(Box::new(exclude(file, |pruner| {
                markers::apply_stored(&stored, pruner);
                runs
            })));
        }
        return Vec::new();
    };
    if !markers::has_any(&text) {
        return Vec::new();
    }
    let (text, file_name, mut remarks) = (text.into_owned(), file.file_name().to_owned(), Vec::new());
    let functions: Vec<_> = file.functions.iter().filter_map(Function::span).collect();
    let removed = exclude(file, |pruner| {
        let followed;
        (followed, remarks) = markers::apply(&file_name, &text, &functions, pruner);
        followed
    });
    file.excluded = Some(Box::new(removed)).filter(|removed| !removed.is_empty());
    remarks.iter().map(|(line, remark)| format!("{}:{line} ({remark})", file.name)).collect()
}

/// Excludes the lines that match, or only their branches. Returns a remark if the source is missing or stale.
pub fn follow_patterns(file: &mut File, patterns: &RegexSet, only_branches: bool) -> Option<String> {
    if !has_lines(file) {
        return None;
    }
    let Some(text) = file.source.measured_text() else {
        return Some(format!(
            "{} ({})",
            file.name,
            if file.source.is_stale() { "not what was measured" } else { "no source" }
        ));
    };
    let matches: Vec<u32> =
        text.lines().zip(1..).filter(|(text, _)| patterns.is_match(text)).map(|(_, line)| line).collect();
    if !matches.is_empty() {
        let is_match = |line: u32| matches.binary_search(&line).is_ok();
        let flag = if only_branches { "--exclude-branches" } else { "--exclude-lines" };
        exclude(file, |pruner| {
            if only_branches {
                pruner.decisions(Reason::Pattern, is_match)
            } else {
                exclude_lines(pruner, is_match)
            }
            runs(matches.iter().map(|&line| (line, only_branches)), flag)
        });
    }
    None
}

fn has_lines(file: &File) -> bool {
    !file.data.lines.is_empty() || !file.left_out.is_empty()
}

/// Runs `work`, and notes what each marker that it returns has excluded. Returns all the removed records.
fn exclude(file: &mut File, work: impl FnOnce(&mut Pruner<'_>) -> Vec<Marker>) -> FileCoverage {
    let before = file.data.clone();
    let own = file.functions.iter().filter(|function| !file.home(function).is_local());
    let scope_of = |function| file.home(function).parts.iter().map(|part| &*part.name).collect::<Vec<_>>().join("::");
    let spans = own.filter_map(|function| Some((scope_of(function), function.span()?)));
    let functions: Vec<_> = spans.map(|(scope, span)| (scope, file.lines_excluded(&span), span)).collect();
    let followed = file.prune(work);
    for (scope, earlier, span) in functions {
        let lines = file.lines_excluded(&span) - earlier;
        file.excluded_by_scope.extend((lines > 0).then_some((scope, lines)));
    }
    let removed = before.without(&file.data);
    for Marker { lines, only_branches, reason } in followed {
        let totals = removed.totals_in(&lines);
        // Lines that are not built have no records, and can be excluded too.
        let all_lines = Ratio::new(totals.lines.hit, file.lines_excluded(&lines));
        let excluded_lines = if only_branches { Ratio::default() } else { all_lines };
        if excluded_lines.total + totals.branches.total > 0 {
            file.exclusions.push(Exclusion { lines, reason, excluded_lines, excluded_branches: totals.branches });
        }
    }
    file.exclusions.sort_by_key(|exclusion| *exclusion.lines.start());
    removed
}

/// Joins runs of adjacent lines into markers. The lines are sorted, and flagged if only their branches are excluded.
fn runs(lines: impl Iterator<Item = (u32, bool)>, reason: &str) -> Vec<Marker> {
    let lines: Vec<(u32, bool)> = lines.collect();
    let marker = |run: &[(u32, bool)]| Marker {
        lines: run[0].0..=run[run.len() - 1].0,
        only_branches: run[0].1,
        reason: reason.into(),
    };
    lines.chunk_by(|a, b| a.0.abs_diff(b.0) == 1 && a.1 == b.1).map(marker).collect()
}

/// Excludes the matching lines. A function is only dropped if its first line matches and it has no lines left.
fn exclude_lines(pruner: &mut Pruner<'_>, is_match: impl Fn(u32) -> bool) {
    pruner.lines(Reason::Pattern, &is_match);
    let mut symbols = std::mem::take(&mut pruner.data.symbols);
    symbols.retain(|symbol| {
        let span = symbol.start().zip(symbol.end());
        !span.is_some_and(|(start, end)| is_match(start) && pruner.data.lines_in(&(start..=end)).is_empty())
    });
    pruner.data.symbols = symbols;
}
