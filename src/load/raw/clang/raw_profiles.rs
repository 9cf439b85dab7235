//! Finds the program that wrote a raw profile, and the function that each of its records is about.

use std::cell::LazyCell;

use foldhash::{HashMap, HashSet};

use super::program::Program;
use super::{ClangBuild, FITS_NO_PROGRAM, LEFTOVER, Paired};
use crate::formats::clang::{Fault, FunctionId, ProfileKey, RawProfile, Record};
use crate::load::discover::Input;
use crate::load::outcome::ReadResult;
use crate::load::raw::objects::contents;
use crate::model::Code;

const DAMAGED: &str = "this profile is empty, cut short or damaged, as after a crash; run its test again";
const NEEDS_DEBUG_INFORMATION: &str = "this profile has only counters, and its program does not say whose they are; \
                                       compile with -profile-correlate=binary, or without -profile-correlate";
const SEVERAL_WRITERS: &str = "some profiles fit several programs that have no build ID, and only count for the code \
                               that those share; link with -Wl,--build-id, or name each profile after its program";

pub fn pair(build: &ClangBuild, input: &Input) -> Paired {
    contents(input).map_or_else(
        |fault| ReadResult::unreadable(&input.label, fault).into(),
        |bytes| pair_bytes(build, input, &bytes),
    )
}

pub fn pair_bytes(build: &ClangBuild, input: &Input, bytes: &[u8]) -> Paired {
    let profiles = match RawProfile::parse_all(bytes) {
        Ok(profiles) => profiles,
        Err(Fault::UnknownVersion) => return Paired { has_unknown_version: true, ..Paired::default() },
        Err(Fault::Damaged) => return ReadResult::error(Code::Unreadable, &input.label, DAMAGED).into(),
    };
    // A program and its libraries may share a file.
    let mut paired = Paired::default();
    let faults: Vec<ReadResult> =
        profiles.iter().filter_map(|one| pair_one(build, input, one, &mut paired).err()).map(|fault| *fault).collect();
    paired.outcomes.extend(faults.into_iter().take(1));
    paired
}

fn pair_one(
    build: &ClangBuild,
    input: &Input,
    profile: &RawProfile<'_>,
    paired: &mut Paired,
) -> Result<(), Box<ReadResult>> {
    let unreadable = |message| Box::new(ReadResult::error(Code::Unreadable, &input.label, message));
    let mut writers: Vec<&Program> = profile.build_ids.iter().flat_map(|id| build.programs.with_build_id(id)).collect();
    let correlation = writers.iter().find_map(|program| program.binary.correlation.as_ref());
    if profile.needs_correlation() && correlation.is_none() && !writers.is_empty() {
        return Err(unreadable(NEEDS_DEBUG_INFORMATION));
    }
    let records = profile.records(correlation).ok_or_else(|| unreadable(DAMAGED))?;
    if writers.is_empty() {
        writers = writers_by_content(build, input, profile, &records)?;
    }
    prefer(&mut writers, |program| !build.is_leftover(program));
    if writers.first().is_some_and(|program| build.is_leftover(program)) {
        return Err(Box::new(ReadResult::Skipped(LEFTOVER, input.label.clone())));
    }
    let Some((first, others)) = writers.split_first() else {
        let message = format!("this profile fits no program, and is not counted: {FITS_NO_PROGRAM}");
        return Err(Box::new(ReadResult::warning(Code::UnmatchedCounters, &input.label, message)));
    };
    let mut functions = functions_of(build, first, &records);
    // Keep only the functions that all candidate programs share, since any one of those programs may never have run.
    for other in others.iter().filter(|other| other.functions != first.functions) {
        for (function, in_other) in functions.iter_mut().zip(functions_of(build, other, &records)) {
            if function.take_if(|function| Some(*function) != in_other).is_some() && paired.outcomes.is_empty() {
                paired.outcomes.push(ReadResult::Note(SEVERAL_WRITERS.into()));
            }
        }
    }
    let ran =
        functions.into_iter().zip(&records).filter_map(|(function, record)| Some((function?, record.counters()?)));
    let mut ran: Vec<_> = ran.collect();
    if let Some(outdated) = build.outdated_files(first) {
        let file_of =
            |id: FunctionId| Some(build.catalog.function(id)?.own_file()).filter(|file| outdated.contains(file));
        let old = ran.extract_if(.., |(id, _)| file_of(*id).is_some());
        paired.outdated.extend(old.filter_map(|(id, _)| Some((first.index, file_of(id)?))));
    }
    if !ran.iter().all(|(id, counters)| build.catalog.function(*id).is_some_and(|function| function.accepts(counters)))
    {
        return Err(unreadable(DAMAGED));
    }
    paired.counters.extend(ran);
    paired.has_program = true;
    paired.is_from_gpu |= first.binary.is_for_gpu;
    Ok(())
}

/// Finds a profile's programs without a build ID: those with the same function names, and no conflicting hash.
fn writers_by_content<'b>(
    build: &'b ClangBuild,
    input: &Input,
    profile: &RawProfile<'_>,
    records: &[Record<'_>],
) -> Result<Vec<&'b Program>, Box<ReadResult>> {
    let identities: HashSet<ProfileKey> = records.iter().map(|record| record.identity).collect();
    let names: HashSet<u64> = identities.iter().map(|identity| identity.name).collect();
    let fits = |program: &&Program| {
        let functions = program.functions.iter().filter_map(|&id| build.catalog.function(id));
        // A linker that drops unused code drops its record too, and keeps its mapping.
        let mut recorded =
            functions.filter(|function| !function.is_placeholder() && names.contains(&function.identity.name));
        (profile.build_ids.is_empty() || program.binary.build_id.is_empty())
            && !profile.needs_correlation()
            && recorded.all(|function| identities.contains(&function.identity))
    };
    let mut writers: Vec<&Program> = build.programs.with_names(profile.names_hash).filter(fits).collect();
    // The names include those of unused inline functions, so programs that use different ones can have the same names.
    prefer(&mut writers, |program| program.binary.record_bytes.is_none_or(|bytes| profile.has_records_of_size(bytes)));
    prefer(&mut writers, |program| {
        let mut mapped = identities.iter().filter(|identity| !build.catalog.with_identity(**identity).is_empty());
        mapped.all(|identity| program.function(&build.catalog, *identity).is_some())
    });
    prefer(&mut writers, |program| is_named_after(input, program));
    // Also check the dates, since an edit such as a changed constant leaves every function's hash the same.
    if let Some(rebuilt) = writers.iter().find(|program| program.was_rebuilt_after(input, &build.catalog)) {
        let message = format!(
            "this profile is older than a change to {}, and is not counted; run the tests again",
            rebuilt.label
        );
        return Err(Box::new(ReadResult::warning(Code::StaleCounters, &input.label, message)));
    }
    Ok(writers)
}

/// Narrows several programs down to those that pass the test, unless none does.
fn prefer(programs: &mut Vec<&Program>, test: impl Fn(&Program) -> bool) {
    if programs.len() > 1 && programs.iter().any(|program| test(program)) {
        programs.retain(|program| test(program));
    }
}

/// Whether the profile is named after the program, as `parser.profraw` and `parser-4711.profraw` are after `parser`.
fn is_named_after(profile: &Input, program: &Program) -> bool {
    let [profile, program] =
        [profile, &program.input].map(|input| input.file().file_stem().unwrap_or_default().to_string_lossy());
    profile.strip_prefix(&*program).is_some_and(|rest| {
        rest.chars().all(|c| c.is_ascii_digit() || "-._".contains(c)) && !rest.starts_with(|c: char| c.is_ascii_digit())
    })
}

/// The function that each record is about, if the program has a mapping for it.
///
/// Several records can have one identity: those of a header's static function in two units of the same name, and also
/// those of two different static functions in such units. Records and mappings are both in link order.
fn functions_of(build: &ClangBuild, program: &Program, records: &[Record<'_>]) -> Vec<Option<FunctionId>> {
    let ClangBuild { catalog, programs, .. } = build;
    let units_by_file = LazyCell::new(|| program.units_by_file());
    let mut seen: HashMap<ProfileKey, usize> = HashMap::with_capacity_and_hasher(records.len(), Default::default());
    let function_of = |record: &Record<'_>| {
        catalog.with_identity(record.identity).first()?;
        let earlier = *seen.entry(record.identity).and_modify(|earlier| *earlier += 1).or_default();
        let own = program.function(catalog, record.identity);
        if earlier == 0 && own.is_some() {
            return own;
        }
        // A function has at most one copy for each unit that has code from its file.
        let copies = |id: FunctionId| catalog.function(id).and_then(|function| units_by_file.get(&function.own_file()));
        let mut skipped = 0;
        let dropped = programs.dropped_by_linker(program, catalog).get(&record.identity);
        own.iter().chain(dropped.into_iter().flatten()).copied().find(|&id| {
            skipped += copies(id).copied().unwrap_or(1);
            earlier < skipped
        })
    };
    records.iter().map(function_of).collect()
}
