//! After the last merge: finds the records that different reports gave for one thing under different keys.
//!
//! What is one thing depends on all the reports, so these steps do not obey the merge laws. The records as they
//! were stay in [`FileCoverage::unsettled`], and an export that is merged again starts from those.

use super::merge::Record;
use super::{Branch, FileCoverage, Line, Ratio, Symbol, Unsettled};

impl FileCoverage {
    pub fn settle(&mut self) {
        let (symbols, branches) = (settled_symbols(&self.symbols, &self.lines), settled_branches(&self.branches));
        if symbols.is_some() || branches.is_some() {
            self.keep_unsettled();
        }
        symbols.into_iter().for_each(|symbols| self.symbols = symbols);
        branches.into_iter().for_each(|branches| self.branches = branches);
    }

    /// Adds the first symbol of each pair to the second, and drops it.
    pub fn join_symbols(&mut self, pairs: &[(usize, usize)]) {
        self.keep_unsettled();
        let mut keeps = vec![true; self.symbols.len()];
        for &(spare, kept) in pairs {
            let symbol = self.symbols[spare].clone();
            self.symbols[kept].add(&symbol);
            keeps[spare] = false;
        }
        let mut keeps = keeps.into_iter();
        self.symbols.retain(|_| keeps.next() == Some(true));
    }

    fn keep_unsettled(&mut self) {
        let Self { symbols, branches, unsettled, .. } = self;
        unsettled.get_or_insert_with(|| Box::new(Unsettled { symbols: symbols.clone(), branches: branches.clone() }));
    }
}

/// One name is one symbol, unless it has definitions whose lines do not overlap.
fn settled_symbols(symbols: &[Symbol], lines: &[Line]) -> Option<Vec<Symbol>> {
    symbols.windows(2).find(|pair| pair[0].has_name_of(&pair[1]))?;
    let is_apart = |earlier: &Symbol, later: &Symbol| {
        let (Some(start), Some(next)) = (earlier.start, later.start) else { return false };
        // Compilers disagree on where a function starts, but no body lies between their answers.
        let has_body =
            || lines.get(lines.partition_point(|line| line.number <= start)).is_some_and(|line| line.number < next);
        earlier.end.map_or_else(has_body, |end| end < next)
    };
    let mut settled: Vec<Symbol> = Vec::with_capacity(symbols.len());
    for symbol in symbols {
        match settled.last_mut().filter(|last| last.has_name_of(symbol) && !is_apart(last, symbol)) {
            Some(last) => last.add(symbol),
            None => settled.push(symbol.clone()),
        }
    }
    Some(settled)
}

fn settled_branches(branches: &[Branch]) -> Option<Vec<Branch>> {
    let kind = |branch: &Branch| (branch.block == Branch::UNPLACED, branch.label.is_some());
    branches.windows(2).find(|pair| pair[0].line == pair[1].line && kind(&pair[0]) != kind(&pair[1]))?;
    let mut settled = Vec::with_capacity(branches.len());
    for on_line in branches.chunk_by(|a, b| a.line == b.line) {
        let (unplaced, placed): (Vec<_>, Vec<_>) = on_line.iter().cloned().partition(|branch| kind(branch).0);
        let placed = paired(placed);
        // Outcomes that only stand for a number are the same ones as the others. The side with more hits counts.
        let figure = |side: &[Branch]| Ratio::count(side.iter().map(Record::ran));
        settled.extend(if figure(&unplaced) > figure(&placed) { unplaced } else { placed });
    }
    (settled != branches).then_some(settled)
}

/// As many labelled branches as numbered ones are the same ones, in the same order.
fn paired(branches: Vec<Branch>) -> Vec<Branch> {
    if 2 * branches.iter().filter(|branch| branch.label.is_some()).count() != branches.len() {
        return branches;
    }
    let (mut labelled, numbered): (Vec<_>, Vec<_>) = branches.into_iter().partition(|branch| branch.label.is_some());
    labelled.sort_by_key(|branch| (branch.block, branch.index));
    labelled
        .iter_mut()
        .zip(&numbered)
        .for_each(|(labelled, numbered)| labelled.add(&Branch { index: labelled.index, ..numbered.clone() }));
    labelled
}
