//! From a raw name to its scope, name and signature.
//!
//! Every C++ mangling is first turned into text, and one splitter reads that text. So a name that
//! arrives demangled groups and folds as its mangled form does.

mod clones;
mod cxx;
mod expand;
mod hazards;
mod itanium;
mod msvc;
mod name;
mod operands;
mod plain;
mod printer;
pub mod readable;
mod rust;
mod segments;
mod shapes;
mod simplify;
mod view;

use bumpalo::Bump;

use name::Name;
pub use name::{ANONYMOUS, ELIDED, Evidence, Part, Role, is_lambda};
pub use segments::split_list;
pub use view::NameView;

/// The whole text of one raw name.
pub fn demangled(raw: &str) -> String {
    NameParser::new(&Bump::new()).parse(raw).full.into()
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
