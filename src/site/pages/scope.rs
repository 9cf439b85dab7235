//! The page of a class or a namespace, across all its files.

use crate::index::{FunctionId, Kind, ROOT, Scope};
use crate::model::CodeCategory;
use crate::site::context::{Page, Site};
use crate::site::escape::Text;
use crate::site::parts::frame::{cards, frame_of};
use crate::site::parts::long_table::paged;
use crate::site::parts::table::{Column, Entry, Plan, code_names, names};
use crate::site::parts::totals::Item;
use crate::site::parts::{functions, totals};
use crate::site::url::{self, Anchor};
use crate::site::view::frame::{Frame, Link};
use crate::site::view::pages;
use crate::site::view::table::{Group, Name, Table};
use crate::support::error::Result;
use crate::support::text::{Grouped, counted};
use crate::symbol::ANONYMOUS;
use crate::symbol::readable::is_inline_namespace;

/// Up to this many files are named in the page's heading, where they take no table.
const FEW_FILES: usize = 4;
/// More than most pages take besides their rows.
const FRAME_BYTES: usize = 2560;

pub fn write(site: &Site<'_>, at: usize) -> Result<()> {
    let (project, page) = (site.project, site.page(site.urls.scopes[at].as_str()));
    let scope = &project.scopes[at];
    let before = site.analysis.comparison.as_ref().and_then(|comparison| comparison.scopes[at]);
    let title = Text(totals::scope_title(page, at));
    let heading = if at == ROOT { title.clone() } else { scope.own_name().into() };
    let has_few_files = scope.files.len() <= FEW_FILES;
    let source =
        |&(file, _): &(usize, _)| Link::new(page.file_href(file, Anchor::Top), project.files[file].file_name());
    let frame = Frame {
        crumbs: crumbs(page, scope),
        separator: "::",
        facts: site
            .excluded_by_scope
            .get(&*scope.name)
            .map(|lines| format!("{} excluded", counted(*lines, "line")))
            .into_iter()
            .collect(),
        cards: cards(page, &scope.totals, before, scope.is_estimated),
        sources: scope.files.iter().take_while(|_| has_few_files).map(source).collect(),
        title,
        ..frame_of(page, url::CLASSES, scope.kind.label(), heading, scope.files.iter().map(|(file, _)| *file))
    };

    let is_class = scope.kind == Kind::Class;
    let inner = || {
        let plan = totals::plan(
            page,
            code_names("scope", "Scope"),
            scope.children.iter().map(|&child| Item::Scope(child, false)),
        );
        paged(page, &frame, ("scopes", if is_class { "Nested classes" } else { "Classes and namespaces" }), &plan)
    };
    let files = || {
        let plan = totals::plan(page, names("file", "File"), scope.files.iter().map(|share| Item::Share(share, at)));
        paged(page, &frame, ("files", "Its share of each file"), &plan)
    };
    let view = pages::Scope {
        is_namespace: scope.acts_as_namespace(),
        uncovered: if scope.acts_as_namespace() { uncovered_classes(page, scope) } else { Vec::new() },
        inner: if scope.children.is_empty() { None } else { inner()? },
        functions: paged(
            page,
            &frame,
            ("functions", if is_class { "Methods" } else { "Functions" }),
            &own_functions(page, scope),
        )?,
        files: if has_few_files { None } else { files()? },
        frame,
    };
    let tables = [&view.inner, &view.functions, &view.files];
    site.render(page.url, &view, FRAME_BYTES + tables.into_iter().flatten().map(Table::bytes).sum::<usize>())
}

fn crumbs<'a>(page: Page<'a>, scope: &Scope) -> Vec<Link<'a>> {
    let scopes = &page.site.project.scopes;
    let outwards = std::iter::successors(Some(scope.parent), |&inner| Some(scopes[inner].parent))
        .take_while(|&outer| outer != ROOT);
    let shown = outwards.filter(|&outer| !is_inline_namespace(scopes[outer].own_name()));
    let mut crumbs: Vec<_> = shown.map(|outer| Link::new(page.scope_href(outer), scopes[outer].own_name())).collect();
    crumbs.reverse();
    crumbs
}

/// Those of this namespace; a named namespace inside it lists its own. Product code does not list its tests.
fn uncovered_classes<'a>(page: Page<'a>, scope: &'a Scope) -> Vec<Link<'a>> {
    let scopes = &page.site.project.scopes;
    let (mut links, mut pending): (Vec<_>, Vec<usize>) = (Vec::new(), scope.children.iter().rev().copied().collect());
    while let Some(at) = pending.pop() {
        let inner = &scopes[at];
        if inner.is_uncovered_class()
            && (inner.category == CodeCategory::Product || scope.category != CodeCategory::Product)
        {
            let name = inner.name[scope.name.len()..].trim_start_matches("::").trim_start_matches(ANONYMOUS);
            links.push(Link::new(page.scope_href(at), name.trim_start_matches("::")));
        }
        pending
            .extend(inner.children.iter().rev().filter(|_| inner.kind == Kind::Class || inner.own_name() == ANONYMOUS));
    }
    links
}

/// A namespace's functions are grouped by file, and a class's by whether they ran.
fn own_functions<'a>(page: Page<'a>, scope: &'a Scope) -> Plan<'a> {
    let (project, by_file) = (page.site.project, scope.acts_as_namespace());
    let function = move |id: &FunctionId| project.function(*id).1;
    let mut ids = scope.functions.clone();
    ids.sort_by_key(|id| (by_file.then(|| (project.files[id.file as usize].category, id.file)), function(id).state));
    let same_group = |a: &FunctionId, b: &FunctionId| {
        if by_file { a.file == b.file } else { function(a).state == function(b).state }
    };
    let is_grouped = by_file || ids.chunk_by(same_group).nth(1).is_some();
    let heading = |group: &[FunctionId]| {
        let ((file, first), remark) = (project.function(group[0]), Grouped(group.len() as u64).to_string());
        let state = ["Never ran", "Ran, but some instantiation never did", "Ran"][first.state as usize];
        let href = by_file.then(|| page.file_href(group[0].file as usize, Anchor::Top));
        Entry::group(Group {
            text: if by_file { file.name.as_str() } else { state }.into(),
            href,
            remark,
            ..Group::default()
        })
    };
    let entries = ids
        .chunk_by(same_group)
        .flat_map(|group| is_grouped.then(|| heading(group)).into_iter().chain(group.iter().copied().map(Entry::Item)));

    let name = move |id: &FunctionId| {
        let (name, (file, function)) = (functions::name(page, *id), project.function(*id));
        Name {
            listed_as: Some(id.index),
            tag: if is_grouped && !by_file && !function.is_shadowed() && !file.is_unused(function) {
                ""
            } else {
                name.tag
            },
            note: if !by_file && scope.files.len() > 1 { functions::place(file, function) } else { Text::default() },
            ..name
        }
    };
    let mut columns = functions::columns(page);
    columns.push(functions::lines_missed(page));
    columns.push(Column::count("tests", "Tests", move |id| {
        project.has_tests().then(|| function(id).tests().len() as u64)
    }));
    let first = if scope.kind == Kind::Class { code_names("method", "Method") } else { functions::FUNCTIONS };
    Plan::grouped(first, name, columns, entries.collect())
}
