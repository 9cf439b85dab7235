//! Merges the data of all reports as it arrives, so that memory follows the result and not the input.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use rayon::prelude::*;

use super::pages::Views;
use super::{Entry, Log, Removal};
use crate::formats::{Origin, Page, Sink};
use crate::model::{Code, Diagnostic, FileCoverage, SourcePath, TestId, TestSet};
use crate::settings::options::Options;
use crate::support::stages::locked;

#[derive(Default)]
pub struct Store {
    /// Each with its final slash, longest first.
    prefixes: Vec<String>,
    keeps_system_headers: bool,
    /// A lock for each file, so that threads only wait for each other to look one up.
    files: Mutex<HashMap<SourcePath, Arc<Mutex<FileCoverage>>>>,
    system_headers: Mutex<foldhash::HashSet<SourcePath>>,
    /// The two lowest versions of each file, and the first report with each.
    versions: Mutex<BTreeMap<SourcePath, BTreeMap<String, String>>>,
    views: Mutex<Views>,
    tests: Option<Mutex<HashMap<String, TestId>>>,
}

impl Store {
    pub fn new(options: &Options) -> Self {
        let mut prefixes: Vec<String> =
            options.strip_prefixes.iter().filter_map(|prefix| Some(format!("{}/", SourcePath::new(prefix)?))).collect();
        prefixes.sort_by_key(|prefix| std::cmp::Reverse(prefix.len()));
        let tests = (!options.no_tests).then(Mutex::default);
        Self { prefixes, keeps_system_headers: options.keep_system_headers, tests, ..Self::default() }
    }

    /// The path to file data under, unless it is left out.
    fn admit(&self, path: SourcePath) -> Option<SourcePath> {
        if !self.wants(&path) {
            return None;
        }
        let stripped = self.prefixes.iter().find_map(|prefix| SourcePath::new(path.as_str().strip_prefix(prefix)?));
        Some(stripped.unwrap_or(path))
    }

    /// The measured files in path order, the pages, and the tests in name order.
    pub fn finish(self, log: &mut Log) -> (Vec<Entry>, Views, Vec<String>) {
        let files = unlocked(self.files).into_iter();
        let mut entries: Vec<Entry> =
            files.map(|(path, data)| Entry::new(path, std::mem::take(&mut locked(&data)))).collect();
        entries.sort_unstable_by(|a, b| a.path.cmp(&b.path));

        let system_headers = unlocked(self.system_headers).len();
        if system_headers > 0 {
            log.removals.push(Removal::of_system_headers(system_headers));
        }
        for (path, versions) in unlocked(self.versions) {
            if let [(_, first), (_, second)] = &versions.into_iter().collect::<Vec<_>>()[..] {
                let message =
                    format!("it measured another version of {path} than {first} did; their lines may not match");
                log.warnings.push(Diagnostic::new(Code::VersionMismatch, second, None, message));
            }
        }
        let tests = number_tests_by_name(self.tests.map(unlocked).unwrap_or_default(), &mut entries);
        (entries, unlocked(self.views), tests)
    }
}

/// Tests get their numbers in the order that threads meet them, which must not show in the output.
fn number_tests_by_name(tests: HashMap<String, TestId>, entries: &mut [Entry]) -> Vec<String> {
    let mut tests: Vec<(String, TestId)> = tests.into_iter().collect();
    tests.sort_unstable();
    let mut renumbered = vec![0; tests.len()];
    tests.iter().zip(0..).for_each(|((_, old), new)| renumbered[*old as usize] = new);
    if !renumbered.is_sorted() {
        entries.par_iter_mut().for_each(|entry| {
            let (mut last_old, mut last_new) = (TestSet::default(), TestSet::default());
            for set in entry.data.test_sets_mut().filter(|set| !set.is_empty()) {
                if *set != last_old {
                    last_new = set.iter().map(|old| renumbered[old as usize]).collect();
                    last_old.clone_from(set);
                }
                set.clone_from(&last_new);
            }
        });
    }
    tests.into_iter().map(|(name, _)| name).collect()
}

fn unlocked<T>(mutex: Mutex<T>) -> T {
    mutex.into_inner().unwrap_or_else(PoisonError::into_inner)
}

impl Sink for Store {
    fn wants(&self, path: &SourcePath) -> bool {
        let is_left_out = !self.keeps_system_headers && path.is_system_header();
        if is_left_out {
            locked(&self.system_headers).insert(path.clone());
        }
        !is_left_out
    }

    fn measurement(&self, _: &Origin<'_>, path: SourcePath, data: &mut FileCoverage, test: Option<TestId>) {
        if let Some(path) = self.admit(path) {
            let file = Arc::clone(locked(&self.files).entry(path).or_default());
            locked(&file).merge(data, test);
        }
    }

    fn version(&self, path: &SourcePath, version: &str, report: &str) {
        let Some(path) = self.admit(path.clone()) else { return };
        let mut all = locked(&self.versions);
        let versions = all.entry(path).or_default();
        let first = versions.entry(version.into()).or_insert_with(|| report.into());
        if report < first.as_str() {
            *first = report.into();
        }
        if versions.len() > 2 {
            versions.pop_last();
        }
    }

    fn page(&self, page: Page) {
        if let Some(path) = self.admit(page.path) {
            locked(&self.views).offer(Page { path, ..page });
        }
    }

    fn test(&self, name: &str) -> Option<TestId> {
        let mut tests = locked(self.tests.as_ref()?);
        let next = tests.len() as TestId;
        Some(*tests.entry(name.into()).or_insert(next))
    }
}
