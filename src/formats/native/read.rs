//! Reads an export back.

use serde::Deserialize;

use super::schema::{BranchTestsEntry, Document, FileEntry, LineTests, SCHEMA, SymbolEntry};
use crate::formats::json::for_each_document;
use crate::formats::{Origin, Page, Reading, Sink, Unreadable};
use crate::model::{
    BranchTests, FileCoverage, Line, LineRange, MarkedLine, PageFacts, Region, SourceHash, SourcePath, Sum, Symbol,
    TestId, TestSet, Totals,
};

#[derive(Deserialize)]
struct Version {
    schema: u32,
}

pub fn read(text: &str, reading: &mut Reading<'_>) -> Result<(), Unreadable> {
    for_each_document(text, &mut reading.part(), |Version { schema }, _| match schema {
        SCHEMA => Ok(()),
        _ => Err(Unreadable::new(
            None,
            format!("it has schema {schema}, and this covsite reads {SCHEMA}; upgrade covsite"),
        )),
    })?;
    for_each_document(text, reading, |document: Document<'_, Vec<FileEntry<'_>>>, reading| {
        if document.base.is_some_and(|base| !reading.takes_base(&base)) {
            return Ok(());
        }
        reading.findings.commits.push(document.commit.clone());
        reading.findings.tests.extend(document.test_results);
        document.doubts.into_iter().for_each(|doubt| reading.inherit(doubt));
        let test = |(name, id): (&String, TestId)| match &document.report_tests {
            Some(of_reports) if of_reports.tests.binary_search(&id).is_ok() => {
                reading.test_of_report(name, &of_reports.folder)
            }
            _ => reading.test(Some(name)),
        };
        let tests: Vec<_> = document.tests.iter().zip(0..).map(test).collect();
        for mut file in document.files {
            if let Some(path) = reading.path("", &file.path, None) {
                let (excluded, unused) = (file.excluded.take(), std::mem::take(&mut file.unused_functions));
                let mut data = coverage(file, &tests, reading);
                if let Some(excluded) = excluded {
                    data = with_excluded(data, coverage(*excluded, &tests, reading));
                }
                if !unused.is_empty() {
                    data.uncount(&unused);
                    data.unused = unused.into_owned();
                }
                reading.measurement(path, &mut data, None);
            }
        }
        Ok(())
    })
}

/// A sink that discards everything, for a [`Reading`] whose caller keeps the records itself.
pub struct Nowhere;

impl Sink for Nowhere {
    fn wants(&self, _: &SourcePath) -> bool {
        false
    }

    fn measurement(&self, _: &Origin<'_>, _: SourcePath, _: &mut FileCoverage, _: Option<TestId>) {}

    fn page(&self, _: &Origin<'_>, _: Page) {}
}

/// Merges the excluded records back in, and notes which lines the exclusion markers were on.
fn with_excluded(mut kept: FileCoverage, mut excluded: FileCoverage) -> FileCoverage {
    kept.normalise();
    let starts = excluded.symbols.iter().filter_map(Symbol::start).filter(|&line| kept.line(line).is_none());
    let whole = excluded.lines.iter().map(|line| line.number).chain(starts);
    // Where a marker took only some of a line's branches, all of them count again.
    let without_branches = excluded.branches.iter().map(|branch| branch.line);
    let without_branches = without_branches
        .filter(|&line| kept.line(line).is_some() && kept.totals_in(&(line..=line)).branches.total == 0);
    let marked = whole.map(|line| (line, false)).chain(without_branches.map(|line| (line, true)));
    excluded.marked = marked.map(|(line, only_branches)| MarkedLine { line, only_branches }).collect();
    let mut sum = Sum::from(kept);
    sum.add(&mut excluded, None);
    sum.finish()
}

pub fn coverage(file: FileEntry<'_>, tests: &[Option<TestId>], reading: &mut Reading<'_>) -> FileCoverage {
    let set_of =
        |listed: &[TestId]| -> TestSet { listed.iter().filter_map(|&test| *tests.get(test as usize)?).collect() };
    let mut data = FileCoverage::default();
    for (number, count) in file.lines {
        data.lines.extend(reading.line_number(number.into(), None).map(|number| Line::new(number, count)));
    }
    for number in file.placeholder_lines {
        data.lines_in_mut(&(number..=number)).iter_mut().for_each(|line| line.is_placeholder = true);
    }
    for LineTests { tests, lines } in &file.line_tests {
        let tests = set_of(tests);
        for number in lines {
            if let Ok(at) = data.lines.binary_search_by_key(number, |line| line.number) {
                data.lines[at].tests.add_all(&tests);
            }
        }
    }
    let symbol = |entry: &SymbolEntry<'_>, line: Option<u32>| {
        let mut symbol = Symbol::new(&entry.name, entry.line.or(line), entry.end_line, entry.calls);
        symbol.tests = set_of(&entry.tests);
        symbol
    };
    let (functions, other_symbols, branches, mcdc) = match file.unreconciled {
        Some(unreconciled) => {
            (Vec::new(), unreconciled.symbols, unreconciled.branches, unreconciled.mcdc.unwrap_or(file.mcdc))
        }
        None => (file.functions, file.other_symbols, file.branches, file.mcdc),
    };
    data.symbols.extend(
        functions.iter().flat_map(|function| function.symbols.iter().map(|entry| symbol(entry, function.line))),
    );
    data.symbols.extend(other_symbols.iter().map(|entry| symbol(entry, None)));
    data.branches = branches.into_iter().map(Into::into).collect();
    for BranchTestsEntry { tests, branches } in &file.branch_tests {
        let tests = set_of(tests);
        let taken = branches.iter().filter_map(|&at| data.branches.get(at as usize)).filter(|_| !tests.is_empty());
        data.branch_tests.extend(taken.map(|branch| BranchTests::new(branch, tests.clone())));
    }
    data.conditions = mcdc.into_iter().map(Into::into).collect();
    data.macro_lines = file.macro_lines;
    data.source_hashes = file.source_hashes.iter().map(|hash| SourceHash::from_hex(hash)).collect();
    data.skipped = file.skipped_lines.into_iter().map(|(first, last)| LineRange { first, last }).collect();
    data.vectors = file.test_vectors.into_owned();
    data.regions = file.regions.into_iter().map(|(place, count)| Region { place, count }).collect();
    data.instances = file.instantiations.into_iter().map(Into::into).collect();
    // Line totals without lines can only have come from a page's header.
    let from_header = data.lines.is_empty() && file.totals.lines.total > 0;
    let stated = Totals { functions: Default::default(), symbols: Default::default(), ..file.totals };
    let (date, test) = file.page.as_ref().map_or((None, None), |page| (page.date.as_deref(), page.test.as_deref()));
    let facts = || Box::new(PageFacts { date: date.map(Into::into), test: test.map(Into::into), stated });
    data.page = (from_header || file.page.is_some()).then(facts);
    data
}
