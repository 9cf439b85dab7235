//! Writes a site over an earlier one without touching anything that covsite did not write.
//!
//! A file is only replaced or deleted if the manifest lists it, and never through a link. One that
//! already has the right content is left alone, so that `rsync` and git see only real changes.

use std::fs::{self, File, OpenOptions};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::HashSet;

use super::files::{already_holds, permissions_of, remove_if_there, write_new};
use super::manifest;
use super::sink::{Output, Written};
use crate::support::error::{Error, Result};
use crate::support::files::{folder_of, link_target};
use crate::support::threads::{locked, unlocked};

/// GitHub Pages wants this file. It is never replaced, so builds also take turns by locking it.
const LOCK_NAME: &str = ".nojekyll";
/// This file may be the only copy of the history, so it is never deleted.
const HISTORY_NAME: &str = "covsite-history.json";
/// Besides hidden files, what a folder may hold and still count as empty.
const HARMLESS: [&str; 5] = ["CNAME", "lost+found", "Thumbs.db", "desktop.ini", manifest::DRAFT_NAME];

pub fn is_site(folder: &Path) -> bool {
    folder.join(manifest::NAME).is_file()
}

pub struct SiteFolder {
    root: PathBuf,
    earlier: HashSet<String>,
    /// Whether anything but harmless files may be in the way.
    has_content: bool,
    claims: Mutex<Claims>,
    bytes: AtomicU64,
    _lock: File,
}

struct Claims {
    paths: HashSet<String>,
    folders: HashSet<String>,
    manifest: File,
    /// Whether the user's own history file is in the site. It stays out of the manifest, so no later build replaces it.
    holds_history: bool,
}

impl Output for SiteFolder {
    /// Adds the paths to the manifest and makes their folders. Doing many at once saves a manifest write for each.
    fn announce(&self, paths: &mut dyn Iterator<Item = &str>) -> Result<()> {
        self.add_claims(&mut locked(&self.claims), paths)
    }

    fn write(&self, path: &str, content: Vec<u8>) -> Result<()> {
        self.add_claims(&mut locked(&self.claims), [path])?;
        self.bytes.fetch_add(content.len() as u64, Ordering::Relaxed);
        let target = self.root.join(path);
        let write = || {
            if !self.earlier.contains(path) {
                return write_new(&target, &content, None);
            }
            if already_holds(&target, &content) {
                return Ok(());
            }
            // Writing into the old file could reach another one through a link.
            let permissions = permissions_of(&target);
            remove_if_there(&target)?;
            write_new(&target, &content, permissions)
        };
        write().map_err(|error| Error::io("write", &target, error))
    }

    fn publish_history(&self, original: &Path, content: Vec<u8>) -> Result<()> {
        let real = |path: &Path| {
            dunce::canonicalize(path)
                .ok()
                .or_else(|| Some(dunce::canonicalize(folder_of(path)).ok()?.join(path.file_name()?)))
        };
        if real(original) == real(&self.root.join(HISTORY_NAME)) {
            locked(&self.claims).holds_history = true;
            return Ok(());
        }
        self.write(HISTORY_NAME, content)
    }
}

impl SiteFolder {
    /// Waits for any other build into `root` to end. The folder may hold the `reports` that the site is made from.
    pub fn open(root: &Path, reports: &[PathBuf]) -> Result<Self> {
        fs::create_dir_all(link_target(root)).map_err(|error| Error::io("make the folder", root, error))?;
        let holds_reports = refuse_foreign(root, reports)?;
        let lock_path = root.join(LOCK_NAME);
        let lock = match OpenOptions::new().write(true).create_new(true).open(&lock_path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                OpenOptions::new().write(true).open(&lock_path).or_else(|_| File::open(&lock_path))
            }
            made => made,
        };
        let lock = lock.map_err(|error| Error::io("write", &lock_path, error))?;
        // Some network file systems have no locks; a build there is still right if it is alone.
        let _ = lock.lock();

        let earlier = manifest::read(root)?;
        let has_content = earlier.is_some() || holds_reports;
        let earlier: HashSet<String> = earlier.into_iter().flatten().collect();
        let manifest = manifest::replace(root, earlier.iter().map(String::as_str))?;
        let claims = Mutex::new(Claims {
            paths: HashSet::default(),
            folders: HashSet::default(),
            manifest,
            holds_history: false,
        });
        Ok(Self { root: root.into(), earlier, has_content, claims, bytes: AtomicU64::new(0), _lock: lock })
    }

    fn add_claims<'p>(&self, claims: &mut Claims, paths: impl IntoIterator<Item = &'p str>) -> Result<()> {
        let paths = paths.into_iter();
        claims.paths.reserve(paths.size_hint().0);
        let mut lines = String::new();
        for path in paths {
            if claims.paths.contains(path) {
                continue;
            }
            for folder in folders_of(path) {
                if !claims.folders.contains(folder) {
                    self.make_folder(folder)?;
                    claims.folders.insert(folder.into());
                }
            }
            if !self.earlier.contains(path) {
                if self.has_content && self.root.join(path).symlink_metadata().is_ok() {
                    return Err(self.in_the_way(path));
                }
                lines.extend([path, "\n"]);
            }
            claims.paths.insert(path.into());
        }
        claims
            .manifest
            .write_all(lines.as_bytes())
            .map_err(|error| Error::io("write", &self.root.join(manifest::NAME), error))
    }

    fn make_folder(&self, folder: &str) -> Result<()> {
        let path = self.root.join(folder);
        match fs::create_dir(&path) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(Error::io("make the folder", &path, error)),
            Err(_) if !is_real_folder(&path) => Err(self.in_the_way(folder)),
            _ => Ok(()),
        }
    }

    fn in_the_way(&self, path: &str) -> Error {
        Error::output(format!(
            "{} is in the way, and covsite did not write it; move it, or choose another folder with -o",
            self.root.join(path).display()
        ))
    }

    /// Deletes what is left of the earlier site.
    pub fn finish(self) -> Result<Written> {
        let Claims { mut paths, manifest: open_manifest, holds_history, .. } = unlocked(self.claims);
        // Windows does not replace a file that is open.
        drop(open_manifest);
        if self.earlier.contains(HISTORY_NAME) && !holds_history {
            paths.insert(HISTORY_NAME.into());
        }
        for stale in self.earlier.iter().filter(|path| !paths.contains(*path) && *path != HISTORY_NAME) {
            let target = self.root.join(stale);
            if folders_of(stale).all(|folder| is_real_folder(&self.root.join(folder))) && !is_real_folder(&target) {
                remove_if_there(&target).map_err(|error| Error::io("delete", &target, error))?;
                // This only succeeds once a folder is empty.
                let _ = folders_of(stale).rev().try_for_each(|folder| fs::remove_dir(self.root.join(folder)));
            }
        }
        manifest::replace(&self.root, paths.iter().map(String::as_str))?;
        Ok(Written { files: paths.len(), bytes: self.bytes.load(Ordering::Relaxed) })
    }
}

/// Fails if the folder is not a site and holds other files than `reports`. Returns whether it holds any of those.
fn refuse_foreign(root: &Path, reports: &[PathBuf]) -> Result<bool> {
    let entries = fs::read_dir(root).map_err(|error| Error::io("read", root, error))?;
    let names = entries.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned());
    let real = |path: &PathBuf| fs::canonicalize(path).ok().filter(|real| real.is_file());
    let reports: HashSet<PathBuf> = reports.iter().filter_map(real).collect();
    let visible = names.filter(|name| !name.starts_with('.') && !HARMLESS.contains(&name.as_str()));
    let (own, foreign): (Vec<_>, Vec<_>) =
        visible.partition(|name| real(&root.join(name)).is_some_and(|real| reports.contains(&real)));
    // Look for the manifest last: a concurrent build writes it before any file that the listing could have seen.
    match foreign.iter().min() {
        Some(name) if !is_site(root) => Err(Error::output(format!(
            "{} holds `{name}` and is not a covsite site, so it is left alone; empty it, or choose another folder with -o",
            root.display()
        ))),
        _ => Ok(!own.is_empty()),
    }
}

/// `a` and `a/b` for `a/b/c.html`.
fn folders_of(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.match_indices('/').map(|(slash, _)| &path[..slash])
}

fn is_real_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir())
}
