//! The ways in to what never ran.

use askama::Template;
use askama::filters::HtmlSafe;

use super::figure::Number;
use super::frame::Link;
use crate::site::escape::Text;
use crate::ways::Need;

/// Where a test has to get to, and what it has to do there.
pub struct Start<'a> {
    pub need: &'a Need,
    /// From the source; empty in a site without sources.
    pub quote: Text<'a>,
    /// Empty for lines outside any function.
    pub function: Text<'a>,
    pub place: Link<'a>,
    /// Whether nothing refers to the function.
    pub is_dead: bool,
}

/// A ranked list, which any page can show.
#[derive(Template)]
#[template(path = "partials/ways.html")]
pub struct WayList<'a> {
    pub rows: Vec<WayRow<'a>>,
}

impl HtmlSafe for WayList<'_> {}

pub struct WayRow<'a> {
    pub start: Start<'a>,
    pub lines: Number,
    pub functions: Number,
    pub is_estimated: bool,
    /// Its share of the first row's lines, as the class of a bar.
    pub bar: super::figure::Bar,
    pub tests: Vec<Link<'a>>,
    pub tree: Vec<Callee<'a>>,
    /// How many more functions the tree has.
    pub more: usize,
}

pub struct Callee<'a> {
    pub link: Link<'a>,
    /// Its missed lines, including those of the functions below it.
    pub lines: Number,
    pub is_guess: bool,
    pub has_children: bool,
    /// How many nested lists end after this item.
    pub closes: usize,
}

/// A list of the top ways in, with totals that include those not shown.
pub struct WayRanking<'a> {
    pub list: WayList<'a>,
    /// The number of ways in, shown or not.
    pub count: usize,
    pub lines: Number,
    pub shown_lines: Number,
}

/// How to get to a function or to some lines.
#[derive(Template)]
#[template(path = "partials/route.html")]
pub struct Route<'a> {
    pub start: Start<'a>,
    /// How many calls are left out before `path`.
    pub skipped: usize,
    /// The calls that lead to the function, ending with it; empty if the function is the start.
    pub path: Vec<Link<'a>>,
    /// Each caller, with whether the line of its call ran.
    pub callers: Vec<(Link<'a>, bool)>,
    pub more_callers: usize,
}

impl HtmlSafe for Route<'_> {}

/// The ways to the changed lines that never ran.
#[derive(Template)]
#[template(path = "partials/patch-ways.html")]
pub struct PatchWays<'a> {
    /// For each way in: a link to its first line, its number of lines, and its route.
    pub rows: Vec<(Link<'a>, usize, Route<'a>)>,
    pub more: usize,
}

impl HtmlSafe for PatchWays<'_> {}
