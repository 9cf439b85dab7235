//! Runs the stages that come before any output, and holds what they found.

use std::path::PathBuf;

use crate::change::{Comparison, Diff, History, Patch};
use crate::gates::{self, Gate};
use crate::index::Project;
use crate::load::{self, Loaded, Log};
use crate::model::{Code, Diagnostic};
use crate::settings::config::Settings;
use crate::settings::options::Options;
use crate::support::error::{Error, Result};
use crate::support::stages::Stages;
use crate::support::text::some_of;
use crate::vcs;

pub struct Analysis {
    pub settings: Settings,
    /// The project's name, from git.
    pub name: Option<String>,
    /// The commit that is checked out, in full.
    pub commit: Option<String>,
    pub project: Project,
    pub log: Log,
    pub patch: Option<Patch>,
    pub comparison: Option<Comparison>,
    pub history: Option<History>,
    pub gates: Vec<Gate>,
    pub stages: Stages,
}

impl Analysis {
    pub fn new(options: &Options) -> Result<Self> {
        let stages = Stages::new(options.on_progress.clone());
        let settings = Settings::resolve(options)?;
        // The small files come first, so that a fault in one costs no time.
        let mut diff = options.diff.as_deref().map(Diff::read).transpose()?;
        diff.iter_mut().for_each(|diff| diff.place(&settings.roots));
        let mut history = options.history.as_deref().map(History::read).transpose()?;

        let no_reports: Vec<_> = options.ignore.iter().chain(&options.diff).chain(&options.history).cloned().collect();
        let not_inputs = [&no_reports[..], &options.baseline].concat();
        let work_tree = settings.roots.work_tree.as_deref();
        let (loaded, (name, commit)) = rayon::join(
            || load::load(&options.inputs, &not_inputs, &settings, &stages),
            || (vcs::project_name(work_tree), vcs::commit(work_tree)),
        );
        let Loaded { files, tests, mut log } = loaded?;
        let project = stages.time("index", || Project::new(files, tests, &settings.components))?;
        log.notes.extend(settings.remarks.iter().cloned());
        let empty = project.components.iter().filter(|component| component.files.is_empty());
        log.notes
            .extend(empty.map(|component| format!("the paths of the component `{}` match no file", component.name)));
        if project.files.is_empty() {
            log.notes.push("the reports hold nothing to measure".into());
        }

        match &mut history {
            Some(_) if log.has_lost_data(&project.totals) => {
                log.notes
                    .push("this run is not added to the history, because a report was unreadable or damaged".into());
            }
            Some(history) => log.notes.extend(history.add(&project, options, || commit.as_deref().map(vcs::short))?),
            None => {}
        }
        let patch = diff.as_ref().map(|diff| patch(diff, &project, &settings, &mut log));
        let compare = || stages.time("baseline", || compare(&project, diff.as_ref(), &no_reports, &settings, &mut log));
        let comparison = (!options.baseline.is_empty()).then(compare).transpose()?;
        let gates = gates::judge(&project, patch.as_ref(), &settings);
        Ok(Self { settings, name, commit, project, log, patch, comparison, history, gates, stages })
    }
}

fn patch(diff: &Diff, project: &Project, settings: &Settings, log: &mut Log) -> Patch {
    let patch = Patch::new(diff, project, settings.roots.work_tree.as_deref());
    if patch.files.is_empty() && !patch.unmeasured.is_empty() {
        log.notes
            .push(format!("no report has lines for any file that the diff changes: {}", some_of(&patch.unmeasured)));
    }
    log.warnings.extend(patch.misfits.iter().map(|&(file, line)| {
        let message = "the diff's new side is not this text, so its lines may be the wrong ones; make the diff again, from the base to the measured code";
        Diagnostic::new(Code::StaleDiff, &project.files[file].name, Some(line.into()), message.into())
    }));
    patch
}

/// Reads the earlier run with the same filters. Its faults are this run's too: a baseline that lost data makes a drop
/// read as a gain.
fn compare(
    project: &Project,
    diff: Option<&Diff>,
    ignore: &[PathBuf],
    settings: &Settings,
    log: &mut Log,
) -> Result<Comparison> {
    let loaded = load::load(&settings.options.baseline, ignore, settings, &Stages::default());
    let loaded = loaded.map_err(|error| Error::new(format!("in the baseline: {error}")))?;
    let in_baseline =
        |fault: Diagnostic| Diagnostic { message: format!("in the baseline: {}", fault.message), ..fault };
    log.errors.extend(loaded.log.errors.into_iter().map(in_baseline));
    // The sources have moved on since, as they should.
    let warnings = loaded.log.warnings.into_iter().filter(|warning| warning.code != Code::StaleSource.slug());
    log.warnings.extend(warnings.map(in_baseline));

    if loaded.log.kept_noise && !log.kept_noise {
        log.notes.push(
            "the baseline keeps the noise of files that have changed since, and so may read too low; \
             export it with --denoise at its own commit"
                .into(),
        );
    }

    let earlier = Project::new(loaded.files, loaded.tests, &[])?;
    let comparison = Comparison::new(&earlier, project, diff, settings.roots.work_tree.as_deref());
    if comparison.changes().next().is_none() {
        let message = "it has no file in common with this run, so no line can count as lost; check that it is of this project, or use --rewrite-path";
        log.warnings.push(Diagnostic::new(Code::UnrelatedBaseline, "the baseline", None, message.into()));
    } else if diff.is_none() && comparison.lost_lines() > 0 {
        log.notes.push("lines are compared with the baseline by number; if the code changed, add --diff".into());
    }
    Ok(comparison)
}
