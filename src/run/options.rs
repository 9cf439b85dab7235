//! What a caller asks of a run, and what it gets back.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::model::{Diagnostic, TestOutcome};
use crate::settings::options::Toolchain;
use crate::support::stages::Observer;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum RunnerKind {
    Command,
    Ctest,
    Meson,
}

/// What [`run`](super::run) measures.
#[derive(Clone)]
#[non_exhaustive]
pub struct RunOptions {
    /// The folder that the code was compiled in.
    pub build: PathBuf,
    /// Where the reports go; by default, `reports`.
    pub reports: PathBuf,
    /// The command's name as a test; by default, its program's.
    pub name: Option<String>,
    /// The command, or else more arguments for `ctest` or `meson test`.
    pub arguments: Vec<OsString>,
    /// Measure each case of a googletest, Catch2 or doctest program as a test.
    pub cases: bool,
    /// Leave out the tests that passed, and that no change can have affected since.
    pub changed: bool,
    /// Also store compiler, SDK and `/usr/include` headers.
    pub keep_system_headers: bool,
    /// Tools and programs that covsite would not find by itself.
    pub toolchain: Toolchain,
    /// Tests to run at once. By default it is one for each core, but the cases of one program take turns.
    pub threads: Option<usize>,
    /// Called as the work goes on.
    pub on_progress: Option<Observer>,
    /// Setting this stops the tests. The reports of those that had ended are kept.
    pub stop: Arc<AtomicBool>,
    pub(super) runner: RunnerKind,
}

impl RunOptions {
    /// Measures one command, which keeps the standard streams.
    pub fn command(build: impl Into<PathBuf>, command: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        let arguments = command.into_iter().map(Into::into).collect();
        Self { runner: RunnerKind::Command, arguments, ..Self::ctest(build) }
    }

    /// Measures each test of a Meson build.
    pub fn meson(build: impl Into<PathBuf>) -> Self {
        Self { runner: RunnerKind::Meson, ..Self::ctest(build) }
    }

    /// Measures each CTest test of the build.
    pub fn ctest(build: impl Into<PathBuf>) -> Self {
        Self {
            build: build.into(),
            reports: "reports".into(),
            name: None,
            arguments: Vec::new(),
            cases: false,
            changed: false,
            keep_system_headers: false,
            toolchain: Toolchain::default(),
            threads: None,
            on_progress: None,
            stop: Arc::default(),
            runner: RunnerKind::Ctest,
        }
    }
}

/// What [`run`](super::run) did.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Run {
    /// The tests that it set out to measure, in the order that they were listed.
    pub tests: Vec<TestRun>,
    /// How many others kept their reports, under [`RunOptions::changed`].
    pub unchanged: usize,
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
    /// Whether it passed, or was skipped.
    pub passed: bool,
    /// How it ended.
    pub outcome: TestOutcome,
    /// How long it took.
    pub seconds: Option<f64>,
    /// What it printed, if it failed and its output was captured. If it only passed in a second run, this says so.
    pub output: String,
    /// `None` if it left no counters.
    pub report: Option<PathBuf>,
}
