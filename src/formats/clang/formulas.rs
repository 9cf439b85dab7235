//! The formulas that give a region's count. Only some regions have a counter; the rest are sums and differences.

use super::bytes::Cursor;
use crate::model::Count;

/// What a count is taken from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Term {
    Zero,
    Counter(u32),
    /// `Difference` and `Sum` each hold the index of their pair of operands.
    Difference(u32),
    Sum(u32),
}

/// The operands of one function's sums and differences.
#[derive(Default)]
pub struct Formulas {
    operands: Vec<[Term; 2]>,
    /// The indexes of `operands`, each after those that it depends on.
    order: Vec<u32>,
    /// How many counters the terms refer to.
    pub counters: u32,
}

/// The values of one function's counters and formulas in a run.
#[derive(Default)]
pub struct Values {
    counters: Vec<i64>,
    operands: Vec<[i64; 2]>,
}

impl Formulas {
    pub fn decode(cursor: &mut Cursor<'_>) -> Option<Self> {
        let mut formulas = Self { operands: vec![[Term::Zero; 2]; cursor.length()?], ..Self::default() };
        for index in 0..formulas.operands.len() {
            formulas.operands[index] = [formulas.term(cursor.number()?)?, formulas.term(cursor.number()?)?];
        }
        formulas.order = formulas.dependency_order()?;
        Some(formulas)
    }

    /// Decodes a term: the two lowest bits give its kind, and the rest an index.
    pub fn term(&mut self, encoded: u32) -> Option<Term> {
        let index = encoded >> 2;
        match encoded & 3 {
            0 => Some(Term::Zero),
            1 => {
                self.counters = self.counters.max(index + 1);
                Some(Term::Counter(index))
            }
            _ if index as usize >= self.operands.len() => None,
            2 => Some(Term::Difference(index)),
            _ => Some(Term::Sum(index)),
        }
    }

    /// Orders the formulas so that each follows its operands; `None` if one depends on itself. A long `switch` nests
    /// thousands deep, so this does not recurse.
    fn dependency_order(&self) -> Option<Vec<u32>> {
        #[derive(Clone, Copy, PartialEq)]
        enum State {
            New,
            Open,
            Done,
        }
        let mut states = vec![State::New; self.operands.len()];
        let (mut order, mut stack) = (Vec::with_capacity(states.len()), Vec::new());
        for root in 0..states.len() as u32 {
            stack.extend((states[root as usize] == State::New).then_some(root));
            while let Some(&index) = stack.last() {
                states[index as usize] = State::Open;
                let pending = self.operands[index as usize].into_iter().find_map(|term| match term {
                    Term::Difference(inner) | Term::Sum(inner) if states[inner as usize] != State::Done => Some(inner),
                    _ => None,
                });
                match pending {
                    Some(inner) if states[inner as usize] == State::Open => return None,
                    Some(inner) => stack.push(inner),
                    None => {
                        states[index as usize] = State::Done;
                        order.extend(stack.pop());
                    }
                }
            }
        }
        Some(order)
    }

    /// A counter of 2^63 or more has gone below zero, and is taken as that negative number.
    pub fn evaluate(&self, counters: &[u64]) -> Values {
        let counters = counters.iter().map(|counter| counter.cast_signed()).collect();
        let mut values = Values { counters, operands: vec![[0; 2]; self.operands.len()] };
        for &index in &self.order {
            values.operands[index as usize] = self.operands[index as usize].map(|term| values.signed(term));
        }
        values
    }
}

impl Values {
    /// Racing threads lose increments, so a difference can be negative. Such a count is taken as 0.
    pub fn count(&self, term: Term) -> Count {
        Count(self.signed(term).try_into().unwrap_or(0))
    }

    /// The default values, which stand for a function that never ran, give zero for every term.
    fn signed(&self, term: Term) -> i64 {
        let operands = |index: u32| self.operands.get(index as usize).copied().unwrap_or_default();
        match term {
            Term::Zero => 0,
            Term::Counter(index) => self.counters.get(index as usize).copied().unwrap_or(0),
            Term::Difference(index) => operands(index)[0].saturating_sub(operands(index)[1]),
            Term::Sum(index) => operands(index)[0].saturating_add(operands(index)[1]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(bytes: &[u8]) -> Option<Formulas> {
        Formulas::decode(&mut Cursor::little_endian(bytes))
    }

    #[test]
    fn a_negative_difference_is_no_hit_but_keeps_its_sign_inside_a_sum() {
        // Pair 0 is the difference of pair 1, and counter 2. Pair 1 is counters 0 and 1.
        let values = decode(&[2, 1 << 2 | 2, 2 << 2 | 1, 1, 1 << 2 | 1]).unwrap().evaluate(&[5, 7, 10]);
        assert_eq!([Term::Difference(1), Term::Sum(0)].map(|term| values.count(term).0), [0, 8]);
    }

    #[test]
    fn a_formula_that_depends_on_itself_or_on_none_is_refused() {
        assert!(decode(&[2, 1 << 2 | 3, 0, 3, 0]).is_none());
        assert!(decode(&[1, 1 << 2 | 3, 0]).is_none());
    }
}
