//! gcc records only some lines of a statement that has several. A change to the others is still a change to code.

use crate::index::File;
use crate::source::parsed::ParsedSource;
use crate::source::structure::Kind;

/// The `added` lines, plus one recorded line for each statement that changed only on unrecorded lines. A line that
/// never ran is preferred.
pub fn with_their_statements(added: &[u32], file: &File) -> Vec<u32> {
    let mut all = added.to_vec();
    let parsed = file.parsed_as_measured();
    let Some(structure) = parsed.as_deref().and_then(ParsedSource::structure) else { return all };
    let is_added = |line: &u32| added.binary_search(line).is_ok();
    let is_changed = |first: u32, last: u32| {
        added.get(added.partition_point(|&line| line < first)).is_some_and(|&line| line <= last)
    };
    let is_placed = |last: u32| structure.unsure_from().is_none_or(|line| last < line);
    let functions = structure.functions.iter().filter(|function| {
        is_changed(function.line, *function.body_lines.end()) && is_placed(*function.body_lines.end())
    });
    for statement in functions.flat_map(|function| structure.statements_of(function)) {
        let recorded = file.data.lines_in(&statement.lines);
        let is_plain = matches!(statement.kind, Kind::Simple | Kind::Control) && !statement.holds_block;
        // An argument under an `#if` of its own may not be compiled.
        let is_compiled = |line: u32| recorded.iter().any(|one| structure.arm_at(one.number) == structure.arm_at(line));
        if is_plain
            && !recorded.iter().any(|line| is_added(&line.number))
            && structure.counted_lines_of(&statement).any(|line| is_added(&line) && is_compiled(line))
        {
            all.extend(recorded.iter().min_by_key(|line| line.count.ran()).map(|line| line.number));
        }
    }
    all.sort_unstable();
    all.dedup();
    all
}
