//! The faults that may hide a gap, and the figures that each one touches.

use foldhash::HashSet;
use serde::Serialize;

use crate::formats::StoredDoubt;
use crate::model::{Code, Diagnostic, FaultScope, SourcePath};
use crate::support::text::counted;

/// What a fault does to the figures.
#[derive(PartialEq)]
enum Effect {
    /// Some data was not counted, and it may hold uncovered code.
    Missing,
    /// Hits may have landed on other code than the one that ran.
    Misplaced,
    /// The fault cannot make any figure higher.
    Harmless,
}

fn effect(code: Code) -> Effect {
    match code {
        Code::Unreadable
        | Code::NeedsConversion
        | Code::UnreadFormat
        | Code::EmptyReport
        | Code::DamagedReport
        | Code::UnterminatedSection
        | Code::MissingPages
        | Code::HeaderMismatch
        | Code::StaleCounters
        | Code::UnmatchedCounters
        | Code::IncompleteRun
        | Code::UnknownRecord
        | Code::MalformedRecord
        | Code::OutsideSection
        | Code::InvalidCount
        | Code::InvalidLine
        | Code::InvalidPath
        | Code::UnreadRow
        | Code::PatchWithoutSource
        | Code::IncompleteDiff => Effect::Missing,
        Code::DuplicateFunction
        | Code::AmbiguousPath
        | Code::VersionMismatch
        | Code::StaleSource
        | Code::StaleDiff
        | Code::UnrelatedBaseline
        | Code::MisalignedBaseline => Effect::Misplaced,
        // Threads leave negative counts in ordinary runs, and those count as no hit.
        Code::NegativeCount
        | Code::SuspiciousCount
        | Code::StrayText
        | Code::RoundedCount
        | Code::UnreadSource
        | Code::LargeSite
        | Code::LargeExport => Effect::Harmless,
    }
}

/// Whether the report that has this fault holds more than was read from it.
pub fn is_unread_data(fault: &Diagnostic) -> bool {
    !fault.is_stored && effect(fault.kind) == Effect::Missing
}

/// Something that keeps a gate from passing, because the true figure may be worse.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Doubt {
    /// The code of its warning, such as `stale-source`.
    pub code: &'static str,
    /// The source file whose figures it touches, or `None` if it is not about one file.
    pub path: Option<String>,
    /// What is wrong and where, and the remedy.
    pub message: String,
    /// The figures that it touches. It names at most one file.
    #[serde(skip)]
    scope: FaultScope,
}

impl Doubt {
    /// The file as the reports record it.
    fn file(&self) -> Option<&SourcePath> {
        match &self.scope {
            FaultScope::Files(files) => files.first(),
            FaultScope::Diff(file) => file.as_ref(),
            FaultScope::Run | FaultScope::UnmeasuredTests | FaultScope::Baseline => None,
        }
    }

    fn touches(&self, reliance: &Reliance<'_>) -> bool {
        let is_in_files = self.file().zip(reliance.files.as_ref()).is_none_or(|(file, files)| files.contains(file));
        match self.scope {
            FaultScope::Run | FaultScope::UnmeasuredTests | FaultScope::Files(_) => is_in_files,
            FaultScope::Diff(_) => reliance.on_diff && is_in_files,
            FaultScope::Baseline => reliance.on_baseline,
        }
    }
}

/// What a figure is made from. By default, that is the data of all files.
#[derive(Default)]
pub struct Reliance<'a> {
    /// The only files that the figure uses, or `None` for all.
    pub files: Option<HashSet<&'a SourcePath>>,
    pub on_diff: bool,
    pub on_baseline: bool,
}

/// The doubts of a run, sorted and without repeats, so that those of several exports merge as a union.
#[derive(Default)]
pub struct Doubts(Vec<Doubt>);

impl Doubts {
    /// `name_of` gives the path to tell a user for a recorded one.
    pub fn new<'d>(faults: impl Iterator<Item = &'d Diagnostic>, name_of: impl Fn(&SourcePath) -> String) -> Self {
        let mut doubts = Vec::new();
        for fault in faults.filter(|fault| effect(fault.kind) != Effect::Harmless) {
            let message = match fault.line {
                _ if fault.is_stored => fault.message.clone(),
                Some(line) => format!("{}:{line}: {}", fault.report, fault.message),
                None => format!("{}: {}", fault.report, fault.message),
            };
            let scopes = match &fault.scope {
                FaultScope::Files(files) => files.iter().map(FaultScope::file).collect(),
                other => vec![other.clone()],
            };
            for scope in scopes {
                let doubt = Doubt { code: fault.code, path: None, message: message.clone(), scope };
                doubts.push(Doubt { path: doubt.file().map(&name_of), ..doubt });
            }
        }
        doubts.sort();
        doubts.dedup();
        Self(doubts)
    }

    pub fn all(&self) -> &[Doubt] {
        &self.0
    }

    pub fn touching<'d>(&'d self, reliance: &Reliance<'_>) -> impl Iterator<Item = &'d Doubt> {
        self.0.iter().filter(|doubt| doubt.touches(reliance))
    }

    /// The doubts that an export carries: those about the data itself, and not about a diff or a baseline.
    pub fn to_store(&self) -> Vec<StoredDoubt> {
        let stored = |doubt: &Doubt| StoredDoubt {
            code: doubt.code.into(),
            path: doubt.file().map(SourcePath::to_string),
            message: doubt.message.clone(),
        };
        self.touching(&Reliance::default()).map(stored).collect()
    }

    /// Why the reports cannot be trusted to select tests, or `None` if they can.
    pub fn objection_to_selection(&self) -> Option<String> {
        let others = self.0.iter().filter(|doubt| doubt.scope != FaultScope::UnmeasuredTests);
        Self(others.cloned().collect()).objection("what each one runs", &Reliance::default())
    }

    /// A sentence with the first doubt about `subject`, or `None` if it can be trusted.
    pub fn objection(&self, subject: &str, reliance: &Reliance<'_>) -> Option<String> {
        let mut touching = self.touching(reliance);
        let first = touching.next()?;
        let more = match touching.filter(|other| other.message != first.message).count() {
            0 => String::new(),
            count => format!(" (and {})", counted(count, "more doubt")),
        };
        Some(cannot_be_judged(subject, &format!("{}{more}", first.message)))
    }
}

/// The wording that all outputs share for a figure in doubt.
pub fn cannot_be_judged(subject: &str, cause: &str) -> String {
    format!("{subject} cannot be judged: {cause}")
}
