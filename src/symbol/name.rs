//! The parts of a name, as every parser gives them.

use std::ops::Range;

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

#[derive(Clone, Debug, PartialEq)]
pub struct Part<Text = String> {
    pub name: Text,
    pub evidence: Evidence,
}

impl Part {
    pub(super) fn new(name: impl Into<String>, evidence: Evidence) -> Self {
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

/// What each mangling's parser makes. The fields mean what those of a `NameView` do, and the ranges are in `full`.
#[derive(Clone, Debug, Default)]
pub struct Name {
    pub scope: Vec<Part>,
    pub name: String,
    pub full: String,
    pub role: Role,
    pub parameters: Option<Range<usize>>,
    pub qualifiers: Range<usize>,
    pub context: Range<usize>,
    pub arguments: Vec<Range<usize>>,
    pub own_arguments: Option<Range<usize>>,
    pub instance: Range<usize>,
    pub is_conversion: bool,
}

impl Name {
    pub fn verbatim(text: &str) -> Self {
        Self { name: text.into(), full: text.into(), instance: 0..text.len(), ..Self::default() }
    }
}

pub fn is_lambda(name: &str) -> bool {
    name.starts_with("{lambda") || name.starts_with("{closure")
}
