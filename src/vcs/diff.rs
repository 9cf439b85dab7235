//! The differences between a commit and a later one, or the work tree. Each submodule is diffed separately, since git
//! does not pass its flags on to submodules.

use std::path::Path;

use super::git;
use super::index::GitIndex;
use super::repository::{CommitId, Repository};
use crate::support::error::Result;

/// The new side of a diff.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    Commit(&'a CommitId),
    /// The files that git tracks.
    Tracked,
    /// The tracked files, and the untracked ones that the function accepts, given their full and relative paths.
    WithNewFiles(fn(&Path, &str) -> bool),
}

/// What git says of the top repository, or of one submodule.
pub struct DiffPart {
    /// Its path from the top, with the final slash.
    pub folder: String,
    pub output: Vec<u8>,
    /// Whether the submodule lacks the commit to compare with, so that all its files count as new.
    pub lacks_base: bool,
}

impl Repository<'_> {
    /// The unified diff.
    pub fn diff(self, from: &CommitId, to: Target<'_>) -> Result<Vec<DiffPart>> {
        // An attribute can mark a source as binary, which would hide its lines.
        let mut flags = vec!["--patch", "--text", "--no-ext-diff", "--no-textconv", "--no-color"];
        flags.extend(["--diff-algorithm=myers", "--indent-heuristic"]);
        flags.extend(["--unified=3", "--find-renames", "-l32767"]);
        self.compare(from, to, &flags)
    }

    /// The tracked files whose text differs from that at a commit.
    pub fn changed_since(self, from: &CommitId) -> Result<Vec<String>> {
        self.changed(from, Target::Tracked)
    }

    pub fn changed_between(self, from: &CommitId, to: &CommitId) -> Result<Vec<String>> {
        self.changed(from, Target::Commit(to))
    }

    fn changed(self, from: &CommitId, to: Target<'_>) -> Result<Vec<String>> {
        // Unlike `--name-only`, `--numstat` leaves out a file whose date changed but whose content did not.
        let parts = self.compare(from, to, &["--numstat", "-z", "--no-renames"])?;
        let paths = |part: &DiffPart| -> Vec<String> {
            let path = |entry| Some(part.folder.clone() + String::from_utf8_lossy(entry).splitn(3, '\t').nth(2)?);
            git::entries(&part.output).filter_map(path).collect()
        };
        Ok(parts.iter().flat_map(paths).collect())
    }

    fn compare(self, from: &CommitId, to: Target<'_>, flags: &[&str]) -> Result<Vec<DiffPart>> {
        let index = GitIndex::read(self.top)?;
        let arguments =
            |command, commits: &[_]| [&[command, "-r", "--ignore-submodules=all"], flags, commits, &["--"]].concat();
        let output = match to {
            Target::Commit(to) => git::output(self.top, &arguments("diff-tree", &[from.as_str(), to.as_str()]))?,
            Target::Tracked => index.output(&arguments("diff-index", &[from.as_str()]), &[], from.as_str())?,
            Target::WithNewFiles(is_wanted) => {
                let mut new_files = self.own_untracked(&index)?;
                new_files.retain(|path| is_wanted(&self.top.join(path), path));
                index.output(&arguments("diff-index", &[from.as_str()]), &new_files, from.as_str())?
            }
        };
        let mut parts = vec![DiffPart { folder: String::new(), output, lacks_base: false }];
        for (folder, top) in self.submodules(&index) {
            let inner = Repository { top: &top };
            let pinned = |commit: &CommitId| self.object(&format!("{}:{folder}", commit.as_str()));
            let end = if let Target::Commit(to) = to { pinned(to) } else { None };
            let to = match (to, &end) {
                (Target::Commit(_), None) => continue,
                (_, Some(end)) => Target::Commit(end),
                (to, None) => to,
            };
            let start = pinned(from);
            let known = start.as_ref().and_then(|start| inner.find(start.as_str()));
            let lacks_base = start.is_some() && known.is_none();
            for part in inner.compare(&known.map_or_else(|| inner.empty_tree(), Ok)?, to, flags)? {
                let lacks_base = lacks_base || part.lacks_base;
                parts.push(DiffPart { folder: format!("{folder}/{}", part.folder), lacks_base, ..part });
            }
        }
        Ok(parts)
    }
}
