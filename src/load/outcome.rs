//! What came of reading the inputs, besides their data.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::stored::files::{ReportHead, State};
use crate::formats::{Findings, Format, Raw, Reading, Unreadable};
use crate::model::{Code, Diagnostic, SourcePath, TestResult};

/// A report that was read.
#[derive(Clone)]
pub struct Report {
    pub label: String,
    pub format: Format,
    pub date: Option<String>,
    pub sections: u64,
    pub warnings: Vec<Diagnostic>,
    pub page_lines: Vec<(SourcePath, u64)>,
    pub index_lines: Option<u64>,
    pub uncounted: BTreeMap<&'static str, u64>,
    /// The files beside it that it needs.
    pub bases: Vec<String>,
    /// The commit that each of its exports names, if any.
    pub commits: Vec<Option<String>>,
}

/// What a folder of `covsite run` says of one build.
#[derive(Clone)]
pub struct StoredRun {
    pub folder: PathBuf,
    pub state: State,
    pub heads: Vec<ReportHead>,
}

#[derive(Clone)]
pub enum ReadResult {
    Read(Box<Report>),
    Error(Diagnostic),
    Warning(Diagnostic),
    /// A warning about a file that may have been a report. It is dropped in a build folder, which has many such files.
    Suspicion(Diagnostic),
    Note(String),
    /// A compiler's own data, which is only read together with other files.
    Raw(Raw),
    /// A file of `covsite run`, which is only read together with others too.
    Stored,
    Run(Box<StoredRun>),
    Test(TestResult),
    /// A file that was passed over, and why.
    Skipped(&'static str, String),
}

impl ReadResult {
    pub fn unreadable(label: &str, fault: Unreadable) -> Self {
        Self::Error(Diagnostic::new(Code::Unreadable, label, fault.line, fault.message))
    }

    pub fn error(code: Code, label: &str, message: impl Into<String>) -> Self {
        Self::Error(Diagnostic::new(code, label, None, message.into()))
    }

    pub fn warning(code: Code, label: &str, message: impl Into<String>) -> Self {
        Self::Warning(Diagnostic::new(code, label, None, message.into()))
    }

    /// The report, unless it failed before giving any data, and then the fault that ended it.
    pub fn of(label: &str, reading: Reading<'_>, result: Result<(), Unreadable>) -> Vec<Self> {
        let Findings { warnings, sections, date, page_lines, index_lines, uncounted, bases, commits, stored, tests } =
            reading.findings;
        let report = reading.format.filter(|_| result.is_ok() || sections > 0).map(|format| {
            let (label, warnings) = (label.into(), [warnings.into_diagnostics(label), stored].concat());
            Report { label, format, date, sections, warnings, page_lines, index_lines, uncounted, bases, commits }
        });
        let fault = result.err().map(|fault| Self::unreadable(label, fault));
        report
            .map(|report| Self::Read(Box::new(report)))
            .into_iter()
            .chain(fault)
            .chain(tests.into_iter().map(Self::Test))
            .collect()
    }
}
