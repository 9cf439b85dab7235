//! What covsite learns from a source's text and not from a compiler. An export keeps it for readers without that text.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::merge::{Record, normalise};
use super::{Count, FileCoverage, Line, Symbol};

/// A template that nothing instantiates, or an inline or static function that nothing calls.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnusedFunction {
    /// As a demangler would write it, so that it folds into the scope of the measured functions beside it. It is
    /// empty for a lambda, which only adds its inner lines to the function around it.
    pub name: String,
    /// The line of its name.
    pub start: u32,
    /// The line of its closing brace.
    pub end: u32,
    /// Its estimated executable lines, in order. None of them has a record.
    pub lines: Vec<u32>,
}

/// A line that an exclusion marker takes out, or whose branches it takes out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MarkedLine {
    pub line: u32,
    pub only_branches: bool,
}

impl FileCoverage {
    /// Adds [`FileCoverage::unused`] to the records, as code that never ran. A metric that no report has gets none.
    pub fn count_unused(&mut self, (has_lines, has_symbols): (bool, bool)) {
        // clang gives a lambda that it does not emit the counts of the code around it.
        let unused = &self.unused;
        self.lines.retain(|line| !holding(unused, line.number).is_some_and(|function| function.name.is_empty()));
        for function in &mut self.unused {
            function.lines.retain(|_| has_lines);
            self.lines.extend(function.lines.iter().map(|&number| Line::new(number, Count(0))));
            if has_symbols && !function.name.is_empty() {
                self.symbols.push(Symbol::new(&function.name, Some(function.start), Some(function.end), Count(0)));
            }
        }
        normalise(&mut self.lines);
        normalise(&mut self.symbols);
    }

    /// Undoes [`FileCoverage::count_unused`] for the `unused` functions that an export has counted.
    pub fn uncount(&mut self, unused: &[UnusedFunction]) {
        let lines: foldhash::HashSet<u32> = unused.iter().flat_map(|function| &function.lines).copied().collect();
        let symbols: foldhash::HashSet<_> = unused.iter().map(|one| (one.name.as_str(), Some(one.start))).collect();
        self.lines.retain(|line| line.count.ran() || !lines.contains(&line.number));
        self.symbols.retain(|symbol| symbol.calls.ran() || !symbols.contains(&(symbol.name(), symbol.start())));
    }

    /// The unused function that holds the line. They do not overlap.
    pub fn unused_at(&self, line: u32) -> Option<&UnusedFunction> {
        holding(&self.unused, line)
    }

    pub fn is_unused_line(&self, line: u32) -> bool {
        self.unused_at(line).is_some_and(|function| function.lines.binary_search(&line).is_ok())
    }

    /// The records that are here and not in `kept`, which is a copy of these after filtering.
    pub fn without(mut self, kept: &Self) -> Self {
        fn subtract<R: Record>(records: &mut Vec<R>, kept: &[R]) {
            records.retain(|record| kept.binary_search_by(|known| known.order(record)).is_err());
        }
        subtract(&mut self.lines, &kept.lines);
        subtract(&mut self.branches, &kept.branches);
        subtract(&mut self.conditions, &kept.conditions);
        subtract(&mut self.regions, &kept.regions);
        subtract(&mut self.vectors, &kept.vectors);
        subtract(&mut self.macro_lines, &kept.macro_lines);
        subtract(&mut self.symbols, &kept.symbols);
        self.instances.retain_mut(|instance| {
            if let Ok(at) = kept.instances.binary_search_by(|known| known.order(instance)) {
                subtract(&mut instance.lines, &kept.instances[at].lines);
                subtract(&mut instance.branches, &kept.instances[at].branches);
            }
            !instance.lines.is_empty()
        });
        Self { unreconciled: None, page: None, unused: Vec::new(), skipped: Vec::new(), ..self }
    }
}

fn holding(unused: &[UnusedFunction], line: u32) -> Option<&UnusedFunction> {
    let started = &unused[..unused.partition_point(|function| function.start <= line)];
    started.last().filter(|function| line <= function.end)
}

impl Record for UnusedFunction {
    fn rank(&self) -> u64 {
        self.start.into()
    }

    fn order(&self, other: &Self) -> Ordering {
        (self.start, &self.name, self.end, &self.lines).cmp(&(other.start, &other.name, other.end, &other.lines))
    }

    fn add(&mut self, _: &Self) {}

    fn ran(&self) -> bool {
        false
    }
}

impl Record for MarkedLine {
    fn rank(&self) -> u64 {
        self.line.into()
    }

    fn order(&self, other: &Self) -> Ordering {
        self.cmp(other)
    }

    fn add(&mut self, _: &Self) {}

    fn ran(&self) -> bool {
        false
    }
}
