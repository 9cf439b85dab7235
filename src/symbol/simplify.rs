//! Rewrites Itanium names into ones that cpp_demangle reads rightly.
//!
//! This only needs to find where things end, so it knows the grammar's brackets and little else.

use std::sync::LazyLock;

use regex::Regex;

use super::printer::PLACEHOLDER;
use crate::support::masks;

const DEPTH: usize = 128;

/// The same name with a placeholder for all template arguments and parameters.
pub fn outline(mangled: &str) -> Option<String> {
    let mut scanner = Scanner::new(mangled)?;
    let mut out = String::from(&mangled[..scanner.at]);
    let mut enclosing = 0;
    while scanner.eat("Z") {
        enclosing += 1;
        out.push('Z');
    }
    let complete = scanner.name(&mut out)?;
    // Twice, because a template's first type is taken for its return type.
    let parameters = |out: &mut String| out.extend([PLACEHOLDER; 2]);
    parameters(&mut out);
    // Constraints are too irregular to step over, but the lambdas after them are easy to find.
    let lambdas = lambdas(mangled);
    for level in 0..enclosing {
        out.push('E');
        let mut ahead = scanner;
        let mut entity = String::new();
        if complete && ahead.skip_to_end(0).is_some() && ahead.name(&mut entity).is_some() && entity.starts_with('N') {
            scanner = ahead;
            out += &entity;
        } else {
            out += lambdas.get((lambdas.len() + level).checked_sub(enclosing)?)?;
        }
        parameters(&mut out);
    }
    // An identifier may hold a dot too.
    let clone = mangled.get(scanner.at..).and_then(|rest| rest.get(rest.find('.')?..));
    Some(out + clone.filter(|clone| !clone.contains("Frame")).unwrap_or_default())
}

/// A simple nested name for each member of a closure type in `mangled`.
fn lambdas(mangled: &str) -> Vec<String> {
    static MEMBER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:E([0-9]*_)|([0-9]\$_[0-9]+?))(cl|8__invoke|4_FUN|cv|[CD][012])").expect("the pattern is valid")
    });
    let nested = |found: regex::Captures<'_>| {
        let member = if &found[3] == "cl" { "cl" } else { "8__invoke" };
        match (found.get(1), found.get(2)) {
            (Some(number), _) => format!("NUl{PLACEHOLDER}E{}{member}E", number.as_str()),
            (_, unnamed) => format!("N{}{member}E", unnamed.map_or("", |name| name.as_str())),
        }
    };
    MEMBER.captures_iter(mangled).map(nested).collect()
}

pub fn is_constructor(mangled: &str) -> bool {
    // If the name cannot be followed, the printed one decides.
    Scanner::new(mangled).is_none_or(|mut scanner| {
        scanner.name(&mut String::with_capacity(mangled.len())) != Some(true) || scanner.is_constructor
    })
}

/// For a name that is known to be a destructor's.
pub fn is_deleting_destructor(mangled: &str) -> bool {
    let variant = |at: &usize| matches!(mangled.as_bytes()[*at..], [b'D', b'0'..=b'5', b'E' | b'B', ..]);
    (0..mangled.len()).rev().find(variant).is_some_and(|at| mangled.as_bytes()[at + 1] == b'0')
}

/// Only a namespace can hold a `static` function, which is marked with `L`.
pub fn has_internal_linkage(mangled: &str, owner: &str, name: &str) -> bool {
    masks::places(mangled.as_bytes(), |byte| byte == b'L').any(|at| {
        let after = &mangled[at + 1..];
        let unnumbered = after.trim_start_matches(|c: char| c.is_ascii_digit());
        mangled[..at].ends_with(owner) && unnumbered.len() < after.len() && unnumbered.starts_with(name)
    })
}

/// Whether a lambda initialises a variable or a data member.
pub fn has_initializer_lambda(mangled: &str) -> bool {
    memchr::memmem::find(after_leading_names(mangled.as_bytes()), b"MUl").is_some()
}

/// The letters of those names could be taken for codes.
pub fn after_leading_names(mangled: &[u8]) -> &[u8] {
    let mut rest = &mangled[mangled.iter().take_while(|byte| b"_ZNKVRO".contains(byte)).count()..];
    rest = rest.strip_prefix(b"St").unwrap_or(rest);
    loop {
        let (name_and_rest, length) = match rest.strip_prefix(b"L").unwrap_or(rest) {
            [_, b'0'..=b'9', b'0'..=b'9', ..] => return rest,
            [tens @ b'0'..=b'9', ones @ b'0'..=b'9', name @ ..] => (name, (tens - b'0') * 10 + (ones - b'0')),
            [ones @ b'0'..=b'9', name @ ..] => (name, ones - b'0'),
            _ => return rest,
        };
        rest = name_and_rest.get(usize::from(length)..).unwrap_or_default();
    }
}

#[derive(Clone, Copy)]
struct Scanner<'m> {
    mangled: &'m str,
    at: usize,
    is_constructor: bool,
}

impl<'m> Scanner<'m> {
    /// Starts after `_Z` and any thunk's offsets.
    fn new(mangled: &'m str) -> Option<Self> {
        let mut scanner = Self { mangled, at: 2, is_constructor: false };
        let offsets = if scanner.eat("Tc") { 2 } else { usize::from(scanner.eat("T")) };
        for _ in 0..offsets {
            let numbers = if scanner.eat("h") { 1 } else { 2 };
            (0..numbers).try_for_each(|_| scanner.skip_past(b'_'))?;
        }
        mangled.is_ascii().then_some(scanner)
    }

    fn rest(&self) -> &'m [u8] {
        self.mangled.as_bytes().get(self.at..).unwrap_or_default()
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token.as_bytes());
        self.at += if found { token.len() } else { 0 };
        found
    }

    fn skip_past(&mut self, byte: u8) -> Option<()> {
        self.at += memchr::memchr(byte, self.rest())? + 1;
        Some(())
    }

    fn skip_identifier(&mut self) -> Option<()> {
        let digits = self.rest().iter().take_while(|byte| byte.is_ascii_digit()).count();
        let length: usize = self.mangled.get(self.at..self.at + digits)?.parse().ok()?;
        self.at = (self.at + digits).checked_add(length).filter(|&end| end <= self.mangled.len())?;
        Some(())
    }

    /// Copies a name to `out` without its template arguments. Returns whether the scanner is now at
    /// its end; if not, constraints on its last arguments were in the way.
    fn name(&mut self, out: &mut String) -> Option<bool> {
        let nested = self.eat("N");
        out.extend(nested.then_some('N'));
        loop {
            let start = self.at;
            let mut is_name = true;
            match *self.rest() {
                [b'E', ..] if nested => {
                    self.at += 1;
                    out.push('E');
                    return Some(true);
                }
                [b'I', ..] => {
                    self.at += 1;
                    out.extend(["I", PLACEHOLDER, "E"]);
                    let skipped = self.skip_arguments();
                    if !nested || skipped != Some(true) {
                        out.extend(nested.then_some('E'));
                        return skipped.or((!nested).then_some(false));
                    }
                    continue;
                }
                // A module's name, or a substitution for one.
                [b'W', ..] => {
                    self.at += 1;
                    self.eat("P");
                    self.skip_identifier()?;
                    continue;
                }
                [b'S', b'_' | b'0'..=b'9' | b'A'..=b'Z', ..] => {
                    self.skip_past(b'_')?;
                    continue;
                }
                [b'c', b'v', ..] => {
                    out.extend(["cv", PLACEHOLDER, if nested { "E" } else { "" }]);
                    return Some(false);
                }
                [b'U', b'l', ..] => {
                    self.at += 2;
                    self.skip_to_end(0)?;
                    let number = self.at;
                    self.skip_past(b'_')?;
                    out.extend(["Ul", PLACEHOLDER, "E", &self.mangled[number..self.at]]);
                    continue;
                }
                [b'C', b'I', b'1'..=b'5', ..] => {
                    self.at += 3;
                    self.skip_one(0)?;
                    self.is_constructor = true;
                    out.push_str("C2");
                    continue;
                }
                [b'U', b't', ..] => self.skip_past(b'_')?,
                [b'0'..=b'9', ..] => self.skip_identifier()?,
                [b'B', ..] => {
                    self.at += 1;
                    self.skip_identifier()?;
                }
                [b'S', b't', ..] | [b'l', b'i', ..] => (self.at, is_name) = (start + 2, false),
                [b'K' | b'V' | b'R' | b'O' | b'L' | b'M' | b'F' | b'H', ..] => (self.at, is_name) = (start + 1, false),
                [first @ (b'C' | b'D' | b'S' | b'a'..=b'z'), _, ..] => {
                    (self.at, self.is_constructor) = (start + 2, first == b'C')
                }
                _ => return None,
            }
            out.push_str(&self.mangled[start..self.at]);
            if !nested && is_name && !matches!(self.rest(), [b'I' | b'B', ..]) {
                return Some(true);
            }
        }
    }

    /// Steps over template arguments. `Some(false)` means that it stopped at a constraint, which only
    /// a function's own arguments have.
    fn skip_arguments(&mut self) -> Option<bool> {
        while !self.eat("E") {
            if matches!(self.rest(), [b'Q', ..] | [b'T', b'k' | b'p' | b't', ..]) {
                return Some(false);
            }
            self.skip_one(0)?;
        }
        Some(true)
    }

    /// Steps past the `E` that closes the current bracket.
    fn skip_to_end(&mut self, depth: usize) -> Option<()> {
        while !self.eat("E") {
            self.skip_one(depth + 1)?;
        }
        Some(())
    }

    /// Steps over one token, or one bracketed group.
    fn skip_one(&mut self, depth: usize) -> Option<()> {
        let (length, opens) = match *self.rest() {
            _ if depth > DEPTH => return None,
            [] | [b'Q', ..] => return None,
            [b'0'..=b'9', ..] => return self.skip_identifier(),
            [b'S' | b'T' | b'A', b'_' | b'0'..=b'9', ..] | [b'S', b'A'..=b'Z', ..] => return self.skip_past(b'_'),
            [b'U', b't', ..] | [b'D', b'v' | b'F', ..] => return self.skip_past(b'_'),
            [b'T', b'L', ..] => return self.skip_past(b'_').and_then(|()| self.skip_past(b'_')),
            [b'U', b'l', ..] => {
                self.at += 2;
                return self.skip_to_end(depth).and_then(|()| self.skip_past(b'_'));
            }
            [b'L', b'_', b'Z', ..] => (3, true),
            [b'L', ..] => return self.skip_literal(depth),
            [b'X', ..] | [b'D', b't' | b'T', ..] => return self.skip_expression(depth),
            [b'N' | b'I' | b'J' | b'F' | b'Z', ..] => (1, true),
            [b'S' | b'T' | b'D', _, ..] | [b'C' | b'_', b'0'..=b'9', ..] => (2, false),
            _ => (1, false),
        };
        self.at += length;
        if opens { self.skip_to_end(depth) } else { Some(()) }
    }

    /// `L <type> <value> E`; but `L` also marks a name with internal linkage.
    fn skip_literal(&mut self, depth: usize) -> Option<()> {
        self.at += 1;
        let named = self.rest().first().is_some_and(u8::is_ascii_digit);
        self.eat("St");
        self.skip_one(depth + 1)?;
        let value = self.rest().iter().take_while(|byte| byte.is_ascii_digit() || **byte == b'n').count();
        if named && (value == 0 || self.rest().get(value) != Some(&b'E')) {
            return Some(());
        }
        self.skip_past(b'E')
    }

    /// Operators have two letters, and a few of them open a list.
    fn skip_expression(&mut self, depth: usize) -> Option<()> {
        self.at += if self.rest().starts_with(b"X") { 1 } else { 2 };
        let mut open = 1;
        while open > 0 {
            match *self.rest() {
                [b'E', ..] => (self.at, open) = (self.at + 1, open - 1),
                [b'f', b'p' | b'L', ..] => self.skip_past(b'_')?,
                [b'c' | b'i' | b't', b'l', ..] | [b's', b'r', b'0'..=b'9', ..] => {
                    (self.at, open) = (self.at + 2, open + 1)
                }
                [b'a'..=b'z', b'a'..=b'z', ..] => self.at += 2,
                _ => self.skip_one(depth + 1)?,
            }
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outline_keeps_only_names() {
        let outline = |mangled| outline(mangled).unwrap().replace(PLACEHOLDER, "?");
        assert_eq!(outline("_ZNK1n3BoxISt4pairIiLi3EEE3getEPKc.cold"), "_ZNK1n3BoxI?E3getE??.cold");
        assert_eq!(outline("_ZN1nW3mod1fEv"), "_ZN1n1fE??");
    }

    #[test]
    fn constructors_and_destructors_are_told_by_their_codes() {
        assert!(is_constructor("_ZN1AIiEC2Ev"));
        assert!(!is_constructor("_ZN2C22C2Ev"));
        assert!(is_deleting_destructor("_ZN1AD0Ev"));
        assert!(!is_deleting_destructor("_ZN3D0ED2Ev"));
    }

    #[test]
    fn internal_linkage_is_the_mark_between_owner_and_name() {
        assert!(has_internal_linkage("_ZN2nsL1gEv", "ns", "g"));
        assert!(!has_internal_linkage("_ZN3URL1gEv", "URL", "g"));
    }
}
