//! Gathers the decisions that share lines, and judges whether their branches can be told from others there.

use super::controls::Placed;
use super::{Group, Text};

/// Keywords for which a compiler generates branches of its own.
const GUARDED: [&str; 6] = ["new", "delete", "static", "thread_local", "dynamic_cast", "typeid"];

pub fn of(text: &Text<'_>, mut placed: Vec<Placed>) -> Vec<Group> {
    placed.sort_by_key(|one| one.tokens.start);
    let mut runs: Vec<Vec<Placed>> = Vec::new();
    let mut last_line = 0;
    for one in placed {
        let is_joined = text.line(one.tokens.start) <= last_line;
        last_line = last_line.max(text.line(one.tokens.end - 1));
        match runs.last_mut().filter(|_| is_joined) {
            Some(run) => run.push(one),
            None => runs.push(vec![one]),
        }
    }
    runs.into_iter().map(|run| group(text, run)).collect()
}

fn group(text: &Text<'_>, mut run: Vec<Placed>) -> Group {
    let (tokens, first) = (text.tokens, text.line(run[0].tokens.start));
    let last = run.iter().map(|one| text.line(one.tokens.end - 1)).max().unwrap_or(first);
    let on_lines =
        tokens.all.partition_point(|token| token.line < first)..tokens.all.partition_point(|token| token.line <= last);
    let mut lines: Vec<u32> = on_lines.clone().map(|at| text.line(at)).collect();
    lines.dedup();

    let has_macro = on_lines.clone().any(|at| text.is_macro_call(at));
    let has_word = |words: &[&str]| tokens.slice(on_lines.clone()).texts().any(|word| words.contains(&word));
    // A condition that was folded away and a branch that the compiler added could be mistaken for each other.
    let may_mislead = (has_macro || has_word(&GUARDED)) && run.iter().any(|one| one.found.may_fold);
    let is_clear = run.iter().all(|one| one.found.is_clear && (one.rank.is_some() || run.len() == 1))
        && !may_mislead
        && !has_word(&["catch", "co_await", "co_yield"])
        && !text.structure.has_directive_in(first..=last);
    run.sort_by_key(|one| one.rank);
    let expressions = run.into_iter().map(|one| one.found.expression).collect();
    Group { lines, expressions, is_clear, may_clean_up: !has_macro && !text.structure.is_c }
}
