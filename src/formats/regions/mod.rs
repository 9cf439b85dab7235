//! Turns the counted regions of clang's functions into the model's records.
//!
//! The reader of clang's own files and the reader of llvm-cov's JSON both end here, so they give the same figures. A
//! region, a branch or a decision is a place in the source, where its instantiations add up. What a macro holds has a
//! place at each use of the macro.

mod body;
mod decisions;
mod instantiations;
mod lines;
mod macros;

use crate::formats::Reading;
use crate::model::{Branch, Count, FileCoverage, Instance, Span, Symbol};
pub use body::{Body, BranchRegion, Jump};
pub use decisions::{Decision, DecisionCondition, add_decisions};
pub use instantiations::UnlikeInstantiations;
pub use lines::{Segment, lines_of_file};

/// The number of a function's own file. Each use of a macro has another.
pub const OWN_FILE: u32 = 0;

/// What the summary calls the sides of branches that cannot be taken, such as the true side of `while (0)`.
pub const CONSTANT_SIDES: &str = "of branches that a constant condition rules out, as in llvm-cov's own total";

/// A stretch of a function's text, or of a macro that it uses.
#[derive(Clone, Copy)]
pub struct Region {
    pub file: u32,
    pub span: Span,
    pub kind: Kind,
}

/// In the order in which llvm-cov prefers regions that have the same span.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Code,
    /// The use of a macro, with the file number that the macro's regions have.
    Expansion(u32),
    /// Text that was not compiled: comments, empty lines, and the arms of `#if` or `if constexpr` that were not taken.
    Skipped,
    /// The space between two statements. It gives its count to the lines that start in it, and is no code itself.
    Gap,
}

impl Region {
    /// Whether it is code, or the use of a macro.
    pub fn is_code(&self) -> bool {
        matches!(self.kind, Kind::Code | Kind::Expansion(_))
    }
}

/// The span of all of a function's own code. The first region is not enough: it may be only a constructor's first
/// initialiser, or a Rust function's signature.
pub fn extent(regions: &[Region]) -> Option<Span> {
    let code = regions.iter().filter(|region| region.file == OWN_FILE && region.is_code());
    code.map(|region| region.span).reduce(|a, b| Span { start: a.start.min(b.start), end: a.end.max(b.end) })
}

/// How many lines there are from the first to the last of a function's own regions.
///
/// A few bytes can stand for billions of lines, so a reader checks this against its limit before it goes on.
pub fn lines_spanned(regions: &[Region]) -> usize {
    let spans = regions.iter().filter(|region| region.file == OWN_FILE).map(|region| region.span);
    let (first, last) = (spans.clone().map(|span| span.start.line).min(), spans.map(|span| span.end.line).max());
    last.zip(first).map_or(0, |(last, first)| last.saturating_sub(first) as usize)
}

/// One instantiation of a function.
pub struct Function<'a> {
    pub name: &'a str,
    pub calls: Count,
    pub body: Body<'a>,
    pub decisions: Vec<Decision>,
}

/// Adds the records of the functions that are defined in the file at `path`. `data` has the file's lines already.
pub fn add_functions(
    path: &str,
    functions: Vec<Function<'_>>,
    unlike: &UnlikeInstantiations,
    data: &mut FileCoverage,
    reading: &mut Reading<'_>,
) {
    unlike.correct_lines(functions.iter().map(|function| &function.body), &mut data.lines);
    let mut all_decisions = Vec::new();
    for Function { name, calls, body, decisions } in functions {
        let (start, end) = (body.extent.map(|span| span.start.line), body.extent.map(|span| span.end.line));
        let symbol = Symbol::new(name, start, end, calls);
        if let Some(extent) = body.extent.filter(|_| may_share_its_text(name, path)) {
            let branches = body.jumps.iter().flat_map(Jump::sides).collect();
            data.instances.push(Instance::new(extent.start, symbol.raw.clone(), lines::lines_of_body(&body), branches));
        }
        data.symbols.push(symbol);
        body.add_regions(&mut data.regions);
        add_branches(&body, data);
        all_decisions.extend(decisions);
    }
    add_decisions(all_decisions, data, reading);
}

pub fn add_branches(body: &Body<'_>, data: &mut FileCoverage) {
    for jump in &body.jumps {
        let evaluated = jump.counts.iter().any(|count| count.ran());
        data.branches.extend(jump.sides().map(|(side, taken)| Branch::at(side, taken, evaluated)));
    }
}

/// Whether other symbols, here or in another report, may share this function's source: it may be generic, or static in
/// a header. Only the name decides, so that its counts are also kept from reports where it is alone.
fn may_share_its_text(name: &str, path: &str) -> bool {
    let (unit, name) = name.rsplit_once(':').map_or((None, name), |(unit, name)| (Some(unit), name));
    let is_generic = match name.strip_prefix("_Z") {
        // `I` opens template arguments, and Rust's older names end in a hash.
        Some(rest) => rest.contains('I') || rest.len() > 20 && rest.as_bytes()[rest.len() - 20..].starts_with(b"17h"),
        None => name.starts_with("_R") || name.contains("?$"),
    };
    is_generic || unit.is_some_and(|unit| !path.ends_with(unit))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_function_that_may_share_its_text_keeps_its_own_counts() {
        let shared = ["_Z1fIiEvv", "a.c:f", "??$f@H@@YAXXZ", "_RNvCs1_1a1f", "_ZN1a1f17h0123456789abcdefE"];
        assert!(shared.iter().all(|name| super::may_share_its_text(name, "/p/b.h")));
        assert!(!["main", "_Z1fv", "a.c:f", "?f@@YAXXZ"].iter().any(|name| super::may_share_its_text(name, "/p/a.c")));
    }
}
