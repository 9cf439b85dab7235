//! Values that templates print millions of times, and the escaping of text.

use std::borrow::Cow;
use std::fmt::{self, Write};

use askama::filters::HtmlSafe;
use askama::{FastWritable, Values};

use super::url::Href;
use crate::model::Ratio;
use crate::text::Grouped;

/// Bars have this many steps, each a CSS class, because inline styles are not allowed.
pub const BAR_STEPS: u64 = 20;

/// Escapes text for an element's content, where only `<` and `&` mean anything. Control codes are shown as symbols.
pub fn escape(mut text: &str, out: &mut (impl Write + ?Sized)) -> fmt::Result {
    while let Some(at) = first_special(text.as_bytes()) {
        out.write_str(&text[..at])?;
        write_special(&text.as_bytes()[at..], out)?;
        text = &text[at + 1..];
    }
    out.write_str(text)
}

/// Writes the first of `bytes`, which [`first_special`] found.
pub fn write_special(bytes: &[u8], out: &mut (impl Write + ?Sized)) -> fmt::Result {
    match *bytes {
        [b'<', ..] => out.write_str("&lt;"),
        // As in `a && b` and `T const&)`: no character reference starts so.
        [b'&', b' ' | b'&' | b')' | b',', ..] => out.write_char('&'),
        [b'&', ..] => out.write_str("&amp;"),
        [code, ..] => out.write_char(char::from_u32(0x2400 + u32::from(code)).unwrap_or('?')),
        [] => Ok(()),
    }
}

/// The first byte that cannot be written as it is.
pub fn first_special(bytes: &[u8]) -> Option<usize> {
    let is_special = |byte: u8| (byte == b'<') | (byte == b'&') | (byte < b' ') & (byte != b'\t') & (byte != b'\n');
    // Eight bytes at a time. The lowest marked byte of a word is always a true match.
    const ONES: u64 = u64::from_ne_bytes([1; 8]);
    let below = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word & (ONES << 7);
    let equal = |word: u64, byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
    let mut at = 0;
    while let Some(word) = bytes[at..].first_chunk().copied().map(u64::from_le_bytes) {
        let marks = equal(word, b'<') | equal(word, b'&') | below(word, b' ');
        at += marks.trailing_zeros() as usize / 8;
        if marks != 0 && is_special(bytes[at]) {
            return Some(at);
        }
        at += usize::from(marks != 0);
    }
    bytes[at..].iter().position(|&byte| is_special(byte)).map(|next| at + next)
}

/// Lets a template print a type through its `write` method, with no further escaping.
macro_rules! printed_by_write {
    ($($view:ty),*) => {$(
        impl FastWritable for $view {
            fn write_into(&self, out: &mut dyn Write, _: &dyn Values) -> askama::Result<()> {
                Ok(self.write(out)?)
            }
        }

        impl fmt::Display for $view {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.write(out)
            }
        }

        impl HtmlSafe for $view {}
    )*};
}

printed_by_write!(Text<'_>, Number, Bar, Rate, Fraction);

/// Text for an element's content; never for an attribute.
#[derive(Clone, Default)]
pub struct Text<'a>(pub Cow<'a, str>);

impl Text<'_> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn write(&self, out: &mut dyn Write) -> fmt::Result {
        escape(&self.0, out)
    }
}

impl<'a> From<&'a str> for Text<'a> {
    fn from(text: &'a str) -> Self {
        Self(text.into())
    }
}

impl From<String> for Text<'_> {
    fn from(text: String) -> Self {
        Self(text.into())
    }
}

#[derive(Clone, Copy)]
pub struct Number(pub u64);

impl Number {
    fn write(&self, out: &mut dyn Write) -> fmt::Result {
        Grouped(self.0).write(out)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    Low,
    Medium,
    High,
    /// For bars that pass no judgement.
    Neutral,
}

impl Level {
    pub fn class(self) -> &'static str {
        ["lo", "mid", "hi", "use"][self as usize]
    }
}

/// The CSS class for a bar's colour and length, such as `hi19`.
#[derive(Clone, Copy)]
pub struct Bar {
    pub level: Level,
    pub steps: u64,
}

impl Bar {
    fn write(&self, out: &mut dyn Write) -> fmt::Result {
        out.write_str(self.level.class())?;
        out.write_str(itoa::Buffer::new().format(self.steps))
    }
}

/// `74.2%`
#[derive(Clone, Copy)]
pub struct Rate(pub Ratio);

impl Rate {
    fn write(&self, out: &mut dyn Write) -> fmt::Result {
        let Some(tenths) = self.0.in_steps(1000) else { return out.write_str("–") };
        out.write_str(itoa::Buffer::new().format(tenths / 10))?;
        ['.', char::from(b'0' + (tenths % 10) as u8), '%'].into_iter().try_for_each(|c| out.write_char(c))
    }
}

/// `1,643/2,215`
#[derive(Clone, Copy)]
pub struct Fraction(pub Ratio);

impl Fraction {
    fn write(&self, out: &mut dyn Write) -> fmt::Result {
        Grouped(self.0.hit).write(out)?;
        out.write_char('/')?;
        Grouped(self.0.total).write(out)
    }
}

#[derive(Clone)]
pub struct Link<'a> {
    pub href: Href<'a>,
    pub text: Text<'a>,
    pub is_current: bool,
}

impl<'a> Link<'a> {
    pub fn new(href: Href<'a>, text: impl Into<Text<'a>>) -> Self {
        Self { href, text: text.into(), is_current: false }
    }
}
