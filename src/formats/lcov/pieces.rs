//! Cuts a tracefile into pieces that can be parsed apart.

use std::io::Read;

use memchr::{memchr_iter, memchr2, memmem, memrchr2};

use crate::formats::Unreadable;
use crate::support::limits;

/// Small enough to stay in a core's cache between reading and parsing.
const PIECE_BYTES: usize = 512 * 1024;
/// A section longer than this is cut between two records.
const SECTION_BYTES: usize = 8 * 1024 * 1024;
const END: &[u8] = b"end_of_record";

/// Whole records, with the test and section that earlier pieces left open.
pub struct Piece {
    pub bytes: Vec<u8>,
    pub first_line: u64,
    /// The last `TN:` record before this piece and, if it starts inside a section, that section's `SF:`.
    pub context: Vec<u8>,
    pub last: bool,
}

pub struct Pieces<R> {
    input: R,
    pending: Vec<u8>,
    line: u64,
    test: Vec<u8>,
    open_section: Vec<u8>,
    done: bool,
    fault: Option<Unreadable>,
}

impl<R: Read> Pieces<R> {
    pub fn new(input: R) -> Self {
        let (pending, test, open_section) = Default::default();
        Self { input, pending, line: 1, test, open_section, done: false, fault: None }
    }

    /// Whether the input was read to its end.
    pub fn outcome(self) -> Result<(), Unreadable> {
        self.fault.map_or(Ok(()), Err)
    }

    /// Reads until there is a place to cut, and returns it.
    fn fill(&mut self) -> usize {
        loop {
            let before = self.pending.len();
            self.pending.reserve(PIECE_BYTES);
            let read = self.input.by_ref().take(PIECE_BYTES as u64).read_to_end(&mut self.pending);
            let record_start = memrchr2(b'\n', b'\r', &self.pending[..before]).map_or(0, |end| end + 1);
            let record_end =
                memchr2(b'\n', b'\r', &self.pending[before..]).map_or(self.pending.len(), |end| before + end);
            let whole_lines = memrchr2(b'\n', b'\r', &self.pending).map_or(0, |end| end + 1);
            match read {
                _ if record_end - record_start > limits::RECORD_BYTES => {
                    let limit = limits::in_mib(limits::RECORD_BYTES as u64);
                    return self.stop(record_start, format!("a record is longer than the limit of {limit}"));
                }
                Err(error) => return self.stop(whole_lines, error.to_string()),
                Ok(read) if read < PIECE_BYTES => {
                    self.done = true;
                    return self.pending.len();
                }
                Ok(_) => {}
            }
            if let Some(end) = last_record(&self.pending[before..whole_lines.max(before)], END, false) {
                return before + end + END.len();
            }
            if let Some(cut) =
                (self.pending.len() > SECTION_BYTES).then(|| self.cut_inside_section(whole_lines)).flatten()
            {
                return cut;
            }
        }
    }

    /// A place to cut that keeps aliases and annotations with their record, unless the piece grows too large.
    fn cut_inside_section(&self, whole_lines: usize) -> Option<usize> {
        let leaders = [&b"DA:"[..], b"BRDA:", b"FN:", b"FNDA:", b"FNL:"];
        let cut = leaders.iter().filter_map(|tag| last_record(&self.pending[..whole_lines], tag, false)).max();
        cut.or((whole_lines > 4 * SECTION_BYTES).then_some(whole_lines))
    }

    fn stop(&mut self, usable: usize, cause: String) -> usize {
        let line = self.line + count_lines(&self.pending[..usable]);
        self.fault = Some(Unreadable::new(Some(line), format!("{cause}; only the records before this line are used")));
        self.done = true;
        usable
    }

    fn remember_context(&mut self, bytes: &[u8]) {
        let record = |start: usize| {
            let rest = &bytes[start..];
            [&rest[..memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())], b"\n"].concat()
        };
        if let Some(start) = last_record(bytes, b"TN:", true) {
            self.test = record(start);
        }
        let closed = last_record(bytes, END, true);
        let tail = closed.unwrap_or(0);
        match [b"SF:", b"KF:"].iter().filter_map(|tag| last_record(&bytes[tail..], *tag, true)).max() {
            Some(start) => self.open_section = record(tail + start),
            None if closed.is_some() => self.open_section.clear(),
            None => {}
        }
    }
}

impl<R: Read> Iterator for Pieces<R> {
    type Item = Piece;

    fn next(&mut self) -> Option<Piece> {
        if self.done {
            return None;
        }
        let cut = self.fill();
        let rest = self.pending.split_off(cut);
        let bytes = std::mem::replace(&mut self.pending, rest);
        let (first_line, context) = (self.line, [&self.test[..], &self.open_section].concat());
        if !self.done {
            self.line += count_lines(&bytes);
            self.remember_context(&bytes);
        }
        Some(Piece { bytes, first_line, context, last: self.done })
    }
}

/// Where the last record that starts with `tag` is. `at_line_start` says whether `bytes` starts a line.
fn last_record(bytes: &[u8], tag: &[u8], at_line_start: bool) -> Option<usize> {
    let starts_record = |at: &usize| match &bytes[..*at] {
        [] => at_line_start,
        // `cat` leaves a byte order mark, or a file without a last line end, in front of a record.
        before => matches!(before, [.., b'\n' | b'\r'] | [.., 0xef, 0xbb, 0xbf]) || before.ends_with(END),
    };
    // Search forwards, which is vectorised, except for `end_of_record`, which is always near the end.
    if tag == END {
        memmem::rfind_iter(bytes, tag).find(starts_record)
    } else {
        memmem::find_iter(bytes, tag).filter(starts_record).last()
    }
}

fn count_lines(bytes: &[u8]) -> u64 {
    match memchr_iter(b'\n', bytes).count() {
        0 => memchr_iter(b'\r', bytes).count() as u64,
        count => count as u64,
    }
}
