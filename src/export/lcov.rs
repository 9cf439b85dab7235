//! A tracefile in the 1.x form.
//!
//! lcov 1.x would take an end line for the function's name, and skip a branch that is marked as an
//! exception's. So those facts go in comments, which covsite reads back, or are left out.

use std::io::{self, Write};

use super::Out;
use crate::formats::StoredDoubt;
use crate::formats::lcov::ANNOTATION;
use crate::index::{File, Project};
use crate::model::{Condition, Count, FileCoverage, Ratio, numbered};
use crate::support::text::printable;

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    /// With comments, labels and MC/DC.
    Annotated,
    /// Only what every version of lcov reads.
    Plain,
}

pub fn write(project: &Project, dialect: Dialect, doubts: &[StoredDoubt], out: &mut Out<'_>) -> io::Result<()> {
    for doubt in doubts {
        match dialect {
            Dialect::Annotated => writeln!(out, "#{}", doubt.to_comment())?,
            Dialect::Plain => writeln!(out, "TN:{}", doubt.to_test_name())?,
        }
    }
    project.files.iter().try_for_each(|file| section(file, dialect, out))
}

/// Names are made printable: a line end inside one would start a record of its own.
fn section(file: &File, dialect: Dialect, out: &mut Out<'_>) -> io::Result<()> {
    let data = &file.data;
    writeln!(out, "TN:\nSF:{}", printable(file.path.as_str()))?;
    if let Some(page) = data.page.as_ref().filter(|_| dialect == Dialect::Annotated) {
        writeln!(out, "{ANNOTATION}page={}", serde_json::to_string(page)?)?;
    }
    functions(data, dialect, out)?;
    branches(data, dialect, out)?;
    if dialect == Dialect::Annotated {
        conditions(data, out)?;
    }
    data.lines.iter().try_for_each(|line| writeln!(out, "DA:{},{}", line.number, line.count.0))?;
    totals(out, "L", data.lines.iter().map(|line| line.count.ran()))?;
    writeln!(out, "end_of_record")
}

fn totals(out: &mut Out<'_>, tag: &str, hits: impl Iterator<Item = bool>) -> io::Result<()> {
    match Ratio::count(hits) {
        Ratio { total: 0, .. } => Ok(()),
        Ratio { hit, total } => writeln!(out, "{tag}F:{total}\n{tag}H:{hit}"),
    }
}

fn functions(data: &FileCoverage, dialect: Dialect, out: &mut Out<'_>) -> io::Result<()> {
    let mut symbols = data.symbols_by_name();
    symbols.sort_by(|a, b| (a.start(), a.name()).cmp(&(b.start(), b.name())));
    // lcov 2.3 rejects line 0, and leaving the function out would overstate coverage, so use the file's first line.
    let no_line = if dialect == Dialect::Plain { data.lines.first().map_or(1, |line| line.number) } else { 0 };
    for symbol in &symbols {
        writeln!(out, "FN:{},{}", symbol.start().unwrap_or(no_line), printable(symbol.name()))?;
        if let Some(end) = symbol.end().filter(|_| dialect == Dialect::Annotated) {
            writeln!(out, "{ANNOTATION}end={end}")?;
        }
    }
    symbols.iter().try_for_each(|symbol| writeln!(out, "FNDA:{},{}", symbol.calls.0, printable(symbol.name())))?;
    totals(out, "FN", symbols.iter().map(|symbol| symbol.calls.ran()))
}

fn branches(data: &FileCoverage, dialect: Dialect, out: &mut Out<'_>) -> io::Result<()> {
    let mut branches: Vec<_> = numbered(&data.branches).collect();
    for block in branches.chunk_by_mut(|a, b| (a.2.line, a.0) == (b.2.line, b.0)) {
        block.sort_by_key(|(_, index, branch)| (branch.text().is_some(), *index));
        let has_labels = block.iter().any(|(.., branch)| branch.text().is_some());
        for (place, (block, index, branch)) in block.iter().enumerate() {
            write!(out, "BRDA:{},{block},", branch.line)?;
            match (branch.text(), dialect) {
                (_, Dialect::Plain) if has_labels => write!(out, "{place}")?,
                (Some(label), _) => write!(out, "{}", printable(label))?,
                (None, _) => write!(out, "{index}")?,
            }
            if branch.evaluated || branch.taken.ran() {
                writeln!(out, ",{}", branch.taken.0)?
            } else {
                writeln!(out, ",-")?
            }
            if branch.exception && dialect == Dialect::Annotated {
                writeln!(out, "{ANNOTATION}exception")?;
            }
        }
    }
    totals(out, "BR", data.branches.iter().map(|branch| branch.taken.ran()))
}

fn conditions(data: &FileCoverage, out: &mut Out<'_>) -> io::Result<()> {
    for alike in data.conditions.chunk_by(|a, b| (a.line, a.site.is_some()) == (b.line, b.site.is_some())) {
        for (place, Condition { line, group, index, sense, count: Count(count), text, site, .. }) in
            alike.iter().enumerate()
        {
            let sense = if *sense { 't' } else { 'f' };
            let text = if text.is_empty() { index.to_string().into() } else { printable(text) };
            if site.is_some() {
                // LCOV knows a group only by its line and size, so the decisions of a line form one.
                let (group, number) = (alike.len(), u64::from(*index) + 1);
                writeln!(out, "MCDC:{line},{group},{sense},{count},{place},C{number} {text}")?;
            } else {
                writeln!(out, "MCDC:{line},{group},{sense},{count},{index},{text}")?;
            }
        }
    }
    totals(out, "MC", data.conditions.iter().map(|condition| condition.count.ran()))
}
