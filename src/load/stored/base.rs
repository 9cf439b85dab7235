//! A base in memory, and what a change does to the reports that rest on it.

use std::path::Path;

use foldhash::HashMap;

use super::files::{self, ReportBody, State};
use crate::formats::native::schema::{Document, FileEntry};
use crate::formats::{Reading, StoredDoubt, native};
use crate::model::{FileCoverage, SourcePath};
use crate::support::error::Result;
use crate::trust::impact::{FunctionLines, Impact};

pub struct Base {
    /// The files and their records keep their stored order, since hits refer to them by index.
    pub files: Vec<(SourcePath, FileCoverage)>,
    pub doubts: Vec<StoredDoubt>,
}

impl Base {
    pub fn read(file: &Path) -> std::result::Result<Self, String> {
        let document: Document<'_, Vec<FileEntry<'_>>> = files::parse(&files::read(file)?.1)?;
        let files = document.files.into_iter().map(records).collect::<Option<_>>();
        Ok(Self { files: files.ok_or("it is damaged; delete it, and measure again")?, doubts: document.doubts })
    }

    /// `None` if the state is missing or damaged. A test whose report is lost is pending again.
    pub fn read_state(file: &Path) -> Option<State> {
        let name = files::state_name(file.file_name()?.to_str()?);
        let mut state: State = files::parse(&files::read(&file.with_file_name(name)).ok()?.1).ok()?;
        let lost = state.reports.iter().filter(|(report, _)| !file.with_file_name(report).exists());
        state.pending.extend(lost.map(|(_, test)| test.clone()));
        Some(state)
    }

    /// The impact of all changes to the project at `top` since `state`, ignoring the reports in `folder`.
    pub fn impact(&self, state: &State, top: &Path, folder: &Path) -> Result<Impact> {
        let mut changes = state.snapshot.changes_to(&state.snapshot.take_again(top)?, top)?;
        // Some projects commit their reports.
        changes
            .retain(|change| !change.path.ends_with(files::ENDING) || top.join(&change.path).parent() != Some(folder));
        let places =
            self.files.iter().zip(0..).filter_map(|((path, _), at)| Some((state.places.get(path.as_str())?, at)));
        let places: HashMap<&String, usize> = places.collect();
        Ok(Impact::of(&changes, |change| {
            let at = *places.get(&changes[change].path)?;
            let spans = self.files[at].1.symbols.iter().filter_map(|symbol| Some(symbol.start()?..=symbol.end()?));
            Some((at, spans.map(|lines| FunctionLines { lines, is_estimated: false }).collect()))
        }))
    }

    /// Whether the change may affect the test that has this report.
    pub fn is_affected(&self, report: &ReportBody<'_>, impact: &Impact) -> bool {
        let by_hits = report.hits.iter().any(|(at, hits)| {
            let file = impact.files.get(&(*at as usize)).zip(self.files.get(*at as usize));
            file.is_some_and(|(impact, (_, base))| hits.reached_lines(base).any(|line| impact.touches(line)))
        });
        let by_others = || {
            impact.files.iter().any(|(&at, impact)| {
                let mut own = report.files.iter().filter(|file| file.path == self.files[at].0.as_str());
                own.any(|file| file.lines.iter().any(|(line, count)| count.ran() && impact.touches(*line)))
            })
        };
        impact.reaches_all_tests() || by_hits || by_others()
    }
}

/// `None` if the entry is damaged.
pub fn records(entry: FileEntry<'_>) -> Option<(SourcePath, FileCoverage)> {
    let path = SourcePath::new(&entry.path)?;
    let mut reading = Reading::new(&native::Nowhere, Default::default());
    let data = native::coverage(entry, &[], &mut reading);
    reading.findings.warnings.into_diagnostics("").is_empty().then_some((path, data))
}
