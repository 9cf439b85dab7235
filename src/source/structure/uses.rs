//! The names that functions and macros use.

use std::ops::Range;

use super::tokens::Tokens;
use super::{Function, Statement, Structure, statements};
use crate::source::lexer::code::{Kind, is_keyword};

/// A variable's declaration, or the end of a call, is looked for within this many tokens. That keeps the cost linear.
const REACH: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// `f(…)` or `Scope::f(…)`.
    Call,
    /// `x.f(…)` or `x->f(…)`.
    MemberCall,
    /// `Type x`, `new Type` or `make_unique<Type>`, which may run a constructor.
    Object,
    /// The bare name, as when a function is passed or stored.
    Value,
    /// A field, a variable, a string or a part of a type.
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct Use<'t> {
    pub name: &'t str,
    pub line: u32,
    /// Its place among the tokens that it was found in.
    pub token: usize,
    pub form: Form,
    /// The scope before it, or the type of the object that it is called on; empty if unknown. For any type of the
    /// standard library it is `std`.
    pub scope: &'t str,
    /// The variable or field that it is called on, if the function does not declare that.
    pub object: &'t str,
    pub arguments: Option<u8>,
}

pub struct MacroBody<'t> {
    pub name: &'t str,
    pub line: u32,
    pub uses: Vec<Use<'t>>,
    /// The words that `##` joins to an argument, and so may start or end a function's name.
    pub fragments: Vec<&'t str>,
}

impl Structure<'_> {
    /// The names used in its parameters and body, in order. `is_wanted` gets each name, and its line if a `(` follows.
    pub fn uses_in(&self, function: &Function, is_wanted: impl Fn(&str, Option<u32>) -> bool) -> Vec<Use<'_>> {
        let (tokens, parameters) = (self.tokens(), function.parameters.clone());
        let places = parameters.start.min(function.body.start)..function.body.end;
        let line_of_call = |at: usize| tokens.is_sign(at + 1, b'(').then(|| tokens.all[at].line);
        let found = places.filter(|&at| name_at(tokens, at).is_some_and(|name| is_wanted(name, line_of_call(at))));
        found.map(|at| use_at(tokens, at, &parameters)).collect()
    }

    /// As [`Self::statements_of`], but a block with no `;` in it, as in `if (a) {} else`, is a statement of its own.
    pub fn blocks_and_statements_of(&self, function: &Function) -> Vec<Statement> {
        let (tokens, mut all) = (self.tokens(), Vec::new());
        let mut waiting: Vec<_> = self.statements_of(function).into_iter().rev().collect();
        while let Some(statement) = waiting.pop() {
            let Range { start, end } = statement.tokens;
            let may_split = tokens.is_sign(start, b'{') && (2..REACH).contains(&(end - start));
            match may_split.then(|| tokens.slice(0..end).after_group(start)).filter(|&rest| rest < end) {
                Some(rest) => {
                    waiting.extend(statements::cut(tokens, rest..end).into_iter().rev());
                    let lines = tokens.all[start].line..=tokens.all[rest - 1].line;
                    all.push(Statement { kind: statements::Kind::Simple, tokens: start..rest, lines, ..statement });
                }
                None => all.push(statement),
            }
        }
        all
    }

    pub fn macro_bodies(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<MacroBody<'_>> {
        let directives = self.directives().map(|(_, tokens)| tokens);
        let definitions = directives.filter(|tokens| tokens.text(0) == "define" && tokens.is_word(1));
        definitions.map(|tokens| macro_body(tokens, &is_wanted)).collect()
    }
}

fn macro_body<'t>(tokens: Tokens<'t>, is_wanted: &impl Fn(&str) -> bool) -> MacroBody<'t> {
    let start = if tokens.is_sign(2, b'(') && tokens.touches_previous(2) { tokens.after_group(2) } else { 2 };
    let is_parameter = |word: &str| tokens.slice(2..start.min(REACH)).texts().any(|text| text == word);
    let is_paste = |at: usize| tokens.is_sign(at, b'#') && tokens.is_sign(at + 1, b'#');
    let mut body =
        MacroBody { name: tokens.text(1), line: tokens.all[1].line, uses: Vec::new(), fragments: Vec::new() };
    for (at, name) in (start..tokens.len()).filter_map(|at| Some((at, name_at(tokens, at)?))) {
        if is_paste(at + 1) || is_paste(at - 2) {
            body.fragments.extend((!is_parameter(name)).then_some(name));
        } else if is_wanted(name) && !is_parameter(name) {
            body.uses.push(use_at(tokens, at, &(start..start)));
        }
    }
    body
}

/// A word, or what a string holds: `dlsym` and the `alias` attribute name a function that way.
pub(super) fn name_at(tokens: Tokens<'_>, at: usize) -> Option<&str> {
    match tokens.kind(at)? {
        Kind::Word => Some(tokens.text(at)),
        Kind::Text => Some(tokens.text(at).trim_matches('"')),
        _ => None,
    }
}

pub(super) fn use_at<'t>(tokens: Tokens<'t>, at: usize, parameters: &Range<usize>) -> Use<'t> {
    let (name, before) = (name_at(tokens, at).unwrap_or_default(), tokens.text_before(at));
    let near = tokens.slice(0..tokens.len().min(at + REACH));
    let next = if tokens.is_sign(at + 1, b'<') { near.after_angles(at + 1).unwrap_or(at + 1) } else { at + 1 };
    let (outer, is_member) = (at.wrapping_sub(2), matches!(before, "." | "->"));
    let (form, open) = match tokens.text(next) {
        _ if !tokens.is_word(at) || before == "~" => (Form::Other, None),
        "(" if is_member => (Form::MemberCall, Some(next)),
        "(" => (Form::Call, Some(next)),
        _ if is_member => (Form::Other, None),
        "{" => (Form::Object, Some(next)),
        ">" if tokens.is_sign(next + 1, b'(') && tokens.text(outer).starts_with("make_") => {
            (Form::Object, Some(next + 1))
        }
        _ if before == "new" => (Form::Object, None),
        word if tokens.is_word(next) && !is_keyword(word) => (Form::Object, Some(next + 1)),
        "," | ")" | ";" | "}" | ":" | "" if type_of(tokens, at, parameters).is_none() => (Form::Value, None),
        _ => (Form::Other, None),
    };
    let scope = match form {
        Form::MemberCall if tokens.text(outer) == "this" => "this",
        Form::MemberCall if tokens.is_word(outer) => type_of(tokens, outer, parameters).unwrap_or_default(),
        _ if before == "::" && tokens.is_word(outer) && !is_keyword(tokens.text(outer)) => tokens.text(outer),
        _ => "",
    };
    let arguments = open.and_then(|open| if tokens.is_sign(open, b';') { Some(0) } else { items_in(near, open) });
    let object =
        if form == Form::MemberCall && scope.is_empty() && tokens.is_word(outer) { tokens.text(outer) } else { "" };
    Use { name, line: tokens.all[at].line, token: at, form, scope, object, arguments }
}

/// How many items the list has that opens at `open`.
pub(super) fn items_in(tokens: Tokens<'_>, open: usize) -> Option<u8> {
    let close = tokens.closing(open).filter(|_| matches!(tokens.text(open), "(" | "{"))?;
    let list = tokens.slice(open + 1..close);
    if list.texts().eq(["void"]) { Some(0) } else { list.items().count().try_into().ok() }
}

/// The type that the variable at `at` was declared with, in the function that has those `parameters`. It is empty if
/// the declaration does not tell, and `None` if there is none.
fn type_of<'t>(tokens: Tokens<'t>, at: usize, parameters: &Range<usize>) -> Option<&'t str> {
    let variable = tokens.text(at);
    let nearby = (at.saturating_sub(REACH).max(parameters.end)..=at).rev();
    let mut alike = nearby.chain(parameters.clone().take(REACH)).filter(|&at| {
        let token = &tokens.all[at];
        (token.end - token.start) as usize == variable.len() && tokens.text(at) == variable
    });
    alike.find_map(|name| declared_type(tokens, name))
}

/// The type of the variable at `name`, if this is its declaration. A smart pointer stands for what it points to.
pub(super) fn declared_type(tokens: Tokens<'_>, name: usize) -> Option<&str> {
    let last = (name.saturating_sub(4)..name).rfind(|&at| !matches!(tokens.text(at), "*" | "&" | "const"))?;
    match tokens.text(last) {
        "return" | "else" | "delete" | "case" | "throw" | "goto" | "do" | "sizeof" => None,
        "auto" => Some(""),
        ">" if tokens.touches_previous(last) => {
            let is_pointer =
                tokens.text(last.wrapping_sub(2)) == "<" && tokens.text(last.wrapping_sub(3)).ends_with("_ptr");
            Some(if is_pointer { tokens.text_before(last) } else { "" })
        }
        _ if tokens.text_before(last) == "::" && tokens.text(last.wrapping_sub(2)) == "std" => Some("std"),
        word => tokens.is_word(last).then_some(word),
    }
}
