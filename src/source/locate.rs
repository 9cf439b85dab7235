//! Finds the file on this machine for each recorded path.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use foldhash::HashMap;
use rayon::prelude::*;

use super::{Roots, slashed};
use crate::model::{SourcePath, trailing_runs};

#[derive(Clone, Debug)]
pub struct Located {
    /// With links resolved, and inside a root.
    pub file: PathBuf,
    /// Its path in the work tree, or else below the folder that it was found in.
    pub in_project: String,
    /// How many trailing components matched, or `None` if the whole recorded path led there.
    pub by_trailing: Option<usize>,
}

/// A folder of this machine that a recorded folder may be.
struct Candidate<'p> {
    real: PathBuf,
    base: usize,
    /// The start of the recorded folder that stands for the base.
    prefix: &'p str,
    is_exact: bool,
    depth: usize,
}

/// Looked up once for all the files of a recorded folder, and only when needed.
#[derive(Default)]
struct Candidates<'p> {
    itself: OnceLock<Option<Candidate<'p>>>,
    others: OnceLock<Vec<Candidate<'p>>>,
}

/// A wrong source is worse than none, so a match by trailing components must agree with the others.
pub fn locate<'p>(paths: &[&'p SourcePath], roots: &Roots) -> Vec<Option<Located>> {
    let folders: HashMap<&str, Candidates<'p>> =
        paths.iter().map(|path| (path.folder(), Candidates::default())).collect();
    let find = |&path: &&'p SourcePath| {
        let candidates = folders.get(path.folder())?;
        let holding = |candidate: &Candidate<'_>| real_file(&candidate.real.join(path.file_name()), roots);
        let itself = candidates.itself.get_or_init(|| as_recorded(path.folder(), roots)).iter();
        let others = std::iter::once(())
            .flat_map(|()| candidates.others.get_or_init(|| by_trailing(path.folder(), path.is_absolute(), roots)));
        itself.chain(others).find_map(|candidate| Some((candidate, holding(candidate)?)))
    };
    let found: Vec<_> = paths.par_iter().map(find).collect();

    let mut sure: Vec<_> =
        found.iter().flatten().filter(|(c, _)| c.is_exact || c.depth > 0).map(|(c, _)| (c.base, c.prefix)).collect();
    sure.sort_unstable();
    sure.dedup();
    let agrees = |candidate: &Candidate<'_>, absolute: bool| {
        let others = || sure.iter().filter(|(base, _)| *base == candidate.base).map(|(_, prefix)| *prefix);
        // If `/ci/` stands for the base, then `/ci/vendor/src/a.c` is not the base's `src/a.c`.
        let encloses = |other: &str| {
            other.len() < candidate.prefix.len()
                && candidate.prefix.starts_with(other)
                && !(absolute && other.is_empty())
        };
        let name_is_enough =
            || others().any(|other| other == candidate.prefix) || others().all(|other| absolute && other.is_empty());
        candidate.is_exact || !others().any(encloses) && (candidate.depth > 0 || name_is_enough())
    };
    let located = |(found, path): (Option<(&Candidate<'_>, PathBuf)>, &&SourcePath)| {
        let (candidate, file) = found.filter(|(candidate, _)| agrees(candidate, path.is_absolute()))?;
        let homes = roots.work_tree.iter().chain(roots.bases.get(candidate.base));
        let in_project =
            homes.into_iter().find_map(|home| file.strip_prefix(home).ok()).map_or(path.file_name().into(), slashed);
        Some(Located { file, in_project, by_trailing: (!candidate.is_exact).then_some(candidate.depth + 1) })
    };
    found.into_par_iter().zip(paths).map(located).collect()
}

/// An absolute `folder`, if this machine has it inside a root.
fn as_recorded<'p>(folder: &'p str, roots: &Roots) -> Option<Candidate<'p>> {
    // `//host/share` would make Windows contact that host; recorded paths never start so.
    let real = Path::new(folder).is_absolute().then(|| real_folder(Path::new(folder), roots))??;
    let base = roots.bases.iter().position(|base| real.starts_with(base)).unwrap_or(0);
    let below = roots.bases.get(base).and_then(|base| real.strip_prefix(base).ok()).map(slashed).unwrap_or_default();
    let prefix = folder.trim_end_matches('/').strip_suffix(&below).filter(|_| !below.is_empty()).unwrap_or(folder);
    Some(Candidate { real, base, prefix, is_exact: true, depth: 0 })
}

fn real_folder(path: &Path, roots: &Roots) -> Option<PathBuf> {
    dunce::canonicalize(path).ok().filter(|real| roots.allows(real))
}

/// The folders below the bases that `folder` may be, best first.
fn by_trailing<'p>(folder: &'p str, absolute: bool, roots: &Roots) -> Vec<Candidate<'p>> {
    let mut found = Vec::new();
    for run in trailing_runs(folder).skip(usize::from(absolute)).filter(|run| !run.starts_with('/')) {
        let prefix = &folder[..folder.len() - run.len()];
        for (base, path) in roots.bases.iter().enumerate().map(|(index, base)| (index, base.join(run))) {
            // `../src/a.c` was written from a build folder inside the project.
            let is_exact = !absolute && prefix.trim_start_matches("../").is_empty();
            let prefix = if is_exact { "" } else { prefix };
            let real = path.is_dir().then(|| real_folder(&path, roots)).flatten();
            found.extend(real.map(|real| Candidate { real, base, prefix, is_exact, depth: run.matches('/').count() }));
        }
    }
    found
}

/// Only regular files: reading a pipe or a device could block for ever.
fn real_file(path: &Path, roots: &Roots) -> Option<PathBuf> {
    let kind = path.symlink_metadata().ok()?.file_type();
    let real =
        if kind.is_symlink() { dunce::canonicalize(path).ok().filter(|real| real.is_file())? } else { path.into() };
    ((kind.is_file() || kind.is_symlink()) && roots.allows(&real)).then_some(real)
}
