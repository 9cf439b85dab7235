//! Every token of a C or C++ source but its comments, with the preprocessor's lines set apart.

use std::ops::{Range, RangeInclusive};

use super::languages::Language;
use super::token::Colour;
use crate::support::text::newlines;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A name or a keyword.
    Word,
    Number,
    /// A string or a character, with its quotes.
    Text,
    /// One byte of punctuation. So `>>` and `==` are two tokens each.
    Sign(u8),
    /// `::`, `->`, `&&` or `||`.
    DoubleSign,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub start: u32,
    pub end: u32,
    /// The line that it starts on.
    pub line: u32,
    pub kind: Kind,
}

impl Token {
    pub fn span(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A line that starts with `#`, with the lines that continue it.
pub struct Directive {
    pub lines: RangeInclusive<u32>,
    /// What follows the `#`, in [`Lexed::in_directives`].
    pub tokens: Range<usize>,
    /// How many tokens of code come before it.
    pub position: usize,
}

#[derive(Default)]
pub struct Lexed {
    pub code: Vec<Token>,
    pub directives: Vec<Directive>,
    pub in_directives: Vec<Token>,
}

/// Compilers allow `$` and letters beyond ASCII in names.
const IS_IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([true; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
        byte += 1;
    }
    table
};

/// `text` must be shorter than 4 GiB.
pub fn lex(text: &str) -> Lexed {
    let mut lexed = Lexed { code: Vec::with_capacity(text.len() / 6), ..Lexed::default() };
    let mut cursor = Cursor { text, at: text.len() - text.trim_start_matches('\u{feff}').len(), line: 1 };
    let mut last_line = 0;
    while let Some(token) = cursor.next::<false>() {
        if token.kind == Kind::Sign(b'#') && token.line > last_line {
            let first = lexed.in_directives.len();
            lexed.in_directives.extend(std::iter::from_fn(|| cursor.next::<true>()));
            let (tokens, position) = (first..lexed.in_directives.len(), lexed.code.len());
            lexed.directives.push(Directive { lines: token.line..=cursor.line, tokens, position });
        } else {
            lexed.code.push(token);
        }
        last_line = cursor.line;
    }
    lexed
}

/// Whether `word` is a keyword of C, C++ or OpenCL.
pub fn is_keyword(word: &str) -> bool {
    !word.is_empty() && Language::CFamily.keywords().holds(word.as_bytes(), 0, word.len())
}

struct Cursor<'t> {
    text: &'t str,
    at: usize,
    line: u32,
}

impl Cursor<'_> {
    /// `None` at the end of the text, or of the directive.
    #[inline(always)]
    fn next<const IN_DIRECTIVE: bool>(&mut self) -> Option<Token> {
        let bytes = self.text.as_bytes();
        loop {
            let (start, line) = (self.at, self.line);
            let byte = *bytes.get(start)?;
            let kind = match byte {
                b' ' | b'\t' | b'\r' | b'\x0b' | b'\x0c' | b'\\' => {
                    self.at += 1 + bytes[start + 1..].iter().take_while(|&&byte| byte == b' ').count();
                    continue;
                }
                b'\n' if IN_DIRECTIVE && !self.is_line_continued() => return None,
                b'\n' => {
                    (self.at, self.line) = (start + 1, line + 1);
                    continue;
                }
                b'/' if bytes.get(start + 1) == Some(&b'/') => {
                    self.at = memchr::memchr(b'\n', &bytes[start..]).map_or(bytes.len(), |length| start + length);
                    continue;
                }
                b'/' | b'"' | b'\'' | b'0'..=b'9' => match self.pass_literal(start) {
                    Some(Colour::Comment) => continue,
                    Some(Colour::Number) => Kind::Number,
                    Some(_) => Kind::Text,
                    None => self.pass_sign(),
                },
                _ if IS_IN_WORD[usize::from(byte)] => {
                    self.at += bytes[start..].iter().take_while(|&&byte| IS_IN_WORD[usize::from(byte)]).count();
                    let is_raw_string = bytes.get(self.at) == Some(&b'"') && bytes[self.at - 1] == b'R';
                    if is_raw_string && self.pass_literal(start).is_some() { Kind::Text } else { Kind::Word }
                }
                _ => self.pass_sign(),
            };
            return Some(Token { start: start as u32, end: self.at as u32, line, kind });
        }
    }

    fn is_line_continued(&self) -> bool {
        self.text[..self.at].trim_end_matches([' ', '\t', '\r']).ends_with('\\')
    }

    /// Steps over the comment or literal here. Its prefix, if it has one, begins at `start`.
    fn pass_literal(&mut self, start: usize) -> Option<Colour> {
        let (span, colour) = Language::CFamily.token(self.text, start, self.at)?;
        if colour != Colour::Number {
            self.line += newlines(&self.text.as_bytes()[span.clone()]) as u32;
        }
        self.at = span.end;
        Some(colour)
    }

    #[inline(always)]
    fn pass_sign(&mut self) -> Kind {
        let rest = &self.text.as_bytes()[self.at..];
        let is_double = matches!(rest, [b':', b':', ..] | [b'-', b'>', ..] | [b'&', b'&', ..] | [b'|', b'|', ..]);
        self.at += 1 + usize::from(is_double);
        if is_double { Kind::DoubleSign } else { Kind::Sign(rest[0]) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str, tokens: &[Token]) -> String {
        tokens.iter().map(|token| format!("{}@{}", &text[token.span()], token.line)).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn comments_go_and_literals_stay_whole() {
        let text = "a::é /* {\n */ R\"x(\n})x\" // }\n1'000>>'}'";
        assert_eq!(shown(text, &lex(text).code), "a@1 ::@1 é@1 R\"x(\n})x\"@2 1'000@4 >@4 >@4 '}'@4");
    }

    #[test]
    fn a_directive_takes_the_lines_that_continue_it() {
        let text = "a # b\n /* c */ # define X \\\n { /*\n*/ y\n\nd";
        let lexed = lex(text);
        assert_eq!(shown(text, &lexed.code), "a@1 #@1 b@1 d@6");
        assert_eq!(shown(text, &lexed.in_directives), "define@2 X@2 {@3 y@4");
        assert_eq!((lexed.directives[0].lines.clone(), lexed.directives[0].position), (2..=4, 3));
    }
}
