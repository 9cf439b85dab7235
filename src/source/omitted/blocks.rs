//! Finds the lambdas and the arms of `if constexpr` that have no records, inside code that was measured.

use std::cell::LazyCell;

use foldhash::HashSet;

use super::Omitted;
use super::arms::{Arms, Status};
use super::records::Records;
use crate::model::UnusedFunction;
use crate::source::structure::{Statement, Structure};

/// Adds such lambdas as unused functions, and the arms that every instantiation discards as not built.
pub fn add(structure: &Structure<'_>, records: &Records<'_>, arms: &Arms, omitted: &mut Omitted) {
    let (tokens, mut done_to) = (structure.tokens().all, 0);
    let macros = LazyCell::new(|| structure.macros().iter().map(|one| one.name).collect::<HashSet<_>>());
    for block in structure.optional_blocks() {
        let (start, end) = (block.tokens.start, block.tokens.end);
        // Skip the lines that the block shares with the code around it, since they have that code's records.
        let first = tokens[start].line.max(tokens[start - 1].line + 1);
        let last = tokens[end - 1].line.min(tokens.get(end).map_or(u32::MAX, |next| next.line - 1));
        let is_omitted = match block.lambda_from {
            Some(from) => first <= last && records.lacks_lambda(from, first..=last),
            None => first <= last && !records.has_line_in(&(first..last + 1)),
        };
        let functions = &structure.functions;
        let around = functions.get(functions.partition_point(|function| function.body.end <= start));
        let is_in_measured = || around.is_none_or(|function| start < function.body.start || records.measures(function));
        let is_read = || {
            arms.status(structure.arm_at(first)) == Status::Taken
                && structure.unsure_from().is_none_or(|line| last < line)
        };
        if start < done_to || !is_omitted || !is_in_measured() || !is_read() {
            continue;
        }
        done_to = end;
        let statements = structure.statements_in(&block);
        let mut lines: Vec<u32> = statements.iter().flat_map(|one| structure.counted_lines_of(one)).collect();
        lines.retain(|line| (first..=last).contains(line) && arms.status(structure.arm_at(*line)) == Status::Taken);
        lines.dedup();
        let makes_code = |statement: &Statement| {
            !macros.contains(structure.tokens().text(statement.tokens.start)) && structure.surely_makes_code(statement)
        };
        if lines.is_empty() || !statements.iter().any(makes_code) {
            continue;
        }
        match block.lambda_from {
            Some(_) => omitted.unused.push(UnusedFunction { name: String::new(), start: first, end: last, lines }),
            None => omitted.not_built.extend(lines),
        }
    }
    omitted.unused.sort_by_key(|function| function.start);
}
