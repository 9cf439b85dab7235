//! A summary for a pull request or a job.
//!
//! Every list and every text in it is capped, which keeps the whole under the 65,536 characters of a
//! GitHub comment, and so far under the 1 MiB of a job summary.

use std::io::{self, Write};

use super::Out;
use crate::analysis::Analysis;
use crate::change::{Comparison, Patch, by_function, describe_run, runs};
use crate::gates::Verdict;
use crate::index::misses::Misses;
use crate::index::{Project, rankings};
use crate::model::{CodeCategory, Metric, Ratio, Totals};
use crate::source::Source;
use crate::support::sentence::Sentence;
use crate::support::text::{Grouped, counted, printable, shorten};

const MOST_ROWS: usize = 25;
/// The row limit for the lists that matter less.
const FEW_ROWS: usize = 10;
const NEXT_ROWS: usize = 5;
const MOST_RUNS: usize = 8;
/// The most bytes of one text, after escaping.
const LONGEST_TEXT: usize = 150;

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
    table(&titles, 1, MOST_ROWS, std::iter::once(whole).chain(parts), out)?;
    if let Some(sentence) = super::summary::beside_totals(project) {
        writeln!(out, "{sentence}.\n")?;
    }
    for (trouble, names) in project.tests.troubles() {
        let mut shown: Vec<String> = names.iter().take(FEW_ROWS).map(|name| code(name)).collect();
        shown.extend((names.len() > FEW_ROWS).then(|| "…".into()));
        writeln!(out, "**{}:** {}\n", trouble.of(names.len()), shown.join(", "))?;
    }

    if let Some(objection) = analysis.objection() {
        writeln!(out, "> {}\n", escaped_up_to(&objection, 3 * LONGEST_TEXT))?;
    }
    let unmet: Vec<_> = analysis.gates.iter().filter(|gate| gate.verdict() != Verdict::Passed).collect();
    for gate in unmet.iter().take(FEW_ROWS) {
        writeln!(out, "- **{}:** {}", gate.heading(), escaped_up_to(&gate.to_string(), 2 * LONGEST_TEXT))?;
    }
    match (unmet.len(), analysis.gates.len()) {
        (_, 0) => {}
        (0, passed) => writeln!(out, "{} passed.\n", counted(passed, "gate"))?,
        (unmet, all) => writeln!(out, "\n{unmet} of {} did not pass.\n", counted(all, "gate"))?,
    }
    patch.iter().try_for_each(|patch| of_patch(patch, analysis, out))?;
    comparison.iter().try_for_each(|comparison| of_baseline(comparison, project, out))?;
    if let Some(blame) = &analysis.blame {
        let rows = blame.owners.iter().map(|owner| vec![escaped(&owner.name), figure(owner.lines, None)]);
        table(&["Author", "Lines"], 1, FEW_ROWS, rows, out)?;
    }
    if patch.is_none() && comparison.is_none() {
        test_next(analysis, out)?;
    }
    for (faults, what) in [(&log.errors, "unreadable report"), (&log.warnings, "warning")] {
        if !faults.is_empty() {
            writeln!(out, "**{}**; see the log or the site's Reports page.\n", counted(faults.len(), what))?;
        }
    }
    Ok(())
}

/// The ways in; without sources, the functions with the most missed lines.
fn test_next(analysis: &Analysis, out: &mut Out<'_>) -> io::Result<()> {
    let project = &analysis.project;
    let has_sources = project.files.iter().any(|file| matches!(file.source, Source::Disk(_) | Source::Embedded(_)));
    if has_sources && !analysis.settings.options.no_source {
        let ways = analysis.ways();
        let rows = ways.live.iter().take(NEXT_ROWS).map(|way| {
            let lines = format!("{}{}", if way.is_estimated { "~" } else { "" }, Grouped(way.lines));
            vec![sentence(&ways.need(project, way.start)), code(&ways.place(project, way.start)), lines]
        });
        return table(&["Test next", "Where", "Lines behind it"], 2, NEXT_ROWS, rows, out);
    }
    let product = (0..project.files.len()).filter(|&at| project.files[at].category == CodeCategory::Product);
    let gaps = rankings::rank(project, product, NEXT_ROWS).functions.into_iter().map(|id| project.function(id));
    let missed =
        |lines: Ratio| lines.measured().map_or_else(|| "never ran".into(), |lines| Grouped(lines.missed()).to_string());
    let rows = gaps
        .map(|(file, function)| vec![code(&file.qualified_name(function)), code(&file.name), missed(function.lines())]);
    table(&["Test next", "File", "Lines missed"], 2, NEXT_ROWS, rows, out)
}

fn of_patch(patch: &Patch, analysis: &Analysis, out: &mut Out<'_>) -> io::Result<()> {
    let project = &analysis.project;
    match patch.total.measured() {
        None => write!(out, "### Patch\n\nThe diff changes no instrumented line.")?,
        Some(total) => write!(out, "### Patch\n\n{} of changed lines ran ({total}).", total.rate())?,
    }
    if let Some(branches) = patch.branches.measured() {
        write!(out, " {} of their branches were taken ({branches}).", branches.rate())?;
    }
    if !patch.unmeasured.is_empty() {
        write!(out, " **No report measures {}.**", counted(patch.unmeasured.len(), "changed source"))?;
    }
    writeln!(out, "\n")?;
    let unmeasured = patch.unmeasured.iter().map(|path| vec![code(path)]);
    table(&["Changed sources that no report measures"], 1, MOST_ROWS, unmeasured, out)?;
    let missed = patch.files.iter().map(|(at, file)| (*at, file.missed.clone()));
    lines_table("Changed lines that no test runs", MOST_ROWS, project, missed, out)?;
    let places = |pick| patch.places(project, pick).into_iter().map(|place| vec![code(&place)]);
    table(
        &["Changed lines that are not built, and count as missed"],
        1,
        FEW_ROWS,
        places(|file| &file.uncompiled),
        out,
    )?;
    table(&["Changed lines that are excluded"], 1, FEW_ROWS, places(|file| &file.excluded), out)?;
    let misses = patch.files.iter().flat_map(|(at, patched)| {
        let file = &project.files[*at];
        let misses = Misses::of(file, &patched.changed, !analysis.settings.options.no_source).into_iter();
        misses.map(|(line, miss)| vec![code(&format!("{}:{line}", file.name)), sentence(&miss)])
    });
    table(&["Changed line", "What no test does there"], 2, FEW_ROWS, misses, out)?;
    let tests = patch.test_names(project).into_iter().zip(&patch.tests);
    let rows = tests.map(|(name, (_, lines))| vec![code(name), Grouped(*lines).to_string()]);
    table(&["Test that reaches the patch", "Changed lines"], 1, FEW_ROWS, rows, out)
}

fn of_baseline(comparison: &Comparison, project: &Project, out: &mut Out<'_>) -> io::Result<()> {
    let (lost, gained) = (counted(comparison.lost_lines(), "line"), Grouped(comparison.gained_lines()));
    write!(out, "### Since the baseline\n\n{lost} lost coverage, and {gained} gained it.")?;
    if comparison.lost_branches() > 0 {
        write!(out, " {} lost it.", counted(comparison.lost_branches(), "branch"))?;
    }
    if let Some(sentence) = comparison.gone_tests_in_words() {
        write!(out, " {}.", escaped_up_to(&sentence, 2 * LONGEST_TEXT))?;
    }
    writeln!(out, "\n")?;
    let losses = || comparison.changes().map(|(at, change)| (at, &change.lost));
    let lines = losses().map(|(at, lost)| (at, lost.lines.clone()));
    lines_table("Lines that no longer run", MOST_ROWS, project, lines, out)?;
    let branches = losses().map(|(at, lost)| (at, lost.branches.clone()));
    branches_table("Lines with a branch no longer taken", project, branches, out)?;
    let functions =
        losses().flat_map(|(at, lost)| lost.functions.iter().map(move |&index| (&project.files[at], index)));
    let rows =
        functions.map(|(file, index)| vec![code(&file.name), code(&file.qualified_name(&file.functions[index]))]);
    table(&["File", "Function that no longer runs"], 2, MOST_ROWS, rows, out)?;
    let dropped = comparison.dropped.iter().map(|name| vec![code(name)]);
    table(&["Sources that no report measures any more"], 1, FEW_ROWS, dropped, out)
}

fn figure(now: Ratio, before: Option<Ratio>) -> String {
    let change =
        before.and_then(|before| now.change_since(before)).map(|change| format!(" {change}")).unwrap_or_default();
    now.measured().map_or_else(|| now.rate(), |now| format!("{} ({now}){change}", now.rate()))
}

/// Lists only the lines that ran, since those that never ran have a table of their own.
fn branches_table(
    title: &str,
    project: &Project,
    lines: impl Iterator<Item = (usize, Vec<u32>)>,
    out: &mut Out<'_>,
) -> io::Result<()> {
    let that_ran = lines.map(|(at, mut lines)| {
        lines.dedup();
        lines.retain(|&line| project.files[at].data.line(line).is_none_or(|line| line.count.ran()));
        (at, lines)
    });
    lines_table(title, FEW_ROWS, project, that_ran, out)
}

fn lines_table(
    title: &str,
    most: usize,
    project: &Project,
    lines: impl Iterator<Item = (usize, Vec<u32>)>,
    out: &mut Out<'_>,
) -> io::Result<()> {
    let stretches = lines.flat_map(|(at, lines)| {
        by_function(&project.files[at], &lines).into_iter().map(move |stretch| (&project.files[at], stretch))
    });
    let rows = stretches.map(|(file, stretch)| {
        let function =
            stretch.function.map(|index| code(&file.qualified_name(&file.functions[index]))).unwrap_or_default();
        let mut shown: Vec<String> = runs(&stretch.lines).take(MOST_RUNS + 1).map(|run| describe_run(&run)).collect();
        shown.iter_mut().skip(MOST_RUNS).for_each(|more| *more = "…".into());
        vec![code(&file.name), function, shown.join(", ")]
    });
    table(&["File", "Function", title], 3, most, rows, out)
}

/// Writes nothing if there are no rows. Columns after the first `text_columns` hold numbers.
fn table(
    titles: &[&str],
    text_columns: usize,
    most: usize,
    mut rows: impl Iterator<Item = Vec<String>>,
    out: &mut Out<'_>,
) -> io::Result<()> {
    let shown: Vec<_> = rows.by_ref().take(most).collect();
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

fn sentence(sentence: &Sentence) -> String {
    let mut text = String::new();
    for phrase in &sentence.0 {
        if text.len() > 4 * LONGEST_TEXT {
            return text + "…";
        }
        text += &if phrase.is_code { code(&phrase.text) } else { escaped(&phrase.text) };
    }
    text
}

fn escaped(text: &str) -> String {
    escaped_up_to(text, LONGEST_TEXT)
}

fn escaped_up_to(text: &str, longest: usize) -> String {
    let mut out = String::new();
    for c in printable(text).chars() {
        match c {
            _ if out.len() > longest => return out + "…",
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '&' => out.push_str("&amp;"),
            // An invisible word joiner keeps GitHub from making a mention or a link.
            '@' | '#' => out.extend(['\\', c, '\u{2060}']),
            '/' if out.ends_with(':') => out.extend(['\u{2060}', c]),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '!' | '$' => out.extend(['\\', c]),
            _ => out.push(c),
        }
    }
    out
}
