//! Judges coverage against the least that the user accepts.

use std::fmt;

use crate::change::{Basis, Comparison, Patch};
use crate::index::{File, Project, State};
use crate::model::{Metric, Percent, Ratio, Totals};
use crate::settings::config::Settings;
use crate::settings::options::Gates;
use crate::support::text::counted;
use crate::trust::{Doubts, Reliance, cannot_be_judged};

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
    /// It cannot be judged: no report measured what it needs, or it would pass on data that is in doubt.
    Unmeasured,
}

impl Verdict {
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Unmeasured => "unjudged",
        }
    }
}

/// One gate and its outcome. It displays as a sentence that says by how much it failed, and where.
#[derive(Clone, Debug)]
pub struct Gate {
    name: String,
    verdict: Verdict,
    sentence: String,
    component: Option<String>,
}

impl Gate {
    /// What it judges, such as `line coverage of Parser`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the gate passed.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    pub(crate) fn is_of(&self, component: &str) -> bool {
        self.component.as_deref() == Some(component)
    }

    /// For a list of the gates that did not pass.
    pub(crate) fn heading(&self) -> &'static str {
        if self.verdict == Verdict::Failed { "Gate failed" } else { "Gate not judged" }
    }

    /// The only way to a verdict. A measurement that would pass does not, if a doubt touches what it relies on.
    fn new(name: String, measurement: Measurement, reliance: &Reliance<'_>, doubts: &Doubts) -> Self {
        let (verdict, sentence) = match (measurement, doubts.objection(&name, reliance)) {
            (Measurement::Enough(sentence), None) => (Verdict::Passed, sentence),
            (Measurement::Short(sentence), _) => (Verdict::Failed, sentence),
            (Measurement::Enough(_), Some(objection)) => (Verdict::Unmeasured, objection),
            (Measurement::Impossible(cause), _) => (Verdict::Unmeasured, cannot_be_judged(&name, &cause)),
        };
        Self { name, verdict, sentence, component: None }
    }
}

/// What the figures say, whether they can be trusted or not.
enum Measurement {
    Enough(String),
    Short(String),
    /// With what is missing, and the remedy.
    Impossible(String),
}

impl Measurement {
    fn short(sentence: &str, places: impl Iterator<Item = String>) -> Self {
        let mut places: Vec<String> = places.take(NAMED + 1).collect();
        places.iter_mut().skip(NAMED).for_each(|more| *more = "…".into());
        let places = if places.is_empty() { String::new() } else { format!("; see {}", places.join(", ")) };
        Self::Short(format!("{sentence}{places}"))
    }

    fn of_rate(subject: &str, item: &str, least: Percent, actual: Ratio, misses: impl Iterator<Item = String>) -> Self {
        if actual.reaches(least) {
            return Self::Enough(format!("{subject} is {} ({actual}), at least {least}", actual.rate()));
        }
        let (rate, short) = (actual.rate_under(least), counted(actual.short_of(least), item));
        Self::short(&format!("{subject} is {rate} ({actual}), under {least}: it needs {short} more"), misses)
    }
}

impl fmt::Display for Gate {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.sentence)
    }
}

pub fn judge(
    project: &Project,
    patch: Option<&Patch>,
    baseline: Option<&Comparison>,
    doubts: &Doubts,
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
            let measurement = match totals.get(metric).measured() {
                Some(actual) => Measurement::of_rate(&subject, metric.noun(), least, actual, misses),
                None => Measurement::Impossible("no report measured it; remove the gate, or record it".into()),
            };
            let paths = component.map(|_| files.iter().map(|&at| &project.files[at].path).collect());
            gates.push(Gate::new(subject, measurement, &Reliance { files: paths, ..Reliance::default() }, doubts));
        }
        if let Some(least) = least.patch {
            let subject = format!("patch coverage{of}");
            let measurement = of_patch(&subject, least, patch, project, files);
            let reliance = patch.map(|patch| patch.reliance(project, files)).unwrap_or_default();
            gates.push(Gate::new(subject, measurement, &reliance, doubts));
        }
        gates[first..].iter_mut().for_each(|gate| gate.component = component.cloned());
    };
    let options = &settings.options;
    let all_files: Vec<usize> = (0..project.files.len()).collect();
    add(None, options.fail_under, &project.totals, &all_files);
    for component in &project.components {
        add(Some(&component.name), component.fail_under, &component.totals, &component.files);
    }
    if options.fail_on_lost {
        let on_diff = baseline.is_some_and(|comparison| comparison.basis == Basis::GivenDiff);
        let reliance = Reliance { on_baseline: true, on_diff, files: None };
        gates.push(Gate::new("lost coverage".into(), of_losses(baseline, project), &reliance, doubts));
    }
    if options.fail_on_unmeasured {
        let reliance = patch.map(|patch| patch.reliance(project, &all_files)).unwrap_or_default();
        gates.push(Gate::new("unmeasured sources".into(), of_unmeasured(patch), &reliance, doubts));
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
            let uncovered = (0..file.functions.len()).filter(|&at| file.functions[at].state == State::NeverRan);
            Box::new(uncovered.map(|at| function_place(file, at)))
        }
        Metric::Branches => Box::new(places(file, data.branches.iter().filter(|b| !b.taken.ran()).map(|b| b.line))),
        Metric::Regions => {
            Box::new(places(file, data.regions.iter().filter(|r| !r.count.ran()).map(|r| r.place.line())))
        }
        _ => Box::new(places(file, data.lines.iter().filter(|line| !line.count.ran()).map(|line| line.number))),
    }
}

fn of_patch(subject: &str, least: Percent, patch: Option<&Patch>, project: &Project, files: &[usize]) -> Measurement {
    let Some(patch) = patch.filter(|_| project.files.iter().any(|file| !file.data.lines.is_empty())) else {
        return Measurement::Impossible("it needs --diff or --since, and reports with line data".into());
    };
    let patched = files.iter().filter_map(|at| Some((&project.files[*at], patch.files.get(at)?)));
    let misses = patched.flat_map(|(file, patched)| places(file, patched.missed.iter().copied()));
    let mut measurement = match patch.of(files).measured() {
        Some(actual) => Measurement::of_rate(subject, "line", least, actual, misses),
        None => Measurement::Enough(format!("{subject} passes: the diff changes no instrumented line")),
    };
    if let Measurement::Enough(sentence) = &mut measurement
        && !patch.unmeasured.is_empty()
    {
        *sentence += &format!(", but no report measures {}", counted(patch.unmeasured.len(), "changed source"));
    }
    measurement
}

fn of_losses(baseline: Option<&Comparison>, project: &Project) -> Measurement {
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

fn of_unmeasured(patch: Option<&Patch>) -> Measurement {
    match patch.map(|patch| &patch.unmeasured[..]) {
        None => Measurement::Impossible("--fail-on-unmeasured needs --diff or --since".into()),
        Some([]) => Measurement::Enough("every changed source is measured".into()),
        Some(paths) => {
            let sentence = format!("no report measures {}", counted(paths.len(), "changed source"));
            Measurement::short(&sentence, paths.iter().cloned())
        }
    }
}
