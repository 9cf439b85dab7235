//! Tables of lines, by file or by function.

use std::borrow::Cow;

use super::table::{Column, Entry, Plan, names};
use super::{functions, totals};
use crate::change::{by_function, describe_run, gaps};
use crate::index::FunctionId;
use crate::site::context::Page;
use crate::site::url::Anchor;
use crate::site::view::frame::Link;
use crate::site::view::table::{Cell, Group, Kind, Name};
use crate::support::text::counted;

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
    Plan::grouped(functions::FUNCTIONS, name, columns(page), entries)
}
