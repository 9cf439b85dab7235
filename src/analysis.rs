//! Runs the stages that come before any output, and holds what they found.

use crate::change::{Comparison, Diff, History, Patch};
use crate::gates::{self, Gate};
use crate::index::Project;
use crate::load::{self, Loaded, Log};
use crate::model::Diagnostic;
use crate::settings::config::Settings;
use crate::settings::options::Options;
use crate::support::error::{Error, Result};
use crate::support::stages::Stages;

pub struct Analysis {
    pub settings: Settings,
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
        let diff = options.diff.as_deref().map(Diff::read).transpose()?;
        let mut history = options.history.as_deref().map(History::read).transpose()?;

        let not_inputs: Vec<_> = options
            .ignore
            .iter()
            .chain(&options.baseline)
            .chain(&options.diff)
            .chain(&options.history)
            .cloned()
            .collect();
        let Loaded { files, tests, mut log } = load::load(&options.inputs, &not_inputs, &settings, &stages)?;
        let project = stages.time("index", || Project::new(files, tests, &settings.components))?;
        log.notes.extend(settings.remarks.iter().cloned());
        let empty = project.components.iter().filter(|component| component.files.is_empty());
        log.notes
            .extend(empty.map(|component| format!("the paths of the component `{}` match no file", component.name)));
        if project.files.is_empty() {
            log.notes.push("the reports hold nothing to measure".into());
        }

        let work_tree = settings.roots.work_tree.as_deref();
        let patch = diff.as_ref().map(|diff| Patch::new(diff, &project, work_tree));
        if let Some(patch) = patch.as_ref().filter(|patch| patch.files.is_empty() && !patch.unmeasured.is_empty()) {
            log.notes.push(format!(
                "no report has lines for any file that the diff changes: {}",
                crate::support::text::some_of(&patch.unmeasured)
            ));
        }
        let mut comparison = None;
        if !options.baseline.is_empty() {
            let earlier = stages.time("baseline", || baseline(options, &settings, &mut log))?;
            let compared = Comparison::new(&earlier, &project, diff.as_ref(), work_tree);
            if compared.changes().next().is_none() {
                log.notes.push("the baseline has no file in common with this run".into());
            } else if diff.is_none() && compared.lost_lines() > 0 {
                log.notes
                    .push("lines are compared with the baseline by number; if the code changed, add --diff".into());
            }
            comparison = Some(compared);
        }
        match &mut history {
            Some(history) if log.errors.is_empty() => history.add(&project, options)?,
            Some(_) => log.notes.push("this run is not added to the history, because a report was unreadable".into()),
            None => {}
        }
        let gates = gates::judge(&project, patch.as_ref(), &settings);
        Ok(Self { settings, project, log, patch, comparison, history, gates, stages })
    }
}

/// Reads the earlier run with the same filters. Its errors are this run's too; its warnings were its own.
fn baseline(options: &Options, settings: &Settings, log: &mut Log) -> Result<Project> {
    let loaded = load::load(&options.baseline, &options.inputs, settings, &Stages::default());
    let loaded = loaded.map_err(|error| Error::new(format!("in the baseline: {error}")))?;
    let in_baseline =
        |error: Diagnostic| Diagnostic { message: format!("in the baseline: {}", error.message), ..error };
    log.errors.extend(loaded.log.errors.into_iter().map(in_baseline));
    Project::new(loaded.files, loaded.tests, &[])
}
