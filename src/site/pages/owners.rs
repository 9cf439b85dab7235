//! The lines that never ran, by author and by age.

use rayon::prelude::*;

use crate::change::blame::Share;
use crate::model::Ratio;
use crate::site::context::{Page, Site};
use crate::site::parts::frame::{card, frame, top_frame};
use crate::site::parts::lines;
use crate::site::parts::long_table::paged;
use crate::site::parts::table::{Column, Plan, names};
use crate::site::url::{self, Anchor, Url};
use crate::site::view::frame::Frame;
use crate::site::view::pages;
use crate::site::view::table::{Cell, Heading, Kind, Name, Table};
use crate::support::error::Result;

/// The authors, or the ages.
struct Shares<'a> {
    section: (&'static str, &'static str),
    first_column: Heading,
    all: &'a [Share],
    urls: Vec<Url>,
}

pub fn write(site: &Site<'_>) -> Result<()> {
    let (Some(blame), page) = (&site.analysis.blame, site.page(url::OWNERS)) else { return Ok(()) };
    let authors = Shares::new(("authors", "By author"), names("author", "Author"), &blame.owners);
    let ages = Shares::new(("ages", "By age"), names("age", "Age"), &blame.ages);
    for (own, other) in [(&authors, &ages), (&ages, &authors)] {
        (0..own.all.len()).into_par_iter().try_for_each(|at| one(site, own, at, other))?;
    }
    let frame = top_frame(page, url::OWNERS, "Owners");
    let whole =
        |shares: &Shares<'_>| shares.table(page, &frame, shares.all.iter().map(|share| share.lines).enumerate());
    page.write(&pages::Owners {
        authors: whole(&authors)?,
        ages: whole(&ages)?,
        as_of: blame.as_of.strftime("%Y-%m-%d").to_string(),
        frame,
    })
}

impl<'a> Shares<'a> {
    fn new(section: (&'static str, &'static str), first_column: Heading, all: &'a [Share]) -> Self {
        let urls = all.iter().map(|share| Url::new(first_column.key, &share.name, &share.name)).collect();
        Self { section, first_column, all, urls }
    }

    /// Each of `rows` has an index into `all`, and the line coverage to show for it.
    fn table(
        &self,
        page: Page<'_>,
        frame: &Frame<'_>,
        rows: impl Iterator<Item = (usize, Ratio)>,
    ) -> Result<Option<Table>> {
        let columns = vec![
            Column::new("lines", "Lines", Kind::Rate, |(_, lines): &(usize, Ratio)| {
                page.site.figure(*lines, false).map_or(Cell::Dash, Cell::Rate)
            }),
            Column::count("lines-missed", "Lines missed", |(_, lines): &(usize, Ratio)| Some(lines.missed())),
        ];
        let name = |&(at, lines): &(usize, Ratio)| Name {
            is_full: Some(lines.missed() == 0),
            ..Name::new(self.all[at].name.as_str(), Some(page.href(self.urls[at].as_str(), Anchor::Top)))
        };
        paged(page, frame, self.section, &Plan::new(self.first_column, name, columns, rows))
    }
}

fn one(site: &Site<'_>, own: &Shares<'_>, at: usize, other: &Shares<'_>) -> Result<()> {
    let (page, share) = (site.page(own.urls[at].as_str()), &own.all[at]);
    let frame = Frame {
        crumbs: vec![page.link(url::OWNERS, "Owners")],
        facts: share.missed.is_empty().then(|| "All of these lines ran".into()).into_iter().collect(),
        cards: card(page, "Lines", share.lines).into_iter().collect(),
        ..frame(page, url::OWNERS, own.first_column.key, share.name.as_str())
    };
    let missed = lines::by_file_and_function(page, share.missed.iter().map(|(file, lines)| (*file, &lines[..])));
    page.write(&pages::Owner {
        parts: other.table(page, &frame, share.parts.iter().map(|(at, lines)| (*at, *lines)))?,
        missed: paged(page, &frame, ("missed", "Lines that never ran"), &missed)?,
        frame,
    })
}
