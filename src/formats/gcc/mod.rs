//! gcc's notes (`.gcno`) and counters (`.gcda`).
//!
//! The notes hold each function's flow graph, and the counters how often some of its arcs were taken.
//! Everything comes out as in `gcov --json-format`, whose habits are kept even where they are odd. Beside that,
//! `naming` gives the branches once more, as the source has them.

mod counters;
mod flow;
mod graph;
mod lines;
mod naming;
mod notes;
mod words;

pub use counters::Counters;
pub use naming::DecisionsOf;
pub use words::{Header, Producer};

use super::{Format, Reading, Unreadable};
use crate::model::Symbol;
use counters::Tally;
use flow::Flow;
use graph::Graph;
use lines::LineTable;
use naming::Namer;
use notes::Notes;

/// What went wrong, and whether it is the notes or the counters that are to blame.
pub enum Fault {
    Notes(Unreadable),
    /// The index of a counter file that does not fit the notes. The notes are still counted, without that file.
    Counters(usize, Unreadable),
}

/// Reads one object's notes with any number of counter files, which must have their stamp.
pub fn read(
    notes: &[u8],
    counters: &[Counters<'_>],
    decisions_of: DecisionsOf<'_>,
    reading: &mut Reading<'_>,
) -> Vec<Fault> {
    reading.format = Some(Format::GccNotes);
    let notes = match Notes::scan(notes, reading) {
        Ok(notes) => notes,
        Err(fault) => return vec![Fault::Notes(fault)],
    };
    let mut faults = Vec::new();
    let mut fitting = Vec::new();
    for (at, counters) in counters.iter().enumerate() {
        match counters.check(&notes.functions) {
            Ok(()) => fitting.push(counters),
            Err(fault) => faults.push(Fault::Counters(at, fault)),
        }
    }
    faults.extend(count(&notes, &fitting, decisions_of, reading).err().map(Fault::Notes));
    faults
}

fn count(
    notes: &Notes<'_>,
    counters: &[&Counters<'_>],
    decisions_of: DecisionsOf<'_>,
    reading: &mut Reading<'_>,
) -> Result<(), Unreadable> {
    let (mut graph, mut tally, mut flow) = (Graph::default(), Tally::default(), Flow::default());
    let mut table = LineTable::new(notes.sources.len(), notes.bytes);
    let mut namer = reading.wants_names().then(|| Namer::new(&notes.sources, decisions_of));
    for (function, shares_line) in notes.counted_functions() {
        graph.read(function, &notes.sources)?;
        tally.gather(function, counters);
        flow.solve(&graph, &tally.arcs).ok_or_else(|| words::damaged("a function's flow graph is incomplete"))?;
        table.add(function, shares_line, &graph, &flow, &tally)?;
        if let Some(namer) = &mut namer {
            namer.add(function, &graph, &flow, &tally);
        }
        if notes.sources.path(function.source).is_some() && !function.is_coroutine_body {
            let name = String::from_utf8_lossy(function.name);
            let calls = reading.signed_count(flow.blocks[graph::ENTRY]);
            let symbol = Symbol::new(&name, Some(*function.lines.start()), Some(*function.lines.end()), calls);
            table.files[function.source].symbols.push(symbol);
        }
    }
    let mut files = table.finish(&notes.sources, reading);
    if let Some(namer) = namer {
        namer.finish(&mut files);
    }
    for (source, mut data) in files.into_iter().enumerate() {
        if let Some(path) = notes.sources.path(source) {
            reading.measurement(path.clone(), &mut data, None);
        }
    }
    Ok(())
}
