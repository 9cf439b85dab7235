//! Decides which arms of a file's `#if`s some compiler took.
//!
//! A record in an arm proves that. Its absence proves little, since an arm may hold only what no compiler emits. So
//! the arms that do have evidence decide the others, as their siblings or through their conditions.

use std::ops::RangeInclusive;

use foldhash::HashMap;

use super::conditions::{Condition, Values, truth_of};
use super::records::Records;
use crate::source::structure::{Arm, Function, Macro, Structure, Test};

/// A pseudo-condition which records that some file was compiled as C++.
const ANY_CXX: &str = "C++";
const TRUE_IN_CXX: [&str; 4] =
    ["defined __cplusplus", "__cplusplus", "__cplusplus > = 201103L", "__cplusplus > 199711L"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    Taken,
    Skipped,
    Undecided,
}

pub struct Arms {
    statuses: Vec<Status>,
    /// What the file shows of conditions whose macros it does not define itself.
    pub learned: Values,
}

impl Arms {
    /// `elsewhere` is what other files have shown.
    pub fn of(
        structure: &Structure<'_>,
        records: &Records<'_>,
        skipped: &[RangeInclusive<u32>],
        elsewhere: &Values,
    ) -> Self {
        let mut statuses = vec![Status::Undecided; structure.arms().len()];
        let mut of_language = Values::default();
        if records.has_cxx_symbols() {
            of_language.add(ANY_CXX.into(), Some(true));
        }
        if statuses.is_empty() {
            return Self { statuses, learned: of_language };
        }
        mark_skipped(structure, records, skipped, &mut statuses);
        mark_taken(structure, records, &mut statuses);
        let conditions: Vec<_> = structure.arms().iter().map(|arm| Condition::of(structure, arm)).collect();
        let (mut here, mut learned) = learn(structure, &conditions, &statuses);
        here.merge(learned.clone());
        learned.merge(of_language);
        let is_cxx = records.has_cxx_symbols() || records.is_empty() && elsewhere.get(ANY_CXX).is_some();
        let known = |text: &str| match text {
            _ if is_cxx && TRUE_IN_CXX.contains(&text) => Some(true),
            _ => here.get(text).or_else(|| elsewhere.get(text)).flatten(),
        };
        deduce(structure, &conditions, &known, &mut statuses);
        Self { statuses, learned }
    }

    /// The status of an arm. Code outside all arms (`None`) counts as taken.
    pub fn status(&self, arm: Option<usize>) -> Status {
        arm.map_or(Status::Taken, |arm| self.statuses[arm])
    }
}

/// Marks the arms that clang says were skipped, and those that lack a record which they would have had.
fn mark_skipped(
    structure: &Structure<'_>,
    records: &Records<'_>,
    skipped: &[RangeInclusive<u32>],
    statuses: &mut [Status],
) {
    let mut skipped: Vec<(u32, u32)> = skipped.iter().map(|lines| (*lines.start(), *lines.end())).collect();
    skipped.sort_unstable();
    // Each range takes the furthest end so far, so that one search finds any range that covers an arm.
    (1..skipped.len()).for_each(|at| skipped[at].1 = skipped[at].1.max(skipped[at - 1].1));
    let tokens = structure.tokens();
    for (arm, status) in structure.arms().iter().zip(&mut *statuses) {
        let code = tokens.slice(arm.tokens.clone()).all;
        // clang also skips comments and empty lines, so only an arm with code tells.
        let is_skipped = code.first().zip(code.last()).is_some_and(|(first, last)| {
            skipped[..skipped.partition_point(|range| range.0 <= first.line)]
                .last()
                .is_some_and(|range| range.1 >= last.line)
        });
        if is_skipped || arm.is_disabled || arm.has_error {
            *status = Status::Skipped;
        }
    }
    let mut mark = |arm: Option<usize>| arm.into_iter().for_each(|arm| statuses[arm] = Status::Skipped);
    for function in structure.functions.iter().filter(|function| function.is_sure) {
        if !records.measures(function) {
            mark(function.arm.filter(|_| records.would_have(function)));
        } else if has_arms_within(structure, function) && records.has_compiled_lines(function) {
            for statement in structure.statements_of(function) {
                let arm = structure.arm_at(*statement.lines.start());
                let is_within = arm != function.arm && arm == structure.arm_at(*statement.lines.end());
                let has_no_line = |&arm: &usize| !records.has_line_in(&structure.arms()[arm].lines);
                mark(arm.filter(|_| is_within).filter(has_no_line).filter(|_| structure.surely_makes_code(&statement)));
            }
        }
    }
}

pub fn has_arms_within(structure: &Structure<'_>, function: &Function) -> bool {
    let arms = structure.arms();
    let next = arms.get(arms.partition_point(|arm| arm.lines.start <= function.line));
    next.is_some_and(|arm| arm.lines.start <= *function.body_lines.end())
}

/// Marks the arms that hold a record, and those around them.
fn mark_taken(structure: &Structure<'_>, records: &Records<'_>, statuses: &mut [Status]) {
    let (arms, functions) = (structure.arms(), &structure.functions);
    // For a function that it did not compile, clang records every line of the text, even those of skipped arms. A
    // tracefile does not tell such a function from one that never ran, except that the directives have records too.
    let mut never_ran = vec![None; functions.len()];
    let mut may_be_placeholder = |arm: usize| {
        let directive = arms[arm].lines.start - 1;
        let at = functions.partition_point(|function| *function.body_lines.end() < directive);
        functions.get(at).is_some_and(|function| {
            function.body_lines.contains(&directive)
                && records.has_line(directive)
                && *never_ran[at].get_or_insert_with(|| !records.ran(function))
        })
    };
    for line in records.compiled_lines().filter(|&line| structure.unsure_from().is_none_or(|from| line < from)) {
        let mut next = structure.arm_at(line);
        if next.is_some_and(|arm| statuses[arm] != Status::Taken && may_be_placeholder(arm)) {
            continue;
        }
        while let Some(arm) = next.filter(|&arm| statuses[arm] != Status::Taken) {
            (statuses[arm], next) = (Status::Taken, arms[arm].parent);
        }
    }
}

/// What the decided arms show of conditions: first of those that use the file's own macros, and then of the rest.
fn learn(structure: &Structure<'_>, conditions: &[Option<Condition<'_>>], statuses: &[Status]) -> (Values, Values) {
    let arms = structure.arms();
    let last_changes: HashMap<&str, u32> =
        structure.macros().iter().map(|definition| (definition.name, *definition.lines.start())).collect();
    let last_taken = last_taken_of_each_group(structure, statuses);
    let (mut own, mut others) = (Values::default(), Values::default());
    // Whether the preprocessor has surely come to the arm's condition, and found it false.
    let mut was_false = vec![false; arms.len()];
    for (at, arm) in arms.iter().enumerate() {
        let is_reached = match arm.previous {
            Some(previous) => was_false[previous],
            None => arm.parent.is_none_or(|parent| statuses[parent] == Status::Taken || arms[parent].is_include_guard),
        };
        was_false[at] = last_taken[arm.group] > Some(at) || is_reached && statuses[at] == Status::Skipped;
        let last_change = structure.condition_of(arm).texts().filter_map(|word| last_changes.get(word)).max();
        let values = match last_change {
            None => &mut others,
            Some(&line) if line < arm.lines.start => &mut own,
            Some(_) => continue,
        };
        for (value, _) in [(true, statuses[at] == Status::Taken), (false, was_false[at])].iter().filter(|seen| seen.1) {
            conditions[at].iter().for_each(|condition| condition.learn(*value, values));
        }
    }
    (own, others)
}

fn last_taken_of_each_group(structure: &Structure<'_>, statuses: &[Status]) -> Vec<Option<usize>> {
    let mut last = vec![None; statuses.len()];
    for (at, arm) in structure.arms().iter().enumerate().filter(|(at, _)| statuses[*at] == Status::Taken) {
        last[arm.group] = Some(at);
    }
    last
}

/// Goes through the file as the preprocessor does, and decides the arms without evidence where it can.
fn deduce(
    structure: &Structure<'_>,
    conditions: &[Option<Condition<'_>>],
    known: &impl Fn(&str) -> Option<bool>,
    statuses: &mut [Status],
) {
    let arms = structure.arms();
    let last_taken = last_taken_of_each_group(structure, statuses);
    // For each arm, whether it or an earlier arm of its group was true.
    let mut any_true: Vec<Option<bool>> = vec![None; arms.len()];
    let mut definitions = structure.macros().iter().peekable();
    let mut macros = Macros::default();
    for (at, arm) in arms.iter().enumerate() {
        while let Some(definition) = definitions.next_if(|definition| *definition.lines.start() < arm.lines.start) {
            macros.read(definition, structure, statuses);
        }
        let value_of = |text: &str| {
            value_in(&macros.certain, text).or_else(|| known(text)).or_else(|| value_in(&macros.defaults, text))
        };
        let evaluate = |condition: &Condition<'_>| condition.evaluate(&value_of);
        let parent = arm.parent.map_or(Status::Taken, |parent| statuses[parent]);
        let earlier = arm.previous.map_or(Some(false), |previous| any_true[previous]);
        let own = match statuses[at] {
            Status::Taken => Some(true),
            _ if arm.is_include_guard => Some(true),
            Status::Skipped => Some(false),
            Status::Undecided if last_taken[arm.group].is_some() => Some(false),
            Status::Undecided => conditions[at].as_ref().and_then(evaluate),
        };
        any_true[at] = if own == Some(true) || earlier == Some(true) { Some(true) } else { earlier.and(own) };
        statuses[at] = match (parent, earlier, own) {
            _ if statuses[at] == Status::Taken => Status::Taken,
            (Status::Skipped, _, _) | (_, Some(true), _) | (_, _, Some(false)) => Status::Skipped,
            (Status::Taken, Some(false), Some(true)) => Status::Taken,
            _ => Status::Undecided,
        };
    }
}

/// The file's own definitions that are in force at some line.
#[derive(Default)]
struct Macros<'s> {
    certain: HashMap<&'s str, &'s Macro<'s>>,
    /// Those made by `#ifndef X`, `#define X 1`. They hold unless the build sets another value, which the records
    /// then tend to show.
    defaults: HashMap<&'s str, &'s Macro<'s>>,
}

impl<'s> Macros<'s> {
    fn read(&mut self, definition: &'s Macro<'s>, structure: &Structure<'_>, statuses: &[Status]) {
        let status = |arm: Option<usize>| arm.map_or(Status::Taken, |arm| statuses[arm]);
        if status(definition.arm) == Status::Skipped {
            return;
        }
        self.certain.remove(definition.name);
        self.defaults.remove(definition.name);
        let is_default = |arm: &Arm| {
            arm.test == Test::NotDefined
                && status(arm.parent) == Status::Taken
                && structure.condition_of(arm).text(0) == definition.name
        };
        if status(definition.arm) == Status::Taken {
            self.certain.insert(definition.name, definition);
        } else if definition.arm.is_some_and(|arm| is_default(&structure.arms()[arm])) {
            self.defaults.insert(definition.name, definition);
        }
    }
}

/// The value of `text`, as [`Values`] spells it, if it is about one of the `definitions`.
fn value_in(definitions: &HashMap<&str, &Macro<'_>>, text: &str) -> Option<bool> {
    let name = text.strip_prefix("defined ");
    let definition = definitions.get(name.unwrap_or(text))?;
    if name.is_some() || definition.is_undef { Some(!definition.is_undef) } else { truth_of(definition.value?) }
}
