//! The frame of a page: navigation, heading, totals and alerts.

use foldhash::HashSet;

use crate::gates::{Gate, Verdict};
use crate::index::ROOT;
use crate::model::{Metric, Ratio, SourcePath, TestOutcome, Totals};
use crate::site::context::Page;
use crate::site::escape::Text;
use crate::site::url;
use crate::site::view::figure::Change;
use crate::site::view::frame::{Alert, Card, Frame, Link};
use crate::support::text::{counted, some_of};
use crate::trust::Reliance;

/// The frame of a page with figures from all over the project. `within` is the page of the top bar that it belongs to.
pub fn frame<'a>(page: Page<'a>, within: &str, kind: &'static str, heading: impl Into<Text<'a>>) -> Frame<'a> {
    frame_relying_on(page, within, kind, heading, || None)
}

/// The frame of a page about some `files`. It only warns of the doubts that touch those files.
pub fn frame_of<'a>(
    page: Page<'a>,
    within: &str,
    kind: &'static str,
    heading: impl Into<Text<'a>>,
    files: impl IntoIterator<Item = usize>,
) -> Frame<'a> {
    let paths = || Some(files.into_iter().map(|at| &page.site.project.any_file(at).path).collect());
    frame_relying_on(page, within, kind, heading, paths)
}

fn frame_relying_on<'a>(
    page: Page<'a>,
    within: &str,
    kind: &'static str,
    heading: impl Into<Text<'a>>,
    files: impl FnOnce() -> Option<HashSet<&'a SourcePath>>,
) -> Frame<'a> {
    let (site, heading) = (page.site, heading.into());
    Frame {
        root: url::root_of(page.url),
        site_title: site.title().into(),
        navigation: site
            .navigation
            .iter()
            .map(|&(url, name)| Link { is_current: url == within, ..page.link(url, name) })
            .collect(),
        kind,
        crumbs: Vec::new(),
        separator: "/",
        title: heading.clone(),
        heading,
        facts: Vec::new(),
        sources: Vec::new(),
        cards: Vec::new(),
        alerts: (within != url::REPORTS).then(|| doubt_alert(page, files)).flatten().into_iter().collect(),
        tabs: Vec::new(),
    }
}

/// Doubts about the diff and the baseline always count, since any page may show a patch's figure or a change.
fn doubt_alert<'a>(page: Page<'a>, files: impl FnOnce() -> Option<HashSet<&'a SourcePath>>) -> Option<Alert<'a>> {
    let doubts = Some(&page.site.analysis.doubts).filter(|doubts| !doubts.all().is_empty())?;
    let objection =
        doubts.objection("These figures", &Reliance { files: files(), on_diff: true, on_baseline: true })?;
    let stop = if objection.ends_with('?') { "" } else { "." };
    Some(Alert { text: objection + stop, link: Some(page.link(url::REPORTS, "See the reports")) })
}

/// An alert for each gate that did not pass and that `touches` selects.
pub fn gate_alerts<'a>(page: Page<'a>, touches: impl Fn(&Gate) -> bool) -> impl Iterator<Item = Alert<'a>> {
    let unmet = page.site.analysis.gates.iter().filter(move |gate| gate.verdict() != Verdict::Passed && touches(gate));
    unmet.map(|gate| Alert { text: format!("{}: {gate}.", gate.heading()), link: None })
}

/// The frame of a page about the whole project.
pub fn top_frame<'a>(page: Page<'a>, within: &str, heading: &'a str) -> Frame<'a> {
    let mut frame = frame(page, within, "", heading);
    frame.alerts.extend(gate_alerts(page, |_| true));
    let unmeasured = page.site.analysis.patch.as_ref().map_or(&[][..], |patch| &patch.unmeasured);
    if !unmeasured.is_empty() && [url::OVERVIEW, url::CHANGES].contains(&page.url) {
        let text =
            format!("No report measures {}: {}.", counted(unmeasured.len(), "changed source"), some_of(unmeasured));
        frame.alerts.push(Alert {
            text,
            link: Some(Link::new(page.href(url::CHANGES, url::Anchor::Named("unmeasured")), "See all")),
        });
    }
    let troubles: Vec<String> = page.site.project.tests.trouble_sentences().collect();
    let has_failure = page.site.project.tests.results.iter().any(|test| test.outcome >= Some(TestOutcome::NotRun));
    if has_failure && [url::OVERVIEW, url::CHANGES].contains(&page.url) {
        let link = Some(page.link(url::TESTS, "See the tests"));
        frame.alerts.push(Alert { text: format!("{}.", troubles.join("; ")), link });
    }
    frame
}

/// Tabs that lead to other pages.
pub fn tabs<'a>(page: Page<'a>, tabs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Vec<Link<'a>> {
    tabs.into_iter().map(|(url, name)| Link { is_current: url == page.url, ..page.link(url, name) }).collect()
}

/// The breadcrumbs from the top folder down to `folder` itself.
pub fn folder_crumbs(page: Page<'_>, folder: usize) -> Vec<Link<'_>> {
    let upwards = std::iter::successors(Some(folder), |&at| (at != ROOT).then(|| page.site.project.folders[at].parent));
    let mut crumbs: Vec<_> =
        upwards.map(|at| page.link(page.site.urls.folders[at].as_str(), page.site.folder_name(at))).collect();
    crumbs.reverse();
    crumbs
}

pub fn card(page: Page<'_>, title: &'static str, ratio: Ratio) -> Option<Card> {
    Some(Card { title, figure: page.site.figure(ratio, false)?, change: None })
}

/// One for each metric that was measured.
pub fn cards(page: Page<'_>, totals: &Totals, before: Option<Totals>, is_estimated: bool) -> Vec<Card> {
    let card = |(metric, ratio): (Metric, Ratio)| {
        let figure = page.site.figure(ratio, is_estimated && metric.is_by_line())?;
        let change = before.and_then(|before| Change::between(before.get(metric), ratio));
        Some(Card { title: metric.title(), figure, change })
    };
    totals.measured().filter_map(card).collect()
}

pub fn project_cards(page: Page<'_>) -> Vec<Card> {
    let before = page.site.analysis.comparison.as_ref().map(|comparison| comparison.before);
    cards(page, &page.site.project.totals, before, false)
}

pub fn patch_card(page: Page<'_>) -> Option<Card> {
    card(page, "Patch", page.site.analysis.patch.as_ref()?.total)
}
