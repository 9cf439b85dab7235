//! A source file with its symbols folded into functions.

use std::ops::{Range, RangeInclusive};

use super::{extent, fold};
use crate::model::{Count, FileCoverage, Ratio, SourcePath, Symbol, TestSet, Totals};
use crate::source::Source;
use crate::symbol::readable::is_inline_namespace;
use crate::symbol::{Evidence, Part, Role};

pub struct File {
    pub path: SourcePath,
    /// Its path in the project, which no other file has.
    pub name: String,
    name_start: usize,
    pub data: FileCoverage,
    pub source: Source,
    /// In source order; where there are no lines, in name order.
    pub functions: Vec<Function>,
    /// The distinct scopes that the functions are in, in the order of the functions.
    pub homes: Vec<Home>,
    /// Symbols that belong to no function.
    pub generated: Vec<Member>,
    texts: Texts,
    /// Hashes of the types that the functions mention, which shows that they are no namespaces.
    pub(super) types: Vec<u64>,
    pub totals: Totals,
    /// Of its busiest function.
    pub most_calls: Count,
    pub folder: usize,
}

/// The scope of some functions in one file.
pub struct Home {
    pub parts: Vec<Part>,
    /// The class or namespace that lists them.
    pub scope: usize,
    /// How many of the last parts are functions.
    enclosing: usize,
    is_local: bool,
}

impl Home {
    pub(super) fn new(parts: Vec<Part>) -> Self {
        let is_function = |part: &Part| part.evidence == Evidence::Function;
        let enclosing = parts.iter().rev().take_while(|part| is_function(part)).count();
        Self { is_local: parts.iter().any(is_function), enclosing, parts, scope: 0 }
    }

    /// The parts that name the class or namespace, and then the functions around a lambda.
    pub fn split(&self) -> (&[Part], &[Part]) {
        self.parts.split_at(self.parts.len() - self.enclosing)
    }

    /// `ns::Class::`, without the library's inline namespaces.
    pub fn qualifier(&self) -> String {
        let shown = self.parts.iter().filter(|part| !is_inline_namespace(&part.name));
        shown.flat_map(|part| [&part.name, "::"]).collect()
    }

    pub fn is_local(&self) -> bool {
        self.is_local
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    NeverRan,
    /// It ran, but some instantiation never did.
    Partly,
    Ran,
}

/// What the programmer wrote.
pub struct Function {
    pub home: usize,
    pub(super) name: TextSpan,
    pub(super) signature: TextSpan,
    pub line: Option<u32>,
    /// The last line; `None` if the function has no place among the file's lines.
    pub end: Option<u32>,
    pub end_is_estimated: bool,
    pub calls: Count,
    pub state: State,
    /// Those that ran any of its symbols.
    pub tests: TestSet,
    pub members: Box<[Member]>,
    pub lines: Ratio,
    pub branches: Ratio,
}

/// A symbol of a function.
pub struct Member {
    pub symbol: u32,
    pub role: Role,
    pub ran: bool,
    /// Whether this is an instantiation that never ran, of a function that did.
    pub is_gap: bool,
    pub(super) demangled: TextSpan,
}

/// The names of a file's functions and symbols, end to end in the order that pages list them.
#[derive(Default)]
pub(super) struct Texts(String);

pub(super) struct TextSpan(Range<usize>);

impl Texts {
    pub fn with_capacity(bytes: usize) -> Self {
        Self(String::with_capacity(bytes))
    }

    pub fn add(&mut self, text: &str) -> TextSpan {
        self.0.push_str(text);
        TextSpan(self.0.len() - text.len()..self.0.len())
    }

    fn get(&self, span: &TextSpan) -> &str {
        &self.0[span.0.clone()]
    }
}

impl Function {
    pub fn span(&self) -> Option<RangeInclusive<u32>> {
        Some(self.line?..=self.end?)
    }
}

impl File {
    pub fn new(path: SourcePath, name: String, data: FileCoverage, source: Source) -> Self {
        let (functions, homes, generated, texts, types, totals, most_calls) = Default::default();
        let (folder, name_start) = (0, name.rfind('/').map_or(0, |slash| slash + 1));
        let mut file = Self {
            path,
            name,
            name_start,
            data,
            source,
            functions,
            homes,
            generated,
            texts,
            types,
            totals,
            most_calls,
            folder,
        };
        file.fold();
        file
    }

    fn fold(&mut self) {
        fold::Folded {
            functions: self.functions,
            homes: self.homes,
            generated: self.generated,
            texts: self.texts,
            types: self.types,
        } = fold::fold(&self.data.symbols);
        let functions = Ratio::count(self.functions.iter().map(|function| function.state != State::NeverRan));
        // This reads all the records in order, and so brings them into the cache for the searches below.
        self.totals = Totals { functions, ..self.data.totals() };
        self.most_calls = self.functions.iter().map(|function| function.calls).max().unwrap_or_default();
        extent::measure(&mut self.functions, &self.homes, &self.data);
    }

    pub fn file_name(&self) -> &str {
        &self.name[self.name_start..]
    }

    /// Its folder in the project, with the final slash.
    pub fn folder_path(&self) -> &str {
        &self.name[..self.name_start]
    }

    pub fn home(&self, function: &Function) -> &Home {
        &self.homes[function.home]
    }

    pub fn symbol(&self, member: &Member) -> &Symbol {
        &self.data.symbols[member.symbol as usize]
    }

    /// With no scope, template arguments or parameters.
    pub fn name_of(&self, function: &Function) -> &str {
        self.texts.get(&function.name)
    }

    /// Template arguments, parameters and qualifiers, made readable.
    pub fn signature_of(&self, function: &Function) -> &str {
        self.texts.get(&function.signature)
    }

    /// The demangled name, if it is not the raw one.
    pub fn demangled(&self, member: &Member) -> Option<&str> {
        Some(self.texts.get(&member.demangled)).filter(|text| !text.is_empty())
    }

    /// `ns::Class::method`.
    pub fn qualified_name(&self, function: &Function) -> String {
        self.home(function).qualifier() + self.name_of(function)
    }

    /// The innermost function whose text holds `line`.
    pub fn function_at(&self, line: u32) -> Option<usize> {
        let started = self.functions.partition_point(|function| function.line.is_some_and(|start| start <= line));
        self.functions[..started].iter().rposition(|function| function.end.is_some_and(|end| line <= end))
    }

    /// Drops the symbols whose demangled or qualified name is `unwanted`, and the lines of each function
    /// that is left with none.
    pub fn remove_functions(&mut self, unwanted: impl Fn(&str) -> bool) {
        let mut dropped = vec![false; self.data.symbols.len()];
        let mut is_gone = Vec::new();
        let text = |member: &Member| self.demangled(member).unwrap_or_else(|| self.symbol(member).name());
        self.generated.iter().for_each(|member| dropped[member.symbol as usize] = unwanted(text(member)));
        for function in &self.functions {
            let whole = unwanted(&self.qualified_name(function));
            function
                .members
                .iter()
                .for_each(|member| dropped[member.symbol as usize] = whole || unwanted(text(member)));
            let mut bodies = function.members.iter().filter(|member| member.role == function.members[0].role);
            is_gone.push(bodies.all(|member| dropped[member.symbol as usize]));
            if is_gone[is_gone.len() - 1] {
                function.members.iter().for_each(|member| dropped[member.symbol as usize] = true);
            }
        }
        if !dropped.contains(&true) {
            return;
        }
        // A line goes with the innermost function that holds it, unless one that stays starts there too.
        let stays: foldhash::HashSet<u32> =
            self.functions.iter().zip(&is_gone).filter(|(_, gone)| !**gone).filter_map(|(f, _)| f.line).collect();
        let numbers =
            self.data.lines.iter().map(|line| line.number).chain(self.data.branches.iter().map(|branch| branch.line));
        let goes = |line: &u32| !stays.contains(line) && self.function_at(*line).is_some_and(|at| is_gone[at]);
        let gone_lines: foldhash::HashSet<u32> = numbers.filter(goes).collect();
        self.data.remove_lines(|line| gone_lines.contains(&line));
        let mut dropped = dropped.into_iter();
        self.data.symbols.retain(|_| dropped.next() == Some(false));
        self.fold();
    }
}
