//! The objects of the export. Fields that follow from others are written, but not read back.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::records::{BranchEntry, ConditionEntry, InstanceEntry};
use crate::formats::StoredDoubt;
use crate::model::{
    Count, FileCoverage, Place, Ratio, ReportTests, Symbol, TestId, TestResult, TestSet, TestVector, Totals,
    UnusedFunction,
};

/// The version of the export and of the summary.
pub const SCHEMA: u32 = 1;

type Text<'a> = Cow<'a, str>;

/// `Files` is a list, which a writer may make as it goes.
#[derive(Serialize, Deserialize)]
pub struct Document<'a, Files> {
    pub schema: u32,
    /// The commit that was measured, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    #[serde(skip_deserializing)]
    pub totals: Totals,
    /// In a test's report from version 1 of `covsite run`: the file that has what the test did not run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<Text<'a>>,
    #[serde(default)]
    pub tests: Cow<'a, [String]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub report_tests: Option<ReportTests>,
    /// Only for tests with an outcome, or without coverage.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub test_results: Vec<TestResult>,
    #[serde(default)]
    pub doubts: Vec<StoredDoubt>,
    pub files: Files,
    #[serde(skip_deserializing)]
    pub scopes: Vec<ScopeEntry<'a>>,
}

impl<'a, Files> Document<'a, Files> {
    pub fn new(totals: Totals, tests: &'a [String], files: Files) -> Self {
        Self {
            schema: SCHEMA,
            commit: None,
            totals,
            base: None,
            tests: tests.into(),
            report_tests: None,
            test_results: Vec::new(),
            doubts: Vec::new(),
            files,
            scopes: Vec::new(),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct FileEntry<'a> {
    pub path: Text<'a>,
    /// Only read back for a genhtml page, whose header may be its only line data.
    #[serde(default)]
    pub totals: Totals,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<PageEntry<'a>>,
    /// In hexadecimal, since JavaScript would round such a number.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub source_hashes: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped_lines: Vec<(u32, u32)>,
    #[serde(default)]
    pub lines: Vec<(u32, Count)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(rename = "presumed_lines")]
    pub placeholder_lines: Vec<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub line_tests: Vec<LineTests>,
    #[serde(default)]
    pub functions: Vec<FunctionEntry<'a>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_symbols: Vec<SymbolEntry<'a>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub branches: Vec<BranchEntry<'a>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub branch_tests: Vec<BranchTestsEntry>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mcdc: Vec<ConditionEntry<'a>>,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub test_vectors: Cow<'a, [TestVector]>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub regions: Vec<(Place, Count)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub instantiations: Vec<InstanceEntry<'a>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub macro_lines: Vec<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[serde(rename = "unsettled")]
    pub unreconciled: Option<UnreconciledEntry<'a>>,
    /// Their lines and symbols are also in the file's ordinary lists.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub unused_functions: Cow<'a, [UnusedFunction]>,
    /// The records that exclusion markers took out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excluded: Option<Box<FileEntry<'a>>>,
    /// Only for code that is not product.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub category: Option<&'static str>,
}

/// The records as the reports gave them, before duplicates were reconciled. A later merge starts from these.
#[derive(Serialize, Deserialize)]
pub struct UnreconciledEntry<'a> {
    pub symbols: Vec<SymbolEntry<'a>>,
    pub branches: Vec<BranchEntry<'a>>,
    /// Omitted if equal to the file's `mcdc`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mcdc: Option<Vec<ConditionEntry<'a>>>,
}

impl<'a> FileEntry<'a> {
    /// Fills in all but the symbols, which the caller lists by function where functions are known.
    pub fn new(path: &'a str, totals: Totals, data: &'a FileCoverage) -> Self {
        let borrowed = |text: &'a Option<String>| text.as_deref().map(Cow::from);
        Self {
            path: path.into(),
            totals,
            page: data.page.as_ref().map(|page| PageEntry { date: borrowed(&page.date), test: borrowed(&page.test) }),
            source_hashes: data.source_hashes.iter().map(|hash| hash.to_hex()).collect(),
            skipped_lines: data.skipped.iter().map(|range| (range.first, range.last)).collect(),
            lines: data.lines.iter().map(|line| (line.number, line.count)).collect(),
            placeholder_lines: data.lines.iter().filter(|line| line.is_placeholder).map(|line| line.number).collect(),
            line_tests: line_tests(data),
            branch_tests: branch_tests(data),
            functions: Vec::new(),
            other_symbols: Vec::new(),
            branches: BranchEntry::list(&data.branches),
            mcdc: data.conditions.iter().map(Into::into).collect(),
            test_vectors: data.vectors[..].into(),
            regions: data.regions.iter().map(|region| (region.place, region.count)).collect(),
            instantiations: data.instances.iter().map(Into::into).collect(),
            macro_lines: data.macro_lines.clone(),
            unused_functions: data.unused[..].into(),
            excluded: None,
            category: None,
            unreconciled: data.unreconciled.as_ref().map(|unreconciled| UnreconciledEntry {
                symbols: unreconciled.symbols.iter().map(|symbol| SymbolEntry::new(symbol, None)).collect(),
                branches: BranchEntry::list(&unreconciled.branches),
                mcdc: (unreconciled.conditions != data.conditions)
                    .then(|| unreconciled.conditions.iter().map(Into::into).collect()),
            }),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct PageEntry<'a> {
    pub date: Option<Text<'a>>,
    pub test: Option<Text<'a>>,
}

#[derive(Serialize, Deserialize)]
pub struct LineTests {
    pub tests: Vec<TestId>,
    pub lines: Vec<u32>,
}

/// `branches` are places in the list that a merge starts from: the unreconciled one, if there is one.
#[derive(Serialize, Deserialize)]
pub struct BranchTestsEntry {
    pub tests: Vec<TestId>,
    pub branches: Vec<u32>,
}

fn line_tests(data: &FileCoverage) -> Vec<LineTests> {
    by_tests(data.lines.iter().map(|line| (line.number, &line.tests)), |tests, lines| LineTests { tests, lines })
}

fn branch_tests(data: &FileCoverage) -> Vec<BranchTestsEntry> {
    let branches = data.unreconciled.as_ref().map_or(&data.branches, |unreconciled| &unreconciled.branches);
    let taken = branches.iter().zip(0..).filter_map(|(branch, at)| Some((at, data.tests_of_branch(branch)?)));
    by_tests(taken, |tests, branches| BranchTestsEntry { tests, branches })
}

fn by_tests<'d, T>(items: impl Iterator<Item = (u32, &'d TestSet)>, entry: fn(Vec<TestId>, Vec<u32>) -> T) -> Vec<T> {
    let mut groups: Vec<(&TestSet, Vec<u32>)> = Vec::new();
    let mut places: foldhash::HashMap<&TestSet, usize> = foldhash::HashMap::default();
    for (item, tests) in items.filter(|(_, tests)| !tests.is_empty()) {
        let at = *places.entry(tests).or_insert_with(|| {
            groups.push((tests, Vec::new()));
            groups.len() - 1
        });
        groups[at].1.push(item);
    }
    groups.into_iter().map(|(tests, items)| entry(tests.iter().collect(), items)).collect()
}

#[derive(Serialize, Deserialize)]
pub struct FunctionEntry<'a> {
    #[serde(flatten, skip_deserializing)]
    pub summary: FunctionSummary<'a>,
    pub line: Option<u32>,
    pub symbols: Vec<SymbolEntry<'a>>,
}

#[derive(Default, Serialize)]
pub struct FunctionSummary<'a> {
    pub scope: Vec<&'a str>,
    pub name: &'a str,
    pub signature: &'a str,
    pub end_line: Option<u32>,
    pub estimated: bool,
    pub calls: Count,
    pub state: &'static str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unused: bool,
    pub lines: Option<Ratio>,
    pub branches: Option<Ratio>,
}

#[derive(Serialize, Deserialize)]
pub struct SymbolEntry<'a> {
    pub name: Text<'a>,
    pub calls: Count,
    /// Omitted if equal to the function's line; 0 if the symbol has no line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end_line: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<TestId>,
}

impl<'a> SymbolEntry<'a> {
    pub fn new(symbol: &'a Symbol, function_line: Option<u32>) -> Self {
        Self {
            name: symbol.name().into(),
            calls: symbol.calls,
            line: (symbol.start() != function_line).then(|| symbol.start().unwrap_or(0)),
            end_line: symbol.end(),
            tests: symbol.tests.iter().collect(),
        }
    }
}

#[derive(Serialize)]
pub struct ScopeEntry<'a> {
    pub name: &'a str,
    pub kind: &'static str,
    pub totals: Totals,
    pub estimated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<&'a str>,
}
