//! A file, class or function with its counts, folded to its gaps.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::ops::RangeInclusive;

use unicode_width::UnicodeWidthChar;

use super::screen::{BAD, FAINT, FAIR, GOOD, STRONG, Screen, end_of, start_of, style_of, wrapped};
use super::subject::{Subject, functions_in};
use crate::analysis::Analysis;
use crate::index::misses::Misses;
use crate::index::{File, Function, FunctionId, State};
use crate::model::{Metric, Ratio, Totals};
use crate::support::text::{Grouped, counted, printable};

/// The lines that are shown on each side of a gap.
const CONTEXT: u32 = 3;

struct Listing<'a, W> {
    analysis: &'a Analysis,
    screen: Screen,
    unfolded: bool,
    out: W,
}

pub fn show(
    analysis: &Analysis,
    subjects: &[Subject],
    unfolded: bool,
    screen: Screen,
    out: impl Write,
) -> io::Result<()> {
    let mut listing = Listing { analysis, screen, unfolded, out };
    subjects.iter().enumerate().try_for_each(|(at, subject)| {
        listing.out.write_all(if at > 0 { b"\n" } else { b"" })?;
        listing.subject(*subject)
    })
}

impl<W: Write> Listing<'_, W> {
    fn subject(&mut self, subject: Subject) -> io::Result<()> {
        let project = &self.analysis.project;
        match subject {
            Subject::File(at) => {
                self.heading(&project.files[at].name, &project.files[at].totals)?;
                self.part(at, &project.functions_of(at).collect::<Vec<_>>(), &[1..=u32::MAX])
            }
            Subject::Scope(at) => {
                self.heading(&project.scopes[at].name, &project.scopes[at].totals)?;
                functions_in(project, at).chunk_by(|a, b| a.file == b.file).try_for_each(|ids| self.functions(ids))
            }
            Subject::Function(id) => {
                let (file, function) = project.function(id);
                let totals = function.totals();
                self.heading(&(file.qualified_name(function) + file.signature_of(function)), &totals)?;
                self.functions(&[id])
            }
        }
    }

    fn heading(&mut self, name: &str, totals: &Totals) -> io::Result<()> {
        let screen = self.screen;
        writeln!(self.out, "{}", screen.paint(STRONG, &start_of(&printable(name), screen.room(0))))?;
        totals.measured().filter(|(metric, _)| *metric != Metric::Symbols).try_for_each(|(metric, ratio)| {
            let rate = screen.paint(style_of(ratio, &self.analysis.settings), &format!("{:>6}", ratio.rate()));
            writeln!(self.out, "{:<10}{rate}  {ratio}", metric.title())
        })
    }

    fn aside(&mut self, text: &str) -> io::Result<()> {
        writeln!(self.out, "{}", self.screen.paint(FAINT, &start_of(text, self.screen.room(0))))
    }

    /// Lists functions that are all in one file, and sorted by line.
    fn functions(&mut self, ids: &[FunctionId]) -> io::Result<()> {
        let project = &self.analysis.project;
        let mut spans: Vec<RangeInclusive<u32>> = Vec::new();
        for span in ids.iter().filter_map(|&id| project.function(id).1.span()) {
            match spans.last_mut().filter(|last| span.start() <= last.end()) {
                Some(last) => *last = *last.start()..=*last.end().max(span.end()),
                None => spans.push(span),
            }
        }
        let name = end_of(&printable(&project.function(ids[0]).0.name), self.screen.room(0));
        writeln!(self.out, "\n{}", self.screen.paint(STRONG, &name))?;
        self.part(ids[0].file as usize, ids, &spans)
    }

    fn part(&mut self, at: usize, ids: &[FunctionId], spans: &[RangeInclusive<u32>]) -> io::Result<()> {
        let project = &self.analysis.project;
        let functions = ids.iter().map(|&id| project.function(id).1);
        let has_lines = !project.files[at].data.lines.is_empty() && !spans.is_empty();
        if has_lines {
            self.lines(at, spans, functions.clone().any(Function::is_shadowed))?;
        }
        // Also list the functions whose gaps the lines above do not show.
        let unseen = |function: &&Function| {
            !has_lines || function.is_shadowed() || function.span().is_none() && function.state != State::Ran
        };
        self.calls(&project.files[at], functions.filter(unseen).collect())
    }

    /// A function table, with those that never ran first.
    fn calls(&mut self, file: &File, mut functions: Vec<&Function>) -> io::Result<()> {
        functions.sort_by_key(|function| function.state);
        let width = functions.iter().map(|function| Grouped(function.calls.0).to_string().len()).max().unwrap_or(0);
        functions.iter().try_for_each(|function| {
            let (mark, style) = [('!', BAD), ('~', FAIR), (' ', GOOD)][function.state as usize];
            let calls = format!("{mark} {:>width$}", Grouped(function.calls.0).to_string());
            let name = file.qualified_name(function) + file.signature_of(function);
            let name = start_of(&printable(&name), self.screen.room(width + 4));
            writeln!(self.out, "{}  {name}", self.screen.paint(style, &calls))
        })
    }

    fn lines(&mut self, at: usize, spans: &[RangeInclusive<u32>], has_shadowed: bool) -> io::Result<()> {
        let Analysis { project, settings, patch, .. } = self.analysis;
        let file = &project.files[at];
        let text = file.source.text().ok().flatten().filter(|_| !settings.options.no_source);
        let source: Vec<&str> = text.iter().flat_map(|text| text.lines()).collect();
        if text.is_none() && !settings.options.no_source {
            self.aside("The source cannot be read; --source-root says where it is.")?;
        }
        let changed = patch.as_ref().and_then(|patch| patch.files.get(&at)).map_or(&[][..], |file| &file.changed);
        let mut misses = Misses::new(file, text.as_deref().unwrap_or_default());
        misses.counts_branches = false;
        let rows = rows(file, &misses, spans, source.len() as u32, self.unfolded);
        if rows.iter().all(|row| matches!(row, Row::Fold(_))) {
            let limit = if has_shadowed { ", but not in the functions below" } else { "" };
            return self.aside(&format!("Every line ran{limit}; --all shows them."));
        }
        let figures = |number: u32| {
            let count = file.data.line(number).map(|line| Grouped(line.count.0).to_string());
            let branches = branches_on(file, number).measured().map(|branches| format!(" {branches}"));
            [number.to_string(), count.unwrap_or_default(), branches.unwrap_or_default()]
        };
        let shown = || rows.iter().filter_map(|row| if let Row::Line(number) = row { Some(*number) } else { None });
        let [numbers, counts, ratios] = shown()
            .map(figures)
            .fold([0; 3], |most, cells| std::array::from_fn(|column| most[column].max(cells[column].len())));
        let (screen, tab) = (self.screen, usize::from(settings.options.tab_width.unwrap_or(8).max(1)));
        let mut said = misses.on_lines(&shown().collect::<Vec<_>>()).into_iter().peekable();
        for row in &rows {
            let number = match *row {
                Row::Line(number) => number,
                Row::Fold(lines) => {
                    self.aside(&format!("  {:>numbers$}  {}", "⋮", counted(lines, "line")))?;
                    continue;
                }
            };
            let (mark, style) = match file.data.line(number) {
                Some(line) if !line.count.ran() => ('!', BAD),
                _ if misses.is_partial(number) => ('~', FAIR),
                line => (' ', if line.is_some() { GOOD } else { FAINT }),
            };
            let sign = if changed.binary_search(&number).is_ok() { '+' } else { '|' };
            let [_, count, branches] = figures(number);
            let gutter = format!("{mark} {number:>numbers$}  {count:>counts$}{branches:>ratios$} {sign}");
            let code = source.get((number as usize).wrapping_sub(1)).map_or("", |line| line.trim_end());
            let code = start_of(&printable(&expand_tabs(code, tab)), screen.room(gutter.len() + 1));
            let code = if mark == '!' { screen.paint(BAD, &code) } else { code };
            writeln!(self.out, "{}", format!("{} {code}", screen.paint(style, &gutter)).trim_end())?;
            // Wrap the message rather than cut it, since it ends with the value that a condition needs.
            while let Some((_, miss)) = said.next_if(|(line, _)| *line == number) {
                let rows = wrapped(&printable(&miss.to_string()), screen.room(gutter.len() + 1));
                for (row, sign) in rows.iter().zip(std::iter::once('^').chain(std::iter::repeat(' '))) {
                    writeln!(self.out, "{sign:>0$} {1}", gutter.len(), screen.paint(FAIR, row))?;
                }
            }
        }
        Ok(())
    }
}

enum Row {
    Line(u32),
    /// The number of lines that are folded away.
    Fold(u32),
}

fn branches_on(file: &File, line: u32) -> Ratio {
    file.data.totals_in(&(line..=line)).branches
}

/// Chooses the lines to show and to fold. Past the source's `length`, only instrumented lines are shown.
fn rows(file: &File, misses: &Misses<'_>, spans: &[RangeInclusive<u32>], length: u32, unfolded: bool) -> Vec<Row> {
    let mut shown = BTreeSet::new();
    for span in spans {
        let (first, last) = (*span.start(), length.min(*span.end()));
        shown.extend((first..=last).filter(|_| unfolded));
        for number in Misses::measured_lines(file, span) {
            if unfolded || file.data.line(number).is_some_and(|line| !line.count.ran()) || misses.is_partial(number) {
                shown.insert(number);
                shown.extend(number.saturating_sub(CONTEXT).max(first)..=number.saturating_add(CONTEXT).min(last));
                // A gap means little without the function that it is in.
                let head = file.function_at(number).and_then(|at| file.functions[at].line());
                shown.extend(head.filter(|head| (first..=last).contains(head)));
            }
        }
    }
    let (mut rows, mut next) = (Vec::new(), spans.first().map_or(1, |span| *span.start()));
    for number in shown {
        match number.saturating_sub(next) {
            0 => {}
            // Show a single skipped line, since a fold would take as much room.
            1 if number <= length => rows.push(Row::Line(next)),
            skipped => rows.extend((length > 0).then_some(Row::Fold(skipped))),
        }
        rows.push(Row::Line(number));
        next = number.saturating_add(1);
    }
    let end = spans.last().map_or(0, |span| length.min(*span.end()));
    rows.extend(
        end.checked_sub(next)
            .map(|more| if more == 0 && !rows.is_empty() { Row::Line(end) } else { Row::Fold(more + 1) }),
    );
    rows
}

fn expand_tabs(line: &str, tab: usize) -> String {
    let (mut expanded, mut column) = (String::new(), 0);
    for c in line.chars() {
        let (shown, times) = if c == '\t' { (' ', tab - column % tab) } else { (c, 1) };
        expanded.extend(std::iter::repeat_n(shown, times));
        column += times * shown.width().unwrap_or(1);
    }
    expanded
}
