//! Places in the source, which llvm-cov measures in addition to lines.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

/// A line and a column of bytes, both from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Point {
    pub line: u32,
    pub column: u32,
}

/// The text from `start` up to, but without, `end`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "[u32; 4]", into = "[u32; 4]")]
pub struct Span {
    pub start: Point,
    pub end: Point,
}

impl Span {
    pub fn holds(&self, point: Point) -> bool {
        (self.start..self.end).contains(&point)
    }

    /// The bytes of `line` that it covers, from 0. If it goes on in the next line, they end at `usize::MAX`.
    pub fn columns_on(&self, line: u32) -> Option<std::ops::Range<usize>> {
        let offset = |point: Point, otherwise| {
            if point.line == line { point.column.saturating_sub(1) as usize } else { otherwise }
        };
        let columns = offset(self.start, 0)..offset(self.end, usize::MAX);
        ((self.start.line..=self.end.line).contains(&line) && !columns.is_empty()).then_some(columns)
    }
}

impl From<[u32; 4]> for Span {
    fn from([line, column, end_line, end_column]: [u32; 4]) -> Self {
        Self { start: Point { line, column }, end: Point { line: end_line, column: end_column } }
    }
}

impl From<Span> for [u32; 4] {
    fn from(Span { start, end }: Span) -> Self {
        [start.line, start.column, end.line, end.column]
    }
}

/// What identifies a region or a condition, in every instantiation and every program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "Vec<u32>", into = "Vec<u32>")]
pub struct Place {
    /// Its text in this file. For what a macro holds, that is the macro's name where it is used.
    pub span: Span,
    /// Where it is in that macro's definition; zero outside a macro.
    pub in_definition: Point,
    /// Tells apart places that agree in all else, as in nested macros or with the same text.
    pub key: u32,
}

impl Place {
    pub fn line(&self) -> u32 {
        self.span.start.line
    }

    pub fn is_in_macro(&self) -> bool {
        self.in_definition != Point::default()
    }
}

impl TryFrom<Vec<u32>> for Place {
    type Error = &'static str;

    fn try_from(numbers: Vec<u32>) -> Result<Self, Self::Error> {
        match numbers.split_first_chunk() {
            Some((&span, [])) => Ok(Self { span: span.into(), ..Self::default() }),
            Some((&span, &[line, column, key])) => {
                Ok(Self { span: span.into(), in_definition: Point { line, column }, key })
            }
            _ => Err("a place has 4 or 7 numbers"),
        }
    }
}

impl From<Place> for Vec<u32> {
    fn from(place: Place) -> Self {
        let rest = [place.in_definition.line, place.in_definition.column, place.key];
        <[u32; 4]>::from(place.span).into_iter().chain(rest.into_iter().filter(|_| rest != [0; 3])).collect()
    }
}

/// Cuts nested spans into pieces in source order, each with the value of the innermost span around it.
/// Of equal spans, the last is the innermost.
pub fn innermost<T: Copy>(mut spans: Vec<(Span, T)>) -> Vec<(Span, T)> {
    const END: Point = Point { line: u32::MAX, column: u32::MAX };
    spans.sort_by_key(|(span, _)| (span.start, Reverse(span.end)));
    let (mut pieces, mut open, mut done) = (Vec::new(), Vec::<(Span, T)>::new(), Point::default());
    for next in spans.into_iter().map(Some).chain([None]) {
        let until = next.map_or(END, |(span, _)| span.start);
        while let Some(&(span, value)) = open.last() {
            let end = span.end.min(until);
            if done < end {
                pieces.push((Span { start: done, end }, value));
                done = end;
            }
            if span.end > until {
                break;
            }
            open.pop();
        }
        done = until;
        open.extend(next);
    }
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_innermost_span_decides_also_where_spans_overlap_or_are_empty() {
        let spans = [(1, 20, 'a'), (3, 9, 'b'), (3, 5, 'c'), (7, 12, 'd'), (15, 15, 'e'), (30, 25, 'f'), (40, 41, 'g')];
        let pieces = innermost(spans.map(|(start, end, name)| (Span::from([1, start, 1, end]), name)).to_vec());
        let at = |column| pieces.iter().find(|(span, _)| span.holds(Point { line: 1, column })).map_or('-', |p| p.1);
        assert_eq!((1..22).chain([27, 40, 41]).map(at).collect::<String>(), "aaccbbdddddaaaaaaaa---g-");
    }
}
