//! The blocks that a compiler may leave out of a function that it emits: lambdas, and the arms of `if constexpr`.

use std::cell::LazyCell;
use std::ops::Range;

use super::bodies::{closing_brackets, lambda_brace, may_open_lambda};
use super::tokens::{Tokens, looks_like_macro};
use super::{Statement, Structure, statements};
use crate::source::lexer::code::Kind;

pub struct OptionalBlock {
    /// Without its braces.
    pub tokens: Range<usize>,
    /// For a lambda, the line on which the statement that holds it starts.
    pub lambda_from: Option<u32>,
}

impl Structure<'_> {
    /// The optional blocks in order, outer ones first. Skips a lambda in a macro's arguments, whose records go to the
    /// macro, and one that is called at once, which only lacks records if it ran at compile time.
    pub fn optional_blocks(&self) -> Vec<OptionalBlock> {
        let (tokens, mut blocks) = (self.tokens(), Vec::new());
        let closes = LazyCell::new(|| closing_brackets(tokens));
        let (mut statement_start, mut macro_end) = (0, 0);
        for (at, token) in tokens.all.iter().enumerate().filter(|_| !self.is_c) {
            match token.kind {
                Kind::Sign(b';' | b'{' | b'}') => statement_start = at + 1,
                Kind::Sign(b'(') if at < macro_end => {}
                Kind::Sign(b'(') => match tokens.text_before(at) {
                    "constexpr" if tokens.text_before(at - 1) == "if" => {
                        blocks.extend(arms(tokens, &closes, closes[at] + 1))
                    }
                    name if looks_like_macro(name) || name.ends_with("assert") || name == "decltype" => {
                        macro_end = tokens.after_group(at);
                    }
                    _ => {}
                },
                Kind::Sign(b'[') if at >= macro_end && may_open_lambda(tokens, at) => {
                    let Some(brace) = lambda_brace(tokens, &closes, at) else { continue };
                    let mut head = tokens.slice(closes[at]..brace).texts();
                    let runs_elsewhere = head.any(|word| matches!(word, "__device__" | "consteval"));
                    if !runs_elsewhere && !tokens.is_sign(closes[brace] + 1, b'(') {
                        let lambda_from = Some(tokens.all[statement_start].line);
                        blocks.push(OptionalBlock { tokens: brace + 1..closes[brace], lambda_from });
                    }
                }
                _ => {}
            }
        }
        blocks.retain(|block| !block.tokens.is_empty());
        blocks.sort_by_key(|block| block.tokens.start);
        blocks
    }

    pub fn statements_in(&self, block: &OptionalBlock) -> Vec<Statement> {
        statements::cut(self.tokens(), block.tokens.clone())
    }
}

/// The arms of the `if constexpr` whose first arm is at `start`. One without braces must be a single plain statement.
fn arms(tokens: Tokens<'_>, closes: &[usize], start: usize) -> impl Iterator<Item = OptionalBlock> {
    // Its tokens, and where it ends.
    let arm = |start: usize| match tokens.text(start) {
        "{" => Some((start + 1..closes[start], closes[start] + 1)),
        "if" | "for" | "while" | "switch" | "do" | "try" => None,
        _ => {
            let mut outermost = std::iter::successors(Some(start), |&at| Some(closes.get(at)? + 1));
            let end = outermost.find(|&at| matches!(tokens.text(at), ";" | "}" | "if"))?;
            tokens.is_sign(end, b';').then_some((start..end + 1, end + 1))
        }
    };
    let first = arm(start);
    let second = first.as_ref().filter(|(_, end)| tokens.text(*end) == "else").and_then(|(_, end)| arm(end + 1));
    first.into_iter().chain(second).map(|(tokens, _)| OptionalBlock { tokens, lambda_from: None })
}
