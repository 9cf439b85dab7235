//! A source file, once it is known which one it is.

use std::path::PathBuf;

use super::locate::Location;
use super::spelling::Spelling;
use crate::model::SourcePath;

/// One source file.
pub struct Identity {
    /// What exports call it.
    pub path: SourcePath,
    /// What the site calls it. No other file has the same.
    pub name: String,
    /// Its path in the git work tree, where it may be missing.
    pub in_project: Option<String>,
    /// The indexes of the spellings that mean it, in the list given to `identify`.
    pub spellings: Vec<usize>,
    pub(super) spelling: Spelling,
    pub(super) place: Option<Location>,
}

impl Identity {
    /// The file on this machine, with links resolved, and its path below the folder that it was found in.
    pub fn on_disk(&self) -> Option<(PathBuf, String)> {
        let place = self.place.as_ref().filter(|place| place.exists)?;
        Some((place.file.clone(), self.in_project.clone().unwrap_or_else(|| place.below_base())))
    }
}
