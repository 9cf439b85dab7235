//! Runs cpp_demangle within limits, and gives its text LLVM's spelling.

use std::fmt;
use std::ops::Range;

use cpp_demangle::{DemangleNodeType as Node, DemangleOptions, DemangleWrite, ParseOptions, Symbol};

use super::name::ELIDED;

/// An identifier that prints as [`ELIDED`].
pub const PLACEHOLDER: &str = "3$$$";
/// A template that prints as its arguments alone. Nothing from outside can land among template arguments.
pub const SHIELD: &str = "3$$_";

/// Reads every symbol of LLVM. Parse time can grow exponentially with this.
const DEPTH: u32 = 128;
/// Real names print in under 41 KB, but a short one can be made to print in hundreds of MB.
const PRINTED_BYTES: usize = 64 * 1024;

const INTEGER_SUFFIXES: [(&str, &str); 5] = [
    ("(unsigned int)", "u"),
    ("(unsigned long)", "ul"),
    ("(long)", "l"),
    ("(unsigned long long)", "ull"),
    ("(long long)", "ll"),
];

#[derive(Default)]
pub struct Printed {
    pub text: String,
    /// Where the outermost template argument lists are.
    pub lists: Vec<Range<usize>>,
    /// Whether cpp_demangle may have put something in the wrong place.
    pub is_suspect: bool,
}

pub fn print(mangled: &str) -> Option<Printed> {
    let symbol = Symbol::new_with_options(mangled.as_bytes(), &ParseOptions::default().recursion_limit(DEPTH)).ok()?;
    let printed = Printed { text: String::with_capacity(mangled.len() * 4), ..Printed::default() };
    let mut printer = Printer { printed, open: Vec::with_capacity(32), open_lists: 0, last: Event::Other };
    symbol
        .structured_demangle(&mut printer, &DemangleOptions::new().no_return_type().recursion_limit(2 * DEPTH))
        .ok()?;
    Some(printer.printed)
}

struct Printer {
    printed: Printed,
    open: Vec<Open>,
    open_lists: usize,
    last: Event,
}

#[derive(Clone, Copy, PartialEq)]
enum Open {
    NestedName,
    PartOfName,
    List,
    Shield,
    Parameter,
    Other,
}

/// What has just happened, if that bears on the next text.
#[derive(Clone, Copy, PartialEq)]
enum Event {
    NameInNameEnded,
    ShieldNamed,
    ShieldEnded,
    Other,
}

impl Printer {
    fn is_in_name(&self) -> bool {
        let innermost = self.open.iter().rfind(|open| **open != Open::Parameter);
        matches!(innermost, Some(Open::NestedName | Open::PartOfName))
    }

    #[inline(never)]
    fn write_with_care(&mut self, piece: &str) {
        match (std::mem::replace(&mut self.last, Event::Other), piece) {
            (Event::ShieldNamed, "<") => {
                self.last = Event::ShieldNamed;
                return;
            }
            (Event::ShieldEnded, ">") => return,
            // Each nested name ends by printing the `*`, `const` or parameters that wait for the outermost.
            (Event::NameInNameEnded, _) => self.printed.is_suspect |= !matches!(piece, "::" | ", " | ")#"),
            _ => {}
        }
        let is_abbreviated = piece.starts_with("std::basic_i") && !self.is_in_name();
        let Printed { text, is_suspect, .. } = &mut self.printed;
        match *piece.as_bytes() {
            [b'$', ..] if piece == &SHIELD[1..] => self.last = Event::ShieldNamed,
            [b'$', ..] if piece == &PLACEHOLDER[1..] => text.push_str(ELIDED),
            [b'0'..=b'9', ..] => self.write_number(piece),
            _ if is_abbreviated => {
                text.push_str(if piece.contains("iostream") { "std::iostream" } else { "std::istream" })
            }
            _ => {
                *is_suspect |= is_misprinted(text, piece);
                text.push_str(piece);
            }
        }
    }

    /// An empty pack comes with a comma too.
    #[inline]
    fn write_comma(&mut self) {
        if !matches!(self.printed.text.as_bytes(), [.., b'<'] | [.., b',', b' ']) {
            self.printed.text.push_str(", ");
        }
    }

    /// Turns `(unsigned int)` and `16` into `16u`.
    fn write_number(&mut self, digits: &str) {
        let text = &mut self.printed.text;
        let unsigned = text.strip_suffix('-').unwrap_or(text);
        let found = INTEGER_SUFFIXES.into_iter().find(|(cast, _)| unsigned.ends_with(cast));
        let (cast, suffix) = found.unwrap_or_default();
        text.replace_range(unsigned.len() - cast.len()..unsigned.len(), "");
        text.extend([digits, suffix]);
    }

    #[inline(never)]
    fn end_list(&mut self) {
        let text = &mut self.printed.text;
        // An empty pack leaves its comma behind.
        if text.ends_with(", ") {
            text.truncate(text.len() - ", ".len());
            text.extend(text.ends_with('>').then_some(' '));
        }
        self.open_lists -= 1;
        if let (0, Some(list)) = (self.open_lists, self.printed.lists.last_mut()) {
            list.end = text.len();
        }
    }
}

impl DemangleWrite for Printer {
    fn push_demangle_node(&mut self, node: Node) {
        let open = match node {
            Node::TemplateArgs if self.last == Event::ShieldNamed => Open::Shield,
            Node::TemplateArgs => Open::List,
            Node::NestedName => Open::NestedName,
            Node::Prefix | Node::TemplatePrefix | Node::UnqualifiedName => Open::PartOfName,
            Node::TemplateParam => Open::Parameter,
            _ => Open::Other,
        };
        if open == Open::Shield {
            self.last = Event::Other;
        } else if open == Open::List {
            let start = self.printed.text.len();
            self.printed.lists.extend((self.open_lists == 0).then_some(start..start));
            self.open_lists += 1;
        }
        self.open.push(open);
    }

    #[inline]
    fn pop_demangle_node(&mut self) {
        match self.open.pop() {
            Some(Open::List) => self.end_list(),
            Some(Open::Shield) => {
                let text = &mut self.printed.text;
                text.truncate(text.trim_end().len());
                self.last = Event::ShieldEnded;
            }
            Some(Open::NestedName) if self.is_in_name() => self.last = Event::NameInNameEnded,
            _ => {}
        }
    }

    #[inline]
    fn write_string(&mut self, piece: &str) -> fmt::Result {
        match (self.last, piece.as_bytes()) {
            (Event::Other, b"::") => self.printed.text.push_str("::"),
            (Event::Other, &[sign @ (b'*' | b'&' | b'<' | b'>' | b')' | b' ')]) => self.printed.text.push(sign.into()),
            (Event::Other, b", ") => self.write_comma(),
            // Most pieces are names, and few names start as the pieces that need care do.
            (Event::Other, [b'A'..=b'Z' | b'_' | b'a' | b'b' | b'd'..=b'r' | b't' | b'u', ..] | b"std" | b"std::") => {
                self.printed.text.push_str(piece);
            }
            _ => self.write_with_care(piece),
        }
        if self.printed.text.len() > PRINTED_BYTES { Err(fmt::Error) } else { Ok(()) }
    }
}

fn is_misprinted(before: &str, piece: &str) -> bool {
    match piece {
        // A pointer to a member, or the bytes of a floating-point number.
        "::*" | "[" | "-[" => true,
        // A function type's qualifiers, before its parameters.
        "(" => before.ends_with('&'),
        "const" | "volatile" => before.ends_with("( "),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(mangled: &str) -> String {
        print(mangled).unwrap().text
    }

    #[test]
    fn integers_take_suffixes() {
        assert_eq!(text("_Z1f1AILj1ELm2ELln3ELx4ELy5ELi6ELs7EE"), "f(A<1u, 2ul, -3l, 4ll, 5ull, 6, (short)7>)");
    }

    #[test]
    fn an_empty_pack_leaves_no_comma() {
        assert_eq!(text("_Z1f1AIJEiJEcJEE"), "f(A<int, char>)");
        assert_eq!(text("_Z1f1AI1BIiEJEE"), "f(A<B<int> >)");
    }

    #[test]
    fn only_outermost_lists_are_marked_and_shields_are_not() {
        let Printed { text, lists, .. } = print(&format!("_Z1f{SHIELD}I1AI1BIiEcE1CIlEE{PLACEHOLDER}")).unwrap();
        assert_eq!(text, "f(A<B<int>, char>, C<long>, …)");
        assert_eq!(lists.into_iter().map(|list| &text[list]).collect::<Vec<_>>(), ["B<int>, char", "long"]);
    }

    #[test]
    fn a_type_as_a_scope_is_suspect_only_if_something_lands_after_it() {
        assert!(print("_ZN1n4takeEPNS_3BoxEPNS0_3LidE").unwrap().is_suspect);
        assert!(!print("_ZN1n4takeEPNS_3BoxENS0_3LidE").unwrap().is_suspect);
    }
}
