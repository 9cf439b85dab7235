//! The table of functions on a file's page, each with its symbols.

use foldhash::{HashMap, HashSet};

use crate::index::{File, Function, FunctionId, Member, ROOT, State};
use crate::site::context::Page;
use crate::site::escape::Text;
use crate::site::parts::table::{Column, Entry, Plan};
use crate::site::parts::test_sets::TestSets;
use crate::site::parts::{functions, totals};
use crate::site::url::Anchor;
use crate::site::view::figure::Number;
use crate::site::view::table::{Cell, Group, Kind, Name, SymbolLine, Table};
use crate::support::error::Result;
use crate::support::text::counted;
use crate::symbol::{Role, is_lambda};

/// A scope and, for lambdas of a function that is elsewhere, that function's name.
type GroupKey<'f> = (usize, Option<&'f str>);

/// Grouped by scope, in the order of the source. Lambdas whose function is not in this file get a group of their own.
pub fn table<'a>(page: Page<'a>, at: usize, tests: &'a TestSets<'a>) -> Result<Option<Table>> {
    let file = &page.site.project.files[at];
    let function = move |id: &FunctionId| &file.functions[id.index as usize];
    let mut entries = Vec::with_capacity(file.functions.len() + file.homes.len() + 1);
    for group in grouped(page, at).chunk_by(|a, b| a.0 == b.0) {
        entries.push(Entry::group(heading(page, file, group[0].0.1, group.iter().map(|(_, id)| function(id)))));
        entries.extend(group.iter().map(|(_, id)| Entry::Item(*id)));
    }
    if !file.generated.is_empty() {
        let (remark, symbols) =
            ("static initialisers and the like count as symbols only".into(), symbols(file, &file.generated));
        entries.push(Entry::group(Group { text: "Generated".into(), remark, symbols, ..Group::default() }));
    }
    let name = move |id: &FunctionId| {
        let name = functions::name(page, *id);
        let href = name.href.filter(|_| function(id).span().is_some());
        Name {
            anchor: Some(Anchor::Function(id.index)),
            href,
            symbols: symbols(file, file.members(function(id))),
            ..name
        }
    };
    let mut columns = functions::columns(page);
    if page.site.project.has_tests() && file.data.page.is_none() {
        columns.push(Column::new("tests", "Tests", Kind::Count, move |id| {
            let set = function(id).tests();
            tests
                .anchor(set)
                .map_or(Cell::Number(Number(0)), |anchor| Cell::LinkedNumber(anchor, Number(set.len() as u64)))
        }));
    }
    let mut plan = Plan::grouped(functions::FUNCTIONS, name, columns, entries);
    plan.extra_bytes = file.data.symbols.iter().map(|symbol| 4 * symbol.name().len()).sum();
    plan.whole(("functions", "Functions"))
}

/// Each function with its group and that group's place, sorted by the place.
fn grouped(page: Page<'_>, at: usize) -> Vec<((usize, GroupKey<'_>), FunctionId)> {
    let file = &page.site.project.files[at];
    let mut wanted: HashSet<(usize, &str)> =
        file.homes.iter().filter_map(|home| Some((home.scope, home.split().1.first()?.name.as_str()))).collect();
    for function in &file.functions {
        if !wanted.is_empty() {
            wanted.remove(&(file.home(function).scope, file.name_of(function)));
        }
    }
    // Homes are in the order of their first functions.
    let mut places: HashMap<GroupKey<'_>, usize> = HashMap::default();
    let of_homes = file.homes.iter().enumerate().map(|(place, home)| {
        let outer = home.split().1.first().map(|outer| outer.name.as_str());
        let key = (home.scope, outer.filter(|outer| wanted.contains(&(home.scope, outer))));
        (*places.entry(key).or_insert(place), key)
    });
    let of_homes: Vec<_> = of_homes.collect();
    let mut all: Vec<_> =
        file.functions.iter().map(|f| of_homes[f.home()]).zip(page.site.project.functions_of(at)).collect();
    all.sort_by_key(|((place, _), _)| *place);
    all
}

fn heading<'a>(
    page: Page<'a>,
    file: &File,
    (scope, outer): GroupKey<'_>,
    functions: impl Iterator<Item = &'a Function> + Clone,
) -> Group<'a> {
    let ran = functions.clone().filter(|function| function.state != State::NeverRan).count();
    let (all, name) = (functions.clone().count(), totals::scope_title(page, scope));
    let Some(outer) = outer else {
        let (href, remark) = (Some(page.scope_href(scope)), format!("{ran} of {all} ran"));
        return Group { text: Text(name), href, remark, scope: (scope != ROOT).then(String::new), symbols: Vec::new() };
    };
    let are_lambdas = functions.into_iter().all(|function| is_lambda(file.name_of(function)));
    let what = counted(all, if are_lambdas { "lambda" } else { "local function" });
    let text = if scope == ROOT { format!("{what} of {outer}") } else { format!("{what} of {name}::{outer}") };
    Group {
        text: text.into(),
        remark: format!("{ran} ran"),
        scope: (scope != ROOT).then(|| name.into()),
        ..Group::default()
    }
}

/// The symbols to list under a function. A C function gets none, since its only symbol is its name.
fn symbols<'a>(file: &'a File, members: &'a [Member]) -> Vec<SymbolLine<'a>> {
    if let [only] = members
        && !only.is_mangled
        && only.role != Role::Generated
        && !file.symbol(only).name().contains([':', '.', '('])
    {
        return Vec::new();
    }
    let mut above = None;
    let line = |member: &'a Member| {
        let demangled = file.demangled(member).filter(|name| above.as_ref() != Some(name));
        if members.len() > 1 && demangled.is_some() {
            above.clone_from(&demangled);
        }
        let symbol = file.symbol(member);
        SymbolLine {
            demangled: Text(demangled.unwrap_or_default()),
            raw: symbol.name().into(),
            calls: (members.len() > 1 || member.role == Role::Generated).then_some(Number(symbol.calls.0)),
            remark: if member.is_gap { "never ran" } else { member.role.label() },
        }
    };
    members.iter().map(line).collect()
}
