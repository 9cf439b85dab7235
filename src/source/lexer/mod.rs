//! The comments, literals and keywords of a source: for its colours, and to tell code from the rest.
//!
//! Most of a source is names and punctuation, which have no colour. So the lexer does not walk the
//! bytes: it marks the places where a token could start, a window at a time, and looks only at those.

pub mod code;
mod keywords;
mod languages;
mod token;

use crate::support::masks::{mask, take_lowest, window};
use crate::support::text::is_in_word;
use keywords::LONGEST_KEYWORD;
use languages::{Language, may_start_token};
pub use token::{Colour, Token};

/// Tokens may start in this many bytes of a 64-byte window. The rest is lookahead, to see where a keyword ends.
const STRIDE: usize = 64 - LONGEST_KEYWORD;

pub fn is_c_family(file_name: &str, text: &str) -> bool {
    matches!(Language::of(file_name, text), Some(Language::CFamily))
}

/// The coloured tokens of `text`, in order; none for a language that is not known by `file_name`.
pub fn tokens(file_name: &str, text: &str) -> Vec<Token> {
    let Some(language) = Language::of(file_name, text) else { return Vec::new() };
    let (bytes, keywords) = (text.as_bytes(), language.keywords());
    let mut tokens: Vec<Token> = Vec::with_capacity(bytes.len() / 24);
    let mut start = 0;
    while start < bytes.len() {
        let view = window::<64>(bytes, start);
        let in_words = mask(&view, is_in_word);
        let continues_word = start > 0 && is_in_word(bytes[start - 1]);
        let word_starts = in_words & !(in_words << 1 | u64::from(continues_word)) & mask(&view, may_start_token);
        // The range is `!`, `"` and `#`.
        let others = mask(&view, |byte| (byte == b'/') | (byte == b'\'') | (byte.wrapping_sub(b'!') < 3));
        let mut candidates = (word_starts | others) & ((1 << STRIDE) - 1);
        let mut next = start + STRIDE;
        while candidates != 0 {
            let offset = take_lowest(&mut candidates);
            let (at, word_length) = (start + offset, (in_words >> offset).trailing_ones() as usize);
            if keywords.holds(bytes, at, word_length) {
                add(&mut tokens, (at..at + word_length, Colour::Keyword), bytes);
            } else if (word_length == 0) | bytes[at].is_ascii_digit() {
                let plain_from = tokens.last().map_or(0, |(span, _)| span.end);
                let Some(token) = language.token(text, plain_from, at) else { continue };
                next = next.max(token.0.end);
                candidates &= u64::MAX << (token.0.end - start).min(STRIDE);
                add(&mut tokens, token, bytes);
            }
        }
        start = next;
    }
    tokens
}

#[inline]
fn add(tokens: &mut Vec<Token>, (span, colour): Token, bytes: &[u8]) {
    match tokens.last_mut() {
        // Join adjacent tokens of one colour, so that `const unsigned int` needs one HTML element and not three.
        Some((last, last_colour))
            if (last.end + 1 == span.start) & (*last_colour == colour) && bytes[last.end] == b' ' =>
        {
            last.end = span.end;
        }
        _ => tokens.push((span, colour)),
    }
}
