//! A file's lines, with their counts and branches.
//!
//! This is most of a site's bytes, so it is written here rather than by a template, in the least markup
//! that works: the browser numbers the list, and CSS draws the counts from attributes.

use std::fmt::{self, Write};
use std::ops::Range;

use super::code::Code;
use super::html::escape;
use super::markup::Markup;
use super::url::Anchor;
use crate::index::{File, Function};
use crate::model::{Branch, Condition, Line, Ratio, TestSet};
use crate::source::lexer;
use crate::support::text::{Grouped, WriteNumber};

/// Browsers lay out only the blocks that are in view. `assets/css/source.css` has their height.
const BLOCK_LINES: usize = 100;

/// Numbers the distinct sets of tests of one page.
#[derive(Default)]
pub struct TestSets {
    pub sets: Vec<TestSet>,
    numbers: foldhash::HashMap<TestSet, u32>,
}

impl TestSets {
    pub fn anchor(&mut self, set: &TestSet) -> Anchor {
        if let Some(&number) = self.numbers.get(set) {
            return Anchor::Tests(number);
        }
        self.numbers.insert(set.clone(), self.sets.len() as u32);
        self.sets.push(set.clone());
        Anchor::Tests(self.sets.len() as u32 - 1)
    }
}

pub struct Listing {
    pub html: Markup,
    pub length: usize,
    /// SVG paths that mark the missed and the partly covered lines, a unit for each line.
    pub missed_path: String,
    pub partial_path: String,
}

pub struct Writer<'a> {
    lines: &'a [Line],
    branches: &'a [Branch],
    conditions: &'a [Condition],
    changed: &'a [u32],
    tests: Option<&'a mut TestSets>,
    shows_code: bool,
    out: Markup,
    written: usize,
    last_number: u32,
    /// Positions in the listing.
    gaps: [Vec<usize>; 2],
}

/// Takes the records for `number` off the front of a sorted list.
fn take<'r, T>(records: &mut &'r [T], number: u32, line: impl Fn(&T) -> u32) -> &'r [T] {
    if records.first().is_none_or(|first| line(first) > number) {
        return &[];
    }
    let skipped = records.iter().take_while(|record| line(record) < number).count();
    let length = records[skipped..].iter().take_while(|record| line(record) == number).count();
    let (taken, rest) = records[skipped..].split_at(length);
    *records = rest;
    taken
}

impl<'a> Writer<'a> {
    /// Lists `text` and then every line that has data but no text, which is all of them if there is no source.
    pub fn list(
        file: &'a File,
        (text, ends): (&str, &[usize]),
        changed: &'a [u32],
        tests: Option<&'a mut TestSets>,
    ) -> Result<Listing, fmt::Error> {
        let data = &file.data;
        let out = Markup::with_capacity(text.len() * 2 + data.lines.len() * 64);
        let (lines, branches, conditions) = (&data.lines[..], &data.branches[..], &data.conditions[..]);
        let mut writer = Self {
            lines,
            branches,
            conditions,
            changed,
            tests,
            shows_code: !text.is_empty(),
            out,
            written: 0,
            last_number: 0,
            gaps: Default::default(),
        };

        let tokens = lexer::tokens(file.file_name(), text);
        let mut code = Code::new(text, &tokens);
        let mut functions = &file.functions[..];
        let (mut start, mut next_marked) = (0, writer.next_marked(functions));
        for (&end, number) in ends.iter().zip(1..) {
            let line = start..end - usize::from(text.as_bytes()[start..end].ends_with(b"\r"));
            start = end + 1;
            if number < next_marked {
                writer.unmarked_line(number, line, &mut code)?;
                continue;
            }
            take(&mut functions, number, |function| function.line.unwrap_or(u32::MAX));
            writer.line(number, |out| code.write(line, out))?;
            next_marked = writer.next_marked(functions);
        }
        let starts = file.functions.iter().filter_map(|function| function.line);
        let numbers =
            writer.lines.iter().map(|line| line.number).chain(writer.branches.iter().map(|branch| branch.line));
        let mut beyond: Vec<u32> = numbers.chain(starts).filter(|&number| number > writer.last_number).collect();
        beyond.sort_unstable();
        beyond.dedup();
        for number in beyond {
            // With no text, the names of the functions say where the reader is.
            let first = file.functions.partition_point(|function| function.line.is_some_and(|line| line < number));
            let function = file.functions.get(first).filter(|function| function.line == Some(number));
            writer.line(number, |out| {
                escape(&function.map(|f| file.qualified_name(f) + file.signature_of(f)).unwrap_or_default(), out)
            })?;
        }
        writer.out.push("</ol></div>");
        let [missed_path, partial_path] = writer.gaps.each_ref().map(|gaps| path(gaps));
        Ok(Listing { html: writer.out, length: writer.written, missed_path, partial_path })
    }

    /// The next line that has a record, or starts one of `functions`.
    fn next_marked(&self, functions: &[Function]) -> u32 {
        let firsts = [
            self.lines.first().map(|line| line.number),
            self.branches.first().map(|branch| branch.line),
            self.conditions.first().map(|condition| condition.line),
            self.changed.first().copied(),
            functions.first().and_then(|function| function.line),
        ];
        firsts.into_iter().fold(u32::MAX, |least, first| least.min(first.unwrap_or(u32::MAX)))
    }

    #[inline]
    fn start_block_if_full(&mut self, number: u32) -> fmt::Result {
        if !self.written.is_multiple_of(BLOCK_LINES) {
            return Ok(());
        }
        write!(self.out, "{}<div><ol start={number}>", if self.written > 0 { "</ol></div>" } else { "" })
    }

    /// A line that no record is about and no page links to, as four in five are.
    ///
    /// Half of these are blank or a comment. They get no anchor until a script needs one, and CSS takes
    /// the lack of one for a comment's colour. That saves a sixteenth of a site.
    #[inline]
    fn unmarked_line(&mut self, number: u32, line: Range<usize>, code: &mut Code<'_>) -> fmt::Result {
        self.start_block_if_full(number)?;
        (self.last_number, self.written) = (number, self.written + 1);
        let out = &mut self.out;
        if line.is_empty() {
            // An item ends its line by itself; only an empty one needs a line end, to be copied as one.
            out.write_str("<li>\n")
        } else if code.has_code(&line) {
            out.push("<li id=L");
            out.write_number(number.into())?;
            out.push(">");
            code.write(line, out)
        } else {
            out.push("<li>");
            code.write_without_colour(line, out)
        }
    }

    fn line(&mut self, number: u32, write_text: impl FnOnce(&mut Markup) -> fmt::Result) -> fmt::Result {
        self.start_block_if_full(number)?;
        let line = take(&mut self.lines, number, |line| line.number).first();
        let branches = take(&mut self.branches, number, |branch| branch.line);
        let conditions = take(&mut self.conditions, number, |condition| condition.line);
        let out = &mut self.out;
        out.push("<li id=L");
        out.write_number(number.into())?;
        if std::mem::replace(&mut self.last_number, number) + 1 != number {
            out.push(" value=");
            out.write_number(number.into())?;
        }
        if !take(&mut self.changed, number, |line| *line).is_empty() {
            out.push(" data-new");
        }
        let outcomes = || {
            branches
                .iter()
                .map(|branch| branch.taken.ran())
                .chain(conditions.iter().map(|condition| condition.count.ran()))
        };
        match line {
            Some(line) if !line.count.ran() => {
                out.push(" class=m");
                self.gaps[0].push(self.written);
            }
            _ if outcomes().any(|is_hit| !is_hit) => {
                out.push(" class=p");
                self.gaps[1].push(self.written);
            }
            Some(_) => out.push(" class=h"),
            None => {}
        }
        match (line.filter(|line| line.count.ran()), &mut self.tests) {
            (Some(line), Some(tests)) if !line.tests.is_empty() => {
                out.push("><a href=#");
                tests.anchor(&line.tests).write(out)?;
                write_count(line.count.0, ">", out)?;
                out.push("</a>");
            }
            (Some(line), _) => {
                write_count(line.count.0, " data-n=", out)?;
                out.push(">");
            }
            (None, _) => out.push(">"),
        }
        let before = out.len();
        write_text(out)?;
        if out.len() == before {
            out.push("\n");
        }
        if !branches.is_empty() || !conditions.is_empty() {
            write_outcomes(number, branches, conditions, self.shows_code, out)?;
        }
        self.written += 1;
        Ok(())
    }
}

/// A count that is too wide for the margin is rounded down, and given whole as a tooltip.
fn write_count(count: u64, before: &str, out: &mut Markup) -> fmt::Result {
    if count < 1_000_000 {
        out.push(before);
        return Grouped(count).write(out);
    }
    let thousands = count.ilog10() / 3;
    let tenths = count / 10u64.pow(3 * thousands - 1);
    write!(
        out,
        " title={}{before}{}.{}{}",
        Grouped(count),
        tenths / 10,
        tenths % 10,
        ['M', 'G', 'T', 'P', 'E'][thousands as usize - 2]
    )
}

/// Labels and conditions can quote the source, so they only show with it.
fn write_outcomes(
    number: u32,
    branches: &[Branch],
    conditions: &[Condition],
    shows_code: bool,
    out: &mut Markup,
) -> fmt::Result {
    let taken = Ratio::count(branches.iter().map(|branch| branch.taken.ran()));
    let shown = Ratio::count(conditions.iter().map(|condition| condition.count.ran()));
    let summary = taken.measured().unwrap_or(shown);
    // Branches that were never reached have no more to tell.
    let has_detail = !conditions.is_empty() || branches.iter().any(|branch| branch.evaluated || branch.taken.ran());
    let fraction = |out: &mut Markup| {
        out.write_number(summary.hit)?;
        out.push("/");
        out.write_number(summary.total)
    };
    if !has_detail {
        out.push("<s>");
        fraction(out)?;
        return out.write_str("</s>");
    }
    // A popover also needs no script, and a browser loads thousands much faster than as many `details`.
    out.push("<button popovertarget=");
    out.write_number(number.into())?;
    out.push(">");
    fraction(out)?;
    out.push("</button><p popover id=");
    out.write_number(number.into())?;
    out.push(">");
    for (branch, position) in branches.iter().zip(1..) {
        match branch.label.as_ref().filter(|_| shows_code) {
            Some(label) => escape(label, out)?,
            None => out.write_number(position)?,
        }
        out.push(if branch.exception { " (exception): " } else { ": " });
        if branch.taken.ran() {
            Grouped(branch.taken.0).write(out)?;
            out.push("×\n");
        } else {
            out.push(if branch.evaluated { "never\n" } else { "not reached\n" });
        }
    }
    if !conditions.is_empty() {
        writeln!(out, "MC/DC {shown}")?;
    }
    let has_senses = conditions.iter().any(|condition| !condition.sense);
    for condition in conditions {
        write!(out, "condition {} ", u64::from(condition.index) + 1)?;
        if shows_code && condition.text.parse::<u32>().is_err() && !condition.text.is_empty() {
            escape(&condition.text, out)?;
            out.push(" ");
        }
        let sense = if has_senses { ["as false ", "as true "][usize::from(condition.sense)] } else { "" };
        writeln!(
            out,
            "{sense}{} to decide the result",
            if condition.count.ran() { "was shown" } else { "was never shown" }
        )?;
    }
    out.trim_line_end();
    Ok(())
}

/// A stroke for each run of positions; near ones are joined, since the strip cannot show them apart.
fn path(positions: &[usize]) -> String {
    let mut path = String::new();
    for run in positions.chunk_by(|a, b| b - a <= 3) {
        path.extend([
            "M1 ",
            itoa::Buffer::new().format(run[0]),
            "v",
            itoa::Buffer::new().format(run[run.len() - 1] - run[0] + 1),
        ]);
    }
    path
}
