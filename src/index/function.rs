//! What the programmer wrote: a function, its symbols and its scope.

use std::num::NonZeroU32;
use std::ops::{Range, RangeInclusive};

use crate::model::{Count, Ratio, TestSet, Totals};
use crate::support::text::shorten;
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

/// What the programmer wrote. A large project has millions, so the fields are small.
pub struct Function {
    pub(super) home: u32,
    /// Its name, which its signature follows.
    pub(super) name: TextSpan,
    pub(super) signature_bytes: u32,
    pub(super) line: Option<NonZeroU32>,
    pub calls: Count,
    pub state: State,
    /// The range of its symbols in the file's list of members.
    pub(super) members: Range<u32>,
    pub(super) measures: Option<Box<Measures>>,
}

/// A function's extent, line figures and tests. They are boxed, since a report of only functions has none.
#[derive(Default)]
pub(super) struct Measures {
    pub end: Option<u32>,
    pub end_is_estimated: bool,
    pub is_shadowed: bool,
    pub tests: TestSet,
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
    /// Whether it has a demangled name besides its raw one.
    pub is_mangled: bool,
}

/// The demangled names of a file's symbols, in their order. One that is not mangled has an empty name.
#[derive(Default)]
pub(super) struct DemangledNames {
    text: String,
    ends: Vec<usize>,
}

impl DemangledNames {
    pub fn new<'n>(names: impl Iterator<Item = &'n str> + Clone) -> Self {
        let (count, bytes) = names.clone().fold((0, 0), |(count, bytes), name| (count + 1, bytes + name.len()));
        let mut all = Self { text: String::with_capacity(bytes), ends: Vec::with_capacity(count) };
        for name in names {
            all.text.push_str(name);
            all.ends.push(all.text.len());
        }
        all
    }

    pub fn of(&self, member: &Member) -> &str {
        let at = member.symbol as usize;
        &self.text[at.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[at]]
    }
}

/// The names and signatures of a file's functions, end to end in the order that pages list them.
#[derive(Default)]
pub(super) struct Texts(String);

/// A range of [`Texts`]: the start in the high bits, and the length in the low ones.
#[derive(Clone, Copy)]
pub(super) struct TextSpan(u64);

const LENGTH_BITS: u32 = 26;
const LONGEST_TEXT: usize = 1 << (LENGTH_BITS - 1);

impl Texts {
    pub fn with_capacity(bytes: usize) -> Self {
        Self(String::with_capacity(bytes))
    }

    /// Returns the place of the name, and the length of the signature.
    pub fn add(&mut self, name: &str, signature: &str) -> (TextSpan, u32) {
        let (start, [name, signature]) = (self.0.len(), [name, signature].map(|text| shorten(text, LONGEST_TEXT)));
        self.0.extend([&*name, &signature]);
        (TextSpan((start as u64) << LENGTH_BITS | name.len() as u64), signature.len() as u32)
    }

    pub fn name_of(&self, function: &Function) -> &str {
        &self.0[function.name.range()]
    }

    pub fn signature_of(&self, function: &Function) -> &str {
        &self.0[function.name.range().end..][..function.signature_bytes as usize]
    }
}

impl TextSpan {
    fn range(self) -> Range<usize> {
        let start = (self.0 >> LENGTH_BITS) as usize;
        start..start + (self.0 % (1 << LENGTH_BITS)) as usize
    }
}

impl Function {
    /// Its place among the file's homes.
    pub fn home(&self) -> usize {
        self.home as usize
    }

    pub fn line(&self) -> Option<u32> {
        self.line.map(NonZeroU32::get)
    }

    /// The last line; `None` if the function has no place among the file's lines.
    pub fn end(&self) -> Option<u32> {
        self.measures.as_ref()?.end
    }

    pub fn end_is_estimated(&self) -> bool {
        self.measures.as_ref().is_some_and(|measures| measures.end_is_estimated)
    }

    /// Whether it never ran, but lies on the lines of a function that did. Their hits are then not its own.
    pub fn is_shadowed(&self) -> bool {
        self.measures.as_ref().is_some_and(|measures| measures.is_shadowed)
    }

    pub fn lines(&self) -> Ratio {
        self.measures.as_ref().map_or_else(Ratio::default, |measures| measures.lines)
    }

    pub fn branches(&self) -> Ratio {
        self.measures.as_ref().map_or_else(Ratio::default, |measures| measures.branches)
    }

    /// The tests that ran any of its symbols.
    pub fn tests(&self) -> &TestSet {
        self.measures.as_ref().map_or(TestSet::EMPTY, |measures| &measures.tests)
    }

    /// Its lines and branches. The other metrics are left empty.
    pub fn totals(&self) -> Totals {
        Totals { lines: self.lines(), branches: self.branches(), ..Totals::default() }
    }

    pub(super) fn members<'m>(&self, all: &'m [Member]) -> &'m [Member] {
        &all[self.members.start as usize..self.members.end as usize]
    }

    pub fn span(&self) -> Option<RangeInclusive<u32>> {
        Some(self.line()?..=self.end()?)
    }
}
