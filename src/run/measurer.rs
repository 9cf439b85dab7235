//! Reads a build once, and then the counters of each test against it.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::SystemTime;

use super::build;
use super::death_tests::DeathTests;
use super::folder::Current;
use super::options::RunOptions;
use super::records::{BaseFiles, Records, TestData};
use super::runner::Test;
use crate::formats::{Raw, StoredDoubt};
use crate::load::raw::{Build, COMPILER_FLAGS, Extent, Freshness};
use crate::load::stored::files::State;
use crate::load::{self, Log, ReadResult};
use crate::model::SourcePath;
use crate::source::slashed;
use crate::support::error::{Error, Result};
use crate::support::files::is_in_build_folder;
use crate::support::stages::Stages;
use crate::trust::Doubts;
use crate::trust::snapshot::Snapshot;

pub struct Measurer<'a> {
    freshness: &'a Freshness<'a>,
    build: Build,
    /// All of the build, at zero.
    base: BaseFiles,
    programs: BTreeMap<String, String>,
    last_link: SystemTime,
    death_tests: DeathTests,
}

impl<'a> Measurer<'a> {
    pub fn new(options: &RunOptions, freshness: &'a Freshness<'a>, stages: &Stages, log: &mut Log) -> Result<Self> {
        let mut outcomes = Vec::new();
        let notes = std::mem::take(&mut log.notes);
        let mut files = load::raw_files(&options.build, log)?;
        // Drop the walk's notes, since it would remark on the links to each shared library.
        log.notes = notes;
        files.retain(|file| matches!(file.kind, Raw::Notes | Raw::Program));
        let (programs, last_link) = build::programs(&files);
        let (build, _) = Build::new(files, &options.toolchain, std::slice::from_ref(&options.build), &mut outcomes);
        let records = Records::new(options.keep_system_headers);
        outcomes.extend(build.read(&[], Extent::Whole, freshness, &records, stages));
        // Drop the notes too: they would say that the build has not run, which is intended here.
        outcomes.retain(|outcome| !matches!(outcome, ReadResult::Note(_)));
        log.record(outcomes);
        let mut files = records.finish();
        files.iter_mut().for_each(|(path, data)| data.source_hashes.extend(freshness.hash_of(path)));
        if files.is_empty() {
            let faults: String = log.errors.iter().take(5).map(|fault| format!("\n{fault}")).collect();
            let build = options.build.display();
            return Err(Error::tool(format!("{build} has nothing to measure; {COMPILER_FLAGS}{faults}")));
        }
        let base = BaseFiles::new(files, options.keep_system_headers);
        Ok(Self { freshness, build, death_tests: DeathTests::find(&base, freshness), base, programs, last_link })
    }

    /// `top` is the project's folder, and `log` has the faults of the build.
    pub fn current<'b>(&'b self, build: &'b Path, top: &Path, log: &Log) -> Result<Current<'b>> {
        let place = |path: &SourcePath| {
            let file = self.freshness.file_of(path).filter(|file| !is_in_build_folder(file))?;
            Some((path.to_string(), slashed(file.strip_prefix(top).ok()?)))
        };
        let places: BTreeMap<_, _> = self.base.files.iter().filter_map(|(path, _)| place(path)).collect();
        let snapshot = if places.is_empty() { Snapshot::default() } else { Snapshot::take(top)? };
        let is_newer = |path: &str| {
            top.join(path).metadata().and_then(|file| file.modified()).is_ok_and(|saved| saved > self.last_link)
        };
        let may_be_behind = snapshot.edited_headers().any(is_newer);
        let (plan, programs) = (build::plan(build), self.programs.clone());
        let state = State { top: top.into(), places, snapshot, plan, programs, may_be_behind, ..State::default() };
        Ok(Current { build, files: &self.base, doubts: doubts(log), state })
    }

    pub fn expects_crash(&self, test: &Test, data: &TestData) -> bool {
        self.death_tests.has(test, data, &self.base)
    }

    pub fn has_program(&self, path: &str) -> bool {
        self.programs.contains_key(path)
    }

    /// `None` if the folder has no counters of this build.
    pub fn read(&self, test: &str, counters: &Path, log: &mut Log) -> Result<Option<TestData>> {
        let mut files = if counters.exists() { load::raw_files(counters, log)? } else { Vec::new() };
        for input in files.iter_mut().map(|file| &mut file.input) {
            input.label = format!("{} of {test}", input.label.rsplit('/').next().unwrap_or_default());
        }
        let recorder = self.base.recorder();
        if !files.is_empty() {
            log.record(self.build.read(&files, Extent::Ran, self.freshness, &recorder, &Stages::default()));
        }
        Ok((!std::mem::take(&mut log.reports).is_empty()).then(|| recorder.finish()))
    }
}

/// The log's doubts, to be stored with the data so that no later command forgets them.
pub fn doubts(log: &Log) -> Vec<StoredDoubt> {
    Doubts::new(log.faults(), SourcePath::to_string).to_store()
}
