//! Compares this run with an earlier one.

use std::path::Path;

use foldhash::HashMap;

use super::earlier_tests::EarlierTests;
use super::edit::FileDiff;
use super::shift::{FileChange, compare};
use super::{Diff, align};
use crate::index::{File, Project, ROOT};
use crate::model::Totals;
use crate::source::Source;
use crate::support::text::{counted, some_of};

/// The lists are indexed like the project's. `None` means new since the baseline.
pub struct Comparison {
    pub before: Totals,
    pub files: Vec<Option<FileChange>>,
    pub folders: Vec<Option<Totals>>,
    pub components: Vec<Option<Totals>>,
    pub scopes: Vec<Option<Totals>>,
    /// Files of the baseline that no report measures now.
    pub gone: Vec<String>,
    /// Those of them that ran, and whose source is still there.
    pub dropped: Vec<String>,
    pub basis: Basis,
    pub tests: EarlierTests,
    /// Files that ran in the baseline and are gone, each with a new file that is like it. A loss there does not show.
    pub maybe_moved: Vec<(String, usize)>,
}

/// How a line of the baseline is found in the present code.
#[derive(Clone, PartialEq)]
pub enum Basis {
    /// By its number.
    Number,
    /// Through the user's diff, which is taken to start at the baseline.
    GivenDiff,
    /// Through git's diff from the commit that the baseline names. This is its short id.
    Commit(String),
}

impl Comparison {
    pub fn new(before: &Project, now: &Project, diff: Option<&Diff>, basis: Basis, work_tree: Option<&Path>) -> Self {
        let pairs = pair_files(before, now, diff, work_tree);
        let mut files: Vec<Option<FileChange>> = now.files.iter().map(|_| None).collect();
        for (old, pair) in before.files.iter().zip(&pairs) {
            if let Some((at, edit)) = *pair {
                files[at] = Some(compare(old, &now.files[at], edit));
            }
        }
        // A file that is gone counts towards the folder that its neighbours are in now.
        let mut moved_to: Vec<Option<usize>> = vec![None; before.folders.len()];
        for (old, (at, _)) in before.files.iter().zip(&pairs).filter_map(|(old, pair)| Some((old, (*pair)?))) {
            let (mut from, mut to) = (old.folder, now.files[at].folder);
            while moved_to[from].is_none() && before.folders[from].name == now.folders[to].name {
                moved_to[from] = Some(to);
                (from, to) = (before.folders[from].parent, now.folders[to].parent);
            }
        }
        let successor = |mut folder: usize| loop {
            match moved_to[folder] {
                Some(to) => break to,
                None if folder == ROOT => break ROOT,
                None => folder = before.folders[folder].parent,
            }
        };
        let gone: Vec<(&File, usize)> = before
            .files
            .iter()
            .zip(&pairs)
            .filter(|(old, pair)| pair.is_none() && !old.is_edited_header())
            .map(|(old, _)| (old, successor(old.folder)))
            .collect();

        let mut gone_from: HashMap<usize, Totals> = HashMap::default();
        gone.iter().for_each(|(old, folder)| *gone_from.entry(*folder).or_default() += &old.totals);
        let mut gone_below: HashMap<usize, Totals> = HashMap::default();
        for (&folder, totals) in &gone_from {
            let above = std::iter::successors(Some(folder), |&at| (at != ROOT).then(|| now.folders[at].parent));
            above.for_each(|at| *gone_below.entry(at).or_default() += totals);
        }

        // The earlier totals of the present `members`, and of the gone files whose whole folder is among them.
        let earlier = |members: &mut dyn Iterator<Item = usize>, gone: Vec<&Totals>| {
            let mut all = members.filter_map(|file| Some(&files[file].as_ref()?.before)).chain(gone).peekable();
            all.peek().is_some().then(|| all.sum())
        };
        let folders = now.folders.iter().enumerate();
        let folders = folders
            .map(|(at, folder)| earlier(&mut folder.all_files.clone(), gone_below.get(&at).into_iter().collect()));
        let components = now.components.iter().map(|component| {
            let holds = |folder: usize| {
                now.folders[folder].all_files.clone().all(|file| component.files.binary_search(&file).is_ok())
            };
            let parents = |file: &usize| {
                std::iter::successors(Some(now.files[*file].folder), |&at| (at != ROOT).then(|| now.folders[at].parent))
            };
            let touched: foldhash::HashSet<usize> =
                component.files.iter().filter(|_| !gone.is_empty()).flat_map(parents).collect();
            let gone = touched.into_iter().filter_map(|folder| gone_from.get(&folder).filter(|_| holds(folder)));
            earlier(&mut component.files.iter().copied(), gone.collect())
        });
        let (folders, components) = (folders.collect(), components.collect());

        fn key(project: &Project, at: usize) -> (&str, Option<&str>) {
            (&project.scopes[at].name, project.scopes[at].unit.map(|file| project.files[file].file_name()))
        }
        let old_scopes: HashMap<_, _> =
            before.scopes.iter().enumerate().map(|(at, scope)| (key(before, at), scope.totals)).collect();
        let scopes = (0..now.scopes.len()).map(|at| old_scopes.get(&key(now, at)).copied()).collect();
        let is_dropped = |old: &File| old.totals.leading().1.hit > 0 && matches!(old.source, Source::Disk(_));
        let maybe_moved = maybe_moved(gone.iter().map(|(old, _)| *old), now, &files);
        Self {
            before: files
                .iter()
                .flatten()
                .map(|change| change.before)
                .chain(gone.iter().map(|(old, _)| old.totals))
                .sum(),
            tests: EarlierTests::new(before, now, files.iter().flatten()),
            files,
            folders,
            components,
            scopes,
            gone: gone.iter().map(|(old, _)| old.name.clone()).collect(),
            dropped: gone.iter().filter(|(old, _)| is_dropped(old)).map(|(old, _)| old.name.clone()).collect(),
            basis,
            maybe_moved,
        }
    }

    /// Each file that was in the baseline, with its place in the project.
    pub fn changes(&self) -> impl Iterator<Item = (usize, &FileChange)> {
        self.files.iter().enumerate().filter_map(|(at, change)| Some((at, change.as_ref()?)))
    }

    /// Names the tests that are gone, which is the most common cause of a loss.
    pub fn gone_tests_in_words(&self) -> Option<String> {
        let gone = Some(self.tests.gone()).filter(|gone| !gone.is_empty())?;
        let verb = if gone.len() == 1 { "is" } else { "are" };
        Some(format!("{} of the baseline {verb} gone: {}", counted(gone.len(), "test"), some_of(&gone)))
    }

    pub fn lost_lines(&self) -> u64 {
        self.changes().map(|(_, change)| change.lost.lines.len() as u64).sum()
    }

    pub fn lost_branches(&self) -> u64 {
        self.changes().map(|(_, change)| change.lost.branches.len() as u64).sum()
    }

    pub fn gained_lines(&self) -> u64 {
        self.changes().map(|(_, change)| change.gained.lines.len() as u64).sum()
    }
}

/// Pairs gone files that ran with new files that have the same name or share a function other than `main`.
fn maybe_moved<'f>(
    gone: impl Iterator<Item = &'f File>,
    now: &Project,
    changes: &[Option<FileChange>],
) -> Vec<(String, usize)> {
    fn marks(file: &File) -> impl Iterator<Item = &str> {
        let symbols = file.data.symbols.iter().map(|symbol| symbol.name()).filter(|name| *name != "main");
        std::iter::once(file.file_name()).chain(symbols)
    }
    let new = now.files.iter().enumerate().filter(|(at, _)| changes[*at].is_none());
    // A new file in which all ran has lost nothing.
    let new = new.filter(|(_, file)| file.totals.measured().any(|(_, ratio)| ratio.missed() > 0));
    let by_mark: HashMap<&str, usize> = new.flat_map(|(at, file)| marks(file).map(move |mark| (mark, at))).collect();
    let ran = gone.filter(|old| old.totals.leading().1.hit > 0);
    ran.filter_map(|old| Some((old.name.clone(), marks(old).find_map(|mark| by_mark.get(mark).copied())?))).collect()
}

/// For each earlier file, the present one and the edit between them.
fn pair_files<'d>(
    before: &Project,
    now: &Project,
    diff: Option<&'d Diff>,
    work_tree: Option<&Path>,
) -> Vec<Option<(usize, Option<&'d FileDiff>)>> {
    let edits = diff.map_or(&[][..], |diff| &diff.files);
    let olds =
        align::diff_paths(&edits.iter().map(|edit| edit.old.as_ref()).collect::<Vec<_>>(), &before.files, work_tree);
    let news =
        align::diff_paths(&edits.iter().map(|edit| edit.new.as_ref()).collect::<Vec<_>>(), &now.files, work_tree);
    let mut pairs = vec![None; before.files.len()];
    let mut edit_of = vec![None; now.files.len()];
    let (mut old_taken, mut new_taken) = (vec![false; before.files.len()], vec![false; now.files.len()]);
    for ((edit, old), new) in edits.iter().zip(olds).zip(news) {
        new.inspect(|&new| edit_of[new] = Some(edit));
        // Only renames, additions and deletions are taken from the diff; the paths pair the rest.
        if edit.old != edit.new {
            old.inspect(|&old| (old_taken[old], pairs[old]) = (true, new.map(|new| (new, Some(edit)))));
            new.inspect(|&new| new_taken[new] = true);
        }
    }
    let by_path =
        align::runs(&before.files, &now.files, |at, is_new| if is_new { new_taken[at] } else { old_taken[at] });
    pairs.into_iter().zip(by_path).map(|(pair, new)| pair.or(new.map(|new| (new, edit_of[new])))).collect()
}
