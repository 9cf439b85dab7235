//! The page of a class or a namespace, across all its files.

use crate::index::{FunctionId, Kind, ROOT, Scope};
use crate::site::Site;
use crate::site::html::Link;
use crate::site::page::{Content, Frame, Page, Section};
use crate::site::row::Row;
use crate::site::rows::{FunctionLayout, count_cell, place};
use crate::site::table::{Column, Rows};
use crate::site::url::{self, Anchor};
use crate::support::error::Result;
use crate::support::text::{Grouped, counted};
use crate::symbol::ANONYMOUS;
use crate::symbol::readable::is_inline_namespace;

/// Up to this many files are named in the page's heading, where they take no table.
const FEW_FILES: usize = 4;

pub fn write(site: &Site<'_>, at: usize) -> Result<()> {
    let (project, page) = (site.project, site.page(site.urls.scopes[at].as_str()));
    let scope = &project.scopes[at];
    let outwards = std::iter::successors(Some(at), |&inner| Some(project.scopes[inner].parent))
        .skip(1)
        .take_while(|&outer| outer != ROOT);
    let shown = outwards.filter(|&outer| !is_inline_namespace(project.scopes[outer].own_name()));
    let mut crumbs: Vec<_> =
        shown.map(|outer| page.link(site.urls.scopes[outer].as_str(), project.scopes[outer].own_name())).collect();
    crumbs.reverse();
    let before = site.analysis.comparison.as_ref().and_then(|comparison| comparison.scopes[at]);
    let kind = scope.kind.label();
    let mut frame = Frame {
        crumbs,
        separator: "::",
        title: page.scope_name(at),
        cards: page.cards(&scope.totals, before, scope.is_estimated),
        ..page.frame(url::CLASSES, kind, if at == ROOT { page.scope_name(at) } else { scope.own_name().into() })
    };
    if scope.files.len() <= FEW_FILES {
        frame.sources = scope
            .files
            .iter()
            .map(|&(file, _)| Link::new(page.file_href(file, Anchor::Top), project.files[file].file_name()))
            .collect();
    }

    let layout = page.totals_layout(&scope.totals);
    let inner = match scope.children[..] {
        [] => None,
        _ => {
            let title = if scope.kind == Kind::Class { "Nested classes" } else { "Classes and namespaces" };
            let rows = scope.children.iter().map(|&child| page.scope_row(&layout, child, false));
            page.table(&frame, ("scopes", title), layout.columns("Scope"), rows)?
        }
    };
    let is_namespace = scope.acts_as_namespace();
    let own = functions(page, &frame, scope, is_namespace)?;
    let mut sections: Vec<_> = if is_namespace { [unrun_classes(page, scope), inner, own] } else { [own, inner, None] }
        .into_iter()
        .flatten()
        .collect();
    if scope.files.len() > FEW_FILES {
        let layout = layout.without_change();
        let rows = scope.files.iter().map(|(file, totals)| {
            page.named_as_file(*file, 0, page.totals_row(&layout, totals, None, scope.is_estimated))
        });
        sections.extend(page.table(&frame, ("files", "Its share of each file"), layout.columns("File"), rows)?);
    }
    page.write(&frame, &sections)
}

/// Those of this namespace; a named namespace inside it lists its own.
fn unrun_classes<'a>(page: Page<'a>, scope: &'a Scope) -> Option<Section<'a>> {
    let scopes = &page.site.project.scopes;
    let (mut links, mut pending): (Vec<_>, Vec<usize>) = (Vec::new(), scope.children.iter().rev().copied().collect());
    while let Some(at) = pending.pop() {
        let inner = &scopes[at];
        if inner.is_unrun_class() {
            links.push(
                page.link(
                    page.site.urls.scopes[at].as_str(),
                    inner.name[scope.name.len()..]
                        .trim_start_matches("::")
                        .trim_start_matches(ANONYMOUS)
                        .trim_start_matches("::"),
                ),
            );
        }
        pending
            .extend(inner.children.iter().rev().filter(|_| inner.kind == Kind::Class || inner.own_name() == ANONYMOUS));
    }
    let title = format!("{} that never ran", counted(links.len(), "class"));
    (!links.is_empty()).then(|| Section::new("unrun", title, Content::Links(links)))
}

/// A namespace's functions are grouped by file, and a class's by whether they ran.
fn functions<'a>(page: Page<'a>, frame: &Frame<'a>, scope: &'a Scope, by_file: bool) -> Result<Option<Section<'a>>> {
    let project = page.site.project;
    let function = |id: &FunctionId| project.function(*id).1;
    let mut ids = scope.functions.clone();
    ids.sort_by_key(|id| (by_file.then_some(id.file), function(id).state));
    let layout = FunctionLayout::of(ids.iter().map(function));
    let (title, name) = if scope.kind == Kind::Class { ("Methods", "Method") } else { ("Functions", "Function") };
    let mut columns = layout.columns(name);
    columns.extend(project.has_tests().then_some(Column::number("Tests")));

    let same_group = |a: &FunctionId, b: &FunctionId| {
        if by_file { a.file == b.file } else { function(a).state == function(b).state }
    };
    let is_grouped = by_file || ids.chunk_by(same_group).nth(1).is_some();
    let heading = |group: &[FunctionId]| {
        let (file, first) = project.function(group[0]);
        let state = ["Never ran", "Ran, but some instantiation never did", "Ran"][first.state as usize];
        let (name, href) = if by_file {
            (file.name.as_str(), Some(page.file_href(group[0].file as usize, Anchor::Top)))
        } else {
            (state, None)
        };
        Row::group(name, href, Grouped(group.len() as u64).to_string(), columns.len())
    };
    let mut rows = Rows::with_capacity(ids.len(), 0);
    for group in ids.chunk_by(same_group) {
        if is_grouped {
            rows.push(&heading(group));
        }
        for id in group {
            let ((file, function), mut row) = (project.function(*id), page.function_row(layout, *id));
            row.listed_as = Some(id.index);
            if is_grouped && !by_file {
                row.tag = "";
            }
            if !by_file && scope.files.len() > 1 {
                row.place = place(file, function);
            }
            if project.has_tests() {
                row.cells.push(count_cell(function.tests.len() as u64));
            }
            rows.push(&row);
        }
    }
    page.table_of(frame, ("functions", title), columns, rows)
}
