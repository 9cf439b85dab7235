//! Cobertura XML. A DTD is skipped, and an entity that it defines is refused rather than expanded.
//!
//! The format gives only how many of a line's branches were taken, so the first ones stand for those.
//! It has no call counts either: a method takes the count of its first line that ran.

use std::ops::Range;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::sniff::{Vouched, report_start};
use super::{Reading, StoredDoubt, Unreadable};
use crate::model::{Branch, Code, Count, FileCoverage, Line, SourcePath, Symbol};
use crate::support::limits;
use crate::support::text::{newlines, shorten};

pub fn read(text: &str, reading: &mut Reading<'_>) -> Result<(), Unreadable> {
    let mut walk = Walk {
        reading,
        report_bytes: text.len(),
        line: 1,
        sources: Vec::new(),
        unplaced: Default::default(),
        class: None,
        method: None,
        unstated: None,
    };
    let (stray, document) = text.split_at(report_start(text, Vouched::User));
    if !stray.trim().is_empty() {
        walk.reading.stray_text(stray, || 1);
    }
    walk.line += newlines(stray.as_bytes());
    let outcome = walk.run(document);
    // A report that was cut short keeps the class that it was in.
    walk.close("class");
    outcome.map_err(|fault| Unreadable::new(Some(walk.line), fault))
}

struct Walk<'r, 'a> {
    reading: &'r mut Reading<'a>,
    report_bytes: usize,
    line: u64,
    sources: Vec<String>,
    /// The classes, with their paths, for which no `<source>` folder was found.
    unplaced: foldhash::HashSet<(String, SourcePath)>,
    class: Option<Class>,
    method: Option<Method>,
    /// The open `<line>`, if its branches come from `<condition>` elements, with the number of branches so far.
    unstated: Option<(Line, u32)>,
}

struct Class {
    path: SourcePath,
    name: String,
    data: FileCoverage,
    /// The methods' copies of the lines, for reports that have no others.
    in_methods: FileCoverage,
}

struct Method {
    name: String,
    hits: Option<Count>,
    lines: Vec<(u32, Count)>,
}

impl Walk<'_, '_> {
    fn run(&mut self, text: &str) -> Result<(), String> {
        let mut reader = Reader::from_str(text);
        let (mut depth, mut counted, mut in_source) = (0, 0, false);
        loop {
            let event = reader.read_event();
            let position = (reader.buffer_position() as usize).clamp(counted, text.len());
            self.line += newlines(&text.as_bytes()[counted..position]);
            counted = position;
            match event.map_err(malformed)? {
                Event::Start(_) if depth == limits::NESTING => {
                    return Err(format!("elements are nested past the limit of {}", limits::NESTING));
                }
                Event::Start(tag) => {
                    depth += 1;
                    in_source = tag.name().0 == "source";
                    self.open(&tag)?;
                }
                Event::Empty(tag) => {
                    self.open(&tag)?;
                    self.close(tag.name().0);
                }
                Event::End(tag) => {
                    (depth, in_source) = (depth.saturating_sub(1), false);
                    self.close(tag.name().0);
                }
                Event::Text(part) if in_source => self.extend_source(&part),
                Event::CData(part) if in_source => self.extend_source(&part),
                Event::GeneralRef(name) if in_source => {
                    self.extend_source(&quick_xml::escape::unescape(&format!("&{};", &*name)).map_err(malformed)?);
                }
                Event::Comment(comment) => {
                    StoredDoubt::from_comment(&comment).into_iter().for_each(|doubt| self.reading.inherit(doubt));
                }
                Event::Eof if depth > 0 => return Err("the XML is cut short; make it again".into()),
                Event::Eof => return Ok(()),
                _ => {}
            }
        }
    }

    fn extend_source(&mut self, part: &str) {
        if let Some(source) = self.sources.last_mut() {
            source.push_str(part);
        }
    }

    fn open(&mut self, tag: &BytesStart<'_>) -> Result<(), String> {
        match tag.name().0 {
            "coverage" => self.sources.clear(),
            "source" => self.sources.push(String::new()),
            "class" => {
                self.close("class");
                let folders: Vec<&str> =
                    self.sources.iter().map(|source| source.trim()).take(limits::SOURCE_FOLDERS).collect();
                let name = attribute(tag, "name")?.unwrap_or_default();
                let path = self.reading.path_in_any(
                    &folders,
                    &attribute(tag, "filename")?.unwrap_or_default(),
                    Some(self.line),
                );
                let unplaced = path.as_ref().filter(|path| folders.len() > 1 && !path.is_absolute());
                if let Some(path) = unplaced.filter(|path| !self.unplaced.insert((name.clone(), (*path).clone()))) {
                    self.reading.warn(Code::AmbiguousPath, Some(self.line), || {
                        format!("{path} comes twice, perhaps from two <source> folders, and is added up; name them with --source-root")
                    });
                }
                self.class =
                    path.map(|path| Class { path, name, data: Default::default(), in_methods: Default::default() });
            }
            "method" => {
                let (name, signature) = (attribute(tag, "name")?, attribute(tag, "signature")?);
                let name = self.method_name(name.unwrap_or_default(), &signature.unwrap_or_default());
                let hits = attribute(tag, "hits")?.map(|hits| self.reading.count(&hits, Some(self.line)));
                self.method = Some(Method { name, hits, lines: Vec::new() });
            }
            "line" => self.add_line(tag)?,
            "condition" => self.add_condition(tag)?,
            _ => {}
        }
        Ok(())
    }

    fn method_name(&self, name: String, signature: &str) -> String {
        // gcovr gives a mangled or a C name an empty signature, and qualifies C++ names itself.
        if name.starts_with("_Z")
            || name.ends_with(')')
            || signature == "()" && !name.contains("::") && self.class_is_file()
        {
            name
        } else if let Some(class) = self.class.as_ref().filter(|_| !name.contains("::") && !self.class_is_file()) {
            format!("{}.{name}{signature}", class.name)
        } else {
            name + signature
        }
    }

    /// Whether the "class" is only named after its file, as tools do for languages without one class to a file.
    fn class_is_file(&self) -> bool {
        self.class.as_ref().is_none_or(|class| {
            let plain = |name: &str| name.replace(|c: char| !c.is_alphanumeric(), "_");
            let (name, file) = (plain(&class.name), class.path.file_name());
            let is_jvm_or_clr = [".java", ".kt", ".scala", ".cs", ".vb", ".fs"].iter().any(|end| file.ends_with(end));
            name.is_empty() || name.ends_with(&plain(file)) || !is_jvm_or_clr && plain(file).starts_with(&name)
        })
    }

    fn add_line(&mut self, tag: &BytesStart<'_>) -> Result<(), String> {
        let at = Some(self.line);
        let number = attribute(tag, "number")?.and_then(|number| number.trim().parse().ok());
        let (Some(number), Some(hits), Some(class)) = (number, attribute(tag, "hits")?, &mut self.class) else {
            self.reading
                .warn(Code::MalformedRecord, at, || "a <line> lacks a number, hits or a file, and is left out".into());
            return Ok(());
        };
        let Some(line) = self.reading.line_number(number, at) else { return Ok(()) };
        let count = self.reading.count(hits.trim(), at);
        let data = if self.method.is_some() { &mut class.in_methods } else { &mut class.data };
        data.lines.push(Line::new(line, count));
        if let Some(method) = &mut self.method {
            method.lines.push((line, count));
        }
        let stated = attribute(tag, "condition-coverage")?.unwrap_or_default();
        if !stated.contains('(') && tag.try_get_attribute("branch").is_ok_and(|flag| flag.is_some())
            || stated.is_empty()
        {
            self.unstated = Some((Line::new(line, count), 0));
            return Ok(());
        }
        let Some((taken, total)) = branch_counts(&stated) else {
            self.reading.warn(Code::MalformedRecord, at, || {
                let (stated, limit) = (shorten(&stated, 40), limits::OUTCOMES_PER_LINE);
                format!("`{stated}` is not like `50% (1/2)` within the limit of {limit} branches; they are left out")
            });
            return Ok(());
        };
        self.add_branches(&Line::new(line, count), 0..total, taken)
    }

    /// A `<condition>` has only a percentage, so assume the fewest outcomes that give it, and at least two.
    fn add_condition(&mut self, tag: &BytesStart<'_>) -> Result<(), String> {
        let Some((line, first)) = self.unstated.take() else { return Ok(()) };
        let percent = attribute(tag, "coverage")?
            .and_then(|text| text.trim_end_matches('%').replace(',', ".").trim().parse().ok());
        let Some((taken, total)) = percent.and_then(fewest_outcomes) else {
            self.reading.warn(Code::MalformedRecord, Some(self.line), || {
                "a <condition> has no coverage like `50%`, and is left out".into()
            });
            self.unstated = Some((line, first));
            return Ok(());
        };
        self.add_branches(&line, first..first.saturating_add(total), taken)?;
        self.unstated = Some((line, first.saturating_add(total)));
        Ok(())
    }

    fn add_branches(&mut self, line: &Line, indexes: Range<u32>, taken: u32) -> Result<(), String> {
        self.reading.imply(indexes.len(), self.report_bytes).map_err(|fault| fault.message)?;
        let Some(class) = &mut self.class else { return Ok(()) };
        let data = if self.method.is_some() { &mut class.in_methods } else { &mut class.data };
        data.branches.extend(indexes.zip(0..).map(|(index, place)| {
            let taken = Count(u64::from(place < taken));
            let evaluated = line.count.ran() || taken.ran();
            Branch { line: line.number, block: Branch::UNPLACED, index, taken, evaluated, ..Branch::default() }
        }));
        Ok(())
    }

    fn close(&mut self, element: &str) {
        if element == "line" {
            self.unstated = None;
        }
        if let ("method" | "class", Some(class)) = (element, &mut self.class)
            && let Some(mut method) = self.method.take().filter(|method| !method.name.is_empty())
        {
            method.lines.sort();
            let first_hit = method.lines.iter().map(|(_, count)| *count).find(|count| count.ran());
            let calls = method.hits.or(first_hit).unwrap_or_default();
            let (start, end) = (method.lines.first().map(|line| line.0), method.lines.last().map(|line| line.0));
            // A single line may only mark where the method starts.
            let end = end.filter(|_| method.hits.is_none() || method.lines.len() > 1);
            if method.hits.is_some() || start.is_some() {
                class.data.symbols.push(Symbol::new(&method.name, start, end, calls));
            } else {
                self.reading.leave_uncounted(
                    "of methods that have no lines in Cobertura, and so do not say whether they ran",
                    1,
                );
            }
        }
        if element == "class"
            && let Some(Class { path, mut data, in_methods, .. }) = self.class.take()
        {
            if data.lines.is_empty() {
                (data.lines, data.branches) = (in_methods.lines, in_methods.branches);
            }
            let test = self.reading.test(None);
            self.reading.measurement(path, &mut data, test);
        }
    }
}

fn attribute(tag: &BytesStart<'_>, name: &str) -> Result<Option<String>, String> {
    let found = tag.try_get_attribute(name).map_err(malformed)?;
    let value = found.map(|found| found.normalized_value(XmlVersion::Implicit1_0).map(Into::into));
    value.transpose().map_err(malformed)
}

/// Reads `50% (1/2)`.
fn branch_counts(stated: &str) -> Option<(u32, u32)> {
    let (taken, total) = stated.split_once('(')?.1.split_once(')')?.0.split_once('/')?;
    let (taken, total): (u32, u32) = (taken.trim().parse().ok()?, total.trim().parse().ok()?);
    (taken <= total && u64::from(total) <= limits::OUTCOMES_PER_LINE).then_some((taken, total))
}

/// The smallest `(taken, total)` that gives `percent`, within a point, since tools round or truncate it.
fn fewest_outcomes(percent: f64) -> Option<(u32, u32)> {
    let fits = |&(taken, total): &(u32, u32)| {
        (100.0 * f64::from(taken) / f64::from(total) - percent).abs() < 1.0
            && (taken == total) == (percent == 100.0)
            && (taken == 0) == (percent == 0.0)
    };
    (2..=100)
        .map(|total| ((percent * f64::from(total) / 100.0).round() as u32, total))
        .filter(|(taken, total)| taken <= total)
        .find(fits)
}

fn malformed(fault: impl ToString) -> String {
    format!(
        "the XML is not well formed, or uses an entity of its own ({}); make it again",
        shorten(&fault.to_string(), 120)
    )
}
