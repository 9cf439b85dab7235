//! The site: a view record for each page, which the templates only show.
//!
//! Pages hold no date, no path of this machine and no number that depends on other pages' places, so
//! the same data gives the same bytes and a small change rewrites few files.

mod assets;
mod code;
mod fit;
mod highlight;
mod html;
mod listing;
mod markdown;
mod page;
mod pages;
mod rows;
mod search;
mod table;
mod treemap;
mod trees;
mod trend;
mod url;

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rayon::prelude::*;

use crate::analysis::Analysis;
use crate::error::Result;
use crate::index::Project;
use crate::index::reach::{self, Reach};
use crate::model::{Code, Diagnostic, Percent, Ratio, Totals};
use crate::output::SiteWriter;
use crate::source::Source;
use crate::stages::locked;
use crate::text::{counted, some_of};
use html::Level;
use url::{Url, Urls};

/// GitHub Pages refuses a site over 1 GB.
const LARGE_SITE_BYTES: u64 = 850_000_000;

/// What [`Coverage::build_site`](crate::Coverage::build_site) wrote.
#[derive(Debug)]
#[non_exhaustive]
pub struct BuiltSite {
    /// The page to open.
    pub index: PathBuf,
    /// How many files the site has.
    pub files: usize,
    /// Their size.
    pub bytes: u64,
    /// Remarks about sources, in words.
    pub notes: Vec<String>,
    /// Sources that do not fit their reports or cannot be read, and a site that is too large to host.
    pub warnings: Vec<Diagnostic>,
}

/// What every page needs.
struct Site<'a> {
    analysis: &'a Analysis,
    project: &'a Project,
    urls: Urls,
    writer: SiteWriter,
    thresholds: (Percent, Percent),
    /// The digits of the highest call count. Scaling to that, and not to the count, keeps pages the same from run to run.
    call_digits: u32,
    reach: Vec<Reach>,
    /// The lines and the functions that a test could be credited with.
    testable: (u64, u64),
    source_warnings: Mutex<Vec<Diagnostic>>,
}

type Task<'s> = (fn(&Site<'s>, usize) -> Result<()>, usize);

pub fn build(analysis: &Analysis, folder: &Path) -> Result<BuiltSite> {
    let project = &analysis.project;
    let site = analysis.stages.time("prepare", || -> Result<_> {
        let writer = SiteWriter::open(folder, &analysis.settings.options.inputs)?;
        let urls = Urls::new(project);
        writer.claim(urls.all().map(Url::as_str))?;
        let calls = project.files.iter().flat_map(|file| &file.functions).map(|function| function.calls.0);
        let reach = if project.has_tests() { reach::reach(project) } else { Vec::new() };
        let measured: Totals =
            project.files.iter().filter(|file| file.data.page.is_none()).map(|file| &file.totals).sum();
        let testable = (measured.lines.total, measured.functions.total);
        let thresholds = analysis.settings.thresholds();
        Ok(Site {
            analysis,
            project,
            urls,
            writer,
            thresholds,
            call_digits: calls.max().unwrap_or(0).max(1).ilog10() + 1,
            reach,
            testable,
            source_warnings: Mutex::default(),
        })
    })?;

    // The long single tasks come first, so that no thread is left with one at the end.
    let kinds: [Task<'_>; 11] = [
        (|site, _| search::write(site), 1),
        (|site, _| pages::lists::classes(site), 1),
        (|site, _| pages::lists::files(site), 1),
        (|site, _| trees::write(site), 1),
        (|site, _| pages::next::write(site), 1),
        (
            |site, _| {
                assets::write(site).and_then(|()| pages::changes::write(site)).and_then(|()| pages::tests::list(site))
            },
            1,
        ),
        (pages::file::write, project.files.len()),
        (pages::overview::component, project.components.len()),
        (pages::lists::folder, project.folders.len()),
        (pages::scope::write, project.scopes.len()),
        (pages::tests::one, site.reach.len()),
    ];
    let tasks: Vec<Task<'_>> =
        kinds.into_iter().flat_map(|(write, count)| (0..count).map(move |at| (write, at))).collect();
    analysis.stages.run("pages", tasks.len(), |step| {
        tasks.par_iter().with_max_len(4).try_for_each(|(write, at)| write(&site, *at).inspect(|()| step()))
    })?;

    analysis.stages.time("finish", || {
        let mut warnings = std::mem::take(&mut *locked(&site.source_warnings));
        warnings.sort_by(|a, b| a.report.cmp(&b.report));
        let notes: Vec<String> = site.missing_sources().into_iter().collect();
        pages::reports::write(&site, &warnings, &notes)?;
        // Last, so that a site with an index is whole.
        pages::overview::write(&site, warnings.len())?;
        let written = site.writer.finish()?;
        if written.bytes > LARGE_SITE_BYTES {
            let message = format!(
                "it is {} MB, and GitHub Pages allows 1 GB; --exclude or --no-source makes it smaller",
                written.bytes / 1_000_000
            );
            warnings.push(Diagnostic::new(Code::LargeSite, &folder.display().to_string(), None, message));
        }
        Ok(BuiltSite { index: folder.join(url::OVERVIEW), files: written.files, bytes: written.bytes, notes, warnings })
    })
}

impl Site<'_> {
    fn level(&self, ratio: Ratio) -> Level {
        match self.thresholds {
            (_, high) if ratio.short_of(high) == 0 => Level::High,
            (medium, _) if ratio.short_of(medium) == 0 => Level::Medium,
            _ => Level::Low,
        }
    }

    fn missing_sources(&self) -> Option<String> {
        let wanted = self
            .project
            .files
            .iter()
            .filter(|file| !file.data.lines.is_empty() && !self.analysis.settings.options.no_source);
        let missing: Vec<&str> =
            wanted.filter(|file| matches!(file.source, Source::Missing)).map(|file| file.name.as_str()).collect();
        (!missing.is_empty()).then(|| {
            format!(
                "no source found for {} ({}); the totals are whole, and --source-root DIR says where to look",
                counted(missing.len(), "file"),
                some_of(&missing)
            )
        })
    }
}

/// Everything that reads a source's text.
#[cfg(fuzzing)]
pub fn fuzz(file: &crate::index::File, text: &str) {
    let ends = code::line_ends(text);
    let _ =
        (fit::misfit(file, text, &ends), listing::Writer::list(file, (text, &ends), &[], None), markdown::render(text));
}
