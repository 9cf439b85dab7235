//! Every output but the site.

pub mod cobertura;
pub mod csv;
pub mod json;
pub mod lcov;
pub mod markdown;
pub mod summary;

use crate::index::Project;
use crate::support::text::counted;

pub type Out<'a> = std::io::BufWriter<&'a mut dyn std::io::Write>;

/// A form of the merged data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExportFormat {
    /// covsite's own format, which loses nothing.
    Json,
    /// A tracefile that lcov 1.x and 2.x both read.
    Lcov,
    /// Cobertura XML.
    Cobertura,
    /// A row for each source file.
    Csv,
}

/// What `format` cannot hold of this project, in words.
pub fn losses(project: &Project, format: ExportFormat) -> Vec<String> {
    let lineless = project.files.iter().filter(|file| file.data.lines.is_empty() && file.data.page.is_some()).count();
    let tables = counted(lineless, "function table");
    let notes = [
        (format == ExportFormat::Lcov && lineless > 0, format!("other tools will see no lines for the {tables}")),
        (
            format == ExportFormat::Cobertura && lineless > 0,
            format!("Cobertura holds only lines, so it has nothing of the {tables}"),
        ),
        (
            format == ExportFormat::Lcov && project.has_tests(),
            "the tests are merged into one; --format json keeps which test ran what".into(),
        ),
    ];
    notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note).collect()
}
