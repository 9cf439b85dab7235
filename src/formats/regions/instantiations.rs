//! Restores the lines that llvm-cov's view of a file loses where the instantiations of a function have unlike regions.
//!
//! That view adds up the regions that have the same span, and the innermost one decides a line. So a region that only
//! one instantiation has hides what the others did there: the dead code after a `return` in `if constexpr`, or an arm
//! of `#ifdef` that one program skips and another compiles.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::lines::lines_of_body;
use super::{Body, Kind, OWN_FILE, Region, extent};
use crate::model::{Count, Line, Point, Span, innermost};

/// The functions of one file whose instantiations differ. Each goes by its end, which all its instantiations share.
#[derive(Default)]
pub struct UnlikeInstantiations {
    ends: HashSet<Point>,
    /// The file's text in order, each piece with the innermost function that it belongs to, if that is certain.
    owners: Vec<(Span, Option<Point>)>,
}

impl UnlikeInstantiations {
    /// `functions` are the regions of those that are defined in the file, and `macros` the regions of macros in it.
    pub fn find<'a>(functions: impl Iterator<Item = &'a [Region]>, macros: impl Iterator<Item = Span>) -> Self {
        let mut by_end: HashMap<Point, Vec<&[Region]>> = HashMap::default();
        let mut owners = Vec::new();
        for regions in functions {
            let Some(extent) = extent(regions) else { continue };
            by_end.entry(extent.end).or_default().push(regions);
            owners.push((extent, Some(extent.end)));
        }
        by_end.retain(|_, all| all.iter().any(|other| !own_spans(other).eq(own_spans(all[0]))));
        if by_end.is_empty() {
            return Self::default();
        }
        let uncertain = by_end.values().flat_map(|all| unmarked_arms(all));
        owners.extend(uncertain.chain(macros).map(|span| (span, None)));
        Self { ends: by_end.into_keys().collect(), owners: innermost(owners) }
    }

    /// Gives the sorted `lines` those that an instantiation has, and a count where one of them ran.
    pub(super) fn restore_lines<'a>(&self, bodies: impl Iterator<Item = &'a Body<'a>>, lines: &mut Vec<Line>) {
        let mut sums: BTreeMap<u32, Count> = BTreeMap::new();
        for body in bodies {
            let Some(extent) = body.extent.filter(|extent| self.ends.contains(&extent.end)) else { continue };
            let own = lines_of_body(body).into_iter().filter(|(line, _)| self.owner(*line) == Some(extent.end));
            own.for_each(|(line, count)| *sums.entry(line).or_default() += count);
        }
        if sums.is_empty() {
            return;
        }
        for line in lines.iter_mut() {
            if let Some(sum) = sums.remove(&line.number).filter(|_| !line.count.ran()) {
                line.count = sum;
            }
        }
        lines.extend(sums.into_iter().map(|(number, sum)| Line::new(number, sum)));
        lines.sort_by_key(|line| line.number);
    }

    /// A function's regions also cover the lambdas inside it, but its counts say nothing about their lines.
    fn owner(&self, line: u32) -> Option<Point> {
        let start = Point { line, column: 1 };
        let (piece, owner) = self.owners.get(self.owners.partition_point(|(piece, _)| piece.end <= start))?;
        owner.filter(|_| piece.holds(start))
    }
}

/// The spans in the function's own text, each with whether it is skipped.
fn own_spans(regions: &[Region]) -> impl Iterator<Item = (Span, bool)> {
    regions.iter().filter(|region| region.file == OWN_FILE).map(|region| (region.span, region.kind == Kind::Skipped))
}

/// The arms of `if constexpr` that some instantiation discarded without saying so, as clang does before version 18.
///
/// Such an instantiation seems to run through the arm. It shows by a first arm that is cut down to its first token,
/// where another instantiation has the whole of it.
fn unmarked_arms(instantiations: &[&[Region]]) -> Vec<Span> {
    let mut holders: HashMap<(Span, bool), HashSet<usize>> = HashMap::default();
    for (index, regions) in instantiations.iter().enumerate() {
        own_spans(regions).for_each(|span| _ = holders.entry(span).or_default().insert(index));
    }
    holders.retain(|_, holders| holders.len() < instantiations.len());
    if holders.keys().any(|(_, is_skipped)| *is_skipped) {
        return Vec::new();
    }
    let mut unshared: Vec<(Span, HashSet<usize>)> = holders.into_iter().map(|((span, _), all)| (span, all)).collect();
    unshared.sort_by_key(|(span, _)| *span);
    let (mut arms, mut with_cut_arm) = (Vec::new(), HashSet::<usize>::default());
    for same_start in unshared.chunk_by(|a, b| a.0.start == b.0.start).filter(|spans| spans.len() > 1) {
        with_cut_arm.extend(&same_start[0].1);
        arms.extend(same_start.iter().map(|(span, _)| *span));
    }
    // Those that discarded a first arm have the `else` arms, which the others discarded.
    let else_arms = unshared.iter().filter(|(_, holders)| !holders.is_disjoint(&with_cut_arm));
    arms.extend(else_arms.map(|(span, _)| *span));
    arms
}
