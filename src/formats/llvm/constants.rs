//! Finds the sides of branches that cannot be taken, such as the true side of `while (0)`.
//!
//! From version 20, llvm-cov lists such a side with a count of 0, like any that was missed. A program's own mapping
//! tells them apart. Without that, `guess` has to.

use foldhash::HashSet;

use super::body::Body;
use super::document::Function;
use super::known::{ConstantSide, name_hashes};
use crate::formats::Reading;

pub const LEFT_OUT: &str = "of branches that a constant condition rules out, as in llvm-cov's own total";

pub fn mark_known(function: &Function, body: &mut Body<'_>, known: &HashSet<ConstantSide>, reading: &mut Reading<'_>) {
    if body.jumps.is_empty() || known.is_empty() {
        return;
    }
    let names = name_hashes(function);
    for jump in &mut body.jumps {
        let is_known = |side: usize, function| {
            known.contains(&ConstantSide { function, file: jump.file, span: jump.span, is_false: side == 1 })
        };
        jump.constant_side =
            (0..2).find(|&side| !jump.counts[side].ran() && names.iter().any(|name| is_known(side, *name)));
    }
    reading.leave_uncounted(LEFT_OUT, body.jumps.iter().filter(|jump| jump.constant_side.is_some()).count());
}
