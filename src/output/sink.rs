//! What the site needs of an output.

use std::path::Path;

use crate::support::error::Result;

/// Takes the files of one site, from many threads. Paths are relative, with `/` between plain names.
pub trait Output: Sync {
    /// Says which pages are to come.
    fn announce(&self, paths: &mut dyn Iterator<Item = &str>) -> Result<()>;
    fn write(&self, path: &str, content: Vec<u8>) -> Result<()>;
    /// Data for `loadData` in `assets/js/core.js`. It is a script of its own, since a page from a file cannot fetch.
    fn write_data(&self, path: &str, json: &[u8]) -> Result<()> {
        self.write(path, [b"covsiteData(\"", path.as_bytes(), b"\",", json, b");\n"].concat())
    }
    /// Takes a copy of the history at `original`.
    fn publish_history(&self, original: &Path, content: Vec<u8>) -> Result<()>;
}

pub struct Written {
    pub files: usize,
    pub bytes: u64,
}
