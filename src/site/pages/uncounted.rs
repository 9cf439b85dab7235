//! What stands beside the totals: exclusions, code that is not built, and code that is not product.

use crate::change::describe_run;
use crate::index::UnbuiltCode;
use crate::site::context::{Page, Site};
use crate::site::parts::frame::top_frame;
use crate::site::parts::long_table::paged;
use crate::site::parts::table::{Column, Plan, names};
use crate::site::parts::totals::file_name;
use crate::site::url::{self, Anchor};
use crate::site::view::pages;
use crate::site::view::table::{Cell, Kind, Name};
use crate::source::left_out::{Exclusion, Reason};
use crate::support::error::Result;
use crate::support::text::{counted, shorten};

const LONGEST_REASON: usize = 300;

pub fn write(site: &Site<'_>) -> Result<()> {
    if !site.project.has_uncounted_code() {
        return Ok(());
    }
    let page = site.page(url::UNCOUNTED);
    let frame = top_frame(page, url::UNCOUNTED, "Not counted");
    page.write(&pages::Uncounted {
        exclusions: paged(page, &frame, ("excluded", "Excluded"), &exclusions(page))?,
        not_built: paged(page, &frame, ("not-built", "Not built"), &not_built(page))?,
        other_code: paged(page, &frame, ("other", "Tests and other code"), &other_code(page))?,
        frame,
    })
}

/// Exclusions whose lines ran come first, since they are likely to be needless.
fn exclusions<'a>(page: Page<'a>) -> Plan<'a> {
    type Item<'a> = (usize, &'a Exclusion);
    let files = page.site.project.all_files().enumerate();
    let mut all: Vec<Item<'a>> =
        files.flat_map(|(at, file)| file.exclusions.iter().map(move |one| (at, one))).collect();
    all.sort_by_key(|(_, one)| one.excluded_lines.hit == 0);
    let name = move |&(at, one): &Item<'a>| {
        let file = page.site.project.any_file(at);
        let place = format!("{}:{}", file.file_name(), describe_run(&one.lines));
        Name {
            qualifier: file.folder_path().into(),
            tag: if one.excluded_lines.hit > 0 { "ran" } else { "" },
            ..Name::new(place, Some(page.file_href(at, Anchor::Line(*one.lines.start()))))
        }
    };
    // A reason is text from the source.
    let shows_source = !page.site.analysis.settings.options.no_source;
    let some = |count: u64| Some(count).filter(|count| *count > 0);
    let columns = vec![
        Column::new("reason", "Reason", Kind::Text, move |(_, one): &Item<'a>| match &*one.reason {
            reason if shows_source && !reason.is_empty() => {
                Cell::Text(shorten(reason, LONGEST_REASON).into_owned().into())
            }
            _ => Cell::Dash,
        }),
        Column::count("lines", "Lines", move |(_, one): &Item<'a>| some(one.excluded_lines.total)),
        Column::count("lines-ran", "Lines that ran", move |(_, one): &Item<'a>| some(one.excluded_lines.hit)),
        Column::count("branches", "Branches", move |(_, one): &Item<'a>| some(one.excluded_branches.total)),
    ];
    Plan::new(names("where", "Where"), name, columns, all)
}

enum Unbuilt<'a> {
    /// A file by its index in `Project::all_files`, and why some of its lines have no records.
    WithPage(usize, Reason),
    WithoutPage(&'a UnbuiltCode),
}

fn not_built<'a>(page: Page<'a>) -> Plan<'a> {
    let project = page.site.project;
    let files = [Reason::NotBuilt, Reason::Unrecorded].into_iter().flat_map(|reason| {
        project
            .all_files()
            .enumerate()
            .map(move |(at, file)| (Unbuilt::WithPage(at, reason), file.count_left_out(reason)))
    });
    let others = project.uncounted.unbuilt.iter().map(|code| (Unbuilt::WithoutPage(code), code.lines));
    let mut all: Vec<(Unbuilt<'a>, u64)> = files.chain(others).filter(|(_, lines)| *lines > 0).collect();
    all.sort_by_key(|(_, lines)| std::cmp::Reverse(*lines));
    let name = move |(code, _): &(Unbuilt<'a>, u64)| match *code {
        Unbuilt::WithPage(at, reason) => {
            let first = project.any_file(at).left_out.iter().find(|one| one.reason == reason);
            let href = first.map(|first| page.file_href(at, Anchor::Line(first.line)));
            let note = match reason {
                Reason::Unrecorded => "in no report: not built, or unused",
                _ if at < project.files.len() => "in part",
                _ => "",
            };
            Name { note: note.into(), href, ..file_name(page, at, 0) }
        }
        Unbuilt::WithoutPage(UnbuiltCode { path, files, .. }) => {
            let note = if path.ends_with('/') {
                format!("{}, lines estimated", counted(*files, "file"))
            } else {
                "not added to git".into()
            };
            Name { note: note.into(), ..Name::new(path.as_str(), None) }
        }
    };
    let lines = Column::count("lines", "Lines", |(_, lines): &(Unbuilt<'a>, u64)| Some(*lines));
    Plan::new(names("where", "Where"), name, vec![lines], all)
}

fn other_code<'a>(page: Page<'a>) -> Plan<'a> {
    let project = page.site.project;
    let mut all: Vec<usize> = project.uncounted.other_code().map(|(at, _)| project.files.len() + at).collect();
    all.sort_by_key(|&at| project.any_file(at).category);
    let lines = Column::new("lines", "Lines", Kind::Rate, move |&at: &usize| {
        page.site.figure(project.any_file(at).totals.lines, false).map_or(Cell::Dash, Cell::Rate)
    });
    Plan::new(names("file", "File"), move |&at| file_name(page, at, 0), vec![lines], all)
}
