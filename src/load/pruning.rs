//! Leaves out lines and branches by the text of their source: markers, patterns and the compiler's noise.

use rayon::prelude::*;
use regex::RegexSet;

use super::log::{Log, Removal};
use super::{denoise, exclusions};
use crate::index::File;
use crate::model::Totals;
use crate::settings::options::Options;
use crate::source::left_out::Reason;
use crate::source::noise::Rules;
use crate::support::error::{Error, Result};
use crate::support::text::some_of;

/// Markers come first, because one of them counts a line's branches as the report gives them.
pub fn prune(files: &mut [File], options: &Options, log: &mut Log) -> Result<()> {
    if !options.no_exclusion_markers {
        let remarks = step(files, "exclusion markers", log, exclusions::follow_markers);
        log.removals.pop_if(|_| files.iter().all(|file| file.excluded.is_none()));
        log.notes.extend(note("exclusion markers were not followed at", &remarks));
    }
    let by_pattern =
        [("--exclude-lines", &options.exclude_lines, false), ("--exclude-branches", &options.exclude_branches, true)];
    for (flag, patterns, only_branches) in by_pattern.into_iter().filter(|(_, patterns, _)| !patterns.is_empty()) {
        let set = RegexSet::new(patterns)
            .map_err(|error| Error::options(format!("{flag} needs a regular expression: {error}")))?;
        let remarks = step(files, &format!("{flag} {}", patterns.join(" ")), log, |file| {
            exclusions::follow_patterns(file, &set, only_branches).into_iter().collect()
        });
        log.notes.extend(note(&format!("{flag} leaves out nothing in"), &remarks));
    }
    let rules = Rules {
        branches: options.denoise || options.denoise_branches,
        braces: options.denoise || options.denoise_braces,
    };
    let is_marked = |file: &File| file.data.branches.iter().any(|branch| branch.exception);
    if options.no_exception_branches && !files.iter().any(is_marked) {
        log.notes.push("no report marks its exception branches; lcov 2, gcov JSON and gcovr do".into());
    }
    if rules.branches || rules.braces {
        let names = denoise::function_names(files.iter());
        let filter = if options.denoise { "--denoise" } else { "--filter" };
        let remarks = step(files, filter, log, |file| denoise::apply(file, rules, &names).into_iter().collect());
        log.kept_noise = !remarks.is_empty();
        log.notes.extend(note(
            &format!("{filter} needs the source as it was measured, and keeps what is in doubt in"),
            &remarks,
        ));
    }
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
