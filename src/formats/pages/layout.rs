//! Finds a function table's heading, and with it the way its rows are written.

use super::categories::is_past_count;
use super::cells::{plain_name, plain_number};

const NAME_TITLES: [&str; 9] = [
    "function name",
    "function",
    "functions",
    "symbol name",
    "symbol",
    "mangled name",
    "demangled name",
    "method",
    "name",
];
const COUNT_TITLES: [&str; 9] =
    ["hit count", "hits", "hit", "call count", "calls", "execution count", "executions", "times called", "count"];

/// What separates cells. Spaces are the fallback, so they have no entry.
pub const DELIMITERS: [u8; 4] = [b'\t', b'|', b';', b','];

#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub delimiter: Option<u8>,
    pub name: usize,
    pub count: usize,
    /// The column of a differential report's categories.
    pub category: Option<usize>,
    /// The number of columns, up to the last one with a title.
    pub width: usize,
    /// Whether the name and the count are the only columns.
    pub bare: bool,
    /// Whether the titles could not belong to some other table.
    pub certain: bool,
}

impl Layout {
    pub fn of_two(name_first: bool) -> Self {
        let (name, count) = if name_first { (0, 1) } else { (1, 0) };
        Self { delimiter: None, name, count, category: None, width: 2, bare: true, certain: false }
    }

    pub fn of_cells<T: AsRef<str>>(cells: &[T], delimiter: Option<u8>) -> Option<Self> {
        let titles: Vec<String> = cells.iter().map(|cell| title(cell.as_ref())).collect();
        let find = |known: &[&str]| known.iter().find_map(|known| titles.iter().position(|title| title == known));
        let (name, count) = (find(&NAME_TITLES)?, find(&COUNT_TITLES)?);
        let width = titles.iter().rposition(|title| !title.is_empty())? + 1;
        let bare = titles.iter().filter(|title| !title.is_empty()).count() == 2;
        let certain = titles[name].starts_with("function") && titles[count].starts_with("hit");
        // A heading that also has a total belongs to a table of files or to the page's header.
        let is_summary = titles.iter().any(|title| title == "total" || title == "coverage") && titles[count] == "hit";
        (!is_summary).then_some(Self { delimiter, name, count, category: find(&["tla"]), width, bare, certain })
    }

    /// The cell of the count column as a number that Rust can parse.
    pub fn calls(&self, cell: &str) -> Option<String> {
        if self.category.is_some() && is_past_count(cell.trim()) { Some("0".into()) } else { plain_number(cell) }
    }

    /// The layout whose heading is `line`, or `line` and the `next`, with the number of lines that it takes.
    pub fn of_heading(line: &str, next: &str) -> Option<(Self, usize)> {
        if line.len() > 1000 || !line.contains(|c: char| c.is_ascii_alphabetic()) {
            return None;
        }
        let delimited =
            DELIMITERS.iter().filter(|&&delimiter| line.contains(char::from(delimiter))).find_map(|&delimiter| {
                Self::of_cells(&line.split(char::from(delimiter)).collect::<Vec<_>>(), Some(delimiter))
            });
        let words = title(line);
        let spaced = || {
            let mut cuts = words.match_indices(' ').take(2);
            cuts.find_map(|(at, _)| Self::of_cells(&[&words[..at], &words[at + 1..]], None))
        };
        // Titles on two lines come in order, unless a text browser has wrapped the right-hand one upwards.
        let indent = |line: &str| line.len() - line.trim_start().len();
        let in_order = if indent(line) > indent(next) + 8 { [next, line] } else { [line, next] };
        let stacked = || Self::of_cells(&in_order, None).filter(|_| next.len() <= 1000);
        delimited.or_else(spaced).map(|layout| (layout, 1)).or_else(|| Some((stacked()?, 2)))
    }
}

/// A cell's words in lower case, less the text of genhtml's sorting icons.
pub fn title(cell: &str) -> String {
    let cell = plain_name(cell).to_lowercase();
    // An icon saved as Markdown is a link or an image that runs to the end of the cell.
    let icon = ["[![", "!["].iter().filter(|_| cell.contains('!')).find_map(|icon| cell.find(icon));
    let words = cell[..icon.unwrap_or(cell.len())].split(|c: char| !c.is_alphanumeric());
    let words = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    if !words.contains("sort") {
        return words;
    }
    let icons = ["sort by function name", "sort by function hit count", "sort by hit count"];
    let words = icons.iter().fold(words, |words, icon| words.replace(icon, ""));
    words.split_whitespace().take_while(|word| *word != "sort").collect::<Vec<_>>().join(" ")
}
