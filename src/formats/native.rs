//! covsite's own JSON export, read back. `export::json` writes it; `docs/formats.md` describes it.

use serde::Deserialize;

use super::json::{for_each_document, unreadable};
use super::{Reading, Unreadable};
use crate::model::{Branch, Condition, Count, FileCoverage, Line, PageFacts, Symbol, TestId, TestSet, Totals};

/// The version of the export and of the summary.
pub const SCHEMA: u32 = 1;

#[derive(Deserialize)]
struct Version {
    schema: u32,
}

#[derive(Deserialize)]
struct Document {
    files: Vec<File>,
    #[serde(default)]
    tests: Vec<String>,
}

#[derive(Deserialize)]
struct File {
    path: String,
    #[serde(default)]
    totals: Totals,
    page: Option<PageFacts>,
    #[serde(default)]
    lines: Vec<(u32, Count)>,
    #[serde(default)]
    line_tests: Vec<LineTests>,
    #[serde(default)]
    functions: Vec<Function>,
    #[serde(default)]
    other_symbols: Vec<SymbolEntry>,
    #[serde(default)]
    branches: Vec<BranchEntry>,
    #[serde(default)]
    mcdc: Vec<ConditionEntry>,
}

#[derive(Deserialize)]
struct LineTests {
    tests: Vec<usize>,
    lines: Vec<u32>,
}

#[derive(Deserialize)]
struct Function {
    line: Option<u32>,
    symbols: Vec<SymbolEntry>,
}

#[derive(Deserialize)]
struct SymbolEntry {
    name: String,
    calls: Count,
    /// Absent means the function's line; 0 means none.
    line: Option<u32>,
    end_line: Option<u32>,
    #[serde(default)]
    tests: Vec<usize>,
}

#[derive(Deserialize)]
struct BranchEntry {
    line: u32,
    block: u32,
    index: u32,
    label: Option<Box<Box<str>>>,
    taken: Option<Count>,
    #[serde(default)]
    exception: bool,
}

#[derive(Deserialize)]
struct ConditionEntry {
    line: u32,
    group: u32,
    index: u32,
    sense: bool,
    count: Count,
    #[serde(default)]
    text: Box<str>,
}

pub fn read(text: &str, reading: &mut Reading<'_>) -> Result<(), Unreadable> {
    for version in serde_json::Deserializer::from_str(text).into_iter() {
        let Version { schema } = version.map_err(unreadable)?;
        if schema != SCHEMA {
            let message = format!("it has schema {schema}, and this covsite reads {SCHEMA}; upgrade covsite");
            return Err(Unreadable::new(None, message));
        }
    }
    for_each_document(text, |document: Document| {
        let tests: Vec<_> = document.tests.iter().map(|name| reading.test(Some(name))).collect();
        for file in document.files {
            if let Some(path) = reading.path("", &file.path, None) {
                let mut data = coverage(file, &tests, reading);
                reading.measurement(path, &mut data, None);
            }
        }
        Ok(())
    })
}

fn coverage(file: File, tests: &[Option<TestId>], reading: &mut Reading<'_>) -> FileCoverage {
    let set_of = |listed: &[usize]| -> TestSet { listed.iter().filter_map(|&test| *tests.get(test)?).collect() };
    let mut data = FileCoverage::default();
    for (number, count) in file.lines {
        data.lines.extend(reading.line_number(number.into(), None).map(|number| Line::new(number, count)));
    }
    for LineTests { tests, lines } in &file.line_tests {
        let tests = set_of(tests);
        for number in lines {
            if let Ok(at) = data.lines.binary_search_by_key(number, |line| line.number) {
                data.lines[at].tests.add_all(&tests);
            }
        }
    }
    let in_functions = file.functions.iter().flat_map(|f| f.symbols.iter().map(|entry| (entry, f.line)));
    for (entry, line) in in_functions.chain(file.other_symbols.iter().map(|entry| (entry, None))) {
        let mut symbol = Symbol::new(&entry.name, entry.line.or(line), entry.end_line, entry.calls);
        symbol.tests = set_of(&entry.tests);
        data.symbols.push(symbol);
    }
    for BranchEntry { line, block, index, label, taken, exception } in file.branches {
        let (evaluated, taken) = (taken.is_some(), taken.unwrap_or_default());
        data.branches.push(Branch { line, block, index, label, taken, evaluated, exception });
    }
    for ConditionEntry { line, group, index, sense, count, text } in file.mcdc {
        data.conditions.push(Condition { line, group, index, sense, count, text });
    }
    // Line totals without lines can only have come from a page's header.
    let from_header = data.lines.is_empty() && file.totals.lines.total > 0;
    let facts = file.page.or_else(|| from_header.then(PageFacts::default));
    let stated = Totals { functions: Default::default(), symbols: Default::default(), ..file.totals };
    data.page = facts.map(|facts| Box::new(PageFacts { stated, ..facts }));
    data
}
