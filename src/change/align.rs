//! Pairs the files of two lists whose paths start in different folders.
//!
//! Paths that end alike may be one file, and the parts before that ending are then the two folders.
//! The pair of folders that explains the most files wins, which keeps `vendor/util.c` from passing for `util.c`.

use std::cmp::Reverse;
use std::path::Path;

use foldhash::HashMap;

use crate::index::File;
use crate::model::{SourcePath, ends_with_components, trailing_runs};
use crate::source::Source;

/// A file's whole path, and the end of it that is known to be inside its project.
#[derive(Clone, Copy)]
struct Named<'a> {
    path: &'a str,
    name: &'a str,
}

impl<'a> From<&'a File> for Named<'a> {
    fn from(file: &'a File) -> Self {
        Self { path: file.path.without_parents(), name: file.name.trim_start_matches("../") }
    }
}

/// The file for each path of a diff. A file's place in the `work_tree` decides, where it has one.
pub fn diff_paths<'f>(
    paths: &[Option<&SourcePath>],
    files: impl IntoIterator<Item = &'f File>,
    work_tree: Option<&Path>,
) -> Vec<Option<usize>> {
    let files: Vec<&File> = files.into_iter().collect();
    let mut exact: HashMap<&str, usize> = HashMap::default();
    let mut right: Vec<Option<Named<'_>>> = Vec::new();
    for (at, &file) in files.iter().enumerate() {
        exact.extend(file.in_project.as_deref().map(|place| (place, at)));
        right.push(Some(file.into()));
    }
    let left: Vec<_> =
        paths.iter().map(|path| path.map(|path| Named { path: path.as_str(), name: path.as_str() })).collect();
    let convincing = |diff: Named<'_>, file: Named<'_>, ending: &str| {
        let (all_of_diff, all_of_name) = (ending == diff.path, ending.len() >= file.name.len());
        all_of_diff && all_of_name || (all_of_diff || all_of_name) && ending.contains('/') || ending == file.path
    };
    let aligned = align(&left, &right, convincing);
    let known: Vec<Option<usize>> = paths.iter().map(|path| exact.get((*path)?.as_str()).copied()).collect();
    let is_known: foldhash::HashSet<usize> = known.iter().flatten().copied().collect();
    // A guess must not contradict where the source really is.
    let contradicts = |at: usize, path: &str| match &files[at].source {
        Source::Disk(located) => work_tree.is_some_and(|work_tree| {
            let related =
                ends_with_components(&located.in_project, path) || ends_with_components(path, &located.in_project);
            !related || dunce::canonicalize(work_tree.join(path)).is_ok_and(|other| other != located.file)
        }),
        _ => false,
    };
    let guess = |at: Option<usize>, path: &Option<&SourcePath>| {
        at.filter(|at| !is_known.contains(at) && path.is_some_and(|path| !contradicts(*at, path.as_str())))
    };
    known.into_iter().zip(aligned).zip(paths).map(|((known, aligned), path)| known.or(guess(aligned, path))).collect()
}

/// Pairs each earlier file with a present one. `taken` picks files to skip, by index and whether they are in `now`.
pub fn runs(before: &[File], now: &[File], taken: impl Fn(usize, bool) -> bool) -> Vec<Option<usize>> {
    fn open<'a>(files: &'a [File], taken: impl Fn(usize) -> bool) -> Vec<Option<Named<'a>>> {
        files.iter().enumerate().map(|(at, file)| (!taken(at)).then(|| file.into())).collect()
    }
    let convincing = |a: Named<'_>, b: Named<'_>, ending: &str| ending.len() >= a.name.len().min(b.name.len());
    align(&open(before, |at| taken(at, false)), &open(now, |at| taken(at, true)), convincing)
}

/// How many files with the same path ending are tried, shortest first. The rest pair up once the two folders are known.
const CANDIDATES: usize = 16;

struct Pair<'a> {
    left: usize,
    right: usize,
    folders: (&'a str, &'a str),
    is_convincing: bool,
}

fn align(
    left: &[Option<Named<'_>>],
    right: &[Option<Named<'_>>],
    convincing: impl Fn(Named<'_>, Named<'_>, &str) -> bool,
) -> Vec<Option<usize>> {
    let mut by_ending: HashMap<&str, Vec<(usize, Named<'_>)>> = HashMap::default();
    for (at, file) in right.iter().enumerate().filter_map(|(at, file)| Some((at, (*file)?))) {
        trailing_runs(file.path).for_each(|ending| by_ending.entry(ending).or_default().push((at, file)));
    }
    for alike in by_ending.values_mut().filter(|alike| alike.len() > CANDIDATES) {
        alike.sort_by_key(|(_, file)| file.path.len());
        alike.truncate(CANDIDATES);
    }
    let mut pairs = Vec::new();
    for (at, file) in left.iter().enumerate().filter_map(|(at, file)| Some((at, (*file)?))) {
        let Some((ending, others)) = trailing_runs(file.path).find_map(|ending| Some((ending, by_ending.get(ending)?)))
        else {
            continue;
        };
        pairs.extend(others.iter().map(|&(right, other)| {
            let folders =
                (&file.path[..file.path.len() - ending.len()], &other.path[..other.path.len() - ending.len()]);
            Pair { left: at, right, folders, is_convincing: convincing(file, other, ending) }
        }));
    }
    let mut votes: HashMap<(&str, &str), usize> = HashMap::default();
    pairs.iter().filter(|pair| pair.is_convincing).for_each(|pair| *votes.entry(pair.folders).or_default() += 1);
    let standing = |folders: (&str, &str)| (Reverse(votes.get(&folders).copied()), folders.0.len() + folders.1.len());
    let Some(best) = votes.keys().copied().min_by_key(|&folders| (standing(folders), folders)) else {
        return vec![None; left.len()];
    };
    for (at, rest) in left.iter().enumerate().filter_map(|(at, file)| Some((at, (*file)?.path.strip_prefix(best.0)?))) {
        let path = [best.1, rest].concat();
        let partner = by_ending.get(&*path).into_iter().flatten().find(|(_, other)| other.path == path);
        pairs.extend(partner.map(|&(right, _)| Pair { left: at, right, folders: best, is_convincing: false }));
    }
    // A second pair of folders is another project, unless it lies inside the first.
    pairs.retain(|pair| {
        pair.folders == best
            || pair.is_convincing && !(pair.folders.0.starts_with(best.0) && pair.folders.1.starts_with(best.1))
    });
    pairs.sort_by_key(|pair| standing(pair.folders));

    let (mut paired, mut is_taken) = (vec![None; left.len()], vec![false; right.len()]);
    for pair in pairs {
        if paired[pair.left].is_none() && !std::mem::replace(&mut is_taken[pair.right], true) {
            paired[pair.left] = Some(pair.right);
        }
    }
    paired
}
