//! What the lexer finds.

use std::ops::Range;

/// A kind of token that has a colour.
#[derive(Clone, Copy, PartialEq)]
pub enum Colour {
    Comment,
    /// Also a directive, an attribute or a macro.
    Keyword,
    Text,
    Number,
}

pub type Token = (Range<usize>, Colour);
