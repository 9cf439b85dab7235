//! Reads a build folder: gcc's notes with their counters, and clang's programs with their profiles.

mod clang;
mod file;
mod freshness;
mod gcov;
mod objects;
mod tools;
mod unit;
mod whereabouts;

use std::path::PathBuf;

pub use clang::emptied_program;
#[cfg(fuzzing)]
pub use clang::read_in_memory;
pub use file::{Extent, RawFile};
pub use freshness::Freshness;
pub use objects::is_known_notes;

use super::discover::Input;
use super::outcome::ReadResult;
use crate::formats::{Raw, Sink};
use crate::settings::options::Toolchain;
use crate::support::stages::Stages;
use clang::ClangBuild;
use objects::Objects;
use tools::Tools;

/// What to compile with, for messages.
pub const COMPILER_FLAGS: &str =
    "compile and link with --coverage for gcc, or with -fprofile-instr-generate -fcoverage-mapping for clang";

const PROBE: &str = "this is a build system's own probe of the compiler";

/// The compiler's notes and programs, against which the counters of any number of runs can be read.
pub struct Build {
    objects: Objects,
    programs: ClangBuild,
    tools: Tools,
}

impl Build {
    /// Also returns the counters and profiles among `files`. No program is ever started from inside `inputs`.
    pub fn new(
        mut files: Vec<RawFile>,
        toolchain: &Toolchain,
        inputs: &[PathBuf],
        outcomes: &mut Vec<ReadResult>,
    ) -> (Self, Vec<RawFile>) {
        let probes = files.extract_if(.., |file| file.is_probe()).filter(|file| file.kind == Raw::Notes);
        outcomes.extend(probes.map(|file| ReadResult::Skipped(PROBE, file.input.label)));
        files.retain(|file| !file.is_left_by_linker());
        objects::add_partners(&mut files);
        let mut take = |kind: Raw| files.extract_if(.., |file| file.kind == kind).map(|file| file.input).collect();
        let (notes, mut programs): (Vec<Input>, Vec<Input>) = (take(Raw::Notes), take(Raw::Program));
        programs.extend(toolchain.objects.iter().map(|path| Input::named(path)));
        let has_profiles = files.iter().any(|file| matches!(file.kind, Raw::Profile | Raw::MergedProfile));
        let tools = Tools::new(toolchain, inputs);
        let (objects, programs) = (Objects::new(notes), ClangBuild::new(programs, has_profiles, &tools, outcomes));
        (Self { objects, programs, tools }, files)
    }

    pub fn is_empty(&self) -> bool {
        self.objects.is_empty() && self.programs.is_empty()
    }

    pub fn read(
        &self,
        data: &[RawFile],
        extent: Extent,
        freshness: &Freshness<'_>,
        sink: &dyn Sink,
        stages: &Stages,
    ) -> Vec<ReadResult> {
        let of = |kind: Raw| data.iter().filter(|file| file.kind == kind).map(|file| &file.input).collect::<Vec<_>>();
        let mut outcomes = self.objects.read(&of(Raw::Counters), extent, &self.tools, freshness, sink, stages);
        let profiles = (&of(Raw::Profile)[..], &of(Raw::MergedProfile)[..]);
        outcomes.extend(self.programs.read(profiles, extent, &self.tools, freshness, sink, stages));
        if data.is_empty() && !self.is_empty() {
            outcomes
                .push(ReadResult::Note("the build has no counters, so all of it counts at 0%; run its tests".into()));
        }
        outcomes
    }
}
