//! The tokens of one body, and the operators among them.

use std::ops::Range;

use super::Operand;
use crate::model::{Point, Span};
use crate::source::lexer::code::{Kind, Token, is_keyword};
use crate::source::structure::tokens::looks_like_macro;
use crate::source::structure::{Structure, Tokens, bodies};

const LONGEST_TEMPLATE_ARGUMENTS: usize = 64;

pub struct Text<'s> {
    pub structure: &'s Structure<'s>,
    pub tokens: Tokens<'s>,
    /// For each token, the bracket that closes it, or else its own place.
    pub closes: Vec<usize>,
    line_starts: &'s [u32],
}

impl<'s> Text<'s> {
    pub fn new(structure: &'s Structure<'s>, all: &'s [Token], line_starts: &'s [u32]) -> Self {
        let tokens = Tokens { source: structure.source, all };
        Self { structure, tokens, closes: bodies::closing_brackets(tokens), line_starts }
    }

    /// `range` must not be empty.
    pub fn span(&self, range: Range<usize>) -> Span {
        let point = |offset: u32| {
            let line = self.line_starts.partition_point(|&start| start <= offset);
            Point { line: line as u32, column: offset - self.line_starts[line - 1] + 1 }
        };
        Span { start: point(self.tokens.all[range.start].start), end: point(self.tokens.all[range.end - 1].end) }
    }

    pub fn line(&self, at: usize) -> u32 {
        self.tokens.all[at].line
    }

    /// Whether the token is the name in what looks like the use of a macro with arguments.
    pub fn is_macro_call(&self, at: usize) -> bool {
        self.tokens.is_word(at) && self.tokens.is_sign(at + 1, b'(') && looks_like_macro(self.tokens.text(at))
    }

    /// The places of the tokens that are outside all brackets, with those of the opening brackets.
    pub fn items(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let next = move |&at: &usize| Some(self.closing_angle(at).unwrap_or(*self.closes.get(at)?) + 1);
        std::iter::successors(Some(range.start), next).take_while(move |&at| at < range.end)
    }

    /// The `>` that closes the template arguments at `open`. In doubt, `<` is taken for a comparison.
    fn closing_angle(&self, open: usize) -> Option<usize> {
        let tokens = self.tokens;
        if !tokens.is_sign(open, b'<') || !tokens.is_word(open.wrapping_sub(1)) || self.structure.is_c {
            return None;
        }
        let ahead = tokens.slice(open - 1..tokens.len().min(open + LONGEST_TEMPLATE_ARGUMENTS));
        let after = open - 1 + ahead.after_angles(1).ok()?;
        let has_decision = (open..after).any(|at| self.is_logical(at) || tokens.is_sign(at, b'?'));
        (!has_decision && matches!(tokens.text(after), "(" | "::" | "{")).then_some(after - 1)
    }

    pub fn split(&self, range: Range<usize>, separators: &[&str]) -> Vec<Range<usize>> {
        let parts = |&at: &usize| {
            let text = self.tokens.text(at);
            separators.contains(&text) && (text != "&&" || self.is_logical(at))
        };
        let ends = self.items(range.clone()).filter(parts).chain([range.end]);
        ends.scan(range.start, |start, end| Some(std::mem::replace(start, end + 1)..end)).collect()
    }

    pub fn is_logical(&self, at: usize) -> bool {
        match self.tokens.text(at) {
            "||" | "or" | "and" => true,
            // `&&` may also declare an rvalue reference.
            "&&" => self.tokens.text_before(at) != "auto" && !matches!(self.tokens.text(at + 1), ">" | ")" | "," | "."),
            _ => false,
        }
    }

    /// Whether the token is the `=` of any assignment, and not that of a comparison.
    pub fn is_assignment(&self, at: usize) -> bool {
        let tokens = self.tokens;
        if !tokens.is_sign(at, b'=') || tokens.is_sign(at + 1, b'=') && tokens.touches_previous(at + 1) {
            return false;
        }
        match tokens.text_before(at) {
            _ if !tokens.touches_previous(at) => true,
            "=" | "!" => false,
            sign @ ("<" | ">") => tokens.text_before(at - 1) == sign,
            _ => true,
        }
    }

    /// Whether it names nothing that is surely a variable or a function.
    pub fn may_be_constant(&self, range: Range<usize>) -> bool {
        let is_variable = |word: &str| {
            let is_constant = word.starts_with('k') && word[1..].starts_with(char::is_uppercase);
            word.starts_with(|c: char| c.is_lowercase() || c == '_') && !is_constant
        };
        let words = || range.clone().filter(|&at| self.tokens.is_word(at)).map(|at| self.tokens.text(at));
        !words().any(is_variable) || words().any(|word| matches!(word, "sizeof" | "value") || word.ends_with("_v"))
    }

    pub fn operand_kind(&self, mut range: Range<usize>) -> Operand {
        let tokens = self.tokens;
        range.start += usize::from(range.len() == 2 && tokens.is_sign(range.start, b'-'));
        let is_call = |at: usize| tokens.is_word(at) && tokens.is_sign(at + 1, b'(') && !is_keyword(tokens.text(at));
        match (tokens.kind(range.start), tokens.text(range.start), range.len()) {
            (Some(Kind::Number), _, 1) | (_, "true" | "false" | "nullptr" | "NULL", 1) => Operand::Number,
            (Some(Kind::Text), text, 1) if text.ends_with('\'') => Operand::Number,
            (Some(Kind::Text), _, 1) => Operand::Text,
            (Some(Kind::Word), _, 1) => Operand::Name,
            _ if range.clone().any(is_call) => Operand::Call,
            (Some(Kind::Word), _, _) if tokens.text(range.start + 1) == "->" => Operand::Member,
            _ => Operand::Other,
        }
    }
}
