//! One source file's records.

use std::ops::{Range, RangeInclusive};

use foldhash::{HashSet, HashSetExt};
use serde::{Deserialize, Serialize};

use super::merge::{Record, normalise};
use super::{
    Branch, BranchTests, Checksum, Condition, Instance, Line, LineRange, MarkedLine, Metric, Ratio, Region, SourceHash,
    Symbol, TestSet, TestVector, Totals, UnusedFunction, branch_tests,
};

/// What the header of a genhtml page says of its file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PageFacts {
    /// In ISO order, so that text comparison finds the newest.
    pub date: Option<String>,
    pub test: Option<String>,
    /// Line, branch and MC/DC totals. They count only where the records themselves are missing.
    pub stated: Totals,
}

/// The records of one source file. After [`FileCoverage::normalise`], each list is sorted and has no repeats.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FileCoverage {
    pub lines: Vec<Line>,
    pub branches: Vec<Branch>,
    /// The tests that took each branch. The list may still hold branches that a filter took out.
    pub branch_tests: Vec<BranchTests>,
    pub conditions: Vec<Condition>,
    pub regions: Vec<Region>,
    pub vectors: Vec<TestVector>,
    pub instances: Vec<Instance>,
    /// Lines of macros' definitions whose branches count where the macros are used.
    pub macro_lines: Vec<u32>,
    pub symbols: Vec<Symbol>,
    /// Set when the data is a view of results already merged, and so never adds up.
    pub page: Option<Box<PageFacts>>,
    pub checksums: Vec<Checksum>,
    /// More than one if the reports measured different texts.
    pub source_hashes: Vec<SourceHash>,
    /// The lines that clang's preprocessor skipped in some translation unit.
    pub skipped: Vec<LineRange>,
    /// These are among the lines and symbols only after [`FileCoverage::count_unused`].
    pub unused: Vec<UnusedFunction>,
    /// The lines that an export says are excluded by markers. Their records have not been removed yet.
    pub marked: Vec<MarkedLine>,
    pub unreconciled: Option<Box<Unreconciled>>,
}

/// The records before [`FileCoverage::reconcile`] changed them.
#[derive(Clone, Debug, PartialEq)]
pub struct Unreconciled {
    pub symbols: Vec<Symbol>,
    pub branches: Vec<Branch>,
    pub conditions: Vec<Condition>,
}

impl FileCoverage {
    /// Sorts the records and adds up repeats.
    pub fn normalise(&mut self) {
        normalise(&mut self.lines);
        normalise(&mut self.branches);
        normalise(&mut self.branch_tests);
        normalise(&mut self.conditions);
        normalise(&mut self.regions);
        normalise(&mut self.vectors);
        normalise(&mut self.instances);
        normalise(&mut self.macro_lines);
        normalise(&mut self.symbols);
        normalise(&mut self.skipped);
        normalise(&mut self.unused);
        normalise(&mut self.marked);
    }

    /// Makes one symbol of each name, for a format that counts calls by name.
    pub fn join_namesakes(&mut self) {
        // Most sections repeat no name, and checking that is quicker than the sort.
        let mut seen = HashSet::with_capacity(self.symbols.len());
        if !self.symbols.iter().all(|symbol| seen.insert(symbol.raw.hash)) {
            normalise(&mut self.symbols);
            join_namesakes(&mut self.symbols);
        }
    }

    /// A copy of the symbols, with those of one name joined. The data must be normalised.
    pub fn symbols_by_name(&self) -> Vec<Symbol> {
        let mut symbols = self.symbols.clone();
        join_namesakes(&mut symbols);
        symbols
    }

    /// Drops the records that add nothing to `base`: those that it has, and that were never reached here.
    pub fn remove_idle_in(&mut self, base: &Self) {
        fn thin<R: Record>(records: &mut Vec<R>, base: &[R], is_reached: impl Fn(&R) -> bool) {
            records.retain(|record| is_reached(record) || base.binary_search_by(|known| known.order(record)).is_err());
        }
        let confirms =
            |line: &Line| !line.is_placeholder && base.line(line.number).is_some_and(|known| known.is_placeholder);
        thin(&mut self.lines, &base.lines, |line| line.ran() || confirms(line));
        thin(&mut self.branches, &base.branches, |branch| branch.evaluated || branch.ran());
        thin(&mut self.conditions, &base.conditions, Record::ran);
        thin(&mut self.regions, &base.regions, Record::ran);
        thin(&mut self.instances, &base.instances, Record::ran);
        thin(&mut self.macro_lines, &base.macro_lines, Record::ran);
        thin(&mut self.symbols, &base.symbols, Record::ran);
        thin(&mut self.skipped, &base.skipped, Record::ran);
    }

    /// Empties the records, but keeps their capacity.
    pub fn clear(&mut self) {
        self.remove_lines(|_| true);
        self.symbols.clear();
        self.branch_tests.clear();
        self.checksums.clear();
        self.source_hashes.clear();
        self.skipped.clear();
        self.unused.clear();
        self.marked.clear();
        self.page = None;
    }

    pub fn is_empty(&self) -> bool {
        let stated = self.page.as_ref().is_some_and(|page| page.stated.measured().next().is_some());
        self.lines.is_empty()
            && self.branches.is_empty()
            && self.conditions.is_empty()
            && self.regions.is_empty()
            && self.symbols.is_empty()
            && self.unused.is_empty()
            && !stated
    }

    /// Every metric but functions, which need their symbols folded.
    pub fn totals(&self) -> Totals {
        let stated = self.page.as_ref().map(|page| page.stated).unwrap_or_default();
        Totals::from_fn(|metric| match metric {
            Metric::Functions => Ratio::default(),
            Metric::Symbols => {
                Ratio::count(self.symbols.chunk_by(Symbol::has_name_of).map(|alike| alike.iter().any(Record::ran)))
            }
            _ => self.ratio_in(metric, &(0..=u32::MAX)).measured().unwrap_or(stated.get(metric)),
        })
    }

    pub fn line(&self, number: u32) -> Option<&Line> {
        self.lines.get(self.lines.binary_search_by_key(&number, |line| line.number).ok()?)
    }

    pub fn lines_in(&self, span: &RangeInclusive<u32>) -> &[Line] {
        &self.lines[within(&self.lines, span, |line| line.number)]
    }

    pub fn branches_in(&self, span: &RangeInclusive<u32>) -> &[Branch] {
        &self.branches[within(&self.branches, span, |branch| branch.line)]
    }

    pub fn conditions_in(&self, span: &RangeInclusive<u32>) -> &[Condition] {
        &self.conditions[within(&self.conditions, span, |condition| condition.line)]
    }

    pub fn lines_in_mut(&mut self, span: &RangeInclusive<u32>) -> &mut [Line] {
        let places = within(&self.lines, span, |line| line.number);
        &mut self.lines[places]
    }

    /// The totals within `span`, for all metrics but functions and symbols.
    pub fn totals_in(&self, span: &RangeInclusive<u32>) -> Totals {
        Totals::from_fn(|metric| self.ratio_in(metric, span))
    }

    #[inline(always)]
    fn ratio_in(&self, metric: Metric, span: &RangeInclusive<u32>) -> Ratio {
        fn count<R: Record>(records: &[R], span: &RangeInclusive<u32>, line: impl Fn(&R) -> u32) -> Ratio {
            Ratio::count(records[within(records, span, line)].iter().map(Record::ran))
        }
        match metric {
            Metric::Lines => count(&self.lines, span, |line| line.number),
            Metric::Branches => count(&self.branches, span, |branch| branch.line),
            Metric::Mcdc => count(&self.conditions, span, |condition| condition.line),
            Metric::Regions => count(&self.regions, span, |region| region.place.line()),
            Metric::Functions | Metric::Symbols => Ratio::default(),
        }
    }

    /// Drops the lines that `unwanted` picks, with the branches, decisions and regions that start on them.
    pub fn remove_lines(&mut self, unwanted: impl Fn(u32) -> bool) {
        self.lines.retain(|line| !unwanted(line.number));
        self.branches.retain(|branch| !unwanted(branch.line));
        self.conditions.retain(|condition| !unwanted(condition.line));
        self.regions.retain(|region| !unwanted(region.place.line()));
        self.macro_lines.retain(|line| !unwanted(*line));
        self.vectors.retain(|vector| !unwanted(vector.decision.start.line));
        self.instances.retain_mut(|instance| {
            instance.lines.retain(|(line, _)| !unwanted(*line));
            instance.branches.retain(|(side, _)| !unwanted(side.place.line()));
            !instance.lines.is_empty()
        });
    }

    pub fn tests_of_branch(&self, branch: &Branch) -> Option<&TestSet> {
        branch_tests::find(&self.branch_tests, branch)
    }

    /// The line and the tests of each taken branch, in order.
    pub fn taken_branches(&self) -> impl Iterator<Item = (u32, &TestSet)> {
        branch_tests::in_order(&self.branch_tests, &self.branches)
    }

    pub fn test_sets_mut(&mut self) -> impl Iterator<Item = &mut TestSet> {
        let of_lines = self.lines.iter_mut().map(|line| &mut line.tests);
        let unreconciled = self.unreconciled.iter_mut().flat_map(|unreconciled| &mut unreconciled.symbols);
        let of_branches = self.branch_tests.iter_mut().map(|one| &mut one.tests);
        of_lines.chain(of_branches).chain(self.symbols.iter_mut().chain(unreconciled).map(|symbol| &mut symbol.tests))
    }
}

fn join_namesakes(sorted: &mut Vec<Symbol>) {
    sorted.dedup_by(|later, first| first.has_name_of(later).then(|| first.add(later)).is_some());
}

fn within<T>(records: &[T], span: &RangeInclusive<u32>, line: impl Fn(&T) -> u32) -> Range<usize> {
    let start = records.partition_point(|record| line(record) < *span.start());
    start..start + records[start..].partition_point(|record| line(record) <= *span.end())
}
