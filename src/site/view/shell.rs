//! The one real page of a packed site, which loads the others.

use std::fmt::{self, Write};

use askama::Template;

use super::frame::Card;
use crate::site::escape::printed_as_it_is;

#[derive(Template)]
#[template(path = "pages/shell.html")]
pub struct Shell<'a> {
    pub totals: &'a Totals,
    /// In a folder: the paths of the chunks.
    pub chunks: Vec<String>,
    /// In a single file: the chunks themselves, and the style and the script.
    pub embedded: Vec<Embedded>,
    pub inline: Option<(Embedded, Embedded)>,
}

/// What the shell shows when scripts are off.
pub struct Totals {
    pub title: String,
    pub cards: Vec<Card>,
    pub alerts: Vec<String>,
}

/// The content of a `script` or `style` element. It has no `</`, so it cannot end that early.
pub struct Embedded(String);

printed_as_it_is!(Embedded);

impl Embedded {
    pub fn asset(text: String) -> Self {
        Self(text.replace("</", "<\\/"))
    }

    pub fn data(data: &impl serde::Serialize) -> serde_json::Result<Self> {
        serde_json::to_string(data).map(Self::asset)
    }

    fn write(&self, out: &mut dyn Write) -> fmt::Result {
        out.write_str(&self.0)
    }
}
