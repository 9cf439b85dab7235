//! Looks for recorded paths on this machine, and only inside the roots.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use walkdir::WalkDir;

use crate::model::{SourcePath, trailing_runs};
use crate::source::{Roots, slashed};
use crate::support::text::some_of;

/// How deep in a project a package's own folder is looked for.
const PACKAGE_DEPTH: usize = 4;

/// The path with links resolved, if it is a regular file inside the roots. Reading a pipe or a device could block.
pub fn real_file(path: &Path, roots: &Roots) -> Option<PathBuf> {
    path.is_file().then(|| dunce::canonicalize(path).ok()).flatten().filter(|real| roots.allows(real))
}

/// Like [`real_file`], with fewer system calls, for a `folder` whose links are already resolved.
pub fn file_in(folder: &Path, name: &str, roots: &Roots) -> Option<PathBuf> {
    let path = folder.join(name);
    let kind = path.symlink_metadata().ok()?.file_type();
    if kind.is_symlink() { real_file(&path, roots) } else { (kind.is_file() && roots.allows(&path)).then_some(path) }
}

pub fn real_folder(path: &Path, roots: &Roots) -> Option<PathBuf> {
    path.is_dir().then(|| dunce::canonicalize(path).ok()).flatten().filter(|real| roots.allows(real))
}

/// Whether `path` is a file of this machine that cannot be a copy of `file`. Outside the roots, only sizes are seen.
pub fn is_another_file(path: &SourcePath, file: &Path) -> bool {
    let size = |file: &Path| Some(file.metadata().ok().filter(std::fs::Metadata::is_file)?.len());
    let path = Some(Path::new(path.as_str())).filter(|path| path.is_absolute());
    path.and_then(size).zip(size(file)).is_some_and(|(a, b)| a != b)
}

/// Where a relative path leads from the folder of its report or one near it, whether in the roots or not.
pub fn file_near(report_folder: &Path, path: &SourcePath) -> Option<PathBuf> {
    let mut near = report_folder.ancestors().take(PACKAGE_DEPTH).map(|folder| folder.join(path.as_str()));
    dunce::canonicalize(near.find(|file| file.is_file())?).ok()
}

/// Whether the folders that the user named have different files at a relative path.
pub fn is_in_several_roots(path: &SourcePath, roots: &Roots) -> bool {
    let mut files = roots.named().iter().filter_map(|root| real_file(&root.join(path.as_str()), roots));
    roots.named().len() > 1 && !path.is_absolute() && files.next().is_some_and(|first| files.any(|file| file != first))
}

/// Maps the lower-cased names in a folder to the real ones, or to `None` where two differ only in case.
pub fn names_ignoring_case(folder: &Path) -> HashMap<String, Option<String>> {
    let mut names = HashMap::default();
    for name in
        folder.read_dir().into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok())
    {
        names.entry(name.to_lowercase()).and_modify(|known| *known = None).or_insert(Some(name));
    }
    names
}

/// Joins `run` to `base`, as a file system that ignores case would.
pub fn join_ignoring_case(base: &Path, run: &str) -> Option<PathBuf> {
    run.split_terminator('/').try_fold(base.to_owned(), |folder, name| {
        let exact = Some(folder.join(name)).filter(|path| path.exists());
        exact.or_else(|| Some(folder.join(names_ignoring_case(&folder).remove(&name.to_lowercase())??)))
    })
}

/// The file that the longest suffix of `path` leads to, with that suffix's number of components. An absolute path that
/// exists as it is scores `usize::MAX`.
pub fn best_match(path: &SourcePath, roots: &Roots) -> Option<(usize, PathBuf)> {
    let itself =
        Some(Path::new(path.as_str())).filter(|path| path.is_absolute()).and_then(|path| real_file(path, roots));
    itself.map(|file| (usize::MAX, file)).or_else(|| {
        trailing_runs(path.without_parents()).skip(usize::from(path.is_absolute())).find_map(|run| {
            Some((run.split('/').count(), roots.bases.iter().find_map(|base| real_file(&base.join(run), roots))?))
        })
    })
}

/// Reports as ambiguous the relative paths that were not found, but exist below several folders of the work tree.
pub fn namesakes<'p>(lost: impl Iterator<Item = (usize, &'p SourcePath)>, roots: &Roots) -> Vec<(usize, String)> {
    let lost: Vec<_> = lost.filter(|(_, path)| !path.is_absolute() && !path.as_str().starts_with("../")).collect();
    let Some(top) = roots.work_tree.as_ref().filter(|_| !lost.is_empty()) else { return Vec::new() };
    let mut holders: HashMap<&str, Vec<PathBuf>> =
        lost.iter().map(|(_, path)| (first_component(path), Vec::new())).collect();
    let is_own = |entry: &walkdir::DirEntry| {
        entry.depth() == 0
            || entry.file_name() != "node_modules" && !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let entries = WalkDir::new(top).max_depth(PACKAGE_DEPTH + 1).sort_by_file_name().into_iter().filter_entry(is_own);
    for entry in entries.flatten().filter(|entry| entry.depth() > 1) {
        if let Some(folders) = entry.file_name().to_str().and_then(|name| holders.get_mut(name)) {
            folders.extend(entry.path().parent().map(Path::to_owned));
        }
    }
    let doubt = |&(at, path): &(usize, &SourcePath)| {
        let found = holders[first_component(path)]
            .iter()
            .map(|folder| folder.join(path.as_str()))
            .filter(|file| file.is_file());
        let found: Vec<String> = found.filter_map(|file| Some(slashed(file.strip_prefix(top).ok()?))).collect();
        (found.len() > 1).then(|| (at, format!("it may be any of {}", some_of(&found))))
    };
    lost.iter().filter_map(doubt).collect()
}

fn first_component(path: &SourcePath) -> &str {
    path.as_str().split('/').next().unwrap_or_default()
}
