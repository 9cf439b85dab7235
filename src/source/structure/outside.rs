//! What a source says of functions outside their bodies: their declarations, and the tables that name them.

use super::function::ScopeKind;
use super::tokens::{Tokens, looks_like_macro};
use super::uses::{Use, declared_type, items_in, name_at, use_at};
use super::{Function, Structure};
use crate::source::lexer::code::Kind;

/// How many tokens are searched on each side of a function's name.
const LONGEST_HEAD: usize = 64;

/// The head of a function, with or without a body.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Declaration<'t> {
    pub name: &'t str,
    /// The class that it stands in, or nothing.
    pub class: &'t str,
    /// It is virtual, or its class has a base.
    pub may_override: bool,
    pub is_private: bool,
    /// A macro such as `LIB_EXPORT`, an attribute or `extern "C"` offers it to code that is not in the project.
    pub is_exported: bool,
}

#[derive(Default)]
pub struct Outside<'t> {
    pub declarations: Vec<Declaration<'t>>,
    /// The names used in initialisers, default values and the arguments of macros.
    pub uses: Vec<Use<'t>>,
    /// The fields of classes: each one's class, name and type.
    pub fields: Vec<[&'t str; 3]>,
}

impl Structure<'_> {
    pub fn outside(&self, is_wanted: impl Fn(&str) -> bool) -> Outside<'_> {
        let (tokens, mut found) = (self.tokens(), Outside::default());
        let (mut functions, mut blocks) = (self.functions.iter().peekable(), Vec::<Declaration<'_>>::new());
        let (mut at, mut start, mut depth, mut is_value) = (0, 0, 0usize, false);
        while at < tokens.len() {
            if let Some(function) =
                functions.next_if(|function| function.parameters.start.min(function.body.start) <= at)
            {
                at = at.max(function.body.end);
                (start, depth, is_value) = (at, 0, false);
                continue;
            }
            match tokens.all[at].kind {
                Kind::Sign(b'(') => depth += 1,
                Kind::Sign(b')') => depth = depth.saturating_sub(1),
                Kind::Sign(b'=') if depth == 0 => {
                    is_value |= tokens.is_word(at - 1.min(at)) || tokens.text_before(at) == "]"
                }
                Kind::Sign(b'>') if depth == 0 && tokens.text(start) == "template" => is_value = false,
                Kind::Sign(b';') => (start, depth, is_value) = (at + 1, 0, false),
                Kind::Sign(b'{') if !is_value => {
                    blocks.push(block(tokens.slice(start..at)));
                    start = at + 1;
                }
                Kind::Sign(b'}') if !is_value => {
                    blocks.pop();
                    start = at + 1;
                }
                Kind::Sign(b':') if matches!(tokens.text_before(at), "public" | "protected" | "private") => {
                    blocks
                        .last_mut()
                        .into_iter()
                        .for_each(|block| block.is_private = tokens.text_before(at) == "private");
                    start = at + 1;
                }
                _ => {
                    let name = name_at(tokens, at).filter(|name| is_wanted(name));
                    let around = blocks.last().copied().unwrap_or_default();
                    let ends_declarator = matches!(tokens.text(at + 1), ";" | "=" | "{")
                        || tokens.is_word(at + 1)
                            && tokens.is_sign(at + 2, b'(')
                            && looks_like_macro(tokens.text(at + 1));
                    if !around.class.is_empty() && depth == 0 && !is_value && tokens.is_word(at) && ends_declarator {
                        found.fields.extend(declared_type(tokens, at).map(|of| [around.class, tokens.text(at), of]));
                    }
                    match name {
                        Some(_) if depth == 0 && !is_value && tokens.is_sign(at + 1, b'(') => {
                            found.declarations.push(declaration(tokens, start, at, around));
                        }
                        Some(_) => found.uses.push(use_at(tokens, at, &(at..at))),
                        None => {}
                    }
                }
            }
            at += 1;
        }
        found
    }

    /// The own name of the class or namespace that `function` belongs to, and whether that may be a class.
    pub fn owner_of(&self, function: &Function) -> (&str, bool) {
        let last_word = |name: Tokens<'_>| name.outermost().filter(|&at| name.is_word(at)).last();
        let (tokens, scope) = (self.tokens(), function.scope.map(|scope| &self.scopes[scope]));
        let (name, is_class) = match scope {
            _ if function.name.start < function.own_name => (function.name.start..function.own_name, true),
            Some(scope) => (scope.name.clone(), scope.kind == ScopeKind::Class),
            None => (0..0, false),
        };
        (last_word(tokens.slice(name.clone())).map_or("", |at| tokens.text(name.start + at)), is_class)
    }

    /// The name of the specialisation of a class template that `function` is a member of, such as `Box<T*>`.
    pub fn specialisation_of(&self, function: &Function) -> Option<String> {
        let (tokens, is_outside) = (self.tokens(), function.name.start < function.own_name);
        let class = if is_outside {
            function.name.start..function.own_name - 1
        } else {
            self.scopes[function.scope?].name.clone()
        };
        let class = Some(tokens.slice(class)).filter(|class| class.text_before(class.len()) == ">")?;
        // Defined outside its class, a member of the primary template has only template parameters as its arguments.
        let head = tokens.slice(function.name.start.saturating_sub(LONGEST_HEAD)..function.name.start);
        let head = head.slice(
            head.texts().collect::<Vec<_>>().iter().rposition(|text| matches!(*text, ";" | "}")).unwrap_or(0)
                ..head.len(),
        );
        let is_parameter = |word: &str| {
            (0..head.len()).any(|at| {
                head.text(at) == word
                    && matches!(head.text(at + 1), "," | ">")
                    && !matches!(head.text_before(at), "<" | ",")
            })
        };
        let mut arguments = class.texts().skip_while(|text| *text != "<");
        let is_primary =
            is_outside && arguments.all(|text| matches!(text, "<" | ">" | "," | ".") || is_parameter(text));
        (!is_primary).then(|| Some(self.scope_names(function).pop()?.text))?
    }

    pub fn is_destructor(&self, function: &Function) -> bool {
        self.tokens().is_sign(function.own_name, b'~')
    }

    /// The number of parameters, or `None` if the function is variadic.
    pub fn parameter_count(&self, function: &Function) -> Option<u8> {
        let is_variadic = self.tokens().slice(function.parameters.clone()).texts().any(|text| text == ".");
        items_in(self.tokens(), function.parameters.start.checked_sub(1)?).filter(|_| !is_variadic)
    }
}

/// What holds for the declarations in the block that `head` opens.
fn block(head: Tokens<'_>) -> Declaration<'_> {
    let is_key = |&at: &usize| matches!(head.text(at), "class" | "struct" | "union");
    let Some(key) = head.outermost().filter(is_key).last() else {
        return Declaration::default();
    };
    let bases = (key..head.len()).find(|&at| head.is_sign(at, b':'));
    let name = head.slice(key + 1..bases.unwrap_or(head.len()));
    let class = name.outermost().filter(|&at| name.is_word(at) && name.text(at) != "final").last();
    Declaration {
        class: class.map_or("", |at| name.text(at)),
        may_override: bases.is_some(),
        is_private: head.text(key) == "class",
        is_exported: name.texts().any(exports),
        ..Declaration::default()
    }
}

/// Describes the function whose name is at `at`, in a declaration that began at `start`.
fn declaration<'t>(tokens: Tokens<'t>, start: usize, at: usize, around: Declaration<'t>) -> Declaration<'t> {
    let before = tokens.slice(start.max(at.saturating_sub(LONGEST_HEAD))..at);
    let after = tokens.slice(at..tokens.len().min(at + LONGEST_HEAD));
    let mut trailer =
        after.slice(after.after_group(1)..after.len()).texts().take_while(|text| !matches!(*text, ";" | "{"));
    let is_private = around.is_private && !before.texts().any(|text| text == "friend");
    Declaration {
        name: tokens.text(at),
        may_override: around.may_override || before.texts().any(|text| text == "virtual"),
        is_private,
        is_exported: around.is_exported && !is_private || before.texts().any(exports) || trailer.any(exports),
        ..around
    }
}

fn exports(word: &str) -> bool {
    let is_export =
        |part| matches!(part, "EXPORT" | "EXPORTED" | "API" | "PUBLIC" | "DLLPUBLIC" | "EXTERN" | "ABI" | "JNIEXPORT");
    matches!(word, "\"C\"" | "dllexport" | "visibility" | "constructor" | "destructor" | "used" | "weak" | "export")
        || looks_like_macro(word) && word.split('_').any(is_export)
}
