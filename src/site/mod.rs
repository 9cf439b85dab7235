//! The site: a view record for each page, which the templates only show.
//!
//! Pages hold no date, no path of this machine and no number that depends on other pages' places, so
//! the same data gives the same bytes and a small change rewrites few files.

mod assets;
mod code;
mod data;
mod fit;
mod header;
mod html;
mod listing;
mod markdown;
mod markup;
mod page;
mod pages;
mod paging;
mod row;
mod rows;
mod search;
mod table;
mod treemap;
mod trees;
mod trend;
mod url;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use rayon::prelude::*;

use crate::analysis::Analysis;
use crate::index::rankings::{self, Rankings};
use crate::index::reach::{self, Reach};
use crate::index::{Project, ROOT};
use crate::model::{Code, Diagnostic, Percent, Ratio, Totals};
use crate::output::SiteWriter;
use crate::source::Source;
use crate::support::error::Result;
use crate::support::stages::locked;
use crate::support::text::{counted, some_of};
use header::Headers;
use html::Level;
use search::{Batch, Qualifiers, Subject};
use url::{Url, Urls};

/// GitHub Pages refuses a site over 1 GB.
const LARGE_SITE_BYTES: u64 = 850_000_000;
const RANKING_LENGTH: usize = 50;
/// Only a file with very many classes is worth sharing out.
const SCOPES_PER_TASK: usize = 64;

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
    headers: Headers,
    writer: SiteWriter,
    thresholds: (Percent, Percent),
    /// The digits of the highest call count. Scaling to that, and not to the count, keeps pages the same from run to run.
    call_digits: u32,
    reach: Vec<Reach>,
    /// The lines and the functions that a test could be credited with.
    testable: (u64, u64),
    rankings: OnceLock<Rankings>,
    source_warnings: Mutex<Vec<Diagnostic>>,
}

pub fn build(analysis: &Analysis, folder: &Path) -> Result<BuiltSite> {
    let (stages, project) = (&analysis.stages, &analysis.project);
    let (site, qualifiers) =
        stages.time("prepare", || rayon::join(|| Site::new(analysis, folder), || Qualifiers::new(project)));
    let site = site?;
    let searched = Subject { project, urls: &site.urls, level: &|ratio| site.level(ratio).class() };

    // All that is made from one file is made together, while its data is in the cache.
    let write_file = |at: usize| {
        pages::file::write(&site, at)?;
        let batch = Batch::of_file(&searched, &qualifiers, at);
        let scopes = project.scopes_first_in(at).into_par_iter().with_min_len(SCOPES_PER_TASK);
        scopes.try_for_each(|scope| pages::scope::write(&site, scope)).map(|()| batch)
    };
    // The long lists start first: the search data is still small then, and no thread is left with one at the end.
    let batches = stages.run("pages", project.files.len(), |step| {
        let files = (0..project.files.len()).into_par_iter().with_max_len(4).map(write_file).inspect(|_| step());
        let (lists, batches) = rayon::join(|| write_lists(&site), || files.collect::<Result<Vec<_>>>());
        lists.and(batches)
    })?;
    stages.time("overviews", || {
        let search = || search::write(&searched, &qualifiers, batches, &|path, json| site.write_script(path, json));
        let (search, overviews) = rayon::join(search, || write_overviews(&site));
        search.and(overviews)
    })?;

    stages.time("finish", || {
        let mut warnings = std::mem::take(&mut *locked(&site.source_warnings));
        warnings.sort_by(|a, b| a.report.cmp(&b.report));
        let notes: Vec<String> = site.missing_sources().into_iter().collect();
        pages::reports::write(&site, &warnings, &notes)?;
        // The index comes last, so that a site with one is whole.
        site.writer.flush()?;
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

/// The pages whose length follows the project's.
fn write_lists(site: &Site<'_>) -> Result<()> {
    let lists: [fn(&Site<'_>) -> Result<()>; 6] = [
        pages::lists::classes,
        trees::write,
        pages::lists::files,
        pages::next::write,
        pages::changes::write,
        pages::tests::list,
    ];
    lists.par_iter().try_for_each(|write| write(site))?;
    pages::scope::write(site, ROOT)?;
    (0..site.reach.len()).into_par_iter().try_for_each(|at| pages::tests::one(site, at))
}

fn write_overviews(site: &Site<'_>) -> Result<()> {
    assets::write(site)?;
    (0..site.project.folders.len()).into_par_iter().try_for_each(|at| pages::lists::folder(site, at))?;
    // Here the other threads still have work; at the end, one would write all these alone.
    site.writer.flush()?;
    (0..site.project.components.len()).into_par_iter().try_for_each(|at| pages::overview::component(site, at))
}

impl<'a> Site<'a> {
    fn new(analysis: &'a Analysis, folder: &Path) -> Result<Self> {
        let project = &analysis.project;
        let options = &analysis.settings.options;
        let writer = SiteWriter::open(folder, &[&options.inputs[..], options.history.as_slice()].concat())?;
        let urls = Urls::new(project);
        let reach = || if project.has_tests() { reach::reach(project) } else { Vec::new() };
        let (claimed, reach) = rayon::join(|| writer.claim(urls.all().map(Url::as_str)), reach);
        claimed?;
        let most_calls = project.files.iter().map(|file| file.most_calls.0).max().unwrap_or(0);
        let measured: Totals =
            project.files.iter().filter(|file| file.data.page.is_none()).map(|file| &file.totals).sum();
        Ok(Self {
            analysis,
            project,
            urls,
            headers: Headers::new(analysis)?,
            writer,
            thresholds: analysis.settings.thresholds(),
            call_digits: most_calls.max(1).ilog10() + 1,
            reach,
            testable: (measured.lines.total, measured.functions.total),
            rankings: OnceLock::new(),
            source_warnings: Mutex::default(),
        })
    }

    /// Of the whole project.
    fn rankings(&self) -> &Rankings {
        self.rankings.get_or_init(|| rankings::rank(self.project, 0..self.project.files.len(), RANKING_LENGTH))
    }

    fn level(&self, ratio: Ratio) -> Level {
        match self.thresholds {
            (_, high) if ratio.reaches(high) => Level::High,
            (medium, _) if ratio.reaches(medium) => Level::Medium,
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
