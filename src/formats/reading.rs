//! What a reader writes to.

use std::collections::BTreeMap;
use std::path::Path;

use super::{Format, StoredDoubt};
use crate::model::{
    Code, Count, Diagnostic, FaultScope, FileCoverage, Ratio, SourcePath, TestId, TestResult, Warnings,
};
use crate::support::files::FileDate;
use crate::support::limits;
use crate::support::text::{Grouped, shorten};

/// Takes the data of all reports, from many threads.
pub trait Sink: Sync {
    /// Joins a relative path to the one of `folders` that has it. Also says whether several have.
    fn below(&self, folders: &[&str], path: SourcePath) -> (SourcePath, bool) {
        let joined = if let [only] = folders { SourcePath::below(only, path.as_str()) } else { None };
        (joined.unwrap_or(path), false)
    }
    /// Whether the file may count. A reader can save itself the work on one that does not.
    fn wants(&self, path: &SourcePath) -> bool;
    /// Whether gcc's branches should also be matched to the conditions in the source.
    fn wants_names(&self) -> bool {
        true
    }
    /// Data that adds up with other data for the same file. It may be unsorted, and have repeats.
    fn measurement(&self, origin: &Origin<'_>, path: SourcePath, data: &mut FileCoverage, test: Option<TestId>);
    /// The version of the source that a report measured.
    fn version(&self, _: &Origin<'_>, _: &SourcePath, _version: &str) {}
    fn page(&self, origin: &Origin<'_>, page: Page);
    /// The test of this name, or `None` if tests are not tracked. A name that is a report's label comes with the
    /// folder that it starts in.
    fn test(&self, _name: &str, _label_start: Option<&str>) -> Option<TestId> {
        None
    }
}

/// Where a report is, and what it is called.
#[derive(Clone, Copy, Default)]
pub struct Origin<'a> {
    /// Its name in messages.
    pub label: &'a str,
    /// The folder that the label starts in.
    pub label_start: &'a str,
    /// Its path below its input folder.
    pub own_path: &'a str,
    /// The folder that holds it; `None` for standard input.
    pub folder: Option<&'a Path>,
    /// Whether it stands for a test, if it names none.
    pub is_test: bool,
    /// Only set for a report. A compiler's own files are checked for staleness before they reach the merge.
    pub date: Option<FileDate>,
}

/// One genhtml page. Its counts are already merged, so they are not added to others.
#[derive(Clone, Debug)]
pub struct Page {
    pub path: SourcePath,
    pub data: FileCoverage,
    pub source: Option<String>,
    pub report: String,
}

/// Why a report cannot be used, or not to its end.
#[derive(Debug)]
pub struct Unreadable {
    pub line: Option<u64>,
    pub message: String,
}

impl Unreadable {
    pub fn new(line: Option<u64>, message: impl Into<String>) -> Self {
        Self { line, message: message.into() }
    }
}

/// What reading a report showed about the report itself.
#[derive(Debug, Default)]
pub struct Findings {
    pub warnings: Warnings,
    /// Sections or pages that held data.
    pub sections: u64,
    pub date: Option<String>,
    /// The line total of each file that a page describes.
    pub page_lines: Vec<(SourcePath, u64)>,
    /// The line total that the top index of a genhtml site states.
    pub index_lines: Option<u64>,
    /// Records that the report's own tool does not count, by their description.
    pub uncounted: BTreeMap<&'static str, u64>,
    /// The base files beside the report, which hold the code that it did not run.
    pub bases: Vec<String>,
    /// The commit that each of its exports names, if any.
    pub commits: Vec<Option<String>>,
    /// The doubts that an export brought along.
    pub stored: Vec<Diagnostic>,
    /// How the tests of an export ended.
    pub tests: Vec<TestResult>,
}

impl Findings {
    /// Joins the findings of another part of the same report.
    pub fn join(&mut self, part: Self) {
        self.warnings.join(part.warnings);
        self.sections += part.sections;
        self.date = self.date.take().max(part.date);
        self.page_lines.extend(part.page_lines);
        self.stored.extend(part.stored);
        for (what, count) in part.uncounted {
            *self.uncounted.entry(what).or_default() += count;
        }
    }
}

/// One report on its way into a [`Sink`].
pub struct Reading<'a> {
    sink: &'a dyn Sink,
    origin: Origin<'a>,
    implied_records: usize,
    pub format: Option<Format>,
    pub findings: Findings,
}

impl<'a> Reading<'a> {
    pub fn new(sink: &'a dyn Sink, origin: Origin<'a>) -> Self {
        Self { sink, origin, implied_records: 0, format: None, findings: Findings::default() }
    }

    pub fn wants(&self, path: &SourcePath) -> bool {
        self.sink.wants(path)
    }

    pub fn wants_names(&self) -> bool {
        self.sink.wants_names()
    }

    /// Whether the file `base` is beside this report; warns if not. The report has only what ran, so without its base
    /// it would overstate coverage.
    pub fn takes_base(&mut self, base: &str) -> bool {
        let is_name = !base.contains(['/', '\\']);
        let is_there = is_name && self.origin.folder.is_some_and(|folder| folder.join(base).is_file());
        if is_there {
            self.findings.bases.push(base.into());
        } else {
            self.warn(Code::StaleCounters, None, || {
                let base = shorten(base, 60);
                format!("this report is not counted: the code has changed since, or {base} is not beside it; run its test again, or delete it")
            });
        }
        is_there
    }

    /// A reading of another part of the same report, for another thread.
    pub fn part(&self) -> Self {
        Self::new(self.sink, self.origin)
    }

    pub fn warn(&mut self, code: Code, line: Option<u64>, message: impl FnOnce() -> String) {
        self.findings.warnings.add(code, line, FaultScope::Run, message);
    }

    /// Warns of a fault that can only have changed the figures of one source file.
    pub fn warn_about(&mut self, path: &SourcePath, code: Code, line: Option<u64>, message: impl FnOnce() -> String) {
        self.findings.warnings.add(code, line, FaultScope::file(path), message);
    }

    /// Warns that a page's header differs from its rows. The file is only in doubt if the rows show fewer misses.
    pub fn header_differs(
        &mut self,
        path: &SourcePath,
        stated: Ratio,
        listed: Ratio,
        line: Option<u64>,
        message: String,
    ) {
        let touched = (stated.missed() > listed.missed()).then(|| path.clone());
        self.findings.warnings.add(
            Code::HeaderMismatch,
            line,
            FaultScope::Files(touched.into_iter().collect()),
            || message,
        );
    }

    /// Takes over a doubt of the run that an export was made from.
    pub fn inherit(&mut self, StoredDoubt { code, path, message }: StoredDoubt) {
        // A code from a later covsite may be unknown here, but must still count as a doubt.
        let code = code.parse().unwrap_or(Code::DamagedReport);
        let scope =
            path.and_then(|path| SourcePath::new(&path)).map_or(FaultScope::Run, |path| FaultScope::file(&path));
        let warning = Diagnostic::new(code, self.origin.label, None, message).within(scope);
        self.findings.stored.push(Diagnostic { is_stored: true, ..warning });
    }

    /// Warns of text that lies outside the report's sections, JSON or XML.
    pub fn stray_text(&mut self, text: &str, line: impl FnOnce() -> u64) {
        let code = match text {
            _ if text.contains('\0') => Code::DamagedReport,
            // llvm-cov prints this when it leaves out functions whose counters are stale.
            _ if text.contains("functions have mismatched data") => Code::StaleCounters,
            _ => Code::StrayText,
        };
        let line = (!self.findings.warnings.has(code)).then(line);
        self.warn(code, line, || format!("`{}` is no part of the report, and is skipped; if it is the tool's warning, heed it, and keep standard error out of the file", shorten(text.trim(), 80)));
    }

    pub fn leave_uncounted(&mut self, what: &'static str, count: usize) {
        if count > 0 {
            *self.findings.uncounted.entry(what).or_default() += count as u64;
        }
    }

    /// Counts records that a few bytes expand to, and fails past a limit, so that a small file cannot fill the memory.
    pub fn imply(&mut self, records: usize, report_bytes: usize) -> Result<(), Unreadable> {
        self.implied_records = self.implied_records.saturating_add(records);
        if self.implied_records <= limits::IMPLIED_RECORDS + report_bytes {
            return Ok(());
        }
        let limit = Grouped(limits::IMPLIED_RECORDS as u64);
        Err(Unreadable::new(None, format!("its ranges pass the limit of {limit} implied records; make it again")))
    }

    /// The test of this name; a report that names none is its own test.
    pub fn test(&self, name: Option<&str>) -> Option<TestId> {
        match name {
            Some(name) => self.sink.test(name, None),
            None if self.origin.is_test => {
                self.test_of_report(without_extension(self.origin.label), self.origin.label_start)
            }
            None => None,
        }
    }

    pub fn test_of_report(&self, name: &str, label_start: &str) -> Option<TestId> {
        self.sink.test(name, Some(label_start))
    }

    /// The source file that a page with no header is about.
    pub fn headerless_name(&self) -> &'a str {
        let path = self.origin.own_path.trim_end_matches(".gz");
        let table = [".func", ".func-sort-c", ".func-c"];
        let stem = without_extension(path);
        table.iter().find_map(|suffix| stem.strip_suffix(suffix)).unwrap_or(stem)
    }

    pub fn path(&mut self, folder: &str, recorded: &str, line: Option<u64>) -> Option<SourcePath> {
        self.path_in_any(&[folder], recorded, line)
    }

    /// Resolves a recorded path, which may be relative to any of `folders`. Warns and returns `None` if it is unusable.
    pub fn path_in_any(&mut self, folders: &[&str], recorded: &str, line: Option<u64>) -> Option<SourcePath> {
        let within_limit =
            folders.iter().map(|folder| folder.len()).max().unwrap_or(0) + recorded.len() <= limits::PATH_BYTES;
        let Some(path) = within_limit.then(|| SourcePath::new(recorded)).flatten() else {
            self.warn(Code::InvalidPath, line, || {
                let (path, limit) = (shorten(recorded, 60), limits::PATH_BYTES);
                format!("the path `{path}` is empty or past the limit of {limit} bytes; its data is left out")
            });
            return None;
        };
        if path.is_absolute() || folders.iter().all(|folder| folder.trim().is_empty()) {
            return Some(path);
        }
        let (path, is_ambiguous) = self.sink.below(folders, path);
        if is_ambiguous {
            self.warn_about(&path, Code::AmbiguousPath, line, || {
                format!("several <source> folders have {recorded}, and all its data goes to {path}; make the report with one source folder")
            });
        }
        Some(path)
    }

    /// A count as tools write it: an integer, or a number in exponent form.
    pub fn count(&mut self, text: &str, line: Option<u64>) -> Count {
        if let Ok(exact) = text.parse::<u64>() {
            return self.plausible(exact, line);
        }
        let numeric = text.bytes().any(|byte| byte.is_ascii_digit());
        match text.parse::<f64>() {
            Ok(number) if numeric && number >= 0.0 => return self.plausible(number.ceil() as u64, line),
            Ok(_) if numeric => self.warn(Code::NegativeCount, line, || {
                let text = shorten(text, 30);
                format!("the count {text} is taken as 0; in threaded code, compile with -fprofile-update=atomic")
            }),
            _ => self.warn(Code::InvalidCount, line, || {
                format!("the count `{}` is not a number and is taken as 0; make the report again", shorten(text, 30))
            }),
        }
        Count(0)
    }

    pub fn signed_count(&mut self, count: i64) -> Count {
        match u64::try_from(count) {
            Ok(count) => self.plausible(count, None),
            Err(_) => self.count(&count.to_string(), None),
        }
    }

    /// Takes a count near 2^63 or above as 0, with a warning: it is a negative count that wrapped.
    pub fn plausible(&mut self, count: u64, line: Option<u64>) -> Count {
        if count < i64::MAX as u64 {
            return Count(count);
        }
        self.warn(Code::SuspiciousCount, line, || {
            format!("the count {count} went below zero, and is taken as 0; in threaded code, compile with -fprofile-update=atomic")
        });
        Count(0)
    }

    /// A line number, if it is one that a file can have.
    pub fn line_number(&mut self, number: i128, line: Option<u64>) -> Option<u32> {
        let valid = u32::try_from(number).ok().filter(|&number| number > 0);
        if valid.is_none() {
            self.warn(Code::InvalidLine, line, || {
                format!("line number {number} is outside the limits of 1 to {}; the record is left out", u32::MAX)
            });
        }
        valid
    }

    pub fn version(&self, path: &SourcePath, version: &str) {
        self.sink.version(&self.origin, path, version);
    }

    /// Passes one file's records to the sink. `data` is borrowed so that a reader can reuse its buffers.
    pub fn measurement(&mut self, path: SourcePath, data: &mut FileCoverage, test: Option<TestId>) {
        if self.format == Some(Format::Native) && !self.wants_names() {
            data.forget_names();
        }
        if data.page.is_some() {
            return self.page(path, std::mem::take(data), None);
        }
        if !data.is_empty() || !data.vectors.is_empty() || !data.instances.is_empty() {
            self.findings.sections += 1;
            self.sink.measurement(&self.origin, path, data, test);
        }
    }

    pub fn page(&mut self, path: SourcePath, mut data: FileCoverage, source: Option<String>) {
        data.normalise();
        let date = data.page.get_or_insert_default().date.clone();
        self.findings.date = self.findings.date.take().max(date);
        self.findings.sections += 1;
        self.findings.page_lines.push((path.clone(), data.totals().lines.total));
        self.sink.page(&self.origin, Page { path, data, source, report: self.origin.label.into() });
    }
}

fn without_extension(path: &str) -> &str {
    let path = path.trim_end_matches(".gz");
    match path.rsplit_once('.') {
        Some((stem, extension)) if !extension.contains('/') && !stem.is_empty() && !stem.ends_with('/') => stem,
        _ => path,
    }
}
