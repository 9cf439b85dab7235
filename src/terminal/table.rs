//! Files, classes or functions, the worst first, with the lines that never ran.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::screen::{STRONG, Screen, end_of, start_of, style_of};
use super::subject::functions_in;
use crate::analysis::Analysis;
use crate::change::{gaps, missed_in};
use crate::index::{File, Function, Project, State};
use crate::model::{Metric, Ratio, Totals};
use crate::support::text::printable;

const METRICS: [Metric; 3] = [Metric::Lines, Metric::Functions, Metric::Branches];
const MISSED: &str = "Never ran";
/// On a narrow screen, metrics give way until the names and the missed lines have this much room.
const LEAST_ROOM: usize = 44;

/// In a pipe, a longer name sticks out, so that it does not widen every row.
const WIDEST_NAME: usize = 60;

/// What each row of a table stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Grouping {
    /// A source file.
    File,
    /// A class, with those inside it.
    Class,
    /// A function.
    Function,
}

struct Row {
    name: String,
    totals: Totals,
    missed: String,
}

pub fn table(analysis: &Analysis, by: Grouping, screen: Screen, out: &mut impl Write) -> io::Result<()> {
    let (title, mut rows) = match by {
        Grouping::File => ("File", analysis.project.files.iter().map(of_file).collect()),
        Grouping::Class => ("Class", of_classes(&analysis.project)),
        Grouping::Function => ("Function", of_functions(&analysis.project)),
    };
    if rows.is_empty() {
        return writeln!(out, "The reports name no {}.", title.to_lowercase());
    }
    rows.iter_mut()
        .for_each(|row| [row.name, row.missed] = [&row.name, &row.missed].map(|text| printable(text).into()));
    rows.sort_by_cached_key(|row| {
        let [lines, functions, branches] = METRICS.map(|metric| Reverse(row.totals.get(metric).missed()));
        (lines, functions, branches, row.totals.lines.hit)
    });

    let counts =
        |metric| rows.iter().filter_map(|row| Some(row.totals.get(metric).measured()?.to_string().len())).max();
    let mut columns: Vec<(Metric, usize)> = METRICS.into_iter().filter_map(|m| Some((m, counts(m)?))).collect();
    let used = |columns: &[(Metric, usize)]| columns.iter().map(|(_, counts)| counts + 9).sum::<usize>() + 2;
    while columns.len() > 1 && screen.room(used(&columns)) < LEAST_ROOM {
        columns.pop();
    }
    let widest =
        |text: fn(&Row) -> &str, title: &str| rows.iter().map(|row| text(row).width()).fold(title.len(), usize::max);
    let room = screen.room(used(&columns));
    let for_names = room - widest(|row| &row.missed, MISSED).min(room / 5 * 2);
    let names = widest(|row| &row.name, title).min(screen.width.map_or(WIDEST_NAME, |_| for_names));
    let padded = |name: &str| {
        let name = end_of(name, for_names);
        format!("{name}{:1$}", "", names.saturating_sub(name.width()))
    };

    let titles: String = columns.iter().map(|(metric, counts)| format!("{:>1$}", metric.title(), counts + 9)).collect();
    let header = start_of(&format!("{}{titles}  {MISSED}", padded(title)), screen.room(0));
    writeln!(out, "{}", screen.paint(STRONG, &header))?;
    for row in &rows {
        let mut line = padded(&row.name);
        for &(metric, counts) in &columns {
            let ratio = row.totals.get(metric);
            let rate = screen.paint(style_of(ratio, &analysis.settings), &format!("{:>6}", ratio.rate()));
            line += &format!("  {rate} {:>counts$}", ratio.measured().map(|r| r.to_string()).unwrap_or_default());
        }
        writeln!(out, "{}", format!("{line}  {}", whole_ranges(&row.missed, room - names)).trim_end())?;
    }
    Ok(())
}

/// Shortens the list at a whole range, since a cut number would read as another line.
fn whole_ranges(missed: &str, room: usize) -> String {
    match start_of(missed, room) {
        cut if cut == missed => cut,
        cut => cut.rsplit_once(' ').map_or_else(|| end_of("…", room), |(whole, _)| format!("{whole} …")),
    }
}

/// `2-3, 7`
fn ranges(file: &File, lines: &[u32]) -> String {
    let ranges = gaps(file, lines).map(|gap| match gap.into_inner() {
        (first, last) if first == last => first.to_string(),
        (first, last) => format!("{first}-{last}"),
    });
    ranges.collect::<Vec<_>>().join(", ")
}

/// The lines of `functions` that ran in none of them, sorted.
fn missed_by(file: &File, functions: &[&Function]) -> Vec<u32> {
    let mut lines = Vec::new();
    for function in functions {
        let own = function.span().map_or(&[][..], |span| file.data.lines_in(&span));
        lines.extend(own.iter().map(|line| (line.number, line.count.ran() && !function.is_shadowed())));
    }
    lines.sort();
    let last_of_each = lines.chunk_by(|a, b| a.0 == b.0).filter_map(<[_]>::last);
    last_of_each.filter(|(_, ran)| !ran).map(|(number, _)| *number).collect()
}

fn of_file(file: &File) -> Row {
    Row { name: file.name.clone(), totals: file.totals, missed: ranges(file, &missed_in(file, &(0..=u32::MAX))) }
}

fn of_classes(project: &Project) -> Vec<Row> {
    let classes = project.scopes.iter().enumerate().skip(1).filter(|(_, scope)| !scope.acts_as_namespace());
    let rows = classes.map(|(at, scope)| {
        let mut functions: BTreeMap<usize, Vec<&Function>> = BTreeMap::new();
        for id in functions_in(project, at) {
            functions.entry(id.file as usize).or_default().push(project.function(id).1);
        }
        let by_file = functions.iter().filter_map(|(&at, functions)| {
            let (file, lines) = (&project.files[at], missed_by(&project.files[at], functions));
            (!lines.is_empty()).then(|| format!("{}:{}", file.file_name(), ranges(file, &lines)))
        });
        Row { name: scope.name.clone(), totals: scope.totals, missed: by_file.collect::<Vec<_>>().join("; ") }
    });
    rows.collect()
}

fn of_functions(project: &Project) -> Vec<Row> {
    let row = |file: &File, function: &Function| {
        let functions = Ratio::count([function.state != State::NeverRan]);
        let missed = match &missed_by(file, &[function])[..] {
            [] if functions.hit == 0 => file.file_name().into(),
            [] => String::new(),
            lines => format!("{}:{}", file.file_name(), ranges(file, lines)),
        };
        let totals = Totals { functions, ..function.totals() };
        Row { name: file.qualified_name(function), totals, missed }
    };
    project.files.iter().flat_map(|file| file.functions.iter().map(move |function| row(file, function))).collect()
}
