//! Starts tests without a runner of the build system's: the programs of a plain command, and cases.

use std::io::IsTerminal;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::cases::{Framework, SKIPPED_BY_CATCH2, SKIPPED_BY_GOOGLETEST};
use super::counters;
use super::process::{Process, is_set};
use super::runner::{Ended, Launch, Outputs, Test};
use crate::model::TestOutcome;
use crate::support::error::{Error, Result};
use crate::support::text::decode;
use crate::support::threads::{locked, unlocked};

#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// Its place among the tests that were started.
    pub at: usize,
    pub test: &'a Test,
    pub limit: Option<Duration>,
    /// The exit status by which a test tells its runner that it skipped itself.
    pub skip_status: Option<i32>,
}

/// Runs up to `at_once` of the queues side by side, and the jobs of each in order.
pub fn run_queues(queues: Vec<Vec<Job<'_>>>, at_once: usize, launch: &Launch<'_>) -> Result<Outputs> {
    let (threads, queues, outputs) = (at_once.min(queues.len()), Mutex::new(queues.into_iter()), Mutex::default());
    let next = || locked(&queues).next();
    let work = || {
        for job in std::iter::from_fn(next).flatten().take_while(|_| !is_set(launch.stop)) {
            let output = job.run_quietly(launch)?;
            Vec::extend(&mut locked(&outputs), output.map(|output| (job.at, output)));
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
        workers.into_iter().try_for_each(|worker| worker.join().unwrap_or(Ok(())))
    })
    .map(|()| unlocked(outputs))
}

impl Job<'_> {
    fn command(&self, launch: &Launch<'_>) -> Result<Command> {
        let folder = launch.counters_of(self.at);
        let words = counters::redirected_words(self.test, &folder);
        let (program, arguments) = words.split_first().ok_or_else(|| Error::options("give a command to measure"))?;
        let mut command = Command::new(program);
        command.args(arguments).envs(self.test.environment.iter().cloned());
        command.envs(counters::variables(&folder, self.test.is_continuous));
        self.test.folder.iter().for_each(|folder| _ = command.current_dir(folder));
        Ok(command)
    }

    /// Runs the job on covsite's own standard streams. Returns how it ended, unless it was stopped.
    pub fn run_openly(&self, launch: &Launch<'_>) -> Result<Option<Ended>> {
        let started = Instant::now();
        let process = Process::start(&mut self.command(launch)?, !std::io::stdin().is_terminal())?;
        let status = process.finish(launch.stop, self.limit, || ());
        Ok(status.map(|_| self.ended(self.outcome(status, ""), Some(started), launch)))
    }

    /// Runs the job with its output captured, and returns that output if it failed.
    fn run_quietly(&self, launch: &Launch<'_>) -> Result<Option<String>> {
        if self.test.is_disabled {
            (launch.ended)(self.ended(TestOutcome::Skipped, None, launch));
            return Ok(None);
        }
        let unwritable = |error| Error::io("write to", launch.scratch, error);
        let said = tempfile::NamedTempFile::new_in(launch.scratch).map_err(unwritable)?;
        let stream = || said.as_file().try_clone().map_err(unwritable);
        let (mut command, started) = (self.command(launch)?, Instant::now());
        let process = Process::start(command.stdin(Stdio::null()).stdout(stream()?).stderr(stream()?), true)?;
        let status = process.finish(launch.stop, self.limit, || ());
        if is_set(launch.stop) {
            return Ok(None);
        }
        let output = decode(&std::fs::read(said.path()).unwrap_or_default()).into_owned();
        let outcome = self.outcome(status, &output);
        (launch.ended)(self.ended(outcome, Some(started), launch));
        Ok((outcome == TestOutcome::Failed).then_some(output))
    }

    fn outcome(&self, status: Option<ExitStatus>, output: &str) -> TestOutcome {
        match (status.and_then(|status| status.code()), self.test.framework) {
            (Some(0), Some(Framework::Googletest)) if output.contains(SKIPPED_BY_GOOGLETEST) => TestOutcome::Skipped,
            (Some(_), Some(Framework::Catch2)) if output.contains(SKIPPED_BY_CATCH2) => TestOutcome::Skipped,
            (Some(status), _) if Some(status) == self.skip_status => TestOutcome::Skipped,
            (Some(0), _) => TestOutcome::Passed,
            _ => TestOutcome::Failed,
        }
    }

    fn ended(&self, outcome: TestOutcome, started: Option<Instant>, launch: &Launch<'_>) -> Ended {
        let seconds = started.map(|started| started.elapsed().as_secs_f64());
        Ended { test: self.at, outcome, seconds, counters: launch.counters_of(self.at) }
    }
}
