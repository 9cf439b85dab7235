//! The rankings: the ways in to what never ran, what may be dead, what is risky and what is hot.

use std::cmp::Reverse;

use crate::index::rankings::{self, Rankings};
use crate::model::CodeCategory;
use crate::site::context::{Page, Site};
use crate::site::parts::frame::top_frame;
use crate::site::parts::rankings::tables;
use crate::site::parts::table::names;
use crate::site::parts::totals::{self, Item};
use crate::site::parts::ways;
use crate::site::url::{self, Anchor};
use crate::site::view::frame::Link;
use crate::site::view::pages;
use crate::support::error::Result;

const LENGTH: usize = 50;

/// Returns the rankings of the product code.
pub fn write(site: &Site<'_>) -> Result<Rankings> {
    if !site.project.is_all_product() {
        write_for(site.page(url::OTHER_NEXT), false)?;
    }
    write_for(site.page(url::NEXT), true)
}

fn write_for(page: Page<'_>, is_product: bool) -> Result<Rankings> {
    let project = page.site.project;
    let files =
        (0..project.files.len()).filter(|&at| (project.files[at].category == CodeCategory::Product) == is_product);
    let ranked = rankings::rank(project, files.clone(), LENGTH);
    let mut frame = top_frame(page, url::NEXT, "What to test next");
    let rankings = tables(page, &frame, &ranked)?;

    let missed = |at: usize| project.files[at].totals.lines.missed();
    let mut with_gaps: Vec<usize> = files.filter(|&at| missed(at) > 0).collect();
    with_gaps.sort_by_key(|&at| Reverse(missed(at)));
    let items = with_gaps.into_iter().take(LENGTH).map(|at| Item::File(at, 0));
    let files = totals::plan(page, names("file", "File"), items).whole(("files", "Files with the largest gaps"))?;

    let pages::Rankings { functions, classes, uncovered, risky, hottest } = &rankings;
    let tabs = [
        (functions, "Functions"),
        (classes, "Classes"),
        (uncovered, "Never ran"),
        (risky, "Risk"),
        (hottest, "Hottest"),
        (&files, "Files"),
    ];
    let [ways, dead] =
        [&page.site.ways.live, &page.site.ways.dead].map(|all| ways::ranking(page, all, LENGTH).filter(|_| is_product));
    let lists = [ways.as_ref().map(|_| ("ways", "Ways in")), dead.as_ref().map(|_| ("dead", "Possibly dead"))];
    let tables = tabs.into_iter().filter_map(|(table, name)| Some((table.as_ref()?.id, name)));
    let tab = |(id, name)| Link::new(page.href(page.url, Anchor::Named(id)), name);
    frame.tabs = lists.into_iter().flatten().chain(tables).map(tab).collect();
    let other = if is_product {
        page.link(url::OTHER_NEXT, "Test and third-party code")
    } else {
        page.link(url::NEXT, "Product code")
    };
    page.write(&pages::Next {
        frame,
        other: (!project.is_all_product()).then_some(other),
        is_product,
        ways,
        dead,
        rankings,
        files,
    })?;
    Ok(ranked)
}
