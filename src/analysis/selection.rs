//! Chooses tests to run.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::change;
use crate::index::Project;
use crate::index::cover::Cover;
use crate::load::Log;
use crate::load::stored::dependents;
use crate::load::stored::files::ReportHead;
use crate::model::{TestId, TestOutcome, TestResult, TestSet, Tests};
use crate::settings::config::Settings;
use crate::support::error::{Error, Result};
use crate::support::text::some_of;
use crate::trust::snapshot::Snapshot;
use crate::trust::{Doubts, test_lists};
use crate::vcs::Repository;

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
    let tests = &project.tests;
    if tests.results.is_empty() {
        return Err(Error::input(
            "the reports name no tests; make one for each with `covsite run`, and drop --no-tests",
        ));
    }
    let (mut measured, mut notes): (Vec<TestId>, _) = ((0..tests.names.len() as TestId).collect(), Vec::new());
    // It is not known what these tests run, so no change rules them out and no other test replaces them.
    let is_unknown = |test: &&TestResult| !test.measured || test.outcome >= Some(TestOutcome::NotRun);
    let mut names = BTreeSet::new();
    if let Some(reference) = &settings.options.affected_since {
        if let Some(affected) = affected_since(reference, project, log, doubts, settings, &mut notes)? {
            measured = affected.iter().collect();
        }
        let unknown: Vec<String> = tests.results.iter().filter(is_unknown).map(|test| test.name.clone()).collect();
        let (new, indirect) = (new_tests(log, settings), indirectly_affected(log, &measured, tests));
        let reasons = [
            (&unknown, "failed, or have no coverage to go by"),
            (&new, "are new in the build"),
            (&indirect, "rely on one of these, or expect a crash, which leaves no coverage"),
        ];
        for (names, why) in reasons {
            notes.extend(
                (!names.is_empty()).then(|| format!("also named are the tests that {why}: {}", some_of(names))),
            );
        }
        names.extend(unknown.into_iter().chain(new).chain(indirect));
    } else if !minimal {
        names.extend(tests.results.iter().map(|test| test.name.clone()));
    }
    if minimal {
        measured = Cover::new(project).minimal(&measured);
        let credited: usize = project.files.iter().map(|file| file.data.taken_branches().count()).sum();
        if (credited as u64) < project.totals.branches.hit {
            notes.push("some reports do not say which test took a branch, so the set may not keep those".into());
        }
    }
    names.extend(measured.iter().map(|&test| tests.names[test as usize].clone()));
    Ok(Selection { names: names.into_iter().collect(), notes })
}

/// The tests that the changes since `reference` may affect, or `None` for all tests.
fn affected_since(
    reference: &str,
    project: &Project,
    log: &Log,
    doubts: &Doubts,
    settings: &Settings,
    notes: &mut Vec<String>,
) -> Result<Option<TestSet>> {
    let repository = Repository::at(settings.roots.work_tree.as_deref())?;
    let from = Snapshot::of_commit(&repository.resolve(reference)?);
    let found = match doubts.objection_to_selection() {
        Some(objection) => Err(Error::input(objection)),
        None => follow_reports(&from, repository, project, log, settings, notes),
    };
    Ok(found.map_err(|cause| notes.push(format!("all tests are affected, because {cause}"))).ok())
}

/// The tests that changes since `from` may affect. The reports only know the code that they measured, so that is
/// compared with both `from` and the work tree: any change between those two shows in one comparison.
fn follow_reports(
    from: &Snapshot,
    repository: Repository<'_>,
    project: &Project,
    log: &Log,
    settings: &Settings,
    notes: &mut Vec<String>,
) -> Result<TestSet> {
    let commits = log.commits().into_iter().map(|commit| Ok(Snapshot::of_commit(&repository.resolve(commit)?)));
    let mut origins: Vec<Snapshot> = commits.collect::<Result<_>>()?;
    origins.extend(log.runs.iter().map(|run| run.state.snapshot.clone()));
    if origins.iter().all(|origin| origin.commit.is_none()) {
        origins.push(from.clone());
    }
    // Ignore changes to the reports themselves, since some projects commit them.
    let inputs: Vec<PathBuf> = settings.options.inputs.iter().flat_map(dunce::canonicalize).collect();
    let is_report = |file: PathBuf| {
        let is_read = || log.reports.iter().any(|read| file.ends_with(&read.label));
        let is_of_run = log.runs.iter().any(|run| file.parent() == Some(&run.folder));
        inputs.iter().any(|input| file.starts_with(input))
            && (is_of_run && file.extension() == Some("gz".as_ref()) || is_read())
    };
    let mut tests = TestSet::default();
    for origin in &origins {
        let now = origin.take_again(repository.top)?;
        for target in [&now].into_iter().chain(origin.commit.as_ref().map(|_| from)) {
            let mut changes = origin.changes_to(target, repository.top)?;
            changes.retain(|change| !is_report(repository.top.join(&change.path)));
            let (affected, reasons) = change::affected(&changes, project, repository.top);
            tests.add_all(&affected);
            notes.extend(reasons.into_iter().filter(|reason| !notes.contains(reason)).collect::<Vec<_>>());
        }
    }
    Ok(tests)
}

/// The tests that rely on one of the sorted `affected` tests, or whose coverage is too partial to rule them out.
fn indirectly_affected(log: &Log, affected: &[TestId], tests: &Tests) -> Vec<String> {
    let is_affected = |head: &ReportHead| tests.id_of(&head.name).is_some_and(|id| affected.binary_search(&id).is_ok());
    let mut names = Vec::new();
    for run in &log.runs {
        let heads: Vec<&ReportHead> = run.heads.iter().collect();
        let followers = dependents::of(&heads, |at| heads[at].stale || is_affected(heads[at]));
        let chosen = heads.iter().enumerate().filter(|(at, head)| head.is_partial || followers.contains(at));
        names.extend(chosen.filter(|(_, head)| !is_affected(head)).map(|(_, head)| head.name.clone()));
    }
    names
}

/// The tests that a measured build lists now, and that no report knows.
fn new_tests(log: &Log, settings: &Settings) -> Vec<String> {
    let builds =
        log.runs.iter().filter_map(|run| Some((run, dunce::canonicalize(run.folder.join(&run.state.build)).ok()?)));
    let listed = builds.filter(|(_, build)| settings.roots.allows(build)).flat_map(|(run, build)| {
        let names = run.state.listed.as_ref().map(|known| (known, test_lists::declared_tests(&build)));
        names.into_iter().flat_map(|(known, names)| names.into_iter().filter(|name| !known.contains(name)))
    });
    listed.collect()
}
