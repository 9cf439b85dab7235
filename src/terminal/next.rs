//! The ways in, as `covsite next` prints them.

use std::io::{self, Write};

use super::screen::{FAINT, STRONG, Screen, start_of};
use super::subject::Subject;
use crate::analysis::Analysis;
use crate::index::{Project, State};
use crate::support::text::{Grouped, counted, printable};
use crate::ways::{NodeId, Way, Ways};

const MOST_ROWS: usize = 15;
const MOST_DEAD_ROWS: usize = 5;
const MOST_CALLEES: usize = 3;
const MOST_TESTS: usize = 3;
const MOST_CALLERS: usize = 6;
/// The room for a row's number of lines.
const MARGIN: usize = 7;

/// Unless `is_whole`, only the top of each list is printed.
pub fn next(analysis: &Analysis, ways: &Ways, is_whole: bool, screen: Screen, out: &mut impl Write) -> io::Result<()> {
    let project = &analysis.project;
    let mut printer = Printer { project, ways, screen, out };
    let most = |rows: usize| if is_whole { usize::MAX } else { rows };
    if let Some(objection) = analysis.objection() {
        printer.line(&format!("{objection}.\n"))?;
    }
    let missed = analysis.patch.as_ref().map(|patch| ways.of_patch(project, patch)).unwrap_or_default();
    if !missed.is_empty() {
        printer.heading("The ways in to the changed lines that never ran")?;
        for way in missed.iter().take(most(MOST_ROWS)) {
            let file = &project.files[ways.node(way.node).file as usize];
            printer.row(&Grouped(way.lines.len() as u64).to_string(), &format!("{}:{}", file.place(), way.lines[0]))?;
            route(project, ways, way.node).iter().try_for_each(|text| printer.detail(text))?;
        }
        printer.rest(missed.iter().skip(most(MOST_ROWS)).map(|way| way.lines.len() as u64))?;
        writeln!(printer.out)?;
    }
    if ways.live.is_empty() && ways.dead.is_empty() {
        return printer.line("Everything that was measured ran.");
    }
    printer.list("The way in, and what lies behind it", &ways.live, most(MOST_ROWS))?;
    if !ways.live.is_empty() && !ways.dead.is_empty() {
        writeln!(printer.out)?;
    }
    printer.list("Possibly dead", &ways.dead, most(MOST_DEAD_ROWS))
}

/// For `covsite show`: how to get to those of its subjects that are functions which never ran.
pub fn routes(analysis: &Analysis, subjects: &[Subject], screen: Screen, mut out: impl Write) -> io::Result<()> {
    let project = &analysis.project;
    let never_ran = |subject: &Subject| match *subject {
        Subject::Function(id) if project.function(id).1.state == State::NeverRan => Some(id),
        _ => None,
    };
    let ids: Vec<_> = subjects.iter().filter_map(never_ran).collect();
    let Some(ways) = (!ids.is_empty() && !analysis.settings.options.no_source).then(|| analysis.ways()) else {
        return Ok(());
    };
    for node in ids.into_iter().filter_map(|id| ways.node_of(project, id)) {
        let title = format!("The way in to {}", ways.short_name(project, node));
        writeln!(out, "\n{}", screen.paint(STRONG, &start_of(&printable(&title), screen.room(0))))?;
        route(project, &ways, node).iter().try_for_each(|text| writeln!(out, "{}", printable(text)))?;
    }
    Ok(())
}

/// How to get to a node, and then who calls it.
fn route(project: &Project, ways: &Ways, node: NodeId) -> Vec<String> {
    let (route, callers) = (ways.route(node), ways.callers(project, node));
    let end = (route.start != node && ways.node(node).need.is_call()).then_some(node);
    let skipped = (route.skipped > 0).then(|| counted(route.skipped, "more call"));
    let calls = route.through.iter().copied().chain(end).map(|node| ways.short_name(project, node));
    let start = format!("{} ({})", ways.need(project, route.start), ways.place(project, route.start));
    let path: Vec<String> = [start].into_iter().chain(skipped).chain(calls).collect();
    let more = callers.len().saturating_sub(MOST_CALLERS);
    let callers = callers.take(MOST_CALLERS).map(|caller| {
        let (place, ran) = (project.files[caller.file].place(), if caller.ran { ", which ran" } else { "" });
        format!("{} ({place}:{}{ran})", caller.name, caller.line).trim_start().to_owned()
    });
    let callers: Vec<String> = callers.chain((more > 0).then(|| format!("{more} more"))).collect();
    [path.join(" → ")]
        .into_iter()
        .chain((!callers.is_empty()).then(|| format!("called by {}", callers.join(", "))))
        .collect()
}

struct Printer<'a, W> {
    project: &'a Project,
    ways: &'a Ways,
    screen: Screen,
    out: &'a mut W,
}

impl<W: Write> Printer<'_, W> {
    fn list(&mut self, title: &str, all: &[Way], most: usize) -> io::Result<()> {
        let (project, ways) = (self.project, self.ways);
        if !all.is_empty() {
            self.heading(title)?;
        }
        for way in all.iter().take(most) {
            let lines = if way.lines == 0 { "–".into() } else { Grouped(way.lines).to_string() };
            self.row(
                &format!("{}{lines}", if way.is_estimated { "~" } else { "" }),
                &ways.need(project, way.start).to_string(),
            )?;
            let callees = ways.behind(way).filter(|callee| callee.depth == 0).take(MOST_CALLEES);
            let callees: Vec<String> = callees.map(|callee| ways.short_name(project, callee.node)).collect();
            let mut facts = vec![ways.place(project, way.start)];
            facts.extend(
                (!callees.is_empty())
                    .then(|| format!("{}, through {}", counted(way.functions, "function"), callees.join(", "))),
            );
            self.detail(&facts.join("; "))?;
            let tests = ways.nearest_tests(project, way.start);
            let tests: Vec<&str> =
                tests.iter().take(MOST_TESTS).map(|&test| &*project.tests.names[test as usize]).collect();
            if project.has_tests() && !tests.is_empty() && !ways.route(way.start).is_dead {
                self.detail(&format!("nearest tests: {}", tests.join(", ")))?;
            }
        }
        self.rest(all.iter().skip(most).map(|way| way.lines))
    }

    fn rest(&mut self, lines: impl ExactSizeIterator<Item = u64>) -> io::Result<()> {
        match lines.len() as u64 {
            0 => Ok(()),
            rows => {
                self.row(&Grouped(lines.sum()).to_string(), &format!("in {} more, which --all lists", Grouped(rows)))
            }
        }
    }

    fn line(&mut self, text: &str) -> io::Result<()> {
        text.split('\n').try_for_each(|line| writeln!(self.out, "{}", printable(line)))
    }

    fn heading(&mut self, title: &str) -> io::Result<()> {
        writeln!(self.out, "{}", self.screen.paint(STRONG, &format!("{:>MARGIN$}  {title}", "Lines")))
    }

    /// A row is never cut to the screen's width, since it may end with the value that a condition needs.
    fn row(&mut self, lines: &str, text: &str) -> io::Result<()> {
        writeln!(self.out, "{}  {}", self.screen.paint(STRONG, &format!("{lines:>MARGIN$}")), printable(text))
    }

    fn detail(&mut self, text: &str) -> io::Result<()> {
        let text = start_of(&printable(text), self.screen.room(MARGIN + 2));
        writeln!(self.out, "{:MARGIN$}  {}", "", self.screen.paint(FAINT, &text))
    }
}
