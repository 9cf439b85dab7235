//! What gcov writes as text: a source with its counts, or the intermediate format of gcov 4.9 to 8.

use super::{Reading, Unreadable};
use crate::model::{Branch, Code, Condition, Count, FileCoverage, Line, SourcePath, Symbol};
use crate::support::limits;
use crate::support::text::{shorten, unix_line_ends};

const RULE: &str = "------------------";

/// Whether text that starts with `head` is in either form.
pub fn is_gcov_text(head: &str) -> bool {
    let lines = || head.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
    let names_source =
        |line| annotated(line).is_some_and(|(_, number, text)| number == 0 && text.starts_with("Source:"));
    let opens = |line: &str| line.starts_with("file:") || line.starts_with("version:");
    lines().take_while(|line| line.starts_with("-:")).any(names_source)
        || lines().next().is_some_and(opens)
            && lines().any(|line| line.starts_with("function:") || line.starts_with("lcount:"))
}

pub fn read(text: &str, reading: &mut Reading<'_>) -> Result<(), Unreadable> {
    let text = unix_line_ends(text);
    let mut parser = Parser { reading, report_bytes: text.len(), at: 0, file: Listing::default() };
    for line in text.lines() {
        parser.at += 1;
        if parser.record(line.trim()).is_none() {
            parser.reading.warn(Code::MalformedRecord, Some(parser.at), || {
                format!("`{}` is not as gcov writes it, and is skipped; run gcov again", shorten(line.trim(), 60))
            });
        }
        parser.reading.imply(std::mem::take(&mut parser.file.implied), parser.report_bytes)?;
    }
    if !text.ends_with('\n') {
        parser.reading.warn(Code::UnterminatedSection, Some(parser.at), || {
            "the last line has no end, so the file may be cut short; run gcov again".into()
        });
    }
    parser.close();
    Ok(())
}

struct Parser<'r, 'a> {
    reading: &'r mut Reading<'a>,
    report_bytes: usize,
    at: u64,
    file: Listing,
}

/// What has been read of one source file.
#[derive(Default)]
struct Listing {
    path: Option<SourcePath>,
    data: FileCoverage,
    has_text: bool,
    /// After a template, gcov repeats its lines for each instantiation, between rules.
    in_instantiation: bool,
    after_rule: bool,
    /// The last line listed, and its count.
    line: (u32, Count),
    branches_on_line: u32,
    /// The indexes in `data.conditions` at which that line's conditions start, and at which its last decision's do.
    first_condition: usize,
    last_decision: usize,
    /// The functions that wait for a start line: gcov prints a function's summary before its first line.
    announced: Vec<(String, Count)>,
    implied: usize,
}

/// `   12*:   40:text`
fn annotated(line: &str) -> Option<(&str, u32, &str)> {
    let (count, rest) = line.split_once(':')?;
    let (number, text) = rest.split_once(':')?;
    Some((count.trim_end_matches('*'), number.trim().parse().ok()?, text)).filter(|_| !count.contains(' '))
}

impl Parser<'_, '_> {
    fn record(&mut self, line: &str) -> Option<()> {
        let after_rule = std::mem::replace(&mut self.file.after_rule, line == RULE);
        self.file.in_instantiation &= !after_rule;
        if let Some((count, number, text)) = annotated(line).filter(|_| !line.starts_with(char::is_alphabetic)) {
            return self.source_line(count, number, text);
        }
        if after_rule && line.ends_with(':') {
            self.file.in_instantiation = true;
            return Some(());
        }
        let (word, rest) = line.split_at(line.find([' ', ':']).unwrap_or(line.len()));
        match (word, rest.strip_prefix(':')) {
            ("function", None) => self.announce(rest.trim_start()),
            ("branch", None) => self.branch_note(rest),
            ("condition", None) => self.condition_note(rest.trim_start()),
            ("file", Some(path)) => {
                self.open(path);
                Some(())
            }
            ("function" | "lcount" | "branch", Some(fields)) => self.intermediate(word, fields),
            ("" | RULE | "call" | "unconditional" | "version" | "path" | "paths" | "BB", _) => Some(()),
            _ => line.contains("-block ").then_some(()),
        }
    }

    fn open(&mut self, path: &str) {
        self.close();
        self.file.path = self.reading.path("", path, Some(self.at));
    }

    fn close(&mut self) {
        let Listing { path: Some(path), mut data, has_text, .. } = std::mem::take(&mut self.file) else { return };
        if !has_text && data.is_empty() {
            self.reading.warn(Code::EmptyReport, Some(self.at), || {
                format!("gcov listed no line of {path}; run it where it can open that file")
            });
        }
        self.reading.measurement(path, &mut data, None);
    }

    fn source_line(&mut self, count: &str, number: u32, text: &str) -> Option<()> {
        if number == 0 {
            if let Some(path) = text.strip_prefix("Source:") {
                self.open(path);
            }
            return Some(());
        }
        let count = match count {
            "-" => None,
            "#####" | "=====" => Some(Count(0)),
            _ => Some(self.count(count)),
        };
        self.start_line(number, count.unwrap_or_default());
        let file = &mut self.file;
        file.has_text = true;
        file.data.lines.extend(count.filter(|_| !file.in_instantiation).map(|count| Line::new(number, count)));
        let announced = file.announced.drain(..);
        file.data.symbols.extend(announced.map(|(name, calls)| Symbol::new(&name, Some(number), None, calls)));
        Some(())
    }

    fn start_line(&mut self, number: u32, count: Count) {
        let file = &mut self.file;
        (file.line, file.branches_on_line) = ((number, count), 0);
        (file.first_condition, file.last_decision) = (file.data.conditions.len(), file.data.conditions.len());
    }

    /// `--human-readable` writes `1.2k`.
    fn count(&mut self, text: &str) -> Count {
        let scaled = "kMGTPE".chars().zip(1..).find_map(|(unit, power)| Some((text.strip_suffix(unit)?, 3 * power)));
        let Some((digits, exponent)) = scaled else { return self.reading.count(text, Some(self.at)) };
        self.reading.warn(Code::RoundedCount, Some(self.at), || {
            format!("the count {} is rounded; run gcov without --human-readable", shorten(text, 30))
        });
        self.reading.count(&format!("{digits}e{exponent}"), Some(self.at))
    }

    /// `NAME called 3 returned 100% blocks executed 80%`
    fn announce(&mut self, text: &str) -> Option<()> {
        let (name, rest) = text.rsplit_once(" called ")?;
        let calls = self.count(rest.split(' ').next()?);
        self.file.announced.push((name.into(), calls));
        Some(())
    }

    /// `0 taken 3 (throw)`, `1 taken 50%` or `2 never executed`. gcov rounds no share down to 0%.
    fn branch_note(&mut self, text: &str) -> Option<()> {
        let taken = match text.split_whitespace().skip(1).take(2).collect::<Vec<_>>()[..] {
            ["never", "executed"] => Count(0),
            ["taken", share] if share.ends_with('%') => {
                Count(u64::from(share.trim_end_matches('%').parse::<f64>().ok()? > 0.0))
            }
            ["taken", count] => self.count(count),
            _ => return None,
        };
        self.add_branch(taken, text)
    }

    fn add_branch(&mut self, taken: Count, marks: &str) -> Option<()> {
        let file = &mut self.file;
        let (line, count) = Some(file.line).filter(|(line, _)| *line > 0)?;
        file.data.branches.push(Branch {
            line,
            index: file.branches_on_line,
            taken,
            evaluated: count.ran(),
            exception: marks.contains("(throw)"),
            falls_through: marks.contains("(fallthrough)"),
            ..Branch::default()
        });
        file.branches_on_line = file.branches_on_line.saturating_add(1);
        Some(())
    }

    /// `outcomes covered 3/4`, and then `1 not covered (true false)` for each condition with a miss.
    fn condition_note(&mut self, text: &str) -> Option<()> {
        let Listing { data, line: (line, _), first_condition, last_decision, implied, .. } = &mut self.file;
        if let Some(ratio) = text.strip_prefix("outcomes covered ") {
            let outcomes: u32 = ratio.split_once('/')?.1.parse().ok()?;
            let before = (data.conditions.len() - *first_condition) as u32 / 2;
            let group = before.saturating_add(outcomes / 2);
            (*line > 0 && 2 * u64::from(group) <= limits::OUTCOMES_PER_LINE).then_some(())?;
            (*last_decision, *implied) = (data.conditions.len(), 2 * group as usize);
            let both = |index| [true, false].map(|sense| Condition::new(*line, group, index, sense, Count(1)));
            data.conditions.extend((before..group).flat_map(both));
            data.conditions[*first_condition..].iter_mut().for_each(|condition| condition.group = group);
            return Some(());
        }
        let (index, missed) = text.split_once(" not covered ")?;
        let pair = data.conditions[*last_decision..].chunks_mut(2).nth(index.parse::<u16>().ok()?.into())?;
        let is_missed = |condition: &&mut Condition| missed.contains(if condition.sense { "true" } else { "false" });
        pair.iter_mut().filter(is_missed).for_each(|condition| condition.count = Count(0));
        Some(())
    }

    /// `function:START[,END],CALLS,NAME`, `lcount:LINE,COUNT[,…]` or `branch:LINE,taken`.
    fn intermediate(&mut self, tag: &str, fields: &str) -> Option<()> {
        let (line, rest) = fields.split_once(',')?;
        let line = self.reading.line_number(line.parse().ok()?, Some(self.at))?;
        let (second, tail) = rest.split_once(',').unwrap_or((rest, ""));
        match tag {
            "branch" => return self.add_branch(Count(u64::from(second == "taken")), ""),
            "lcount" => {
                let count = self.count(second);
                self.start_line(line, count);
                self.file.data.lines.push(Line::new(line, count));
            }
            _ => {
                let with_end = tail.split_once(',').filter(|(calls, _)| calls.parse::<i64>().is_ok());
                let (end, calls, name) =
                    with_end.map_or((None, second, tail), |(calls, name)| (second.parse().ok(), calls, name));
                let calls = self.count(calls);
                self.file.data.symbols.push(Symbol::new(
                    Some(name).filter(|name| !name.is_empty())?,
                    Some(line),
                    end,
                    calls,
                ));
            }
        }
        Some(())
    }
}
