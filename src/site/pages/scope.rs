//! The page of a class or a namespace, across all its files.

use crate::index::{FunctionId, Kind, Project, ROOT, Scope, State};
use crate::model::{CodeCategory, Ratio, Totals};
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
use crate::source::Source;
use crate::support::error::Result;
use crate::support::text::{Grouped, counted};
use crate::symbol::ANONYMOUS;
use crate::symbol::readable::is_inline_namespace;

/// Up to this many files are named in the page's heading, where they take no table.
const FEW_FILES: usize = 4;
/// A generous estimate of a page's size without its rows, for the buffer.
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
    let excluded =
        site.excluded_by_scope.get(&*scope.name).map(|lines| format!("{} excluded", counted(*lines, "line")));
    let frame = Frame {
        crumbs: crumbs(page, scope),
        separator: "::",
        facts: extent_of_lines(scope).into_iter().chain(excluded).collect(),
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

fn extent_of_lines(scope: &Scope) -> Option<String> {
    let (all, without) = (scope.files.len(), scope.files_without_lines());
    (without > 0 && scope.totals.lines.total > 0).then(|| {
        format!(
            "Its lines and branches are those of {} of its {}; the others have only functions",
            Grouped((all - without) as u64),
            counted(all, "file")
        )
    })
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

/// The classes that never ran in this namespace, but not in named ones inside it. Product code does not list tests.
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

/// What a scope's functions are listed under.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Heading<'a> {
    State(State),
    /// `None` for the primary template.
    Specialisation(Option<&'a str>),
    File(CodeCategory, u32),
}

/// A namespace's functions are grouped by file, and a class's by specialisation, or else by whether they ran.
fn grouped<'a>(page: Page<'a>, scope: &'a Scope) -> Vec<(Heading<'a>, FunctionId)> {
    let (project, known) = (page.site.project, &page.site.ways.specialisations);
    let by_file = scope.acts_as_namespace();
    let is_specialised = !by_file && scope.functions.iter().any(|id| known.contains_key(id));
    let by_file = by_file || !is_specialised && seems_specialised(project, scope);
    let heading = |id: &FunctionId| match project.function(*id) {
        (file, _) if by_file => Heading::File(file.category, id.file),
        _ if is_specialised => Heading::Specialisation(known.get(id).map(String::as_str)),
        (_, function) => Heading::State(function.state),
    };
    let mut all: Vec<_> = scope.functions.iter().map(|id| (heading(id), *id)).collect();
    all.sort_by_key(|(heading, id)| (*heading, project.function(*id).1.state));
    all
}

/// Guesses at specialisations where sources are missing: a class template has methods of one name in several files.
fn seems_specialised(project: &Project, scope: &Scope) -> bool {
    let has_no_source = |(file, _): &(usize, _)| matches!(project.files[*file].source, Source::Missing);
    if scope.files.len() < 2 || !scope.files.iter().all(has_no_source) {
        return false;
    }
    let (mut files, template) = (foldhash::HashMap::default(), format!("{}<", scope.own_name()));
    scope.functions.iter().any(|&id| {
        let (file, function) = project.function(id);
        let first = &file.members(function)[0];
        *files.entry(file.name_of(function)).or_insert(id.file) != id.file
            && file.demangled(first).unwrap_or(file.symbol(first).name().into()).contains(&template)
    })
}

fn group<'a>(page: Page<'a>, scope: &Scope, members: &[(Heading<'a>, FunctionId)]) -> Group<'a> {
    let (project, (heading, first)) = (page.site.project, members[0]);
    let (text, href): (Text<'a>, _) = match heading {
        Heading::State(state) => {
            (["Never ran", "Ran, but some instantiation never did", "Ran"][state as usize].into(), None)
        }
        Heading::Specialisation(Some(name)) if !page.site.analysis.settings.options.no_source => {
            (name.into(), Some(page.function_href(first)))
        }
        Heading::Specialisation(Some(_)) => ("A specialisation".into(), Some(page.function_href(first))),
        Heading::Specialisation(None) => ("The primary template".into(), Some(page.function_href(first))),
        Heading::File(_, file) => {
            (project.files[file as usize].name.as_str().into(), Some(page.file_href(file as usize, Anchor::Top)))
        }
    };
    if scope.acts_as_namespace() || matches!(heading, Heading::State(_)) {
        return Group { text, href, remark: Grouped(members.len() as u64).to_string(), ..Group::default() };
    }
    let mut totals = Totals::default();
    for (file, function) in members.iter().map(|(_, id)| project.function(*id)) {
        totals.functions += Ratio::count([function.state != State::NeverRan]);
        // A lambda's lines are also those of the method around it.
        if !file.home(function).is_local() {
            totals += &function.totals();
        }
    }
    let figures = totals.measured().map(|(metric, ratio)| format!("{} {} ({ratio})", metric.key(), ratio.rate()));
    Group { text, href, remark: figures.collect::<Vec<_>>().join(" · "), ..Group::default() }
}

fn own_functions<'a>(page: Page<'a>, scope: &'a Scope) -> Plan<'a> {
    let (project, all) = (page.site.project, grouped(page, scope));
    let function = move |id: &FunctionId| project.function(*id).1;
    let by_state = matches!(all.first(), Some((Heading::State(_), _)));
    let by_file = matches!(all.first(), Some((Heading::File(..), _)));
    let is_grouped = !by_state || all.first().map(|first| first.0) != all.last().map(|last| last.0);
    let entries = all.chunk_by(|a, b| a.0 == b.0).flat_map(|members| {
        let heading = is_grouped.then(|| Entry::group(group(page, scope, members)));
        heading.into_iter().chain(members.iter().map(|(_, id)| Entry::Item(*id)))
    });

    let name = move |id: &FunctionId| {
        let (name, (file, function)) = (functions::name(page, *id), project.function(*id));
        Name {
            listed_as: Some(id.index),
            tag: if is_grouped && by_state && !function.is_shadowed() && !file.is_unused(function) {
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
