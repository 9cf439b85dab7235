//! Source text as HTML, line by line, with its colours.

use std::fmt;
use std::ops::Range;

use super::highlight::Colour;
use super::html::{first_special, write_special};

/// Where each line of `text` ends.
pub fn line_ends(text: &str) -> Vec<usize> {
    let mut ends = Vec::with_capacity(text.len() / 24);
    ends.extend(memchr::memchr_iter(b'\n', text.as_bytes()));
    ends.extend((!text.is_empty() && !text.ends_with('\n')).then_some(text.len()));
    ends
}

/// Lines must be asked for in order.
pub struct Code<'t> {
    text: &'t str,
    tokens: &'t [(Range<usize>, Colour)],
    /// The next byte to escape. Searching ahead is quicker than searching each short piece.
    special: usize,
}

impl<'t> Code<'t> {
    pub fn new(text: &'t str, tokens: &'t [(Range<usize>, Colour)]) -> Self {
        Self { text, tokens, special: first_special(text.as_bytes()).unwrap_or(text.len()) }
    }

    /// Whether `line` holds more than space and one comment.
    pub fn has_code(&self, line: &Range<usize>) -> bool {
        let code_ends = match self.tokens.first() {
            Some((span, Colour::Comment)) if span.end >= line.end => span.start.clamp(line.start, line.end),
            _ => line.end,
        };
        self.text.as_bytes()[line.start..code_ends].iter().rev().any(|byte| !byte.is_ascii_whitespace())
    }

    pub fn write(&mut self, line: Range<usize>, out: &mut String) -> fmt::Result {
        let mut at = line.start;
        while let Some(((span, colour), rest)) =
            self.tokens.split_first().filter(|((span, _), _)| span.start < line.end)
        {
            let shown = span.start.max(at)..span.end.min(line.end);
            if !shown.is_empty() {
                self.copy(at..shown.start, out)?;
                at = shown.end;
                out.extend(['<', colour.tag(), '>']);
                self.copy(shown, out)?;
                out.extend(['<', '/', colour.tag(), '>']);
            }
            // A comment ends with its line, whose carriage return is not shown.
            if span.end > line.end + 1 {
                break;
            }
            self.tokens = rest;
        }
        self.copy(at..line.end, out)
    }

    fn copy(&mut self, Range { mut start, end }: Range<usize>, out: &mut String) -> fmt::Result {
        let bytes = self.text.as_bytes();
        while self.special < end {
            if self.special >= start {
                out.push_str(&self.text[start..self.special]);
                write_special(&bytes[self.special..end], out)?;
                start = self.special + 1;
            }
            self.special = first_special(&bytes[start..]).map_or(bytes.len(), |next| start + next);
        }
        if start < end {
            out.push_str(&self.text[start..end]);
        }
        Ok(())
    }
}
