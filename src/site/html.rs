//! Values that templates print millions of times, and the escaping of text.

use std::borrow::Cow;
use std::fmt::{self, Write};

use askama::filters::HtmlSafe;
use askama::{FastWritable, Values};

use super::url::Href;
use crate::model::Ratio;
use crate::support::masks;
use crate::support::text::{Grouped, WriteNumber};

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
    masks::position(bytes, |byte| (byte == b'<') | (byte == b'&') | (byte < b' ') & (byte != b'\t') & (byte != b'\n'))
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

    #[inline]
    pub fn write(&self, out: &mut (impl WriteNumber + ?Sized)) -> fmt::Result {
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
    #[inline]
    pub fn write(&self, out: &mut (impl WriteNumber + ?Sized)) -> fmt::Result {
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
    #[inline]
    pub fn write(&self, out: &mut (impl WriteNumber + ?Sized)) -> fmt::Result {
        out.write_str(self.level.class())?;
        out.write_number(self.steps)
    }
}

/// `74.2%`
#[derive(Clone, Copy)]
pub struct Rate(pub Ratio);

impl Rate {
    #[inline]
    pub fn write(&self, out: &mut (impl WriteNumber + ?Sized)) -> fmt::Result {
        self.0.write_rate(out)
    }
}

/// `1,643/2,215`
#[derive(Clone, Copy)]
pub struct Fraction(pub Ratio);

impl Fraction {
    #[inline]
    pub fn write(&self, out: &mut (impl WriteNumber + ?Sized)) -> fmt::Result {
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
