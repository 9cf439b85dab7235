//! The bar at the top of every page. Thousands of pages share each form of it, so each is rendered once.

use askama::Template;

use super::html::Link;
use super::url::{self, Anchor, Href};
use crate::analysis::Analysis;
use crate::support::error::{Error, Result};

#[derive(Template)]
#[template(path = "header.html", whitespace = "suppress")]
struct Header<'a> {
    site_title: &'a str,
    navigation: Vec<Link<'a>>,
}

/// By the page of the navigation that is marked: for a page at the top of the site, and for one in a folder.
pub struct Headers(Vec<(&'static str, [String; 2])>);

impl Headers {
    pub fn new(analysis: &Analysis) -> Result<Self> {
        let entries = [
            (url::OVERVIEW, "Overview", true),
            (url::FILES, "Files", true),
            (url::CLASSES, "Classes", analysis.project.totals.functions.total > 0),
            (url::NEXT, "Test next", true),
            (url::TESTS, "Tests", analysis.project.has_tests()),
            (url::CHANGES, "Changes", analysis.patch.is_some() || analysis.comparison.is_some()),
            (url::REPORTS, "Reports", true),
        ];
        let render = |from: &str, within: &str| {
            let link = |&(page, text, _): &(&'static str, &'static str, bool)| Link {
                is_current: page == within,
                ..Link::new(Href::new(from, page, Anchor::Top), text)
            };
            let navigation = entries.iter().filter(|(_, _, is_shown)| *is_shown).map(link).collect();
            let header = Header { site_title: analysis.settings.title(), navigation };
            header.render().map_err(|error| Error::new(format!("cannot render the header: {error}")))
        };
        let forms = entries.iter().map(|&(within, ..)| Ok((within, [render("", within)?, render("folder/", within)?])));
        forms.collect::<Result<_>>().map(Self)
    }

    /// `within` is the page of the navigation that `page` belongs to.
    pub fn get(&self, page: &str, within: &str) -> &str {
        let forms = self.0.iter().find(|(marked, _)| *marked == within);
        forms.map_or("", |(_, forms)| &forms[usize::from(!url::root_of(page).is_empty())])
    }
}
