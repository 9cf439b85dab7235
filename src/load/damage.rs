//! Judges a file in an input folder that no reader took. A step that fails leaves its report empty, cut or zeroed.

use serde::de::IgnoredAny;

use super::outcome::ReadResult;
use crate::formats::first_element;
use crate::model::{Code, Diagnostic};

pub const EMPTY: &str = "the file is empty; did the step that writes it fail?";

/// Text that identifies a report even after its start is lost.
const REPORT_MARKS: [&str; 6] = [
    "\nend_of_record",
    "\"unexecuted_block\":",
    "\"gcovr/",
    "\"segments\":[[",
    "llvm.coverage.json.export",
    " line-rate=\"",
];

/// How much a file's name says that it is a report.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Name {
    Other,
    /// A name that many other programs use too, such as `*.json`.
    Possible,
    Usual,
}

impl Name {
    pub fn of(label: &str) -> Self {
        let name = label.rsplit('/').next().unwrap_or_default().to_lowercase();
        // Parts and copies get a number: `unit.info.1`.
        let name = name.trim_end_matches(".gz").trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches('.');
        let ends = |ends: &[&str]| ends.iter().any(|end| name.ends_with(end));
        if ends(&[".info", ".lcov", ".func.txt", ".gcov", ".gcov.json", "coverage.dat"]) {
            Self::Usual
        } else if ends(&[".json", ".xml", ".dat", ".cov", ".cobertura"])
            || name.contains("cov") && ends(&[".txt", ".out"])
        {
            Self::Possible
        } else {
            Self::Other
        }
    }
}

/// Returns a warning if the file looks like a damaged report. `text` is its start or, if it `is_whole`, all of it.
pub fn judge(label: &str, text: &str, is_whole: bool) -> Option<ReadResult> {
    let name = Some(Name::of(label)).filter(|name| *name != Name::Other)?;
    let start = text.trim_start();
    let is_cut_json = || {
        start.starts_with('{')
            && serde_json::from_str::<IgnoredAny>(start.trim_end_matches('\0')).is_err_and(|error| error.is_eof())
    };
    let is_cut_xml = || start.starts_with('<') && first_element(start).is_none();
    let is_manual = text.contains("produced by makeinfo") || text.contains("\u{1f}\nFile: ");
    // Binary data may well start with a few zeros.
    let is_zeroed = text.bytes().take(512).all(|byte| byte == 0) || name == Name::Usual && text.starts_with('\0');
    let (code, message) = if is_whole && start.is_empty() {
        (Code::EmptyReport, EMPTY)
    } else if is_zeroed {
        (
            Code::DamagedReport,
            "the file starts with zeros, as after a crash or on a full disk; make it again, or delete it",
        )
    } else if is_whole && (is_cut_json() || is_cut_xml()) {
        (Code::DamagedReport, "the file is cut short, and may have been a report; make it again, or delete it")
    } else if name == Name::Usual && !is_manual || REPORT_MARKS.iter().any(|mark| text.contains(mark)) {
        (
            Code::DamagedReport,
            "the file is named like a report, but holds none that covsite reads; make it again, or move it",
        )
    } else {
        return None;
    };
    let warning = Diagnostic::new(code, label, None, message.into());
    Some(if name == Name::Usual { ReadResult::Warning(warning) } else { ReadResult::Suspicion(warning) })
}
