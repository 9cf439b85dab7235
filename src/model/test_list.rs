//! The tests of a project.

use serde::{Deserialize, Serialize};

use super::TestId;

#[derive(Debug, Default)]
pub struct Tests {
    /// Sorted; a [`TestSet`](super::TestSet) indexes this.
    pub names: Vec<String>,
    pub of_reports: Option<ReportTests>,
}

/// The tests that are named after their reports. An export keeps the folder that those names start in, so that
/// `a/unit.info` and `b/unit.info` stay two tests when they meet in shards.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReportTests {
    pub folder: String,
    /// Sorted.
    pub tests: Vec<TestId>,
}
