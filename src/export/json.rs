//! covsite's own export. `formats::native` reads it back with nothing lost.

use std::io::{self, Write};

use serde::{Serialize, Serializer};

use super::Out;
use crate::formats::StoredDoubt;
use crate::formats::native::schema::{Document, FileEntry, FunctionEntry, FunctionSummary, ScopeEntry, SymbolEntry};
use crate::index::{File, Function, Project, State};
use crate::model::{CodeCategory, SourceHash};
use crate::trust;

/// A file's entry is made while it is written, so that only one is in memory.
enum Exported<'a> {
    Counted(&'a File),
    Uncounted(&'a File),
}

impl Serialize for Exported<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Counted(file) => file_entry(file).serialize(out),
            Self::Uncounted(file) => file_entry(&file.with_functions()).serialize(out),
        }
    }
}

pub fn write(project: &Project, commit: Option<&str>, doubts: Vec<StoredDoubt>, out: &mut Out<'_>) -> io::Result<()> {
    let recorded = project.uncounted.files.iter().filter(|file| !file.data.is_empty() || file.excluded.is_some());
    let mut files: Vec<Exported<'_>> =
        project.files.iter().map(Exported::Counted).chain(recorded.map(Exported::Uncounted)).collect();
    files.sort_by_key(|(Exported::Counted(file) | Exported::Uncounted(file))| &file.name);
    let mut document = Document::new(project.totals, &project.tests.names, files);
    (document.commit, document.doubts) = (commit.map(Into::into), doubts);
    document.report_tests.clone_from(&project.tests.of_reports);
    document
        .test_results
        .extend(project.tests.results.iter().filter(|test| test.outcome.is_some() || !test.measured).cloned());
    document.scopes.extend(project.scopes.iter().skip(1).map(|scope| ScopeEntry {
        name: &scope.name,
        kind: scope.kind.key(),
        totals: scope.totals,
        estimated: scope.is_estimated,
        file: scope.unit.map(|file| project.files[file].path.as_str()),
    }));
    document.scopes.sort_by_key(|scope| (scope.name, scope.file));
    serde_json::to_writer(&mut *out, &document)?;
    writeln!(out)
}

fn file_entry(file: &File) -> FileEntry<'_> {
    let mut entry = FileEntry::new(file.path.as_str(), file.totals, &file.data);
    if entry.source_hashes.is_empty() {
        entry.source_hashes.extend(trust::sources::hash_to_store(&file.source).map(SourceHash::to_hex));
    }
    FileEntry {
        functions: file.functions.iter().map(|function| function_entry(file, function)).collect(),
        other_symbols: file.generated.iter().map(|member| SymbolEntry::new(file.symbol(member), None)).collect(),
        excluded: file.excluded.as_deref().map(|excluded| {
            let other_symbols = excluded.symbols.iter().map(|symbol| SymbolEntry::new(symbol, None)).collect();
            Box::new(FileEntry { other_symbols, ..FileEntry::new(file.path.as_str(), excluded.totals(), excluded) })
        }),
        category: (file.category != CodeCategory::Product).then(|| file.category.key()),
        ..entry
    }
}

fn function_entry<'a>(file: &'a File, function: &'a Function) -> FunctionEntry<'a> {
    let summary = FunctionSummary {
        scope: file.home(function).parts.iter().map(|part| part.name.as_str()).collect(),
        name: file.name_of(function),
        signature: file.signature_of(function),
        end_line: function.end(),
        estimated: function.end_is_estimated(),
        calls: function.calls,
        state: match function.state {
            State::NeverRan => "never-ran",
            State::Partly => "partly-ran",
            State::Ran => "ran",
        },
        unused: file.is_unused(function),
        lines: function.lines().measured(),
        branches: function.branches().measured(),
    };
    let symbols = file.members(function).iter().map(|member| SymbolEntry::new(file.symbol(member), function.line()));
    FunctionEntry { summary, line: function.line(), symbols: symbols.collect() }
}
