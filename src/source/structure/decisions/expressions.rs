//! Finds the decisions in an expression. Only the operators that bind more loosely than `|` matter here.

use std::ops::Range;

use super::{Condition, Decision, Expression, Operand, Role, Text};
use crate::model::Next;

/// Nobody nests more deeply by hand. The limit keeps the stack small and the time linear.
const DEEPEST: usize = 48;

/// An outermost decision.
pub struct Found {
    pub expression: Expression,
    /// Its tokens, including both results of a `?:`.
    pub tokens: Range<usize>,
    pub is_clear: bool,
    /// Whether a compiler may have needed no branch for one of its conditions.
    pub may_fold: bool,
}

/// The conditions that end an operand as false, and those that end it as true, each with the value that does so.
type Exits = [Vec<(usize, bool)>; 2];

pub struct Parser<'t> {
    text: &'t Text<'t>,
    pub found: Vec<Found>,
    /// How many decisions are open, how many brackets, and how many of those are a macro's.
    open: usize,
    depth: usize,
    in_macros: usize,
}

impl<'t> Parser<'t> {
    pub fn new(text: &'t Text<'t>) -> Self {
        Self { text, found: Vec::new(), open: 0, depth: 0, in_macros: 0 }
    }

    /// Reads an expression, a declaration, or a list of either.
    pub fn value(&mut self, range: Range<usize>) {
        self.deeper(|this| {
            let parts = this.text.split(range, &[",", ";"]);
            this.unordered(parts, Self::assignment);
        });
    }

    /// Reads `condition` as one decision. `whole` is the text that goes with it.
    pub fn decision(&mut self, condition: Range<usize>, whole: Range<usize>, role: Role) {
        if !condition.is_empty() {
            self.within_decision(condition, whole, role, |_, _| {});
        }
    }

    /// Adds a decision with the single condition `named`, whose value is computed by the tokens in `value`.
    pub fn opaque_decision(&mut self, named: Range<usize>, value: Range<usize>, role: Role) {
        let decision = self.open_decision(named.clone(), named.start.min(value.start)..named.end.max(value.end), role);
        self.value(value);
        let exits = self.add_condition(decision, named);
        self.close_decision(decision, exits);
    }

    fn assignment(&mut self, mut range: Range<usize>) {
        let tokens = self.text.tokens;
        while !range.is_empty() && matches!(tokens.text(range.start), "return" | "co_return" | "co_yield" | "throw") {
            range.start += 1;
        }
        match self.text.items(range.clone()).find(|&at| tokens.is_sign(at, b'?') || self.text.is_assignment(at)) {
            Some(at) if tokens.is_sign(at, b'?') => self.choice(range, at),
            Some(at) => self.deeper(|this| {
                let sides =
                    [(range.start..at, Self::brackets as fn(&mut Self, _)), (at + 1..range.end, Self::assignment)];
                this.unordered(sides, |this, (side, read)| read(this, side));
            }),
            None if self.text.items(range.clone()).any(|at| self.text.is_logical(at)) => {
                self.decision(range.clone(), range, Role::Value);
            }
            None => self.brackets(range),
        }
    }

    fn choice(&mut self, range: Range<usize>, mark: usize) {
        let (text, mut open) = (self.text, 0);
        let colon = self.text.items(mark..range.end).find(|&at| {
            open += i32::from(text.tokens.is_sign(at, b'?')) - i32::from(text.tokens.is_sign(at, b':'));
            open == 0
        });
        let Some(colon) = colon.filter(|_| range.start < mark) else { return self.doubt() };
        let (condition, results) = (range.start..mark, [colon + 1..range.end, mark + 1..colon]);
        let first = condition.clone().find(|&at| !text.tokens.is_sign(at, b'(')).unwrap_or(mark);
        let is_negated = matches!(text.tokens.text(first), "!" | "not")
            || condition
                .clone()
                .any(|at| text.is_macro_call(at) || matches!(text.tokens.text(at), "true" | "false" | "^"));
        let role = Role::Choice { operands: results.clone().map(|result| text.operand_kind(result)), is_negated };
        self.within_decision(condition, range, role, |this, decision| {
            let is_bit = |result: &Range<usize>| {
                result.len() == 1 && matches!(text.tokens.text(result.start), "0" | "1" | "true" | "false")
            };
            if results[1].is_empty() || results.iter().all(is_bit) {
                this.doubt();
            }
            // gcc may swap the two results, so they have no order.
            this.unordered([0, 1], |this, side| {
                let before = this.conditions();
                this.value(results[side].clone());
                let has_decision = this.conditions() > before;
                let role = this.found.last_mut().map(|found| &mut found.expression.decisions[decision].role);
                if let Some(Role::Choice { operands, .. }) = role.filter(|_| has_decision) {
                    operands[side] = Operand::Decision;
                }
            });
        });
    }

    fn brackets(&mut self, range: Range<usize>) {
        let text = self.text;
        let is_evaluated = |&at: &usize| {
            !matches!(text.tokens.text_before(at), "sizeof" | "decltype" | "noexcept" | "alignof" | "static_assert")
        };
        let openings: Vec<usize> =
            self.text.items(range).filter(|&at| text.closes[at] > at).filter(is_evaluated).collect();
        self.unordered(openings, |this, at| {
            let is_macro = usize::from(text.is_macro_call(at.wrapping_sub(1)));
            this.in_macros += is_macro;
            this.value(at + 1..text.closes[at]);
            this.in_macros -= is_macro;
        });
    }

    fn within_decision(
        &mut self,
        condition: Range<usize>,
        whole: Range<usize>,
        role: Role,
        rest: impl FnOnce(&mut Self, usize),
    ) {
        let decision = self.open_decision(condition.clone(), whole, role);
        let exits = self.operand(decision, condition);
        rest(self, decision);
        self.close_decision(decision, exits);
    }

    fn open_decision(&mut self, condition: Range<usize>, tokens: Range<usize>, role: Role) -> usize {
        if self.open == 0 {
            self.found.push(Found { expression: Expression::default(), tokens, is_clear: true, may_fold: false });
        }
        self.open += 1;
        // A macro may repeat its arguments, or join them with conditions of its own.
        if self.in_macros > 0 {
            self.doubt();
        }
        let decision = Decision { span: self.text.span(condition), role, conditions: Vec::new() };
        let decisions = &mut self.present().expression.decisions;
        decisions.push(decision);
        decisions.len() - 1
    }

    fn close_decision(&mut self, decision: usize, [on_false, on_true]: Exits) {
        self.lead(decision, on_false, Next::Result(false));
        self.lead(decision, on_true, Next::Result(true));
        self.open -= 1;
    }

    fn operand(&mut self, decision: usize, range: Range<usize>) -> Exits {
        let (tokens, mut inner, mut is_negated) = (self.text.tokens, range.clone(), false);
        // A negation only matters in front of the brackets around `&&` or `||`.
        loop {
            let nots = inner.clone().take_while(|&at| matches!(tokens.text(at), "!" | "not")).count();
            let open = inner.start + nots;
            if !(open + 1 < inner.end && tokens.is_sign(open, b'(') && self.text.closes[open] + 1 == inner.end) {
                break;
            }
            (inner, is_negated) = (open + 1..inner.end - 1, is_negated ^ (nots % 2 == 1));
        }
        // gcc branches on each result of a `?:` that is itself a condition, and clang on the whole.
        let has_choice = self.text.items(inner.clone()).any(|at| tokens.is_sign(at, b'?'));
        if has_choice || self.depth > DEEPEST {
            self.doubt();
        }
        let is_whole = has_choice
            || self.depth > DEEPEST
            || self.text.items(inner.clone()).any(|at| tokens.is_sign(at, b',') || self.text.is_assignment(at));
        for (operators, settles) in [(["||", "or"], true), (["&&", "and"], false)].into_iter().filter(|_| !is_whole) {
            let operands = self.text.split(inner.clone(), &operators);
            if operands.len() > 1 && !operands.iter().any(Range::is_empty) {
                let mut exits = Exits::default();
                for operand in operands {
                    let next = Next::Condition(self.present().expression.decisions[decision].conditions.len());
                    self.lead(decision, std::mem::take(&mut exits[usize::from(!settles)]), next);
                    self.depth += 1;
                    let own = self.operand(decision, operand);
                    self.depth -= 1;
                    exits.iter_mut().zip(own).for_each(|(all, own)| all.extend(own));
                }
                exits.rotate_left(usize::from(is_negated));
                return exits;
            }
        }
        if is_whole {
            self.value(inner)
        } else {
            self.brackets(inner)
        }
        self.present().may_fold |= self.text.may_be_constant(range.clone());
        self.add_condition(decision, range)
    }

    fn add_condition(&mut self, decision: usize, range: Range<usize>) -> Exits {
        let condition = Condition { span: self.text.span(range), next: [false, true].map(Next::Result) };
        let Expression { decisions, order } = &mut self.present().expression;
        let at = decisions[decision].conditions.len();
        decisions[decision].conditions.push(condition);
        order.push((decision, at));
        [vec![(at, false)], vec![(at, true)]]
    }

    fn lead(&mut self, decision: usize, exits: Vec<(usize, bool)>, next: Next) {
        let conditions = &mut self.present().expression.decisions[decision].conditions;
        exits.into_iter().for_each(|(at, value)| conditions[at].next[usize::from(value)] = next);
    }

    /// Reads parts that a compiler may evaluate in any order. Within a decision, only one of them may have conditions.
    fn unordered<T>(&mut self, parts: impl IntoIterator<Item = T>, mut read: impl FnMut(&mut Self, T)) {
        let mut with_conditions = 0;
        for part in parts {
            let before = self.conditions();
            read(self, part);
            with_conditions += usize::from(self.conditions() != before);
        }
        if with_conditions > 1 {
            self.doubt();
        }
    }

    fn deeper(&mut self, read: impl FnOnce(&mut Self)) {
        self.depth += 1;
        if self.depth > DEEPEST {
            self.doubt()
        } else {
            read(self)
        }
        self.depth -= 1;
    }

    /// How many conditions the open decision has so far, with those nested in it.
    fn conditions(&self) -> usize {
        self.found.last().filter(|_| self.open > 0).map_or(0, |found| found.expression.order.len())
    }

    fn present(&mut self) -> &mut Found {
        let last = self.found.len() - 1;
        &mut self.found[last]
    }

    fn doubt(&mut self) {
        if self.open > 0 {
            self.present().is_clear = false;
        }
    }
}
