//! A file's lines, with their counts and branches.

use askama::Template;

use super::figure::Number;
use super::table::{Rows, State};
use crate::model::{Ratio, TestVector};
use crate::site::colour::Code;
use crate::site::escape::Text;
use crate::site::url::Anchor;

#[derive(Default)]
pub struct Listing {
    pub blocks: Vec<Block>,
    /// The number of lines in all the blocks.
    pub length: usize,
    /// The runs of missed and of partly covered lines, each as its index in the listing and its length.
    pub missed: Vec<(usize, usize)>,
    pub partial: Vec<(usize, usize)>,
    pub legend: Legend,
}

/// Browsers lay out only the blocks that are in view. `assets/css/source.css` has their height.
pub struct Block {
    /// The number of its first line.
    pub start: u32,
    pub lines: Rows,
}

/// Which of the rarer marks a listing has.
#[derive(Default)]
pub struct Legend {
    pub changed: bool,
    pub lost: bool,
    pub gained: bool,
    pub left_out: bool,
    pub unused: bool,
    pub not_built: bool,
    /// Marks on a part of a line.
    pub uncovered_code: bool,
    pub one_way: bool,
    /// What stands beside a count.
    pub fractions: bool,
    pub instantiations: bool,
    pub left_out_branches: bool,
    pub origins: bool,
}

/// The parameter is there for the same reason as that of [`Row`](super::table::Row).
#[derive(Template)]
#[template(path = "partials/line.html")]
pub struct SourceLine<'r, 'a, const INLINED: bool = true> {
    pub number: u32,
    pub code: Code<'a>,
    /// `None` for a line that no record is about and no page links to, as four in five are.
    pub facts: Option<&'r Facts<'a>>,
    /// With `--blame`: its author, date and commit, and whether the line above has others.
    pub origin: Option<(&'a str, bool)>,
}

#[derive(Default)]
pub struct Facts<'a> {
    pub state: Option<State>,
    /// Whether a gap starts here, although the line above has the same state.
    pub starts_gap: bool,
    /// `None` unless the line ran.
    pub count: Option<Count>,
    pub tests: Option<Anchor>,
    pub shift: Option<Shift>,
    /// For a lost line: the tests that used to run it.
    pub earlier_tests: Option<&'a str>,
    /// For a line that the source does not have: the function that starts there, if any.
    pub function_name: Option<Text<'a>>,
    /// Whether it is an estimated line of an unused function.
    pub is_unused: bool,
    /// Why the line does not count.
    pub left_out: Option<&'static str>,
    pub outcomes: Option<Outcomes<'a>>,
}

pub struct Count {
    pub exact: Number,
    /// Rounded down, where the margin has no room for all the digits.
    pub short: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shift {
    Changed,
    Lost,
    Gained,
}

/// What there is to say about a line besides its count.
#[derive(Default)]
pub struct Outcomes<'a> {
    /// How many of the line's branches were taken or, if it has none, how many of its conditions were covered.
    pub summary: Ratio,
    /// Empty if no branch was reached, since all would say the same.
    pub branches: Vec<Outcome<'a>>,
    pub decisions: Vec<Decision<'a>>,
    pub instances: Vec<Instance>,
    /// For instantiations without line counts of their own: how many there are, and which never ran.
    pub partly_run: Option<(usize, Vec<Phrase<'a>>)>,
    /// How many branches do not count, and why.
    pub left_out: Vec<(usize, &'static str)>,
}

impl Outcomes<'_> {
    pub fn has_detail(&self) -> bool {
        !(self.branches.is_empty()
            && self.decisions.is_empty()
            && self.instances.is_empty()
            && self.partly_run.is_none()
            && self.left_out.is_empty())
    }

    pub fn instantiations(&self) -> usize {
        self.partly_run.as_ref().map_or(self.instances.len(), |(count, _)| *count)
    }
}

/// A part of a sentence.
pub struct Phrase<'a> {
    pub text: Text<'a>,
    pub is_code: bool,
}

pub struct Outcome<'a> {
    /// Empty if the branch is known only by its number.
    pub label: Vec<Phrase<'a>>,
    /// Whether the label is a complete sentence, as it is for a missed condition.
    pub is_whole: bool,
    /// Which side of its condition it is, where there is no source to quote.
    pub sense: Option<bool>,
    pub is_exception: bool,
    pub falls_through: bool,
    /// `None` if the jump was never reached.
    pub taken: Option<Number>,
}

pub struct Instance {
    /// Empty for the row that sums all the other functions on the line.
    pub name: Text<'static>,
    pub count: Number,
    /// The count of each of the line's branches; `None` for a branch that this instantiation lacks.
    pub taken: Vec<Option<Number>>,
}

pub struct Decision<'a> {
    pub conditions: Vec<Condition<'a>>,
    pub vectors: &'a [TestVector],
}

pub struct Condition<'a> {
    /// From 1.
    pub number: u64,
    pub text: Text<'a>,
    /// The condition's value, if the tool measures true and false separately, as gcc does.
    pub sense: Option<bool>,
    pub was_shown: bool,
    pub missing_test: Vec<Phrase<'a>>,
}

/// The tests that reach some lines or functions of a page.
pub struct TestSet<'a> {
    /// Their numbers on the Tests page, as `3,5-9`.
    pub numbers: String,
    /// Empty where the names of all the page's sets would be too long.
    pub names: Vec<Text<'a>>,
}
