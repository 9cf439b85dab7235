//! Turns the counts of blocks and arcs into those of lines, branches and conditions.
//!
//! A block belongs to the last line that it has in a file; its other lines only borrow its count. Functions
//! that start on one line each keep their own lines. All others share theirs, and number their branches together.

use std::ops::Range;

use super::counters::Tally;
use super::flow::{Flow, LineCounter};
use super::graph::{ENTRY, Graph};
use super::notes::{Function, Sources};
use crate::formats::{Reading, Unreadable};
use crate::model::{Branch, Condition, Count, FileCoverage, Line};
use crate::support::limits;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct LineKey {
    source: u32,
    /// 0 for a shared line, or else the number of the function that keeps it.
    keeper: u32,
    line: u32,
}

/// What one function has on one line.
struct FunctionLine {
    place: LineKey,
    /// The summed counts of all blocks that have the line. It is only used if no block belongs to the line.
    borrowed: i64,
    own: Option<i64>,
    outcomes: Range<usize>,
    decisions: Range<usize>,
}

struct BranchOutcome {
    taken: i64,
    is_exception: bool,
    falls_through: bool,
}

struct Decision {
    size: u32,
    shown_true: u64,
    shown_false: u64,
}

pub struct LineTable {
    /// One for each source.
    pub files: Vec<FileCoverage>,
    shares: Vec<FunctionLine>,
    outcomes: Vec<BranchOutcome>,
    decisions: Vec<Decision>,
    functions: u32,
    counter: LineCounter,
    /// The present function's lines: the place, a block that has it, and whether the block belongs to it.
    mentions: Vec<(LineKey, usize, bool)>,
    blocks: Vec<usize>,
    /// How many more branch and condition records the notes may produce before they count as damaged.
    room: usize,
}

impl LineTable {
    pub fn new(sources: usize, notes_bytes: usize) -> Self {
        let (shares, outcomes, decisions, mentions, blocks) = Default::default();
        let room = limits::IMPLIED_RECORDS + notes_bytes;
        let counter = LineCounter::new(limits::LOOP_STEPS_PER_RECORD.saturating_mul(room));
        let files = vec![FileCoverage::default(); sources];
        Self { files, shares, outcomes, decisions, functions: 0, counter, mentions, blocks, room }
    }

    pub fn add(
        &mut self,
        function: &Function<'_>,
        shares_line: bool,
        graph: &Graph,
        flow: &Flow,
        tally: &Tally,
    ) -> Result<(), Unreadable> {
        let too_tangled = || Unreadable::new(None, "its lines pass the limit on loops and branches, so it is damaged");
        self.list_mentions(function, shares_line, graph);
        for on_line in self.mentions.chunk_by(|a, b| a.0 == b.0) {
            let (outcomes, decisions) = (self.outcomes.len(), self.decisions.len());
            let mut borrowed = 0i64;
            self.blocks.clear();
            for &(_, block, belongs) in on_line {
                if !belongs {
                    borrowed = borrowed.wrapping_add(flow.blocks[block]);
                    continue;
                }
                self.blocks.push(block);
                let (arcs, decision) = (graph.blocks[block].arcs.clone(), graph.blocks[block].decision);
                let records = arcs.len() + decision.map_or(0, |(_, size)| 2 * size as usize);
                self.room = self.room.checked_sub(records).ok_or_else(too_tangled)?;
                let arcs = graph.arcs[arcs.clone()].iter().zip(&flow.arcs[arcs]).filter(|(arc, _)| arc.is_branch);
                self.outcomes.extend(arcs.map(|(arc, &taken)| BranchOutcome {
                    taken,
                    is_exception: arc.is_exception,
                    falls_through: arc.falls_through,
                }));
                self.decisions.extend(decision.map(|(at, size)| {
                    let shown = |side: usize| tally.conditions.get(2 * at + side).copied().unwrap_or(0);
                    Decision { size, shown_true: shown(0), shown_false: shown(1) }
                }));
            }
            let own = match self.blocks[..] {
                [] => None,
                _ => Some(self.counter.count(&self.blocks, graph, flow).ok_or_else(too_tangled)?),
            };
            let (outcomes, decisions) = (outcomes..self.outcomes.len(), decisions..self.decisions.len());
            self.shares.push(FunctionLine { place: on_line[0].0, borrowed, own, outcomes, decisions });
        }
        Ok(())
    }

    fn list_mentions(&mut self, function: &Function<'_>, shares_line: bool, graph: &Graph) {
        self.functions += 1;
        self.mentions.clear();
        for stretches in graph.stretches.chunk_by(|a, b| a.block == b.block) {
            let (block, mut last) = (stretches[0].block, None);
            // gcov treats the highest-numbered block as the exit, as it was before gcc 4.8.
            let can_belong = block != ENTRY && block + 1 != graph.blocks.len();
            for stretch in stretches {
                for &line in &graph.lines[stretch.lines.clone()] {
                    let is_kept = shares_line && stretch.source == function.source && function.lines.contains(&line);
                    let keeper = if is_kept { self.functions } else { 0 };
                    let place = LineKey { source: stretch.source as u32, keeper, line };
                    self.mentions.push((place, block, false));
                    last = Some(place);
                }
                self.mentions.extend(last.filter(|_| can_belong).map(|place| (place, block, true)));
            }
        }
        self.mentions.sort_unstable();
    }

    pub fn finish(mut self, sources: &Sources<'_>, reading: &mut Reading<'_>) -> Vec<FileCoverage> {
        self.shares.retain(|share| sources.path(share.place.source as usize).is_some());
        self.shares.sort_by_key(|share| share.place);
        for shares in self.shares.chunk_by(|a, b| a.place == b.place) {
            let LineKey { source, line, .. } = shares[0].place;
            let data = &mut self.files[source as usize];
            let own = shares.iter().filter_map(|share| share.own).reduce(i64::wrapping_add);
            let borrowed = || shares.iter().map(|share| share.borrowed).fold(0, i64::wrapping_add);
            let count = reading.signed_count(own.unwrap_or_else(borrowed));
            data.lines.push(Line::new(line, count));

            let outcomes = shares.iter().flat_map(|share| &self.outcomes[share.outcomes.clone()]);
            data.branches.extend(outcomes.zip(0..).map(|(outcome, index)| Branch {
                line,
                index,
                taken: reading.signed_count(outcome.taken),
                evaluated: count.ran(),
                exception: outcome.is_exception,
                falls_through: outcome.falls_through,
                ..Branch::default()
            }));
            // The decisions of a line form one group, because a group is known only by its line and size.
            let decisions = shares.iter().flat_map(|share| &self.decisions[share.decisions.clone()]);
            let group = decisions.clone().map(|decision| decision.size).fold(0, u32::saturating_add);
            let conditions = decisions.flat_map(|decision| (0..decision.size).map(move |bit| (decision, bit)));
            for ((decision, bit), index) in conditions.zip(0..) {
                for (sense, shown) in [(true, decision.shown_true), (false, decision.shown_false)] {
                    data.conditions.push(Condition::new(line, group, index, sense, Count(shown >> bit & 1)));
                }
            }
        }
        self.files
    }
}
