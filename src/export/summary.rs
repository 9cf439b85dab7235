//! The totals, as text and as JSON.

use std::io::{self, Write};

use serde::Serialize;

use super::Out;
use crate::analysis::Analysis;
use crate::formats::native::schema::SCHEMA;
use crate::index::Project;
use crate::model::{Diagnostic, Ratio, TestResult, Totals};
use crate::support::text::{counted, printable, some_of};
use crate::trust::Doubt;

/// The most rows in each list of the text summary.
const MOST_ROWS: usize = 20;

#[derive(Serialize)]
struct Summary<'a> {
    schema: u32,
    files: usize,
    totals: Totals,
    all: Totals,
    product: Totals,
    not_built: Vec<NotBuilt<'a>>,
    patch: Option<Ratio>,
    patch_product: Option<Ratio>,
    patch_branches: Option<Ratio>,
    patch_excluded: Option<u64>,
    missed: Option<Vec<Missed<'a>>>,
    unmeasured: Option<&'a [String]>,
    patch_tests: Option<Vec<&'a str>>,
    owners: Option<Vec<Owner<'a>>>,
    lost_lines: Option<u64>,
    lost_branches: Option<u64>,
    gained_lines: Option<u64>,
    baseline: Option<Totals>,
    components: Vec<Component<'a>>,
    tests: &'a [TestResult],
    gates: Vec<GateEntry<'a>>,
    doubts: &'a [Doubt],
    warnings: &'a [Diagnostic],
    errors: &'a [Diagnostic],
}

#[derive(Serialize)]
struct Component<'a> {
    name: &'a str,
    files: usize,
    totals: Totals,
}

#[derive(Serialize)]
struct GateEntry<'a> {
    name: &'a str,
    verdict: &'static str,
    message: String,
}

#[derive(Serialize)]
struct Missed<'a> {
    path: &'a str,
    lines: Vec<u32>,
}

#[derive(Serialize)]
struct NotBuilt<'a> {
    path: &'a str,
    lines: u64,
}

#[derive(Serialize)]
struct Owner<'a> {
    name: &'a str,
    lines: Ratio,
}

pub fn json(analysis: &Analysis, mut out: impl Write) -> io::Result<()> {
    let Analysis { project, comparison, log, blame, .. } = analysis;
    let patch = analysis.patch.as_ref();
    let summary = Summary {
        schema: SCHEMA,
        files: project.files.len(),
        totals: project.totals,
        all: [project.totals, project.uncounted.totals()].iter().sum(),
        product: project.product,
        not_built: not_built(project),
        patch_excluded: patch.map(|patch| patch.lines_excluded()),
        patch: patch.map(|patch| patch.total),
        patch_product: patch.map(|patch| patch.of_product(project)),
        patch_branches: patch.map(|patch| patch.branches).filter(|_| project.totals.branches.total > 0),
        missed: patch.map(|patch| {
            let missed = patch.all().map(|(at, file)| {
                let mut lines = [&file.missed[..], &file.uncompiled].concat();
                lines.sort();
                Missed { path: project.any_file(at).place(), lines }
            });
            missed.filter(|missed| !missed.lines.is_empty()).collect()
        }),
        unmeasured: patch.map(|patch| &patch.unmeasured[..]),
        patch_tests: patch.map(|patch| patch.test_names(project)),
        owners: blame
            .as_ref()
            .map(|blame| blame.owners.iter().map(|owner| Owner { name: &owner.name, lines: owner.lines }).collect()),
        lost_branches: comparison.as_ref().map(|comparison| comparison.lost_branches()),
        lost_lines: comparison.as_ref().map(|comparison| comparison.lost_lines()),
        gained_lines: comparison.as_ref().map(|comparison| comparison.gained_lines()),
        baseline: comparison.as_ref().map(|comparison| comparison.before),
        components: project
            .components
            .iter()
            .map(|c| Component { name: &c.name, files: c.files.len(), totals: c.totals })
            .collect(),
        tests: &project.tests.results,
        gates: analysis
            .gates
            .iter()
            .map(|gate| GateEntry { name: gate.name(), verdict: gate.verdict().key(), message: gate.to_string() })
            .collect(),
        doubts: analysis.doubts.all(),
        warnings: &log.warnings,
        errors: &log.errors,
    };
    serde_json::to_writer_pretty(&mut out, &summary)?;
    writeln!(out)
}

fn not_built(project: &Project) -> Vec<NotBuilt<'_>> {
    let with_page = project.all_files().map(|file| NotBuilt { path: file.place(), lines: file.lines_not_built() });
    let others = project.uncounted.unbuilt.iter().map(|code| NotBuilt { path: &code.path, lines: code.lines });
    let mut all: Vec<NotBuilt<'_>> = with_page.chain(others).filter(|code| code.lines > 0).collect();
    all.sort_by_key(|code| code.path);
    all
}

pub fn text(analysis: &Analysis, out: &mut Out<'_>) -> io::Result<()> {
    let before = analysis.comparison.as_ref().map(|comparison| comparison.before).unwrap_or_default();
    let (project, patch) = (&analysis.project, analysis.patch.as_ref());
    let mut rows: Vec<_> =
        project.totals.measured().map(|(metric, ratio)| (metric.title(), ratio, before.get(metric))).collect();
    rows.extend(patch.map(|patch| ("Patch", patch.total, Ratio::default())));
    rows.extend(
        patch.and_then(|patch| patch.branches.measured()).map(|branches| (" branches", branches, Ratio::default())),
    );
    let width = rows.iter().map(|(_, ratio, _)| ratio.to_string().len()).max().unwrap_or(0);
    for (title, ratio, before) in rows {
        let change = ratio.change_since(before).map(|change| format!("  {change}")).unwrap_or_default();
        writeln!(out, "{title:<10}{:>6}  {:>width$}{change}", ratio.rate(), ratio.to_string())?;
    }
    write!(out, "{} from {}", counted(analysis.project.files.len(), "source file"), analysis.log.origin())?;
    if let Some(comparison) = &analysis.comparison {
        write!(
            out,
            "; {} lost and {} gained since the baseline",
            counted(comparison.lost_lines(), "line"),
            comparison.gained_lines()
        )?;
        if comparison.lost_branches() > 0 {
            write!(out, "; {} lost", counted(comparison.lost_branches(), "branch"))?;
        }
    }
    writeln!(out)?;
    let of_tests = project.tests.trouble_sentences();
    for sentence in beside_totals(project).into_iter().chain(of_tests).chain(analysis.objection()) {
        writeln!(out, "{}", printable(&sentence))?;
    }
    if let Some(patch) = patch {
        list("Changed, but not built:", patch.places(project, |file| &file.uncompiled), out)?;
        list("Changed, but excluded:", patch.places(project, |file| &file.excluded), out)?;
    }
    if let Some(dropped) = analysis.comparison.as_ref().map(|c| &c.dropped).filter(|dropped| !dropped.is_empty()) {
        writeln!(out, "No longer measured: {}", printable(&some_of(dropped)))?;
    }
    let unmeasured = analysis.patch.iter().flat_map(|patch| &patch.unmeasured);
    list("Changed, but no report measures them:", unmeasured.cloned().collect(), out)?;
    let owners = analysis.blame.iter().flat_map(|blame| &blame.owners);
    let row = |name: &str, lines: Ratio| format!("{:>6}  {:>width$}  {name}", lines.rate(), lines.to_string());
    list("Lines by author:", owners.map(|owner| row(&owner.name, owner.lines)).collect(), out)
}

/// A sentence on the unused functions that count as missed, and on the product code that the totals leave out.
pub fn beside_totals(project: &Project) -> Option<String> {
    let amounts = [
        (project.unused_functions(), "unused function", "counted as missed"),
        (project.lines_excluded(), "line", "excluded"),
        (project.lines_not_built(), "line", "not built"),
        (project.lines_unrecorded(), "line", "in no report"),
    ];
    let parts: Vec<String> = amounts
        .iter()
        .filter(|(count, ..)| *count > 0)
        .map(|(count, noun, fate)| format!("{} {fate}", counted(*count, noun)))
        .collect();
    (!parts.is_empty()).then(|| parts.join("; "))
}

fn list(title: &str, rows: Vec<String>, out: &mut Out<'_>) -> io::Result<()> {
    if !rows.is_empty() {
        writeln!(out, "{title}")?;
    }
    rows.iter().take(MOST_ROWS).try_for_each(|row| writeln!(out, "  {}", printable(row)))?;
    match rows.len().saturating_sub(MOST_ROWS) {
        0 => Ok(()),
        more => writeln!(out, "  and {more} more; --format json lists all"),
    }
}
