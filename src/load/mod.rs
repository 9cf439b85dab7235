//! From the inputs to the source files that count: walk, read, merge, locate, name and filter.

mod discover;
mod filters;
mod group;
mod input;
mod log;
mod naming;
mod outcome;
mod pages;
pub mod raw;
mod spellings;
mod store;

use std::path::{Path, PathBuf};

use rayon::prelude::*;

pub use log::{Log, Removal};

use crate::formats;
use crate::index::File;
use crate::model::{Diagnostic, FileCoverage, SourcePath};
use crate::settings::config::Settings;
use crate::source::{self, Source};
use crate::support::error::{Error, Result};
use crate::support::stages::Stages;
use crate::support::text::counted;
use raw::RawFile;
use store::Store;

pub struct Loaded {
    /// Sorted by name.
    pub files: Vec<File>,
    /// Sorted; a file's test sets index this.
    pub tests: Vec<String>,
    pub log: Log,
}

/// A source file on its way through the steps.
struct Entry {
    path: SourcePath,
    name: String,
    data: FileCoverage,
    source: Source,
}

impl Entry {
    fn new(path: SourcePath, data: FileCoverage) -> Self {
        Self { name: path.to_string(), path, data, source: Source::Missing }
    }
}

pub fn load(inputs: &[PathBuf], ignore: &[PathBuf], settings: &Settings, stages: &Stages) -> Result<Loaded> {
    let options = &settings.options;
    let mut log = Log::default();
    let found = stages.time("walk", || discover::walk(inputs, ignore, &mut log))?;
    let store = Store::new(options);
    log.record(group::read(&found, options, &store, stages));
    pages::check_indexes(&mut log);
    require_data(found.len(), &log)?;

    let (entries, tests) = stages.time("locate", || -> Result<_> {
        let (mut entries, views, tests) = store.finish(&mut log);
        let first_view = entries.len();
        let embedded = pages::add(views, &mut entries, &mut log);
        let paths: Vec<&SourcePath> = entries.iter().map(|entry| &entry.path).collect();
        let located = source::locate(&paths, &settings.roots);
        for (at, (entry, located)) in entries.iter_mut().zip(located).enumerate() {
            // A page's own text is what was measured; the disk's may have moved on.
            if let Some(located) = located.filter(|_| at < first_view || matches!(entry.source, Source::Missing)) {
                entry.source = Source::Disk(located);
            }
        }
        embedded.lend_to(&mut entries);
        let shared_root = spellings::unify(&mut entries, &mut log);
        let has_root = naming::name(&mut entries, shared_root.as_deref(), &settings.roots);
        filters::choose_files(&mut entries, options, &mut log)?;
        if !has_root {
            // The files that kept the others from having a folder in common may be gone now.
            naming::name(&mut entries, None, &settings.roots);
        }
        filters::thin_records(&mut entries, options, &mut log);
        Ok((entries, tests))
    })?;

    let mut files: Vec<File> = stages.run("demangle", entries.len(), |step| {
        let fold = |Entry { path, name, mut data, source }| {
            step();
            data.settle_branches();
            File::new(path, name, data, source)
        };
        entries.into_par_iter().with_max_len(4).map(fold).collect()
    });
    filters::exclude_functions(&mut files, options, &mut log)?;
    files.retain(|file| !file.data.is_empty());
    files.par_sort_unstable_by(|a, b| a.name.cmp(&b.name));
    log.warnings.sort_by(|a, b| (&a.report, a.line, a.code).cmp(&(&b.report, b.line, b.code)));
    Ok(Loaded { files, tests, log })
}

/// The compiler's and the tests' files below `folder`.
pub fn raw_files(folder: &Path, log: &mut Log) -> Result<Vec<RawFile>> {
    let found = discover::walk(&[folder.into()], &[], log)?;
    Ok(found.into_par_iter().filter_map(|input| Some(RawFile { kind: input::raw_kind(&input)?, input })).collect())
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
