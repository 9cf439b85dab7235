//! The grammar of a whole symbol, and of a function with its parameters, which the ABI calls an encoding.

use bumpalo::collections::Vec as ArenaVec;

use super::Symbol;
use super::names::NameOf;
use super::parser::{Detail, Parser};
use super::printer::UNKNOWN;

/// The code of each special name, the number of `this` adjustments that follow it, and its words.
const SPECIAL_NAMES: [(&str, usize, &str); 12] = [
    ("Th", 1, "non-virtual thunk to "),
    ("Tv", 1, "virtual thunk to "),
    ("Tc", 2, "covariant return thunk to "),
    ("TV", 0, "vtable for "),
    ("TT", 0, "VTT for "),
    ("TI", 0, "typeinfo for "),
    ("TS", 0, "typeinfo name for "),
    ("GV", 0, "guard variable for "),
    ("TH", 0, "TLS init function for "),
    ("TW", 0, "TLS wrapper function for "),
    ("GTt", 0, "transaction clone for "),
    ("GTn", 0, "non-transaction clone for "),
];

impl<'a> Parser<'a> {
    pub fn symbol(mut self) -> Option<Symbol<'a>> {
        self.expect("_Z")?;
        let prefix = self.special_name()?;
        let clone_suffix = if self.detail == Detail::Full {
            self.encoding(NameOf::Symbol)?;
            self.mangled.get(self.at..).filter(|rest| rest.is_empty() || rest.starts_with('.'))?
        } else {
            // The parameters are not read, since they may be what failed. A coroutine's `.Frame` is one of them.
            let name = self.name(NameOf::Symbol)?;
            self.record_parameters(&[UNKNOWN], name.qualifiers);
            let rest = self.mangled.get(self.at..)?;
            rest.find('.').map(|dot| &rest[dot..]).filter(|suffix| !suffix.contains("Frame")).unwrap_or_default()
        };
        Some(Symbol { prefix, components: self.components, clone_suffix })
    }

    fn special_name(&mut self) -> Option<&'static str> {
        let found = SPECIAL_NAMES.iter().find(|(code, ..)| self.rest().starts_with(code.as_bytes()));
        let Some(&(code, adjustments, words)) = found else { return Some("") };
        // In a plain thunk, the second letter of the code is also the start of the adjustment.
        self.at += if adjustments == 1 { 1 } else { code.len() };
        for _ in 0..adjustments {
            let numbers = if self.eat("h") { 1 } else { self.expect("v").map(|()| 2)? };
            (0..numbers).try_for_each(|_| self.take_through(b'_').map(drop))?;
        }
        Some(words)
    }

    /// A name, and its parameters if it is a function's. The text is empty for the symbol, which has components instead.
    pub fn encoding(&mut self, of: NameOf) -> Option<&'a str> {
        let is_over = |this: &Self| matches!(this.rest(), [] | [b'E' | b'.' | b'Q', ..]);
        let name = self.name(of)?;
        if is_over(self) {
            return self.concat(&["N", name.qualifiers, name.text, "E"]);
        }
        if name.is_template && !name.lacks_return_type {
            self.type_text()?;
        }
        let mut parameters = ArenaVec::with_capacity_in(4, self.arena);
        while !is_over(self) {
            parameters.push(self.type_text()?);
        }
        self.skip_constraint()?;
        if of == NameOf::Symbol {
            self.record_parameters(parameters.into_bump_slice(), name.qualifiers);
            return Some("");
        }
        // cpp_demangle takes the first type of every template for its return type.
        let result = if name.is_template { "v" } else { "" };
        let parameters = Some(self.concat(&parameters)?).filter(|text| !text.is_empty()).unwrap_or("v");
        // After `N`, the first letter of an operator such as `rs` would be read as `restrict`.
        let (open, close) = if name.text.starts_with('r') { ("", "") } else { ("N", "E") };
        self.concat(&[open, name.qualifiers, name.text, close, result, parameters])
    }

    fn record_parameters(&mut self, parameters: &'a [&'a str], qualifiers: &'a str) {
        let parameters = if self.detail == Detail::Full { parameters } else { &[UNKNOWN] };
        if let Some(function) = self.components.last_mut() {
            (function.parameters, function.qualifiers) = (Some(parameters), qualifiers);
        }
    }
}
