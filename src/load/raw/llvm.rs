//! Runs `llvm-profdata merge` and `llvm-cov export`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::profiles::{FITS_NO_PROGRAM, Identity, Job, identities, identity};
use super::stand_ins;
use super::tools::{self, Said, Tool, Tools};
use crate::formats::llvm::Known;
use crate::formats::{self, Format, Reading, Sink, Unreadable};
use crate::load::discover::Input;
use crate::load::outcome::Outcome;
use crate::model::Code;
use crate::support::sort::TinySort;
use crate::support::stages::Stages;
use crate::support::text::{counted, decode, decode_owned};

struct Llvm {
    profdata: PathBuf,
    cov: PathBuf,
}

pub fn export(jobs: &[Job<'_>], tools: &Tools, sink: &dyn Sink, stages: &Stages) -> Vec<Outcome> {
    if jobs.is_empty() {
        return Vec::new();
    }
    stages.map("llvm-cov", jobs, |job| run(job, tools, sink)).into_iter().flatten().collect()
}

fn run(job: &Job<'_>, tools: &Tools, sink: &dyn Sink) -> Vec<Outcome> {
    let mut outcomes = Vec::new();
    let Some(first) = job.programs.first().map(|program| &program.input) else {
        let message = format!("this profile fits no program, and is not counted: {FITS_NO_PROGRAM}");
        return job
            .profiles
            .iter()
            .map(|input| Outcome::warning(Code::UnmatchedCounters, &input.label, &message))
            .collect();
    };
    let label = match job.programs.len() {
        1 => first.label.clone(),
        all => format!("{} and {}", first.label, counted(all - 1, "other program")),
    };
    let mut reading = Reading::new(sink, formats::Origin { label: &label, is_test: false, ..first.origin() });
    let result = Llvm::choose(job, tools).and_then(|llvm| {
        let scratch = tempfile::tempdir().map_err(|error| format!("no temporary folder can be made: {error}"))?;
        let mut profiles = job.profiles.clone();
        if job.is_merged {
            llvm.keep_fitting(&mut profiles, job, &mut outcomes);
        }
        let mut exports = vec![llvm.export(job, &profiles, scratch.path(), &mut outcomes)?];
        // llvm-cov drops a function whose shape is not the profile's. Such a one must count at zero instead.
        if job.is_merged && exports[0].err.contains("mismatched data") {
            exports.push(llvm.export(job, &[], scratch.path(), &mut outcomes)?);
        }
        Ok(exports)
    });
    let result = result.map_err(|fault| Unreadable::new(None, fault)).and_then(|exports| {
        let definitions = job.programs.iter().flat_map(|program| &program.definitions);
        let known = Known {
            constants: job.programs.iter().flat_map(|program| &program.constant_sides).copied().collect(),
            placeholders: definitions.filter(|one| one.is_placeholder).map(|one| one.name).collect(),
        };
        exports
            .into_iter()
            .try_for_each(|said| formats::llvm::read_knowing(&decode_owned(said.out), Some(&known), &mut reading))
    });
    reading.format = Some(Format::LlvmProfile);
    outcomes.extend(Outcome::of(&label, reading, result));
    outcomes
}

impl Llvm {
    /// The tools of the compiler's version; failing that, the newest that can read the first profile.
    fn choose(job: &Job<'_>, tools: &Tools) -> Result<Self, String> {
        let wanted = job.programs.iter().filter_map(|program| program.clang_version).max();
        let major = |tool: &Tool| tool.version.map(|(major, _)| major);
        let mut covs = tools.all("llvm-cov");
        covs.tiny_sort_by_key(|cov| (major(cov) != wanted, std::cmp::Reverse(cov.version)));
        let mut pairs = covs.into_iter().filter_map(|cov| {
            let profdata = cov.path.with_file_name(cov.name().replacen("llvm-cov", "llvm-profdata", 1));
            profdata.is_file().then(|| (wanted.is_some() && major(&cov) == wanted, Self { profdata, cov: cov.path }))
        });
        let reads = |llvm: &Self, profile: &&Input| {
            let shown = tools::run(Command::new(&llvm.profdata).arg("show").arg(profile.file()));
            !shown.is_err_and(|fault| fault.contains("version"))
        };
        let found =
            pairs.find(|(is_exact, llvm)| *is_exact || job.profiles.first().is_none_or(|profile| reads(llvm, profile)));
        found.map(|(_, llvm)| llvm).ok_or_else(|| {
            let (version, package) = wanted.map_or(("its compiler's version".into(), "llvm".into()), |major| {
                (format!("LLVM {major}"), format!("llvm-{major}"))
            });
            format!(
                "reading it needs llvm-profdata and llvm-cov of {version}; install them (on Debian and Ubuntu, the package {package}), or name their folder with --llvm-path"
            )
        })
    }

    /// Warns about each merged profile with functions that no program has, and drops one that has only such.
    fn keep_fitting(&self, profiles: &mut Vec<&Input>, job: &Job<'_>, outcomes: &mut Vec<Outcome>) {
        let known: foldhash::HashSet<&Identity> = job.programs.iter().flat_map(|program| identities(program)).collect();
        profiles.retain(|input| {
            // A profile that cannot be listed is reported when it is merged.
            let listed = tools::run(Command::new(&self.profdata).args(["show", "--all-functions"]).arg(input.file()));
            let functions = listed.map(|said| listed_functions(&decode(&said.out))).unwrap_or_default();
            let strangers = functions.iter().filter(|function| !known.contains(function)).count();
            if strangers > 0 {
                let message = format!(
                    "{strangers} of this profile's {} fit no program, and are not counted: {FITS_NO_PROGRAM}",
                    counted(functions.len(), "function")
                );
                outcomes.push(Outcome::warning(Code::UnmatchedCounters, &input.label, message));
            }
            strangers == 0 || strangers < functions.len()
        });
    }

    fn export(
        &self,
        job: &Job<'_>,
        profiles: &[&Input],
        scratch: &Path,
        outcomes: &mut Vec<Outcome>,
    ) -> Result<Said, String> {
        let [stand_ins, merged] = ["stand-ins.proftext", "merged.profdata"].map(|name| scratch.join(name));
        let unwritable = |error| format!("the temporary folder cannot be written to: {error}");
        fs::write(&stand_ins, stand_ins::profile(&job.programs, profiles.is_empty())).map_err(unwritable)?;
        // With that profile among them, the merge goes on without a damaged one, even if that is the only one.
        let inputs = profiles.iter().map(|input| input.file()).chain([&*stand_ins]);
        let inputs = argument_file(scratch, inputs.map(|path| ("", path))).map_err(unwritable)?;
        let merging = tools::run(
            Command::new(&self.profdata).args(["merge", "--failure-mode=all", "-o"]).arg(&merged).arg(inputs),
        )?;
        for input in profiles {
            let start = format!("{}: ", input.file().display());
            if let Some((_, fault)) = merging.err.lines().find_map(|line| line.split_once(&start)) {
                let message = format!("llvm-profdata says `{fault}`, so it is not counted; run its test again");
                outcomes.push(Outcome::error(Code::Unreadable, &input.label, message));
            }
        }
        let flags = std::iter::once("").chain(std::iter::repeat("-object="));
        let objects = argument_file(scratch, flags.zip(job.programs.iter().map(|program| program.input.file())));
        let mut command = Command::new(&self.cov);
        command.args(["export", "-skip-expansions", "-instr-profile"]).arg(&merged).arg(objects.map_err(unwritable)?);
        tools::run(&mut command)
            .map_err(|fault| format!("{fault}; link it again, or name the right tools with --llvm-path"))
    }
}

/// Thousands of paths do not fit on a command line.
fn argument_file<'p>(scratch: &Path, paths: impl Iterator<Item = (&'p str, &'p Path)>) -> std::io::Result<String> {
    let quoted = |(flag, path): (&str, &Path)| {
        format!("\"{flag}{}\"\n", path.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\""))
    };
    let file = scratch.join("arguments");
    fs::write(&file, paths.map(quoted).collect::<String>())?;
    Ok(format!("@{}", file.display()))
}

/// `llvm-profdata show` gives each function as `  NAME:` and then `    Hash: 0x…`.
fn listed_functions(listing: &str) -> Vec<Identity> {
    let function = |(name, hash): (&str, &str)| {
        let shape = u64::from_str_radix(hash.trim().strip_prefix("Hash: 0x")?, 16).ok()?;
        Some(identity(name.trim().strip_suffix(':')?, shape))
    };
    listing.lines().zip(listing.lines().skip(1)).filter_map(function).collect()
}
