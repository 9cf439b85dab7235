//! Columns and rows for the things that many pages list.

use std::borrow::Cow;

use super::html::{BAR_STEPS, Bar, Fraction, Level, Link, Number, Rate, Text};
use super::page::Page;
use super::row::{Cell, Row};
use super::table::Column;
use super::url::Anchor;
use crate::change::{describe_run, runs};
use crate::index::{File, Function, FunctionId, Kind, ROOT, State};
use crate::model::{Metric, Ratio, Totals};
use crate::support::text::counted;
use crate::symbol::readable::is_inline_namespace;

/// More runs of lines than this in one cell are of no use to a reader.
const MOST_RUNS: usize = 40;

/// The columns of a table of files, folders, scopes or components: the metrics that their whole has.
#[derive(Clone, Copy)]
pub struct TotalsLayout {
    whole: Totals,
    has_change: bool,
}

impl TotalsLayout {
    fn metrics(&self) -> impl Iterator<Item = Metric> + '_ {
        self.whole.measured().map(|(metric, _)| metric).filter(|metric| *metric != Metric::Symbols)
    }

    /// For parts that the baseline has no figures for.
    pub fn without_change(self) -> Self {
        Self { has_change: false, ..self }
    }

    pub fn columns(&self, name: &'static str) -> Vec<Column> {
        let mut columns = vec![Column::name(name)];
        columns.extend(self.metrics().map(|metric| Column::rate(metric.title())));
        columns.extend(self.whole.lines.measured().map(|_| Column::number("Lines missed")));
        columns.extend(self.has_change.then_some(Column::number("Change")));
        columns
    }
}

/// The columns of a table of functions.
#[derive(Clone, Copy)]
pub struct FunctionLayout {
    has_lines: bool,
    has_branches: bool,
}

impl FunctionLayout {
    pub fn of<'f>(functions: impl Iterator<Item = &'f Function> + Clone) -> Self {
        Self {
            has_lines: functions.clone().any(|f| f.lines.total > 0),
            has_branches: functions.into_iter().any(|f| f.branches.total > 0),
        }
    }

    pub fn has_lines(self) -> bool {
        self.has_lines
    }

    pub fn columns(self, name: &'static str) -> Vec<Column> {
        let measured = [("Lines", self.has_lines), ("Branches", self.has_branches)].into_iter().filter(|(_, has)| *has);
        std::iter::once(Column::name(name))
            .chain(measured.map(|(title, _)| Column::number(title)))
            .chain([Column::calls()])
            .collect()
    }
}

/// A qualified name without the library's inline namespaces.
pub fn plain_scope(name: &str) -> Cow<'_, str> {
    if !name.contains("::_") {
        return name.into();
    }
    let parts: Vec<&str> = name.split("::").collect();
    let kept = parts.iter().enumerate().filter(|(at, part)| at + 1 == parts.len() || !is_inline_namespace(part));
    kept.map(|(_, part)| *part).collect::<Vec<_>>().join("::").into()
}

pub fn count_cell<'a>(count: u64) -> Cell<'a> {
    Cell::Number(Number(count))
}

impl<'a> Page<'a> {
    pub fn totals_layout(self, whole: &Totals) -> TotalsLayout {
        TotalsLayout { whole: *whole, has_change: self.site.analysis.comparison.is_some() }
    }

    pub fn rate_cell(self, ratio: Ratio, is_estimated: bool) -> Cell<'a> {
        ratio.measured().map_or(Cell::Dash, |_| Cell::Rate {
            bar: self.site.bar(ratio),
            rate: Rate(ratio),
            fraction: Fraction(ratio),
            is_estimated,
        })
    }

    /// A row with no name yet. `before` is its totals in the baseline, if it was there.
    pub fn totals_row(
        self,
        layout: &TotalsLayout,
        totals: &Totals,
        before: Option<Totals>,
        is_estimated: bool,
    ) -> Row<'a> {
        let mut cells = Vec::with_capacity(6);
        cells.extend(
            layout
                .metrics()
                .map(|metric| self.rate_cell(totals.get(metric), is_estimated && metric != Metric::Functions)),
        );
        cells.extend(
            layout
                .whole
                .lines
                .measured()
                .map(|_| totals.lines.measured().map_or(Cell::Dash, |lines| count_cell(lines.missed()))),
        );
        if layout.has_change {
            let (metric, now) = totals.leading();
            cells.push(match before.and_then(|before| now.change_since(before.get(metric))) {
                Some(change) if change.starts_with('+') => Cell::Change("up", change),
                Some(change) if change.starts_with('−') => Cell::Change("down", change),
                Some(change) => Cell::Change("same", change),
                None => Cell::Change("same", "new".into()),
            });
        }
        let is_full = layout.metrics().all(|metric| totals.get(metric).missed() == 0);
        Row { class: if is_full { "f" } else { "" }, cells, ..Row::default() }
    }

    /// The file's name, after its folder's path less the first `skipped` bytes.
    pub fn file_row(self, layout: &TotalsLayout, at: usize, skipped: usize) -> Row<'a> {
        let file = &self.site.project.files[at];
        let before =
            self.site.analysis.comparison.as_ref().and_then(|comparison| Some(comparison.files[at].as_ref()?.before));
        self.named_as_file(at, skipped, self.totals_row(layout, &file.totals, before, false))
    }

    pub fn named_as_file(self, at: usize, skipped: usize, row: Row<'a>) -> Row<'a> {
        let file = &self.site.project.files[at];
        Row {
            qualifier: file.folder_path().get(skipped..).unwrap_or_default().into(),
            name: file.file_name().into(),
            href: Some(self.file_href(at, Anchor::Top)),
            ..row
        }
    }

    pub fn folder_row(self, layout: &TotalsLayout, at: usize) -> Row<'a> {
        let folder = &self.site.project.folders[at];
        let before = self.site.analysis.comparison.as_ref().and_then(|comparison| comparison.folders[at]);
        Row {
            name: format!("{}/", folder.name).into(),
            href: Some(self.href(self.site.urls.folders[at].as_str(), Anchor::Top)),
            place: counted(folder.all_files.len(), "file").into(),
            ..self.totals_row(layout, &folder.totals, before, false)
        }
    }

    pub fn component_row(self, layout: &TotalsLayout, at: usize) -> Row<'a> {
        let component = &self.site.project.components[at];
        let before = self.site.analysis.comparison.as_ref().and_then(|comparison| comparison.components[at]);
        Row {
            name: component.name.as_str().into(),
            href: Some(self.href(self.site.urls.components[at].as_str(), Anchor::Top)),
            place: counted(component.files.len(), "file").into(),
            ..self.totals_row(layout, &component.totals, before, false)
        }
    }

    pub fn scope_row(self, layout: &TotalsLayout, at: usize, is_qualified: bool) -> Row<'a> {
        let project = self.site.project;
        let scope = &project.scopes[at];
        let before = self.site.analysis.comparison.as_ref().and_then(|comparison| comparison.scopes[at]);
        let row = self.totals_row(layout, &scope.totals, before, scope.is_estimated);
        Row {
            qualifier: if is_qualified { Text(plain_scope(scope.qualifier())) } else { Text::default() },
            name: scope.own_name().into(),
            href: Some(self.href(self.site.urls.scopes[at].as_str(), Anchor::Top)),
            tag: if scope.is_unrun_class() { "never ran" } else { "" },
            class: if scope.is_unrun_class() { "u" } else { row.class },
            place: match scope.unit {
                Some(file) => project.files[file].file_name().into(),
                None if scope.kind == Kind::Namespace => "namespace".into(),
                None => Text::default(),
            },
            ..row
        }
    }

    /// A function, named as inside its class.
    pub fn function_row(self, layout: FunctionLayout, id: FunctionId) -> Row<'a> {
        let (file, function) = self.site.project.function(id);
        let fraction = |ratio: Ratio| match ratio.measured() {
            Some(_) => Cell::Fraction {
                bar: self.site.bar(ratio),
                fraction: Fraction(ratio),
                is_estimated: function.end_is_estimated,
            },
            None => Cell::Dash,
        };
        let mut cells = Vec::with_capacity(5);
        cells.extend(layout.has_lines.then(|| fraction(function.lines)));
        cells.extend(layout.has_branches.then(|| fraction(function.branches)));
        cells.push(self.calls_cell(function.calls.0));
        let (class, tag) = match function.state {
            State::NeverRan => ("n", "never ran"),
            State::Partly => ("p", "an instantiation never ran"),
            State::Ran if function.lines.missed() + function.branches.missed() == 0 => ("f r", ""),
            State::Ran => ("r", ""),
        };
        let enclosing = file.home(function).split().1.iter().flat_map(|part| [part.name.as_str(), "::"]);
        Row {
            class,
            tag,
            qualifier: if file.home(function).split().1.is_empty() {
                Text::default()
            } else {
                enclosing.collect::<String>().into()
            },
            name: file.name_of(function).into(),
            href: Some(self.function_href(id)),
            suffix: file.signature_of(function).into(),
            cells,
            ..Row::default()
        }
    }

    /// A function among others from anywhere in the project.
    pub fn qualified_function_row(self, layout: FunctionLayout, id: FunctionId) -> Row<'a> {
        let (file, function) = self.site.project.function(id);
        Row {
            qualifier: file.home(function).qualifier().into(),
            place: place(file, function),
            ..self.function_row(layout, id)
        }
    }

    /// On a log scale up to the project's busiest function.
    fn calls_cell(self, calls: u64) -> Cell<'a> {
        let share = (calls as f64 + 1.0).log10() / f64::from(self.site.call_digits);
        match calls {
            0 => count_cell(0),
            _ => Cell::Calls(
                Bar { level: Level::Neutral, steps: ((share * BAR_STEPS as f64).ceil() as u64).min(BAR_STEPS) },
                Number(calls),
            ),
        }
    }

    /// Links to the runs of sorted `lines` of a file.
    pub fn lines_cell(self, file: usize, lines: &[u32]) -> Cell<'a> {
        let link = |run: std::ops::RangeInclusive<u32>| {
            Link::new(self.file_href(file, Anchor::Line(*run.start())), describe_run(&run))
        };
        let mut links: Vec<_> = runs(lines).take(MOST_RUNS + 1).map(link).collect();
        links.iter_mut().skip(MOST_RUNS).for_each(|more| more.text = "and more".into());
        Cell::Links(links)
    }

    pub fn scope_name(self, at: usize) -> Text<'a> {
        if at == ROOT { "Global scope".into() } else { Text(plain_scope(&self.site.project.scopes[at].name)) }
    }
}

/// `gtest.cc:120`
pub fn place<'a>(file: &'a File, function: &Function) -> Text<'a> {
    function.line.map_or(file.file_name().into(), |line| {
        [file.file_name(), ":", itoa::Buffer::new().format(line)].concat().into()
    })
}
