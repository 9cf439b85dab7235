//! Declares a table, and turns it into its view record.

use std::ops::Range;

use crate::site::context::unrendered;
use crate::site::view::figure::Number;
use crate::site::view::table::{Cell, Group, GroupRow, Heading, Kind, Name, Row, Rows, Table, Values};
use crate::support::error::Result;

/// More than most rows take.
const ROW_BYTES: usize = 320;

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

/// The same, for names that are code.
pub const fn code_names(key: &'static str, title: &'static str) -> Heading {
    Heading { key, title, kind: Kind::Code }
}

pub struct Plan<'a, T> {
    first: Heading,
    pub name: Box<dyn Fn(&T) -> Name<'a> + Sync + 'a>,
    pub columns: Vec<Column<'a, T>>,
    pub entries: Vec<Entry<'a, T>>,
    /// About what the markup of all the rows takes, besides the usual.
    pub extra_bytes: usize,
}

impl<'a, T> Plan<'a, T> {
    pub fn new(
        first: Heading,
        name: impl Fn(&T) -> Name<'a> + Sync + 'a,
        columns: Vec<Column<'a, T>>,
        items: impl IntoIterator<Item = T>,
    ) -> Self {
        Self::grouped(first, name, columns, items.into_iter().map(Entry::Item).collect())
    }

    /// A column is left out if it has only dashes.
    pub fn grouped(
        first: Heading,
        name: impl Fn(&T) -> Name<'a> + Sync + 'a,
        mut columns: Vec<Column<'a, T>>,
        entries: Vec<Entry<'a, T>>,
    ) -> Self {
        columns.retain(|column| {
            entries.iter().filter_map(Entry::item).any(|item| !matches!((column.cell)(item), Cell::Dash))
        });
        Self { first, name: Box::new(name), columns, entries, extra_bytes: 0 }
    }

    pub fn headings(&self) -> impl Iterator<Item = Heading> {
        std::iter::once(self.first).chain(self.columns.iter().map(|column| column.heading))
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
        let rendered = match &self.entries[at] {
            Entry::Group(group) => {
                values.push_group();
                body.push_group(&GroupRow { group, columns: self.columns.len() + 1 }).map(|()| None)
            }
            Entry::Item(item) => {
                let name = (self.name)(item);
                cells.extend(self.columns.iter().map(|column| match (column.cell)(item) {
                    Cell::Dash if column.heading.kind.is_text() => Cell::Text("–".into()),
                    cell => cell,
                }));
                let row = Row { name: &name, cells };
                values.push_row(&row);
                body.push(&row).map(|()| Some(name))
            }
        };
        rendered.map_err(|error| unrendered("a row", error))
    }

    /// The table with only these entries.
    pub fn part(&self, (id, title): (&'static str, &str), part: Range<usize>) -> Result<Table> {
        let (mut body, mut values) =
            (Rows::with_capacity(ROW_BYTES * part.len() + self.extra_bytes), Values::with_capacity(24 * part.len()));
        let mut cells = Vec::with_capacity(self.columns.len());
        part.into_iter().try_for_each(|at| self.render(at, &mut cells, &mut body, &mut values).map(drop))?;
        let headings = self.headings().collect();
        Ok(Table { id, title: title.into(), headings, body, values, paging: None })
    }

    /// All rows on this page, as links to them need; `None` if there are none.
    pub fn whole(&self, heading: (&'static str, &str)) -> Result<Option<Table>> {
        (!self.entries.is_empty()).then(|| self.part(heading, 0..self.entries.len())).transpose()
    }
}
