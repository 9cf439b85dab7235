//! After the last merge: finds the records that different reports gave for one thing under different keys.
//!
//! What is one thing depends on all the reports, so these steps do not obey the merge laws. The records as they
//! were stay in [`FileCoverage::unreconciled`], and an export that is merged again starts from those.

use std::mem::discriminant;

use super::merge::Record;
use super::{Branch, Condition, FileCoverage, Line, Ratio, Symbol, Unreconciled, numbered};

impl FileCoverage {
    pub fn reconcile(&mut self) {
        self.drop_placeholder_lines();
        self.pair_vectors();
        let (symbols, branches) =
            (reconciled_symbols(&self.symbols, &self.lines), reconciled_branches(&self.branches, &self.macro_lines));
        let conditions = reconciled_conditions(&self.conditions);
        if symbols.is_some() || branches.is_some() || conditions.is_some() {
            self.keep_unreconciled();
        }
        symbols.into_iter().for_each(|symbols| self.symbols = symbols);
        branches.into_iter().for_each(|branches| self.branches = branches);
        conditions.into_iter().for_each(|conditions| self.conditions = conditions);
    }

    /// Adds the first symbol of each pair to the second, and drops it.
    pub fn join_symbols(&mut self, pairs: &[(usize, usize)]) {
        self.keep_unreconciled();
        let mut keeps = vec![true; self.symbols.len()];
        for &(spare, kept) in pairs {
            let symbol = self.symbols[spare].clone();
            self.symbols[kept].add(&symbol);
            keeps[spare] = false;
        }
        let mut keeps = keeps.into_iter();
        self.symbols.retain(|_| keeps.next() == Some(true));
    }

    /// Drops placeholder lines when another report has the compiled function. No later merge can need them.
    fn drop_placeholder_lines(&mut self) {
        if !self.lines.iter().any(|line| line.is_placeholder) {
            return;
        }
        let is_code = |number: u32| self.line(number).is_some_and(|line| !line.is_placeholder);
        let extents = self.symbols.iter().filter_map(|symbol| symbol.start().zip(symbol.end()));
        let mut compiled: Vec<_> = extents.filter(|&(start, end)| is_code(start) && is_code(end)).collect();
        compiled.sort();
        let (mut compiled, mut reached) = (compiled.into_iter().peekable(), 0);
        self.lines.retain(|line| {
            while let Some((_, end)) = compiled.next_if(|(start, _)| *start <= line.number) {
                reached = end.max(reached);
            }
            !line.is_placeholder || line.number > reached
        });
    }

    fn keep_unreconciled(&mut self) {
        let Self { symbols, branches, conditions, unreconciled, .. } = self;
        unreconciled.get_or_insert_with(|| {
            Box::new(Unreconciled {
                symbols: symbols.clone(),
                branches: branches.clone(),
                conditions: conditions.clone(),
            })
        });
    }
}

/// Joins the symbols of one name, unless they are definitions whose lines do not overlap.
fn reconciled_symbols(symbols: &[Symbol], lines: &[Line]) -> Option<Vec<Symbol>> {
    symbols.windows(2).find(|pair| pair[0].has_name_of(&pair[1]))?;
    let is_apart = |earlier: &Symbol, later: &Symbol| {
        let (Some(start), Some(next)) = (earlier.start(), later.start()) else { return false };
        // Compilers disagree on where a function starts, but no body lies between their answers.
        let has_body =
            || lines.get(lines.partition_point(|line| line.number <= start)).is_some_and(|line| line.number < next);
        earlier.end().map_or_else(has_body, |end| end < next)
    };
    let mut reconciled: Vec<Symbol> = Vec::with_capacity(symbols.len());
    for symbol in symbols {
        match reconciled.last_mut().filter(|last| last.has_name_of(symbol) && !is_apart(last, symbol)) {
            Some(last) => last.add(symbol),
            None => reconciled.push(symbol.clone()),
        }
    }
    Some(reconciled)
}

fn figure<R: Record>(records: &[R]) -> Ratio {
    Ratio::count(records.iter().map(Record::ran))
}

fn reconciled_branches(branches: &[Branch], macro_lines: &[u32]) -> Option<Vec<Branch>> {
    let kind = |branch: &Branch| (branch.block == Branch::UNPLACED, branch.label.as_deref().map(discriminant));
    if macro_lines.is_empty() {
        branches.windows(2).find(|pair| pair[0].line == pair[1].line && kind(&pair[0]) != kind(&pair[1]))?;
    }
    let mut reconciled = Vec::with_capacity(branches.len());
    for on_line in branches.chunk_by(|a, b| a.line == b.line) {
        let (sides, others): (Vec<_>, Vec<_>) = on_line.iter().cloned().partition(|branch| branch.side().is_some());
        // llvm-cov 22's LCOV export repeats a macro's branches at its definition.
        if macro_lines.binary_search(&on_line[0].line).is_ok() {
            reconciled.extend(sides);
            continue;
        }
        let (beside, others): (Vec<_>, Vec<_>) = others.into_iter().partition(|one| one.block == Branch::BESIDE_NAMED);
        let (unplaced, placed): (Vec<_>, Vec<_>) = others.into_iter().partition(|branch| kind(branch).0);
        let placed = paired(placed);
        // Unplaced outcomes duplicate the placed ones, so keep only the set with more hits.
        let first = reconciled.len();
        reconciled.extend(sides_or(sides, if figure(&unplaced) > figure(&placed) { unplaced } else { placed }));
        if reconciled.get(first).is_none_or(|branch: &Branch| branch.side().is_some()) {
            reconciled.extend(beside);
        }
    }
    (reconciled != branches).then_some(reconciled)
}

/// Combines a line's branches where one report has their source positions and another does not.
///
/// The other may list each instantiation, or constant sides, and it orders a macro's branches in its own way. So the
/// two only add up where they are numbered alike. Otherwise one of them counts, since a wrong pair would flatter.
fn sides_or(mut sides: Vec<Branch>, others: Vec<Branch>) -> Vec<Branch> {
    let is_same = |((block, index, own), other): ((u32, u32, &Branch), &Branch)| {
        let is_from_gcc = other.exception || other.falls_through;
        (block, index) == (other.block, other.index)
            && other.label.is_none()
            && !is_from_gcc
            && own.side().is_some_and(|side| !side.place.is_in_macro())
    };
    // llvm-cov's LCOV export lists conditions that start at the same point in any order, so those cannot be paired.
    let places: Vec<_> = sides.iter().filter_map(|branch| Some(branch.side()?.place)).collect();
    let is_ordered = places.windows(2).all(|two| two[0] == two[1] || two[0].span.start < two[1].span.start);
    if is_ordered && sides.len() == others.len() && numbered(&sides).zip(&others).all(is_same) {
        sides.iter_mut().zip(&others).for_each(|(side, other)| side.add(other));
        return sides;
    }
    let knows_more = others.len() >= sides.len() && figure(&others).missed() < figure(&sides).missed();
    if sides.is_empty() || knows_more { others } else { sides }
}

/// Where a line has equally many MC/DC outcomes with and without a position, keeps only the set with more hits.
fn reconciled_conditions(conditions: &[Condition]) -> Option<Vec<Condition>> {
    conditions
        .windows(2)
        .find(|pair| pair[0].line == pair[1].line && pair[0].site.is_none() && pair[1].site.is_some())?;
    let mut reconciled = Vec::with_capacity(conditions.len());
    for on_line in conditions.chunk_by(|a, b| a.line == b.line) {
        let (others, placed) = on_line.split_at(on_line.partition_point(|condition| condition.site.is_none()));
        let are_same = others.len() == placed.len() && others.iter().all(|condition| condition.sense);
        let better = if figure(others) > figure(placed) { others } else { placed };
        reconciled.extend_from_slice(if are_same { better } else { on_line });
    }
    (reconciled != conditions).then_some(reconciled)
}

/// Merges labelled and numbered branches pairwise if there are equally many, since they are then the same ones.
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
