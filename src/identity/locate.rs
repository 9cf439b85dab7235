//! Finds the place on this machine for each spelling.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::disk::{self, file_in, real_file, real_folder};
use super::spelling::Spelling;
use crate::model::{SourcePath, trailing_runs};
use crate::source::{Roots, slashed};

#[derive(Clone, Debug)]
pub struct Location {
    /// The file's path, inside a root. Its links are resolved if it exists.
    pub file: PathBuf,
    /// False if the file is missing, and its place was inferred from other files with the same prefix.
    pub exists: bool,
    /// The local folder that the recorded path's `prefix` stands for.
    pub base: PathBuf,
    pub prefix: String,
    pub evidence: Evidence,
}

/// Why a spelling is taken for a file, from the weakest reason to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// Only the file's name matches.
    Name,
    /// Its folder matches too, or that of another file with the same prefix.
    Ending,
    /// The whole path leads there.
    Whole,
}

impl Location {
    pub fn is_as_recorded(&self) -> bool {
        self.evidence == Evidence::Whole && !self.prefix.is_empty()
    }

    pub fn below(&self, folder: &Path) -> Option<String> {
        self.file.strip_prefix(folder).ok().map(slashed)
    }

    pub fn below_base(&self) -> String {
        self.below(&self.base).unwrap_or_else(|| self.file.file_name().unwrap_or_default().to_string_lossy().into())
    }
}

/// A folder of this machine that a recorded folder may be.
struct Candidate<'p> {
    real: PathBuf,
    base: &'p Path,
    prefix: &'p str,
    evidence: Evidence,
    names_ignoring_case: OnceLock<HashMap<String, Option<String>>>,
}

impl<'p> Candidate<'p> {
    fn new(real: PathBuf, base: &'p Path, prefix: &'p str, evidence: Evidence) -> Self {
        Self { real, base, prefix, evidence, names_ignoring_case: OnceLock::new() }
    }

    fn holding(&self, path: &SourcePath, roots: &Roots) -> Option<Location> {
        let ignoring_case = || {
            let names = self.names_ignoring_case.get_or_init(|| disk::names_ignoring_case(&self.real));
            file_in(&self.real, names.get(&path.file_name().to_lowercase())?.as_ref()?, roots)
        };
        let file =
            file_in(&self.real, path.file_name(), roots).or_else(|| path.ignores_case().then(ignoring_case)?)?;
        Some(Location {
            file,
            exists: true,
            base: self.base.into(),
            prefix: folded(self.prefix, path),
            evidence: self.evidence,
        })
    }
}

/// The local folders that one recorded folder may be. They are looked up on first use, once for all its files.
#[derive(Default)]
struct Candidates<'p> {
    itself: OnceLock<Option<Candidate<'p>>>,
    others: OnceLock<Vec<Candidate<'p>>>,
}

/// Locates each spelling. A wrong source is worse than none, so a match by suffix must agree with the other matches.
pub fn locate<'p>(spellings: &[&'p Spelling], roots: &'p Roots) -> Vec<Option<Location>> {
    let folders: HashMap<&str, Candidates<'p>> =
        spellings.iter().map(|spelling| (spelling.path.folder(), Candidates::default())).collect();
    let find = |Spelling { path, anchor }: &'p Spelling| {
        let from_anchor =
            anchor.as_deref().and_then(|anchor| Some((anchor, real_file(&anchor.join(path.as_str()), roots)?)));
        if let Some((anchor, file)) = from_anchor {
            return Some(Location {
                file,
                exists: true,
                base: anchor.into(),
                prefix: String::new(),
                evidence: Evidence::Whole,
            });
        }
        let candidates = folders.get(path.folder())?;
        let itself = candidates.itself.get_or_init(|| as_recorded(path.folder(), roots)).iter();
        let others = std::iter::once(()).flat_map(|()| candidates.others.get_or_init(|| by_trailing(path, roots)));
        itself.chain(others).find_map(|candidate| candidate.holding(path, roots))
    };
    let found: Vec<Option<Location>> = spellings.into_par_iter().map(|spelling| find(spelling)).collect();
    let proved = Proved::new(&found, spellings);
    let decide = |(place, spelling): (&Option<Location>, &&Spelling)| {
        let sibling = || proved.place_of_sibling(spelling);
        match place.as_ref().and_then(|place| proved.judge(place, &spelling.path)) {
            // The report's own folder outranks a namesake elsewhere.
            Some(place) if spelling.anchor.as_deref().is_none_or(|anchor| place.base == anchor) => Some(place),
            elsewhere => sibling().or(elsewhere),
        }
    };
    found.par_iter().zip(spellings).map(decide).collect()
}

/// The prefixes that stand for a base beyond doubt.
struct Proved<'a> {
    bases: HashMap<&'a str, Vec<&'a Path>>,
    /// The bases that an absolute prefix stands for, and the bases that any prefix stands for.
    with_absolute: HashSet<&'a Path>,
    with_any: HashSet<&'a Path>,
    /// The folders that are the base of relative paths only for the reports below them.
    anchors: HashSet<&'a Path>,
}

impl<'a> Proved<'a> {
    fn new(found: &'a [Option<Location>], spellings: &[&'a Spelling]) -> Self {
        let anchors = spellings.iter().filter_map(|spelling| spelling.anchor.as_deref()).collect();
        let sure = found.iter().flatten().filter(|place| place.evidence > Evidence::Name);
        let sure: HashSet<(&str, &Path)> = sure.map(|place| (&*place.prefix, &*place.base)).collect();
        let mut bases: HashMap<&str, Vec<&Path>> = HashMap::default();
        sure.iter().for_each(|&(prefix, base)| bases.entry(prefix).or_default().push(base));
        bases.values_mut().for_each(|bases| bases.sort());
        let with_absolute = sure.iter().filter(|(prefix, _)| !prefix.is_empty()).map(|(_, base)| *base).collect();
        Self { bases, anchors, with_absolute, with_any: sure.iter().map(|(_, base)| *base).collect() }
    }

    fn has(&self, prefix: &str, base: &Path) -> bool {
        self.bases.get(prefix).is_some_and(|bases| bases.binary_search(&base).is_ok())
    }

    fn judge(&self, place: &Location, path: &SourcePath) -> Option<Location> {
        // If `/ci/` stands for the base, then `/ci/vendor/src/a.c` is not the base's `src/a.c`.
        let is_enclosed =
            || starts(&place.prefix, path).any(|start| start != place.prefix && self.has(start, &place.base));
        let has_rival = || if path.is_absolute() { &self.with_absolute } else { &self.with_any }.contains(&*place.base);
        let evidence = match place.evidence {
            Evidence::Whole => Evidence::Whole,
            _ if is_enclosed() => return None,
            _ if self.has(&place.prefix, &place.base) => Evidence::Ending,
            _ if has_rival() => return None,
            _ => Evidence::Name,
        };
        Some(Location { evidence, ..place.clone() })
    }

    /// Where a file that was not found would be, by a prefix that other files proved.
    fn place_of_sibling(&self, Spelling { path, anchor }: &Spelling) -> Option<Location> {
        let whole = folded(path.as_str(), path);
        let (prefix, base) = match anchor.as_deref() {
            Some(anchor) => self.has("", anchor).then_some(("", anchor))?,
            None => starts(&whole, path).find_map(|start| match self.bases.get(start)?[..] {
                [only] if path.is_absolute() || !self.anchors.contains(only) => Some((start, only)),
                _ => None,
            })?,
        };
        let rest = path.as_str().splitn(prefix.matches('/').count() + 1, '/').last()?;
        let file = PathBuf::from(SourcePath::below(&slashed(base), rest)?.as_str());
        // The file may be there after all, under a name that the roots forbid.
        Some(Location { file, exists: false, base: base.into(), prefix: prefix.into(), evidence: Evidence::Ending })
    }
}

/// The folder prefixes of `text`, shortest first. `text` is `path`, or a prefix of it.
fn starts<'t>(text: &'t str, path: &SourcePath) -> impl Iterator<Item = &'t str> + use<'t> {
    (!path.is_absolute()).then_some("").into_iter().chain(text.match_indices('/').map(|(at, _)| &text[..=at]))
}

fn folded(text: &str, path: &SourcePath) -> String {
    if path.ignores_case() { text.to_lowercase() } else { text.into() }
}

/// An absolute `folder`, if this machine has it inside a root.
fn as_recorded<'p>(folder: &'p str, roots: &'p Roots) -> Option<Candidate<'p>> {
    // `//host/share` would make Windows contact that host; recorded paths never start so.
    let real = Path::new(folder).is_absolute().then(|| real_folder(Path::new(folder), roots))??;
    let base = roots.bases.iter().find(|base| real.starts_with(base))?;
    let below = real.strip_prefix(base).map(slashed).unwrap_or_default();
    let prefix = folder.trim_end_matches('/').strip_suffix(&below).filter(|_| !below.is_empty()).unwrap_or(folder);
    Some(Candidate::new(real, base, prefix, Evidence::Whole))
}

/// The folders below the bases that the folder of `path` may be, best first.
fn by_trailing<'p>(path: &'p SourcePath, roots: &'p Roots) -> Vec<Candidate<'p>> {
    let (folder, is_absolute) = (path.folder(), path.is_absolute());
    // Folders that were found above one report must not be used to resolve another report's relative paths.
    let bases = &roots.bases[..if is_absolute { roots.bases.len() } else { roots.general }];
    let mut found = Vec::new();
    for run in trailing_runs(folder).skip(usize::from(is_absolute)).filter(|run| !run.starts_with('/')) {
        let (prefix, evidence) = match &folder[..folder.len() - run.len()] {
            // `../src/a.c` was written from a build folder inside the project.
            prefix if !is_absolute && prefix.trim_start_matches("../").is_empty() => ("", Evidence::Whole),
            prefix => (prefix, if run.is_empty() { Evidence::Name } else { Evidence::Ending }),
        };
        for base in bases {
            let joined = if path.ignores_case() { disk::join_ignoring_case(base, run) } else { Some(base.join(run)) };
            found.extend(
                joined.and_then(|joined| Some(Candidate::new(real_folder(&joined, roots)?, base, prefix, evidence))),
            );
        }
    }
    found
}
