//! Turns the rows of a function table into a page.

use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashMapExt};

use super::header::Header;
use crate::formats::Reading;
use crate::model::{Code, Count, FileCoverage, Symbol};
use crate::support::text::shorten;

pub struct Row {
    pub name: String,
    pub calls: Count,
    /// Where the function starts, if the row links there.
    pub start: Option<u32>,
    pub line: u64,
}

impl Row {
    pub fn new(name: String, number: &str, line: u64, reading: &mut Reading<'_>) -> Self {
        if number.contains(['e', 'E']) {
            reading.warn(Code::RoundedCount, Some(line), || {
                format!("the count {number} has lost digits; format the spreadsheet's column as whole numbers")
            });
        }
        Self { name, calls: reading.count(number, Some(line)), start: None, line }
    }
}

pub fn finish(header: Header, mut rows: Vec<Row>, reading: &mut Reading<'_>) {
    let named = header.path.as_deref().filter(|path| !path.is_empty());
    let Some(path) = reading.path("", named.unwrap_or(reading.headerless_name()), header.line) else { return };
    drop_sums(&mut rows);

    let mut distinct: HashMap<&str, &Row> = HashMap::with_capacity(rows.len());
    for row in &rows {
        match distinct.entry(&row.name) {
            Entry::Vacant(entry) => drop(entry.insert(row)),
            Entry::Occupied(entry) if entry.get().calls == row.calls => {}
            Entry::Occupied(mut entry) => {
                reading.warn(Code::DuplicateFunction, Some(row.line), || {
                    format!("`{}` is listed again with another count; the higher one is used", shorten(&row.name, 80))
                });
                entry.insert(std::cmp::max_by_key(*entry.get(), row, |row| row.calls));
            }
        }
    }
    let symbols = distinct.values().map(|row| Symbol::new(&row.name, row.start, None, row.calls)).collect();
    let data = FileCoverage { symbols, page: Some(Box::new(header.facts)), ..FileCoverage::default() };
    let listed = data.totals().symbols;
    if let Some(stated) = header.symbols.filter(|stated| *stated != listed) {
        let message =
            format!("the header states {stated} functions, but the table lists {listed}; the rows are counted");
        reading.header_differs(&path, stated, listed, header.line, message);
    }
    reading.page(path, data, None);
}

/// Drops rows that only add up others: a spreadsheet's total, and the row that genhtml 2 puts above a
/// function's aliases, which repeats one of their names.
fn drop_sums(rows: &mut Vec<Row>) {
    let mut sums = vec![0u128];
    rows.iter().for_each(|row| sums.push(sums[sums.len() - 1] + u128::from(row.calls.0)));
    let mut next_seen: HashMap<&str, usize> = HashMap::with_capacity(rows.len());
    let mut is_sum = vec![false; rows.len()];
    for (at, row) in rows.iter().enumerate().rev() {
        let calls = u128::from(row.calls.0);
        let leads = |again: usize| sums[again + 1..].binary_search(&(sums[at + 1] + calls)).is_ok();
        let totals =
            at + 1 == rows.len() && sums[at] == calls && ["Total", "TOTAL", "Sum", "Grand Total"].contains(&&*row.name);
        is_sum[at] = next_seen.insert(&row.name, at).is_some_and(leads) || totals;
    }
    let mut is_sum = is_sum.into_iter();
    rows.retain(|_| is_sum.next() == Some(false));
}
