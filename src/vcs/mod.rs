//! What git knows about the project.

mod blame;
mod diff;
mod git;
mod index;
mod repository;

use std::path::Path;

pub use blame::{Blamed, Commit, blame};
pub use diff::Target;
pub use repository::{CommitId, Repository};

/// The commit that is checked out, or else the one that a CI service names.
pub fn commit(work_tree: Option<&Path>) -> Option<String> {
    let from_git = work_tree.and_then(|top| git::text(top, &["rev-parse", "--verify", "--quiet", "HEAD"]).ok());
    let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    from_git.or_else(|| ["GITHUB_SHA", "CI_COMMIT_SHA", "GIT_COMMIT"].into_iter().find_map(variable))
}

/// Enough of a commit's name to tell it from others.
pub fn short(commit: &str) -> String {
    commit.trim().chars().take(10).collect()
}

/// The repository's name at `origin`, or else the work tree's folder.
pub fn project_name(work_tree: Option<&Path>) -> Option<String> {
    let top = work_tree?;
    let address = git::text(top, &["config", "--get", "remote.origin.url"]).unwrap_or_default();
    name_in(&address).map(Into::into).or_else(|| Some(top.file_name()?.to_string_lossy().into()))
}

/// The last part of an address's path. A credential can stand before an `@` or after a `?`, so neither is looked at.
fn name_in(address: &str) -> Option<&str> {
    let (before_query, query) = address.split_once(['?', '#']).unwrap_or((address, ""));
    let (_, path) = match before_query.rsplit_once('@').or_else(|| before_query.split_once("://")) {
        _ if query.contains('@') => return None,
        Some((_, host_and_path)) => host_and_path.split_once('/').or_else(|| host_and_path.split_once(':'))?,
        None => ("", before_query),
    };
    let name = path.trim_end_matches(['/', '\\']).trim_end_matches(".git").trim_end_matches(['/', '\\']);
    name.rsplit(['/', '\\', ':']).next().filter(|name| name.contains(char::is_alphabetic))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_is_never_a_credential() {
        let named = [
            "https://example.org/team/pantry.git",
            "https://user:se/cret@example.org/team/pantry/",
            "https://example.org/pantry.git?token=a/secret",
            "git@example.org:pantry.git",
            "ssh://git@example.org:22/team/pantry",
            "/srv/pantry/.git",
        ];
        named.iter().for_each(|address| assert_eq!(super::name_in(address), Some("pantry"), "{address}"));
        let nameless = ["", "..", "https://user:secret@example.org", "https://u:a/secret?@example.org", "http://h:80"];
        nameless.iter().for_each(|address| assert_eq!(super::name_in(address), None, "{address}"));
    }
}
