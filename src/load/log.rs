//! What there is to say about the inputs, besides their data.

use std::collections::BTreeMap;

use super::outcome::{Outcome, Report};
use crate::model::Diagnostic;
use crate::support::text::{counted, some_of};

#[derive(Default)]
pub struct Log {
    pub reports: Vec<Report>,
    pub removals: Vec<Removal>,
    pub notes: Vec<String>,
    pub warnings: Vec<Diagnostic>,
    pub errors: Vec<Diagnostic>,
}

/// What one filter took out.
pub struct Removal {
    pub filter: String,
    /// In words: `3 files, 120 lines`.
    pub amount: String,
}

impl Log {
    pub fn record(&mut self, outcomes: Vec<Outcome>) {
        let mut skipped: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        let mut uncounted: BTreeMap<&str, u64> = BTreeMap::new();
        for outcome in outcomes {
            match outcome {
                Outcome::Read(report) => {
                    self.warnings.extend(report.warnings.iter().cloned());
                    report.uncounted.iter().for_each(|(what, count)| *uncounted.entry(what).or_default() += count);
                    self.reports.push(*report);
                }
                Outcome::Error(error) => self.errors.push(error),
                Outcome::Warning(warning) => self.warnings.push(warning),
                Outcome::Note(note) if !self.notes.contains(&note) => self.notes.push(note),
                Outcome::Skipped(reason, label) => skipped.entry(reason).or_default().push(label),
                Outcome::Note(_) | Outcome::Raw(_) => {}
            }
        }
        self.notes.extend(skipped.iter().map(|(reason, labels)| format!("skipped {}: {reason}", some_of(labels))));
        self.notes
            .extend(uncounted.iter().map(|(what, count)| format!("left out {} {what}", counted(*count, "record"))));
    }
}
