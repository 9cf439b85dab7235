//! Finds the decisions of each statement in a body, with what they govern.

use std::ops::Range;

use super::expressions::{Found, Parser};
use super::{Case, LastReturn, Role, Text};
use crate::source::structure::lines::surely_makes_code;
use crate::source::structure::statements::{self, Kind, Statement};

/// An outermost decision in its statement.
pub struct Placed {
    pub found: Found,
    /// The tokens on whose lines a compiler may put its branches.
    pub tokens: Range<usize>,
    /// gcc lays decisions out in this order. It is `None` if the statement has others, which may come first or not.
    pub rank: Option<(usize, std::cmp::Reverse<usize>)>,
}

pub struct Outline<'t> {
    text: &'t Text<'t>,
    all: Vec<Statement>,
    /// For each statement, the last of those that it governs or holds, with its `else` or the `while` of its `do`.
    ends: Vec<usize>,
    /// For the `while` of a `do`, the statement that has the `do`.
    starts: Vec<Option<usize>>,
    /// For a `switch`, its labels.
    labels: Vec<Vec<usize>>,
}

impl<'t> Outline<'t> {
    pub fn new(text: &'t Text<'t>) -> Self {
        let all = statements::cut(text.tokens, 0..text.tokens.len());
        let (ends, starts) = ((0..all.len()).collect(), vec![None; all.len()]);
        let mut outline = Self { text, ends, starts, labels: vec![Vec::new(); all.len()], all };
        let mut closings = Vec::new();
        for at in (0..outline.all.len()).rev() {
            let end_of = |at: usize| outline.ends.get(at).copied().unwrap_or(outline.all.len() - 1);
            let mut end = match outline.all[at].kind {
                Kind::Opening => closings.pop().unwrap_or(at),
                Kind::Control => end_of(at + 1),
                Kind::Simple if outline.lead(at) == "do" && outline.all[at].tokens.len() == 1 => end_of(at + 1),
                _ => at,
            };
            match (outline.lead(at), outline.lead(end + 1)) {
                ("if", "else") | ("try" | "catch", "catch") => end = end_of(end + 1),
                ("do", "while") => (outline.starts[end + 1], end) = (Some(at), end_of(end + 1)),
                _ => {}
            }
            outline.ends[at] = end;
            match (outline.all[at].kind, outline.all[at].governor) {
                (Kind::Closing, _) => closings.push(at),
                (Kind::Label, Some(switch)) => outline.labels[switch].push(at),
                _ => {}
            }
        }
        outline
    }

    fn lead(&self, at: usize) -> &str {
        self.all.get(at).map_or("", |statement| self.text.tokens.text(statement.tokens.start))
    }

    fn last_line(&self, at: usize) -> u32 {
        *self.all[self.ends[at]].lines.end()
    }

    pub fn expressions(&self) -> Vec<Placed> {
        let mut placed = Vec::new();
        for (at, statement) in self.all.iter().enumerate() {
            let (mut parser, tokens) = (Parser::new(self.text), statement.tokens.clone());
            let may_decide = |at: usize| self.text.tokens.is_sign(at, b'?') || self.text.is_logical(at);
            match statement.kind {
                Kind::Control => self.control(at, &mut parser),
                Kind::Simple | Kind::Opening if tokens.clone().any(may_decide) => {
                    parser.value(tokens.start..tokens.end - usize::from(statement.kind == Kind::Opening));
                }
                _ => {}
            }
            // The test of a loop comes after its body.
            let is_loop = statement.kind == Kind::Control && matches!(self.lead(at), "for" | "while");
            let rank = (if is_loop { self.ends[at] } else { at }, std::cmp::Reverse(at));
            let is_alone = parser.found.len() == 1;
            placed.extend(parser.found.into_iter().map(|found| Placed {
                tokens: if is_alone { tokens.clone() } else { found.tokens.clone() },
                rank: is_alone.then_some(rank),
                found,
            }));
        }
        placed
    }

    fn control(&self, at: usize, parser: &mut Parser<'_>) {
        let (text, whole) = (self.text, self.all[at].tokens.clone());
        // `if constexpr` has no branch.
        if !text.tokens.is_sign(whole.start + 1, b'(') || text.closes[whole.start + 1] + 1 != whole.end {
            return;
        }
        let mut parts = text.split(whole.start + 2..whole.end - 1, &[";"]);
        let is_counting = self.lead(at) == "for" && parts.len() == 3;
        let condition = parts.remove(if is_counting { 1 } else { parts.len() - 1 });
        parts.into_iter().for_each(|part| parser.value(part));
        let is_constant =
            condition.len() == 1 && matches!(text.tokens.text(condition.start), "0" | "1" | "true" | "false");
        if condition.is_empty() || is_constant {
            return;
        }
        let role = match self.lead(at) {
            "if" => self.role_of_if(at),
            "switch" => Role::Switch { cases: self.cases(at) },
            _ => Role::Loop { lines: *self.all[self.starts[at].unwrap_or(at)].lines.start()..=self.last_line(at) },
        };
        if self.lead(at) == "for" && !is_counting {
            if let Some(colon) = text.items(condition.clone()).find(|&at| text.tokens.is_sign(at, b':')) {
                parser.opaque_decision(colon..colon + 1, colon + 1..condition.end, role);
            }
        } else if let Some(name) = self.declared_name(condition.clone()) {
            parser.opaque_decision(name..name + 1, name + 2..condition.end, role);
        } else if matches!(role, Role::Switch { .. }) {
            parser.opaque_decision(condition.clone(), condition, role);
        } else {
            parser.decision(condition.clone(), condition, role);
        }
    }

    /// The `p` of `if (T *p = f())`.
    fn declared_name(&self, condition: Range<usize>) -> Option<usize> {
        let tokens = self.text.tokens;
        let name = self.text.items(condition.clone()).find(|&at| self.text.is_assignment(at))?.checked_sub(1)?;
        let follows_type = tokens.is_word(name - 1) || matches!(tokens.text_before(name), "*" | "&" | "&&" | ">");
        (name > condition.start && tokens.is_word(name) && follows_type && !tokens.is_sign(condition.start, b'*'))
            .then_some(name)
    }

    fn role_of_if(&self, at: usize) -> Role {
        let (head, last) = (&self.all[at].lines, self.last_line((at + 1).min(self.all.len() - 1)));
        let first = (at + 1..self.all.len()).take(2).find(|&at| self.lead(at) != "{").map(|at| &self.all[at]);
        let makes_code = first.is_some_and(|first| {
            !self.text.structure.has_directive_in(*head.start()..=*first.lines.end())
                && first.kind == Kind::Simple
                && surely_makes_code(self.text.tokens, first)
        });
        let allocates = self.all.get(at + 1).filter(|governed| governed.kind == Kind::Simple).is_some_and(|governed| {
            let (text, mut own) = (self.text, governed.tokens.clone());
            text.tokens.slice(own.clone()).texts().any(|word| matches!(word, "new" | "delete"))
                && !own.any(|at| text.is_macro_call(at) || text.is_logical(at) || text.tokens.is_sign(at, b'?'))
        });
        let inner_lines = head.end() + 1..=last.saturating_sub(1);
        Role::If { lines: *head.start()..=last, inner_lines, makes_code, allocates }
    }

    fn cases(&self, switch: usize) -> Vec<Case> {
        let structure = self.text.structure;
        let labels: Vec<usize> = self.labels[switch].iter().rev().copied().collect();
        let runs: Vec<&[usize]> = labels.chunk_by(|a, b| a + 1 == *b).collect();
        let next_starts = runs.iter().skip(1).map(|run| run[0]).chain([self.ends[switch] + 1]);
        let case = |(run, next): (&&[usize], usize)| {
            let (first, last) = (&self.all[run[0]], &self.all[run[run.len() - 1]]);
            let mut span = self.text.span(first.tokens.start..last.tokens.end);
            span.end.column -= 1;
            Case {
                span,
                lines: *first.lines.start()..=*self.all[next - 1].lines.end(),
                is_default: run.iter().any(|&label| self.lead(label) == "default"),
                is_optional: structure.arm_at(span.start.line) != structure.arm_at(*self.all[switch].lines.start()),
            }
        };
        runs.iter().zip(next_starts).map(case).collect()
    }

    pub fn last_return(&self) -> Option<LastReturn> {
        let at = self.all.len().checked_sub(2)?;
        let (statement, tokens) = (&self.all[at], self.text.tokens.slice(self.all[at].tokens.clone()));
        let is_plain = self.lead(at) == "return"
            && tokens.len() > 2
            && !tokens.texts().any(|text| matches!(text, "(" | "{" | "?" | "&&" | "||"))
            && !self.text.structure.has_directive_in(*self.all[0].lines.start()..=self.last_line(0));
        let outermost = std::iter::successors(Some(1), |&at| Some(self.ends.get(at)? + 1));
        let before: Vec<usize> = outermost.take_while(|&start| start <= at).collect();
        let is_reachable = match before[..] {
            [.., last] if last != at => return None,
            [.., previous, _] => {
                self.lead(previous) == "if"
                    && self.text.tokens.is_sign(self.all[previous].tokens.start + 1, b'(')
                    && self.ends[previous] == self.ends[previous + 1]
            }
            _ => true,
        };
        is_plain.then(|| LastReturn { line: *statement.lines.start(), is_reachable })
    }
}
