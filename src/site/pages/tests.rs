//! The list of tests, and a page for each with the lines that only it reaches.

use rayon::prelude::*;

use crate::index::reach::{self, Reach};
use crate::model::{Metric, Ratio, TestId, TestResult, Totals};
use crate::site::context::{Page, Site};
use crate::site::parts::frame::{cards, frame, top_frame};
use crate::site::parts::long_table::paged;
use crate::site::parts::table::{Column, Entry, Plan, names};
use crate::site::parts::{comparison, lines};
use crate::site::url::{self, Anchor};
use crate::site::view::figure::Number;
use crate::site::view::frame::{Frame, Link};
use crate::site::view::pages;
use crate::site::view::table::{Cell, Group, Kind, Name, Table};
use crate::support::error::Result;
use crate::support::text::counted;

/// The most covering tests that a row names. With more, it links to the test's own page.
const FEW_TESTS: usize = 3;

/// A test's share of each metric that is tracked by test.
fn shares(reach: &Reach, whole: &Totals) -> Totals {
    let (lines, functions) =
        (Ratio::new(reach.lines, whole.lines.total), Ratio::new(reach.functions, whole.functions.total));
    // An export may lack the tests of branches, and 0 would then be wrong.
    let branches = Ratio::new(reach.branches, if reach.branches > 0 { whole.branches.total } else { 0 });
    Totals { lines, functions, branches, ..Totals::default() }
}

pub fn write(site: &Site<'_>) -> Result<()> {
    if !site.project.has_tests_to_list() {
        return Ok(());
    }
    if !site.project.has_tests() {
        let (frame, troubled) = start(site.page(url::TESTS))?;
        return site.page(url::TESTS).write(&pages::Tests { frame, troubled, scripts: None, all: None });
    }
    // genhtml pages name no tests, so their files are left out of the totals that each test is measured against.
    let whole: Totals =
        site.project.files.iter().filter(|file| file.data.page.is_none()).map(|file| &file.totals).sum();
    let reach = reach::reach(site.project);
    list(site, &reach, &whole)?;
    (0..reach.len()).into_par_iter().try_for_each(|at| one(site, at, &reach[at], &whole))
}

/// The frame of the list, and the tests that need a look, the worst first.
fn start(page: Page<'_>) -> Result<(Frame<'_>, Option<Table>)> {
    let (tests, urls) = (&page.site.project.tests, &page.site.urls.tests);
    let mut facts = vec![counted(tests.results.len(), "test")];
    facts.extend(tests.troubles().iter().map(|(trouble, names)| format!("{} {}", names.len(), trouble.words())));
    let frame = Frame { facts, ..top_frame(page, url::TESTS, "Tests") };
    let mut troubled: Vec<&TestResult> = tests.results.iter().filter(|test| test.trouble().is_some()).collect();
    troubled.sort_by_key(|test| test.trouble());
    let columns = vec![
        Column::new("outcome", "Outcome", Kind::Word, |test: &&TestResult| Cell::Text(trouble_of(Some(test)).into())),
        Column::new("coverage", "Its coverage", Kind::Word, |test: &&TestResult| {
            Cell::Text(if test.measured { "counts" } else { "none" }.into())
        }),
    ];
    let name = |test: &&TestResult| {
        let url = tests.id_of(&test.name).and_then(|at| urls.get(at as usize));
        Name::new(test.name.clone(), url.map(|url| page.href(url.as_str(), Anchor::Top)))
    };
    let plan = Plan::new(names("test", "Test"), name, columns, troubled);
    let troubled = paged(page, &frame, ("troubled", "Failed, skipped or not measured"), &plan)?;
    Ok((frame, troubled))
}

fn trouble_of(test: Option<&TestResult>) -> &'static str {
    test.and_then(TestResult::trouble).map_or("", |trouble| trouble.words())
}

fn list(site: &Site<'_>, reach: &[Reach], whole: &Totals) -> Result<()> {
    let (tests, page) = (&site.project.tests.names, site.page(url::TESTS));
    let (frame, troubled) = start(page)?;
    let result = |at: usize| site.project.tests.result_of(at as TestId);
    let rate = |metric: Metric| {
        let cell =
            move |&at: &usize| site.figure(shares(&reach[at], whole).get(metric), false).map_or(Cell::Dash, Cell::Rate);
        Column::new(metric.key(), metric.title(), Kind::Rate, cell)
    };
    let columns = vec![
        rate(Metric::Lines),
        rate(Metric::Functions),
        Column::count("only-here", "Only here", |&at: &usize| Some(reach[at].only_lines())),
        Column::count("only-branches", "Branches only here", |&at: &usize| {
            (whole.branches.total > 0).then(|| only_branches(&reach[at]))
        }),
        Column::count("time", "Time, ms", |&at: &usize| Some((result(at)?.seconds? * 1000.0).round() as u64)),
        Column::new("number", "Number", Kind::Ordinal, |&at| Cell::Number(Number(at as u64 + 1))),
        Column::new("covered-by", "Covered by", Kind::Word, |&at: &usize| {
            let others = &reach[at].covered_by;
            match others.len() {
                0 => Cell::Dash,
                1..=FEW_TESTS => Cell::Links(others.iter().map(|&other| link(page, other as usize)).collect()),
                many => Cell::Links(vec![Link::new(
                    page.href(site.urls.tests[at].as_str(), Anchor::Named("covered")),
                    counted(many, "test"),
                )]),
            }
        }),
    ];
    let name = |&at: &usize| Name {
        tag: trouble_of(result(at)),
        note: identical_note(site, at, &reach[at]).unwrap_or_default().into(),
        ..Name::new(tests[at].as_str(), Some(link(page, at).href))
    };
    let group = |(is_chosen, title): (bool, &'static str)| {
        let members: Vec<usize> = (0..tests.len()).filter(|&at| reach[at].is_chosen == is_chosen).collect();
        let heading =
            Entry::group(Group { text: title.into(), remark: counted(members.len(), "test"), ..Group::default() });
        (!members.is_empty()).then_some(heading).into_iter().chain(members.into_iter().map(Entry::Item))
    };
    let entries = [(true, "The minimal set"), (false, "The others")].into_iter().flat_map(group).collect();
    let all = paged(
        page,
        &frame,
        ("all", "What each test reaches"),
        &Plan::grouped(names("test", "Test"), name, columns, entries),
    )?;
    let scripts = Some((site.test_script.as_str(), comparison::write(site)?));
    page.write(&pages::Tests { frame, troubled, scripts, all })
}

fn link(page: Page<'_>, test: usize) -> Link<'_> {
    page.link(page.site.urls.tests[test].as_str(), page.site.project.tests.names[test].as_str())
}

fn only_branches(reach: &Reach) -> u64 {
    reach.only_branches.iter().map(|(_, lines)| lines.len() as u64).sum()
}

fn identical_note(site: &Site<'_>, at: usize, reach: &Reach) -> Option<String> {
    let first = reach.identical? as usize;
    Some(if first == at {
        "has identical tests".into()
    } else {
        format!("identical to {}", site.project.tests.names[first])
    })
}

fn one(site: &Site<'_>, at: usize, reach: &Reach, whole: &Totals) -> Result<()> {
    let (page, result) = (site.page(site.urls.tests[at].as_str()), site.project.tests.result_of(at as TestId));
    let frame = Frame {
        crumbs: vec![page.link(url::TESTS, "Tests")],
        facts: reach
            .is_chosen
            .then(|| "In the minimal set".into())
            .into_iter()
            .chain(identical_note(site, at, reach))
            .chain(result.and_then(TestResult::trouble).map(|trouble| format!("Outcome: {}", trouble.words())))
            .chain(result.and_then(|result| result.seconds).map(|seconds| format!("{seconds:.2} s")))
            .collect(),
        cards: cards(page, &shares(reach, whole), None, false),
        ..frame(page, url::TESTS, "test", site.project.tests.names[at].as_str())
    };
    let title = format!("{} that only this test reaches", counted(reach.only_lines(), "line"));
    let plan = lines::by_file(page, reach.only.iter().map(|(file, lines)| (*file, &lines[..])));
    // The lines that only this test reaches are listed above, and so are their branches.
    let on_shared_lines = |(file, lines): &(usize, Vec<u32>)| {
        let own = reach.only.binary_search_by_key(file, |(file, _)| *file).map_or(&[][..], |at| &reach.only[at].1);
        let once_each = lines.chunk_by(u32::eq).map(|alike| alike[0]);
        Some((*file, once_each.filter(|line| own.binary_search(line).is_err()).collect::<Vec<u32>>()))
            .filter(|(_, lines)| !lines.is_empty())
    };
    let branch_lines: Vec<(usize, Vec<u32>)> = reach.only_branches.iter().filter_map(on_shared_lines).collect();
    let branches = lines::by_file(page, branch_lines.iter().map(|(file, lines)| (*file, &lines[..])));
    let branches_title = "Shared lines with a branch that only this test takes";
    page.write(&pages::Test {
        only: paged(page, &frame, ("only", &title), &plan)?,
        only_branches: paged(page, &frame, ("only-branches", branches_title), &branches)?,
        covered_by: reach.covered_by.iter().map(|&other| link(page, other as usize)).collect(),
        frame,
    })
}
