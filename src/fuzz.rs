//! In-memory ways into the parsers. Only `cargo fuzz` builds this.

use crate::change::Diff;
use crate::formats::gcc::{self, Counters};
use crate::formats::{self, Origin, Page, Reading, Sink};
use crate::index::{File, Project};
use crate::model::{Branch, Count, FileCoverage, Line, SourcePath, Symbol, TestId, Tests};
use crate::site;
use crate::source::left_out::Pruner;
use crate::source::structure::{Statements, Structure};
use crate::source::{Source, markers, noise};
use crate::support::text;

/// Takes each file as far as the index.
struct Indexer;

impl Sink for Indexer {
    fn wants(&self, path: &SourcePath) -> bool {
        !path.is_system_header()
    }

    fn measurement(&self, _: &Origin<'_>, path: SourcePath, data: &mut FileCoverage, _: Option<TestId>) {
        data.normalise();
        let file = File::new(path.clone(), path.to_string(), std::mem::take(data), Source::Missing);
        let _ = Project::new(vec![file], Tests::default(), &[]);
    }

    fn page(&self, origin: &Origin<'_>, mut page: Page) {
        self.measurement(origin, page.path, &mut page.data, None);
    }
}

/// Runs the named parser on `bytes`.
pub fn parse(parser: &str, bytes: &[u8]) {
    let (text, mut reading) = (text::decode(bytes), Reading::new(&Indexer, Origin::default()));
    let mut data = FileCoverage::default();
    match (parser, SourcePath::new(if bytes.len() % 2 == 0 { "a.cpp" } else { "a.rs" })) {
        ("symbol", Some(path)) => {
            data.symbols.extend(text.lines().map(|name| Symbol::new(name, None, None, Count(1))));
            reading.measurement(path, &mut data, None);
        }
        // Notes, and then their counters.
        ("gcc", _) => {
            let (notes, counters) = bytes.split_at(memchr::memmem::rfind(bytes, b"adcg").unwrap_or(bytes.len()));
            gcc::read(notes, Counters::parse(counters).ok().as_slice(), &|_| None, &mut reading);
        }
        // A program, `PROFILE:`, and then its raw or indexed profile.
        ("clang", _) => {
            let start = memchr::memmem::rfind(bytes, b"PROFILE:").unwrap_or(bytes.len());
            crate::load::raw::read_in_memory(&bytes[..start], bytes.get(start + 8..).unwrap_or_default(), &Indexer);
        }
        ("diff", _) => {
            let files = Diff::parse(text.as_bytes()).map(|diff| diff.files).unwrap_or_default();
            files.iter().for_each(|file| (0..9).for_each(|line| _ = file.follow(line)));
        }
        ("source", Some(path)) => {
            data.lines.extend((1..9).map(|number| Line::new(number, Count(1))));
            data.symbols.push(Symbol::new("f", Some(3), None, Count(1)));
            data.branches.extend((1..9).map(|line| Branch { line, ..Branch::default() }));
            let mut pruner = Pruner { data: &mut data, left_out: &mut Vec::new() };
            markers::apply(path.file_name(), &text, &[3..=6], &mut pruner);
            let structure = Structure::of(path.file_name(), &text);
            let code = structure.as_ref().map(Statements::of);
            noise::remove(&mut pruner, code.as_ref(), noise::Rules::ALL, &|_| true);
            structure.iter().for_each(|structure| drop((structure.decisions(), structure.optional_blocks())));
            site::fuzz(&File::new(path.clone(), path.to_string(), data, Source::Missing), &text);
        }
        _ => drop(formats::read_document(formats::sniff(bytes, formats::Vouched::User), &text, &mut reading)),
    }
}
