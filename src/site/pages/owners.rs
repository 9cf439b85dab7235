//! The lines that never ran, by author and by age.

use rayon::prelude::*;

use crate::change::blame::Share;
use crate::site::context::Site;
use crate::site::parts::frame::{card, frame, top_frame};
use crate::site::parts::lines;
use crate::site::parts::long_table::paged;
use crate::site::parts::table::{Column, Plan, names};
use crate::site::url::{self, Anchor, Url};
use crate::site::view::frame::Frame;
use crate::site::view::pages;
use crate::site::view::table::{Cell, Heading, Kind, Name, Table};
use crate::support::error::Result;

pub fn write(site: &Site<'_>) -> Result<()> {
    let (Some(blame), page) = (&site.analysis.blame, site.page(url::OWNERS)) else { return Ok(()) };
    let frame = top_frame(page, url::OWNERS, "Owners");
    page.write(&pages::Owners {
        authors: shares(site, &frame, ("authors", "By author"), names("author", "Author"), &blame.owners)?,
        ages: shares(site, &frame, ("ages", "By age"), names("age", "Age"), &blame.ages)?,
        as_of: blame.as_of.strftime("%Y-%m-%d").to_string(),
        frame,
    })
}

/// Also writes a page for each.
fn shares(
    site: &Site<'_>,
    frame: &Frame<'_>,
    heading: (&'static str, &str),
    first: Heading,
    shares: &[Share],
) -> Result<Option<Table>> {
    let page = site.page(url::OWNERS);
    let urls: Vec<Url> = shares.iter().map(|share| Url::new(first.key, &share.name, &share.name)).collect();
    (0..shares.len()).into_par_iter().try_for_each(|at| one(site, first.key, &shares[at], &urls[at]))?;
    let columns = vec![
        Column::new("lines", "Lines", Kind::Rate, |&at: &usize| {
            site.figure(shares[at].lines, false).map_or(Cell::Dash, Cell::Rate)
        }),
        Column::count("lines-missed", "Lines missed", |&at: &usize| Some(shares[at].lines.missed())),
    ];
    let name = |&at: &usize| Name {
        is_full: Some(shares[at].missed.is_empty()),
        ..Name::new(shares[at].name.as_str(), Some(page.href(urls[at].as_str(), Anchor::Top)))
    };
    paged(page, frame, heading, &Plan::new(first, name, columns, 0..shares.len()))
}

fn one(site: &Site<'_>, kind: &'static str, share: &Share, url: &Url) -> Result<()> {
    let page = site.page(url.as_str());
    let frame = Frame {
        crumbs: vec![page.link(url::OWNERS, "Owners")],
        facts: share.missed.is_empty().then(|| "All of these lines ran".into()).into_iter().collect(),
        cards: card(page, "Lines", share.lines).into_iter().collect(),
        ..frame(page, url::OWNERS, kind, share.name.as_str())
    };
    let missed = lines::by_file_and_function(page, share.missed.iter().map(|(file, lines)| (*file, &lines[..])));
    page.write(&pages::List { table: paged(page, &frame, ("missed", "Lines that never ran"), &missed)?, frame: &frame })
}
