//! Finds the code that has no records: functions that a compiler read and did not emit, and code that none read.

mod arms;
mod blocks;
mod conditions;
mod namespaces;
mod records;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

use super::structure::{Function, Structure};
use crate::model::{FileCoverage, UnusedFunction};
use arms::{Arms, Status, has_arms_within};
use conditions::Values;
use namespaces::Namespaces;
use records::Records;

#[derive(Clone, Debug, PartialEq)]
pub struct Included {
    /// Without its quotes or angle brackets.
    pub spelling: String,
    pub is_angled: bool,
}

/// What the records of some files show about the build, and so about other files.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BuildFacts {
    conditions: Values,
    namespaces: Namespaces,
}

impl BuildFacts {
    /// The order of merges does not matter.
    pub fn merge(&mut self, other: Self) {
        self.conditions.merge(other.conditions);
        self.namespaces.merge(other.namespaces);
    }
}

/// What one file's records leave out. All lists are in order, and no line is in two of them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Omitted {
    pub unused: Vec<UnusedFunction>,
    /// The lines of code in arms that no compiler took, and in GPU code that has no record.
    pub not_built: Vec<u32>,
    /// The lines of bodies that have no record, where it is not known why. They did not run, as far as any report
    /// says, but they may be unused, not built, or no function at all.
    pub undecided: Vec<u32>,
    /// What it includes in the arms that a compiler took.
    pub includes: Vec<Included>,
    /// What this file shows about the build.
    pub facts: BuildFacts,
    /// Whether the facts of other files could change this result.
    pub needs_facts: bool,
}

impl Omitted {
    /// Of a file that a compiler read.
    ///
    /// `data` must be normalised, and must still have all that was recorded: a function whose records a filter took
    /// out would pass for unused. It is empty for a header that was included and has no record. `skipped` are the
    /// lines that clang says the preprocessor skipped, if any are known. `elsewhere` are the facts of other files.
    pub fn of(
        structure: &Structure<'_>,
        data: &FileCoverage,
        skipped: &[RangeInclusive<u32>],
        elsewhere: &BuildFacts,
    ) -> Self {
        let Some(records) = Records::of(data) else { return Self::default() };
        let arms = Arms::of(structure, &records, skipped, &elsewhere.conditions);
        let namespaces = Namespaces::of(structure, &records);
        let mut omitted = Self::default();
        let is_placed =
            |function: &&Function| structure.unsure_from().is_none_or(|line| *function.body_lines.end() < line);
        for function in structure.functions.iter().filter(is_placed).filter(|function| can_run(function)) {
            let (is_measured, has_arms) = (records.measures(function), has_arms_within(structure, function));
            if is_measured && !has_arms {
                continue;
            }
            let status_at = |line: u32| arms.status(structure.arm_at(line));
            let mut lines = structure.counted_lines(function);
            lines.retain(|&line| !records.has_line(line));
            let status = arms.status(function.arm);
            omitted.needs_facts |= lines.iter().any(|&line| status_at(line) == Status::Undecided);
            // The head of a function may lie in an arm, with another form of it in the next.
            let is_skipped = |line: &mut u32| status_at(*line) == Status::Skipped && *line != function.line;
            omitted.not_built.extend(lines.extract_if(.., is_skipped));
            let specifiers = function.specifiers;
            if is_measured {
                continue;
            } else if status == Status::Skipped
                || specifiers.is_gpu_only()
                || specifiers.is_always_emitted() && records.is_empty()
            {
                omitted.not_built.extend(lines);
            } else if status == Status::Undecided || !function.is_sure || specifiers.is_always_emitted() {
                omitted.undecided.extend(lines);
            } else {
                let (name, is_whole) = namespaces.name_of(structure, function, &elsewhere.namespaces);
                omitted.needs_facts |= !is_whole;
                omitted.unused.push(UnusedFunction {
                    name,
                    start: function.line,
                    end: *function.body_lines.end(),
                    lines,
                });
            }
        }
        blocks::add(structure, &records, &arms, &mut omitted);
        for include in structure.includes() {
            match arms.status(include.arm) {
                Status::Taken => {
                    omitted.includes.push(Included { spelling: include.spelling.into(), is_angled: include.is_angled })
                }
                Status::Undecided => omitted.needs_facts |= !include.is_angled,
                Status::Skipped => {}
            }
        }
        omitted.facts = BuildFacts { conditions: arms.learned, namespaces };
        omitted.give_each_line_one_list();
        omitted
    }

    /// Leaves each line in only one list, since functions may share a line.
    fn give_each_line_one_list(&mut self) {
        let counted: Vec<u32> = self.unused.iter().flat_map(|function| &function.lines).copied().collect();
        self.not_built.sort_unstable();
        self.not_built.dedup();
        self.not_built.retain(|line| counted.binary_search(line).is_err());
        self.undecided.dedup();
        self.undecided
            .retain(|line| counted.binary_search(line).is_err() && self.not_built.binary_search(line).is_err());
    }
}

/// The lines of code of a source that no compiler read, in order.
pub fn code_lines(structure: &Structure<'_>) -> Vec<u32> {
    let functions = structure.functions.iter().filter(|function| can_run(function));
    let mut lines: Vec<u32> = functions.flat_map(|function| structure.counted_lines(function)).collect();
    lines.dedup();
    lines
}

/// Deleted and defaulted functions have no body, and so are not among a structure's functions.
fn can_run(function: &Function) -> bool {
    !function.specifiers.is_consteval
}
