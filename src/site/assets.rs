//! The files of a site that are not pages.

use askama::Template;

use super::Site;
use super::html::Level;
use crate::export;
use crate::support::error::{Error, Result};

/// Small files are easier to read, and one is quicker to load.
macro_rules! joined {
    ($($file:literal),*) => { concat!($(include_str!(concat!("../../assets/", $file))),*) };
}

const STYLE: &str = joined!(
    "css/theme.css",
    "css/layout.css",
    "css/tables.css",
    "css/source.css",
    "css/figures.css",
    "css/dialogs.css",
    "css/search.css",
    "css/print.css"
);
const SCRIPT: &str = joined!(
    "js/core.js",
    "js/theme.js",
    "js/table-rows.js",
    "js/tables.js",
    "js/search-index.js",
    "js/search-query.js",
    "js/search-symbols.js",
    "js/search-overloads.js",
    "js/search-match.js",
    "js/search.js",
    "js/sidebar.js",
    "js/symbols.js",
    "js/source.js",
    "js/tests.js",
    "js/keys.js",
    "js/main.js"
);
const ICON: &str = joined!("icon.svg");

#[derive(Template)]
#[template(path = "badge.svg")]
struct Badge {
    label: String,
    rate: String,
    colour: &'static str,
    label_width: usize,
    rate_width: usize,
}

pub fn write(site: &Site<'_>) -> Result<()> {
    for (path, text) in [("covsite.css", STYLE), ("covsite.js", SCRIPT), ("icon.svg", ICON)] {
        site.writer.write(path, &[text.as_bytes()])?;
    }
    let mut summary = Vec::new();
    export::summary::json(site.analysis, &mut summary)
        .map_err(|error| Error::new(format!("cannot write summary.json: {error}")))?;
    site.writer.write("summary.json", &[&summary])?;
    // Published with the site, the history is there for the next run to fetch.
    if let Some(history) = &site.analysis.history {
        site.writer.publish_history(&history.path, history.to_json().as_bytes())?;
    }
    for (metric, ratio) in site.project.totals.measured() {
        let colour = match site.level(ratio) {
            Level::High => "#1a7f37",
            Level::Medium => "#9a6700",
            Level::Low | Level::Neutral => "#cf222e",
        };
        let (label, rate) = (metric.title().to_lowercase(), ratio.rate());
        let width = |text: &str| 7 * text.len() + 12;
        let badge = Badge { label_width: width(&label), rate_width: width(&rate) + 4, label, rate, colour };
        site.render(&format!("badges/{}.svg", metric.key()), &badge, [])?;
    }
    Ok(())
}
