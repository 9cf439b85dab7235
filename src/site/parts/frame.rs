//! The frame of a page: navigation, heading, totals and alerts.

use crate::gates::{Gate, Verdict};
use crate::index::ROOT;
use crate::model::{Metric, Ratio, Totals};
use crate::site::context::Page;
use crate::site::escape::Text;
use crate::site::url;
use crate::site::view::figure::Change;
use crate::site::view::frame::{Alert, Card, Frame, Link};
use crate::support::text::{counted, some_of};

/// `within` is the page of the top bar that this one belongs to.
pub fn frame<'a>(page: Page<'a>, within: &str, kind: &'static str, heading: impl Into<Text<'a>>) -> Frame<'a> {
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
        alerts: (site.has_lost_data && within != url::REPORTS).then(|| lost_data(page)).into_iter().collect(),
        tabs: Vec::new(),
    }
}

/// Any figure may be wrong then, so every page says it.
fn lost_data(page: Page<'_>) -> Alert<'_> {
    let text = match page.site.analysis.log.errors.len() {
        0 => "A report is damaged, so these figures are incomplete.".into(),
        count => format!("{} could not be read, so these figures are incomplete.", counted(count, "report")),
    };
    Alert { text, link: Some(page.link(url::REPORTS, "See the reports")) }
}

/// For the gates that did not pass, among those that `touches` the page.
pub fn gate_alerts<'a>(page: Page<'a>, touches: impl Fn(&Gate) -> bool) -> impl Iterator<Item = Alert<'a>> {
    let unmet = page.site.analysis.gates.iter().filter(move |gate| gate.verdict() != Verdict::Passed && touches(gate));
    unmet.map(|gate| Alert { text: format!("Gate failed: {gate}."), link: None })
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
    frame
}

/// Tabs that lead to other pages.
pub fn tabs<'a>(page: Page<'a>, tabs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Vec<Link<'a>> {
    tabs.into_iter().map(|(url, name)| Link { is_current: url == page.url, ..page.link(url, name) }).collect()
}

/// The way down to `folder`, and `folder` itself.
pub fn folder_crumbs(page: Page<'_>, folder: usize) -> Vec<Link<'_>> {
    let upwards = std::iter::successors(Some(folder), |&at| (at != ROOT).then(|| page.site.project.folders[at].parent));
    let mut crumbs: Vec<_> =
        upwards.map(|at| page.link(page.site.urls.folders[at].as_str(), page.site.folder_name(at))).collect();
    crumbs.reverse();
    crumbs
}

pub fn card(page: Page<'_>, title: &'static str, ratio: Ratio) -> Option<Card> {
    Some(Card { title, figure: page.site.figure(ratio, false)?, change: None, product: None })
}

/// One for each metric that was measured.
pub fn cards(page: Page<'_>, totals: &Totals, before: Option<Totals>, is_estimated: bool) -> Vec<Card> {
    let card = |(metric, ratio): (Metric, Ratio)| {
        let figure = page.site.figure(ratio, is_estimated && metric.is_by_line())?;
        let change = before.and_then(|before| Change::between(before.get(metric), ratio));
        Some(Card { title: metric.title(), figure, change, product: None })
    };
    totals.measured().filter_map(card).collect()
}

/// The project's, with the product's own figures beside them.
pub fn project_cards(page: Page<'_>) -> Vec<Card> {
    let (site, project) = (page.site, page.site.project);
    let mut cards =
        cards(page, &project.totals, site.analysis.comparison.as_ref().map(|comparison| comparison.before), false);
    for (card, (metric, _)) in cards.iter_mut().zip(project.totals.measured()).filter(|_| !project.is_all_product()) {
        card.product = site.figure(project.product.get(metric), false);
    }
    cards
}

pub fn patch_card(page: Page<'_>) -> Option<Card> {
    let (project, patch) = (page.site.project, page.site.analysis.patch.as_ref()?);
    let product = Some(patch.of_product(project)).filter(|product| *product != patch.total);
    Some(Card {
        product: product.and_then(|product| page.site.figure(product, false)),
        ..card(page, "Patch", patch.total)?
    })
}
