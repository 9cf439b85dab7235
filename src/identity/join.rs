//! Groups the spellings that mean one file.

use std::collections::BTreeMap;
use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::disk::{is_another_file, real_file};
use super::locate::{Evidence, Location};
use super::spelling::Spelling;
use crate::model::{FileCoverage, Outline, common_folder, trailing_runs};
use crate::source::Roots;
use crate::support::files::have_same_content;

/// A spelling, its records, and the first report that has it.
pub type Claim<'a> = (&'a Spelling, &'a FileCoverage, &'a str);
type All<'a> = [Claim<'a>];
/// A spelling that may mean more than one file, and the reason.
pub type Ambiguity = (usize, String);

/// The spellings that are not from genhtml pages. A page's counts never add up, so it is joined with nothing.
fn measured<'a>(all: &'a All<'a>) -> impl Iterator<Item = (usize, &'a Spelling)> + Clone {
    all.iter().enumerate().filter(|(_, (_, data, _))| data.page.is_none()).map(|(at, (spelling, ..))| (at, *spelling))
}

fn alike(all: &All<'_>, a: usize, b: usize) -> bool {
    Outline::of(all[a].1).resembles(&Outline::of(all[b].1))
}

/// A CI job's folder may hold a copy of the sources. If most of its files equal the project's, they are taken for the
/// project's. Other equal files may be copies or not, so they stay apart, and are returned as doubts.
pub fn join_copies(all: &All<'_>, places: &mut [Option<Location>], roots: &Roots) -> Vec<Ambiguity> {
    let is_there = |at: usize| places[at].as_ref().is_some_and(|place| place.exists);
    let original = |at: usize| {
        let file = real_file(&roots.project()?.join(all[at].0.path.as_str()), roots)?;
        have_same_content(&file, &places[at].as_ref()?.file).then_some(file)
    };
    let anchored = measured(all).filter(|&(at, spelling)| spelling.anchor.is_some() && is_there(at));
    let anchored: Vec<_> = anchored.map(|(at, spelling)| (at, spelling, original(at))).collect();
    let mut lead_of_copies: HashMap<_, isize> = HashMap::default();
    for (_, spelling, original) in &anchored {
        *lead_of_copies.entry(&spelling.anchor).or_default() += if original.is_some() { 1 } else { -1 };
    }
    let is_measured: HashSet<_> =
        measured(all).filter(|(_, spelling)| spelling.anchor.is_none()).map(|(_, spelling)| &spelling.path).collect();

    let mut doubts = Vec::new();
    for namesakes in anchored.chunk_by(|a, b| a.1.path == b.1.path) {
        let mut first: Option<Location> = None;
        for (at, spelling, original) in namesakes {
            let Some(place) = places[*at].as_mut() else { continue };
            let is_copy = |other: &Location| other.file != place.file && have_same_content(&other.file, &place.file);
            match original.as_ref().zip(roots.project()) {
                Some((file, base)) if lead_of_copies[&spelling.anchor] > 0 => {
                    (place.file, place.base) = (file.clone(), base.into());
                }
                _ if original.is_some() && is_measured.contains(&spelling.path)
                    || first.as_ref().is_some_and(is_copy) =>
                {
                    doubts.push((*at, "equal files lie beside two reports, and count apart".into()));
                }
                _ => drop(first.get_or_insert_with(|| place.clone())),
            }
        }
    }
    doubts
}

/// The groups, each sorted, and the folder that relative paths turned out to start from, if any did.
/// A spelling that only seemed to lead to a file loses its place.
pub fn group(
    all: &All<'_>,
    places: &mut [Option<Location>],
    doubts: &mut Vec<Ambiguity>,
) -> (Vec<Vec<usize>>, Option<String>) {
    let mut pairs = by_place(all, places, doubts);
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

fn by_place(all: &All<'_>, places: &mut [Option<Location>], doubts: &mut Vec<Ambiguity>) -> Vec<(usize, usize)> {
    let mut claims: BTreeMap<&Path, Vec<(&Location, usize)>> = BTreeMap::new();
    for (at, place) in measured(all).filter_map(|(at, _)| Some((at, places[at].as_ref()?))) {
        claims.entry(&place.file).or_default().push((place, at));
    }
    claims.retain(|_, claims| claims.len() > 1);
    // How many agreeing files or functions prove that two prefixes are one checkout, so that all their files pair up.
    const PROOF: usize = 2;
    let mut signs: HashMap<(&str, &str), usize> = HashMap::default();
    for claims in claims.values_mut() {
        claims.sort_by_key(|&(place, at)| (std::cmp::Reverse(place.evidence), at));
        let (best_place, best) = claims[0];
        for &(place, at) in claims[1..].iter().filter(|(place, _)| place.evidence > Evidence::Name) {
            let signs = signs.entry((&*best_place.prefix, &*place.prefix)).or_default();
            if *signs < PROOF && alike(all, best, at) {
                *signs += Outline::of(all[best].1).shared_symbols(&Outline::of(all[at].1)).unwrap_or(0).max(1);
            }
        }
    }
    let (mut pairs, mut mislaid) = (Vec::new(), Vec::new());
    for claims in claims.values() {
        let (best_place, best) = claims[0];
        for &(place, other) in &claims[1..] {
            let signs = signs.get(&(&*best_place.prefix, &*place.prefix)).copied().unwrap_or(0);
            let numbers = |at: usize| all[at].1.lines.iter().map(|line| line.number);
            let mut doubt = |result| {
                doubts.push((
                    other,
                    format!("only its ending and some lines are those of {}; {result}", all[best].0.path),
                ));
            };
            let is_same = match signs {
                _ if place.evidence == Evidence::Whole => true,
                0 => false,
                PROOF.. => true,
                // A report has only one path for each file, so two paths from one report are different files.
                _ if all[best].2 == all[other].2 => {
                    doubt("they count apart");
                    false
                }
                _ if is_another_file(&all[other].0.path, &place.file) => false,
                _ => {
                    if !numbers(best).eq(numbers(other)) {
                        doubt("they are added up");
                    }
                    true
                }
            };
            if is_same {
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

/// Pairs equal paths that were not located on disk, and Windows paths that differ only in case.
fn by_text(all: &All<'_>, places: &[Option<Location>]) -> Vec<(usize, usize)> {
    let mut first: HashMap<String, usize> = HashMap::default();
    let open = measured(all).filter(|&(at, spelling)| spelling.path.ignores_case() || places[at].is_none());
    let text = |Spelling { path, .. }: &Spelling| {
        if path.ignores_case() { path.as_str().to_lowercase() } else { path.to_string() }
    };
    open.map(|(at, spelling)| (at, *first.entry(text(spelling)).or_insert(at))).collect()
}

/// Pairs a relative path with the one absolute path that ends with it, if their records agree, or if those of
/// another pair with the same prefix do.
fn by_ending(all: &All<'_>, places: &[Option<Location>]) -> (Vec<(usize, usize)>, Option<String>) {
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
    let agreed: HashMap<usize, (usize, &str)> =
        candidates.keys().filter_map(|&short| Some((short, only(short, &|long| agree(short, long))?))).collect();
    let proved: HashSet<&str> = agreed.values().map(|(_, start)| *start).collect();
    let partner =
        |short: usize| agreed.get(&short).copied().or_else(|| only(short, &|(_, start)| proved.contains(start)));
    let pairs = candidates.keys().filter_map(|&short| Some((short, partner(short)?.0))).collect();
    (pairs, proved.iter().min_by_key(|start| (start.len(), **start)).map(|start| (*start).into()))
}
