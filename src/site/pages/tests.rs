//! The list of tests, and a page for each with the lines that only it reaches.

use crate::index::reach::Reach;
use crate::model::{Metric, Ratio};
use crate::site::Site;
use crate::site::page::{Content, Frame, Section};
use crate::site::row::Row;
use crate::site::rows::count_cell;
use crate::site::table::Column;
use crate::site::url::{self, Anchor};
use crate::support::error::Result;
use crate::support::text::counted;

/// A test's share of each metric that is tracked by test and was measured.
fn shares(site: &Site<'_>, reach: &Reach) -> impl Iterator<Item = (Metric, Ratio)> + use<> {
    // Pages name no tests, so their files are no part of the whole.
    let (lines, functions) = site.testable;
    let all =
        [(Metric::Lines, Ratio::new(reach.lines, lines)), (Metric::Functions, Ratio::new(reach.functions, functions))];
    all.into_iter().filter(|(_, ratio)| ratio.total > 0)
}

pub fn list(site: &Site<'_>) -> Result<()> {
    let (project, page) = (site.project, site.page(url::TESTS));
    let Some(first) = site.reach.first() else { return Ok(()) };
    let frame =
        Frame { facts: vec![counted(project.tests.names.len(), "test")], ..page.frame(url::TESTS, "", "Tests") };
    let rates = shares(site, first).map(|(metric, _)| Column::rate(metric.title()));
    let columns = std::iter::once(Column::name("Test")).chain(rates).chain([Column::number("Only here")]).collect();
    let rows = site.reach.iter().enumerate().map(|(at, reach)| Row {
        name: project.tests.names[at].as_str().into(),
        href: Some(page.href(site.urls.tests[at].as_str(), Anchor::Top)),
        cells: shares(site, reach)
            .map(|(_, ratio)| page.rate_cell(ratio, false))
            .chain([count_cell(reach.only_lines())])
            .collect(),
        ..Row::default()
    });
    let lead = "What each test reaches by itself. “Only here” counts the lines that no other test runs.";
    page.write(
        &frame,
        page.table(&frame, ("all", ""), columns, rows)?.map(|section| section.with_lead(lead)).as_slice(),
    )?;
    site.write_data(
        "tests.js",
        &project.tests.names.iter().zip(&site.urls.tests).map(|(name, url)| (name, url.as_str())).collect::<Vec<_>>(),
    )
}

pub fn one(site: &Site<'_>, at: usize) -> Result<()> {
    let (reach, page) = (&site.reach[at], site.page(site.urls.tests[at].as_str()));
    let frame = Frame {
        crumbs: vec![page.link(url::TESTS, "Tests")],
        cards: shares(site, reach).map(|(metric, ratio)| page.card(metric.title(), ratio)).collect(),
        ..page.frame(url::TESTS, "test", site.project.tests.names[at].as_str())
    };
    let row = |(file, lines): &(usize, Vec<u32>)| {
        page.named_as_file(
            *file,
            0,
            Row { cells: vec![page.lines_cell(*file, lines), count_cell(lines.len() as u64)], ..Row::default() },
        )
    };
    let title = format!("{} that only this test reaches", counted(reach.only_lines(), "line"));
    let columns = vec![Column::name("File"), Column::text("Where"), Column::number("Lines")];
    let none = || {
        Section::new("only", "", Content::Nothing).with_lead("Some other test also runs each line that this one does.")
    };
    page.write(
        &frame,
        &[page.table(&frame, ("only", &title), columns, reach.only.iter().map(row))?.unwrap_or_else(none)],
    )
}
