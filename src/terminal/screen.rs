//! Fits and colours text.

use anstyle::{AnsiColor, Style};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::model::Ratio;
use crate::settings::config::Settings;

pub const BAD: Style = AnsiColor::Red.on_default();
pub const FAIR: Style = AnsiColor::Yellow.on_default();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

/// What a table or a listing is written for. The default suits a pipe: nothing is coloured, and nothing is cut.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Screen {
    /// Longer lines are cut to this many columns.
    pub width: Option<usize>,
    /// Use ANSI colours.
    pub colour: bool,
}

impl Screen {
    pub(super) fn paint(self, style: Style, text: &str) -> String {
        if self.colour && !text.is_empty() { format!("{style}{text}{style:#}") } else { text.into() }
    }

    /// The columns that are left after `used`.
    pub(super) fn room(self, used: usize) -> usize {
        self.width.map_or(usize::MAX, |width| width.saturating_sub(used))
    }
}

pub fn style_of(ratio: Ratio, settings: &Settings) -> Style {
    match settings.thresholds() {
        _ if ratio.total == 0 => FAINT,
        (_, high) if ratio.reaches(high) => GOOD,
        (medium, _) if ratio.reaches(medium) => FAIR,
        _ => BAD,
    }
}

/// The start of `text`, in at most `room` columns.
pub fn start_of(text: &str, room: usize) -> String {
    if text.width() <= room { text.into() } else { fitting(text.chars(), room).collect() }
}

/// The end of `text`, in at most `room` columns. The end says the most about a path or a qualified name.
pub fn end_of(text: &str, room: usize) -> String {
    if text.width() <= room {
        return text.into();
    }
    fitting(text.chars().rev(), room).collect::<Vec<_>>().into_iter().rev().collect()
}

/// Wraps `text` into rows of at most `room` columns. Only a word that is longer than a row is cut.
pub fn wrapped(text: &str, room: usize) -> Vec<String> {
    let mut rows: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match rows.last_mut().filter(|row| room == usize::MAX || row.width() + 1 + word.width() <= room) {
            Some(row) => row.extend([" ", word]),
            None => rows.push(start_of(word, room)),
        }
    }
    rows
}

fn fitting(chars: impl Iterator<Item = char>, room: usize) -> impl Iterator<Item = char> {
    let mut used = 1;
    let fits = move |c: &char| {
        used += c.width().unwrap_or(0);
        used <= room
    };
    chars.take_while(fits).chain((room > 0).then_some('…'))
}
