//! Diffs that git makes.

use super::diff::Diff;
use super::edit::FileDiff;
use crate::model::SourcePath;
use crate::source;
use crate::support::error::{Error, Result};
use crate::vcs::{CommitId, Extent, Repository};

impl Diff {
    /// From where `HEAD` left `reference` to the work tree, with the sources that git does not track yet.
    pub fn since(repository: Repository<'_>, reference: &str) -> Result<Self> {
        let mut diff = Self::between(repository, &repository.merge_base(reference)?, None, Extent::Hunks)?;
        for name in repository.untracked()? {
            let file = repository.top.join(&name);
            let is_source = !file.is_symlink() && file.is_file() && source::looks_like_code(&file, &name);
            if let Some(path) = SourcePath::new(&name).filter(|_| is_source) {
                let bytes = source::read_bytes(&file).map_err(|error| Error::io("read the new file", &file, error))?;
                diff.files.push(FileDiff::adding(path, &bytes));
            }
        }
        Ok(diff)
    }

    /// Of the tracked files, up to a commit or else the work tree.
    pub fn between(repository: Repository<'_>, from: &CommitId, to: Option<&CommitId>, extent: Extent) -> Result<Self> {
        let diff = Self::parse(&repository.diff(from, to, extent)?);
        let diff = diff.map_err(|(line, fault)| Error::new(format!("line {line} of git's diff: {fault}")))?;
        Ok(Self { is_from_git: true, ..diff })
    }
}
