//! Groups the spellings that mean one file.

use std::collections::BTreeMap;
use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::disk::real_file;
use super::locate::{Evidence, Place};
use super::spelling::Spelling;
use crate::model::{FileCoverage, Outline, common_folder, trailing_runs};
use crate::source::Roots;
use crate::support::files::have_same_content;

type All<'a> = [(&'a Spelling, &'a FileCoverage)];

/// Pages never add up, so they join nothing.
fn measured<'a>(all: &'a All<'a>) -> impl Iterator<Item = (usize, &'a Spelling)> + Clone {
    all.iter().enumerate().filter(|(_, (_, data))| data.page.is_none()).map(|(at, (spelling, _))| (at, *spelling))
}

fn alike(all: &All<'_>, a: usize, b: usize) -> bool {
    Outline::of(all[a].1).resembles(&Outline::of(all[b].1))
}

/// A job's folder may bring a copy of the sources. A copy of the project's own file is that file. Equal files
/// beside two reports may be copies or twins, so they stay apart, and are returned as doubts.
pub fn settle_copies(all: &All<'_>, places: &mut [Option<Place>], roots: &Roots) -> Vec<(usize, String)> {
    let mut doubts = Vec::new();
    let anchored: Vec<(usize, &Spelling)> = measured(all).filter(|(_, spelling)| spelling.anchor.is_some()).collect();
    for namesakes in anchored.chunk_by(|a, b| a.1.path == b.1.path) {
        let path = namesakes[0].1.path.as_str();
        let original = roots.project().and_then(|base| Some((base, real_file(&base.join(path), roots)?)));
        let mut first: Option<Place> = None;
        for &(at, _) in namesakes {
            let Some(place) = places[at].as_mut().filter(|place| place.exists) else { continue };
            match (&original, &first) {
                (Some((base, file)), _) if have_same_content(file, &place.file) => {
                    (place.file, place.base) = (file.clone(), base.into());
                }
                (_, Some(first)) if first.file != place.file && have_same_content(&first.file, &place.file) => {
                    doubts.push((at, "equal files lie beside two reports, and count apart".into()));
                }
                _ => drop(first.get_or_insert_with(|| place.clone())),
            }
        }
    }
    doubts
}

/// The groups, each sorted, and the folder that relative paths turned out to start from, if any did.
/// A spelling that only seemed to lead to a file loses its place.
pub fn group(all: &All<'_>, places: &mut [Option<Place>]) -> (Vec<Vec<usize>>, Option<String>) {
    let mut pairs = by_place(all, places);
    pairs.extend(by_text(all, places));
    let (by_ending, relative_root) = by_ending(all, places);
    let mut leaders: Vec<usize> = (0..all.len()).collect();
    fn leader(leaders: &mut [usize], mut at: usize) -> usize {
        while leaders[at] != at {
            leaders[at] = leaders[leaders[at]];
            at = leaders[at];
        }
        at
    }
    for (a, b) in pairs.into_iter().chain(by_ending) {
        let (a, b) = (leader(&mut leaders, a), leader(&mut leaders, b));
        leaders[a.max(b)] = a.min(b);
    }
    let mut groups = vec![Vec::new(); all.len()];
    (0..all.len()).for_each(|at| groups[leader(&mut leaders, at)].push(at));
    groups.retain(|group| !group.is_empty());
    (groups, relative_root)
}

fn by_place(all: &All<'_>, places: &mut [Option<Place>]) -> Vec<(usize, usize)> {
    let mut claims: BTreeMap<&Path, Vec<(&Place, usize)>> = BTreeMap::new();
    for (at, place) in measured(all).filter_map(|(at, _)| Some((at, places[at].as_ref()?))) {
        claims.entry(&place.file).or_default().push((place, at));
    }
    claims.retain(|_, claims| claims.len() > 1);
    // One file whose records agree shows that two prefixes are one checkout. Then so are all their files.
    let mut same_checkout: HashSet<(&str, &str)> = HashSet::default();
    for claims in claims.values_mut() {
        claims.sort_by_key(|&(place, at)| (std::cmp::Reverse(place.evidence), at));
        let (best_place, best) = claims[0];
        for &(place, at) in claims[1..].iter().filter(|(place, _)| place.evidence > Evidence::Name) {
            let prefixes = (&*best_place.prefix, &*place.prefix);
            if !same_checkout.contains(&prefixes) && alike(all, best, at) {
                same_checkout.insert(prefixes);
            }
        }
    }
    let (mut pairs, mut mislaid) = (Vec::new(), Vec::new());
    for claims in claims.values() {
        let (best_place, best) = claims[0];
        for &(place, other) in &claims[1..] {
            if place.evidence == Evidence::Whole || same_checkout.contains(&(&*best_place.prefix, &*place.prefix)) {
                pairs.push((other, best));
            } else {
                mislaid.push(other);
                mislaid.extend((place.evidence == best_place.evidence).then_some(best));
            }
        }
    }
    mislaid.into_iter().for_each(|at| places[at] = None);
    pairs
}

/// Equal paths, unless their reports put them in different places. A path from Windows ignores case.
fn by_text(all: &All<'_>, places: &[Option<Place>]) -> Vec<(usize, usize)> {
    let mut first: HashMap<String, usize> = HashMap::default();
    let open = measured(all).filter(|&(at, spelling)| spelling.path.ignores_case() || places[at].is_none());
    let text = |Spelling { path, .. }: &Spelling| {
        if path.ignores_case() { path.as_str().to_lowercase() } else { path.to_string() }
    };
    open.map(|(at, spelling)| (at, *first.entry(text(spelling)).or_insert(at))).collect()
}

/// Pairs a relative path with the one absolute path that ends with it, if their records agree, or if those of
/// another pair with the same prefix do.
fn by_ending(all: &All<'_>, places: &[Option<Place>]) -> (Vec<(usize, usize)>, Option<String>) {
    let mut relative: HashMap<&str, Vec<usize>> = HashMap::default();
    for (at, spelling) in measured(all).filter(|(_, spelling)| !spelling.path.is_absolute()) {
        relative.entry(spelling.path.without_parents()).or_default().push(at);
    }
    let is_own = |spelling: &Spelling| spelling.path.is_absolute() && !spelling.path.is_system_header();
    let absolute = measured(all).filter(|(_, spelling)| !relative.is_empty() && is_own(spelling));
    let project = common_folder(absolute.clone().map(|(_, spelling)| spelling.path.as_str()));
    let file = |at: usize| places[at].as_ref().filter(|place| place.exists).map(|place| &place.file);
    let mut candidates: BTreeMap<usize, Vec<(usize, &str)>> = BTreeMap::new();
    for (long, path) in absolute.map(|(at, spelling)| (at, spelling.path.as_str())) {
        for (ending, shorts) in trailing_runs(path).skip(1).filter_map(|ending| Some((ending, relative.get(ending)?))) {
            // Where several reports each have their own file of this path, nothing says which is meant.
            let is_one = shorts.windows(2).all(|pair| file(pair[0]) == file(pair[1]));
            let may_be = |short: usize| is_one && file(short).zip(file(long)).is_none_or(|(a, b)| a == b);
            for &short in shorts.iter().filter(|&&short| may_be(short)) {
                candidates.entry(short).or_default().push((long, &path[..path.len() - ending.len()]));
            }
        }
    }
    let agree = |short: usize, (long, start): (usize, &str)| {
        // Two files may share a name and a few line numbers, but hardly their functions too.
        let is_well_placed =
            project.starts_with(start) || all[short].1.symbols.len().min(all[long].1.symbols.len()) > 1;
        is_well_placed && alike(all, short, long)
    };
    let only = |short: usize, keeps: &dyn Fn((usize, &str)) -> bool| {
        let mut kept = candidates[&short].iter().copied().filter(|&long| keeps(long));
        kept.next().filter(|_| kept.next().is_none())
    };
    let agreed: BTreeMap<usize, (usize, &str)> =
        candidates.keys().filter_map(|&short| Some((short, only(short, &|long| agree(short, long))?))).collect();
    let proved: HashSet<&str> = agreed.values().map(|(_, start)| *start).collect();
    let partner =
        |short: usize| agreed.get(&short).copied().or_else(|| only(short, &|(_, start)| proved.contains(start)));
    let pairs = candidates.keys().filter_map(|&short| Some((short, partner(short)?.0))).collect();
    (pairs, proved.iter().min_by_key(|start| (start.len(), **start)).map(|start| (*start).into()))
}
