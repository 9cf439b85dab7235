//! File operations that must not leave half a result.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Replaces the file at `path` in one step, or leaves it as it is. A link is followed, and the permissions are kept.
pub fn replace_file<T>(path: &Path, write: impl FnOnce(&mut File) -> io::Result<T>) -> io::Result<T> {
    replace_file_if(path, write, |_| Ok(()))
}

/// Like [`replace_file`], but only replaces the file if the finished draft passes `check`.
pub fn replace_file_if<T>(
    path: &Path,
    write: impl FnOnce(&mut File) -> io::Result<T>,
    check: impl FnOnce(&Path) -> io::Result<()>,
) -> io::Result<T> {
    let existing = path.metadata().ok();
    // A device or a pipe, such as /dev/stdout, can only be written to.
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return write(&mut File::create(path)?);
    }
    let path = link_target(path);
    let folder = folder_of(&path);
    fs::create_dir_all(folder)?;
    // Create it with the usual permissions, since a temporary file would be private to its owner.
    let mut draft = tempfile::Builder::new().prefix(DRAFT_PREFIX).make_in(folder, |path| File::create_new(path))?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    let result = write(draft.as_file_mut())?;
    draft.as_file().sync_all()?;
    check(draft.path())?;
    draft.persist(&path).map(|_| result).map_err(|error| error.error)
}

/// The file that `path` leads to, which need not exist yet.
pub fn link_target(path: &Path) -> PathBuf {
    // Linux follows no more links than this, so a longer chain is a loop.
    const MOST_LINKS: usize = 40;
    let follow = |link: &PathBuf| Some(folder_of(link).join(link.read_link().ok()?));
    std::iter::successors(Some(path.into()), follow).take(MOST_LINKS).last().unwrap_or_default()
}

/// How the name of a file starts while it is being written.
pub const DRAFT_PREFIX: &str = ".covsite-draft";

/// The folder that holds `path`; `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

pub fn have_same_content(a: &Path, b: &Path) -> bool {
    let size = |path: &Path| {
        path.metadata().ok().map(|metadata| metadata.len()).filter(|size| *size <= super::limits::SOURCE_BYTES)
    };
    a == b || size(a).is_some() && size(a) == size(b) && fs::read(a).is_ok_and(|a| fs::read(b).is_ok_and(|b| a == b))
}

/// Whether a build system made this folder for its own files. One that was configured in place also holds sources.
pub fn is_build_folder(folder: &Path) -> bool {
    let has = |names: &[&str]| names.iter().any(|name| folder.join(name).exists());
    has(&["CMakeCache.txt", "build.ninja", "config.status", "CACHEDIR.TAG"])
        && !has(&["CMakeLists.txt", "meson.build", "configure", "configure.ac"])
}

/// The top of the git work tree that `folder` is in, which may be `folder` itself.
pub fn work_tree_of(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(".git").exists())
}

/// Whether a folder above the file, but inside its git work tree, is a build folder.
pub fn is_in_build_folder(file: &Path) -> bool {
    file.ancestors().skip(1).take_while(|folder| !folder.join(".git").exists()).any(is_build_folder)
}

/// When a file was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FileDate {
    pub time: SystemTime,
    /// Whether it came here later and kept its time, as from an archive.
    pub is_copy: bool,
}

impl FileDate {
    pub fn of(file: &Path) -> Option<Self> {
        let metadata = file.metadata().ok().filter(fs::Metadata::is_file)?;
        let time = metadata.modified().ok()?;
        Some(Self { time, is_copy: metadata.created().is_ok_and(|created| created > time) })
    }
}
