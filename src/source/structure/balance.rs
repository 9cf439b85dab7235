//! Chooses among arms that each open or close the same bracket, so that the brackets of what is left pair up.

use std::borrow::Cow;

use super::directives::Arm;
use crate::source::lexer::code::{Kind, Token};

/// `tokens` without the arms that would upset the count of brackets: of the unbalanced arms of a group, only the
/// first stays, and never an `#if 0`.
pub fn balanced<'s>(tokens: &'s [Token], arms: &[Arm]) -> Cow<'s, [Token]> {
    if arms.iter().all(|arm| arm.previous.is_none() && !arm.is_disabled) {
        return tokens.into();
    }
    let mut surplus = surplus_of_each(tokens, arms);
    let mut has_kept_one = vec![false; arms.len()];
    let mut hidden = Vec::new();
    // In the order of their ends, so that an arm is judged without the arms in it that were hidden.
    let mut order: Vec<usize> = (0..arms.len()).collect();
    order.sort_by_key(|&at| arms[at].lines.end);
    let mut hidden_within = vec![Surplus::default(); arms.len()];
    for at in order {
        let arm = &arms[at];
        let whole = surplus[at];
        surplus[at] = whole.minus(hidden_within[at]);
        let is_hidden = surplus[at] != Surplus::default()
            && (arm.is_disabled || std::mem::replace(&mut has_kept_one[arm.group], true));
        hidden.extend(is_hidden.then(|| arm.tokens.clone()));
        if let Some(parent) = arm.parent {
            hidden_within[parent] = hidden_within[parent].plus(if is_hidden { whole } else { hidden_within[at] });
        }
    }
    if hidden.is_empty() {
        return tokens.into();
    }
    hidden.sort_by_key(|range| range.start);
    let (mut kept, mut from) = (Vec::with_capacity(tokens.len()), 0);
    for range in hidden {
        kept.extend_from_slice(tokens.get(from..range.start).unwrap_or_default());
        from = from.max(range.end);
    }
    kept.extend_from_slice(&tokens[from..]);
    kept.into()
}

/// How many more brackets open than close.
#[derive(Clone, Copy, Default, PartialEq)]
struct Surplus {
    braces: i64,
    parentheses: i64,
}

impl Surplus {
    fn plus(self, other: Self) -> Self {
        Self { braces: self.braces + other.braces, parentheses: self.parentheses + other.parentheses }
    }

    fn minus(self, other: Self) -> Self {
        Self { braces: self.braces - other.braces, parentheses: self.parentheses - other.parentheses }
    }
}

/// The bracket surplus of each arm, in one pass over the tokens however deeply the arms nest.
fn surplus_of_each(tokens: &[Token], arms: &[Arm]) -> Vec<Surplus> {
    let mut places: Vec<usize> = arms.iter().flat_map(|arm| [arm.tokens.start, arm.tokens.end]).collect();
    places.sort_unstable();
    let (mut sum, mut from) = (Surplus::default(), 0);
    let up_to = |&place: &usize| {
        for token in &tokens[std::mem::replace(&mut from, place)..place] {
            let is = |sign| i64::from(token.kind == Kind::Sign(sign));
            sum = sum.plus(Surplus { braces: is(b'{') - is(b'}'), parentheses: is(b'(') - is(b')') });
        }
        sum
    };
    let sums: Vec<Surplus> = places.iter().map(up_to).collect();
    let before = |place: usize| sums[places.partition_point(|&known| known < place)];
    arms.iter().map(|arm| before(arm.tokens.end).minus(before(arm.tokens.start))).collect()
}
