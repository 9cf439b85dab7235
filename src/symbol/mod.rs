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

use std::ops::Range;

pub use segments::split_list;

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
pub struct Part {
    pub name: String,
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

/// A parsed symbol. The ranges are in `full`.
#[derive(Clone, Debug, Default)]
pub struct Name {
    pub scope: Vec<Part>,
    /// With no template arguments, parameters or ABI tags.
    pub name: String,
    /// The whole demangled text, or the raw name if it is not mangled.
    pub full: String,
    pub role: Role,
    parameters: Option<Range<usize>>,
    qualifiers: Range<usize>,
    /// The parameters of the function around a lambda or a local class.
    context: Range<usize>,
    /// Every list of template arguments on the way to the name, and the function's own.
    arguments: Vec<Range<usize>>,
    own_arguments: Option<Range<usize>>,
    /// The text that tells one instantiation from another; empty if `full` does not.
    instance: Range<usize>,
    is_conversion: bool,
}

impl Name {
    pub fn parse(raw: &str) -> Self {
        let symbol = plain::without_file_prefix(raw);
        let parsed = match symbol.as_bytes() {
            [b'_', b'R', ..] | [b'_', b'_', b'R', ..] => rust::parse_mangled(symbol),
            [b'_', b'Z', ..] => rust::parse_mangled(symbol).or_else(|| shapes::parse(symbol)),
            [b'_', b'_', b'Z', ..] => rust::parse_mangled(symbol).or_else(|| shapes::parse(&symbol[1..])),
            [b'?', ..] => msvc::parse(symbol),
            _ => plain::parse(symbol),
        };
        let mut name = parsed.filter(|name| !name.name.is_empty()).unwrap_or_else(|| Self::verbatim(symbol));
        if plain::is_generated(&name.name) {
            name.role = Role::Generated;
        }
        name
    }

    fn verbatim(text: &str) -> Self {
        Self { name: text.into(), full: text.into(), instance: 0..text.len(), ..Self::default() }
    }

    /// The text between the parentheses; `None` if the name has none.
    pub fn parameters(&self) -> Option<&str> {
        self.parameters.clone().map(|range| &self.full[range])
    }

    /// What follows the parameters, such as ` const`.
    pub fn qualifiers(&self) -> &str {
        &self.full[self.qualifiers.clone()]
    }

    pub fn context(&self) -> &str {
        &self.full[self.context.clone()]
    }

    pub fn argument_lists(&self) -> impl Iterator<Item = &str> {
        self.arguments.iter().map(|range| &self.full[range.clone()])
    }

    pub fn own_arguments(&self) -> Option<&str> {
        self.own_arguments.clone().map(|range| &self.full[range])
    }

    pub fn is_template(&self) -> bool {
        !self.arguments.is_empty()
    }

    /// Equal for the variants, clones and wrappers of one instantiation; `None` if only the raw name tells.
    pub fn instance(&self) -> Option<&str> {
        Some(&self.full[self.instance.clone()]).filter(|text| !text.is_empty())
    }

    /// The name that all instantiations share: a conversion is named after a type that may vary.
    pub fn shared_name(&self) -> &str {
        if self.is_conversion { "operator T" } else { &self.name }
    }
}

pub fn is_lambda(name: &str) -> bool {
    name.starts_with("{lambda") || name.starts_with("{closure")
}
