//! Code that no test can run, by the rules of the language.

use foldhash::HashSet;

use crate::model::{Branch, FileCoverage};
use crate::source::left_out::{Pruner, Reason};
use crate::source::structure::{Kind, Statements};

pub fn remove(pruner: &mut Pruner<'_>, code: &Statements<'_>) {
    let mut lines = HashSet::default();
    for function in code.structure.functions.iter().filter(|one| one.specifiers.is_consteval && one.is_sure) {
        let own = function.first_line..=*function.body_lines.end();
        let is_own = |line: u32| code.all[code.on_line(line)].iter().all(|one| one.tokens.start < function.body.end);
        if is_own(*own.end()) && !pruner.data.lines_in(&own).iter().any(|line| line.count.ran()) {
            lines.extend(own);
        }
    }
    if !lines.is_empty() {
        pruner.lines(Reason::CompileTime, |line| lines.contains(&line));
        pruner.data.symbols.retain(|symbol| !symbol.start().is_some_and(|line| lines.contains(&line)));
    }

    let (mut lines, mut ways_in) = (HashSet::default(), HashSet::default());
    for at in (0..code.all.len()).filter(|&at| is_unreachable(code, at)) {
        let whole = with_surroundings(code, at);
        let holds_no_more = |&line: &u32| code.on_line(line).all(|other| whole.contains(&other));
        let never_ran = |&line: &u32| pruner.data.line(line).is_none_or(|line| !line.count.ran());
        let own = code.all[whole.clone()].iter().flat_map(|statement| statement.lines.clone());
        lines.extend(own.filter(holds_no_more).filter(never_ran));
        ways_in.extend(way_in(code, whole.start, pruner.data).map(|branch| (branch.line, branch.side().copied())));
    }
    if !(lines.is_empty() && ways_in.is_empty()) {
        pruner.branches(Reason::Unreachable, |on_line, at| {
            let branch = &on_line[at];
            branch.side().is_some() && ways_in.contains(&(branch.line, branch.side().copied()))
        });
        pruner.lines(Reason::Unreachable, |line| lines.contains(&line));
    }
}

fn is_unreachable(code: &Statements<'_>, at: usize) -> bool {
    let tokens = code.tokens(at);
    match tokens.text(0) {
        "__builtin_unreachable" => tokens.texts().skip(1).eq(["(", ")", ";"]),
        "std" => tokens.texts().skip(1).eq(["::", "unreachable", "(", ")", ";"]),
        _ => false,
    }
}

/// The statement with the braces that hold nothing else, and with the `else` or the labels that lead only there.
fn with_surroundings(code: &Statements<'_>, at: usize) -> std::ops::Range<usize> {
    let is_block = at > 0 && code.tokens(at - 1).texts().eq(["{"]) && code.lead(at + 1) == "}";
    let (start, end) = if is_block { (at - 1, at + 2) } else { (at, at + 1) };
    let leads_there = |&before: &usize| code.all[before].kind == Kind::Label || code.lead(before) == "else";
    (0..start).rev().take_while(leads_there).last().unwrap_or(start)..end
}

/// The true branch of the `if` that leads straight to the statement `at`, if it was never taken. The `if` must have a
/// single condition: with several, a test could take any one branch without getting there.
fn way_in<'d>(code: &Statements<'_>, at: usize, data: &'d FileCoverage) -> Option<&'d Branch> {
    let head = &code.all[at.checked_sub(1).filter(|&before| code.lead(before) == "if")?];
    let (on_true, on_false) = match data.branches_in(&head.lines) {
        [on_true, on_false] => (on_true, on_false),
        _ => return None,
    };
    let is_plain =
        on_true.side().zip(on_false.side()).is_some_and(|(a, b)| a.place == b.place && !a.place.is_in_macro());
    (is_plain && !on_true.taken.ran()).then_some(on_true)
}
