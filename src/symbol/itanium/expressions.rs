//! The grammar of expressions.
//!
//! Demanglers bracket expressions differently, so only values and names are kept. The rest is read only to find its
//! end and the substitution candidates in it.

use super::names::{NameOf, QualifiedName};
use super::parser::Parser;
use super::printer::{PLACEHOLDER, UNKNOWN};

impl<'a> Parser<'a> {
    /// Returns the expression as a template argument.
    pub fn expression(&mut self) -> Option<&'a str> {
        self.nested(|this| match this.rest() {
            [b'L', ..] => this.literal(),
            [b'T', ..] => {
                let text = this.template_parameter()?;
                if this.rest().starts_with(b"I") { this.instantiation(text) } else { Some(text) }
            }
            [b'a', b'd', b'L', b'_', ..] => {
                let entity = this.take(2).and_then(|_| this.literal())?;
                this.concat(&["Xad", entity, "E"])
            }
            [b's', b'p', ..] => this.take(2).and_then(|_| this.pack_expansion(Self::expression)),
            [b's', b'r', ..] | [b'0'..=b'9', ..] | [b'o' | b'd', b'n', ..] => {
                let scope = if this.eat("sr") { this.unresolved_scope()? } else { "" };
                let name = this.unresolved_component()?;
                this.concat(&["N", scope, name, "E"])
            }
            _ => this.skip_operation().map(|()| UNKNOWN),
        })
    }

    pub fn literal(&mut self) -> Option<&'a str> {
        self.expect("L")?;
        if self.eat("_Z") || self.eat("Z") {
            let encoding = self.with_own_bindings(|this| this.encoding(NameOf::Function))?;
            self.expect("E")?;
            return self.concat(&["L_Z", encoding, "E"]);
        }
        let (of_type, value) = (self.type_text()?, self.take_through(b'E')?);
        // A floating-point number is mangled as its bytes, and a string's text is not mangled at all.
        let is_readable = !of_type.starts_with(['f', 'd', 'e', 'g', 'A']) && (value != "E" || of_type == "Dn");
        if is_readable { self.concat(&["L", of_type, value]) } else { Some(UNKNOWN) }
    }

    fn unresolved_scope(&mut self) -> Option<&'a str> {
        match self.rest() {
            // clang lists scopes up to an `E`, with a name after it. GCC writes one type, which is tried second.
            [b'0'..=b'9', ..] => {
                let (start, candidates) = (self.at, self.candidates.len());
                let scopes = self.list("E", Self::unresolved_component);
                if let (Some(scopes), [b'0'..=b'9', ..] | [b'o' | b'd', b'n', ..]) = (scopes, self.rest()) {
                    return self.concat(scopes);
                }
                self.at = start;
                self.candidates.truncate(candidates);
            }
            [b'N', b'T' | b'D', ..] | [b'N', b'S', b'_' | b'0'..=b'9' | b'A'..=b'Z', ..] => {
                self.at += 1;
                let outermost = self.type_text().and_then(|text| self.as_scope(text))?;
                // To GCC the whole scope is a type, and each of its prefixes a candidate.
                self.mark_later_candidates_ambiguous();
                let inner = self.list("E", Self::unresolved_component).and_then(|scopes| self.concat(scopes))?;
                return self.concat(&[outermost, inner]);
            }
            _ => {}
        }
        self.type_text().and_then(|text| self.as_scope(text))
    }

    fn unresolved_component(&mut self) -> Option<&'a str> {
        let mut name = QualifiedName::default();
        if self.eat("dn") {
            if self.rest().first()?.is_ascii_digit() { self.identifier() } else { self.type_text() }?;
            name.text = PLACEHOLDER;
        } else if self.eat("on") || self.rest().first()?.is_ascii_digit() {
            self.unqualified_name(NameOf::Type, &mut name)?;
        } else {
            return None;
        }
        if self.rest().starts_with(b"I") {
            self.append_arguments(NameOf::Type, &mut name)?;
        }
        Some(name.text)
    }

    fn skip_operation(&mut self) -> Option<()> {
        if let [b'f', b'p', ..] | [b'f', b'L', b'0'..=b'9', ..] = self.rest() {
            return if self.eat("fpT") { Some(()) } else { self.take_through(b'_').map(drop) };
        }
        if let [b'u', b'0'..=b'9', ..] = self.rest() {
            self.at += 1;
            return self.identifier().and_then(|_| self.list("E", Self::template_argument)).map(drop);
        }
        let code = self.take(2)?;
        // Some operators have something else before their operands.
        match code {
            "pp" | "mm" => _ = self.eat("_"),
            "st" | "at" | "ti" | "dc" | "sc" | "cc" | "rc" | "cv" | "tl" | "so" | "mc" => _ = self.type_text()?,
            "fl" | "fr" | "fL" | "fR" => _ = self.take(2)?,
            "nw" | "na" => _ = self.list("_", Self::expression).and_then(|_| self.type_text())?,
            "rQ" => _ = self.list("_", Self::type_text)?,
            _ => {}
        }
        let operands = match code {
            "cl" | "cp" | "il" | "tl" => return self.list("E", Self::expression).map(drop),
            "cv" if self.eat("_") => return self.list("E", Self::expression).map(drop),
            "nw" | "na" if self.eat("pi") || self.eat("il") => return self.list("E", Self::expression).map(drop),
            "nw" | "na" => return self.expect("E"),
            "so" | "mc" => return self.expression().and_then(|_| self.take_through(b'E')).map(drop),
            "sP" => return self.list("E", Self::template_argument).map(drop),
            "rq" | "rQ" => return self.list("E", Self::skip_requirement).map(drop),
            "tr" | "st" | "at" | "ti" => 0,
            "ps" | "ng" | "ad" | "de" | "co" | "nt" | "pp" | "mm" | "sz" | "az" | "nx" | "te" | "tw" | "sZ" | "dl"
            | "da" | "gs" | "aw" | "dc" | "sc" | "cc" | "rc" | "cv" | "fl" | "fr" => 1,
            "pl" | "mi" | "ml" | "dv" | "rm" | "an" | "or" | "eo" | "aS" | "pL" | "mI" | "mL" | "dV" | "rM" | "aN"
            | "oR" | "eO" | "ls" | "rs" | "lS" | "rS" | "eq" | "ne" | "lt" | "gt" | "le" | "ge" | "ss" | "aa"
            | "oo" | "cm" | "pm" | "ix" | "dt" | "pt" | "ds" | "di" | "dx" | "sy" | "fL" | "fR" => 2,
            "qu" | "dX" => 3,
            _ => return None,
        };
        (0..operands).try_for_each(|_| self.expression().map(drop))
    }

    fn skip_requirement(&mut self) -> Option<()> {
        match self.take(1)? {
            "T" => self.type_text().map(drop),
            "Q" => self.expression().map(drop),
            "X" => {
                self.expression()?;
                self.eat("N");
                if self.eat("R") { self.name(NameOf::Type).map(drop) } else { Some(()) }
            }
            _ => None,
        }
    }
}
