//! The grammar of names.

use bumpalo::collections::Vec as ArenaVec;

use super::parser::{Detail, Parser};
use super::printer::PLACEHOLDER;
use super::substitutions::Bindings;
use super::{Component, Kind};
use crate::symbol::name::Evidence;

#[derive(Clone, Copy, PartialEq)]
pub enum NameOf {
    /// The symbol itself, or a function that it is local to. Only these components are recorded.
    Symbol,
    /// A function that a type mentions. As with the symbol, its arguments bind the template parameters that follow.
    Function,
    Type,
}

#[derive(Default)]
pub struct QualifiedName<'a> {
    pub qualifiers: &'a str,
    /// The mangled components, without `N` and `E` around them.
    pub text: &'a str,
    pub is_template: bool,
    /// Constructors and conversions have no mangled return type, even as templates.
    pub lacks_return_type: bool,
}

impl<'a> Parser<'a> {
    /// The component that was read last, if the components of this name are recorded.
    fn recorded(&mut self, of: NameOf) -> Option<&mut Component<'a>> {
        self.components.last_mut().filter(|_| of == NameOf::Symbol)
    }

    pub fn name(&mut self, of: NameOf) -> Option<QualifiedName<'a>> {
        if self.eat("N") {
            let qualifiers = self.take_while(|byte| matches!(byte, b'r' | b'V' | b'K' | b'R' | b'O' | b'H'))?;
            let name = self.prefix(of)?;
            self.expect("E").map(|()| QualifiedName { qualifiers, ..name })
        } else if self.eat("Z") {
            self.nested(|this| this.local_name(of))
        } else {
            self.unscoped_name(of)
        }
    }

    fn local_name(&mut self, of: NameOf) -> Option<QualifiedName<'a>> {
        let function = self.encoding(if of == NameOf::Symbol { of } else { NameOf::Function })?;
        self.expect("E")?;
        if let Some(enclosing) = self.recorded(of) {
            // An `extern "C"` function has no parameters to show that it is one.
            enclosing.evidence = Evidence::Function;
        }
        // The number of a default argument, and the discriminator after the entity, are not shown.
        if let [b'd', b'_' | b'0'..=b'9', ..] = self.rest() {
            self.take_through(b'_')?;
        }
        let entity = self.name(of)?;
        match self.rest() {
            [b'_', b'0'..=b'9', ..] => self.at += 2,
            [b'_', b'_', b'0'..=b'9', ..] => self.take(2).and_then(|_| self.take_through(b'_')).map(drop)?,
            _ => {}
        }
        let scope = self.grouped(&["L_Z", function, "E"])?;
        Some(QualifiedName { text: self.concat(&[scope, entity.text])?, ..entity })
    }

    fn unscoped_name(&mut self, of: NameOf) -> Option<QualifiedName<'a>> {
        let (start, mut name) = (self.at, QualifiedName::default());
        let is_substituted = self.rest().starts_with(b"S") && !self.rest().starts_with(b"St");
        if self.rest().starts_with(b"S") {
            self.substituted_prefix(of, &mut name)?;
        }
        if !is_substituted {
            self.unqualified_name(of, &mut name)?;
        }
        if self.rest().starts_with(b"I") {
            if !is_substituted {
                self.add_candidate(start, name.text, false);
            }
            self.append_arguments(of, &mut name)?;
        }
        Some(name)
    }

    /// The components of a nested name, up to its `E`.
    pub fn prefix(&mut self, of: NameOf) -> Option<QualifiedName<'a>> {
        let (start, mut name) = (self.at, QualifiedName::default());
        let is_over = |this: &Self| matches!(this.rest(), [] | [b'E', ..]);
        // If the last component is a conversion: where it starts, and the text before it.
        let mut conversion = None;
        while !is_over(self) {
            let last_conversion = conversion.take();
            match self.rest() {
                [b'S', ..] => {
                    self.substituted_prefix(of, &mut name)?;
                    continue;
                }
                // This follows a variable or data member whose initialiser holds a lambda.
                [b'M', ..] => {
                    self.at += 1;
                    self.recorded(of).into_iter().for_each(|variable| variable.evidence = Evidence::Function);
                    continue;
                }
                [b'I', ..] => {
                    let arguments_start = self.at;
                    self.append_arguments(of, &mut name)?;
                    // The type of a conversion refers to the arguments that follow it, so both are read again.
                    if let Some((source, before)) = last_conversion.filter(|_| of != NameOf::Type) {
                        self.components.pop_if(|_| of == NameOf::Symbol);
                        self.rebind_candidates(source, |_| true);
                        name.text = before;
                        self.reread(source, |this| this.unqualified_name(of, &mut name))?;
                        self.reread(arguments_start, |this| this.append_arguments(of, &mut name))?;
                    }
                }
                [b'T', ..] | [b'D', b't' | b'T', ..] if of != NameOf::Symbol => {
                    let scope = if self.rest()[0] == b'T' { self.template_parameter()? } else { self.decltype()? };
                    let scope = self.as_scope(scope)?;
                    name.text = self.concat(&[name.text, scope])?;
                }
                rest => {
                    conversion = rest.starts_with(b"cv").then_some((self.at, name.text));
                    self.unqualified_name(of, &mut name)?;
                }
            }
            if !is_over(self) {
                self.add_candidate(start, name.text, false);
            }
        }
        Some(name)
    }

    fn substituted_prefix(&mut self, of: NameOf, name: &mut QualifiedName<'a>) -> Option<()> {
        let text = self.substitution()?;
        let scope = self.as_scope(text)?;
        name.text = self.concat(&[name.text, scope])?;
        if of != NameOf::Symbol {
            return Some(());
        }
        let class = |identifier| Component { kind: Kind::Identifier(identifier), ..Component::default() };
        let stream = |identifier| Component { arguments: Some(&["c", "NSt11char_traitsIcEE"]), ..class(identifier) };
        let abbreviated = match text {
            "St" => None,
            "Sa" => Some(class("allocator")),
            "Sb" => Some(class("basic_string")),
            "Ss" => Some(class("string")),
            "So" => Some(class("ostream")),
            "Si" => Some(stream("basic_istream")),
            "Sd" => Some(stream("basic_iostream")),
            // Only the name of a module can be substituted here, and that is not shown.
            _ => return (self.detail == Detail::NamesOnly).then_some(()),
        };
        self.components.push(class("std"));
        self.components.extend(abbreviated);
        Some(())
    }

    pub fn append_arguments(&mut self, of: NameOf, name: &mut QualifiedName<'a>) -> Option<()> {
        let start = self.at;
        if of != NameOf::Type {
            self.bindings = Bindings::Unknown;
        }
        let arguments = self.template_arguments()?;
        let items = self.flattened(arguments);
        (name.text, name.is_template) = (self.with_arguments(name.text, items)?, true);
        self.recorded(of).into_iter().for_each(|template| template.arguments = Some(items));
        if of != NameOf::Type {
            self.bindings = Bindings::Arguments(arguments);
            // A constraint among the arguments refers to this same list.
            self.rebind_candidates(start, |bindings| matches!(bindings, Bindings::Unknown));
        }
        Some(())
    }

    pub fn unqualified_name(&mut self, of: NameOf, name: &mut QualifiedName<'a>) -> Option<()> {
        // Compilers differ on how the name of a module counts for substitutions, so types are not read after one.
        while self.detail == Detail::NamesOnly && self.eat("W") {
            self.eat("P");
            self.identifier()?;
        }
        let (is_friend, has_internal_linkage, start) = (self.eat("F"), self.eat("L"), self.at);
        (name.is_template, name.lacks_return_type) = (false, matches!(self.rest(), [b'C', ..] | [b'c', b'v', ..]));
        let other = |text| (Kind::Other(text), text);
        let (kind, text) = match self.rest() {
            [b'0'..=b'9', ..] => (Kind::Identifier(self.identifier()?), self.since(start)?),
            [b'C', b'I', b'1'..=b'5', ..] => {
                self.at += 3;
                self.nested(|this| this.name(NameOf::Type))?;
                // Only GCC counts the base whose constructor is inherited as a candidate.
                self.mark_later_candidates_ambiguous();
                (Kind::Constructor, "C1")
            }
            [b'C', b'0'..=b'5', ..] => (Kind::Constructor, self.take(2).map(|_| "C1")?),
            [b'D', b'0'..=b'5', ..] => (Kind::Destructor { is_deleting: self.take(2)? == "D0" }, "D1"),
            [b'U', b't', ..] => other(self.take_through(b'_')?),
            [b'U', b'l', ..] => other(self.with_own_bindings(Self::closure)?),
            [b'c', b'v', ..] => other(self.conversion()?),
            [b'l', b'i', ..] => {
                (Kind::LiteralOperator(self.take(2).and_then(|_| self.identifier())?), self.since(start)?)
            }
            [b'a'..=b'z', b'a'..=b'z' | b'A'..=b'Z', ..] => other(self.take(2)?),
            _ => return None,
        };
        let (tags_start, mut abi_tags) = (self.at, ArenaVec::new_in(self.arena));
        while self.eat("B") {
            abi_tags.push(self.identifier()?);
        }
        name.text = self.concat(&[name.text, text, self.since(tags_start)?])?;
        if of == NameOf::Symbol {
            let abi_tags = abi_tags.into_bump_slice();
            self.components.push(Component { kind, abi_tags, has_internal_linkage, is_friend, ..Component::default() });
        }
        Some(())
    }

    fn conversion(&mut self) -> Option<&'a str> {
        self.expect("cv")?;
        let (whole, rest) = (self.mangled, self.rest());
        // In `cv T_ I…E` the arguments belong to the operator, so the input is cut where the parameter ends.
        let modifiers = rest.iter().take_while(|byte| b"PROVK".contains(byte)).count();
        if let [b'T', b'_' | b'0'..=b'9', ..] = rest[modifiers..] {
            self.mangled = whole.get(..=self.at + memchr::memchr(b'_', rest)?)?;
        }
        let target = self.type_text();
        self.mangled = whole;
        let target = self.grouped(&[target?])?;
        self.concat(&["cv", target])
    }

    fn closure(&mut self) -> Option<&'a str> {
        self.expect("Ul")?;
        self.bindings = Bindings::Auto;
        let mut is_elided = self.detail == Detail::NamesOnly;
        // cpp_demangle would call a declared template parameter `auto`.
        while self.skip_parameter_declaration()? {
            is_elided = true;
        }
        self.skip_constraint()?;
        let parameters = self.list("E", |this| this.type_text().filter(|_| this.skip_constraint().is_some()))?;
        let parameters = if is_elided { PLACEHOLDER } else { self.parameter_list(parameters)? };
        let number = self.take_through(b'_')?;
        self.concat(&["Ul", parameters, "E", number])
    }
}
