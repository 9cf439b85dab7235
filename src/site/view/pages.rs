//! A record for each kind of page. A table that is `None` has no rows.

use askama::Template;

use super::charts::{Tree, Treemap, Trend};
use super::figure::{Level, Number};
use super::frame::{Card, Frame, Link};
use super::listing::{Listing, TestSet};
use super::review::Hunks;
use super::table::{State, Table};
use super::ways::{WayList, WayRanking};
use crate::site::escape::Text;
use crate::site::markdown::Notes;

#[derive(Template)]
#[template(path = "pages/overview.html")]
pub struct Overview<'a> {
    pub frame: Frame<'a>,
    /// How many unused functions count, and links to each kind of code that does not.
    pub unused: Option<String>,
    pub uncounted: Vec<Link<'a>>,
    /// The components, or else the files.
    pub parts: Option<Table>,
    pub trend: Option<Trend>,
    pub treemap: Option<Treemap>,
    /// What to test next: the first ways in, or where no source tells those, the functions with the largest gaps.
    pub ways: Option<WayList<'a>>,
    pub functions: Option<Table>,
    pub classes: Option<Table>,
    pub notes: Option<Notes>,
}

#[derive(Template)]
#[template(path = "pages/component.html")]
pub struct Component<'a> {
    pub frame: Frame<'a>,
    pub ways: Option<WayList<'a>>,
    pub notes: Option<Notes>,
    pub trend: Option<Trend>,
    pub treemap: Option<Treemap>,
    pub files: Option<Table>,
    pub rankings: Rankings,
}

pub struct Rankings {
    pub functions: Option<Table>,
    pub classes: Option<Table>,
    pub uncovered: Option<Table>,
    pub risky: Option<Table>,
    pub hottest: Option<Table>,
}

#[derive(Template)]
#[template(path = "pages/next.html")]
pub struct Next<'a> {
    pub frame: Frame<'a>,
    /// A link from the rankings of product code to those of test and third-party code, or back.
    pub other: Option<Link<'a>>,
    pub is_product: bool,
    pub ways: Option<WayRanking<'a>>,
    pub dead: Option<WayRanking<'a>>,
    pub rankings: Rankings,
    pub files: Option<Table>,
}

/// All files, all classes, a folder, or a further page of any long table.
#[derive(Template)]
#[template(path = "pages/list.html")]
pub struct List<'r, 'a> {
    pub frame: &'r Frame<'a>,
    pub table: Option<Table>,
}

#[derive(Template)]
#[template(path = "pages/tree.html")]
pub struct TreePage<'a> {
    pub frame: Frame<'a>,
    pub tree: Tree<'a>,
}

#[derive(Template)]
#[template(path = "pages/scope.html")]
pub struct Scope<'a> {
    pub frame: Frame<'a>,
    pub is_namespace: bool,
    /// Classes that never ran.
    pub uncovered: Vec<Link<'a>>,
    pub inner: Option<Table>,
    pub functions: Option<Table>,
    pub files: Option<Table>,
}

#[derive(Template)]
#[template(path = "pages/file.html")]
pub struct File<'a> {
    pub frame: Frame<'a>,
    pub listing: Option<Listing>,
    pub text: SourceText,
    pub tab_width: u8,
    /// Links to the repository: with `{line}` still in it, and for the whole file.
    pub line_url: Option<String>,
    pub file_url: Option<String>,
    pub functions: Option<Table>,
    pub test_sets: Vec<TestSet<'a>>,
    /// The data script with the tests' names and pages.
    pub test_script: &'a str,
}

#[derive(PartialEq)]
pub enum SourceText {
    Shown,
    Missing,
    NotCode,
    /// By `--no-source`.
    Withheld,
}

#[derive(Template)]
#[template(path = "pages/tests.html")]
pub struct Tests<'a> {
    pub frame: Frame<'a>,
    /// The tests that failed, were skipped or have no coverage.
    pub troubled: Option<Table>,
    /// The data scripts for comparing two tests: the list of tests, and what each runs.
    pub scripts: Option<(&'a str, String)>,
    pub all: Option<Table>,
}

#[derive(Template)]
#[template(path = "pages/test.html")]
pub struct Test<'a> {
    pub frame: Frame<'a>,
    pub only: Option<Table>,
    pub only_branches: Option<Table>,
    pub covered_by: Vec<Link<'a>>,
}

#[derive(Template)]
#[template(path = "pages/more-hunks.html")]
pub struct MoreHunks<'r, 'a> {
    pub frame: &'r Frame<'a>,
    pub code: Hunks<'a>,
}

#[derive(Template)]
#[template(path = "pages/owners.html")]
pub struct Owners<'a> {
    pub frame: Frame<'a>,
    pub authors: Option<Table>,
    pub ages: Option<Table>,
    /// The day that ages are counted from.
    pub as_of: String,
}

/// An author's lines, or those of an age.
#[derive(Template)]
#[template(path = "pages/owner.html")]
pub struct Owner<'a> {
    pub frame: Frame<'a>,
    /// An author's lines by age, or an age's lines by author.
    pub parts: Option<Table>,
    pub missed: Option<Table>,
}

#[derive(Template)]
#[template(path = "pages/uncounted.html")]
pub struct Uncounted<'a> {
    pub frame: Frame<'a>,
    pub exclusions: Option<Table>,
    pub not_built: Option<Table>,
    pub other_code: Option<Table>,
}

#[derive(Template)]
#[template(path = "pages/reports.html")]
pub struct Reports<'a> {
    pub frame: Frame<'a>,
    pub errors: Option<Table>,
    pub warnings: Option<Table>,
    pub missing: Option<Table>,
    pub removals: Option<Table>,
    pub classed: Option<Table>,
    pub notes: Vec<Text<'a>>,
    pub reports: Option<Table>,
}

#[derive(Template)]
#[template(path = "badge.svg", whitespace = "preserve")]
pub struct Badge {
    pub label: String,
    pub rate: String,
    /// `None` if the figure is in doubt.
    pub level: Option<Level>,
    pub label_width: usize,
    pub rate_width: usize,
}

/// The CSS classes of the bars.
#[derive(Template)]
#[template(path = "bars.css", escape = "none", whitespace = "minimize")]
pub struct Bars {
    pub levels: [Level; 4],
    pub steps: u64,
}
