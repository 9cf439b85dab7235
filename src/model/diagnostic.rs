//! What covsite has to say about a report.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Serialize;
use strum::{EnumString, IntoStaticStr};

use super::SourcePath;
use crate::support::text::Grouped;

/// The kinds of fault. Scripts match on their names in kebab case, so those never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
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
    IncompleteRun,
    StaleSource,
    UnreadSource,
    StaleDiff,
    IncompleteDiff,
    PatchWithoutSource,
    UnrelatedBaseline,
    MisalignedBaseline,
    LargeSite,
    LargeExport,
}

/// The figures that a fault may have changed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FaultScope {
    /// Any figure.
    Run,
    /// Any figure, but only because some tests were not measured. What the others run is known.
    UnmeasuredTests,
    /// The figures of these source files.
    Files(BTreeSet<SourcePath>),
    /// The figures that come from the diff: of one file, or of all.
    Diff(Option<SourcePath>),
    /// The figures that come from the comparison with the baseline.
    Baseline,
}

impl FaultScope {
    /// Past this many files the scope becomes the whole run, which bounds the memory for a badly damaged report.
    const MOST_FILES: usize = 1000;

    pub fn file(path: &SourcePath) -> Self {
        Self::Files([path.clone()].into())
    }

    fn widen(&mut self, other: Self) {
        match (&mut *self, other) {
            (Self::Files(files), Self::Files(more)) => {
                files.extend(more);
                if files.len() > Self::MOST_FILES {
                    *self = Self::Run;
                }
            }
            _ => *self = Self::Run,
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
    #[serde(skip)]
    pub(crate) kind: Code,
    #[serde(skip)]
    pub(crate) scope: FaultScope,
    /// Whether an export brought it along. Its message then names the report that had the fault.
    #[serde(skip)]
    pub(crate) is_stored: bool,
}

impl Diagnostic {
    pub(crate) fn new(code: Code, report: &str, line: Option<u64>, message: String) -> Self {
        let report = report.into();
        Self {
            code: code.into(),
            report,
            line,
            message,
            count: 1,
            kind: code,
            scope: FaultScope::Run,
            is_stored: false,
        }
    }

    pub(crate) fn within(self, scope: FaultScope) -> Self {
        Self { scope, ..self }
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
    pub fn add(&mut self, code: Code, line: Option<u64>, scope: FaultScope, message: impl FnOnce() -> String) {
        match self.0.get_mut(&code) {
            Some(known) => {
                known.count += 1;
                known.scope.widen(scope);
            }
            None => drop(self.0.insert(code, Diagnostic::new(code, "", line, message()).within(scope))),
        }
    }

    pub fn has(&self, code: Code) -> bool {
        self.0.contains_key(&code)
    }

    /// Joins the faults found in another part of the same report, in any order.
    pub fn join(&mut self, other: Self) {
        for (code, mut warning) in other.0 {
            if let Some(known) = self.0.remove(&code) {
                let (count, mut scope) = (known.count + warning.count, known.scope.clone());
                scope.widen(warning.scope.clone());
                warning = std::cmp::min_by_key(known, warning, |w| (w.line, w.message.clone()));
                (warning.count, warning.scope) = (count, scope);
            }
            self.0.insert(code, warning);
        }
    }

    pub fn into_diagnostics(self, report: &str) -> Vec<Diagnostic> {
        let mut all: Vec<_> = self.0.into_values().map(|w| Diagnostic { report: report.into(), ..w }).collect();
        all.sort_by_key(|warning| warning.line);
        all
    }
}
