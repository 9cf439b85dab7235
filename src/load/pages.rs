//! Chooses among genhtml pages. They show data that is already merged, so they never add up.

use std::collections::BTreeMap;

use bumpalo::Bump;
use foldhash::{HashMap, HashSet};

use super::entry::Spelled;
use super::log::Log;
use crate::formats::Page;
use crate::identity::Spelling;
use crate::model::{Code, Diagnostic, FileCoverage, Outline, Symbol, trailing_runs};
use crate::support::text::{Grouped, counted, some_of};
use crate::symbol::NameParser;

/// The best pages seen so far for each file.
#[derive(Default)]
pub struct Views(BTreeMap<Spelling, View>);

#[derive(Default)]
struct View {
    date: Option<String>,
    /// The page with the functions, and the one with the lines; one page may be both.
    table: Option<Page>,
    listing: Option<Page>,
    has_older: bool,
    has_rival: bool,
}

impl Views {
    pub fn offer(&mut self, spelling: Spelling, page: Page) {
        let date = page.data.page.as_ref().and_then(|facts| facts.date.clone());
        let view = self.0.entry(spelling).or_insert_with(|| View { date: date.clone(), ..View::default() });
        if date < view.date {
            view.has_older = true;
            return;
        } else if date > view.date {
            *view = View { date, has_older: true, ..View::default() };
        }
        let (has_lines, has_symbols) = (!page.data.lines.is_empty(), !page.data.symbols.is_empty());
        if has_lines && has_symbols {
            view.has_rival |= keep_better(&mut view.table, page.clone());
        }
        view.has_rival |= keep_better(if has_lines { &mut view.listing } else { &mut view.table }, page);
    }
}

/// Keeps the fuller of two pages of one date, regardless of their order. Returns whether their counts differ.
fn keep_better(kept: &mut Option<Page>, page: Page) -> bool {
    let counts = |data: &FileCoverage| -> Vec<u64> {
        data.symbols.iter().map(|symbol| symbol.calls.0).chain(data.lines.iter().map(|line| line.count.0)).collect()
    };
    let rank = |page: &Page| {
        let (totals, has_places) =
            (page.data.totals(), page.data.symbols.iter().any(|symbol| symbol.start().is_some()));
        let is_mangled = page.data.symbols.iter().any(|symbol| symbol.name().starts_with("_Z"));
        (
            totals.symbols,
            totals.lines,
            has_places,
            page.source.is_some(),
            is_mangled,
            counts(&page.data),
            page.report.clone(),
        )
    };
    let Some(earlier) = kept.take() else {
        *kept = Some(page);
        return false;
    };
    let sorted = |page: &Page| {
        let mut counts = counts(&page.data);
        counts.sort();
        counts
    };
    let differ = sorted(&earlier) != sorted(&page);
    *kept = Some(std::cmp::max_by_key(earlier, page, rank));
    differ
}

impl View {
    fn into_spelled(self, spelling: Spelling) -> Option<Spelled> {
        let Page { mut data, source, report, .. } = match (self.listing, self.table) {
            (Some(listing), Some(table)) => {
                Page { data: FileCoverage { symbols: table.data.symbols, ..listing.data }, ..listing }
            }
            (listing, table) => listing.or(table)?,
        };
        place_early_functions(&mut data);
        (!data.is_empty()).then_some(Spelled { spelling, data, report, embedded: source, date: None })
    }
}

/// genhtml links to line 1 for functions on lines 1 to 3, so pick the line whose count matches the function's calls.
fn place_early_functions(data: &mut FileCoverage) {
    let (mut by_name, arena) = (HashMap::<String, Vec<&mut Symbol>>::default(), Bump::new());
    for symbol in data.symbols.iter_mut().filter(|symbol| symbol.start() == Some(1) && symbol.end().is_none()) {
        by_name.entry(NameParser::new(&arena).parse(symbol.name()).name.into()).or_default().push(symbol);
    }
    let early = || data.lines.iter().take_while(|line| line.number <= 3);
    for symbols in by_name.into_values() {
        let calls = symbols.iter().fold(0u64, |sum, symbol| sum.saturating_add(symbol.calls.0));
        let likely = early().find(|line| line.count.0 == calls).or(early().next()).map_or(1, |line| line.number);
        symbols.into_iter().for_each(|symbol| symbol.place(Some(likely), None));
    }
}

/// Two sites of one project may have dropped different prefixes. Keeps the newer page of each such pair.
fn without_respelled(mut pages: Vec<Spelled>, older: &mut Vec<String>) -> Vec<Spelled> {
    let by_path: HashMap<&str, usize> =
        pages.iter().enumerate().map(|(at, page)| (page.spelling.path.as_str(), at)).collect();
    let date = |at: usize| pages[at].data.page.as_ref().and_then(|facts| facts.date.as_ref());
    let mut is_spare = vec![false; pages.len()];
    for (long, page) in pages.iter().enumerate().filter(|(_, page)| page.spelling.path.is_absolute()) {
        let short = trailing_runs(page.spelling.path.as_str()).skip(1).find_map(|ending| by_path.get(ending).copied());
        if let Some(short) = short.filter(|&short| Outline::of(&page.data).resembles(&Outline::of(&pages[short].data)))
        {
            is_spare[if date(long) > date(short) { short } else { long }] = true;
        }
    }
    let mut is_spare = is_spare.into_iter();
    let spare = pages.extract_if(.., |_| is_spare.next() == Some(true));
    older.extend(spare.map(|page| page.spelling.path.to_string()));
    pages
}

/// Appends the files that only pages describe to the measured `entries`. A page that loses to a measurement of the
/// same lines lends it its text.
pub fn add(views: Views, entries: &mut Vec<Spelled>, log: &mut Log) {
    let mut embedded = Vec::new();
    let (mut older, mut rivalled, mut outranked, mut added) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    // genhtml drops the folder that all its files share, so a page has only the end of the path.
    let mut by_ending: HashMap<&str, usize> = HashMap::default();
    let mut by_path: HashMap<&str, usize> = HashMap::default();
    for (at, entry) in entries.iter().enumerate().filter(|_| !views.0.is_empty()) {
        by_path.insert(entry.spelling.path.without_parents(), at);
        for ending in trailing_runs(entry.spelling.path.as_str()) {
            let shortest = by_ending.entry(ending).or_insert(at);
            if entry.spelling.path.as_str().len() < entries[*shortest].spelling.path.as_str().len() {
                *shortest = at;
            }
        }
    }
    for (spelling, view) in views.0 {
        older.extend(view.has_older.then(|| spelling.path.to_string()));
        rivalled.extend(view.has_rival.then(|| spelling.path.to_string()));
        let Some(entry) = view.into_spelled(spelling) else { continue };
        // genhtml also puts relative paths below the folder that it ran in, so a page's path may be the longer one.
        let longer = || {
            trailing_runs(entry.spelling.path.as_str()).filter(|run| run.contains('/')).find_map(|run| by_path.get(run))
        };
        let measured = by_ending.get(entry.spelling.path.as_str()).or_else(longer);
        let is_same_file = |at: &&usize| {
            entries[**at].spelling.path == entry.spelling.path
                || Outline::of(&entry.data).shared_symbols(&Outline::of(&entries[**at].data)) != Some(0)
        };
        let Some(&at) = measured.filter(is_same_file) else {
            added.push(entry);
            continue;
        };
        outranked.push(entry.spelling.path.to_string());
        let numbers = |data: &FileCoverage| data.lines.iter().map(|line| line.number).collect::<Vec<_>>();
        if let Some(text) = entry.embedded
            && numbers(&entry.data) == numbers(&entries[at].data)
        {
            embedded.push((at, text));
        }
    }
    let added = without_respelled(added, &mut older);
    for (files, outcome) in [
        (older, "pages of several dates; the newest is used"),
        (rivalled, "different pages of one date; pages never add up, so the fullest is used"),
        (outranked, "both pages and a tracefile or other measurement; the pages are not counted"),
    ] {
        if !files.is_empty() {
            let verb = if files.len() == 1 { "has" } else { "have" };
            log.notes.push(format!("{} ({}) {verb} {outcome}", counted(files.len(), "file"), some_of(&files)));
        }
    }
    embedded.into_iter().for_each(|(at, text)| entries[at].embedded = Some(text));
    entries.extend(added);
}

/// Warns where the index of a site states more lines than the pages beside it hold.
pub fn check_indexes(log: &mut Log) {
    let mut checked = HashSet::default();
    for (index, stated) in log.reports.iter().filter_map(|report| Some((report, report.index_lines?))) {
        let folder = index.label.rfind('/').map_or("", |slash| &index.label[..=slash]);
        if !checked.insert(folder) {
            continue;
        }
        let in_site = log.reports.iter().filter(|report| report.label.starts_with(folder));
        let by_file: HashMap<_, _> =
            in_site.flat_map(|report| &report.page_lines).map(|(path, lines)| (path, *lines)).collect();
        let held = by_file.values().fold(0u64, |sum, lines| sum.saturating_add(*lines));
        if stated > held {
            let (stated, held) = (Grouped(stated), Grouped(held));
            let message = format!(
                "the index states {stated} lines, but the site's pages hold {held}; give the whole site, or its tracefile"
            );
            log.warnings.push(Diagnostic::new(Code::MissingPages, &format!("{folder}index.html"), None, message));
        }
    }
}
