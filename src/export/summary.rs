//! The totals, as text and as JSON.

use std::io::{self, Write};

use serde::Serialize;

use super::Out;
use crate::analysis::Analysis;
use crate::formats::native::schema::SCHEMA;
use crate::model::{Diagnostic, Ratio, Totals};
use crate::support::text::counted;

#[derive(Serialize)]
struct Summary<'a> {
    schema: u32,
    files: usize,
    totals: Totals,
    patch: Option<Ratio>,
    lost_lines: Option<u64>,
    gained_lines: Option<u64>,
    baseline: Option<Totals>,
    components: Vec<Component<'a>>,
    warnings: &'a [Diagnostic],
    errors: &'a [Diagnostic],
}

#[derive(Serialize)]
struct Component<'a> {
    name: &'a str,
    files: usize,
    totals: Totals,
}

pub fn json(analysis: &Analysis, mut out: impl Write) -> io::Result<()> {
    let Analysis { project, comparison, log, .. } = analysis;
    let summary = Summary {
        schema: SCHEMA,
        files: project.files.len(),
        totals: project.totals,
        patch: analysis.patch.as_ref().map(|patch| patch.total),
        lost_lines: comparison.as_ref().map(|comparison| comparison.lost_lines()),
        gained_lines: comparison.as_ref().map(|comparison| comparison.gained_lines()),
        baseline: comparison.as_ref().map(|comparison| comparison.before),
        components: project
            .components
            .iter()
            .map(|c| Component { name: &c.name, files: c.files.len(), totals: c.totals })
            .collect(),
        warnings: &log.warnings,
        errors: &log.errors,
    };
    serde_json::to_writer_pretty(&mut out, &summary)?;
    writeln!(out)
}

pub fn text(analysis: &Analysis, out: &mut Out<'_>) -> io::Result<()> {
    let before = analysis.comparison.as_ref().map(|comparison| comparison.before).unwrap_or_default();
    let mut rows: Vec<_> =
        analysis.project.totals.measured().map(|(metric, ratio)| (metric.title(), ratio, before.get(metric))).collect();
    rows.extend(analysis.patch.as_ref().map(|patch| ("Patch", patch.total, Ratio::default())));
    let width = rows.iter().map(|(_, ratio, _)| ratio.to_string().len()).max().unwrap_or(0);
    for (title, ratio, before) in rows {
        let change = ratio.change_since(before).map(|change| format!("  {change}")).unwrap_or_default();
        writeln!(out, "{title:<10}{:>6}  {:>width$}{change}", ratio.rate(), ratio.to_string())?;
    }
    write!(
        out,
        "{} from {}",
        counted(analysis.project.files.len(), "source file"),
        counted(analysis.log.reports.len(), "report")
    )?;
    if let Some(comparison) = &analysis.comparison {
        write!(
            out,
            "; {} lost and {} gained since the baseline",
            counted(comparison.lost_lines(), "line"),
            comparison.gained_lines()
        )?;
    }
    writeln!(out)
}
