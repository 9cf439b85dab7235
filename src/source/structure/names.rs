//! Writes a function's name as a demangler would, such as `ns::Box<T>::clamp(T) const`.

use super::Structure;
use super::function::{Function, Scope, ScopeKind};
use super::tokens::{Tokens, looks_like_macro};
use crate::source::lexer::code::{Kind, is_keyword};
use crate::symbol::{ANONYMOUS, ELIDED};

/// A name or a list of template arguments with more tokens or bytes than these is cut short. A scope's name is
/// repeated in that of each of its functions.
const MOST_TOKENS: usize = 64;
const LONGEST_WORD: usize = 256;

/// One of the parts that `::` joins.
#[derive(Clone, Debug, PartialEq)]
pub struct ScopeName {
    /// With its template arguments.
    pub text: String,
    /// Whether `text` is a macro, which stands for any number of namespaces.
    pub is_macro: bool,
}

impl Structure<'_> {
    /// The qualified name, with the types of the parameters as they are written. The namespaces that a macro opens are
    /// left out.
    pub fn name_of(&self, function: &Function) -> String {
        let scopes = self.scope_names(function);
        let known = scopes.iter().filter(|scope| !scope.is_macro).map(|scope| scope.text.as_str());
        known.chain([self.own_name(function).as_str()]).collect::<Vec<_>>().join("::")
    }

    /// The scopes around `function` and those that qualify its name, outermost first.
    pub fn scope_names(&self, function: &Function) -> Vec<ScopeName> {
        let tokens = self.tokens();
        let mut scopes: Vec<usize> = std::iter::successors(function.scope, |&at| self.scopes[at].parent).collect();
        if tokens.text_before(function.name.start) == "::" && function.own_name > function.name.start
            || function.specifiers.has_c_linkage
        {
            scopes.clear();
        }
        let mut names = Vec::new();
        scopes.iter().rev().for_each(|&scope| add_scope(tokens, &self.scopes[scope], &mut names));
        let mut qualifiers = Vec::new();
        add_parts(tokens.slice(function.name.start..function.own_name), &mut qualifiers);
        // Within `namespace a`, the name `a::B::f` does not mean a second `a`.
        let repeated = names.iter().rposition(|name| Some(name) == qualifiers.first()).filter(|_| qualifiers.len() > 1);
        names.truncate(repeated.unwrap_or(names.len()));
        names.extend(qualifiers);
        names
    }

    /// Whether any of [`Self::scope_names`] may be a macro.
    pub fn has_namespace_macros(&self) -> bool {
        let is_macro = |scope: &Scope| match scope.kind {
            ScopeKind::Namespace => self.tokens().slice(scope.name.clone()).texts().any(is_macro_for_namespace),
            kind => kind == ScopeKind::NamespaceMacro,
        };
        self.scopes.iter().any(is_macro)
    }

    /// The last part of the name, with the parameters and qualifiers. A symbol of C has only the name.
    pub fn own_name(&self, function: &Function) -> String {
        let tokens = self.tokens();
        let name = tokens.slice(function.own_name..function.name.end);
        let mut text = String::new();
        match (name.text(0), name.kind(1)) {
            ("operator", Some(Kind::Text)) => text.extend(["operator\"\" ", name.text(2)]),
            ("operator", Some(Kind::Sign(_) | Kind::DoubleSign)) if name.text(1) != "::" => text.extend(name.texts()),
            ("operator", _) => {
                text.push_str("operator ");
                write(name.slice(1 + usize::from(name.text(1) == "::")..name.len()), &mut text);
            }
            _ => write_part(name, &mut text),
        }
        if function.specifiers.has_c_linkage && function.is_sure {
            return text;
        }
        text.push('(');
        let parameters = tokens.slice(function.parameters.clone());
        for (at, parameter) in parameters.items().filter(|_| !parameters.texts().eq(["void"])).enumerate() {
            text.push_str(if at > 0 { ", " } else { "" });
            write_type(parameter, &mut text);
        }
        text.push(')');
        let after = tokens.slice(function.parameters.end + 1..function.body.start);
        after
            .texts()
            .take_while(|word| matches!(*word, "const" | "volatile" | "&" | "&&"))
            .for_each(|word| text.extend([" ", word]));
        text
    }

    /// The function's own identifier, or `operator`. That of a destructor has no `~`.
    pub fn identifier_of(&self, function: &Function) -> &str {
        let tokens = self.tokens();
        tokens.text(function.own_name + usize::from(tokens.is_sign(function.own_name, b'~')))
    }
}

fn add_scope(tokens: Tokens<'_>, scope: &Scope, names: &mut Vec<ScopeName>) {
    let name = tokens.slice(scope.name.start..scope.name.end.min(scope.name.start + 2 * MOST_TOKENS));
    let plain = |text: &str| ScopeName { text: text.into(), is_macro: false };
    match scope.kind {
        ScopeKind::Namespace if name.len() == 0 => names.push(plain(ANONYMOUS)),
        ScopeKind::Class if name.len() == 0 => names.push(plain("{unnamed type#1}")),
        ScopeKind::NamespaceMacro => {
            let mut text = String::new();
            write(name, &mut text);
            names.push(ScopeName { text, is_macro: true });
        }
        ScopeKind::Namespace => {
            let first = names.len();
            add_parts(name, names);
            for name in &mut names[first..] {
                name.is_macro = is_macro_for_namespace(&name.text);
            }
        }
        ScopeKind::Class => {
            add_parts(name, names);
            let primary = scope.template.clone().zip(names.last_mut()).filter(|(_, name)| !name.text.ends_with('>'));
            if let Some((parameters, name)) = primary {
                write_template_parameters(tokens.slice(parameters), &mut name.text);
            }
        }
    }
}

/// Whether a namespace's name is likely a macro. Real ones are often in capitals too, but seldom have several words.
fn is_macro_for_namespace(name: &str) -> bool {
    looks_like_macro(name) && name.contains('_')
}

fn add_parts(name: Tokens<'_>, names: &mut Vec<ScopeName>) {
    let starts = name.outermost().filter(|&at| name.is_word(at) && !matches!(name.text(at), "inline" | "template"));
    for start in starts {
        let end = if name.is_sign(start + 1, b'<') { name.after_item(start + 1) } else { start + 1 };
        let mut text = String::new();
        write_part(name.slice(start..end), &mut text);
        names.push(ScopeName { text, is_macro: false });
    }
}

/// Writes `name<arguments>`. Arguments that hold an expression are elided: its `<` or `>` would pass for a bracket.
fn write_part(part: Tokens<'_>, out: &mut String) {
    let open = (0..part.len()).find(|&at| part.is_sign(at, b'<')).unwrap_or(part.len());
    let arguments = part.slice(open..part.len());
    let count = |sign| arguments.texts().filter(|text| *text == sign).count();
    let is_simple = arguments.len() <= MOST_TOKENS
        && count("<") == count(">")
        && arguments.all.iter().all(|token| !matches!(token.kind, Kind::Text | Kind::Sign(b'=')));
    write(if is_simple { part } else { part.slice(0..open) }, out);
    if !is_simple {
        out.extend(["<", ELIDED, ">"]);
    }
}

/// Writes `<T, N>` for `class T, int N = 3`.
fn write_template_parameters(parameters: Tokens<'_>, out: &mut String) {
    out.push('<');
    if parameters.len() > MOST_TOKENS {
        out.push_str(ELIDED);
    }
    for (at, parameter) in parameters.items().take_while(|_| parameters.len() <= MOST_TOKENS).enumerate() {
        let parameter = without_default(parameter);
        let name = declared_name(parameter, true).map_or(ELIDED, |name| parameter.text(name));
        let is_pack = parameter.texts().any(|text| text == ".");
        out.extend([if at > 0 { ", " } else { "" }, shortened(name), if is_pack { "..." } else { "" }]);
    }
    out.push('>');
}

fn without_default(parameter: Tokens<'_>) -> Tokens<'_> {
    parameter.slice(0..parameter.outermost().find(|&at| parameter.is_sign(at, b'=')).unwrap_or(parameter.len()))
}

/// The place of the name that a parameter declares, if it has one: the last word, where a type comes before it.
fn declared_name(parameter: Tokens<'_>, is_of_template: bool) -> Option<usize> {
    let (mut has_type, mut name) = (false, None);
    for at in parameter.outermost() {
        match parameter.text(at) {
            "class" | "typename" if is_of_template => has_type = true,
            "const" | "volatile" | "struct" | "class" | "enum" | "union" | "typename" | "register" => {}
            // As in `void (*name)(int)` and `char (&name)[3]`.
            "(" if matches!(parameter.text(at + 1), "*" | "&") && parameter.is_sign(at + 3, b')') => {
                return Some(at + 2).filter(|&name| parameter.is_word(name));
            }
            word if parameter.is_word(at) => {
                let is_in_type =
                    parameter.text_before(at) == "::" || matches!(parameter.text(at + 1), "::" | "<" | "(");
                name = Some(at).filter(|_| has_type && !is_in_type && !is_keyword(word));
                has_type = true;
            }
            _ => {}
        }
    }
    name
}

fn write_type(parameter: Tokens<'_>, out: &mut String) {
    let mut parameter = without_default(parameter);
    if parameter.is_sign(0, b'[') {
        parameter = parameter.slice(parameter.after_group(0)..parameter.len());
    }
    let name = declared_name(parameter, false).unwrap_or(parameter.len());
    write(parameter.slice(0..name), out);
    write(parameter.slice(name + 1..parameter.len()), out);
}

/// Writes tokens with the spaces that a demangler puts. Literals are elided, since they may hold brackets.
fn write(tokens: Tokens<'_>, out: &mut String) {
    for at in 0..tokens.len() {
        let is_word = |at: usize| matches!(tokens.kind(at), Some(Kind::Word | Kind::Number));
        let before = tokens.text_before(at);
        let follows_type = is_word(at.wrapping_sub(1)) || matches!(before, ">" | "*" | "&" | ")");
        if before == ","
            || is_word(at) && follows_type
            || tokens.text(at) == "(" && matches!(tokens.text(at + 1), "*" | "&")
        {
            out.push(' ');
        }
        out.push_str(if tokens.kind(at) == Some(Kind::Text) { ELIDED } else { shortened(tokens.text(at)) });
    }
}

fn shortened(word: &str) -> &str {
    if word.len() > LONGEST_WORD { ELIDED } else { word }
}
