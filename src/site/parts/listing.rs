//! Puts a file's records beside its lines.

use std::ops::RangeInclusive;

use super::outcomes::Explainer;
use super::test_sets::TestSets;
use crate::index::File;
use crate::model::{self, Branch};
use crate::site::colour::{Coloured, Mark};
use crate::site::context::unrendered;
use crate::site::view::figure::Number;
use crate::site::view::listing::{Block, Count, Facts, Legend, Listing, Shift, SourceLine};
use crate::site::view::table::{Rows, State};
use crate::source::left_out::{LeftOut, Reason, What};
use crate::support::error::Result;

const BLOCK_LINES: usize = 100;
/// A generous estimate of one line's markup, for the buffer.
const LINE_BYTES: usize = 100;

/// Sorted lists of the lines that changed, that lost coverage and that gained it.
pub type Shifts<'a> = [(Shift, &'a [u32]); 3];

/// What stands beside some lines, from outside the reports. Both lists are sorted.
#[derive(Default)]
pub struct Remarks {
    /// With `--blame`: the author, date and commit.
    pub origins: Vec<(RangeInclusive<u32>, String)>,
    /// For the first of each run of lost lines: the tests that used to run them.
    pub earlier_tests: Vec<(u32, String)>,
}

/// The records that are yet to be listed.
pub struct Records<'a> {
    lines: &'a [model::Line],
    branches: &'a [Branch],
    conditions: &'a [model::Condition],
    left_out: &'a [LeftOut],
    functions: &'a [crate::index::Function],
    shifts: Shifts<'a>,
    tests: &'a TestSets<'a>,
    explainer: Explainer<'a>,
    file: &'a File,
    /// The state of the last line that had one, and whether a function has started since.
    state_above: Option<State>,
    is_in_new_function: bool,
}

/// Takes the records for `number` off the front of a sorted list.
#[inline]
fn take<'r, T>(records: &mut &'r [T], number: u32, line: impl Fn(&T) -> u32) -> &'r [T] {
    if records.first().is_none_or(|first| line(first) > number) {
        return &[];
    }
    let skipped = records.iter().take_while(|record| line(record) < number).count();
    let length = records[skipped..].iter().take_while(|record| line(record) == number).count();
    let (taken, rest) = records[skipped..].split_at(length);
    *records = rest;
    taken
}

/// Lists `source` and then every line that has data but no text, which is all of them if there is no source.
pub fn listing<'a>(
    file: &'a File,
    source: &'a Coloured,
    shifts: Shifts<'a>,
    tests: &'a TestSets<'a>,
    Remarks { origins, earlier_tests }: &'a Remarks,
) -> Result<Listing> {
    let origin = |number: u32| {
        let (run, label) =
            origins.first().and_then(|_| origins.get(origins.partition_point(|(run, _)| *run.end() < number)))?;
        run.contains(&number).then_some((label.as_str(), *run.start() == number))
    };
    let [changed, lost, gained] = shifts.map(|(_, lines)| !lines.is_empty());
    let legend = Legend {
        changed,
        lost,
        gained,
        left_out: file.left_out.iter().any(|one| one.what == What::Line && one.reason != Reason::NotBuilt),
        not_built: file.lines_not_built() > 0,
        uncovered_code: source.has_mark(Mark::Uncovered),
        one_way: source.has_mark(Mark::OneWay),
        unused: !file.data.unused.is_empty(),
        origins: !origins.is_empty(),
        ..Legend::default()
    };
    let (mut listing, mut records) =
        (Listing { legend, ..Listing::default() }, Records::new(file, source, shifts, tests));
    let mut marked = records.next_marked();
    for (code, number) in source.lines().zip(1..) {
        let line = SourceLine { number, code, facts: None, origin: origin(number) };
        if marked.is_some_and(|marked| marked <= number) {
            let at = earlier_tests.binary_search_by_key(&number, |(line, _)| *line).ok();
            let facts = Facts { earlier_tests: at.map(|at| earlier_tests[at].1.as_str()), ..records.facts(number) };
            add(&mut listing, &SourceLine { facts: Some(&facts), ..line })?;
            marked = records.next_marked();
        } else {
            add(&mut listing, &line)?;
        }
    }
    while let Some(number) = records.next_marked() {
        // With no text, the names of the functions say where the reader is.
        let function = records.functions.first().filter(|function| function.line() == Some(number));
        let function_name =
            Some(function.map(|f| file.qualified_name(f) + file.signature_of(f)).unwrap_or_default().into());
        let facts = Facts { function_name, ..records.facts(number) };
        if number > 0 && (function.is_some() || facts.state.is_some() || facts.outcomes.is_some()) {
            add(
                &mut listing,
                &SourceLine { number, code: source.blank(), facts: Some(&facts), origin: origin(number) },
            )?;
        }
    }
    Ok(listing)
}

#[inline(always)]
fn add(listing: &mut Listing, line: &SourceLine<'_, '_>) -> Result<()> {
    let at = listing.length;
    listing.length += 1;
    match line.facts.and_then(|facts| facts.state) {
        Some(State::Never) => add_stroke(&mut listing.missed, at),
        Some(State::Partly) => add_stroke(&mut listing.partial, at),
        Some(State::Ran) | None => {}
    }
    match line.facts.and_then(|facts| facts.outcomes.as_ref()) {
        Some(outcomes) if outcomes.summary.total > 0 => listing.legend.fractions = true,
        Some(outcomes) if outcomes.instantiations() > 0 => listing.legend.instantiations = true,
        Some(_) => listing.legend.left_out_branches = true,
        None => {}
    }
    if at.is_multiple_of(BLOCK_LINES) {
        listing.blocks.push(Block { start: line.number, lines: Rows::with_capacity(BLOCK_LINES * LINE_BYTES) });
    }
    let last = listing.blocks.len() - 1;
    listing.blocks[last].lines.push(line).map_err(|error| unrendered("a line", error))
}

/// Adds a line to the strip that shows where the gaps are. Near runs are joined, since it cannot show them apart.
fn add_stroke(strokes: &mut Vec<(usize, usize)>, at: usize) {
    match strokes.last_mut() {
        Some((start, length)) if at < *start + *length + 3 => *length = at - *start + 1,
        _ => strokes.push((at, 1)),
    }
}

impl<'a> Records<'a> {
    pub fn new(file: &'a File, source: &'a Coloured, shifts: Shifts<'a>, tests: &'a TestSets<'a>) -> Self {
        let model::FileCoverage { lines, branches, conditions, .. } = &file.data;
        Self {
            lines,
            branches,
            conditions,
            left_out: &file.left_out,
            functions: &file.functions,
            shifts,
            tests,
            explainer: Explainer::new(file, source),
            file,
            state_above: None,
            is_in_new_function: false,
        }
    }

    /// The next line that has a record, or starts a function.
    fn next_marked(&self) -> Option<u32> {
        let firsts = [
            self.lines.first().map(|line| line.number),
            self.branches.first().map(|branch| branch.line),
            self.conditions.first().map(|condition| condition.line),
            self.left_out.first().map(|left_out| left_out.line),
            self.functions.first().and_then(|function| function.line()),
            self.shifts[0].1.first().copied(),
        ];
        firsts.into_iter().flatten().min()
    }

    /// Lines must be asked for in order.
    pub fn facts(&mut self, number: u32) -> Facts<'a> {
        let line = take(&mut self.lines, number, |line| line.number).first();
        let branches = take(&mut self.branches, number, |branch| branch.line);
        let conditions = take(&mut self.conditions, number, |condition| condition.line);
        let left_out = take(&mut self.left_out, number, |left_out| left_out.line);
        let started =
            self.functions.iter().take_while(|function| function.line().is_some_and(|line| line <= number)).count();
        self.is_in_new_function |= self.functions[..started].iter().any(|one| !self.file.home(one).is_local());
        self.functions = &self.functions[started..];
        let shifts = self
            .shifts
            .each_mut()
            .map(|(shift, lines)| (!take(lines, number, |line| *line).is_empty()).then_some(*shift));

        let (ran, misses) = (line.filter(|line| line.count.ran()), &self.explainer.misses);
        let (state, has_own_gap) = match line {
            // Each case that a switch passed over is a gap of its own.
            Some(_) if ran.is_none() => (Some(State::Never), branches.iter().any(|branch| branch.evaluated)),
            _ if misses.has_own(number, branches, conditions) => (Some(State::Partly), true),
            _ if misses.is_skipped(number) => (Some(State::Partly), false),
            line => (line.map(|_| State::Ran), false),
        };
        let mut starts_gap = false;
        if state.is_some() {
            let is_new = std::mem::take(&mut self.is_in_new_function) || has_own_gap;
            starts_gap =
                std::mem::replace(&mut self.state_above, state) == state && state != Some(State::Ran) && is_new;
        }
        Facts {
            state,
            starts_gap,
            count: ran.map(|line| count(line.count.0)),
            tests: ran.and_then(|line| self.tests.anchor(&line.tests)),
            shift: shifts.into_iter().flatten().next(),
            earlier_tests: None,
            function_name: None,
            is_unused: line.is_some() && self.file.data.is_unused_line(number),
            left_out: left_out
                .iter()
                .find(|left_out| left_out.what == What::Line)
                .map(|left_out| left_out.reason.describe()),
            outcomes: self.explainer.outcomes(
                number,
                branches,
                conditions,
                if line.is_some() { left_out } else { &[] },
            ),
        }
    }
}

fn count(exact: u64) -> Count {
    let short = (exact >= 1_000_000).then(|| {
        let thousands = exact.ilog10() / 3;
        let tenths = exact / 10u64.pow(3 * thousands - 1);
        format!("{}.{}{}", tenths / 10, tenths % 10, ['M', 'G', 'T', 'P', 'E'][thousands as usize - 2])
    });
    Count { exact: Number(exact), short }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_long_count_is_rounded_down() {
        let short = |exact| super::count(exact).short.unwrap_or_default();
        assert_eq!([999_999, 1_099_999, 999_999_999, u64::MAX].map(short), ["", "1.0M", "999.9M", "18.4E"]);
    }
}
