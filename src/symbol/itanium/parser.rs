//! The parser's state, its cursor and its limits. The rules of the grammar are in the modules beside this one.
//!
//! Each rule returns what it read as mangled text without back-references. What is never shown (return types and
//! constraints) is dropped, and what cannot be shown with certainty becomes a placeholder.

use bumpalo::Bump;
use bumpalo::collections::{String as ArenaString, Vec as ArenaVec};

use super::Component;
use super::substitutions::{Bindings, Candidate, PackExpansion};

const MAX_DEPTH: usize = 96;
/// Each back-reference can double the text, so all bytes that are read or written count against this limit.
const MAX_WORK: usize = 4 * 1024 * 1024;
/// The work charged for entering a rule, so that backtracking is bounded too.
const RULE_WORK: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Full,
    /// For a symbol that is too large or partly unreadable: every list of types becomes one placeholder.
    NamesOnly,
}

pub struct Parser<'a> {
    pub mangled: &'a str,
    pub at: usize,
    pub detail: Detail,
    pub arena: &'a Bump,
    /// The components of the symbol's own name, as far as it has been read.
    pub components: Vec<Component<'a>>,
    pub candidates: ArenaVec<'a, Candidate<'a>>,
    /// The first substitution candidate that GCC and clang number differently.
    pub first_ambiguous: Option<usize>,
    /// Where the latest template parameter ends. Text that holds one means something else elsewhere, so it is reread.
    pub dependent_end: usize,
    pub is_rereading: bool,
    pub bindings: Bindings<'a>,
    /// While a candidate is reread, the bindings under which it first appeared.
    pub original_bindings: Option<Bindings<'a>>,
    pub expansion: Option<PackExpansion>,
    depth: usize,
    work: usize,
}

impl<'a> Parser<'a> {
    pub fn new(mangled: &'a str, detail: Detail, arena: &'a Bump) -> Self {
        Self {
            mangled,
            at: 0,
            detail,
            arena,
            components: Vec::with_capacity(8),
            candidates: ArenaVec::with_capacity_in(32, arena),
            first_ambiguous: None,
            dependent_end: 0,
            is_rereading: false,
            bindings: Bindings::Unknown,
            original_bindings: None,
            expansion: None,
            depth: 0,
            work: 0,
        }
    }

    pub fn rest(&self) -> &'a [u8] {
        self.mangled.as_bytes().get(self.at..).unwrap_or_default()
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token.as_bytes());
        self.at += if found { token.len() } else { 0 };
        found
    }

    pub fn expect(&mut self, token: &str) -> Option<()> {
        self.eat(token).then_some(())
    }

    pub fn take(&mut self, length: usize) -> Option<&'a str> {
        let text = self.mangled.get(self.at..)?.get(..length)?;
        self.at += length;
        self.work += length;
        Some(text)
    }

    pub fn take_while(&mut self, test: impl Fn(&u8) -> bool) -> Option<&'a str> {
        self.take(self.rest().iter().take_while(|byte| test(byte)).count())
    }

    pub fn take_through(&mut self, last: u8) -> Option<&'a str> {
        let start = self.at;
        self.take_while(|byte| *byte != last).and_then(|_| self.take(1))?;
        self.since(start)
    }

    pub fn since(&self, start: usize) -> Option<&'a str> {
        self.mangled.get(start..self.at)
    }

    /// Reads a length, and returns the identifier of that length.
    pub fn identifier(&mut self) -> Option<&'a str> {
        let mut length = 0usize;
        while let [digit @ b'0'..=b'9', ..] = self.rest() {
            length = length.checked_mul(10)?.checked_add(usize::from(digit - b'0'))?;
            (self.at, self.work) = (self.at + 1, self.work + 1);
        }
        self.take(length).filter(|identifier| !identifier.is_empty())
    }

    /// Reads items up to the token `end`, and that too.
    pub fn list<T>(&mut self, end: &str, read: impl Fn(&mut Self) -> Option<T>) -> Option<&'a [T]> {
        let mut items = ArenaVec::with_capacity_in(4, self.arena);
        while !self.eat(end) {
            items.push(read(self)?);
        }
        Some(items.into_bump_slice())
    }

    #[inline]
    pub fn concat(&mut self, pieces: &[&'a str]) -> Option<&'a str> {
        let length = pieces.iter().map(|piece| piece.len()).sum();
        self.charge(length)?;
        if let Some(only) = pieces.iter().find(|piece| piece.len() == length) {
            return Some(only);
        }
        let mut text = ArenaString::with_capacity_in(length, self.arena);
        pieces.iter().filter(|piece| !piece.is_empty()).for_each(|piece| text.push_str(piece));
        Some(text.into_bump_str())
    }

    pub fn charge(&mut self, work: usize) -> Option<()> {
        self.work = self.work.saturating_add(work);
        (self.work <= MAX_WORK).then_some(())
    }

    /// Runs a rule within the limits. Every cycle in the grammar must pass through here.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.charge(RULE_WORK).filter(|()| self.depth < MAX_DEPTH)?;
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }
}
