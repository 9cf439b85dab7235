//! Works out how often every arc and block ran, and from that how often a line did.

use super::graph::{ENTRY, EXIT, Graph};

/// The counts of one function's arcs and blocks. It is reused for each function, to save allocations.
#[derive(Default)]
pub struct Flow {
    pub arcs: Vec<i64>,
    pub blocks: Vec<i64>,
    balances: Vec<Balance>,
}

/// What is known of one block while solving.
#[derive(Clone, Default)]
struct Balance {
    /// What the known arcs bring in, less what they take out.
    surplus: i64,
    unknown: usize,
    /// The numbers of the unknown arcs, xored: with one left, that is its number.
    unknown_arcs: usize,
}

impl Flow {
    /// Derives the counts of the arcs without counters, since what enters a block leaves it. Those arcs form a tree,
    /// which is solved from its leaves inwards. `None` if some count stays unknown.
    pub fn solve(&mut self, graph: &Graph, counters: &[i64]) -> Option<()> {
        self.arcs.clear();
        self.balances.clear();
        self.balances.resize(graph.blocks.len(), Balance::default());
        for (at, arc) in graph.arcs.iter().enumerate() {
            let count = arc.counter.map_or(Some(0), |counter| counters.get(counter).copied())?;
            self.arcs.push(count);
            for (end, change) in [(arc.from, count.wrapping_neg()), (arc.to, count)] {
                let balance = &mut self.balances[end];
                balance.surplus = balance.surplus.wrapping_add(change);
                if arc.counter.is_none() {
                    (balance.unknown, balance.unknown_arcs) = (balance.unknown + 1, balance.unknown_arcs ^ at);
                }
            }
        }
        for mut block in 0..graph.blocks.len() {
            while block > EXIT && self.balances[block].unknown == 1 {
                let Balance { surplus, unknown_arcs: at, .. } = std::mem::take(&mut self.balances[block]);
                let arc = &graph.arcs[at];
                (self.arcs[at], block) =
                    if arc.from == block { (surplus, arc.to) } else { (surplus.wrapping_neg(), arc.from) };
                let other = &mut self.balances[block];
                other.surplus = other.surplus.wrapping_add(surplus);
                (other.unknown, other.unknown_arcs) = (other.unknown - 1, other.unknown_arcs ^ at);
            }
        }
        self.blocks.clear();
        self.blocks.resize(graph.blocks.len(), 0);
        for (arc, count) in graph.arcs.iter().zip(&self.arcs) {
            for block in std::iter::once(arc.to).chain((arc.from == ENTRY).then_some(ENTRY)) {
                self.blocks[block] = self.blocks[block].wrapping_add(*count);
            }
        }
        self.balances.iter().all(|balance| balance.unknown == 0).then_some(())
    }
}

/// Counts lines: a line runs each time it is entered, and once more for each turn of a loop that stays on it.
pub struct LineCounter {
    /// For each block, how often the present line lists it.
    on_line: Vec<i64>,
    /// For each block, the last search that reached it.
    seen_by: Vec<u64>,
    searches: u64,
    /// For each arc, its count less that of the loops found so far.
    left: Vec<i64>,
    path: Vec<usize>,
    /// Finding loops is quadratic at worst, so it may only take this many more steps.
    steps: usize,
}

impl LineCounter {
    pub fn new(steps: usize) -> Self {
        let (on_line, seen_by, left, path) = Default::default();
        Self { on_line, seen_by, searches: 0, left, path, steps }
    }

    /// The count of the line with the sorted `blocks`; a repeated block counts twice. `None` if the steps ran out.
    pub fn count(&mut self, blocks: &[usize], graph: &Graph, flow: &Flow) -> Option<i64> {
        if self.on_line.len() < graph.blocks.len() || self.left.len() < graph.arcs.len() {
            self.on_line.resize(self.on_line.len().max(graph.blocks.len()), 0);
            self.seen_by.resize(self.on_line.len(), 0);
            self.left.resize(self.left.len().max(graph.arcs.len()), 0);
        }
        blocks.iter().for_each(|&block| self.on_line[block] += 1);
        let mut count = blocks.iter().fold(0i64, |sum, &block| sum.wrapping_add(flow.blocks[block]));
        let mut loop_heads = Vec::new();
        for &block in blocks.chunk_by(usize::eq).map(|same| &same[0]) {
            self.steps = self.steps.checked_sub(graph.blocks[block].arcs.len())?;
            for at in graph.blocks[block].arcs.clone() {
                let (to, taken) = (graph.arcs[at].to, flow.arcs[at]);
                count = count.wrapping_sub(taken.wrapping_mul(self.on_line[to]));
                self.left[at] = taken;
                loop_heads.extend((to <= block && taken > 0 && self.on_line[to] > 0).then_some(to));
            }
        }
        loop_heads.sort_unstable();
        loop_heads.dedup();
        for head in loop_heads {
            while self.find_loop(head, graph)? {
                let turns = self.path.iter().map(|&at| self.left[at]).min()?;
                self.path.iter().for_each(|&at| self.left[at] -= turns);
                count = count.wrapping_add(turns);
            }
        }
        blocks.iter().for_each(|&block| self.on_line[block] = 0);
        Some(count)
    }

    /// Leaves in `path` the first loop whose lowest block is `head`, if there is one with turns left.
    fn find_loop(&mut self, head: usize, graph: &Graph) -> Option<bool> {
        self.searches += 1;
        self.path.clear();
        let (mut block, mut next) = (head, graph.blocks[head].arcs.start);
        loop {
            self.steps = self.steps.checked_sub(1)?;
            if next == graph.blocks[block].arcs.end {
                let Some(back) = self.path.pop() else { return Some(false) };
                (block, next) = (graph.arcs[back].from, back + 1);
                continue;
            }
            let to = graph.arcs[next].to;
            if to < head || self.on_line[to] == 0 || self.left[next] <= 0 || self.seen_by[to] == self.searches {
                next += 1;
                continue;
            }
            self.path.push(next);
            if to == head {
                return Some(true);
            }
            self.seen_by[to] = self.searches;
            (block, next) = (to, graph.blocks[to].arcs.start);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An outer loop at block 3 around an inner one at block 4, entered twice, with 6 and 20 turns.
    fn nested_loops() -> (Graph, Flow) {
        let graph = Graph::of(&[
            (0, 2, true),
            (2, 3, false),
            (3, 4, false),
            (3, 6, false),
            (4, 3, true),
            (4, 5, false),
            (5, 4, true),
            (6, 1, false),
        ]);
        let mut flow = Flow::default();
        flow.solve(&graph, &[2, 6, 20]).unwrap();
        (graph, flow)
    }

    #[test]
    fn arcs_without_counters_follow_from_the_others() {
        let (_, flow) = nested_loops();
        assert_eq!((flow.arcs, flow.blocks), (vec![2, 2, 6, 2, 6, 20, 20, 2], vec![2, 2, 2, 8, 26, 20, 2]));
    }

    #[test]
    fn a_line_counts_its_entries_and_the_turns_of_its_own_loops() {
        let (graph, flow) = nested_loops();
        let mut counter = LineCounter::new(1000);
        let counts = [&[2, 3, 4, 5, 6][..], &[4, 5], &[3], &[2, 3]].map(|blocks| counter.count(blocks, &graph, &flow));
        assert_eq!(counts, [28, 26, 8, 8].map(Some));
        assert_eq!(LineCounter::new(9).count(&[3, 4, 5], &graph, &flow), None);
    }

    #[test]
    fn a_loop_without_any_counter_cannot_be_solved() {
        let graph = Graph::of(&[(0, 2, true), (2, 3, false), (3, 2, false), (3, 1, true)]);
        assert!(Flow::default().solve(&graph, &[1, 1]).is_none());
    }
}
