//! The tests that a change may affect, from reports that were made before it. Any doubt adds tests.

use std::collections::BTreeMap;
use std::path::Path;

use super::edit::FileDiff;
use super::hunk::{Row, RowKind};
use super::{Diff, align, outline};
use crate::index::{File, Project};
use crate::model::{SourcePath, TestId, TestSet};
use crate::source::lexer;
use crate::support::text::some_of;

const DOCUMENT_EXTENSIONS: [&str; 4] = ["md", "markdown", "rst", "adoc"];
const DOCUMENT_NAMES: [&str; 8] =
    ["readme", "license", "copying", "changelog", "authors", ".gitignore", ".mailmap", ".clang-format"];
const BUILD_EXTENSIONS: [&str; 9] = ["cmake", "mk", "am", "ac", "bazel", "bzl", "gn", "gni", "vcxproj"];
const BUILD_NAMES: [&str; 6] = ["cmakelists.txt", "makefile", "gnumakefile", "meson.build", "build", "cargo.toml"];

pub struct Affected {
    pub tests: TestSet,
    /// Why there are more than those that ran a changed function, or may be too few.
    pub reasons: Vec<String>,
}

/// Why the changed functions do not tell all.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Spillover {
    BuildFile,
    Unmeasured,
    Shared,
    Private,
    New,
}

impl Spillover {
    fn explain(self, files: &str) -> String {
        match self {
            Self::BuildFile => format!("all tests are named, because the build changed: {files}"),
            Self::Unmeasured => format!("all tests are named, because no report says which depend on {files}"),
            Self::Shared => format!(
                "all tests are named, because a macro, type or value that other files may use changed in {files}"
            ),
            Self::Private => {
                format!("every test that runs any of {files} is named, because of a change outside its functions")
            }
            Self::New => format!("the reports know nothing of the new {files}; also run any new tests"),
        }
    }
}

/// `diff` shows whole files, and starts at the code that `project` measured.
pub fn affected(diff: &Diff, untracked: &[String], project: &Project, work_tree: &Path) -> Affected {
    let olds: Vec<_> = diff.files.iter().map(|change| change.old.as_ref()).collect();
    let (mut tests, mut doubts) = (TestSet::default(), BTreeMap::<Spillover, Vec<&str>>::new());
    for (change, at) in diff.files.iter().zip(align::diff_paths(&olds, &project.files, Some(work_tree))) {
        let Some(path) = change.old.as_ref().or(change.new.as_ref()) else { continue };
        let doubt = match at {
            Some(at) => in_measured(change, path, &project.files[at], &mut tests),
            None if change.old.is_none() && lexer::is_c_family(path.file_name(), "") => Some(Spillover::New),
            None if is_build_file(path.file_name()) => Some(Spillover::BuildFile),
            None if is_document(path.file_name()) || Sides::of(change, path).edits().is_empty() => None,
            None => Some(Spillover::Unmeasured),
        };
        doubt.into_iter().for_each(|doubt| doubts.entry(doubt).or_default().push(path.as_str()));
    }
    // Most untracked files are what tools left behind.
    for path in untracked {
        let name = path.rsplit('/').next().unwrap_or(path);
        let doubt = is_build_file(name)
            .then_some(Spillover::BuildFile)
            .or(lexer::is_c_family(name, "").then_some(Spillover::New));
        doubt.into_iter().for_each(|doubt| doubts.entry(doubt).or_default().push(path));
    }
    if doubts.keys().any(|doubt| *doubt <= Spillover::Shared) {
        tests = (0..project.tests.names.len() as TestId).collect();
        doubts.remove(&Spillover::Private);
    }
    Affected { tests, reasons: doubts.iter().map(|(doubt, files)| doubt.explain(&some_of(files))).collect() }
}

fn is_one_of(name: &str, names: &[&str], extensions: &[&str]) -> bool {
    let name = name.to_ascii_lowercase();
    names.contains(&name.as_str()) || name.rsplit_once('.').is_some_and(|(_, ending)| extensions.contains(&ending))
}

fn is_build_file(name: &str) -> bool {
    is_one_of(name, &BUILD_NAMES, &BUILD_EXTENSIONS)
}

fn is_document(name: &str) -> bool {
    is_one_of(name.trim_end_matches(".txt"), &DOCUMENT_NAMES, &DOCUMENT_EXTENSIONS)
}

fn in_measured(change: &FileDiff, path: &SourcePath, file: &File, tests: &mut TestSet) -> Option<Spillover> {
    let sides = Sides::of(change, path);
    let edits = sides.edits();
    let mut is_inside = vec![false; edits.len()];
    let mut runs_at_compile_time = false;
    let statements = sides.texts.each_ref().map(|text| outline::statements(path.file_name(), text));
    let blocks = if sides.is_lexed { outline::blocks(&statements[0]) } else { Vec::new() };
    for (function, span) in file.functions.iter().filter_map(|function| Some((function, function.span()?))) {
        // An estimate ends at the last instrumented line, and the body a little later.
        let body = blocks.get(blocks.partition_point(|(start, _)| start < span.start()));
        let body = body.filter(|(start, _)| function.end_is_estimated() && span.contains(start));
        let span = *span.start()..=body.map_or(0, |(_, end)| *end).max(*span.end());
        let first = edits.partition_point(|edit| edit.from < *span.start());
        let within = first..first + edits[first..].partition_point(|edit| edit.to <= *span.end());
        let has_any = |lines: &[u32]| {
            lines.get(lines.partition_point(|line| line < span.start())).is_some_and(|line| span.contains(line))
        };
        if !within.is_empty() || has_any(&change.removed) {
            tests.add_all(function.tests());
            file.data.lines_in(&span).iter().for_each(|line| tests.add_all(&line.tests));
        }
        runs_at_compile_time |= !within.is_empty() && sides.is_constexpr(*span.start());
        // Other files see a header's signatures.
        within.for_each(|at| is_inside[at] |= !path.is_header() || edits[at].to > *span.start());
    }
    if !runs_at_compile_time && edits.iter().zip(is_inside).all(|(edit, inside)| inside && !edit.is_directive) {
        return None;
    }
    file.functions.iter().for_each(|function| tests.add_all(function.tests()));
    file.data.lines.iter().for_each(|line| tests.add_all(&line.tests));
    let is_shared = path.is_header() || !sides.is_lexed || statements.iter().any(|code| outline::shares_data(code));
    Some(if is_shared { Spillover::Shared } else { Spillover::Private })
}

/// A file before and after.
struct Sides {
    rows: Vec<Row>,
    texts: [String; 2],
    code: [Vec<String>; 2],
    /// Whether its comments are known, and its blank lines mean nothing.
    is_lexed: bool,
}

/// A changed line of the old file, or the two that something was put between.
struct Edit {
    from: u32,
    to: u32,
    is_directive: bool,
}

impl Sides {
    fn of(change: &FileDiff, path: &SourcePath) -> Self {
        let rows: Vec<Row> = change.hunks(None).into_iter().flat_map(|hunk| hunk.rows).collect();
        let texts = [RowKind::old_line, RowKind::new_line].map(|line| {
            rows.iter().filter(|row| line(row.kind).is_some()).flat_map(|row| [&row.text, "\n"]).collect::<String>()
        });
        let code = texts.each_ref().map(|text| outline::code_lines(path.file_name(), text));
        Self { rows, texts, code, is_lexed: lexer::is_c_family(path.file_name(), "") }
    }

    /// The changes to more than comments, in order.
    fn edits(&self) -> Vec<Edit> {
        let directives = self.code.each_ref().map(|lines| outline::directives(lines));
        let on = |side: usize, line: Option<u32>| {
            let at = (line? as usize).checked_sub(1)?;
            Some((self.code[side].get(at)?.as_str(), directives[side][at]))
        };
        let (mut edits, mut last_old) = (Vec::new(), 0);
        for (at, row) in self.rows.iter().enumerate() {
            let [old, new] = [on(0, row.kind.old_line()), on(1, row.kind.new_line())].map(Option::unwrap_or_default);
            last_old = row.kind.old_line().unwrap_or(last_old);
            let is_context = matches!(row.kind, RowKind::Context { .. });
            // A line that stays is changed too if a comment now ends before it, or starts.
            if old != new || !self.is_lexed && !is_context {
                let is_between = row.kind.old_line().is_none() && !self.replaces_one_line(at);
                edits.push(Edit { from: last_old, to: last_old + u32::from(is_between), is_directive: old.1 || new.1 });
            }
        }
        edits
    }

    /// Whether the added row `at` is the first after a removed one, and so takes its place.
    fn replaces_one_line(&self, at: usize) -> bool {
        at.checked_sub(1).is_some_and(|before| matches!(self.rows[before].kind, RowKind::Removed { .. }))
    }

    /// Of the function that starts at the old `line`. Its specifiers may be on the line before.
    fn is_constexpr(&self, line: u32) -> bool {
        let mut head = self.code[0].iter().take(line as usize).rev().take(2);
        head.any(|text| ["constexpr", "consteval", "const fn"].iter().any(|word| text.contains(word)))
    }
}
