//! Leaves out what the user does not want counted, and records how much that was.

use rayon::prelude::*;
use regex::RegexSet;

use super::entry::Entry;
use super::log::{Log, Removal};
use crate::index::File;
use crate::model::{Metric, Ratio, Totals};
use crate::settings::globs::{BareName, Choice};
use crate::settings::options::Options;

use crate::support::error::{Error, Result};
use crate::support::text::counted;

impl Removal {
    pub fn of_system_headers(files: usize) -> Self {
        Self {
            filter: "the default; --keep-system-headers counts them".into(),
            amount: counted(files, "system header"),
        }
    }

    pub(super) fn new(filter: impl Into<String>, files: usize, before: Totals, after: Totals) -> Self {
        let lost = |metric: Metric| {
            Some(before.get(metric).total.saturating_sub(after.get(metric).total)).filter(|lost| *lost > 0)
        };
        let mut amounts: Vec<String> = (files > 0).then(|| counted(files, "file")).into_iter().collect();
        amounts.extend(Metric::ALL.into_iter().filter_map(|metric| Some(counted(lost(metric)?, metric.noun()))));
        Self { filter: filter.into(), amount: if amounts.is_empty() { "nothing".into() } else { amounts.join(", ") } }
    }
}

fn totals(entries: &[Entry]) -> Totals {
    entries.into_par_iter().map(|entry| entry.data.totals()).sum()
}

pub fn choose_files(entries: &mut Vec<Entry>, options: &Options, log: &mut Log) -> Result<()> {
    let mut apply = |flag: &str, patterns: &[String], keeps_matches: bool| {
        let choice = Choice::new(entries.iter().map(|entry| (entry.id.name.as_str(), &entry.id.path)).collect());
        let matches = choice.select(patterns, BareName::AnyDepth)?;
        drop(choice);
        let (count, before, mut places) = (entries.len(), totals(entries), 0..);
        entries.retain(|_| places.next().is_some_and(|at| matches.binary_search(&at).is_ok() == keeps_matches));
        let filter = format!("{flag} {}", patterns.join(" "));
        if entries.is_empty() && count > 0 {
            return Err(Error::options(format!(
                "`{filter}` leaves none of the {}; `covsite export --format csv` lists their paths",
                counted(count, "file")
            )));
        }
        log.removals.push(Removal::new(filter, count - entries.len(), before, totals(entries)));
        Ok(())
    };
    if !options.include.is_empty() {
        apply("--include", &options.include, true)?;
    }
    options.exclude.iter().try_for_each(|pattern| apply("--exclude", std::slice::from_ref(pattern), false))
}

pub fn drop_metrics(entries: &mut [Entry], options: &Options, log: &mut Log) {
    let mut apply = |wanted: bool, filter: &str, thin: fn(&mut Entry)| {
        let Some(before) = wanted.then(|| totals(entries)) else { return };
        entries.par_iter_mut().for_each(thin);
        log.removals.push(Removal::new(filter, 0, before, totals(entries)));
    };
    apply(options.no_branches, "--no-branches", |entry| {
        entry.data.branches.clear();
        entry.data.page.iter_mut().for_each(|page| page.stated.branches = Ratio::default());
    });
    apply(options.no_functions, "--no-functions", |entry| entry.data.symbols.clear());
}

pub fn exclude_functions(files: &mut [File], options: &Options, log: &mut Log) -> Result<()> {
    let all = [&options.exclude_functions[..], &options.exclude_symbols].concat();
    if all.is_empty() {
        return Ok(());
    }
    let compile = |patterns: &[String]| {
        RegexSet::new(patterns)
            .map_err(|error| Error::options(format!("--exclude-function needs a regular expression: {error}")))
    };
    let (readable, raw) = (compile(&all)?, compile(&options.exclude_symbols)?);
    let before = files.iter().map(|file| &file.totals).sum();
    files
        .par_iter_mut()
        .for_each(|file| file.remove_functions(|name| readable.is_match(name), |name| raw.is_match(name)));
    let filter = format!("--exclude-function {}", all.join(" "));
    log.removals.push(Removal::new(filter, 0, before, files.iter().map(|file| &file.totals).sum()));
    Ok(())
}
