//! A source file, ready to be listed.

use std::ops::Range;

use crate::index::File;
use crate::model::Branch;
use crate::site::colour::{Coloured, Mark};

pub fn coloured(file: &File, text: String) -> Coloured {
    Coloured::new(file.file_name(), text, &marks(file))
}

/// The highlights within lines that ran. A line that never ran is coloured as a whole, and needs none.
fn marks(file: &File) -> Vec<(u32, Range<usize>, Mark)> {
    let data = &file.data;
    let mut marks = Vec::new();
    if !data.regions.is_empty() {
        let uncovered = data.uncovered_text();
        let ran = data.lines.iter().filter(|line| line.count.ran());
        marks.extend(
            ran.flat_map(|line| uncovered.on(line.number).map(|columns| (line.number, columns, Mark::Uncovered))),
        );
    }
    let span = |branch: &Branch| Some(branch.side()?.place.span);
    let placed = if data.branches.iter().any(|branch| branch.side().is_some()) { &data.branches[..] } else { &[] };
    for sides in placed.chunk_by(|a, b| span(a) == span(b)).filter(|sides| sides.iter().any(|side| side.taken.ran())) {
        let mark = if sides.iter().all(|side| side.taken.ran()) { Mark::BothWays } else { Mark::OneWay };
        marks.extend(span(&sides[0]).and_then(|span| Some((span.start.line, span.columns_on(span.start.line)?, mark))));
    }
    // Marks do not nest, and the ones that show a gap matter more than one around them.
    marks.sort_by_key(|(line, columns, _)| (*line, columns.start, std::cmp::Reverse(columns.end)));
    let starts: Vec<_> = marks.iter().map(|(line, columns, _)| (*line, columns.start)).skip(1).collect();
    for ((line, columns, _), (next_line, next)) in
        marks.iter_mut().zip(starts).filter(|((.., mark), _)| *mark != Mark::Uncovered)
    {
        columns.end = if *line == next_line { columns.end.min(next) } else { columns.end };
    }
    marks
}
