//! What covsite has to say about a report.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use crate::support::sort::TinySort;
use crate::support::text::Grouped;

/// The kinds of fault. Scripts match on the slugs, so they never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Code {
    Unreadable,
    EmptyReport,
    DamagedReport,
    StrayText,
    NeedsConversion,
    UnreadFormat,
    UnknownRecord,
    MalformedRecord,
    OutsideSection,
    UnterminatedSection,
    NegativeCount,
    InvalidCount,
    SuspiciousCount,
    RoundedCount,
    InvalidLine,
    InvalidPath,
    AmbiguousPath,
    VersionMismatch,
    UnreadRow,
    DuplicateFunction,
    HeaderMismatch,
    MissingPages,
    StaleCounters,
    UnmatchedCounters,
    StaleSource,
    UnreadSource,
    StaleDiff,
    UnrelatedBaseline,
    MisalignedBaseline,
    LargeSite,
    LargeExport,
}

impl Code {
    pub fn slug(self) -> &'static str {
        match self {
            Self::Unreadable => "unreadable",
            Self::EmptyReport => "empty-report",
            Self::NeedsConversion => "needs-conversion",
            Self::UnknownRecord => "unknown-record",
            Self::MalformedRecord => "malformed-record",
            Self::OutsideSection => "outside-section",
            Self::UnterminatedSection => "unterminated-section",
            Self::NegativeCount => "negative-count",
            Self::InvalidCount => "invalid-count",
            Self::SuspiciousCount => "suspicious-count",
            Self::RoundedCount => "rounded-count",
            Self::InvalidLine => "invalid-line",
            Self::InvalidPath => "invalid-path",
            Self::VersionMismatch => "version-mismatch",
            Self::UnreadRow => "unread-row",
            Self::DuplicateFunction => "duplicate-function",
            Self::HeaderMismatch => "header-mismatch",
            Self::MissingPages => "missing-pages",
            Self::StaleCounters => "stale-counters",
            Self::UnmatchedCounters => "unmatched-counters",
            Self::StaleSource => "stale-source",
            Self::UnreadSource => "unread-source",
            Self::DamagedReport => "damaged-report",
            Self::StrayText => "stray-text",
            Self::UnreadFormat => "unread-format",
            Self::AmbiguousPath => "ambiguous-path",
            Self::StaleDiff => "stale-diff",
            Self::MisalignedBaseline => "misaligned-baseline",
            Self::UnrelatedBaseline => "unrelated-baseline",
            Self::LargeSite => "large-site",
            Self::LargeExport => "large-export",
        }
    }
}

/// A fault in one report.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// A stable name for the kind of fault, such as `negative-count`.
    pub code: &'static str,
    /// The report's path below the inputs' folder.
    pub report: String,
    /// The first line with this fault, if it has a place.
    pub line: Option<u64>,
    /// What is wrong, and what covsite did about it.
    pub message: String,
    /// How often the report has this fault.
    pub count: u64,
}

impl Diagnostic {
    pub(crate) fn new(code: Code, report: &str, line: Option<u64>, message: String) -> Self {
        Self { code: code.slug(), report: report.into(), line, message, count: 1 }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.report)?;
        if let Some(line) = self.line {
            write!(out, ":{line}")?;
        }
        write!(out, ": {}", self.message)?;
        if self.count > 1 {
            write!(out, " ({} times in this report)", Grouped(self.count))?;
        }
        write!(out, " [{}]", self.code)
    }
}

/// One report's faults. Only the first of each kind is kept, so a bad file costs no memory.
#[derive(Debug, Default)]
pub struct Warnings(BTreeMap<Code, Diagnostic>);

impl Warnings {
    pub fn add(&mut self, code: Code, line: Option<u64>, message: impl FnOnce() -> String) {
        let first = || Diagnostic::new(code, "", line, message());
        self.0.entry(code).and_modify(|known| known.count += 1).or_insert_with(first);
    }

    pub fn has(&self, code: Code) -> bool {
        self.0.contains_key(&code)
    }

    /// Joins the faults found in another part of the same report, in any order.
    pub fn join(&mut self, other: Self) {
        for (code, mut warning) in other.0 {
            if let Some(known) = self.0.remove(&code) {
                let count = known.count + warning.count;
                warning = std::cmp::min_by_key(known, warning, |w| (w.line, w.message.clone()));
                warning.count = count;
            }
            self.0.insert(code, warning);
        }
    }

    pub fn into_diagnostics(self, report: &str) -> Vec<Diagnostic> {
        let mut all: Vec<_> = self.0.into_values().map(|w| Diagnostic { report: report.into(), ..w }).collect();
        all.tiny_sort_by_key(|warning| warning.line);
        all
    }
}
