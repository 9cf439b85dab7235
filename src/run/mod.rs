//! `covsite run` and `covsite measure`: measure tests from zero, each into a report of its own.
//!
//! A [`Runner`] lists tests and starts them, each with its counters in a temporary folder. As a test ends, a [`Session`]
//! reads those against the build and stores them in the [`Folder`], which knows no runner.

mod build;
mod cases;
mod command;
mod counters;
mod ctest;
mod death_tests;
mod direct;
mod folder;
mod measure;
mod measurer;
mod meson;
mod options;
mod plan;
mod process;
mod records;
mod runner;
mod session;

use std::path::{Path, PathBuf};
use std::sync::Mutex;

pub use measure::{BuildOptions, build_for_coverage};
pub use options::{Run, RunOptions, TestRun};

use crate::identity::Speller;
use crate::load::Log;
use crate::load::raw::{COMPILER_FLAGS, Freshness};
use crate::model::TestOutcome;
use crate::settings::options::Options;
use crate::source::Roots;
use crate::support::error::{Error, Result};
use crate::support::files::work_tree_of;
use crate::support::stages::Stages;
use crate::support::text::{counted, some_of};
use crate::support::threads::{self, locked, unlocked};
use crate::trust::edits::Edits;
use crate::trust::test_lists;
use folder::Folder;
use measurer::Measurer;
use options::RunnerKind;
use runner::{Ended, Launch, Runner, Test};
use session::{Measured, Session};

/// Runs the tests, and writes a report for each. A test that fails is not an `Err`, and keeps its report.
pub fn run(options: &RunOptions) -> Result<Run> {
    let build = options.build.read_dir().and_then(|_| dunce::canonicalize(&options.build));
    let build = build.map_err(|error| Error::io("read the build folder", &options.build, error))?;
    let scratch = scratch_folder()?;
    let mut runner: Box<dyn Runner + Send> = match options.runner {
        RunnerKind::Command => Box::new(command::PlainCommand { options, build: &build }),
        RunnerKind::Ctest => Box::new(ctest::Ctest::new(&build, &options.arguments)?),
        RunnerKind::Meson => Box::new(meson::Meson::new(&build, &options.arguments, scratch.path(), &options.stop)?),
    };
    threads::pool(None)?.install(|| measure(options, &build, &mut *runner, scratch.path()))
}

fn scratch_folder() -> Result<tempfile::TempDir> {
    let temporary = std::path::absolute(std::env::temp_dir()).unwrap_or_default();
    tempfile::Builder::new()
        .prefix("covsite-")
        .tempdir_in(&temporary)
        .map_err(|error| Error::io("write to", &temporary, error))
}

fn measure(options: &RunOptions, build: &Path, runner: &mut dyn Runner, scratch: &Path) -> Result<Run> {
    let (stages, mut log, stop) = (Stages::new(options.on_progress.clone()), Log::default(), &*options.stop);
    let mut listing = runner.list(scratch)?;
    (listing.chosen, log.notes) = cases::prepare(listing.chosen, options.cases, scratch, stop);
    if process::is_set(stop) {
        return Err(Error::tool("stopped before any test ran"));
    }
    let start = |tests: &[Test], ended: &(dyn Fn(Ended) + Sync)| {
        runner.run(tests, &Launch { scratch, jobs: options.threads, stop, ended })
    };
    // A plain command may be `make check`, so the build is only read after it.
    let is_command = options.runner == RunnerKind::Command;
    let early = (is_command && !options.cases && !options.changed).then(Mutex::<Vec<Ended>>::default);
    early.iter().try_for_each(|early| start(&listing.chosen, &|ended| locked(early).push(ended)).map(drop))?;

    let source = build::source_folder(build);
    let (roots, edits) = (Roots::new(source.as_slice(), &[build.into()])?, Edits::default());
    let speller = Speller::new(&Options::default(), &roots)?;
    let freshness = Freshness::new(&speller, &roots, &edits, true);
    let measurer = Measurer::new(options, &freshness, &stages, &mut log)?;
    let top = project_folder(source, &roots, build);
    let (mut folder, notes) = Folder::open(&options.reports, measurer.current(build, &top, &log)?)?;
    log.notes.extend(notes.into_iter().filter(|_| options.changed));
    plan::update(&mut folder, &listing, build)?;

    let (mut tests, listed) = (std::mem::take(&mut listing.chosen), listing.others.is_some());
    let chosen = tests.len();
    match &options.name {
        Some(name) if is_command => plan::take_over_name(name, &folder)?,
        None if is_command => plan::keep_names_apart(&mut tests, &folder, build),
        _ => {}
    }
    if options.changed {
        plan::keep_changed(&mut tests, &folder, runner, build);
    }
    if listed {
        folder.state.listed = Some(test_lists::declared_tests(build));
    }
    folder.begin(tests.iter().map(|test| (test.origin.clone(), test.name.clone())))?;
    let session = Session { tests: &tests, build, measurer: &measurer, folder: &folder, stop };
    let (measured, result) = stages.run("tests", tests.len(), |step| match early {
        Some(early) => {
            let replay = |ended: &(dyn Fn(Ended) + Sync)| {
                unlocked(early).into_iter().for_each(ended);
                Ok(Vec::new())
            };
            session.run(replay, step)
        }
        None if tests.is_empty() => (Measured::new(), Ok(())),
        None => session.run(|ended| start(&tests, ended), step),
    });

    // A command that failed to start must not stay pending, since no listing would ever remove a mistyped one.
    let has_not_started = is_command && result.is_err();
    let ended = tests.iter().zip(&measured).filter(|(_, measured)| measured.is_some() || has_not_started);
    let ended: foldhash::HashSet<_> = ended.map(|(test, _)| &test.origin).collect();
    let stale =
        folder.reports.values().map(|report| &report.head).filter(|head| head.stale && !ended.contains(&head.origin));
    let mut stale: Vec<&str> = stale.map(|head| head.name.as_str()).collect();
    stale.sort_unstable();
    log.notes.extend((!stale.is_empty()).then(|| {
        format!(
            "the code has changed since {} ran, whose coverage will not count; run those tests again",
            some_of(&stale)
        )
    }));
    let later = (!folder.state.places.is_empty() && !tests.is_empty()).then(|| folder.state.snapshot.take_again(&top));
    folder.end(|state| {
        state.pending.retain(|(origin, _)| !ended.contains(origin));
        later.into_iter().flatten().for_each(|later| state.snapshot.accept_data_of(later));
    })?;
    result?;
    conclude(Run { unchanged: chosen - tests.len(), ..Run::default() }, &tests, measured, log, options)
}

/// The git work tree that holds the sources, or else their own folder.
fn project_folder(source: Option<PathBuf>, roots: &Roots, build: &Path) -> PathBuf {
    let work_tree = source.as_deref().and_then(work_tree_of);
    work_tree.or(source.as_deref()).or(roots.project()).unwrap_or(build).into()
}

fn conclude(mut run: Run, tests: &[Test], measured: Measured, log: Log, options: &RunOptions) -> Result<Run> {
    let mut logs = vec![log];
    for (test, measured) in tests.iter().zip(measured) {
        let (name, outcome) = (test.name.clone(), TestOutcome::NotRun);
        let not_run = TestRun { name, passed: false, outcome, seconds: None, output: String::new(), report: None };
        let (test, log) = measured.unwrap_or((not_run, Log::default()));
        run.tests.push(test);
        logs.push(log);
    }
    for log in logs {
        run.warnings.extend(log.warnings);
        run.errors.extend(log.errors);
        run.notes.extend(log.notes);
    }
    run.warnings.sort_by(|a, b| (&a.report, &a.message).cmp(&(&b.report, &b.message)));
    run.warnings.dedup();
    run.notes.sort();
    run.notes.dedup();
    let flaky = run.tests.iter().filter(|test| test.passed && !test.output.is_empty());
    let flaky: Vec<&str> = flaky.map(|test| test.name.as_str()).collect();
    run.notes.extend((!flaky.is_empty()).then(|| {
        let (tests, names) = (counted(flaky.len(), "test"), some_of(&flaky));
        format!(
            "{tests} failed beside others, and passed in a second run alone: {names}; with -j there is no second run"
        )
    }));
    let has_run = |test: &&TestRun| matches!(test.outcome, TestOutcome::Passed | TestOutcome::Failed);
    let silent = run.tests.iter().filter(has_run).filter(|test| test.report.is_none());
    let silent: Vec<&str> = silent.map(|test| test.name.as_str()).collect();
    let has_none = run.unchanged == 0 && run.tests.iter().all(|test| test.report.is_none());
    if has_none && !silent.is_empty() && !process::is_set(&options.stop) {
        let faults: String = run.errors.iter().chain(&run.warnings).take(5).map(|fault| format!("\n{fault}")).collect();
        let failure = run.tests.iter().find(|test| test.outcome == TestOutcome::Failed);
        let (names, build) = (some_of(&silent), options.build.display());
        return Err(Error::tool(match failure {
            Some(TestRun { name, output, .. }) => format!(
                "{name} failed, and no test left counters for {build}; a program that crashes or is killed writes none{faults}\n{output}"
            ),
            None => format!("{names} left no counters for {build}; {COMPILER_FLAGS}{faults}"),
        }));
    }
    let note = format!("{} left no counters: {}", counted(silent.len(), "test"), some_of(&silent));
    run.notes.extend((!silent.is_empty()).then_some(note));
    Ok(run)
}
