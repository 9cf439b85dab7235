//! The files of a site that are not pages.

use askama::Template;

use super::context::{Site, unrendered};
use super::view::figure::{BAR_STEPS, Level};
use super::view::pages::{Badge, Bars};
use crate::export;
use crate::model::Metric;
use crate::support::error::Result;
use crate::trust::Reliance;

/// Joins asset files at compile time: small files are easier to read, and one is quicker to load.
macro_rules! joined {
    ($($file:literal),*) => { concat!($(include_str!(concat!("../../assets/", $file))),*) };
}

const STYLE: &str = joined!(
    "css/theme.css",
    "css/layout.css",
    "css/sidebar.css",
    "css/tables.css",
    "css/source.css",
    "css/figures.css",
    "css/dialogs.css",
    "css/search.css",
    "css/ways.css",
    "css/print.css"
);
const SCRIPT: &str = joined!(
    "js/core.js",
    "js/pack.js",
    "js/theme.js",
    "js/table-rows.js",
    "js/pager.js",
    "js/tables.js",
    "js/search-index.js",
    "js/search-query.js",
    "js/search-symbols.js",
    "js/search-overloads.js",
    "js/search-match.js",
    "js/search.js",
    "js/sidebar.js",
    "js/tree.js",
    "js/map.js",
    "js/search-others.js",
    "js/symbols.js",
    "js/source.js",
    "js/gaps.js",
    "js/tests.js",
    "js/compare.js",
    "js/keys.js",
    "js/main.js"
);
const ICON: &str = joined!("icon.svg");

pub fn style() -> Result<String> {
    let bars = Bars { levels: Level::ALL, steps: BAR_STEPS }.render();
    Ok(bars.map_err(|error| unrendered("the styles", error))? + STYLE)
}

pub fn script() -> String {
    SCRIPT.into()
}

pub fn write(site: &Site<'_>) -> Result<()> {
    let mut summary = Vec::new();
    export::summary::json(site.analysis, &mut summary).map_err(|error| unrendered("summary.json", error))?;
    let files = [
        ("covsite.css", style()?.into()),
        ("covsite.js", script().into()),
        ("icon.svg", ICON.into()),
        ("summary.json", summary),
    ];
    files.into_iter().try_for_each(|(path, content)| site.output.write(path, content))?;
    // Published with the site, the history is there for the next run to fetch.
    if let Some(history) = &site.analysis.history {
        site.output.publish_history(&history.path, history.to_json().into())?;
    }
    let is_trusted = site.analysis.doubts.touching(&Reliance::default()).next().is_none();
    let figures = site.project.totals.measured().map(|(metric, ratio)| (metric, site.figure(ratio, false)));
    // Write the lines badge even when all the data is lost, since a README still links to it.
    let lost = (!is_trusted && site.project.totals.lines.total == 0).then_some((Metric::Lines, None));
    for (metric, figure) in figures.chain(lost) {
        let (rate, level) = match figure.filter(|_| is_trusted) {
            Some(figure) => (figure.rate.to_string(), Some(figure.bar.level)),
            None => ("cannot be judged".into(), None),
        };
        let (label, width) = (metric.title().to_lowercase(), |text: &str| 7 * text.len() + 12);
        let badge = Badge { label_width: width(&label), rate_width: width(&rate) + 4, label, rate, level };
        site.render(&format!("badges/{}.svg", metric.key()), &badge, 0)?;
    }
    Ok(())
}
