//! The scopes and the function definitions of a source.

use std::ops::{Range, RangeInclusive};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ScopeKind {
    Namespace,
    /// What a macro such as `FMT_BEGIN_NAMESPACE` opens. The text does not tell which namespaces those are.
    NamespaceMacro,
    /// A class, a struct or a union.
    Class,
}

#[derive(Debug)]
pub struct Scope {
    pub kind: ScopeKind,
    pub parent: Option<usize>,
    pub lines: RangeInclusive<u32>,
    /// Whether it is a class template, or lies in one.
    pub is_template: bool,
    /// Whether it is an anonymous namespace, or lies in one.
    pub is_internal: bool,
    /// Its name as written, which is empty if it has none.
    pub(super) name: Range<usize>,
    pub(super) template: Option<Range<usize>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Specifiers {
    /// It is a template, or a member of one.
    pub is_template: bool,
    /// It is declared `inline`, or defined in its class.
    pub is_inline: bool,
    /// It is declared `static`, or lies in an anonymous namespace.
    pub is_static: bool,
    pub is_constexpr: bool,
    pub is_consteval: bool,
    /// `__global__` or `__kernel`.
    pub is_kernel: bool,
    /// `__device__`, or any function of an OpenCL file.
    pub is_device: bool,
    /// `__host__`.
    pub is_host: bool,
    /// Its symbol is its bare name, as in C or after `extern "C"`.
    pub has_c_linkage: bool,
    /// A macro comes before its name, and may stand for any of the above.
    pub has_macro: bool,
}

impl Specifiers {
    /// Whether a compiler that reads the function emits it, even if nothing uses it.
    pub fn is_always_emitted(self) -> bool {
        let is_inline = self.is_inline || self.is_constexpr || self.is_consteval;
        !(is_inline || self.is_template || self.is_static || self.has_macro || self.is_gpu_only())
    }

    pub fn is_gpu_only(self) -> bool {
        self.is_kernel || self.is_device && !self.is_host
    }
}

/// A definition with a body in braces. Lambdas and local classes are part of the function that they are in.
#[derive(Debug)]
pub struct Function {
    /// The line on which its declaration starts.
    pub first_line: u32,
    /// The line of its name.
    pub line: u32,
    /// From the line of its `{` to that of its `}`.
    pub body_lines: RangeInclusive<u32>,
    /// In [`Structure::tokens`](super::Structure::tokens), with its braces, a constructor's initialisers, and the
    /// handlers of a function that is one `try` block.
    pub body: Range<usize>,
    /// The innermost arm that holds all of its body.
    pub arm: Option<usize>,
    pub scope: Option<usize>,
    pub specifiers: Specifiers,
    /// False if a macro writes its head, as in `TEST(A, B) { }`, or if the brackets of the file do not pair up. It may
    /// then be no function at all.
    pub is_sure: bool,
    pub(super) name: Range<usize>,
    pub(super) own_name: usize,
    pub(super) parameters: Range<usize>,
}

impl Function {
    /// From its name to its closing brace.
    pub fn lines(&self) -> RangeInclusive<u32> {
        self.line..=*self.body_lines.end()
    }
}
