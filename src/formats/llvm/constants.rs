//! Finds the sides of branches that cannot be taken, such as the true side of `while (0)`.
//!
//! From version 20, llvm-cov lists such a side with a count of 0, like any that was missed. A program's own mapping
//! tells them apart. The JSON alone only tells how many a file has, because its summary leaves them out.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use md5::{Digest, Md5};

use super::body::{Body, Jump};
use super::document::{Function, Summary, branch, region};
use super::macros::OWN_FILE;
use crate::formats::Reading;
use crate::model::{Place, Point, Span};

/// A side whose counter is always zero, as a program's mapping gives it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ConstantSide {
    /// The start of the MD5 hash of the function's name.
    pub function: u64,
    pub file: u32,
    pub span: Span,
    pub is_false: bool,
}

const LEFT_OUT: &str = "of branches that a constant condition rules out, as in llvm-cov's own total";
const INFERRED: &str =
    "of branches that look constant: llvm-cov's JSON says only how many are, and the build folder which";

pub fn mark_known(function: &Function, body: &mut Body<'_>, known: &HashSet<ConstantSide>, reading: &mut Reading<'_>) {
    if body.jumps.is_empty() || known.is_empty() {
        return;
    }
    // llvm-cov takes the file's name off the front of a static function's, where it is spelled the same.
    let prefixed = format!("{}:{}", function.filenames.first().map_or("", String::as_str), function.name);
    let names = [&function.name, &prefixed].map(|name| Md5::digest(name).first_chunk().copied().unwrap_or_default());
    for jump in &mut body.jumps {
        let is_known = |side: usize, name| {
            let (function, file, span) = (u64::from_le_bytes(name), jump.file, jump.span);
            known.contains(&ConstantSide { function, file, span, is_false: side == 1 })
        };
        jump.constant_side =
            (0..2).find(|&side| !jump.counts[side].ran() && names.iter().any(|name| is_known(side, *name)));
    }
    reading.leave_uncounted(LEFT_OUT, body.jumps.iter().filter(|jump| jump.constant_side.is_some()).count());
}

/// The sides in macros' definitions that some use took.
pub struct TakenInMacros<'e>(HashSet<(&'e str, Span, usize)>);

impl<'e> TakenInMacros<'e> {
    pub fn new(functions: &'e [Function]) -> Self {
        let mut taken = HashSet::default();
        for function in functions {
            for fields in function.branches.iter().filter(|fields| fields.small(branch::FILE) != OWN_FILE) {
                let Some(file) = function.filenames.get(fields.small(branch::FILE) as usize) else { continue };
                let sides = (0..2).filter(|side| fields.number(branch::TRUE + side).0 > 0);
                taken.extend(sides.map(|side| (file.as_str(), fields.span(), side)));
            }
        }
        Self(taken)
    }
}

/// What speaks for a condition's being constant, strongest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    /// One character that was never true, with no code after it: `do … while (0)`.
    LastZero,
    /// One character that is all of a macro: `#define ENABLED 1`.
    WholeMacro,
    /// As long as `true` and never false, or as long as `false` and never true.
    Keyword,
    /// Each instantiation took only one side, but both were taken. To call it constant changes no total of branches.
    ByInstantiation,
    OneCharacter,
    Nothing,
}

struct Suspect {
    sign: Sign,
    was_reached: bool,
    /// The start of its function.
    function: Point,
    place: Place,
    /// The side that is constant where the counts do not tell.
    side: usize,
}

/// Marks as many sides as the file's summary leaves out, the likeliest first.
pub fn infer(bodies: &mut [Body<'_>], stated: &Summary, taken: &TakenInMacros<'_>, reading: &mut Reading<'_>) {
    let Some(branches) = stated.branches else { return };
    let starts: Vec<Point> = bodies.iter().map(|body| body.extent.unwrap_or_default().start).collect();
    let mut functions: BTreeMap<Point, Vec<&Body<'_>>> = BTreeMap::new();
    starts.iter().zip(&*bodies).for_each(|(start, body)| functions.entry(*start).or_default().push(body));
    // The summary has the highest total among each function's instantiations.
    let listed = |counts: fn(&Jump) -> bool| -> usize {
        let of_body = |body: &&Body<'_>| body.jumps.iter().filter(|jump| counts(jump)).count();
        functions.values().filter_map(|instances| instances.iter().map(of_body).max()).sum()
    };
    let all = (2 * listed(|_| true)).saturating_sub(branches.count);
    if all == 0 {
        return;
    }
    // The MC/DC total leaves them out too, and a wrong choice must not raise that.
    let of_decisions = stated.mcdc.map_or(0, |mcdc| listed(|jump| jump.decision.is_some()).saturating_sub(mcdc.count));
    let mut chosen = HashMap::default();
    for (in_decision, wanted) in [(true, of_decisions.min(all)), (false, all.saturating_sub(of_decisions))] {
        let suspects = functions.iter().flat_map(|(start, all)| suspects(*start, all, in_decision, taken));
        let mut suspects: Vec<Suspect> = suspects.collect();
        let is_certain = suspects.len() <= wanted;
        choose(&mut suspects, wanted);
        reading.leave_uncounted(if is_certain { LEFT_OUT } else { INFERRED }, suspects.len());
        chosen.extend(suspects.into_iter().map(|suspect| ((suspect.function, suspect.place), suspect.side)));
    }
    for (start, body) in starts.into_iter().zip(bodies) {
        for jump in &mut body.jumps {
            let mut sides = chosen.get(&(start, jump.place)).into_iter().flat_map(|&side| [side, 1 - side]);
            jump.constant_side = sides.find(|&side| !jump.counts[side].ran());
        }
    }
}

fn choose(suspects: &mut Vec<Suspect>, wanted: usize) {
    suspects.sort_by_key(|suspect| (suspect.sign, !suspect.was_reached));
    let with_sign = suspects.partition_point(|suspect| suspect.sign != Sign::Nothing);
    // With nothing to go by, a choice between functions would raise the figure of the wrong one.
    let is_open =
        suspects.len() > wanted && suspects[with_sign..].windows(2).any(|two| two[0].function != two[1].function);
    suspects.truncate(if is_open { wanted.min(with_sign) } else { wanted });
}

/// The conditions of a function's largest instantiation of which no instantiation took both sides.
fn suspects(function: Point, instances: &[&Body<'_>], in_decision: bool, taken: &TakenInMacros<'_>) -> Vec<Suspect> {
    let mut seen: HashMap<Place, ([bool; 2], bool)> = HashMap::default();
    for jump in instances.iter().flat_map(|body| &body.jumps) {
        let ([was_true, was_false], varies) = seen.entry(jump.place).or_default();
        let [is_true, is_false] = jump.counts.map(|count| count.ran());
        (*was_true, *was_false, *varies) =
            (*was_true || is_true, *was_false || is_false, *varies || is_true && is_false);
    }
    let Some(body) = instances.iter().max_by_key(|body| body.jumps.len()) else { return Vec::new() };
    // Where the first region of each file starts, and the last one of each line.
    let (mut first_starts, mut last_starts) = (HashMap::default(), HashMap::default());
    for fields in body.regions {
        let (file, start) = (fields.small(region::FILE), fields.span().start);
        first_starts.entry(file).or_insert(fields.span());
        last_starts.insert((file, start.line), start);
    }
    let suspect = |jump: &Jump| {
        let (mut ran, false) = seen[&jump.place] else { return None };
        let (was_reached, is_mixed, Span { start, end }) = (ran != [false; 2], ran == [true; 2], jump.span);
        let side_left = ran.iter().position(|ran| !ran).filter(|_| was_reached);
        if let Some(file) = body.filenames.get(jump.file as usize).filter(|_| jump.file != OWN_FILE) {
            ran = [0, 1].map(|side| ran[side] || taken.0.contains(&(file.as_str(), jump.span, side)));
        }
        let width = end.column.checked_sub(start.column).filter(|_| start.line == end.line);
        let is_last = last_starts.get(&(jump.file, end.line)).is_none_or(|last| *last < end);
        let is_whole_macro = jump.file != OWN_FILE && first_starts.get(&jump.file) == Some(&jump.span);
        let (sign, side) = match (width, ran) {
            _ if is_mixed => (Sign::ByInstantiation, 0),
            (_, [true, true]) => (Sign::Nothing, 0),
            (Some(1), [false, _]) if is_last => (Sign::LastZero, 0),
            (Some(1), [was_true, _]) if is_whole_macro => (Sign::WholeMacro, usize::from(was_true)),
            (Some(1), [was_true, _]) => (Sign::OneCharacter, usize::from(was_true)),
            (Some(4), [_, false]) => (Sign::Keyword, 1),
            (Some(5), [false, _]) => (Sign::Keyword, 0),
            (_, [was_true, _]) => (Sign::Nothing, usize::from(was_true)),
        };
        Some(Suspect { sign, was_reached, function, place: jump.place, side: side_left.unwrap_or(side) })
    };
    body.jumps.iter().filter(|jump| jump.decision.is_some() == in_decision).filter_map(suspect).collect()
}
