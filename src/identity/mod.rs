//! Decides which source file each recorded path means.
//!
//! While reports are read, a [`Speller`] pins each path to what its own report shows, and only equal
//! spellings add up. Then [`identify`] looks at them all together. Names, filters, diffs, baselines and
//! exports go by its answer.

mod disk;
mod file;
mod join;
mod locate;
mod naming;
mod spelling;

pub use disk::file_near;
pub use file::Identity;
pub use naming::{Naming, name};
pub use spelling::{Speller, Spelling};

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use crate::model::SourcePath;
use crate::source::Roots;
use join::{Ambiguity, Claim};
use locate::{Evidence, Location};

/// What [`identify`] found.
pub struct Identified {
    pub files: Vec<Identity>,
    pub naming: Naming,
    pub doubts: Vec<Ambiguity>,
}

/// The file that an absolute path leads to as it is, if that is inside the roots.
pub fn file_as_recorded(path: &SourcePath, roots: &Roots) -> Option<PathBuf> {
    Some(Path::new(path.as_str())).filter(|path| path.is_absolute()).and_then(|path| disk::real_file(path, roots))
}

/// Where each file is on this machine, or where the others show that it would be.
pub fn files_of(spellings: &[Spelling], roots: &Roots) -> Vec<Option<PathBuf>> {
    let places = locate::locate(&spellings.iter().collect::<Vec<_>>(), roots);
    // A name alone is enough if most files match in the same way, as in a project without folders.
    let mut by_prefix: HashMap<(&str, &Path), usize> = HashMap::default();
    places.iter().flatten().for_each(|place| *by_prefix.entry((&place.prefix, &place.base)).or_default() += 1);
    let is_sure = |place: &&Location| {
        place.evidence > Evidence::Name || by_prefix[&(&*place.prefix, &*place.base)] * 2 > spellings.len()
    };
    places.iter().map(|place| Some(place.as_ref().filter(is_sure)?.file.clone())).collect()
}

/// `all` must be sorted by spelling.
pub fn identify(all: &[Claim<'_>], roots: &Roots) -> Identified {
    let spellings: Vec<&Spelling> = all.iter().map(|(spelling, ..)| *spelling).collect();
    let mut places = locate::locate(&spellings, roots);
    let mut doubts = join::join_copies(all, &mut places, roots);
    let (groups, relative_root) = join::group(all, &mut places, &mut doubts);
    let unplaced = spellings.iter().enumerate().filter(|(_, spelling)| spelling.anchor.is_none());
    let in_several = unplaced.filter(|(_, spelling)| disk::is_in_several_roots(&spelling.path, roots));
    doubts.extend(in_several.map(|(at, _)| (at, "several source roots have it, and the first is taken".into())));
    let lost = groups.iter().filter(|group| group.iter().all(|&at| places[at].is_none())).map(|group| group[0]);
    doubts.extend(disk::namesakes(lost.map(|at| (at, &spellings[at].path)), roots));

    let naming = Naming::new(&places, relative_root, roots);
    let identity = |group: Vec<usize>| {
        // This ranking picks the same spelling whether reports are merged at once or in stages, as shards are.
        let rank = |&&at: &&usize| {
            let (is_real, path) = (places[at].as_ref().is_some_and(Location::is_as_recorded), &spellings[at].path);
            (!is_real, !path.is_absolute(), path)
        };
        let leader = *group.iter().min_by_key(rank).unwrap_or(&group[0]);
        let place = std::iter::once(&leader).chain(&group).find_map(|&at| places[at].clone());
        let in_project = place.as_ref().and_then(|place| place.below(roots.work_tree.as_deref()?));
        let spelling = spellings[leader].clone();
        Identity { path: spelling.path.clone(), name: String::new(), in_project, spellings: group, spelling, place }
    };
    Identified { files: groups.into_iter().map(identity).collect(), naming, doubts }
}
