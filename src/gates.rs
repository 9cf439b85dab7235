//! Judges coverage against the least that the user accepts.

use std::fmt;

use crate::change::{Comparison, Patch};
use crate::index::{File, Project, State};
use crate::model::{Metric, Percent, Ratio, Totals};
use crate::settings::config::Settings;
use crate::settings::options::Gates;
use crate::support::text::counted;

/// A failed gate names this many places.
const NAMED: usize = 5;

/// How a [`Gate`] came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// Coverage is at least what was asked for, or the patch has no instrumented line.
    Passed,
    /// Coverage is too low.
    Failed,
    /// No report measured the metric, so the gate cannot be judged.
    Unmeasured,
}

/// One gate and its outcome. It displays as a sentence that says by how much it failed, and where.
#[derive(Clone, Debug)]
pub struct Gate {
    verdict: Verdict,
    sentence: String,
    component: Option<String>,
}

impl Gate {
    /// Whether the gate passed.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    pub(crate) fn is_of(&self, component: &str) -> bool {
        self.component.as_deref() == Some(component)
    }

    fn new(verdict: Verdict, sentence: impl Into<String>) -> Self {
        Self { verdict, sentence: sentence.into(), component: None }
    }

    fn failed(sentence: &str, places: impl Iterator<Item = String>) -> Self {
        let mut places: Vec<String> = places.take(NAMED + 1).collect();
        places.iter_mut().skip(NAMED).for_each(|more| *more = "…".into());
        let places = if places.is_empty() { String::new() } else { format!("; see {}", places.join(", ")) };
        Self::new(Verdict::Failed, format!("{sentence}{places}"))
    }

    fn of_rate(subject: &str, item: &str, least: Percent, actual: Ratio, misses: impl Iterator<Item = String>) -> Self {
        if actual.reaches(least) {
            return Self::new(Verdict::Passed, format!("{subject} is {} ({actual}), at least {least}", actual.rate()));
        }
        let (rate, short) = (actual.rate_under(least), counted(actual.short_of(least), item));
        Self::failed(&format!("{subject} is {rate} ({actual}), under {least}: it needs {short} more"), misses)
    }
}

impl fmt::Display for Gate {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.sentence)
    }
}

/// A gate in `covsite.toml` that needs a diff or a baseline only applies to runs with one, so that one file serves
/// every branch. None passes in a run that `has_lost_data`, since what was lost may be the gaps.
pub fn judge(
    project: &Project,
    patch: Option<&Patch>,
    baseline: Option<&Comparison>,
    has_lost_data: bool,
    settings: &Settings,
) -> Vec<Gate> {
    let mut gates: Vec<Gate> = Vec::new();
    let mut add = |component: Option<&String>, least: Gates, totals: &Totals, files: &[usize]| {
        let (of, first) = (component.map(|name| format!(" of {name}")).unwrap_or_default(), gates.len());
        let by_metric = [
            (Metric::Lines, least.lines),
            (Metric::Functions, least.functions),
            (Metric::Branches, least.branches),
            (Metric::Regions, least.regions),
        ];
        for (metric, least) in by_metric.into_iter().filter_map(|(metric, least)| Some((metric, least?))) {
            let subject = format!("{} coverage{of}", metric.noun());
            let misses = files.iter().flat_map(|&at| misses(&project.files[at], metric));
            gates.push(match totals.get(metric).measured() {
                Some(actual) => Gate::of_rate(&subject, metric.noun(), least, actual, misses),
                None => Gate::new(
                    Verdict::Unmeasured,
                    format!(
                        "{subject} has a gate of {least}, but no report measured it; remove the gate, or record it"
                    ),
                ),
            });
        }
        let least = least.patch.filter(|_| patch.is_some() || component.is_none() && settings.patch_gate_is_explicit);
        gates.extend(least.map(|least| of_patch(&format!("patch coverage{of}"), least, patch, project, files)));
        gates[first..].iter_mut().for_each(|gate| gate.component = component.cloned());
    };
    let options = &settings.options;
    add(None, options.fail_under, &project.totals, &(0..project.files.len()).collect::<Vec<_>>());
    for component in &project.components {
        add(Some(&component.name), component.fail_under, &component.totals, &component.files);
    }
    gates.extend(options.fail_on_lost.then(|| of_losses(baseline, project)));
    gates.extend(options.fail_on_unmeasured.then(|| of_unmeasured(patch)));
    for gate in gates.iter_mut().filter(|gate| has_lost_data && gate.verdict == Verdict::Passed) {
        gate.verdict = Verdict::Unmeasured;
        gate.sentence += ", but only in the data that could be read; mend the reports that the warnings name";
    }
    gates
}

/// `path:line` for each of the `lines`, but not for one that follows on from the last.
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

fn misses(file: &File, metric: Metric) -> Box<dyn Iterator<Item = String> + '_> {
    let data = &file.data;
    match metric {
        Metric::Functions => {
            let unrun = (0..file.functions.len()).filter(|&at| file.functions[at].state == State::NeverRan);
            Box::new(unrun.map(|at| function_place(file, at)))
        }
        Metric::Branches => Box::new(places(file, data.branches.iter().filter(|b| !b.taken.ran()).map(|b| b.line))),
        Metric::Regions => {
            Box::new(places(file, data.regions.iter().filter(|r| !r.count.ran()).map(|r| r.place.line())))
        }
        _ => Box::new(places(file, data.lines.iter().filter(|line| !line.count.ran()).map(|line| line.number))),
    }
}

fn of_patch(subject: &str, least: Percent, patch: Option<&Patch>, project: &Project, files: &[usize]) -> Gate {
    let Some(patch) = patch.filter(|_| project.files.iter().any(|file| !file.data.lines.is_empty())) else {
        let sentence =
            format!("{subject} has a gate of {least}, but it needs --diff or --since, and reports with line data");
        return Gate::new(Verdict::Unmeasured, sentence);
    };
    let patched = || files.iter().filter_map(|at| Some((&project.files[*at], patch.files.get(at)?)));
    let misses = patched().flat_map(|(file, patched)| places(file, patched.missed.iter().copied()));
    let mut gate = match patch.of(files).measured() {
        Some(actual) => Gate::of_rate(subject, "line", least, actual, misses),
        None => Gate::new(Verdict::Passed, format!("{subject} passes: the diff changes no instrumented line")),
    };
    let doubt = patched().find_map(|(file, patched)| {
        let cause = if patched.is_outdated {
            "has changed since it was measured; measure it again"
        } else {
            patched.misfit.and(Some("is not the diff's new side; make the diff again"))?
        };
        Some(format!("{subject} cannot be judged: {} {cause}", file.place()))
    });
    if let Some(sentence) = doubt.filter(|_| gate.verdict == Verdict::Passed) {
        return Gate::new(Verdict::Unmeasured, sentence);
    }
    if gate.verdict == Verdict::Passed && !patch.unmeasured.is_empty() {
        gate.sentence += &format!(", but no report measures {}", counted(patch.unmeasured.len(), "changed source"));
    }
    gate
}

fn of_losses(baseline: Option<&Comparison>, project: &Project) -> Gate {
    let Some(comparison) = baseline.filter(|comparison| comparison.changes().next().is_some()) else {
        return Gate::new(Verdict::Unmeasured, "--fail-on-lost needs a --baseline of this project");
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
        let needs = |what| Gate::new(Verdict::Unmeasured, format!("--fail-on-lost needs {what}; see the warnings"));
        return if comparison.is_doubtful {
            needs("a baseline whose paths are beyond doubt")
        } else if comparison.changes().any(|(_, change)| change.is_misaligned) {
            needs("a baseline whose lines line up with this run's")
        } else {
            Gate::new(Verdict::Passed, "nothing lost coverage since the baseline")
        };
    }
    let lines = lost().flat_map(|(file, lost)| places(file, lost.lines.iter().copied()));
    let functions = lost().flat_map(|(file, lost)| lost.functions.iter().map(|&at| function_place(file, at)));
    let branches = lost().flat_map(|(file, lost)| places(file, lost.branches.iter().copied()));
    let mut seen = foldhash::HashSet::default();
    let all = lines.chain(functions).chain(branches).chain(comparison.dropped.iter().cloned());
    let sentence = format!("{} lost coverage since the baseline", amounts.join(", "));
    Gate::failed(&sentence, all.filter(|place| seen.insert(place.clone())))
}

fn of_unmeasured(patch: Option<&Patch>) -> Gate {
    match patch.map(|patch| &patch.unmeasured[..]) {
        None => Gate::new(Verdict::Unmeasured, "--fail-on-unmeasured needs --diff or --since"),
        Some([]) => Gate::new(Verdict::Passed, "every changed source is measured"),
        Some(paths) => {
            let sentence = format!("no report measures {}", counted(paths.len(), "changed source"));
            Gate::failed(&sentence, paths.iter().cloned())
        }
    }
}
