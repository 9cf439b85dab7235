//! The one table that lists files, classes, functions and all else.
//!
//! A long table goes on over more pages, which need no script, and is also written whole as a data
//! script, so that sorting and filtering cover all of it.

use askama::Template;

use super::html::{Bar, Fraction, Link, Number, Rate, Text};
use super::page::{Content, Frame, Page, Section};
use super::url::{self, Anchor, Href};
use crate::error::{Error, Result};

/// Keeps every index page under 500 KB, and quick to lay out. `assets/js/tables.js` has the same number.
const PAGE_ROWS: usize = 500;

const TYPICAL_ROW_BYTES: usize = 640;

#[derive(Clone, Copy)]
pub struct Column {
    pub title: &'static str,
    /// The CSS class that sets its width and alignment.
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
        Self { title, class: "num" }
    }

    pub const fn calls() -> Self {
        Self { title: "Calls", class: "calls" }
    }
}

pub enum Cell<'a> {
    Dash,
    Rate {
        bar: Bar,
        rate: Rate,
        fraction: Fraction,
        is_estimated: bool,
    },
    Fraction {
        bar: Bar,
        fraction: Fraction,
        is_estimated: bool,
    },
    Number(Number),
    Calls(Bar, Number),
    /// In percentage points, with its CSS class.
    Change(&'static str, String),
    Text(Text<'a>),
    Link(Link<'a>),
    Links(Vec<Link<'a>>),
}

/// A symbol of a function.
pub struct SymbolLine<'a> {
    /// Left out where the line above has the same.
    pub demangled: Text<'a>,
    pub raw: Text<'a>,
    /// Left out for a function's only symbol.
    pub calls: Option<Number>,
    pub remark: &'static str,
}

#[derive(Default, Template)]
#[template(path = "row.html", whitespace = "suppress")]
pub struct Row<'a> {
    pub anchor: Option<Anchor>,
    /// `g` heads a group, and `f` is fully covered. For functions: `r` ran, `p` partly ran and `n` never ran.
    pub class: &'static str,
    /// What a script puts before the names of a group when sorting breaks it up.
    pub group_qualifier: Option<String>,
    /// How many columns a group's heading spans; 0 for other rows.
    pub span: usize,
    pub qualifier: Text<'a>,
    pub name: Text<'a>,
    pub href: Option<Href<'a>>,
    pub suffix: Text<'a>,
    pub tag: &'static str,
    pub place: Text<'a>,
    pub symbols: Vec<SymbolLine<'a>>,
    /// A function's symbols are listed once, on its file's page. On other pages, this is its row there.
    pub listed_as: Option<u32>,
    pub cells: Vec<Cell<'a>>,
}

impl<'a> Row<'a> {
    pub fn group(name: impl Into<Text<'a>>, href: Option<Href<'a>>, suffix: String, columns: &[Column]) -> Self {
        Self { class: "g", span: columns.len(), name: name.into(), href, suffix: suffix.into(), ..Self::default() }
    }
}

#[derive(Template)]
#[template(path = "table.html", whitespace = "suppress")]
pub struct Table {
    pub columns: Vec<Column>,
    /// Whether names are code.
    pub is_code: bool,
    /// HTML.
    pub rows: String,
    pub paging: Option<Paging>,
}

pub struct Paging {
    /// File names beside this page.
    pub pages: Vec<String>,
    pub current: usize,
    /// The data script's path in the site.
    pub script: String,
}

/// Rows as HTML, with where each ends.
struct Rendered {
    html: String,
    ends: Vec<usize>,
}

fn render<'a>(rows: impl IntoIterator<Item = Row<'a>>) -> Result<Rendered> {
    let rows = rows.into_iter();
    let expected = rows.size_hint().0.max(16);
    let mut rendered =
        Rendered { html: String::with_capacity(expected * TYPICAL_ROW_BYTES), ends: Vec::with_capacity(expected) };
    for row in rows {
        row.render_into(&mut rendered.html).map_err(|error| Error::new(format!("cannot render a row: {error}")))?;
        rendered.ends.push(rendered.html.len());
    }
    Ok(rendered)
}

impl Table {
    /// All rows on this page, as links to them need.
    pub fn whole<'a>(columns: Vec<Column>, rows: impl IntoIterator<Item = Row<'a>>) -> Result<Self> {
        Ok(Self { is_code: is_code(&columns), columns, rows: render(rows)?.html, paging: None })
    }
}

fn is_code(columns: &[Column]) -> bool {
    columns.first().is_some_and(|column| ["Function", "Method", "Class", "Scope"].contains(&column.title))
}

impl<'a> Page<'a> {
    /// A section with a table, unless there are no rows. Writes the further pages of a long one.
    pub fn table(
        self,
        frame: &Frame<'a>,
        (id, title): (&'static str, &str),
        columns: Vec<Column>,
        rows: impl IntoIterator<Item = Row<'a>>,
    ) -> Result<Option<Section<'a>>> {
        let Rendered { html, ends } = render(rows)?;
        let section = |rows: String, paging| {
            Section::new(
                id,
                title,
                Content::Table(Table { is_code: is_code(&columns), columns: columns.clone(), rows, paging }),
            )
        };
        if ends.len() <= PAGE_ROWS {
            return Ok((!ends.is_empty()).then(|| section(html, None)));
        }
        let start = |row: usize| row.checked_sub(1).map_or(0, |before| ends[before.min(ends.len() - 1)]);
        let script = url::companion(self.url, &format!("{id}.js"));
        self.site.write_data(&script, &(0..ends.len()).map(|row| &html[start(row)..ends[row]]).collect::<Vec<_>>())?;

        let later =
            (2..=ends.len().div_ceil(PAGE_ROWS)).map(|number| url::companion(self.url, &format!("{id}-{number}.html")));
        let urls: Vec<String> = std::iter::once(self.url.into()).chain(later).collect();
        let part = |current: usize| {
            let pages = urls.iter().map(|url| url.rsplit('/').next().unwrap_or(url).into()).collect();
            let rows = html[start(current * PAGE_ROWS)..start((current + 1) * PAGE_ROWS)].into();
            section(rows, Some(Paging { pages, current, script: script.clone() }))
        };
        for (current, url) in urls.iter().enumerate().skip(1) {
            self.site.page(url).write(frame, &[part(current)])?;
        }
        Ok(Some(part(0)))
    }
}
