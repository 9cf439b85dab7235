//! Every output but the site.

pub mod cobertura;
pub mod csv;
pub mod file;
pub mod findings;
pub mod json;
pub mod lcov;
pub mod markdown;
pub mod next;
pub mod summary;

use std::io::{self, BufWriter, Write};

use crate::analysis::Analysis;
use crate::index::Project;
use crate::model::{Code, Diagnostic};
use crate::support::limits::in_mib;
use crate::support::text::counted;

pub type Out<'a> = BufWriter<&'a mut dyn Write>;

/// GitLab reads no larger Cobertura file.
const GITLAB_BYTES: u64 = 10 << 20;

/// A form of the merged data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExportFormat {
    /// covsite's own format, which loses nothing.
    Json,
    /// A tracefile with all that covsite can read back from one: labels, MC/DC, and the rest in comments.
    Lcov,
    /// Cobertura XML.
    Cobertura,
    /// A row for each source file.
    Csv,
    /// A tracefile that every version of lcov reads.
    Lcov1,
}

/// What there is to say about an export.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Exported {
    /// What the format cannot hold, in words.
    pub notes: Vec<String>,
    /// Why its readers may refuse it.
    pub warnings: Vec<Diagnostic>,
}

pub fn write(analysis: &Analysis, format: ExportFormat, to: &mut dyn Write) -> io::Result<Exported> {
    let (project, mut counted) = (&analysis.project, Counted { to, bytes: 0 });
    let mut out: Out<'_> = BufWriter::with_capacity(1 << 16, &mut counted);
    let doubts = analysis.doubts.to_store();
    match format {
        ExportFormat::Json => json::write(project, analysis.measured_commit(), doubts, &mut out),
        ExportFormat::Lcov => lcov::write(project, lcov::Dialect::Annotated, &doubts, &mut out),
        ExportFormat::Lcov1 => lcov::write(project, lcov::Dialect::Plain, &doubts, &mut out),
        ExportFormat::Cobertura => {
            cobertura::write(project, analysis.settings.roots.work_tree.as_deref(), &doubts, &mut out)
        }
        ExportFormat::Csv => csv::write(project, &mut out),
    }?;
    out.flush()?;
    drop(out);
    let too_large = (format == ExportFormat::Cobertura && counted.bytes > GITLAB_BYTES).then(|| {
        let message = format!(
            "it is past {}, which GitLab does not read; export a part at a time, with --include",
            in_mib(GITLAB_BYTES)
        );
        Diagnostic::new(Code::LargeExport, "the export", None, message)
    });
    Ok(Exported { notes: losses(project, format), warnings: too_large.into_iter().collect() })
}

struct Counted<'a> {
    to: &'a mut dyn Write,
    bytes: u64,
}

impl Write for Counted<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.to.write(bytes).inspect(|&written| self.bytes += written as u64)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.to.flush()
    }
}

/// What `format` cannot hold of this project, in words.
fn losses(project: &Project, format: ExportFormat) -> Vec<String> {
    let is_lcov = matches!(format, ExportFormat::Lcov | ExportFormat::Lcov1);
    let lineless = project.files.iter().filter(|file| file.data.lines.is_empty() && file.data.page.is_some()).count();
    let tables = counted(lineless, "function table");
    let notes = [
        (
            format == ExportFormat::Lcov1 && project.totals.mcdc.total > 0,
            "lcov 1 has no MC/DC; --format lcov keeps it".into(),
        ),
        (
            (is_lcov || format == ExportFormat::Cobertura) && project.totals.regions.total > 0,
            "this format has no regions and no places of branches; --format json keeps them".into(),
        ),
        (is_lcov && lineless > 0, format!("other tools will see no lines for the {tables}")),
        (
            format == ExportFormat::Cobertura && lineless > 0,
            format!("Cobertura holds only lines, so it has nothing of the {tables}"),
        ),
        (
            is_lcov && project.has_tests(),
            "the tests are merged into one; --format json keeps which test ran what".into(),
        ),
    ];
    notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note).collect()
}
