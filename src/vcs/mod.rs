//! What git knows about the project.

use std::process::Command;

/// The commit that is checked out, or else the one that a CI service names.
pub fn commit() -> Option<String> {
    let from_git = || {
        let output = Command::new("git").args(["rev-parse", "--verify", "--quiet", "HEAD"]).output().ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    };
    let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    from_git().or_else(|| ["GITHUB_SHA", "CI_COMMIT_SHA", "GIT_COMMIT"].into_iter().find_map(variable))
}

/// Enough of a commit's name to tell it from others.
pub fn short(commit: &str) -> String {
    commit.trim().chars().take(10).collect()
}
