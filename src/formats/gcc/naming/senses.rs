//! Tells the ways out of a single test apart, by the code that they lead to.

use std::ops::RangeInclusive;

use super::layout::Layout;
use super::side;
use crate::model::{Side, Span};
use crate::source::structure::decisions::{Case, Operand, Role};

/// The arc for false and that for true, if they are certain.
pub fn of_single(role: &Role, block: usize, layout: &Layout<'_>) -> Option<[usize; 2]> {
    let [first, second] = layout.fork(block)?;
    let leads_into =
        |arc, lines: &RangeInclusive<u32>| layout.lines_after(arc).first().is_some_and(|line| lines.contains(line));
    let first_is_true = match role {
        // gcc keeps the arms of an `if` in their order.
        Role::If { lines, inner_lines, makes_code, .. } => {
            (!leads_into(second, inner_lines) && (!makes_code || leads_into(first, lines))).then_some(true)?
        }
        // Wherever the test is, the body comes before what follows the loop.
        Role::Loop { lines } => {
            let (body, after) = (first.min(second), first.max(second));
            (leads_into(body, lines) && layout.target(after) > block).then_some(body == first)?
        }
        Role::Choice { operands, is_negated } => of_choice(*operands, *is_negated, [first, second], layout)?,
        Role::Switch { .. } | Role::Value => return None,
    };
    Some(if first_is_true { [second, first] } else { [first, second] })
}

/// Whether the first arc is the one for true. Even without optimisation gcc swaps the results of `?:`, to be rid of a
/// negation, or to have the simpler one last: a constant before a variable before all else.
fn of_choice(operands: [Operand; 2], is_negated: bool, arcs: [usize; 2], layout: &Layout<'_>) -> Option<bool> {
    use Operand::*;
    let [first, second] = arcs.map(|arc| layout.target(arc));
    let join = layout.next(second - 1).filter(|&join| first < second && second < join)?;
    let has = |is_it: &dyn Fn(usize) -> bool| [first..second, second..join].map(|mut blocks| blocks.any(is_it));
    let (calls, tests) = (has(&|block| layout.is_call(block)), has(&|block| layout.is_test(block)));
    match operands {
        [Decision, _] | [_, Decision] => (tests[0] != tests[1]).then_some(tests[0] == (operands[1] == Decision)),
        [Call, Number | Text | Name] | [Number | Text | Name, Call] if calls[0] != calls[1] => {
            Some(calls[0] == (operands[1] == Call))
        }
        _ if is_negated => None,
        [Number, _] | [Text, Text] | [_, Member] => Some(true),
        _ => (calls == [true; 2]).then_some(true),
    }
}

/// The arc of each case. Without a `default`, the arc that matches no case gets the span of `value`, as in clang.
pub fn of_switch(value: Span, cases: &[Case], block: usize, layout: &Layout<'_>) -> Option<Vec<(Side, usize)>> {
    let (mut named, mut past_all, mut left, mut has_default) = (Vec::new(), Vec::new(), cases, false);
    for arc in layout.ways_out(block) {
        // A case's block may also have the line of its `switch`.
        let lines = if layout.target(arc) > block { layout.lines_after(arc) } else { &[] };
        let line = lines.iter().find(|&&line| line >= left.first().map_or(0, |case| *case.lines.start())).copied();
        let at = left.partition_point(|case| line.is_some_and(|line| *case.lines.end() < line));
        match left.get(at).filter(|case| line.is_some_and(|line| case.lines.contains(&line))) {
            Some(case) if left[..at].iter().all(|skipped| skipped.is_optional) => {
                named.push((side(case.span, true), arc));
                (left, has_default) = (&left[at + 1..], has_default || case.is_default);
            }
            Some(_) => return None,
            None => past_all.push((side(value, true), arc)),
        }
    }
    let is_whole = left.iter().all(|case| case.is_optional) && past_all.len() == usize::from(!has_default);
    is_whole.then(|| [named, past_all].concat())
}
