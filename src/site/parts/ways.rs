//! The ranked ways in, and the route to one function.

use crate::change::Patch;
use crate::index::FunctionId;
use crate::site::context::Page;
use crate::site::url::Anchor;
use crate::site::view::figure::{BAR_STEPS, Bar, Level, Number};
use crate::site::view::frame::Link;
use crate::site::view::ways::{Callee, PatchWays, Route, Start, WayList, WayRanking, WayRow};
use crate::ways::{NodeId, Way};

const MOST_TESTS: usize = 3;
const MOST_CALLEES: usize = 200;
const MOST_CALLERS: usize = 6;
const MOST_PATCH_ROWS: usize = 50;

/// The first `length` ways in that start in the chosen files; `None` if there are none, or no source tells them.
pub fn top(page: Page<'_>, length: usize, is_chosen: impl Fn(usize) -> bool) -> Option<WayList<'_>> {
    let ways = &page.site.ways;
    let chosen = ways.live.iter().filter(|way| is_chosen(ways.node(way.start).file as usize));
    ranking(page, &chosen.take(length).copied().collect::<Vec<_>>(), length).map(|ranking| ranking.list)
}

pub fn ranking<'a>(page: Page<'a>, ways: &[Way], length: usize) -> Option<WayRanking<'a>> {
    let (largest, shown) = (ways.first().filter(|_| page.site.ways.has_sources)?, &ways[..length.min(ways.len())]);
    let lines = |ways: &[Way]| Number(ways.iter().map(|way| way.lines).sum());
    let list = WayList { rows: shown.iter().map(|way| row(page, way, largest.lines)).collect() };
    Some(WayRanking { list, count: ways.len(), lines: lines(ways), shown_lines: lines(shown) })
}

fn row<'a>(page: Page<'a>, way: &Way, most_lines: u64) -> WayRow<'a> {
    let (site, mut behind) = (page.site, page.site.ways.behind(way));
    let shown: Vec<_> = behind.by_ref().take(MOST_CALLEES).collect();
    let tree = shown.iter().enumerate().map(|(at, callee)| {
        let next_depth = shown.get(at + 1).map_or(0, |next| next.depth);
        Callee {
            link: function_link(page, callee.node),
            lines: Number(callee.lines),
            is_guess: callee.is_guess,
            has_children: next_depth > callee.depth,
            closes: callee.depth.saturating_sub(next_depth),
        }
    });
    let tests = if site.project.has_tests() { site.ways.nearest_tests(site.project, way.start) } else { Vec::new() };
    let test = |test: usize| page.link(site.urls.tests[test].as_str(), site.project.tests.names[test].as_str());
    WayRow {
        start: start(page, way.start, site.ways.route(way.start).is_dead),
        lines: Number(way.lines),
        functions: Number(way.functions),
        is_estimated: way.is_estimated,
        bar: Bar { level: Level::Neutral, steps: (way.lines * BAR_STEPS).div_ceil(most_lines.max(1)) },
        tests: tests.into_iter().take(MOST_TESTS).map(|id| test(id as usize)).collect(),
        tree: tree.collect(),
        more: behind.count(),
    }
}

fn start(page: Page<'_>, id: NodeId, is_dead: bool) -> Start<'_> {
    let (site, node) = (page.site, page.site.ways.node(id));
    let quote = node.need.quote().filter(|_| !site.analysis.settings.options.no_source);
    Start {
        need: &node.need,
        quote: quote.unwrap_or_default().into(),
        function: site.ways.plain_name(site.project, id).into(),
        place: place(page, node.file as usize, node.line),
        is_dead,
    }
}

/// `store.c:18`
fn place(page: Page<'_>, file: usize, line: u32) -> Link<'_> {
    let name = page.site.project.files[file].file_name();
    match line {
        0 => Link::new(page.file_href(file, Anchor::Top), name),
        _ => Link::new(page.file_href(file, Anchor::Line(line)), format!("{name}:{line}")),
    }
}

fn function_link(page: Page<'_>, id: NodeId) -> Link<'_> {
    let (ways, node) = (&page.site.ways, page.site.ways.node(id));
    let by_line = || page.file_href(node.file as usize, Anchor::Line(node.line));
    Link::new(
        ways.function(id).map_or_else(by_line, |id| page.function_href(id)),
        ways.short_name(page.site.project, id),
    )
}

/// The route to a function that never ran. `None` if it has no path or callers to show, and is not possibly dead.
pub fn of_function(page: Page<'_>, id: FunctionId) -> Option<Route<'_>> {
    let route = route(page, page.site.ways.node_of(page.site.project, id)?);
    (!route.path.is_empty() || !route.callers.is_empty() || route.start.is_dead).then_some(route)
}

fn route(page: Page<'_>, node: NodeId) -> Route<'_> {
    let (project, ways) = (page.site.project, &page.site.ways);
    let (found, callers) = (ways.route(node), ways.callers(project, node));
    let end = (found.start != node && ways.node(node).need.is_call()).then_some(node);
    let more_callers = callers.len().saturating_sub(MOST_CALLERS);
    let callers = callers.take(MOST_CALLERS).map(|caller| {
        let place = place(page, caller.file, caller.line);
        (if caller.name.is_empty() { place } else { Link::new(place.href, caller.name) }, caller.ran)
    });
    Route {
        start: start(page, found.start, found.is_dead),
        skipped: found.skipped,
        path: found.through.into_iter().chain(end).map(|node| function_link(page, node)).collect(),
        callers: callers.collect(),
        more_callers,
    }
}

pub fn of_patch<'a>(page: Page<'a>, patch: &Patch) -> PatchWays<'a> {
    let ways = &page.site.ways;
    let found = if ways.has_sources { ways.of_patch(page.site.project, patch) } else { Vec::new() };
    let rows = found.iter().take(MOST_PATCH_ROWS).map(|way| {
        (place(page, ways.node(way.node).file as usize, way.lines[0]), way.lines.len(), route(page, way.node))
    });
    PatchWays { rows: rows.collect(), more: found.len().saturating_sub(MOST_PATCH_ROWS) }
}
