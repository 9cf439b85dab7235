//! The state of a project's files at one time, and what differs between two such states.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

use rayon::prelude::*;
use regex::Regex;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::fingerprint::Fingerprint;
use super::impact::{Change, is_build_file};
use crate::model::SourcePath;
use crate::output;
use crate::source::{self, lexer, slashed};
use crate::support::error::Result;
use crate::support::files::is_build_folder;
use crate::vcs::{CommitId, Repository};

/// Caps the untracked files that are not code. They only matter if committed later, and tools may leave any number.
const MOST_UNTRACKED_FILES: usize = 2_000;
const LARGEST_UNTRACKED_BYTES: u64 = 1 << 20;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    /// `None` outside git.
    pub commit: Option<String>,
    /// The files that differ from the commit, with `None` for a deleted one. Outside git, all code and build files.
    files: BTreeMap<String, Option<Fingerprint>>,
    untracked: BTreeSet<String>,
    /// The untracked files that tests were seen to write. Any run of those tests may change them.
    #[serde(default)]
    outputs: BTreeSet<String>,
}

fn name_of(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn is_code_or_build_file(path: &str) -> bool {
    lexer::is_c_family(name_of(path), "") || is_build_file(name_of(path))
}

impl Snapshot {
    pub fn of_commit(commit: &CommitId) -> Self {
        Self { commit: Some(commit.as_str().into()), ..Self::default() }
    }

    /// Takes a snapshot of the files below `top`.
    pub fn take(top: &Path) -> Result<Self> {
        let head = top.join(".git").exists().then(|| Repository { top }.find("HEAD")).flatten();
        Self::take_from(top, head.as_ref(), &Self::default())
    }

    /// Takes a new snapshot that can be compared with this one.
    pub fn take_again(&self, top: &Path) -> Result<Self> {
        let head = self.commit.as_ref().map(|_| Repository { top }.resolve("HEAD")).transpose()?;
        Self::take_from(top, head.as_ref(), self)
    }

    fn take_from(top: &Path, head: Option<&CommitId>, earlier: &Self) -> Result<Self> {
        let (paths, untracked) = match head {
            Some(head) => {
                (without_outputs(Repository { top }.changed_since(head)?, top).collect(), untracked_files(top)?)
            }
            None => (walk(top), BTreeSet::new()),
        };
        let fingerprint = |path: &String| {
            let file = top.join(path);
            let Ok(bytes) = source::read_bytes(&file) else {
                // A file that is too large to read is known by its size.
                return file.metadata().ok().map(|metadata| Fingerprint { hash: metadata.len(), code: None });
            };
            let known = earlier.files.get(path).and_then(Option::as_ref);
            let known = known.filter(|known| known.hash == super::fit::hash(&bytes).0);
            Some(known.cloned().unwrap_or_else(|| Fingerprint::of(name_of(path), &bytes)))
        };
        let files = paths.par_iter().chain(&untracked).map(|path| (path.clone(), fingerprint(path))).collect();
        Ok(Self { commit: head.map(|head| head.as_str().into()), files, untracked, outputs: BTreeSet::new() })
    }

    /// The headers that are not as they were committed. Outside git, all of them.
    pub fn edited_headers(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str).filter(|path| SourcePath::new(path).is_some_and(|path| path.is_header()))
    }

    /// Adopts the state of data files from `later`, since tests write such files and must not make themselves stale.
    pub fn accept_data_of(&mut self, later: Self) {
        if later.commit == self.commit {
            let is_written =
                |path: &&String| !is_code_or_build_file(path) && self.files.get(*path) != later.files.get(*path);
            let written: Vec<String> = later.untracked.iter().filter(is_written).cloned().collect();
            self.outputs.extend(written);
            self.files.retain(|path, _| is_code_or_build_file(path));
            self.untracked.retain(|path| is_code_or_build_file(path));
            self.files.extend(later.files.into_iter().filter(|(path, _)| !is_code_or_build_file(path)));
            self.untracked.extend(later.untracked.into_iter().filter(|path| !is_code_or_build_file(path)));
        }
    }

    /// The tests that are not run again still own their outputs.
    pub fn keep_outputs_of(&mut self, earlier: &Self) {
        self.outputs.extend(earlier.outputs.intersection(&self.untracked).cloned());
    }

    /// The files that differ between this snapshot and `new`. Fails if git lacks one of the two commits.
    pub fn changes_to(&self, new: &Self, top: &Path) -> Result<Vec<Change>> {
        let repository = Repository { top };
        let commit = |of: &Self| of.commit.as_ref().map(|commit| repository.resolve(commit)).transpose();
        let (from, to) = (commit(self)?, commit(new)?);
        let committed: BTreeSet<String> = match from.as_ref().zip(to.as_ref()) {
            Some((from, to)) if from != to => without_outputs(repository.changed_between(from, to)?, top).collect(),
            _ => BTreeSet::new(),
        };
        let paths: BTreeSet<&String> = self.files.keys().chain(new.files.keys()).chain(&committed).collect();
        let change = |path: &String| {
            let version = |of: &Self, commit: &Option<CommitId>| match of.files.get(path) {
                Some(fingerprint) => fingerprint.clone(),
                None => Some(Fingerprint::of(name_of(path), &repository.content(commit.as_ref()?, path)?)),
            };
            let (old, now) = (version(self, &from), version(new, &to));
            let is_untracked = (old.is_none() || self.untracked.contains(path))
                && (now.is_none() || new.untracked.contains(path))
                && (old.is_some() || now.is_some());
            // Git may name a change in something that it cannot show, such as a submodule that lacks the commit.
            let is_hidden = old.is_none() && committed.contains(path) && !self.files.contains_key(path);
            let differs = old.as_ref().map(|old| old.hash) != now.as_ref().map(|now| now.hash) || is_hidden;
            (differs && !(is_untracked && self.outputs.contains(path))).then(|| Change {
                path: path.clone(),
                old,
                new: now,
                is_untracked,
            })
        };
        Ok(paths.into_par_iter().filter_map(change).collect())
    }
}

/// covsite's sites, histories and exports change with each run, and no test reads them, also if they are committed.
fn without_outputs(paths: Vec<String>, top: &Path) -> impl Iterator<Item = String> {
    let mut sites = foldhash::HashMap::<String, bool>::default();
    paths.into_iter().filter(move |path| {
        let mut folders = path.match_indices('/').map(|(slash, _)| &path[..slash]);
        let is_in_site =
            folders.any(|folder| *sites.entry(folder.into()).or_insert_with(|| output::is_site(&top.join(folder))));
        !(is_in_site || path.ends_with(".json") && is_history_or_export(&top.join(path)))
    })
}

fn is_history_or_export(file: &Path) -> bool {
    static START: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"^\{"schema":[0-9]+,"(runs|totals|commit)":"#).expect("the pattern is valid"));
    let mut start = String::new();
    file.is_file()
        && File::open(file).and_then(|file| file.take(24).read_to_string(&mut start)).is_ok()
        && START.is_match(&start)
}

fn untracked_files(top: &Path) -> Result<BTreeSet<String>> {
    let all = without_outputs(Repository { top }.untracked()?, top);
    let (code, others): (Vec<_>, Vec<_>) = all.partition(|path| is_code_or_build_file(path));
    let is_small = |path: &String| top.join(path).metadata().is_ok_and(|file| file.len() <= LARGEST_UNTRACKED_BYTES);
    Ok(code.into_iter().chain(others.into_iter().filter(is_small).take(MOST_UNTRACKED_FILES)).collect())
}

/// Without git, nothing tells a test's data from what tools left behind, so only code and build files are watched.
fn walk(top: &Path) -> Vec<String> {
    let enters = |entry: &walkdir::DirEntry| {
        let is_made = || entry.file_type().is_dir() && (is_build_folder(entry.path()) || output::is_site(entry.path()));
        entry.depth() == 0 || !(entry.file_name().as_encoded_bytes().starts_with(b".") || is_made())
    };
    let files =
        WalkDir::new(top).into_iter().filter_entry(enters).flatten().filter(|entry| entry.file_type().is_file());
    files.map(|entry| slashed(entry.relative_path())).filter(|path| is_code_or_build_file(path)).collect()
}
