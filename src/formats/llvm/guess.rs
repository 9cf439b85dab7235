//! Finds the sides of branches that cannot be taken, such as the true side of `while (0)`.
//!
//! From version 20, llvm-cov lists such a side with a count of 0, like any that was missed. A file's summary leaves
//! them out, which tells how many there are.

use foldhash::{HashMap, HashSet};

use super::document::Summary;
use super::function::Listed;
use super::macros::Definitions;
use crate::formats::Reading;
use crate::formats::regions::{Body, CONSTANT_SIDES, Jump, Kind, OWN_FILE, Region};
use crate::model::{Count, Place, Point, Span};

const INFERRED: &str =
    "of branches that look constant; llvm-cov's JSON only says how many are, so give the build folder to be sure";

/// The evidence that a condition is constant, strongest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    /// It has the length of `0` or `false`, was never true, and has no code after it: `do … while (0)`.
    LastZero,
    /// One character that is all of a macro: `#define ENABLED 1`.
    WholeMacro,
    /// A loop's condition that was never false, and has the length of `1` or `true`.
    EndlessLoop,
    /// Each instantiation took only one side, but both were taken. Calling it constant changes no branch total.
    ByInstantiation,
    /// It has the length of `0`, `1`, `true` or `false`, but so have many variables.
    Length,
    Nothing,
}

struct Suspect {
    sign: Sign,
    was_reached: bool,
    /// The start of its function.
    function: Point,
    place: Place,
    /// The side to mark as impossible, where the counts do not tell.
    side: usize,
}

/// Marks as many sides as the file's summary leaves out, the likeliest first.
pub fn mark_constants(
    bodies: &mut [Listed<'_>],
    stated: &Summary,
    definitions: &Definitions<'_>,
    reading: &mut Reading<'_>,
) {
    let Some(branches) = stated.branches else { return };
    let starts: Vec<Point> = bodies.iter().map(|listed| listed.body.extent.unwrap_or_default().start).collect();
    let mut functions: HashMap<Point, Vec<&Listed<'_>>> = HashMap::default();
    starts.iter().zip(&*bodies).for_each(|(start, body)| functions.entry(*start).or_default().push(body));
    // The summary has the highest total among each function's instantiations.
    let listed = |only_in_decisions: bool| -> usize {
        let of_body =
            |one: &&Listed<'_>| one.jumps().filter(|(_, record)| !only_in_decisions || record.is_some()).count();
        functions.values().filter_map(|instances| instances.iter().map(of_body).max()).sum()
    };
    let all = (2 * listed(false)).saturating_sub(branches.count);
    if all == 0 {
        return;
    }
    // The MC/DC total omits constant conditions too, so it tells how many of them lie in decisions.
    let of_decisions = stated.mcdc.map_or(0, |mcdc| listed(true).saturating_sub(mcdc.count));
    let mut chosen = HashMap::default();
    for (in_decision, wanted) in [(true, of_decisions.min(all)), (false, all.saturating_sub(of_decisions))] {
        let suspects = functions.iter().flat_map(|(start, all)| suspects(*start, all, in_decision, definitions));
        let mut suspects: Vec<Suspect> = suspects.collect();
        let is_certain = suspects.len() <= wanted;
        choose(&mut suspects, wanted);
        reading.leave_uncounted(if is_certain { CONSTANT_SIDES } else { INFERRED }, suspects.len());
        chosen.extend(suspects.into_iter().map(|suspect| ((suspect.function, suspect.place), suspect.side)));
    }
    for (start, listed) in starts.into_iter().zip(bodies) {
        for jump in &mut listed.body.jumps {
            let mut sides = chosen.get(&(start, jump.place)).into_iter().flat_map(|&side| [side, 1 - side]);
            jump.constant_side = sides.find(|&side| !jump.counts[side].ran());
        }
    }
}

/// Keeps at most `wanted` suspects. A wrong choice hides a gap, so weak signs only count if they single out exactly
/// that many, or if all are in one function, whose total is then right either way.
fn choose(suspects: &mut Vec<Suspect>, wanted: usize) {
    suspects.sort_by_key(|suspect| (suspect.sign, !suspect.was_reached));
    let strong = suspects.partition_point(|suspect| suspect.sign < Sign::Length);
    if suspects.len() > wanted && strong < wanted {
        let singles_out = suspects[wanted - 1].sign != suspects[wanted].sign;
        let in_one_function = suspects[strong..].iter().all(|suspect| suspect.function == suspects[strong].function);
        suspects.truncate(if singles_out || in_one_function { wanted } else { strong });
    }
    suspects.truncate(wanted);
}

/// The regions that ran more often than the code around them.
fn repeated(body: &Body<'_>) -> HashSet<(u32, Span)> {
    let (mut found, mut open) = (HashSet::default(), Vec::<(&Region, Count)>::new());
    for (inner, count) in body.counted_regions().filter(|(region, _)| region.kind == Kind::Code) {
        while open.pop_if(|(outer, _)| outer.file != inner.file || !outer.span.holds(inner.span.start)).is_some() {}
        if open.last().is_some_and(|(_, outer_count)| *outer_count < count) {
            found.insert((inner.file, inner.span));
        }
        open.push((inner, count));
    }
    found
}

/// The conditions that may be constant: those of the largest instantiation that no instantiation took both ways.
fn suspects(
    function: Point,
    instances: &[&Listed<'_>],
    in_decision: bool,
    definitions: &Definitions<'_>,
) -> Vec<Suspect> {
    let mut seen: HashMap<Place, ([bool; 2], bool)> = HashMap::default();
    for jump in instances.iter().flat_map(|listed| &listed.body.jumps) {
        let ([was_true, was_false], varies) = seen.entry(jump.place).or_default();
        let [is_true, is_false] = jump.counts.map(|count| count.ran());
        (*was_true, *was_false, *varies) =
            (*was_true || is_true, *was_false || is_false, *varies || is_true && is_false);
    }
    let Some(largest) = instances.iter().max_by_key(|listed| listed.body.jumps.len()) else { return Vec::new() };
    // Where the first region of each file starts, and the last one of each line.
    let (mut first_starts, mut last_starts) = (HashMap::default(), HashMap::default());
    for &Region { file, span, .. } in largest.body.regions {
        first_starts.entry(file).or_insert(span);
        last_starts.insert((file, span.start.line), span.start);
    }
    let repeated = repeated(&largest.body);
    let suspect = |jump: &Jump| {
        let (mut ran, false) = seen[&jump.place] else { return None };
        let (was_reached, is_mixed, Span { start, end }) = (ran != [false; 2], ran == [true; 2], jump.span);
        let side_left = ran.iter().position(|ran| !ran).filter(|_| was_reached);
        if let Some(file) = largest.filenames.get(jump.file as usize).filter(|_| jump.file != OWN_FILE) {
            let elsewhere = definitions.taken(file, jump.span);
            ran = [0, 1].map(|side| ran[side] || elsewhere[side]);
        }
        let width = end.column.checked_sub(start.column).filter(|_| start.line == end.line);
        let is_last = last_starts.get(&(jump.file, end.line)).is_none_or(|last| *last < end);
        let is_whole_macro = jump.file != OWN_FILE && first_starts.get(&jump.file) == Some(&jump.span);
        let (sign, side) = match (width, ran) {
            _ if is_mixed => (Sign::ByInstantiation, 0),
            (_, [true, true]) => (Sign::Nothing, 0),
            (Some(1 | 5), [false, _]) if is_last && !in_decision => (Sign::LastZero, 0),
            (Some(1), [was_true, _]) if is_whole_macro => (Sign::WholeMacro, usize::from(was_true)),
            (Some(1 | 4), [true, _]) if repeated.contains(&(jump.file, jump.span)) => (Sign::EndlessLoop, 1),
            (Some(1), [was_true, _]) => (Sign::Length, usize::from(was_true)),
            (Some(4), [_, false]) => (Sign::Length, 1),
            (Some(5), [false, _]) => (Sign::Length, 0),
            (_, [was_true, _]) => (Sign::Nothing, usize::from(was_true)),
        };
        Some(Suspect { sign, was_reached, function, place: jump.place, side: side_left.unwrap_or(side) })
    };
    largest
        .jumps()
        .filter(|(_, record)| record.is_some() == in_decision)
        .filter_map(|(jump, _)| suspect(jump))
        .collect()
}
