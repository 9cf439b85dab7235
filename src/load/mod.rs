//! From the inputs to the source files that count: walk, read, merge, locate, name and filter.

mod discover;
mod filters;
mod input;
mod naming;
mod pages;
mod spellings;
mod store;

use std::collections::BTreeMap;
use std::path::PathBuf;

use rayon::prelude::*;

pub use filters::Removal;
pub use input::Report;

use crate::formats;
use crate::index::File;
use crate::model::{Diagnostic, FileCoverage, SourcePath};
use crate::settings::config::Settings;
use crate::source::{self, Source};
use crate::support::error::{Error, Result};
use crate::support::stages::Stages;
use crate::support::text::{counted, some_of};
use discover::Input;
use input::Outcome;
use store::Store;

/// What there is to say about the inputs, besides their data.
#[derive(Default)]
pub struct Log {
    pub reports: Vec<Report>,
    pub removals: Vec<Removal>,
    pub notes: Vec<String>,
    pub warnings: Vec<Diagnostic>,
    pub errors: Vec<Diagnostic>,
}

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
    let outcomes = stages.run("read", found.len(), |step| {
        found.par_iter().with_max_len(1).map(|input| input::read(input, &store)).inspect(|_| step()).collect()
    });
    record(&found, outcomes, &mut log)?;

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

/// Files what reading found in the log; fails if there was no report at all.
fn record(found: &[Input], outcomes: Vec<Outcome>, log: &mut Log) -> Result<()> {
    let (mut skipped, mut raw) = (Vec::new(), Vec::new());
    let mut uncounted: BTreeMap<&str, u64> = BTreeMap::new();
    for (input, outcome) in found.iter().zip(outcomes) {
        match outcome {
            Outcome::Read(report, error) => {
                log.warnings.extend(report.warnings.iter().cloned());
                log.errors.extend(error);
                report.uncounted.iter().for_each(|(what, count)| *uncounted.entry(what).or_default() += count);
                log.reports.push(*report);
            }
            Outcome::Failed(error) => log.errors.push(error),
            Outcome::Empty(warning) => log.warnings.push(warning),
            Outcome::Raw(advice) => raw.push((advice, input.label.as_str())),
            Outcome::Skipped { suspect: true } => skipped.push(input.label.as_str()),
            Outcome::Skipped { suspect: false } => {}
        }
    }
    raw.sort_unstable();
    for same_kind in raw.chunk_by(|a, b| a.0 == b.0) {
        let names: Vec<&str> = same_kind.iter().map(|(_, name)| *name).collect();
        log.notes.push(format!("skipped {}: {}", some_of(&names), same_kind[0].0));
    }
    if !skipped.is_empty() {
        log.notes.push(format!("skipped {}: the content is no report that covsite reads", some_of(&skipped)));
    }
    for (what, count) in uncounted {
        log.notes.push(format!("left out {} {what}", counted(count, "record")));
    }
    pages::check_indexes(log);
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
            format!("no coverage report among {}; covsite looks for {}", counted(found.len(), "file"), formats::KNOWN),
        );
    }
    Err(Error::new(lines.join("\n")))
}
