//! The one table that lists files, classes, functions and all else.
//!
//! A long table goes on over more pages, which need no script, and is also written whole as data
//! scripts, so that sorting and filtering cover all of it.

use askama::Template;
use rayon::prelude::*;

use super::markup::Markup;
use super::page::{Content, Frame, INSERT, Page, Section};
use super::paging::{Paging, page_links};
use super::row::Row;
use super::url;
use crate::support::error::Result;

/// Quick to lay out.
const PAGE_ROWS: usize = 500;
/// Pages get fewer rows where these are long, down to the fewest, so that one with two tables keeps to 500 KB.
const PAGE_BYTES: usize = 220_000;
const FEWEST_ROWS: usize = 50;

const TYPICAL_ROW_BYTES: usize = 320;

#[derive(Clone, Copy)]
pub struct Column {
    pub title: &'static str,
    /// The CSS class that sets its width and alignment. The first column needs none, and nor do numbers.
    pub class: &'static str,
}

impl Column {
    pub const fn name(title: &'static str) -> Self {
        Self { title, class: "" }
    }

    pub const fn text(title: &'static str) -> Self {
        Self { title, class: "text" }
    }

    pub const fn rate(title: &'static str) -> Self {
        Self { title, class: "rate" }
    }

    pub const fn number(title: &'static str) -> Self {
        Self { title, class: "" }
    }

    pub const fn calls() -> Self {
        Self { title: "Calls", class: "calls" }
    }
}

#[derive(Template)]
#[template(path = "table.html", whitespace = "suppress")]
pub struct Table {
    pub columns: Vec<Column>,
    pub rows: Markup,
    pub paging: Option<Paging>,
}

/// Rows as HTML, with where each ends.
pub struct Rows {
    html: Markup,
    ends: Vec<usize>,
}

impl Rows {
    /// `symbol_bytes` is for rows that list their symbols.
    pub fn with_capacity(rows: usize, symbol_bytes: usize) -> Self {
        Self { html: Markup::with_capacity(rows * TYPICAL_ROW_BYTES + symbol_bytes), ends: Vec::with_capacity(rows) }
    }

    pub fn push(&mut self, row: &Row<'_>) {
        // Writing to memory cannot fail.
        let _ = row.write(&mut self.html);
        self.ends.push(self.html.len());
    }
}

impl<'a> FromIterator<Row<'a>> for Rows {
    fn from_iter<I: IntoIterator<Item = Row<'a>>>(rows: I) -> Self {
        let rows = rows.into_iter();
        let mut all = Self::with_capacity(rows.size_hint().0.max(8), 0);
        rows.for_each(|row| all.push(&row));
        all
    }
}

impl Table {
    /// Whether names are code.
    fn is_code(&self) -> bool {
        self.columns.first().is_some_and(|column| ["Function", "Method", "Class", "Scope"].contains(&column.title))
    }

    fn has_rates(&self) -> bool {
        self.columns.iter().any(|column| column.class == "rate")
    }

    /// All rows on this page, as links to them need.
    pub fn whole(columns: Vec<Column>, rows: Rows) -> Self {
        Self { columns, rows: rows.html, paging: None }
    }
}

impl<'a> Page<'a> {
    /// A section with a table, unless there are no rows. Writes the further pages of a long one.
    pub fn table(
        self,
        frame: &Frame<'a>,
        heading: (&'static str, &str),
        columns: Vec<Column>,
        rows: impl IntoIterator<Item = Row<'a>>,
    ) -> Result<Option<Section<'a>>> {
        self.table_of(frame, heading, columns, rows.into_iter().collect())
    }

    /// [`Page::table`], for rows that are already written.
    pub fn table_of(
        self,
        frame: &Frame<'a>,
        (id, title): (&'static str, &str),
        columns: Vec<Column>,
        Rows { html, ends }: Rows,
    ) -> Result<Option<Section<'a>>> {
        let section = |columns: Vec<Column>, rows: Markup, paging| {
            Section::new(id, title, Content::Table(Table { columns, rows, paging }))
        };
        let start = |row: usize| row.checked_sub(1).map_or(0, |before| ends[before.min(ends.len() - 1)]);
        let fits =
            |&rows: &usize| (0..ends.len()).step_by(rows).all(|first| start(first + rows) - start(first) <= PAGE_BYTES);
        let page_rows = [PAGE_ROWS, 250, 100].into_iter().find(fits).unwrap_or(FEWEST_ROWS);
        if ends.len() <= page_rows {
            return Ok((!ends.is_empty()).then(|| section(columns, html, None)));
        }
        let script = url::companion(self.url, id);
        let parts = self.site.write_parts(&script, ends.len(), |row| &html.as_bytes()[start(row)..ends[row]])?;

        let later =
            (2..=ends.len().div_ceil(page_rows)).map(|number| url::companion(self.url, &format!("{id}-{number}.html")));
        let urls: Vec<String> = std::iter::once(self.url.into()).chain(later).collect();
        let part = |current: usize| {
            let paging =
                Paging { links: page_links(&urls, current), current, page_rows, script: script.clone(), parts };
            section(
                columns.clone(),
                html.part(start(current * page_rows)..start((current + 1) * page_rows)),
                Some(paging),
            )
        };
        (1..urls.len())
            .into_par_iter()
            .try_for_each(|current| self.site.page(&urls[current]).write(frame, &[part(current)]))?;
        Ok(Some(part(0)))
    }
}
