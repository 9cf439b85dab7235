//! Stores each test's report while the runner goes on with the next tests.

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, mpsc};

use super::folder::{Folder, Stored};
use super::measurer::{self, Measurer};
use super::options::TestRun;
use super::runner::{Ended, Outputs, Test, cores};
use super::{plan, process};
use crate::load::Log;
use crate::load::stored::files::ReportHead;
use crate::model::{Code, TestOutcome};
use crate::source::slashed;
use crate::support::error::Result;
use crate::support::threads::{self, locked, unlocked};

pub struct Session<'a> {
    pub tests: &'a [Test],
    pub build: &'a Path,
    pub measurer: &'a Measurer<'a>,
    pub folder: &'a Folder,
    pub stop: &'a AtomicBool,
}

/// Each test's result by its index, or `None` if it did not end.
pub type Measured = Vec<Option<(TestRun, Log)>>;

impl Session<'_> {
    /// `start` runs the tests, and calls its argument for each that ends. What was stored is returned even on a fault.
    pub fn run(
        &self,
        start: impl FnOnce(&(dyn Fn(Ended) + Sync)) -> Result<Outputs>,
        step: &(dyn Fn() + Sync),
    ) -> (Measured, Result<()>) {
        // Bound the queue, since each waiting test can hold megabytes of counters on the disk.
        let (queue, ended) = mpsc::sync_channel::<Ended>(4 * cores());
        let ended = Mutex::new(ended);
        let next = || locked(&ended).recv().ok();
        let measured = Mutex::new(self.tests.iter().map(|_| None).collect::<Measured>());
        let work = || {
            // Each reader keeps to its own thread, because the tests need the other cores.
            let (mut result, pool) = (Ok(()), threads::pool(Some(1)));
            let mut store_all = || {
                for ended in std::iter::from_fn(next).filter(|_| !process::is_set(self.stop)) {
                    match self.store(&ended) {
                        Ok(stored) => locked(&measured)[ended.test] = Some(stored),
                        Err(error) => result = Err(error),
                    }
                    // A failure is harmless, since the whole scratch folder is deleted at the end.
                    let _ = std::fs::remove_dir_all(&ended.counters);
                    step();
                }
            };
            match pool {
                Ok(pool) => pool.install(store_all),
                Err(_) => store_all(),
            }
            result
        };
        let outputs = std::thread::scope(|scope| {
            let workers: Vec<_> = (0..cores().min(self.tests.len())).map(|_| scope.spawn(work)).collect();
            let outputs = start(&|ended| drop(queue.send(ended)));
            drop(queue);
            workers.into_iter().try_for_each(|worker| worker.join().unwrap_or(Ok(()))).and(outputs)
        });
        let mut measured = unlocked(measured);
        let result = outputs.map(|outputs| {
            for (at, output) in outputs {
                measured[at].iter_mut().for_each(|(test, _)| test.output.clone_from(&output));
            }
        });
        (measured, result)
    }

    fn store(&self, &Ended { test, outcome, seconds, ref counters }: &Ended) -> Result<(TestRun, Log)> {
        let (test, mut log) = (&self.tests[test], Log::default());
        let data = self.measurer.read(&test.name, counters, &mut log)?;
        let head = ReportHead {
            outcome: Some(outcome),
            seconds: seconds.map(|seconds| (seconds * 1000.0).round() / 1000.0),
            measured: data.is_some(),
            is_partial: data.as_ref().is_some_and(|data| self.measurer.expects_crash(test, data)),
            programs: self.programs_of(test),
            ..plan::head_of(test, self.build)
        };
        let earlier =
            self.folder.reports.get(&test.origin).filter(|Stored { head: old, .. }| old.measured && !old.has_doubts);
        let report = match earlier.filter(|_| log.errors.iter().any(|fault| fault.kind == Code::Unreadable)) {
            Some(earlier) => {
                log.notes
                    .push(format!("{} keeps its earlier coverage, because its counters are cut or damaged", test.name));
                self.folder.amend(earlier, ReportHead { outcome: head.outcome, ..earlier.head.clone() })?;
                Some(earlier.file.clone())
            }
            None => {
                let is_measured = head.measured;
                Some(self.folder.store(head, data.unwrap_or_default(), measurer::doubts(&log))?).filter(|_| is_measured)
            }
        };
        let (name, passed) = (test.name.clone(), outcome <= TestOutcome::Skipped);
        let report = report.map(|file| self.folder.path_of(&file));
        Ok((TestRun { name, passed, outcome, seconds, output: String::new(), report }, log))
    }

    /// The build's programs that the test's command line names.
    fn programs_of(&self, test: &Test) -> Vec<String> {
        let words = test.words.iter().filter(|word| !word.as_encoded_bytes().starts_with(b"-"));
        let files =
            words.flat_map(|word| dunce::canonicalize(test.folder.as_deref().unwrap_or(Path::new(".")).join(word)));
        let in_build = files.filter_map(|file| Some(slashed(file.strip_prefix(self.build).ok()?)));
        in_build.filter(|path| self.measurer.has_program(path)).collect()
    }
}
