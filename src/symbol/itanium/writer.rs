//! Joins the components of a symbol into a C++ declaration.

use std::ops::Range;

use bumpalo::Bump;

use super::printer::{self, MAX_PRINTED_BYTES};
use super::{Component, Kind, Symbol};
use crate::symbol::cxx::Declaration;
use crate::symbol::name::{ANONYMOUS, ELIDED, Evidence, MAX_SCOPES, NameView, Role};
use crate::symbol::segments::Segment;

const QUALIFIERS: [(char, &str); 5] =
    [('K', " const"), ('V', " volatile"), ('r', " restrict"), ('R', " &"), ('O', " &&")];

pub fn write<'a>(symbol: &Symbol<'_>, arena: &'a Bump) -> Option<NameView<'a>> {
    let last = symbol.components.last().filter(|_| symbol.components.len() <= MAX_SCOPES)?;
    let mut writer = Writer { text: String::with_capacity(256), segments: Vec::with_capacity(symbol.components.len()) };
    writer.text.push_str(symbol.prefix);
    symbol.components.iter().try_for_each(|component| writer.component(component))?;
    if !symbol.clone_suffix.is_empty() {
        writer.text += printer::print(&["_Z1fv", symbol.clone_suffix].concat())?.strip_prefix("f()")?;
    }
    // Only free functions are mangled with internal linkage, so the enclosing scope must be a namespace.
    if let ([.., owner, _], true) = (&mut writer.segments[..], last.has_internal_linkage) {
        owner.evidence = owner.evidence.max(Evidence::Namespace);
    }
    let (full, may_be_constructor) = (&*arena.alloc_str(&writer.text), last.kind == Kind::Constructor);
    let mut name = Declaration { full, segments: writer.segments, may_be_constructor }.into_name(arena)?;
    if last.kind == (Kind::Destructor { is_deleting: true }) && name.role == Role::Body {
        name.role = Role::DeletingDestructor;
    }
    // Instantiations that differ only in what is elided must not count as one.
    if name.argument_lists.iter().any(|list| list.contains(ELIDED)) {
        name.instance = None;
    }
    Some(name)
}

struct Writer {
    text: String,
    segments: Vec<Segment>,
}

impl Writer {
    fn component(&mut self, component: &Component<'_>) -> Option<()> {
        self.text += if self.segments.is_empty() { "" } else { "::" };
        self.text += if component.is_friend { "friend " } else { "" };
        let start = self.text.len();
        self.name(component.kind)?;
        let mut segment = Segment { name: start..self.text.len(), evidence: component.evidence, ..Segment::default() };
        component.abi_tags.iter().for_each(|tag| self.text.extend(["[abi:", tag, "]"]));
        if let Some(arguments) = component.arguments {
            self.text += if self.text.ends_with('<') { " <" } else { "<" };
            segment.arguments = Some(self.list("", arguments)?);
            self.text += if self.text.ends_with('>') { " >" } else { ">" };
        }
        if let Some(parameters) = component.parameters {
            self.text += "(";
            let explicit_object = if component.qualifiers.contains('H') { "this " } else { "" };
            segment.parameters = Some(self.list(explicit_object, if parameters == ["v"] { &[] } else { parameters })?);
            self.text += ")";
            let start = self.text.len();
            let qualifiers = QUALIFIERS.iter().filter(|(code, _)| component.qualifiers.chars().any(|c| c == *code));
            self.text.extend(qualifiers.map(|(_, word)| *word));
            segment.qualifiers = start..self.text.len();
        }
        self.segments.push(segment);
        (self.text.len() <= MAX_PRINTED_BYTES).then_some(())
    }

    fn name(&mut self, kind: Kind<'_>) -> Option<()> {
        match kind {
            Kind::Identifier(name) => match name.as_bytes().strip_prefix(b"_GLOBAL_") {
                Some([b'_' | b'.' | b'$', b'N', ..]) => self.text += ANONYMOUS,
                _ => self.text += name,
            },
            Kind::Constructor | Kind::Destructor { .. } => {
                self.text += if kind == Kind::Constructor { "" } else { "~" };
                // An unnamed class borrows the name of the scope around it.
                let is_named = |name: &Range<usize>| !self.text[name.clone()].starts_with("{unnamed");
                let mut classes = self.segments.iter().rev().map(|segment| segment.name.clone());
                let class = classes.clone().find(is_named).or(classes.next())?;
                self.text.extend_from_within(class);
            }
            Kind::LiteralOperator(suffix) => self.text.extend(["operator\"\" ", suffix]),
            Kind::Other(name) => printer::write_types(&["L_Z", name, "E"].concat(), &mut self.text)?,
        }
        Some(())
    }

    /// Returns where the list is in the text. An empty pack is an empty item, and gets no comma.
    fn list(&mut self, prefix: &str, items: &[&str]) -> Option<Range<usize>> {
        let start = self.text.len();
        for (index, item) in items.iter().filter(|item| !item.is_empty()).enumerate() {
            self.text += if index == 0 { prefix } else { ", " };
            printer::write_types(item, &mut self.text).filter(|()| self.text.len() <= MAX_PRINTED_BYTES)?;
        }
        Some(start..self.text.len())
    }
}
