//! How far a change reaches. Any doubt widens it.
//!
//! This one rule says which tests `--affected-since` names, and which stored reports no longer count.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use foldhash::HashMap;

use super::fingerprint::{CodeLines, Edit, Fingerprint};
use crate::model::{MovedLines, SourcePath};
use crate::settings::keys;
use crate::source::lexer;
use crate::support::text::some_of;

const DOCUMENT_EXTENSIONS: [&str; 4] = ["md", "markdown", "rst", "adoc"];
const DOCUMENT_NAMES: [&str; 6] = ["license", "copying", "changelog", "changes", "news", "authors"];
/// No test reads these, wherever they are.
const NEVER_INPUTS: [&str; 9] = [
    "readme",
    ".gitignore",
    ".mailmap",
    ".clang-format",
    ".clang-tidy",
    ".editorconfig",
    ".gitlab-ci.yml",
    keys::FILE_NAME,
    keys::HIDDEN_FILE_NAME,
];
const SCRIPT_EXTENSIONS: [&str; 6] = ["sh", "bash", "py", "pl", "ps1", "bat"];
const LITTER_EXTENSIONS: [&str; 19] = [
    "a", "so", "d", "exe", "lo", "la", "log", "trs", "out", "tmp", "bak", "orig", "rej", "swp", "pyc", "o", "gcno",
    "gcda", "profraw",
];
const BUILD_EXTENSIONS: [&str; 9] = ["cmake", "mk", "am", "ac", "bazel", "bzl", "gn", "gni", "vcxproj"];
const BUILD_NAMES: [&str; 9] = [
    "cmakelists.txt",
    "cmakepresets.json",
    "makefile",
    "gnumakefile",
    "meson.build",
    "meson.options",
    "meson_options.txt",
    "build",
    "cargo.toml",
];
const WHOLE_FILE: RangeInclusive<u32> = 0..=u32::MAX;

/// One file of a project, before and after. `None` is a file that is not there.
pub struct Change {
    pub path: String,
    pub old: Option<Fingerprint>,
    pub new: Option<Fingerprint>,
    /// Whether git tracks neither version.
    pub is_untracked: bool,
}

/// A function of the old file, as the reports place it.
pub struct FunctionLines {
    pub lines: RangeInclusive<u32>,
    /// Whether it only ends at its last instrumented line.
    pub is_estimated: bool,
}

/// Why a change reaches further than the functions that it edits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spillover {
    BuildFile,
    Unmeasured,
    Shared,
    Private,
    New,
}

/// What a change does to one measured file.
pub struct FileImpact {
    /// A test that ran any of these old lines is affected. They are sorted, and do not overlap.
    pub touched: Vec<RangeInclusive<u32>>,
    pub moved: MovedLines,
    /// The hash of the new text, if all of its code is the old code in the old columns.
    pub only_moved_to: Option<u64>,
}

#[derive(Default)]
pub struct Impact {
    /// By the numbers that the caller gave its files.
    pub files: HashMap<usize, FileImpact>,
    spillovers: BTreeMap<Spillover, Vec<String>>,
    /// The files whose change is more than comments or documents.
    edited: Vec<String>,
}

impl FileImpact {
    pub fn touches(&self, line: u32) -> bool {
        let at = self.touched.partition_point(|lines| *lines.end() < line);
        self.touched.get(at).is_some_and(|lines| lines.contains(&line))
    }
}

impl Impact {
    /// For the change at a place in the list, `measured` gives the number and the functions of its file, if the reports
    /// have it.
    pub fn of(changes: &[Change], measured: impl Fn(usize) -> Option<(usize, Vec<FunctionLines>)>) -> Self {
        let mut impact = Self::default();
        for (at, change) in changes.iter().enumerate() {
            let spillover = match measured(at).filter(|_| change.old.is_some()) {
                Some((file, functions)) => {
                    let (in_file, spillover) = in_measured(change, &functions);
                    impact.edited.extend((!in_file.touched.is_empty()).then(|| change.path.clone()));
                    impact.files.insert(file, in_file);
                    spillover
                }
                None => in_unmeasured(change),
            };
            spillover.into_iter().for_each(|spillover| impact.add(spillover, &change.path));
        }
        impact
    }

    pub fn add(&mut self, spillover: Spillover, path: &str) {
        self.spillovers.entry(spillover).or_default().push(path.into());
        if spillover != Spillover::New && self.edited.last().is_none_or(|last| last != path) {
            self.edited.push(path.into());
        }
    }

    /// For a caller that can tell by other means what a change to the files that the build reads did. Returns whether
    /// there was one. A file that only looks like those, such as a script for `cmake -P`, may be a test's.
    pub fn take_build_change(&mut self, is_read_by_build: impl Fn(&str) -> bool) -> bool {
        let files = self.spillovers.remove(&Spillover::BuildFile).unwrap_or_default();
        let (read, others): (Vec<_>, Vec<_>) = files.into_iter().partition(|path| is_read_by_build(path));
        others.iter().for_each(|path| self.add(Spillover::Unmeasured, path));
        !read.is_empty()
    }

    pub fn reaches_all_tests(&self) -> bool {
        self.spillovers.keys().any(|spillover| *spillover <= Spillover::Shared)
    }

    /// Whether any code was edited. Such an edit may affect a test without coverage, since nothing says what it runs.
    pub fn has_source_edits(&self) -> bool {
        self.reaches_all_tests() || self.files.values().any(|file| !file.touched.is_empty())
    }

    pub fn edited_files(&self) -> &[String] {
        &self.edited
    }

    /// Why there are more tests than those that ran a changed function, or may be too few.
    pub fn reasons(&self) -> Vec<String> {
        let new = self.spillovers.get(&Spillover::New);
        let of_new = new.map(|files| format!("the reports know nothing of the new {}", some_of(files)));
        self.reasons_for_more().into_iter().chain(of_new).collect()
    }

    /// Why more tests are affected than those that ran a changed function.
    pub fn reasons_for_more(&self) -> Vec<String> {
        let explain = |(spillover, files): (&Spillover, &Vec<String>)| {
            let (all, files) = ("all tests are affected, because", some_of(files));
            Some(match spillover {
                Spillover::BuildFile => format!("{all} the build changed: {files}"),
                Spillover::Unmeasured => format!("{all} no report says which depend on {files}"),
                Spillover::Shared => {
                    format!("{all} a macro, type or value that other files may use changed in {files}")
                }
                Spillover::Private if self.reaches_all_tests() => return None,
                Spillover::Private => {
                    format!(
                        "every test that runs any of {files} is affected, because of a change outside its functions"
                    )
                }
                Spillover::New => return None,
            })
        };
        self.spillovers.iter().filter_map(explain).collect()
    }
}

fn is_one_of(name: &str, names: &[&str], extensions: &[&str]) -> bool {
    let name = name.to_ascii_lowercase();
    names.contains(&name.as_str()) || name.rsplit_once('.').is_some_and(|(_, ending)| extensions.contains(&ending))
}

pub fn is_build_file(name: &str) -> bool {
    is_one_of(name, &BUILD_NAMES, &BUILD_EXTENSIONS)
}

impl Change {
    fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    fn is_header(&self) -> bool {
        SourcePath::new(&self.path).is_some_and(|path| path.is_header())
    }

    fn is_among_tests(&self) -> bool {
        let folder = self.path.trim_end_matches(self.name()).to_ascii_lowercase();
        folder.split('/').any(|part| part.starts_with("test") || part.starts_with("fixture"))
    }

    /// A document among a project's tests may be their input.
    fn is_document(&self) -> bool {
        let name = self.name();
        let stem = name.split_once(".md").map_or(name.trim_end_matches(".txt"), |parts| parts.0);
        let looks_like_one = is_one_of(stem, &DOCUMENT_NAMES, &[]) || is_one_of(name, &[], &DOCUMENT_EXTENSIONS);
        self.path.starts_with(".github/")
            || is_one_of(stem, &NEVER_INPUTS, &[])
            || looks_like_one && !self.is_among_tests()
    }

    /// Most untracked files are what tools left behind. But a new test's script and data are edited before `git add`.
    fn is_litter(&self) -> bool {
        let name = self.name();
        let is_test_input = self.is_among_tests()
            && name.contains('.')
            && !name.ends_with('~')
            && !is_one_of(name, &[], &LITTER_EXTENSIONS);
        let may_matter = lexer::is_c_family(name, "") || is_one_of(name, &[], &SCRIPT_EXTENSIONS) || is_test_input;
        self.is_untracked && !(may_matter && self.old.is_some() && self.new.is_some())
    }

    /// The old and the new code, where a missing file counts as empty. `None` if the file is not source code.
    fn code(&self) -> Option<[&CodeLines; 2]> {
        static EMPTY: std::sync::LazyLock<CodeLines> = std::sync::LazyLock::new(CodeLines::default);
        let [old, new] = [&self.old, &self.new].map(|side| side.as_ref().map_or(Some(&*EMPTY), |f| f.code.as_deref()));
        Some([old?, new?]).filter(|_| self.old.is_some() || self.new.is_some())
    }
}

fn in_unmeasured(change: &Change) -> Option<Spillover> {
    let is_c_family = lexer::is_c_family(change.name(), "");
    if is_c_family && change.old.is_none() && change.new.is_some() {
        return Some(Spillover::New);
    }
    if is_build_file(change.name()) {
        return Some(Spillover::BuildFile);
    }
    let has_same_code = || is_c_family && change.code().is_some_and(|[old, new]| old.compare(new).0.is_empty());
    (!change.is_litter() && !change.is_document() && !has_same_code()).then_some(Spillover::Unmeasured)
}

fn in_measured(change: &Change, functions: &[FunctionLines]) -> (FileImpact, Option<Spillover>) {
    let Some([old, new]) = change.code() else {
        let whole = FileImpact { touched: vec![WHOLE_FILE], moved: MovedLines::default(), only_moved_to: None };
        return (whole, Some(Spillover::Shared));
    };
    let ((edits, moved), is_header) = (old.compare(new), change.is_header());
    let only_moved_to = change.new.as_ref().filter(|_| edits.is_empty() && old.columns == new.columns).map(|f| f.hash);
    if let Some(touched) = touched_functions(&edits, old, functions, is_header) {
        return (FileImpact { touched, moved, only_moved_to }, None);
    }
    let changes_data = (old.shares_data || new.shares_data) && old.declarations != new.declarations;
    let is_shared = is_header || !old.is_c_family || changes_data;
    let spillover = if is_shared { Spillover::Shared } else { Spillover::Private };
    (FileImpact { touched: vec![WHOLE_FILE], moved, only_moved_to }, Some(spillover))
}

/// The lines of the functions that hold the edits, or `None` if one reaches further.
fn touched_functions(
    edits: &[Edit],
    old: &CodeLines,
    functions: &[FunctionLines],
    is_header: bool,
) -> Option<Vec<RangeInclusive<u32>>> {
    let (mut touched, mut is_inside) = (Vec::new(), vec![false; edits.len()]);
    for FunctionLines { lines, is_estimated } in functions {
        // An estimate ends at the last instrumented line, and the body a little later.
        let body = old.bodies.get(old.bodies.partition_point(|(start, _)| start < lines.start()));
        let body = body.filter(|(start, _)| *is_estimated && lines.contains(start));
        let (start, end) = (*lines.start(), body.map_or(0, |(_, end)| *end).max(*lines.end()));
        let first = edits.partition_point(|edit| edit.from < start);
        let within = first..first + edits[first..].partition_point(|edit| edit.to <= end);
        if within.is_empty() {
            continue;
        }
        // A `constexpr` function may run at compile time, where no counter records which tests rely on it.
        if old.is_constexpr(start) {
            return None;
        }
        touched.push(start..=end);
        // An edit to a signature in a header reaches beyond the function, since other files see it.
        within.for_each(|at| is_inside[at] |= !is_header || edits[at].to > start);
    }
    touched.sort_by_key(|lines| *lines.start());
    touched.dedup_by(|next, first| {
        let overlaps = next.start() <= first.end();
        if overlaps {
            *first = *first.start()..=*first.end().max(next.end());
        }
        overlaps
    });
    edits.iter().zip(is_inside).all(|(edit, is_inside)| is_inside && !edit.is_directive).then_some(touched)
}
