//! Each gap at its place: for editors, and as GitHub's annotations.

use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::path::Path;

use super::Out;
use crate::analysis::Analysis;
use crate::change::{gaps, missed_in};
use crate::gates::Verdict;
use crate::index::misses::Misses;
use crate::index::{File, State};
use crate::source::{Source, slashed};
use crate::support::text::{counted, printable, shorten, some_of};

/// GitHub shows this many errors of a step, and as many warnings and notices.
const MOST_OF_A_LEVEL: usize = 10;
/// The runner cuts a message at 4,096 characters.
const LONGEST_MESSAGE: usize = 4000;

struct Finding<'a> {
    path: &'a str,
    on_disk: Option<&'a Path>,
    lines: RangeInclusive<u32>,
    message: String,
    /// Whether it ranks below missed lines, as a missed branch or an excluded line does. GitHub shows it as a notice.
    is_minor: bool,
}

impl<'a> Finding<'a> {
    fn new(file: &'a File, lines: RangeInclusive<u32>, message: String) -> Self {
        let on_disk = if let Source::Disk(located) = &file.source { Some(located.file.as_path()) } else { None };
        Self { path: file.place(), on_disk, lines, message, is_minor: false }
    }

    fn of_file(path: &'a str, message: &str) -> Self {
        Self { path, on_disk: None, lines: 1..=1, message: message.into(), is_minor: false }
    }
}

fn of_lines<'a>(file: &'a File, lines: &[u32], kind: &str, fate: &str) -> Vec<Finding<'a>> {
    let finding = |gap: RangeInclusive<u32>| {
        let function = file.function_at(*gap.start()).filter(|&at| file.function_at(*gap.end()) == Some(at));
        let inside = function.map(|at| format!(" in {}", file.qualified_name(&file.functions[at]))).unwrap_or_default();
        let message = match gap.clone().into_inner() {
            (first, last) if first == last => format!("{kind}line {first}{inside} {fate}"),
            (first, last) => format!("{kind}lines {first}-{last}{inside} {fate}"),
        };
        Finding::new(file, gap, message)
    };
    gaps(file, lines).map(finding).collect()
}

fn of_branches(file: &File, line: u32, message: String) -> Option<Finding<'_>> {
    let ran = file.data.line(line).is_none_or(|line| line.count.ran());
    ran.then(|| Finding { is_minor: true, ..Finding::new(file, line..=line, message) })
}

/// A finding for each missed branch or condition on those of the `lines` that ran.
fn of_misses<'a>(file: &'a File, lines: &[u32], analysis: &Analysis) -> impl Iterator<Item = Finding<'a>> + use<'a> {
    let misses = Misses::of(file, lines, !analysis.settings.options.no_source).into_iter();
    misses.map(move |(line, miss)| Finding { is_minor: true, ..Finding::new(file, line..=line, miss.to_string()) })
}

/// A finding for each function, but only in a file without line data: otherwise its lines show the gap.
fn of_functions<'a>(file: &'a File, functions: impl Iterator<Item = usize>, fate: &str) -> Vec<Finding<'a>> {
    let finding = |at: usize| {
        let (function, line) = (&file.functions[at], file.functions[at].line().unwrap_or(1));
        Finding::new(file, line..=line, format!("{} {fate}", file.qualified_name(function)))
    };
    functions.filter(|_| file.data.lines.is_empty()).map(finding).collect()
}

/// What a change left unmeasured, missed or lost; without a diff or a baseline, all that is missed.
fn findings(analysis: &Analysis) -> Vec<Finding<'_>> {
    let Analysis { project, patch, comparison, .. } = analysis;
    let mut all = Vec::new();
    if let Some(patch) = patch {
        all.extend(
            patch.unmeasured.iter().map(|path| Finding::of_file(path, "no report measures this changed source")),
        );
        for (file, patched) in patch.files.iter().map(|(at, patched)| (&project.files[*at], patched)) {
            all.extend(of_lines(file, &patched.missed, "changed ", "never ran"));
            all.extend(of_misses(file, &patched.changed, analysis));
        }
    }
    for (at, patched) in patch.iter().flat_map(|patch| patch.all()) {
        let file = project.any_file(at);
        all.extend(of_lines(file, &patched.uncompiled, "changed ", "cannot run: no report has a build of this code"));
        let excluded = of_lines(file, &patched.excluded, "changed ", "excluded from coverage");
        all.extend(excluded.into_iter().map(|finding| Finding { is_minor: true, ..finding }));
    }
    if let Some(comparison) = comparison {
        all.extend(comparison.dropped.iter().map(|path| Finding::of_file(path, "no report measures this any more")));
        for (file, lost) in comparison.changes().map(|(at, change)| (&project.files[at], &change.lost)) {
            all.extend(of_lines(file, &lost.lines, "", "ran in the baseline, but not now"));
            all.extend(of_functions(file, lost.functions.iter().copied(), "ran in the baseline, but not now"));
            all.extend(lost.branches.chunk_by(u32::eq).filter_map(|line| {
                of_branches(
                    file,
                    line[0],
                    format!("{} taken in the baseline, but not now", counted(line.len(), "branch")),
                )
            }));
        }
    }
    for file in project.files.iter().filter(|_| patch.is_none() && comparison.is_none()) {
        all.extend(of_lines(file, &missed_in(file, &(0..=u32::MAX)), "", "never ran"));
        let uncovered = (0..file.functions.len()).filter(|&at| file.functions[at].state == State::NeverRan);
        all.extend(of_functions(file, uncovered, "never ran"));
        all.extend(of_misses(file, &Misses::measured_lines(file, &(0..=u32::MAX)), analysis));
    }
    all
}

/// `path:line: message`, with paths that lead to the files from the working folder.
pub fn lines(analysis: &Analysis, out: &mut Out<'_>) -> io::Result<()> {
    let (current, top) = (dunce::canonicalize(".").unwrap_or_default(), &analysis.settings.roots.work_tree);
    let mut all = findings(analysis);
    all.sort_by_key(|finding| (finding.path, *finding.lines.start()));
    all.iter().try_for_each(|Finding { path, on_disk, lines, message, .. }| {
        let file = on_disk.map(Into::into).or_else(|| Some(top.as_ref()?.join(path)).filter(|file| file.is_file()));
        let path = file.map_or_else(|| path.to_string(), |file| slashed(file.strip_prefix(&current).unwrap_or(&file)));
        writeln!(out, "{}", printable(&format!("{path}:{}: {message}", lines.start())))
    })
}

/// GitHub's workflow commands.
pub fn github(analysis: &Analysis, out: &mut Out<'_>) -> io::Result<()> {
    let unmet: Vec<_> = analysis.gates.iter().filter(|gate| gate.verdict() != Verdict::Passed).collect();
    for gate in unmet.iter().take(MOST_OF_A_LEVEL) {
        writeln!(out, "::error title=Coverage gate::{}", data(&gate.to_string()))?;
    }
    let (minor, major): (Vec<_>, Vec<_>) = findings(analysis).into_iter().partition(|finding| finding.is_minor);
    let mut left_off = 0;
    // The last notice is kept for the totals.
    for (level, findings, room) in [("warning", major, MOST_OF_A_LEVEL), ("notice", minor, MOST_OF_A_LEVEL - 1)] {
        left_off += findings.len().saturating_sub(room);
        for Finding { path, lines, message, .. } in findings.iter().take(room) {
            let (path, first, last) = (data(path).replace(':', "%3A").replace(',', "%2C"), lines.start(), lines.end());
            writeln!(out, "::{level} file={path},line={first},endLine={last},title=Coverage::{}", data(message))?;
        }
    }
    let (metric, whole) = analysis.project.totals.leading();
    let mut totals = format!("{} {} ({whole}).", metric.title(), whole.rate());
    if let Some(patch) = &analysis.patch {
        totals += &format!(" Patch {} ({}).", patch.total.rate(), patch.total);
        if !patch.unmeasured.is_empty() {
            totals += &format!(" No report measures {}.", some_of(&patch.unmeasured));
        }
    }
    totals.extend(analysis.project.tests.trouble_sentences().map(|sentence| format!(" {sentence}.")));
    if let Some(objection) = analysis.objection() {
        totals += &format!(" {objection}.");
    }
    if left_off > 0 {
        totals += &format!(" GitHub has no room for {}; `--format lines` lists all.", counted(left_off, "more gap"));
    }
    writeln!(out, "::notice title=Coverage::{}", data(&totals))
}

fn data(text: &str) -> String {
    printable(&shorten(text, LONGEST_MESSAGE).replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into()
}
