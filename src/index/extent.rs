//! Where each function ends, and so which lines and branches are its own.

use super::function::{Function, Home};
use crate::model::FileCoverage;

/// `functions` must be in source order.
pub fn measure(functions: &mut [Function], homes: &[Home], data: &FileCoverage) {
    // The nearest later start: of any function, and of one that is not inside another.
    let (mut next, mut next_outer) = (Following::default(), Following::default());
    for function in functions.iter_mut().rev() {
        let Some(start) = function.line.filter(|_| !data.lines.is_empty()) else {
            function.end = None;
            continue;
        };
        let is_local = homes[function.home].is_local();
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
        (function.lines, function.branches) = (totals.lines, totals.branches);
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
