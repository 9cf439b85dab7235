//! Takes the compiler's noise out of files, or estimates what that would change.

use std::borrow::Cow;

use foldhash::HashSet;
use rayon::prelude::*;

use crate::index::File;
use crate::model::{Ratio, Totals};
use crate::source::left_out::Pruner;
use crate::source::noise::{self, Placed, Rules};
use crate::source::statements::Statements;

/// The estimate reads about this many measured lines, in about this many files or more, however large the project.
const SAMPLE_LINES: u64 = 2_000;
const SAMPLE_FILES: usize = 12;
/// A change in percentage points that is worth a note.
const MUCH: u64 = 5;

/// The names that the reports know as functions, which are therefore no macros.
pub struct FunctionNames(HashSet<Box<[u8]>>);

impl FunctionNames {
    fn has(&self, name: &[u8]) -> bool {
        self.0.contains(name)
    }
}

pub fn function_names<'f>(files: impl Iterator<Item = &'f File>) -> FunctionNames {
    let names: HashSet<&str> =
        files.flat_map(|file| file.functions.iter().map(|function| file.name_of(function))).collect();
    FunctionNames(names.into_iter().map(|name| name.as_bytes().into()).collect())
}

/// Returns a remark if the source was of no use.
pub fn apply(file: &mut File, rules: Rules, names: &FunctionNames) -> Option<String> {
    if file.data.lines.is_empty() {
        return None;
    }
    let text = file.source.text().ok().flatten().map(Cow::into_owned);
    let code = measured_code(file, text.as_deref());
    let known = code.as_ref().ok().and_then(Option::as_ref);
    file.prune(|pruner| noise::remove(pruner, known, rules, &|name| names.has(name)));
    code.err()
}

/// `None` for a language that has no such noise. Fails with a remark if `text` is not what was measured.
fn measured_code<'t>(file: &File, text: Option<&'t str>) -> Result<Option<Statements<'t>>, String> {
    let text = text.ok_or_else(|| format!("{} (no source)", file.name))?;
    let Some(code) = Statements::of(file.file_name(), text) else { return Ok(None) };
    if file.source.is_stale() {
        return Err(format!("{} (not what was measured)", file.name));
    }
    let functions = file.functions.iter().filter_map(|function| {
        let end = function.end().filter(|_| !function.end_is_estimated());
        Some(Placed { name: file.name_of(function), start: function.line()?, end })
    });
    match noise::moved_line(&file.data, &code, functions) {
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
        let (mut data, text) = (file.data.clone(), file.source.text().ok().flatten());
        let code = measured_code(file, text.as_deref()).ok().flatten();
        let mut pruner = Pruner { data: &mut data, left_out: &mut Vec::new() };
        noise::remove(&mut pruner, code.as_ref(), Rules { branches: true, braces: true }, &|name| names.has(name));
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
