//! One function's mapping: its regions, branches and decisions, each with the formula for its count.

use super::bytes::Cursor;
use super::decision_graph::Step;
use super::decisions::{self, Decision, Mark};
use super::formulas::{Formulas, Term, Values};
use crate::formats::regions::{Body, BranchRegion, Kind, Region};
use crate::model::{Point, Span};

/// A region without a counter has zeros in the two lowest bits of its header, and its kind in the others.
const IS_EXPANSION: u32 = 1 << 2;
const CODE: u32 = 0;
const SKIPPED: u32 = 2;
const BRANCH: u32 = 4;
const DECISION: u32 = 5;
const BRANCH_OF_DECISION: u32 = 6;
/// This bit of the last column marks a gap.
const IS_GAP: u32 = 1 << 31;

#[derive(Default)]
pub struct Mapping {
    pub formulas: Formulas,
    /// Sorted by file.
    pub regions: Vec<Region>,
    /// One for each region.
    pub terms: Vec<Term>,
    pub branches: Vec<Branch>,
    pub decisions: Vec<Decision>,
}

pub struct Branch {
    pub file: u32,
    pub span: Span,
    /// How often it is true, and how often false.
    terms: [Term; 2],
}

impl Branch {
    /// The side that can never be taken, if any. The compiler gives such a side no counter.
    fn constant_side(&self) -> Option<usize> {
        self.terms.iter().position(|term| *term == Term::Zero)
    }
}

impl Mapping {
    /// Decodes the `bytes` after a function's list of `files`: its own file, and then one for each use of a macro.
    pub fn decode(bytes: &[u8], files: u32) -> Option<Self> {
        let mut cursor = Cursor::little_endian(bytes);
        let mut mapping = Self { formulas: Formulas::decode(&mut cursor)?, ..Self::default() };
        let mut marks = Vec::new();
        for file in 0..files {
            let mut line = 0;
            for _ in 0..cursor.length()? {
                mapping.decode_region(&mut cursor, (file, files), &mut line, &mut marks)?;
            }
        }
        mapping.count_expansions(files);
        mapping.decisions = decisions::assemble(&marks, files);
        mapping.regions.shrink_to_fit();
        mapping.terms.shrink_to_fit();
        cursor.rest.is_empty().then_some(mapping)
    }

    /// Also adds to `marks` what is needed to find the conditions of each decision.
    fn decode_region(
        &mut self,
        cursor: &mut Cursor<'_>,
        (file, files): (u32, u32),
        line: &mut u32,
        marks: &mut Vec<(u32, Span, Mark)>,
    ) -> Option<()> {
        let header = cursor.number()?;
        let term = self.formulas.term(header)?;
        let kind = match header >> 3 {
            _ if term != Term::Zero => Kind::Code,
            expanded if header & IS_EXPANSION != 0 => (expanded < files).then_some(Kind::Expansion(expanded))?,
            CODE => Kind::Code,
            SKIPPED => Kind::Skipped,
            DECISION => {
                let (bitmap_index, conditions) = (cursor.number()?, cursor.length()?);
                marks.push((file, decode_span(cursor, line)?.0, Mark::Decision { bitmap_index, conditions }));
                return Some(());
            }
            kind @ (BRANCH | BRANCH_OF_DECISION) => {
                let terms = [self.formulas.term(cursor.number()?)?, self.formulas.term(cursor.number()?)?];
                let step = if kind == BRANCH_OF_DECISION { Some(Step::decode(cursor)?) } else { None };
                let (span, _) = decode_span(cursor, line)?;
                // Before version 20, a constant condition has no counter on either side, and llvm-cov lists no branch.
                let branch = (terms != [Term::Zero; 2]).then_some(self.branches.len());
                self.branches.extend(branch.map(|_| Branch { file, span, terms }));
                marks.extend(step.map(|step| (file, span, Mark::Condition { step, branch })));
                return Some(());
            }
            _ => return None,
        };
        let (span, is_gap) = decode_span(cursor, line)?;
        if let Kind::Expansion(expanded) = kind {
            marks.push((file, span, Mark::Expansion(expanded)));
        }
        self.regions.push(Region { file, span, kind: if is_gap { Kind::Gap } else { kind } });
        self.terms.push(term);
        Some(())
    }

    /// The use of a macro has the count of the macro's first region. Inner macros have higher numbers than outer ones.
    fn count_expansions(&mut self, files: u32) {
        let mut first_terms = vec![Term::Zero; files as usize];
        for (region, term) in self.regions.iter().zip(&mut self.terms).rev() {
            if let Kind::Expansion(expanded) = region.kind {
                *term = first_terms[expanded as usize];
            }
            first_terms[region.file as usize] = *term;
        }
    }

    pub fn body(&self, values: &Values) -> Body<'_> {
        let branches = self.branches.iter().map(|branch| BranchRegion {
            file: branch.file,
            span: branch.span,
            counts: branch.terms.map(|term| values.count(term)),
            constant_side: branch.constant_side(),
        });
        Body::new(&self.regions, self.terms.iter().map(|term| values.count(*term)).collect(), branches)
    }
}

/// Reads a span, and whether it is a gap. Its first line is stored relative to `line`, where the last region started.
fn decode_span(cursor: &mut Cursor<'_>, line: &mut u32) -> Option<(Span, bool)> {
    *line = line.checked_add(cursor.number()?).filter(|&line| line > 0)?;
    let (column, lines, last) = (cursor.number()?, cursor.number()?, cursor.number()?);
    // Two columns of zero stand for whole lines.
    let (column, end_column) = match (column, last & !IS_GAP) {
        (0, 0) => (1, u32::MAX),
        columns => columns,
    };
    let (start, end) = (Point { line: *line, column }, Point { line: line.checked_add(lines)?, column: end_column });
    // Some compilers end a region before its start around macros. It then holds no text.
    Some((Span { start, end: end.max(start) }, last & IS_GAP != 0))
}
