//! The overview of the project, and of each component.

use crate::index::ROOT;
use crate::index::rankings::{self, Rankings};
use crate::model::common_folder;
use crate::site::context::{Page, Site};
use crate::site::markdown;
use crate::site::parts::frame::{card, cards, frame_of, gate_alerts, patch_card, project_cards, top_frame};
use crate::site::parts::long_table::paged;
use crate::site::parts::rankings::{next_classes, next_functions, tables};
use crate::site::parts::table::names;
use crate::site::parts::totals::{self, Item};
use crate::site::parts::treemap::treemap;
use crate::site::parts::trend::trend;
use crate::site::parts::ways;
use crate::site::url::{self, Anchor};
use crate::site::view::frame::{Alert, Frame, Link};
use crate::site::view::pages;
use crate::support::error::Result;
use crate::support::text::{counted, counted_if_any};
use crate::vcs;

/// So few that the table after them still starts on the first screen.
const TOP_WAYS: usize = 4;
const TOP_OF_PROJECT: usize = 5;
const TOP_OF_COMPONENT: usize = 10;

/// The counts of faults in sources, which are only known once the files' pages are written.
pub struct SourceFaults {
    pub warnings: usize,
    pub missing: usize,
}

pub fn write(site: &Site<'_>, ranked: &Rankings, faults: &SourceFaults) -> Result<()> {
    let (analysis, project, page) = (site.analysis, site.project, site.page(url::OVERVIEW));
    let mut frame = Frame {
        title: "Overview".into(),
        facts: facts(site),
        cards: project_cards(page),
        ..top_frame(page, url::OVERVIEW, site.title())
    };
    frame.cards.extend(patch_card(page));
    frame.alerts.extend(findings(page, faults));
    let parts = if project.components.is_empty() {
        let files = (0..project.files.len()).map(|at| Item::File(at, project.folders[ROOT].path.len()));
        paged(page, &frame, ("files", "Files"), &totals::plan(page, names("file", "File"), files))
    } else {
        let components = (0..project.components.len()).map(Item::Component);
        paged(
            page,
            &frame,
            ("components", "Components"),
            &totals::plan(page, names("component", "Component"), components),
        )
    };
    let ways = ways::top(page, TOP_WAYS, |_| true);
    page.write(&pages::Overview {
        unused: counted_if_any(project.unused_functions(), "unused function"),
        uncounted: uncounted(page),
        parts: parts?,
        trend: trend(site, |run| Some(run.totals)),
        treemap: treemap(page, 0..project.files.len()),
        functions: next_functions(page, &ranked.functions[..ranked.functions.len().min(TOP_OF_PROJECT)])?
            .filter(|_| ways.is_none()),
        classes: next_classes(page, &ranked.classes[..ranked.classes.len().min(TOP_OF_PROJECT)])?,
        ways,
        notes: analysis.settings.notes.as_deref().map(markdown::render),
        frame,
    })
}

fn uncounted(page: Page<'_>) -> Vec<Link<'_>> {
    let project = page.site.project;
    let kinds = [
        (project.uncounted.other_code().count() as u64, "file", "of tests and other code", "other"),
        (project.lines_excluded(), "line", "excluded", "excluded"),
        (project.lines_not_built(), "line", "not built", "not-built"),
        (project.lines_unrecorded(), "line", "in no report", "not-built"),
    ];
    let link = |(count, noun, what, id)| {
        Link::new(page.href(url::UNCOUNTED, Anchor::Named(id)), format!("{} {what}", counted(count, noun)))
    };
    kinds.into_iter().filter(|(count, ..)| *count > 0).map(link).collect()
}

fn facts(site: &Site<'_>) -> Vec<String> {
    let (analysis, project) = (site.analysis, site.project);
    let classes = project.scopes.iter().filter(|scope| scope.acts_as_class()).count();
    let counts = [
        (project.files.len(), "file"),
        (classes, "class"),
        (if project.has_tests() { project.tests.names.len() } else { 0 }, "test"),
        (if analysis.log.is_one_run() { 0 } else { analysis.log.reports.len() }, "report"),
    ];
    let counts = counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(count, noun));
    counts.chain(analysis.commit.as_deref().map(|commit| format!("commit {}", vcs::short(commit)))).collect()
}

fn findings<'a>(page: Page<'a>, faults: &SourceFaults) -> impl Iterator<Item = Alert<'a>> {
    let analysis = page.site.analysis;
    let (changes, reports) = ((url::CHANGES, "See the changes"), (url::REPORTS, "See the reports"));
    let findings = [
        (analysis.patch.as_ref().map_or(0, |patch| patch.total.missed()), "changed line", "never ran", changes),
        (
            analysis.comparison.as_ref().map_or(0, |comparison| comparison.lost_lines()),
            "line",
            "ran in the baseline and not now",
            changes,
        ),
        ((analysis.log.warnings.len() + faults.warnings) as u64, "warning", "about the input", reports),
        (
            faults.missing as u64,
            "source file",
            "could not be found; the totals are whole, but those pages have no code",
            reports,
        ),
    ];
    let alert = move |(count, noun, finding, (url, text))| Alert {
        text: format!("{} {finding}.", counted(count, noun)),
        link: Some(page.link(url, text)),
    };
    findings.into_iter().filter(|(count, ..)| *count > 0).map(alert)
}

pub fn component(site: &Site<'_>, at: usize) -> Result<()> {
    let (analysis, project, page) = (site.analysis, site.project, site.page(site.urls.components[at].as_str()));
    let component = &project.components[at];
    let files = || component.files.iter().copied();
    let before = analysis.comparison.as_ref().and_then(|comparison| comparison.components[at]);
    let mut frame = Frame {
        crumbs: vec![page.link(url::OVERVIEW, site.title())],
        facts: vec![counted(component.files.len(), "file")],
        cards: cards(page, &component.totals, before, false),
        ..frame_of(page, url::OVERVIEW, "component", component.name.as_str(), files())
    };
    frame.cards.extend(analysis.patch.as_ref().and_then(|patch| card(page, "Patch", patch.of(&component.files))));
    frame.alerts.extend(gate_alerts(page, |gate| gate.is_of(&component.name)));

    let shared = common_folder(files().map(|file| project.files[file].name.as_str())).len();
    let plan = totals::plan(page, names("file", "File"), files().map(|file| Item::File(file, shared)));
    let foremost = files().filter(|&file| project.files[file].category == component.category);
    let ways = ways::top(page, TOP_WAYS, |file| component.files.binary_search(&file).is_ok());
    let mut rankings = tables(page, &frame, &rankings::rank(project, foremost, TOP_OF_COMPONENT))?;
    rankings.functions.take_if(|_| ways.is_some());
    page.write(&pages::Component {
        ways,
        notes: component.notes.as_deref().map(markdown::render),
        trend: trend(site, |run| run.components.get(&component.name).copied()),
        treemap: treemap(page, files()),
        files: paged(page, &frame, ("files", "Files"), &plan)?,
        rankings,
        frame,
    })
}
