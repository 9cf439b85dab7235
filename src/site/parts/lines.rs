//! Tables of lines, by file or by function.

use std::borrow::Cow;

use super::table::{Column, Entry, Plan, names};
use super::{functions, totals};
use crate::change::{Comparison, by_function, describe_run, gaps};
use crate::index::FunctionId;
use crate::site::context::Page;
use crate::site::url::Anchor;
use crate::site::view::frame::Link;
use crate::site::view::table::{Cell, Group, Kind, Name};
use crate::support::text::{counted, some_of};

/// Some sorted lines of one file.
pub struct Lines<'a> {
    file: usize,
    function: Option<usize>,
    numbers: Cow<'a, [u32]>,
}

fn columns(page: Page<'_>) -> Vec<Column<'_, Lines<'_>>> {
    let links = move |lines: &Lines<'_>| {
        let link = |run| {
            Link::new(
                page.file_href(lines.file, Anchor::Line(*std::ops::RangeInclusive::start(&run))),
                describe_run(&run),
            )
        };
        Cell::Links(gaps(page.site.project.any_file(lines.file), &lines.numbers).map(link).collect())
    };
    vec![
        Column::new("where", "Where", Kind::Text, links),
        Column::count("lines", "Lines", |lines: &Lines<'_>| Some(lines.numbers.len() as u64)),
    ]
}

pub fn by_file<'a>(page: Page<'a>, files: impl Iterator<Item = (usize, &'a [u32])>) -> Plan<'a> {
    let items = files.filter(|(_, numbers)| !numbers.is_empty()).map(|(file, numbers)| Lines {
        file,
        function: None,
        numbers: numbers.into(),
    });
    Plan::new(
        names("file", "File"),
        move |lines: &Lines<'_>| totals::file_name(page, lines.file, 0),
        columns(page),
        items,
    )
}

/// Grouped by file.
pub fn by_file_and_function<'a>(page: Page<'a>, files: impl Iterator<Item = (usize, &'a [u32])>) -> Plan<'a> {
    grouped(page, files, columns(page))
}

/// The lines that no longer run, with the tests that used to run them.
pub fn lost<'a>(page: Page<'a>, comparison: &'a Comparison) -> Plan<'a> {
    let tests = |lines: &Lines<'_>| {
        let change = comparison.files[lines.file].as_ref();
        let tests = change.map(|change| change.earlier_tests_of(&lines.numbers)).unwrap_or_default();
        match &comparison.tests.names(&tests)[..] {
            [] => Cell::Dash,
            names => Cell::Text(some_of(names).into()),
        }
    };
    let mut columns = columns(page);
    columns.insert(1, Column::new("earlier-tests", "Used to run in", Kind::Text, tests));
    grouped(page, comparison.changes().map(|(at, change)| (at, &change.lost.lines[..])), columns)
}

fn grouped<'a>(
    page: Page<'a>,
    files: impl Iterator<Item = (usize, &'a [u32])>,
    columns: Vec<Column<'a, Lines<'a>>>,
) -> Plan<'a> {
    let mut entries = Vec::new();
    for (at, numbers) in files.filter(|(_, numbers)| !numbers.is_empty()) {
        let (file, href) = (&page.site.project.files[at], Some(page.file_href(at, Anchor::Top)));
        entries.push(Entry::group(Group {
            text: file.name.as_str().into(),
            href,
            remark: counted(numbers.len(), "line"),
            ..Group::default()
        }));
        let stretches = by_function(file, numbers).into_iter();
        entries.extend(
            stretches.map(|stretch| {
                Entry::Item(Lines { file: at, function: stretch.function, numbers: stretch.lines.into() })
            }),
        );
    }
    let name = move |lines: &Lines<'_>| match lines.function {
        Some(index) => Name {
            is_full: None,
            // The row is about some of its lines, which a mark for the whole function could contradict.
            state: None,
            ..functions::qualified_name(page, FunctionId { file: lines.file as u32, index: index as u32 })
        },
        None => Name::new("(outside any function)", None),
    };
    Plan::grouped(functions::FUNCTIONS, name, columns, entries)
}
