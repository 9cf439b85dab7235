//! Chooses tests to run.

use std::path::PathBuf;

use crate::change::{self, Affected, Diff};
use crate::index::Project;
use crate::index::cover::Cover;
use crate::load::Log;
use crate::model::TestId;
use crate::settings::config::Settings;
use crate::support::error::{Error, Result};
use crate::trust::{Doubts, Reliance};
use crate::vcs::{self, Context, Repository, Target};

/// Tests that were chosen to run.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Selection {
    /// Sorted.
    pub names: Vec<String>,
    /// Why there are so many, or what the reports cannot tell.
    pub notes: Vec<String>,
}

pub fn select(project: &Project, log: &Log, doubts: &Doubts, settings: &Settings, minimal: bool) -> Result<Selection> {
    let names = &project.tests.names;
    if names.is_empty() {
        return Err(Error::input(
            "the reports name no tests; make one for each with `covsite run`, and drop --no-tests",
        ));
    }
    let (mut tests, mut notes): (Vec<TestId>, _) = ((0..names.len() as TestId).collect(), Vec::new());
    if let Some(reference) = &settings.options.affected_since {
        let Affected { tests: affected, reasons } = affected_since(reference, project, log, doubts, settings)?;
        (tests, notes) = (affected.iter().collect(), reasons);
    }
    if minimal {
        tests = Cover::new(project).minimal(&tests);
        let credited: usize = project.files.iter().map(|file| file.data.taken_branches().count()).sum();
        if (credited as u64) < project.totals.branches.hit {
            notes.push("some reports do not say which test took a branch, so the set may not keep those".into());
        }
    }
    Ok(Selection { names: tests.iter().map(|&test| names[test as usize].clone()).collect(), notes })
}

fn affected_since(
    reference: &str,
    project: &Project,
    log: &Log,
    doubts: &Doubts,
    settings: &Settings,
) -> Result<Affected> {
    let repository = Repository::at(settings.roots.work_tree.as_deref())?;
    let from = repository.resolve(reference)?;
    let all = |reason: String| {
        let tests = (0..project.tests.names.len() as TestId).collect();
        Ok(Affected { tests, reasons: vec![format!("all tests are named, because {reason}")] })
    };
    if let Some(objection) = doubts.objection("what each one runs", &Reliance::default()) {
        return all(objection);
    }
    if let Some(other) = log.commits().into_iter().find(|id| repository.resolve(id).ok().as_ref() != Some(&from)) {
        return all(format!("the reports were made at {}, not at {reference}", vcs::short(other)));
    }
    let mut diff = Diff::between(repository, &from, Target::Tracked, Context::WholeFiles)?;
    // Some projects commit their reports.
    let inputs: Vec<PathBuf> = settings.options.inputs.iter().flat_map(dunce::canonicalize).collect();
    let is_report = |file: PathBuf| {
        inputs.iter().any(|input| file.starts_with(input)) && log.reports.iter().any(|read| file.ends_with(&read.label))
    };
    diff.files.retain(|file| !file.new.as_ref().is_some_and(|new| is_report(repository.top.join(new.as_str()))));
    Ok(change::affected(&diff, &repository.untracked()?, project, repository.top))
}
