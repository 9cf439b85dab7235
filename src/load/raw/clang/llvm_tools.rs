//! Runs `llvm-profdata merge` and `llvm-cov export` on data from an LLVM whose formats covsite does not know.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use memchr::memmem;

use super::{ClangBuild, label_of};
use crate::formats::{self, Format, Origin, Reading, Sink, Unreadable};
use crate::load::discover::Input;
use crate::load::outcome::ReadResult;
use crate::load::raw::Extent;
use crate::load::raw::objects::contents;
use crate::load::raw::tools::{self, Tools};
use crate::model::Code;
use crate::support::text::decode;

const NEEDS_TOOLS: &str = "it is damaged, or from an LLVM whose format covsite does not know. Reading it needs \
                           llvm-profdata and llvm-cov of its compiler's version; install them, or name their folder \
                           with --llvm-path";
/// An empty profile in LLVM's text format. llvm-cov needs a profile even for programs that never ran.
const EMPTY_PROFILE: &str = "no function\n0\n1\n0\n";

pub fn export(
    build: &ClangBuild,
    profiles: &[&Input],
    extent: Extent,
    tools: &Tools,
    sink: &dyn Sink,
) -> Vec<ReadResult> {
    let mut programs: Vec<&Input> = build.of_unknown_version.iter().collect();
    programs.extend(possible_writers(build, profiles));
    programs.dedup_by(|a, b| a.path == b.path);
    let Some(first) = programs.first().filter(|_| !profiles.is_empty() || extent == Extent::Whole) else {
        let message = format!("this profile fits no program, and is not counted: {}", super::FITS_NO_PROGRAM);
        return profiles
            .iter()
            .map(|input| ReadResult::warning(Code::UnmatchedCounters, &input.label, &message))
            .collect();
    };
    // llvm-cov drops a function whose hash differs from the profile's, so also export without profiles to count it.
    let mut outcomes = Vec::new();
    if extent == Extent::Whole && !profiles.is_empty() && !build.of_unknown_version.is_empty() {
        outcomes = export(build, &[], extent, tools, sink);
        outcomes.retain(|outcome| matches!(outcome, ReadResult::Error(_)));
    }
    let mut covs = tools.all("llvm-cov");
    covs.sort_by_key(|cov| std::cmp::Reverse(cov.version));
    let mut last_fault = String::new();
    for cov in covs {
        let profdata = cov.path.with_file_name(cov.name().replacen("llvm-cov", "llvm-profdata", 1));
        let json = match run_tools(&profdata, &cov.path, profiles, &programs) {
            Ok(json) => json,
            Err(fault) => {
                last_fault = format!(" ({fault})");
                continue;
            }
        };
        let label = label_of(first, programs.len());
        let mut reading = Reading::new(sink, Origin { label: &label, is_test: false, ..first.origin() });
        let result = formats::llvm::read(&json, &mut reading);
        reading.format = Some(Format::LlvmProfile);
        let note = format!("{} reads the data of an LLVM whose format covsite does not know", cov.name());
        outcomes.extend(ReadResult::of(&label, reading, result).into_iter().chain([ReadResult::Note(note)]));
        return outcomes;
    }
    let unread = profiles.iter().copied().chain(&build.of_unknown_version);
    unread
        .map(|input| ReadResult::unreadable(&input.label, Unreadable::new(None, format!("{NEEDS_TOOLS}{last_fault}"))))
        .collect()
}

/// The programs that may have written the profiles. Every version of the format holds the build ID as plain bytes.
fn possible_writers<'b>(build: &'b ClangBuild, profiles: &[&Input]) -> Vec<&'b Input> {
    let programs: Vec<_> = build.programs.linked().filter(|program| !program.binary.is_for_gpu).collect();
    let mut may_have_run = vec![false; programs.len()];
    for bytes in profiles.iter().filter_map(|input| contents(input).ok()) {
        let has_id = |id: &[u8]| !id.is_empty() && memmem::find(&bytes, id).is_some();
        let named: Vec<bool> = programs.iter().map(|program| has_id(&program.binary.build_id)).collect();
        let names_none = !named.contains(&true);
        may_have_run.iter_mut().zip(named).for_each(|(may, is_named)| *may |= is_named || names_none);
    }
    programs.into_iter().zip(may_have_run).filter(|(_, may)| *may).map(|(program, _)| &program.input).collect()
}

fn run_tools(profdata: &Path, cov: &Path, profiles: &[&Input], programs: &[&Input]) -> Result<String, String> {
    let unwritable = |error| format!("the temporary folder cannot be written to: {error}");
    let scratch = tempfile::tempdir().map_err(unwritable)?;
    let [empty, merged, arguments] =
        ["empty.proftext", "merged.profdata", "arguments"].map(|name| scratch.path().join(name));
    fs::write(&empty, EMPTY_PROFILE).map_err(unwritable)?;
    // Thousands of paths do not fit on a command line.
    let from_file = |words: Vec<(&str, &Path)>| {
        let quoted = |(flag, path): (&str, &Path)| {
            format!("\"{flag}{}\"\n", path.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\""))
        };
        fs::write(&arguments, words.into_iter().map(quoted).collect::<String>()).map_err(unwritable)?;
        Ok::<_, String>(PathBuf::from(format!("@{}", arguments.display())))
    };
    let inputs = profiles.iter().map(|input| input.file()).chain(profiles.is_empty().then_some(&*empty));
    let inputs = from_file(inputs.map(|path| ("", path)).collect())?;
    tools::run(Command::new(profdata).args(["merge", "-o"]).arg(&merged).arg(inputs))?;

    let flags = std::iter::once("").chain(std::iter::repeat("-object="));
    let objects = from_file(flags.zip(programs.iter().map(|input| input.file())).collect())?;
    let said =
        tools::run(Command::new(cov).args(["export", "-skip-expansions", "-instr-profile"]).arg(&merged).arg(objects))?;
    Ok(decode(&said.out).into())
}
