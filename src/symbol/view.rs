//! A parsed name whose text is in an arena, so that a file's thousands take no allocation each.

use std::ops::Range;

use bumpalo::Bump;

use super::name::{Name, Part, Role};

#[derive(Clone, Copy, Debug, PartialEq)]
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
    is_conversion: bool,
}

impl<'a> NameView<'a> {
    pub(super) fn copy(name: &Name, arena: &'a Bump) -> Self {
        Self::rewritten(name, arena, arena.alloc_str(&name.full), |at| at, |word| arena.alloc_str(word))
    }

    /// `name` with another `full` text. `moved` gives each old place in that, and `word` each name's new spelling.
    #[inline]
    pub(super) fn rewritten(
        name: &Name,
        arena: &'a Bump,
        full: &'a str,
        moved: impl Fn(usize) -> usize,
        mut word: impl FnMut(&str) -> &'a str,
    ) -> Self {
        let text =
            |range: &Range<usize>| if range.is_empty() { "" } else { &full[moved(range.start)..moved(range.end)] };
        let part = |part: &Part| Part { name: word(&part.name), evidence: part.evidence };
        Self {
            scope: arena.alloc_slice_fill_iter(name.scope.iter().map(part)),
            name: word(&name.name),
            full,
            role: name.role,
            parameters: name.parameters.as_ref().map(text),
            qualifiers: text(&name.qualifiers),
            context: text(&name.context),
            argument_lists: arena.alloc_slice_fill_iter(name.arguments.iter().map(text)),
            own_arguments: name.own_arguments.as_ref().map(text),
            instance: Some(text(&name.instance)).filter(|text| !text.is_empty()),
            is_conversion: name.is_conversion,
        }
    }

    pub fn is_template(&self) -> bool {
        !self.argument_lists.is_empty()
    }

    /// The name that all instantiations share: a conversion is named after a type that may vary.
    pub fn shared_name(&self) -> &'a str {
        if self.is_conversion { "operator T" } else { self.name }
    }
}
