//! Where each function ends, and so which lines and branches are its own.

use super::function::{Function, Home, State, Texts};
use crate::model::FileCoverage;

/// `functions` must be in source order.
pub fn measure(functions: &mut [Function], homes: &[Home], texts: &Texts, data: &FileCoverage) {
    end_implied_members(functions, homes, texts);
    // The nearest later start: of any function, and of one that is not inside another.
    let (mut next, mut next_outer) = (Following::default(), Following::default());
    for function in functions.iter_mut().rev() {
        let Some(start) = function.line().filter(|_| !data.lines.is_empty()) else {
            function.measures.iter_mut().for_each(|measures| measures.end = None);
            continue;
        };
        let is_local = homes[function.home()].is_local();
        let limit = next.before(start);
        let outer_limit = if is_local { limit } else { next_outer.before(start) };
        let measures = function.measures.get_or_insert_default();
        measures.end_is_estimated |= measures.end.is_none();
        let end = *measures.end.get_or_insert_with(|| {
            let lines = data.lines_in(&(start..=outer_limit)).iter();
            // The code around a lambda goes on after it, so a lambda only keeps the lines that ran as often as it did.
            let own = lines.take_while(|line| !is_local || line.number == start || line.count == function.calls);
            own.last().map_or(start, |line| line.number)
        });
        let totals = data.totals_in(&(start..=end));
        (measures.lines, measures.branches) = (totals.lines, totals.branches);
    }
    find_shadowed(functions);
}

/// Clears the hits of functions that never ran but share lines with one that did, as a macro, a lambda or a second
/// `#include` can cause.
fn find_shadowed(functions: &mut [Function]) {
    let mut ran_to = None;
    for on_line in functions.chunk_by_mut(|a, b| a.line == b.line) {
        let ran = on_line.iter().filter(|function| function.state != State::NeverRan);
        ran_to = ran.map(Function::end).fold(ran_to, Option::max);
        for function in on_line {
            let is_shadowed =
                function.state == State::NeverRan && function.end().is_some() && function.line() <= ran_to;
            let Some(measures) = &mut function.measures else { continue };
            measures.is_shadowed = is_shadowed;
            if is_shadowed {
                (measures.lines.hit, measures.branches.hit) = (0, 0);
            }
        }
    }
}

/// A macro that declares a class, as a test's does, puts its constructor and destructor on the line of a method.
/// The body that follows is the method's.
fn end_implied_members(functions: &mut [Function], homes: &[Home], texts: &Texts) {
    let is_implied = |function: &Function| {
        let (name, class) = (texts.name_of(function), homes[function.home()].parts.last());
        name == "operator=" || class.is_some_and(|class| name.trim_start_matches('~') == class.name)
    };
    for on_line in functions.chunk_by_mut(|a, b| a.line == b.line).filter(|on_line| on_line.len() > 1) {
        let Some(line) = on_line[0].line() else { continue };
        if on_line.iter().any(|function| !is_implied(function) && !homes[function.home()].is_local()) {
            for implied in on_line.iter_mut().filter(|function| is_implied(function)) {
                implied.measures.get_or_insert_default().end.get_or_insert(line);
            }
        }
    }
}

/// Follows start lines backwards through a file.
#[derive(Default)]
struct Following {
    start: Option<u32>,
    later: Option<u32>,
}

impl Following {
    /// The last line before the nearest start that is later than `start`.
    fn before(&mut self, start: u32) -> u32 {
        if self.start != Some(start) {
            (self.later, self.start) = (self.start, Some(start));
        }
        self.later.map_or(u32::MAX, |later| later - 1)
    }
}
