//! MC/DC: the conditions of each decision, and the test vectors that a profile's bitmap stands for.

use super::counts::{BitmapLayout, Counters};
use super::decision_graph::{Graph, Path, Step};
use crate::formats::regions::{self, Body, DecisionCondition, OWN_FILE};
use crate::model::{Span, TestVector, independent_conditions};
use crate::support::limits;

/// A region of a mapping that matters for MC/DC: a decision, one of its conditions, or a macro expansion.
#[derive(Clone, Copy)]
pub enum Mark {
    Decision {
        bitmap_index: u32,
        conditions: usize,
    },
    /// `branch` is its index among the function's branches, if it has one.
    Condition {
        step: Step,
        branch: Option<usize>,
    },
    Expansion(u32),
}

pub struct Decision {
    span: Span,
    is_in_macro: bool,
    bitmap_index: u32,
    /// In the order of llvm-cov's numbers, each with its branch.
    conditions: Vec<(Step, Option<usize>)>,
}

/// Gives each decision its conditions, by reading `marks` in the order of the text with its macros expanded.
///
/// `marks` are sorted by file. A decision that lacks a condition, as one from a system header's macro can, is left out.
pub fn assemble(marks: &[(u32, Span, Mark)], files: u32) -> Vec<Decision> {
    if !marks.iter().any(|(_, _, mark)| matches!(mark, Mark::Decision { .. })) {
        return Vec::new();
    }
    let mut unread: Vec<_> = (0..files).map(|_| 0..0).collect();
    for (at, (file, ..)) in marks.iter().enumerate() {
        let range = &mut unread[*file as usize];
        *range = if range.end == 0 { at } else { range.start }..at + 1;
    }
    // The decisions that still lack conditions, innermost last, with the marks of those that they have.
    let mut open: Vec<(usize, Vec<usize>)> = Vec::new();
    let mut decisions = Vec::new();
    let mut nested_files: Vec<usize> = (0..files as usize).rev().collect();
    while let Some(&file) = nested_files.last() {
        let Some(at) = unread[file].next() else {
            nested_files.pop();
            while open.pop_if(|(decision, _)| marks[*decision].0 as usize == file).is_some() {}
            continue;
        };
        let has_ended = |decision: usize| marks[decision].0 == marks[at].0 && marks[decision].1.end < marks[at].1.start;
        while open.pop_if(|(decision, _)| has_ended(*decision)).is_some() {}
        match (marks[at].2, open.last_mut()) {
            (Mark::Expansion(inner), _) => nested_files.push(inner as usize),
            (Mark::Decision { .. }, _) => open.push((at, Vec::new())),
            (Mark::Condition { .. }, Some((_, conditions))) => conditions.push(at),
            (Mark::Condition { .. }, None) => {}
        }
        let is_whole = |(decision, found): &mut (usize, Vec<usize>)| matches!(marks[*decision].2, Mark::Decision { conditions, .. } if conditions == found.len());
        if let Some((decision, found)) = open.pop_if(is_whole) {
            decisions.extend(Decision::new(marks, decision, found));
        }
    }
    decisions
}

impl Decision {
    fn new(marks: &[(u32, Span, Mark)], decision: usize, mut found: Vec<usize>) -> Option<Self> {
        let (file, span, Mark::Decision { bitmap_index, .. }) = marks[decision] else { return None };
        found.sort_unstable();
        let condition = |at: usize| match marks[at].2 {
            Mark::Condition { step, branch } => Some((step, branch)),
            _ => None,
        };
        let mut conditions: Vec<_> = found.into_iter().filter_map(condition).collect();
        // llvm-cov numbers the first condition first, and the rest file by file.
        conditions.sort_by_key(|(step, _)| step.id != 0);
        let decision = Self { span, is_in_macro: file != OWN_FILE, bitmap_index, conditions };
        Graph::new(&decision.conditions).map(|_| decision)
    }

    /// The decision's MC/DC results for these `counters`. `None` if it has more test vectors than the limit.
    pub fn evaluate(&self, body: &Body<'_>, counters: Option<&Counters>) -> Option<regions::Decision> {
        let paths = match counters.filter(|_| !self.is_in_macro) {
            Some(counters) => self.paths(&counters.bitmap, counters.bitmap_layout)?,
            None => Vec::new(),
        };
        let shown =
            independent_conditions(paths.iter().map(|(values, result)| (&values[..], *result)), self.conditions.len());
        let condition = |(step, branch): &(Step, Option<usize>)| {
            let jump = branch.map(|branch| &body.jumps[branch]).filter(|_| !self.is_in_macro);
            DecisionCondition {
                varies: jump.is_some_and(|jump| jump.constant_side.is_none() || shown[step.id]),
                shown: shown[step.id],
                place: jump.map(|jump| jump.place),
            }
        };
        let vector = |(values, result): &Path| TestVector {
            decision: self.span,
            values: self.conditions.iter().map(|(step, _)| values[step.id]).collect(),
            result: *result,
        };
        Some(regions::Decision {
            span: self.span,
            conditions: self.conditions.iter().map(condition).collect(),
            vectors: paths.iter().map(vector).collect(),
        })
    }

    fn paths(&self, bitmap: &[u8], layout: BitmapLayout) -> Option<Vec<Path>> {
        let graph = Graph::new(&self.conditions)?;
        let (start, length) = match layout {
            BitmapLayout::ByValues => (8 * u64::from(self.bitmap_index), 1 << self.conditions.len().min(32)),
            BitmapLayout::ByPaths => (u64::from(self.bitmap_index).saturating_sub(graph.paths), graph.paths),
        };
        let bits = start..(start + length).min(8 * bitmap.len() as u64);
        let taken = bits.filter(|bit| bitmap[(bit / 8) as usize] >> (bit % 8) & 1 == 1).map(|bit| bit - start);
        let most = limits::TEST_VECTOR_VALUES / self.conditions.len();
        let taken: Vec<u64> = taken.take(most + 1).collect();
        let path = |&index: &u64| match layout {
            BitmapLayout::ByValues => graph.path_with_values(index),
            BitmapLayout::ByPaths => graph.path_with_number(index),
        };
        (taken.len() <= most).then(|| taken.iter().filter_map(path).collect())
    }
}
