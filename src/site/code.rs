//! Source text as HTML, line by line, with its colours.

use std::fmt;
use std::ops::Range;

use super::html::{first_special, write_special};
use super::markup::Markup;
use crate::source::lexer::{Colour, Token};
use crate::support::masks;

/// Longer than most lines, and than most tokens and the gaps between them.
const LINE_BYTES: usize = 80;
const TOKEN_BYTES: usize = 32;

/// Where each line of `text` ends.
pub fn line_ends(text: &str) -> Vec<usize> {
    let mut ends = Vec::with_capacity(text.len() / 24);
    for start in (0..text.len()).step_by(64) {
        let mut found = masks::mask(&masks::window::<64>(text.as_bytes(), start), |byte| byte == b'\n');
        let length = ends.len() + found.count_ones() as usize;
        // Four at a time, with the excess cut, takes no guess at how many there are.
        while found != 0 {
            let mut next = || start + masks::take_lowest(&mut found);
            ends.extend_from_slice(&[next(), next(), next(), next()]);
        }
        ends.truncate(length);
    }
    ends.extend((!text.is_empty() && !text.ends_with('\n')).then_some(text.len()));
    ends
}

/// Lines must be asked for in order.
pub struct Code<'t> {
    text: &'t [u8],
    tokens: &'t [Token],
    /// The next byte to escape. Searching ahead is quicker than searching each short piece.
    special: usize,
}

impl<'t> Code<'t> {
    pub fn new(text: &'t str, tokens: &'t [Token]) -> Self {
        let mut code = Self { text: text.as_bytes(), tokens, special: 0 };
        code.find_special(0);
        code
    }

    fn find_special(&mut self, from: usize) {
        let rest = &self.text[from..];
        self.special = from + first_special(rest).unwrap_or(rest.len());
    }

    /// Whether `line` holds more than space and one comment.
    #[inline]
    pub fn has_code(&self, line: &Range<usize>) -> bool {
        let code_ends = match self.tokens.first() {
            Some((span, Colour::Comment)) if span.end >= line.end && span.start <= line.start => return false,
            Some((span, Colour::Comment)) if span.end >= line.end => span.start.min(line.end),
            _ => line.end,
        };
        let code_starts = line.start + masks::indent::<32>(self.text, line.start);
        code_starts < code_ends && !self.text[code_starts..code_ends].iter().all(u8::is_ascii_whitespace)
    }

    #[inline(always)]
    pub fn write(&mut self, line: Range<usize>, out: &mut Markup) -> fmt::Result {
        let mut at = line.start;
        while let Some(((span, colour), rest)) =
            self.tokens.split_first().filter(|((span, _), _)| span.start < line.end)
        {
            let shown = span.start.max(at)..span.end.min(line.end);
            if !shown.is_empty() {
                self.copy::<TOKEN_BYTES>(at..shown.start, out)?;
                at = shown.end;
                let (open, close) = tags(*colour);
                out.push_bytes(&open);
                self.copy::<TOKEN_BYTES>(shown, out)?;
                out.push_bytes(&close);
            }
            if goes_on(span, &line) {
                break;
            }
            self.tokens = rest;
        }
        self.copy::<LINE_BYTES>(at..line.end, out)
    }

    /// For a line that has no code.
    #[inline]
    pub fn write_without_colour(&mut self, line: Range<usize>, out: &mut Markup) -> fmt::Result {
        let is_passed = self.tokens.first().is_some_and(|(span, _)| span.start < line.end && !goes_on(span, &line));
        self.tokens = &self.tokens[usize::from(is_passed)..];
        self.copy::<LINE_BYTES>(line, out)
    }

    #[inline(always)]
    fn copy<const USUAL: usize>(&mut self, Range { mut start, end }: Range<usize>, out: &mut Markup) -> fmt::Result {
        if self.special < end {
            start = self.copy_specials(start..end, out)?;
        }
        out.push_part::<USUAL>(self.text, start..end);
        Ok(())
    }

    /// Copies up to the last byte that needs escaping, and returns where the rest starts.
    fn copy_specials(&mut self, Range { mut start, end }: Range<usize>, out: &mut Markup) -> Result<usize, fmt::Error> {
        while self.special < end {
            if self.special >= start {
                out.push_part::<LINE_BYTES>(self.text, start..self.special);
                write_special(&self.text[self.special..end], out)?;
                start = self.special + 1;
            }
            self.find_special(start);
        }
        Ok(start)
    }
}

/// One-letter elements: a class on each token would make a site a fifth larger.
#[inline]
fn tags(colour: Colour) -> ([u8; 3], [u8; 4]) {
    let letter = b"ibqu"[colour as usize];
    ([b'<', letter, b'>'], [b'<', b'/', letter, b'>'])
}

/// Whether a token reaches past `line`. A comment ends with its line, whose carriage return is not shown.
fn goes_on(token: &Range<usize>, line: &Range<usize>) -> bool {
    token.end > line.end + 1
}
