//! Diffs that git makes.

use std::path::Path;

use super::diff::Diff;
use crate::model::SourcePath;
use crate::source;
use crate::support::error::{Error, Result};
use crate::vcs::{CommitId, Repository, Target};

impl Diff {
    /// From where `HEAD` left `reference` to the work tree, with the sources that git does not track yet.
    pub fn since(repository: Repository<'_>, reference: &str) -> Result<Self> {
        Self::between(repository, &repository.merge_base(reference)?, Target::WithNewFiles(is_source))
    }

    pub fn between(repository: Repository<'_>, from: &CommitId, to: Target<'_>) -> Result<Self> {
        let mut diff = Self { is_from_git: true, ..Self::default() };
        for part in repository.diff(from, to)? {
            let parsed = Self::parse(&part.output);
            let parsed = parsed.map_err(|(line, fault)| Error::tool(format!("line {line} of git's diff: {fault}")))?;
            for mut file in parsed.files {
                for path in [&mut file.old, &mut file.new] {
                    *path = path.take().and_then(|path| SourcePath::below(&part.folder, path.as_str()));
                }
                file.lacks_base = part.lacks_base;
                diff.files.push(file);
            }
        }
        Ok(diff)
    }
}

/// Whether a file that git does not track is a source that belongs in the diff.
pub fn is_source(file: &Path, in_project: &str) -> bool {
    !file.is_symlink() && file.is_file() && source::looks_like_code(file, in_project)
}
