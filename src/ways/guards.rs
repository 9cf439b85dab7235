//! Finds the condition that kept a statement from running, in a function that ran.
//!
//! The counts of lines tell the statement and the value that it needs. Where branches have their places, they narrow
//! that to one operand.

use std::ops::Range;

use super::nesting::{Nest, nest};
use super::record::Need;
use crate::model::{Branch, FileCoverage, Point};
use crate::source::structure::{Kind, Statement, Tokens};
use crate::support::text::shorten;

const QUOTE_BYTES: usize = 120;
/// Generated code can have thousands of branches on a line, or of tokens in a statement. Only this many are looked at.
const MOST: usize = 256;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Ran,
    Missed,
    /// It has no count of its own.
    Unknown,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Guard {
    pub line: u32,
    pub need: Need,
}

pub struct Guards<'a> {
    tokens: Tokens<'a>,
    data: &'a FileCoverage,
    pub statements: Vec<Statement>,
    nests: Vec<Nest>,
    states: Vec<State>,
    /// How many of the statements before each one ran.
    ran_before: Vec<u32>,
}

impl<'a> Guards<'a> {
    pub fn new(tokens: Tokens<'a>, statements: Vec<Statement>, data: &'a FileCoverage) -> Self {
        let nests = nest(tokens, &statements);
        let mut guards = Self { tokens, data, statements, nests, states: Vec::new(), ran_before: vec![0] };
        for at in 0..guards.statements.len() {
            let state = guards.state(at);
            guards.states.push(state);
            guards.ran_before.push(guards.ran_before[at] + u32::from(state == State::Ran));
        }
        guards
    }

    /// Each run of statements that never ran, with what guards it.
    pub fn missed(&self) -> Vec<(Range<usize>, Option<Guard>)> {
        let (mut found, mut at) = (Vec::new(), 0);
        while at < self.statements.len() {
            if self.states[at] != State::Missed {
                at += 1;
                continue;
            }
            let (guard, top) = self.guard(at);
            let block = self.nests[top].parent;
            let is_whole = matches!(self.lead(top), "else" | "catch");
            let limit = if is_whole { Some(top) } else { block }.map_or(self.statements.len(), |at| self.nests[at].end);
            let starts_another =
                |at: usize| self.is_label(at) && !self.is_label(at - 1) && self.nests[at].parent == block;
            let end = (at + 1..limit).find(|&at| self.states[at] == State::Ran || starts_another(at));
            let end = end.unwrap_or(limit).max(at + 1);
            found.push((at..end, guard));
            at = end;
        }
        found
    }

    /// For a call on a line that ran: what on that line may have kept it from being made.
    pub fn guard_of_call(&self, token: usize) -> Option<Guard> {
        let at = self.statements.partition_point(|statement| statement.tokens.end <= token);
        let start = self.statements.get(at)?.tokens.start.max(token.saturating_sub(MOST));
        if self.tokens.slice(start..token).texts().any(|text| matches!(text, "?" | "&&" | "||")) {
            let unknown = Guard { line: self.tokens.all[token].line, need: Need::Unknown };
            return Some(self.operand(start..token, None).unwrap_or(unknown));
        }
        let is_decided = |guard: &Guard| matches!(guard.need, Need::Value(..) | Need::Label(_) | Need::Body(_));
        (self.states[at] == State::Unknown).then(|| self.guard(at).0)?.filter(is_decided)
    }

    pub fn has_untaken_branch(&self, line: u32) -> bool {
        self.branches(line, line).any(|branch| !branch.taken.ran() && !branch.exception)
    }

    fn lead(&self, at: usize) -> &'a str {
        self.tokens.text(self.statements[at].tokens.start)
    }

    fn is_label(&self, at: usize) -> bool {
        let start = self.statements[at].tokens.start;
        self.statements[at].kind == Kind::Label || self.tokens.is_word(start) && self.tokens.is_sign(start + 1, b':')
    }

    fn branches(&self, first: u32, last: u32) -> impl Iterator<Item = &'a Branch> + Clone {
        let from = self.data.branches.partition_point(|branch| branch.line < first);
        self.data.branches[from..].iter().take(MOST).take_while(move |branch| branch.line <= last)
    }

    fn state(&self, at: usize) -> State {
        let Statement { kind, lines, tokens, .. } = &self.statements[at];
        let (counts, is_else) = (self.data.lines_in(lines), self.lead(at) == "else");
        let shares_line = at > 0 && self.statements[at - 1].lines.end() == lines.start();
        if counts.is_empty() || (tokens.len() == 1 && !is_else || self.lead(at) == "{" && tokens.len() == 2) {
            State::Unknown
        } else if !counts.iter().any(|line| line.count.ran()) {
            State::Missed
        } else if *kind == Kind::Control && !is_else {
            // In `} else if (b)`, the count may be that of the brace.
            let mut branches = self.branches(*lines.start(), *lines.end()).peekable();
            let is_unreached = shares_line && branches.peek().is_some() && !branches.any(|branch| branch.taken.ran());
            if is_unreached { State::Missed } else { State::Ran }
        } else if is_else || shares_line && !counts.iter().any(|line| line.number > *lines.start() && line.count.ran())
        {
            State::Unknown
        } else {
            State::Ran
        }
    }

    fn holds_code_that_ran(&self, at: usize) -> bool {
        self.ran_before[self.nests[at].end] > self.ran_before[at]
    }

    /// What kept the statement from running, and the outermost statement that starts with it.
    fn guard(&self, mut at: usize) -> (Option<Guard>, usize) {
        for _ in 0..MOST {
            let earlier = std::iter::successors(self.nests[at].previous, |&at| self.nests[at].previous);
            let previous = earlier.take(MOST).find(|&at| self.is_label(at) || self.holds_code_that_ran(at));
            let guard = match (previous, self.nests[at].parent) {
                _ if self.is_label(at) => self.label(at),
                _ if self.lead(at) == "catch" => self.quoted(at, Need::Body),
                _ if self.lead(at) == "else" => self.nests[at].previous.and_then(|head| self.value(head, false)),
                (Some(label), _) if self.is_label(label) && self.states[label] != State::Ran => self.label(label),
                (Some(previous), _) => self.after(previous),
                (None, Some(parent))
                    if self.states[parent] != State::Ran || matches!(self.lead(parent), "{" | "do" | "try") =>
                {
                    at = parent;
                    continue;
                }
                (None, Some(0) | None) => None,
                (None, Some(parent)) => self.value(parent, true).or_else(|| self.quoted(parent, Need::Body)),
            };
            return (guard, at);
        }
        (None, at)
    }

    /// What kept control from getting past a statement that ran.
    fn after(&self, mut at: usize) -> Option<Guard> {
        // In a chain of `else if`, the last condition that was reached decides.
        while self.lead(at) == "else" && self.statements.get(at + 1).is_some_and(|_| self.lead(at + 1) == "if") {
            let next = self.nests[at + 1].end;
            let goes_on = next < self.nests[at].end && self.holds_code_that_ran(next);
            at = if goes_on { next } else { at + 1 };
        }
        if self.lead(at) == "else" {
            let head = self.nests[at].previous?;
            let was_true = self.ran_before[at] > self.ran_before[head + 1];
            let is_measured = self.states[head + 1..at].contains(&State::Missed);
            return if !was_true && is_measured { self.value(head, true) } else { None };
        }
        self.value(at, false).or_else(|| self.quoted(at, Need::Past))
    }

    fn label(&self, at: usize) -> Option<Guard> {
        let Range { start, end } = self.statements[at].tokens;
        let end = if self.statements[at].kind == Kind::Label { end - 1 } else { start + 1 };
        Some(Guard { line: self.tokens.all[start].line, need: Need::Label(self.quote(start..end)?) })
    }

    fn quoted(&self, at: usize, need: fn(Box<str>) -> Need) -> Option<Guard> {
        let Range { start, end } = self.statements[at].tokens;
        let end = end - usize::from(matches!(self.tokens.text(end - 1), "{" | ";"));
        Some(Guard { line: self.tokens.all[start].line, need: need(self.quote(start..end)?) })
    }

    /// `None` unless the statement is an `if` or a loop with a condition.
    fn value(&self, at: usize, value: bool) -> Option<Guard> {
        let Range { start, end } = self.statements[at].tokens;
        if self.statements[at].kind != Kind::Control || !self.tokens.is_sign(start + 1, b'(') {
            return None;
        }
        let inside = self.tokens.slice(start + 2..end - 1);
        let mut stops = (0..inside.len()).filter(|&at| inside.is_sign(at, b';')).map(|at| start + 2 + at);
        let condition = match (self.lead(at), stops.next(), stops.next()) {
            ("if" | "while", None, _) => start + 2..end - 1,
            ("if", Some(stop), None) if !inside.texts().any(|text| text == "{") => stop + 1..end - 1,
            ("for", Some(first), Some(second)) => first + 1..second,
            _ => return None,
        };
        let quote = self.quote(condition.clone()).filter(|quote| !matches!(&**quote, "true" | "1"))?;
        let words = self.tokens.slice(condition.clone());
        // An operand only needs the same value as the whole condition if there is no `?:` or `!(…)`.
        let is_plain =
            !(0..words.len()).any(|at| words.text(at) == "?" || words.text(at) == "!" && words.text(at + 1) == "(");
        let has_operands = words.texts().any(|text| matches!(text, "&&" | "||"));
        let operand = (is_plain && has_operands).then(|| self.operand(condition.clone(), Some(value))).flatten();
        operand.or(Some(Guard { line: self.tokens.all[condition.start].line, need: Need::Value(quote, value) }))
    }

    /// The last operand in `within` that was reached but never had `value`. With `None`, either missed value counts.
    fn operand(&self, within: Range<usize>, value: Option<bool>) -> Option<Guard> {
        let tokens = self.tokens.slice(within.start..within.end.min(within.start + MOST));
        let branches = self.branches(tokens.all.first()?.line, tokens.all.last()?.line);
        let was_reached = |place| {
            branches.clone().any(|other| other.taken.ran() && other.side().is_some_and(|side| side.place == place))
        };
        let untaken = branches.clone().filter(|branch| !branch.taken.ran()).filter_map(Branch::side);
        let fitting =
            untaken.filter(|side| !side.place.is_in_macro() && value != Some(side.is_false) && was_reached(side.place));
        let placed = fitting.filter_map(|side| {
            let mut own = (0..tokens.len()).filter(|&at| side.place.span.holds(self.point(within.start + at)));
            let first = own.next()?;
            Some((within.start + first..within.start + own.next_back().unwrap_or(first) + 1, !side.is_false))
        });
        let (own, value) = placed.max_by_key(|(own, _)| own.start)?;
        let is_operand = matches!(self.tokens.text(own.end), "&&" | "||" | "?" | ")" | ";");
        Some(Guard {
            line: self.tokens.all[own.start].line,
            need: Need::Value(self.quote(own).filter(|_| is_operand)?, value),
        })
    }

    /// A token's line and column. Far into a very long line the column is 0, which matches no condition.
    fn point(&self, token: usize) -> Point {
        let token = &self.tokens.all[token];
        let before =
            &self.tokens.source.as_bytes()[(token.start as usize).saturating_sub(4 * MOST)..token.start as usize];
        let column = memchr::memrchr(b'\n', before)
            .map_or(if token.line == 1 { token.start + 1 } else { 0 }, |end| (before.len() - end) as u32);
        Point { line: token.line, column }
    }

    /// The tokens joined into one line, without comments; `None` if there are none.
    fn quote(&self, range: Range<usize>) -> Option<Box<str>> {
        let (tokens, mut text) = (self.tokens.slice(range), String::new());
        for at in (0..tokens.len()).take(QUOTE_BYTES + 1) {
            text.extend((at > 0 && !tokens.touches_previous(at)).then_some(' '));
            text.push_str(&shorten(tokens.text(at), QUOTE_BYTES));
        }
        (!text.is_empty()).then(|| shorten(&text, QUOTE_BYTES).into())
    }
}
