//! Checks whether records can have come from a source's text.

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use bumpalo::Bump;
use xxhash_rust::xxh3::Xxh3;

use crate::model::{Checksum, FileCoverage, SourceHash, Symbol};
use crate::support::text::lines_with_any_end;
use crate::symbol::NameParser;

/// Enough functions to notice that code has moved.
const SAMPLES: usize = 12;
/// clang starts a function at its brace, which a long list of parameters puts well below its name.
const NAME_ABOVE_LINES: u32 = 12;

/// Hashes a source regardless of its line ends, since a checkout on Windows changes those.
pub fn hash(source: &[u8]) -> SourceHash {
    let mut hasher = Xxh3::new();
    for line in lines_with_any_end(source) {
        hasher.update(line);
        hasher.update(b"\n");
    }
    SourceHash(hasher.digest())
}

/// The first line whose text is not what lcov measured. It hashes a line's bytes, with or without a `\r`.
pub fn first_changed_line(source: &[u8], checksums: &[Checksum]) -> Option<u32> {
    let lines: Vec<&[u8]> = lines_with_any_end(source).collect();
    let fits = |checksum: &&Checksum| {
        let is_it = |text: &[u8]| BASE64_STANDARD_NO_PAD.encode(md5::compute(text).0).as_bytes() == checksum.md5;
        let line = lines.get((checksum.line as usize).wrapping_sub(1));
        line.is_some_and(|&line| is_it(line) || is_it(&[line, b"\r"].concat()))
    };
    checksums.iter().find(|checksum| !fits(checksum)).map(|checksum| checksum.line)
}

/// A source whose lines end with `\n`.
pub struct SourceLines<'t> {
    text: &'t str,
    /// Where each line starts, and then where the text ends.
    starts: Vec<usize>,
}

impl<'t> SourceLines<'t> {
    pub fn new(text: &'t str) -> Self {
        let mut starts = vec![0];
        starts.extend(memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1));
        starts.extend((!text.is_empty() && !text.ends_with('\n')).then_some(text.len()));
        Self { text, starts }
    }

    /// How the text contradicts the records of any tool. Tools differ in where they put a function, so this only
    /// notices a text that is too short, or in which over a third of the functions have moved.
    pub fn misfit(&self, data: &FileCoverage) -> Option<String> {
        self.contradiction(data).filter(|_| !self.is_renumbered())
    }

    /// Whether a `#line` renumbers this file's records. One that names another file moves them there instead.
    fn is_renumbered(&self) -> bool {
        self.text.lines().any(|line| line.starts_with("#line ") && !line.contains('"'))
    }

    fn contradiction(&self, data: &FileCoverage) -> Option<String> {
        let (last, length) = (data.lines.last()?.number, self.length());
        // clang can end a region on the line after the last.
        if last > length.saturating_add(1) {
            return Some(format!("the report has line {last}, but the file ends at line {length}"));
        }
        // A page puts a function on line 1 if it starts on any of the first three.
        let mut placed: Vec<_> = data.symbols.iter().filter(|symbol| symbol.start() > Some(1)).collect();
        placed.sort_by_key(|symbol| symbol.start());
        placed.dedup_by_key(|symbol| symbol.start());
        let sample = placed.iter().step_by(placed.len().div_ceil(SAMPLES).max(1));
        let moved: Vec<_> = sample.clone().filter(|symbol| self.has_moved(symbol, NAME_ABOVE_LINES, 2)).collect();
        let example = moved.first().filter(|_| moved.len() * 3 > sample.count())?;
        let (name, line) = (short_name(example), example.start()?);
        Some(format!("the report puts `{name}` on line {line}, where the file has something else"))
    }

    /// Whether a C or C++ text fits what a compiler recorded itself. Those places are exact, so one that is off is enough.
    pub fn fits_exactly(&self, data: &FileCoverage) -> bool {
        if self.is_renumbered() {
            return true;
        }
        // Only clang has regions. It counts the comments in a function too.
        let is_from_gcc = data.regions.is_empty();
        let lines_above = if is_from_gcc { 0 } else { NAME_ABOVE_LINES };
        let has_lost_its_end = |symbol: &Symbol| {
            symbol.start().zip(symbol.end()).is_some_and(|(start, end)| {
                let (first, last) = (self.lines(start, start), self.lines(end, end));
                start < end && !last.contains(['}', ']']) && !may_be_macro(first) && !may_be_macro(last)
            })
        };
        let holds_code = |line: u32| !is_blank_or_comment(self.lines(line, line));
        data.lines.iter().all(|line| line.number <= self.length() + 1 && (!is_from_gcc || holds_code(line.number)))
            && !data.symbols.iter().any(|symbol| self.has_moved(symbol, lines_above, 0) || has_lost_its_end(symbol))
    }

    fn length(&self) -> u32 {
        self.starts.len() as u32 - 1
    }

    /// The text of the lines from `first` to `last`, cut off at the end of the file.
    fn lines(&self, first: u32, last: u32) -> &'t str {
        let start = |line: u32| self.starts[line.min(self.length()) as usize];
        &self.text[start(first.saturating_sub(1))..start(last)]
    }

    /// Whether the function's name is in the text, but not within so many lines of its recorded start.
    fn has_moved(&self, symbol: &Symbol, above: u32, below: u32) -> bool {
        let Some(start) = symbol.start() else { return false };
        let own = self.lines(start, start);
        if is_blank_or_comment(own) {
            return true;
        }
        // A mangled name contains the function's plain name, so most symbols need no demangling.
        let is_in_symbol = |before: &str| words(before).next_back().is_some_and(|word| symbol.name().contains(word));
        if own.split_once('(').is_some_and(|(before, _)| is_in_symbol(before)) || may_be_macro(own) {
            return false;
        }
        if own.split_once('(').is_some_and(|(before, _)| self.text.contains(&format!("#define {}(", before.trim()))) {
            return false;
        }
        // Each parameter may have a line of its own.
        let is_parameter = |line: &u32| self.lines(*line, *line).trim_end().ends_with(',');
        let above = above
            + (1..start.saturating_sub(above)).rev().take_while(|line| above > 0 && is_parameter(&(line + 1))).count()
                as u32;
        // Macros and the compiler make functions whose names the text does not have.
        let name = short_name(symbol);
        words(&name).eq([name.as_str()])
            && !self.lines(start.saturating_sub(above), start.saturating_add(below)).contains(&name)
            && self.text.contains(&format!("{name}("))
    }
}

pub(super) fn short_name(symbol: &Symbol) -> String {
    NameParser::new(&Bump::new()).parse(symbol.name()).name.trim_start_matches('~').into()
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

fn is_blank_or_comment(line: &str) -> bool {
    line.trim().is_empty() || line.trim_start().starts_with("//")
}

/// Whether the line uses a macro, defines one, or inherits constructors. Each makes functions that it does not name.
fn may_be_macro(line: &str) -> bool {
    let is_capitals =
        |word: &str| word.len() > 2 && word.contains(char::is_uppercase) && !word.contains(char::is_lowercase);
    let line = line.trim();
    line.starts_with('#')
        || line.ends_with('\\')
        || words(line).next().is_some_and(|word| is_capitals(word) || word == "using")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Count, Line};

    fn measured(functions: &[(&str, u32, u32)], lines: &[u32]) -> FileCoverage {
        let symbols = functions.iter().map(|&(name, start, end)| Symbol::new(name, Some(start), Some(end), Count(1)));
        let lines = lines.iter().map(|&number| Line::new(number, Count(1)));
        FileCoverage { symbols: symbols.collect(), lines: lines.collect(), ..FileCoverage::default() }
    }

    #[test]
    fn one_line_more_or_less_is_noticed_in_a_compilers_records() {
        let data = measured(&[("_Z4halfi", 1, 3), ("_ZN5Suite8TestBodyEv", 4, 6)], &[1, 2, 4, 5]);
        let text = "int half(int x) {\n  return x / 2;\n}\nTEST(Suite, Case) {\n  half(1);\n}\n";
        assert!(SourceLines::new(text).fits_exactly(&data));
        for edited in
            [format!("int n;\n{text}"), text.replace("  return", "  x++;\n  return"), text.replace("  half(1);", "")]
        {
            assert!(!SourceLines::new(&edited).fits_exactly(&data), "{edited}");
        }
    }

    #[test]
    fn a_small_macro_a_line_directive_and_many_parameters_are_no_sign_of_an_edit() {
        let by_macro = "#define getter(n) int get_##n() {}\ngetter(x)\nint a = get_x();\n";
        assert!(SourceLines::new(by_macro).fits_exactly(&measured(&[("get_x", 2, 2)], &[2])));
        assert!(SourceLines::new("#line 100\nint f() {}\n").fits_exactly(&measured(&[("f", 100, 100)], &[100])));
        let long = format!("int f(\n{}  int z)\n{{}}\n", "  int a,\n".repeat(20));
        assert!(SourceLines::new(&long).misfit(&measured(&[("f", 23, 23)], &[23])).is_none());
    }

    #[test]
    fn the_line_after_the_last_is_no_sign_of_an_edit() {
        let text = SourceLines::new("int a;\nint b;\n");
        assert_eq!([3, 4].map(|last| text.misfit(&measured(&[], &[last])).is_some()), [false, true]);
    }

    #[test]
    fn line_ends_do_not_change_a_hash() {
        assert!(hash(b"a\r\nb\r\n") == hash(b"a\nb\n") && hash(b"a\nb\n") != hash(b"ab\n"));
    }
}
