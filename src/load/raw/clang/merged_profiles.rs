//! Finds the functions that a merged profile is about. The merge has lost which program gave which counts.

use foldhash::{HashMap, HashSet};

use super::program::Program;
use super::{ClangBuild, FITS_NO_PROGRAM, Paired};
use crate::formats::clang::{Counters, Fault, FunctionId, IndexedProfile, ProfileKey, name_hash};
use crate::load::discover::Input;
use crate::load::outcome::ReadResult;
use crate::load::raw::objects::contents;
use crate::model::Code;
use crate::support::text::counted;

const DAMAGED: &str = "this profile is empty, cut short or damaged; merge it again";
const SHARED_COUNTS: &str = "a merged profile cannot tell apart functions of one name that have the same kinds of \
                             statements, so those count at 0%; give the raw profiles instead";

/// What a merged profile says about one program.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    DidNotRun,
    /// It was built again after a change, so the counts are of other code.
    Outdated,
    MayHaveRun,
    /// The profile has its build ID.
    Ran,
}

pub fn pair(build: &ClangBuild, input: &Input) -> Paired {
    contents(input).map_or_else(
        |fault| ReadResult::unreadable(&input.label, fault).into(),
        |bytes| pair_bytes(build, input, &bytes),
    )
}

pub fn pair_bytes(build: &ClangBuild, input: &Input, bytes: &[u8]) -> Paired {
    let profile = match IndexedProfile::parse(bytes) {
        Ok(profile) => profile,
        Err(Fault::UnknownVersion) => return Paired { has_unknown_version: true, ..Paired::default() },
        Err(Fault::Damaged) => return ReadResult::error(Code::Unreadable, &input.label, DAMAGED).into(),
    };
    let mut paired = Paired::default();
    let evidence = evidence_by_function(build, input, &profile);
    let has_other_program = profile.build_ids.iter().any(|id| build.programs.with_build_id(id).next().is_none());
    let (all, mut outdated, mut unmatched, mut shared) = (profile.functions.len(), 0, 0, 0);
    for (identity, counters) in profile.functions {
        let accepts = |id: &FunctionId| build.catalog.function(*id).is_some_and(|function| function.accepts(&counters));
        let candidates = build.catalog.with_identity(identity).iter().copied().filter(accepts);
        let mut candidates: Vec<(FunctionId, Evidence)> =
            candidates.filter_map(|id| Some((id, *evidence.get(&id)?))).collect();
        let is_outdated = candidates.iter().any(|(_, evidence)| *evidence == Evidence::Outdated);
        candidates.retain(|(_, evidence)| *evidence >= Evidence::MayHaveRun);
        match candidates[..] {
            [(function, _)] => paired.counters.push((function, counters)),
            [] if is_outdated => outdated += 1,
            // A function of a system header has counters and no mapping.
            [] if build.catalog.has_name(identity.name) && !build.catalog.has_mapping_for(identity.name) => {}
            [] => unmatched += 1,
            _ if is_plain_main(identity, &counters)
                && candidates.iter().all(|(_, evidence)| *evidence == Evidence::Ran) =>
            {
                paired.counters.extend(candidates.iter().map(|(function, _)| (*function, counters.clone())));
            }
            _ => shared += 1,
        }
    }
    paired.has_program = !paired.counters.is_empty();
    paired.is_from_gpu = is_from_gpu(build, &paired.counters);
    let of_all = |some: usize| format!("{some} of the {} that ran in this profile", counted(all, "function"));
    if outdated > 0 {
        let message =
            format!("{} have been compiled again since, and are not counted; run the tests again", of_all(outdated));
        paired.outcomes.push(ReadResult::warning(Code::StaleCounters, &input.label, message));
    } else if unmatched > 0 {
        let message = format!("{} fit no program, and are not counted: {FITS_NO_PROGRAM}", of_all(unmatched));
        paired.outcomes.push(ReadResult::warning(Code::UnmatchedCounters, &input.label, message));
    } else if has_other_program && build.programs.linked().all(|program| !program.binary.build_id.is_empty()) {
        let message = format!("some of this profile's counts are from a program that is not here: {FITS_NO_PROGRAM}");
        paired.outcomes.push(ReadResult::warning(Code::UnmatchedCounters, &input.label, message));
    }
    paired.outcomes.extend((shared > 0).then(|| ReadResult::Note(SHARED_COUNTS.into())));
    paired
}

/// Whether this is a `main` without branches, which has run in full in each program that ran.
fn is_plain_main(identity: ProfileKey, counters: &Counters) -> bool {
    identity.name == name_hash(b"main") && counters.values.len() == 1
}

/// For each function of a program, the strongest evidence among the programs that have it.
fn evidence_by_function(
    build: &ClangBuild,
    input: &Input,
    profile: &IndexedProfile<'_>,
) -> HashMap<FunctionId, Evidence> {
    let ClangBuild { catalog, programs, .. } = build;
    let main = name_hash(b"main");
    let ran: HashSet<ProfileKey> = profile.functions.iter().map(|(identity, _)| *identity).collect();
    let build_ids: HashSet<&[u8]> = profile.build_ids.iter().copied().collect();
    let mut by_function = HashMap::default();
    for program in programs.linked() {
        let mut identities = program.functions.iter().filter_map(|&id| Some(catalog.function(id)?.identity));
        let evidence = if !build_ids.is_empty() && !program.binary.build_id.is_empty() {
            if build_ids.contains(&program.binary.build_id[..]) { Evidence::Ran } else { Evidence::DidNotRun }
        } else if program.was_rebuilt_after(input, catalog) {
            Evidence::Outdated
        } else if identities.any(|identity| identity.name == main && !ran.contains(&identity)) {
            Evidence::DidNotRun
        } else {
            Evidence::MayHaveRun
        };
        let is_old = |id: FunctionId| {
            let files = build.outdated_files(program).zip(catalog.function(id));
            build.is_leftover(program) || files.is_some_and(|(files, function)| files.contains(&function.own_file()))
        };
        // Only a static function keeps counters of its own when its mapping is dropped.
        let dropped = programs.dropped_by_linker(program, catalog).values().flatten();
        for id in program.functions.iter().chain(dropped.filter(|id| catalog.is_static(**id))) {
            let evidence = if evidence >= Evidence::MayHaveRun && is_old(*id) { Evidence::Outdated } else { evidence };
            let known = by_function.entry(*id).or_insert(evidence);
            *known = evidence.max(*known);
        }
    }
    by_function
}

/// Whether a function ran that only a GPU has.
fn is_from_gpu(build: &ClangBuild, ran: &[(FunctionId, Counters)]) -> bool {
    let (on_gpu, on_host): (Vec<&Program>, Vec<_>) =
        build.programs.linked().partition(|program| program.binary.is_for_gpu);
    let has = |programs: &[&Program], id: &FunctionId| {
        programs.iter().any(|program| program.functions.binary_search(id).is_ok())
    };
    ran.iter().any(|(id, _)| has(&on_gpu, id) && !has(&on_host, id))
}
