//! Source text as HTML, line by line. This is the only code that writes tags; `templates/README.md` lists them.

use std::fmt::{self, Write};
use std::ops::Range;

use super::escape::{first_special, printed_as_it_is, replacement};
use crate::source::lexer::{self, Colour, Token};
use crate::support::masks;

/// One line, escaped and coloured.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    html: &'a str,
    /// Whether it is blank or only a comment. Then it has no tags, and its element has the colour.
    pub is_remark: bool,
}

printed_as_it_is!(Code<'_>);

impl<'a> Code<'a> {
    /// An empty item needs a line end, to be copied as a line.
    pub const EMPTY: Self = Self { html: "\n", is_remark: true };

    fn new(html: &'a str, is_remark: bool) -> Self {
        if html.is_empty() { Self::EMPTY } else { Self { html, is_remark } }
    }

    #[inline]
    fn write(&self, out: &mut dyn Write) -> fmt::Result {
        out.write_str(self.html)
    }
}

/// Where each line of `text` ends.
pub fn line_ends(text: &str) -> Vec<usize> {
    let mut ends = Vec::with_capacity(text.len() / 24);
    ends.extend(masks::places(text.as_bytes(), |byte| byte == b'\n'));
    ends.extend((!text.is_empty() && !text.ends_with('\n')).then_some(text.len()));
    ends
}

/// What is to be said of a part of a line.
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    Unrun,
    /// A condition that was only ever true, or only false.
    OneWay,
    BothWays,
}

/// A whole file.
#[derive(Default)]
pub struct Coloured {
    html: String,
    /// Where each line ends in that, and whether it is a remark.
    lines: Vec<(usize, bool)>,
}

impl Coloured {
    /// Each of `marks` has a line and its bytes there. They must be in order.
    pub fn new(file_name: &str, text: &str, ends: &[usize], marks: &[(u32, Range<usize>, Mark)]) -> Self {
        let tokens = lexer::tokens(file_name, text);
        let html = String::with_capacity(text.len() + 8 * tokens.len() + text.len() / 16);
        let special = first_special(text).unwrap_or(text.len());
        let mut painter = Painter { text, tokens: &tokens, copied: 0, special, html };
        let (mut start, mut marks) = (0, marks.iter().peekable());
        let paint = |(&end, number): (&usize, u32)| {
            let mut line = std::mem::replace(&mut start, end + 1)..end;
            let (first, is_remark) = (line.start, painter.is_remark(&line));
            while let Some((_, columns, mark)) = marks.next_if(|(line, ..)| *line <= number) {
                let [from, to] =
                    [columns.start, columns.end].map(|column| first.saturating_add(column).clamp(line.start, end));
                if !is_remark && text.get(from..to).is_some_and(|marked| !marked.trim().is_empty()) {
                    painter.paint(line.start..from);
                    painter.insert(
                        from,
                        match mark {
                            Mark::Unrun => "<mark>",
                            Mark::OneWay => "<mark class=one-way>",
                            Mark::BothWays => "<mark class=both-ways>",
                        },
                    );
                    painter.paint(from..to);
                    painter.insert(to, "</mark>");
                    line.start = to;
                }
            }
            if !is_remark {
                painter.paint(line);
            }
            (painter.place_of(end), is_remark)
        };
        let lines = ends.iter().zip(1..).map(paint).collect();
        painter.insert(text.len(), "");
        Self { html: painter.html, lines }
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn lines(&self) -> impl Iterator<Item = Code<'_>> {
        let mut start = 0;
        self.lines
            .iter()
            .map(move |&(end, is_remark)| Code::new(&self.html[std::mem::replace(&mut start, end + 1)..end], is_remark))
    }

    pub fn bytes(&self) -> usize {
        self.html.len()
    }

    /// Counted from 1.
    pub fn line(&self, number: u32) -> Option<Code<'_>> {
        let at = (number as usize).checked_sub(1)?;
        let (end, is_remark) = *self.lines.get(at)?;
        let html = &self.html[at.checked_sub(1).map_or(0, |above| self.lines[above].0 + 1)..end];
        Some(Code::new(html, is_remark))
    }
}

/// Goes through the text once, in order. Plain text is only copied when something has to go in after it.
struct Painter<'t> {
    text: &'t str,
    tokens: &'t [Token],
    copied: usize,
    /// The next byte to escape. Searching ahead is quicker than searching each short piece.
    special: usize,
    html: String,
}

impl Painter<'_> {
    fn is_remark(&mut self, line: &Range<usize>) -> bool {
        while let Some((_, rest)) = self.tokens.split_first().filter(|((span, _), _)| span.end <= line.start) {
            self.tokens = rest;
        }
        let code_ends = match self.tokens.first() {
            Some((span, Colour::Comment)) if span.end >= line.end => span.start.clamp(line.start, line.end),
            _ => line.end,
        };
        let code_starts = code_ends.min(line.start + masks::indent::<16>(self.text.as_bytes(), line.start));
        self.text.as_bytes()[code_starts..code_ends].trim_ascii_start().is_empty()
    }

    fn paint(&mut self, part: Range<usize>) {
        while let Some(((span, colour), rest)) =
            self.tokens.split_first().filter(|((span, _), _)| span.start < part.end)
        {
            let shown = span.start.max(part.start)..span.end.min(part.end);
            if !shown.is_empty() {
                // One letter each: a class on each token would make a site a fifth larger.
                match colour {
                    Colour::Comment => self.wrap("<i>", shown, "</i>"),
                    Colour::Keyword => self.wrap("<b>", shown, "</b>"),
                    Colour::Text => self.wrap("<q>", shown, "</q>"),
                    Colour::Number => self.wrap("<u>", shown, "</u>"),
                }
            }
            if span.end > part.end {
                break;
            }
            self.tokens = rest;
        }
    }

    #[inline(always)]
    fn wrap(&mut self, open: &str, part: Range<usize>, close: &str) {
        self.insert(part.start, open);
        self.insert(part.end, close);
    }

    #[inline(always)]
    fn insert(&mut self, at: usize, tag: &str) {
        self.escape_before(at);
        self.html.push_str(&self.text[std::mem::replace(&mut self.copied, at)..at]);
        self.html.push_str(tag);
    }

    /// Where the text's byte `at` will be in the HTML.
    fn place_of(&mut self, at: usize) -> usize {
        self.escape_before(at);
        self.html.len() + at - self.copied
    }

    #[inline(always)]
    fn escape_before(&mut self, at: usize) {
        while self.special < at {
            self.escape_next();
        }
    }

    #[inline(never)]
    fn escape_next(&mut self) {
        self.html.push_str(&self.text[self.copied..self.special]);
        self.html.push_str(replacement(&self.text[self.special..]));
        self.copied = self.special + 1;
        self.special = first_special(&self.text[self.copied..]).map_or(self.text.len(), |found| self.copied + found);
    }
}

#[cfg(test)]
mod tests {
    use super::{Coloured, line_ends};

    #[test]
    fn marks_cut_through_tokens_but_not_through_characters() {
        let text = "if (k < 10) \"é\"; /* a\n b */\n";
        let coloured = Coloured::new(
            "a.c",
            text,
            &line_ends(text),
            &[(1, 4..9), (1, 13..14), (1, 15..usize::MAX), (2, 0..9)]
                .map(|(line, columns)| (line, columns, super::Mark::Unrun)),
        );
        let lines = [1, 2].map(|number| coloured.line(number).map(|code| code.to_string()).unwrap_or_default());
        assert_eq!(
            lines,
            ["<b>if</b> (<mark>k &lt; <u>1</u></mark><u>0</u>) <q>\"é</q><mark><q>\"</q>; <i>/* a</i></mark>", " b */"]
        );
    }
}
