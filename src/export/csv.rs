//! A row for each source file, for spreadsheets.

use std::io;

use super::Out;
use crate::index::Project;
use crate::model::Metric;
use crate::support::text::printable;

pub fn write(project: &Project, out: &mut Out<'_>) -> io::Result<()> {
    let mut rows = csv::Writer::from_writer(out);
    let titles =
        Metric::ALL.into_iter().flat_map(|metric| ["hit", "total"].map(|part| format!("{}_{part}", metric.key())));
    rows.write_record(std::iter::once("path".to_owned()).chain(titles))?;
    for file in &project.files {
        let cell = |number: Option<u64>| number.map(|number| number.to_string()).unwrap_or_default();
        let ratios = Metric::ALL.into_iter().map(|metric| file.totals.get(metric).measured());
        let figures =
            ratios.flat_map(|ratio| [cell(ratio.map(|ratio| ratio.hit)), cell(ratio.map(|ratio| ratio.total))]);
        rows.write_record(std::iter::once(inert(file.path.as_str())).chain(figures))?;
    }
    rows.flush()
}

/// A spreadsheet runs a cell that starts like a formula; an apostrophe makes it text.
fn inert(text: &str) -> String {
    format!("{}{}", if text.starts_with(['=', '+', '-', '@']) { "'" } else { "" }, printable(text))
}
