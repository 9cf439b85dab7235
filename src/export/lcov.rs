//! A tracefile in the 1.x form, which every tool reads.
//!
//! lcov 1.x would take an end line for the function's name, and skip a branch that is marked as an
//! exception's. So those facts go in comments, which covsite reads back.

use std::io::{self, Write};

use super::Out;
use crate::formats::lcov::ANNOTATION;
use crate::index::{File, Project};
use crate::model::Ratio;
use crate::support::text::printable;

pub fn write(project: &Project, out: &mut Out<'_>) -> io::Result<()> {
    project.files.iter().try_for_each(|file| section(file, out))
}

/// Names are made printable: a line end inside one would start a record of its own.
fn section(file: &File, out: &mut Out<'_>) -> io::Result<()> {
    let data = &file.data;
    let totals = |out: &mut Out<'_>, tag: &str, ratio: Ratio| match ratio.total {
        0 => Ok(()),
        total => writeln!(out, "{tag}F:{total}\n{tag}H:{}", ratio.hit),
    };
    writeln!(out, "TN:\nSF:{}", printable(file.path.as_str()))?;
    if let Some(page) = &data.page {
        writeln!(out, "{ANNOTATION}page={}", serde_json::to_string(page)?)?;
    }
    let mut symbols: Vec<_> = data.symbols.iter().collect();
    symbols.sort_unstable_by_key(|symbol| (symbol.start, symbol.name()));
    for symbol in &symbols {
        writeln!(out, "FN:{},{}", symbol.start.unwrap_or(0), printable(symbol.name()))?;
        if let Some(end) = symbol.end {
            writeln!(out, "{ANNOTATION}end={end}")?;
        }
    }
    symbols.iter().try_for_each(|symbol| writeln!(out, "FNDA:{},{}", symbol.calls.0, printable(symbol.name())))?;
    totals(out, "FN", file.totals.symbols)?;
    for branch in &data.branches {
        write!(out, "BRDA:{},{},", branch.line, branch.block)?;
        match &branch.label {
            Some(label) => write!(out, "{}", printable(label))?,
            None => write!(out, "{}", branch.index)?,
        }
        if branch.evaluated || branch.taken.ran() {
            writeln!(out, ",{}", branch.taken.0)?
        } else {
            writeln!(out, ",-")?
        }
        if branch.exception {
            writeln!(out, "{ANNOTATION}exception")?;
        }
    }
    totals(out, "BR", Ratio::count(data.branches.iter().map(|branch| branch.taken.ran())))?;
    for condition in &data.conditions {
        let (line, group, index, sense) =
            (condition.line, condition.group, condition.index, if condition.sense { 't' } else { 'f' });
        let text = if condition.text.is_empty() { index.to_string().into() } else { printable(&condition.text) };
        writeln!(out, "MCDC:{line},{group},{sense},{},{index},{text}", condition.count.0)?;
    }
    totals(out, "MC", Ratio::count(data.conditions.iter().map(|condition| condition.count.ran())))?;
    data.lines.iter().try_for_each(|line| writeln!(out, "DA:{},{}", line.number, line.count.0))?;
    totals(out, "L", Ratio::count(data.lines.iter().map(|line| line.count.ran())))?;
    writeln!(out, "end_of_record")
}
