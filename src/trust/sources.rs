//! Checks a file's merged records against the source that is there.

use super::edits::Edits;
use super::fit::{self, SourceLines};
use crate::model::{Code, Diagnostic, FaultScope, FileCoverage, SourceHash, SourcePath};
use crate::source::{self, Located, Source};
use crate::support::files::{FileDate, is_in_build_folder};

const REMEDY: &str = "build and measure again, or check out the commit that was measured";

/// The hash of an up-to-date source, so that a later reader can tell whether it has changed. Generated files differ
/// from one build to the next, and get none.
pub fn hash_to_store(source: &Source) -> Option<SourceHash> {
    let Source::Disk(Located { file, is_stale: false, .. }) = source else { return None };
    (!is_in_build_folder(file)).then(|| Some(fit::hash(&source::read_bytes(file).ok()?)))?
}

/// A source file, and what the reports say of it.
pub struct Measured<'a> {
    pub name: &'a str,
    pub path: &'a SourcePath,
    pub data: &'a FileCoverage,
    /// The date of its oldest report. Notes and programs are instead checked one by one, before the merge.
    pub date: Option<FileDate>,
}

impl Measured<'_> {
    /// A warning if the reports measured different texts.
    pub fn mixed_versions(&self) -> Option<Diagnostic> {
        let message =
            "its reports measured different versions of it, whose lines may not match; measure all at one commit";
        (self.data.source_hashes.len() > 1).then(|| self.warning(Code::VersionMismatch, None, message.into()))
    }

    /// A warning if `text`, the content of `located`, is not what was measured.
    pub fn stale_source(&self, located: &Located, text: &str, edits: &Edits) -> Option<Diagnostic> {
        let (line, cause) = self.change(located, text, edits)?;
        Some(self.warning(Code::StaleSource, line, format!("{cause}; {REMEDY}")))
    }

    fn change(&self, located: &Located, text: &str, edits: &Edits) -> Option<(Option<u32>, String)> {
        let FileCoverage { checksums, source_hashes, .. } = self.data;
        let changed = || (None, "this source has changed since it was measured".into());
        if !source_hashes.is_empty() || !checksums.is_empty() {
            let bytes = source::read_bytes(&located.file).ok()?;
            if let Some(line) = fit::first_changed_line(&bytes, checksums) {
                return Some((Some(line), "this line is not what the report's checksum says was measured".into()));
            }
            if !source_hashes.is_empty() && !source_hashes.contains(&fit::hash(&bytes)) {
                return Some(changed());
            }
        }
        if let Some(how) = SourceLines::new(text).misfit(self.data) {
            return Some((None, format!("this source no longer fits its report: {how}")));
        }
        // Only fall back on dates when no report has a hash of the source.
        let (date, saved) = (self.date.filter(|_| source_hashes.is_empty())?, FileDate::of(&located.file)?.time);
        let fits = |earlier: &[u8]| SourceLines::new(&String::from_utf8_lossy(earlier)).misfit(self.data).is_none();
        edits.has_changed(&located.file, saved, date, fits).then(changed)
    }

    fn warning(&self, code: Code, line: Option<u32>, message: String) -> Diagnostic {
        Diagnostic::new(code, self.name, line.map(Into::into), message).within(FaultScope::file(self.path))
    }
}
