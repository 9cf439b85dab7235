//! A file's lines, with their counts and branches.
//!
//! This is most of a site's bytes, so it is written here rather than by a template, in the least markup
//! that works: the browser numbers the list, and CSS draws the counts from attributes.

use std::fmt::{self, Write};

use super::code::Code;
use super::highlight;
use super::html::escape;
use super::url::Anchor;
use crate::index::File;
use crate::model::{Branch, Condition, Line, Ratio, TestSet};
use crate::text::Grouped;

/// Browsers lay out only the blocks that are in view. `assets/css/source.css` has their height.
const BLOCK_LINES: usize = 250;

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
    pub html: String,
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
    out: String,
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
        let out = String::with_capacity(text.len() * 2 + data.lines.len() * 64);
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

        let tokens = highlight::tokens(file.file_name(), text);
        let mut code = Code::new(text, &tokens);
        let mut starts = &file.functions[..];
        let mut start = 0;
        for (&end, number) in ends.iter().zip(1..) {
            let line = start..end - usize::from(text.as_bytes()[start..end].ends_with(b"\r"));
            let is_linked = !take(&mut starts, number, |function| function.line.unwrap_or(u32::MAX)).is_empty();
            writer.line(number, is_linked || code.has_code(&line), |out| code.write(line, out))?;
            start = end + 1;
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
            writer.line(number, true, |out| {
                escape(&function.map(|f| file.qualified_name(f) + &f.signature).unwrap_or_default(), out)
            })?;
        }
        writer.out.push_str("</ol></div>");
        let [missed_path, partial_path] = writer.gaps.each_ref().map(|gaps| path(gaps));
        Ok(Listing { html: writer.out, length: writer.written, missed_path, partial_path })
    }

    /// Half of all lines are blank or comments. Those get their anchors from a script, which saves a twentieth of a site.
    fn line(
        &mut self,
        number: u32,
        needs_anchor: bool,
        write_text: impl FnOnce(&mut String) -> fmt::Result,
    ) -> fmt::Result {
        let (mut digits, out) = (itoa::Buffer::new(), &mut self.out);
        if self.written.is_multiple_of(BLOCK_LINES) {
            out.extend([
                if self.written > 0 { "</ol></div>" } else { "" },
                "<div><ol start=",
                digits.format(number),
                ">",
            ]);
        }
        let line = take(&mut self.lines, number, |line| line.number).first();
        let branches = take(&mut self.branches, number, |branch| branch.line);
        let conditions = take(&mut self.conditions, number, |condition| condition.line);
        out.push_str("<li");
        if needs_anchor || line.is_some() || !branches.is_empty() || !conditions.is_empty() {
            out.push_str(" id=L");
            out.push_str(digits.format(number));
        }
        if std::mem::replace(&mut self.last_number, number) + 1 != number {
            out.extend([" value=", digits.format(number)]);
        }
        if !take(&mut self.changed, number, |line| *line).is_empty() {
            out.push_str(" data-new");
        }
        let outcomes = || {
            branches
                .iter()
                .map(|branch| branch.taken.ran())
                .chain(conditions.iter().map(|condition| condition.count.ran()))
        };
        match line {
            Some(line) if !line.count.ran() => {
                out.push_str(" class=m");
                self.gaps[0].push(self.written);
            }
            _ if outcomes().any(|is_hit| !is_hit) => {
                out.push_str(" class=p");
                self.gaps[1].push(self.written);
            }
            Some(_) => out.push_str(" class=h"),
            None => {}
        }
        match (line.filter(|line| line.count.ran()), &mut self.tests) {
            (Some(line), Some(tests)) if !line.tests.is_empty() => {
                out.push_str("><a href=#");
                tests.anchor(&line.tests).write(out)?;
                write_count(line.count.0, ">", out)?;
                out.push_str("</a>");
            }
            (Some(line), _) => {
                write_count(line.count.0, " data-n=", out)?;
                out.push('>');
            }
            (None, _) => out.push('>'),
        }
        let before = out.len();
        write_text(out)?;
        // An item ends its line by itself; only an empty one needs a line end, to be copied as one.
        if out.len() == before {
            out.push('\n');
        }
        if !branches.is_empty() || !conditions.is_empty() {
            write_outcomes(branches, conditions, self.shows_code, out)?;
        }
        self.written += 1;
        Ok(())
    }
}

/// A count that is too wide for the margin is rounded down, and given whole as a tooltip.
fn write_count(count: u64, before: &str, out: &mut String) -> fmt::Result {
    if count < 1_000_000 {
        out.push_str(before);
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
fn write_outcomes(branches: &[Branch], conditions: &[Condition], shows_code: bool, out: &mut String) -> fmt::Result {
    let taken = Ratio::count(branches.iter().map(|branch| branch.taken.ran()));
    let shown = Ratio::count(conditions.iter().map(|condition| condition.count.ran()));
    let summary = taken.measured().unwrap_or(shown);
    // Branches that were never reached have no more to tell.
    let has_detail = !conditions.is_empty() || branches.iter().any(|branch| branch.evaluated || branch.taken.ran());
    out.push_str(if has_detail { "<details><summary>" } else { "<s>" });
    out.push_str(itoa::Buffer::new().format(summary.hit));
    out.push('/');
    out.push_str(itoa::Buffer::new().format(summary.total));
    if !has_detail {
        return out.write_str("</s>");
    }
    out.push_str("</summary>");
    for (branch, position) in branches.iter().zip(1u32..) {
        match branch.label.as_ref().filter(|_| shows_code) {
            Some(label) => escape(label, out)?,
            None => out.push_str(itoa::Buffer::new().format(position)),
        }
        out.push_str(if branch.exception { " (exception): " } else { ": " });
        if branch.taken.ran() {
            Grouped(branch.taken.0).write(out)?;
            out.push_str("×\n");
        } else {
            out.push_str(if branch.evaluated { "never\n" } else { "not reached\n" });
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
            out.push(' ');
        }
        let sense = if has_senses { ["as false ", "as true "][usize::from(condition.sense)] } else { "" };
        writeln!(
            out,
            "{sense}{} to decide the result",
            if condition.count.ran() { "was shown" } else { "was never shown" }
        )?;
    }
    out.pop();
    out.push_str("</details>");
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
