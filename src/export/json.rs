//! covsite's own export. `formats::native` reads it back with nothing lost.

use std::io::{self, Write};

use serde::{Serialize, Serializer};

use super::Out;
use crate::formats::SCHEMA;
use crate::index::{File, Function, Member, Project, State};
use crate::model::{Count, PageFacts, Ratio, TestId, TestSet, Totals};

#[derive(Serialize)]
struct Document<'a, Files: Serialize> {
    schema: u32,
    totals: Totals,
    tests: &'a [String],
    files: Files,
    scopes: Vec<ScopeEntry<'a>>,
}

/// A list that is made while it is written, so that only one file's entry is in memory.
struct Lazy<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Lazy<I> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.0.clone())
    }
}

#[derive(Serialize)]
struct FileEntry<'a> {
    path: &'a str,
    totals: Totals,
    #[serde(skip_serializing_if = "Option::is_none")]
    page: Option<PageEntry<'a>>,
    lines: Vec<(u32, Count)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    line_tests: Vec<LineTests>,
    functions: Vec<FunctionEntry<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    other_symbols: Vec<SymbolEntry<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    branches: Vec<BranchEntry<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    mcdc: Vec<ConditionEntry<'a>>,
}

#[derive(Serialize)]
struct PageEntry<'a> {
    date: Option<&'a str>,
    test: Option<&'a str>,
}

#[derive(Serialize)]
struct LineTests {
    tests: Vec<TestId>,
    lines: Vec<u32>,
}

#[derive(Serialize)]
struct FunctionEntry<'a> {
    scope: Vec<&'a str>,
    name: &'a str,
    signature: &'a str,
    line: Option<u32>,
    end_line: Option<u32>,
    estimated: bool,
    calls: Count,
    state: &'static str,
    lines: Option<Ratio>,
    branches: Option<Ratio>,
    symbols: Vec<SymbolEntry<'a>>,
}

#[derive(Serialize)]
struct SymbolEntry<'a> {
    name: &'a str,
    calls: Count,
    /// Only where it is not the function's; 0 for none.
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    end_line: Option<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tests: Vec<TestId>,
}

#[derive(Serialize)]
struct BranchEntry<'a> {
    line: u32,
    block: u32,
    index: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<&'a str>,
    taken: Option<Count>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    exception: bool,
}

#[derive(Serialize)]
struct ConditionEntry<'a> {
    line: u32,
    group: u32,
    index: u32,
    sense: bool,
    count: Count,
    text: &'a str,
}

#[derive(Serialize)]
struct ScopeEntry<'a> {
    name: &'a str,
    kind: &'static str,
    totals: Totals,
    estimated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
}

pub fn write(project: &Project, out: &mut Out<'_>) -> io::Result<()> {
    let mut scopes: Vec<_> = project
        .scopes
        .iter()
        .skip(1)
        .map(|scope| ScopeEntry {
            name: &scope.name,
            kind: scope.kind.key(),
            totals: scope.totals,
            estimated: scope.is_estimated,
            file: scope.unit.map(|file| project.files[file].path.as_str()),
        })
        .collect();
    scopes.sort_by_key(|scope| (scope.name, scope.file));
    let files = Lazy(project.files.iter().map(file_entry));
    serde_json::to_writer(
        &mut *out,
        &Document { schema: SCHEMA, totals: project.totals, tests: &project.tests, files, scopes },
    )?;
    writeln!(out)
}

fn file_entry(file: &File) -> FileEntry<'_> {
    let data = &file.data;
    FileEntry {
        path: file.path.as_str(),
        totals: file.totals,
        page: data
            .page
            .as_deref()
            .map(|PageFacts { date, test, .. }| PageEntry { date: date.as_deref(), test: test.as_deref() }),
        lines: data.lines.iter().map(|line| (line.number, line.count)).collect(),
        line_tests: line_tests(file),
        functions: file.functions.iter().map(|function| function_entry(file, function)).collect(),
        other_symbols: file.generated.iter().map(|member| symbol_entry(file, member, None)).collect(),
        branches: data
            .branches
            .iter()
            .map(|branch| BranchEntry {
                line: branch.line,
                block: branch.block,
                index: branch.index,
                label: branch.label.as_ref().map(|label| &***label),
                taken: (branch.evaluated || branch.taken.ran()).then_some(branch.taken),
                exception: branch.exception,
            })
            .collect(),
        mcdc: data
            .conditions
            .iter()
            .map(|c| ConditionEntry {
                line: c.line,
                group: c.group,
                index: c.index,
                sense: c.sense,
                count: c.count,
                text: &c.text,
            })
            .collect(),
    }
}

fn line_tests(file: &File) -> Vec<LineTests> {
    let mut groups: Vec<LineTests> = Vec::new();
    let mut places: foldhash::HashMap<&TestSet, usize> = foldhash::HashMap::default();
    for line in file.data.lines.iter().filter(|line| !line.tests.is_empty()) {
        let at = *places.entry(&line.tests).or_insert_with(|| {
            groups.push(LineTests { tests: line.tests.iter().collect(), lines: Vec::new() });
            groups.len() - 1
        });
        groups[at].lines.push(line.number);
    }
    groups
}

fn function_entry<'a>(file: &'a File, function: &'a Function) -> FunctionEntry<'a> {
    FunctionEntry {
        scope: file.home(function).parts.iter().map(|part| part.name.as_str()).collect(),
        name: file.name_of(function),
        signature: file.signature_of(function),
        line: function.line,
        end_line: function.end,
        estimated: function.end_is_estimated,
        calls: function.calls,
        state: match function.state {
            State::NeverRan => "never-ran",
            State::Partly => "partly-ran",
            State::Ran => "ran",
        },
        lines: function.lines.measured(),
        branches: function.branches.measured(),
        symbols: function.members.iter().map(|member| symbol_entry(file, member, function.line)).collect(),
    }
}

fn symbol_entry<'a>(file: &'a File, member: &Member, function_line: Option<u32>) -> SymbolEntry<'a> {
    let symbol = file.symbol(member);
    let line = (symbol.start != function_line).then(|| symbol.start.unwrap_or(0));
    SymbolEntry {
        name: symbol.name(),
        calls: symbol.calls,
        line,
        end_line: symbol.end,
        tests: symbol.tests.iter().collect(),
    }
}
