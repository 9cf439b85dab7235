//! What every runner does: list tests, and start them. Nothing here knows how reports are stored.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use super::cases::Framework;
use crate::load::stored::files::TestOrigin;
use crate::model::TestOutcome;
use crate::support::error::Result;

#[derive(Clone, Default)]
pub struct Test {
    pub origin: TestOrigin,
    pub name: String,
    /// Its place in the runner's own list. The cases of one test share it.
    pub listed: usize,
    /// The program and its arguments. It is empty if the program is missing.
    pub words: Vec<OsString>,
    pub folder: Option<PathBuf>,
    pub environment: Vec<(String, String)>,
    /// All that decides how it runs, as text.
    pub definition: String,
    /// The tests whose work it relies on, by their names for the runner.
    pub after: Vec<String>,
    /// Whether it can be split: its cases pass one by one exactly when it passes whole.
    pub is_divisible: bool,
    /// The test framework, if this test is one case of a program.
    pub framework: Option<Framework>,
    pub is_disabled: bool,
    /// Whether to use clang's continuous mode (`%c`), which keeps the profile on disk up to date.
    pub is_continuous: bool,
}

pub struct Listing {
    pub chosen: Vec<Test>,
    /// The tests that the user's arguments leave out. `None` if the runner has no list of all tests.
    pub others: Option<Vec<Test>>,
}

/// A test that has ended.
pub struct Ended {
    /// Its place among those that were started.
    pub test: usize,
    pub outcome: TestOutcome,
    pub seconds: Option<f64>,
    /// The folder of its counters, which need not exist.
    pub counters: PathBuf,
}

/// What a runner needs to start tests.
pub struct Launch<'a> {
    /// A temporary folder, for counters and for the runner's own files.
    pub scratch: &'a Path,
    /// Only if the user gave a number.
    pub jobs: Option<usize>,
    pub stop: &'a AtomicBool,
    /// Called once for each test, as soon as its counters are whole. It may wait until there is room for more.
    pub ended: &'a (dyn Fn(Ended) + Sync),
}

impl Launch<'_> {
    pub fn counters_of(&self, test: usize) -> PathBuf {
        self.scratch.join(test.to_string())
    }

    pub fn jobs_or_cores(&self) -> usize {
        self.jobs.filter(|&jobs| jobs > 0).unwrap_or_else(cores)
    }
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, Into::into)
}

/// What the tests that failed printed, by their places among those that were started. A test that only passed in a
/// second run has an entry too.
pub type Outputs = Vec<(usize, String)>;

pub trait Runner: Sync {
    /// Lists the tests, without writing counters into the build.
    fn list(&mut self, scratch: &Path) -> Result<Listing>;

    /// Adds to `listed` the tests that its members depend on, such as fixtures' setups.
    fn add_needed(&self, _listed: &mut foldhash::HashSet<usize>) {}

    fn run(&self, tests: &[Test], launch: &Launch<'_>) -> Result<Outputs>;
}

/// Gives tests of one name the numbers `#2`, `#3` and so on. CTest and Meson both allow such tests.
pub fn number_namesakes<'n>(names: impl Iterator<Item = &'n mut String>) {
    let mut seen = foldhash::HashMap::<String, usize>::default();
    for name in names {
        let count = *seen.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        if count > 1 {
            *name += &format!(" #{count}");
        }
    }
}

/// Groups a runner's arguments by option. `takes_value` says whether the next word is the option's value.
pub fn split_options(arguments: &[OsString], takes_value: impl Fn(&str, &str) -> bool) -> Vec<(String, Vec<OsString>)> {
    let (mut options, mut words) = (Vec::new(), arguments.iter().peekable());
    while let Some(word) = words.next() {
        let text = word.to_string_lossy();
        let value = words.next_if(|next| takes_value(&text, &next.to_string_lossy()));
        let name = text.split('=').next().unwrap_or_default().into();
        options.push((name, [word].into_iter().chain(value).cloned().collect()));
    }
    options
}
