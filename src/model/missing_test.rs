//! Works out the test that MC/DC still needs for a condition.

use super::{Next, TestVector};

/// Past this, no compiler measures a decision.
const MOST_CONDITIONS: usize = 64;

/// For each condition of a decision, its value, or `None` if it is not evaluated.
type Values = Box<[Option<bool>]>;

/// Two evaluations of a decision that differ in one condition, and in their results.
#[derive(Clone, Debug, PartialEq)]
pub struct MissingTest {
    pub values: Values,
    pub partner: Values,
    /// Whether a test has run the partner. If the report does not say, it is false.
    pub partner_ran: bool,
}

impl MissingTest {
    /// The test for condition `at`. `next` has each condition's successor when it is false and when it is true. The
    /// test pairs with one of the `vectors` if it can, and otherwise sets the condition to `value`.
    pub fn new(next: &[[Next; 2]], at: usize, value: bool, vectors: &[TestVector]) -> Option<Self> {
        if at >= next.len() || next.len() > MOST_CONDITIONS {
            return None;
        }
        let pair = |fixed: &[Option<bool>], partner_ran: bool| {
            let mut values = fixed.to_vec();
            let own = !fixed[at]?;
            part_ways(next, next[at], &mut values, &mut vec![false; (next.len() + 2).pow(2)]).then_some(())?;
            let partner = evaluated(next, &values)?;
            values[at] = Some(own);
            Some(Self { values: evaluated(next, &values)?, partner, partner_ran })
        };
        // A report whose vectors do not follow this decision numbers its conditions in another way.
        if vectors.iter().any(|vector| evaluated(next, &vector.values).as_ref() != Some(&vector.values)) {
            return None;
        }
        vectors.iter().find_map(|vector| pair(&vector.values, true)).or_else(|| {
            let mut fixed = vec![None; next.len()];
            // One value of each condition leads to the next.
            (0..at).for_each(|before| fixed[before] = Some(next[before][1] == Next::Condition(before + 1)));
            fixed[at] = Some(!value);
            pair(&fixed, false)
        })
    }
}

/// The `values` that the decision evaluates, given short-circuiting. `None` if it needs one that is not set.
fn evaluated(next: &[[Next; 2]], values: &[Option<bool>]) -> Option<Values> {
    let (mut seen, mut step) = (vec![None; next.len()], Next::Condition(0));
    while let Next::Condition(at) = step {
        seen[at] = *values.get(at)?;
        step = next[at][usize::from(seen[at]?)];
    }
    Some(seen.into())
}

/// Fills in `values` so that two evaluations, which are now at `steps`, end with different results.
fn part_ways(next: &[[Next; 2]], steps: [Next; 2], values: &mut [Option<bool>], tried: &mut [bool]) -> bool {
    let [a, b] = steps.map(|step| match step {
        Next::Condition(at) => at,
        Next::Result(result) => next.len() + usize::from(result),
    });
    let at = a.min(b);
    if a == b || std::mem::replace(&mut tried[a * (next.len() + 2) + b], true) {
        return false;
    }
    let Some(&fixed) = values.get(at).filter(|_| at < next.len()) else { return true };
    for value in [true, false].into_iter().filter(|&value| fixed.is_none_or(|fixed| fixed == value)) {
        values[at] = Some(value);
        let onward = steps.map(|step| if step == Next::Condition(at) { next[at][usize::from(value)] } else { step });
        if part_ways(next, onward, values, tried) {
            return true;
        }
    }
    values[at] = fixed;
    false
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Span;

    const T: Next = Next::Result(true);
    const F: Next = Next::Result(false);
    /// `(a && b || c) && d`.
    const DECISION: [[Next; 2]; 4] = [
        [Next::Condition(2), Next::Condition(1)],
        [Next::Condition(2), Next::Condition(3)],
        [F, Next::Condition(3)],
        [F, T],
    ];

    fn missing(at: usize, ran: &[&str]) -> Option<String> {
        let values = |text: &&str| text.chars().map(|c| (c != '-').then_some(c == 'T')).collect();
        let vector = |text| TestVector { decision: Span::default(), values: values(text), result: false };
        let test = MissingTest::new(&DECISION, at, true, &ran.iter().map(vector).collect::<Vec<_>>())?;
        let text = |values: &Values| -> String {
            values.iter().map(|value| value.map_or('-', |value| if value { 'T' } else { 'F' })).collect()
        };
        Some(format!("{} {} {}", text(&test.values), text(&test.partner), test.partner_ran))
    }

    #[test]
    fn the_test_pairs_up_with_one_that_ran() {
        assert_eq!(missing(0, &["TT-F", "TT-T"]).unwrap(), "F-F- TT-T true");
        assert_eq!(missing(2, &["TT-T", "F-F-"]).unwrap(), "F-TT F-F- true");
    }

    #[test]
    fn where_all_that_ran_mask_the_condition_two_tests_are_needed() {
        assert_eq!(missing(1, &["TT-F", "TFTT"]).unwrap(), "TT-T TFF- false");
        assert_eq!(missing(3, &[]).unwrap(), "TFTT TFTF false");
    }

    #[test]
    fn vectors_of_another_decision_give_no_advice() {
        assert_eq!(missing(0, &["FT--"]), None);
    }
}
