//! Estimates the lines that a compiler would count in a function.

use super::statements::{Kind, Statement};
use super::tokens::{Tokens, looks_like_macro};
use super::{Function, Structure};
use crate::source::lexer::code::{Kind as TokenKind, is_keyword};

impl Structure<'_> {
    /// The line of the function's name and those of its statements, in order.
    pub fn counted_lines(&self, function: &Function) -> Vec<u32> {
        let mut lines = vec![function.line];
        for statement in self.statements_of(function) {
            lines.extend(self.counted_lines_of(&statement));
        }
        lines.dedup();
        lines
    }

    /// The lines on which `statement` has more than punctuation, unless it makes no code. A line may be repeated.
    pub fn counted_lines_of(&self, statement: &Statement) -> impl Iterator<Item = u32> {
        let tokens = self.tokens().slice(statement.tokens.clone());
        let counts = move |&at: &usize| match tokens.kind(at) {
            Some(TokenKind::Word) => !matches!(tokens.text(at), "else" | "do" | "try"),
            kind => matches!(kind, Some(TokenKind::Number | TokenKind::Text)),
        };
        let length = if statement.is_member || makes_no_code(tokens) { 0 } else { tokens.len() };
        (0..length).filter(counts).map(move |at| tokens.all[at].line)
    }

    /// Whether a compiler that read `statement` has surely recorded a line of it. A macro may expand to nothing, and a
    /// constant needs no code.
    pub fn surely_makes_code(&self, statement: &Statement) -> bool {
        surely_makes_code(self.tokens(), statement)
    }
}

pub(super) fn surely_makes_code(all: Tokens<'_>, statement: &Statement) -> bool {
    let tokens = all.slice(statement.tokens.clone());
    let is_call = |at: usize| {
        let name = tokens.text(at);
        tokens.is_word(at) && tokens.is_sign(at + 1, b'(') && !is_keyword(name) && !name.starts_with("__")
    };
    let is_step = |at: usize| {
        matches!([tokens.text(at), tokens.text(at + 1)], ["+", "+"] | ["-", "-"]) && tokens.touches_previous(at + 1)
    };
    match tokens.text(0) {
        _ if statement.is_member || makes_no_code(tokens) => false,
        "return" | "co_return" | "throw" | "for" => true,
        "static" | "const" | "assert" | "(" => false,
        lead if looks_like_macro(lead) && (tokens.is_sign(1, b'(') || tokens.is_sign(1, b';')) => false,
        "if" if tokens.text(1) == "constexpr" => false,
        _ => (0..tokens.len()).any(|at| {
            is_call(at) && !looks_like_macro(tokens.text(at))
                || statement.kind == Kind::Simple && (tokens.is_sign(at, b'=') || is_step(at))
        }),
    }
}

fn makes_no_code(statement: Tokens<'_>) -> bool {
    match [0, 1, 2].map(|at| statement.text(at)) {
        [
            "using" | "typedef" | "static_assert" | "_Static_assert" | "namespace" | "extern" | "enum" | "constexpr",
            ..,
        ]
        | ["static", "constexpr", _]
        | ["[", "[", "fallthrough"]
        | ["struct" | "class" | "union", _, "{" | ":"]
        | ["struct" | "class" | "union", "{", _] => true,
        ["(", "void", ")"] => statement.len() == 5,
        // A variable of a built-in type or a pointer, without a value.
        [lead, ..] => {
            let is_type = matches!(lead, "int" | "char" | "short" | "long" | "unsigned" | "float" | "double" | "bool");
            let is_pointer = statement.is_sign(1, b'*') && (lead == "void" || !is_keyword(lead));
            (is_type || is_pointer || matches!(lead, "struct" | "size_t" | "va_list"))
                && !statement.texts().any(|text| matches!(text, "=" | "(" | "{"))
        }
    }
}
