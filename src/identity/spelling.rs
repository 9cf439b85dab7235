//! A recorded path, with what its own report shows about it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use foldhash::HashMap;
use regex::Regex;

use super::disk;
use crate::model::SourcePath;
use crate::settings::options::Options;
use crate::source::{Roots, slashed};
use crate::support::error::{Error, Result};
use crate::support::threads::locked;

/// Equal spellings mean the same file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Spelling {
    pub path: SourcePath,
    /// For a relative path: the nearest folder, at or above its report, that has the file or else the file's folder.
    /// The project's own folder is `None`.
    pub anchor: Option<Arc<Path>>,
}

pub struct Speller<'a> {
    roots: &'a Roots,
    rewrites: Vec<(Regex, String)>,
    /// The prefixes to strip, each with its final slash, longest first.
    prefixes: Vec<String>,
    /// A cache of lookups, keyed by a report's folder and a recorded folder.
    holders: Mutex<HashMap<(PathBuf, String), Holders>>,
}

/// The folders above a report that have a recorded folder, nearest first.
type Holders = Arc<[Arc<Path>]>;

impl<'a> Speller<'a> {
    pub fn new(options: &Options, roots: &'a Roots) -> Result<Self> {
        let rewrite = |rule: &String| {
            let fault = |what: String| Error::options(format!("--rewrite-path `{rule}` {what}"));
            let (pattern, text) = rule.rsplit_once('=').ok_or_else(|| fault("is not REGEX=TEXT".into()))?;
            let pattern = Regex::new(pattern).map_err(|error| fault(format!("needs a regular expression: {error}")))?;
            // The regex crate would read `$1_x` as a group of that name.
            let numbered = Regex::new(r"\$(\d+)").map_err(|error| fault(error.to_string()))?;
            Ok((pattern, numbered.replace_all(text, "$${$1}").into_owned()))
        };
        let mut prefixes: Vec<String> =
            options.strip_prefixes.iter().filter_map(|prefix| Some(format!("{}/", SourcePath::new(prefix)?))).collect();
        prefixes.sort_by_key(|prefix| std::cmp::Reverse(prefix.len()));
        let rewrites = options.rewrite_paths.iter().map(rewrite).collect::<Result<_>>()?;
        Ok(Self { roots, rewrites, prefixes, holders: Mutex::default() })
    }

    /// Joins a relative path to the one of `folders` that has it. Also says whether several have.
    pub fn below(&self, folders: &[&str], path: SourcePath) -> (SourcePath, bool) {
        let joined = |folder: &str| SourcePath::below(folder, path.as_str());
        if let [folder] = folders {
            // With `-ffile-prefix-map`, gcc records paths from the project's folder, but not its own folder.
            let is_here = Path::new(folder).is_absolute() && self.roots.allows(Path::new(folder));
            let above = Path::new(folder).ancestors().take_while(|folder| is_here && self.roots.allows(folder));
            let found =
                above.filter(|folder| folder.join(path.as_str()).is_file()).find_map(|folder| joined(&slashed(folder)));
            return (found.or_else(|| joined(folder)).unwrap_or(path), false);
        }
        let own_components = path.as_str().split('/').count();
        let found = folders.iter().filter_map(|folder| joined(folder)).filter_map(|path| {
            let (components, file) = disk::best_match(&self.rewritten(path.clone()), self.roots)?;
            (components > own_components).then_some((components, file, path))
        });
        let found: Vec<_> = found.collect();
        let most = found.iter().map(|(components, ..)| *components).max();
        let mut best = found.into_iter().filter(|(components, ..)| Some(*components) == most);
        match best.next() {
            Some((_, file, path)) => (path, best.any(|(_, other, _)| other != file)),
            None => (path, false),
        }
    }

    /// Applies the `--rewrite-path` rules. A rule that would leave an empty path is skipped.
    pub fn rewritten(&self, path: SourcePath) -> SourcePath {
        self.rewrites.iter().fold(path, |path, (pattern, text)| {
            SourcePath::new(&pattern.replace_all(path.as_str(), text)).unwrap_or(path)
        })
    }

    /// `path` must be [rewritten](Self::rewritten). `report_folder` holds the report that records it.
    pub fn spell(&self, report_folder: Option<&Path>, path: SourcePath) -> Spelling {
        let stripped = self.prefixes.iter().find_map(|prefix| SourcePath::new(path.as_str().strip_prefix(prefix)?));
        let path = stripped.unwrap_or(path);
        let anchor = report_folder.filter(|_| !path.is_absolute()).and_then(|folder| self.anchor(folder, &path));
        Spelling { path, anchor }
    }

    /// The spelling of a recorded path, without regard to the folder of its report.
    pub fn spelling_of(&self, recorded: &SourcePath) -> Spelling {
        self.spell(None, self.rewritten(recorded.clone()))
    }

    fn anchor(&self, report_folder: &Path, path: &SourcePath) -> Option<Arc<Path>> {
        let key = (report_folder.to_owned(), path.folder().to_owned());
        let known = locked(&self.holders).get(&key).cloned();
        let holders = known.unwrap_or_else(|| {
            let above = report_folder.ancestors().take_while(|folder| self.roots.allows(folder));
            let holders: Arc<[_]> =
                above.filter(|folder| folder.join(path.folder()).is_dir()).map(Into::into).collect();
            locked(&self.holders).insert(key, Arc::clone(&holders));
            holders
        });
        // Most reports have only the project's folder above them, and then the disk need not be asked.
        holders.iter().find(|folder| !self.roots.is_project(folder))?;
        let with_file = holders.iter().find(|folder| folder.join(path.as_str()).is_file());
        let with_folder = || holders.first().filter(|_| !path.folder().trim_start_matches("../").is_empty());
        with_file.or_else(with_folder).filter(|folder| !self.roots.is_project(folder)).cloned()
    }
}
