//! What a patch missed, and what moved since the baseline.

use crate::change::{Comparison, Patch, Shift, by_function};
use crate::index::{FunctionId, Kind};
use crate::model::Totals;
use crate::site::Site;
use crate::site::page::{Content, Frame, Page, Section};
use crate::site::row::Row;
use crate::site::rows::{FunctionLayout, count_cell};
use crate::site::table::Column;
use crate::site::url::{self, Anchor};
use crate::support::error::Result;
use crate::support::text::{Grouped, counted};

/// Lists of names that have no table.
const MOST_NAMES: usize = 200;

pub fn write(site: &Site<'_>) -> Result<()> {
    let (patch, comparison, page) =
        (site.analysis.patch.as_ref(), site.analysis.comparison.as_ref(), site.page(url::CHANGES));
    if patch.is_none() && comparison.is_none() {
        return Ok(());
    }
    let mut frame = page.frame(url::CHANGES, "", "Changes");
    frame.cards.extend(patch.and_then(|patch| patch.total.measured()).map(|total| page.card("Patch", total)));
    frame.cards.extend(page.cards(
        &Totals { symbols: Default::default(), ..site.project.totals },
        comparison.map(|comparison| comparison.before),
        false,
    ));
    let mut sections = Vec::new();
    if let Some(patch) = patch {
        sections.extend(of_patch(page, &frame, patch)?);
    }
    if let Some(comparison) = comparison {
        sections.extend(of_baseline(page, &frame, comparison)?);
    }
    page.write(&frame, &sections)
}

fn of_patch<'a>(page: Page<'a>, frame: &Frame<'a>, patch: &'a Patch) -> Result<Vec<Section<'a>>> {
    let lead = match (patch.total.total, patch.total.missed()) {
        (0, _) => "The diff changes no line that can run.".into(),
        (total, 0) => {
            format!("The diff adds or changes {} that can run, and the tests leave none out.", counted(total, "line"))
        }
        (total, missed) => format!(
            "The diff adds or changes {} that can run. No test runs {} of them.",
            counted(total, "line"),
            Grouped(missed)
        ),
    };
    let title = "Changed lines that no test runs";
    let missed =
        lines_table(page, frame, ("missed", title), patch.files.iter().map(|(at, file)| (*at, &file.missed[..])))?;
    let missed = missed.unwrap_or_else(|| Section::new("missed", "The patch", Content::Nothing)).with_lead(lead);

    let row = |(&at, file): (&usize, &crate::change::PatchedFile)| {
        let cells = vec![page.rate_cell(file.lines, false), count_cell(file.lines.missed())];
        page.named_as_file(at, 0, Row { class: if file.missed.is_empty() { "f" } else { "" }, cells, ..Row::default() })
    };
    let columns = vec![Column::name("File"), Column::rate("Changed lines"), Column::number("Lines missed")];
    let files = page.table(frame, ("changed", "Changed files"), columns, patch.files.iter().map(row))?;
    Ok([Some(missed), files, names("unmeasured", "Changed files that no report measures", &patch.unmeasured)]
        .into_iter()
        .flatten()
        .collect())
}

fn of_baseline<'a>(page: Page<'a>, frame: &Frame<'a>, comparison: &'a Comparison) -> Result<Vec<Section<'a>>> {
    let project = page.site.project;
    let (lost, gained) = (counted(comparison.lost_lines(), "line"), counted(comparison.gained_lines(), "line"));
    let lead = format!(
        "{lost} ran in the baseline and did not run now; {gained} went the other way. Lines that the diff changes are not compared."
    );
    let mut sections = vec![Some(Section::new("baseline", "Since the baseline", Content::Nothing).with_lead(lead))];

    let mut shifts = |pick: fn(&crate::change::FileChange) -> &Shift, lines, functions| -> Result<()> {
        sections.push(lines_table(
            page,
            frame,
            lines,
            comparison.changes().map(|(at, change)| (at, &pick(change).lines[..])),
        )?);
        let of_file = |(at, change)| {
            pick(change).functions.iter().map(move |&index| FunctionId { file: at as u32, index: index as u32 })
        };
        let ids: Vec<FunctionId> = comparison.changes().flat_map(of_file).collect();
        let layout = FunctionLayout::of(ids.iter().map(|id| project.function(*id).1));
        sections.push(page.table(
            frame,
            functions,
            layout.columns("Function"),
            ids.iter().map(|id| page.qualified_function_row(layout, *id)),
        )?);
        Ok(())
    };
    shifts(
        |change| &change.lost,
        ("lost", "Lines that no longer run"),
        ("lost-functions", "Functions that no longer run"),
    )?;
    shifts(|change| &change.gained, ("gained", "Lines that run now"), ("gained-functions", "Functions that run now"))?;

    let layout = page.totals_layout(&project.totals);
    let components = (0..project.components.len()).map(|at| page.component_row(&layout, at));
    sections.push(page.table(frame, ("components", "Components"), layout.columns("Component"), components)?);
    let files = (0..project.files.len())
        .filter(|&at| comparison.files[at].as_ref().map(|change| change.before) != Some(project.files[at].totals));
    sections.push(page.table(
        frame,
        ("files", "Files whose figures changed"),
        layout.columns("File"),
        files.map(|at| page.file_row(&layout, at, 0)),
    )?);
    let changed = |&at: &usize| {
        project.scopes[at].kind != Kind::Namespace && comparison.scopes[at] != Some(project.scopes[at].totals)
    };
    let classes = (0..project.scopes.len()).filter(changed).map(|at| page.scope_row(&layout, at, true));
    sections.push(page.table(frame, ("classes", "Classes whose figures changed"), layout.columns("Class"), classes)?);
    sections.push(names("gone", "Files that are no longer measured", &comparison.gone));
    Ok(sections.into_iter().flatten().collect())
}

/// Lines by file, and in each file by function.
fn lines_table<'a>(
    page: Page<'a>,
    frame: &Frame<'a>,
    heading: (&'static str, &str),
    files: impl Iterator<Item = (usize, &'a [u32])>,
) -> Result<Option<Section<'a>>> {
    let columns = vec![Column::name("Function"), Column::text("Where"), Column::number("Lines")];
    let mut rows = Vec::new();
    for (at, lines) in files.filter(|(_, lines)| !lines.is_empty()) {
        let file = &page.site.project.files[at];
        rows.push(Row::group(
            file.name.as_str(),
            Some(page.file_href(at, Anchor::Top)),
            counted(lines.len(), "line"),
            columns.len(),
        ));
        for stretch in by_function(file, lines) {
            let function = |index: usize| {
                page.qualified_function_row(
                    FunctionLayout::of([].iter()),
                    FunctionId { file: at as u32, index: index as u32 },
                )
            };
            let named = stretch
                .function
                .map_or_else(|| Row { name: "(outside any function)".into(), ..Row::default() }, function);
            rows.push(Row {
                cells: vec![page.lines_cell(at, &stretch.lines), count_cell(stretch.lines.len() as u64)],
                ..named
            });
        }
    }
    page.table(frame, heading, columns, rows)
}

fn names<'a>(id: &'static str, title: &str, names: &[String]) -> Option<Section<'a>> {
    let more = names
        .len()
        .checked_sub(MOST_NAMES)
        .filter(|more| *more > 0)
        .map(|more| format!("and {} more", Grouped(more as u64)));
    (!names.is_empty())
        .then(|| Section::new(id, title, Content::List(names.iter().take(MOST_NAMES).cloned().chain(more).collect())))
}
