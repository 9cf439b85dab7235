//! A run of tokens with their text, and the ways to step over brackets in it.

use std::ops::Range;

use crate::source::lexer::code::{Kind, Token};

/// A place past either end reads as an empty token, so that looking ahead or behind needs no check.
#[derive(Clone, Copy)]
pub struct Tokens<'s> {
    pub source: &'s str,
    pub all: &'s [Token],
}

impl<'s> Tokens<'s> {
    pub fn len(self) -> usize {
        self.all.len()
    }

    pub fn slice(self, range: Range<usize>) -> Self {
        Self { all: self.all.get(range).unwrap_or_default(), ..self }
    }

    pub fn text(self, at: usize) -> &'s str {
        self.all.get(at).map_or("", |token| &self.source[token.span()])
    }

    pub fn text_before(self, at: usize) -> &'s str {
        self.text(at.wrapping_sub(1))
    }

    pub fn texts(self) -> impl DoubleEndedIterator<Item = &'s str> + Clone {
        self.all.iter().map(move |token| &self.source[token.span()])
    }

    pub fn kind(self, at: usize) -> Option<Kind> {
        self.all.get(at).map(|token| token.kind)
    }

    pub fn is_word(self, at: usize) -> bool {
        self.kind(at) == Some(Kind::Word)
    }

    pub fn is_sign(self, at: usize, sign: u8) -> bool {
        self.kind(at) == Some(Kind::Sign(sign))
    }

    /// Whether nothing stands between this token and the one before it.
    pub fn touches_previous(self, at: usize) -> bool {
        let previous = self.all.get(at.wrapping_sub(1));
        previous.zip(self.all.get(at)).is_some_and(|(previous, token)| previous.end == token.start)
    }

    /// Where the `(`, `[` or `{` at `open` closes. Only brackets of its own kind count.
    pub fn closing(self, open: usize) -> Option<usize> {
        let opening = self.kind(open)?;
        let closing = Kind::Sign(match opening {
            Kind::Sign(b'(') => b')',
            Kind::Sign(b'[') => b']',
            _ => b'}',
        });
        let mut depth = 0usize;
        let length = self.all[open..].iter().position(|token| {
            depth = depth + usize::from(token.kind == opening) - usize::from(token.kind == closing);
            depth == 0
        });
        Some(open + length?)
    }

    /// Just past the bracket that closes the one at `open`, or else the end.
    pub fn after_group(self, open: usize) -> usize {
        self.closing(open).map_or(self.len(), |close| close + 1)
    }

    /// Just past the `>` that closes the `<` at `open`. The error is the place that shows that none does.
    ///
    /// Without knowing which names are templates, only the spacing tells a bracket from a comparison.
    pub fn after_angles(self, open: usize) -> Result<usize, usize> {
        let (mut at, mut depth) = (open + 1, 1usize);
        while let Some(kind) = self.kind(at) {
            let is_joined_to = |sign| self.is_sign(at + 1, sign) && self.touches_previous(at + 1);
            match kind {
                Kind::Sign(b'<') if is_joined_to(b'<') || is_joined_to(b'=') => at += 1,
                Kind::Sign(b'<') => {
                    depth += usize::from(self.opens_inner_angles(at, open));
                }
                Kind::Sign(b'>') if is_joined_to(b'=') && !self.touches_previous(at) => at += 1,
                Kind::Sign(b'>') if depth == 1 => return Ok(at + 1),
                Kind::Sign(b'>') => depth -= 1,
                Kind::Sign(b'{') if matches!(self.text_before(at), ")" | "const" | "noexcept") => return Err(at),
                Kind::Sign(b'(' | b'[' | b'{') => at = self.after_group(at) - 1,
                Kind::Sign(b';' | b')' | b'}') => return Err(at),
                _ => {}
            }
            at += 1;
        }
        Err(self.len())
    }

    /// Whether the `<` at `at` opens template arguments. Spaces around it mean a comparison, unless `outer` has them.
    fn opens_inner_angles(self, at: usize, outer: usize) -> bool {
        let is_spaced = |at: usize| !self.touches_previous(at) && !self.touches_previous(at + 1);
        let name = self.text_before(at);
        let is_constant = name == "value" || !name.bytes().any(|byte| byte.is_ascii_lowercase());
        let compares = is_spaced(at) && (!is_spaced(outer) || is_constant || self.kind(at + 1) == Some(Kind::Number));
        let ends_line = self.all.get(at + 1).is_some_and(|next| next.line > self.all[at].line);
        name == "template" || self.is_word(at - 1) && (!compares || ends_line && !is_constant)
    }

    /// Just past the token at `at`, or past the brackets or template arguments that it opens.
    pub fn after_item(self, at: usize) -> usize {
        match self.kind(at) {
            Some(Kind::Sign(b'(' | b'[' | b'{')) => self.after_group(at),
            Some(Kind::Sign(b'<')) if self.is_word(at.wrapping_sub(1)) => self.after_angles(at).unwrap_or_else(|at| at),
            _ => at + 1,
        }
    }

    /// The places of the tokens that are outside all brackets, with those of the opening brackets.
    pub fn outermost(self) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(0), move |&at| Some(self.after_item(at))).take_while(move |&at| at < self.len())
    }

    /// The items of a list, split at its top-level commas.
    pub fn items(self) -> impl Iterator<Item = Self> {
        let ends = self.outermost().filter(move |&at| self.is_sign(at, b',')).chain([self.len()]);
        let items = ends.scan(0, move |start, end| Some(self.slice(std::mem::replace(start, end + 1)..end)));
        items.filter(|item| item.len() > 0)
    }
}

/// Whether `word` is spelled as macros are: in capitals, or as a name that is reserved for the compiler's annotations.
pub fn looks_like_macro(word: &str) -> bool {
    let is_annotation = word.starts_with("__") && word.ends_with("__") || word.starts_with('_') && word.ends_with('_');
    word.len() > 2 && (is_annotation || !word.bytes().any(|byte| byte.is_ascii_lowercase() || !byte.is_ascii()))
}

pub fn contains_ignoring_case(word: &str, part: &str) -> bool {
    word.as_bytes().windows(part.len()).any(|window| window.eq_ignore_ascii_case(part.as_bytes()))
}
