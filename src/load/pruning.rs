//! Leaves out lines and branches by the text of their source: markers, patterns and the compiler's noise.

use rayon::prelude::*;
use regex::RegexSet;

use super::denoise;
use super::log::{Log, Removal};
use crate::index::{File, Function};
use crate::model::Totals;
use crate::settings::options::Options;
use crate::source::left_out::{Pruner, Reason};
use crate::source::markers;
use crate::support::error::{Error, Result};
use crate::support::text::some_of;

/// Markers come first, because one of them counts a line's branches as the report gives them.
pub fn prune(files: &mut [File], options: &Options, log: &mut Log) -> Result<()> {
    if options.exclusion_markers {
        let remarks = step(files, "--exclusion-markers", log, follow_markers);
        log.notes.extend(note("exclusion markers could not be fully read in", &remarks));
    }
    let by_pattern: [(_, _, Exclude); 2] = [
        ("--exclude-lines", &options.exclude_lines, exclude_lines),
        ("--exclude-branches", &options.exclude_branches, exclude_branches),
    ];
    for (flag, patterns, exclude) in by_pattern.into_iter().filter(|(_, patterns, _)| !patterns.is_empty()) {
        let set = RegexSet::new(patterns)
            .map_err(|error| Error::new(format!("{flag} needs a regular expression: {error}")))?;
        let remarks = step(files, &format!("{flag} {}", patterns.join(" ")), log, |file| {
            with_text(file, |file, text| {
                let matches: Vec<bool> = text.lines().map(|line| set.is_match(line)).collect();
                let is_match = |line: u32| matches.get((line as usize).wrapping_sub(1)) == Some(&true);
                file.prune(|pruner| exclude(pruner, &is_match));
                Vec::new()
            })
        });
        log.notes.extend(note(&format!("{flag} leaves out nothing in"), &remarks));
    }
    let is_marked = |file: &File| file.data.branches.iter().any(|branch| branch.exception);
    if options.no_exception_branches && !files.iter().any(is_marked) {
        log.notes.push("no report marks its exception branches; lcov 2, gcov JSON and gcovr do".into());
    }
    denoise::apply(files, options, log);
    if options.no_exception_branches {
        step(files, "--no-exception-branches", log, |file| {
            file.prune(|pruner| pruner.branches(Reason::Exception, |on_line, at| on_line[at].exception));
            Vec::new()
        });
    }
    Ok(())
}

/// Runs one filter, records how much it took, and returns its remarks.
fn step(
    files: &mut [File],
    filter: &str,
    log: &mut Log,
    thin: impl Fn(&mut File) -> Vec<String> + Sync,
) -> Vec<String> {
    let totals = |files: &[File]| -> Totals { files.iter().map(|file| &file.totals).sum() };
    let before = totals(files);
    let remarks = files.par_iter_mut().flat_map_iter(&thin).collect();
    log.removals.push(Removal::new(filter, 0, before, totals(files)));
    remarks
}

fn note(start: &str, remarks: &[String]) -> Option<String> {
    (!remarks.is_empty()).then(|| format!("{start} {}", some_of(remarks)))
}

fn with_text(file: &mut File, work: impl FnOnce(&mut File, &str) -> Vec<String>) -> Vec<String> {
    if file.data.lines.is_empty() {
        return Vec::new();
    }
    match file.source.text().ok().flatten().map(String::from) {
        Some(text) => work(file, &text),
        None => vec![format!("{} (no source)", file.name)],
    }
}

fn follow_markers(file: &mut File) -> Vec<String> {
    with_text(file, |file, text| {
        let functions: Vec<_> = file.functions.iter().filter_map(Function::span).collect();
        let file_name = file.file_name().to_owned();
        let remarks = file.prune(|pruner| markers::apply(&file_name, text, &functions, pruner));
        remarks.iter().map(|(line, remark)| format!("{}:{line} ({remark})", file.name)).collect()
    })
}

type Exclude = fn(&mut Pruner<'_>, &dyn Fn(u32) -> bool);

/// A function goes only with the last of its lines.
fn exclude_lines(pruner: &mut Pruner<'_>, is_match: &dyn Fn(u32) -> bool) {
    pruner.lines(Reason::Pattern, is_match);
    let mut symbols = std::mem::take(&mut pruner.data.symbols);
    symbols.retain(|symbol| {
        !symbol
            .start()
            .zip(symbol.end())
            .is_some_and(|(start, end)| is_match(start) && pruner.data.lines_in(&(start..=end)).is_empty())
    });
    pruner.data.symbols = symbols;
}

fn exclude_branches(pruner: &mut Pruner<'_>, is_match: &dyn Fn(u32) -> bool) {
    pruner.decisions(Reason::Pattern, is_match);
}
