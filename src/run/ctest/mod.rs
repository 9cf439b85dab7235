//! The runner for CTest.
//!
//! CTest lists the build's tests with their properties. covsite writes them into a folder of its own, each with its own
//! place for counters, and starts CTest once, there. So order, fixtures, resources and timeouts are CTest's business.

mod output;
mod script;

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Mutex;

use foldhash::{HashMap, HashSet};
use serde::Deserialize;
use serde_json::Value;

use super::runner::{Ended, Launch, Listing, Outputs, Runner, Test, number_namesakes, split_options};
use super::{build, counters, process};
use crate::load::stored::files::TestOrigin;
use crate::model::TestOutcome;
use crate::support::error::{Error, Result};
use crate::support::text::decode;
use crate::support::threads::{locked, unlocked};

/// Options that choose tests, and so only apply to the listing. All but the last three take a value.
const SELECTING: &str = "-R --tests-regex -E --exclude-regex -L --label-regex -LE --label-exclude -I --tests-information \
    -FA --fixture-exclude-any -FS --fixture-exclude-setup -FC --fixture-exclude-cleanup --tests-from-file \
    --exclude-from-file -U --union --rerun-failed";
const CONFIGURING: &str = "-C --build-config";
/// The values of these are paths from the build folder.
const WITH_PATHS: &str = "-O --output-log --output-junit --resource-spec-file";
/// These would hide the results that covsite reads, or mix a test's own output with them.
const IGNORED: &str = "-Q --quiet --progress --output-on-failure -V --verbose -VV --extra-verbose";
const REFUSED: &str = "--preset --test-dir -N --show-only -S -SP -D -M -T --build-and-test";
const JOBS_VARIABLE: &str = "CTEST_PARALLEL_LEVEL";
/// Properties that keep a test from being split, since its cases would not pass one by one, or would repeat its work.
const INDIVISIBLE: [&str; 4] = ["WILL_FAIL", "PASS_REGULAR_EXPRESSION", "FIXTURES_SETUP", "FIXTURES_CLEANUP"];

fn is_in(list: &str, option: &str) -> bool {
    list.split_whitespace().any(|known| known == option)
}

#[derive(Deserialize)]
struct Document {
    tests: Vec<Declared>,
}

#[derive(Deserialize)]
struct Declared {
    name: String,
    #[serde(default)]
    command: Vec<String>,
    #[serde(default)]
    properties: Vec<Property>,
}

#[derive(Debug, Deserialize)]
struct Property {
    name: String,
    value: Value,
}

impl Declared {
    fn property(&self, name: &str) -> Option<&Value> {
        self.properties.iter().find(|one| one.name == name).map(|one| &one.value).filter(|value| **value != false)
    }

    fn list(&self, name: &str) -> impl Iterator<Item = &str> {
        self.property(name).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
    }

    /// The tests whose work it relies on. A cleanup comes after all tests of its fixture, and relies on none of them.
    fn earlier(&self) -> impl Iterator<Item = &str> {
        let is_cleanup = self.property("FIXTURES_CLEANUP").is_some();
        self.list("DEPENDS").filter(move |_| !is_cleanup)
    }

    /// Its command and properties as text, without labels and those that CTest itself changes: `DEPENDS` and `COST`.
    fn definition(&self) -> String {
        let own = self.properties.iter().filter(|one| !["DEPENDS", "COST", "LABELS"].contains(&one.name.as_str()));
        own.fold(self.command.join("\0"), |text, one| format!("{text}\0{}={}", one.name, one.value))
    }

    fn environment(&self) -> Vec<(String, String)> {
        let set = self.list("ENVIRONMENT").filter_map(|entry| entry.split_once('='));
        let mut variables: Vec<(String, String)> = set.map(|(name, value)| (name.into(), value.into())).collect();
        for change in self.list("ENVIRONMENT_MODIFICATION") {
            let Some((name, (action, value))) = change.split_once('=').and_then(|(n, c)| Some((n, c.split_once(':')?)))
            else {
                continue;
            };
            let old = variables.iter().rfind(|known| known.0 == name).map(|known| known.1.clone());
            let old = old.or_else(|| std::env::var(name).ok());
            let parts = match action {
                "set" => [Some(value.into()), None],
                "path_list_prepend" => [Some(value.into()), old],
                "path_list_append" => [old, Some(value.into())],
                _ => continue,
            };
            let parts: Vec<String> = parts.into_iter().flatten().collect();
            variables.push((name.into(), parts.join(if cfg!(windows) { ";" } else { ":" })));
        }
        variables
    }
}

pub struct Ctest<'a> {
    build: &'a Path,
    options: Vec<(String, Vec<OsString>)>,
    /// The chosen tests.
    declared: Vec<Declared>,
}

impl<'a> Ctest<'a> {
    pub fn new(build: &'a Path, arguments: &[OsString]) -> Result<Self> {
        let takes_value = |option: &str, _: &str| {
            let is_switch = is_in("-U --union --rerun-failed", option);
            !is_switch && [SELECTING, CONFIGURING, WITH_PATHS].iter().any(|list| is_in(list, option))
        };
        let mut options = split_options(arguments, takes_value);
        if let Some((option, _)) = options.iter().find(|(option, _)| is_in(REFUSED, option)) {
            return Err(Error::options(format!(
                "ctest's {option} cannot be used when covsite measures the tests; leave it out"
            )));
        }
        if !options.iter().any(|(option, _)| is_in(CONFIGURING, option) || option.starts_with("-C")) {
            let built = build::built_configuration(build)?;
            options.extend(built.map(|name| ("-C".into(), vec!["-C".into(), name.into()])));
        }
        Ok(Self { build, options, declared: Vec::new() })
    }

    fn words(&self, is_wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = &OsString> {
        self.options.iter().filter(move |(option, _)| is_wanted(option)).flat_map(|(_, words)| words)
    }

    fn ask(&self, scratch: &Path, only_chosen: bool) -> Result<Vec<Declared>> {
        let mut command = Command::new("ctest");
        command.current_dir(self.build).stdin(Stdio::null()).arg("--show-only=json-v1");
        let configures = |option: &str| is_in(CONFIGURING, option) || option.starts_with("-C");
        command.args(self.words(|option| configures(option) || only_chosen && is_in(SELECTING, option)));
        // Listing starts the programs of `gtest_discover_tests(DISCOVERY_MODE PRE_TEST)`.
        let said = counters::discard(&mut command, scratch).output();
        let said = said.map_err(|error| process::cannot_start(&command, error))?;
        let json = &said.stdout[memchr::memmem::rfind(&said.stdout, b"\n{").map_or(0, |before| before + 1)..];
        let tests = serde_json::from_slice::<Document>(json).ok().filter(|listed| !listed.tests.is_empty());
        tests.map(|listed| listed.tests).ok_or_else(|| {
            let remedy = match only_chosen {
                true => "check the arguments after `--`",
                false => "the project needs enable_testing() and add_test(), and may have an option that turns them on",
            };
            Error::tool(format!("ctest lists no tests in {}; {remedy}\n{}", self.build.display(), decode(&said.stderr)))
        })
    }

    fn command(&self, folder: &Path, launch: &Launch<'_>) -> Command {
        let mut command = Command::new("ctest");
        command.current_dir(folder).env_remove("CTEST_OUTPUT_ON_FAILURE").env_remove("CTEST_PROGRESS_OUTPUT");
        if !self.has_own_jobs() && (launch.jobs.is_some() || std::env::var_os(JOBS_VARIABLE).is_none()) {
            command.args(["-j", &launch.jobs_or_cores().to_string()]);
        }
        for (option, words) in self.options.iter().filter(|(one, _)| !is_in(SELECTING, one) && !is_in(IGNORED, one)) {
            match &words[..] {
                [flag, path] if is_in(WITH_PATHS, option) => command.arg(flag).arg(self.build.join(path)),
                words => command.args(words),
            };
        }
        command
    }

    fn run_once(&self, tests: &[Test], launch: &Launch<'_>) -> Result<Outputs> {
        let folder = launch.scratch.join("ctest");
        let cases_take_turns = launch.jobs.is_none() && !self.has_own_jobs();
        script::write(&folder, self.build, tests, &self.declared, cases_take_turns, launch)
            .map_err(|error| Error::io("write to", &folder, error))?;
        // Hold some results to the end: a test may be repeated, and a fixture's server writes its counters at cleanup.
        let repeats = self.words(|option| option.starts_with("--repeat")).next().is_some();
        let waits = |at: usize| repeats || self.declared[tests[at].listed].property("FIXTURES_SETUP").is_some();
        let (mut results, mut held) = (output::Results::new(tests.len()), std::collections::BTreeMap::new());
        let status = process::read_lines(self.command(&folder, launch), launch.stop, |line| {
            // The tests that a signal ends have not failed.
            let Some((test, outcome, seconds)) = results.read(line).filter(|_| !process::is_set(launch.stop)) else {
                return;
            };
            let ended = Ended { test, outcome, seconds, counters: launch.counters_of(test) };
            if waits(test) { drop(held.insert(test, ended)) } else { (launch.ended)(ended) }
        })?;
        held.into_values().filter(|_| status.is_some()).for_each(launch.ended);
        if status.is_some() && !results.has_any {
            return Err(Error::tool(format!("ctest ran no test:\n{}", results.other_lines.join("\n"))));
        }
        Ok(output::of_failures(&folder, &results.failed))
    }

    fn has_own_jobs(&self) -> bool {
        self.words(|option| option.starts_with("-j") || option == "--parallel").next().is_some()
    }
}

fn to_test((listed, declared): (usize, &Declared)) -> Test {
    Test {
        origin: TestOrigin { runner: "ctest".into(), test: declared.name.clone(), case: None },
        name: declared.name.clone(),
        listed,
        words: declared.command.iter().map(Into::into).collect(),
        folder: declared.property("WORKING_DIRECTORY").and_then(Value::as_str).map(Into::into),
        environment: declared.environment(),
        definition: declared.definition(),
        after: declared.earlier().map(Into::into).collect(),
        is_divisible: INDIVISIBLE.iter().all(|name| declared.property(name).is_none()),
        is_disabled: declared.property("DISABLED").is_some(),
        ..Test::default()
    }
}

impl Runner for Ctest<'_> {
    fn list(&mut self, scratch: &Path) -> Result<Listing> {
        self.declared = self.ask(scratch, false)?;
        let mut all: Vec<Test> = self.declared.iter().enumerate().map(to_test).collect();
        number_namesakes(all.iter_mut().map(|test| &mut test.name));
        all.iter_mut().for_each(|test| test.origin.test.clone_from(&test.name));
        if self.words(|option| is_in(SELECTING, option)).next().is_none() {
            return Ok(Listing { chosen: all, others: Some(Vec::new()) });
        }
        let chosen = self.ask(scratch, true)?;
        let chosen: HashSet<_> = chosen.iter().map(|test| (&test.name, &test.command)).collect();
        let (chosen, others) = all.into_iter().partition(|test| {
            chosen.contains(&(&self.declared[test.listed].name, &self.declared[test.listed].command))
        });
        Ok(Listing { chosen, others: Some(others) })
    }

    fn add_needed(&self, listed: &mut HashSet<usize>) {
        let mut providers: HashMap<(bool, &str), Vec<usize>> = HashMap::default();
        for (at, test) in self.declared.iter().enumerate() {
            let fixtures = test.list("FIXTURES_SETUP").chain(test.list("FIXTURES_CLEANUP")).map(|name| (true, name));
            fixtures.chain([(false, test.name.as_str())]).for_each(|key| providers.entry(key).or_default().push(at));
        }
        let mut waiting: Vec<usize> = listed.iter().copied().collect();
        while let Some(test) = waiting.pop().map(|at| &self.declared[at]) {
            let fixtures = ["FIXTURES_REQUIRED", "FIXTURES_SETUP", "FIXTURES_CLEANUP"].map(|name| test.list(name));
            let earlier = test.earlier();
            let keys = fixtures.into_iter().flatten().map(|name| (true, name)).chain(earlier.map(|name| (false, name)));
            waiting.extend(keys.filter_map(|key| providers.get(&key)).flatten().filter(|&&at| listed.insert(at)));
        }
    }

    /// Runs the tests in parallel. Unless the user asked for that, failures are retried one at a time, since plain
    /// `ctest` runs serially and a suite may rely on it.
    fn run(&self, tests: &[Test], launch: &Launch<'_>) -> Result<Outputs> {
        let has_jobs = launch.jobs.is_some() || self.has_own_jobs() || std::env::var_os(JOBS_VARIABLE).is_some();
        if has_jobs || tests.iter().all(|test| test.listed == tests[0].listed) {
            return self.run_once(tests, launch);
        }
        let failed = Mutex::new(HashSet::default());
        let unless_failed = |ended: Ended| match ended.outcome >= TestOutcome::NotRun {
            true => drop(locked(&failed).insert(ended.test)),
            false => (launch.ended)(ended),
        };
        self.run_once(tests, &Launch { ended: &unless_failed, ..*launch })?;
        let failed = unlocked(failed);
        if failed.is_empty() || process::is_set(launch.stop) {
            return Ok(Outputs::new());
        }
        let own: HashSet<usize> = failed.iter().map(|&at| tests[at].listed).collect();
        let mut needed = own.clone();
        self.add_needed(&mut needed);
        let is_needed = |at: &usize| needed.contains(&tests[*at].listed) && !own.contains(&tests[*at].listed);
        let places: Vec<usize> = (0..tests.len()).filter(|at| failed.contains(at) || is_needed(at)).collect();
        let passed = Mutex::new(Outputs::new());
        let if_failed = |ended: Ended| {
            if failed.contains(&places[ended.test]) {
                let has_passed = ended.outcome < TestOutcome::NotRun;
                locked(&passed).extend(has_passed.then(|| (places[ended.test], "it failed in its first run".into())));
                (launch.ended)(Ended { test: places[ended.test], ..ended });
            }
        };
        let alone = Launch { scratch: &launch.scratch.join("again"), jobs: Some(1), ended: &if_failed, ..*launch };
        let outputs = self.run_once(&places.iter().map(|&at| tests[at].clone()).collect::<Vec<_>>(), &alone)?;
        Ok(outputs.into_iter().map(|(at, output)| (places[at], output)).chain(unlocked(passed)).collect())
    }
}
