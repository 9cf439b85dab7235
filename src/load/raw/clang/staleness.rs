//! Finds the programs and objects that are left over from earlier builds, and those that a source has changed under.
//!
//! The rules are those of gcc's objects. But a program holds many sources, so it is judged for each of them apart.

use std::path::Path;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::program::Program;
use crate::formats::clang::{Catalog, Counts, FileId, FunctionId, Sources};
use crate::formats::{Reading, Sink};
use crate::load::outcome::ReadResult;
use crate::load::raw::freshness::{Change, Freshness, LEFTOVER, STALE_RECORDS};
use crate::load::raw::unit::Collector;
use crate::model::{FileCoverage, SourcePath};
use crate::support::files::FileDate;
use crate::trust::build_plan::{self, Standing};

/// Each list has one entry for each program, in the same order.
#[derive(Default)]
pub struct Staleness {
    /// Whether the program is a leftover, so that neither its code nor its profiles count.
    pub is_leftover: Vec<bool>,
    /// The sources of which the program has an old version, while another program has the current one.
    pub outdated: Vec<HashSet<FileId>>,
    pub outcomes: Vec<ReadResult>,
}

impl Staleness {
    pub fn new(programs: &[Program], catalog: &Catalog, freshness: &Freshness<'_>, sink: &dyn Sink) -> Self {
        let standings = standings(programs, freshness);
        let changes = changes(programs, &standings, catalog, freshness, sink);
        let changed: HashSet<FileId> = changes.iter().flat_map(|changes| changes.keys().copied()).collect();
        // The functions that up-to-date programs have in each source that has changed under another.
        let mut current: HashMap<FileId, HashSet<u64>> = HashMap::default();
        for at in (0..programs.len()).filter(|&at| !changed.is_empty() && standings[at] != Standing::Dropped) {
            for (file, functions) in
                by_file(&programs[at], catalog, |file| changed.contains(&file) && !changes[at].contains_key(&file))
            {
                current.entry(file).or_default().extend(names(&functions, catalog));
            }
        }

        let mut all = Self::default();
        for ((program, standing), changes) in programs.iter().zip(standings).zip(changes) {
            let is_main = |file: &FileId| !catalog.path(*file).is_header();
            let gone = changes.iter().find(|(file, change)| **change == Change::Deleted && is_main(file));
            let is_replaced =
                !program.binary.is_linked && changes.keys().any(|file| is_main(file) && current.contains_key(file));
            let is_leftover =
                standing == Standing::Dropped || gone.is_some() || is_replaced && standing != Standing::Built;
            let mut outdated = HashSet::default();
            let was_renamed = |gone: FileId| {
                let functions = by_file(program, catalog, |file| file == gone).remove(&gone).unwrap_or_default();
                records_of(gone, functions, program, catalog, sink)
                    .is_some_and(|(path, data)| freshness.was_renamed(&path, &data))
            };
            match gone.filter(|(file, _)| standing == Standing::Built || was_renamed(**file)) {
                Some((file, _)) => all.outcomes.push(freshness.still_built(catalog.path(*file))),
                None if is_leftover => all.outcomes.push(ReadResult::Skipped(LEFTOVER, program.label.clone())),
                None => {}
            }
            for (file, functions) in by_file(program, catalog, |file| !is_leftover && changes.contains_key(&file)) {
                let (path, newer) = (catalog.path(file), current.get(&file));
                if changes[&file] == Change::Edited && newer.is_none() {
                    all.outcomes.push(freshness.edited_since_build(path));
                    continue;
                }
                outdated.insert(file);
                // Warn if a clean build would have more functions here. The profiles show later whether hits are lost.
                let has_more = newer.is_some_and(|known| names(&functions, catalog).any(|name| !known.contains(&name)));
                all.outcomes.push(match has_more && (standing == Standing::Built || path.is_header()) {
                    true => freshness.outdated(&program.label, path),
                    false => ReadResult::Skipped(STALE_RECORDS, program.label.clone()),
                });
            }
            all.is_leftover.push(is_leftover);
            all.outdated.push(outdated);
        }
        all
    }
}

fn names(functions: &[FunctionId], catalog: &Catalog) -> impl Iterator<Item = u64> {
    functions.iter().filter_map(|&id| Some(catalog.function(id)?.identity.name))
}

/// The records of the `functions` in `file`, with all counts at zero.
fn records_of(
    file: FileId,
    functions: Vec<FunctionId>,
    program: &Program,
    catalog: &Catalog,
    sink: &dyn Sink,
) -> Option<(SourcePath, FileCoverage)> {
    let (collector, sources) =
        (Collector::new(sink), Sources::new(catalog, functions.into_iter().map(|id| (id, file))));
    sources.read(catalog, &Counts::default(), false, &mut Reading::new(&collector, program.input.origin()));
    collector.finish().pop()
}

/// The program's functions that have code in each of the `wanted` files.
fn by_file(program: &Program, catalog: &Catalog, wanted: impl Fn(FileId) -> bool) -> HashMap<FileId, Vec<FunctionId>> {
    let mut all: HashMap<FileId, Vec<FunctionId>> = HashMap::default();
    if program.units_by_file().into_keys().any(&wanted) {
        for &id in &program.functions {
            let files = catalog.function(id).map(|function| function.distinct_files()).unwrap_or_default();
            files.into_iter().filter(|&file| wanted(file)).for_each(|file| all.entry(file).or_default().push(id));
        }
    }
    all
}

/// Whether each program is still built. Build plans list only objects, so a linked program follows the objects in its
/// target's folder: `CMakeFiles/app.dir` or `app.p`.
fn standings(programs: &[Program], freshness: &Freshness<'_>) -> Vec<Standing> {
    let own: Vec<Standing> = programs
        .par_iter()
        .map(|program| match program.binary.is_linked {
            true => Standing::Unknown,
            false => freshness.standing_of(program.input.file()),
        })
        .collect();
    let mut by_target: HashMap<&str, Standing> = HashMap::default();
    for (program, standing) in programs.iter().zip(&own).filter(|(_, standing)| **standing != Standing::Unknown) {
        let mut folders = program.input.file().ancestors().skip(1).filter_map(|folder| folder.file_name()?.to_str());
        if let Some(target) = folders.find_map(|name| name.strip_suffix(".dir").or_else(|| name.strip_suffix(".p"))) {
            let known = by_target.entry(target).or_insert(*standing);
            *known = if *standing == Standing::Built { Standing::Built } else { *known };
        }
    }
    let of_target = |file: &Path| {
        let (name, stem) = (file.file_name()?.to_str()?, file.file_stem()?.to_str()?);
        [name, stem, stem.trim_start_matches("lib")].iter().find_map(|target| by_target.get(target).copied())
    };
    let standing = |(program, own): (&Program, Standing)| match (own, of_target(program.input.file())) {
        // Another target may have taken over the name of its output.
        (Standing::Unknown, Some(Standing::Dropped)) if build_plan::makes(program.input.file()) => Standing::Built,
        (Standing::Unknown, Some(standing)) => standing,
        _ => own,
    };
    programs.iter().zip(own).map(standing).collect()
}

/// The sources that have changed since each program was made.
fn changes(
    programs: &[Program],
    standings: &[Standing],
    catalog: &Catalog,
    freshness: &Freshness<'_>,
    sink: &dyn Sink,
) -> Vec<HashMap<FileId, Change>> {
    let dates: Vec<Option<FileDate>> = programs.par_iter().map(|program| FileDate::of(program.input.file())).collect();
    let files: HashSet<FileId> =
        programs.iter().flat_map(|program| &program.binary.units).flat_map(|unit| &*unit.files).copied().collect();
    // Prefer an object's date, since a program is also linked again when any other source changes.
    let in_objects: HashSet<FileId> =
        programs.iter().filter(|one| !one.binary.is_linked).flat_map(|one| one.units_by_file().into_keys()).collect();
    for (program, date) in programs.iter().zip(&dates) {
        let own =
            program.units_by_file().into_keys().filter(|file| !program.binary.is_linked || !in_objects.contains(file));
        freshness.note_compile(own.map(|file| catalog.path(file)), *date);
    }
    let oldest = dates.iter().flatten().min().copied();
    let is_suspect =
        |file: &FileId| sink.wants(catalog.path(*file)) && freshness.may_have_changed(catalog.path(*file), oldest);
    let suspects: HashSet<FileId> = files.into_iter().filter(is_suspect).collect();
    let mut changes = vec![HashMap::default(); programs.len()];
    if suspects.is_empty() {
        return changes;
    }
    freshness.sources.relocate();

    // Many programs have the same functions of a file, so check each such set only once.
    type Holders = Vec<(FileDate, usize)>;
    let mut holders: HashMap<(FileId, Vec<FunctionId>), Holders> = HashMap::default();
    for (at, date) in dates.iter().enumerate().filter(|(at, _)| standings[*at] != Standing::Dropped) {
        let is_newer = |file: FileId| suspects.contains(&file) && freshness.may_have_changed(catalog.path(file), *date);
        for (key, date) in by_file(&programs[at], catalog, is_newer).into_iter().zip(date.iter().cycle()) {
            holders.entry(key).or_default().push((*date, at));
        }
    }
    let judge = |((file, functions), mut holders): ((FileId, Vec<FunctionId>), Holders)| {
        let records = records_of(file, functions, &programs[holders[0].1], catalog, sink);
        // Go from the oldest program, and stop at the first that is up to date, since the newer ones are too.
        holders.sort();
        let changed = holders.into_iter().map_while(|(date, at)| {
            let (path, data) = records.as_ref()?;
            Some((at, file, freshness.change(path, data, date)?))
        });
        changed.collect::<Vec<_>>()
    };
    let found: Vec<_> = holders.into_iter().collect::<Vec<_>>().into_par_iter().flat_map_iter(judge).collect();
    found.into_iter().for_each(|(at, file, change)| _ = changes[at].insert(file, change));
    changes
}
