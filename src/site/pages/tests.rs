//! The list of tests, and a page for each with the lines that only it reaches.

use rayon::prelude::*;

use crate::index::reach::Reach;
use crate::model::{Metric, Ratio, Totals};
use crate::site::context::Site;
use crate::site::parts::frame::{cards, frame, top_frame};
use crate::site::parts::lines;
use crate::site::parts::long_table::paged;
use crate::site::parts::table::{Column, Plan, names};
use crate::site::url::{self, Anchor};
use crate::site::view::figure::Number;
use crate::site::view::frame::Frame;
use crate::site::view::pages;
use crate::site::view::table::{Cell, Kind, Name};
use crate::support::error::Result;
use crate::support::text::counted;

/// A test's share of each metric that is tracked by test.
fn shares(reach: &Reach, whole: &Totals) -> Totals {
    let (lines, functions) =
        (Ratio::new(reach.lines, whole.lines.total), Ratio::new(reach.functions, whole.functions.total));
    Totals { lines, functions, ..Totals::default() }
}

pub fn write(site: &Site<'_>) -> Result<()> {
    if site.reach.is_empty() {
        return Ok(());
    }
    // Pages name no tests, so their files are no part of the whole.
    let whole: Totals =
        site.project.files.iter().filter(|file| file.data.page.is_none()).map(|file| &file.totals).sum();
    list(site, &whole)?;
    (0..site.reach.len()).into_par_iter().try_for_each(|at| one(site, at, &whole))
}

fn list(site: &Site<'_>, whole: &Totals) -> Result<()> {
    let (tests, page) = (&site.project.tests.names, site.page(url::TESTS));
    let frame = Frame { facts: vec![counted(tests.len(), "test")], ..top_frame(page, url::TESTS, "Tests") };
    let rate = |metric: Metric| {
        let cell = move |&at: &usize| {
            site.figure(shares(&site.reach[at], whole).get(metric), false).map_or(Cell::Dash, Cell::Rate)
        };
        Column::new(metric.key(), metric.title(), Kind::Rate, cell)
    };
    let columns = vec![
        rate(Metric::Lines),
        rate(Metric::Functions),
        Column::count("only-here", "Only here", |&at: &usize| Some(site.reach[at].only_lines())),
        Column::new("number", "Number", Kind::Ordinal, |&at| Cell::Number(Number(at as u64 + 1))),
    ];
    let name = |&at: &usize| Name::new(tests[at].as_str(), Some(page.href(site.urls.tests[at].as_str(), Anchor::Top)));
    let all = paged(page, &frame, ("all", ""), &Plan::new(names("test", "Test"), name, columns, 0..tests.len()))?;
    page.write(&pages::Tests { frame, all })
}

fn one(site: &Site<'_>, at: usize, whole: &Totals) -> Result<()> {
    let (reach, page) = (&site.reach[at], site.page(site.urls.tests[at].as_str()));
    let frame = Frame {
        crumbs: vec![page.link(url::TESTS, "Tests")],
        cards: cards(page, &shares(reach, whole), None, false),
        ..frame(page, url::TESTS, "test", site.project.tests.names[at].as_str())
    };
    let title = format!("{} that only this test reaches", counted(reach.only_lines(), "line"));
    let plan = lines::by_file(page, reach.only.iter().map(|(file, lines)| (*file, &lines[..])));
    page.write(&pages::Test { only: paged(page, &frame, ("only", &title), &plan)?, frame })
}
