//! The parts of a name, as every parser gives them.

/// Stands for what is not known, or not shown.
pub const ELIDED: &str = "…";
pub const ANONYMOUS: &str = "(anonymous namespace)";
/// No real code nests deeper, and each scope becomes a page.
pub const MAX_SCOPES: usize = 64;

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

/// One scope of a name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Part<Text = String> {
    pub name: Text,
    pub evidence: Evidence,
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

/// A parsed name. Its text is in an arena, so that the thousands of names in a file need no allocation each.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct NameView<'a> {
    pub scope: &'a [Part<&'a str>],
    /// With no template arguments, parameters or ABI tags.
    pub name: &'a str,
    /// The whole demangled text, or the raw name if it is not mangled.
    pub full: &'a str,
    pub role: Role,
    /// The text between the parentheses; `None` if the name has none.
    pub parameters: Option<&'a str>,
    /// What follows the parameters, such as ` const`.
    pub qualifiers: &'a str,
    /// The parameters of the function around a lambda or a local class.
    pub context: &'a str,
    /// Every list of template arguments on the way to the name, and the function's own.
    pub argument_lists: &'a [&'a str],
    pub own_arguments: Option<&'a str>,
    /// Equal for the variants, clones and wrappers of one instantiation; `None` if only the raw name tells.
    pub instance: Option<&'a str>,
    pub(super) is_conversion: bool,
}

impl<'a> NameView<'a> {
    pub(super) fn verbatim(text: &'a str) -> Self {
        Self { name: text, full: text, instance: Some(text).filter(|text| !text.is_empty()), ..Self::default() }
    }

    pub fn is_template(&self) -> bool {
        !self.argument_lists.is_empty()
    }

    /// The name that all instantiations share. A conversion's type may vary, so it is called `operator T`.
    pub fn shared_name(&self) -> &'a str {
        if self.is_conversion { "operator T" } else { self.name }
    }
}

pub fn is_lambda(name: &str) -> bool {
    name.starts_with("{lambda") || name.starts_with("{closure")
}
