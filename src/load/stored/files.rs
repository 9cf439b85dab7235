//! The files that `covsite run` writes. Each is gzip of two lines of JSON: a short head, and a body.
//!
//! - A **base** has all records of a build at zero, as an export has them. It is named after its content.
//! - Beside it, its **state** says what the project looked like when the reports were last known to be current.
//! - A test's **report** has its outcome, and its hits by their places in the base.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::formats::StoredDoubt;
use crate::formats::native::schema::FileEntry;
use crate::load::input;
use crate::model::{Hits, TestOutcome};
use crate::trust::snapshot::Snapshot;

/// Version 1 had only exports, and no heads.
pub const VERSION: u32 = 2;
pub const ENDING: &str = ".json.gz";
const LONGEST_HEAD: u64 = 1 << 20;

/// Whether a file that starts with these bytes, once unpacked, was written by `covsite run`.
pub fn is_stored(start: &[u8]) -> bool {
    start.starts_with(b"{\"covsite_run\":")
}

pub fn state_name(base: &str) -> String {
    format!("{}.state{ENDING}", base.trim_end_matches(ENDING))
}

#[derive(Serialize, Deserialize)]
pub struct Head {
    pub covsite_run: u32,
    #[serde(flatten)]
    pub content: Content,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Content {
    Base,
    State,
    Report(Box<ReportHead>),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ReportHead {
    /// The file name of its base.
    pub base: String,
    pub name: String,
    pub origin: TestOrigin,
    /// A hash of its command and properties.
    pub definition: String,
    /// The programs of the build that its command names.
    pub programs: Vec<String>,
    pub outcome: Option<TestOutcome>,
    pub seconds: Option<f64>,
    /// Whether the body has its hits.
    pub measured: bool,
    /// Whether its hits were dropped because a change may affect the test.
    pub stale: bool,
    /// Whether there were faults in its counters. The body has them.
    pub has_doubts: bool,
    /// Whether a part of it left no counters, as the child of a death test does when it aborts.
    #[serde(default)]
    pub is_partial: bool,
    /// The tests whose work it relies on, such as its fixtures' setups, by their names for the runner.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<String>,
}

/// What tells a test from all others of its build, from one run to the next.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TestOrigin {
    pub runner: String,
    /// Its name for the runner.
    pub test: String,
    /// Its name in that test's program, if it is one case of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub case: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct ReportBody<'a> {
    /// The hits in each file, by the file's index in the base.
    pub hits: Vec<(u32, Hits)>,
    /// The records that the base lacks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<FileEntry<'a>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub doubts: Vec<StoredDoubt>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct State {
    /// The build folder, as a path from the folder of reports.
    pub build: String,
    /// The project's folder.
    pub top: PathBuf,
    /// The path in the project of each file of the base that has one.
    pub places: BTreeMap<String, String>,
    pub snapshot: Snapshot,
    /// A hash of the commands that the build system runs.
    pub plan: String,
    /// The size and date of each program and library, by its path in the build folder.
    pub programs: BTreeMap<String, String>,
    /// Whether a source was newer than all programs, so that the build may have been behind the snapshot.
    pub may_be_behind: bool,
    /// The test names in the build's own files when its runner last ran, so that new tests can be detected.
    pub listed: Option<BTreeSet<String>>,
    /// The tests that a run set out to measure, and has not.
    pub pending: BTreeSet<(TestOrigin, String)>,
    /// A suite's tests by the file names of their reports, so that a lost report is noticed.
    #[serde(default)]
    pub reports: BTreeMap<String, (TestOrigin, String)>,
}

/// `None` if the file is not one of these, or is of another version.
pub fn read_head(file: &Path) -> Option<Content> {
    let mut line = String::new();
    let unpacked = GzDecoder::new(std::fs::File::open(file).ok()?).take(LONGEST_HEAD);
    BufReader::with_capacity(1024, unpacked).read_line(&mut line).ok()?;
    parse_head(&line).ok()
}

fn parse_head(line: &str) -> Result<Content, String> {
    #[derive(Deserialize)]
    struct Version {
        covsite_run: u32,
    }
    match parse::<Version>(line)?.covsite_run {
        VERSION => Ok(parse::<Head>(line)?.content),
        other => Err(format!("it has version {other}, and this covsite reads up to {VERSION}; upgrade covsite")),
    }
}

/// The head, and the text of the body.
pub fn read(file: &Path) -> Result<(Content, String), String> {
    let mut head = input::whole_text(file).map_err(|fault| fault.message)?;
    let body = head.split_off(head.find('\n').unwrap_or(head.len()));
    Ok((parse_head(&head)?, body))
}

pub fn parse<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    serde_json::from_str(json).map_err(|error| format!("it is damaged ({error}); delete it, and measure again"))
}

pub fn head_json(content: Content) -> Vec<u8> {
    // Plain records with text keys always serialise.
    serde_json::to_vec(&Head { covsite_run: VERSION, content }).unwrap_or_default()
}

/// The text of a file, to be packed.
pub fn to_json(content: Content, body: &impl Serialize) -> Vec<u8> {
    let mut json = head_json(content);
    json.push(b'\n');
    let _ = serde_json::to_writer(&mut json, body);
    json.push(b'\n');
    json
}
