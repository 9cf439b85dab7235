//! Where the figures come from: the reports, their faults, and what was left out.

use crate::model::Diagnostic;
use crate::site::Site;
use crate::site::page::{Content, Frame, Section};
use crate::site::row::{Cell, Row};
use crate::site::rows::count_cell;
use crate::site::table::Column;
use crate::site::url;
use crate::support::error::Result;
use crate::support::text::{Grouped, counted};

const READING: [&str; 5] = [
    "A function is what the programmer wrote. Its constructor and destructor variants, instantiations, clones and thunks are its symbols, and it ran if any of them did.",
    "Symbols are what lcov counts as functions.",
    "A class or namespace has the lines of its functions, each line once, and includes the scopes inside it.",
    "A figure marked ~ is an estimate: the report says where a function starts but not where it ends.",
    "A dash means that there is nothing to measure. A rate is never rounded to 0% or to 100%.",
];

pub fn write(site: &Site<'_>, source_warnings: &[Diagnostic], source_notes: &[String]) -> Result<()> {
    let (log, page) = (&site.analysis.log, site.page(url::REPORTS));
    let facts =
        vec![counted(log.reports.len(), "report"), concat!("built by covsite ", env!("CARGO_PKG_VERSION")).into()];
    let frame = Frame { facts, ..page.frame(url::REPORTS, "", "Reports") };
    let mut sections = Vec::new();

    let warnings = log.warnings.iter().chain(source_warnings).collect();
    for (heading, faults) in
        [(("errors", "Unreadable"), log.errors.iter().collect::<Vec<_>>()), (("warnings", "Warnings"), warnings)]
    {
        let rows = faults.into_iter().map(|fault| Row {
            name: fault.line.map_or_else(|| fault.report.clone(), |line| format!("{}:{line}", fault.report)).into(),
            place: if fault.count > 1 {
                format!("{}, {} times", fault.code, Grouped(fault.count))
            } else {
                fault.code.into()
            }
            .into(),
            cells: vec![Cell::Text(fault.message.as_str().into())],
            ..Row::default()
        });
        sections.extend(page.table(
            &frame,
            heading,
            vec![Column::name("Where"), Column { title: "What", class: "text wide" }],
            rows,
        )?);
    }
    let rows = log.removals.iter().map(|removal| Row {
        name: removal.filter.as_str().into(),
        cells: vec![Cell::Text(removal.amount.as_str().into())],
        ..Row::default()
    });
    sections.extend(page.table(
        &frame,
        ("filters", "Left out"),
        vec![Column::name("By"), Column { title: "What", class: "text wide" }],
        rows,
    )?);
    let notes: Vec<String> = log.notes.iter().chain(source_notes).cloned().collect();
    sections.extend((!notes.is_empty()).then(|| Section::new("notes", "Notes", Content::List(notes))));

    let columns = vec![
        Column::name("Report"),
        Column { title: "Format", class: "text short" },
        Column { title: "Date", class: "text short" },
        Column::number("Sections"),
        Column::number("Warnings"),
    ];
    let rows = log.reports.iter().map(|report| {
        let date = Cell::Text(report.date.as_deref().unwrap_or("–").into());
        let warnings = count_cell(report.warnings.iter().map(|warning| warning.count).sum());
        Row {
            name: report.label.as_str().into(),
            cells: vec![Cell::Text(report.format.title().into()), date, count_cell(report.sections), warnings],
            ..Row::default()
        }
    });
    sections.extend(page.table(&frame, ("reports", "Read"), columns, rows)?);
    sections.push(Section::new("reading", "How to read the figures", Content::List(READING.map(String::from).into())));
    page.write(&frame, &sections)
}
