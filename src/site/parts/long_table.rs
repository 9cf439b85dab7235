//! A long table goes on over more pages, which need no script. It is also written whole as data scripts, so that
//! sorting and filtering cover all of it.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use super::order;
use super::paging::page_links;
use super::table::{Plan, VALUES_BYTES};
use crate::site::context::Page;
use crate::site::url;
use crate::site::view::frame::Frame;
use crate::site::view::pages::List;
use crate::site::view::table::{Cell, Heading, Name, Paging, Rows, Table, Values};
use crate::support::error::Result;

/// The most rows on a page, few enough for a browser to lay out quickly.
const PAGE_ROWS: usize = 500;
/// Long rows make a page hold fewer, down to `FEWEST_ROWS`, so that a page with two tables stays under 500 KB.
const PAGE_BYTES: usize = 220_000;
const FEWEST_ROWS: usize = 50;
/// The limits of one data script, since some hosts refuse a file of 25 MB.
const PART_ROWS: usize = 4000;
const PART_BYTES: usize = 2_000_000;
/// Loading more rows than this takes a browser too long to answer a click.
const QUICK_ROWS: usize = 20_000;

/// What `assets/js/tables.js` loads first.
#[derive(Serialize)]
struct Index {
    /// The scripts that together have all the rows.
    parts: Vec<String>,
    /// For a very long table: a script with the first page of each order, by `key:asc` or `key:desc`.
    tops: BTreeMap<String, String>,
    items: usize,
}

/// One row's markup, its sort values, and the plain text of its name and its other text cells.
type RowData = Vec<String>;

/// The table for `page`; `None` if it has no rows. Writes the further pages of a long one.
pub fn paged<'a>(
    page: Page<'a>,
    frame: &Frame<'a>,
    heading: (&'static str, &str),
    plan: &Plan<'a>,
) -> Result<Option<Table>> {
    let length = plan.len();
    if length <= PAGE_ROWS {
        let whole = plan.whole(heading)?;
        if length <= FEWEST_ROWS || whole.as_ref().is_none_or(|table| table.body.as_str().len() <= PAGE_BYTES) {
            return Ok(whole);
        }
    }
    let stem = url::companion(page.url, heading.0);
    let (parts, sizes) = write_parts(page, &stem, plan)?;
    let fits = |&rows: &usize| sizes.chunks(rows).all(|page| page.iter().sum::<usize>() <= PAGE_BYTES);
    let page_rows = [PAGE_ROWS, 250, 100].into_iter().find(fits).unwrap_or(FEWEST_ROWS);
    let tops = if length > QUICK_ROWS { write_tops(page, &stem, plan, page_rows)? } else { BTreeMap::new() };
    let items = (0..length).filter(|&at| plan.group(at).is_none()).count();
    let script = page.site.write_stamped(&stem, &Index { parts, tops, items })?;

    let later = (2..=length.div_ceil(page_rows)).map(|number| format!("{stem}-{number}.html"));
    let urls: Vec<String> = std::iter::once(page.url.into()).chain(later).collect();
    let part = |current: usize| -> Result<Option<Table>> {
        let paging = Some(Paging { links: page_links(&urls, current), current, page_rows, script: script.clone() });
        Ok(Some(Table { paging, ..plan.part(heading, current * page_rows..length.min((current + 1) * page_rows))? }))
    };
    let write = |current: usize| page.site.render(&urls[current], &List { frame, table: part(current)? }, PAGE_BYTES);
    (0..urls.len() - 1).into_par_iter().try_for_each(|at| write(at + 1))?;
    part(0)
}

/// Returns the scripts, and the size of each row's markup.
fn write_parts(page: Page<'_>, stem: &str, plan: &Plan<'_>) -> Result<(Vec<String>, Vec<usize>)> {
    let write = |first: usize| -> Result<(Vec<String>, Vec<usize>)> {
        let rows = data(plan, &Vec::from_iter(first..plan.len().min(first + PART_ROWS)))?;
        let sizes: Vec<usize> = rows.iter().map(|row| row[0].len()).collect();
        let scripts = rows.chunks(rows.len().div_ceil(sizes.iter().sum::<usize>().div_ceil(PART_BYTES)));
        Ok((scripts.map(|rows| page.site.write_stamped(stem, &rows)).collect::<Result<_>>()?, sizes))
    };
    let written = (0..plan.len()).into_par_iter().step_by(PART_ROWS).map(write).collect::<Result<Vec<_>>>()?;
    let (scripts, sizes): (Vec<_>, Vec<_>) = written.into_iter().unzip();
    Ok((scripts.concat(), sizes.concat()))
}

fn write_tops(page: Page<'_>, stem: &str, plan: &Plan<'_>, rows: usize) -> Result<BTreeMap<String, String>> {
    let write = |(column, heading): (usize, &Heading)| {
        let ends = match column.checked_sub(1) {
            None => {
                let key = |at| Some((Some(order::text_key(&name_text(&plan.name(at)?))), at));
                order::ends((0..plan.len()).filter_map(key), rows, String::cmp)
            }
            Some(_) if heading.kind.is_text() => return Ok(Vec::new()),
            Some(column) => {
                let key = |at| Some((plan.cell(at, column)?.value(), at));
                order::ends((0..plan.len()).filter_map(key), rows, order::compare)
            }
        };
        let top = |(direction, first): (&str, Vec<usize>)| {
            Ok((format!("{}:{direction}", heading.key), page.site.write_stamped(stem, &data(plan, &first)?)?))
        };
        ["asc", "desc"].into_iter().zip(ends).map(top).collect()
    };
    // Grouped tables get no presorted pages: a sorted row needs its group's heading, which only the whole table has.
    let is_grouped = (0..plan.len()).any(|at| plan.group(at).is_some_and(|group| group.scope.is_some()));
    let mut tops = BTreeMap::new();
    tops.extend(
        plan.headings.par_iter().enumerate().filter(|_| !is_grouped).map(write).collect::<Result<Vec<_>>>()?.concat(),
    );
    Ok(tops)
}

fn data(plan: &Plan<'_>, places: &[usize]) -> Result<Vec<RowData>> {
    let (mut cells, mut markup) = (Vec::new(), Rows::default());
    let row = |at: usize| {
        let mut values = Values::with_capacity(VALUES_BYTES);
        markup.clear();
        let name = match (plan.render(at, &mut cells, &mut markup, &mut values)?, plan.group(at)) {
            (_, Some(group)) => group.text.0.to_string(),
            (name, _) => name.as_ref().map(name_text).unwrap_or_default(),
        };
        let texts =
            plan.headings[1..].iter().zip(&cells).filter(|(heading, _)| heading.kind.is_text()).map(|(_, cell)| {
                match cell {
                    Cell::Text(text) => text.0.to_string(),
                    Cell::Links(links) => links.iter().map(|link| &*link.text.0).collect::<Vec<_>>().join(", "),
                    _ => String::new(),
                }
            });
        Ok([markup.as_str().into(), values.as_str().trim_end_matches(';').into(), name]
            .into_iter()
            .chain(texts)
            .collect())
    };
    places.iter().copied().map(row).collect()
}

fn name_text(name: &Name<'_>) -> String {
    let (tag, note) = (name.tag, &*name.note.0);
    let space = |before: &str| if before.is_empty() { "" } else { " " };
    [&*name.qualifier.0, &name.text.0, &name.signature.0, space(tag), tag, space(note), note].concat()
}
