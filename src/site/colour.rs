//! Source text as HTML, line by line. This is the only code that writes tags; `templates/README.md` lists them.

use std::fmt::{self, Write};
use std::ops::Range;

use super::escape::{is_special, printed_as_it_is, replacement};
use crate::index::misses::holds_code;
use crate::source::lexer::{self, Colour, Token};
use crate::support::masks;

/// The highlight on a part of a line.
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    Uncovered,
    /// A condition that was only ever true, or only false.
    OneWay,
    BothWays,
}

/// A whole file. The default has no lines.
#[derive(Default)]
pub struct Coloured {
    text: String,
    /// Where each line ends.
    ends: Vec<usize>,
    /// The offsets of the bytes that need escaping.
    specials: Vec<usize>,
    tokens: Vec<Token>,
    /// The highlighted byte ranges, which do not overlap.
    marks: Vec<(Range<usize>, Mark)>,
}

/// One line. It is escaped and coloured as it is written.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    file: &'a Coloured,
    start: Cursor,
    end: usize,
    /// Whether it is blank or only a comment. Then it has no tags, and its element has the colour.
    pub is_remark: bool,
}

printed_as_it_is!(Code<'_>);

/// A byte of the text, with the first token that ends after it and the first special byte from it on.
#[derive(Clone, Copy, Default)]
struct Cursor {
    at: usize,
    token: usize,
    special: usize,
}

impl Coloured {
    /// Each of `marks` has a line number and a byte range in that line. They must be sorted.
    pub fn new(file_name: &str, text: String, marks: &[(u32, Range<usize>, Mark)]) -> Self {
        let (mut ends, mut specials) = (Vec::with_capacity(text.len() / 24), Vec::new());
        for at in masks::places(text.as_bytes(), |byte| is_special(byte) | (byte == b'\n')) {
            if text.as_bytes()[at] == b'\n' { &mut ends } else { &mut specials }.push(at);
        }
        ends.extend((!text.is_empty() && !text.ends_with('\n')).then_some(text.len()));
        let mut file = Self { tokens: lexer::tokens(file_name, &text), text, ends, specials, marks: Vec::new() };
        for (line, columns, mark) in marks {
            let Some(line) = file.bytes_of(*line) else { continue };
            let free = file.marks.last().map_or(0, |(before, _)| before.end).clamp(line.start, line.end);
            let [from, to] =
                [columns.start, columns.end].map(|column| line.start.saturating_add(column).clamp(free, line.end));
            if file.text.get(from..to).is_some_and(holds_code) {
                file.marks.push((from..to, *mark));
            }
        }
        file
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn has_mark(&self, wanted: Mark) -> bool {
        self.marks.iter().any(|(_, mark)| *mark == wanted)
    }

    /// The byte range of a line in the text. Lines count from 1.
    pub fn bytes_of(&self, number: u32) -> Option<Range<usize>> {
        let at = (number as usize).checked_sub(1)?;
        let end = *self.ends.get(at)?;
        Some(at.checked_sub(1).map_or(0, |above| self.ends[above] + 1)..end)
    }

    pub fn line(&self, number: u32) -> Option<Code<'_>> {
        let line = self.bytes_of(number)?;
        Some(self.code(self.cursor(line.start), line.end))
    }

    pub fn lines(&self) -> impl Iterator<Item = Code<'_>> {
        let mut next = Cursor::default();
        self.ends.iter().map(move |&end| {
            let code = self.code(next, end);
            next.at = end + 1;
            while self.tokens.get(next.token).is_some_and(|(span, _)| span.end <= next.at) {
                next.token += 1;
            }
            while self.specials.get(next.special).is_some_and(|&special| special < end) {
                next.special += 1;
            }
            code
        })
    }

    /// An empty line, shown for a line number that the source does not have.
    pub fn blank(&self) -> Code<'_> {
        self.code(Cursor::default(), 0)
    }

    fn cursor(&self, at: usize) -> Cursor {
        let token = self.tokens.partition_point(|(span, _)| span.end <= at);
        Cursor { at, token, special: self.specials.partition_point(|&special| special < at) }
    }

    #[inline(always)]
    fn code(&self, start: Cursor, end: usize) -> Code<'_> {
        let code_ends = match self.tokens.get(start.token) {
            Some((span, Colour::Comment)) if span.end >= end => span.start.max(start.at).min(end),
            _ => end,
        };
        // Trim from the end, which reaches code sooner than the indented start does.
        let is_remark = self.text.as_bytes()[start.at..code_ends].trim_ascii_end().is_empty();
        Code { file: self, start, end, is_remark }
    }

    /// Writes the text from `cursor` to `end`, and moves on.
    #[inline(always)]
    fn copy(&self, cursor: &mut Cursor, end: usize, out: &mut dyn Write) -> fmt::Result {
        while let Some(&special) = self.specials.get(cursor.special).filter(|&&special| special < end) {
            out.write_str(&self.text[cursor.at..special])?;
            out.write_str(replacement(&self.text.as_bytes()[special..]))?;
            (cursor.at, cursor.special) = (special + 1, cursor.special + 1);
        }
        let start = std::mem::replace(&mut cursor.at, end);
        if start == end { Ok(()) } else { out.write_str(&self.text[start..end]) }
    }

    #[inline(always)]
    fn paint(&self, mut cursor: Cursor, end: usize, out: &mut dyn Write) -> fmt::Result {
        for (span, colour) in self.tokens[cursor.token..].iter().take_while(|(span, _)| span.start < end) {
            // The tags have one letter each, since a class on each token would make a site a fifth larger.
            let tags = match colour {
                Colour::Comment => "<i></i>",
                Colour::Keyword => "<b></b>",
                Colour::Text => "<q></q>",
                Colour::Number => "<u></u>",
            };
            let start = span.start.max(cursor.at);
            self.copy(&mut cursor, start, out)?;
            out.write_str(&tags[..3])?;
            self.copy(&mut cursor, span.end.min(end), out)?;
            out.write_str(&tags[3..])?;
        }
        self.copy(&mut cursor, end, out)
    }

    /// Colours a line piece by piece, since a mark may start or end inside a token.
    #[inline(never)]
    fn paint_marked(&self, line: Range<usize>, out: &mut dyn Write) -> fmt::Result {
        let paint = |part: Range<usize>, out: &mut dyn Write| {
            if part.is_empty() { Ok(()) } else { self.paint(self.cursor(part.start), part.end, out) }
        };
        let (marks, mut written) = (&self.marks, line.start);
        let own = &marks[marks.partition_point(|(span, _)| span.start < line.start)..];
        for (span, mark) in own.iter().take_while(|(span, _)| span.start < line.end) {
            paint(std::mem::replace(&mut written, span.end)..span.start, out)?;
            out.write_str(match mark {
                Mark::Uncovered => "<mark>",
                Mark::OneWay => "<mark class=one-way>",
                Mark::BothWays => "<mark class=both-ways>",
            })?;
            paint(span.clone(), out)?;
            out.write_str("</mark>")?;
        }
        paint(written..line.end, out)
    }
}

impl Code<'_> {
    #[inline(always)]
    fn write(&self, out: &mut dyn Write) -> fmt::Result {
        let Self { file, mut start, end, is_remark } = *self;
        if start.at == end {
            // An empty item needs a line end, to be copied as a line.
            out.write_char('\n')
        } else if is_remark {
            file.copy(&mut start, end, out)
        } else if file.marks.is_empty() {
            file.paint(start, end, out)
        } else {
            file.paint_marked(start.at..end, out)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Coloured;

    #[test]
    fn marks_cut_through_tokens_but_not_through_characters() {
        let text = "if (k < 10) \"é\"; /* a\n b */\n";
        let coloured = Coloured::new(
            "a.c",
            text.into(),
            &[(1, 4..9), (1, 13..14), (1, 15..usize::MAX), (2, 0..9)]
                .map(|(line, columns)| (line, columns, super::Mark::Uncovered)),
        );
        let lines = [1, 2].map(|number| coloured.line(number).map(|code| code.to_string()).unwrap_or_default());
        assert_eq!(
            lines,
            ["<b>if</b> (<mark>k &lt; <u>1</u></mark><u>0</u>) <q>\"é</q><mark><q>\"</q>; <i>/* a</i></mark>", " b */"]
        );
    }
}
