//! Finds out which program wrote each of clang's profiles, and so what to ask LLVM's tools.
//!
//! LLVM knows a function only by its name and its shape. Left to itself, it would credit a program that
//! never ran with the `main` of one that did, and keep only one of two variants of a function.

use super::Extent;
use super::objects::contents;
use super::programs::{Program, Programs, kin_of};
use crate::formats::RAW_PROFILE_MAGIC;
use crate::formats::llvm::name_hash;
use crate::load::discover::Input;
use crate::load::outcome::Outcome;
use crate::model::{Code, Point};
use crate::support::parallel;
use crate::support::sort::TinySort;

/// The hashes of a function's name and of its shape.
pub type Identity = [u8; 16];

/// The sizes that a function's record has had.
const RECORD_BYTES: std::ops::RangeInclusive<usize> = 36..=80;
/// A profile's records start within this distance of its header.
const HEADER_BYTES: usize = 512;
/// The hash of a shape with at most one statement that counts, and so with no branch.
const SIMPLEST_SHAPES: u64 = 64;

pub const FITS_NO_PROGRAM: &str = "it is from an earlier build, or its program is not among the inputs; \
                                   run the tests again, or name the program with --object";
const BESIDE_RAW: &str = "the raw profiles that it was merged from are read in its place";

/// One merge and one export. With no profiles, the programs count at zero.
#[derive(Default)]
pub struct Job<'a> {
    pub programs: Vec<&'a Program>,
    pub profiles: Vec<&'a Input>,
    /// Whether the profiles were merged before, which loses what tells their programs.
    pub is_merged: bool,
}

pub fn identity(name: &str, shape: u64) -> Identity {
    let mut identity = [0; 16];
    identity[..8].copy_from_slice(&name_hash(name).to_le_bytes());
    identity[8..].copy_from_slice(&shape.to_le_bytes());
    identity
}

/// Every place in the program's records that may be a function's identity.
pub fn identities(program: &Program) -> impl Iterator<Item = &Identity> {
    (0..program.records.len()).step_by(4).filter_map(|at| program.records[at..].first_chunk())
}

pub fn plan<'a>(
    programs: &'a Programs,
    (raw, merged): (&[&'a Input], &[&'a Input]),
    extent: Extent,
    outcomes: &mut Vec<Outcome>,
) -> Vec<Job<'a>> {
    let matched = parallel::map(raw, |input| contents(input).map(|bytes| writers(&bytes, &programs.linked)));
    let mut jobs: Vec<(Job<'a>, Claims)> = Vec::new();
    let mut ran = vec![false; programs.linked.len()];
    for (&input, matched) in raw.iter().zip(matched) {
        let parts = match matched {
            Ok(parts) if !parts.is_empty() => parts,
            Ok(_) => {
                let message = "this profile is empty or damaged, as after a crash; run its test again";
                outcomes.push(Outcome::error(Code::Unreadable, &input.label, message));
                continue;
            }
            Err(fault) => {
                outcomes.push(Outcome::unreadable(&input.label, fault));
                continue;
            }
        };
        if parts.iter().any(Vec::is_empty) {
            let message =
                format!("this profile fits no program, and is not counted: it is cut short, {FITS_NO_PROGRAM}");
            outcomes.push(Outcome::warning(Code::UnmatchedCounters, &input.label, message));
            continue;
        }
        let claims = parts.concat().into_iter().flat_map(|at| {
            let main = main_of(&programs.linked[at]).map(|main| (Subject::Main(*main), at as u64));
            variants(&programs.linked[at]).chain(main)
        });
        let job = job_with_room(&mut jobs, claims.collect());
        job.profiles.push(input);
        for at in parts.concat() {
            ran[at] = true;
            job.programs.push(&programs.linked[at]);
        }
    }
    let mut jobs: Vec<Job<'a>> = jobs.into_iter().map(|(job, _)| job).collect();
    if !jobs.is_empty() {
        outcomes.extend(merged.iter().map(|input| Outcome::Skipped(BESIDE_RAW, input.label.clone())));
    } else if !merged.is_empty() {
        jobs.push(Job { programs: programs.linked.iter().collect(), profiles: merged.to_vec(), is_merged: true });
        ran.fill(true);
    }
    if extent == Extent::Whole {
        // Where one profile ties two variants together, only the first gets counts. The others must not vanish.
        let has_clash = jobs.iter().any(has_clash);
        let idle =
            programs.linked.iter().zip(ran).filter(|(program, ran)| !ran || has_clash && !program.variants.is_empty());
        jobs.extend(at_zero(idle.map(|(program, _)| program).chain(&programs.unlinked)));
    }
    for job in &mut jobs {
        job.programs.tiny_sort_by_key(|program| &program.input.path);
        job.programs.dedup_by_key(|program| &program.input.path);
    }
    jobs
}

/// What a job can have only once, with a number that tells which one it has.
type Claims = foldhash::HashMap<Subject, u64>;

#[derive(PartialEq, Eq, Hash)]
enum Subject {
    /// Two of one shape would share their counts.
    Main(Identity),
    Variant((u64, Option<Point>)),
}

fn variants(program: &Program) -> impl Iterator<Item = (Subject, u64)> {
    program.variants.iter().map(|variant| (Subject::Variant(kin_of(variant)), variant.text))
}

/// The first job that agrees with `claims`, or else a new one.
fn job_with_room<'j, 'a>(jobs: &'j mut Vec<(Job<'a>, Claims)>, claims: Claims) -> &'j mut Job<'a> {
    let agrees =
        |known: &Claims| claims.iter().all(|(subject, own)| known.get(subject).is_none_or(|other| other == own));
    let place = jobs.iter().position(|(_, known)| agrees(known)).unwrap_or(jobs.len());
    jobs.resize_with(jobs.len().max(place + 1), Default::default);
    let (job, known) = &mut jobs[place];
    known.extend(claims);
    job
}

fn has_clash(job: &Job<'_>) -> bool {
    let mut known = Claims::default();
    job.programs
        .iter()
        .flat_map(|program| variants(program))
        .any(|(subject, own)| *known.entry(subject).or_insert(own) != own)
}

fn at_zero<'a>(programs: impl Iterator<Item = &'a Program>) -> impl Iterator<Item = Job<'a>> {
    let mut jobs = Vec::new();
    programs.for_each(|program| job_with_room(&mut jobs, variants(program).collect()).programs.push(program));
    jobs.into_iter().map(|(job, _)| job)
}

fn main_of(program: &Program) -> Option<&Identity> {
    let name = identity("main", 0);
    let main = identities(program).find(|identity| identity[..8] == name[..8])?;
    (u64::from_le_bytes(*main.last_chunk()?) >= SIMPLEST_SHAPES).then_some(main)
}

/// For each part of a raw profile, the programs that can have written it. A program and its libraries may share a file.
pub fn writers(profile: &[u8], programs: &[Program]) -> Vec<Vec<usize>> {
    let is_start = |word: &[u8; 8]| RAW_PROFILE_MAGIC.contains(word);
    let words = profile.as_chunks().0;
    if !words.first().is_some_and(is_start) {
        return Vec::new();
    }
    let starts = words.iter().enumerate().filter(|(_, word)| is_start(word)).map(|(at, _)| &profile[8 * at..]);
    starts.map(|part| (0..programs.len()).filter(|&at| wrote(&programs[at], part) == Some(true)).collect()).collect()
}

fn wrote(program: &Program, part: &[u8]) -> Option<bool> {
    let word = |at: usize| Some(u64::from_le_bytes(*part.get(8 * at..)?.first_chunk()?));
    // From version 7, the header has the size of the build's id before the number of records.
    let (id_bytes, count) = if word(1)? as u32 >= 7 { (word(2)?, word(3)?) } else { (0, word(2)?) };
    let header = &part[..part.len().min(HEADER_BYTES)];
    if id_bytes > 0 && !program.build_id.is_empty() {
        return Some(memchr::memmem::find(header, &program.build_id).is_some());
    }
    let size = program.records.len().checked_div(count.try_into().ok()?).filter(|size| RECORD_BYTES.contains(size))?;
    let start = memchr::memmem::find(header, program.records.first_chunk::<16>()?)?;
    let copy = part.get(start..start + program.records.len())?;
    Some(program.records.chunks(size).zip(copy.chunks(size)).all(|(own, copied)| own.get(..16) == copied.get(..16)))
}
