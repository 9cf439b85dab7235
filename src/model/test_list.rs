//! The tests of a project.

use serde::{Deserialize, Serialize};

use super::TestId;
use crate::support::text::{counted, some_of};

#[derive(Debug, Default)]
pub struct Tests {
    /// The names of the tests that have coverage, sorted. A [`TestSet`](super::TestSet) indexes this.
    pub names: Vec<String>,
    pub of_reports: Option<ReportTests>,
    /// The results of all tests, with or without coverage, sorted by name.
    pub results: Vec<TestResult>,
}

/// The tests that are named after their reports. An export keeps the folder that those names start in, so that
/// `a/unit.info` and `b/unit.info` stay two tests when they meet in shards.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReportTests {
    pub folder: String,
    /// Sorted.
    pub tests: Vec<TestId>,
}

/// How a test ended. Of two outcomes, the worse is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum TestOutcome {
    /// Its runner counts it as a success.
    Passed,
    /// It is disabled, or it skipped itself.
    Skipped,
    /// It was not chosen, could not start, or its run stopped before it.
    NotRun,
    /// It failed, crashed or ran out of time.
    Failed,
}

/// What is known of a test's last run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TestResult {
    pub name: String,
    pub outcome: Option<TestOutcome>,
    /// Whether its coverage counts.
    pub measured: bool,
    pub seconds: Option<f64>,
    /// Whether a change since its run may affect it.
    #[serde(default)]
    pub stale: bool,
}

/// Why a test needs a look.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TestTrouble {
    Failed,
    NotRun,
    Stale,
    Unmeasured,
    Skipped,
}

impl TestTrouble {
    /// Such as `2 tests failed`.
    pub fn of(self, tests: usize) -> String {
        let verb = match (self, tests) {
            (Self::Skipped, 1) => "was ",
            (Self::Skipped, _) => "were ",
            _ => "",
        };
        format!("{} {verb}{}", counted(tests, "test"), self.words())
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Failed => "failed",
            Self::NotRun => "did not run",
            Self::Stale => "ran before a change",
            Self::Unmeasured => "left no coverage",
            Self::Skipped => "skipped",
        }
    }
}

impl TestResult {
    pub fn trouble(&self) -> Option<TestTrouble> {
        match self.outcome {
            Some(TestOutcome::Failed) => Some(TestTrouble::Failed),
            Some(TestOutcome::NotRun) => Some(TestTrouble::NotRun),
            Some(TestOutcome::Skipped) => Some(TestTrouble::Skipped),
            _ if self.stale => Some(TestTrouble::Stale),
            _ => (!self.measured).then_some(TestTrouble::Unmeasured),
        }
    }
}

impl Tests {
    /// Results of one name, as from two builds, join into the worse of them.
    pub fn set_results(&mut self, mut results: Vec<TestResult>) {
        let measured = |name: &String| TestResult { name: name.clone(), measured: true, ..TestResult::default() };
        results.extend(self.names.iter().map(measured));
        results.sort_by(|a, b| a.name.cmp(&b.name));
        results.dedup_by(|other, first| {
            let is_same = other.name == first.name;
            if is_same {
                first.outcome = first.outcome.max(other.outcome);
                first.measured &= other.measured;
                first.stale |= other.stale;
                first.seconds = first.seconds.into_iter().chain(other.seconds).reduce(f64::max);
            }
            is_same
        });
        self.results = results;
    }

    pub fn result_of(&self, test: TestId) -> Option<&TestResult> {
        let name = self.names.get(test as usize)?;
        self.results.binary_search_by(|result| result.name.cmp(name)).ok().map(|at| &self.results[at])
    }

    pub fn id_of(&self, name: &str) -> Option<TestId> {
        self.names.binary_search_by(|known| known.as_str().cmp(name)).ok().map(|at| at as TestId)
    }

    /// A sentence for each trouble, the worst first.
    pub fn trouble_sentences(&self) -> impl Iterator<Item = String> {
        self.troubles().into_iter().map(|(trouble, names)| format!("{}: {}", trouble.of(names.len()), some_of(&names)))
    }

    /// The names of the tests with each trouble, the worst first.
    pub fn troubles(&self) -> Vec<(TestTrouble, Vec<&str>)> {
        let mut all = std::collections::BTreeMap::<_, Vec<&str>>::new();
        for result in &self.results {
            result.trouble().into_iter().for_each(|trouble| all.entry(trouble).or_default().push(&result.name));
        }
        all.into_iter().collect()
    }
}
