//! Finds the sources that a build names, before the merge has decided what each path means.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use foldhash::{HashMap, HashSet};

use crate::identity::{self, Speller};
use crate::model::SourcePath;
use crate::source::{self, Roots};
use crate::support::cache::Cache;
use crate::support::files::FileDate;
use crate::support::threads::locked;

pub struct Whereabouts<'a> {
    speller: &'a Speller<'a>,
    roots: &'a Roots,
    /// Where the recorded paths lead, as they are and then by their endings.
    as_recorded: Cache<SourcePath, Option<OnDisk>>,
    relocated: Mutex<HashMap<SourcePath, Option<OnDisk>>>,
}

#[derive(Clone)]
pub struct OnDisk {
    pub file: PathBuf,
    /// `None` if the file is missing.
    pub saved: Option<SystemTime>,
    pub is_relocated: bool,
}

impl<'a> Whereabouts<'a> {
    pub fn new(speller: &'a Speller<'a>, roots: &'a Roots) -> Self {
        Self { speller, roots, as_recorded: Cache::default(), relocated: Mutex::default() }
    }

    pub fn as_recorded(&self, path: &SourcePath) -> Arc<Option<OnDisk>> {
        self.as_recorded.get(path.clone(), || {
            let file = identity::file_as_recorded(&self.speller.spelling_of(path).path, self.roots)?;
            Some(OnDisk { saved: FileDate::of(&file).map(|date| date.time), file, is_relocated: false })
        })
    }

    /// Looks for the sources that are not where they were recorded. All paths are searched together, since each is
    /// evidence of where the others moved.
    pub fn relocate(&self) {
        let paths = self.as_recorded.keys();
        let mut relocated = locked(&self.relocated).clone();
        if paths.iter().all(|path| relocated.contains_key(path)) {
            return;
        }
        let spellings: Vec<_> = paths.iter().map(|path| self.speller.spelling_of(path)).collect();
        for (path, file) in paths.into_iter().zip(identity::files_of(&spellings, self.roots)) {
            let found =
                |file: PathBuf| OnDisk { saved: FileDate::of(&file).map(|date| date.time), file, is_relocated: true };
            relocated.insert(path, file.map(found));
        }
        *locked(&self.relocated) = relocated;
    }

    pub fn on_disk(&self, path: &SourcePath) -> Option<OnDisk> {
        (*self.as_recorded(path)).clone().or_else(|| locked(&self.relocated).get(path)?.clone())
    }

    /// The files of all paths that have been asked for.
    pub fn all_on_disk(&self) -> HashSet<PathBuf> {
        self.as_recorded.keys().iter().filter_map(|path| Some(self.on_disk(path)?.file)).collect()
    }

    /// Whether it has been looked for everywhere, in vain.
    pub fn is_nowhere(&self, path: &SourcePath) -> bool {
        matches!(locked(&self.relocated).get(path), Some(None))
    }

    /// A short name for messages, which must show no path of this machine.
    pub fn name_of(&self, path: &SourcePath) -> String {
        let in_project = |source: OnDisk| Some(source::slashed(source.file.strip_prefix(self.roots.project()?).ok()?));
        self.on_disk(path).and_then(in_project).unwrap_or_else(|| path.file_name().into())
    }
}
