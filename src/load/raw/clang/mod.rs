//! Pairs clang's programs with their profiles, and reads them.
//!
//! A profile knows a function only by its name and a hash of its statements. Going by those alone, a program that never
//! ran would be credited with the `main` of one that did. So each profile is first traced to the program that wrote it.

mod bitcode;
mod inspect;
mod llvm_tools;
mod merged_profiles;
mod program;
mod raw_profiles;
mod staleness;

use std::collections::BTreeSet;
use std::sync::{Mutex, OnceLock};

use rayon::prelude::*;

use super::Extent;
use super::freshness::{Freshness, LEFTOVER};
use super::tools::Tools;
use crate::formats::clang::{Catalog, Counters, Counts, FileId, FunctionId, Sources};
use crate::formats::{Format, Origin, Reading, Sink};
use crate::load::discover::Input;
use crate::load::outcome::ReadResult;
use crate::support::stages::Stages;
use crate::support::text::counted;
use crate::support::threads::{locked, unlocked};
pub use inspect::emptied_program;
use program::{Program, Programs};
use staleness::Staleness;

const FITS_NO_PROGRAM: &str = "it is from an earlier build, or its program is not among the inputs; \
                               run the tests again, or name the program with --object";
const BESIDE_RAW: &str = "the raw profiles that it was merged from are read in its place";
const NO_GPU_PROFILES: &str = "the code for GPUs is not measured, since no profile is from a GPU";

/// The programs, libraries and objects that clang instrumented. They are only read, never started.
pub struct ClangBuild {
    catalog: Catalog,
    programs: Programs,
    /// The files whose mappings have a version that only LLVM's tools read.
    of_unknown_version: Vec<Input>,
    /// The sources without the code for GPUs, and then with it.
    sources: [OnceLock<Sources>; 2],
    staleness: OnceLock<Staleness>,
}

/// What came of one profile.
#[derive(Default)]
struct Paired {
    counters: Vec<(FunctionId, Counters)>,
    /// Whether some program wrote it, and whether that was one for a GPU.
    has_program: bool,
    is_from_gpu: bool,
    has_unknown_version: bool,
    /// Each program that wrote it, with a source of which it ran an old form.
    outdated: BTreeSet<(usize, FileId)>,
    outcomes: Vec<ReadResult>,
}

/// What came of all the profiles so far.
#[derive(Default)]
struct Run<'a> {
    counts: Counts,
    has_program: bool,
    is_from_gpu: bool,
    of_unknown_version: Vec<&'a Input>,
    outdated: BTreeSet<(usize, FileId)>,
}

impl ClangBuild {
    /// `has_profiles` says that this is a build of clang's, even if none of its programs can be read.
    pub fn new(inputs: Vec<Input>, has_profiles: bool, tools: &Tools, outcomes: &mut Vec<ReadResult>) -> Self {
        let inspect::Inspected { catalog, programs, of_unknown_version } =
            inspect::inspect_all(inputs, has_profiles, tools, outcomes);
        Self {
            catalog,
            programs: Programs::new(programs),
            of_unknown_version,
            sources: Default::default(),
            staleness: OnceLock::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.programs.all.is_empty() && self.of_unknown_version.is_empty()
    }

    pub fn read(
        &self,
        (raw, merged): (&[&Input], &[&Input]),
        extent: Extent,
        tools: &Tools,
        freshness: &Freshness<'_>,
        sink: &dyn Sink,
        stages: &Stages,
    ) -> Vec<ReadResult> {
        if self.is_empty() && raw.is_empty() && merged.is_empty() {
            return Vec::new();
        }
        // `get_or_init` could deadlock: while it waits for parallel work, its thread may run a task that asks again.
        if self.staleness.get().is_none() {
            let _ = self
                .staleness
                .set(stages.time("freshness", || Staleness::new(&self.programs.all, &self.catalog, freshness, sink)));
        }
        stages.time("profiles", || {
            let (mut run, mut outcomes) = (Run::default(), Vec::new());
            outcomes.extend(
                self.staleness
                    .get()
                    .iter()
                    .filter(|_| extent == Extent::Whole)
                    .flat_map(|found| found.outcomes.clone()),
            );
            outcomes.extend(run.add(raw, |input| raw_profiles::pair(self, input)));
            if run.has_program || !run.of_unknown_version.is_empty() {
                outcomes.extend(merged.iter().map(|input| ReadResult::Skipped(BESIDE_RAW, input.label.clone())));
            } else {
                outcomes.extend(run.add(merged, |input| merged_profiles::pair(self, input)));
            }
            for (program, file) in std::mem::take(&mut run.outdated) {
                outcomes.push(freshness.outdated(&self.programs.all[program].label, self.catalog.path(file)));
            }
            if extent == Extent::Whole || run.has_program {
                outcomes.extend(self.read_counts(&run, extent, sink));
            }
            outcomes.extend(llvm_tools::export(self, &run.of_unknown_version, extent, tools, sink));
            outcomes
        })
    }

    fn read_counts(&self, run: &Run<'_>, extent: Extent, sink: &dyn Sink) -> Vec<ReadResult> {
        let programs = &self.programs.all;
        let Some(first) = programs.iter().find(|program| program.binary.is_linked).or(programs.first()) else {
            return Vec::new();
        };
        let label = label_of(&first.input, programs.iter().filter(|program| program.binary.is_linked).count());
        let mut reading = Reading::new(sink, Origin { label: &label, is_test: false, ..first.input.origin() });
        reading.format = Some(Format::LlvmProfile);
        let sources = self.sources[usize::from(run.is_from_gpu)].get_or_init(|| self.sources(run.is_from_gpu));
        // The base leaves out the code for GPUs, so a test that ran on a GPU must include the unreached records too.
        sources.read(&self.catalog, &run.counts, extent == Extent::Ran && !run.is_from_gpu, &mut reading);
        let mut outcomes = ReadResult::of(&label, reading, Ok(()));
        if !run.is_from_gpu && extent == Extent::Whole && programs.iter().any(|program| program.binary.is_for_gpu) {
            outcomes.push(ReadResult::Note(NO_GPU_PROFILES.into()));
        }
        outcomes
    }

    fn sources(&self, with_gpu_code: bool) -> Sources {
        let programs = self.programs.all.iter().filter(|program| with_gpu_code || !program.binary.is_for_gpu);
        let (partly_stale, current): (Vec<&Program>, Vec<&Program>) = programs
            .filter(|program| !self.is_leftover(program))
            .partition(|program| self.outdated_files(program).is_some());
        let mut ids: Vec<FunctionId> = current.iter().flat_map(|program| &program.functions).copied().collect();
        ids.sort_unstable();
        ids.dedup();
        let in_files = |id: FunctionId| {
            let files = self.catalog.function(id).map(|function| function.distinct_files()).unwrap_or_default();
            files.into_iter().map(move |file| (id, file))
        };
        let of_stale = partly_stale.iter().flat_map(|program| {
            let is_current = |(_, file): &(FunctionId, FileId)| {
                self.outdated_files(program).is_none_or(|files| !files.contains(file))
            };
            program.functions.iter().flat_map(|&id| in_files(id)).filter(is_current)
        });
        Sources::new(&self.catalog, ids.into_iter().flat_map(in_files).chain(of_stale))
    }

    fn is_leftover(&self, program: &Program) -> bool {
        self.staleness.get().is_some_and(|found| found.is_leftover[program.index])
    }

    fn outdated_files(&self, program: &Program) -> Option<&foldhash::HashSet<FileId>> {
        Some(&self.staleness.get()?.outdated[program.index]).filter(|files| !files.is_empty())
    }
}

impl<'a> Run<'a> {
    /// Each profile is added up as soon as it is read, so that memory does not grow with their number.
    fn add(&mut self, profiles: &[&'a Input], pair: impl Fn(&Input) -> Paired + Sync) -> Vec<ReadResult> {
        let counts = Mutex::new(std::mem::take(&mut self.counts));
        let read = |input: &&Input| {
            let mut paired = pair(input);
            let (counters, mut counts) = (std::mem::take(&mut paired.counters), locked(&counts));
            counters.into_iter().for_each(|(function, counters)| counts.add(function, counters));
            paired
        };
        let all: Vec<Paired> = profiles.par_iter().map(read).collect();
        self.counts = unlocked(counts);
        let mut outcomes = Vec::new();
        for (input, paired) in profiles.iter().zip(all) {
            self.has_program |= paired.has_program;
            self.is_from_gpu |= paired.is_from_gpu;
            self.of_unknown_version.extend(paired.has_unknown_version.then_some(input));
            self.outdated.extend(paired.outdated);
            outcomes.extend(paired.outcomes);
        }
        outcomes
    }
}

impl From<ReadResult> for Paired {
    fn from(outcome: ReadResult) -> Self {
        Self { outcomes: vec![outcome], ..Self::default() }
    }
}

fn label_of(first: &Input, programs: usize) -> String {
    match programs {
        0 | 1 => first.label.clone(),
        _ => format!("{} and {}", first.label, counted(programs - 1, "other program")),
    }
}

/// Reads a program and a raw or indexed profile from memory.
#[cfg(fuzzing)]
pub fn read_in_memory(program: &[u8], profile: &[u8], sink: &dyn Sink) -> Vec<ReadResult> {
    use crate::formats::clang::{Collector, is_raw_profile};

    let (input, collector, mut outcomes) = (Input::named("in memory".as_ref()), Collector::default(), Vec::new());
    let found = inspect::inspect(&input, program, &collector).programs;
    let catalog = collector.finish();
    let programs = Programs::new(inspect::keep_readable(found, &catalog, &mut outcomes));
    let build = ClangBuild {
        catalog,
        programs,
        of_unknown_version: Vec::new(),
        sources: Default::default(),
        staleness: OnceLock::new(),
    };
    let pair = if is_raw_profile(profile) { raw_profiles::pair_bytes } else { merged_profiles::pair_bytes };
    let mut run = Run::default();
    outcomes.extend(run.add(&[&input], |input| pair(&build, input, profile)));
    outcomes.extend(build.read_counts(&run, Extent::Whole, sink));
    outcomes
}
