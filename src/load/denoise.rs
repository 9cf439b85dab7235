//! Takes the compiler's noise out of files, or estimates what that would change.

use foldhash::HashSet;
use rayon::prelude::*;

use super::log::{Log, Removal};
use super::outcome::Report;
use crate::formats::Format;
use crate::index::File;
use crate::model::{Ratio, Totals};
use crate::settings::options::Options;
use crate::source::left_out::{Pruner, Reason, What};
use crate::source::noise::{self, Rules};
use crate::source::parsed::ParsedSource;
use crate::source::structure::Statements;
use crate::support::text::some_of;
use crate::trust::moved::{Placed, moved_line};

/// The estimate reads about this many measured lines, in about this many files or more, however large the project.
const SAMPLE_LINES: u64 = 2_000;
const SAMPLE_FILES: usize = 12;
/// A change in percentage points that is worth a note.
const MUCH: u64 = 5;

/// The names that the reports know as functions, which are therefore no macros.
struct FunctionNames(HashSet<Box<str>>);

impl FunctionNames {
    fn has(&self, name: &str) -> bool {
        self.0.contains(name)
    }
}

fn function_names<'f>(files: impl Iterator<Item = &'f File>) -> FunctionNames {
    let names: HashSet<&str> =
        files.flat_map(|file| file.functions.iter().map(|function| file.name_of(function))).collect();
    FunctionNames(names.into_iter().map(Into::into).collect())
}

/// The labels of the reports that other tools wrote: all but build folders and the reports of `covsite run`.
pub fn foreign_reports(log: &Log) -> HashSet<String> {
    let bases: HashSet<&str> = log.reports.iter().flat_map(|report| &report.bases).map(String::as_str).collect();
    let is_own = |report: &Report| {
        matches!(report.format, Format::GccNotes | Format::LlvmProfile)
            || !report.bases.is_empty()
            || report.label.rsplit(['/', '\\']).next().is_some_and(|name| bases.contains(name))
    };
    log.reports.iter().filter(|report| !is_own(report)).map(|report| report.label.clone()).collect()
}

/// Whether to remove the file's noise. Unless an option decides, only files that covsite measured are denoised.
pub fn is_on(options: &Options, file: &File) -> bool {
    options.denoise || !options.no_denoise && file.is_measured_by_covsite
}

pub fn apply(files: &mut [File], options: &Options, log: &mut Log) {
    let rules = |file: &File| match is_on(options, file) {
        true => Rules::ALL,
        false => Rules { branches: options.denoise_branches, braces: options.denoise_braces, dead_code: false },
    };
    if files.iter().all(|file| rules(file) == Rules::default()) {
        return;
    }
    let all = files.iter().any(|file| is_on(options, file));
    let totals = |files: &[File]| -> Totals { files.iter().map(|file| &file.totals).sum() };
    let mut before = totals(files);
    // Add back the compiler's own branches that were dropped earlier, when named branches replaced numbered ones.
    let unwritten = files.iter().flat_map(|file| &file.left_out).filter(|one| one.reason == Reason::Unwritten);
    before.branches.total +=
        unwritten.map(|one| if let What::Branches(count) = one.what { count as u64 } else { 0 }).sum::<u64>();

    let names = function_names(files.iter());
    let remarks: Vec<String> = files.par_iter_mut().filter_map(|file| remove(file, rules(file), &names)).collect();
    let (filter, subject) = match (all, options.denoise) {
        (true, false) => ("the compiler's noise; --no-denoise counts it", "leaving out the compiler's noise"),
        (true, true) => ("--denoise", "--denoise"),
        (false, _) => ("--filter", "--filter"),
    };
    let after = totals(files);
    log.removals.extend((before != after || filter == subject).then(|| Removal::new(filter, 0, before, after)));
    log.kept_noise = !remarks.is_empty();
    if log.kept_noise {
        let files = some_of(&remarks);
        log.notes.push(format!("{subject} needs the source as it was measured, and keeps what is in doubt in {files}"));
    }
}

/// Removes the noise from one file. Returns a remark if its source is missing or is not what was measured.
fn remove(file: &mut File, rules: Rules, names: &FunctionNames) -> Option<String> {
    let may_have_noise = !file.data.lines.is_empty() && file.totals.branches.total + file.totals.lines.missed() > 0;
    if rules == Rules::default() || !may_have_noise {
        return None;
    }
    let parsed = file.parsed();
    let code = measured_code(file, parsed.as_deref());
    let known = code.as_ref().ok().and_then(Option::as_ref);
    file.prune(|pruner| noise::remove(pruner, known, rules, &|name| names.has(name)));
    code.err()
}

/// The statements of `source`, or `None` for a language without such noise. Fails with a remark if the source is
/// missing or is not what was measured.
fn measured_code<'t>(file: &File, source: Option<&'t ParsedSource>) -> Result<Option<Statements<'t>>, String> {
    let source = source.ok_or_else(|| format!("{} (no source)", file.name))?;
    let Some(code) = source.structure().map(Statements::of) else { return Ok(None) };
    if file.source.is_stale() {
        return Err(format!("{} (not what was measured)", file.name));
    }
    let functions = file.functions.iter().filter_map(|function| {
        let end = function.end().filter(|_| !function.end_is_estimated());
        Some(Placed { name: file.name_of(function), start: function.line()?, end })
    });
    match moved_line(&file.data, &code, functions) {
        Some(line) => Err(format!("{}:{line} (not what the report has there)", file.name)),
        None => Ok(Some(code)),
    }
}

/// A note, if `--denoise` would change a figure by much. It judges by files spread evenly over the lines.
pub fn suggestion(files: &[File]) -> Option<String> {
    let all: Totals = files.iter().map(|file| &file.totals).sum();
    let stride = (all.lines.total / SAMPLE_LINES).min((files.len() / SAMPLE_FILES) as u64).max(1);
    let sample: Vec<&File> = files.iter().step_by(stride as usize).filter(|file| !file.data.lines.is_empty()).collect();
    let names = function_names(sample.iter().copied());
    let denoised = |file: &&File| {
        if file.totals.branches.total + file.totals.lines.missed() == 0 {
            return file.totals;
        }
        let (mut data, parsed) = (file.data.clone(), file.parsed());
        let code = measured_code(file, parsed.as_deref()).ok().flatten();
        let mut pruner = Pruner { data: &mut data, left_out: &mut Vec::new() };
        noise::remove(&mut pruner, code.as_ref(), Rules::ALL, &|name| names.has(name));
        data.totals()
    };
    let before: Totals = sample.iter().map(|file| &file.totals).sum();
    let after: Totals = sample.par_iter().map(denoised).sum();
    let gain = |before: Ratio, after: Ratio| {
        Some(after.in_steps(100)?.abs_diff(before.in_steps(100)?)).filter(|points| *points >= MUCH)
    };
    let of_branches = gain(before.branches, after.branches).map(|points| ("branch", points));
    let (metric, points) = of_branches.or(gain(before.lines, after.lines).map(|points| ("line", points)))?;
    Some(format!(
        "--denoise leaves out what the compiler adds; here it would move {metric} coverage by about {points} points"
    ))
}
