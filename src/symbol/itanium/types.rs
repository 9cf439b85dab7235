//! The grammar of types and template arguments.

use bumpalo::collections::Vec as ArenaVec;

use super::names::NameOf;
use super::parser::{Detail, Parser};
use super::printer::{GROUP, UNKNOWN};
use super::substitutions::Argument;

/// Stands for an empty list of arguments, which cpp_demangle rejects. A literal with no digits prints as nothing.
const NO_ARGUMENTS: &str = "LiE";

impl<'a> Parser<'a> {
    /// One type, or any number of them if it is a pack expansion.
    pub fn type_text(&mut self) -> Option<&'a str> {
        let start = self.at;
        let text = match self.rest() {
            [b'a'..=b'q' | b's' | b't' | b'v'..=b'z', ..] => return self.take(1),
            [b'D', b'a' | b'c'..=b'f' | b'h' | b'i' | b'n' | b's' | b'u', ..] => return self.take(2),
            [b'D', b'F', rest @ ..] => {
                return self.take(3 + rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
            }
            // LLVM prints these two by their short names, and cpp_demangle in full.
            [b'S', b'i', ..] => return self.take(2).map(|_| "NSt7istreamE"),
            [b'S', b'd', ..] => return self.take(2).map(|_| "NSt8iostreamE"),
            [b'S', b'_' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b's', ..] => {
                let text = self.substitution()?;
                if !self.rest().starts_with(b"I") {
                    return Some(text);
                }
                self.instantiation(text)?
            }
            _ => self.nested(Self::compound_type)?,
        };
        self.add_candidate(start, text, true);
        Some(if self.detail == Detail::Full { text } else { UNKNOWN })
    }

    fn compound_type(&mut self) -> Option<&'a str> {
        let start = self.at;
        let qualifiers = self.take_while(|byte| matches!(byte, b'r' | b'V' | b'K'))?;
        let pieces = match self.rest() {
            [b'F', ..] | [b'D', b'o' | b'O' | b'x', ..] => return self.function_type(qualifiers),
            _ if !qualifiers.is_empty() => match self.type_text()? {
                // Next to a function type, the qualifiers would be read as a member function's.
                inner if inner.starts_with('F') || inner.starts_with("Do") => return Some(UNKNOWN),
                inner => [qualifiers, inner, ""],
            },
            [b'P' | b'R' | b'O' | b'C' | b'G', ..] => [self.take(1)?, self.type_text()?, ""],
            [b'M', ..] => {
                [self.take(1)?, self.type_text().and_then(|class| self.grouped(&[class]))?, self.type_text()?]
            }
            [b'A', b'_' | b'0'..=b'9', ..] | [b'D', b'v', b'0'..=b'9', ..] => {
                [self.take_through(b'_')?, self.type_text()?, ""]
            }
            [b'A', ..] => {
                self.at += 1;
                let (length, (), element) = (self.expression()?, self.expect("_")?, self.type_text()?);
                return if length.starts_with('L') { self.concat(&["A", length, "_", element]) } else { Some(UNKNOWN) };
            }
            [b'D', b'p', ..] => return self.take(2).and_then(|_| self.pack_expansion(Self::type_text)),
            [b'D', b't' | b'T', ..] => return self.decltype(),
            [b'D', b'k' | b'K', ..] => {
                self.take(2).and_then(|_| self.class_type())?;
                // This is a constrained `auto`, which the ABI counts as a candidate and clang does not.
                self.mark_later_candidates_ambiguous();
                return Some(UNKNOWN);
            }
            [b'D', b'y', ..] => {
                self.take(2).and_then(|_| self.type_text())?;
                return self.expression().map(|_| UNKNOWN);
            }
            [b'D', b'B' | b'U', b'0'..=b'9', ..] => return self.take_through(b'_'),
            [b'T', b's' | b'u' | b'e', ..] => [self.take(2)?, self.class_type()?, ""],
            [b'T', ..] => {
                let text = self.template_parameter()?;
                if !self.rest().starts_with(b"I") {
                    return Some(text);
                }
                self.add_candidate(start, text, true);
                return self.instantiation(text);
            }
            [b'u', ..] => {
                self.take(1).and_then(|_| self.identifier())?;
                let is_template = self.rest().starts_with(b"I");
                return if is_template { self.template_arguments().map(|_| UNKNOWN) } else { self.since(start) };
            }
            [b'U', b'0'..=b'9', ..] => {
                self.take(1).and_then(|_| self.identifier())?;
                [self.since(start)?, self.type_text()?, ""]
            }
            [b'Z', ..] => return self.with_own_bindings(Self::class_type),
            _ => return self.class_type(),
        };
        self.concat(&pieces)
    }

    fn class_type(&mut self) -> Option<&'a str> {
        let name = self.name(NameOf::Type)?;
        self.concat(&["N", name.text, "E"])
    }

    fn function_type(&mut self, qualifiers: &'a str) -> Option<&'a str> {
        let mut is_printable = true;
        let exceptions = if self.eat("Do") { "Do" } else { "" };
        if self.eat("DO") {
            is_printable = false;
            self.list("E", Self::expression)?;
        }
        self.eat("Dx");
        self.expect("F")?;
        self.eat("Y");
        let (result, mut parameters) = (self.type_text()?, Vec::new());
        while !self.eat("E") {
            if let [b'R' | b'O', b'E', ..] = self.rest() {
                // cpp_demangle would print this qualifier before the parameters.
                (self.at, is_printable) = (self.at + 1, false);
            } else {
                parameters.push(self.type_text()?);
            }
        }
        // cpp_demangle would leave out the space after a nested name.
        let result = if result.starts_with('N') { self.grouped(&[result])? } else { result };
        let parameters = self.parameter_list(&parameters)?;
        if is_printable { self.concat(&[qualifiers, exceptions, "F", result, parameters, "E"]) } else { Some(UNKNOWN) }
    }

    pub fn decltype(&mut self) -> Option<&'a str> {
        self.at += 2;
        self.list("E", Self::expression).map(|_| UNKNOWN)
    }

    /// Reads the arguments that follow `template`.
    pub fn instantiation(&mut self, template: &'a str) -> Option<&'a str> {
        let (scope, arguments) = (self.as_scope(template)?, self.template_arguments()?);
        let text = self.with_arguments(scope, self.flattened(arguments))?;
        self.concat(&["N", text, "E"])
    }

    pub fn template_arguments(&mut self) -> Option<&'a [Argument<'a>]> {
        self.expect("I")?;
        let arguments = self.list("E", |this| this.template_argument().filter(|_| this.skip_constraint().is_some()))?;
        Some(if self.detail == Detail::Full { arguments } else { &[Argument::One(UNKNOWN)] })
    }

    pub fn template_argument(&mut self) -> Option<Argument<'a>> {
        self.nested(|this| {
            this.skip_parameter_declaration()?;
            Some(if this.eat("J") || this.eat("I") {
                let items = this.list("E", Self::template_argument)?;
                Argument::Pack(this.flattened(items))
            } else if this.eat("X") {
                let items = this.list("E", Self::expression)?;
                Argument::One(this.concat(items)?)
            } else if this.rest().starts_with(b"L") {
                Argument::One(this.literal()?)
            } else {
                Argument::One(this.type_text()?)
            })
        })
    }

    /// Skips the declaration of a template parameter, and returns whether there was one.
    pub fn skip_parameter_declaration(&mut self) -> Option<bool> {
        let [b'T', kind @ (b'y' | b'k' | b'n' | b't' | b'p'), ..] = *self.rest() else { return Some(false) };
        self.at += 2;
        self.nested(|this| match kind {
            b'k' => this.name(NameOf::Type).map(drop),
            b'n' => this.type_text().map(drop),
            b't' => this.list("E", |this| this.skip_parameter_declaration()?.then_some(())).map(drop),
            b'p' => this.skip_parameter_declaration().map(drop),
            _ => Some(()),
        })?;
        Some(true)
    }

    /// Skips a `requires` clause, if there is one.
    pub fn skip_constraint(&mut self) -> Option<()> {
        if self.eat("Q") { self.expression().map(drop) } else { Some(()) }
    }

    pub fn flattened(&self, arguments: &[Argument<'a>]) -> &'a [&'a str] {
        let mut items = ArenaVec::with_capacity_in(arguments.len(), self.arena);
        arguments.iter().flat_map(Argument::items).for_each(|item| items.push(*item));
        items.into_bump_slice()
    }

    pub fn with_arguments(&mut self, template: &'a str, arguments: &[&'a str]) -> Option<&'a str> {
        let arguments = self.concat(arguments)?;
        self.concat(&[template, "I", if arguments.is_empty() { NO_ARGUMENTS } else { arguments }, "E"])
    }

    /// Wraps types so that cpp_demangle cannot move a `*` or `const` from outside in among them.
    pub fn grouped(&mut self, types: &[&'a str]) -> Option<&'a str> {
        self.with_arguments(GROUP, types)
    }

    pub fn parameter_list(&mut self, types: &[&'a str]) -> Option<&'a str> {
        if types == ["v"] || types.iter().all(|text| text.is_empty()) { Some("v") } else { self.grouped(types) }
    }

    /// The components that make a type the scope of a further name.
    pub fn as_scope(&mut self, type_text: &'a str) -> Option<&'a str> {
        match type_text.strip_prefix('N').and_then(|rest| rest.strip_suffix('E')) {
            None if type_text.starts_with(['S', 'T']) => Some(type_text),
            components => components.or_else(|| self.grouped(&[type_text])),
        }
    }
}
