//! MC/DC decisions, where a report gives their places.

use super::{Condition, FileCoverage, TestVector};

/// What a decision does once one of its conditions has a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Next {
    /// It evaluates the condition with this index, which is a later one.
    Condition(usize),
    Result(bool),
}

pub struct Decision<'a> {
    /// In the order of their numbers, without the constant ones.
    pub conditions: &'a [Condition],
    /// Those that ran; empty if no report has them.
    pub vectors: &'a [TestVector],
}

impl Decision<'_> {
    /// Whether each value of a condition is judged by itself, as with gcc.
    pub fn has_senses(&self) -> bool {
        self.conditions.iter().any(|condition| !condition.sense)
    }
}

impl FileCoverage {
    /// The decisions that start on the line. Conditions with no [`Condition::site`] belong to none.
    pub fn decisions_on(&self, line: u32) -> impl Iterator<Item = Decision<'_>> {
        let on_line = self.conditions_in(&(line..=line));
        on_line.chunk_by(|a, b| a.decision() == b.decision()).filter_map(|conditions| {
            let span = conditions[0].decision()?;
            let from_here = &self.vectors[self.vectors.partition_point(|vector| vector.decision < span)..];
            let vectors = &from_here[..from_here.partition_point(|vector| vector.decision == span)];
            Some(Decision { conditions, vectors })
        })
    }
}
