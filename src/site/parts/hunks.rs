//! The code of a patch, as in a review: each hunk with its counts, those with misses first.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::listing::Records;
use super::paging::page_links;
use super::source::coloured;
use super::test_sets::TestSets;
use crate::change::hunk::{Row, RowKind};
use crate::change::{Patch, PatchedFile};
use crate::model::Ratio;
use crate::site::colour::Coloured;
use crate::site::context::Page;
use crate::site::url::{self, Anchor};
use crate::site::view::frame::{Frame, Link};
use crate::site::view::listing::{Facts, Shift};
use crate::site::view::pages::MoreHunks;
use crate::site::view::review::{Hunk, HunkLine, Hunks};
use crate::site::view::table::State;
use crate::support::error::Result;

/// A new file is one hunk, however long, so hunks are cut.
const HUNK_ROWS: usize = 300;
const PAGE_ROWS: usize = 2000;

/// The source of each patched file. It is empty unless it matches the diff's new side; the diff's text is then shown.
pub fn sources(page: Page<'_>, patch: &Patch) -> Vec<Coloured> {
    let source = |(&at, patched): (&usize, &PatchedFile)| {
        let (file, fits) = (&page.site.project.files[at], patched.misfit.is_none());
        let text = (fits && !page.site.analysis.settings.options.no_source).then(|| file.source.text().ok()?).flatten();
        text.map(|text| coloured(file, text.into())).unwrap_or_default()
    };
    let shown_by_diff = patch.trimmed.par_iter().map(|_| Coloured::default());
    patch.files.par_iter().map(source).chain(shown_by_diff).collect()
}

/// Returns the first page of hunks, and writes the later pages.
pub fn hunks<'a>(
    page: Page<'a>,
    frame: &Frame<'a>,
    patch: &'a Patch,
    sources: &'a [Coloured],
    no_tests: &'a TestSets<'a>,
) -> Result<Hunks<'a>> {
    let mut all = Vec::new();
    for ((&at, patched), source) in patch.files.iter().chain(&patch.trimmed).zip(sources) {
        let category = page.site.project.files[at].category;
        all.extend(of_file(page, at, patched, source, no_tests).map(|hunk| (category, hunk)));
    }
    all.sort_by_key(|(category, hunk)| {
        (Reverse((hunk.lines.missed() > 0, hunk.branches.missed() > 0 && hunk.lines.missed() == 0)), *category)
    });
    let (mut pages, mut rows): (Vec<Vec<Hunk<'a>>>, _) = (vec![Vec::new()], 0);
    for (_, hunk) in all {
        rows += hunk.rows.len();
        if rows > PAGE_ROWS {
            rows = hunk.rows.len();
            pages.push(Vec::new());
        }
        pages.last_mut().into_iter().zip([hunk]).for_each(|(page, hunk)| page.push(hunk));
    }
    let later = (2..=pages.len()).map(|number| url::companion(page.url, &format!("code-{number}.html")));
    let urls: Vec<String> = std::iter::once(page.url.into()).chain(later).collect();
    let view = |(current, hunks)| Hunks {
        hunks,
        current,
        links: if urls.len() > 1 { page_links(&urls, current) } else { Vec::new() },
    };
    let mut views: Vec<Hunks<'a>> = pages.into_iter().enumerate().map(view).collect();
    views.drain(1..).try_for_each(|code| page.site.render(&urls[code.current], &MoreHunks { frame, code }, 0))?;
    Ok(views.remove(0))
}

fn of_file<'a>(
    page: Page<'a>,
    at: usize,
    patched: &'a PatchedFile,
    source: &'a Coloured,
    no_tests: &'a TestSets<'a>,
) -> impl Iterator<Item = Hunk<'a>> {
    let file = &page.site.project.files[at];
    let mut records = Records::new(
        file,
        source,
        [(Shift::Changed, &patched.changed), (Shift::Lost, &[]), (Shift::Gained, &[])],
        no_tests,
    );
    let hunk = move |rows: &'a [Row]| {
        let line = |row: &'a Row| {
            let number = row.kind.new_line();
            let facts = number.map_or_else(Facts::default, |number| records.facts(number));
            HunkLine {
                number,
                facts,
                code: number.and_then(|number| source.line(number)),
                text: row.text.as_str().into(),
            }
        };
        let added =
            || rows.iter().filter_map(|row| if let RowKind::Added { new } = row.kind { Some(new) } else { None });
        let (mut lines, mut branches) = (Ratio::default(), Ratio::default());
        for totals in added().map(|number| file.data.totals_in(&(number..=number))) {
            lines += totals.lines;
            branches += totals.branches;
        }
        lines.total += added().filter(|number| patched.uncompiled.binary_search(number).is_ok()).count() as u64;
        let only_removes = added().next().is_none();
        let rows: Vec<HunkLine<'a>> = rows.iter().map(line).collect();
        let first = |state| rows.iter().find(|row| row.facts.shift.is_some() && row.facts.state == Some(state))?.number;
        let start = first(State::Never).or_else(|| first(State::Partly)).or_else(|| first(State::Ran));
        let start = start.or_else(|| rows.iter().find_map(|row| row.number).filter(|_| only_removes));
        let function =
            start.and_then(|line| file.function_at(line)).map(|index| file.qualified_name(&file.functions[index]));
        let place = start.map_or_else(|| file.name.clone(), |line| format!("{}:{line}", file.name));
        let link = Link::new(page.file_href(at, start.map_or(Anchor::Top, Anchor::Line)), place);
        Hunk { link, function: function.unwrap_or_default().into(), lines, branches, only_removes, rows }
    };
    patched.hunks.iter().flat_map(|hunk| hunk.rows.chunks(HUNK_ROWS)).map(hunk)
}
