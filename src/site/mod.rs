//! The site. `pages/` and `parts/` build view records, the templates show them, and an [`Output`] takes the result.
//!
//! Pages hold no date, no path of this machine and no number that depends on other pages' places, so
//! the same data gives the same bytes and a small change rewrites few files.

mod assets;
mod colour;
mod context;
mod escape;
mod markdown;
mod packed;
mod pages;
mod parts;
mod search;
mod url;
mod view;

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::analysis::Analysis;
use crate::index::ROOT;
use crate::index::rankings::Rankings;
use crate::model::{Code, Diagnostic};
use crate::output::{Output, Pack, SiteFolder};
use crate::source::Source;
use crate::support::error::Result;
use crate::support::text::{counted, some_of};
use crate::support::threads::locked;
use context::Site;
use pages::overview::SourceFaults;

use search::{Qualifiers, Subject, Symbols};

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
    /// Sources that cannot be read, and a site that is too large to host.
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Plain,
    Packed,
    SingleFile,
}

/// `target` is a folder, or else the single file.
pub fn build(analysis: &Analysis, target: &Path, form: Form) -> Result<BuiltSite> {
    let options = &analysis.settings.options;
    let open = || SiteFolder::open(target, &[&options.inputs[..], options.history.as_slice()].concat());
    let (Remarks { notes, mut warnings, .. }, written) = match form {
        Form::Plain => {
            let folder = open()?;
            (write(analysis, &folder)?, analysis.stages.time("finish", || folder.finish())?)
        }
        Form::Packed => {
            let (folder, pack) = (open()?, Pack::new(None)?);
            let remarks = write(analysis, &pack)?;
            analysis.stages.time("finish", || packed::write_folder(pack, &remarks.totals, &folder))?;
            (remarks, folder.finish()?)
        }
        Form::SingleFile => {
            let pack = packed::pack_for_file(target)?;
            let remarks = write(analysis, &pack)?;
            let written = analysis.stages.time("finish", || packed::write_file(pack, &remarks.totals, target))?;
            (remarks, written)
        }
    };
    if written.bytes > LARGE_SITE_BYTES {
        let (megabytes, remedy) =
            (written.bytes / 1_000_000, if form == Form::Plain { "--packed" } else { "--exclude or --no-source" });
        let message = format!("it is {megabytes} MB, and GitHub Pages allows 1 GB; {remedy} makes it smaller");
        warnings.push(Diagnostic::new(Code::LargeSite, &target.display().to_string(), None, message));
    }
    let index = if form == Form::SingleFile { target.into() } else { target.join(url::OVERVIEW) };
    Ok(BuiltSite { index, files: written.files, bytes: written.bytes, notes, warnings })
}

/// What is left to say once the pages are written.
struct Remarks {
    notes: Vec<String>,
    warnings: Vec<Diagnostic>,
    /// For the shell of a packed site.
    totals: view::shell::Totals,
}

fn write(analysis: &Analysis, output: &dyn Output) -> Result<Remarks> {
    let (stages, project) = (&analysis.stages, &analysis.project);
    let (site, qualifiers) =
        stages.time("prepare", || rayon::join(|| Site::new(analysis, output), || Qualifiers::new(project)));
    let site = site?;
    let searched = Subject { project, urls: &site.urls, thresholds: site.thresholds, qualifiers: &qualifiers };

    // All that is made from one file is made together, while its data is in the cache.
    let write_file = |at: usize| -> Result<Symbols> {
        let symbols = Symbols::of(&project.files[at], pages::file::write(&site, at)?);
        project.scopes_first_in(at).into_par_iter().try_for_each(|scope| pages::scope::write(&site, scope))?;
        Ok(symbols)
    };
    // The long lists start first, so that no thread is left with one at the end.
    let (ranked, symbols) = stages.run("pages", project.files.len(), |step| {
        let files = || {
            (0..project.files.len())
                .into_par_iter()
                .map(|at| write_file(at).inspect(|_| step()))
                .collect::<Result<Vec<_>>>()
        };
        rayon::join(|| write_lists(&site), files)
    });
    let (ranked, symbols) = (ranked?, symbols?);
    stages.time("overviews", || {
        let search = || search::write(&searched, symbols, &|path, json| output.write_data(path, json));
        let (search, overviews) = rayon::join(search, || write_overviews(&site));
        search.and(overviews)?;

        let mut warnings = std::mem::take(&mut *locked(&site.source_warnings));
        warnings.sort_by(|a, b| a.report.cmp(&b.report));
        let missing = missing_sources(analysis);
        pages::reports::write(&site, &warnings, &missing)?;
        // The index comes last, so that a site with one is whole.
        pages::overview::write(&site, &ranked, &SourceFaults { warnings: warnings.len(), missing: missing.len() })?;

        let names: Vec<&str> = missing.iter().map(|&at| project.files[at].name.as_str()).collect();
        let note = format!(
            "no source found for {} ({}); the totals are whole, and --source-root DIR says where to look",
            counted(names.len(), "file"),
            some_of(&names)
        );
        Ok(Remarks {
            notes: (!names.is_empty()).then_some(note).into_iter().collect(),
            warnings,
            totals: packed::totals(&site),
        })
    })
}

/// Writes the pages that grow with the size of the project.
fn write_lists(site: &Site<'_>) -> Result<Rankings> {
    let lists: [fn(&Site<'_>) -> Result<()>; 7] = [
        pages::owners::write,
        pages::lists::classes,
        pages::trees::write,
        pages::lists::files,
        pages::changes::write,
        pages::tests::write,
        |site| pages::scope::write(site, ROOT),
    ];
    lists.par_iter().try_for_each(|write| write(site))?;
    pages::next::write(site)
}

fn write_overviews(site: &Site<'_>) -> Result<()> {
    assets::write(site)?;
    pages::uncounted::write(site)?;
    (site.project.files.len()..site.urls.files.len())
        .into_par_iter()
        .try_for_each(|at| pages::file::write(site, at).map(drop))?;
    (0..site.project.folders.len()).into_par_iter().try_for_each(|at| pages::lists::folder(site, at))?;
    (0..site.project.components.len()).into_par_iter().try_for_each(|at| pages::overview::component(site, at))
}

fn missing_sources(analysis: &Analysis) -> Vec<usize> {
    let files = &analysis.project.files;
    let is_missing = |&at: &usize| !files[at].data.lines.is_empty() && matches!(files[at].source, Source::Missing);
    (0..files.len()).filter(|_| !analysis.settings.options.no_source).filter(is_missing).collect()
}

/// Everything that reads a source's text.
#[cfg(fuzzing)]
pub fn fuzz(file: &crate::index::File, text: &str) {
    let (source, tests) = (parts::source::coloured(file, text.into()), Default::default());
    let shifts = [(view::listing::Shift::Changed, &[][..]); 3];
    let _ = (
        crate::trust::fit::SourceLines::new(text).misfit(&file.data),
        crate::trust::fit::SourceLines::new(text).fits_exactly(&file.data),
        parts::listing::listing(file, &source, shifts, &tests, &Default::default()),
        markdown::render(text),
    );
}
