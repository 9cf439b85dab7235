//! Gives each file the name that the site shows: its path in the project.

use foldhash::HashSet;

use super::Entry;
use crate::model::common_folder;
use crate::source::{Roots, slashed};

/// Takes the project's folder off absolute paths. That folder is the git work tree if the reports were
/// made in it, or else `known_root`, or else the folder that the files share. Returns whether there is one.
pub fn name(entries: &mut [Entry], known_root: Option<&str>, roots: &Roots) -> bool {
    let own = || entries.iter().map(|entry| &entry.path).filter(|path| path.is_absolute() && !path.is_system_header());
    let work_tree = roots.work_tree.as_deref().map(|folder| slashed(folder) + "/");
    let work_tree = work_tree.filter(|folder| own().any(|path| path.as_str().starts_with(folder)));
    let shared = || known_root.unwrap_or_else(|| common_folder(own().map(|path| path.as_str()))).to_owned();
    let root = work_tree.unwrap_or_else(shared);
    let has_root = root.len() > 1;

    let taken: HashSet<String> =
        entries.iter().filter(|entry| !entry.path.is_absolute()).map(|entry| entry.path.to_string()).collect();
    for entry in entries {
        let path = entry.path.as_str();
        entry.name = path.strip_prefix(&root).filter(|name| has_root && !taken.contains(*name)).unwrap_or(path).into();
    }
    has_root
}
