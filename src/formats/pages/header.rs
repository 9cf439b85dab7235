//! The header of a genhtml page, read by its labels.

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

const LABELS: [&str; 7] = ["Test:", "Date:", "Legend:", "Lines:", "Functions:", "Branches:", "MC/DC:"];
const COLUMNS: [&str; 3] = ["Hit", "Total", "Coverage"];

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

        let column = |title| words.iter().rposition(|word| *word == title);
        let rate_first = column("Coverage").zip(column("Hit")).is_some_and(|(rate, hit)| rate < hit);
        let mut stated = |label| {
            let ratio = after(&words, label).find_map(|values| ratio(values, rate_first))?;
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
        facts.test = after(&words, "Test:").next().map(|rest| value(rest).join(" ")).filter(|test| !test.is_empty());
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

fn ratio(words: &[&str], rate_first: bool) -> Option<Ratio> {
    let mut values = words.iter().filter(|word| **word != "%");
    let rate_first = rate_first || words.first()?.ends_with('%') || words.get(1) == Some(&"%");
    let mut next = |skip| plain_number(values.nth(skip)?)?.parse().ok();
    if rate_first {
        let total = next(1)?;
        Some(Ratio::new(next(0)?, total))
    } else {
        Some(Ratio::new(next(0)?, next(0)?))
    }
}

/// `top level - src - a.cpp (source / functions)` names `src/a.cpp`.
fn path(view: &[&str]) -> String {
    // Where a text browser wraps the path, the column titles come in the middle of it.
    let titles = view.windows(3).position(|three| COLUMNS.iter().all(|title| three.contains(title)));
    let view = titles.map_or(view.to_vec(), |at| [&view[..at], &view[at + 3..]].concat()).join(" ");
    let view = ["(source", "([source"].iter().find_map(|end| view.rsplit_once(end)).map_or(&*view, |(view, _)| view);
    format!(" {view}").split(" - ").skip(1).map(plain_name).collect::<Vec<_>>().join("/")
}

fn is_iso(date: &str) -> bool {
    date.get(..10).is_some_and(|day| day.parse::<jiff::civil::Date>().is_ok())
}
