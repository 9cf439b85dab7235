//! Tables of things that have totals: files, folders, components and scopes.

use std::borrow::Cow;

use super::table::{Column, Plan};
use crate::index::{Kind as ScopeKind, ROOT};
use crate::model::{CodeCategory, Metric, Totals};
use crate::site::context::Page;
use crate::site::escape::Text;
use crate::site::url::{self, Anchor};
use crate::site::view::figure::Change;
use crate::site::view::table::{Cell, Heading, Kind, Name};
use crate::support::text::counted;
use crate::symbol::readable::is_inline_namespace;

#[derive(Clone, Copy)]
pub enum Item<'a> {
    /// A file, and how many bytes of its folder's path to leave out.
    File(usize, usize),
    Folder(usize),
    Component(usize),
    /// A scope, and whether to name the scopes around it.
    Scope(usize, bool),
    /// What one file adds to a scope.
    Share(&'a (usize, Totals), usize),
    /// The functions that are in no class.
    NoClass(&'a Totals),
}

fn columns<'a>(page: Page<'a>) -> Vec<Column<'a, Item<'a>>> {
    let rate = |metric: Metric| {
        Column::new(column_key(metric), metric.title(), Kind::Rate, move |item: &Item<'a>| {
            let is_estimated = metric.is_by_line() && item.is_estimated(page);
            page.site.figure(item.totals(page).get(metric), is_estimated).map_or(Cell::Dash, Cell::Rate)
        })
    };
    let measured = page.site.project.totals.measured().map(|(metric, _)| metric);
    let rates = measured.filter(|metric| *metric != Metric::Symbols).map(rate);
    let others = [
        Column::count("lines-missed", "Lines missed", move |item: &Item<'a>| {
            Some(item.totals(page).lines.measured()?.missed())
        }),
        Column::count("excluded", "Excluded", move |item: &Item<'a>| {
            Some(item.lines_excluded(page)).filter(|lines| *lines > 0)
        }),
        Column::new("change", "Change", Kind::Ordinal, move |item: &Item<'a>| item.change(page)),
    ];
    rates.chain(others).collect()
}

/// A column's key in URLs. It must not change, since links that users have shared hold it.
pub fn column_key(metric: Metric) -> &'static str {
    if metric == Metric::Mcdc { "mc-dc" } else { metric.key() }
}

pub fn plan<'a>(page: Page<'a>, first: Heading, items: impl IntoIterator<Item = Item<'a>>) -> Plan<'a> {
    let name = move |item: &Item<'a>| {
        let is_full =
            item.totals(page).measured().all(|(metric, ratio)| metric == Metric::Symbols || ratio.missed() == 0);
        Name { is_full: Some(is_full), ..item.name(page) }
    };
    Plan::new(first, name, columns(page), items)
}

impl<'a> Item<'a> {
    fn totals(self, page: Page<'a>) -> &'a Totals {
        let project = page.site.project;
        match self {
            Self::File(at, _) => &project.files[at].totals,
            Self::Folder(at) => &project.folders[at].totals,
            Self::Component(at) => &project.components[at].totals,
            Self::Scope(at, _) => &project.scopes[at].totals,
            Self::Share((_, totals), _) | Self::NoClass(totals) => totals,
        }
    }

    fn lines_excluded(self, page: Page<'a>) -> u64 {
        let project = page.site.project;
        let of_file = |at: usize| project.files[at].exclusions.iter().map(|one| one.excluded_lines.total).sum::<u64>();
        match self {
            Self::File(at, _) => of_file(at),
            Self::Folder(at) => project.folders[at].all_files.clone().map(of_file).sum(),
            Self::Component(at) => project.components[at].files.iter().copied().map(of_file).sum(),
            Self::Scope(at, _) => page.site.excluded_by_scope.get(&*project.scopes[at].name).copied().unwrap_or(0),
            Self::Share(..) | Self::NoClass(_) => 0,
        }
    }

    fn is_estimated(self, page: Page<'a>) -> bool {
        matches!(self, Self::Scope(at, _) | Self::Share(_, at) if page.site.project.scopes[at].is_estimated)
    }

    fn change(self, page: Page<'a>) -> Cell<'a> {
        let before = match (self, &page.site.analysis.comparison) {
            (Self::File(at, _), Some(comparison)) => comparison.files[at].as_ref().map(|change| change.before),
            (Self::Folder(at), Some(comparison)) => comparison.folders[at],
            (Self::Component(at), Some(comparison)) => comparison.components[at],
            (Self::Scope(at, _), Some(comparison)) => comparison.scopes[at],
            (Self::Share(..) | Self::NoClass(_), _) | (_, None) => return Cell::Dash,
        };
        let (metric, now) = self.totals(page).leading();
        before.and_then(|before| Change::between(before.get(metric), now)).map_or(Cell::New, Cell::Change)
    }

    fn name(self, page: Page<'a>) -> Name<'a> {
        let (project, urls) = (page.site.project, &page.site.urls);
        let linked = |text: Text<'a>, url: &'a url::Url, files: usize, category| Name {
            note: noted(counted(files, "file").into(), category),
            ..Name::new(text, Some(page.href(url.as_str(), Anchor::Top)))
        };
        match self {
            Self::File(at, skipped) => file_name(page, at, skipped),
            Self::Share((at, _), _) => file_name(page, *at, 0),
            Self::Folder(at) => {
                let folder = &project.folders[at];
                linked(format!("{}/", folder.name).into(), &urls.folders[at], folder.all_files.len(), folder.category)
            }
            Self::Component(at) => {
                let component = &project.components[at];
                linked(component.name.as_str().into(), &urls.components[at], component.files.len(), component.category)
            }
            Self::Scope(at, is_qualified) => scope_name(page, at, is_qualified),
            Self::NoClass(_) => Name {
                note: "functions of namespaces".into(),
                ..Name::new("(no class)", Some(page.href(url::NAMESPACES, Anchor::Top)))
            },
        }
    }
}

/// `note`, and what the code is for if it is no product code.
fn noted(note: Cow<'_, str>, category: CodeCategory) -> Text<'_> {
    match category {
        CodeCategory::Product => Text(note),
        _ if note.is_empty() => category.key().into(),
        _ => format!("{note}, {}", category.key()).into(),
    }
}

/// The file's name, after its folder's path less the first `skipped` bytes.
pub fn file_name(page: Page<'_>, at: usize, skipped: usize) -> Name<'_> {
    let file = page.site.project.any_file(at);
    Name {
        qualifier: file.folder_path().get(skipped..).unwrap_or_default().into(),
        note: noted("".into(), file.category),
        ..Name::new(file.file_name(), Some(page.file_href(at, Anchor::Top)))
    }
}

fn scope_name(page: Page<'_>, at: usize, is_qualified: bool) -> Name<'_> {
    let scope = &page.site.project.scopes[at];
    let note = match (scope.unit, scope.kind) {
        (Some(file), _) => page.site.project.files[file].file_name(),
        (None, ScopeKind::Class) => "",
        (None, ScopeKind::Namespace) => "namespace",
        (None, ScopeKind::Unknown) => "class or namespace",
    };
    Name {
        qualifier: if is_qualified { Text(plain_scope(scope.qualifier())) } else { Text::default() },
        tag: if scope.is_uncovered_class() { "never ran" } else { "" },
        note: noted(note.into(), scope.category),
        ..Name::new(scope.own_name(), Some(page.scope_href(at)))
    }
}

/// The scope's qualified name, for a title.
pub fn scope_title(page: Page<'_>, at: usize) -> Cow<'_, str> {
    if at == ROOT { "Global scope".into() } else { plain_scope(&page.site.project.scopes[at].name) }
}

/// A qualified name without the library's inline namespaces.
fn plain_scope(name: &str) -> Cow<'_, str> {
    if !name.contains("::_") {
        return name.into();
    }
    let parts: Vec<&str> = name.split("::").collect();
    let kept = parts.iter().enumerate().filter(|(at, part)| at + 1 == parts.len() || !is_inline_namespace(part));
    kept.map(|(_, part)| *part).collect::<Vec<_>>().join("::").into()
}
