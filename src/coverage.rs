//! The public face of a run.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use rayon::ThreadPool;

use crate::analysis::{Analysis, Selection, selection};
use crate::export::{self, ExportFormat, Exported};
use crate::gates::Gate;
use crate::load::denoise;
use crate::model::{Diagnostic, Ratio, Totals};
use crate::settings::options::Options;
use crate::site::{self, BuiltSite, Form};
use crate::support::error::Error;
use crate::terminal::{self, Grouping, Screen};
use crate::trust::Doubt;

/// A form of the totals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SummaryFormat {
    /// A table for a terminal.
    Text,
    /// For a pull request or a job summary.
    Markdown,
    /// The same as a site's `summary.json`.
    Json,
    /// GitHub's workflow commands, which annotate a pull request.
    Github,
    /// `path:line: message` for each gap, for editors.
    Lines,
}

/// Merged and indexed coverage, from [`load`].
pub struct Coverage {
    analysis: Analysis,
    threads: ThreadPool,
}

/// Reads and merges the reports that `options` names. It writes nothing.
///
/// An unreadable report among readable ones is not an `Err`: see [`Coverage::errors`].
pub fn load(options: &Options) -> Result<Coverage, Error> {
    let threads = crate::support::threads::pool(options.threads)?;
    Ok(Coverage { analysis: threads.install(|| Analysis::new(options))?, threads })
}

impl Coverage {
    /// The project's totals.
    pub fn totals(&self) -> Totals {
        self.analysis.project.totals
    }

    /// How many source files count.
    pub fn file_count(&self) -> usize {
        self.analysis.project.files.len()
    }

    /// The instrumented lines that the diff adds or changes; `None` without a diff.
    pub fn patch(&self) -> Option<Ratio> {
        self.analysis.patch.as_ref().map(|patch| patch.total)
    }

    /// How many lines ran in the baseline and no longer do; `None` without a baseline.
    pub fn lost_lines(&self) -> Option<u64> {
        self.analysis.comparison.as_ref().map(|comparison| comparison.lost_lines())
    }

    /// Every gate that was set, passed or not.
    pub fn gates(&self) -> &[Gate] {
        &self.analysis.gates
    }

    /// Whatever keeps a gate from passing, because the true figures may be worse.
    pub fn doubts(&self) -> &[Doubt] {
        self.analysis.doubts.all()
    }

    /// Reports that could not be read, or not to their end.
    pub fn errors(&self) -> &[Diagnostic] {
        &self.analysis.log.errors
    }

    /// Faults in the reports' content.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.analysis.log.warnings
    }

    /// What was left out or decided along the way, in words.
    pub fn notes(&self) -> Vec<String> {
        let log = &self.analysis.log;
        log.removals_note().into_iter().chain(log.notes.iter().cloned()).collect()
    }

    /// The tests that failed, were skipped or have no coverage, in words.
    pub fn test_troubles(&self) -> Vec<String> {
        self.analysis.project.tests.trouble_sentences().collect()
    }

    /// The time of each stage so far. The names are for people, and may change.
    pub fn timings(&self) -> Vec<(&'static str, Duration)> {
        self.analysis.stages.timings()
    }

    /// Writes the totals.
    pub fn write_summary(&self, format: SummaryFormat, out: impl Write) -> io::Result<()> {
        buffered(out, |out| match format {
            SummaryFormat::Text => export::summary::text(&self.analysis, out),
            SummaryFormat::Markdown => export::markdown::write(&self.analysis, out),
            SummaryFormat::Json => export::summary::json(&self.analysis, out),
            SummaryFormat::Github => export::findings::github(&self.analysis, out),
            SummaryFormat::Lines => export::findings::lines(&self.analysis, out),
        })
    }

    /// Writes a row for each file, class or function, the worst first, with the lines that never ran.
    pub fn write_table(&self, by: Grouping, screen: Screen, out: impl Write) -> io::Result<()> {
        buffered(out, |out| terminal::table(&self.analysis, by, screen, out))
    }

    /// The file, class or function that `at` names, with its counts. Unless `unfolded`, only the gaps are shown.
    pub fn listing(&self, at: &str, unfolded: bool, screen: Screen) -> Result<String, Error> {
        let (subjects, mut text) = (terminal::find(&self.analysis.project, at)?, Vec::new());
        terminal::show(&self.analysis, &subjects, unfolded, screen, &mut text)
            .and_then(|()| self.threads.install(|| terminal::routes(&self.analysis, &subjects, screen, &mut text)))
            .map_err(|e| Error::output(e.to_string()))?;
        Ok(String::from_utf8_lossy(&text).into())
    }

    /// Writes the ways in to what never ran, the largest first. Unless `is_whole`, only the first few are written.
    pub fn write_next(&self, is_whole: bool, screen: Screen, out: impl Write) -> io::Result<()> {
        let ways = self.threads.install(|| self.analysis.ways());
        buffered(out, |out| terminal::next(&self.analysis, &ways, is_whole, screen, out))
    }

    /// The same as JSON, with all of them.
    pub fn write_next_json(&self, out: impl Write) -> io::Result<()> {
        let ways = self.threads.install(|| self.analysis.ways());
        buffered(out, |out| export::next::json(&self.analysis, &ways, out))
    }

    /// All tests, or those that [`Options::affected_since`] picks. If `minimal`, only a few that reach all they do.
    pub fn tests(&self, minimal: bool) -> Result<Selection, Error> {
        let Analysis { project, log, doubts, settings, .. } = &self.analysis;
        selection::select(project, log, doubts, settings, minimal)
    }

    /// Writes the merged data. The result has notes on anything that the format cannot hold.
    pub fn write_export(&self, format: ExportFormat, mut out: impl Write) -> io::Result<Exported> {
        self.analysis.stages.time("export", || export::write(&self.analysis, format, &mut out))
    }

    /// The same, into a file that is replaced in one step. One of the inputs is only replaced by an export that
    /// holds all that it did.
    pub fn export_to_file(&self, format: ExportFormat, path: impl AsRef<Path>) -> Result<Exported, Error> {
        let path = path.as_ref();
        let written =
            self.threads.install(|| export::file::write(path, &self.analysis, |file| self.write_export(format, file)));
        written.map_err(|error| Error::io("write", path, error))
    }

    /// Writes the site into `folder`, replacing an earlier one and leaving all else alone.
    pub fn build_site(&self, folder: impl AsRef<Path>) -> Result<BuiltSite, Error> {
        self.build(folder.as_ref(), Form::Plain)
    }

    fn build(&self, target: &Path, form: Form) -> Result<BuiltSite, Error> {
        let Analysis { settings, project, .. } = &self.analysis;
        self.threads.install(|| {
            let options = &settings.options;
            let is_on = project.files.iter().any(|file| denoise::is_on(options, file));
            let is_wanted = !(is_on || options.no_denoise || options.denoise_branches);
            let (suggestion, site) = rayon::join(
                || is_wanted.then(|| denoise::suggestion(&project.files))?,
                || site::build(&self.analysis, target, form),
            );
            site.map(|mut site| {
                site.notes.extend(suggestion);
                site
            })
        })
    }

    /// The same site, compressed into a few files that load on demand. It needs a browser with scripts.
    pub fn build_packed_site(&self, folder: impl AsRef<Path>) -> Result<BuiltSite, Error> {
        self.build(folder.as_ref(), Form::Packed)
    }

    /// The same site as one HTML file. It replaces only a file that it wrote itself.
    pub fn build_single_file(&self, file: impl AsRef<Path>) -> Result<BuiltSite, Error> {
        self.build(file.as_ref(), Form::SingleFile)
    }

    /// Writes the history file with this run in it. Does nothing if the options named none, or the run is in doubt.
    pub fn save_history(&self) -> Result<(), Error> {
        self.analysis.history.as_ref().map_or(Ok(()), |history| history.save())
    }
}

fn buffered(mut out: impl Write, write: impl FnOnce(&mut export::Out<'_>) -> io::Result<()>) -> io::Result<()> {
    let mut out: export::Out<'_> = io::BufWriter::with_capacity(1 << 16, &mut out);
    write(&mut out)?;
    out.flush()
}
