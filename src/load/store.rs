//! Merges the data of all reports as it arrives, so that memory follows the result and not the input.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::entry::{Spelled, ambiguous_path};
use super::log::{Log, Removal};
use super::pages::Views;
use super::test_names::TestNames;
use crate::formats::{Origin, Page, Sink};
use crate::identity::{Speller, Spelling, file_near};
use crate::model::{Code, Diagnostic, FaultScope, FileCoverage, Outline, SourcePath, Sum, TestId, Tests};
use crate::settings::options::Options;
use crate::support::files::FileDate;
use crate::support::threads::{locked, unlocked};

/// How many reports of one file are remembered, to be compared.
const WITNESSES: usize = 4;

pub struct Store<'a> {
    speller: &'a Speller<'a>,
    keeps_system_headers: bool,
    wants_names: bool,
    /// A lock for each file, so that threads only wait for each other to look one up.
    files: Mutex<HashMap<Spelling, Arc<Mutex<Slot>>>>,
    system_headers: Mutex<HashSet<SourcePath>>,
    views: Mutex<Views>,
    tests: Option<Mutex<TestNames>>,
}

/// The maps keep their lowest keys, so that the order of the reports does not show.
#[derive(Default)]
struct Slot {
    sum: Sum,
    first_report: Option<String>,
    oldest: Option<FileDate>,
    /// The first report with each version.
    versions: BTreeMap<String, String>,
    /// By report, the outline of its records and its folder. Only kept for a relative path that is ambiguous.
    outlines: BTreeMap<String, (Outline, Option<PathBuf>)>,
}

impl<'a> Store<'a> {
    pub fn new(options: &Options, speller: &'a Speller<'a>) -> Self {
        let (files, system_headers, views) = Default::default();
        let tests = (!options.no_tests).then(Mutex::default);
        let (keeps_system_headers, wants_names) = (options.keep_system_headers, !options.no_denoise);
        Self { speller, keeps_system_headers, wants_names, files, system_headers, views, tests }
    }

    /// `None` if the file is left out.
    fn admit(&self, path: SourcePath) -> Option<SourcePath> {
        let path = self.speller.rewritten(path);
        if !self.keeps_system_headers && path.is_system_header() {
            locked(&self.system_headers).insert(path);
            return None;
        }
        Some(path)
    }

    fn slot(&self, origin: &Origin<'_>, path: SourcePath) -> Option<(Arc<Mutex<Slot>>, bool)> {
        let spelling = self.speller.spell(origin.folder, self.admit(path)?);
        // Headers are not compared, since each object has different lines of the same header.
        let is_doubtful = !spelling.path.is_absolute() && spelling.anchor.is_none() && !spelling.path.is_header();
        Some((Arc::clone(locked(&self.files).entry(spelling).or_default()), is_doubtful))
    }

    /// The measured files in the order of their spellings, the pages, and the tests.
    pub fn finish(self, log: &mut Log) -> (Vec<Spelled>, Views, Tests) {
        let mut slots: Vec<_> = unlocked(self.files).into_iter().collect();
        slots.sort_by(|a, b| a.0.cmp(&b.0));
        let finish = |(spelling, slot): (Spelling, Arc<Mutex<Slot>>)| {
            let slot = std::mem::take(&mut *locked(&slot));
            let warnings = slot.contradictions(&spelling.path);
            (
                Spelled {
                    spelling,
                    data: slot.sum.finish(),
                    report: slot.first_report.unwrap_or_default(),
                    embedded: None,
                    date: slot.oldest,
                },
                warnings,
            )
        };
        let (mut files, warnings): (Vec<_>, Vec<_>) = slots.into_par_iter().map(finish).unzip();
        files.retain(|file| !file.data.is_empty());
        log.warnings.extend(warnings.into_iter().flatten());
        let system_headers = unlocked(self.system_headers).len();
        log.removals.extend((system_headers > 0).then(|| Removal::of_system_headers(system_headers)));
        let tests =
            self.tests.map(unlocked).unwrap_or_default().finish(files.par_iter_mut().map(|file| &mut file.data));
        (files, unlocked(self.views), tests)
    }
}

impl Slot {
    fn contradictions(&self, path: &SourcePath) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        if let [first, second, ..] = self.versions.values().collect::<Vec<_>>()[..] {
            let message = format!(
                "it measured another version of {path} than {first} did; their lines may not match, so measure all at one commit"
            );
            warnings.push(Diagnostic::new(Code::VersionMismatch, second, None, message).within(FaultScope::file(path)));
        }
        let folder = |report: &'_ str| report.trim_end_matches(|c| c != '/').to_owned();
        let Some((first, (own, own_folder))) = self.outlines.first_key_value() else { return warnings };
        let near = |folder: &Option<PathBuf>| file_near(folder.as_ref()?, path);
        let mut elsewhere = self.outlines.iter().filter(|(report, _)| folder(report) != folder(first));
        warnings.extend(elsewhere.find_map(|(second, (other, other_folder))| {
            let reason = if !own.closely_resembles(other) {
                "its records are unlike those in"
            } else if near(own_folder)? != near(other_folder)? {
                "outside the project, the file near it is not the one near"
            } else {
                return None;
            };
            Some(ambiguous_path(second, path, &format!("{reason} {first}, but they are added up")))
        }));
        warnings
    }
}

impl Sink for Store<'_> {
    fn below(&self, folders: &[&str], path: SourcePath) -> (SourcePath, bool) {
        self.speller.below(folders, path)
    }

    fn wants(&self, path: &SourcePath) -> bool {
        self.admit(path.clone()).is_some()
    }

    fn wants_names(&self) -> bool {
        self.wants_names
    }

    fn measurement(&self, origin: &Origin<'_>, path: SourcePath, data: &mut FileCoverage, test: Option<TestId>) {
        let Some((slot, is_doubtful)) = self.slot(origin, path) else { return };
        let (mut slot, report) = (locked(&slot), origin.label);
        if slot.first_report.as_deref().is_none_or(|first| report < first) {
            slot.first_report = Some(report.into());
        }
        slot.oldest = slot.oldest.into_iter().chain(origin.date).min();
        let is_early = slot.outlines.len() < WITNESSES
            || slot.outlines.keys().next_back().is_some_and(|last| report < last.as_str());
        if is_doubtful && is_early && report.contains('/') {
            let new = || (Outline::default(), origin.folder.map(Into::into));
            slot.outlines.entry(report.into()).or_insert_with(new).0.add(data);
            if slot.outlines.len() > WITNESSES {
                slot.outlines.pop_last();
            }
        }
        slot.sum.add(data, test);
    }

    fn version(&self, origin: &Origin<'_>, path: &SourcePath, version: &str) {
        let Some((slot, _)) = self.slot(origin, path.clone()) else { return };
        let versions = &mut locked(&slot).versions;
        let first = versions.entry(version.into()).or_insert_with(|| origin.label.into());
        if origin.label < first.as_str() {
            *first = origin.label.into();
        }
        if versions.len() > WITNESSES {
            versions.pop_last();
        }
    }

    fn page(&self, origin: &Origin<'_>, page: Page) {
        if let Some(path) = self.admit(page.path.clone()) {
            let mut spelling = self.speller.spell(origin.folder, path);
            // A genhtml site mirrors the sources' folders, so keep the anchor only if the source itself is there.
            spelling.anchor.take_if(|anchor| !anchor.join(spelling.path.as_str()).is_file());
            locked(&self.views).offer(spelling, page);
        }
    }

    fn test(&self, name: &str, reports_folder: Option<&str>) -> Option<TestId> {
        Some(locked(self.tests.as_ref()?).id(name, reports_folder))
    }
}
