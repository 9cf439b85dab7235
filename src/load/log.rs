//! What there is to say about the inputs, besides their data.

use std::collections::{BTreeMap, BTreeSet};

use super::outcome::{ReadResult, Report, StoredRun};
use crate::formats::Format;
use crate::model::{CodeCategory, Diagnostic, SourcePath, TestResult};
use crate::support::text::{counted, some_of};

#[derive(Default)]
pub struct Log {
    pub reports: Vec<Report>,
    pub runs: Vec<StoredRun>,
    /// The tests' results, held here until they move to the project's list of tests.
    pub tests: Vec<TestResult>,
    /// The name and path of every source file in the reports, before the filters.
    pub recorded: Vec<(String, SourcePath)>,
    pub removals: Vec<Removal>,
    pub classifications: Vec<Classification>,
    /// Whether some file kept its noise, because the source that was measured is not available.
    pub kept_noise: bool,
    pub notes: Vec<String>,
    pub warnings: Vec<Diagnostic>,
    pub errors: Vec<Diagnostic>,
}

/// The files that one rule gave a category.
pub struct Classification {
    pub category: CodeCategory,
    pub rule: String,
    pub files: Vec<String>,
    /// The folders and files that the rule matched.
    pub places: BTreeSet<String>,
}

/// What one filter took out.
pub struct Removal {
    pub filter: String,
    /// In words: `3 files, 120 lines`.
    pub amount: String,
}

impl Log {
    pub fn faults(&self) -> impl Iterator<Item = &Diagnostic> {
        self.errors.iter().chain(&self.warnings)
    }

    /// What was read, in words. A build folder is one input to its user, however many objects it has.
    pub fn origin(&self) -> String {
        let is_raw =
            |report: &&Report| matches!(report.format, Format::GccNotes | Format::GcovText | Format::LlvmProfile);
        match (self.reports.iter().filter(is_raw).count(), self.reports.len()) {
            (0, _) if self.is_one_run() => "the measured tests".into(),
            (0, all) => counted(all, "report"),
            (raw, all) if raw == all => "the build's counters".into(),
            (raw, all) => format!("the build's counters and {}", counted(all - raw, "report")),
        }
    }

    /// Whether all reports are those that `covsite run` stored of one build, whose number tells a user nothing.
    pub fn is_one_run(&self) -> bool {
        self.runs.len() == 1 && self.reports.iter().all(|report| !report.bases.is_empty())
    }

    /// The commits that the reports name, sorted.
    pub fn commits(&self) -> Vec<&str> {
        let named = self.reports.iter().flat_map(|report| report.commits.iter().flatten());
        let mut commits: Vec<&str> = named.map(String::as_str).collect();
        commits.sort();
        commits.dedup();
        commits
    }

    /// The commit that every report names.
    pub fn sole_commit(&self) -> Option<&str> {
        let is_named = |report: &Report| !report.commits.is_empty() && report.commits.iter().all(Option::is_some);
        match self.commits()[..] {
            [commit] if self.reports.iter().all(is_named) => Some(commit),
            _ => None,
        }
    }

    /// The code that is not product, in one line.
    pub fn set_aside_note(&self) -> Option<String> {
        let describe = |alike: &[Classification]| {
            let mut places: Vec<&String> = alike.iter().flat_map(|one| &one.places).collect();
            places.sort_by_key(|place| (!place.ends_with('/'), *place));
            let files: usize = alike.iter().map(|one| one.files.len()).sum();
            format!("{} ({})", counted(files, &format!("{} file", alike[0].category.key())), some_of(&places))
        };
        let by_category = self.classifications.chunk_by(|a, b| a.category == b.category);
        let parts: Vec<String> =
            by_category.filter(|alike| alike[0].category != CodeCategory::Product).map(describe).collect();
        let remedy = "--all-code counts them, and [code] in covsite.toml corrects a wrong guess";
        (!parts.is_empty()).then(|| format!("set aside {}; {remedy}", parts.join(", ")))
    }

    /// What the filters took out, in one line.
    pub fn removals_note(&self) -> Option<String> {
        const NAMED: usize = 4;
        let mut parts: Vec<String> = self
            .removals
            .iter()
            .take(NAMED)
            .map(|removal| format!("{} ({})", removal.amount, removal.filter))
            .collect();
        let more = self.removals.len() - parts.len();
        parts.extend((more > 0).then(|| format!("the site's Reports page lists {}", counted(more, "more filter"))));
        (!parts.is_empty()).then(|| format!("left out {}", parts.join("; ")))
    }

    pub fn record(&mut self, outcomes: Vec<ReadResult>) {
        let mut skipped: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        let mut uncounted: BTreeMap<&str, u64> = BTreeMap::new();
        for outcome in outcomes {
            match outcome {
                ReadResult::Read(report) => {
                    self.warnings.extend(report.warnings.iter().cloned());
                    report.uncounted.iter().for_each(|(what, count)| *uncounted.entry(what).or_default() += count);
                    self.reports.push(*report);
                }
                ReadResult::Error(error) => self.errors.push(error),
                ReadResult::Warning(warning) | ReadResult::Suspicion(warning) => self.warnings.push(warning),
                ReadResult::Note(note) if !self.notes.contains(&note) => self.notes.push(note),
                ReadResult::Skipped(reason, label) => skipped.entry(reason).or_default().push(label),
                ReadResult::Run(run) => self.runs.push(*run),
                ReadResult::Test(test) => self.tests.push(test),
                ReadResult::Note(_) | ReadResult::Raw(_) | ReadResult::Stored => {}
            }
        }
        skipped.values_mut().for_each(Vec::dedup);
        self.notes.extend(skipped.iter().map(|(reason, labels)| format!("skipped {}: {reason}", some_of(labels))));
        self.notes
            .extend(uncounted.iter().map(|(what, count)| format!("left out {} {what}", counted(*count, "record"))));
    }
}
