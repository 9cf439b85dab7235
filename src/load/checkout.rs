//! The project's files on disk, whether a report has them or not.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use walkdir::WalkDir;

use crate::index::File;
use crate::model::{FileCoverage, SourcePath};
use crate::settings::config::Settings;
use crate::source::{self, Located, Source, slashed};
use crate::support::files::is_build_folder;
use crate::vcs::Repository;

pub struct Checkout<'s> {
    settings: &'s Settings,
    /// The folder that the files' names start in, and how the reports spell it.
    home: PathBuf,
    recorded_home: String,
    /// Sorted by name. What git ignores, or a build made, is not among them.
    pub sources: Vec<Listed>,
    by_file_name: HashMap<String, Vec<usize>>,
}

pub struct Listed {
    pub name: String,
    /// False for a file that was never added to git. Nobody has chosen to share its text.
    pub is_shared: bool,
}

impl<'s> Checkout<'s> {
    /// Lists the checkout that holds most of the measured `files`. It is empty if none of them is on disk.
    pub fn around(files: &[File], settings: &'s Settings) -> Self {
        let mut homes: HashMap<(&str, &str), usize> = HashMap::default();
        for file in files {
            if let Source::Disk(located) = &file.source {
                let on_disk = located.file.to_str().filter(|path| Path::new(path).ends_with(&file.name));
                let home = on_disk.and_then(|path| path.get(..path.len().checked_sub(file.name.len())?));
                let recorded = file.path.as_str().strip_suffix(&file.name).unwrap_or_default();
                home.into_iter()
                    .filter(|home| !home.is_empty())
                    .for_each(|home| *homes.entry((home, recorded)).or_default() += 1);
            }
        }
        let most = homes.into_iter().max_by_key(|(home, count)| (*count, *home)).map(|(home, _)| home);
        let (home, recorded_home) = most.unwrap_or_default();
        let mut sources = if home.is_empty() { Vec::new() } else { list(Path::new(home), settings) };
        sources.sort_by(|a, b| a.name.cmp(&b.name));
        let mut by_file_name: HashMap<String, Vec<usize>> = HashMap::default();
        for (at, source) in sources.iter().enumerate() {
            by_file_name.entry(source.name.rsplit('/').next().unwrap_or_default().into()).or_default().push(at);
        }
        Self { settings, home: home.into(), recorded_home: recorded_home.into(), sources, by_file_name }
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.sources.binary_search_by(|source| source.name.as_str().cmp(name)).ok()
    }

    pub fn with_file_name(&self, file_name: &str) -> &[usize] {
        self.by_file_name.get(file_name).map_or(&[], Vec::as_slice)
    }

    pub fn on_disk(&self, at: usize) -> PathBuf {
        self.home.join(&self.sources[at].name)
    }

    /// The source's path as a report would record it.
    pub fn recorded_path(&self, at: usize) -> Option<SourcePath> {
        SourcePath::below(&self.recorded_home, &self.sources[at].name)
    }

    /// The source as a file without records. `None` for a link, and for what may not be read.
    pub fn open(&self, at: usize) -> Option<File> {
        let (roots, name, path) = (&self.settings.roots, &self.sources[at].name, self.on_disk(at));
        let real = dunce::canonicalize(&path)
            .ok()
            .filter(|real| !path.is_symlink() && real.is_file() && roots.allows(real))?;
        let in_project = roots.work_tree.as_ref().and_then(|top| Some(slashed(real.strip_prefix(top).ok()?)));
        let located = Located {
            file: real,
            in_project: in_project.clone().unwrap_or_else(|| name.clone()),
            encoding: self.settings.source_encoding,
            is_stale: false,
        };
        let mut file =
            File::unindexed(self.recorded_path(at)?, name.clone(), FileCoverage::default(), Source::Disk(located));
        file.in_project = in_project;
        Some(file)
    }

    /// For each of the measured `files`, whether git ignores it or it lies in a build folder.
    pub fn generated(&self, files: &[File]) -> Vec<bool> {
        let unlisted = || files.iter().filter(|file| self.find(&file.name).is_none());
        let places: Vec<&str> = unlisted().filter_map(|file| file.in_project.as_deref()).collect();
        let repository = Repository::at(self.settings.roots.work_tree.as_deref()).ok();
        let ignored: HashSet<String> = repository.iter().flat_map(|git| git.ignored_among(&places)).collect();
        let is_generated = |file: &File| {
            let mut folders = Path::new(&file.name).ancestors().skip(1).filter(|folder| folder.file_name().is_some());
            self.find(&file.name).is_none()
                && (file.in_project.as_ref().is_some_and(|place| ignored.contains(place))
                    || !self.sources.is_empty() && folders.any(|folder| is_build_folder(&self.home.join(folder))))
        };
        files.iter().map(is_generated).collect()
    }
}

fn list(home: &Path, settings: &Settings) -> Vec<Listed> {
    let is_code = |name: &String| source::is_named_as_code(name.rsplit('/').next().unwrap_or_default());
    let listed = |is_shared: bool| move |name: String| Listed { name, is_shared };
    let in_git = || {
        let repository = Repository::at(settings.roots.work_tree.as_deref()).ok()?;
        let folder = slashed(home.strip_prefix(repository.top).ok()?);
        let inside = |paths: Vec<String>| -> Vec<String> {
            let below = |path: &String| Some(slashed(Path::new(path).strip_prefix(&folder).ok()?));
            paths.iter().filter_map(below).filter(is_code).collect()
        };
        let (tracked, untracked) = rayon::join(|| repository.tracked(), || repository.untracked());
        let (tracked, untracked) = (inside(tracked.ok()?), inside(untracked.ok()?));
        // Before the first `git add`, nothing tells private files from the others.
        let untracked = untracked.into_iter().map(listed(tracked.is_empty()));
        Some(tracked.into_iter().map(listed(true)).chain(untracked).collect())
    };
    in_git().unwrap_or_else(|| {
        // If only `src/` has records, the names start there, and the public headers lie beside it.
        let has_sibling = ["src", "lib", "source"].iter().any(|name| home.ends_with(name));
        let headers =
            walk(&home.with_file_name("include")).filter(|_| has_sibling).map(|name| format!("../include/{name}"));
        walk(home).chain(headers).filter(is_code).map(listed(true)).collect()
    })
}

/// The paths below `folder`, without hidden folders and build folders.
fn walk(folder: &Path) -> impl Iterator<Item = String> + use<> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        let is_hidden = entry.file_name().to_string_lossy().starts_with('.') || entry.file_name() == "CMakeFiles";
        entry.depth() == 0 || !(is_hidden || entry.file_type().is_dir() && is_build_folder(entry.path()))
    };
    let folder = folder.to_owned();
    let files = WalkDir::new(&folder).into_iter().filter_entry(is_wanted).flatten();
    files
        .filter(|entry| entry.file_type().is_file())
        .filter_map(move |entry| Some(slashed(entry.path().strip_prefix(&folder).ok()?)))
}
