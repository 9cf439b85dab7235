//! Brings the folder's list of tests up to date, and decides which of them run.

use std::path::Path;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::command;
use super::folder::{Folder, Stored};
use super::records::TestData;
use super::runner::{Listing, Runner, Test};
use crate::load::stored::dependents;
use crate::load::stored::files::{ReportHead, TestOrigin};
use crate::model::TestOutcome;
use crate::source::slashed;
use crate::support::error::Result;

/// The head of a test that has not run. `build` has its links resolved.
pub fn head_of(test: &Test, build: &Path) -> ReportHead {
    let definition = format!("{} {}", test.definition.replace(&slashed(build), ""), test.is_disabled);
    ReportHead {
        name: test.name.clone(),
        origin: test.origin.clone(),
        definition: format!("{:016x}", xxh3_64(definition.as_bytes())),
        outcome: Some(TestOutcome::NotRun),
        after: test.after.clone(),
        ..ReportHead::default()
    }
}

/// Deletes the reports of tests that are gone, and records the tests that were left out and have none.
pub fn update(folder: &mut Folder, listing: &Listing, build: &Path) -> Result<()> {
    let chosen: HashSet<&TestOrigin> = listing.chosen.iter().map(|test| &test.origin).collect();
    let split: HashSet<(&str, &str)> = chosen.iter().map(|origin| (&*origin.runner, &*origin.test)).collect();
    let others: HashSet<(&str, &str)> =
        listing.others.iter().flatten().map(|test| (&*test.origin.runner, &*test.origin.test)).collect();
    let is_gone = |origin: &TestOrigin| {
        let whole = (&*origin.runner, &*origin.test);
        let is_of_suite = listing.others.is_some() && origin.runner != command::NAME;
        !chosen.contains(origin) && (split.contains(&whole) || is_of_suite && !others.contains(&whole))
    };
    folder.state.pending.retain(|(origin, _)| !is_gone(origin));
    // Also delete a command's report that no run would replace: a suite now has its test, or it is from version 1.
    let names: HashSet<&String> = listing.chosen.iter().map(|test| &test.name).collect();
    let is_superseded = |head: &ReportHead| {
        head.origin.runner == command::NAME
            && !chosen.contains(&head.origin)
            && names.contains(&head.name)
            && if listing.others.is_some() { head.stale } else { head.outcome.is_none() }
    };
    let gone = folder.reports.extract_if(|origin, report| is_gone(origin) || is_superseded(&report.head));
    let gone: Vec<_> = gone.collect();
    gone.iter().try_for_each(|(_, report)| folder.remove(&report.file))?;

    outdate_dependents(folder, listing, build)?;

    let known: HashSet<(&str, &str)> = folder.reports.keys().map(|origin| (&*origin.runner, &*origin.test)).collect();
    listing.others.par_iter().flatten().try_for_each(|test| {
        let mut head = head_of(test, build);
        match folder.reports.get(&test.origin).map(|report| &report.head) {
            // The test's command or properties have changed since its report was made.
            Some(old) if old.measured && !old.definition.is_empty() && old.definition != head.definition => {
                head = ReportHead { measured: false, stale: true, ..old.clone() };
            }
            _ if known.contains(&(&*test.origin.runner, &*test.origin.test)) => return Ok(()),
            _ => {}
        }
        folder.store(head, TestData::default(), Vec::new()).map(drop)
    })
}

/// Marks tests stale if a setup that they rely on is stale or redefined. That no longer shows once the setup reruns.
fn outdate_dependents(folder: &mut Folder, listing: &Listing, build: &Path) -> Result<()> {
    let tests = listing.chosen.iter().chain(listing.others.iter().flatten());
    let now: HashMap<&TestOrigin, &Test> = tests.map(|test| (&test.origin, test)).collect();
    let heads: Vec<&ReportHead> = folder.reports.values().map(|report| &report.head).collect();
    let is_redefined =
        |old: &ReportHead| now.get(&old.origin).is_some_and(|test| head_of(test, build).definition != old.definition);
    let followers =
        dependents::of(&heads, |at| heads[at].stale || !heads[at].definition.is_empty() && is_redefined(heads[at]));
    let outdated = |at: usize| ReportHead {
        stale: heads[at].stale || heads[at].measured,
        measured: false,
        definition: String::new(),
        ..heads[at].clone()
    };
    for head in followers.into_iter().map(outdated).collect::<Vec<_>>() {
        let file = folder.store(head.clone(), TestData::default(), Vec::new())?;
        folder.reports.insert(head.origin.clone(), Stored { file, head });
    }
    Ok(())
}

/// Renames a command to its program's path if an earlier command has taken its name.
pub fn keep_names_apart(tests: &mut [Test], folder: &Folder, build: &Path) {
    let mut taken: HashSet<String> = folder.reports.values().map(|report| report.head.name.clone()).collect();
    taken.extend(folder.others.iter().map(|report| report.head.name.clone()));
    let build_name = build.file_name().unwrap_or_default().to_string_lossy();
    for test in tests {
        let TestOrigin { test: program, case, .. } = &test.origin;
        if let Some(report) = folder.reports.get(&test.origin) {
            test.name.clone_from(&report.head.name);
        } else if !taken.insert(test.name.clone()) {
            let path = slashed(&Path::new(&*build_name).join(program));
            test.name = case.as_ref().map_or_else(|| path.clone(), |case| format!("{path}/{case}"));
        }
    }
}

/// Deletes other builds' reports of this name, since a name that the user gives stands for one report in the folder.
pub fn take_over_name(name: &str, folder: &Folder) -> Result<()> {
    let is_named_so = |origin: &TestOrigin| origin.runner == command::NAME && origin.test == name;
    folder
        .others
        .iter()
        .filter(|report| is_named_so(&report.head.origin))
        .try_for_each(|report| folder.remove(&report.file))
}

/// Keeps the tests that are new, stale or did not pass, and those that they need.
pub fn keep_changed(tests: &mut Vec<Test>, folder: &Folder, runner: &dyn Runner, build: &Path) {
    let pending: HashSet<&TestOrigin> = folder.state.pending.iter().map(|(origin, _)| origin).collect();
    let is_current = |test: &Test| {
        let head = folder.reports.get(&test.origin).map(|report| &report.head);
        !pending.contains(&test.origin)
            && head.is_some_and(|head| {
                matches!(head.outcome, Some(TestOutcome::Passed | TestOutcome::Skipped))
                    && !head.stale
                    && !head.has_doubts
                    && (&head.name, &head.definition) == (&test.name, &head_of(test, build).definition)
            })
    };
    let due: HashMap<TestOrigin, usize> =
        tests.iter().filter(|test| !is_current(test)).map(|test| (test.origin.clone(), test.listed)).collect();
    let own: HashSet<usize> = due.values().copied().collect();
    let mut needed = own.clone();
    runner.add_needed(&mut needed);
    tests.retain(|test| due.contains_key(&test.origin) || needed.contains(&test.listed) && !own.contains(&test.listed));
}
