//! The header of a genhtml page, read by its labels.

use std::ops::Range;

use super::categories::is_category;
use super::cells::{plain_name, plain_number};
use crate::formats::Reading;
use crate::model::{Code, PageFacts, Ratio};

#[derive(Debug, Default)]
pub struct Header {
    /// What follows `top level`, as a path; empty on the top index.
    pub path: Option<String>,
    pub facts: PageFacts,
    /// The stated number of symbols, and the line that states it.
    pub symbols: Option<Ratio>,
    pub line: Option<u64>,
}

const LABELS: [&str; 9] =
    ["Test:", "Current:", "Baseline:", "Date:", "Legend:", "Lines:", "Functions:", "Branches:", "MC/DC:"];
const COLUMNS: [&str; 4] = ["Hit", "Missed", "Total", "Coverage"];

/// The order of a metric's figures. Columns for a differential report's categories may follow.
#[derive(Clone, Copy, PartialEq)]
enum Order {
    HitTotalRate,
    RateTotalHit,
    RateTotalMissedHit,
}

impl Header {
    /// `cells` are everything above the page's table, in reading order; a cell may hold several.
    pub fn parse<'c>(cells: impl Iterator<Item = &'c str>, line: Option<u64>, reading: &mut Reading<'_>) -> Self {
        let mut words: Vec<String> = Vec::new();
        for cell in cells {
            match plain_number(cell).filter(|_| !cell.contains(['.', ','])) {
                Some(number) => words.push(number),
                None => words.extend(cell.split_whitespace().map(|word| word.trim_matches(['*', '"']).to_owned())),
            }
        }
        // A text browser can wrap `Current view:` so that its second word lands inside the path.
        words.retain(|word| !word.is_empty() && word != "|" && word != "view:");
        let words: Vec<&str> = words.iter().map(String::as_str).collect();

        let order = match words[titles(&words).unwrap_or_default()] {
            ["Coverage", "Total", "Missed", ..] => Order::RateTotalMissedHit,
            ["Coverage", ..] => Order::RateTotalHit,
            _ => Order::HitTotalRate,
        };
        let mut stated = |label| {
            let ratio = after(&words, label).find_map(|values| ratio(values, order))?;
            if ratio.hit > ratio.total {
                reading.warn(Code::HeaderMismatch, line, || {
                    format!("the header gives `{label}` {ratio}, more hits than there are; that figure is left out")
                });
            }
            (ratio.hit <= ratio.total).then_some(ratio)
        };
        let mut facts = PageFacts::default();
        facts.stated.lines = stated("Lines:").unwrap_or_default();
        facts.stated.branches = stated("Branches:").unwrap_or_default();
        facts.stated.mcdc = stated("MC/DC:").unwrap_or_default();
        let symbols = stated("Functions:");
        let test = after(&words, "Test:").chain(after(&words, "Current:")).next();
        facts.test = test.map(|rest| value(rest).join(" ")).filter(|test| !test.is_empty());
        facts.date = after(&words, "Date:")
            .next()
            .map(|rest| value(rest).join(" ").replacen('T', " ", 1))
            .filter(|date| is_iso(date));
        Self { path: after(&words, "level").next().map(|rest| path(value(rest))), facts, symbols, line }
    }
}

/// The words after each `label`.
fn after<'w>(words: &'w [&'w str], label: &'w str) -> impl Iterator<Item = &'w [&'w str]> {
    (0..words.len()).filter(move |&at| words[at] == label).map(|at| &words[at + 1..])
}

/// The words up to the next label.
fn value<'w>(words: &'w [&'w str]) -> &'w [&'w str] {
    &words[..words.iter().position(|word| LABELS.contains(word)).unwrap_or(words.len())]
}

/// Where the column titles are.
fn titles(words: &[&str]) -> Option<Range<usize>> {
    let is_title = |word: &&&str| COLUMNS.contains(word) || is_category(word);
    (0..words.len()).find_map(|at| match &words[at..] {
        ["Hit", "Total", "Coverage", ..] => Some(at..at + 3),
        rest @ ["Coverage", "Total", ..] => Some(at..at + rest.iter().take_while(is_title).count()),
        _ => None,
    })
}

fn ratio(words: &[&str], order: Order) -> Option<Ratio> {
    let first = words.first()?;
    let rate_first = order != Order::HitTotalRate || first.ends_with('%') || words.get(1) == Some(&"%");
    let values = words.iter().filter(|word| **word != "%").skip(usize::from(rate_first));
    let mut numbers = values.map_while(|word| plain_number(word)?.parse::<u64>().ok());
    let (one, two, three) = (numbers.next()?, numbers.next(), numbers.next());
    if !rate_first {
        return Some(Ratio::new(one, two?));
    }
    // With navigation a count of 0 is an empty cell, so only the rate tells which column a lone count is in.
    let (total, is_full) = (one, first.starts_with("100"));
    let hit = match (order, two, three) {
        (Order::RateTotalMissedHit, _, Some(hit)) => hit,
        (Order::RateTotalMissedHit, _, None) if is_full => total,
        (Order::RateTotalMissedHit, Some(missed), None) => total.checked_sub(missed)?,
        (_, Some(hit), _) => hit,
        (_, None, _) => (total == 0 || first.starts_with("0.0")).then_some(0)?,
    };
    Some(Ratio::new(hit, total))
}

/// `top level - src - a.cpp (source / functions)` names `src/a.cpp`.
fn path(view: &[&str]) -> String {
    // Where a text browser wraps the path, the column titles come in the middle of it.
    let titles = titles(view).unwrap_or_default();
    let view = [&view[..titles.start], &view[titles.end..]].concat().join(" ");
    let view = ["(source", "([source"].iter().find_map(|end| view.rsplit_once(end)).map_or(&*view, |(view, _)| view);
    format!(" {view}").split(" - ").skip(1).map(plain_name).collect::<Vec<_>>().join("/")
}

fn is_iso(date: &str) -> bool {
    date.get(..10).is_some_and(|day| day.parse::<jiff::civil::Date>().is_ok())
}
