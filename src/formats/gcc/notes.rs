//! A first pass over the notes: which functions there are, and which of them touch a source that counts.

use std::ops::RangeInclusive;

use foldhash::HashMap;

use super::words::{FUNCTION, Header, Words, damaged};
use crate::formats::{Reading, Unreadable};
use crate::model::SourcePath;
use crate::support::text::decode;

pub const BLOCKS: u32 = 0x0141_0000;
pub const ARCS: u32 = 0x0143_0000;
pub const LINES: u32 = 0x0145_0000;
pub const CONDITIONS: u32 = 0x0147_0000;

/// Set on an arc that has no counter, because its count follows from the others.
pub const DERIVED: u32 = 1;

pub struct Notes<'b> {
    pub functions: Vec<Function<'b>>,
    pub sources: Sources<'b>,
    pub bytes: usize,
}

pub struct Function<'b> {
    pub ident: u32,
    pub checksums: [u32; 2],
    pub name: &'b [u8],
    pub source: usize,
    pub lines: RangeInclusive<u32>,
    /// The column of its closing brace.
    pub end_column: u32,
    /// How many counters its arcs have, and how many decisions it has.
    pub counted_arcs: usize,
    pub decisions: usize,
    /// The records that follow its function record.
    pub body: Words<'b>,
    /// gcc moves a coroutine's statements into a separate function, which gets the line range of the written one here.
    pub is_coroutine_body: bool,
    /// Made by the compiler, like an implicit destructor. gcov leaves these out.
    is_artificial: bool,
    is_wanted: bool,
}

/// The source files of one object. Several spellings may be one file.
#[derive(Default)]
pub struct Sources<'b> {
    by_spelling: HashMap<&'b [u8], usize>,
    by_path: HashMap<Option<SourcePath>, usize>,
    /// `None` for a file that does not count.
    paths: Vec<Option<SourcePath>>,
    /// The last lookup, cached because nearly every record names the same file as the one before.
    last: Option<(&'b [u8], usize)>,
}

impl<'b> Sources<'b> {
    pub fn len(&self) -> usize {
        self.paths.len()
    }

    pub fn path(&self, source: usize) -> Option<&SourcePath> {
        self.paths[source].as_ref()
    }

    pub fn find(&self, spelling: &[u8]) -> Option<usize> {
        self.by_spelling.get(spelling).copied()
    }

    #[inline]
    fn add(&mut self, spelling: &'b [u8], folder: &str, reading: &mut Reading<'_>) -> usize {
        if let Some((_, source)) = self.last.filter(|(last, _)| *last == spelling) {
            return source;
        }
        let source = *self.by_spelling.entry(spelling).or_insert_with(|| {
            let path = reading.path(folder, &decode(spelling), None);
            *self.by_path.entry(path.clone()).or_insert_with(|| {
                self.paths.push(path.filter(|path| reading.wants(path)));
                self.paths.len() - 1
            })
        });
        self.last = Some((spelling, source));
        source
    }
}

impl<'b> Notes<'b> {
    pub fn scan(bytes: &'b [u8], reading: &mut Reading<'_>) -> Result<Self, Unreadable> {
        let header = Header::of_notes(bytes)?;
        let mut notes = Self { functions: Vec::new(), sources: Sources::default(), bytes: bytes.len() };
        notes
            .scan_records(header.records, &decode(header.folder), reading)
            .ok_or_else(|| damaged("a record is incomplete"))?;
        notes.place_coroutine_bodies();
        Ok(notes)
    }

    fn place_coroutine_bodies(&mut self) {
        if !self.functions.iter().any(|function| function.is_coroutine_body) {
            return;
        }
        let written = self.functions.iter().filter(|function| !function.is_artificial && !function.is_coroutine_body);
        let mut ends: HashMap<_, (u32, u32)> = HashMap::default();
        for function in written {
            let end = ends.entry((function.source, *function.lines.start())).or_default();
            *end = (*function.lines.end(), function.end_column).max(*end);
        }
        for body in self.functions.iter_mut().filter(|function| function.is_coroutine_body) {
            if let Some(&(line, column)) = ends.get(&(body.source, *body.lines.start())) {
                (body.lines, body.end_column) = (*body.lines.start()..=line, column);
            }
        }
    }

    fn scan_records(&mut self, mut records: Words<'b>, folder: &str, reading: &mut Reading<'_>) -> Option<()> {
        let mut has_lines = true;
        while !records.is_empty() {
            let before = records;
            let record = records.record()?;
            let mut body = record.body;
            if record.tag == FUNCTION {
                if let Some(previous) = self.functions.last_mut() {
                    previous.body = previous.body.until(before);
                }
                let function = self.function(body, records, folder, reading)?;
                self.functions.push(function);
                has_lines = false;
                continue;
            }
            let function = self.functions.last_mut()?;
            match record.tag {
                ARCS => {
                    body.word()?;
                    while !body.is_empty() {
                        let (_, flags) = (body.word()?, body.word()?);
                        function.counted_arcs += usize::from(flags & DERIVED == 0);
                    }
                }
                LINES if !function.is_artificial => {
                    body.word()?;
                    while let Some(spelling) = next_file(&mut body)? {
                        let source = self.sources.add(spelling, folder, reading);
                        function.is_wanted |= self.sources.path(source).is_some();
                    }
                    has_lines = true;
                }
                LINES => has_lines = true,
                CONDITIONS => function.decisions += body.len() / 8,
                // No tag is 0: this is a block that a crash zeroed.
                0 => return None,
                _ => {}
            }
        }
        // Notes have no end mark. Lines follow a function's graph, so a last function without them shows truncation.
        (has_lines || self.functions.last().is_some_and(|last| last.is_artificial)).then_some(())
    }

    fn function(
        &mut self,
        mut record: Words<'b>,
        body: Words<'b>,
        folder: &str,
        reading: &mut Reading<'_>,
    ) -> Option<Function<'b>> {
        let (ident, checksums) = (record.word()?, [record.word()?, record.word()?]);
        let (name, is_artificial, spelling) = (record.string()?, record.word()? != 0, record.string()?);
        // gcc marks a coroutine's body as artificial, so it is left out where gcov's own figures are wanted.
        let is_coroutine_body = is_artificial && name.ends_with(b".actor") && reading.wants_names();
        let is_artificial = is_artificial && !is_coroutine_body;
        let (start, _column, end) = (record.word()?, record.word()?, record.word()?);
        let end_column = record.word().unwrap_or(0);
        let source = if is_artificial { 0 } else { self.sources.add(spelling, folder, reading) };
        let is_wanted = !is_artificial && self.sources.path(source).is_some();
        let (lines, counted_arcs, decisions) = (start..=end, 0, 0);
        Some(Function {
            ident,
            checksums,
            name,
            source,
            lines,
            end_column,
            counted_arcs,
            decisions,
            body,
            is_coroutine_body,
            is_artificial,
            is_wanted,
        })
    }

    /// The functions that count, each with whether another starts on its line, as a template's instantiations do.
    pub fn counted_functions(&self) -> impl Iterator<Item = (&Function<'b>, bool)> {
        let counted = self.functions.iter().filter(|function| function.is_wanted);
        let place = |function: &Function<'_>| (function.source, *function.lines.start(), function.is_coroutine_body);
        let mut shared: HashMap<(usize, u32, bool), bool> = HashMap::default();
        for function in counted.clone() {
            shared.entry(place(function)).and_modify(|is_shared| *is_shared = true).or_default();
        }
        counted.map(move |function| (function, shared[&place(function)]))
    }
}

/// Passes over line numbers to the next file's name; `Some(None)` at the end of the list.
#[inline]
fn next_file<'b>(lines: &mut Words<'b>) -> Option<Option<&'b [u8]>> {
    while lines.word()? != 0 {}
    lines.string().map(|name| Some(name).filter(|name| !name.is_empty()))
}
