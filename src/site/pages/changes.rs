//! What a patch missed, and what moved since the baseline.

use crate::change::{Comparison, FileChange, Patch, PatchedFile, Shift};
use crate::index::FunctionId;
use crate::model::Metric;
use crate::site::context::{Page, Site};
use crate::site::parts::frame::{patch_card, project_cards, top_frame};
use crate::site::parts::long_table::paged;
use crate::site::parts::table::{Column, Plan, code_names, names};
use crate::site::parts::totals::{self, Item};
use crate::site::parts::{functions, lines};
use crate::site::url;
use crate::site::view::figure::Number;
use crate::site::view::frame::Frame;
use crate::site::view::pages;
use crate::site::view::table::{Cell, Kind, Name};
use crate::support::error::Result;
use crate::support::text::counted;

pub fn write(site: &Site<'_>) -> Result<()> {
    let (patch, comparison, page) =
        (site.analysis.patch.as_ref(), site.analysis.comparison.as_ref(), site.page(url::CHANGES));
    if patch.is_none() && comparison.is_none() {
        return Ok(());
    }
    let mut frame = top_frame(page, url::CHANGES, "Changes");
    frame.cards.extend(patch_card(page));
    frame.cards.extend(project_cards(page).into_iter().filter(|card| card.title != Metric::Symbols.title()));
    page.write(&pages::Changes {
        patch: patch.map(|patch| of_patch(page, &frame, patch)).transpose()?,
        baseline: comparison.map(|comparison| of_baseline(page, &frame, comparison)).transpose()?,
        frame,
    })
}

fn of_patch<'a>(page: Page<'a>, frame: &Frame<'a>, patch: &'a Patch) -> Result<pages::Patch<'a>> {
    type Patched<'p> = (&'p usize, &'p PatchedFile);
    let missed = lines::by_file_and_function(page, patch.files.iter().map(|(at, file)| (*at, &file.missed[..])));
    let columns = vec![
        Column::new("changed-lines", "Changed lines", Kind::Rate, move |(_, file): &Patched<'_>| {
            page.site.figure(file.lines, false).map_or(Cell::Dash, Cell::Rate)
        }),
        Column::count("lines-missed", "Lines missed", |(_, file): &Patched<'_>| Some(file.lines.missed())),
    ];
    let name = move |(at, file): &Patched<'_>| Name {
        is_full: Some(file.missed.is_empty()),
        ..totals::file_name(page, **at, 0)
    };
    Ok(pages::Patch {
        lines: counted(patch.total.total, "line"),
        missed: Number(patch.total.missed()),
        is_empty: patch.total.total == 0,
        missed_lines: paged(page, frame, ("missed", "Changed lines that no test runs"), &missed)?,
        files: paged(
            page,
            frame,
            ("changed", "Changed files"),
            &Plan::new(names("file", "File"), name, columns, &patch.files),
        )?,
        unmeasured: patch.unmeasured.iter().map(|path| path.as_str().into()).collect(),
    })
}

fn of_baseline<'a>(page: Page<'a>, frame: &Frame<'a>, comparison: &'a Comparison) -> Result<pages::Baseline<'a>> {
    let project = page.site.project;
    let lines = |heading, pick: fn(&FileChange) -> &Shift| {
        paged(
            page,
            frame,
            heading,
            &lines::by_file_and_function(page, comparison.changes().map(|(at, change)| (at, &pick(change).lines[..]))),
        )
    };
    let functions = |heading, pick: fn(&FileChange) -> &Shift| {
        let of_file = |(at, change)| {
            pick(change).functions.iter().map(move |&index| FunctionId { file: at as u32, index: index as u32 })
        };
        paged(page, frame, heading, &functions::plan(page, None, comparison.changes().flat_map(of_file)))
    };
    let totals = |heading, first, items: Vec<Item<'a>>| paged(page, frame, heading, &totals::plan(page, first, items));
    let files = (0..project.files.len())
        .filter(|&at| comparison.files[at].as_ref().map(|change| change.before) != Some(project.files[at].totals));
    let classes = (0..project.scopes.len())
        .filter(|&at| project.scopes[at].acts_as_class() && comparison.scopes[at] != Some(project.scopes[at].totals));
    let tables = vec![
        lines(("lost", "Lines that no longer run"), |change| &change.lost)?,
        functions(("lost-functions", "Functions that no longer run"), |change| &change.lost)?,
        lines(("gained", "Lines that run now"), |change| &change.gained)?,
        functions(("gained-functions", "Functions that run now"), |change| &change.gained)?,
        totals(
            ("components", "Components"),
            names("component", "Component"),
            (0..project.components.len()).map(Item::Component).collect(),
        )?,
        totals(
            ("files", "Files whose figures changed"),
            names("file", "File"),
            files.map(|at| Item::File(at, 0)).collect(),
        )?,
        totals(
            ("classes", "Classes whose figures changed"),
            code_names("class", "Class"),
            classes.map(|at| Item::Scope(at, true)).collect(),
        )?,
    ];
    Ok(pages::Baseline {
        lost: counted(comparison.lost_lines(), "line"),
        gained: counted(comparison.gained_lines(), "line"),
        is_by_number: page.site.analysis.patch.is_none(),
        tables,
        gone: comparison.gone.iter().map(|path| path.as_str().into()).collect(),
    })
}
