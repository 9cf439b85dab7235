//! `covsite run`: measures tests from zero, each into a report of its own.
//!
//! The counters go to a temporary folder, so tests can run side by side and the build's own are left alone.

mod ctest;
mod records;
mod stored;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use rayon::prelude::*;
use tempfile::TempDir;

use crate::formats::{Raw, StoredDoubt};
use crate::identity::Speller;
use crate::load::raw::{Build, COMPILER_FLAGS, Extent, Freshness};
use crate::load::{self, Log, ReadResult};
use crate::model::{Diagnostic, SourcePath};
use crate::settings::options::{Options, Toolchain};
use crate::source::Roots;
use crate::support::error::{Error, Result};
use crate::support::stages::{Observer, Stages};
use crate::support::text::{decode, some_of};
use crate::support::threads;
use crate::trust::Doubts;
use crate::trust::edits::Edits;
use records::Records;
use stored::Folder;

/// What [`run`] measures.
#[derive(Clone)]
#[non_exhaustive]
pub struct RunOptions {
    /// The folder that the code was compiled in.
    pub build: PathBuf,
    /// Where the reports go; by default, `reports`.
    pub reports: PathBuf,
    /// The command's name as a test; by default, its program's.
    pub name: Option<String>,
    /// Also store compiler, SDK and `/usr/include` headers.
    pub keep_system_headers: bool,
    /// Tools and programs that covsite would not find by itself.
    pub toolchain: Toolchain,
    /// Tests to run at once; by default, one for each core.
    pub threads: Option<usize>,
    /// Called as the work goes on.
    pub on_progress: Option<Observer>,
    command: Option<Vec<OsString>>,
}

impl RunOptions {
    /// Measures one command, which keeps the standard streams.
    pub fn command(build: impl Into<PathBuf>, command: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        Self { command: Some(command.into_iter().map(Into::into).collect()), ..Self::ctest(build) }
    }

    /// Measures each CTest test of the build.
    pub fn ctest(build: impl Into<PathBuf>) -> Self {
        let (name, keep_system_headers, toolchain, threads, on_progress, command) = Default::default();
        Self {
            build: build.into(),
            reports: "reports".into(),
            name,
            keep_system_headers,
            toolchain,
            threads,
            on_progress,
            command,
        }
    }
}

/// What [`run`] did.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Run {
    /// In the order that they were listed.
    pub tests: Vec<TestRun>,
    /// What was left out or decided along the way, in words.
    pub notes: Vec<String>,
    /// Counters that do not fit the build.
    pub warnings: Vec<Diagnostic>,
    /// Notes, counters and profiles that could not be read.
    pub errors: Vec<Diagnostic>,
}

/// One test of a [`Run`].
#[derive(Debug)]
#[non_exhaustive]
pub struct TestRun {
    /// Its name in the report.
    pub name: String,
    /// Whether it exited with 0.
    pub passed: bool,
    /// What a CTest test printed, if it failed.
    pub output: String,
    /// `None` if it left no counters.
    pub report: Option<PathBuf>,
}

/// Runs the tests, and writes a report for each. A test that fails is not an `Err`, and keeps its report.
pub fn run(options: &RunOptions) -> Result<Run> {
    let stages = Stages::new(options.on_progress.clone());
    let mut log = Log::default();
    options.build.read_dir().map_err(|error| Error::io("read the build folder", &options.build, error))?;
    let (roots, edits) = (Roots::new(&[], std::slice::from_ref(&options.build))?, Edits::default());
    let speller = Speller::new(&Options::default(), &roots)?;
    let freshness = Freshness::new(&speller, &roots, &edits, true);
    let measured = threads::pool(options.threads)?.install(|| match &options.command {
        Some(command) => run_command(command, options, &freshness, &stages, &mut log),
        None => run_ctest(options, &freshness, &stages, &mut log),
    })?;
    let (tests, logs): (Vec<TestRun>, Vec<Log>) = measured.into_iter().unzip();
    let mut run = Run { tests, ..Run::default() };
    for log in std::iter::once(log).chain(logs) {
        run.warnings.extend(log.warnings);
        run.errors.extend(log.errors);
        run.notes.extend(log.notes);
    }
    run.warnings.sort_by(|a, b| (&a.report, &a.message).cmp(&(&b.report, &b.message)));
    run.warnings.dedup();
    run.notes.sort();
    run.notes.dedup();
    let silent: Vec<&str> =
        run.tests.iter().filter(|test| test.report.is_none()).map(|test| test.name.as_str()).collect();
    if silent.len() == run.tests.len() {
        let faults: String = run.errors.iter().chain(&run.warnings).take(5).map(|fault| format!("\n{fault}")).collect();
        return Err(Error::tool(format!(
            "{} left no counters for {}; {COMPILER_FLAGS}. A program that crashes or is killed writes none{faults}",
            some_of(&silent),
            options.build.display()
        )));
    }
    run.notes
        .extend((!silent.is_empty()).then(|| format!("no report for {}, which left no counters", some_of(&silent))));
    Ok(run)
}

fn run_command(
    words: &[OsString],
    options: &RunOptions,
    freshness: &Freshness<'_>,
    stages: &Stages,
    log: &mut Log,
) -> Result<Vec<(TestRun, Log)>> {
    let (program, arguments) = words.split_first().ok_or_else(|| Error::tool("give a command to measure"))?;
    let (mut command, program) = (Command::new(program), Path::new(program));
    let counters = redirect(&mut command)?;
    let status = command.args(arguments).status().map_err(|error| Error::io("start", program, error))?;
    // The build is only read now, since the command may have been `make check`.
    let measurer = Measurer::new(options, freshness, stages, log)?;
    let name = options.name.clone().unwrap_or_else(|| program.file_name().unwrap_or_default().to_string_lossy().into());
    let test = TestRun { name, passed: status.success(), output: String::new(), report: None };
    let measured = measurer.store(test, &counters)?;
    log.notes.extend(measurer.folder.outdated());
    Ok(vec![measured])
}

fn run_ctest(
    options: &RunOptions,
    freshness: &Freshness<'_>,
    stages: &Stages,
    log: &mut Log,
) -> Result<Vec<(TestRun, Log)>> {
    let (together, alone) = ctest::list(&options.build)?;
    let measurer = Measurer::new(options, freshness, stages, log)?;
    let measured = stages.run("tests", together.len() + alone.len(), |step| {
        let measure = |test: &ctest::Test| {
            let mut command = test.command(&options.build);
            let counters = redirect(&mut command)?;
            let said = command.output().map_err(|error| Error::io("start", Path::new("ctest"), error))?;
            let passed = said.status.success();
            let output = if passed { String::new() } else { decode(&said.stdout).into() };
            measurer
                .store(TestRun { name: test.name.clone(), passed, output, report: None }, &counters)
                .inspect(|_| step())
        };
        let mut measured = together.par_iter().map(measure).collect::<Result<Vec<_>>>()?;
        alone.iter().try_for_each(|test| measure(test).map(|one| measured.push(one))).map(|()| measured)
    })?;
    measurer.folder.keep_only(measured.iter().filter_map(|(test, _)| test.report.as_deref()))?;
    log.notes.extend(measurer.folder.outdated());
    Ok(measured)
}

/// Sends the counters of both compilers to a new folder.
fn redirect(command: &mut Command) -> Result<TempDir> {
    let folder = tempfile::tempdir().map_err(|error| Error::io("write to", &std::env::temp_dir(), error))?;
    command.env("GCOV_PREFIX", folder.path()).env_remove("GCOV_PREFIX_STRIP");
    command.env("LLVM_PROFILE_FILE", folder.path().join("%m-%p.profraw"));
    Ok(folder)
}

struct Measurer<'a> {
    freshness: &'a Freshness<'a>,
    build: Build,
    /// All of the build, at zero.
    base: Records,
    folder: Folder,
}

impl<'a> Measurer<'a> {
    fn new(options: &RunOptions, freshness: &'a Freshness<'a>, stages: &Stages, log: &mut Log) -> Result<Self> {
        let mut outcomes = Vec::new();
        let mut files = load::raw_files(&options.build, log)?;
        files.retain(|file| matches!(file.kind, Raw::Notes | Raw::Program));
        let (build, _) = Build::new(files, &options.toolchain, std::slice::from_ref(&options.build), &mut outcomes);
        let base = Records::new(options.keep_system_headers);
        outcomes.extend(build.read(&[], Extent::Whole, freshness, &base, stages));
        // The notes are about a build that has not run, which is the point here.
        outcomes.retain(|outcome| !matches!(outcome, ReadResult::Note(_)));
        log.record(outcomes);
        base.files().iter_mut().for_each(|(path, data)| data.source_hashes.extend(freshness.hash_of(path)));
        if base.is_empty() {
            let faults: String = log.errors.iter().take(5).map(|fault| format!("\n{fault}")).collect();
            let build = options.build.display();
            return Err(Error::tool(format!("{build} has nothing to measure; {COMPILER_FLAGS}{faults}")));
        }
        let folder = Folder::open(&options.reports, &options.build, options.command.is_none(), &base, doubts(log))?;
        Ok(Self { freshness, build, base, folder })
    }

    fn store(&self, mut test: TestRun, counters: &TempDir) -> Result<(TestRun, Log)> {
        let (mut log, records) = (Log::default(), self.base.empty_like());
        let mut files = load::raw_files(counters.path(), &mut log)?;
        for input in files.iter_mut().map(|file| &mut file.input) {
            input.label = format!("{} of {}", input.label.rsplit('/').next().unwrap_or_default(), test.name);
        }
        if !files.is_empty() {
            log.record(self.build.read(&files, Extent::Ran, self.freshness, &records, &Stages::default()));
        }
        // An earlier report must not pass for this run's.
        let files = (!log.reports.is_empty()).then(|| records.beyond(&self.base));
        test.report = self.folder.replace(&test.name, files, doubts(&log))?;
        Ok((test, log))
    }
}

/// They are stored with the data, so that no later command forgets them.
fn doubts(log: &Log) -> Vec<StoredDoubt> {
    Doubts::new(log.faults(), SourcePath::to_string).to_store()
}
