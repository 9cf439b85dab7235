//! What is kept of a file once its text is gone.

use crate::index::Project;
use crate::source::structure::{Declaration, Form, Use};

pub type NodeId = u32;

/// A name, as its hash. A large project uses millions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word(u64);

impl Word {
    pub const NONE: Self = Self(0);

    pub fn of(text: impl AsRef<[u8]>) -> Self {
        let bytes = text.as_ref();
        if bytes.is_empty() { Self::NONE } else { Self(xxhash_rust::xxh3::xxh3_64(bytes)) }
    }
}

/// What a test has to bring about. Each text is quoted from the source.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Need {
    /// This condition has to have this value.
    Value(Box<str>, bool),
    /// A jump to this label, which may be a case.
    Label(Box<str>),
    /// The body of this loop, handler or macro has to run.
    Body(Box<str>),
    /// This statement has to end without leaving its block.
    Past(Box<str>),
    /// A call of the function.
    Call,
    /// A call by the code that the function is passed to, since a test cannot name it.
    Callback,
    /// The source does not tell.
    Unknown,
}

impl Need {
    pub fn quote(&self) -> Option<&str> {
        match self {
            Self::Value(quote, _) | Self::Label(quote) | Self::Body(quote) | Self::Past(quote) => Some(quote),
            Self::Call | Self::Callback | Self::Unknown => None,
        }
    }

    pub fn is_call(&self) -> bool {
        matches!(self, Self::Call | Self::Callback)
    }
}

/// A function that never ran, or the lines behind one branch of a function that did.
#[derive(Clone, Debug)]
pub struct Node {
    pub file: u32,
    /// The line of the condition or the function; 0 if the report has none.
    pub line: u32,
    pub need: Need,
    /// The node's own missed lines. A function's include those of its lambdas.
    pub lines: u32,
    pub functions: u32,
    pub is_estimated: bool,
    pub(super) body: Option<u32>,
    /// Whether it is a macro or a class, which only leads to other nodes.
    pub(super) is_link: bool,
}

impl Node {
    pub(super) fn new(file: u32, line: u32, need: Need, body: Option<u32>) -> Self {
        Self { file, line, need, lines: 0, functions: 0, is_estimated: false, body, is_link: false }
    }
}

/// A function with measured lines, whether they ran or not.
#[derive(Clone, Debug, Default)]
pub struct Body {
    pub file: u32,
    /// A destructor has the name of its class.
    pub name: Word,
    /// The unqualified name of its class or namespace.
    pub owner: Word,
    /// Its place among the file's functions.
    pub measured: Option<u32>,
    /// Its qualified name, if no report has one.
    pub written: Option<Box<str>>,
    pub parameters: Option<u8>,
    pub is_member: bool,
    pub is_destructor: bool,
    /// Whether no other file can name it.
    pub is_internal: bool,
    /// Whether the source shows its name, as it does not for a function that a macro makes.
    pub is_spelled_out: bool,
    /// The function's node, if it never ran.
    pub node: Option<NodeId>,
}

impl Body {
    pub fn title(&self, project: &Project) -> String {
        let file = &project.files[self.file as usize];
        match self.measured {
            Some(index) => file.qualified_name(&file.functions[index as usize]),
            None => self.written.as_deref().unwrap_or_default().into(),
        }
    }

    pub fn short_title(&self, project: &Project) -> String {
        let file = &project.files[self.file as usize];
        let Some(function) = self.measured.map(|index| &file.functions[index as usize]) else {
            return self.title(project);
        };
        match file.home(function).parts.last().filter(|_| self.is_member) {
            Some(class) => [&class.name, "::", file.name_of(function)].concat(),
            None => file.name_of(function).into(),
        }
    }

    pub fn is_constructor(&self) -> bool {
        self.is_member && self.name == self.owner && !self.is_destructor
    }
}

/// The code that a name is used in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// Code that never ran, or a macro's definition.
    Node(NodeId),
    /// Its line ran, but a condition on that line may have kept it from running.
    Guarded(NodeId),
    Ran,
    /// Code without a count, such as a table's initialiser.
    Unmeasured,
}

#[derive(Clone, Copy, Debug)]
pub struct Reference {
    pub name: Word,
    pub scope: Word,
    pub object: Word,
    pub line: u32,
    pub form: Form,
    pub arguments: Option<u8>,
    pub body: Option<u32>,
    pub origin: Origin,
}

impl Reference {
    pub fn new(found: &Use<'_>, body: Option<u32>, origin: Origin) -> Self {
        let &Use { name, scope, object, line, form, arguments, .. } = found;
        Self {
            name: Word::of(name),
            scope: Word::of(scope),
            object: Word::of(object),
            line,
            form,
            arguments,
            body,
            origin,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Declared {
    pub name: Word,
    pub class: Word,
    pub may_override: bool,
    pub is_private: bool,
    pub is_exported: bool,
}

impl From<&Declaration<'_>> for Declared {
    fn from(&Declaration { name, class, may_override, is_private, is_exported }: &Declaration<'_>) -> Self {
        Self { name: Word::of(name), class: Word::of(class), may_override, is_private, is_exported }
    }
}

/// Nodes and bodies are numbered within the file.
#[derive(Default)]
pub struct Scan {
    /// Whether its source was read, as C or C++.
    pub is_read: bool,
    pub nodes: Vec<Node>,
    pub bodies: Vec<Body>,
    /// The node of each of the file's line records, if it never ran.
    pub owners: Vec<Option<NodeId>>,
    pub references: Vec<Reference>,
    pub declared: Vec<Declared>,
    /// The class, name and type of each field.
    pub fields: Vec<[Word; 3]>,
    /// For each measured member of a specialisation, its place among the file's functions and that class's name.
    pub specialisations: Vec<(u32, String)>,
    pub macros: Vec<(Word, NodeId)>,
    /// From each `goto` that never ran to its label, with its line.
    pub jumps: Vec<(NodeId, NodeId, u32)>,
    /// The words that a macro pastes to its arguments.
    pub fragments: Vec<Word>,
}
