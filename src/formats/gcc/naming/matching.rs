//! Pairs the tests on a group's lines with its conditions, and accounts for those that gcc added.

use super::layout::Layout;
use super::{senses, side};
use crate::model::{Next, Side};
use crate::source::structure::decisions::{Decision, Expression, Group, Role};

pub struct Match<'d> {
    pub decision: &'d Decision,
    /// The arc of each case of a `switch`, or else of both sides of each condition, in order.
    pub arcs: Vec<(Side, usize)>,
}

/// The tests that are not yet paired, and how many of them must be gcc's own.
struct Tests<'a> {
    left: &'a [usize],
    spare: usize,
}

impl Tests<'_> {
    fn take(&mut self) -> Option<usize> {
        self.left.split_off_first().copied()
    }

    /// Skips the tests that gcc adds before destroying a temporary which only some paths create.
    fn pass_clean_ups(&mut self, reserved: usize, layout: &Layout<'_>) {
        let is_clean_up = |&block: &usize| {
            layout.fork(block).is_some_and(|arcs| {
                let [call, after] = arcs.map(|arc| layout.target(arc));
                let mut passed = std::iter::successors(Some(call), |&block| layout.next(block)).take(4);
                call == block + 1 && layout.is_call(call) && passed.any(|block| block == after)
            })
        };
        while self.spare > reserved && self.left.first().is_some_and(is_clean_up) {
            (self.left, self.spare) = (&self.left[1..], self.spare - 1);
        }
    }
}

/// Pairs `tests` with the group's conditions; `None` if any test is unexplained. No tests means constant conditions.
pub fn of<'d>(group: &'d Group, tests: &[usize], layout: &Layout<'_>) -> Option<Vec<Match<'d>>> {
    if tests.is_empty() {
        return Some(Vec::new());
    }
    let conditions: usize = group.expressions.iter().map(|expression| expression.order.len()).sum();
    let mut tests = tests.to_vec();
    if tests.len() > conditions && group.may_clean_up {
        tests.retain(|&test| !layout.is_dispatch(test));
    }
    let mut tests = Tests { left: &tests, spare: tests.len().checked_sub(conditions)? };
    let mut matches = Vec::new();
    for expression in &group.expressions {
        matches.extend(of_expression(expression, group, &mut tests, layout)?);
    }
    tests.left.is_empty().then_some(matches)
}

fn of_expression<'d>(
    expression: &'d Expression,
    group: &Group,
    tests: &mut Tests<'_>,
    layout: &Layout<'_>,
) -> Option<Vec<Match<'d>>> {
    let outermost = &expression.decisions[0];
    let governs = matches!(outermost.role, Role::If { .. } | Role::Loop { .. } | Role::Switch { .. });
    let is_compound = outermost.conditions.len() > 1;
    let mut blocks = vec![Vec::new(); expression.decisions.len()];
    for &(decision, _) in &expression.order {
        // A statement with one condition tests it only after destroying the temporaries of the decisions inside it.
        if decision == 0 && governs && !is_compound && expression.order.len() > 1 && group.may_clean_up {
            tests.pass_clean_ups(0, layout);
        }
        blocks[decision].push(tests.take()?);
    }
    let mut matches = Vec::new();
    for (decision, blocks) in expression.decisions.iter().zip(&blocks) {
        let arcs = match (&decision.role, &blocks[..]) {
            (Role::Switch { cases }, &[block]) => senses::of_switch(decision.span, cases, block, layout)?,
            (role, &[block]) => sides(decision, &[senses::of_single(role, block, layout)?]),
            _ => sides(decision, &by_shape(decision, blocks, layout)?),
        };
        matches.push(Match { decision, arcs });
    }

    let last = *blocks[0].last()?;
    // With a call in its conditions, a C++ statement stores their result, cleans up, and then tests what it stored.
    let tests_again = governs && is_compound && tests.spare > 0 && stores_result(last, layout);
    if group.may_clean_up && (tests_again || !governs) {
        tests.pass_clean_ups(usize::from(tests_again), layout);
    }
    let deciding = if tests_again { (tests.take()?, tests.spare -= 1).0 } else { last };
    if let Role::If { allocates: true, .. } = outermost.role {
        let after = layout.target(layout.fork(deciding)?[1]);
        let governed = tests.left.iter().take(tests.spare).take_while(|&&test| test < after).count();
        (tests.left, tests.spare) = (&tests.left[governed..], tests.spare - governed);
    }
    // Older gcc tests a loop's condition before its body, so the tests are not in the order that the group expects.
    let is_in_order = !matches!(outermost.role, Role::Loop { .. })
        || group.expressions.len() == 1
        || layout.target(layout.fork(deciding)?[0]) <= deciding;
    is_in_order.then_some(matches)
}

/// `arcs` has each condition's arc for false, and that for true.
fn sides(decision: &Decision, arcs: &[[usize; 2]]) -> Vec<(Side, usize)> {
    let pairs = decision.conditions.iter().zip(arcs);
    pairs.flat_map(|(one, arcs)| [true, false].map(|value| (side(one.span, value), arcs[usize::from(value)]))).collect()
}

/// Each condition's false and true arc, in a decision with several. The arcs' targets tell them apart, even where gcc
/// has negated a test.
fn by_shape(decision: &Decision, blocks: &[usize], layout: &Layout<'_>) -> Option<Vec<[usize; 2]>> {
    let inside = blocks[0] + 1..=blocks[blocks.len() - 1];
    let mut results: [Option<usize>; 2] = [None; 2];
    let mut all = Vec::new();
    for (condition, &block) in decision.conditions.iter().zip(blocks) {
        let fits = |next: Next, arc: usize| match (next, layout.destination(arc)) {
            // A condition's code starts right after the test before it.
            (Next::Condition(at), _) => layout.target(arc) == blocks[at - 1] + 1,
            (Next::Result(result), target) => {
                !inside.contains(&layout.target(arc))
                    && results[usize::from(result)].is_none_or(|known| known == target)
                    && results[usize::from(!result)] != Some(target)
            }
        };
        let [a, b] = layout.fork(block)?;
        let is_right = |arcs: &[usize; 2]| (0..2).all(|side| fits(condition.next[side], arcs[side]));
        let arcs = match [[a, b], [b, a]].map(|arcs| is_right(&arcs).then_some(arcs)) {
            [Some(arcs), None] | [None, Some(arcs)] => arcs,
            _ => return None,
        };
        for (next, arc) in condition.next.into_iter().zip(arcs) {
            if let Next::Result(result) = next {
                results[usize::from(result)] = Some(layout.destination(arc));
            }
        }
        all.push(arcs);
    }
    Some(all)
}

/// Whether the test leads to two blocks that only store a value, and then join.
fn stores_result(test: usize, layout: &Layout<'_>) -> bool {
    let (a, b) = (test + 1, test + 2);
    layout.ways_out(test).map(|arc| layout.target(arc)).eq([a, b])
        && [a, b].iter().all(|&block| !layout.is_call(block) && layout.next(block) == Some(test + 3))
}
