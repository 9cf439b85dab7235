//! Function tables as text: pasted, dumped by a text browser, or saved as Markdown, CSV or TSV.

use std::sync::LazyLock;

use regex::Regex;

use super::cells::{COUNT, looks_like_code, pattern, plain_name, plain_number};
use super::header::Header;
use super::layout::{self, DELIMITERS, Layout};
use super::rows::{self, Row};
use crate::formats::{Reading, Unreadable};
use crate::model::Code;
use crate::text::{shorten, unix_line_ends};

/// How far down a page its heading may be.
const HEADING_WITHIN_LINES: usize = 60;
const VIEW: &str = "Current view:";

/// A line's cells, and its number.
type Record = (u64, Vec<String>);

pub fn is_table(head: &str, named: bool) -> bool {
    let head = unix_line_ends(head);
    let is_genhtml =
        head.lines().take(HEADING_WITHIN_LINES).any(|line| line.contains(VIEW) && line.contains("top level"));
    let Some((layout, _, body)) = find_table(&head) else { return named && is_genhtml };
    let records = records(body, layout.delimiter, 0);
    let sample = || records.iter().filter(|(_, cells)| !is_decoration(cells)).take(20);
    let mut splitter = Splitter { layout, pending: None };
    let names: Vec<String> =
        sample().filter_map(|(_, cells)| splitter.row(cells).ok().flatten()).map(|row| row.0).collect();
    let mostly_code = names.iter().filter(|name| looks_like_code(name)).count() * 2 > names.len();
    is_genhtml && layout.certain || !names.is_empty() && (named || layout.certain || mostly_code)
}

pub fn read(text: &str, reading: &mut Reading<'_>) -> Result<(), Unreadable> {
    let text = unix_line_ends(text);
    let line_start = |at: usize| text[..at].rfind('\n').map_or(0, |end| end + 1);
    // `cat` joins pages; each has its own header.
    let mut starts = vec![0];
    let mut views = text.match_indices(VIEW).map(|(at, _)| at);
    let mut last_view = views.next().unwrap_or(0);
    for view in views {
        if text[last_view..view].contains('\n') {
            starts.push(line_start(view));
        }
        last_view = view;
    }
    starts.push(text.len());
    let mut line = 1;
    for bounds in starts.windows(2) {
        let page = &text[bounds[0]..bounds[1]];
        read_page(page, line, reading)?;
        line += lines_in(page);
    }
    Ok(())
}

fn lines_in(text: &str) -> u64 {
    memchr::memchr_iter(b'\n', text.as_bytes()).count() as u64
}

fn read_page(page: &str, first_line: u64, reading: &mut Reading<'_>) -> Result<(), Unreadable> {
    let Some((layout, above, body)) = find_table(page) else {
        let message = "this genhtml page has no function table; give the site's HTML files, or copy a `functions` page";
        return Err(Unreadable::new(Some(first_line), message));
    };
    let view_line = above.find(VIEW).map(|at| first_line + lines_in(&above[..at]));
    // A spreadsheet may hold the header in cells or, pasted whole, in one.
    let header_cells = records(above, layout.delimiter, 0);
    let header =
        Header::parse(header_cells.iter().flat_map(|(_, cells)| cells).map(String::as_str), view_line, reading);

    let mut splitter = Splitter { layout, pending: None };
    let mut rows = Vec::new();
    let unread = |reading: &mut Reading<'_>, line, text: &str| {
        reading.warn(Code::UnreadRow, Some(line), || {
            format!(
                "`{}` is not a name and a whole count, and is skipped; save the table again, unwrapped",
                shorten(text, 80)
            )
        });
    };
    let mut last_line = 0;
    for (line, cells) in records(body, layout.delimiter, first_line + lines_in(&page[..page.len() - body.len()])) {
        if is_decoration(&cells) {
            continue;
        }
        match splitter.row(&cells) {
            Ok(Some((name, number))) => rows.push(Row::new(name, &number, line, reading)),
            Ok(None) => {}
            Err(Unpaired::Earlier(text, row)) => {
                unread(reading, last_line, &text);
                rows.extend(row.map(|(name, number)| Row::new(name, &number, line, reading)));
            }
            Err(Unpaired::This(text)) => unread(reading, line, &text),
        }
        last_line = line;
    }
    if let Some(text) = splitter.pending {
        unread(reading, last_line, &text);
    }
    rows::finish(header, rows, reading);
    Ok(())
}

/// The table's layout, the text above its heading, and the text below.
fn find_table(page: &str) -> Option<(Layout, &str, &str)> {
    let mut end = 0;
    let lines: Vec<(usize, &str)> = page
        .split_inclusive('\n')
        .map(|line| {
            end += line.len();
            (end - line.len(), line)
        })
        .filter(|(_, line)| line.contains(char::is_alphanumeric))
        .take(HEADING_WITHIN_LINES)
        .collect();
    let headed = (0..lines.len()).find_map(|at| {
        let (layout, taken) = Layout::of_heading(lines[at].1, lines.get(at + 1).map_or("", |next| next.1))?;
        let (start, last) = lines[at + taken - 1];
        Some((layout, &page[..lines[at].0], &page[start + last.len()..]))
    });
    // With no heading, only mangled names say what this is.
    headed.or_else(|| {
        [true, false].into_iter().find_map(|name_first| {
            let is_row = |line: &str| {
                split_free(line.trim(), name_first)
                    .is_some_and(|(name, _)| name.starts_with("_Z") && !name.contains([' ', '\t', ',', ';']))
            };
            let first = lines.iter().find(|(_, line)| is_row(line))?.0;
            let above = if page[..first].contains(VIEW) { &page[..first] } else { "" };
            let rows = || lines.iter().filter(|(start, _)| *start >= above.len());
            let mostly_rows = rows().filter(|(_, line)| is_row(line)).count() * 2 > rows().count();
            mostly_rows.then(|| (Layout::of_two(name_first), above, &page[above.len()..]))
        })
    })
}

fn records(text: &str, delimiter: Option<u8>, first_line: u64) -> Vec<Record> {
    let lines = (first_line..).zip(text.lines());
    match delimiter {
        None => lines.map(|(number, line)| (number, vec![line.into()])).collect(),
        Some(delimiter) if delimiter == b'|' || !text.contains('"') => {
            lines.map(|(number, line)| (number, line.split(char::from(delimiter)).map(Into::into).collect())).collect()
        }
        Some(delimiter) => {
            let mut builder = csv::ReaderBuilder::new();
            let reader = builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
            // Reading from a string, with any number of cells, cannot fail.
            let records = reader.into_records().flatten();
            let numbered = |record: csv::StringRecord| {
                let line = record.position().map_or(1, csv::Position::line);
                (first_line + line - 1, record.iter().map(Into::into).collect())
            };
            records.map(numbered).collect()
        }
    }
}

/// Rules, titles, the footer and a repeated heading.
fn is_decoration(cells: &[String]) -> bool {
    let Some(first) = cells.iter().map(|cell| cell.trim()).find(|cell| cell.contains(char::is_alphanumeric)) else {
        return true;
    };
    if looks_like_code(first) && !first.contains("LCOV") || first.len() > 200 {
        return false;
    }
    let whole = cells.join(" ");
    let is_icon_text =
        layout::title(&whole).split(' ').all(|word| ["by", "function", "name", "hit", "count"].contains(&word));
    is_icon_text && whole.trim().contains(' ')
        || whole.contains("Generated by:")
        || whole.contains("LCOV - code coverage report")
        || Layout::of_cells(cells, None).is_some()
}

/// Splits records into names and counts. A row may be spread over two lines.
struct Splitter {
    layout: Layout,
    pending: Option<String>,
}

/// A name or a count that found no partner.
enum Unpaired {
    /// The record before, with the row that this one holds.
    Earlier(String, Option<(String, String)>),
    This(String),
}

impl Splitter {
    fn row(&mut self, cells: &[String]) -> Result<Option<(String, String)>, Unpaired> {
        let Layout { delimiter, name, count, width, bare, .. } = self.layout;
        let fits = delimiter.is_some() && cells.iter().skip(width).all(|cell| cell.trim().is_empty());
        let by_column = || Some((plain_name(cells.get(name)?), plain_number(cells.get(count)?)?));
        let mut row = fits.then(by_column).flatten().filter(|(name, _)| !name.is_empty());
        if row.is_none() {
            // A name may hold the delimiter, and so may a count.
            let joined = cells.join(&delimiter.map(|delimiter| char::from(delimiter).to_string()).unwrap_or_default());
            let text = trim_separators(&joined);
            if !bare {
                return Err(Unpaired::This(text.into()));
            }
            let is_count = plain_number(text);
            let name_first = name < count;
            if is_count.is_some() == name_first
                && let Some(first) =
                    self.pending.take_if(|_| is_count.is_some() || split_free(text, name_first).is_none())
            {
                let (name, number) = if name_first { (&*first, text) } else { (text, &*first) };
                return plain_number(number)
                    .map(|number| Some((plain_name(name), number)))
                    .ok_or(Unpaired::This(text.into()));
            }
            row = split_free(text, name_first).filter(|_| is_count.is_none());
            if row.is_none() {
                if is_count.is_some() == name_first {
                    return Err(Unpaired::This(text.into()));
                }
                return self
                    .pending
                    .replace(text.into())
                    .map_or(Ok(None), |earlier| Err(Unpaired::Earlier(earlier, None)));
            }
        }
        match self.pending.take() {
            Some(earlier) => Err(Unpaired::Earlier(earlier, row)),
            None => Ok(row),
        }
    }
}

fn trim_separators(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || u8::try_from(c).is_ok_and(|c| DELIMITERS.contains(&c)))
}

/// Takes the count off one end of a line, whatever separates it from the name.
fn split_free(text: &str, name_first: bool) -> Option<(String, String)> {
    static COUNT_LAST: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r#"[\s|;,]"?({COUNT})"?$"#)));
    static COUNT_FIRST: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r#"^"?({COUNT})"?[\s|;,]"#)));
    let text = trim_separators(text);
    let found = if name_first { &COUNT_LAST } else { &COUNT_FIRST }.find(text)?;
    let name = trim_separators(if name_first { &text[..found.start()] } else { &text[found.end()..] });
    // A number left beside the count means that the count is not whole, or that there is a third column.
    let neighbour = if name_first {
        name.rsplit([' ', '\t', ',', ';', '|']).next()
    } else {
        name.split([' ', '\t', ',', ';', '|']).next()
    };
    if name.is_empty() || neighbour.and_then(plain_number).is_some() {
        return None;
    }
    Some((plain_name(name), plain_number(trim_separators(found.as_str()))?))
}
