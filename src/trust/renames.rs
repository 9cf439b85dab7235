//! Finds a deleted source's code under another name.

use std::path::PathBuf;

use foldhash::HashMap;

use super::fit::{SourceLines, short_name};
use crate::model::FileCoverage;
use crate::source::read_text;
use crate::source::structure::Structure;
use crate::support::text::unix_line_ends;

/// How many functions of a deleted source are looked up, and how many candidates are tried for each.
const MOST_TRIES: usize = 12;

/// The files that a source may have been renamed to.
pub struct Candidates {
    texts: Vec<String>,
    /// By a function's name and a line that a compiler may start it on.
    by_function: HashMap<(String, u32), Vec<usize>>,
}

impl Candidates {
    pub fn read(files: impl Iterator<Item = PathBuf>) -> Self {
        let mut all = Self { texts: Vec::new(), by_function: HashMap::default() };
        for file in files {
            let text: String = unix_line_ends(&read_text(&file).unwrap_or_default()).into();
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let Some(structure) = Structure::of(&name, &text) else { continue };
            for function in &structure.functions {
                for line in [function.line, *function.body_lines.start()] {
                    let key = (structure.identifier_of(function).into(), line);
                    all.by_function.entry(key).or_default().push(all.texts.len());
                }
            }
            all.texts.push(text);
        }
        all
    }

    /// Whether one of them has the functions of `data` where they were recorded.
    pub fn have(&self, data: &FileCoverage) -> bool {
        let symbols = data.symbols.iter().take(MOST_TRIES);
        let mut alike = symbols.filter_map(|symbol| self.by_function.get(&(short_name(symbol), symbol.start()?)));
        alike.any(|all| all.iter().take(MOST_TRIES).any(|&at| SourceLines::new(&self.texts[at]).fits_exactly(data)))
    }
}
