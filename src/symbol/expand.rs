//! Rewrites an Itanium name into an equal one that refers back to nothing.
//!
//! cpp_demangle goes wrong where one part of a name stands for another: a type used as a scope, a pack, or a
//! template parameter of another function. Written out in full, the name has none of these. What is not printed
//! (return types, constraints) is dropped, and what would be doubtful becomes a placeholder.

use std::ops::Range;
use std::rc::Rc;

use super::operands::{Operand, operands};
use super::printer::{PLACEHOLDER, SHIELD};

const DEPTH: usize = 96;
/// Each reference can double the text, so the bytes that all steps make are counted.
const WORK_BYTES: usize = 2 * 1024 * 1024;
/// What a step counts for even if it makes nothing.
const STEP_BYTES: usize = 16;
/// A longer name would not print within the printer's limit.
const EXPANDED_BYTES: usize = 128 * 1024;
/// A literal with no digits prints as nothing, and a list of arguments must have an item.
const NO_ARGUMENTS: &str = "LiE";

pub fn expand(mangled: &str) -> Option<String> {
    let mut expander = Expander { mangled, ..Expander::default() };
    expander.expect("_Z")?;
    let encoding = expander.special_name_or_encoding()?;
    let clone_suffix = mangled.get(expander.at..).filter(|rest| rest.is_empty() || rest.starts_with('.'))?;
    (encoding.len() <= EXPANDED_BYTES).then(|| format!("_Z{encoding}{clone_suffix}"))
}

#[derive(Clone, PartialEq)]
enum Argument {
    One(String),
    Pack(Vec<String>),
}

impl Argument {
    fn items(&self) -> &[String] {
        match self {
            Self::One(text) => std::slice::from_ref(text),
            Self::Pack(items) => items,
        }
    }
}

/// What template parameters stand for.
#[derive(Clone, Default)]
enum Bindings {
    #[default]
    Unknown,
    /// In a lambda's signature they are its `auto`s.
    Auto,
    Arguments(Rc<[Argument]>),
}

impl Bindings {
    fn get(&self, index: usize) -> Option<&Argument> {
        if let Self::Arguments(arguments) = self { arguments.get(index) } else { None }
    }
}

/// What a substitution can refer to. It is read again at each use, because a pack in it gives other text each time.
#[derive(Clone)]
struct Candidate {
    source: Range<usize>,
    is_type: bool,
    bindings: Bindings,
}

/// The parts of a qualified name, without `N` and `E`.
#[derive(Default)]
struct Path {
    qualifiers: String,
    parts: String,
    is_template: bool,
    /// Constructors and conversions have none even as templates.
    lacks_return_type: bool,
}

/// Only a function's own name gives template parameters their meaning.
#[derive(Clone, Copy, PartialEq)]
enum NameOf {
    Function,
    Type,
}

#[derive(Clone, Copy, Default)]
struct Expansion {
    index: usize,
    /// Known once the pattern has named its pack.
    length: Option<usize>,
}

#[derive(Default)]
struct Expander<'m> {
    mangled: &'m str,
    at: usize,
    candidates: Vec<Candidate>,
    /// From this candidate on, GCC and clang number them differently.
    first_disputed: Option<usize>,
    is_rereading: bool,
    bindings: Bindings,
    /// Those under which the candidate that is being read was first written.
    original_bindings: Option<Bindings>,
    expansion: Option<Expansion>,
    depth: usize,
    work: usize,
}

fn unknown() -> String {
    format!("N{PLACEHOLDER}E")
}

fn shielded(arguments: &str) -> String {
    format!("{SHIELD}I{arguments}E")
}

fn argument_list(arguments: &[Argument]) -> String {
    let items: String = arguments.iter().flat_map(Argument::items).map(String::as_str).collect();
    format!("I{}E", if items.is_empty() { NO_ARGUMENTS } else { &items })
}

/// The parts that make `type_text` the scope of a further name.
fn as_scope(type_text: &str) -> String {
    match type_text.strip_prefix('N').and_then(|rest| rest.strip_suffix('E')) {
        Some(parts) => parts.into(),
        None if type_text.starts_with(['S', 'T']) => type_text.into(),
        None => shielded(type_text),
    }
}

/// Reading.
impl<'m> Expander<'m> {
    fn rest(&self) -> &'m [u8] {
        self.mangled.as_bytes().get(self.at..).unwrap_or_default()
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token.as_bytes());
        self.at += if found { token.len() } else { 0 };
        found
    }

    fn expect(&mut self, token: &str) -> Option<()> {
        self.eat(token).then_some(())
    }

    fn take(&mut self, length: usize) -> Option<&'m str> {
        let text = self.mangled.get(self.at..)?.get(..length)?;
        self.at += length;
        Some(text)
    }

    fn take_while(&mut self, test: impl Fn(&u8) -> bool) -> Option<&'m str> {
        self.take(self.rest().iter().take_while(|byte| test(byte)).count())
    }

    fn take_through(&mut self, last: u8) -> Option<&'m str> {
        self.take(memchr::memchr(last, self.rest())? + 1)
    }

    /// With its length before it.
    fn identifier(&mut self) -> Option<&'m str> {
        let start = self.at;
        let length = self.take_while(u8::is_ascii_digit)?.parse().ok()?;
        self.take(length)?;
        self.mangled.get(start..self.at)
    }

    /// `_` is 0, `0_` is 1, and so on.
    fn index(&mut self, radix: u32) -> Option<usize> {
        let digits = self.take_while(|byte| char::from(*byte).is_digit(radix))?;
        self.expect("_")?;
        if digits.is_empty() { Some(0) } else { usize::from_str_radix(digits, radix).ok()?.checked_add(1) }
    }

    fn skip_discriminator(&mut self) {
        match self.rest() {
            [b'_', b'0'..=b'9', ..] => self.at += 2,
            [b'_', b'_', b'0'..=b'9', rest @ ..] => self.at += 3 + memchr::memchr(b'_', rest).map_or(0, |at| at + 1),
            _ => {}
        }
    }

    /// Every cycle in the grammar passes through here.
    fn limited<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.depth >= DEPTH {
            return None;
        }
        let start = self.at;
        self.depth += 1;
        let result = self.charge(STEP_BYTES).and_then(|()| read(self));
        self.depth -= 1;
        self.charge(self.at.saturating_sub(start)).and(result)
    }

    fn charge(&mut self, bytes: usize) -> Option<()> {
        self.work += bytes;
        (self.work <= WORK_BYTES).then_some(())
    }

    fn reread<T>(&mut self, from: usize, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let resume = (self.at, self.is_rereading);
        (self.at, self.is_rereading) = (from, true);
        let result = self.limited(read);
        (self.at, self.is_rereading) = resume;
        result
    }

    fn until_end<T>(&mut self, read: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat("E") {
            items.push(read(self)?);
        }
        Some(items)
    }
}

/// References: substitutions, template parameters and packs.
impl Expander<'_> {
    fn add_candidate(&mut self, start: usize, is_type: bool) {
        if !self.is_rereading {
            self.candidates.push(Candidate { source: start..self.at, is_type, bindings: self.bindings.clone() });
        }
    }

    fn dispute_later_candidates(&mut self) {
        self.first_disputed.get_or_insert(self.candidates.len());
    }

    fn substitution(&mut self) -> Option<String> {
        if let [b'S', b'a'..=b'z', ..] = self.rest() {
            return self.take(2).map(String::from);
        }
        self.expect("S")?;
        let index = self.index(36)?;
        if self.first_disputed.is_some_and(|first| index >= first) {
            return Some(unknown());
        }
        let Candidate { source, is_type, bindings } = self.candidates.get(index)?.clone();
        // The end of the source must be the end of the input, or what follows it would be read too.
        let (whole, outer) = (self.mangled, self.original_bindings.replace(bindings));
        self.mangled = whole.get(..source.end)?;
        let text = self.reread(source.start, |this| {
            if is_type { this.type_text() } else { Some(format!("N{}E", this.parts(NameOf::Type)?.parts)) }
        });
        (self.mangled, self.original_bindings) = (whole, outer);
        text
    }

    fn template_parameter(&mut self) -> Option<String> {
        let start = self.at;
        self.expect("T")?;
        if self.eat("L") {
            return self.index(10).and(self.index(10)).map(|_| unknown());
        }
        let index = self.index(10)?;
        // Demanglers disagree on whose parameter it is when a substitution brings it from another function.
        let is_disputed =
            self.original_bindings.as_ref().is_some_and(|original| original.get(index) != self.bindings.get(index));
        let compared = self.bindings.get(index).map_or(0, |bound| bound.items().iter().map(String::len).sum());
        self.charge(compared)?;
        Some(match (self.bindings.get(index), &mut self.expansion) {
            _ if is_disputed => unknown(),
            (None, _) if matches!(self.bindings, Bindings::Auto) => self.mangled.get(start..self.at)?.into(),
            (Some(Argument::One(text)), _) => text.clone(),
            (Some(Argument::Pack(items)), Some(expansion)) => {
                expansion.length.get_or_insert(items.len());
                items.get(expansion.index).cloned().unwrap_or_else(unknown)
            }
            _ => unknown(),
        })
    }

    /// The pattern that starts here, once for each item of its pack.
    fn pack_expansion(&mut self, pattern: fn(&mut Self) -> Option<String>) -> Option<String> {
        let (start, outer) = (self.at, self.expansion.replace(Expansion::default()));
        let first = pattern(self)?;
        let text = match self.expansion?.length {
            None if matches!(self.bindings, Bindings::Auto) && first.contains('T') => format!("Dp{first}"),
            None => unknown(),
            Some(0) => String::new(),
            length @ Some(count) => (1..count).try_fold(first, |text, index| {
                self.expansion = Some(Expansion { index, length });
                Some(text + &self.reread(start, pattern)?)
            })?,
        };
        self.expansion = outer;
        Some(text)
    }

    /// Reads what has template parameters of its own.
    fn in_own_bindings<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let outer = (self.bindings.clone(), self.original_bindings.take());
        let result = self.limited(read);
        (self.bindings, self.original_bindings) = outer;
        result
    }
}

/// Names.
impl Expander<'_> {
    fn special_name_or_encoding(&mut self) -> Option<String> {
        let start = self.at;
        if self.eat("Tc") {
            self.call_offset().and_then(|()| self.call_offset())?;
        } else if matches!(self.rest(), [b'T', b'h' | b'v', ..]) {
            self.at += 1;
            self.call_offset()?;
        } else {
            ["TH", "TW", "GTt", "GTn"].iter().find(|prefix| self.eat(prefix));
        }
        Some(self.mangled.get(start..self.at)?.to_owned() + &self.encoding()?)
    }

    fn call_offset(&mut self) -> Option<()> {
        let numbers = if self.eat("h") { 1 } else { self.expect("v").map(|()| 2)? };
        (0..numbers).try_for_each(|_| self.take_through(b'_').map(drop))
    }

    fn encoding(&mut self) -> Option<String> {
        let is_over = |this: &Self| matches!(this.rest(), [] | [b'E' | b'.' | b'Q', ..]);
        let path = self.name(NameOf::Function)?;
        let mut text = format!("N{}{}E", path.qualifiers, path.parts);
        if is_over(self) {
            return Some(text);
        }
        if path.is_template {
            // cpp_demangle takes the first type of every template for its return type.
            text.push('v');
            if !path.lacks_return_type {
                self.type_text()?;
            }
        }
        let name_length = text.len();
        while !is_over(self) {
            text += &self.type_text()?;
        }
        text.extend((text.len() == name_length).then_some('v'));
        if self.eat("Q") {
            self.expression()?;
        }
        Some(text)
    }

    fn name(&mut self, of: NameOf) -> Option<Path> {
        if self.eat("N") {
            let qualifiers = self.take_while(|byte| b"rVKROH".contains(byte))?.into();
            let path = self.parts(of)?;
            self.expect("E").map(|()| Path { qualifiers, ..path })
        } else if self.eat("Z") {
            self.limited(|this| this.local_name(of))
        } else {
            self.unscoped_name(of)
        }
    }

    fn local_name(&mut self, of: NameOf) -> Option<Path> {
        let function = self.encoding()?;
        self.expect("E")?;
        // The number of a default argument.
        if let [b'd', b'_' | b'0'..=b'9', ..] = self.rest() {
            self.take_through(b'_')?;
        }
        let entity = self.name(of)?;
        self.skip_discriminator();
        Some(Path { parts: shielded(&format!("L_Z{function}E")) + &entity.parts, ..entity })
    }

    fn unscoped_name(&mut self, of: NameOf) -> Option<Path> {
        let (start, mut path) = (self.at, Path::default());
        if self.rest().starts_with(b"S") && !self.rest().starts_with(b"St") {
            path.parts = as_scope(&self.substitution()?);
        } else {
            path.parts.extend(self.eat("St").then_some("St"));
            self.unqualified_name(&mut path)?;
            if self.rest().starts_with(b"I") {
                self.add_candidate(start, false);
            }
        }
        if self.rest().starts_with(b"I") {
            self.own_arguments(of, &mut path)?;
        }
        Some(path)
    }

    fn parts(&mut self, of: NameOf) -> Option<Path> {
        let (start, mut path) = (self.at, Path::default());
        let is_over = |this: &Self| matches!(this.rest(), [] | [b'E', ..]);
        // Where the last part is, if it is a conversion, in the input and in the output.
        let mut conversion = None;
        while !is_over(self) {
            let last_conversion = conversion.take();
            match self.rest() {
                [b'S', ..] => {
                    path.parts += &as_scope(&self.substitution()?);
                    continue;
                }
                [b'M', ..] => {
                    self.at += 1;
                    continue;
                }
                [b'I', ..] => {
                    let length = path.parts.len();
                    self.own_arguments(of, &mut path)?;
                    // The type of a conversion refers to arguments that come after it.
                    if let Some((source, written)) = last_conversion.filter(|_| of == NameOf::Function) {
                        let arguments = path.parts.split_off(length);
                        path.parts.truncate(written);
                        self.reread(source, |this| this.unqualified_name(&mut path))?;
                        (path.parts, path.is_template) = (path.parts + &arguments, true);
                    }
                }
                [b'T', ..] => path.parts += &as_scope(&self.template_parameter()?),
                [b'D', b't' | b'T', ..] => path.parts += &as_scope(&self.decltype()?),
                rest => {
                    conversion = rest.starts_with(b"cv").then_some((self.at, path.parts.len()));
                    self.unqualified_name(&mut path)?;
                }
            }
            if !is_over(self) {
                self.add_candidate(start, false);
            }
        }
        Some(path)
    }

    fn own_arguments(&mut self, of: NameOf, path: &mut Path) -> Option<()> {
        let first_candidate = self.candidates.len();
        if of == NameOf::Function {
            self.bindings = Bindings::Unknown;
        }
        let arguments = self.template_arguments()?;
        path.parts += &argument_list(&arguments);
        path.is_template = true;
        if of == NameOf::Function {
            self.bindings = Bindings::Arguments(arguments.into());
            // A constraint among the arguments refers to this same list.
            let within = self.candidates.iter_mut().skip(first_candidate);
            let unbound = within.filter(|candidate| matches!(candidate.bindings, Bindings::Unknown));
            unbound.for_each(|candidate| candidate.bindings = self.bindings.clone());
        }
        Some(())
    }

    fn unqualified_name(&mut self, path: &mut Path) -> Option<()> {
        (path.is_template, path.lacks_return_type) = (false, matches!(self.rest(), [b'C', ..] | [b'c', b'v', ..]));
        // The marks of a friend that is named as a member, and of internal linkage.
        self.eat("F");
        self.eat("L");
        match self.rest() {
            [b'0'..=b'9', ..] => path.parts += self.identifier()?,
            [b'C', b'I', b'1'..=b'5', ..] => {
                self.at += 3;
                self.name(NameOf::Type)?;
                // Only GCC counts the base whose constructor is inherited.
                self.dispute_later_candidates();
                path.parts += "C1";
            }
            [kind @ (b'C' | b'D'), b'0'..=b'5', ..] => {
                self.at += 2;
                path.parts += if *kind == b'C' { "C1" } else { "D1" };
            }
            [b'U', b't', ..] => path.parts += self.take_through(b'_')?,
            [b'U', b'l', ..] => path.parts += &self.in_own_bindings(Self::closure)?,
            [b'c', b'v', ..] => {
                self.at += 2;
                path.parts += &format!("cv{}", shielded(&self.conversion_type()?));
            }
            [b'l', b'i', ..] => path.parts.extend([self.take(2)?, self.identifier()?]),
            [b'a'..=b'z', b'a'..=b'z' | b'A'..=b'Z', ..] => path.parts += self.take(2)?,
            _ => return None,
        }
        while self.eat("B") {
            path.parts.extend(["B", self.identifier()?]);
        }
        Some(())
    }

    /// In `cv T_ I…E`, the arguments are the operator's and not the parameter's.
    fn conversion_type(&mut self) -> Option<String> {
        let modifiers = self.rest().iter().take_while(|byte| b"PROVK".contains(byte)).count();
        let [b'T', b'_' | b'0'..=b'9', ..] = self.rest().get(modifiers..)? else { return self.type_text() };
        let whole = self.mangled;
        self.mangled = whole.get(..=self.at + memchr::memchr(b'_', self.rest())?)?;
        let text = self.type_text();
        self.mangled = whole;
        text
    }

    fn closure(&mut self) -> Option<String> {
        self.expect("Ul")?;
        self.bindings = Bindings::Auto;
        let mut declares_parameters = false;
        while self.skip_parameter_declaration()? {
            declares_parameters = true;
        }
        let parameters = self.until_end(Self::type_text)?.concat();
        let parameters = match &*parameters {
            // cpp_demangle would call a declared parameter `auto`.
            _ if declares_parameters => PLACEHOLDER.into(),
            "" | "v" => "v".into(),
            _ => shielded(&parameters),
        };
        Some(format!("Ul{parameters}E{}", self.take_through(b'_')?))
    }
}

/// Types and template arguments.
impl Expander<'_> {
    /// One type, or any number if it is a pack expansion.
    fn type_text(&mut self) -> Option<String> {
        let start = self.at;
        let text = match self.rest() {
            [b'a'..=b'q' | b's' | b't' | b'v'..=b'z', ..] => return self.take(1).map(String::from),
            [b'D', b'a' | b'c'..=b'f' | b'h' | b'i' | b'n' | b's' | b'u', ..] => return self.take(2).map(String::from),
            [b'D', b'F', rest @ ..] => {
                return self.take(3 + rest.iter().take_while(|byte| byte.is_ascii_digit()).count()).map(String::from);
            }
            [b'S', b'_' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b's', ..] => {
                let text = self.substitution()?;
                if !self.rest().starts_with(b"I") {
                    return Some(text);
                }
                self.instantiation(&text)?
            }
            _ => self.limited(Self::compound_type)?,
        };
        self.add_candidate(start, true);
        self.charge(text.len()).map(|()| text)
    }

    fn compound_type(&mut self) -> Option<String> {
        let start = self.at;
        let qualifiers = self.take_while(|byte| b"rVK".contains(byte))?;
        Some(match self.rest() {
            [b'F', ..] | [b'D', b'o' | b'O' | b'x', ..] => self.function_type(qualifiers)?,
            _ if !qualifiers.is_empty() => {
                let inner = self.type_text()?;
                // Next to a function type, the qualifiers would be read as a member function's.
                if inner.starts_with('F') || inner.starts_with("Do") {
                    unknown()
                } else {
                    [qualifiers, &inner].concat()
                }
            }
            [b'P' | b'R' | b'O' | b'C' | b'G', ..] => [self.take(1)?, &self.type_text()?].concat(),
            [b'M', ..] => {
                self.at += 1;
                format!("M{}{}", shielded(&self.type_text()?), self.type_text()?)
            }
            [b'A', b'_' | b'0'..=b'9', ..] | [b'D', b'v', b'0'..=b'9', ..] => {
                [self.take_through(b'_')?, &self.type_text()?].concat()
            }
            [b'A', ..] => {
                self.at += 1;
                let (length, (), element) = (self.expression()?, self.expect("_")?, self.type_text()?);
                if length.starts_with('L') { format!("A{length}_{element}") } else { unknown() }
            }
            [b'D', b'p', ..] => {
                self.at += 2;
                self.pack_expansion(Self::type_text)?
            }
            [b'D', b't' | b'T', ..] => self.decltype()?,
            [b'D', b'B' | b'U', b'0'..=b'9', ..] => self.take_through(b'_')?.into(),
            [b'T', b's' | b'u' | b'e', ..] => format!("{}N{}E", self.take(2)?, self.name(NameOf::Type)?.parts),
            [b'T', ..] => {
                let text = self.template_parameter()?;
                if !self.rest().starts_with(b"I") {
                    return Some(text);
                }
                self.add_candidate(start, true);
                self.instantiation(&text)?
            }
            [b'u', ..] => {
                let name = [self.take(1)?, self.identifier()?].concat();
                if self.rest().starts_with(b"I") { self.template_arguments().map(|_| unknown())? } else { name }
            }
            [b'U', b'0'..=b'9', ..] => [self.take(1)?, self.identifier()?, &self.type_text()?].concat(),
            [b'Z', ..] => format!("N{}E", self.in_own_bindings(|this| this.name(NameOf::Type))?.parts),
            _ => format!("N{}E", self.name(NameOf::Type)?.parts),
        })
    }

    fn instantiation(&mut self, template: &str) -> Option<String> {
        Some(format!("N{}{}E", as_scope(template), argument_list(&self.template_arguments()?)))
    }

    fn function_type(&mut self, qualifiers: &str) -> Option<String> {
        let mut is_printable = true;
        let exceptions = if self.eat("Do") { "Do" } else { "" };
        if self.eat("DO") {
            is_printable = false;
            self.until_end(Self::expression)?;
        }
        self.eat("Dx");
        self.expect("F")?;
        self.eat("Y");
        let (result, mut parameters) = (self.type_text()?, String::new());
        while !self.eat("E") {
            if let [b'R' | b'O', b'E', ..] = self.rest() {
                // cpp_demangle prints this qualifier before the parameters.
                (self.at, is_printable) = (self.at + 1, false);
            } else {
                parameters += &self.type_text()?;
            }
        }
        let parameters = if matches!(&*parameters, "" | "v") { "v".into() } else { shielded(&parameters) };
        Some(if is_printable { format!("{qualifiers}{exceptions}F{result}{parameters}E") } else { unknown() })
    }

    fn decltype(&mut self) -> Option<String> {
        self.at += 2;
        self.until_end(Self::expression).map(|_| unknown())
    }

    fn template_arguments(&mut self) -> Option<Vec<Argument>> {
        self.expect("I")?;
        let mut arguments = Vec::new();
        while !self.eat("E") {
            if self.eat("Q") {
                self.expression()?;
            } else {
                arguments.push(self.template_argument()?);
            }
        }
        Some(arguments)
    }

    fn template_argument(&mut self) -> Option<Argument> {
        self.limited(|this| {
            this.skip_parameter_declaration()?;
            Some(if this.eat("J") || this.eat("I") {
                Argument::Pack(
                    this.until_end(Self::template_argument)?.iter().flat_map(Argument::items).cloned().collect(),
                )
            } else if this.eat("X") {
                Argument::One(this.until_end(Self::expression)?.concat())
            } else if this.rest().starts_with(b"L") {
                Argument::One(this.literal()?)
            } else {
                Argument::One(this.type_text()?)
            })
        })
    }

    /// Returns whether there was one.
    fn skip_parameter_declaration(&mut self) -> Option<bool> {
        let [b'T', kind @ (b'y' | b'k' | b'n' | b't' | b'p'), ..] = *self.rest() else { return Some(false) };
        self.at += 2;
        self.limited(|this| match kind {
            b'k' => this.name(NameOf::Type).map(drop),
            b'n' => this.type_text().map(drop),
            b't' => this.until_end(|this| this.skip_parameter_declaration()?.then_some(())).map(drop),
            b'p' => this.skip_parameter_declaration().map(drop),
            _ => Some(()),
        })?;
        Some(true)
    }
}

/// Expressions. Demanglers bracket them differently, so only values and names are kept; the rest is read for the
/// candidates in it.
impl Expander<'_> {
    /// As a template argument.
    fn expression(&mut self) -> Option<String> {
        self.limited(|this| match this.rest() {
            [b'L', ..] => this.literal(),
            [b'T', ..] => {
                let text = this.template_parameter()?;
                if this.rest().starts_with(b"I") { this.instantiation(&text) } else { Some(text) }
            }
            [b'a', b'd', b'L', b'_', ..] => Some(format!("X{}{}E", this.take(2)?, this.literal()?)),
            [b's', b'p', ..] => this.take(2).and_then(|_| this.pack_expansion(Self::expression)),
            [b's', b'r', ..] => this.take(2).and_then(|_| this.unresolved_member()),
            [b'0'..=b'9', ..] | [b'o' | b'd', b'n', ..] => Some(format!("N{}E", this.unresolved_part()?)),
            _ => this.skip_operation().map(|()| unknown()),
        })
    }

    fn literal(&mut self) -> Option<String> {
        self.expect("L")?;
        if self.eat("_Z") || self.eat("Z") {
            let encoding = self.in_own_bindings(Self::encoding)?;
            return self.expect("E").map(|()| format!("L_Z{encoding}E"));
        }
        let (of_type, value) = (self.type_text()?, self.take_through(b'E')?);
        // A floating-point number is given as its bytes, and a string not at all.
        let is_readable = !of_type.starts_with(['f', 'd', 'e', 'g', 'A']) && (value != "E" || of_type == "Dn");
        Some(if is_readable { format!("L{of_type}{value}") } else { unknown() })
    }

    fn unresolved_member(&mut self) -> Option<String> {
        let scope = match self.rest() {
            [b'0'..=b'9', ..] => self.unresolved_scopes()?,
            [b'N', b'T' | b'D', ..] | [b'N', b'S', b'_' | b'0'..=b'9' | b'A'..=b'Z', ..] => {
                self.at += 1;
                let outermost = as_scope(&self.type_text()?);
                // To GCC the whole scope is a type, and each of its parts a candidate.
                self.dispute_later_candidates();
                outermost + &self.until_end(Self::unresolved_part)?.concat()
            }
            _ => as_scope(&self.type_text()?),
        };
        Some(format!("N{scope}{}E", self.unresolved_part()?))
    }

    /// clang lists scopes up to an `E`. GCC gives one type, so that its `E` is not followed by a name.
    fn unresolved_scopes(&mut self) -> Option<String> {
        let (start, candidates) = (self.at, self.candidates.len());
        let scopes = self.until_end(Self::unresolved_part);
        if let (Some(scopes), [b'0'..=b'9', ..] | [b'o' | b'd', b'n', ..]) = (scopes, self.rest()) {
            return Some(scopes.concat());
        }
        self.at = start;
        self.candidates.truncate(candidates);
        Some(as_scope(&self.type_text()?))
    }

    fn unresolved_part(&mut self) -> Option<String> {
        let mut path = Path::default();
        if self.eat("dn") {
            let is_named = self.rest().first()?.is_ascii_digit();
            if is_named { self.identifier().map(drop) } else { self.type_text().map(drop) }?;
            path.parts += PLACEHOLDER;
        } else if self.eat("on") || self.rest().first()?.is_ascii_digit() {
            self.unqualified_name(&mut path)?;
        } else {
            return None;
        }
        if self.rest().starts_with(b"I") {
            self.own_arguments(NameOf::Type, &mut path)?;
        }
        Some(path.parts)
    }

    fn skip_operation(&mut self) -> Option<()> {
        if let [b'f', b'p', ..] | [b'f', b'L', b'0'..=b'9', ..] = self.rest() {
            return if self.eat("fpT") { Some(()) } else { self.take_through(b'_').map(drop) };
        }
        if let [b'u', b'0'..=b'9', ..] = self.rest() {
            self.at += 1;
            return self.identifier().and(self.until_end(Self::template_argument)).map(drop);
        }
        let code = self.take(2)?;
        if matches!(code, "pp" | "mm") {
            self.eat("_");
        }
        operands(code)?.iter().try_for_each(|operand| match operand {
            Operand::Value => self.expression().map(drop),
            Operand::Type => self.type_text().map(drop),
            Operand::Operator => self.take(2).map(drop),
            Operand::Values => self.until_end(Self::expression).map(drop),
            Operand::ValueOrValues if self.eat("_") => self.until_end(Self::expression).map(drop),
            Operand::ValueOrValues => self.expression().map(drop),
            Operand::Arguments => self.until_end(Self::template_argument).map(drop),
            Operand::Placement => {
                while !self.eat("_") {
                    self.expression()?;
                }
                Some(())
            }
            Operand::Types => {
                while !self.eat("_") {
                    self.type_text()?;
                }
                Some(())
            }
            Operand::Requirements => self.until_end(Self::skip_requirement).map(drop),
            Operand::Initializer if self.eat("pi") || self.eat("il") => self.until_end(Self::expression).map(drop),
            Operand::Initializer => self.expect("E"),
        })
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::symbol::printer::print;

    fn printed(mangled: &str) -> String {
        print(&expand(mangled).unwrap()).unwrap().text
    }

    #[test]
    fn references_are_written_out() {
        assert_eq!(expand("_ZN1n1fEPNS_1AEPNS0_1BE.cold").unwrap(), "_ZN1n1fEPN1n1AEPN1n1A1BE.cold");
        assert_eq!(expand("_Z1fIJicEEbDpPT_").unwrap(), "_ZN1fIicEEvPiPc");
    }

    #[test]
    fn what_is_dropped_still_counts_for_substitutions() {
        assert_eq!(printed("_Z1fIiEN2ifIXntsr2isIT_EE5valueE1AE4typeES1_S2_"), "f<int>(int, A)");
        assert_eq!(printed("_Z1fIiQrqXplfp_fp_RSt4sameIPT_EEEvS2_"), "f<int>(int*)");
    }

    #[test]
    fn a_dependent_name_is_read_as_clang_and_as_gcc_write_it() {
        assert_eq!(printed("_Z1fIiEv1AIXsr2isIT_EE5valueEES1_"), "f<int>(A<is<int>::value>, int)");
        assert_eq!(printed("_Z1fIiEv1AIXsr2isIT_E5valueEES2_"), "f<int>(A<is<int>::value>, int)");
        assert_eq!(printed("_Z1fI1BEv1AIXsrNT_1CE1dEES0_S3_"), "f<B>(A<B::C::d>, B, …)");
    }

    #[test]
    fn broken_names_give_nothing() {
        for mangled in ["", "_Z", "_Z1fS_", "_Z1fP", "_Z9f", "_Z1é", "_Z1fIi", "_Z1fiE", "_Z1fSZZZZZZZZZZZZZZZZ_"] {
            assert_eq!(expand(mangled), None, "{mangled}");
        }
    }

    #[test]
    fn depth_growth_and_backtracking_are_bounded() {
        let doubling: String = ('0'..='9').chain('A'..='Z').map(|id| format!("S_IS{id}_S{id}_E")).collect();
        assert_eq!(expand(&format!("_Z1f1AIiE{doubling}")), None);
        assert_eq!(expand(&format!("_Z1f{}i", "P".repeat(10_000))), None);
        assert_eq!(expand(&format!("_Z1fIX{}", "sr1aIX".repeat(40))), None);
    }
}
