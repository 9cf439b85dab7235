//! Git's index, and a copy of it through which git sees every change in the work tree.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::git;
use crate::support::error::{Error, Result};

const SUBMODULE_MODE: &str = "160000";

pub struct GitIndex {
    top: PathBuf,
    pub entries: Vec<IndexEntry>,
}

pub struct IndexEntry {
    pub path: String,
    mode: String,
    /// Whether it is marked `assume-unchanged`, or is outside a sparse checkout. Git then does not look at the file.
    is_assumed: bool,
    pub is_skipped: bool,
}

impl IndexEntry {
    /// From `TAG MODE ID STAGE<tab>PATH`.
    fn parse(line: &[u8]) -> Option<Self> {
        let line = String::from_utf8_lossy(line);
        let (fields, path) = line.split_once('\t')?;
        let [tag, mode, ..] = fields.split(' ').collect::<Vec<_>>()[..] else { return None };
        let (is_assumed, is_skipped) = (tag.contains(char::is_lowercase), tag.eq_ignore_ascii_case("s"));
        Some(Self { path: path.into(), mode: mode.into(), is_assumed, is_skipped })
    }
}

impl GitIndex {
    pub fn read(top: &Path) -> Result<Self> {
        let listing = git::output(top, &["ls-files", "-z", "-v", "--stage"])?;
        Ok(Self { top: top.into(), entries: git::entries(&listing).filter_map(IndexEntry::parse).collect() })
    }

    /// The folders of the submodules, whether they are checked out or not.
    pub fn submodules(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().filter(|entry| entry.mode == SUBMODULE_MODE).map(|entry| entry.path.as_str())
    }

    /// Runs git as if `new_files` were added, and no file were marked as unchanged. The user's index stays as it is.
    /// `any_id` is the name of any object of this repository.
    pub fn output(&self, arguments: &[&str], new_files: &[String], any_id: &str) -> Result<Vec<u8>> {
        let is_hidden =
            |entry: &&IndexEntry| (entry.is_assumed || entry.is_skipped) && self.top.join(&entry.path).is_file();
        let hidden = self.entries.iter().filter(is_hidden).map(|entry| (entry.mode.as_str(), &entry.path));
        // An entry added this way has no size or date, so git reads the file and never looks at the id.
        let records: String = hidden
            .chain(new_files.iter().map(|path| ("100644", path)))
            .map(|(mode, path)| format!("{mode} {any_id}\t{path}\0"))
            .collect();
        if records.is_empty() {
            return git::output(&self.top, arguments);
        }
        let unwritable = |error| Error::io("write to", &std::env::temp_dir(), error);
        let scratch = tempfile::tempdir().map_err(unwritable)?;
        let (copy, list) = (scratch.path().join("index"), scratch.path().join("records"));
        let original = self.top.join(git::text(&self.top, &["rev-parse", "--git-path", "index"])?);
        copy_with_date(&original, &copy).and_then(|()| fs::write(&list, records)).map_err(unwritable)?;
        let on_copy = |arguments| {
            let mut command = git::command(&self.top, arguments);
            command.env("GIT_INDEX_FILE", &copy);
            command
        };
        git::run(on_copy(&["update-index", "-z", "--index-info"]).stdin(File::open(&list).map_err(unwritable)?))?;
        git::run(&mut on_copy(arguments))
    }
}

/// Copies the index, if there is one, and keeps its date: git needs that to notice an edit made just after it.
fn copy_with_date(from: &Path, to: &Path) -> io::Result<()> {
    if !from.exists() {
        return Ok(());
    }
    fs::copy(from, to)?;
    File::options().write(true).open(to)?.set_modified(from.metadata()?.modified()?)
}
