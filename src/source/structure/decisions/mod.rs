//! The decisions of a source: the conditions of each `if`, loop, `?:`, `&&` and `||`, and the labels of each `switch`.
//!
//! A condition's span is the one that clang gives it, so that the branches of both compilers merge by place.

mod controls;
mod expressions;
mod groups;
#[cfg(test)]
mod tests;
mod text;

use std::ops::{Range, RangeInclusive};

use super::{Structure, bodies};
use crate::model::{Next, Point, Span};
use text::Text;

/// The decisions of one source. It does not borrow the text, so it can be kept for all objects that include a header.
pub struct Decisions {
    /// In the order of their ends.
    bodies: Vec<Body>,
    groups: Vec<Group>,
    /// Each line of each clear group, with the group's place in the list. They are sorted.
    lines: Vec<(u32, usize)>,
}

/// A function, a lambda, or a method of a local class.
pub struct Body {
    /// Where its closing brace is.
    end: Point,
    /// Places in the list of groups.
    pub groups: Range<usize>,
    pub last_return: Option<LastReturn>,
}

/// A `return` at the end of a body, of a value that takes no call and no decision.
#[derive(Clone, Copy)]
pub struct LastReturn {
    pub line: u32,
    /// Whether the statement before it surely leads there.
    pub is_reachable: bool,
}

/// The expressions of one body that share lines. A compiler may put the branches of each on any of them.
pub struct Group {
    /// The lines that it has tokens on, in order.
    pub lines: Vec<u32>,
    /// In the order in which gcc lays them out.
    pub expressions: Vec<Expression>,
    /// False if the text leaves open which branches it has, or in which order.
    pub is_clear: bool,
    /// Whether a branch around a single call can only be the cleanup of a conditional temporary.
    pub may_clean_up: bool,
}

/// A decision with those that are nested in it.
#[derive(Default)]
pub struct Expression {
    /// The outermost is the first.
    pub decisions: Vec<Decision>,
    /// Every condition, as its decision and its place there, in the order of evaluation.
    pub order: Vec<(usize, usize)>,
}

pub struct Decision {
    pub span: Span,
    pub role: Role,
    /// From left to right.
    pub conditions: Vec<Condition>,
}

pub struct Condition {
    pub span: Span,
    /// What follows if it is false, and if it is true.
    pub next: [Next; 2],
}

/// What a decision's result is used for.
pub enum Role {
    If {
        /// From the `if` to the end of the statement that it governs.
        lines: RangeInclusive<u32>,
        /// Those of them that hold nothing but that statement.
        inner_lines: RangeInclusive<u32>,
        makes_code: bool,
        /// Whether that statement has `new` or `delete`, and nothing else that could make a branch.
        allocates: bool,
    },
    Loop {
        lines: RangeInclusive<u32>,
    },
    /// `?:`.
    Choice {
        /// The result if the condition is false, and if it is true.
        operands: [Operand; 2],
        /// Whether its condition is a negation, or may hide one.
        is_negated: bool,
    },
    /// Its one condition is the value that it switches on.
    Switch {
        cases: Vec<Case>,
    },
    Value,
}

/// What one of the two results of `?:` is made of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operand {
    /// A number, a character, a truth value or a null pointer.
    Number,
    Text,
    Name,
    /// It reads through a pointer, so it is no constant.
    Member,
    Call,
    Decision,
    Other,
}

/// The labels that lead to one statement of a `switch`.
pub struct Case {
    /// From the first label up to the colon of the last.
    pub span: Span,
    /// From its first label up to the next case.
    pub lines: RangeInclusive<u32>,
    pub is_default: bool,
    /// Whether an `#if` may leave it out.
    pub is_optional: bool,
}

impl Structure<'_> {
    pub fn decisions(&self) -> Decisions {
        let mut line_starts = vec![0];
        line_starts.extend(memchr::memchr_iter(b'\n', self.source.as_bytes()).map(|end| end as u32 + 1));
        let (mut found, mut groups) = (Vec::new(), Vec::new());
        let is_placed =
            |function: &&super::Function| self.unsure_from().is_none_or(|line| *function.body_lines.end() < line);
        for function in self.functions.iter().filter(is_placed) {
            for own in bodies::bodies(self.tokens().slice(function.body.clone())) {
                let text = Text::new(self, &own, &line_starts);
                let Some(last) = own.len().checked_sub(1) else { continue };
                let outline = controls::Outline::new(&text);
                let first = groups.len();
                groups.extend(groups::of(&text, outline.expressions()));
                let end = text.span(last..last + 1).start;
                found.push(Body { end, groups: first..groups.len(), last_return: outline.last_return() });
            }
        }
        found.sort_by_key(|body| body.end);
        let clear = groups.iter().enumerate().filter(|(_, group)| group.is_clear);
        let mut lines: Vec<_> = clear.flat_map(|(at, group)| group.lines.iter().map(move |&line| (line, at))).collect();
        lines.sort_unstable();
        Decisions { bodies: found, groups, lines }
    }
}

impl Decisions {
    pub fn body_ending_at(&self, end: Point) -> Option<&Body> {
        self.bodies.get(self.bodies.binary_search_by_key(&end, |body| body.end).ok()?)
    }

    pub fn group(&self, at: usize) -> &Group {
        &self.groups[at]
    }

    /// The places of the clear groups that have `line`. There are several where a lambda shares it.
    pub fn groups_on(&self, line: u32) -> impl Iterator<Item = usize> {
        let from_here = &self.lines[self.lines.partition_point(|(own, _)| *own < line)..];
        from_here.iter().take_while(move |(own, _)| *own == line).map(|(_, group)| *group)
    }

    pub fn all(&self) -> impl Iterator<Item = &Decision> {
        self.groups.iter().flat_map(Group::decisions)
    }
}

impl Group {
    pub fn decisions(&self) -> impl Iterator<Item = &Decision> {
        self.expressions.iter().flat_map(|expression| &expression.decisions)
    }
}
