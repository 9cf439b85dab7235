//! Reads a declaration up to its `{` or `;`, to tell a function from a class or a variable.
//!
//! Macros are not expanded, so any word may be one. The reader keeps the likeliest name that it has seen so far.

use std::ops::Range;

use super::function::Specifiers;
use super::tokens::{Tokens, contains_ignoring_case, looks_like_macro};
use crate::source::lexer::code::Kind;

/// A name with parentheses after it. It is a function's, unless a likelier one follows.
#[derive(Clone)]
pub struct Declarator {
    /// With its qualifiers, as in `Box<T>::get`.
    pub name: Range<usize>,
    /// Where the last part of the name starts.
    pub own_name: usize,
    /// Without the parentheses.
    pub parameters: Range<usize>,
    /// Whether it has a return type or needs none. Otherwise it is the call of a macro, as in `TEST(A, B)`.
    pub is_function: bool,
    /// Whether it is spelled like a macro.
    pub may_be_macro: bool,
    /// Whether more words come before it than its return type needs.
    pub follows_macro: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Part {
    #[default]
    Start,
    /// After the `->` or `requires` that follows the parameters.
    Trailer,
    /// After a constructor's `:`.
    Initialisers,
    /// After a class's `:`.
    Bases,
}

#[derive(Clone, Default)]
pub struct Head {
    pub part: Part,
    pub specifiers: Specifiers,
    /// The last list of template parameters, without its brackets.
    pub template: Option<Range<usize>>,
    /// `class`, `struct`, `union` or `enum`.
    pub class_key: Option<usize>,
    /// The likeliest name after that key.
    pub class_name: Option<Range<usize>>,
    pub declarator: Option<Declarator>,
    /// The `:` before a constructor's initialisers.
    pub initialisers: Option<usize>,
    pub is_friend: bool,
    /// Whether `extern "C"` or `extern "C++"` was seen, and which.
    pub has_c_linkage: Option<bool>,
    pub is_unsure: bool,
    /// How many names and built-in types have been read so far. `unsigned long` counts once.
    types: usize,
    has_builtin_type: bool,
    /// Whether a type follows the declarator, which shows that to be a macro's call.
    has_later_type: bool,
    in_requires_clause: bool,
}

/// What a head needs to know of its surroundings.
#[derive(Clone, Copy)]
pub struct Context<'s> {
    pub tokens: Tokens<'s>,
    /// The name of the class that the declaration is in, or nothing.
    pub class: &'s str,
    /// In C, the keywords of C++ are names.
    pub is_c: bool,
}

impl Head {
    /// The function's declarator, if a `{` here would open a function.
    pub fn function(&self) -> Option<&Declarator> {
        self.declarator.as_ref().filter(|_| !self.has_later_type && self.part != Part::Bases)
    }

    /// Reads the token at `at` and those that belong with it, and returns the place after them.
    pub fn read(&mut self, context: Context<'_>, at: usize) -> usize {
        let tokens = context.tokens;
        match (tokens.kind(at), tokens.text(at)) {
            (Some(Kind::Word), word) => return self.read_word(context, at, word),
            (Some(Kind::Text), language) if tokens.text_before(at) == "extern" => {
                self.has_c_linkage = Some(language == "\"C\"")
            }
            (_, "(") if self.part == Part::Start => return self.read_parentheses(context, at),
            (_, "(" | "[") => return tokens.after_group(at),
            (_, "~") if self.part == Part::Start && tokens.is_word(at + 1) => return self.read_name(context, at),
            (_, "->") if self.part == Part::Start && self.declarator.is_some() => self.part = Part::Trailer,
            (_, ":")
                if self.function().is_some_and(|declarator| declarator.is_function) || self.class_key.is_none() =>
            {
                (self.part, self.initialisers) = (Part::Initialisers, self.initialisers.or(Some(at)));
            }
            (_, ":") => self.part = Part::Bases,
            _ => {}
        }
        at + 1
    }

    fn read_word(&mut self, context: Context<'_>, at: usize, word: &str) -> usize {
        let (tokens, is_cxx) = (context.tokens, !context.is_c);
        let after_operand = || if tokens.is_sign(at + 1, b'(') { tokens.after_group(at + 1) } else { at + 1 };
        match word {
            "requires" if is_cxx && self.in_requires_clause => {
                let next = after_operand();
                return if tokens.is_sign(next, b'{') { tokens.after_group(next) } else { next };
            }
            "requires" if is_cxx => {
                self.in_requires_clause = true;
                if self.part == Part::Start && self.function().is_some() {
                    self.part = Part::Trailer;
                }
                return after_operand();
            }
            "template" if is_cxx && tokens.is_sign(at + 1, b'<') => {
                // Start afresh: what came before `template` was a macro call, or this head in another `#if` arm.
                let end = self.after_angles(tokens, at + 1);
                *self = Self { template: Some(at + 2..end - 1), is_unsure: self.is_unsure, ..Self::default() };
                self.specifiers.is_template = true;
                return end;
            }
            _ if self.part != Part::Start => {
                return if tokens.is_sign(at + 1, b'<') { self.after_angles(tokens, at + 1) } else { at + 1 };
            }
            "__attribute__" | "__attribute" | "__declspec" | "alignas" | "_Alignas" | "_Pragma" | "__pragma"
            | "asm" | "__asm" | "__asm__" | "__launch_bounds__" | "noexcept" | "throw" | "explicit" => {
                return after_operand();
            }
            "decltype" | "typeof" | "__typeof" | "__typeof__" | "_Atomic" => {
                self.add_type(true);
                return after_operand();
            }
            "if" | "else" | "for" | "while" | "do" | "switch" | "case" | "return" => self.is_unsure = true,
            "class" if context.is_c => return self.read_name(context, at),
            "class" | "struct" if tokens.text_before(at) == "enum" => {}
            "class" | "struct" | "union" | "enum" => {
                (self.class_key, self.class_name, self.declarator, self.types) = (Some(at), None, None, 0);
            }
            "void" | "bool" | "char" | "short" | "int" | "long" | "float" | "double" | "signed" | "unsigned"
            | "auto" => {
                self.types += usize::from(!std::mem::replace(&mut self.has_builtin_type, true));
                self.has_later_type = self.declarator.is_some();
            }
            "inline" | "__inline" | "__inline__" | "__forceinline" => self.specifiers.is_inline = true,
            "static" => self.specifiers.is_static = true,
            "constexpr" => self.specifiers.is_constexpr = true,
            "consteval" => self.specifiers.is_consteval = true,
            "__global__" | "__kernel" => self.specifiers.is_kernel = true,
            "__device__" => self.specifiers.is_device = true,
            "__host__" => self.specifiers.is_host = true,
            "friend" if is_cxx => self.is_friend = true,
            "const" | "volatile" | "extern" | "register" | "typedef" => {}
            "virtual" | "typename" | "override" | "final" | "try" | "export" | "mutable"
                if is_cxx && !tokens.is_sign(at + 1, b'(') => {}
            _ => return self.read_name(context, at),
        }
        at + 1
    }

    fn add_type(&mut self, is_certain: bool) {
        self.types += 1;
        self.has_later_type |= is_certain && self.declarator.is_some();
    }

    fn after_angles(&mut self, tokens: Tokens<'_>, open: usize) -> usize {
        tokens.after_angles(open).unwrap_or_else(|stop| {
            self.is_unsure = true;
            stop
        })
    }

    /// The end of a name such as `a::B<T>::~B`, and the start of its last part.
    fn qualified_name(&mut self, context: Context<'_>, start: usize) -> (usize, usize) {
        let (tokens, mut at) = (context.tokens, start);
        loop {
            at += usize::from(tokens.text(at) == "template" && at > start);
            let own_name = at;
            if tokens.text(at) == "operator" && !context.is_c {
                return (after_operator(tokens, at), own_name);
            }
            at += 1 + usize::from(tokens.is_sign(at, b'~'));
            if tokens.is_sign(at, b'<') {
                at = self.after_angles(tokens, at);
            }
            // In `Result ::ns::f()`, the second name starts at the global namespace.
            let starts_another = !tokens.touches_previous(at) && tokens.touches_previous(at + 1) && {
                let line = |at: usize| tokens.all.get(at).map(|token| token.line);
                line(at) == line(at - 1)
            };
            if tokens.text(at) != "::" || starts_another || !tokens.is_word(at + 1) && !tokens.is_sign(at + 1, b'~') {
                return (at, own_name);
            }
            at += 1;
        }
    }

    fn read_name(&mut self, context: Context<'_>, start: usize) -> usize {
        let tokens = context.tokens;
        let (end, own_name) = self.qualified_name(context, start);
        let word = tokens.text(start);
        let may_be_macro = end == start + 1 && looks_like_macro(word);
        // In `T (*f())(int)` and `T (max)()`, the name is within the parentheses.
        let wraps_name = matches!(tokens.text(end + 1), "*" | "&")
            || is_wrapped_name(tokens, end) && !(may_be_macro && tokens.touches_previous(end));
        // An empty macro keeps a name such as `max` from being expanded.
        if !may_be_macro && tokens.is_sign(end + 1, b'(') && tokens.is_word(end) && is_expansion_guard(tokens.text(end))
        {
            return self.read_declarator(context, start..end, own_name, end + 1);
        }
        if is_attribute(tokens, end) && tokens.is_sign(tokens.after_group(end), b'(') {
            return self.read_declarator(context, start..end, own_name, tokens.after_group(end));
        }
        if tokens.is_sign(end, b'(') && !wraps_name {
            return self.read_declarator(context, start..end, own_name, end);
        }
        self.specifiers.is_consteval |= may_be_macro && word.contains("CONSTEVAL");
        self.specifiers.is_inline |=
            contains_ignoring_case(word, "inline") && !contains_ignoring_case(word, "noinline");
        if self.class_key.is_some() {
            let has_plain_name =
                self.class_name.as_ref().is_some_and(|name| !looks_like_macro(tokens.text(name.start)));
            if !(may_be_macro && has_plain_name) {
                self.class_name = Some(start..end);
            }
        }
        let is_function = self.declarator.as_ref().is_some_and(|known| known.is_function && !known.may_be_macro);
        // After a function's parameters, a lone word is an annotation.
        let is_annotation = may_be_macro && self.class_key.is_none() || is_function && end == start + 1;
        self.add_type(!is_annotation);
        end
    }

    fn read_parentheses(&mut self, context: Context<'_>, open: usize) -> usize {
        let tokens = context.tokens;
        match tokens.text(open + 1) {
            "*" | "&" if self.function().is_none_or(|known| !known.is_function) => open + 1,
            _ if is_wrapped_name(tokens, open) => self.read_declarator(context, open + 1..open + 2, open + 1, open + 3),
            _ => tokens.after_group(open),
        }
    }

    fn read_declarator(&mut self, context: Context<'_>, name: Range<usize>, own_name: usize, open: usize) -> usize {
        let tokens = context.tokens;
        let end = tokens.after_group(open);
        let word = tokens.text(own_name);
        let needs_no_type = own_name > name.start || word == context.class || matches!(word, "~" | "operator");
        let may_be_macro = !needs_no_type && looks_like_macro(word);
        // In `int NAME(a)(int b)` and `int NAME(a(int b))`, a macro makes the name.
        let wraps_declarator =
            may_be_macro && tokens.is_sign(open + 2, b'(') && tokens.after_group(open + 2) + 1 == end;
        let makes_name = tokens.is_sign(end, b'(') || wraps_declarator;
        let is_annotation = self.function().is_some_and(|known| {
            known.is_function
                && !needs_no_type
                && (may_be_macro || !known.may_be_macro && known.parameters.end + 4 > name.start)
        });
        if is_annotation {
            return end;
        }
        // The call of a macro may stand for the return type, as in `API(int) f()`.
        let follows_call = self.declarator.is_some();
        let has_type = self.types > 0 || follows_call && !may_be_macro;
        let is_constructor = word == context.class || word == "~";
        self.declarator = Some(Declarator {
            name,
            own_name,
            parameters: open + 1..end - 1,
            is_function: (has_type || needs_no_type) && !makes_name,
            may_be_macro,
            follows_macro: follows_call || self.types > usize::from(!is_constructor),
        });
        // In `class ALIGNED(8) Name`, the call is no function.
        self.has_later_type = self.class_key.is_some() && self.class_name.is_none();
        self.in_requires_clause = false;
        end
    }
}

fn is_attribute(tokens: Tokens<'_>, at: usize) -> bool {
    tokens.is_sign(at, b'[') && tokens.is_sign(at + 1, b'[')
}

fn is_expansion_guard(word: &str) -> bool {
    word.ends_with("NOMACRO") || word.contains("PREVENT_MACRO")
}

/// Whether `(name)(` starts at `open`, which is how a function named like a macro is defined.
fn is_wrapped_name(tokens: Tokens<'_>, open: usize) -> bool {
    tokens.is_word(open + 1) && tokens.is_sign(open + 2, b')') && tokens.is_sign(open + 3, b'(')
}

/// The end of the name that starts with the word `operator` at `start`.
fn after_operator(tokens: Tokens<'_>, start: usize) -> usize {
    let mut at = start + if tokens.is_sign(start + 1, b'(') { 3 } else { 1 };
    let is_conversion = tokens.is_word(start + 1);
    while at < tokens.len() && !matches!(tokens.text(at), "(" | ";" | "{" | "}") && !is_attribute(tokens, at) {
        at = match tokens.text(at) {
            "decltype" => tokens.after_item(at + 1),
            _ if is_conversion => tokens.after_item(at),
            _ => at + 1,
        };
    }
    at.min(tokens.len())
}
