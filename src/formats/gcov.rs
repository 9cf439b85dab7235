//! `gcov --json-format`, and gcovr's JSON, which extends it.
//!
//! Both list a line once for each instantiation that has it. The entries add up to one line, and their
//! branches pair up by position, as in lcov.

use serde::Deserialize;

use super::json::{Number, for_each_document};
use super::{Reading, Unreadable};
use crate::model::{Branch, Code, Condition, Count, FileCoverage, Line, Symbol};
use crate::support::limits;

#[derive(Deserialize)]
struct Document {
    files: Vec<File>,
    #[serde(default)]
    current_working_directory: String,
    #[serde(rename = "gcovr/format_version")]
    gcovr: Option<serde::de::IgnoredAny>,
}

#[derive(Deserialize)]
struct File {
    file: String,
    lines: Vec<LineEntry>,
    #[serde(default)]
    functions: Vec<FunctionEntry>,
}

#[derive(Deserialize)]
struct LineEntry {
    line_number: Number,
    count: Number,
    #[serde(default)]
    branches: Vec<BranchEntry>,
    #[serde(default)]
    conditions: Vec<Decision>,
    #[serde(default, rename = "gcovr/excluded")]
    excluded: bool,
    #[serde(default, rename = "gcovr/noncode")]
    not_code: bool,
}

#[derive(Deserialize)]
struct BranchEntry {
    count: Number,
    throw: Option<bool>,
    fallthrough: Option<bool>,
    #[serde(default, rename = "gcovr/excluded")]
    excluded: bool,
}

#[derive(Deserialize)]
struct Decision {
    /// Two outcomes for each condition.
    count: u64,
    #[serde(default)]
    not_covered_true: Vec<u32>,
    #[serde(default)]
    not_covered_false: Vec<u32>,
    #[serde(default, rename = "gcovr/excluded")]
    excluded: bool,
}

#[derive(Deserialize)]
struct FunctionEntry {
    name: Option<String>,
    demangled_name: Option<String>,
    #[serde(alias = "lineno")]
    start_line: Option<Number>,
    end_line: Option<Number>,
    /// gcovr's start and end, each `line:column`.
    pos: Option<(String, String)>,
    execution_count: Option<Number>,
    #[serde(default, rename = "gcovr/excluded")]
    excluded: bool,
}

const EXCLUDED: &str = "excluded by gcovr";

pub fn read(text: &str, reading: &mut Reading<'_>) -> Result<(), Unreadable> {
    for_each_document(text, reading, |document: Document, reading| {
        // gcov writes a report for each object file, which is no test.
        let test = document.gcovr.and_then(|_| reading.test(None));
        for file in document.files {
            let Some(path) = reading.path(&document.current_working_directory, &file.file, None) else { continue };
            let mut data = FileCoverage::default();
            for entry in &file.lines {
                reading.imply(conditions_of(entry) as usize * 2, text.len())?;
                add_line(entry, &mut data, reading);
            }
            data.symbols.extend(file.functions.iter().filter_map(|entry| symbol(entry, reading)));
            reading.measurement(path, &mut data, test);
        }
        Ok(())
    })
}

fn decisions(entry: &LineEntry) -> impl Iterator<Item = (&Decision, u32)> {
    let counted = entry.conditions.iter().filter(|decision| !decision.excluded);
    counted.map(|decision| (decision, (decision.count.min(limits::OUTCOMES_PER_LINE) / 2) as u32))
}

fn conditions_of(entry: &LineEntry) -> u32 {
    decisions(entry).fold(0, |sum, (_, size)| sum.saturating_add(size))
}

fn add_line(entry: &LineEntry, data: &mut FileCoverage, reading: &mut Reading<'_>) {
    if entry.excluded || entry.not_code {
        return reading.leave_uncounted(EXCLUDED, usize::from(entry.excluded));
    }
    let Some(line) = reading.line_number(entry.line_number.0, None) else { return };
    let count = entry.count.count(reading);
    data.lines.push(Line::new(line, count));
    for (branch, index) in entry.branches.iter().zip(0..) {
        if branch.excluded {
            reading.leave_uncounted(EXCLUDED, 1);
            continue;
        }
        let (taken, exception) = (branch.count.count(reading), branch.throw == Some(true));
        let (evaluated, falls_through) = (count.ran(), branch.fallthrough == Some(true));
        data.branches.push(Branch { line, index, taken, exception, evaluated, falls_through, ..Branch::default() });
    }
    // The decisions of a line form one group, because a group is known only by its line and size.
    let (group, mut first) = (conditions_of(entry), 0);
    for (decision, size) in decisions(entry) {
        if decision.count > limits::OUTCOMES_PER_LINE {
            reading.warn(Code::MalformedRecord, None, || {
                format!("a decision is cut to the limit of {} outcomes on a line", limits::OUTCOMES_PER_LINE)
            });
        }
        for (sense, missed) in [(true, &decision.not_covered_true), (false, &decision.not_covered_false)] {
            let missed: foldhash::HashSet<u32> = missed.iter().copied().collect();
            data.conditions.extend((0..size).map(|index| {
                Condition::new(line, group, first + index, sense, Count(u64::from(!missed.contains(&index))))
            }));
        }
        first += size;
    }
}

fn symbol(entry: &FunctionEntry, reading: &mut Reading<'_>) -> Option<Symbol> {
    // Exclusion sets a measured count to 0, which would read as a function that never ran.
    if entry.excluded && entry.execution_count.is_some() {
        reading.leave_uncounted(EXCLUDED, 1);
        return None;
    }
    let Some(name) = entry.name.as_ref().or(entry.demangled_name.as_ref()).filter(|name| !name.is_empty()) else {
        reading.warn(Code::MalformedRecord, None, || "a function has no name and is left out".into());
        return None;
    };
    let gcovr_end = || entry.pos.as_ref()?.1.split(':').next()?.parse().ok();
    let end = entry.end_line.and_then(Number::position).or_else(gcovr_end);
    let calls = entry.execution_count.unwrap_or_default().count(reading);
    Some(Symbol::new(name, entry.start_line.and_then(Number::position), end, calls))
}
