//! `llvm-cov export` as JSON.
//!
//! Lines, symbols and branches come out as in the LCOV export of the same run, and MC/DC as in
//! `llvm-cov report`: one outcome for each condition that a function's own text holds.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::json::{Number, for_each_document};
use super::{Reading, Unreadable};
use crate::model::{Branch, Condition, Count, FileCoverage, Line, Symbol};

#[derive(Deserialize)]
struct Document {
    data: Vec<Export>,
}

#[derive(Deserialize)]
struct Export {
    files: Vec<File>,
    #[serde(default)]
    functions: Vec<Function>,
}

#[derive(Deserialize)]
struct File {
    filename: String,
    segments: Option<Vec<Fields>>,
    #[serde(default)]
    branches: Vec<Fields>,
    /// Fields were added over time; the place is always first, and the conditions are the list of booleans.
    #[serde(default)]
    mcdc_records: Vec<Vec<Value>>,
}

#[derive(Deserialize)]
struct Function {
    name: String,
    count: Number,
    regions: Vec<Fields>,
    #[serde(default)]
    branches: Vec<Fields>,
    filenames: Vec<String>,
}

/// A segment, a region or a branch: a list of numbers, known by position.
#[derive(Deserialize)]
struct Fields(Vec<Number>);

/// A line and a column.
type Place = (u32, u32);

impl Fields {
    fn number(&self, index: usize) -> Number {
        self.0.get(index).copied().unwrap_or_default()
    }

    fn small(&self, index: usize) -> u32 {
        self.number(index).position().unwrap_or(0)
    }

    fn start(&self) -> Place {
        (self.small(0), self.small(1))
    }

    fn end(&self) -> Place {
        (self.small(2), self.small(3))
    }
}

mod segment {
    pub const COUNT: usize = 2;
    pub const HAS_COUNT: usize = 3;
    pub const STARTS_REGION: usize = 4;
    pub const IS_GAP: usize = 5;
}

mod region {
    pub const FILE: usize = 5;
    pub const EXPANDED_FILE: usize = 6;
    pub const KIND: usize = 7;
    pub const EXPANSION: u32 = 1;
}

mod branch {
    pub const TRUE: usize = 4;
    pub const FALSE: usize = 5;
    pub const FILE: usize = 6;
    pub const KIND: usize = 8;
    pub const OF_DECISION: u32 = 6;
}

pub fn read(text: &str, reading: &mut Reading<'_>) -> Result<(), Unreadable> {
    for_each_document(text, reading, |document: Document, reading| {
        document.data.iter().try_for_each(|export| read_export(export, text.len(), reading))
    })
}

fn read_export(export: &Export, report_bytes: usize, reading: &mut Reading<'_>) -> Result<(), Unreadable> {
    let mut by_file: foldhash::HashMap<&str, Vec<&Function>> = foldhash::HashMap::default();
    for function in &export.functions {
        by_file.entry(function.filenames.first().map_or("", String::as_str)).or_default().push(function);
    }
    let test = reading.test(None);
    for file in &export.files {
        let Some(segments) = &file.segments else {
            return Err(Unreadable::new(None, "it holds only totals; run `llvm-cov export` without -summary-only"));
        };
        let Some(path) = reading.path("", &file.filename, None) else { continue };
        let functions = by_file.remove(file.filename.as_str()).unwrap_or_default();
        let mut data = FileCoverage { lines: lines(segments, report_bytes, reading)?, ..FileCoverage::default() };
        for function in &functions {
            let body = function.regions.first();
            let (start, end) = (body.map(|body| body.start().0), body.map(|body| body.end().0));
            data.symbols.push(Symbol::new(&function.name, start, end, function.count.count(reading)));
        }
        // With -skip-functions, only the file lists branches.
        let mut placed: Vec<_> = functions.iter().flat_map(|function| placed_branches(function)).collect();
        if export.functions.is_empty() {
            placed.extend(file.branches.iter().map(|branch| (branch.start(), branch)));
        }
        placed.sort_by_key(|(place, branch)| (place.0, branch.start().1));
        data.branches = branches(&placed, reading);
        data.conditions = conditions(file, &functions, reading);
        reading.measurement(path, &mut data, test);
    }
    Ok(())
}

/// Segments say where a count starts to apply. A line takes the highest count that starts on it or runs into it.
fn lines(segments: &[Fields], report_bytes: usize, reading: &mut Reading<'_>) -> Result<Vec<Line>, Unreadable> {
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

/// A function's branches, each at its place in the function's own text: in a macro, where that is used.
fn placed_branches(function: &Function) -> impl Iterator<Item = (Place, &Fields)> {
    let mut used_at: BTreeMap<u32, Place> = BTreeMap::new();
    // Regions are sorted by file, so a macro's use comes before the uses inside it.
    for expansion in function.regions.iter().filter(|r| r.small(region::KIND) == region::EXPANSION) {
        let place = used_at.get(&expansion.small(region::FILE)).copied().unwrap_or(expansion.start());
        used_at.insert(expansion.small(region::EXPANDED_FILE), place);
    }
    function.branches.iter().map(move |b| (used_at.get(&b.small(branch::FILE)).copied().unwrap_or(b.start()), b))
}

fn branches(placed: &[(Place, &Fields)], reading: &mut Reading<'_>) -> Vec<Branch> {
    let mut branches = Vec::new();
    for on_line in placed.chunk_by(|a, b| a.0.0 == b.0.0) {
        for (((line, _), fields), block) in on_line.iter().zip(0..) {
            let counts = [branch::TRUE, branch::FALSE].map(|outcome| fields.number(outcome).count(reading));
            let evaluated = counts.iter().any(|count| count.ran());
            for (taken, index) in counts.into_iter().zip(block * 2..) {
                branches.push(Branch { line: *line, block, index, taken, evaluated, ..Branch::default() });
            }
        }
    }
    branches
}

fn conditions(file: &File, functions: &[&Function], reading: &mut Reading<'_>) -> Vec<Condition> {
    let mut decisions: BTreeMap<(Place, Place), Vec<bool>> = BTreeMap::new();
    for record in &file.mcdc_records {
        let small = |index| record.get(index).and_then(Value::as_f64).map_or(0, |number| number as u32);
        let listed = record.iter().find_map(Value::as_array).map_or(&[][..], Vec::as_slice);
        let shown = decisions.entry(((small(0), small(1)), (small(2), small(3)))).or_default();
        shown.resize(shown.len().max(listed.len()), false);
        shown.iter_mut().zip(listed).for_each(|(shown, listed)| *shown |= listed == true);
    }
    let mut on_lines: BTreeMap<u32, Vec<(bool, String)>> = BTreeMap::new();
    for ((start, end), mut shown) in decisions {
        let holds = |f: &&&Function| f.regions.first().is_some_and(|body| (body.start()..=body.end()).contains(&start));
        let varying = |f: &&Function| {
            let of_decision = placed_branches(f).filter(|(_, b)| b.small(branch::KIND) == branch::OF_DECISION);
            of_decision.filter(|(place, _)| (start..=end).contains(place)).count()
        };
        let varying = match functions.iter().filter(holds).map(varying).max() {
            Some(varying) => varying,
            None if functions.is_empty() => shown.len(),
            None => 0,
        };
        // A constant condition has no branch, and no test can show its effect.
        let listed = shown.len();
        let mut constant = listed.saturating_sub(varying);
        shown.retain(|&shown| {
            let dropped = (!shown || varying == 0) && constant > 0;
            constant -= usize::from(dropped);
            !dropped
        });
        reading
            .leave_uncounted("of constant or macro conditions, as in llvm-cov's own MC/DC total", listed - shown.len());
        let described = shown.into_iter().map(|shown| (shown, format!("in the decision at column {}", start.1)));
        on_lines.entry(start.0).or_default().extend(described);
    }
    // The decisions of a line form one group, because a group is known only by its line and size.
    let group_of = |(line, all): (u32, Vec<(bool, String)>)| {
        let group = all.len() as u32;
        all.into_iter().zip(0..).map(move |((shown, text), index)| Condition {
            line,
            group,
            index,
            sense: true,
            count: Count(shown.into()),
            text: text.into(),
        })
    };
    on_lines.into_iter().flat_map(group_of).collect()
}
