//! Where the figures come from: the reports, their faults, and what was left out.

use crate::load::{Classification, Removal, Report};
use crate::model::Diagnostic;
use crate::site::context::Site;
use crate::site::parts::frame::top_frame;
use crate::site::parts::long_table::paged;
use crate::site::parts::table::{Column, Entry, Plan, names};
use crate::site::parts::totals;
use crate::site::url;
use crate::site::view::frame::Frame;
use crate::site::view::pages;
use crate::site::view::table::{Cell, Group, Kind, Name};
use crate::support::error::Result;
use crate::support::text::{Grouped, counted};

/// `missing` has the files whose source was not found.
pub fn write(site: &Site<'_>, source_warnings: &[Diagnostic], missing: &[usize]) -> Result<()> {
    let (log, page) = (&site.analysis.log, site.page(url::REPORTS));
    let facts = vec![format!("From {}", log.origin()), concat!("built by covsite ", env!("CARGO_PKG_VERSION")).into()];
    let frame = Frame { facts, ..top_frame(page, url::REPORTS, "Reports") };
    let recorded = Column::new("recorded-as", "Recorded as", Kind::Text, |&at: &usize| {
        Cell::Text(site.project.files[at].path.as_str().into())
    });
    let missing =
        Plan::new(names("file", "File"), |&at| totals::file_name(page, at, 0), vec![recorded], missing.iter().copied());
    page.write(&pages::Reports {
        errors: paged(page, &frame, ("errors", "Unreadable"), &faults(&log.errors))?,
        warnings: paged(page, &frame, ("warnings", "Warnings"), &faults(log.warnings.iter().chain(source_warnings)))?,
        missing: paged(page, &frame, ("missing", "Sources that were not found"), &missing)?,
        removals: paged(page, &frame, ("filters", "Left out"), &removals(&log.removals))?,
        classed: paged(page, &frame, ("classed", "Code that is not product"), &classifications(&log.classifications))?,
        notes: log.notes.iter().map(|note| note.as_str().into()).collect(),
        reports: paged(page, &frame, ("reports", "Read"), &reports(&log.reports))?,
        frame,
    })
}

fn faults<'a>(faults: impl IntoIterator<Item = &'a Diagnostic>) -> Plan<'a> {
    let name = |fault: &&'a Diagnostic| Name {
        note: if fault.count > 1 {
            format!("{}, {} times", fault.code, Grouped(fault.count)).into()
        } else {
            fault.code.into()
        },
        ..Name::new(fault.line.map_or_else(|| fault.report.clone(), |line| format!("{}:{line}", fault.report)), None)
    };
    let what =
        Column::new("what", "What", Kind::Text, |fault: &&'a Diagnostic| Cell::Text(fault.message.as_str().into()));
    Plan::new(names("where", "Where"), name, vec![what], faults)
}

fn removals<'a>(removals: &'a [Removal]) -> Plan<'a> {
    let what =
        Column::new("what", "What", Kind::Text, |removal: &&'a Removal| Cell::Text(removal.amount.as_str().into()));
    Plan::new(names("by", "By"), |removal: &&'a Removal| Name::new(removal.filter.as_str(), None), vec![what], removals)
}

fn classifications<'a>(classifications: &'a [Classification]) -> Plan<'a> {
    let entries = classifications.iter().flat_map(|Classification { category, rule, files, .. }| {
        let text = format!("Taken for {} code: {rule}", category.key()).into();
        let heading = Entry::group(Group { text, remark: counted(files.len(), "file"), ..Group::default() });
        std::iter::once(heading).chain(files.iter().map(Entry::Item))
    });
    Plan::grouped(
        names("file", "File"),
        |file: &&'a String| Name::new(file.as_str(), None),
        Vec::new(),
        entries.collect(),
    )
}

fn reports<'a>(reports: &'a [Report]) -> Plan<'a> {
    let columns = vec![
        Column::new("format", "Format", Kind::Word, |report: &&'a Report| Cell::Text(report.format.title().into())),
        Column::new("date", "Date", Kind::Word, |report: &&'a Report| {
            report.date.as_deref().map_or(Cell::Dash, |date| Cell::Text(date.into()))
        }),
        Column::count("sections", "Sections", |report: &&'a Report| Some(report.sections)),
        Column::count("warnings", "Warnings", |report: &&'a Report| {
            Some(report.warnings.iter().map(|warning| warning.count).sum())
        }),
    ];
    Plan::new(names("report", "Report"), |report: &&'a Report| Name::new(report.label.as_str(), None), columns, reports)
}
