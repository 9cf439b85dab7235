//! Text for an element's content. askama escapes the rest, attributes among it.
//!
//! In content only `<` and `&` mean anything. askama's own escaper also spends five bytes on each `>` and quote,
//! and C++ is full of those.

use std::borrow::Cow;
use std::fmt::{self, Write};

/// Lets templates print a type through its `write` method. Only for types whose output is safe by construction.
macro_rules! printed_as_it_is {
    ($($view:ty),*) => {$(
        impl askama::FastWritable for $view {
            #[inline(always)]
            fn write_into(&self, out: &mut dyn std::fmt::Write, _: &dyn askama::Values) -> askama::Result<()> {
                Ok(self.write(out)?)
            }
        }

        impl std::fmt::Display for $view {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.write(out)
            }
        }

        impl askama::filters::HtmlSafe for $view {}
    )*};
}
pub(super) use printed_as_it_is;

/// Text that is escaped for an element's content. It is not safe in an attribute.
#[derive(Clone, Default)]
pub struct Text<'a>(pub Cow<'a, str>);

printed_as_it_is!(Text<'_>);

impl Text<'_> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline(always)]
    fn write(&self, out: &mut dyn Write) -> fmt::Result {
        let mut text = &*self.0;
        while let Some(at) = text.bytes().position(is_special) {
            out.write_str(&text[..at])?;
            out.write_str(replacement(&text.as_bytes()[at..]))?;
            text = &text[at + 1..];
        }
        out.write_str(text)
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

/// Whether `byte` cannot be written as it is.
#[inline(always)]
pub fn is_special(byte: u8) -> bool {
    // Control codes are special, except for tab and line feed.
    (byte == b'<') | (byte == b'&') | (byte < b' ') & (byte.wrapping_sub(b'\t') > 1)
}

/// The escape for the special byte that `text` starts with. Control codes are shown as symbols.
pub fn replacement(text: &[u8]) -> &'static str {
    const SYMBOLS: &str = "␀␁␂␃␄␅␆␇␈␉␊␋␌␍␎␏␐␑␒␓␔␕␖␗␘␙␚␛␜␝␞␟";
    match *text {
        [b'<', ..] => "&lt;",
        // No character reference starts like this, so `a && b` and `T const&)` need no escape.
        [b'&', b' ' | b'&' | b')' | b',', ..] => "&",
        [code @ 0..b' ', ..] => &SYMBOLS[3 * usize::from(code)..][..3],
        _ => "&amp;",
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_opens_no_tag_and_no_reference() {
        let shown = super::Text::from("a<b> && T const&) &lt; &#1 \u{1b}\t&").to_string();
        assert_eq!(shown, "a&lt;b> && T const&) &amp;lt; &amp;#1 ␛\t&amp;");
    }
}
