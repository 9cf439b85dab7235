//! The commit that last changed each line of a file.

use std::ops::RangeInclusive;
use std::path::Path;

use foldhash::HashMap;
use jiff::Timestamp;

use super::git;
use crate::support::error::Result;

/// A commit as blame shows it, without the author's e-mail address.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Commit {
    /// The abbreviated hash.
    pub id: String,
    /// As `.mailmap` gives it.
    pub author: String,
    /// When the author wrote it.
    pub time: Timestamp,
}

/// Each commit with its runs of lines. `None` stands for uncommitted changes.
pub type Blamed = Vec<(Option<Commit>, Vec<RangeInclusive<u32>>)>;

/// `path` is a tracked file below `top`.
pub fn blame(top: &Path, path: &str) -> Result<Blamed> {
    // Run git in the file's own folder, so that a file in a submodule is found too.
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let run = |more: &[&str]| {
        let arguments = [&["blame", "--incremental", "--no-textconv", "--encoding=UTF-8"], more, &["--", name]];
        git::text(&top.join(folder), &arguments.concat())
    };
    // A user's `blame.ignoreRevsFile` may name a file that this project does not have.
    run(&[]).or_else(|_| run(&["--no-ignore-revs-file"])).map(|text| parse(&text))
}

/// An entry starts with `ID OLD_LINE LINE COUNT` and ends with `filename`. A commit is described only once.
fn parse(text: &str) -> Blamed {
    let (mut blamed, mut places) = (Blamed::new(), HashMap::default());
    let mut lines = text.lines();
    while let Some(header) = lines.next() {
        let [id, _, first, count] = header.split(' ').collect::<Vec<_>>()[..] else { continue };
        let at = *places.entry(id).or_insert_with(|| {
            let commit = Commit { id: super::short(id), ..Commit::default() };
            blamed.push((id.contains(|digit| digit != '0').then_some(commit), Vec::new()));
            blamed.len() - 1
        });
        let (commit, runs) = &mut blamed[at];
        let run = first.parse::<u32>().ok().zip(count.parse::<u32>().ok());
        runs.extend(run.and_then(|(first, count)| Some(first..=first.checked_add(count)?.checked_sub(1)?)));
        for line in lines.by_ref().take_while(|line| !line.starts_with("filename ")) {
            match (commit.as_mut(), line.split_once(' ')) {
                (Some(commit), Some(("author", name))) => commit.author = without_address(name),
                (Some(commit), Some(("author-time", seconds))) => {
                    commit.time = seconds.parse().ok().and_then(|s| Timestamp::from_second(s).ok()).unwrap_or_default();
                }
                _ => {}
            }
        }
    }
    blamed
}

/// Drops the domain of any e-mail address, since some people give their address as their name.
fn without_address(name: &str) -> String {
    name.split(' ').filter_map(|word| word.split('@').find(|part| !part.is_empty())).collect::<Vec<_>>().join(" ")
}
