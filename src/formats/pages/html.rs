//! genhtml's HTML: function tables, source listings and indexes.

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, Tokenizer};

use super::categories::is_gone;
use super::header::Header;
use super::layout::Layout;
use super::listing::Listing;
use super::rows::{self, Row};
use crate::formats::Reading;
use crate::model::Code;
use crate::support::text::{newlines, shorten};

/// Returns whether `html` is one of genhtml's pages.
pub fn read(html: &str, reading: &mut Reading<'_>) -> bool {
    // `cat` may have joined several pages. Source text is escaped, so `</html>` always ends a page.
    let (mut line, mut found) = (1, false);
    for page in html.split_inclusive("</html>") {
        found |= read_page(page, line, reading);
        line += newlines(page.as_bytes());
    }
    found
}

fn read_page(html: &str, line: u64, reading: &mut Reading<'_>) -> bool {
    let mut page = Collector { html, line, ..Collector::default() };
    let mut emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, span: Span<usize>| -> Option<()> {
        page.event(event, span.start);
        None
    });
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(html, emitter).for_each(drop);
    page.finish(reading)
}

#[derive(Default)]
struct Cell {
    text: String,
    /// The text with `/` for each separator that is outside a link.
    path: String,
    link: String,
}

#[derive(Default)]
struct Tag {
    name: String,
    attribute: String,
    class: String,
    title: String,
    href: String,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Inside {
    #[default]
    Elsewhere,
    Cell,
    ListingHeading,
    Listing,
}

#[derive(Default)]
struct Collector<'h> {
    html: &'h str,
    line: u64,
    lines_counted_to: usize,
    tag: Tag,
    place: Inside,
    in_link: bool,
    rows: Vec<(u64, Vec<Cell>)>,
    listing: Option<Listing>,
    has_footer: bool,
}

impl Collector<'_> {
    fn event(&mut self, event: CallbackEvent<'_>, offset: usize) {
        let text = String::from_utf8_lossy;
        match event {
            CallbackEvent::OpenStartTag { name } => self.tag = Tag { name: text(name).into(), ..Tag::default() },
            CallbackEvent::AttributeName { name } => self.tag.attribute = text(name).into(),
            CallbackEvent::AttributeValue { value } => match &*self.tag.attribute {
                "class" => self.tag.class = text(value).into(),
                "title" => self.tag.title = text(value).into(),
                "href" => self.tag.href = text(value).into(),
                _ => {}
            },
            CallbackEvent::CloseStartTag { .. } => self.open(offset),
            CallbackEvent::EndTag { name } => match name {
                b"a" => self.in_link = false,
                b"td" | b"th" | b"pre" => self.place = Inside::Elsewhere,
                b"html" => self.has_footer = true,
                _ => {}
            },
            CallbackEvent::String { value } => self.text(&text(value)),
            _ => {}
        }
    }

    fn open(&mut self, offset: usize) {
        if let Some(passed) = self.html.as_bytes().get(self.lines_counted_to..offset) {
            self.line += newlines(passed);
            self.lines_counted_to = offset;
        }
        match (&*self.tag.name, &*self.tag.class) {
            ("tr", _) => self.rows.push((self.line, Vec::new())),
            ("td" | "th", class) => {
                self.has_footer |= class == "versionInfo";
                self.place = Inside::Cell;
                if let Some((_, cells)) = self.rows.last_mut() {
                    cells.push(Cell::default());
                }
            }
            ("pre", "sourceHeading") => self.place = Inside::ListingHeading,
            ("pre", "source") => self.place = Inside::Listing,
            ("span" | "a", class) if self.place == Inside::Listing => {
                self.listing.get_or_insert_default().element(class, &self.tag.title, self.line);
            }
            ("a", _) => {
                self.in_link = true;
                let href = std::mem::take(&mut self.tag.href);
                if let Some(cell) = self.cell() {
                    cell.link = href;
                }
            }
            ("br", _) if self.place == Inside::Cell => self.text(" "),
            _ => {}
        }
    }

    fn cell(&mut self) -> Option<&mut Cell> {
        self.rows.last_mut().filter(|_| self.place == Inside::Cell)?.1.last_mut()
    }

    fn text(&mut self, text: &str) {
        let in_link = self.in_link;
        match self.place {
            Inside::ListingHeading => self.listing.get_or_insert_default().heading(text),
            Inside::Listing => self.listing.get_or_insert_default().text(text),
            Inside::Cell | Inside::Elsewhere => {
                if let Some(cell) = self.cell() {
                    cell.text.push_str(text);
                    match text.strip_prefix(" - ").filter(|_| !in_link) {
                        Some(name) => cell.path.extend(["/", name]),
                        None => cell.path.push_str(text),
                    }
                }
            }
        }
    }

    fn finish(self, reading: &mut Reading<'_>) -> bool {
        fn texts(cells: &[Cell]) -> Vec<&str> {
            cells.iter().map(|cell| cell.text.trim()).collect()
        }
        let layout_of = |cells: &[Cell]| Layout::of_cells(&texts(cells), None).filter(|layout| layout.certain);
        let table = self.rows.iter().enumerate().find_map(|(at, (_, cells))| Some((at, layout_of(cells)?)));
        let above = &self.rows[..table.map_or(self.rows.len(), |(at, _)| at)];
        let view = above.iter().find(|(_, cells)| texts(cells).first() == Some(&"Current view:"));
        let is_header = |cells: &[&str]| cells.iter().any(|cell| cell.ends_with(':'));
        let cells = above.iter().map(|(_, cells)| texts(cells)).filter(|cells| is_header(cells)).flatten();
        let mut header = Header::parse(cells, view.map(|(line, _)| *line), reading);
        // The markup tells a separator from a dash in a name, which the text cannot.
        header.path = view.and_then(|(_, cells)| cells.get(1)).map(|cell| {
            let path = cell.path.trim().rsplit_once(" (source").map_or(cell.path.trim(), |(path, _)| path);
            path.split_once('/').map_or("", |(_, below_top)| below_top).into()
        });
        if view.is_some() && !self.has_footer {
            reading.warn(Code::UnterminatedSection, Some(self.line), || {
                "the page is cut short; what it holds is kept".into()
            });
        }

        if let Some(listing) = self.listing.filter(|_| view.is_some()) {
            listing.finish(header, reading);
        } else if let Some((at, layout)) = table {
            let rows =
                self.rows[at + 1..].iter().filter_map(|(line, cells)| row(cells, layout, *line, reading)).collect();
            rows::finish(header, rows, reading);
        } else if view.is_some() {
            reading.findings.date = header.facts.date;
            let is_top = header.path.is_some_and(|path| path.is_empty());
            reading.findings.index_lines = Some(header.facts.stated.lines.total).filter(|_| is_top);
        } else {
            return false;
        }
        true
    }
}

fn row(cells: &[Cell], layout: Layout, line: u64, reading: &mut Reading<'_>) -> Option<Row> {
    let name =
        cells.get(layout.name).filter(|name| !name.text.trim().is_empty() && !name.text.contains("Generated by:"))?;
    if layout.category.and_then(|at| cells.get(at)).is_some_and(|category| is_gone(category.text.trim())) {
        return None;
    }
    let Some(number) = cells.get(layout.count).and_then(|count| layout.calls(&count.text)) else {
        reading
            .warn(Code::UnreadRow, Some(line), || format!("`{}` has no count and is skipped", shorten(&name.text, 80)));
        return None;
    };
    // genhtml links to two lines above a function, and to line 1 for any function on the first three.
    let anchor = name.link.rsplit_once('#').and_then(|(_, anchor)| anchor.trim_start_matches('L').parse::<u32>().ok());
    let start = anchor.map(|anchor| if anchor > 1 { anchor.saturating_add(2) } else { 1 });
    Some(Row { start, ..Row::new(name.text.trim().into(), &number, line, reading) })
}
