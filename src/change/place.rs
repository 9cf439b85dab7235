//! Ties a diff to the checkout: where its paths start, and whether it ends at the code that is there.

use std::path::{Path, PathBuf};

use super::diff::Diff;
use super::edit::FileDiff;
use crate::model::SourcePath;
use crate::source::{self, Roots, slashed};

impl Diff {
    /// Makes each path the file's real one in the work tree. `git diff --relative` starts them at the working folder.
    pub fn place(&mut self, roots: &Roots) {
        let Some(top) = roots.work_tree.as_deref() else { return };
        let real = |start: &Path, path: &SourcePath| {
            dunce::canonicalize(start.join(path.as_str())).ok().filter(|real| real.is_file() && roots.allows(real))
        };
        let fitting = |start: &&PathBuf| {
            let fits = |file: &&FileDiff| {
                let real = file.new.as_ref().and_then(|new| real(start, new));
                real.is_some_and(|real| source::read_bytes(&real).ok().and_then(|text| misfit(file, &text)).is_none())
            };
            self.files.iter().filter(fits).count()
        };
        let starts: Vec<PathBuf> =
            dunce::canonicalize(".").into_iter().filter(|current| current != top).chain([top.into()]).collect();
        // On a tie, `max_by_key` takes the last, which is the top of the work tree.
        let start = if starts.len() > 1 { starts.iter().max_by_key(fitting).map_or(top, |start| start) } else { top };
        for path in self
            .files
            .iter_mut()
            .flat_map(|file| [&mut file.old, &mut file.new])
            .flatten()
            .filter(|path| !path.is_absolute())
        {
            let place = real(start, path).unwrap_or_else(|| start.join(path.as_str()));
            *path = place
                .strip_prefix(top)
                .ok()
                .and_then(|below| SourcePath::new(&slashed(below)))
                .unwrap_or_else(|| path.clone());
        }
    }
}

/// The first line of the diff's new side that `source` does not have.
pub fn misfit(diff: &FileDiff, source: &[u8]) -> Option<u32> {
    let lines: Vec<&[u8]> = source.split(|&byte| byte == b'\n').collect();
    // Compare only visible ASCII, which neither a change of encoding nor a mail program alters.
    let visible = |line: &[u8]| line.iter().copied().filter(u8::is_ascii_graphic).collect::<Vec<u8>>();
    let differs = |&(number, text): &(u32, &[u8])| {
        lines.get((number as usize).wrapping_sub(1)).is_none_or(|line| visible(line) != visible(text))
    };
    diff.new_side().find(differs).map(|(number, _)| number)
}
