//! Declares a table, and turns it into its view record.

use std::ops::Range;

use crate::site::context::unrendered;
use crate::site::view::figure::Number;
use crate::site::view::table::{Cell, Group, GroupRow, Heading, Kind, Name, Row, Rows, Table, Values};
use crate::support::error::Result;

/// A generous estimate of one row's markup, for the buffer.
const ROW_BYTES: usize = 320;
pub const VALUES_BYTES: usize = 40;

/// All that there is to say about a column: its heading, and its cell for an item.
pub struct Column<'a, T> {
    pub heading: Heading,
    pub cell: Box<dyn Fn(&T) -> Cell<'a> + Sync + 'a>,
}

impl<'a, T> Column<'a, T> {
    pub fn new(key: &'static str, title: &'static str, kind: Kind, cell: impl Fn(&T) -> Cell<'a> + Sync + 'a) -> Self {
        Self { heading: Heading { key, title, kind }, cell: Box::new(cell) }
    }

    /// A dash stands for `None`.
    pub fn count(key: &'static str, title: &'static str, count: impl Fn(&T) -> Option<u64> + Sync + 'a) -> Self {
        Self::new(key, title, Kind::Count, move |item| {
            count(item).map_or(Cell::Dash, |count| Cell::Number(Number(count)))
        })
    }
}

pub enum Entry<'a, T> {
    Group(Box<Group<'a>>),
    Item(T),
}

impl<'a, T> Entry<'a, T> {
    pub fn group(group: Group<'a>) -> Self {
        Self::Group(Box::new(group))
    }

    pub fn item(&self) -> Option<&T> {
        if let Self::Item(item) = self { Some(item) } else { None }
    }
}

/// The heading of the first column.
pub const fn names(key: &'static str, title: &'static str) -> Heading {
    Heading { key, title, kind: Kind::Name }
}

/// The heading of a first column whose names are code.
pub const fn code_names(key: &'static str, title: &'static str) -> Heading {
    Heading { kind: Kind::Code, ..names(key, title) }
}

/// A table that is yet to be rendered. It hides the type of its items, so that what renders it is compiled once.
pub struct Plan<'a> {
    /// The first heading is that of the column of names.
    pub headings: Vec<Heading>,
    entries: Box<dyn Entries<'a> + 'a>,
    /// An estimate of the markup beyond `ROW_BYTES` for each row, for the buffer.
    pub extra_bytes: usize,
}

trait Entries<'a>: Sync {
    fn len(&self) -> usize;
    /// `None` for an item.
    fn group(&self, at: usize) -> Option<&Group<'a>>;
    /// `None` for a group, as is `cell`.
    fn name(&self, at: usize) -> Option<Name<'a>>;
    fn cell(&self, at: usize, column: usize) -> Option<Cell<'a>>;
}

struct Declared<'a, T, F> {
    name: F,
    columns: Vec<Column<'a, T>>,
    entries: Vec<Entry<'a, T>>,
}

impl<'a, T: Sync, F: Fn(&T) -> Name<'a> + Sync> Entries<'a> for Declared<'a, T, F> {
    fn len(&self) -> usize {
        self.entries.len()
    }

    fn group(&self, at: usize) -> Option<&Group<'a>> {
        if let Entry::Group(group) = &self.entries[at] { Some(group) } else { None }
    }

    fn name(&self, at: usize) -> Option<Name<'a>> {
        self.entries[at].item().map(&self.name)
    }

    fn cell(&self, at: usize, column: usize) -> Option<Cell<'a>> {
        self.entries[at].item().map(&self.columns[column].cell)
    }
}

impl<'a> Plan<'a> {
    pub fn new<T: Sync + 'a>(
        first: Heading,
        name: impl Fn(&T) -> Name<'a> + Sync + 'a,
        columns: Vec<Column<'a, T>>,
        items: impl IntoIterator<Item = T>,
    ) -> Self {
        Self::grouped(first, name, columns, items.into_iter().map(Entry::Item).collect())
    }

    /// A column is left out if it has only dashes.
    pub fn grouped<T: Sync + 'a>(
        first: Heading,
        name: impl Fn(&T) -> Name<'a> + Sync + 'a,
        mut columns: Vec<Column<'a, T>>,
        entries: Vec<Entry<'a, T>>,
    ) -> Self {
        columns.retain(|column| {
            entries.iter().filter_map(Entry::item).any(|item| !matches!((column.cell)(item), Cell::Dash))
        });
        let mut headings = Vec::with_capacity(columns.len() + 1);
        headings.push(first);
        headings.extend(columns.iter().map(|column| column.heading));
        Self { headings, entries: Box::new(Declared { name, columns, entries }), extra_bytes: 0 }
    }

    /// The number of items and groups.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn group(&self, at: usize) -> Option<&Group<'a>> {
        self.entries.group(at)
    }

    pub fn name(&self, at: usize) -> Option<Name<'a>> {
        self.entries.name(at)
    }

    /// The column after the names is 0.
    pub fn cell(&self, at: usize, column: usize) -> Option<Cell<'a>> {
        self.entries.cell(at, column)
    }

    /// Adds an entry to `body` and `values`, and leaves its cells in `cells`. Returns an item's name.
    pub fn render(
        &self,
        at: usize,
        cells: &mut Vec<Cell<'a>>,
        body: &mut Rows,
        values: &mut Values,
    ) -> Result<Option<Name<'a>>> {
        cells.clear();
        let fault = |error| unrendered("a row", error);
        if let Some(group) = self.group(at) {
            values.push_group();
            body.push(&GroupRow { group, columns: self.headings.len() }).map_err(fault)?;
        }
        let name = self.name(at);
        if let Some(name) = &name {
            for (column, heading) in self.headings[1..].iter().enumerate() {
                cells.push(match self.cell(at, column).unwrap_or(Cell::Dash) {
                    Cell::Dash if heading.kind.is_text() => Cell::Text("–".into()),
                    cell => cell,
                });
            }
            let row: Row<'_, '_> = Row { name, cells };
            values.push_row(&row);
            body.push(&row).map_err(fault)?;
        }
        Ok(name)
    }

    /// The table with only these entries.
    pub fn part(&self, (id, title): (&'static str, &str), part: Range<usize>) -> Result<Table> {
        let (mut body, mut values) = (
            Rows::with_capacity(ROW_BYTES * part.len() + self.extra_bytes),
            Values::with_capacity(VALUES_BYTES * part.len()),
        );
        let mut cells = Vec::with_capacity(self.headings.len());
        part.into_iter().try_for_each(|at| self.render(at, &mut cells, &mut body, &mut values).map(drop))?;
        Ok(Table { id, title: title.into(), headings: self.headings.clone(), body, values, paging: None })
    }

    /// The table without paging, so that links to its rows work; `None` if it has no rows.
    pub fn whole(&self, heading: (&'static str, &str)) -> Result<Option<Table>> {
        (self.len() > 0).then(|| self.part(heading, 0..self.len())).transpose()
    }
}
