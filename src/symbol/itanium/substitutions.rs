//! Back-references: substitutions, template parameters and pack expansions.

use std::ops::Range;

use super::names::NameOf;
use super::parser::{Detail, Parser};
use super::printer::UNKNOWN;

#[derive(Clone, Copy, PartialEq)]
pub enum Argument<'a> {
    One(&'a str),
    Pack(&'a [&'a str]),
}

impl<'a> Argument<'a> {
    pub fn items(&self) -> &[&'a str] {
        match self {
            Self::One(text) => std::slice::from_ref(text),
            Self::Pack(items) => items,
        }
    }
}

/// What template parameters stand for.
#[derive(Clone, Copy)]
pub enum Bindings<'a> {
    Unknown,
    /// In a lambda's signature they are its `auto` parameters.
    Auto,
    Arguments(&'a [Argument<'a>]),
}

impl<'a> Bindings<'a> {
    fn get(self, index: usize) -> Option<Argument<'a>> {
        if let Self::Arguments(arguments) = self { arguments.get(index).copied() } else { None }
    }
}

/// A type, or the prefix of a name, that a substitution can refer to.
#[derive(Clone)]
pub struct Candidate<'a> {
    /// `None` if it holds a template parameter. Then `source` is read again at each use.
    text: Option<&'a str>,
    source: Range<usize>,
    is_type: bool,
    bindings: Bindings<'a>,
}

#[derive(Clone, Copy, Default)]
pub struct PackExpansion {
    index: usize,
    /// Known once the pattern has named its pack.
    length: Option<usize>,
}

impl<'a> Parser<'a> {
    pub fn add_candidate(&mut self, start: usize, text: &'a str, is_type: bool) {
        if !self.is_rereading {
            let text = (self.dependent_end <= start).then_some(text);
            self.candidates.push(Candidate { text, source: start..self.at, is_type, bindings: self.bindings });
        }
    }

    /// Gives the present bindings to candidates that were read before the arguments that they refer to.
    pub fn rebind_candidates(&mut self, from: usize, is_early: impl Fn(Bindings<'a>) -> bool) {
        let later = self.candidates.iter_mut().rev().take_while(|candidate| candidate.source.end > from);
        later.filter(|candidate| is_early(candidate.bindings)).for_each(|early| early.bindings = self.bindings);
    }

    pub fn mark_later_candidates_ambiguous(&mut self) {
        self.first_ambiguous.get_or_insert(self.candidates.len());
    }

    pub fn substitution(&mut self) -> Option<&'a str> {
        if let [b'S', b'a'..=b'z', ..] = self.rest() {
            return self.take(2);
        }
        self.expect("S")?;
        let index = self.index(36)?;
        if self.detail == Detail::NamesOnly || self.first_ambiguous.is_some_and(|first| index >= first) {
            return Some(UNKNOWN);
        }
        let Candidate { text, source, is_type, bindings } = self.candidates.get(index)?.clone();
        let text = text.or_else(|| {
            // The input is cut where the candidate ends, or what follows it would be read too.
            let outer = (self.mangled, self.original_bindings.replace(bindings));
            self.mangled = self.mangled.get(..source.end)?;
            let text = self.reread(source.start, |this| {
                if is_type { this.type_text() } else { Some(this.prefix(NameOf::Type)?.text) }
            });
            (self.mangled, self.original_bindings) = outer;
            text
        })?;
        if is_type { self.charge(text.len()).map(|()| text) } else { self.concat(&["N", text, "E"]) }
    }

    pub fn template_parameter(&mut self) -> Option<&'a str> {
        let start = self.at;
        self.expect("T")?;
        if self.eat("L") {
            return self.index(10).and(self.index(10)).map(|_| UNKNOWN);
        }
        let index = self.index(10)?;
        self.dependent_end = self.at;
        let bound = self.bindings.get(index);
        self.charge(bound.map_or(0, |bound| bound.items().iter().map(|item| 1 + item.len()).sum()))?;
        // Demanglers disagree on whose parameter it is when a substitution brings it from another function.
        if self.original_bindings.is_some_and(|original| original.get(index) != bound) {
            return Some(UNKNOWN);
        }
        Some(match (bound, &mut self.expansion) {
            (None, _) if matches!(self.bindings, Bindings::Auto) => self.since(start)?,
            (Some(Argument::One(text)), _) => text,
            (Some(Argument::Pack(items)), Some(expansion)) => {
                expansion.length.get_or_insert(items.len());
                items.get(expansion.index).unwrap_or(&UNKNOWN)
            }
            _ => UNKNOWN,
        })
    }

    /// Reads the pattern that starts here once for each item of its pack.
    pub fn pack_expansion(&mut self, pattern: fn(&mut Self) -> Option<&'a str>) -> Option<&'a str> {
        let (start, outer) = (self.at, self.expansion.replace(PackExpansion::default()));
        let first = pattern(self)?;
        let text = match self.expansion?.length {
            None if matches!(self.bindings, Bindings::Auto) && first.contains('T') => self.concat(&["Dp", first])?,
            None => UNKNOWN,
            Some(0) => "",
            length @ Some(count) => {
                let mut items = vec![first];
                for index in 1..count {
                    self.expansion = Some(PackExpansion { index, length });
                    items.push(self.reread(start, pattern)?);
                }
                self.concat(&items)?
            }
        };
        self.expansion = outer;
        Some(text)
    }

    /// Reads something that has template parameters of its own.
    pub fn with_own_bindings<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let outer = (self.bindings, self.original_bindings.take());
        let result = self.nested(read);
        (self.bindings, self.original_bindings) = outer;
        result
    }

    /// Reads earlier text again, because its template parameters now stand for something else.
    pub fn reread<T>(&mut self, from: usize, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let resume = (self.at, self.is_rereading);
        (self.at, self.is_rereading) = (from, true);
        let result = self.nested(read);
        (self.at, self.is_rereading) = resume;
        self.dependent_end = self.at;
        result
    }

    /// `_` is 0, `0_` is 1, and so on.
    fn index(&mut self, radix: u32) -> Option<usize> {
        let digits = self.take_while(|byte| char::from(*byte).is_digit(radix))?;
        self.expect("_")?;
        if digits.is_empty() { Some(0) } else { usize::from_str_radix(digits, radix).ok()?.checked_add(1) }
    }
}
