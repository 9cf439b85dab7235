//! Judges coverage against the least that the user accepts.

mod measurement;

use std::fmt;

use crate::change::{Basis, Comparison, Patch};
use crate::index::Project;
use crate::model::{Metric, Percent, Totals};
use crate::settings::config::Settings;
use crate::settings::globs::{BareName, Choice};
use crate::settings::options::Gates;
use crate::trust::{Doubts, Reliance, cannot_be_judged};
use measurement::{
    Measurement, misses, of_drop, of_files, of_losses, of_patch, of_patch_branches, of_unmeasured, unmeasured,
};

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

    /// The label of a gate that did not pass, in lists of such gates.
    pub(crate) fn heading(&self) -> &'static str {
        if self.verdict == Verdict::Failed { "Gate failed" } else { "Gate not judged" }
    }

    /// Decides every verdict. A measurement that would pass is not judged if a doubt touches its data.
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
    let options = &settings.options;
    let all_files: Vec<usize> = (0..project.all_files().count()).collect();
    let whole = Part { name: None, totals: &project.totals, files: &all_files };
    let mut gates = whole.judge(options.fail_under, project, patch, doubts);
    for (component, declared) in project.components.iter().zip(&settings.components) {
        // Unbuilt sources belong to no component, so add the changed ones that match this component's paths.
        let changed: Vec<usize> = patch.iter().flat_map(|patch| patch.uncounted.keys().copied()).collect();
        let choice =
            Choice::new(changed.iter().map(|&at| project.any_file(at)).map(|file| (&*file.name, &file.path)).collect());
        let matching = choice.select(&declared.paths, BareName::FromStart).unwrap_or_default();
        let files: Vec<usize> =
            component.files.iter().copied().chain(matching.into_iter().map(|at| changed[at])).collect();
        let part = Part { name: Some(&component.name), totals: &component.totals, files: &files };
        gates.extend(part.judge(component.fail_under, project, patch, doubts));
    }
    let on_diff = baseline.is_some_and(|comparison| comparison.basis == Basis::GivenDiff);
    let on_baseline = Reliance { on_baseline: true, on_diff, files: None };
    if let Some(most) = options.fail_on_drop {
        gates.push(Gate::new(
            "the drop of line coverage".into(),
            of_drop(most, baseline, project),
            &on_baseline,
            doubts,
        ));
    }
    if options.fail_on_lost {
        gates.push(Gate::new("lost coverage".into(), of_losses(baseline, project), &on_baseline, doubts));
    }
    if options.fail_on_unmeasured {
        let reliance = patch.map(|patch| patch.reliance(project, &all_files)).unwrap_or_default();
        gates.push(Gate::new("unmeasured sources".into(), of_unmeasured(patch), &reliance, doubts));
    }
    gates
}

/// The project, or one of its components.
struct Part<'a> {
    name: Option<&'a String>,
    totals: &'a Totals,
    /// Indexes into [`Project::all_files`].
    files: &'a [usize],
}

impl Part<'_> {
    fn judge(&self, least: Gates, project: &Project, patch: Option<&Patch>, doubts: &Doubts) -> Vec<Gate> {
        let (mut gates, of) = (Vec::new(), self.name.map(|name| format!(" of {name}")).unwrap_or_default());
        let counted = || self.files.iter().filter_map(|&at| project.files.get(at));
        let on_files =
            Reliance { files: self.name.map(|_| counted().map(|file| &file.path).collect()), ..Reliance::default() };
        let on_patch = patch.map(|patch| patch.reliance(project, self.files)).unwrap_or_default();
        let mut add = |subject: &str,
                       least: Option<Percent>,
                       reliance,
                       measure: &dyn Fn(&str, Percent) -> Measurement| {
            if let Some(least) = least {
                let subject = format!("{subject}{of}");
                let measurement = measure(&subject, least);
                gates.push(Gate { component: self.name.cloned(), ..Gate::new(subject, measurement, reliance, doubts) });
            }
        };
        for metric in Metric::ALL {
            add(&format!("{} coverage", metric.noun()), least.of(metric), &on_files, &|subject, least| {
                let misses = counted().flat_map(|file| misses(file, metric));
                let actual = self.totals.get(metric).measured();
                actual.map_or_else(unmeasured, |actual| {
                    Measurement::of_rate(subject, metric.noun(), least, actual, misses)
                })
            });
        }
        add("each file's line coverage", least.file_lines, &on_files, &|subject, least| {
            of_files(subject, least, counted())
        });
        add("patch coverage", least.patch, &on_patch, &|subject, least| {
            of_patch(subject, least, patch, project, self.files)
        });
        add("branch coverage of the patch", least.patch_branches, &on_patch, &|subject, least| {
            of_patch_branches(subject, least, patch, project, self.files)
        });
        gates
    }
}
