//! Turns recorded paths into source files, each with its identity, its merged records and its text.

use encoding_rs::Encoding;
use foldhash::HashSet;
use rayon::prelude::*;

use super::Age;
use super::log::Log;
use crate::identity::{self, Identified, Identity, Naming, Spelling};
use crate::index::File;
use crate::model::{Code, Diagnostic, FaultScope, FileCoverage, SourcePath, Sum};
use crate::source::{self, Located, Roots, Source};
use crate::support::files::FileDate;
use crate::support::text::{counted, some_of};
use crate::trust::edits::Edits;
use crate::trust::sources::Measured;

/// The merged data of all reports that spell a path in the same way.
pub struct Spelled {
    pub spelling: Spelling,
    pub data: FileCoverage,
    pub report: String,
    /// The source text, if a page had it.
    pub embedded: Option<String>,
    /// The date of its oldest report.
    pub date: Option<FileDate>,
}

/// A source file on its way through the filters.
pub struct Entry {
    pub id: Identity,
    pub data: FileCoverage,
    pub source: Source,
    /// The paths that the reports have for it, and the date of the oldest report.
    pub spelled: Vec<SourcePath>,
    pub date: Option<FileDate>,
    /// When it was last compiled. This is only known for data from a build folder.
    pub compiled: Option<FileDate>,
    /// The label of its first report, in alphabetical order.
    report: String,
}

impl Entry {
    pub fn into_file(self, foreign_reports: &HashSet<String>) -> File {
        let mut file = File::unindexed(self.id.path, self.id.name, self.data, self.source);
        file.in_project = self.id.in_project;
        file.is_measured_by_covsite = !foreign_reports.contains(&self.report) && file.data.page.is_none();
        // Reports of `covsite run` need no date, since their own snapshot detects changed sources.
        file.measured = self.compiled.or(self.date.filter(|_| !file.is_measured_by_covsite));
        file
    }

    /// Marks the source if it is not what was measured, and returns the warnings about that.
    pub fn check_source(&mut self, age: Age, edits: &Edits) -> Vec<Diagnostic> {
        // Only earlier runs go by the compile date. The current run's objects were checked before the merge.
        let date = self.date.or(self.compiled.filter(|_| age == Age::Earlier));
        let measured = Measured { name: &self.id.name, path: &self.id.path, data: &self.data, date };
        let stale = match (&self.source, self.source.text()) {
            (Source::Disk(located), Ok(Some(text))) if !located.is_stale => {
                measured.stale_source(located, &text, edits)
            }
            _ => None,
        };
        if let Source::Disk(located) = &mut self.source {
            located.is_stale |= stale.is_some();
        }
        stale.into_iter().chain(measured.mixed_versions()).collect()
    }
}

pub fn ambiguous_path(report: &str, path: &SourcePath, reason: &str) -> Diagnostic {
    let message = format!(
        "which file {path} means is in doubt: {reason}; keep each report inside its package, or record whole paths"
    );
    Diagnostic::new(Code::AmbiguousPath, report, None, message).within(FaultScope::file(path))
}

pub fn entries(
    mut all: Vec<Spelled>,
    roots: &Roots,
    encoding: Option<&'static Encoding>,
    log: &mut Log,
) -> (Vec<Entry>, Naming) {
    all.sort_by(|a, b| a.spelling.cmp(&b.spelling));
    let claims: Vec<_> = all.iter().map(|one| (&one.spelling, &one.data, one.report.as_str())).collect();
    let Identified { files, naming, doubts } = identity::identify(&claims, roots);
    log.warnings
        .extend(doubts.iter().map(|(at, reason)| ambiguous_path(&all[*at].report, &all[*at].spelling.path, reason)));
    let others = files.iter().flat_map(|id| {
        id.spellings
            .iter()
            .map(|&at| &all[at].spelling.path)
            .filter(|path| **path != id.path)
            .map(move |path| (path, id))
    });
    let joined: Vec<String> = others.map(|(path, id)| format!("{path} with {}", id.path)).collect();
    log.notes.extend(
        (!joined.is_empty())
            .then(|| format!("joined {} of one file: {}", counted(joined.len(), "second spelling"), some_of(&joined))),
    );

    let mut all: Vec<Option<Spelled>> = all.into_iter().map(Some).collect();
    let files: Vec<(Vec<Spelled>, Identity)> =
        files.into_iter().map(|id| (id.spellings.iter().filter_map(|&at| all[at].take()).collect(), id)).collect();
    let (entries, withheld): (Vec<Entry>, Vec<_>) =
        files.into_par_iter().map(|(parts, id)| entry(id, parts, encoding)).unzip();
    let withheld: Vec<String> = withheld.into_iter().flatten().collect();
    log.notes.extend(
        (!withheld.is_empty())
            .then(|| format!("the text of {} is not shown: it does not look like source code", some_of(&withheld))),
    );
    (entries, naming)
}

/// Merges the `parts` into one entry. Also returns the path of a source that exists but must not be published.
fn entry(id: Identity, parts: Vec<Spelled>, encoding: Option<&'static Encoding>) -> (Entry, Option<String>) {
    let spelled = parts.iter().map(|part| part.spelling.path.clone()).collect();
    let date = parts.iter().filter_map(|part| part.date).min();
    let report = parts.iter().map(|part| &part.report).min().cloned().unwrap_or_default();
    let (mut parts, texts): (Vec<_>, Vec<_>) = parts.into_iter().map(|part| (part.data, part.embedded)).unzip();
    let mut sum = Sum::from(parts.swap_remove(0));
    parts.iter_mut().for_each(|part| sum.add(part, None));
    let (data, embedded) = (sum.finish(), texts.into_iter().flatten().next().map(Source::Embedded));
    let on_disk = id.on_disk();
    let withheld =
        on_disk.as_ref().filter(|(file, below)| !source::looks_like_code(file, below)).map(|(_, below)| below.clone());
    let located = |file, in_project| Located { file, in_project, encoding, is_stale: false };
    let on_disk =
        on_disk.filter(|_| withheld.is_none()).map(|(file, in_project)| Source::Disk(located(file, in_project)));
    // A page's own text is what was measured; the disk's may have moved on.
    let source = if data.page.is_some() { embedded.or(on_disk) } else { on_disk.or(embedded) };
    let source = source.unwrap_or(if withheld.is_some() { Source::NotCode } else { Source::Missing });
    (Entry { id, data, source, spelled, date, compiled: None, report }, withheld)
}
