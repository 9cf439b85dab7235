//! MC/DC decisions, where a report gives their places.

use super::{Condition, Count, FileCoverage, Span, TestVector};

/// Caps the test vectors of a decision that are paired across reports, since pairing takes quadratic time.
const MOST_VECTORS: usize = 256;

/// What a decision does once one of its conditions has a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Next {
    /// It evaluates the condition with this index, which is a later one.
    Condition(usize),
    Result(bool),
}

pub struct Decision<'a> {
    /// Its conditions in the order of their numbers, without the constant ones.
    pub conditions: &'a [Condition],
    /// The test vectors that ran; empty if no report has them.
    pub vectors: &'a [TestVector],
}

impl Decision<'_> {
    /// Whether each value of a condition is judged by itself, as with gcc.
    pub fn has_senses(&self) -> bool {
        self.conditions.iter().any(|condition| !condition.sense)
    }
}

impl FileCoverage {
    /// Finds MC/DC independence pairs whose two test vectors come from different reports. Skips functions with several
    /// instantiations, since a pair must be from one and a vector does not say which.
    pub(super) fn pair_vectors(&mut self) {
        if self.vectors.is_empty() {
            return;
        }
        let shared = self.instances.chunk_by(|a, b| a.start == b.start).filter(|function| function.len() > 1);
        let shared: foldhash::HashSet<u32> =
            shared.flatten().flat_map(|one| &one.lines).map(|(line, _)| *line).collect();
        let Self { conditions, vectors, .. } = self;
        for conditions in conditions.chunk_by_mut(|a, b| (a.decision(), a.group) == (b.decision(), b.group)) {
            let is_open = conditions.iter().all(|one| one.sense) && conditions.iter().any(|one| !one.count.ran());
            let Some(span) = conditions[0].decision().filter(|span| is_open && !shared.contains(&span.start.line))
            else {
                continue;
            };
            let size = conditions[0].group as usize;
            let ran = vectors_of(span, vectors).iter().filter(|vector| vector.values.len() == size);
            let shown = independent_conditions(ran.take(MOST_VECTORS).map(|one| (&*one.values, one.result)), size);
            for condition in conditions.iter_mut().filter(|one| shown.get(one.index as usize) == Some(&true)) {
                condition.count = condition.count.max(Count(1));
            }
        }
    }

    /// The decisions that start on the line. Conditions with no [`Condition::site`] belong to none.
    pub fn decisions_on(&self, line: u32) -> impl Iterator<Item = Decision<'_>> {
        let on_line = self.conditions_in(&(line..=line));
        on_line.chunk_by(|a, b| a.decision() == b.decision()).filter_map(|conditions| {
            Some(Decision { conditions, vectors: vectors_of(conditions[0].decision()?, &self.vectors) })
        })
    }
}

fn vectors_of(decision: Span, all: &[TestVector]) -> &[TestVector] {
    let from_here = &all[all.partition_point(|vector| vector.decision < decision)..];
    &from_here[..from_here.partition_point(|vector| vector.decision == decision)]
}

/// For each condition, whether two vectors with different results differ in it alone, among those that both evaluated.
pub fn independent_conditions<'v>(
    vectors: impl Iterator<Item = (&'v [Option<bool>], bool)> + Clone,
    conditions: usize,
) -> Vec<bool> {
    let mut shown = vec![false; conditions];
    let with_result = |wanted: bool| vectors.clone().filter(move |(_, result)| *result == wanted);
    for (if_true, _) in with_result(true) {
        for (if_false, _) in with_result(false) {
            let mut differences =
                (0..conditions).filter(|&at| if_true[at].zip(if_false[at]).is_some_and(|(a, b)| a != b));
            if let (Some(at), None) = (differences.next(), differences.next()) {
                shown[at] = true;
            }
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use crate::model::{Condition, ConditionSite, Count, FileCoverage, Span, TestVector};

    #[test]
    fn vectors_of_separate_reports_show_a_condition_together() {
        let site = Some(Box::new(ConditionSite::new(Span::default(), None)));
        let condition = |index| Condition { site: site.clone(), ..Condition::new(0, 2, index, true, Count(0)) };
        let vector =
            |values: [Option<bool>; 2], result| TestVector { decision: Span::default(), values: values.into(), result };
        let vectors = vec![vector([Some(false), None], false), vector([Some(true), Some(true)], true)];
        let mut data =
            FileCoverage { conditions: vec![condition(0), condition(1)], vectors, ..FileCoverage::default() };
        data.reconcile();
        assert_eq!(data.conditions.iter().map(|one| one.count.ran()).collect::<Vec<_>>(), [true, false]);
    }
}
