//! Gives each file the name that the site shows: its path in the project.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::Identity;
use super::locate::Location;
use crate::model::{SourcePath, common_folder};
use crate::settings::keys;
use crate::source::{Roots, slashed};

/// Where the project starts.
pub struct Naming {
    /// The git work tree; without one, the folder around several checkouts or packages.
    home: Option<PathBuf>,
    /// The prefix that absolute paths turned out to have in front of the relative paths of the same files.
    relative_root: Option<String>,
}

impl Naming {
    pub(super) fn new(places: &[Option<Location>], relative_root: Option<String>, roots: &Roots) -> Self {
        let moved = places.iter().flatten().filter(|place| !place.is_as_recorded());
        let starts: HashSet<(&Path, &str)> = moved.map(|place| (&*place.base, &*place.prefix)).collect();
        let bases: Vec<String> = starts.iter().map(|(base, _)| slashed(base) + "/").collect();
        let around = (bases.len() > 1).then(|| common_folder(bases.iter().map(String::as_str)).into());
        let is_inside = |top: &&PathBuf| places.iter().flatten().any(|place| place.file.starts_with(top));
        Self { home: roots.work_tree.as_ref().filter(is_inside).cloned().or(around), relative_root }
    }

    fn by_place(&self, file: &Identity) -> Option<String> {
        file.place.as_ref()?.below(self.home.as_ref()?)
    }
}

/// A file with a place in the project is named by it. Other absolute paths lose the folder that they share, or the
/// first of `prefixes` that they have. Returns whether the names would be the same with fewer files.
pub fn name(files: &mut [&mut Identity], naming: &Naming, prefixes: &[String]) -> bool {
    let absolute =
        || files.iter().filter(|file| file.spelling.path.is_absolute() && !file.spelling.path.is_system_header());
    let is_home = absolute().any(|file| naming.by_place(file).is_some());
    let shared = || common_folder(absolute().map(|file| file.spelling.path.as_str())).to_owned();
    let root = (!is_home).then(|| naming.relative_root.clone().unwrap_or_else(shared)).filter(|root| root.len() > 1);
    let prefixes: Vec<String> =
        prefixes.iter().filter_map(|prefix| Some(format!("{}/", SourcePath::new(prefix)?))).collect();

    // A relative path has the first claim on a name.
    files.sort_by_key(|file| file.spelling.path.is_absolute());
    let mut taken: HashSet<String> = HashSet::default();
    for file in files {
        let path = file.spelling.path.as_str();
        let is_own_project = file.spelling.anchor.as_ref().is_some_and(|anchor| anchor.join(keys::FILE_NAME).is_file());
        let choices = [
            prefixes.iter().find_map(|prefix| path.strip_prefix(prefix)).map(Into::into),
            (is_own_project && !path.starts_with("../")).then(|| path.into()),
            naming.by_place(file),
            root.as_ref().and_then(|root| path.strip_prefix(root)).map(Into::into),
            Some(path.into()),
        ];
        let numbered = (2..).map(|number| format!("{path} ({number})"));
        let name = choices.into_iter().flatten().chain(numbered).find(|name| !taken.contains(name)).unwrap_or_default();
        // An export does not record the report's folder, so use the name as the path, which keeps the file distinct.
        if file.spelling.anchor.is_some() && file.place.is_some() {
            file.path = SourcePath::new(&name).unwrap_or_else(|| file.spelling.path.clone());
        }
        taken.insert(name.clone());
        file.name = name;
    }
    is_home || root.is_some()
}
