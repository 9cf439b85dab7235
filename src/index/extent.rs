//! Where each function ends, and so which lines and branches are its own.

use super::function::{Function, Home, Texts};
use crate::model::FileCoverage;

/// `functions` must be in source order.
pub fn measure(functions: &mut [Function], homes: &[Home], texts: &Texts, data: &FileCoverage) {
    end_implied_members(functions, homes, texts);
    // The nearest later start: of any function, and of one that is not inside another.
    let (mut next, mut next_outer) = (Following::default(), Following::default());
    for function in functions.iter_mut().rev() {
        let Some(start) = function.line.filter(|_| !data.lines.is_empty()) else {
            function.end = None;
            continue;
        };
        let is_local = homes[function.home()].is_local();
        let limit = next.before(start);
        let outer_limit = if is_local { limit } else { next_outer.before(start) };
        if function.end.is_none() {
            function.end_is_estimated = true;
            let lines = data.lines_in(&(start..=outer_limit)).iter();
            // The code around a lambda goes on after it, so a lambda only keeps the lines that ran as often as it did.
            let own = lines.take_while(|line| !is_local || line.number == start || line.count == function.calls);
            function.end = Some(own.last().map_or(start, |line| line.number));
        }
        let totals = function.span().map(|span| data.totals_in(&span)).unwrap_or_default();
        let measures = function.measures.get_or_insert_default();
        (measures.lines, measures.branches) = (totals.lines, totals.branches);
    }
}

/// A macro that declares a class, as a test's does, puts its constructor and destructor on the line of a method.
/// The body that follows is the method's.
fn end_implied_members(functions: &mut [Function], homes: &[Home], texts: &Texts) {
    let is_implied = |function: &Function| {
        let (name, class) = (texts.get(function.name), homes[function.home()].parts.last());
        name == "operator=" || class.is_some_and(|class| name.trim_start_matches('~') == class.name)
    };
    for on_line in functions.chunk_by_mut(|a, b| a.line == b.line).filter(|on_line| on_line.len() > 1) {
        if on_line.iter().any(|function| !is_implied(function) && !homes[function.home()].is_local()) {
            on_line
                .iter_mut()
                .filter(|function| is_implied(function))
                .for_each(|implied| implied.end = implied.end.or(implied.line));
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
