//! Judges coverage against the least that the user accepts.

use std::fmt;

use crate::change::Patch;
use crate::index::Project;
use crate::model::{Percent, Ratio};
use crate::settings::config::Settings;
use crate::settings::options::Gates;
use crate::support::text::counted;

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

/// One gate and its outcome. It displays as a sentence that says by how much it failed.
#[derive(Clone, Debug)]
pub struct Gate {
    component: Option<String>,
    /// What is judged, and what is counted for it.
    subject: (&'static str, &'static str),
    least: Percent,
    actual: Option<Ratio>,
}

impl Gate {
    pub(crate) fn is_of(&self, component: &str) -> bool {
        self.component.as_deref() == Some(component)
    }

    /// Whether the gate passed.
    pub fn verdict(&self) -> Verdict {
        match self.actual {
            None => Verdict::Unmeasured,
            Some(actual) if !actual.reaches(self.least) => Verdict::Failed,
            Some(_) => Verdict::Passed,
        }
    }
}

impl fmt::Display for Gate {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ((subject, item), least) = (self.subject, self.least);
        write!(out, "{subject} coverage")?;
        if let Some(component) = &self.component {
            write!(out, " of {component}")?;
        }
        match (self.actual, self.actual.map_or(0, |actual| actual.short_of(least))) {
            (None, _) if subject == "patch" => {
                write!(out, " has a gate of {least}, but it needs --diff and reports with line data")
            }
            (None, _) => {
                write!(out, " has a gate of {least}, but no report measured it; remove the gate, or record it")
            }
            (Some(Ratio { total: 0, .. }), _) => write!(out, " passes: the diff changes no instrumented line"),
            (Some(actual), 0) => write!(out, " is {} ({actual}), at least {least}", actual.rate()),
            (Some(actual), short) => {
                write!(
                    out,
                    " is {} ({actual}), under {least}: it needs {} more",
                    actual.rate_under(least),
                    counted(short, item)
                )
            }
        }
    }
}

/// A patch gate in `covsite.toml` only applies to runs with a diff, so that one file serves every branch.
pub fn judge(project: &Project, patch: Option<&Patch>, settings: &Settings) -> Vec<Gate> {
    let has_lines = project.files.iter().any(|file| !file.data.lines.is_empty());
    let mut gates = Vec::new();
    let mut add = |component: Option<&String>, least: Gates, totals: &crate::Totals, patched: Option<Ratio>| {
        let patch_gate =
            least.patch.filter(|_| patch.is_some() || component.is_none() && settings.patch_gate_is_explicit);
        let all = [
            (("line", "line"), least.lines, totals.lines.measured()),
            (("function", "function"), least.functions, totals.functions.measured()),
            (("branch", "branch"), least.branches, totals.branches.measured()),
            (("patch", "line"), patch_gate, patched.filter(|_| has_lines)),
        ];
        gates.extend(all.into_iter().filter_map(|(subject, least, actual)| {
            Some(Gate { component: component.cloned(), subject, least: least?, actual })
        }));
    };
    add(None, settings.options.fail_under, &project.totals, patch.map(|patch| patch.total));
    for component in &project.components {
        add(
            Some(&component.name),
            component.fail_under,
            &component.totals,
            patch.map(|patch| patch.of(&component.files)),
        );
    }
    gates
}
