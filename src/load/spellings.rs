//! Joins one file that the reports record under two paths.

use std::collections::BTreeMap;
use std::ffi::OsStr;

use foldhash::{HashMap, HashSet};

use super::{Entry, Log};
use crate::model::{FileCoverage, common_folder, trailing_runs};
use crate::source::Source;
use crate::support::text::{counted, some_of};

/// Returns the folder that relative paths turned out to start from, if any did.
pub fn unify(entries: &mut Vec<Entry>, log: &mut Log) -> Option<String> {
    let (mut pairs, root) = by_ending(entries);
    let (same_file, mislaid) = by_source(entries);
    pairs.extend(same_file);
    for at in mislaid {
        entries[at].source = Source::Missing;
    }

    let mut joined_to: Vec<usize> = (0..entries.len()).collect();
    let mut examples = Vec::new();
    for (spare, kept) in pairs {
        let survivor = |mut at: usize| {
            while joined_to[at] != at {
                at = joined_to[at];
            }
            at
        };
        let (spare, kept) = (survivor(spare), survivor(kept));
        if spare != kept {
            joined_to[spare] = kept;
            examples.push(format!("{} with {}", entries[spare].path, entries[kept].path));
            let (mut data, source) =
                (std::mem::take(&mut entries[spare].data), std::mem::take(&mut entries[spare].source));
            entries[kept].data.merge(&mut data, None);
            if matches!(entries[kept].source, Source::Missing) {
                entries[kept].source = source;
            }
        }
    }
    if !examples.is_empty() {
        log.notes.push(format!(
            "joined {} of one file: {}",
            counted(examples.len(), "second spelling"),
            some_of(&examples)
        ));
        entries.retain(|entry| !entry.data.is_empty());
    }
    root
}

fn measured(entries: &[Entry]) -> impl Iterator<Item = (usize, &Entry)> + Clone {
    entries.iter().enumerate().filter(|(_, entry)| entry.data.page.is_none())
}

/// Pairs a relative path with the one absolute path that ends with it, if their records agree.
fn by_ending(entries: &[Entry]) -> (Vec<(usize, usize)>, Option<String>) {
    let relative: HashMap<&str, Vec<usize>> = measured(entries).filter(|(_, entry)| !entry.path.is_absolute()).fold(
        HashMap::default(),
        |mut all, (at, entry)| {
            all.entry(entry.path.without_parents()).or_default().push(at);
            all
        },
    );
    let absolute = measured(entries)
        .filter(|(_, entry)| !relative.is_empty() && entry.path.is_absolute() && !entry.path.is_system_header());
    let project = common_folder(absolute.clone().map(|(_, entry)| entry.path.as_str()));
    let mut matches: BTreeMap<usize, Vec<(usize, &str)>> = BTreeMap::new();
    for (long, entry) in absolute {
        let path = entry.path.as_str();
        for (ending, shorts) in trailing_runs(path).skip(1).filter_map(|ending| Some((ending, relative.get(ending)?))) {
            let start = &path[..path.len() - ending.len()];
            for &short in shorts {
                let (a, b) = (&entries[short].data, &entry.data);
                // Two files may share a name and a few line numbers, but hardly their functions too.
                let well_placed = project.starts_with(start) || a.symbols.len().min(b.symbols.len()) > 1;
                if well_placed && alike(a, b) {
                    matches.entry(short).or_default().push((long, start));
                }
            }
        }
    }
    let unique =
        matches.iter().filter_map(|(short, longs)| Some((*short, *longs.first().filter(|_| longs.len() == 1)?)));
    let root = unique.clone().map(|(_, (_, start))| start).min_by_key(|start| start.len()).map(Into::into);
    (unique.map(|(short, (long, _))| (short, long)).collect(), root)
}

/// Pairs paths that lead to one file on disk, and lists those that only seemed to lead there.
fn by_source(entries: &[Entry]) -> (Vec<(usize, usize)>, Vec<usize>) {
    let mut claims: BTreeMap<&OsStr, Vec<(usize, usize)>> = BTreeMap::new();
    for (at, entry) in measured(entries) {
        if let Source::Disk(located) = &entry.source {
            claims.entry(located.file.as_os_str()).or_default().push((located.by_trailing.unwrap_or(usize::MAX), at));
        }
    }
    let (mut pairs, mut mislaid) = (Vec::new(), Vec::new());
    for mut claims in claims.into_values().filter(|claims| claims.len() > 1) {
        claims.sort_by_key(|&(matched, at)| (std::cmp::Reverse(matched), !entries[at].path.is_absolute()));
        let (best_matched, best) = claims[0];
        for &(matched, other) in &claims[1..] {
            if matched == usize::MAX || matched > 1 && alike(&entries[best].data, &entries[other].data) {
                pairs.push((other, best));
            } else {
                mislaid.push(other);
                mislaid.extend((matched == best_matched).then_some(best));
            }
        }
    }
    (pairs, mislaid)
}

/// Whether two measurements share at least half of the smaller one's lines, and of its symbols.
pub fn alike(a: &FileCoverage, b: &FileCoverage) -> bool {
    let lines = a.lines.iter().filter(|line| b.line(line.number).is_some()).count();
    lines * 2 >= a.lines.len().min(b.lines.len())
        && shares_symbols(a, b).is_none_or(|shared| shared * 2 >= a.symbols.len().min(b.symbols.len()))
}

/// How many symbols they have in common; `None` if one has none, or only one has mangled names.
pub fn shares_symbols(a: &FileCoverage, b: &FileCoverage) -> Option<usize> {
    let mangled = |data: &FileCoverage| data.symbols.iter().any(|symbol| symbol.name().starts_with("_Z"));
    let names: HashSet<&str> = b.symbols.iter().map(|symbol| symbol.name()).collect();
    let comparable = !a.symbols.is_empty() && !names.is_empty() && mangled(a) == mangled(b);
    comparable.then(|| a.symbols.iter().filter(|symbol| names.contains(symbol.name())).count())
}
