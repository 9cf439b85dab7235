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
    has_control_codes: bool,
}

impl<'t> Code<'t> {
    pub fn new(text: &'t str, tokens: &'t [(Range<usize>, Colour)]) -> Self {
        // Most files have no control codes, which leaves two bytes to look for, and memchr is best at that.
        let has_control_code = |block: &[u8]| {
            block.iter().fold(0, |found, &byte| found | u8::from((byte < b' ') & (byte != b'\n') & (byte != b'\t')))
                != 0
        };
        let mut code =
            Self { text, tokens, special: 0, has_control_codes: text.as_bytes().chunks(4096).any(has_control_code) };
        code.find_special(0);
        code
    }

    fn find_special(&mut self, from: usize) {
        let rest = &self.text.as_bytes()[from..];
        let found = if self.has_control_codes { first_special(rest) } else { memchr::memchr2(b'<', b'&', rest) };
        self.special = from + found.unwrap_or(rest.len());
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
                let (open, close) = colour.tags();
                out.push_str(open);
                self.copy(shown, out)?;
                out.push_str(close);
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
            self.find_special(start);
        }
        if start < end {
            out.push_str(&self.text[start..end]);
        }
        Ok(())
    }
}
