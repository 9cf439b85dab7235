//! The code of a patch.

use super::frame::Link;
use super::listing::Facts;
use super::table::PageLink;
use crate::model::Ratio;
use crate::site::colour::Code;
use crate::site::escape::Text;

/// One page of a patch's hunks.
pub struct Hunks<'a> {
    pub hunks: Vec<Hunk<'a>>,
    /// Empty if there is only one page.
    pub links: Vec<PageLink>,
    pub current: usize,
}

pub struct Hunk<'a> {
    /// A link to the hunk's first miss in the file's listing.
    pub link: Link<'a>,
    pub function: Text<'a>,
    /// The coverage of the hunk's added lines.
    pub lines: Ratio,
    pub branches: Ratio,
    pub only_removes: bool,
    pub rows: Vec<HunkLine<'a>>,
}

pub struct HunkLine<'a> {
    /// `None` for a line that was removed.
    pub number: Option<u32>,
    pub facts: Facts<'a>,
    /// From the source; without that, the diff's own `text` is shown.
    pub code: Option<Code<'a>>,
    pub text: Text<'a>,
}
