//! Carries a build's earlier reports over to its present base. Those that a change may affect lose their coverage.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::{Current, Folder, Stored, version_1};
use crate::load::stored::files::{self, Content, ReportBody, ReportHead, State};
use crate::load::stored::{self, Base};
use crate::model::{Code, FileCoverage, Renumbering, SourcePath};
use crate::run::build;
use crate::run::records::TestData;
use crate::support::error::Result;
use crate::trust::impact::{Impact, Spillover};

/// `found` has the head and the name of each file. Returns notes.
pub fn refresh(
    folder: &mut Folder,
    found: Vec<(Option<Content>, String)>,
    current: &Current<'_>,
) -> Result<Vec<String>> {
    let (mut by_base, mut unknown) = (std::collections::BTreeMap::<String, Vec<Stored>>::new(), Vec::new());
    for (content, file) in found {
        match content {
            Some(Content::Base) => drop(by_base.entry(file).or_default()),
            Some(Content::Report(head)) => {
                by_base.entry(head.base.clone()).or_default().push(Stored { file, head: *head })
            }
            Some(Content::State) => {}
            None => unknown.push(file),
        }
    }
    let (mut notes, mut outdated, mut kept) = (Vec::new(), Vec::new(), Vec::new());
    for (name, reports) in by_base {
        let file = folder.path.join(&name);
        let is_plain = !name.contains(['/', '\\']) && name.ends_with(files::ENDING);
        let state = is_plain.then(|| Base::read_state(&file)).flatten();
        let is_own = is_plain && name.starts_with(&format!("base-{}-", folder.id));
        let has_moved = state.as_ref().is_some_and(|state| !folder.path.join(&state.build).exists());
        let base = (is_own || has_moved).then(|| Base::read(&file).ok()).flatten();
        let earlier = base.zip(state);
        if !is_own && !earlier.as_ref().is_some_and(|(base, state)| is_same_build(base, state, current)) {
            folder.others.extend(reports);
            continue;
        }
        let carrier = earlier.and_then(|(base, state)| {
            folder.state.pending.extend(state.pending.iter().cloned());
            folder.state.snapshot.keep_outputs_of(&state.snapshot);
            folder.state.listed = folder.state.listed.take().or_else(|| state.listed.clone());
            let carrier = Carrier::new(base, state, name == folder.base, &reports, folder, current);
            carrier.map_err(|error| notes.push(format!("all tests are affected, because {error}"))).ok()
        });
        notes.extend(
            carrier.iter().filter(|_| !reports.is_empty()).flat_map(|carrier| carrier.impact.reasons_for_more()),
        );
        let carry = |report: Stored| carry(report, carrier.as_ref(), folder);
        kept.extend(reports.into_par_iter().map(carry).collect::<Result<Vec<_>>>()?);
        outdated.extend((name != folder.base).then_some(name));
    }
    kept.extend(version_1::convert(folder, &unknown, current)?);
    kept.sort_by_key(Stored::has_own_file_name);
    for report in kept {
        if let Some(twin) = folder.reports.insert(report.head.origin.clone(), report).filter(Stored::has_own_file_name)
        {
            folder.remove(&twin.file)?;
        }
    }
    // Write the state only now, so that it never describes reports that have not been carried over.
    folder.write_state()?;
    for base in outdated {
        folder.remove(&base)?;
        folder.remove(&files::state_name(&base))?;
    }
    Ok(notes)
}

/// Whether a base whose build folder is gone is of this build: most of its sources match, as does the kind of compiler.
fn is_same_build(base: &Base, state: &State, current: &Current<'_>) -> bool {
    let has_regions = |files: &[(SourcePath, FileCoverage)]| files.iter().any(|(_, data)| !data.regions.is_empty());
    let places: HashSet<&String> = current.state.places.values().collect();
    let is_known = |path: &SourcePath| {
        current.files.place_of(path).is_some()
            || state.places.get(path.as_str()).is_some_and(|own| places.contains(own))
    };
    let known = base.files.iter().filter(|(path, _)| is_known(path)).count();
    has_regions(&base.files) == has_regions(&current.files.files) && 2 * known > base.files.len()
}

fn carry(Stored { file, mut head }: Stored, carrier: Option<&Carrier<'_>>, folder: &Folder) -> Result<Stored> {
    if carrier.is_some_and(Carrier::changes_nothing) {
        return Ok(Stored { file, head });
    }
    let body = files::read(&folder.path.join(&file)).and_then(|(_, body)| files::parse::<ReportBody<'_>>(&body));
    let carried = body.ok().zip(carrier).and_then(|(mut body, carrier)| {
        let doubts = std::mem::take(&mut body.doubts);
        Some((carrier.carry(&head, body)?, doubts))
    });
    if carried.is_none() {
        (head.stale, head.measured) = (head.stale || head.measured, false);
        head.definition.clear();
    }
    let (data, doubts) = carried.unwrap_or_default();
    let file = folder.store_as(Some(file), head.clone(), data, doubts)?;
    Ok(Stored { file, head: ReportHead { base: folder.base.clone(), ..head } })
}

/// Carries reports from an earlier base over to the present one.
struct Carrier<'a> {
    old: Base,
    current: &'a Current<'a>,
    is_same_base: bool,
    impact: Impact,
    /// The programs that a change to the build itself may have altered.
    rebuilt: BTreeSet<String>,
    /// For each old file, its index in the present base, and the mapping of its records.
    successors: Vec<Option<(usize, OnceLock<Renumbering>)>>,
}

impl<'a> Carrier<'a> {
    fn new(
        old: Base,
        state: State,
        is_same_base: bool,
        reports: &[Stored],
        folder: &Folder,
        current: &'a Current<'a>,
    ) -> Result<Self> {
        let now = &current.state;
        let has_project = !state.places.is_empty();
        let mut impact = if has_project { old.impact(&state, &now.top, &folder.path)? } else { Impact::default() };
        let by_place: HashMap<&String, usize> = (current.files.files.iter().zip(0..))
            .filter_map(|((path, _), at)| Some((now.places.get(path.as_str())?, at)))
            .collect();
        let successor = |path: &SourcePath| {
            current.files.place_of(path).or_else(|| by_place.get(state.places.get(path.as_str())?).copied())
        };
        let successors: Vec<_> = old.files.iter().map(|(path, _)| successor(path)).collect();
        // Also compare the hashes, since a changed source may lie outside the snapshot.
        for (at, ((path, data), successor)) in old.files.iter().zip(&successors).enumerate() {
            let differs = successor.is_some_and(|now| current.files.files[now].1.source_hashes != data.source_hashes);
            if differs && !impact.files.contains_key(&at) {
                impact.add(Spillover::Unmeasured, path.file_name());
            }
        }
        let inputs = LazyCell::new(|| build::list_of_inputs(current.build));
        // Deleted files and presets count as build inputs too, although the build's list does not have them.
        let is_read =
            |path: &str| inputs.contains(path) || path.ends_with("Presets.json") || !now.top.join(path).exists();
        // If the old build was behind its sources, its tests ran older code than the snapshot shows, and are stale.
        if !is_same_base && old.doubts.iter().any(|doubt| doubt.code.parse() == Ok(Code::StaleSource)) {
            impact.add(Spillover::BuildFile, "it was behind its sources");
        } else if !now.plan.is_empty() && impact.take_build_change(is_read) | (state.plan != now.plan)
            || state.may_be_behind
        {
            // The programs that were linked again show what the change to the build has altered.
            let is_rebuilt =
                |(path, stamp): &(&String, &String)| now.programs.get(*path).is_some_and(|now| now != *stamp);
            let rebuilt: BTreeSet<String> =
                state.programs.iter().filter(is_rebuilt).map(|(path, _)| path.clone()).collect();
            let of_tests: HashSet<&String> = reports.iter().flat_map(|report| &report.head.programs).collect();
            rebuilt
                .iter()
                .filter(|path| !of_tests.contains(path))
                .for_each(|path| impact.add(Spillover::BuildFile, path));
            return Ok(Self::with(old, current, is_same_base, impact, rebuilt, successors));
        }
        Ok(Self::with(old, current, is_same_base, impact, BTreeSet::new(), successors))
    }

    fn with(
        old: Base,
        current: &'a Current<'a>,
        is_same_base: bool,
        impact: Impact,
        rebuilt: BTreeSet<String>,
        successors: Vec<Option<usize>>,
    ) -> Self {
        let successors = successors.into_iter().map(|at| Some((at?, OnceLock::new()))).collect();
        Self { old, current, is_same_base, impact, rebuilt, successors }
    }

    fn changes_nothing(&self) -> bool {
        self.is_same_base && self.impact.edited_files().is_empty() && self.rebuilt.is_empty()
    }

    /// The file's index in the present base, and the mapping of its records.
    fn renumbering(&self, file: usize) -> Option<(usize, &Renumbering)> {
        let (now, renumbering) = self.successors.get(file)?.as_ref()?;
        let moved = self.impact.files.get(&file).map(|impact| &impact.moved);
        let make = || Renumbering::new(&self.old.files[file].1, &self.current.files.files[*now].1, moved);
        Some((*now, renumbering.get_or_init(make)))
    }

    /// The test's data, renumbered for the present base. `None` if the test must run again.
    fn carry(&self, head: &ReportHead, body: ReportBody<'_>) -> Option<TestData> {
        // A script may start any program, and nothing says what a test without counters runs.
        let is_rebuilt = head.programs.iter().any(|program| self.rebuilt.contains(program))
            || head.programs.is_empty() && !self.rebuilt.is_empty();
        let may_be_edited = (!head.measured || head.is_partial) && self.impact.has_source_edits();
        if is_rebuilt || may_be_edited || self.old.is_affected(&body, &self.impact) {
            return None;
        }
        let mut data = TestData::default();
        for (file, hits) in &body.hits {
            let (now, renumbering) = self.renumbering(*file as usize)?;
            data.hits.push((now as u32, renumbering.apply(hits)?));
        }
        for entry in body.files {
            let (path, mut rest) = stored::records(entry)?;
            let old = self.old.files.iter().position(|(known, _)| *known == path);
            let Some(old) = old.filter(|_| !self.is_same_base) else {
                data.rest.push((path, rest));
                continue;
            };
            let (now, renumbering) = self.renumbering(old)?;
            if self.impact.files.contains_key(&old) {
                // In an edited file, test vectors are the only records outside the base that can be renumbered.
                (rest.is_empty() && rest.instances.is_empty()).then_some(())?;
                rest.vectors = rest.vectors.iter().map(|vector| renumbering.vector(vector)).collect::<Option<_>>()?;
            }
            data.rest.push((self.current.files.files[now].0.clone(), rest));
        }
        Some(data)
    }
}
