//! What the search shows of each scope, file and function.

use std::fmt::{self, Write};

use super::qualifiers::Qualifiers;
use crate::index::State;
use crate::model::Ratio;
use crate::site::Site;
use crate::site::url::Anchor;
use crate::support::text::{WriteNumber, shorten};

const LONGEST_SIGNATURE: usize = 28;

/// The entries of one file, or of the scopes. They are described in the project's order, which is that of
/// the memory, and only later put in the order of their names.
#[derive(Default)]
pub struct Batch<'a> {
    /// For each entry, with `|` between them: kind, page, anchor, coverage, level and signature. A file's
    /// page is its number.
    text: String,
    pub entries: Vec<Entry<'a>>,
    /// The hash of each mangled name, and its function's place in `entries`.
    pub symbols: Vec<(u32, u32)>,
}

pub struct Entry<'a> {
    pub name: &'a str,
    pub qualifier: usize,
    text_end: usize,
}

impl<'a> Batch<'a> {
    pub fn of_scopes(site: &Site<'a>) -> Self {
        let mut batch = Self::default();
        for (scope, url) in site.project.scopes.iter().zip(&site.urls.scopes).skip(1) {
            batch.add(scope.own_name(), scope.parent, |out| {
                out.extend([scope.kind.label(), "|", url.as_str(), "|"]);
                write_coverage(site, State::Ran, scope.totals.leading().1, out)
            });
        }
        batch
    }

    pub fn of_file(site: &Site<'a>, qualifiers: &Qualifiers, at: usize) -> Self {
        let file = &site.project.files[at];
        let mut batch = Self {
            text: String::with_capacity(32 * (file.functions.len() + 1)),
            entries: Vec::with_capacity(file.functions.len() + 1),
            symbols: Vec::with_capacity(file.data.symbols.len()),
        };
        batch.add(file.file_name(), qualifiers.of_file(at), |out| {
            write!(out, "file|{at}|")?;
            write_coverage(site, State::Ran, file.totals.leading().1, out)
        });
        for (function, index) in file.functions.iter().zip(0..) {
            batch.add(file.name_of(function), qualifiers.of_home(at, function.home), |out| {
                out.push('|');
                out.write_number(at as u64)?;
                out.push('|');
                Anchor::of_function(function, index).write(out)?;
                write_coverage(site, function.state, function.lines, out)?;
                out.write_str(&shorten(file.signature_of(function), LONGEST_SIGNATURE))
            });
            let mangled = function.members.iter().filter(|member| file.demangled(member).is_some());
            batch.symbols.extend(mangled.map(|member| (symbol_hash(file.symbol(member).name()), index + 1)));
        }
        batch
    }

    fn add(&mut self, name: &'a str, qualifier: usize, describe: impl FnOnce(&mut String) -> fmt::Result) {
        // Writing to a string cannot fail.
        let _ = describe(&mut self.text);
        self.entries.push(Entry { name, qualifier, text_end: self.text.len() });
    }

    pub fn text_of(&self, entry: usize) -> &str {
        let start = entry.checked_sub(1).map_or(0, |before| self.entries[before].text_end);
        &self.text[start..self.entries[entry].text_end]
    }
}

fn write_coverage(site: &Site<'_>, state: State, ratio: Ratio, out: &mut String) -> fmt::Result {
    match (state, ratio.in_steps(1000)) {
        (State::NeverRan, _) => out.write_str("|n|lo|"),
        (State::Partly, _) => out.write_str("|p|mid|"),
        (State::Ran, None) => out.write_str("|r|hi|"),
        (State::Ran, Some(tenths)) => {
            out.push('|');
            out.write_number(tenths)?;
            out.push('|');
            out.push_str(site.level(ratio).class());
            out.write_char('|')
        }
    }
}

/// A hash that is as short in JavaScript: of the name without llvm-cov's file prefix, four bytes at a time.
fn symbol_hash(name: &str) -> u32 {
    let prefix = if name.starts_with("_Z") { None } else { name.rfind([':', ';']) };
    let (words, rest) = name.as_bytes()[prefix.map_or(0, |at| at + 1)..].as_chunks();
    let words = words.iter().map(|word| u32::from_le_bytes(*word)).chain(rest.iter().map(|&byte| byte.into()));
    words.fold(0u32, |hash, word| (hash ^ word).wrapping_mul(0x9e37_79b1).rotate_left(13))
}
