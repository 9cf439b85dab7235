//! From the inputs to the source files that count: walk, read, identify, merge, name and filter.

pub mod categories;
mod checkout;
mod damage;
pub mod denoise;
mod discover;
mod entry;
mod exclusions;
mod faults;
mod filters;
mod group;
mod input;
mod log;
mod macro_functions;
mod missing_tests;
mod originals;
mod outcome;
mod pages;
mod pruning;
pub mod raw;
mod store;
pub mod stored;
mod test_names;
mod unrecorded;
mod unused;

use std::path::{Path, PathBuf};

use rayon::prelude::*;

pub use input::{may_be_report, whole_text};
pub use log::{Classification, Log, Removal};
pub use outcome::{ReadResult, Report};

use crate::formats;
use crate::identity::{self, Speller};
use crate::index::{File, Uncounted};
use crate::model::{Code, CodeCategory, Diagnostic, FaultScope, Tests, trailing_runs};
use crate::settings::config::Settings;
use crate::source::Source;
use crate::support::error::{Error, Result};
use crate::support::stages::Stages;
use crate::support::text::counted;
use crate::trust::edits::Edits;
use checkout::Checkout;
use entry::Entry;
use raw::{Freshness, RawFile};
use store::Store;
use unrecorded::Unrecorded;
use unused::Headers;

/// Demangled names are a fifth of a project's memory. Past this many symbols, that matters more than the time.
const MOST_DEMANGLED_NAMES: usize = 1_000_000;

/// The most source text whose parse is cached. A parse takes about four times as much memory as its text.
const MOST_CACHED_BYTES: u64 = 8 << 20;

pub struct Loaded {
    /// Sorted by name.
    pub files: Vec<File>,
    pub uncounted: Uncounted,
    pub tests: Tests,
    pub log: Log,
}

/// Whether reports are expected to be of the sources that are there.
#[derive(Clone, Copy, PartialEq)]
pub enum Age {
    Current,
    /// The sources may have changed since, as for a baseline or the reports that select tests.
    Earlier,
}

/// `changed` are the paths in a diff.
pub fn load(
    inputs: &[PathBuf],
    ignore: &[PathBuf],
    age: Age,
    changed: &[&str],
    settings: &Settings,
    stages: &Stages,
) -> Result<Loaded> {
    let options = &settings.options;
    let mut log = Log::default();
    let found = stages.time("walk", || discover::walk(inputs, ignore, settings.roots.project(), &mut log))?;
    let (speller, edits) = (Speller::new(options, &settings.roots)?, Edits::default());
    let store = Store::new(options, &speller);
    let freshness = Freshness::new(&speller, &settings.roots, &edits, age == Age::Current);
    log.record(group::read(&found, settings, age, &freshness, &store, stages));
    pages::check_indexes(&mut log);
    require_data(found.len(), &log)?;

    let (entries, tests) = stages.time("identify", || -> Result<_> {
        let (mut spelled, views, mut tests) = store.finish(&mut log);
        tests.set_results(std::mem::take(&mut log.tests));
        pages::add(views, &mut spelled, &mut log);
        let (mut entries, naming) = entry::entries(spelled, &settings.roots, settings.source_encoding, &mut log);
        let name = |entries: &mut [Entry]| {
            let mut files: Vec<_> = entries.iter_mut().map(|entry| &mut entry.id).collect();
            identity::name(&mut files, &naming, &options.name_prefixes)
        };
        let is_final = name(&mut entries);
        let ids = entries.iter().map(|entry| &entry.id);
        log.recorded = ids.map(|id| (id.in_project.as_ref().unwrap_or(&id.name).clone(), id.path.clone())).collect();
        let spelled = entries.iter().flat_map(|entry| entry.spelled.iter().cloned()).collect();
        filters::choose_files(&mut entries, options, &mut log)?;
        if !is_final {
            // Name the files again, since those that are left may share a longer common folder.
            name(&mut entries);
        }
        faults::attach(&mut log, &mut entries, &spelled, &speller);
        let compiled = freshness.compile_dates(&speller);
        for entry in &mut entries {
            entry.compiled = entry.spelled.iter().filter_map(|path| compiled.get(path)).max().copied();
        }
        let stale: Vec<_> = entries.par_iter_mut().flat_map_iter(|entry| entry.check_source(age, &edits)).collect();
        log.warnings
            .extend(stale.into_iter().filter(|warning| age == Age::Current || warning.kind != Code::StaleSource));
        filters::drop_metrics(&mut entries, options, &mut log);
        Ok((entries, tests))
    })?;

    let foreign_reports = denoise::foreign_reports(&log);
    let mut files: Vec<File> = entries.into_iter().map(|entry| entry.into_file(&foreign_reports)).collect();
    let checkout = stages.time("checkout", || Checkout::around(&files, settings));
    let originals = originals::join(&mut files, &checkout);
    for fault in log.warnings.iter_mut().chain(&mut log.errors) {
        if let FaultScope::Files(paths) = &mut fault.scope {
            paths.extend(paths.iter().filter_map(|path| originals.get(path)).cloned().collect::<Vec<_>>());
        }
    }
    log.classifications = categories::assign(&mut files, &checkout, &settings.code)?;
    let mut uncounted = Uncounted::default();
    if !options.all_code {
        uncounted.files.extend(files.extract_if(.., |file| file.category != CodeCategory::Product));
        log.notes.extend(log.set_aside_note());
    }
    if age == Age::Current {
        cache_parses(files.iter_mut().chain(&mut uncounted.files));
    }
    if options.no_unused {
        files.iter_mut().for_each(|file| file.data.unused.clear());
    } else {
        let unrecorded = Unrecorded::new(&checkout, &files, &log, settings)?;
        let changed = changed.iter().flat_map(|path| trailing_runs(path)).collect();
        let headers = Headers { age, commit: log.sole_commit().map(Into::into), edits: &edits, changed: &changed };
        stages.time("unused", || unused::add(&mut files, &mut uncounted, unrecorded, &headers, &mut log));
    }
    stages.time("macros", || {
        macro_functions::set_aside(&mut files, &uncounted.files, &checkout, &settings.code, &mut log)
    })?;

    let symbols: usize = files.iter().map(|file| file.data.symbols.len()).sum();
    stages.map("demangle", &mut files, |file| {
        file.index();
        if symbols > MOST_DEMANGLED_NAMES {
            file.forget_demangled_names();
        }
    });
    uncounted.files.par_iter_mut().for_each(|file| {
        file.parse_cache = Default::default();
        file.data.unused.clear();
        file.index_without_functions();
    });
    stages.time("prune", || pruning::prune(&mut files, options, &mut log))?;
    files.par_iter_mut().for_each(missing_tests::add);
    filters::exclude_functions(&mut files, options, &mut log)?;
    // A baseline keeps an edited header without records, since the comparison counts its unused functions.
    let without_records = files.extract_if(.., |file| {
        file.totals.measured().next().is_none() && !(age == Age::Earlier && file.is_edited_header())
    });
    uncounted.files.extend(without_records.filter(|file| !file.left_out.is_empty() || file.excluded.is_some()));
    for files in [&mut files, &mut uncounted.files] {
        files.sort_by(|a, b| a.name.cmp(&b.name));
    }
    log.warnings.sort_by(|a, b| (&a.report, a.line, a.code).cmp(&(&b.report, b.line, b.code)));
    // Many objects may find the same fault with one source.
    log.warnings.dedup();
    Ok(Loaded { files, uncounted, tests, log })
}

/// Turns the cache on for as many of the `files` as [`MOST_CACHED_BYTES`] allows.
fn cache_parses<'f>(files: impl Iterator<Item = &'f mut File>) {
    let mut bytes = 0;
    for file in files {
        let Source::Disk(located) = &file.source else { continue };
        bytes += located.file.metadata().map_or(0, |metadata| metadata.len());
        if bytes > MOST_CACHED_BYTES {
            break;
        }
        file.parse_cache.is_on = true;
    }
}

/// The compiler's and the tests' files below `folder`.
pub fn raw_files(folder: &Path, log: &mut Log) -> Result<Vec<RawFile>> {
    let found = discover::walk(&[folder.into()], &[], None, log)?;
    let raw =
        found.into_par_iter().map(|input| Some(RawFile { kind: input::raw_kind(&input)?, input })).collect::<Vec<_>>();
    Ok(raw.into_iter().flatten().collect())
}

/// Fails if there was no usable report, or if an unreadable base leaves reports that hold only what ran.
fn require_data(files: usize, log: &Log) -> Result<()> {
    let bases: foldhash::HashSet<&String> = log.reports.iter().flat_map(|report| &report.bases).collect();
    if let Some(fault) = log.errors.iter().find(|fault| bases.iter().any(|base| fault.report.ends_with(*base))) {
        return Err(Error::input(format!(
            "{fault}\nwithout this base, the reports beside it hold only what ran; measure again"
        )));
    }
    // The tests of a damaged base are still listed, on a site whose badge says that it has no figure.
    let has_lost_tests = !log.tests.is_empty() && !log.errors.is_empty();
    if has_lost_tests
        || log.reports.iter().any(|report| report.sections > 0)
        || !log.reports.is_empty() && log.errors.is_empty() && log.warnings.is_empty()
    {
        return Ok(());
    }
    let mut lines: Vec<String> = log.errors.iter().chain(&log.warnings).take(10).map(Diagnostic::to_string).collect();
    lines.extend(log.notes.iter().cloned());
    if lines.is_empty() || log.errors.is_empty() && log.reports.is_empty() {
        lines.insert(
            0,
            format!(
                "no coverage report among {}; covsite looks for {}",
                counted(files, "file"),
                formats::Format::all_in_words()
            ),
        );
    }
    Err(Error::input(lines.join("\n")))
}
