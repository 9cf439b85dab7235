//! The coverage of the lines that a diff adds or changes.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::edit::FileDiff;
use super::hunk::Hunk;
use super::{Diff, align, continuations, place, unmeasured};
use crate::index::{File, Project};
use crate::model::{CodeCategory, Ratio, SourcePath, TestId, TestSet};
use crate::settings::config::Settings;
use crate::source::left_out::LeftOut;
use crate::source::{self, Source};
use crate::support::error::Result;
use crate::trust::Reliance;

static DECISION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)\b(if|for|while|switch|case)\b|&&|\|\||\?").expect("the pattern is valid"));

#[derive(Default)]
pub struct Patch {
    /// By the file's place in the project.
    pub files: BTreeMap<usize, PatchedFile>,
    /// The changed files that do not count, by their indexes in [`Project::all_files`]. Only their unbuilt lines count.
    pub uncounted: BTreeMap<usize, PatchedFile>,
    /// The files that only lose lines. They have no part in any figure, but a review shows them.
    pub trimmed: BTreeMap<usize, PatchedFile>,
    /// Changed sources that no report measures, sorted.
    pub unmeasured: Vec<String>,
    pub total: Ratio,
    /// The branches on changed lines.
    pub branches: Ratio,
    /// The tests that run a changed line, each with how many, the most first. Empty if the project has only one.
    pub tests: Vec<(TestId, u64)>,
}

#[derive(Default)]
pub struct PatchedFile {
    /// The added lines, with the recorded lines of their statements; and those among them that never ran.
    pub changed: Vec<u32>,
    pub missed: Vec<u32>,
    /// Its added lines of code that no compiler read, which are misses too, and those that the user has excluded.
    pub uncompiled: Vec<u32>,
    pub excluded: Vec<u32>,
    pub lines: Ratio,
    pub branches: Ratio,
    /// How many added lines have a condition, but were never compiled, so that no report has their branches.
    pub unknown_decisions: u64,
    /// The added lines with a branch that was never taken, each with its branches.
    pub untaken: Vec<(u32, Ratio)>,
    pub hunks: Vec<Hunk>,
    /// The first line of the diff's new side that the source does not have.
    pub misfit: Option<u32>,
    /// Whether all of it counts as changed, because git could not compare it.
    pub lacks_base: bool,
    /// The first added statement that has no record, if only the missing source could tell whether it is a miss.
    pub needs_source: Option<u32>,
}

impl Patch {
    /// `recorded` has the name and path of every file in the reports, before the filters.
    pub fn new(diff: &Diff, project: &Project, recorded: &[(String, SourcePath)], settings: &Settings) -> Result<Self> {
        let paths: Vec<_> = diff.files.iter().map(|file| file.new.as_ref()).collect();
        let (mut patch, mut others) = (Self::default(), Vec::new());
        let mut by_tests: foldhash::HashMap<&TestSet, u64> = foldhash::HashMap::default();
        let placed = align::diff_paths(&paths, project.all_files(), settings.roots.work_tree.as_deref());
        for (change, at) in diff.files.iter().zip(placed) {
            if change.added.is_empty() {
                let at = at.filter(|&at| at < project.files.len() && !change.removed.is_empty());
                patch.trimmed.extend(at.map(|at| (at, PatchedFile::new(change, None, &project.files[at], settings))));
                continue;
            }
            let found = at.map(|at| (at, project.any_file(at)));
            let has_records = |file: &File| !file.data.lines.is_empty() || file.excluded.is_some();
            if found.is_none_or(|(_, file)| !has_records(file) && file.exclusions.is_empty()) {
                others.push(change);
            }
            let Some((at, file)) = found.filter(|(_, file)| has_records(file) || !file.left_out.is_empty()) else {
                continue;
            };
            if at >= project.files.len() && !file.data.is_empty() {
                patch.uncounted.insert(at, PatchedFile::default());
                continue;
            }
            let text = match &file.source {
                Source::Disk(located) => source::read_bytes(&located.file).ok(),
                _ => None,
            };
            let misfit = text.as_deref().filter(|_| !diff.is_from_git).and_then(|text| place::misfit(change, text));
            let renumbered = text.and_then(|text| change.by_compiler_lines(&text));
            let change = renumbered.as_ref().unwrap_or(change);
            let patched = PatchedFile::new(change, misfit, file, settings);
            let instrumented = patched.changed.iter().filter_map(|&number| file.data.line(number));
            instrumented.for_each(|line| *by_tests.entry(&line.tests).or_default() += 1);
            patch.total += patched.lines;
            patch.branches += patched.branches;
            if at < project.files.len() { &mut patch.files } else { &mut patch.uncounted }.insert(at, patched);
        }
        patch.unmeasured = unmeasured::sources(&others, project, recorded, settings)?;

        let mut tests = foldhash::HashMap::<TestId, u64>::default();
        for (set, lines) in by_tests.into_iter().filter(|_| project.has_tests()) {
            set.iter().for_each(|test| *tests.entry(test).or_default() += lines);
        }
        patch.tests = tests.into_iter().collect();
        patch.tests.sort_by_key(|&(test, lines)| (std::cmp::Reverse(lines), test));
        Ok(patch)
    }

    pub fn test_names<'p>(&self, project: &'p Project) -> Vec<&'p str> {
        self.tests.iter().map(|(test, _)| project.tests.names[*test as usize].as_str()).collect()
    }

    /// Every changed file that has a page, with its place in [`Project::all_files`].
    pub fn all(&self) -> impl Iterator<Item = (usize, &PatchedFile)> + Clone {
        self.files.iter().chain(&self.uncounted).map(|(at, patched)| (*at, patched))
    }

    pub fn lines_excluded(&self) -> u64 {
        self.all().map(|(_, patched)| patched.excluded.len() as u64).sum()
    }

    /// `path:line` or `path:first–last` for each run of the lines that `pick` gives.
    pub fn places(&self, project: &Project, pick: fn(&PatchedFile) -> &[u32]) -> Vec<String> {
        let runs = self.all().flat_map(|(at, patched)| super::runs(pick(patched)).map(move |run| (at, run)));
        runs.map(|(at, run)| format!("{}:{}", project.any_file(at).place(), super::describe_run(&run))).collect()
    }

    /// The figure for product code, which differs only if all code counts.
    pub fn of_product(&self, project: &Project) -> Ratio {
        let changed = self.all().map(|(at, _)| at);
        self.of(&changed.filter(|&at| project.any_file(at).category == CodeCategory::Product).collect::<Vec<_>>())
    }

    /// What the figure for some of the project's files is made from.
    pub fn reliance<'p>(&self, project: &'p Project, files: &[usize]) -> Reliance<'p> {
        // Also rely on changed files that do not count, since an edited test may no longer give its recorded hits.
        let changed = files.iter().filter(|at| self.files.contains_key(at)).chain(self.uncounted.keys());
        let changed = changed.map(|&at| &project.any_file(at).path);
        Reliance { files: Some(changed.collect()), on_diff: true, on_baseline: false }
    }

    pub fn get(&self, at: usize) -> Option<&PatchedFile> {
        self.files.get(&at).or_else(|| self.uncounted.get(&at))
    }

    /// Those of the project's `files` that it changes.
    pub fn among<'p>(
        &'p self,
        project: &'p Project,
        files: &'p [usize],
    ) -> impl Iterator<Item = (&'p File, &'p PatchedFile)> + Clone {
        files.iter().filter_map(|&at| Some((project.any_file(at), self.get(at)?)))
    }

    /// The figure for some of the project's files.
    pub fn of(&self, files: &[usize]) -> Ratio {
        let mut sum = Ratio::default();
        files.iter().filter_map(|file| self.get(*file)).for_each(|file| sum += file.lines);
        sum
    }
}

impl PatchedFile {
    pub fn lines_removed(&self) -> u64 {
        self.hunks.iter().flat_map(|hunk| &hunk.rows).filter(|row| row.kind.new_line().is_none()).count() as u64
    }

    fn new(change: &FileDiff, misfit: Option<u32>, file: &File, settings: &Settings) -> Self {
        let changed = match settings.options.no_unused || change.added.is_empty() || misfit.is_some() {
            true => change.added.clone(),
            false => continuations::with_their_statements(&change.added, file),
        };
        let instrumented = || changed.iter().filter_map(|&number| file.data.line(number));
        let (mut branches, mut untaken) = (Ratio::default(), Vec::new());
        for &line in &changed {
            let on_line = file.data.totals_in(&(line..=line)).branches;
            branches += on_line;
            untaken.extend((on_line.missed() > 0).then_some((line, on_line)));
        }
        let is_added = |line: &u32| change.added.binary_search(line).is_ok();
        let left_out = |pick: fn(&LeftOut) -> bool| -> Vec<u32> {
            file.left_out.iter().filter(|one| pick(one)).map(|one| one.line).filter(is_added).collect()
        };
        let uncompiled = left_out(LeftOut::is_uncompiled);
        let is_unknown =
            |line: &u32| is_added(line) && (file.data.is_unused_line(*line) || uncompiled.binary_search(line).is_ok());
        let unknown_decisions =
            change.new_side().filter(|(line, text)| is_unknown(line) && DECISION.is_match(text)).count() as u64;
        let mut hunks = change.hunks(settings.source_encoding);
        let is_code = match file.source {
            Source::Missing => source::is_named_as_code(file.file_name()),
            Source::NotCode => false,
            Source::Disk(_) | Source::Embedded(_) => true,
        };
        if settings.options.no_source || !is_code {
            hunks.iter_mut().flat_map(|hunk| &mut hunk.rows).for_each(|row| row.text.clear());
        }
        Self {
            missed: instrumented().filter(|line| !line.count.ran()).map(|line| line.number).collect(),
            lines: Ratio::count(instrumented().map(|line| line.count.ran()).chain(uncompiled.iter().map(|_| false))),
            changed,
            uncompiled,
            excluded: left_out(LeftOut::is_excluded),
            unknown_decisions,
            branches,
            untaken,
            hunks,
            misfit,
            lacks_base: change.lacks_base,
            needs_source: unrecorded_statement(change, file).filter(|_| !settings.options.no_unused),
        }
    }
}

/// An export that has a source's hash was made beside that source, where such a line may have counted as not built.
fn unrecorded_statement(change: &FileDiff, file: &File) -> Option<u32> {
    if !file.has_lost_its_source() || !source::lexer::is_c_family(file.file_name(), "") {
        return None;
    }
    let is_in_function = |line: u32| {
        let started = file.functions.partition_point(|function| function.line().is_some_and(|start| start <= line));
        file.functions[..started].last().is_some_and(|last| last.end() >= Some(line) || file.home(last).is_local())
    };
    let is_statement = |text: &[u8]| text.trim_ascii().ends_with(b";") && text.iter().any(u8::is_ascii_alphanumeric);
    let mut statements = change.new_side().filter(|(_, text)| is_statement(text)).map(|(line, _)| line);
    statements.find(|&line| {
        change.added.binary_search(&line).is_ok()
            && file.data.line(line).is_none()
            && file.lines_excluded(&(line..=line)) == 0
            && is_in_function(line)
    })
}
