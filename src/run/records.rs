//! Collects records under the paths that the compiler recorded: a build's at zero, and a test's against those.

use std::collections::BTreeMap;
use std::sync::Mutex;

use foldhash::HashMap;

use crate::formats::native::schema::{FileEntry, SymbolEntry};
use crate::formats::{Origin, Page, Sink};
use crate::model::{FileCoverage, Hits, SourcePath, Sum, TestId, Totals};
use crate::support::threads::{locked, unlocked};

pub type Files = Vec<(SourcePath, FileCoverage)>;

pub struct Records {
    keeps_system_headers: bool,
    files: Mutex<BTreeMap<SourcePath, Sum>>,
}

impl Records {
    pub fn new(keeps_system_headers: bool) -> Self {
        Self { keeps_system_headers, files: Mutex::default() }
    }

    /// Sorted.
    pub fn finish(self) -> Files {
        unlocked(self.files).into_iter().map(|(path, sum)| (path, sum.finish())).collect()
    }
}

impl Sink for Records {
    fn wants(&self, path: &SourcePath) -> bool {
        self.keeps_system_headers || !path.is_system_header()
    }

    fn measurement(&self, _: &Origin<'_>, path: SourcePath, data: &mut FileCoverage, _: Option<TestId>) {
        if self.wants(&path) {
            locked(&self.files).entry(path).or_default().add(data, None);
        }
    }

    // A compiler's data has no pages.
    fn page(&self, _: &Origin<'_>, _: Page) {}
}

pub fn entries(files: &Files) -> Vec<FileEntry<'_>> {
    let entries = files.iter().map(|(path, data)| FileEntry {
        other_symbols: data.symbols.iter().map(|symbol| SymbolEntry::new(symbol, None)).collect(),
        ..FileEntry::new(path.as_str(), Totals::default(), data)
    });
    entries.collect()
}

/// What one test adds to a base.
#[derive(Default)]
pub struct TestData {
    /// By the file's place in the base.
    pub hits: Vec<(u32, Hits)>,
    /// The records that the base lacks.
    pub rest: Files,
}

/// A base's files, which are normalised, and their places.
pub struct BaseFiles {
    pub files: Files,
    places: HashMap<SourcePath, usize>,
    keeps_system_headers: bool,
}

impl BaseFiles {
    pub fn new(files: Files, keeps_system_headers: bool) -> Self {
        let places = files.iter().zip(0..).map(|((path, _), at)| (path.clone(), at)).collect();
        Self { files, places, keeps_system_headers }
    }

    pub fn place_of(&self, path: &SourcePath) -> Option<usize> {
        self.places.get(path).copied()
    }

    pub fn recorder(&self) -> TestRecorder<'_> {
        TestRecorder { base: self, hits: Mutex::default(), rest: Records::new(self.keeps_system_headers) }
    }
}

pub struct TestRecorder<'a> {
    base: &'a BaseFiles,
    hits: Mutex<BTreeMap<u32, Hits>>,
    rest: Records,
}

impl TestRecorder<'_> {
    pub fn finish(self) -> TestData {
        let mut hits: Vec<_> = unlocked(self.hits).into_iter().filter(|(_, hits)| *hits != Hits::default()).collect();
        hits.iter_mut().for_each(|(_, hits)| hits.normalise());
        TestData { hits, rest: self.rest.finish() }
    }
}

impl Sink for TestRecorder<'_> {
    fn wants(&self, path: &SourcePath) -> bool {
        self.rest.wants(path)
    }

    fn measurement(&self, origin: &Origin<'_>, path: SourcePath, data: &mut FileCoverage, _: Option<TestId>) {
        if let Some(at) = self.base.place_of(&path) {
            locked(&self.hits).entry(at as u32).or_default().take(data, &self.base.files[at].1);
        }
        if !data.is_empty() || !data.vectors.is_empty() || !data.instances.is_empty() {
            self.rest.measurement(origin, path, data, None);
        }
    }

    fn page(&self, _: &Origin<'_>, _: Page) {}
}
