//! A summary for a pull request or a job.
//!
//! Every list and every text in it is capped, which keeps the whole under the 65,536 characters of a
//! GitHub comment, and so far under the 1 MiB of a job summary.

use std::io::{self, Write};

use super::Out;
use crate::analysis::Analysis;
use crate::change::{by_function, describe_run, runs};
use crate::gates::Verdict;
use crate::index::{Project, rankings};
use crate::model::{Metric, Ratio, Totals};
use crate::support::text::{Grouped, counted, printable, shorten};

const MOST_ROWS: usize = 25;
const MOST_RUNS: usize = 8;
/// After escaping.
const LONGEST_TEXT: usize = 200;

pub fn write(analysis: &Analysis, out: &mut Out<'_>) -> io::Result<()> {
    let Analysis { project, comparison, patch, log, .. } = analysis;
    writeln!(out, "## {}\n", escaped(analysis.settings.title()))?;
    let metrics: Vec<Metric> =
        project.totals.measured().map(|(metric, _)| metric).filter(|metric| *metric != Metric::Symbols).collect();
    let row = |name: String, now: &Totals, before: Option<Totals>| {
        let cells = metrics.iter().map(|&metric| figure(now.get(metric), before.map(|before| before.get(metric))));
        std::iter::once(name).chain(cells).collect::<Vec<_>>()
    };
    let whole = row(
        format!("**All {}**", counted(project.files.len(), "file")),
        &project.totals,
        comparison.as_ref().map(|c| c.before),
    );
    let parts =
        project.components.iter().enumerate().map(|(at, part)| {
            row(escaped(&part.name), &part.totals, comparison.as_ref().and_then(|c| c.components[at]))
        });
    let titles: Vec<&str> = std::iter::once("").chain(metrics.iter().map(|metric| metric.title())).collect();
    table(&titles, 1, std::iter::once(whole).chain(parts), out)?;

    let unmet: Vec<_> = analysis.gates.iter().filter(|gate| gate.verdict() != Verdict::Passed).collect();
    for gate in unmet.iter().take(MOST_ROWS) {
        writeln!(out, "- **Gate failed:** {}", escaped(&gate.to_string()))?;
    }
    match (unmet.len(), analysis.gates.len()) {
        (_, 0) => {}
        (0, passed) => writeln!(out, "{} passed.\n", counted(passed, "gate"))?,
        (failed, all) => writeln!(out, "\n{failed} of {} failed.\n", counted(all, "gate"))?,
    }
    if let Some(patch) = patch {
        writeln!(out, "### Patch\n")?;
        match patch.total {
            Ratio { total: 0, .. } => writeln!(out, "The diff changes no instrumented line.\n")?,
            total => writeln!(out, "{} of changed lines ran ({total}).\n", total.rate())?,
        }
        lines_table(
            "Changed lines that no test runs",
            project,
            patch.files.iter().map(|(at, file)| (*at, &file.missed[..])),
            out,
        )?;
    }
    if let Some(comparison) = comparison {
        let (lost, gained) = (counted(comparison.lost_lines(), "line"), Grouped(comparison.gained_lines()));
        writeln!(out, "### Since the baseline\n\n{lost} lost coverage, and {gained} gained it.\n")?;
        lines_table(
            "Lines that no longer run",
            project,
            comparison.changes().map(|(at, change)| (at, &change.lost.lines[..])),
            out,
        )?;
        let lost = comparison
            .changes()
            .flat_map(|(at, change)| change.lost.functions.iter().map(move |&index| (&project.files[at], index)));
        let rows = lost.map(|(file, index)| vec![code(&file.name), code(&file.qualified_name(&file.functions[index]))]);
        table(&["File", "Function that no longer runs"], 2, rows, out)?;
    }
    if patch.is_none() && comparison.is_none() {
        let gaps =
            rankings::rank(project, 0..project.files.len(), 5).functions.into_iter().map(|id| project.function(id));
        let missed = |lines: Ratio| {
            lines.measured().map_or_else(|| "never ran".into(), |lines| Grouped(lines.missed()).to_string())
        };
        let rows = gaps.map(|(file, function)| {
            vec![code(&file.qualified_name(function)), code(&file.name), missed(function.lines)]
        });
        table(&["Test next", "File", "Lines missed"], 2, rows, out)?;
    }
    for (faults, what) in [(&log.errors, "unreadable report"), (&log.warnings, "warning")] {
        if !faults.is_empty() {
            writeln!(out, "**{}**; see the log or the site's Reports page.\n", counted(faults.len(), what))?;
        }
    }
    Ok(())
}

fn figure(now: Ratio, before: Option<Ratio>) -> String {
    let change =
        before.and_then(|before| now.change_since(before)).map(|change| format!(" {change}")).unwrap_or_default();
    now.measured().map_or_else(|| now.rate(), |now| format!("{} ({now}){change}", now.rate()))
}

fn lines_table<'l>(
    title: &str,
    project: &Project,
    lines: impl Iterator<Item = (usize, &'l [u32])>,
    out: &mut Out<'_>,
) -> io::Result<()> {
    let stretches = lines.flat_map(|(at, lines)| {
        by_function(&project.files[at], lines).into_iter().map(move |stretch| (&project.files[at], stretch))
    });
    let rows = stretches.map(|(file, stretch)| {
        let function =
            stretch.function.map(|index| code(&file.qualified_name(&file.functions[index]))).unwrap_or_default();
        let mut shown: Vec<String> = runs(&stretch.lines).take(MOST_RUNS + 1).map(|run| describe_run(&run)).collect();
        shown.iter_mut().skip(MOST_RUNS).for_each(|more| *more = "…".into());
        vec![code(&file.name), function, shown.join(", ")]
    });
    table(&["File", "Function", title], 3, rows, out)
}

/// Writes nothing if there are no rows. Columns after the first `text_columns` hold numbers.
fn table(
    titles: &[&str],
    text_columns: usize,
    mut rows: impl Iterator<Item = Vec<String>>,
    out: &mut Out<'_>,
) -> io::Result<()> {
    let shown: Vec<_> = rows.by_ref().take(MOST_ROWS).collect();
    if shown.is_empty() {
        return Ok(());
    }
    let rules: Vec<&str> = (0..titles.len()).map(|column| if column < text_columns { "---" } else { "--:" }).collect();
    writeln!(out, "| {} |\n|{}|", titles.join(" | "), rules.join("|"))?;
    shown.iter().try_for_each(|cells| writeln!(out, "| {} |", cells.join(" | ")))?;
    match rows.count() {
        0 => writeln!(out),
        more => writeln!(out, "\nThe site lists {} more.\n", Grouped(more as u64)),
    }
}

/// A code span, unless the text could end one or be taken for markup by a careless renderer.
fn code(text: &str) -> String {
    if text.contains(['`', '|', '<', '[', '\\']) {
        escaped(text)
    } else {
        format!("`{}`", printable(&shorten(text, LONGEST_TEXT / 2)))
    }
}

fn escaped(text: &str) -> String {
    let mut out = String::new();
    for c in printable(text).chars() {
        match c {
            _ if out.len() > LONGEST_TEXT => return out + "…",
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '&' => out.push_str("&amp;"),
            // A joiner keeps GitHub from making a mention or a link.
            '@' | '#' => out.extend(['\\', c, '\u{2060}']),
            '/' if out.ends_with(':') => out.extend(['\u{2060}', c]),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '!' | '$' => out.extend(['\\', c]),
            _ => out.push(c),
        }
    }
    out
}
