//! From a raw name to its scope, name and signature.
//!
//! Mangled and demangled C++ both become a `cxx::Declaration`, so a name that arrives demangled groups and folds as its
//! mangled form does.

mod clones;
mod cxx;
mod itanium;
mod msvc;
mod name;
mod plain;
pub mod readable;
mod rust;
mod segments;

use bumpalo::Bump;

pub use name::{ANONYMOUS, ELIDED, Evidence, NameView, Part, Role, is_lambda};
pub use segments::split_list;

/// The whole text of one raw name.
pub fn demangled(raw: &str) -> String {
    NameParser::new(&Bump::new()).parse(raw).full.into()
}

/// Parses raw names into an arena.
pub struct NameParser<'a> {
    arena: &'a Bump,
    /// Holds what is needed only while one name is parsed.
    scratch: Bump,
}

impl<'a> NameParser<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        Self { arena, scratch: Bump::new() }
    }

    pub fn parse(&mut self, raw: &'a str) -> NameView<'a> {
        let (symbol, arena) = (plain::without_file_prefix(raw), self.arena);
        self.scratch.reset();
        let itanium = |mangled| itanium::parse(mangled, arena, &self.scratch);
        let parsed = match symbol.as_bytes() {
            [b'_', b'R', ..] | [b'_', b'_', b'R', ..] => rust::parse_mangled(symbol, arena),
            [b'_', b'Z', ..] => rust::parse_legacy(symbol, arena).or_else(|| itanium(symbol)),
            [b'_', b'_', b'Z', ..] => rust::parse_legacy(symbol, arena).or_else(|| itanium(&symbol[1..])),
            [b'?', ..] => msvc::parse(symbol, arena),
            _ => plain::parse(symbol, arena),
        };
        let mut name = parsed.filter(|name| !name.name.is_empty()).unwrap_or_else(|| NameView::verbatim(symbol));
        if plain::is_generated(name.name) {
            name.role = Role::Generated;
        }
        name
    }
}
