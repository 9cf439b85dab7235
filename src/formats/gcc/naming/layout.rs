//! What a flow graph shows of the code behind it: its tests, its calls, and the lines of its blocks.

use std::collections::VecDeque;

use crate::formats::gcc::graph::{ENTRY, EXIT, Graph};
use crate::source::structure::decisions::LastReturn;

/// The most blocks without lines that gcc puts in a row.
const MOST_EMPTY_BLOCKS: usize = 4;

pub struct Layout<'g> {
    pub graph: &'g Graph,
    /// For each block, its first run of lines in the function's own source. They are sorted.
    lines: Vec<&'g [u32]>,
    /// The blocks that end with a test, as sorted pairs of the line that gcov gives the block, and the block.
    tests: Vec<(u32, usize)>,
    /// For each block, the fewest exceptions that lead there.
    exceptions: Vec<u32>,
}

impl<'g> Layout<'g> {
    pub fn new(graph: &'g Graph, source: usize) -> Self {
        let (mut first_runs, mut last_lines) = (vec![&[][..]; graph.blocks.len()], vec![None; graph.blocks.len()]);
        for stretch in graph.stretches.iter().filter(|stretch| stretch.source == source) {
            let lines = &graph.lines[stretch.lines.clone()];
            if first_runs[stretch.block].is_empty() {
                first_runs[stretch.block] = lines;
            }
            last_lines[stretch.block] = lines.last().copied().or(last_lines[stretch.block]);
        }
        let mut layout = Self { graph, lines: first_runs, tests: Vec::new(), exceptions: exceptions(graph) };
        let tests = (0..graph.blocks.len()).filter(|&block| layout.is_test(block));
        layout.tests = tests.filter_map(|block| Some((last_lines[block]?, block))).collect();
        layout.tests.sort_unstable();
        layout
    }

    /// The arcs that leave the block when nothing is thrown, in the order of their targets.
    pub fn ways_out(&self, block: usize) -> impl Iterator<Item = usize> {
        let arcs = &self.graph.arcs;
        self.graph.blocks[block].arcs.clone().filter(move |&at| !arcs[at].is_fake && !arcs[at].is_exception)
    }

    pub fn target(&self, arc: usize) -> usize {
        self.graph.arcs[arc].to
    }

    pub fn is_test(&self, block: usize) -> bool {
        block != ENTRY && self.ways_out(block).nth(1).is_some()
    }

    pub fn is_call(&self, block: usize) -> bool {
        is_call(self.graph, block)
    }

    /// The two arcs of a plain test, in the order of the notes.
    pub fn fork(&self, block: usize) -> Option<[usize; 2]> {
        let mut ways = self.ways_out(block);
        let (a, b) = (ways.next()?, ways.next()?);
        ways.next().is_none().then_some(if self.graph.arcs[b].is_first { [b, a] } else { [a, b] })
    }

    /// The successor of a block that does not end with a test.
    pub fn next(&self, block: usize) -> Option<usize> {
        self.ways_out(block).next().filter(|_| !self.is_test(block)).map(|arc| self.target(arc))
    }

    fn is_empty(&self, block: usize) -> bool {
        self.lines[block].is_empty() && !self.is_call(block)
    }

    /// Where an arc leads, past the blocks that only jump on.
    pub fn destination(&self, arc: usize) -> usize {
        let onward = |&block: &usize| self.next(block).filter(|_| self.is_empty(block));
        let blocks = std::iter::successors(Some(self.target(arc)), onward);
        blocks.take(MOST_EMPTY_BLOCKS).last().unwrap_or(EXIT)
    }

    pub fn lines_after(&self, arc: usize) -> &[u32] {
        self.lines[self.destination(arc)]
    }

    /// Whether gcc added this test to tell apart several jumps out of a scope, after the destructors that they share.
    pub fn is_dispatch(&self, test: usize) -> bool {
        self.ways_out(test).all(|arc| self.is_empty(self.target(arc)))
    }

    /// The blocks that end with a test on any of `lines`, in order.
    pub fn tests_on(&self, lines: &[u32]) -> Vec<usize> {
        let on_line = |&line: &u32| {
            let from_here = &self.tests[self.tests.partition_point(|(own, _)| *own < line)..];
            from_here.iter().take_while(move |(own, _)| *own == line).map(|(_, block)| *block)
        };
        let mut blocks: Vec<usize> = lines.iter().flat_map(on_line).collect();
        blocks.sort_unstable();
        blocks
    }

    /// A statement's `tests`, without those in the code that cleans up after an exception.
    pub fn without_handlers(&self, tests: &[usize]) -> Vec<usize> {
        let fewest = tests.iter().map(|&block| self.exceptions[block]).min();
        tests.iter().copied().filter(|&block| Some(self.exceptions[block]) == fewest).collect()
    }
}

fn is_call(graph: &Graph, block: usize) -> bool {
    graph.arcs[graph.blocks[block].arcs.clone()].iter().any(|arc| arc.is_fake)
}

fn exceptions(graph: &Graph) -> Vec<u32> {
    let mut fewest = vec![u32::MAX; graph.blocks.len()];
    let mut waiting = VecDeque::from([(ENTRY, 0)]);
    while let Some((block, count)) = waiting.pop_front() {
        if fewest[block] == u32::MAX {
            fewest[block] = count;
            for arc in graph.arcs[graph.blocks[block].arcs.clone()].iter().filter(|arc| !arc.is_fake) {
                if arc.is_exception {
                    waiting.push_back((arc.to, count + 1))
                } else {
                    waiting.push_front((arc.to, count))
                }
            }
        }
    }
    fewest
}

/// Without optimisation, `return x;` stores the value and jumps to a block that returns it. An optimiser joins the two,
/// or leaves no trace of the line. `None` if the function shows neither.
pub fn is_optimised(graph: &Graph, source: usize, last: LastReturn) -> Option<bool> {
    let own = graph.stretches.iter().filter(|stretch| stretch.source == source);
    let blocks = own.filter(|stretch| graph.lines[stretch.lines.clone()].contains(&last.line)).map(|one| one.block);
    let returns = |block: usize| graph.arcs[graph.blocks[block].arcs.clone()].iter().all(|arc| arc.to == EXIT);
    let is_straight = |block: usize| !is_call(graph, block) && graph.blocks[block].arcs.len() == 1;
    match blocks.clone().next() {
        None => last.is_reachable.then_some(true),
        Some(_) => blocks.clone().all(is_straight).then(|| blocks.clone().all(returns)),
    }
}
