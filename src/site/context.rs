//! What the builders of all pages share, and the output that they write to.

use std::sync::Mutex;

use askama::Template;
use serde::Serialize;

use super::escape::Text;
use super::url::{self, Anchor, Href, Urls};
use super::view::figure::{Figure, Thresholds};
use super::view::frame::Link;
use crate::analysis::Analysis;
use crate::index::{FunctionId, Project};
use crate::model::{Diagnostic, Ratio};
use crate::output::Output;
use crate::support::error::{Error, Result};
use crate::support::threads::locked;
use crate::ways::Ways;

pub struct Site<'a> {
    pub analysis: &'a Analysis,
    pub project: &'a Project,
    pub output: &'a dyn Output,
    pub urls: Urls,
    pub ways: Ways,
    pub thresholds: Thresholds,
    /// The pages of the top bar, with their names.
    pub navigation: Vec<(&'static str, &'static str)>,
    /// The number of digits in the highest call count. Bars scale to this, so that they seldom change between runs.
    pub call_digits: u32,
    /// The data script that lists the tests.
    pub test_script: String,
    /// How many lines are excluded in the functions of each scope, by its name.
    pub excluded_by_scope: foldhash::HashMap<&'a str, u64>,
    pub source_warnings: Mutex<Vec<Diagnostic>>,
    /// The data scripts that are written. Two orders of a table can start with the same rows, and then share one.
    stamped: Mutex<foldhash::HashSet<String>>,
}

impl<'a> Site<'a> {
    pub fn new(analysis: &'a Analysis, output: &'a dyn Output) -> Result<Self> {
        let project = &analysis.project;
        let urls = Urls::new(project);
        output.announce(&mut urls.all().map(url::Url::as_str))?;
        let navigation = [
            (url::OVERVIEW, "Overview", true),
            (url::FILES, "Files", true),
            (url::CLASSES, "Classes", project.totals.functions.total > 0),
            (url::NEXT, "Test next", true),
            (url::TESTS, "Tests", project.has_tests_to_list()),
            (url::CHANGES, "Changes", analysis.patch.is_some() || analysis.comparison.is_some()),
            (url::OWNERS, "Owners", analysis.blame.is_some()),
            (url::UNCOUNTED, "Not counted", project.has_uncounted_code()),
            (url::REPORTS, "Reports", true),
        ];
        let (medium, high) = analysis.settings.thresholds();
        let mut site = Self {
            analysis,
            project,
            output,
            urls,
            ways: analysis.ways(),
            thresholds: Thresholds { medium, high },
            navigation: navigation
                .into_iter()
                .filter(|(.., is_shown)| *is_shown)
                .map(|(page, name, _)| (page, name))
                .collect(),
            call_digits: project.files.iter().map(|file| file.most_calls.0).max().unwrap_or(0).max(1).ilog10() + 1,
            test_script: String::new(),
            excluded_by_scope: Default::default(),
            source_warnings: Mutex::default(),
            stamped: Mutex::default(),
        };
        for (scope, lines) in project.all_files().flat_map(|file| &file.excluded_by_scope) {
            let outer = scope.match_indices("::").map(|(end, _)| &scope[..end]);
            outer.chain([scope.as_str()]).for_each(|name| *site.excluded_by_scope.entry(name).or_default() += lines);
        }
        if project.has_tests() {
            let tests: Vec<_> = project.tests.names.iter().zip(site.urls.tests.iter().map(url::Url::as_str)).collect();
            site.test_script = site.write_stamped("tests", &tests)?;
        }
        Ok(site)
    }

    pub fn page(&'a self, url: &'a str) -> Page<'a> {
        Page { site: self, url }
    }

    pub fn title(&self) -> &'a str {
        self.analysis.title()
    }

    pub fn figure(&self, ratio: Ratio, is_estimated: bool) -> Option<Figure> {
        self.thresholds.judge(ratio).map(|figure| Figure { is_estimated, ..figure })
    }

    pub fn folder_name(&self, folder: usize) -> &'a str {
        Some(self.project.folders[folder].name.as_str()).filter(|name| !name.is_empty()).unwrap_or("All files")
    }

    /// Renders a template to `path`. `bytes` is an estimate of its size, for the buffer.
    pub fn render(&self, path: &str, view: &impl Template, bytes: usize) -> Result<()> {
        let mut text = String::with_capacity(bytes);
        view.render_into(&mut text).map_err(|error| unrendered(path, error))?;
        self.output.write(path, text.into_bytes())
    }

    /// Writes a data script under a name that ends in a hash of the content, which it returns. A page that was cached can then
    /// only get the data of its own build, or none.
    pub fn write_stamped(&self, stem: &str, data: &impl Serialize) -> Result<String> {
        let json = serde_json::to_vec(data).map_err(|error| unrendered(stem, error))?;
        let path = url::stamped(stem, &json);
        let is_new = locked(&self.stamped).insert(path.clone());
        if is_new {
            self.output.write_data(&path, &json)?;
        }
        Ok(path)
    }
}

pub fn unrendered(path: &str, error: impl std::fmt::Display) -> Error {
    Error::output(format!("cannot render {path}: {error}"))
}

/// The page that is being made. Links are relative, so they all come from here.
#[derive(Clone, Copy)]
pub struct Page<'a> {
    pub site: &'a Site<'a>,
    pub url: &'a str,
}

impl<'a> Page<'a> {
    pub fn href(self, page: &'a str, anchor: Anchor) -> Href<'a> {
        Href::new(self.url, page, anchor)
    }

    pub fn link(self, page: &'a str, text: impl Into<Text<'a>>) -> Link<'a> {
        Link::new(self.href(page, Anchor::Top), text)
    }

    pub fn file_href(self, file: usize, anchor: Anchor) -> Href<'a> {
        self.href(self.site.urls.files[file].as_str(), anchor)
    }

    pub fn scope_href(self, scope: usize) -> Href<'a> {
        self.href(self.site.urls.scopes[scope].as_str(), Anchor::Top)
    }

    pub fn function_href(self, id: FunctionId) -> Href<'a> {
        self.file_href(id.file as usize, Anchor::of_function(self.site.project.function(id).1, id.index))
    }

    pub fn write(self, view: &impl Template) -> Result<()> {
        self.site.render(self.url, view, 4096)
    }
}
