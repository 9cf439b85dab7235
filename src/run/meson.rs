//! The runner for Meson.
//!
//! `meson test` runs once, with a wrapper that gives each test a new folder for its counters and prints the folder's
//! name. Meson's log then says which test that was. Meson cannot run a part of a test, so covsite starts cases itself.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use foldhash::{HashMap, HashSet};
use serde::Deserialize;

use super::direct::{self, Job};
use super::runner::{Ended, Launch, Listing, Outputs, Runner, Test, number_namesakes, split_options};
use super::{counters, process};
use crate::load::stored::files::TestOrigin;
use crate::model::TestOutcome;
use crate::source::read_text;
use crate::support::error::{Error, Result};
use crate::support::text::decode;

const WITH_VALUES: &str = "--maxfail --repeat --gdb-path --wrapper -C --suite --no-suite --logbase -j --num-processes -t \
                           --timeout-multiplier --setup --test-args --max-lines --slice";
const REFUSED: [&str; 7] = ["--wrapper", "--logbase", "-C", "--gdb", "--list", "--benchmark", "--interactive"];
/// Options that prevent splitting into cases, since they change how a test runs in ways that covsite does not repeat.
const WITHOUT_CASES: [&str; 3] = ["--setup", "--test-args", "--repeat"];
/// Words in a `meson.build` that prevent splitting too, since Meson does not list the tests that they apply to.
const HIDDEN_SETTINGS: [&str; 4] = ["should_fail", "expected_fail", "expected_exitcode", "is_default"];
const SKIP_STATUS: i32 = 77;
const MARK: &str = "covsite-counters=";
const WRAPPER: &str = r#"folder=$(mktemp -d "$COVSITE_SCRATCH/XXXXXXXX") || exit 99
echo "covsite-counters=${folder##*/}" >&2
case "${LLVM_PROFILE_FILE-}$COVSITE_MODE" in *%c*) mode=%c ;; *) mode= ;; esac
export GCOV_PREFIX="$folder" GCOV_PREFIX_STRIP=1 LLVM_PROFILE_FILE="$folder/%m-%p$mode.profraw"
exec "$@"
"#;

/// An entry of `intro-tests.json`.
#[derive(Deserialize)]
struct Declared {
    name: String,
    cmd: Vec<String>,
    env: BTreeMap<String, String>,
    workdir: Option<PathBuf>,
    timeout: Option<f64>,
    suite: Vec<String>,
    is_parallel: bool,
}

/// A line of Meson's log.
#[derive(Deserialize)]
struct Logged {
    name: String,
    result: String,
    duration: f64,
    #[serde(default)]
    env: BTreeMap<String, String>,
    command: Option<Vec<String>>,
    stdout: Option<String>,
    stderr: Option<String>,
}

impl Declared {
    /// Whether the prefix that Meson prints before a name, in a form that varies, has this test's project and suites.
    fn fits(&self, before: &str) -> bool {
        let words: Vec<&str> = before.split([':', '+', '/', ' ']).collect();
        let mut own = self.suite.iter().flat_map(|suite| suite.split([':', '+', '/', ' ']));
        before.is_empty() || own.all(|part| words.contains(&part))
    }
}

/// The ways to cut a name that Meson prints into what comes before the test's own name, and that name.
fn cuts(printed: &str) -> impl Iterator<Item = (&str, &str)> {
    let starts = printed.match_indices([' ', ':']).map(|(at, _)| at + 1);
    [0].into_iter().chain(starts).map(|at| printed.split_at(at))
}

pub struct Meson<'a> {
    build: &'a Path,
    options: Vec<(String, Vec<OsString>)>,
    declared: Vec<Declared>,
}

impl<'a> Meson<'a> {
    /// Builds what the tests need, as `meson test` would.
    pub fn new(build: &'a Path, arguments: &[OsString], scratch: &Path, stop: &AtomicBool) -> Result<Self> {
        let options = split_options(arguments, |option, _| WITH_VALUES.split_whitespace().any(|known| known == option));
        if let Some((option, _)) = options.iter().find(|(option, _)| REFUSED.contains(&option.as_str())) {
            return Err(Error::options(format!(
                "Meson's {option} cannot be used when covsite measures the tests; leave it out"
            )));
        }
        let plan = std::fs::read(build.join("build.ninja")).unwrap_or_default();
        let meson = Self { build, options, declared: Vec::new() };
        if !meson.has("--no-rebuild") && memchr::memmem::find(&plan, b"build meson-test-prereq").is_some() {
            let mut command = Command::new(std::env::var_os("NINJA").unwrap_or_else(|| "ninja".into()));
            command.arg("-C").arg(build).arg("meson-test-prereq");
            super::measure::Tools { scratch, stop, on_progress: None }.run("build", command)?;
        }
        Ok(meson)
    }

    fn has(&self, option: &str) -> bool {
        self.options.iter().any(|(known, _)| known == option)
    }

    fn has_hidden_settings(&self) -> bool {
        let json = std::fs::read(self.build.join("meson-info/intro-buildsystem_files.json")).unwrap_or_default();
        let files: Vec<PathBuf> = serde_json::from_slice(&json).unwrap_or_default();
        let mut texts = files.iter().filter(|file| file.ends_with("meson.build")).flat_map(|file| read_text(file));
        texts.any(|text| HIDDEN_SETTINGS.iter().any(|word| text.contains(word)))
    }

    fn command(&self, with_names: bool) -> Command {
        let mut command = Command::new("meson");
        command.args(["test", "--no-rebuild", "-C"]).arg(self.build).stdin(Stdio::null());
        let options = self.options.iter().filter(|(option, _)| with_names || option.starts_with('-'));
        command.args(options.flat_map(|(_, words)| words));
        command
    }

    fn run_whole(&self, tests: &[Test], whole: &[usize], launch: &Launch<'_>) -> Result<Outputs> {
        let (logs, wrapper) = (launch.scratch.join("meson"), launch.scratch.join("wrapper.sh"));
        std::fs::create_dir_all(&logs)
            .and_then(|()| std::fs::write(&wrapper, WRAPPER))
            .map_err(|error| Error::io("write to", launch.scratch, error))?;
        let mut command = self.command(false);
        command.arg("--logbase").arg(logs.join("log")).arg(format!("--wrapper=sh '{}'", wrapper.display()));
        let mode = if tests.iter().any(|test| test.is_continuous) { "%c" } else { "" };
        command.env("COVSITE_SCRATCH", launch.scratch).env("COVSITE_MODE", mode);
        launch.jobs.iter().for_each(|jobs| _ = command.arg(format!("--num-processes={jobs}")));
        let mut waiting: HashMap<&str, Vec<usize>> = HashMap::default();
        whole.iter().for_each(|&at| waiting.entry(&self.declared[tests[at].listed].name).or_default().push(at));
        if whole.len() < self.declared.len() {
            // Meson takes what is before a colon for a project, and an empty one for any.
            command.args(waiting.keys().map(|name| format!(":{name}")));
        }

        let mut log =
            Log { meson: self, tests, waiting, logs, reader: None, line: String::new(), held: BTreeMap::new() };
        let (mut outputs, mut said) = (Outputs::new(), Vec::new());
        let status = process::read_lines(command, launch.stop, |line| {
            said.push(line.to_owned());
            log.catch_up(launch, &mut outputs);
        })?;
        log.catch_up(launch, &mut outputs);
        if status.is_some() && log.reader.is_none() {
            let said = said.join("\n");
            let remedy = match said.contains("exe wrapper") {
                true => "; covsite needs the wrapper for itself, so give it a --setup that has none",
                false => "",
            };
            return Err(Error::tool(format!("meson ran no test{remedy}:\n{said}")));
        }
        log.held.into_values().for_each(launch.ended);
        Ok(outputs)
    }
}

/// Follows Meson's log as it grows.
struct Log<'a> {
    meson: &'a Meson<'a>,
    tests: &'a [Test],
    /// The tests that have no result yet, by their names.
    waiting: HashMap<&'a str, Vec<usize>>,
    logs: PathBuf,
    reader: Option<BufReader<std::fs::File>>,
    line: String,
    /// With `--repeat`, the worst run of each test so far.
    held: BTreeMap<usize, Ended>,
}

impl Log<'_> {
    fn catch_up(&mut self, launch: &Launch<'_>, outputs: &mut Outputs) {
        if self.reader.is_none() {
            let mut files = self.logs.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
            let log = files.find(|file| file.extension().is_some_and(|extension| extension == "json"));
            self.reader = log.and_then(|log| std::fs::File::open(log).ok()).map(BufReader::new);
        }
        while self.reader.as_mut().is_some_and(|log| log.read_line(&mut self.line).is_ok()) && self.line.ends_with('\n')
        {
            if let Ok(logged) = serde_json::from_str(&std::mem::take(&mut self.line)) {
                self.take(logged, launch, outputs);
            }
        }
    }

    fn take(&mut self, logged: Logged, launch: &Launch<'_>, outputs: &mut Outputs) -> Option<()> {
        let outcome = match logged.result.as_str() {
            "INTERRUPT" => return None,
            "OK" | "EXPECTEDFAIL" => TestOutcome::Passed,
            "SKIP" | "IGNORED" => TestOutcome::Skipped,
            _ => TestOutcome::Failed,
        };
        let is_it = |at: usize, before: &str| {
            let declared = &self.meson.declared[self.tests[at].listed];
            let has_words =
                |words: &Vec<String>| words.windows(declared.cmd.len().max(1)).any(|own| own == declared.cmd);
            let same_variables =
                declared.env.iter().filter(|(name, value)| logged.env.get(*name) == Some(value)).count();
            let likeness = (logged.command.as_ref().is_some_and(has_words), same_variables, declared.cmd.len());
            declared.fits(before).then_some((likeness, std::cmp::Reverse(at)))
        };
        let (name, (_, std::cmp::Reverse(test))) = cuts(&logged.name).find_map(|(before, name)| {
            Some((name, self.waiting.get(name)?.iter().filter_map(|&at| is_it(at, before)).max()?))
        })?;
        let output = logged.stdout.unwrap_or_default() + "\n" + &logged.stderr.unwrap_or_default();
        let (marks, lines): (Vec<&str>, Vec<&str>) = output.lines().partition(|line| line.starts_with(MARK));
        let folder =
            marks.first().map(|mark| &mark[MARK.len()..]).filter(|name| name.chars().all(char::is_alphanumeric));
        let counters = folder
            .filter(|name| !name.is_empty())
            .map_or_else(|| launch.counters_of(test), |name| launch.scratch.join(name));
        outputs.extend((outcome == TestOutcome::Failed).then(|| (test, lines.join("\n"))));
        let ended = Ended { test, outcome, seconds: Some(logged.duration), counters };
        if !self.meson.has("--repeat") {
            self.waiting.get_mut(name)?.retain(|&at| at != test);
            (launch.ended)(ended);
        } else if self.held.get(&test).is_none_or(|earlier| earlier.outcome < outcome) {
            self.held.insert(test, ended);
        }
        Some(())
    }
}

impl Runner for Meson<'_> {
    fn list(&mut self, scratch: &Path) -> Result<Listing> {
        let json = std::fs::read(self.build.join("meson-info/intro-tests.json")).unwrap_or_default();
        self.declared = serde_json::from_slice(&json).unwrap_or_default();
        let mut command = self.command(true);
        let said = counters::discard(command.arg("--list"), scratch).output();
        let said = said.map_err(|error| process::cannot_start(&command, error))?;
        let printed = decode(&said.stdout);
        let mut by_name: HashMap<&str, Vec<usize>> = HashMap::default();
        self.declared.iter().enumerate().for_each(|(at, test)| by_name.entry(&test.name).or_default().push(at));
        let named = |(before, name): (&str, &str)| {
            let fitting = by_name.get(name)?.iter().copied().filter(|&at| self.declared[at].fits(before));
            Some(fitting.collect::<Vec<_>>()).filter(|tests| !tests.is_empty())
        };
        let chosen: HashSet<usize> = printed.lines().filter_map(|line| cuts(line).find_map(named)).flatten().collect();
        if chosen.is_empty() {
            let (build, errors) = (self.build.display(), decode(&said.stderr));
            let remedy = "the project needs test(), and may have an option that turns them on";
            return Err(Error::tool(format!("meson lists no tests in {build}; {remedy}\n{printed}{errors}")));
        }
        let is_divisible = !WITHOUT_CASES.iter().any(|option| self.has(option)) && !self.has_hidden_settings();
        let test = |(listed, declared): (usize, &Declared)| Test {
            name: match by_name[declared.name.as_str()].len() {
                1 => declared.name.clone(),
                _ => format!("{} / {}", declared.suite.join("+"), declared.name),
            },
            listed,
            words: declared.cmd.iter().map(Into::into).collect(),
            folder: Some(declared.workdir.clone().unwrap_or_else(|| self.build.into())),
            environment: declared.env.clone().into_iter().collect(),
            definition: format!("{:?} {:?} {:?}", declared.cmd, declared.env, declared.workdir),
            is_divisible,
            ..Test::default()
        };
        let mut all: Vec<Test> = self.declared.iter().enumerate().map(test).collect();
        number_namesakes(all.iter_mut().map(|test| &mut test.name));
        all.iter_mut()
            .for_each(|test| test.origin = TestOrigin { runner: "meson".into(), test: test.name.clone(), case: None });
        let (chosen, others) = all.into_iter().partition(|test| chosen.contains(&test.listed));
        Ok(Listing { chosen, others: Some(others) })
    }

    fn run(&self, tests: &[Test], launch: &Launch<'_>) -> Result<Outputs> {
        let (cases, whole): (Vec<usize>, Vec<usize>) = (0..tests.len()).partition(|&at| tests[at].framework.is_some());
        let mut outputs = if whole.is_empty() { Outputs::new() } else { self.run_whole(tests, &whole, launch)? };
        let factor = self.options.iter().rfind(|(option, _)| option == "-t" || option == "--timeout-multiplier");
        let factor =
            factor.and_then(|(_, words)| words.last()?.to_str()?.rsplit('=').next()?.parse().ok()).unwrap_or(1.0);
        let job = |&at: &usize| {
            let seconds = self.declared[tests[at].listed].timeout.map(|seconds| seconds * factor).filter(|s| *s > 0.0);
            let limit = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
            Job { at, test: &tests[at], limit, skip_status: Some(SKIP_STATUS) }
        };
        let queues = cases.chunk_by(|&a, &b| launch.jobs.is_none() && tests[a].listed == tests[b].listed);
        let (together, alone) = (queues.map(|queue| queue.iter().map(job).collect::<Vec<_>>()))
            .partition(|queue| self.declared[queue[0].test.listed].is_parallel);
        outputs.extend(direct::run_queues(together, launch.jobs_or_cores(), launch)?);
        outputs.extend(direct::run_queues(alone, 1, launch)?);
        Ok(outputs)
    }
}
