//! Which region decides the count at each point of a source file, as in llvm-cov's view of a whole file.
//!
//! That follows from the spans alone. So it is worked out once, and each run only fills in the counts.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;

use crate::formats::regions::{Kind, Region, Segment, lines_of_file};
use crate::model::{Count, Line, Point, Span};

pub struct Layout {
    /// The index of each distinct span, and the kind of the regions whose counts add up there.
    slots: HashMap<Span, (usize, Kind)>,
    /// The file's segments, each with the slot that gives it its count, if it has one.
    segments: Vec<(Segment, Option<usize>)>,
}

/// The region's kind without an expansion's file number, so that all expansions compare equal.
fn plain_kind(region: &Region) -> Kind {
    if let Kind::Expansion(_) = region.kind { Kind::Expansion(0) } else { region.kind }
}

impl Layout {
    /// `regions` are all the regions in the file, both of its functions and of the macros that it defines.
    pub fn new<'a>(regions: impl Iterator<Item = &'a Region>) -> Self {
        // A macro that is nothing but another macro has two regions with one span, and only one of them may count.
        let mut kinds: HashMap<Span, Kind> = HashMap::default();
        for region in regions {
            let kind = kinds.entry(region.span).or_insert(Kind::Gap);
            *kind = plain_kind(region).min(*kind);
        }
        let mut spans: Vec<(Span, Kind)> = kinds.into_iter().collect();
        spans.sort_unstable_by_key(|(span, _)| (span.start, Reverse(span.end)));
        let slots = spans.iter().enumerate().map(|(slot, &(span, kind))| (span, (slot, kind))).collect();
        Self { slots, segments: Sweep::segments(&spans) }
    }

    /// The file's lines, given the regions in it that ran.
    pub fn lines<'a>(&self, counted: impl Iterator<Item = (&'a Region, Count)>) -> Vec<Line> {
        let mut sums = vec![Count(0); self.slots.len()];
        for (region, count) in counted.filter(|(_, count)| count.ran()) {
            if let Some((slot, _)) = self.slots.get(&region.span).filter(|(_, kind)| *kind == plain_kind(region)) {
                sums[*slot] += count;
            }
        }
        let with_count =
            |&(segment, slot): &(Segment, Option<usize>)| Segment { count: slot.map(|slot| sums[slot]), ..segment };
        lines_of_file(&self.segments.iter().map(with_count).collect::<Vec<_>>())
    }
}

/// Goes through the sorted spans, and starts a segment wherever one of them starts or ends.
struct Sweep<'a> {
    spans: &'a [(Span, Kind)],
    /// The slots that have started, in that order. A slot that has ended is only removed once it is on top.
    open: Vec<usize>,
    /// The slots that have not ended, by their ends.
    ends: BinaryHeap<Reverse<(Point, usize)>>,
    segments: Vec<(Segment, Option<usize>)>,
}

impl<'a> Sweep<'a> {
    fn segments(spans: &'a [(Span, Kind)]) -> Vec<(Segment, Option<usize>)> {
        let mut sweep = Self { spans, open: Vec::new(), ends: BinaryHeap::new(), segments: Vec::new() };
        for (slot, &(span, kind)) in spans.iter().enumerate() {
            sweep.close_until(Some(span.start));
            let next_start = spans.get(slot + 1).map(|(next, _)| next.start);
            if span.start < span.end {
                // Of the spans that start together, the innermost is the last.
                if next_start != Some(span.start) {
                    sweep.start(span.start, Some(slot), kind != Kind::Gap);
                }
                sweep.open.push(slot);
                sweep.ends.push(Reverse((span.end, slot)));
                continue;
            }
            // A span of no width, such as an empty line, changes no count after it.
            let around = sweep.open.last().copied();
            let is_skipped = kind == Kind::Skipped || next_start.is_none();
            sweep.start(span.start, Some(around.unwrap_or(slot)).filter(|_| !is_skipped), kind != Kind::Gap);
            if is_skipped && around.is_some() {
                sweep.start(span.start, around, false);
            }
        }
        sweep.close_until(None);
        sweep.segments
    }

    /// Ends the spans that end by `next_start`, or all of them.
    fn close_until(&mut self, next_start: Option<Point>) {
        let has_ended = |end: Point| next_start.is_none_or(|start| end <= start);
        let mut last_end = None;
        while let Some(&Reverse((end, slot))) = self.ends.peek().filter(|Reverse((end, _))| has_ended(*end)) {
            self.ends.pop();
            // From one end to the next, the innermost of the spans that have the later end applies.
            if self.ends.peek().is_none_or(|Reverse((next_end, _))| *next_end != end)
                && let Some(earlier) = last_end.replace(end)
            {
                self.start(earlier, Some(slot), false);
            }
        }
        while self.open.pop_if(|slot| has_ended(self.spans[*slot].0.end)).is_some() {}
        if let Some(end) = last_end.filter(|&end| Some(end) != next_start) {
            self.start(end, self.open.last().copied(), false);
        }
    }

    fn start(&mut self, point: Point, slot: Option<usize>, starts_region: bool) {
        let kind = slot.map(|slot| self.spans[slot].1);
        let segment = Segment { line: point.line, count: None, starts_region, is_gap: kind == Some(Kind::Gap) };
        self.segments.push((segment, slot.filter(|_| kind != Some(Kind::Skipped))));
    }
}
