//! The treemap, the trend and the tree. Places are in percent, so that a picture fits any width and its text keeps its size.

use super::figure::Figure;
use super::frame::Link;
use crate::model::Metric;

pub struct Treemap {
    /// Laid out for a `wide` window, and for a `narrow` one.
    pub layouts: [(&'static str, Vec<Tile>); 2],
    pub medium: String,
    pub high: String,
}

pub struct Tile {
    /// `x`, `y`, `width` and `height`.
    pub place: [String; 4],
    pub href: String,
    pub figure: Option<Figure>,
    /// Whether other tiles lie on it.
    pub is_frame: bool,
    pub label: String,
    pub shows_rate: bool,
    /// What the rate is of, if not of lines.
    pub metric: Option<&'static str>,
    pub tooltip: String,
}

pub struct Trend {
    pub series: Vec<Series>,
    /// Oldest first.
    pub runs: Vec<TrendRun>,
    /// Each grid line's height and label.
    pub grid: Vec<(String, String)>,
    pub breaks: Vec<TrendBreak>,
}

/// A run that counts different code from the one before it, with the flags that were added and removed.
pub struct TrendBreak {
    pub label: String,
    pub added: Vec<String>,
    pub removed: Vec<String>,
}

pub struct Series {
    pub metric: Metric,
    /// The `x` and `y` of each run, joined while the runs count the same code.
    pub strokes: Vec<Vec<(String, String)>>,
    pub latest: String,
}

pub struct TrendRun {
    pub label: String,
    pub day: String,
    /// One for each series.
    pub figures: Vec<Option<Figure>>,
}

pub struct Tree<'a> {
    /// What the figures count, unless an item says otherwise.
    pub metric: Metric,
    pub items: Vec<TreeItem<'a>>,
}

pub struct TreeItem<'a> {
    pub link: Link<'a>,
    pub figure: Option<Figure>,
    pub other_metric: Option<Metric>,
    pub has_children: bool,
    pub is_open: bool,
    /// How many nested lists end after this item.
    pub closes: usize,
}
