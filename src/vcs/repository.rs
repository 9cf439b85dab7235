//! A repository's commits and files. Only plumbing commands run, which heed few of the user's settings.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::git;
use super::index::GitIndex;
use crate::support::error::{Error, Result};
use crate::support::files::is_build_folder;

const DEEPEN: &str = "this clone is shallow; run `git fetch --unshallow`, or set `fetch-depth: 0` on GitHub or \
                      `GIT_DEPTH: 0` on GitLab";

/// A whole object name that git gave, so that it cannot pass for an option.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct CommitId(String);

#[derive(Clone, Copy)]
pub struct Repository<'a> {
    pub top: &'a Path,
}

impl CommitId {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl<'a> Repository<'a> {
    pub fn at(work_tree: Option<&'a Path>) -> Result<Self> {
        work_tree
            .map(|top| Self { top })
            .ok_or_else(|| Error::tool("the working folder is not in a git work tree; run covsite in the checkout"))
    }

    pub fn is_shallow(self) -> Result<bool> {
        Ok(git::text(self.top, &["rev-parse", "--is-shallow-repository"])? == "true")
    }

    pub fn find(self, reference: &str) -> Option<CommitId> {
        self.object(&(!reference.starts_with('-')).then(|| format!("{reference}^{{commit}}"))?)
    }

    pub(super) fn object(self, name: &str) -> Option<CommitId> {
        let id = git::text(self.top, &["rev-parse", "--verify", "--quiet", name]).ok()?;
        id.bytes().all(|byte| byte.is_ascii_hexdigit()).then_some(CommitId(id))
    }

    pub(super) fn empty_tree(self) -> Result<CommitId> {
        git::text(self.top, &["hash-object", "-t", "tree", "--stdin"]).map(CommitId)
    }

    /// The submodules that are checked out, each with its path in the repository and on disk.
    pub(super) fn submodules(self, index: &GitIndex) -> Vec<(&str, PathBuf)> {
        let all = index.submodules().map(|folder| (folder, self.top.join(folder)));
        all.filter(|(_, top)| top.join(".git").exists()).collect()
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
        Err(Error::tool(format!("git knows no commit `{reference}`; {remedy}")))
    }

    /// The commit at which `HEAD` diverged from `reference`.
    pub fn merge_base(self, reference: &str) -> Result<CommitId> {
        let CommitId(id) = self.resolve(reference)?;
        git::text(self.top, &["merge-base", &id, "HEAD"]).map(CommitId).or_else(|_| {
            let remedy = if self.is_shallow()? { DEEPEN } else { "name a branch that HEAD comes from" };
            Err(Error::tool(format!("`{reference}` and HEAD have no commit in common; {remedy}")))
        })
    }

    /// The tracked files, including those of submodules.
    pub fn tracked(self) -> Result<Vec<String>> {
        git::paths(self.top, &["ls-files", "-z", "--recurse-submodules"])
    }

    /// The untracked files, including those of submodules, that are neither ignored nor made by a build.
    pub fn untracked(self) -> Result<Vec<String>> {
        let index = GitIndex::read(self.top)?;
        let mut paths = self.own_untracked(&index)?;
        for (folder, top) in self.submodules(&index) {
            paths.extend(Repository { top: &top }.untracked()?.iter().map(|path| format!("{folder}/{path}")));
        }
        Ok(paths)
    }

    pub(super) fn own_untracked(self, index: &GitIndex) -> Result<Vec<String>> {
        fn folders(path: &str) -> impl Iterator<Item = &str> {
            path.match_indices('/').map(|(slash, _)| &path[..slash])
        }
        let paths = git::paths(self.top, &["ls-files", "-z", "--others", "--exclude-standard"])?;
        let with_tracked_files: HashSet<&str> = index.entries.iter().flat_map(|entry| folders(&entry.path)).collect();
        // An in-source CMake build keeps its compiler probes in `CMakeFiles`.
        let is_made =
            |folder: &str| Path::new(folder).ends_with("CMakeFiles") || is_build_folder(&self.top.join(folder));
        let is_build = |folder: &str| !with_tracked_files.contains(folder) && is_made(folder);
        let mut known: HashMap<&str, bool> = HashMap::default();
        let kept = paths
            .iter()
            .filter(|path| !folders(path).any(|folder| *known.entry(folder).or_insert_with(|| is_build(folder))));
        Ok(kept.cloned().collect())
    }

    /// The files and folders that are left out of this checkout: by a sparse checkout, or as submodules.
    pub fn not_checked_out(self) -> Result<Vec<String>> {
        let index = GitIndex::read(self.top)?;
        let skipped = index.entries.iter().filter(|entry| entry.is_skipped).map(|entry| entry.path.as_str());
        Ok(skipped.chain(index.submodules()).map(Into::into).collect())
    }

    /// Whether git ignores `path`, which need not exist.
    pub fn ignores(self, path: &str) -> bool {
        // This command takes only paths, and refuses the flag that makes pathspecs literal.
        git::output(self.top, &["--no-literal-pathspecs", "check-ignore", "--quiet", "--", &format!("./{path}")])
            .is_ok()
    }

    /// The `paths` that match an ignore rule, even if they are tracked. One run of git checks them all.
    pub fn ignored_among(self, paths: &[&str]) -> Vec<String> {
        let ask = || {
            let mut list = tempfile::tempfile().ok()?;
            paths.iter().try_for_each(|path| write!(list, "./{path}\0")).and_then(|()| list.rewind()).ok()?;
            let arguments = ["--no-literal-pathspecs", "check-ignore", "--no-index", "--stdin", "-z"];
            git::run(git::command(self.top, &arguments).stdin(list)).ok()
        };
        let answer = if paths.is_empty() { None } else { ask() }.unwrap_or_default();
        git::entries(&answer).map(|path| String::from_utf8_lossy(path).trim_start_matches("./").into()).collect()
    }

    /// The content of a file at a commit, also in a submodule.
    pub fn content(self, commit: &CommitId, path: &str) -> Option<Vec<u8>> {
        let mut folders = path.match_indices('/').map(|(slash, _)| (&path[..slash], &path[slash + 1..]));
        if let Some((folder, rest)) = folders.find(|(folder, _)| self.top.join(folder).join(".git").exists()) {
            let pinned = self.object(&format!("{}:{folder}", commit.0))?;
            return Repository { top: &self.top.join(folder) }.content(&pinned, rest);
        }
        git::output(self.top, &["cat-file", "blob", &format!("{}:{path}", commit.0)]).ok()
    }

    /// When `HEAD` was committed, in seconds since 1970.
    pub fn head_time(self) -> Option<i64> {
        Some(self.commits(&["-1", "HEAD", "--"]).first()?.0)
    }

    /// When a file's present content was committed.
    pub fn last_change(self, path: &str) -> Option<i64> {
        Some(self.commits(&["-1", "HEAD", "--", path]).first()?.0)
    }

    /// The last commits of this branch with their times, the newest first.
    pub fn recent_commits(self) -> Vec<(i64, CommitId)> {
        self.commits(&["--first-parent", "--max-count=10000", "HEAD", "--"])
    }

    /// The reflog of `HEAD`: each commit with the time at which it was checked out, the newest first.
    pub fn checkouts(self) -> Vec<(i64, CommitId)> {
        let arguments =
            ["log", "--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%gd %H", "HEAD", "--"];
        let entry = |line: &str| {
            let (time, id) = line.split_once('{')?.1.split_once("} ")?;
            Some((time.parse().ok()?, CommitId(id.into())))
        };
        git::text(self.top, &arguments).unwrap_or_default().lines().filter_map(entry).collect()
    }

    fn commits(self, choice: &[&str]) -> Vec<(i64, CommitId)> {
        let entry =
            |line: &str| line.split_once(' ').and_then(|(time, id)| Some((time.parse().ok()?, CommitId(id.into()))));
        let listing = git::text(self.top, &[&["rev-list", "--timestamp"], choice].concat());
        listing.unwrap_or_default().lines().filter_map(entry).collect()
    }
}
