//! Commits, and the differences between them. Only plumbing commands run, which heed few of the user's settings.

use std::path::Path;

use foldhash::HashMap;

use super::git;
use crate::support::error::{Error, Result};

const DEEPEN: &str = "this clone is shallow; run `git fetch --unshallow`, or set `fetch-depth: 0` on GitHub or \
                      `GIT_DEPTH: 0` on GitLab";
/// A folder with one of these holds what a build made.
const BUILD_MARKS: [&str; 4] = ["CMakeCache.txt", "build.ninja", "config.status", "CACHEDIR.TAG"];

/// A whole object name that git gave, so that it cannot pass for an option.
#[derive(Clone, PartialEq)]
pub struct CommitId(String);

#[derive(Clone, Copy)]
pub struct Repository<'a> {
    pub top: &'a Path,
}

/// How much of a changed file a diff shows.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Hunks,
    WholeFiles,
}

impl<'a> Repository<'a> {
    pub fn at(work_tree: Option<&'a Path>) -> Result<Self> {
        work_tree
            .map(|top| Self { top })
            .ok_or_else(|| Error::new("the working folder is not in a git work tree; run covsite in the checkout"))
    }

    pub fn is_shallow(self) -> Result<bool> {
        Ok(git::text(self.top, &["rev-parse", "--is-shallow-repository"])? == "true")
    }

    fn find(self, reference: &str) -> Option<CommitId> {
        let commit = (!reference.starts_with('-')).then(|| format!("{reference}^{{commit}}"))?;
        let id = git::text(self.top, &["rev-parse", "--verify", "--quiet", &commit]).ok()?;
        id.bytes().all(|byte| byte.is_ascii_hexdigit()).then_some(CommitId(id))
    }

    pub fn resolve(self, reference: &str) -> Result<CommitId> {
        if let Some(id) = self.find(reference) {
            return Ok(id);
        }
        let remedy = match self.is_shallow()? {
            _ if self.find(&format!("origin/{reference}")).is_some() => format!("did you mean `origin/{reference}`?"),
            true => DEEPEN.into(),
            false => "check its spelling, or get it with `git fetch`".into(),
        };
        Err(Error::new(format!("git knows no commit `{reference}`; {remedy}")))
    }

    /// Where `HEAD` left `reference`.
    pub fn merge_base(self, reference: &str) -> Result<CommitId> {
        let CommitId(id) = self.resolve(reference)?;
        git::text(self.top, &["merge-base", &id, "HEAD"]).map(CommitId).or_else(|_| {
            let remedy = if self.is_shallow()? { DEEPEN } else { "name a branch that HEAD comes from" };
            Err(Error::new(format!("`{reference}` and HEAD have no commit in common; {remedy}")))
        })
    }

    /// The unified diff of the tracked files, up to a commit or else the work tree.
    pub fn diff(self, from: &CommitId, to: Option<&CommitId>, extent: Extent) -> Result<Vec<u8>> {
        let mut arguments = vec![if to.is_some() { "diff-tree" } else { "diff-index" }, "-r", "--patch"];
        // An attribute can mark a source as binary, which would hide its lines.
        arguments.extend(["--text", "--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules=untracked"]);
        arguments.extend(["--diff-algorithm=myers", "--indent-heuristic", "--submodule=diff"]);
        arguments.extend(match extent {
            Extent::Hunks => &["--unified=3", "--find-renames", "-l32767"][..],
            Extent::WholeFiles => &["--unified=100000000", "--no-renames"],
        });
        arguments.extend([from].into_iter().chain(to).map(|id| id.0.as_str()).chain(["--"]));
        git::output(self.top, &arguments)
    }

    /// The tracked files that differ from `HEAD`.
    pub fn modified(self) -> Result<Vec<String>> {
        // Unlike a list of names, the counts leave out a file that was only touched.
        let counts = git::paths(self.top, &["diff-index", "--numstat", "-z", "--no-renames", "HEAD", "--"])?;
        Ok(counts.iter().filter_map(|entry| Some(entry.splitn(3, '\t').nth(2)?.into())).collect())
    }

    /// With those of submodules.
    pub fn tracked(self) -> Result<Vec<String>> {
        git::paths(self.top, &["ls-files", "-z", "--recurse-submodules"])
    }

    /// The files that are neither added, nor ignored, nor made by a build.
    pub fn untracked(self) -> Result<Vec<String>> {
        let paths = git::paths(self.top, &["ls-files", "-z", "--others", "--exclude-standard"])?;
        let mut known: HashMap<&str, bool> = HashMap::default();
        let is_build = |folder: &str| BUILD_MARKS.iter().any(|mark| self.top.join(folder).join(mark).exists());
        let kept = paths.iter().filter(|path| {
            let mut folders = path.match_indices('/').map(|(slash, _)| &path[..slash]);
            !folders.any(|folder| *known.entry(folder).or_insert_with(|| is_build(folder)))
        });
        Ok(kept.cloned().collect())
    }

    /// When `HEAD` was committed, in seconds since 1970.
    pub fn head_time(self) -> Option<i64> {
        git::text(self.top, &["rev-list", "--timestamp", "-1", "HEAD", "--"]).ok()?.split(' ').next()?.parse().ok()
    }
}
