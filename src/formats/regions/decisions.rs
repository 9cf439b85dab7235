//! MC/DC as in `llvm-cov report`: one outcome for each condition that varies, of each decision in a function's own text.

use std::collections::BTreeMap;

use crate::formats::Reading;
use crate::model::{Condition, ConditionSite, Count, FileCoverage, Place, Span, TestVector};

/// What one instantiation did at a decision.
pub struct Decision {
    pub span: Span,
    /// In the order of llvm-cov's numbers.
    pub conditions: Vec<DecisionCondition>,
    pub vectors: Vec<TestVector>,
}

#[derive(Clone, Copy, Default)]
pub struct DecisionCondition {
    /// False if it does not count: it is constant, or its decision lies in a macro.
    pub varies: bool,
    /// Whether two evaluations showed that it decides the result by itself.
    pub shown: bool,
    pub place: Option<Place>,
}

/// Adds the decisions of one file. Decisions with the same span and number of conditions are merged.
pub fn add_decisions(decisions: Vec<Decision>, data: &mut FileCoverage, reading: &mut Reading<'_>) {
    let mut merged: BTreeMap<(Span, usize), Vec<DecisionCondition>> = BTreeMap::new();
    for Decision { span, conditions, vectors } in decisions {
        if conditions.iter().any(|condition| condition.varies) {
            data.vectors.extend(vectors);
        }
        let size = conditions.len();
        let known = merged.entry((span, size)).or_insert_with(|| vec![DecisionCondition::default(); size]);
        for (known, new) in known.iter_mut().zip(conditions).filter(|(_, new)| new.varies) {
            (known.varies, known.shown, known.place) = (true, known.shown || new.shown, known.place.max(new.place));
        }
    }
    for ((decision, size), conditions) in merged {
        let uncounted = conditions.iter().filter(|condition| !condition.varies).count();
        reading.leave_uncounted("of constant or macro conditions, as in llvm-cov's own MC/DC total", uncounted);
        let record = |(DecisionCondition { shown, place, .. }, index)| Condition {
            text: format!("in the decision at column {}", decision.start.column).into(),
            site: Some(Box::new(ConditionSite::new(decision, place))),
            ..Condition::new(decision.start.line, size as u32, index, true, Count(u64::from(shown)))
        };
        data.conditions.extend(conditions.into_iter().zip(0..).filter(|(condition, _)| condition.varies).map(record));
    }
}
