//! One function's blocks, the arcs between them, and the lines that they are on.

use std::ops::Range;

use super::notes::{ARCS, BLOCKS, CONDITIONS, DERIVED, Function, LINES, Sources};
use super::words::{Words, damaged};
use crate::formats::Unreadable;

pub const ENTRY: usize = 0;
pub const EXIT: usize = 1;

/// The flag of the arc that stands for a call not returning. Such an arc is not a branch.
const FAKE: u32 = 2;
const FALLS_THROUGH: u32 = 4;
/// A decision's conditions are the bits of a counter.
const MOST_CONDITIONS: u32 = 64;

/// One function's flow graph. It is reused for each function, to save allocations.
#[derive(Default)]
pub struct Graph {
    pub blocks: Vec<Block>,
    /// Grouped by the block that they leave, and then sorted by target.
    pub arcs: Vec<Arc>,
    /// In the order of their blocks.
    pub stretches: Vec<Stretch>,
    pub lines: Vec<u32>,
}

#[derive(Clone, Default)]
pub struct Block {
    pub arcs: Range<usize>,
    /// The decision that it starts: its place among the function's, and how many conditions it has.
    pub decision: Option<(usize, u32)>,
}

#[derive(Default)]
pub struct Arc {
    pub from: usize,
    pub to: usize,
    /// Its place among the function's counters, if it has one.
    pub counter: Option<usize>,
    pub is_branch: bool,
    pub is_exception: bool,
    pub falls_through: bool,
    /// Whether the notes list this arc first among its block's. For a condition, that is gcc's true arc.
    pub is_first: bool,
    pub is_fake: bool,
}

/// The lines that a block has in one file.
pub struct Stretch {
    pub block: usize,
    pub source: usize,
    /// Sorted.
    pub lines: Range<usize>,
}

impl Graph {
    pub fn read(&mut self, function: &Function<'_>, sources: &Sources<'_>) -> Result<(), Unreadable> {
        self.blocks.clear();
        self.arcs.clear();
        self.stretches.clear();
        self.lines.clear();
        self.read_records(function.body, sources).ok_or_else(|| damaged("a function's records do not fit together"))?;
        // Leave out a coroutine's first and last line: gcc puts the suspend and resume code of most blocks there.
        for stretch in
            self.stretches.iter_mut().filter(|one| function.is_coroutine_body && one.source == function.source)
        {
            let (lines, start) = (&self.lines[stretch.lines.clone()], stretch.lines.start);
            let first = lines.partition_point(|line| line <= function.lines.start());
            stretch.lines = start + first..start + lines.partition_point(|line| line < function.lines.end()).max(first);
        }
        Ok(())
    }

    fn read_records(&mut self, mut records: Words<'_>, sources: &Sources<'_>) -> Option<()> {
        let (mut counters, mut decisions) = (0.., 0..);
        while !records.is_empty() {
            let record = records.record()?;
            let mut body = record.body;
            match record.tag {
                BLOCKS if self.blocks.is_empty() => {
                    // Each block but the exit has a record, so reject a count that the remaining bytes cannot hold.
                    let count = Some(body.word()? as usize).filter(|&count| count <= 2 + records.len() / 8)?;
                    self.blocks.resize(count, Block::default());
                }
                ARCS => self.add_arcs(body, &mut counters)?,
                LINES => self.add_lines(body, sources)?,
                CONDITIONS => {
                    while !body.is_empty() {
                        let (block, size) = (self.block(body.word()?)?, body.word()?);
                        self.blocks[block].decision = Some((decisions.next()?, size));
                        (size <= MOST_CONDITIONS).then_some(())?;
                    }
                }
                _ => {}
            }
        }
        self.stretches.sort_by_key(|stretch| stretch.block);
        (self.blocks.len() > EXIT).then_some(())
    }

    fn block(&self, number: u32) -> Option<usize> {
        Some(number as usize).filter(|&block| block < self.blocks.len())
    }

    fn add_arcs(&mut self, mut record: Words<'_>, counters: &mut impl Iterator<Item = usize>) -> Option<()> {
        let from = self.block(record.word()?).filter(|&block| self.blocks[block].arcs.is_empty())?;
        let first = self.arcs.len();
        while !record.is_empty() {
            let (to, flags) = (self.block(record.word()?)?, record.word()?);
            let counter = if flags & DERIVED == 0 { counters.next() } else { None };
            let (is_fake, falls_through) = (flags & FAKE != 0, flags & FALLS_THROUGH != 0);
            let is_first = self.arcs.len() == first;
            self.arcs.push(Arc { from, to, counter, falls_through, is_first, is_fake, ..Arc::default() });
        }
        self.blocks[from].arcs = first..self.arcs.len();
        let arcs = &mut self.arcs[first..];
        let real = arcs.iter().filter(|arc| !arc.is_fake).count();
        let is_call = real < arcs.len();
        for arc in arcs.iter_mut().filter(|arc| !arc.is_fake) {
            arc.is_branch = real > 1;
            arc.is_exception = is_call && !arc.falls_through;
        }
        arcs.sort_by_key(|arc| arc.to);
        Some(())
    }

    fn add_lines(&mut self, mut record: Words<'_>, sources: &Sources<'_>) -> Option<()> {
        let (block, first) = (self.block(record.word()?)?, self.stretches.len());
        loop {
            match record.word()? {
                0 => match record.string()? {
                    [] => break,
                    name => {
                        let lines = self.lines.len()..self.lines.len();
                        self.stretches.push(Stretch { block, source: sources.find(name)?, lines });
                    }
                },
                line => {
                    self.lines.push(line);
                    self.stretches[first..].last_mut()?.lines.end += 1;
                }
            }
        }
        self.stretches[first..].iter().for_each(|stretch| self.lines[stretch.lines.clone()].sort_unstable());
        Some(())
    }
}

#[cfg(test)]
impl Graph {
    /// Builds a graph from `(from, to, has a counter)` for each arc, sorted by `from`.
    pub fn of(arcs: &[(usize, usize, bool)]) -> Self {
        let mut graph = Self::default();
        graph.blocks.resize(arcs.iter().map(|arc| arc.0.max(arc.1)).max().unwrap() + 1, Block::default());
        let mut counters = 0..;
        for (at, &(from, to, is_counted)) in arcs.iter().enumerate() {
            let counter = is_counted.then(|| counters.next().unwrap());
            graph.arcs.push(Arc { from, to, counter, ..Arc::default() });
            let own = &mut graph.blocks[from].arcs;
            *own = if own.end == 0 { at } else { own.start }..at + 1;
        }
        graph
    }
}
