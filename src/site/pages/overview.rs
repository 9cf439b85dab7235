//! The overview of the project, and of each component.

use super::next;
use crate::change::Run;
use crate::gates::Verdict;
use crate::index::{ROOT, rankings};
use crate::model::{Ratio, Totals, common_folder};
use crate::site::html::Link;
use crate::site::page::{Alert, Content, Frame, Page, Section};
use crate::site::treemap::Treemap;
use crate::site::trend::Trend;
use crate::site::url::{self, Anchor};
use crate::site::{Site, markdown};
use crate::support::error::Result;
use crate::support::text::counted;

const TOP_OF_PROJECT: usize = 6;
const TOP_OF_COMPONENT: usize = 10;

pub fn write(site: &Site<'_>, source_warnings: usize) -> Result<()> {
    let (analysis, project, page) = (site.analysis, site.project, site.page(url::OVERVIEW));
    let mut frame = page.frame(url::OVERVIEW, "", analysis.settings.title());
    frame.title = "Overview".into();
    let classes = project.scopes.iter().filter(|scope| scope.kind == crate::index::Kind::Class).count();
    let tests = if project.has_tests() { project.tests.names.len() } else { 0 };
    let counts =
        [(project.files.len(), "file"), (classes, "class"), (tests, "test"), (analysis.log.reports.len(), "report")];
    frame.facts =
        counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(count, noun)).collect();
    frame.cards = page.cards(&project.totals, analysis.comparison.as_ref().map(|comparison| comparison.before), false);
    frame.cards.extend(
        analysis.patch.as_ref().and_then(|patch| patch.total.measured()).map(|patch| page.card("Patch", patch)),
    );
    frame.alerts = alerts(page, source_warnings);

    let layout = page.totals_layout(&project.totals);
    let components = (0..project.components.len()).map(|at| page.component_row(&layout, at));
    let mut sections: Vec<_> = page
        .table(&frame, ("components", "Components"), layout.columns("Component"), components)?
        .into_iter()
        .collect();
    if project.components.is_empty() {
        let files = (0..project.files.len()).map(|at| page.file_row(&layout, at, project.folders[ROOT].path.len()));
        sections.extend(page.table(&frame, ("files", "Files"), layout.columns("File"), files)?);
    }
    sections.extend(trend(page, |run| Some(run.totals)));
    sections.extend(treemap(page, 0..project.files.len()));
    let top = site.rankings();
    let functions = top.functions.get(..TOP_OF_PROJECT).unwrap_or(&top.functions);
    let classes = top.classes.get(..TOP_OF_PROJECT).unwrap_or(&top.classes);
    for section in [next::functions(page, &frame, functions)?, next::classes(page, &frame, classes, &project.totals)?]
        .into_iter()
        .flatten()
    {
        sections.push(Section {
            more: Some(Link::new(page.href(url::NEXT, Anchor::Named(section.id)), "More")),
            ..section
        });
    }
    sections.extend(notes(analysis.settings.notes.as_deref(), "Notes"));
    page.write(&frame, &sections)
}

fn alerts(page: Page<'_>, source_warnings: usize) -> Vec<Alert<'_>> {
    let analysis = page.site.analysis;
    let unmet = analysis.gates.iter().filter(|gate| gate.verdict() != Verdict::Passed);
    let mut alerts: Vec<_> = unmet.map(|gate| Alert { text: format!("Gate failed: {gate}."), link: None }).collect();
    let missed = analysis.patch.as_ref().map_or(0, |patch| patch.total.missed());
    let lost = analysis.comparison.as_ref().map_or(0, |comparison| comparison.lost_lines());
    let warnings = analysis.log.warnings.len() + source_warnings;
    let findings = [
        (
            analysis.log.errors.len() as u64,
            "report",
            "could not be read, so these figures are incomplete",
            url::REPORTS,
        ),
        (missed, "changed line", "never ran", url::CHANGES),
        (lost, "line", "ran in the baseline and not now", url::CHANGES),
        (warnings as u64, "warning", "about the input", url::REPORTS),
    ];
    for (count, noun, finding, url) in findings.into_iter().filter(|(count, ..)| *count > 0) {
        let link = page.link(url, if url == url::CHANGES { "See the changes" } else { "See the reports" });
        alerts.push(Alert { text: format!("{} {finding}.", counted(count, noun)), link: Some(link) });
    }
    alerts
}

pub fn component(site: &Site<'_>, at: usize) -> Result<()> {
    let (analysis, project, page) = (site.analysis, site.project, site.page(site.urls.components[at].as_str()));
    let component = &project.components[at];
    let files = || component.files.iter().copied();
    let mut frame = Frame {
        crumbs: vec![page.link(url::OVERVIEW, analysis.settings.title())],
        facts: vec![counted(component.files.len(), "file")],
        cards: page.cards(
            &component.totals,
            analysis.comparison.as_ref().and_then(|comparison| comparison.components[at]),
            false,
        ),
        ..page.frame(url::OVERVIEW, "component", component.name.as_str())
    };
    frame.cards.extend(
        analysis
            .patch
            .as_ref()
            .map(|patch| patch.of(&component.files))
            .and_then(Ratio::measured)
            .map(|patch| page.card("Patch", patch)),
    );

    let mut sections: Vec<_> = notes(component.notes.as_deref(), "").into_iter().collect();
    sections.extend(trend(page, |run| run.components.get(&component.name).copied()));
    sections.extend(treemap(page, files()));
    let (layout, shared) =
        (page.totals_layout(&component.totals), common_folder(files().map(|file| project.files[file].name.as_str())));
    sections.extend(page.table(
        &frame,
        ("files", "Files"),
        layout.columns("File"),
        files().map(|file| page.file_row(&layout, file, shared.len())),
    )?);
    sections.extend(next::sections(
        page,
        &frame,
        &rankings::rank(project, files(), TOP_OF_COMPONENT),
        &component.totals,
    )?);
    page.write(&frame, &sections)
}

fn notes<'a>(markdown: Option<&str>, title: &str) -> Option<Section<'a>> {
    Some(Section::new("notes", title, Content::Notes(markdown::render(markdown?))))
}

fn trend<'a>(page: Page<'a>, totals: impl Fn(&Run) -> Option<Totals>) -> Option<Section<'a>> {
    Some(Section::new(
        "trend",
        "Trend",
        Content::Trend(Trend::new(&page.site.analysis.history.as_ref()?.runs, totals)?),
    ))
}

fn treemap(page: Page<'_>, files: impl Iterator<Item = usize>) -> Option<Section<'_>> {
    Some(Section::new("map", "Map", Content::Treemap(Treemap::new(page, files)?)))
}
