//! Lets only current data into the merge. A build folder that is weeks old also holds objects of code that is gone.
//!
//! Each translation unit is judged by itself against the sources that it names. Most are newer than all of theirs, and
//! pass at once. The others are read a second time, once it is known where their sources are. Only those that turn out
//! to be stale wait in memory, until all newer objects are known.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::unit::{Collector, Unit};
use super::whereabouts::{OnDisk, Whereabouts};
use crate::formats::Sink;
use crate::identity::Speller;
use crate::load::outcome::ReadResult;
use crate::model::{Code, Diagnostic, FaultScope, FileCoverage, RawName, SourceHash, SourcePath};
use crate::source::structure::Structure;
use crate::source::structure::decisions::Decisions;
use crate::source::{self, Roots, lexer};
use crate::support::cache::Cache;
use crate::support::files::{FileDate, folder_of, is_in_build_folder, work_tree_of};
use crate::support::stages::Stages;
use crate::support::text::{decode, unix_line_ends};
use crate::support::threads::locked;
use crate::trust::build_plan::{BuildPlans, Standing};
use crate::trust::edits::Edits;
use crate::trust::fit::{self, SourceLines};
use crate::trust::renames::Candidates;

pub(super) const LEFTOVER: &str = "left over from an earlier build, of a source that has changed or is no longer built";
pub(super) const STALE_RECORDS: &str = "only the records of sources that have changed since it was compiled";

/// Checks translation units against their sources. It remembers them, so any part of a build can be read again.
pub struct Freshness<'a> {
    pub(super) sources: Whereabouts<'a>,
    edits: &'a Edits,
    /// False for a baseline, which is expected to be older than the sources.
    checks_sources: bool,
    plans: BuildPlans,
    /// The functions that up-to-date units have in each source that was saved after the oldest unit.
    current: Mutex<HashMap<PathBuf, HashSet<RawName>>>,
    /// The date of the newest unit that has each path.
    compiled: Mutex<HashMap<SourcePath, FileDate>>,
    /// By work tree, the files that a deleted source may have become.
    renamed: Cache<PathBuf, Candidates>,
    decisions: Cache<PathBuf, Option<Arc<Decisions>>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Change {
    Edited,
    Deleted,
}

/// A unit that has been read.
struct Held {
    files: Vec<(SourcePath, FileCoverage)>,
    outcomes: Vec<ReadResult>,
}

impl<'a> Freshness<'a> {
    pub fn new(speller: &'a Speller<'a>, roots: &'a Roots, edits: &'a Edits, checks_sources: bool) -> Self {
        let (plans, current, compiled, renamed, decisions) = Default::default();
        Self {
            sources: Whereabouts::new(speller, roots),
            edits,
            checks_sources,
            plans,
            current,
            compiled,
            renamed,
            decisions,
        }
    }

    /// Reads the `units` into `sink`, less what is stale. `read` reads the unit at a place in the list, maybe twice.
    pub fn read(
        &self,
        units: &[Unit<'_>],
        read: &(dyn Fn(usize, &dyn Sink) -> Vec<ReadResult> + Sync),
        sink: &dyn Sink,
        stages: &Stages,
    ) -> Vec<ReadResult> {
        let dates: Vec<Option<FileDate>> = units.par_iter().map(|unit| FileDate::of(unit.file)).collect();
        let oldest = dates.iter().flatten().map(|date| date.time).min();
        let hold = |at: usize| {
            let collector = Collector::new(sink);
            let outcomes = read(at, &collector);
            Held { files: collector.finish(), outcomes }
        };
        let pass = |at: usize, held: Held| {
            self.remember(&held, oldest, |_| true);
            release(&units[at], held, sink)
        };

        let first_look = stages.map("objects", 0..units.len(), |at| {
            if self.plans.standing_of(units[at].file) == Standing::Dropped {
                return Ok(leftover(&units[at]));
            }
            let held = hold(at);
            self.note_compile(held.files.iter().map(|(path, _)| path), dates[at]);
            // Every path is looked up, since the search for moved sources needs them all.
            if held.files.iter().filter(|(path, _)| self.may_have_changed(path, dates[at])).count() == 0 {
                return Ok(pass(at, held));
            }
            Err(at)
        });
        let (mut outcomes, mut suspects) = (Vec::new(), Vec::new());
        for result in first_look {
            match result {
                Ok(own) => outcomes.extend(own),
                Err(at) => suspects.push(at),
            }
        }
        if suspects.is_empty() {
            return outcomes;
        }
        self.sources.relocate();

        let second_look = stages.map("freshness", suspects, |at| {
            let held = hold(at);
            let change = |(path, data): &(SourcePath, FileCoverage)| self.change(path, data, dates[at]?);
            let changes: Vec<Option<Change>> = held.files.iter().map(change).collect();
            if changes.iter().all(Option::is_none) { Ok(pass(at, held)) } else { Err((at, held, changes)) }
        });
        let mut stale = Vec::new();
        for result in second_look {
            match result {
                Ok(own) => outcomes.extend(own),
                Err(unit) => stale.push(unit),
            }
        }
        // Remember the unchanged sources of stale units too, since their records are still current.
        stale.iter().for_each(|(_, held, changes)| self.remember(held, oldest, |at| changes[at].is_none()));
        outcomes.extend(
            stale.into_iter().flat_map(|(at, held, changes)| self.judge_stale(&units[at], held, &changes, sink)),
        );
        outcomes
    }

    pub(super) fn note_compile<'p>(&self, paths: impl Iterator<Item = &'p SourcePath>, date: Option<FileDate>) {
        let Some(date) = date else { return };
        let mut compiled = locked(&self.compiled);
        for path in paths {
            match compiled.get_mut(path) {
                Some(known) => *known = date.max(*known),
                None => _ = compiled.insert(path.clone(), date),
            }
        }
    }

    /// When each source was last compiled, by its path as the merge spells it.
    pub fn compile_dates(&self, speller: &Speller<'_>) -> HashMap<SourcePath, FileDate> {
        let mut dates: Vec<_> =
            locked(&self.compiled).iter().map(|(path, date)| (speller.spelling_of(path).path, *date)).collect();
        dates.sort_by_key(|(_, date)| *date);
        dates.into_iter().collect()
    }

    /// The hash of a source that a unit named, or `None` if the build generated it.
    pub fn hash_of(&self, path: &SourcePath) -> Option<SourceHash> {
        let source = self.sources.on_disk(path).filter(|source| !is_in_build_folder(&source.file))?;
        Some(fit::hash(&source::read_bytes(&source.file).ok()?))
    }

    /// The decisions in a source that `unit` named. If the source later proves stale, the named branches are dropped.
    pub fn decisions_of(&self, path: &SourcePath, unit: &Unit<'_>) -> Option<Arc<Decisions>> {
        let OnDisk { file, saved, .. } =
            self.sources.on_disk(path).filter(|_| !source::is_grammar(path.file_name()))?;
        if !self.checks_sources && saved? > FileDate::of(unit.file)?.time {
            return None;
        }
        let find = || {
            let text = source::read_text(&file).ok()?;
            Some(Arc::new(Structure::of(path.file_name(), &unix_line_ends(&text))?.decisions()))
        };
        (*self.decisions.get(file.clone(), find)).clone()
    }

    /// Where a source that a unit named is.
    pub fn file_of(&self, path: &SourcePath) -> Option<PathBuf> {
        Some(self.sources.on_disk(path)?.file)
    }

    /// False if the dates alone show that the source is what was `compiled`, or if it is nowhere to be found.
    pub(super) fn may_have_changed(&self, path: &SourcePath, compiled: Option<FileDate>) -> bool {
        let saved = (*self.sources.as_recorded(path)).as_ref().and_then(|source| source.saved);
        self.checks_sources
            && saved.zip(compiled).is_none_or(|(saved, compiled)| saved > compiled.time)
            && !self.sources.is_nowhere(path)
    }

    pub(super) fn standing_of(&self, object: &Path) -> Standing {
        self.plans.standing_of(object)
    }

    pub(super) fn change(&self, path: &SourcePath, data: &FileCoverage, compiled: FileDate) -> Option<Change> {
        let OnDisk { file, saved, is_relocated } = self.sources.on_disk(path)?;
        let Some(saved) = saved else { return self.edits.was_deleted(&file).then_some(Change::Deleted) };
        // The dates of a build that was moved may be those of the move.
        if saved <= compiled.time && !is_relocated {
            return None;
        }
        // `#line` directives give a grammar's or a template's lines only roughly.
        let is_exact = lexer::is_c_family(path.file_name(), "") && !source::is_grammar(path.file_name());
        let fits = |bytes: &[u8]| {
            let text = decode(bytes);
            let text = unix_line_ends(&text);
            let lines = SourceLines::new(&text);
            if is_exact { lines.fits_exactly(data) } else { lines.misfit(data).is_none() }
        };
        let text = source::read_bytes(&file).ok()?;
        (!fits(&text) || self.edits.has_changed(&file, saved, compiled, fits)).then_some(Change::Edited)
    }

    /// Notes the functions of the files whose indexes `is_current` accepts. Skips sources that no unit is older than.
    fn remember(&self, held: &Held, oldest: Option<SystemTime>, is_current: impl Fn(usize) -> bool) {
        for (_, (path, data)) in held.files.iter().enumerate().filter(|(at, _)| is_current(*at)) {
            if let Some(source) =
                self.sources.on_disk(path).filter(|source| source.is_relocated || source.saved > oldest)
            {
                let names = data.symbols.iter().map(|symbol| symbol.raw.clone());
                locked(&self.current).entry(source.file).or_default().extend(names);
            }
        }
    }

    /// Decides on a unit that has stale records, now that all the current ones are known.
    fn judge_stale(&self, unit: &Unit<'_>, held: Held, changes: &[Option<Change>], sink: &dyn Sink) -> Vec<ReadResult> {
        let current = locked(&self.current);
        let newer = |path: &SourcePath| current.get(&self.sources.on_disk(path)?.file);
        let main = unit.main_source(held.files.iter().map(|(path, _)| path));
        let is_built = self.plans.standing_of(unit.file) == Standing::Built;
        match main.and_then(|main| Some((changes[main]?, &held.files[main]))) {
            // The build has not run since. If the source was only renamed, its code is missing from the figures.
            Some((Change::Deleted, (path, data))) if is_built || self.was_renamed(path, data) => {
                return vec![self.still_built(path)];
            }
            Some((Change::Deleted, _)) => return leftover(unit),
            Some((Change::Edited, (path, _))) if newer(path).is_some() && !is_built => return leftover(unit),
            _ => {}
        }
        let Held { files, mut outcomes } = held;
        let mut kept = Vec::new();
        for ((path, mut data), change) in files.into_iter().zip(changes) {
            let object = unit.origin.label;
            match (change, newer(&path)) {
                (None, _) => kept.push((path, data)),
                (Some(Change::Edited), None) => {
                    outcomes.push(self.edited_since_build(&path));
                    data.forget_names();
                    kept.push((path, data));
                }
                // Warn if dropping these records loses hits, or functions that no current unit has.
                (Some(Change::Edited), Some(known))
                    if data.symbols.iter().any(|symbol| symbol.calls.ran() || !known.contains(&symbol.raw)) =>
                {
                    outcomes.push(self.outdated(object, &path));
                }
                _ => outcomes.push(ReadResult::Skipped(STALE_RECORDS, object.into())),
            }
        }
        release(unit, Held { files: kept, outcomes }, sink)
    }

    /// Whether a deleted source's code has come to a file that no unit has, and nothing was compiled since.
    pub(super) fn was_renamed(&self, path: &SourcePath, data: &FileCoverage) -> bool {
        let Some(old) = self.sources.on_disk(path) else { return false };
        let Some(top) = old.file.parent().and_then(work_tree_of) else { return false };
        self.renamed.get(top.into(), || Candidates::read(self.new_sources(&old.file).into_iter())).have(data)
    }

    /// The sources in the work tree of `beside` that no unit has, and that may have come since the last compile.
    fn new_sources(&self, beside: &Path) -> Vec<PathBuf> {
        let Some(last_compile) = locked(&self.compiled).values().max().copied() else { return Vec::new() };
        let compiled = self.sources.all_on_disk();
        // A source that moves to a folder where nothing is built is more likely retired.
        let built_folders: HashSet<&Path> = compiled.iter().map(|file| folder_of(file)).collect();
        // A rename keeps the file's date, and renews that of its folder.
        let is_recent =
            |folder: &Path| folder.metadata().and_then(|own| own.modified()).is_ok_and(|time| time > last_compile.time);
        let mut files = self.edits.changed_beside(beside, last_compile);
        files.retain(|file| {
            lexer::is_c_family(&file.file_name().unwrap_or_default().to_string_lossy(), "")
                && built_folders.contains(folder_of(file))
                && is_recent(folder_of(file))
                && !compiled.contains(file)
        });
        files
    }

    pub(super) fn still_built(&self, path: &SourcePath) -> ReadResult {
        let message = "this source is gone, but the build still has it; build again, and run the tests";
        ReadResult::warning(Code::StaleSource, &self.sources.name_of(path), message)
    }

    pub(super) fn edited_since_build(&self, path: &SourcePath) -> ReadResult {
        self.warning(path, "this source was edited after the build; build it, and run the tests again".into())
    }

    pub(super) fn outdated(&self, object: &str, path: &SourcePath) -> ReadResult {
        let remedy = "build all targets, and run the tests again";
        self.warning(
            path,
            format!(
                "{object} was compiled before this source changed, and its records of it are not counted; {remedy}"
            ),
        )
    }

    fn warning(&self, path: &SourcePath, message: String) -> ReadResult {
        ReadResult::Warning(
            Diagnostic::new(Code::StaleSource, &self.sources.name_of(path), None, message)
                .within(FaultScope::file(path)),
        )
    }
}

fn leftover(unit: &Unit<'_>) -> Vec<ReadResult> {
    vec![ReadResult::Skipped(LEFTOVER, unit.origin.label.into())]
}

/// Hands a unit's records to the sink, and limits any warning about stale counters to this unit's sources.
fn release(unit: &Unit<'_>, Held { files, mut outcomes }: Held, sink: &dyn Sink) -> Vec<ReadResult> {
    for outcome in &mut outcomes {
        if let ReadResult::Warning(warning @ Diagnostic { kind: Code::StaleCounters, .. }) = outcome {
            warning.scope = FaultScope::Files(files.iter().map(|(path, _)| path.clone()).collect());
        }
    }
    for (path, mut data) in files {
        sink.measurement(&unit.origin, path, &mut data, None);
    }
    outcomes
}
