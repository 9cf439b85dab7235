//! The one table that lists files, classes, functions and all else.

use std::fmt::{self, Write};

use askama::Template;
use askama::filters::HtmlSafe;

use super::figure::{Bar, Change, Figure, Number};
use super::frame::Link;
use super::ways::Route;
use crate::site::escape::{Text, printed_as_it_is};
use crate::site::url::{Anchor, Href};

#[derive(Template)]
#[template(path = "partials/table.html")]
pub struct Table {
    pub id: &'static str,
    pub title: String,
    pub headings: Vec<Heading>,
    pub body: Rows,
    /// For scripts: what the rows sort by, as `assets/js/table-rows.js` describes it.
    pub values: Values,

    pub paging: Option<Paging>,
}

impl HtmlSafe for Table {}

impl Table {
    /// The size of its rendered rows and sort values.
    pub fn bytes(&self) -> usize {
        self.body.0.len() + self.values.0.len()
    }
}

#[derive(Clone, Copy)]
pub struct Heading {
    /// Its name in the URL's hash.
    pub key: &'static str,
    pub title: &'static str,
    pub kind: Kind,
}

/// What a column holds. It decides the width, the alignment and the first order of a sort.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// The first column. `Code` is for names that are code.
    Name,
    Code,
    Rate,
    Fraction,
    /// A number that sorts highest first.
    Count,
    Calls,
    /// A number that sorts lowest first.
    Ordinal,
    Word,
    Text,
}

impl Kind {
    pub fn class(self) -> &'static str {
        match self {
            Self::Name => "name",
            Self::Code => "code",
            Self::Rate => "rate",
            Self::Fraction => "fraction",
            Self::Count => "count",
            Self::Calls => "calls",
            Self::Ordinal => "ordinal",
            Self::Word => "word",
            Self::Text => "text",
        }
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Name | Self::Code | Self::Word | Self::Text)
    }
}

pub struct Paging {
    pub links: Vec<PageLink>,
    /// From 0.
    pub current: usize,
    pub page_rows: usize,
    /// The data script that leads to all the rows.
    pub script: String,
}

pub struct PageLink {
    /// From 0.
    pub page: usize,
    /// A file name beside this page.
    pub name: String,
    pub follows_gap: bool,
}

/// askama writes through a `dyn Write`. The `INLINED` parameter makes the template's code generic, so that it is
/// compiled with its one caller, where the compiler sees that the writer is a `String`.
#[derive(Template)]
#[template(path = "partials/row.html")]
pub struct Row<'r, 'a, const INLINED: bool = true> {
    pub name: &'r Name<'a>,
    pub cells: &'r [Cell<'a>],
}

/// A heading over the rows that follow it.
#[derive(Template)]
#[template(path = "partials/group.html")]
pub struct GroupRow<'r, 'a> {
    pub group: &'r Group<'a>,
    pub columns: usize,
}

#[derive(Default)]
pub struct Group<'a> {
    pub text: Text<'a>,
    pub href: Option<Href<'a>>,
    pub remark: String,
    /// The scope to put before its rows' names once a sort takes them out of the group; empty if that equals `text`.
    pub scope: Option<String>,
    pub symbols: Vec<SymbolLine<'a>>,
}

/// The first cell of a row, and what holds for the whole row.
#[derive(Default)]
pub struct Name<'a> {
    pub anchor: Option<Anchor>,
    pub state: Option<State>,
    /// Whether the row is fully covered, and so hidden when only gaps are shown; `None` if it has no coverage.
    pub is_full: Option<bool>,
    pub qualifier: Text<'a>,
    pub text: Text<'a>,
    pub href: Option<Href<'a>>,
    pub signature: Text<'a>,
    /// A warning, such as `never ran`.
    pub tag: &'static str,
    /// Where or what it is.
    pub note: Text<'a>,
    pub symbols: Vec<SymbolLine<'a>>,
    /// For a function that never ran.
    pub route: Option<Box<Route<'a>>>,
    /// The function's row on its file's page, which is the only page that lists its symbols.
    pub listed_as: Option<u32>,
}

impl<'a> Name<'a> {
    pub fn new(text: impl Into<Text<'a>>, href: Option<Href<'a>>) -> Self {
        Self { text: text.into(), href, ..Self::default() }
    }
}

/// Whether a function or a line ran.
#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Ran,
    Partly,
    Never,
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

pub enum Cell<'a> {
    /// Nothing was measured. A column of only these is left out.
    Dash,
    Rate(Figure),
    Fraction(Figure),
    Number(Number),
    /// A number that leads to a place on this page.
    LinkedNumber(Anchor, Number),
    Calls(Bar, Number),
    Change(Change),
    /// In place of a change, for what the baseline does not have.
    New,
    Text(Text<'a>),
    Links(Vec<Link<'a>>),
}

/// Rows or source lines as their templates rendered them: one at a time, so that no list of them is held.
#[derive(Default)]
pub struct Rows(String);

/// The sort values of a table's rows. They hold nothing that needs escaping.
#[derive(Default)]
pub struct Values(String);

printed_as_it_is!(Rows, Values);

impl Rows {
    pub fn with_capacity(bytes: usize) -> Self {
        Self(String::with_capacity(bytes))
    }

    #[inline(never)]
    pub fn push(&mut self, row: &impl Template) -> askama::Result<()> {
        row.render_into_with_values(&mut self.0, askama::NO_VALUES)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    fn write(&self, out: &mut dyn Write) -> fmt::Result {
        out.write_str(&self.0)
    }
}

/// What a cell sorts by.
#[derive(Clone, Copy)]
pub enum Value {
    Whole(i128),
    Fraction(u64, u64),
}

impl Cell<'_> {
    pub fn value(&self) -> Option<Value> {
        match self {
            Self::Rate(figure) | Self::Fraction(figure) => {
                Some(Value::Fraction(figure.fraction.0.hit, figure.fraction.0.total))
            }
            Self::Number(number) | Self::LinkedNumber(_, number) | Self::Calls(_, number) => {
                Some(Value::Whole(number.0.into()))
            }
            Self::Change(change) => Some(Value::Whole(change.0.into())),
            Self::Dash | Self::New | Self::Text(_) | Self::Links(_) => None,
        }
    }
}

impl Values {
    pub fn with_capacity(bytes: usize) -> Self {
        Self(String::with_capacity(bytes))
    }

    pub fn push_group(&mut self) {
        self.0.push_str("g;");
    }

    pub fn push_row(&mut self, row: &Row<'_, '_>) {
        self.0.extend(row.name.is_full.map(|is_full| if is_full { 'f' } else { 'm' }));
        for value in row.cells.iter().map(Cell::value) {
            self.0.push(',');
            match value {
                Some(Value::Whole(number)) => {
                    self.0.extend((number < 0).then_some('-'));
                    self.push_number(number.unsigned_abs() as u64);
                }
                Some(Value::Fraction(hit, total)) => {
                    self.push_number(hit);
                    self.0.push('/');
                    self.push_number(total);
                }
                None => {}
            }
        }
        self.0.push(';');
    }

    #[inline(always)]
    fn push_number(&mut self, number: u64) {
        match number {
            0..10 => self.0.push(char::from(b'0' + number as u8)),
            _ => self.0.push_str(itoa::Buffer::new().format(number)),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    fn write(&self, out: &mut dyn Write) -> fmt::Result {
        out.write_str(&self.0)
    }
}
