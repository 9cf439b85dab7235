//! Parses the records of one piece of a tracefile.

use foldhash::HashMap;

use super::ANNOTATION;
use super::digits;
use super::pieces::Piece;
use crate::formats::{Reading, StoredDoubt};
use crate::model::{Branch, Checksum, Code, Condition, Count, FileCoverage, Label, Line, SourcePath, Symbol, TestId};
use crate::support::text::{decode, shorten};

pub fn parse(piece: &Piece, reading: &mut Reading<'_>) {
    // Enough for most sections, so that the lists seldom move.
    let room = (piece.bytes.len() / 16).min(8192);
    let mut parser = Parser {
        reading,
        line: piece.first_line,
        test_name: None,
        test: None,
        section: Section::Closed,
        data: FileCoverage {
            lines: Vec::with_capacity(room),
            branches: Vec::with_capacity(room),
            symbols: Vec::with_capacity(room / 8),
            ..FileCoverage::default()
        },
        places: HashMap::default(),
        counted_symbols: 0,
    };
    parser.records(&piece.context, false);
    parser.line = piece.first_line;
    parser.records(&piece.bytes, piece.last);
    if piece.last {
        parser.line -= 1;
        parser.close_unterminated();
    }
    parser.close();
}

enum Section {
    Closed,
    Open(SourcePath),
    /// A section whose records are ignored, since its path is unusable or it is damaged. The warning is already given.
    Skipped,
}

struct Parser<'r, 'a> {
    reading: &'r mut Reading<'a>,
    line: u64,
    test_name: Option<String>,
    /// Looked up on first use, so that a name without data makes no test.
    test: Option<Option<TestId>>,
    section: Section,
    data: FileCoverage,
    /// The start and end line of each `FNL:` index.
    places: HashMap<u32, (u32, Option<u32>)>,
    /// How many of the symbols have had their `FNDA:`, if those come in order.
    counted_symbols: usize,
}

impl Parser<'_, '_> {
    fn records(&mut self, mut bytes: &[u8], ends_file: bool) {
        while !bytes.is_empty() {
            let is_open = matches!(self.section, Section::Open(_));
            if is_open && let Some(rest) = self.plain_function(bytes) {
                bytes = rest;
            } else if is_open && let Some(rest) = self.plain_records(bytes) {
                bytes = rest;
                continue;
            } else {
                let end = memchr::memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len());
                let (record, rest) = bytes.split_at(end);
                // Skip a last function record with no line end: a truncated name would count as another function.
                let name_is_cut = ends_file && rest.is_empty() && record.starts_with(b"FN") && record.contains(&b',');
                if record.contains(&0) {
                    self.skip_damage(record, rest);
                } else if !name_is_cut {
                    self.record(&decode(record));
                }
                bytes = rest.strip_prefix(b"\r\n").or(rest.get(1..)).unwrap_or_default();
            }
            self.line += 1;
        }
    }

    /// A fast path for the next `DA:` and `BRDA:` records that have only plain digits, as nine in ten do. It saves a
    /// quarter of the time to build the benchmark's shards.
    #[inline(never)]
    fn plain_records<'b>(&mut self, mut bytes: &'b [u8]) -> Option<&'b [u8]> {
        let (FileCoverage { lines, branches, .. }, mut taken) = (&mut self.data, 0);
        while let Some(rest) =
            if bytes.starts_with(b"D") { plain_line(bytes, lines) } else { plain_branch(bytes, branches) }
        {
            (bytes, taken) = (rest, taken + 1);
        }
        self.line += taken;
        (taken > 0).then_some(bytes)
    }

    /// A fast path for one `FN:` or `FNDA:` with a mangled name, which needs no splitting or trimming. It saves 7% of
    /// the time to build the benchmark's shards.
    fn plain_function<'b>(&mut self, bytes: &'b [u8]) -> Option<&'b [u8]> {
        let declaration = bytes.strip_prefix(b"FN:");
        let (number, rest) = digits::count(declaration.or_else(|| bytes.strip_prefix(b"FNDA:"))?, b',')?;
        // Counts mostly come in the order of their declarations.
        if let Some(declared) = self.data.symbols.get_mut(self.counted_symbols).filter(|_| declaration.is_none())
            && let Some([b'\n', rest @ ..]) = rest.strip_prefix(declared.name().as_bytes())
        {
            declared.calls += Count(number);
            self.counted_symbols += 1;
            return Some(rest);
        }
        let end = memchr::memchr3(b'\n', b':', b'\r', rest)?;
        let is_plain = |name: &&str| name.starts_with("_Z") && name.bytes().all(|byte| byte.is_ascii_graphic());
        let name = str::from_utf8(&rest[..end]).ok().filter(is_plain).filter(|_| rest[end] == b'\n')?;
        match declaration {
            Some(_) => self.add_symbol(name, number.try_into().ok(), None, Count(0))?,
            None => self.add_calls(name, Count(number))?,
        }
        Some(&rest[end + 1..])
    }

    fn record(&mut self, record: &str) {
        let mut record = record.trim();
        // `cat` glues the next file to a last line that has no line end.
        while let Some(rest) = record.strip_prefix("end_of_record") {
            self.close();
            record = rest.trim_start_matches('\u{feff}').trim_start();
        }
        if let Some(doubt) = record.strip_prefix('#').and_then(StoredDoubt::from_comment) {
            return self.reading.inherit(doubt);
        }
        if let Some(annotation) = record.strip_prefix(ANNOTATION) {
            return self.annotate(annotation);
        }
        if record.is_empty() || record.starts_with('#') || record == "\u{1a}" {
            return;
        }
        let (tag, fields) = record.split_once(':').unwrap_or((record, ""));
        // A truncated record may run into the next file's `SF:` or `TN:`, which must still start a new section.
        if let Some((tag, name)) = record
            .get(1..)
            .filter(|_| tag != "TN" && (fields.contains(':') || tag.ends_with("SF") || tag.ends_with("TN")))
            .and_then(glued_opening)
        {
            self.close_unterminated();
            return self.open(tag, name);
        }
        let understood = match tag {
            "TN" | "SF" | "KF" => return self.open(tag, fields),
            "FNF" | "FNH" | "BRF" | "BRH" | "MCF" | "MCH" | "LF" | "LH" => return,
            "DA" => self.in_section(fields, Self::line_count),
            "FN" => self.in_section(fields, Self::function),
            "FNDA" => self.in_section(fields, Self::calls),
            "FNL" => self.in_section(fields, Self::place),
            "FNA" => self.in_section(fields, Self::alias),
            "BRDA" => self.in_section(fields, Self::branch),
            "BA" => self.in_section(fields, Self::bazel_branch),
            "MCDC" => self.in_section(fields, Self::condition),
            "VER" => self.in_section(fields, Self::version),
            // Text between sections loses no data. If it was a damaged `SF:`, the next records get their own warning.
            _ if matches!(self.section, Section::Closed) => return self.reading.stray_text(record, || self.line),
            _ => {
                return self.warn(
                    Code::UnknownRecord,
                    record,
                    "is no LCOV record and is skipped; make the report again",
                );
            }
        };
        if understood.is_none() {
            self.warn(
                Code::MalformedRecord,
                record,
                "lacks a field or has a bad one, and is skipped; make the report again",
            );
        }
    }

    /// Skips a run of zeros, which may have overwritten the start of another section. The open section only continues
    /// if the run is short and the line numbers keep rising.
    fn skip_damage(&mut self, record: &[u8], rest: &[u8]) {
        const SECTOR_BYTES: usize = 512;
        self.reading.warn(Code::DamagedReport, Some(self.line), || {
            "a block of zeros starts here, as after a crash, and records are lost; make the report again".into()
        });
        let nearby = &rest[..rest.len().min(SECTOR_BYTES)];
        let next_line = memchr::memmem::find(nearby, b"\nDA:").and_then(|at| digits::number(&rest[at + 4..], b','));
        let goes_on = next_line.is_some_and(|(next, _)| self.data.lines.last().is_none_or(|last| last.number < next));
        if record.len() >= SECTOR_BYTES || !goes_on {
            self.close();
            self.section = Section::Skipped;
        }
        let after_zeros = decode(record.rsplit(|&byte| byte == 0).next().unwrap_or_default());
        if let Some((tag @ ("SF" | "TN"), name)) = after_zeros.trim().split_once(':') {
            self.open(tag, name);
        }
    }

    fn warn(&mut self, code: Code, record: &str, fault: &str) {
        let message = || format!("`{}` {fault}", shorten(record, 60));
        match &self.section {
            Section::Open(path) => self.reading.warn_about(path, code, Some(self.line), message),
            Section::Closed | Section::Skipped => self.reading.warn(code, Some(self.line), message),
        }
    }

    fn open(&mut self, tag: &str, name: &str) {
        if tag == "TN" {
            let name = name.trim().trim_end_matches(",diff");
            StoredDoubt::from_test_name(name).into_iter().for_each(|doubt| self.reading.inherit(doubt));
            // Some tools write `TN:` right after `SF:`. Once the section has data, a `TN:` starts the next one.
            if !self.data.is_empty() {
                self.close_unterminated();
            }
            (self.test_name, self.test) = ((!name.is_empty()).then(|| name.to_owned()), None);
        } else {
            self.close_unterminated();
            self.section = self.reading.path("", name, Some(self.line)).map_or(Section::Skipped, Section::Open);
        }
    }

    fn close_unterminated(&mut self) {
        if let Section::Open(path) = &self.section {
            self.reading.warn(Code::UnterminatedSection, Some(self.line), || {
                format!("the section for {path} has no end_of_record; it is kept, but the report may be cut short")
            });
            self.close();
        }
    }

    fn close(&mut self) {
        self.places = HashMap::default();
        self.counted_symbols = 0;
        self.data.join_namesakes();
        if let Section::Open(path) = std::mem::replace(&mut self.section, Section::Closed) {
            let measures = self.data.page.is_none() && !self.data.is_empty();
            let look_up = || self.reading.test(self.test_name.as_deref());
            let test = if measures { *self.test.get_or_insert_with(look_up) } else { None };
            self.reading.measurement(path, &mut self.data, test);
        }
        self.data.clear();
    }

    fn in_section(&mut self, fields: &str, parse: impl Fn(&mut Self, &str) -> Option<()>) -> Option<()> {
        match self.section {
            Section::Open(_) => return parse(self, fields),
            Section::Skipped => {}
            Section::Closed => self.reading.warn(Code::OutsideSection, Some(self.line), || {
                "this record has no SF: line before it to name its file, and is skipped".into()
            }),
        }
        Some(())
    }

    fn count(&mut self, text: &str) -> Option<Count> {
        Some(text.trim()).filter(|text| !text.is_empty()).map(|text| self.reading.count(text, Some(self.line)))
    }

    fn line_count(&mut self, fields: &str) -> Option<()> {
        let mut fields = fields.split(',');
        let (number, count) = (fields.next()?.trim().parse().ok()?, self.count(fields.next()?)?);
        let number = self.reading.line_number(number, Some(self.line));
        self.data.lines.extend(number.map(|number| Line::new(number, count)));
        let md5 = fields.next().and_then(|text| text.trim().trim_end_matches('=').as_bytes().try_into().ok());
        self.data.checksums.extend(number.zip(md5).map(|(line, md5)| Checksum { line, md5 }));
        Some(())
    }

    fn function(&mut self, fields: &str) -> Option<()> {
        let (start, rest) = fields.split_once(',')?;
        let with_end = rest.split_once(',').and_then(|(end, name)| Some((Some(small(end)?), name)));
        let (end, name) = with_end.unwrap_or((None, rest));
        // Keep the function even if its start line is out of range.
        let start = start.trim().parse::<i128>().ok()?.try_into().ok();
        self.add_symbol(name, start, end, Count(0))
    }

    fn calls(&mut self, fields: &str) -> Option<()> {
        let (calls, name) = fields.split_once(',')?;
        let calls = self.count(calls)?;
        self.add_calls(name, calls)
    }

    fn add_calls(&mut self, name: &str, calls: Count) -> Option<()> {
        let declared = self.data.symbols.len();
        let is_at = |at: &usize| self.data.symbols.get(*at).is_some_and(|symbol| symbol.name() == name);
        if let Some(at) = [self.counted_symbols, declared.wrapping_sub(1)].into_iter().find(is_at) {
            self.data.symbols[at].calls += calls;
            self.counted_symbols = at + 1;
        } else {
            self.add_symbol(name, None, None, calls)?;
            self.counted_symbols += 1;
        }
        Some(())
    }

    fn place(&mut self, fields: &str) -> Option<()> {
        let mut fields = fields.split(',').map(small);
        self.places.insert(fields.next()??, (fields.next()??, fields.next().flatten()));
        Some(())
    }

    fn alias(&mut self, fields: &str) -> Option<()> {
        let (index, rest) = fields.split_once(',')?;
        let (calls, name) = rest.split_once(',')?;
        let (place, calls) = (self.places.get(&small(index)?).copied(), self.count(calls)?);
        self.add_symbol(name, place.map(|place| place.0), place.and_then(|place| place.1), calls)
    }

    fn add_symbol(&mut self, name: &str, start: Option<u32>, end: Option<u32>, calls: Count) -> Option<()> {
        (!name.is_empty()).then(|| self.data.symbols.push(Symbol::new(name, start, end, calls)))
    }

    fn branch(&mut self, fields: &str) -> Option<()> {
        let (line, rest) = fields.split_once(',')?;
        let (block, rest) = rest.split_once(',')?;
        let (name, taken) = rest.rsplit_once(',')?;
        let number = block.trim().trim_start_matches(['e', 'f', 'U']);
        let marks = block.trim().strip_suffix(number)?;
        let (line, block) = (small(line)?, if number == "None" { 0 } else { small(number)? });
        let evaluated = taken.trim() != "-";
        let taken = if evaluated { self.count(taken)? } else { Count(0) };
        let before = self.data.branches.last().filter(|before| (before.line, before.block) == (line, block));
        let place = before.map_or(0, |before| before.index.saturating_add(1));
        let (index, label) =
            small(name).map_or_else(|| (place, Some(Box::new(Label::Text(name.into())))), |index| (index, None));
        if self.is_reachable(marks) {
            self.data.branches.push(Branch {
                naming: Default::default(),
                line,
                block,
                index,
                label,
                taken,
                evaluated,
                exception: marks.contains('e'),
                falls_through: marks.contains('f'),
            });
        }
        Some(())
    }

    /// `BA:line,state`, where 0 is not reached, 1 is not taken and 2 is taken.
    fn bazel_branch(&mut self, fields: &str) -> Option<()> {
        let (line, state) = fields.split_once(',')?;
        let (line, state) = (small(line)?, small(state).filter(|state| *state <= 2)?);
        let before = self.data.branches.last().filter(|before| before.line == line);
        let index = before.map_or(0, |before| before.index.saturating_add(1));
        let taken = Count(u64::from(state == 2));
        self.data.branches.push(Branch { line, index, taken, evaluated: state > 0, ..Branch::default() });
        Some(())
    }

    fn condition(&mut self, fields: &str) -> Option<()> {
        let mut fields = fields.splitn(6, ',');
        let (line, size) = (small(fields.next()?)?, fields.next()?);
        let group = small(size.trim_start_matches('U'))?;
        let sense = ["f", "t"].iter().position(|sense| Some(*sense) == fields.clone().next())? == 1;
        let (count, index) = (self.count(fields.nth(1)?)?, small(fields.next()?)?);
        if self.is_reachable(size) {
            let text = fields.next().unwrap_or_default().into();
            self.data.conditions.push(Condition { text, ..Condition::new(line, group, index, sense, count) });
        }
        Some(())
    }

    fn is_reachable(&mut self, marks: &str) -> bool {
        let unreachable = marks.contains('U');
        self.reading.leave_uncounted("marked unreachable", usize::from(unreachable));
        !unreachable
    }

    fn version(&mut self, version: &str) -> Option<()> {
        let Section::Open(path) = &self.section else { return None };
        self.reading.version(path, version);
        Some(())
    }

    fn annotate(&mut self, annotation: &str) {
        let (key, value) = annotation.split_once('=').unwrap_or((annotation, ""));
        match (key, self.data.symbols.last_mut(), self.data.branches.last_mut()) {
            ("end", Some(symbol), _) => symbol.place(symbol.start(), small(value)),
            ("exception", _, Some(branch)) => branch.exception = true,
            ("page", ..) => self.data.page = serde_json::from_str(value).ok(),
            _ => {}
        }
    }
}

#[inline(always)]
fn plain_line<'b>(bytes: &'b [u8], lines: &mut Vec<Line>) -> Option<&'b [u8]> {
    let (number, rest) = digits::number(bytes.strip_prefix(b"DA:")?, b',').filter(|(number, _)| *number > 0)?;
    let (count, rest) = digits::count(rest, b'\n')?;
    lines.push(Line::new(number, Count(count)));
    Some(rest)
}

#[inline(always)]
fn plain_branch<'b>(bytes: &'b [u8], branches: &mut Vec<Branch>) -> Option<&'b [u8]> {
    let (line, rest) = digits::number(bytes.strip_prefix(b"BRDA:")?, b',')?;
    let (block, rest) = digits::number(rest, b',')?;
    let (index, rest) = digits::number(rest, b',')?;
    let ((taken, rest), evaluated) = match rest {
        [b'-', b'\n', rest @ ..] => ((0, rest), false),
        _ => (digits::count(rest, b'\n')?, true),
    };
    branches.push(Branch { line, block, index, taken: Count(taken), evaluated, ..Branch::default() });
    Some(rest)
}

/// A `TN:` or `SF:` record at the end of `text`. Code has these letters too, as in `OSF::Ok`, but not before a path or a bare word.
fn glued_opening(text: &str) -> Option<(&'static str, &str)> {
    let (tag, rest) =
        [("SF", "SF:"), ("TN", "TN:")].into_iter().find_map(|(tag, start)| Some((tag, text.split_once(start)?.1)))?;
    let is_word = rest.chars().all(|c| c.is_alphanumeric() || c == '_');
    let is_path = rest.contains(['.', '/', '\\']) && !rest.starts_with(':') && !rest.contains([',', '(', '"']);
    (if tag == "TN" { is_word } else { is_path }).then_some((tag, rest))
}

fn small(field: &str) -> Option<u32> {
    field.trim().parse().ok()
}
