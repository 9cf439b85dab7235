//! The rankings: what to test next, what never ran, what is risky and what is hot.

use crate::index::rankings::{self, Rankings};
use crate::index::{Function, FunctionId};
use crate::model::Totals;
use crate::site::html::Link;
use crate::site::page::{Content, Frame, Page, Section};
use crate::site::rows::{FunctionLayout, count_cell};
use crate::site::table::Column;
use crate::site::url::{self, Anchor};
use crate::site::{RANKING_LENGTH, Site};
use crate::support::error::Result;
use crate::support::text::Grouped;

pub fn write(site: &Site<'_>) -> Result<()> {
    let (project, page) = (site.project, site.page(url::NEXT));
    let mut frame = page.frame(url::NEXT, "", "What to test next");
    let mut sections = sections(page, &frame, site.rankings(), &project.totals)?;

    let mut files: Vec<usize> =
        (0..project.files.len()).filter(|&at| project.files[at].totals.lines.missed() > 0).collect();
    files.sort_by_key(|&at| std::cmp::Reverse(project.files[at].totals.lines.missed()));
    let layout = page.totals_layout(&project.totals);
    let rows = files.into_iter().take(RANKING_LENGTH).map(|at| page.file_row(&layout, at, 0));
    sections.extend(page.table(&frame, ("files", "Files with the largest gaps"), layout.columns("File"), rows)?);

    let names = [
        ("functions", "Functions"),
        ("classes", "Classes"),
        ("unrun", "Never ran"),
        ("risk", "Risk"),
        ("hottest", "Hottest"),
        ("files", "Files"),
    ];
    let present = names.into_iter().filter(|(id, _)| sections.iter().any(|section| section.id == *id));
    frame.tabs = present.map(|(id, name)| Link::new(page.href(url::NEXT, Anchor::Named(id)), name)).collect();
    if sections.is_empty() {
        sections.push(Section::new("none", "", Content::Nothing).with_lead("Everything that was measured ran."));
    }
    page.write(&frame, &sections)
}

/// `whole` is the totals of what was ranked.
pub fn sections<'a>(page: Page<'a>, frame: &Frame<'a>, ranked: &Rankings, whole: &Totals) -> Result<Vec<Section<'a>>> {
    let title = format!("Classes that never ran ({})", Grouped(ranked.unrun_classes.len() as u64));
    let unrun = class_table(page, frame, ("unrun", &title), &ranked.unrun_classes, whole)?;
    let risky =
        function_table(page, frame, ("risk", "Riskiest functions"), &ranked.risky, Some(("Risk", rankings::risk)))?;
    let risky = risky.map(|section| section.with_lead("Many branches and little coverage."));
    let hottest = function_table(page, frame, ("hottest", "Hottest functions"), &ranked.hottest, None)?;
    Ok([
        functions(page, frame, &ranked.functions)?,
        classes(page, frame, &ranked.classes, whole)?,
        unrun,
        risky,
        hottest,
    ]
    .into_iter()
    .flatten()
    .collect())
}

pub fn functions<'a>(page: Page<'a>, frame: &Frame<'a>, ranked: &[FunctionId]) -> Result<Option<Section<'a>>> {
    let missed: Score = ("Lines missed", |function| function.lines.missed());
    function_table(page, frame, ("functions", "Functions to test next"), ranked, Some(missed))
}

pub fn classes<'a>(page: Page<'a>, frame: &Frame<'a>, ranked: &[usize], whole: &Totals) -> Result<Option<Section<'a>>> {
    class_table(page, frame, ("classes", "Classes to test next"), ranked, whole)
}

/// A column's title, and the figure that the functions are ranked by.
type Score = (&'static str, fn(&Function) -> u64);

fn function_table<'a>(
    page: Page<'a>,
    frame: &Frame<'a>,
    heading: (&'static str, &str),
    ids: &[FunctionId],
    score: Option<Score>,
) -> Result<Option<Section<'a>>> {
    let function = |id: &FunctionId| page.site.project.function(*id).1;
    let layout = FunctionLayout::of(ids.iter().map(function));
    let score = score.filter(|_| layout.has_lines());
    let mut columns = layout.columns("Function");
    columns.extend(score.map(|(title, _)| Column::number(title)));
    let rows =
        ids.iter().map(|id| {
            let mut row = page.qualified_function_row(layout, *id);
            let has_lines = function(id).lines.total > 0;
            row.cells.extend(score.map(|(_, score)| {
                if has_lines { count_cell(score(function(id))) } else { crate::site::row::Cell::Dash }
            }));
            row
        });
    page.table(frame, heading, columns, rows)
}

fn class_table<'a>(
    page: Page<'a>,
    frame: &Frame<'a>,
    heading: (&'static str, &str),
    classes: &[usize],
    whole: &Totals,
) -> Result<Option<Section<'a>>> {
    // Pages give totals for files, but no lines that could be shared out to classes.
    let has_lines = classes.iter().any(|&at| page.site.project.scopes[at].totals.lines.total > 0);
    let layout = page.totals_layout(&if has_lines {
        *whole
    } else {
        Totals { functions: whole.functions, ..Totals::default() }
    });
    page.table(frame, heading, layout.columns("Class"), classes.iter().map(|&at| page.scope_row(&layout, at, true)))
}
