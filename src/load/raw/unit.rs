//! Holds a translation unit's records between reading them and checking their freshness.

use std::path::Path;
use std::sync::Mutex;

use crate::formats::{Origin, Page, Sink};
use crate::model::{FileCoverage, SourcePath, TestId};
use crate::support::threads::{locked, unlocked};

/// What one run of a compiler recorded.
pub struct Unit<'a> {
    pub origin: Origin<'a>,
    /// Its notes, whose date is taken for that of the compile.
    pub file: &'a Path,
}

impl Unit<'_> {
    /// The place among `paths` of the source that was compiled. Build systems name an object after its source, with or without the extension, and may
    /// put a target or folders in front: `calc.c.gcno`, `tests-calc.gcno`, `src_calc.c.gcno`.
    pub fn main_source<'p>(&self, paths: impl Iterator<Item = &'p SourcePath>) -> Option<usize> {
        let object = self.file.file_stem()?.to_str()?;
        let matching_length = |path: &SourcePath| {
            let names = [path.file_name(), path.file_name().rsplit_once('.')?.0];
            let is_ending =
                |name: &&str| object.strip_suffix(name).is_some_and(|start| !start.ends_with(char::is_alphanumeric));
            names.into_iter().find(is_ending).filter(|_| !path.is_header()).map(str::len)
        };
        paths.enumerate().filter_map(|(at, path)| Some((matching_length(path)?, at))).max().map(|(_, at)| at)
    }
}

/// Collects a unit's records instead of passing them to the sink, so that they can be checked first.
pub struct Collector<'a> {
    sink: &'a dyn Sink,
    files: Mutex<Vec<(SourcePath, FileCoverage)>>,
}

impl<'a> Collector<'a> {
    pub fn new(sink: &'a dyn Sink) -> Self {
        Self { sink, files: Mutex::default() }
    }

    pub fn finish(self) -> Vec<(SourcePath, FileCoverage)> {
        unlocked(self.files)
    }
}

impl Sink for Collector<'_> {
    fn below(&self, folders: &[&str], path: SourcePath) -> (SourcePath, bool) {
        self.sink.below(folders, path)
    }

    fn wants(&self, path: &SourcePath) -> bool {
        self.sink.wants(path)
    }

    fn wants_names(&self) -> bool {
        self.sink.wants_names()
    }

    fn measurement(&self, _: &Origin<'_>, path: SourcePath, data: &mut FileCoverage, _: Option<TestId>) {
        if self.wants(&path) {
            locked(&self.files).push((path, std::mem::take(data)));
        }
    }

    // A compiler's data has no pages.
    fn page(&self, _: &Origin<'_>, _: Page) {}
}
