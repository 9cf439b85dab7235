//! LCOV tracefiles, 1.x and 2.x.
//!
//! A tracefile is read as a stream, in pieces that parse in parallel, so its size does not set the
//! memory needed.

mod digits;
mod pieces;
mod records;

use std::io::Read;

use rayon::iter::{ParallelBridge, ParallelIterator};

use super::{Format, Reading, Unreadable};
use pieces::Pieces;

/// Starts a comment that adds to the record before it. The LCOV export keeps in these what only some
/// versions of lcov could read, so that every version reads the same totals.
pub const ANNOTATION: &str = "#covsite:";

pub fn read(input: impl Read + Send, reading: &mut Reading<'_>) -> Result<(), Unreadable> {
    reading.format = Some(Format::Lcov);
    let mut pieces = Pieces::new(input);
    let Some(first) = pieces.next() else { return pieces.outcome() };
    if first.last {
        records::parse(&first, reading);
        return pieces.outcome();
    }
    let whole = &*reading;
    let parts = std::iter::once(first).chain(&mut pieces).par_bridge().map(|piece| {
        let mut part = whole.part();
        records::parse(&piece, &mut part);
        part.findings
    });
    let findings = parts.reduce(Default::default, |mut all, part| {
        all.join(part);
        all
    });
    reading.findings.join(findings);
    pieces.outcome()
}
