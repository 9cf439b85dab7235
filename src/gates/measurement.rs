//! What each kind of gate measures, in a sentence that says by how much it falls short, and where.

use crate::change::{Comparison, Patch};
use crate::index::{File, Project, State};
use crate::model::{Metric, Percent, Ratio};
use crate::support::text::counted;

/// A failed gate names this many places.
const NAMED: usize = 5;

const EXCLUDE_UNBUILT: &str = "changed code that is not built counts as missed, so measure a build that has it, or \
                               leave it out with --exclude or LCOV_EXCL_START";

/// What the figures say, whether they can be trusted or not.
pub enum Measurement {
    Enough(String),
    Short(String),
    /// The gate cannot be measured. The text says what is missing, and the remedy.
    Impossible(String),
}

impl Measurement {
    fn short(sentence: &str, places: impl Iterator<Item = String>) -> Self {
        let mut places: Vec<String> = places.take(NAMED + 1).collect();
        places.iter_mut().skip(NAMED).for_each(|more| *more = "…".into());
        let places = if places.is_empty() { String::new() } else { format!("; see {}", places.join(", ")) };
        Self::Short(format!("{sentence}{places}"))
    }

    pub fn of_rate(
        subject: &str,
        item: &str,
        least: Percent,
        actual: Ratio,
        misses: impl Iterator<Item = String>,
    ) -> Self {
        if actual.reaches(least) {
            return Self::Enough(format!("{subject} is {} ({actual}), at least {least}", actual.rate()));
        }
        let (rate, short) = (actual.rate_under(least), counted(actual.short_of(least), item));
        Self::short(&format!("{subject} is {rate} ({actual}), under {least}: it needs {short} more"), misses)
    }
}

pub fn unmeasured() -> Measurement {
    Measurement::Impossible("no report measured it; remove the gate, or record it".into())
}

/// `path:line` for the first line of each run of consecutive `lines`.
fn places<'f>(file: &'f File, lines: impl IntoIterator<Item = u32> + 'f) -> impl Iterator<Item = String> + 'f {
    let mut last = None;
    let starts = lines.into_iter().filter(move |&line| last.replace(line).is_none_or(|last| line.abs_diff(last) > 1));
    starts.map(|line| format!("{}:{line}", file.place()))
}

fn function_place(file: &File, at: usize) -> String {
    let function = &file.functions[at];
    let by_name = || format!("{} in {}", file.qualified_name(function), file.place());
    function.line().map_or_else(by_name, |line| format!("{}:{line}", file.place()))
}

pub fn misses(file: &File, metric: Metric) -> Box<dyn Iterator<Item = String> + '_> {
    let data = &file.data;
    match metric {
        Metric::Functions => {
            let uncovered = (0..file.functions.len()).filter(|&at| file.functions[at].state == State::NeverRan);
            Box::new(uncovered.map(|at| function_place(file, at)))
        }
        Metric::Branches => Box::new(places(file, data.branches.iter().filter(|b| !b.taken.ran()).map(|b| b.line))),
        Metric::Regions => {
            Box::new(places(file, data.regions.iter().filter(|r| !r.count.ran()).map(|r| r.place.line())))
        }
        Metric::Mcdc => Box::new(places(file, data.conditions.iter().filter(|c| !c.count.ran()).map(|c| c.line))),
        Metric::Lines | Metric::Symbols => {
            Box::new(places(file, data.lines.iter().filter(|line| !line.count.ran()).map(|line| line.number)))
        }
    }
}

pub fn of_files<'f>(subject: &str, least: Percent, files: impl Iterator<Item = &'f File>) -> Measurement {
    let mut measured: Vec<(&File, Ratio)> =
        files.filter_map(|file| Some((file, file.totals.lines.measured()?))).collect();
    if measured.is_empty() {
        return unmeasured();
    }
    measured.retain(|(_, lines)| !lines.reaches(least));
    if measured.is_empty() {
        return Measurement::Enough(format!("{subject} is at least {least}"));
    }
    measured.sort_by_key(|(_, lines)| std::cmp::Reverse(lines.short_of(least)));
    let worst = measured.iter().map(|(file, lines)| format!("{} ({})", file.place(), lines.rate_under(least)));
    Measurement::short(&format!("{subject} must be {least}, and is less in {}", counted(measured.len(), "file")), worst)
}

pub fn of_drop(most: Percent, baseline: Option<&Comparison>, project: &Project) -> Measurement {
    let before = baseline.and_then(|comparison| comparison.before.lines.measured());
    let Some(((comparison, before), now)) = baseline.zip(before).zip(project.totals.lines.measured()) else {
        return Measurement::Impossible("--fail-on-drop needs a --baseline, and line data in both runs".into());
    };
    let (change, points) = (format!("line coverage went from {} to {}", before.rate(), now.rate()), most.to_string());
    let points = points.trim_end_matches('%');
    if !now.is_below(before, most) {
        return Measurement::Enough(format!("{change}, and may drop by {points} points"));
    }
    let missed_before = |at: usize| comparison.files[at].as_ref().map_or(0, |change| change.before.lines.missed());
    let more_missed = |(at, file): (usize, &File)| file.totals.lines.missed().saturating_sub(missed_before(at));
    let mut worse: Vec<(usize, &File)> =
        project.files.iter().enumerate().filter(|file| more_missed(*file) > 0).collect();
    worse.sort_by_key(|file| std::cmp::Reverse(more_missed(*file)));
    let places = worse.iter().map(|(_, file)| file.place().into());
    Measurement::short(&format!("{change}, a drop of more than {points} points"), places)
}

pub fn of_patch_branches(
    subject: &str,
    least: Percent,
    patch: Option<&Patch>,
    project: &Project,
    files: &[usize],
) -> Measurement {
    let Some(patch) = patch.filter(|_| project.totals.branches.total > 0) else {
        return Measurement::Impossible("it needs --diff or --since, and reports with branch data".into());
    };
    let patched = || patch.among(project, files);
    let mut actual = Ratio::default();
    for (_, patched) in patched() {
        // A condition that was never compiled has at least two branches, and took none.
        actual += patched.branches;
        actual += Ratio::new(0, 2 * patched.unknown_decisions);
    }
    let misses = patched().flat_map(|(file, patched)| {
        let unknown = patched.missed.iter().chain(&patched.uncompiled).filter(|_| patched.unknown_decisions > 0);
        places(file, patched.untaken.iter().map(|(line, _)| *line).chain(unknown.copied()))
    });
    match actual.measured() {
        Some(actual) => Measurement::of_rate(subject, "branch", least, actual, misses),
        None => Measurement::Enough(format!("{subject} passes: no changed line has a branch")),
    }
}

pub fn of_patch(
    subject: &str,
    least: Percent,
    patch: Option<&Patch>,
    project: &Project,
    files: &[usize],
) -> Measurement {
    let Some(patch) = patch.filter(|_| project.files.iter().any(|file| !file.data.lines.is_empty())) else {
        return Measurement::Impossible("it needs --diff or --since, and reports with line data".into());
    };
    let patched = patch.among(project, files);
    let has_uncompiled = patched.clone().any(|(_, patched)| !patched.uncompiled.is_empty());
    let misses =
        patched.flat_map(|(file, patched)| places(file, patched.missed.iter().chain(&patched.uncompiled).copied()));
    let mut measurement = match patch.of(files).measured() {
        Some(actual) => Measurement::of_rate(subject, "line", least, actual, misses),
        None => Measurement::Enough(format!("{subject} passes: the diff changes no instrumented line")),
    };
    match &mut measurement {
        Measurement::Enough(sentence) if !patch.unmeasured.is_empty() => {
            *sentence += &format!(", but no report measures {}", counted(patch.unmeasured.len(), "changed source"));
        }
        Measurement::Short(sentence) if has_uncompiled => *sentence += &format!("; {EXCLUDE_UNBUILT}"),
        _ => {}
    }
    measurement
}

pub fn of_losses(baseline: Option<&Comparison>, project: &Project) -> Measurement {
    let Some(comparison) = baseline.filter(|comparison| comparison.changes().next().is_some()) else {
        return Measurement::Impossible("--fail-on-lost needs a --baseline of this project".into());
    };
    let lost = || comparison.changes().map(|(at, change)| (&project.files[at], &change.lost));
    let amounts = [
        (comparison.lost_lines(), "line"),
        (lost().map(|(_, lost)| lost.functions.len() as u64).sum(), "function"),
        (comparison.lost_branches(), "branch"),
        (comparison.dropped.len() as u64, "whole file"),
    ];
    let amounts: Vec<_> = amounts.iter().filter(|(count, _)| *count > 0).map(|(n, noun)| counted(*n, noun)).collect();
    if amounts.is_empty() {
        return Measurement::Enough("nothing lost coverage since the baseline".into());
    }
    let lines = lost().flat_map(|(file, lost)| places(file, lost.lines.iter().copied()));
    let functions = lost().flat_map(|(file, lost)| lost.functions.iter().map(|&at| function_place(file, at)));
    let branches = lost().flat_map(|(file, lost)| places(file, lost.branches.iter().copied()));
    let mut seen = foldhash::HashSet::default();
    let all = lines.chain(functions).chain(branches).chain(comparison.dropped.iter().cloned());
    let sentence = format!("{} lost coverage since the baseline", amounts.join(", "));
    Measurement::short(&sentence, all.filter(|place| seen.insert(place.clone())))
}

pub fn of_unmeasured(patch: Option<&Patch>) -> Measurement {
    match patch.map(|patch| &patch.unmeasured[..]) {
        None => Measurement::Impossible("--fail-on-unmeasured needs --diff or --since".into()),
        Some([]) => Measurement::Enough("every changed source is measured".into()),
        Some(paths) => {
            let sentence = format!("no report measures {}", counted(paths.len(), "changed source"));
            Measurement::short(&sentence, paths.iter().cloned())
        }
    }
}
