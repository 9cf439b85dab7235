//! From the inputs to the source files that count: walk, read, identify, merge, name and filter.

pub mod categories;
mod damage;
pub mod denoise;
mod discover;
mod entry;
mod faults;
mod filters;
mod group;
mod input;
mod log;
mod outcome;
mod pages;
mod pruning;
pub mod raw;
mod store;
pub mod stored;
mod test_names;

use std::path::{Path, PathBuf};

use rayon::prelude::*;

pub use input::{may_be_report, whole_text};
pub use log::{Classification, Log, Removal};
pub use outcome::{ReadResult, Report};

use crate::formats;
use crate::identity::{self, Speller};
use crate::index::File;
use crate::model::{Code, Diagnostic, Tests};
use crate::settings::config::Settings;
use crate::support::error::{Error, Result};
use crate::support::stages::Stages;
use crate::support::text::counted;
use crate::trust::edits::Edits;
use entry::Entry;
use raw::{Freshness, RawFile};
use store::Store;

/// Demangled names are a fifth of a project's memory. Past this many symbols, that matters more than the time.
const MOST_DEMANGLED_NAMES: usize = 1_000_000;

pub struct Loaded {
    /// Sorted by name.
    pub files: Vec<File>,
    pub tests: Tests,
    pub log: Log,
}

/// Whether reports are expected to be of the sources that are there.
#[derive(Clone, Copy, PartialEq)]
pub enum Age {
    Current,
    /// As a baseline is, or the reports that tests are chosen by.
    Earlier,
}

pub fn load(inputs: &[PathBuf], ignore: &[PathBuf], age: Age, settings: &Settings, stages: &Stages) -> Result<Loaded> {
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
            // The files that kept the others from having a folder in common may be gone now.
            name(&mut entries);
        }
        faults::attach(&mut log, &mut entries, &spelled, &speller);
        let stale: Vec<_> = entries.par_iter_mut().flat_map_iter(|entry| entry.check_source(&edits)).collect();
        log.warnings
            .extend(stale.into_iter().filter(|warning| age == Age::Current || warning.kind != Code::StaleSource));
        categories::assign(&mut entries, &settings.code, &mut log)?;
        if options.product_only {
            filters::keep_product(&mut entries, &mut log);
        }
        filters::drop_metrics(&mut entries, options, &mut log);
        Ok((entries, tests))
    })?;

    let symbols: usize = entries.iter().map(|entry| entry.data.symbols.len()).sum();
    let mut files = stages.map("demangle", entries, |Entry { id, data, source, category, .. }| {
        let mut file = File::new(id.path, id.name, data, source);
        (file.in_project, file.category) = (id.in_project, category);
        if symbols > MOST_DEMANGLED_NAMES {
            file.forget_demangled_names();
        }
        file
    });
    stages.time("prune", || pruning::prune(&mut files, options, &mut log))?;
    filters::exclude_functions(&mut files, options, &mut log)?;
    files.retain(|file| !file.data.is_empty());
    files.sort_by(|a, b| a.name.cmp(&b.name));
    log.warnings.sort_by(|a, b| (&a.report, a.line, a.code).cmp(&(&b.report, b.line, b.code)));
    // Many objects may find the same fault with one source.
    log.warnings.dedup();
    Ok(Loaded { files, tests, log })
}

/// The compiler's and the tests' files below `folder`.
pub fn raw_files(folder: &Path, log: &mut Log) -> Result<Vec<RawFile>> {
    let found = discover::walk(&[folder.into()], &[], None, log)?;
    let raw =
        found.into_par_iter().map(|input| Some(RawFile { kind: input::raw_kind(&input)?, input })).collect::<Vec<_>>();
    Ok(raw.into_iter().flatten().collect())
}

/// Fails if there was no report at all.
fn require_data(files: usize, log: &Log) -> Result<()> {
    if log.reports.iter().any(|report| report.sections > 0)
        || !log.reports.is_empty() && log.errors.is_empty() && log.warnings.is_empty()
    {
        return Ok(());
    }
    let mut lines: Vec<String> = log.errors.iter().chain(&log.warnings).take(10).map(Diagnostic::to_string).collect();
    lines.extend(log.notes.iter().cloned());
    if lines.is_empty() || log.errors.is_empty() && log.reports.is_empty() {
        lines.insert(
            0,
            format!("no coverage report among {}; covsite looks for {}", counted(files, "file"), formats::KNOWN),
        );
    }
    Err(Error::new(lines.join("\n")))
}
