//! The table of functions on a file's page, each with its symbols.

use foldhash::{HashMap, HashSet};

use crate::index::{File, Function, FunctionId, Member, ROOT, State};
use crate::site::html::{Number, Text};
use crate::site::listing::TestSets;
use crate::site::page::Page;
use crate::site::row::{Cell, Row, SymbolLine};
use crate::site::rows::{FunctionLayout, count_cell};
use crate::site::table::{Column, Rows, Table};
use crate::site::url::Anchor;
use crate::support::text::counted;
use crate::symbol::{Role, is_lambda};

/// A scope and, for lambdas of a function that is elsewhere, that function's name.
type GroupKey<'f> = (usize, Option<&'f str>);

/// Grouped by scope, in the order of the source. Lambdas whose function is not in this file get a group of their own.
pub fn table(page: Page<'_>, at: usize, sets: Option<&mut TestSets>) -> Option<Table> {
    let file = &page.site.project.files[at];
    if file.data.symbols.is_empty() {
        return None;
    }
    let layout = FunctionLayout::of(file.functions.iter());
    let mut columns = layout.columns("Function");
    let mut sets = sets.filter(|_| file.data.symbols.iter().any(|symbol| !symbol.tests.is_empty()));
    columns.extend(sets.is_some().then_some(Column::number("Tests")));
    let mut rows = Rows::with_capacity(file.functions.len(), 2 * 64 * (&file.data.symbols).len());
    for group in grouped(page, at).chunk_by(|a, b| a.0 == b.0) {
        let functions = group.iter().map(|(_, id)| &file.functions[id.index as usize]);
        rows.push(&heading(page, file, group[0].0.1, functions.clone(), columns.len()));
        for ((_, id), function) in group.iter().zip(functions) {
            let mut row = page.function_row(layout, *id);
            row.anchor = Some(Anchor::Function(id.index));
            row.symbols = symbols(file, &function.members);
            row.href = row.href.filter(|_| function.span().is_some());
            if let Some(sets) = &mut sets {
                let tests = &function.tests;
                let mut link = || Cell::LinkedNumber(sets.anchor(tests), Number(tests.len() as u64));
                row.cells.push(if tests.is_empty() { count_cell(0) } else { link() });
            }
            rows.push(&row);
        }
    }
    if !file.generated.is_empty() {
        let suffix = "static initialisers and the like count as symbols only".into();
        rows.push(&Row {
            symbols: symbols(file, &file.generated),
            ..Row::group("Generated", None, suffix, columns.len())
        });
    }
    Some(Table::whole(columns, rows))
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
        file.functions.iter().map(|f| of_homes[f.home]).zip(page.site.project.functions_of(at)).collect();
    all.sort_by_key(|((place, _), _)| *place);
    all
}

fn heading<'a>(
    page: Page<'a>,
    file: &File,
    (scope, outer): GroupKey<'_>,
    functions: impl Iterator<Item = &'a Function> + Clone,
    span: usize,
) -> Row<'a> {
    let ran = functions.clone().filter(|function| function.state != State::NeverRan).count();
    let (all, name) = (functions.clone().count(), page.scope_name(scope));
    let Some(outer) = outer else {
        let href = page.href(page.site.urls.scopes[scope].as_str(), Anchor::Top);
        let group_scope = (scope != ROOT).then(Text::default);
        return Row { group_scope, ..Row::group(name, Some(href), format!("{ran} of {all} ran"), span) };
    };
    let are_lambdas = functions.into_iter().all(|function| is_lambda(file.name_of(function)));
    let what = counted(all, if are_lambdas { "lambda" } else { "local function" });
    let title = if scope == ROOT { format!("{what} of {outer}") } else { format!("{what} of {}::{outer}", name.0) };
    Row { group_scope: (scope != ROOT).then_some(name), ..Row::group(title, None, format!("{ran} ran"), span) }
}

/// Nothing for a C function, whose one symbol is its name.
fn symbols<'a>(file: &'a File, members: &'a [Member]) -> Vec<SymbolLine<'a>> {
    if let [only] = members
        && file.demangled(only).is_none()
        && only.role != Role::Generated
        && !file.symbol(only).name().contains([':', '.', '('])
    {
        return Vec::new();
    }
    let mut above = None;
    let line = |member: &'a Member| {
        let demangled = file.demangled(member);
        let symbol = file.symbol(member);
        SymbolLine {
            demangled: demangled
                .filter(|_| std::mem::replace(&mut above, demangled) != demangled)
                .unwrap_or_default()
                .into(),
            raw: symbol.name().into(),
            calls: (members.len() > 1 || member.role == Role::Generated).then_some(Number(symbol.calls.0)),
            remark: if member.is_gap { "never ran" } else { member.role.label() },
        }
    };
    members.iter().map(line).collect()
}
