//! Line counts, by llvm-cov's rule: a line takes the highest count that starts on it or runs into it.

use super::{Body, Kind};
use crate::model::{Count, Line, innermost};

/// A point of a file from which a count applies, up to the next segment.
#[derive(Clone, Copy)]
pub struct Segment {
    pub line: u32,
    /// `None` for text that is skipped, or outside any function.
    pub count: Option<Count>,
    /// False where an inner region ends, and the count around it applies again.
    pub starts_region: bool,
    pub is_gap: bool,
}

/// The lines of a file, from the segments of all its functions together.
pub fn lines_of_file(segments: &[Segment]) -> Vec<Line> {
    let mut lines = Vec::new();
    // The line of the last segment so far, and its count.
    let mut running: Option<(u32, Count)> = None;
    for on_line in segments.chunk_by(|a, b| a.line == b.line) {
        let (first, last) = (on_line[0], on_line[on_line.len() - 1]);
        if let Some((since, count)) = running {
            lines.extend((since..first.line).skip(1).map(|between| Line::new(between, count)));
        }
        let entries = on_line.iter().filter(|segment| segment.count.is_some() && segment.starts_region);
        let starts_code = entries.clone().next().is_some();
        let starts_skipped = first.count.is_none() && first.starts_region;
        if starts_code || running.is_some() && !starts_skipped {
            let counts = entries.filter(|segment| !segment.is_gap).filter_map(|segment| segment.count);
            let highest = counts.chain(running.map(|(_, count)| count)).max();
            lines.push(Line::new(first.line, highest.unwrap_or_default()));
        }
        running = last.count.map(|count| (last.line, count));
    }
    lines
}

/// The lines of one instantiation, in order. It has no segments, so they come from its regions.
pub fn lines_of_body(body: &Body<'_>) -> Vec<(u32, Count)> {
    let spans =
        body.own_regions().map(|(region, count)| (region.span, (region.kind != Kind::Skipped).then_some(count)));
    let pieces = innermost(spans.collect());
    let mut lines = Vec::new();
    for (at, &(span, running)) in pieces.iter().enumerate() {
        let Some(running) = running else { continue };
        let next_is_skipped = pieces.get(at + 1).is_some_and(|(next, count)| next.start == span.end && count.is_none());
        let entered = (span.start.line..=span.end.line).skip(1);
        lines.extend(entered.filter(|line| !next_is_skipped || *line < span.end.line).map(|line| (line, running)));
    }
    // An empty line is skipped by a region of no width, which makes no piece.
    let skipped = body.own_regions().map(|(region, _)| region).filter(|region| region.kind == Kind::Skipped);
    let mut empty: Vec<u32> =
        skipped.map(|region| region.span.start).filter(|start| start.column == 1).map(|start| start.line).collect();
    empty.sort_unstable();
    lines.retain(|(line, _)| empty.binary_search(line).is_err());

    let code = body.own_regions().filter(|(region, _)| region.is_code());
    lines.extend(code.map(|(region, count)| (region.span.start.line, count)));
    lines.sort_by_key(|&(line, count)| (line, std::cmp::Reverse(count)));
    lines.dedup_by_key(|(line, _)| *line);
    lines
}
