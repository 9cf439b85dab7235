//! The annotated source of a genhtml page: `number  [branches] : count : text`.

use super::categories::{is_category, is_gone, is_past_count};
use super::header::Header;
use crate::formats::Reading;
use crate::model::{Branch, Code, Condition, Count, FileCoverage, Line};
use crate::support::limits;

#[derive(Default)]
pub struct Listing {
    /// Columns before the line count: branches, MC/DC.
    extra_columns: usize,
    rows: Vec<ListedRow>,
    next_text: NextText,
    /// Whether the element that has just opened shows something that only the baseline measured.
    next_is_gone: bool,
}

/// A source line or, if it has no number, a row that continues the marks of the line above.
#[derive(Default)]
struct ListedRow {
    report_line: u64,
    number: String,
    text: String,
    marks: Vec<Mark>,
    is_gone: bool,
}

/// A branch or a condition: its sign, and the tooltip that holds its count.
struct Mark {
    sign: String,
    title: String,
}

#[derive(Default)]
enum NextText {
    #[default]
    Plain,
    Number,
    Mark(String),
}

impl Listing {
    pub fn heading(&mut self, text: &str) {
        self.extra_columns += ["Branch data", "MC/DC data"].iter().filter(|title| text.contains(**title)).count();
    }

    /// A `span` or a link opens.
    pub fn element(&mut self, class: &str, title: &str, report_line: u64) {
        let (category, title) = title.split_once(": ").filter(|(start, _)| is_category(start)).unwrap_or(("", title));
        self.next_is_gone = is_gone(category) || class.split(' ').filter_map(|c| c.strip_prefix("tla")).any(is_gone);
        // Also `lineNumWithDelete`, which has a title.
        if class.starts_with("lineNum") {
            self.rows.push(ListedRow { report_line, ..ListedRow::default() });
            self.next_text = NextText::Number;
        } else if !title.is_empty() {
            self.next_text = NextText::Mark(title.into());
        }
    }

    pub fn text(&mut self, text: &str) {
        let Some(row) = self.rows.last_mut() else { return };
        let is_gone = std::mem::take(&mut self.next_is_gone);
        match std::mem::take(&mut self.next_text) {
            NextText::Number => row.number = text.trim().into(),
            NextText::Mark(title) if text.trim().len() == 1 => {
                row.marks.extend((!is_gone).then(|| Mark { sign: text.trim().into(), title }));
            }
            _ => {
                row.is_gone |= is_gone && text.contains(" : ");
                row.text.push_str(text);
            }
        }
    }

    pub fn finish(self, header: Header, reading: &mut Reading<'_>) {
        let Some(path) = reading.path("", &header.path.unwrap_or_default(), header.line) else { return };
        let mut data = FileCoverage::default();
        let (mut source, mut line, mut in_order) = (String::new(), 0u32, true);
        for row in &self.rows {
            if !row.number.is_empty() {
                let mut columns = row.text.splitn(self.extra_columns + 2, ':').skip(self.extra_columns);
                let (Ok(number @ 1..), Some(count), Some(text)) =
                    (row.number.parse::<u32>(), columns.next(), columns.next())
                else {
                    reading.warn(Code::UnreadRow, Some(row.report_line), || {
                        "this source line is not as genhtml writes it, and is skipped".into()
                    });
                    continue;
                };
                in_order &= number - 1 == line;
                line = number;
                source.extend([text.strip_prefix(' ').unwrap_or(text).lines().next().unwrap_or_default(), "\n"]);
                // Differential reports put a category before the count; wide counts are written `>123*10^5`.
                let count = count.split_whitespace().last().filter(|_| !row.is_gone);
                if let Some(count) = count.filter(|count| count.contains(|c: char| c.is_ascii_digit())) {
                    let count = if is_past_count(count) { "0" } else { count };
                    let count =
                        reading.count(&count.trim_start_matches('>').replace("*10^", "e"), Some(row.report_line));
                    data.lines.push(Line::new(line, count));
                }
            }
            row.marks.iter().for_each(|mark| add_mark(mark, line, &mut data));
        }
        for on_line in data.conditions.chunk_by_mut(|a, b| a.line == b.line) {
            let group = on_line.len().div_ceil(2) as u32;
            on_line.iter_mut().for_each(|condition| condition.group = group);
        }
        let (stated, listed) = (header.facts.stated.lines, data.totals().lines);
        if stated != listed {
            let message =
                format!("the header states {stated} lines, but the listing has {listed}; the listing is counted");
            reading.header_differs(&path, stated, listed, header.line, message);
        }
        data.page = Some(Box::new(header.facts));
        let is_whole = in_order && source.len() as u64 <= limits::SOURCE_BYTES;
        reading.page(path, data, is_whole.then_some(source));
    }
}

fn add_mark(mark: &Mark, line: u32, data: &mut FileCoverage) {
    match &*mark.sign {
        "+" | "-" | "#" => {
            let stated =
                mark.title.rsplit_once("was taken ").and_then(|(_, rest)| rest.split(' ').next()?.parse().ok());
            let taken = Count(if mark.sign == "+" { stated.unwrap_or(1) } else { 0 });
            let index = data.branches.last().filter(|before| before.line == line).map_or(0, |before| before.index + 1);
            let (evaluated, exception) = (mark.sign != "#", mark.title.starts_with("exception"));
            let falls_through = mark.title.starts_with("fallthrough");
            data.branches.push(Branch { line, index, taken, evaluated, exception, falls_through, ..Branch::default() });
        }
        // A capital means that MC/DC was shown for that value. Each condition has two marks, the true one first.
        "T" | "t" | "F" | "f" => {
            let sense = mark.sign.eq_ignore_ascii_case("t");
            let before = data.conditions.last().filter(|before| before.line == line);
            let index = before.map_or(0, |before| before.index + u32::from(sense || !before.sense));
            let count = Count(u64::from(mark.sign == "T" || mark.sign == "F"));
            data.conditions.push(Condition::new(line, 0, index, sense, count));
        }
        _ => {}
    }
}
