//! What the programmer wrote: a function, its symbols and its scope.

use std::ops::{Range, RangeInclusive};

use crate::model::{Count, Ratio, TestSet};
use crate::symbol::readable::is_inline_namespace;
use crate::symbol::{Evidence, Part, Role};

/// The top of the folder tree, and of the scope tree.
pub const ROOT: usize = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FunctionId {
    pub file: u32,
    pub index: u32,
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

    pub fn get(&self, span: &TextSpan) -> &str {
        &self.0[span.0.clone()]
    }
}

impl Function {
    pub fn span(&self) -> Option<RangeInclusive<u32>> {
        Some(self.line?..=self.end?)
    }
}
