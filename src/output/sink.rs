//! What the site needs of an output.

use std::path::Path;

use crate::support::error::Result;

/// Takes the files of one site, from many threads. Paths are relative, with `/` between plain names.
pub trait Output: Sync {
    /// Says which pages are to come.
    fn announce(&self, paths: &mut dyn Iterator<Item = &str>) -> Result<()>;
    /// The file may wait for a later call.
    fn write(&self, path: &str, content: Vec<u8>) -> Result<()>;
    /// Writes those that wait.
    fn flush(&self) -> Result<()>;
    /// Takes a copy of the history at `original`.
    fn publish_history(&self, original: &Path, content: Vec<u8>) -> Result<()>;
}

pub struct Written {
    pub files: usize,
    pub bytes: u64,
}
