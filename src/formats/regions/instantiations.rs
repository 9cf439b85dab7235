//! Corrects the lines that llvm-cov's view of a file gets wrong where a function's instantiations have unlike regions.
//!
//! That view adds up the regions that have the same span, and the innermost one decides a line. So a region that only
//! one instantiation has hides what the others did there: the dead code after a `return` in `if constexpr`, or an arm
//! of `#ifdef` that one program skips and another compiles.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::lines::lines_of_body;
use super::{Body, Kind, OWN_FILE, Region, extent};
use crate::model::{Count, Line, Point, Span, innermost};

/// The functions of one file whose instantiations differ. Each is identified by its end, which they all share.
#[derive(Default)]
pub struct UnlikeInstantiations {
    ends: HashSet<Point>,
    /// The file's text in order, each piece with the innermost thing that it belongs to.
    owners: Vec<(Span, Owner)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Function {
        end: Point,
    },
    /// An arm that only the instantiations with this region have compiled.
    Arm {
        end: Point,
        region: Span,
    },
    Macro,
}

impl UnlikeInstantiations {
    /// `functions` has the regions of each function defined in the file, and `macros` the spans of the macros in it.
    pub fn find<'a>(functions: impl Iterator<Item = &'a [Region]>, macros: impl Iterator<Item = Span>) -> Self {
        let mut by_end: HashMap<Point, Vec<&[Region]>> = HashMap::default();
        let mut owners = Vec::new();
        for regions in functions {
            let Some(extent) = extent(regions) else { continue };
            by_end.entry(extent.end).or_default().push(regions);
            owners.push((extent, Owner::Function { end: extent.end }));
        }
        by_end.retain(|_, all| all.iter().any(|other| !own_spans(other).eq(own_spans(all[0]))));
        if by_end.is_empty() {
            return Self::default();
        }
        for (&end, all) in &by_end {
            owners.extend(unmarked_arms(all).into_iter().map(|(text, region)| (text, Owner::Arm { end, region })));
        }
        owners.extend(macros.map(|span| (span, Owner::Macro)));
        Self { ends: by_end.into_keys().collect(), owners: innermost(owners) }
    }

    /// Makes the sorted `lines` agree with the instantiations' own: a line is code if one has it, and ran if one ran it.
    pub(super) fn correct_lines<'a>(&self, bodies: impl Iterator<Item = &'a Body<'a>>, lines: &mut Vec<Line>) {
        // Each line's sum, and whether it is in an arm.
        let mut sums: BTreeMap<u32, (Count, bool)> = BTreeMap::new();
        for body in bodies {
            let Some(own_end) = body.extent.map(|extent| extent.end).filter(|end| self.ends.contains(end)) else {
                continue;
            };
            let spans: HashSet<Span> = own_spans(body.regions).map(|(span, _)| span).collect();
            for (line, count) in lines_of_body(body) {
                let (count, is_in_arm) = match self.owner(line) {
                    Some(Owner::Function { end }) if end == own_end => (count, false),
                    Some(Owner::Arm { end, region }) if end == own_end => {
                        (if spans.contains(&region) { count } else { Count(0) }, true)
                    }
                    // A function's regions also cover the lambdas inside it, but its counts say nothing about those.
                    _ => continue,
                };
                sums.entry(line).or_insert((Count(0), is_in_arm)).0 += count;
            }
        }
        if sums.is_empty() {
            return;
        }
        for line in lines.iter_mut() {
            // Where llvm-cov is right about whether a line ran, its count stays.
            if let Some((sum, is_in_arm)) = sums.remove(&line.number)
                && (!line.count.ran() || is_in_arm && !sum.ran())
            {
                line.count = sum;
            }
        }
        lines.extend(sums.into_iter().map(|(number, (sum, _))| Line::new(number, sum)));
        lines.sort_by_key(|line| line.number);
    }

    fn owner(&self, line: u32) -> Option<Owner> {
        let start = Point { line, column: 1 };
        let (piece, owner) = self.owners.get(self.owners.partition_point(|(piece, _)| piece.end <= start))?;
        piece.holds(start).then_some(*owner)
    }
}

/// The regions in the function's own text. Which macro an expansion leads to makes no difference.
fn own_spans(regions: &[Region]) -> impl Iterator<Item = (Span, Kind)> {
    let own = regions.iter().filter(|region| region.file == OWN_FILE);
    own.map(|region| (region.span, if region.is_code() { Kind::Code } else { region.kind }))
}

/// The arms of `if constexpr` that some instantiation discarded without saying so, as clang does before version 18.
/// Each is its text, and a region that only the other instantiations have.
///
/// Such an instantiation seems to run through the arm. It shows by a first arm that is cut down to its first token,
/// where another instantiation has the whole of it.
fn unmarked_arms(instantiations: &[&[Region]]) -> Vec<(Span, Span)> {
    let mut holders: HashMap<(Span, Kind), HashSet<usize>> = HashMap::default();
    for (index, regions) in instantiations.iter().enumerate() {
        own_spans(regions).for_each(|region| _ = holders.entry(region).or_default().insert(index));
    }
    holders.retain(|_, holders| holders.len() < instantiations.len());
    if holders.keys().any(|(_, kind)| *kind == Kind::Skipped) {
        return Vec::new();
    }
    let mut code: Vec<Span> = holders.keys().filter(|(_, kind)| *kind == Kind::Code).map(|(span, _)| *span).collect();
    code.sort_unstable();
    let (mut arms, mut with_cut_arm) = (Vec::new(), HashSet::<usize>::default());
    // Maps the end of each cut-down arm to the last line of the whole arm.
    let mut last_lines: HashMap<Point, u32> = HashMap::default();
    for same_start in code.chunk_by(|a, b| a.start == b.start) {
        if let [cut, .., whole] = *same_start {
            with_cut_arm.extend(&holders[&(cut, Kind::Code)]);
            last_lines.insert(cut.end, whole.end.line);
            arms.push((whole, whole));
        }
    }
    // An instantiation that discarded a first arm has the `else` arm, which the other instantiations discarded.
    for (&(region, kind), _) in holders.iter().filter(|(_, holders)| !holders.is_disjoint(&with_cut_arm)) {
        // The gap before an `else` arm reaches back over the first one.
        let first_arms_end = last_lines.get(&region.start).filter(|_| kind == Kind::Gap);
        let start = first_arms_end.map_or(region.start, |line| Point { line: line.saturating_add(1), column: 1 });
        arms.extend((start < region.end).then_some((Span { start, end: region.end }, region)));
    }
    arms.sort_unstable();
    arms
}
