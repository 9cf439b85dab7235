//! The page of a patch and of a comparison with the baseline.

use askama::Template;

use super::figure::Number;
use super::frame::{Card, Frame, Link};
use super::review::Hunks;
use super::table::{State, Table};
use super::ways::PatchWays;
use crate::change::Basis;
use crate::site::escape::Text;

#[derive(Template)]
#[template(path = "pages/changes.html")]
pub struct Changes<'a> {
    pub frame: Frame<'a>,
    pub contents: Vec<Link<'a>>,
    pub patch: Option<Patch<'a>>,
    pub baseline: Option<Baseline<'a>>,
}

pub struct Patch<'a> {
    /// Changed lines that can run, and those of them that never did.
    pub lines: String,
    pub missed: Number,
    pub is_empty: bool,
    /// Their branches that were never taken.
    pub untaken: Option<String>,
    /// How many lines the patch removes from the files to which it adds nothing.
    pub removed: Option<String>,
    pub missed_lines: Option<Table>,
    pub uncompiled_lines: Option<Table>,
    pub excluded_lines: Option<Table>,
    pub ways: PatchWays<'a>,
    pub code: Hunks<'a>,
    pub untaken_lines: Option<Table>,
    pub tests: Option<Table>,
    pub files: Option<Table>,
    pub unmeasured: Vec<Text<'a>>,
}

pub struct Baseline<'a> {
    pub lost: Option<String>,
    pub gained: Option<String>,
    pub lost_branches: Option<String>,
    pub gone_tests: Option<String>,
    pub basis: Basis,
    pub tables: Vec<Option<Table>>,
    pub gone: Vec<Text<'a>>,
}

/// The id and the title of a section, if the page has it.
type Section<'s> = Option<(&'static str, &'s str)>;

fn of_table(table: &Option<Table>) -> Section<'_> {
    table.as_ref().map(|table| (table.id, table.title.as_str()))
}

impl Patch<'_> {
    /// In the order of the template.
    pub fn sections(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let sections = [
            (!self.unmeasured.is_empty()).then_some(("unmeasured", "Changed sources that no report measures")),
            of_table(&self.files),
            of_table(&self.missed_lines),
            of_table(&self.uncompiled_lines),
            of_table(&self.excluded_lines),
            of_table(&self.untaken_lines),
            (!self.ways.rows.is_empty()).then_some(("ways", "The ways in")),
            (!self.code.hunks.is_empty()).then_some(("code", "The changed code")),
            of_table(&self.tests),
        ];
        sections.into_iter().flatten()
    }
}

impl Baseline<'_> {
    pub fn sections(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let gone = (!self.gone.is_empty()).then_some(("gone", "Files that are no longer measured"));
        self.tables.iter().map(of_table).chain([gone]).flatten()
    }
}
