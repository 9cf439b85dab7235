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
    /// With those below it.
    pub lines: Number,
    pub is_guess: bool,
    pub has_children: bool,
    /// How many lists end after it.
    pub closes: usize,
}

/// A list with what it leaves out.
pub struct WayRanking<'a> {
    pub list: WayList<'a>,
    /// Of all the ways, shown or not.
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
    /// It ends with the function itself, and is empty if that is the start.
    pub path: Vec<Link<'a>>,
    /// Each with whether its line ran.
    pub callers: Vec<(Link<'a>, bool)>,
    pub more_callers: usize,
}

impl HtmlSafe for Route<'_> {}

/// The ways to the changed lines that never ran.
#[derive(Template)]
#[template(path = "partials/patch-ways.html")]
pub struct PatchWays<'a> {
    /// Each with its first line, and how many it has.
    pub rows: Vec<(Link<'a>, usize, Route<'a>)>,
    pub more: usize,
}

impl HtmlSafe for PatchWays<'_> {}
