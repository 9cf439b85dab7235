//! From a raw name to its scope, name and signature.
//!
//! Every C++ mangling is first turned into text, and one splitter reads that text. So a name that
//! arrives demangled groups and folds as its mangled form does.

mod cxx;
mod itanium;
mod msvc;
mod plain;
pub mod readable;
mod rust;
mod segments;
mod shapes;
mod simplify;
mod view;

use std::ops::Range;

use bumpalo::Bump;

pub use segments::split_list;
pub use view::NameView;

/// Stands for what is not known, or not shown.
pub const ELIDED: &str = "…";
pub const ANONYMOUS: &str = "(anonymous namespace)";

/// What a name proves about one of its scopes. When symbols disagree, the later variant wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    #[default]
    None,
    Namespace,
    Class,
    /// A function or variable that holds a lambda or a local class.
    Function,
}

#[derive(Clone, Debug)]
pub struct Part<Text = String> {
    pub name: Text,
    pub evidence: Evidence,
}

impl Part {
    fn new(name: impl Into<String>, evidence: Evidence) -> Self {
        Self { name: name.into(), evidence }
    }
}

/// How a symbol relates to the function that the programmer wrote.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// The function itself, or a whole copy of it.
    #[default]
    Body,
    DeletingDestructor,
    Thunk,
    /// A lambda's static invoker, conversion, constructor or destructor.
    LambdaHelper,
    /// A `.part` or `.cold` piece, or part of a coroutine.
    Piece,
    /// A static initialiser or a tool's placeholder: a symbol, but no function.
    Generated,
}

impl Role {
    pub fn label(self) -> &'static str {
        ["", "deleting destructor", "thunk", "lambda helper", "piece", "generated"][self as usize]
    }
}

/// What each mangling's parser makes. The fields mean what those of a [`NameView`] do, and the ranges are in `full`.
#[derive(Clone, Debug, Default)]
struct Name {
    scope: Vec<Part>,
    name: String,
    full: String,
    role: Role,
    parameters: Option<Range<usize>>,
    qualifiers: Range<usize>,
    context: Range<usize>,
    arguments: Vec<Range<usize>>,
    own_arguments: Option<Range<usize>>,
    instance: Range<usize>,
    is_conversion: bool,
}

impl Name {
    fn verbatim(text: &str) -> Self {
        Self { name: text.into(), full: text.into(), instance: 0..text.len(), ..Self::default() }
    }
}

/// Parses raw names into an arena.
pub struct NameParser<'a> {
    arena: &'a Bump,
    scratch: shapes::Scratch,
}

impl<'a> NameParser<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        Self { arena, scratch: shapes::Scratch::default() }
    }

    pub fn parse(&mut self, raw: &'a str) -> NameView<'a> {
        let (symbol, arena) = (plain::without_file_prefix(raw), self.arena);
        let kept = |name: Option<Name>| name.map(|name| NameView::copy(&name, arena));
        let mut itanium = |mangled| shapes::parse(mangled, arena, &mut self.scratch);
        let parsed = match symbol.as_bytes() {
            [b'_', b'R', ..] | [b'_', b'_', b'R', ..] => kept(rust::parse_mangled(symbol)),
            [b'_', b'Z', ..] => kept(rust::parse_legacy(symbol)).or_else(|| itanium(symbol)),
            [b'_', b'_', b'Z', ..] => kept(rust::parse_legacy(symbol)).or_else(|| itanium(&symbol[1..])),
            [b'?', ..] => kept(msvc::parse(symbol)),
            _ => kept(plain::parse(symbol)),
        };
        let verbatim = || NameView::copy(&Name::verbatim(symbol), arena);
        let mut name = parsed.filter(|name| !name.name.is_empty()).unwrap_or_else(verbatim);
        if plain::is_generated(name.name) {
            name.role = Role::Generated;
        }
        name
    }
}

pub fn is_lambda(name: &str) -> bool {
    name.starts_with("{lambda") || name.starts_with("{closure")
}
