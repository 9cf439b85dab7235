//! The tables of the rankings.

use super::long_table::paged;
use super::table::{Column, code_names};
use super::totals::Item;
use super::{functions, totals};
use crate::index::FunctionId;
use crate::index::rankings::{self, Rankings};
use crate::site::context::Page;
use crate::site::view::frame::Frame;
use crate::site::view::pages;
use crate::site::view::table::Table;
use crate::support::error::Result;
use crate::support::text::Grouped;

pub fn tables<'a>(page: Page<'a>, frame: &Frame<'a>, ranked: &Rankings) -> Result<pages::Rankings> {
    let risk = Column::count("risk", "Risk", move |id| Some(rankings::risk(page.site.project.function(*id).1)));
    let uncovered_title = format!("Classes that never ran ({})", Grouped(ranked.uncovered_classes.len() as u64));
    let uncovered = ranked.uncovered_classes.iter().map(|&at| Item::Scope(at, true));
    Ok(pages::Rankings {
        functions: next_functions(page, &ranked.functions)?,
        classes: next_classes(page, &ranked.classes)?,
        uncovered: paged(
            page,
            frame,
            ("unrun", &uncovered_title),
            &totals::plan(page, code_names("class", "Class"), uncovered),
        )?,
        risky: functions::plan(page, Some(risk), ranked.risky.clone()).whole(("risk", "Riskiest functions"))?,
        hottest: functions::plan(page, None, ranked.hottest.clone()).whole(("hottest", "Hottest functions"))?,
    })
}

pub fn next_functions(page: Page<'_>, ranked: &[FunctionId]) -> Result<Option<Table>> {
    functions::plan(page, Some(functions::lines_missed(page)), ranked.to_vec())
        .whole(("functions", "Functions to test next"))
}

pub fn next_classes(page: Page<'_>, ranked: &[usize]) -> Result<Option<Table>> {
    let items = ranked.iter().map(|&at| Item::Scope(at, true));
    totals::plan(page, code_names("class", "Class"), items).whole(("classes", "Classes to test next"))
}
