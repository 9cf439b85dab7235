//! Detects a source that was edited after it was measured, where branches would land on lines without a decision.

use crate::model::FileCoverage;
use crate::source::left_out::by_line;
use crate::source::structure::Statements;
use crate::support::text::is_in_word;

/// A longer stretch of tokens is assumed to match, since it holds almost any name and is slow to search.
const SEARCHED_TOKENS: usize = 1024;

/// A function, as the report places it.
pub struct Placed<'f> {
    pub name: &'f str,
    pub start: u32,
    pub end: Option<u32>,
}

/// The first line found whose text cannot be what was measured.
pub fn moved_line<'f>(
    data: &FileCoverage,
    code: &Statements<'_>,
    mut functions: impl Iterator<Item = Placed<'f>>,
) -> Option<u32> {
    let tokens_on = |line: u32| {
        let statements = &code.all[code.on_line(line)];
        Some(code.structure.tokens().slice(statements.first()?.tokens.start..statements.last()?.tokens.end))
    };
    let macros = code.structure.macros();
    let is_macro = |word: &str| {
        word.len() > 2 && word.starts_with(|c: char| c.is_ascii_uppercase()) && !word.contains(char::is_lowercase)
    };
    // Macros and the compiler make functions whose names and braces the text does not have.
    let may_hold = |line: u32, signs: &[&str]| {
        // llvm-cov puts such a function in the macro's definition.
        macros.get(macros.partition_point(|one| *one.lines.end() < line)).is_some_and(|one| one.lines.contains(&line))
            || tokens_on(line).is_some_and(|tokens| {
                tokens.len() > SEARCHED_TOKENS
                    || tokens.texts().any(|text| is_macro(text) || signs.iter().any(|sign| text.contains(sign)))
            })
    };
    // Only reports that mark fall-through branches give exact ends. Others give a function's last measured line.
    let has_exact_ends = data.branches.iter().any(|branch| branch.falls_through);
    let of_function = functions.find_map(|Placed { name, start, end }| {
        let name = name.trim_start_matches('~');
        let name = if name.bytes().all(is_in_word) { name } else { "" };
        let end = end.filter(|&end| has_exact_ends && end > start && !may_hold(end, &["}", "]"]));
        if may_hold(start, &[name, "using"]) { end } else { Some(start) }
    });
    let mut with_branches = by_line(&data.branches).map(|on_line| on_line[0].line);
    of_function.or_else(|| with_branches.find(|&line| tokens_on(line).is_none() && !code.is_directive(line)))
}
