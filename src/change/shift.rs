//! What ran in one file of the baseline and no longer does, and the reverse.

use foldhash::{HashMap, HashSet};

use super::edit::FileDiff;
use crate::index::{File, Function, State};
use crate::model::{Branch, Line, Ratio, TestSet, Totals};
use crate::source::left_out::What;
use crate::symbol::is_lambda;

pub struct FileChange {
    pub before: Totals,
    pub lost: Shift,
    pub gained: Shift,
    /// For each lost line, the baseline's tests that ran it.
    pub earlier_tests: Vec<TestSet>,
    /// Whether the records show that code moved in a way that the comparison did not follow.
    pub is_misaligned: bool,
}

/// Lines, functions and branches, as they are now, that changed between running and not running.
#[derive(Default)]
pub struct Shift {
    pub lines: Vec<u32>,
    pub functions: Vec<usize>,
    /// Sorted lines, each once for every such branch on it.
    pub branches: Vec<u32>,
}

impl FileChange {
    /// The baseline's tests that ran any of these lost lines.
    pub fn earlier_tests_of(&self, lines: &[u32]) -> TestSet {
        let mut tests = TestSet::default();
        let places = lines.iter().filter_map(|line| self.lost.lines.binary_search(line).ok());
        places.for_each(|at| tests.add_all(&self.earlier_tests[at]));
        tests
    }
}

fn follow(edit: Option<&FileDiff>, line: u32) -> Option<u32> {
    edit.map_or(Some(line), |edit| edit.follow(line))
}

pub fn compare(old: &File, new: &File, edit: Option<&FileDiff>) -> FileChange {
    let own: Vec<&Line> = old.data.lines.iter().filter(|line| !is_borrowed(line, old, new, edit)).collect();
    let mut change = FileChange {
        before: without_noise(Totals { lines: comparable_lines(&own, old, new, edit), ..old.totals }, old, new, edit),
        lost: Shift::default(),
        gained: Shift::default(),
        earlier_tests: Vec::new(),
        is_misaligned: is_misaligned(old, new, edit),
    };
    for was in own {
        let number = follow(edit, was.number);
        if let Some(is) = number.and_then(|number| new.data.line(number)).filter(|is| is.count.ran() != was.count.ran())
        {
            if is.count.ran() { &mut change.gained } else { &mut change.lost }.lines.push(is.number);
            change.earlier_tests.extend(was.count.ran().then(|| was.tests.clone()));
        }
    }
    compare_branches(old, new, edit, &mut change);
    // A symbol in common is the surest sign; names serve when the instantiations or the tool changed.
    let ran = |function: &Function| function.state != State::NeverRan;
    let by_symbol: HashMap<&str, bool> = old
        .functions
        .iter()
        .flat_map(|f| old.members(f).iter().map(move |member| (old.symbol(member).name(), ran(f))))
        .collect();
    let by_name: HashMap<_, bool> =
        old.functions.iter().map(|f| ((old.qualified_name(f), old.signature_of(f)), ran(f))).collect();
    // Lambdas are numbered, so a new one takes the name of the next. Only its place tells which is which.
    let moved = |f: &Function| Some((edit?.follow(f.line()?)?, ran(f)));
    let by_place: HashMap<u32, bool> =
        old.functions.iter().filter(|f| is_lambda(old.name_of(f))).filter_map(moved).collect();
    for (at, function) in new.functions.iter().enumerate() {
        let by_symbol = new.members(function).iter().find_map(|member| by_symbol.get(new.symbol(member).name()));
        let was = match function.line().filter(|_| edit.is_some() && is_lambda(new.name_of(function))) {
            Some(line) => by_place.get(&line),
            None => by_symbol.or_else(|| by_name.get(&(new.qualified_name(function), new.signature_of(function)))),
        };
        if was.is_some_and(|was| *was != ran(function)) {
            if ran(function) { &mut change.gained } else { &mut change.lost }.functions.push(at);
        }
    }
    change
}

/// Whether the line's hits are not its own: clang gives a lambda that it does not emit the enclosing function's count.
fn is_borrowed(line: &Line, old: &File, new: &File, edit: Option<&FileDiff>) -> bool {
    line.count.ran()
        && follow(edit, line.number).and_then(|line| new.data.unused_at(line)).is_some_and(|one| one.name.is_empty())
        && old.function_at(line.number).is_some_and(|at| !is_lambda(old.name_of(&old.functions[at])))
}

/// The baseline's line figure, counted by the present rules. An edited source no longer shows the baseline's unused
/// functions and markers, so those on unchanged lines are assumed to have been there before. `own` are the
/// baseline's lines whose hits are not borrowed.
fn comparable_lines(own: &[&Line], old: &File, new: &File, edit: Option<&FileDiff>) -> Ratio {
    let is_stale = old.source.is_stale();
    let lacks_unused = is_stale && old.data.unused.is_empty() && old.excluded.is_none();
    if own.len() == old.data.lines.len() && (!lacks_unused || own.is_empty() && !old.is_edited_header()) {
        return old.totals.lines;
    }
    let is_excluded = |line: u32| new.lines_excluded(&(line..=line)) > 0;
    let kept = own.iter().filter(|line| !follow(edit, line.number).is_some_and(is_excluded));
    let followed: HashSet<u32> = own.iter().filter_map(|line| follow(edit, line.number)).collect();
    let is_old = |line: &&u32| edit.map_or(!is_stale, |edit| edit.added.binary_search(line).is_err());
    let unused = new.data.unused.iter().filter(|function| !function.lines.iter().any(|line| followed.contains(line)));
    let unused = unused.flat_map(|function| &function.lines).filter(is_old).filter(|line| !is_excluded(**line));
    Ratio::count(kept.map(|line| line.count.ran()).chain(unused.map(|_| false)))
}

/// Removes from the baseline's totals what is now noise on unchanged lines, since it was noise before too.
fn without_noise(mut before: Totals, old: &File, new: &File, edit: Option<&FileDiff>) -> Totals {
    let noise = new.left_out.iter().filter(|one| one.reason.is_noise());
    let noise: HashMap<u32, What> = noise.rev().map(|one| (one.line, one.what)).collect();
    let lines = old.data.lines.iter().filter(|line| !line.count.ran()).filter_map(|line| follow(edit, line.number));
    let lines = lines.filter(|line| noise.get(line) == Some(&What::Line)).count() as u64;
    before.lines.total = before.lines.total.saturating_sub(lines).max(before.lines.hit);

    let is_all_noise = |line: u32| noise.contains_key(&line) && new.data.branches_in(&(line..=line)).is_empty();
    let is_noise = |branch: &&Branch| follow(edit, branch.line).is_some_and(is_all_noise);
    if !noise.is_empty() && !old.data.branches.is_empty() {
        before.branches =
            Ratio::count(old.data.branches.iter().filter(|one| !is_noise(one)).map(|one| one.taken.ran()));
    }
    before
}

/// Blocks are numbered anew with each edit of a function, so a branch is known by its place among those of its line.
fn compare_branches(old: &File, new: &File, edit: Option<&FileDiff>, change: &mut FileChange) {
    let same_line = |a: &Branch, b: &Branch| a.line == b.line;
    let present: HashMap<u32, &[Branch]> = new.data.branches.chunk_by(same_line).map(|is| (is[0].line, is)).collect();
    let turned_off = |from: &[Branch], to: &[Branch]| {
        // Named branches have another order than numbered ones, and none of the compiler's own.
        let is_alike = from[0].side().is_some() == to[0].side().is_some();
        if is_alike && from.len() == to.len() {
            return from.iter().zip(to).filter(|(from, to)| from.taken.ran() && !to.taken.ran()).count();
        }
        let [from, to] = [from, to].map(|side| Ratio::count(side.iter().map(|branch| branch.taken.ran())));
        let newly_missed = if is_alike { to.missed() } else { to.missed().saturating_sub(from.missed()) };
        from.hit.saturating_sub(to.hit).min(newly_missed) as usize
    };
    for was in old.data.branches.chunk_by(same_line) {
        if let Some(is) = follow(edit, was[0].line).and_then(|line| present.get(&line)) {
            change.lost.branches.extend(std::iter::repeat_n(is[0].line, turned_off(was, is)));
            change.gained.branches.extend(std::iter::repeat_n(is[0].line, turned_off(is, was)));
        }
    }
}

/// Whether code has moved without the diff showing it. Other flags or instantiations only add lines or remove them;
/// moved code does both, and moves functions too.
fn is_misaligned(old: &File, new: &File, edit: Option<&FileDiff>) -> bool {
    let followed: Vec<u32> = old.data.lines.iter().filter_map(|line| follow(edit, line.number)).collect();
    let is_old =
        |line: u32| edit.is_none_or(|edit| edit.added.binary_search(&line).is_err()) && !new.data.is_unused_line(line);
    let has_moved_function = || {
        let starts: HashMap<&str, Option<u32>> = new.data.symbols.iter().map(|is| (is.name(), is.start())).collect();
        let pairs = old.data.symbols.iter().filter_map(|was| follow(edit, was.start()?).zip(*starts.get(was.name())?));
        pairs.map(|(was, is)| was != is).max()
    };
    followed.iter().any(|&line| new.data.line(line).is_none() && new.lines_excluded(&(line..=line)) == 0)
        && new.data.lines.iter().any(|line| is_old(line.number) && followed.binary_search(&line.number).is_err())
        && has_moved_function() != Some(false)
}
