//! Collects one run's records under the paths that the compiler recorded.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};

use crate::formats::{Origin, Page, Sink};
use crate::model::{FileCoverage, SourcePath, Sum, TestId};
use crate::support::threads::locked;

pub type Files = BTreeMap<SourcePath, FileCoverage>;

pub struct Records {
    keeps_system_headers: bool,
    files: Mutex<Files>,
}

impl Records {
    pub fn new(keeps_system_headers: bool) -> Self {
        Self { keeps_system_headers, files: Mutex::default() }
    }

    pub fn empty_like(&self) -> Self {
        Self::new(self.keeps_system_headers)
    }

    pub fn is_empty(&self) -> bool {
        self.files().is_empty()
    }

    pub fn files(&self) -> MutexGuard<'_, Files> {
        locked(&self.files)
    }

    /// What these records add to `base`, which is at zero.
    pub fn beyond(self, base: &Self) -> Files {
        let (mut files, base) = (std::mem::take(&mut *self.files()), base.files());
        files.retain(|path, data| {
            base.get(path).inspect(|base| data.remove_idle_in(base));
            !data.is_empty()
        });
        files
    }
}

impl Sink for Records {
    fn wants(&self, path: &SourcePath) -> bool {
        self.keeps_system_headers || !path.is_system_header()
    }

    fn measurement(&self, _: &Origin<'_>, path: SourcePath, data: &mut FileCoverage, _: Option<TestId>) {
        if self.wants(&path) {
            let mut files = self.files();
            let known = files.entry(path).or_default();
            let mut sum = Sum::from(std::mem::take(known));
            sum.add(data, None);
            *known = sum.finish();
        }
    }

    // A compiler's data has no pages.
    fn page(&self, _: &Origin<'_>, _: Page) {}
}
