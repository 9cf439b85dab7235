//! Finds out whether a source has changed since it was measured.
//!
//! A newer date alone proves nothing: a checkout, `touch` and many editors renew it. So it only starts the question, and
//! git answers. Where git has no answer, the records do: they must still fit the text.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{SystemTime, UNIX_EPOCH};

use foldhash::HashSet;

use crate::source::slashed;
use crate::support::cache::Cache;
use crate::support::files::{FileDate, is_in_build_folder, work_tree_of};
use crate::vcs::{CommitId, Repository};

/// Asks git each question once, and only about sources that are newer than their data.
#[derive(Default)]
pub struct Edits {
    /// By the top of each work tree, since a submodule has a history of its own.
    histories: Cache<PathBuf, Option<WorkTreeHistory>>,
}

struct WorkTreeHistory {
    top: PathBuf,
    head: CommitId,
    untracked: OnceLock<HashSet<String>>,
    not_checked_out: OnceLock<HashSet<String>>,
    checkouts: OnceLock<Vec<(i64, CommitId)>>,
    commits: OnceLock<Vec<(i64, CommitId)>>,
    named: Cache<String, Option<CommitId>>,
    changed_since: Cache<CommitId, HashSet<String>>,
    contents: Cache<(CommitId, String), Option<Vec<u8>>>,
    last_changes: Cache<String, Option<i64>>,
}

impl Edits {
    /// Whether git shows that `file`, last saved at `saved`, is not the text that was `measured`.
    /// `fits` says whether the records can have come from an earlier text. They are known to fit the present one.
    pub fn has_changed(
        &self,
        file: &Path,
        saved: SystemTime,
        measured: FileDate,
        fits: impl Fn(&[u8]) -> bool,
    ) -> bool {
        let Some((history, path)) = (saved > measured.time).then(|| self.history_of(file)).flatten() else {
            return false;
        };
        let Some(history) = &*history else { return false };
        if history.differs_from(&history.head, &path) || history.untracked().contains(&path) {
            return true;
        }
        let Some(then) = history.commit_at(measured).filter(|then| history.differs_from(then, &path)) else {
            return false;
        };
        // The present text was committed after the build, but it may have been written before, and checked out again.
        let earlier = history.contents.get((then.clone(), path.clone()), || history.repository().content(then, &path));
        let committed = history.last_changes.get(path.clone(), || history.repository().last_change(&path));
        earlier.as_deref().is_some_and(fits) || committed.is_some_and(|committed| seconds(saved) <= committed)
    }

    /// Whether `file` differs from its version in `commit`. False if git does not know the commit.
    pub fn differs_from(&self, file: &Path, commit: &str) -> bool {
        let Some((history, path)) = self.history_of(file) else { return false };
        let Some(history) = &*history else { return false };
        let commit = history.named.get(commit.into(), || history.repository().find(commit));
        (*commit).as_ref().is_some_and(|commit| history.differs_from(commit, &path))
    }

    /// Whether a `file` that is missing was deleted from the project. It may also be one that the build generated and
    /// that did not come along with the data, or one that this checkout leaves out.
    pub fn was_deleted(&self, file: &Path) -> bool {
        if is_in_build_folder(file) {
            return false;
        }
        let Some((history, path)) = self.history_of(file) else { return true };
        (*history).as_ref().is_none_or(|history| !history.leaves_out(&path) && !history.repository().ignores(&path))
    }

    /// The files of the work tree around `file` that git shows to be new or changed since they were `measured`.
    pub fn changed_beside(&self, file: &Path, measured: FileDate) -> Vec<PathBuf> {
        let Some((history, _)) = self.history_of(file) else { return Vec::new() };
        let Some(history) = &*history else { return Vec::new() };
        let changed = history.changes_since(history.commit_at(measured).unwrap_or(&history.head));
        changed.iter().chain(history.untracked()).map(|path| history.top.join(path)).collect()
    }

    fn history_of(&self, file: &Path) -> Option<(Arc<Option<WorkTreeHistory>>, String)> {
        let top = work_tree_of(file.parent()?)?;
        Some((self.histories.get(top.into(), || WorkTreeHistory::new(top)), slashed(file.strip_prefix(top).ok()?)))
    }
}

impl WorkTreeHistory {
    /// `None` if nothing is committed, or git cannot be run.
    fn new(top: &Path) -> Option<Self> {
        let head = Repository { top }.find("HEAD")?;
        let (untracked, not_checked_out, checkouts, commits, named, changed_since, contents, last_changes) =
            Default::default();
        Some(Self {
            top: top.into(),
            head,
            untracked,
            not_checked_out,
            checkouts,
            commits,
            named,
            changed_since,
            contents,
            last_changes,
        })
    }

    fn repository(&self) -> Repository<'_> {
        Repository { top: &self.top }
    }

    fn untracked(&self) -> &HashSet<String> {
        self.untracked.get_or_init(|| self.repository().untracked().into_iter().flatten().collect())
    }

    fn leaves_out(&self, path: &str) -> bool {
        let left_out =
            self.not_checked_out.get_or_init(|| self.repository().not_checked_out().into_iter().flatten().collect());
        Path::new(path).ancestors().any(|folder| left_out.contains(&slashed(folder)))
    }

    fn changes_since(&self, commit: &CommitId) -> Arc<HashSet<String>> {
        let changed = || self.repository().changed_since(commit).into_iter().flatten().collect();
        self.changed_since.get(commit.clone(), changed)
    }

    fn differs_from(&self, commit: &CommitId, path: &str) -> bool {
        self.changes_since(commit).contains(path)
    }

    /// The commit that was checked out at `date`. For data that was made elsewhere, only commit dates can tell.
    fn commit_at(&self, date: FileDate) -> Option<&CommitId> {
        let checkouts =
            if date.is_copy { &[] } else { &self.checkouts.get_or_init(|| self.repository().checkouts())[..] };
        let commits =
            std::iter::once(()).flat_map(|()| self.commits.get_or_init(|| self.repository().recent_commits()));
        checkouts.iter().chain(commits).find(|(time, _)| *time <= seconds(date.time)).map(|(_, commit)| commit)
    }
}

fn seconds(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs() as i64)
}
