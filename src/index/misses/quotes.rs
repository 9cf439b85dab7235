//! Reads the text at a place that a report names.

use std::cell::OnceCell;
use std::ops::Range;

use crate::model::{Place, Point, Span};
use crate::support::text::{is_in_word, shorten};

const QUOTE_BYTES: usize = 80;
/// No more than this is read in search of a bracket, or of the end of a quote.
const REACH: usize = 400;

pub struct Quotes<'t> {
    text: &'t str,
    line_starts: OnceCell<Vec<usize>>,
}

impl<'t> Quotes<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, line_starts: OnceCell::new() }
    }

    fn bytes_of_line(&self, number: u32) -> Option<Range<usize>> {
        let starts = self.line_starts.get_or_init(|| {
            [0].into_iter().chain(memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|end| end + 1)).collect()
        });
        let start = *starts.get((number as usize).checked_sub(1)?)?;
        Some(start..starts.get(number as usize).map_or(self.text.len(), |next| next - 1))
    }

    fn bytes_of(&self, span: &Span) -> Option<Range<usize>> {
        let offset = |point: Point| {
            let line = self.bytes_of_line(point.line)?;
            Some(line.start.saturating_add((point.column as usize).saturating_sub(1)).min(line.end))
        };
        Some(offset(span.start)?..offset(span.end)?)
    }

    /// `columns` may reach past the end of the line.
    pub fn on_line(&self, number: u32, columns: Range<usize>) -> Option<&'t str> {
        let line = &self.text[self.bytes_of_line(number)?];
        line.get(columns.start.min(line.len())..columns.end.min(line.len())).filter(|_| !line.is_empty())
    }

    /// The text at `place`, or `None` if the source has no such place. A macro is quoted with its arguments.
    pub fn of(&self, place: &Place) -> Option<String> {
        let Range { start, mut end } = self.bytes_of(&place.span)?;
        if place.is_in_macro() {
            end += arguments(self.text.as_bytes().get(end..)?);
        }
        Some(on_one_line(self.text.get(start..end)?)).filter(|quote| !quote.is_empty())
    }

    /// Whether the span is all of the value of a `switch`, or the name that it declares.
    pub fn is_switched_on(&self, span: &Span) -> bool {
        let Some(Range { start, end }) = self.bytes_of(span) else { return false };
        let bytes = self.text.as_bytes();
        let (before, after) =
            (bytes[start.saturating_sub(REACH)..start].trim_ascii_end(), bytes[end..].trim_ascii_start());
        let is_whole = matches!(before.last(), Some(b'(' | b';')) && after.starts_with(b")");
        let is_declared = after.starts_with(b"=") && !after.starts_with(b"==");
        let mut depth = 0;
        let opening = before.iter().rposition(|&byte| {
            depth += i32::from(byte == b')') - i32::from(byte == b'(');
            depth < 0
        });
        let head = opening.and_then(|at| before[..at].trim_ascii_end().strip_suffix(b"switch"));
        (is_whole || is_declared) && head.is_some_and(|head| !head.last().is_some_and(|&byte| is_in_word(byte)))
    }
}

/// The length of the bracketed list that `text` starts with; 0 if there is none.
fn arguments(text: &[u8]) -> usize {
    let mut depth = 0;
    let closes = |&byte: &u8| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth == 0
    };
    if text.starts_with(b"(") { text.iter().take(REACH).position(closes).map_or(0, |at| at + 1) } else { 0 }
}

pub fn on_one_line(text: &str) -> String {
    let text = shorten(text, REACH);
    // Drop `//` comments, which would swallow the following lines once they are joined.
    let lines = text.split_inclusive('\n').map(|line| match line.split_once("//") {
        Some((code, _)) if line.ends_with('\n') && code.matches('"').count() % 2 == 0 => code.trim(),
        _ => line.trim(),
    });
    shorten(&lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" "), QUOTE_BYTES).into()
}

/// False for the brace at either end of a block, which clang counts with the block although it does nothing.
pub fn holds_code(text: &str) -> bool {
    let code = text.split("//").next().unwrap_or_default().split("/*").next().unwrap_or_default().trim();
    code != "{" && code.contains(|c: char| !c.is_whitespace() && !matches!(c, '}' | ';'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quote_joins_its_lines_and_drops_their_comments() {
        let quotes = Quotes::new("if (f(a, // why\n      \"b//\") > 0)\nassert(g(x));");
        let place =
            |span: [u32; 4], line| Place { span: span.into(), in_definition: Point { line, column: 0 }, key: 0 };
        assert_eq!(quotes.of(&place([1, 5, 2, 17], 0)).unwrap(), "f(a, \"b//\") > 0");
        assert_eq!(quotes.of(&place([3, 1, 3, 7], 9)).unwrap(), "assert(g(x))");
        for nowhere in [[0, 0, 1, 2], [2, 5, 1, 1], [3, 99, 3, 100], [3, 1, 9, 1]] {
            assert_eq!(quotes.of(&place(nowhere, 0)), None);
        }
    }

    #[test]
    fn only_the_whole_value_of_a_switch_is_switched_on() {
        let is_switched_on = |text: &str| {
            let column = text.find('x').unwrap() as u32 + 1;
            Quotes::new(text).is_switched_on(&[1, column, 1, column + 1].into())
        };
        assert_eq!(["switch (x)", "switch(f(); x)", "switch (int x = f())"].map(is_switched_on), [true; 3]);
        assert_eq!(["switch (x ? 1 : 2)", "switch (a && x)", "if (x)", "do_switch(x)"].map(is_switched_on), [false; 4]);
    }

    #[test]
    fn a_lone_brace_is_no_code() {
        assert_eq!(["  }", "} // end", "};", " {", " "].map(holds_code), [false; 5]);
        assert_eq!(["{}", "} else", "x; }"].map(holds_code), [true; 3]);
    }
}
