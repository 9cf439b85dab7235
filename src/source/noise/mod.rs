//! Finds the lines and branches that the programmer did not write. What is in doubt stays.

mod content;
mod dead_code;

use foldhash::{HashMap, HashSet};

use super::left_out::{Pruner, Reason, by_line};
use super::structure::{Kind, Statements};
use crate::model::{Branch, FileCoverage};
use content::{Content, content, is_among};

/// Which kinds of noise to leave out.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rules {
    pub branches: bool,
    pub braces: bool,
    /// What the language says never runs.
    pub dead_code: bool,
}

impl Rules {
    pub const ALL: Self = Self { branches: true, braces: true, dead_code: true };
}

/// Removes the noise. `code` must be the text that was measured; without it, only what the report marks is removed.
pub fn remove(
    pruner: &mut Pruner<'_>,
    code: Option<&Statements<'_>>,
    rules: Rules,
    is_function: &dyn Fn(&str) -> bool,
) {
    if let Some(code) = code.filter(|_| rules.braces) {
        let braces = unreachable_braces(pruner.data, code);
        pruner.lines(Reason::ClosingBrace, |line| braces.contains(&line));
    }
    if rules.branches {
        remove_branches(pruner, code, is_function);
    }
    if let Some(code) = code.filter(|_| rules.dead_code) {
        dead_code::remove(pruner, code);
    }
}

fn remove_branches(pruner: &mut Pruner<'_>, code: Option<&Statements<'_>>, is_function: &dyn Fn(&str) -> bool) {
    let has_marks = pruner.data.branches.iter().any(|branch| branch.exception || branch.falls_through);
    let contents = code.map(|code| contents(pruner.data, code, is_function)).unwrap_or_default();
    pruner.decisions(Reason::Assertion, |line| contents.get(&line) == Some(&Content::Assertion));

    let kept = code.map(|code| telling_exceptions(pruner.data, code)).unwrap_or_default();
    pruner
        .branches(Reason::Exception, |on_line, at| is_exception_check(on_line, at) && !kept.contains(&on_line[0].line));

    let is_noise = |on_line: &&[Branch]| {
        let taken = on_line.iter().filter(|branch| branch.taken.ran()).count();
        match contents.get(&on_line[0].line) {
            // A branch with a place in the source is a condition that someone wrote, if only in a macro.
            _ if kept.contains(&on_line[0].line) || on_line.iter().any(|branch| branch.side().is_some()) => false,
            Some(Content::Brace | Content::Guarded) => true,
            // Where the report marks exception branches, the others here are cleanup code, unless one was taken.
            Some(Content::Straight) if has_marks => taken == 0,
            Some(Content::Straight) => taken * 2 <= on_line.len(),
            _ => false,
        }
    };
    let lines: HashSet<u32> = by_line(&pruner.data.branches).filter(is_noise).map(|on_line| on_line[0].line).collect();
    pruner.branches(Reason::NoDecision, |on_line, _| lines.contains(&on_line[0].line));
}

/// Whether the branch is one of the two that gcc gives a call that may throw: first the return, then the throw.
fn is_exception_check(on_line: &[Branch], at: usize) -> bool {
    match &on_line[at..] {
        [this, ..] if this.exception || this.side().is_some() => this.exception,
        // An optimiser may swap the pair, and then this branch belongs to the previous jump.
        [this, _, after, ..] if after.falls_through && !this.falls_through => false,
        [this, next, ..] => next.exception && next.block == this.block,
        _ => false,
    }
}

/// Classifies each line that has branches.
fn contents(data: &FileCoverage, code: &Statements<'_>, is_function: &dyn Fn(&str) -> bool) -> HashMap<u32, Content> {
    let macros = code.structure.macros().iter().map(|one| one.name).collect();
    let mut known = vec![None; code.all.len()];
    let lines = by_line(&data.branches).map(|on_line| on_line[0].line).filter(|&line| !code.is_directive(line));
    let mut of = |at: usize| *known[at].get_or_insert_with(|| content(code, at, &macros, is_function));
    lines.filter_map(|line| Some((line, code.on_line(line).map(&mut of).max()?))).collect()
}

/// The lines whose exception checks may be the only sign of a gap.
fn telling_exceptions(data: &FileCoverage, code: &Statements<'_>) -> HashSet<u32> {
    let has_decision = |on_line: &&[Branch]| (0..on_line.len()).any(|at| !is_exception_check(on_line, at));
    let decided: Vec<u32> = by_line(&data.branches).filter(has_decision).map(|on_line| on_line[0].line).collect();
    let mut kept = HashSet::default();
    for (at, statement) in code.all.iter().enumerate() {
        let (first, last) = (*statement.lines.start(), *statement.lines.end());
        // Keep a `catch`'s branches: on the same line as its `try`, no line count shows whether the handler ran.
        if code.lead(at) == "catch" {
            kept.insert(first);
        }
        // Instantiations merge branches by position, so one's real decision can hide under another's exception branch.
        let is_decided = decided.get(decided.partition_point(|&line| line < first)).is_some_and(|&line| line <= last);
        let decides = |text| matches!(text, "if" | "while" | "for" | "switch" | "?" | "||");
        if !is_decided && code.tokens(at).texts().any(decides) {
            kept.extend(first..=last);
        }
    }
    kept
}

/// The lines that hold only a `}` and never ran, although the jump right before them did.
fn unreachable_braces(data: &FileCoverage, code: &Statements<'_>) -> HashSet<u32> {
    let is_unreachable = |&line: &u32| {
        let on_line = code.on_line(line);
        let (brace, Some(jump)) = (on_line.start, on_line.start.checked_sub(1)) else { return false };
        code.lead(brace) == "}"
            && !on_line.is_empty()
            && on_line.skip(1).all(|at| code.lead(at) == ";")
            && is_among("return co_return throw break continue goto", code.lead(jump))
            && jump.checked_sub(1).is_some_and(|before| code.all[before].kind != Kind::Control)
            && !(*code.all[jump].lines.end()..line).any(|between| code.is_directive(between))
            && data.lines_in(&code.all[jump].lines).iter().any(|line| line.count.ran())
    };
    data.lines.iter().filter(|line| !line.count.ran()).map(|line| line.number).filter(is_unreachable).collect()
}
