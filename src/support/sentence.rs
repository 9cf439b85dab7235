//! Words with quoted code among them. Each output marks the code in its own way.

use std::borrow::Cow;
use std::fmt;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sentence(pub Vec<Phrase>);

#[derive(Clone, Debug, PartialEq)]
pub struct Phrase {
    pub text: Cow<'static, str>,
    pub is_code: bool,
}

impl Sentence {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn words(mut self, text: impl Into<Cow<'static, str>>) -> Self {
        self.0.push(Phrase { text: text.into(), is_code: false });
        self
    }

    pub fn code(mut self, text: impl Into<String>) -> Self {
        self.0.push(Phrase { text: text.into().into(), is_code: true });
        self
    }
}

/// As plain text, with backticks.
impl fmt::Display for Sentence {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|Phrase { text, is_code }| match is_code {
            true => write!(out, "`{text}`"),
            false => out.write_str(text),
        })
    }
}
