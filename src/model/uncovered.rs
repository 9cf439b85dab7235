//! The very characters that never ran.

use std::ops::Range;

use super::place::innermost;
use super::{FileCoverage, Span};

/// The stretches of a file's text that never ran. Computed once for a file, and queried for each line.
pub struct UncoveredText<'a> {
    data: &'a FileCoverage,
    /// In source order; no two touch.
    spans: Vec<Span>,
}

impl FileCoverage {
    /// The innermost region decides. A macro's name counts as run if anything in that use of it ran.
    pub fn uncovered_text(&self) -> UncoveredText<'_> {
        let alike = self.regions.chunk_by(|a, b| a.place.span == b.place.span);
        let ran = alike.map(|alike| (alike[0].place.span, alike.iter().any(|region| region.count.ran())));
        let mut spans: Vec<Span> =
            innermost(ran.collect()).into_iter().filter(|(_, ran)| !ran).map(|(span, _)| span).collect();
        spans.dedup_by(|next, span| (span.end == next.start).then(|| span.end = next.end).is_some());
        UncoveredText { data: self, spans }
    }
}

impl UncoveredText<'_> {
    /// The bytes of an instrumented line that never ran, in order, as [`Span::columns_on`] gives them.
    /// They come from a report, so they may lie past the line's end or inside a character.
    pub fn on(&self, line: u32) -> impl Iterator<Item = Range<usize>> + '_ {
        let spans = if self.data.line(line).is_some() { &self.spans[..] } else { &[] };
        let from_here = &spans[spans.partition_point(|span| span.end.line < line)..];
        from_here.iter().take_while(move |span| span.start.line <= line).filter_map(move |span| span.columns_on(line))
    }
}
