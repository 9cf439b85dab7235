//! The names and columns of tables of functions.

use super::table::{Column, Plan, code_names};
use crate::index::{self, File, Function, FunctionId};
use crate::model::Ratio;
use crate::site::context::Page;
use crate::site::escape::Text;
use crate::site::view::figure::{BAR_STEPS, Bar, Level, Number};
use crate::site::view::table::{Cell, Heading, Kind, Name, State};

pub const FUNCTIONS: Heading = code_names("function", "Function");

pub type FunctionColumn<'a> = Column<'a, FunctionId>;

/// The columns that every table of functions has.
pub fn columns(page: Page<'_>) -> Vec<FunctionColumn<'_>> {
    let fraction = |key, title, ratio: fn(&Function) -> Ratio| {
        Column::new(key, title, Kind::Fraction, move |id: &FunctionId| {
            let function = page.site.project.function(*id).1;
            page.site.figure(ratio(function), function.end_is_estimated()).map_or(Cell::Dash, Cell::Fraction)
        })
    };
    vec![
        fraction("lines", "Lines", Function::lines),
        fraction("branches", "Branches", Function::branches),
        Column::new("calls", "Calls", Kind::Calls, move |id| calls(page, page.site.project.function(*id).1.calls.0)),
    ]
}

pub fn lines_missed(page: Page<'_>) -> FunctionColumn<'_> {
    Column::count("lines-missed", "Lines missed", move |id| {
        Some(page.site.project.function(*id).1.lines().measured()?.missed())
    })
}

/// The call count, with a bar on a log scale up to the project's busiest function.
fn calls(page: Page<'_>, calls: u64) -> Cell<'_> {
    let share = (calls as f64 + 1.0).log10() / f64::from(page.site.call_digits);
    let bar = Bar { level: Level::Neutral, steps: ((share * BAR_STEPS as f64).ceil() as u64).min(BAR_STEPS) };
    if calls == 0 { Cell::Number(Number(0)) } else { Cell::Calls(bar, Number(calls)) }
}

/// The function's name as listed inside its class, without the class's name.
pub fn name(page: Page<'_>, id: FunctionId) -> Name<'_> {
    let (file, function) = page.site.project.function(id);
    let (state, tag) = match function.state {
        index::State::NeverRan if file.is_unused(function) => (State::Never, "unused"),
        index::State::NeverRan if function.is_shadowed() => (State::Never, "never ran, on shared lines"),
        index::State::NeverRan => (State::Never, "never ran"),
        index::State::Partly => (State::Partly, "an instantiation never ran"),
        index::State::Ran => (State::Ran, ""),
    };
    let enclosing = file.home(function).split().1.iter().flat_map(|part| [part.name.as_str(), "::"]);
    Name {
        state: Some(state),
        is_full: Some(state == State::Ran && function.lines().missed() + function.branches().missed() == 0),
        tag,
        route: (state == State::Never).then(|| super::ways::of_function(page, id).map(Box::new)).flatten(),
        qualifier: if file.home(function).is_local() { enclosing.collect::<String>().into() } else { Text::default() },
        signature: file.signature_of(function).into(),
        ..Name::new(file.name_of(function), Some(page.function_href(id)))
    }
}

/// The function's name with its scopes and its place, for lists that span the project.
pub fn qualified_name(page: Page<'_>, id: FunctionId) -> Name<'_> {
    let (file, function) = page.site.project.function(id);
    Name { qualifier: file.home(function).qualifier().into(), note: place(file, function), ..name(page, id) }
}

/// A table of functions from anywhere in the project.
pub fn plan<'a>(
    page: Page<'a>,
    extra: Option<FunctionColumn<'a>>,
    ids: impl IntoIterator<Item = FunctionId>,
) -> Plan<'a> {
    Plan::new(FUNCTIONS, move |id| qualified_name(page, *id), columns(page).into_iter().chain(extra).collect(), ids)
}

/// `gtest.cc:120`
pub fn place<'a>(file: &'a File, function: &Function) -> Text<'a> {
    function.line().map_or(file.file_name().into(), |line| {
        [file.file_name(), ":", itoa::Buffer::new().format(line)].concat().into()
    })
}
