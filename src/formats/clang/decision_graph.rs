//! The ways through an MC/DC decision.
//!
//! A decision is a graph. Each condition says which one is evaluated next if it is false and if it is true, or that the
//! result is then known. A test vector is a path through that graph, and has one bit in the function's bitmap.

use std::collections::VecDeque;

use super::bytes::Cursor;

/// One condition's part of the graph. Conditions are numbered from 0, which is the first to be evaluated.
#[derive(Clone, Copy)]
pub struct Step {
    pub id: usize,
    /// The next condition when this one is false, and when it is true. `None` ends the decision with that value.
    next: [Option<usize>; 2],
}

impl Step {
    /// The mapping numbers conditions from 1, and has 0 for none.
    pub fn decode(cursor: &mut Cursor<'_>) -> Option<Self> {
        let mut next_id = || cursor.number().map(|id| (id as usize).checked_sub(1));
        let (id, if_true, if_false) = (next_id()??, next_id()?, next_id()?);
        Some(Self { id, next: [if_false, if_true] })
    }
}

/// The value of each condition by its id, `None` where it was not evaluated; and the result.
pub type Path = (Vec<Option<bool>>, bool);

/// One outcome of a condition. It owns the path numbers from `first` on, one for each path that reaches the condition.
#[derive(Clone, Copy)]
struct Edge {
    first: u64,
    from: usize,
    value: bool,
}

/// A decision's paths, numbered as clang numbers them from version 19.
pub struct Graph {
    next: Vec<[Option<usize>; 2]>,
    /// The edges that lead to each condition, and those that end the decision. Each list is sorted by `first`.
    incoming: Vec<Vec<Edge>>,
    final_edges: Vec<Edge>,
    pub paths: u64,
}

impl Graph {
    /// `None` unless the conditions make a graph without loops, in which the first leads to all others.
    pub fn new(conditions: &[(Step, Option<usize>)]) -> Option<Self> {
        let (mut next, mut waiting) = (vec![None; conditions.len()], vec![0; conditions.len()]);
        for (step, _) in conditions {
            *next.get_mut(step.id)? = Some(step.next);
            step.next.iter().flatten().try_for_each(|&id| waiting.get_mut(id).map(|edges| *edges += 1))?;
        }
        let next: Vec<_> = next.into_iter().collect::<Option<_>>()?;
        let (mut incoming, mut final_edges) = (vec![Vec::new(); next.len()], Vec::new());
        // How many paths lead to each condition.
        let mut widths = vec![0u64; next.len()];
        *widths.first_mut().filter(|_| waiting[0] == 0)? = 1;
        let mut ready = VecDeque::from([0]);
        while let Some(from) = ready.pop_front() {
            for (target, value) in next[from].into_iter().zip([false, true]) {
                let Some(target) = target else {
                    final_edges.push(Edge { first: 0, from, value });
                    continue;
                };
                incoming[target].push(Edge { first: widths[target], from, value });
                widths[target] = Some(widths[target] + widths[from]).filter(|&width| width <= u32::MAX.into())?;
                waiting[target] -= 1;
                ready.extend((waiting[target] == 0).then_some(target));
            }
        }
        final_edges.sort_by_key(|edge| std::cmp::Reverse(widths[edge.from]));
        let mut paths = 0;
        for edge in &mut final_edges {
            edge.first = paths;
            paths += widths[edge.from];
        }
        let is_whole = waiting.iter().all(|&edges| edges == 0) && !widths.contains(&0);
        is_whole.then_some(Self { next, incoming, final_edges, paths })
    }

    /// Decodes a path from its number, by following it backwards from its last edge.
    pub fn path_with_number(&self, mut number: u64) -> Option<Path> {
        let (mut values, mut result, mut edges) = (vec![None; self.next.len()], None, &self.final_edges);
        while let Some(edge) = edges[..edges.partition_point(|edge| edge.first <= number)].last() {
            values[edge.from] = Some(edge.value);
            result.get_or_insert(edge.value);
            (number, edges) = (number - edge.first, &self.incoming[edge.from]);
        }
        Some((values, result?))
    }

    /// clang 18 numbers a path by its values, with a bit for each condition that is true.
    pub fn path_with_values(&self, mut bits: u64) -> Option<Path> {
        let (mut values, mut id) = (vec![None; self.next.len()], 0);
        loop {
            let bit = 1u64.checked_shl(id as u32)?;
            let value = bits & bit != 0;
            (values[id], bits) = (Some(value), bits & !bit);
            match self.next[id][usize::from(value)] {
                Some(next) => id = next,
                // No path sets the bit of a condition that it does not evaluate.
                None => return (bits == 0).then_some((values, value)),
            }
        }
    }
}
