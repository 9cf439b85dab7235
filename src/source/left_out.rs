//! Takes records out of a file, and remembers what went and why.

use crate::model::{Branch, FileCoverage, Ratio};

/// Something on one line that does not count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LeftOut {
    pub line: u32,
    pub what: What,
    pub reason: Reason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum What {
    /// The whole line, with its branches.
    Line,
    Branches(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    Marker,
    Pattern,
    Exception,
    NoDecision,
    Unwritten,
    Assertion,
    ClosingBrace,
    Unreachable,
    CompileTime,
    /// Code that no compiler read.
    NotBuilt,
    /// A body that has no record, where it is not known why.
    Unrecorded,
}

/// One marker, or one run of lines that match a pattern, and what it took out.
pub struct Exclusion {
    pub lines: std::ops::RangeInclusive<u32>,
    /// What is written after the marker.
    pub reason: String,
    /// The excluded lines and branches, each with how many of them ran.
    pub excluded_lines: Ratio,
    pub excluded_branches: Ratio,
}

impl LeftOut {
    /// Whether it is a line of code that has no record. It did not run, as far as any report says.
    pub fn is_uncompiled(&self) -> bool {
        matches!(self.reason, Reason::NotBuilt | Reason::Unrecorded)
    }

    /// Whether it is a line that the user took out.
    pub fn is_excluded(&self) -> bool {
        self.what == What::Line && matches!(self.reason, Reason::Marker | Reason::Pattern)
    }
}

impl Reason {
    /// Whether it is one of the reasons that `--denoise` applies.
    pub fn is_noise(self) -> bool {
        !matches!(self, Self::Marker | Self::Pattern | Self::NotBuilt | Self::Unrecorded)
    }

    /// The reason in words, to follow "left out: ".
    pub fn describe(self) -> &'static str {
        match self {
            Self::Marker => "an exclusion marker in the source",
            Self::Pattern => "the text matches an exclusion pattern",
            Self::Exception => "the compiler's check for an exception",
            Self::NoDecision => "the source has no decision here",
            Self::Unwritten => "the compiler's own, beside the conditions of the source",
            Self::Unreachable => "the source marks it as unreachable",
            Self::CompileTime => "a consteval function only runs in the compiler",
            Self::Assertion => "an assertion",
            Self::ClosingBrace => "only an exception reaches this brace",
            Self::NotBuilt => "not built",
            Self::Unrecorded => "no report has this function",
        }
    }
}

/// A file's sorted records, and the list of what they have lost.
pub struct Pruner<'f> {
    pub data: &'f mut FileCoverage,
    pub left_out: &'f mut Vec<LeftOut>,
}

impl Pruner<'_> {
    pub fn lines(&mut self, reason: Reason, unwanted: impl Fn(u32) -> bool) {
        let uncompiled = self.left_out.iter_mut().filter(|one| one.is_uncompiled() && unwanted(one.line));
        uncompiled.for_each(|one| one.reason = reason);
        let numbers = self.data.lines.iter().map(|line| line.number).filter(|&line| unwanted(line));
        self.left_out.extend(numbers.map(|line| LeftOut { line, what: What::Line, reason }));
        self.data.remove_lines(unwanted);
    }

    /// Drops the branches and the MC/DC conditions of the `unwanted` lines.
    pub fn decisions(&mut self, reason: Reason, unwanted: impl Fn(u32) -> bool) {
        self.branches(reason, |on_line, _| unwanted(on_line[0].line));
        self.data.conditions.retain(|condition| !unwanted(condition.line));
    }

    /// Drops the branches that `unwanted` picks. It gets all branches of a line, and the index of the one to judge.
    pub fn branches(&mut self, reason: Reason, mut unwanted: impl FnMut(&[Branch], usize) -> bool) {
        let mut goes = Vec::with_capacity(self.data.branches.len());
        for on_line in by_line(&self.data.branches) {
            let first = goes.len();
            goes.extend((0..on_line.len()).map(|at| unwanted(on_line, at)));
            let count = goes[first..].iter().filter(|goes| **goes).count();
            self.left_out.extend((count > 0).then(|| LeftOut {
                line: on_line[0].line,
                what: What::Branches(count),
                reason,
            }));
        }
        let mut goes = goes.into_iter();
        self.data.branches.retain(|_| goes.next() == Some(false));
    }
}

pub fn by_line(branches: &[Branch]) -> impl Iterator<Item = &[Branch]> {
    branches.chunk_by(|a, b| a.line == b.line)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Count, Line};

    #[test]
    fn each_line_remembers_what_it_lost() {
        let lines = [1, 2].map(|number| Line::new(number, Count(1))).into();
        let branches = [1, 1, 1, 2].map(|line| Branch { line, ..Branch::default() }).into();
        let (mut data, mut left_out) = (FileCoverage { lines, branches, ..FileCoverage::default() }, Vec::new());
        let mut pruner = Pruner { data: &mut data, left_out: &mut left_out };
        pruner.branches(Reason::Assertion, |_, at| at > 0);
        pruner.lines(Reason::Marker, |line| line >= 2);
        let found: Vec<_> = left_out.iter().map(|lost| (lost.line, lost.what, lost.reason.describe())).collect();
        assert_eq!(
            found,
            [(1, What::Branches(2), "an assertion"), (2, What::Line, "an exclusion marker in the source")]
        );
        assert_eq!((data.lines.len(), data.branches.len()), (1, 1));
    }
}
