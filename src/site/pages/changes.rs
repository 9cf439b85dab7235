//! What a patch missed, and what moved since the baseline.

use crate::change::{Comparison, EarlierTest, FileChange, Patch, PatchedFile, Shift};
use crate::index::FunctionId;
use crate::model::{Metric, TestId};
use crate::site::context::{Page, Site};
use crate::site::parts::frame::{patch_card, project_cards, top_frame};
use crate::site::parts::long_table::paged;
use crate::site::parts::table::{Column, Plan, code_names, names};
use crate::site::parts::test_sets::TestSets;
use crate::site::parts::totals::{self, Item};
use crate::site::parts::{functions, hunks, lines};
use crate::site::url::{self, Anchor};
use crate::site::view::changes;
use crate::site::view::figure::Number;
use crate::site::view::frame::{Frame, Link};
use crate::site::view::review::Hunks;
use crate::site::view::table::{Cell, Kind, Name};
use crate::support::error::Result;
use crate::support::text::{counted, counted_if_any};

pub fn write(site: &Site<'_>) -> Result<()> {
    let (patch, comparison, page) =
        (site.analysis.patch.as_ref(), site.analysis.comparison.as_ref(), site.page(url::CHANGES));
    if patch.is_none() && comparison.is_none() {
        return Ok(());
    }
    let mut frame = top_frame(page, url::CHANGES, "Changes");
    frame.cards.extend(patch_card(page));
    frame.cards.extend(project_cards(page).into_iter().filter(|card| card.title != Metric::Symbols.title()));
    let (sources, no_tests) = (patch.map(|patch| hunks::sources(page, patch)).unwrap_or_default(), TestSets::default());
    let patch =
        patch.map(|patch| of_patch(page, &frame, patch, hunks::hunks(page, &frame, patch, &sources, &no_tests)?));
    let (patch, baseline) =
        (patch.transpose()?, comparison.map(|comparison| of_baseline(page, &frame, comparison)).transpose()?);
    let sections =
        patch.iter().flat_map(changes::Patch::sections).chain(baseline.iter().flat_map(changes::Baseline::sections));
    let contents =
        sections.map(|(id, title)| Link::new(page.href(page.url, Anchor::Named(id)), title.to_owned())).collect();
    page.write(&changes::Changes { contents, patch, baseline, frame })
}

fn of_patch<'a>(page: Page<'a>, frame: &Frame<'a>, patch: &'a Patch, code: Hunks<'a>) -> Result<changes::Patch<'a>> {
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
    // Lines that never ran have a table of their own.
    let ran = |at: usize, line: u32| page.site.project.files[at].data.line(line).is_none_or(|line| line.count.ran());
    let untaken = |(&at, file): Patched<'_>| {
        (at, file.untaken.iter().map(|(line, _)| *line).filter(|&line| ran(at, line)).collect())
    };
    let untaken: Vec<(usize, Vec<u32>)> = patch.files.iter().map(untaken).collect();
    let untaken = lines::by_file_and_function(page, untaken.iter().map(|(at, lines)| (*at, &lines[..])));
    let test = |(test, _): &&(TestId, u64)| {
        Name::new(
            page.site.project.tests.names[*test as usize].as_str(),
            Some(page.href(page.site.urls.tests[*test as usize].as_str(), Anchor::Top)),
        )
    };
    let reached = Column::count("changed-lines", "Changed lines", |(_, lines): &&(TestId, u64)| Some(*lines));
    Ok(changes::Patch {
        code,
        ways: crate::site::parts::ways::of_patch(page, patch),
        untaken: counted_if_any(patch.branches.missed(), "branch"),
        removed: counted_if_any(patch.trimmed.values().map(PatchedFile::lines_removed).sum(), "line"),
        untaken_lines: paged(page, frame, ("untaken", "Changed lines that ran, with a branch never taken"), &untaken)?,
        tests: paged(
            page,
            frame,
            ("tests", "Tests that reach the patch"),
            &Plan::new(names("test", "Test"), test, vec![reached], &patch.tests),
        )?,
        lines: counted(patch.total.total, "line"),
        missed: Number(patch.total.missed()),
        is_empty: patch.total.total == 0,
        uncompiled_lines: paged(
            page,
            frame,
            ("not-built", "Changed lines that are not built"),
            &lines::by_file(page, patch.all().map(|(at, file)| (at, &file.uncompiled[..]))),
        )?,
        excluded_lines: paged(
            page,
            frame,
            ("excluded", "Changed lines that are excluded"),
            &lines::by_file(page, patch.all().map(|(at, file)| (at, &file.excluded[..]))),
        )?,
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

fn of_baseline<'a>(page: Page<'a>, frame: &Frame<'a>, comparison: &'a Comparison) -> Result<changes::Baseline<'a>> {
    let project = page.site.project;
    let gained =
        lines::by_file_and_function(page, comparison.changes().map(|(at, change)| (at, &change.gained.lines[..])));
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
    let once_each = |(at, change): (usize, &FileChange)| {
        (at, change.lost.branches.chunk_by(u32::eq).map(|alike| alike[0]).collect())
    };
    let branches: Vec<(usize, Vec<u32>)> = comparison.changes().map(once_each).collect();
    let branches = lines::by_file_and_function(page, branches.iter().map(|(at, lines)| (*at, &lines[..])));
    let tables = vec![
        paged(page, frame, ("earlier-tests", "Tests behind the loss"), &earlier_tests(comparison))?,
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
        paged(page, frame, ("lost", "Lines that no longer run"), &lines::lost(page, comparison))?,
        functions(("lost-functions", "Functions that no longer run"), |change| &change.lost)?,
        paged(page, frame, ("lost-branches", "Lines with a branch that is no longer taken"), &branches)?,
        paged(page, frame, ("gained", "Lines that run now"), &gained)?,
        functions(("gained-functions", "Functions that run now"), |change| &change.gained)?,
    ];
    Ok(changes::Baseline {
        lost: counted_if_any(comparison.lost_lines(), "line"),
        gained: counted_if_any(comparison.gained_lines(), "line"),
        lost_branches: counted_if_any(comparison.lost_branches(), "branch"),
        gone_tests: comparison.gone_tests_in_words(),
        basis: comparison.basis.clone(),
        tables,
        gone: comparison.gone.iter().map(|path| path.as_str().into()).collect(),
    })
}

fn earlier_tests(comparison: &Comparison) -> Plan<'_> {
    let now = |test: &&EarlierTest| Cell::Text(if test.is_gone { "gone" } else { "runs less" }.into());
    let has_gone = !comparison.tests.gone().is_empty();
    let columns = vec![
        Column::new("now", "Now", Kind::Text, move |test| if has_gone { now(test) } else { Cell::Dash }),
        Column::count("lines-lost", "Lines lost", |test: &&EarlierTest| Some(test.lost_lines)),
        Column::count("only-here", "Only it ran", |test: &&EarlierTest| Some(test.lost_lines_alone)),
    ];
    let name = |test: &&EarlierTest| Name::new(test.name.clone(), None);
    Plan::new(names("test", "Test"), name, columns, comparison.tests.behind_losses())
}
