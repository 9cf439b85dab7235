//! Line counts, by llvm-cov's rule: a line takes the highest count that starts on it or runs into it.

use std::collections::BTreeMap;

use super::body::{Body, is_code};
use super::document::{Fields, Function, region, segment};
use super::known::Known;
use crate::formats::{Reading, Unreadable};
use crate::model::{Count, FileCoverage, Line, innermost};

/// Segments say where a count starts to apply, with all instantiations added up.
pub fn of_file(segments: &[Fields], report_bytes: usize, reading: &mut Reading<'_>) -> Result<Vec<Line>, Unreadable> {
    let flag = |segment: &Fields, index| segment.small(index) != 0;
    let mut lines = Vec::new();
    let mut running: Option<(u32, Count)> = None;
    for on_line in segments.chunk_by(|a, b| a.number(0).0 == b.number(0).0) {
        let (first, last) = (&on_line[0], &on_line[on_line.len() - 1]);
        let Some(number) = reading.line_number(first.number(0).0, None) else { continue };
        if let Some((since, count)) = running {
            reading.imply(number.saturating_sub(since) as usize, report_bytes)?;
            lines.extend((since..number).skip(1).map(|between| Line::new(between, count)));
        }
        let entries = on_line.iter().filter(|s| flag(s, segment::HAS_COUNT) && flag(s, segment::STARTS_REGION));
        let starts_code = entries.clone().next().is_some();
        let starts_skipped = !flag(first, segment::HAS_COUNT) && flag(first, segment::STARTS_REGION);
        if starts_code || running.is_some() && !starts_skipped {
            let counts = entries.filter(|s| !flag(s, segment::IS_GAP)).map(|s| s.number(segment::COUNT).count(reading));
            lines.push(Line::new(number, counts.chain(running.map(|(_, count)| count)).max().unwrap_or_default()));
        }
        running = flag(last, segment::HAS_COUNT).then(|| (number, last.number(segment::COUNT).count(reading)));
    }
    Ok(lines)
}

/// The lines that only placeholders have. Those take in all of a function's text, even comments.
pub fn mark_presumed(data: &mut FileCoverage, functions: &[&Function], bodies: &[Body<'_>], known: &Known) {
    let extents = functions
        .iter()
        .zip(bodies)
        .filter_map(|(function, body)| Some((known.is_placeholder(function), body.extent?)));
    let (placeholders, code): (Vec<_>, Vec<_>) = extents.partition(|(is_placeholder, _)| *is_placeholder);
    for (is_placeholder, extent) in placeholders.iter().chain(code.iter().take_while(|_| !placeholders.is_empty())) {
        for line in data.lines_in_mut(&(extent.start.line..=extent.end.line)) {
            line.is_presumed = *is_placeholder && !line.count.ran();
        }
    }
}

/// One instantiation has no segments, so its lines come from its regions.
pub fn of_body(
    body: &Body<'_>,
    report_bytes: usize,
    reading: &mut Reading<'_>,
) -> Result<Vec<(u32, Count)>, Unreadable> {
    let is_skipped = |region: &Fields| region.small(region::KIND) == region::SKIPPED;
    // The regions themselves have been warned about.
    let count = |region: &Fields| Count(region.number(region::COUNT).0.clamp(0, u64::MAX.into()) as u64);
    let spans = body.own_regions().map(|region| (region.span(), (!is_skipped(region)).then(|| count(region))));
    let pieces = innermost(spans.collect());
    let mut lines = BTreeMap::new();
    for (at, &(span, running)) in pieces.iter().enumerate() {
        let Some(running) = running else { continue };
        reading.imply((span.end.line - span.start.line) as usize, report_bytes)?;
        let next_is_skipped = pieces.get(at + 1).is_some_and(|(next, count)| next.start == span.end && count.is_none());
        let entered = (span.start.line..=span.end.line).skip(1);
        lines.extend(entered.filter(|line| !next_is_skipped || *line < span.end.line).map(|line| (line, running)));
    }
    // An empty line is skipped by a region of no width, which makes no piece.
    let skipped = body.own_regions().filter(|region| is_skipped(region)).map(|region| region.span().start);
    skipped.filter(|start| start.column == 1).for_each(|start| _ = lines.remove(&start.line));
    for region in body.own_regions().filter(|region| is_code(region)) {
        let most = lines.entry(region.span().start.line).or_default();
        *most = count(region).max(*most);
    }
    Ok(lines.into_iter().collect())
}
