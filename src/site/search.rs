//! The search index, as classic scripts so that it loads from `file://` too.
//!
//! The distinct names are few and short, so the browser scans them all for any part of a name. What
//! each name stands for is in shards, of which a search loads only those with its results. Mangled
//! names are found by their hash. `assets/js/search-index.js` reads all this.

use std::fmt;
use std::ops::Range;

use rayon::prelude::*;
use serde::Serialize;

use super::Site;
use super::rows::plain_scope;
use super::url::Anchor;
use crate::error::{Error, Result};
use crate::index::{FunctionId, State};
use crate::text::shorten;

const ENTRIES_PER_SHARD: usize = 600;
const NAMES_PER_SHARD: usize = 20_000;
const SYMBOLS_PER_SHARD: usize = 6000;
const LONGEST_SIGNATURE: usize = 28;

#[derive(Clone, Copy)]
enum Target {
    Scope(usize),
    File(usize),
    Function(FunctionId),
}

#[derive(Serialize)]
struct Index<'a> {
    /// The pages of the files, which functions refer to by number.
    files: Vec<&'a str>,
    #[serde(rename = "nameShards")]
    name_shards: usize,
    #[serde(rename = "symbolShards")]
    symbol_shards: usize,
    #[serde(rename = "entriesPerShard")]
    entries_per_shard: usize,
}

/// The entries of one file or of some scopes. They are described in the project's order, which is that of
/// the memory, and only then put in the order of their names.
#[derive(Default)]
struct Batch<'a> {
    text: String,
    /// Each entry's name, its place in the text, and its place among the hashes.
    entries: Vec<(&'a str, Range<usize>, Range<usize>)>,
    hashes: Vec<u32>,
}

impl<'a> Batch<'a> {
    fn new(site: &Site<'a>, targets: impl Iterator<Item = Target>) -> Self {
        let (project, mut batch) = (site.project, Self::default());
        for target in targets {
            let (start, first_hash) = (batch.text.len(), batch.hashes.len());
            // Writing to a string cannot fail.
            let _ = describe(site, target, &mut batch.text);
            let name = match target {
                Target::Scope(at) => project.scopes[at].own_name(),
                Target::File(at) => project.files[at].file_name(),
                Target::Function(id) => {
                    let (file, function) = project.function(id);
                    let mangled = function.members.iter().filter(|member| member.demangled.is_some());
                    batch.hashes.extend(mangled.map(|member| symbol_hash(file.symbol(member).name())));
                    &function.name
                }
            };
            batch.entries.push((name, start..batch.text.len(), first_hash..batch.hashes.len()));
        }
        batch
    }
}

pub fn write(site: &Site<'_>) -> Result<()> {
    let project = site.project;
    let of_file =
        |at| Batch::new(site, std::iter::once(Target::File(at)).chain(project.functions_of(at).map(Target::Function)));
    let mut batches = vec![Batch::new(site, (1..project.scopes.len()).map(Target::Scope))];
    batches.par_extend((0..project.files.len()).into_par_iter().map(of_file));

    // Far fewer names than entries need sorting, and names are slow to compare.
    let mut by_name: foldhash::HashMap<&str, Vec<(&str, &[u32])>> = foldhash::HashMap::default();
    for batch in &batches {
        for (name, text, hashes) in &batch.entries {
            by_name.entry(name).or_default().push((&batch.text[text.clone()], &batch.hashes[hashes.clone()]));
        }
    }
    let mut by_name: Vec<_> = by_name.into_iter().collect();
    by_name.par_sort_unstable_by_key(|(name, _)| *name);
    let entries = || by_name.iter().flat_map(|(_, entries)| entries);

    // Entries are in the order of their names, so each name only needs how many it has.
    let names: Vec<(&str, usize)> = by_name.iter().map(|(name, entries)| (*name, entries.len())).collect();
    for (shard, names) in names.chunks(NAMES_PER_SHARD).enumerate() {
        site.write_data(&format!("search/names-{shard}.js"), &names.iter().copied().unzip::<_, _, Vec<_>, Vec<_>>())?;
    }
    let texts: Vec<&str> = entries().map(|(text, _)| *text).collect();
    texts
        .par_chunks(ENTRIES_PER_SHARD)
        .enumerate()
        .try_for_each(|(shard, texts)| site.write_data(&format!("search/entries-{shard}.js"), &texts))?;

    let symbols: Vec<[u32; 2]> =
        entries().zip(0..).flat_map(|((_, hashes), entry)| hashes.iter().map(move |hash| [*hash, entry])).collect();
    let mut shards = vec![Vec::new(); symbols.len().div_ceil(SYMBOLS_PER_SHARD)];
    let symbol_shards = shards.len();
    symbols.into_iter().for_each(|pair| shards[pair[0] as usize % symbol_shards].extend(pair));
    for (shard, pairs) in shards.iter().enumerate() {
        site.write_data(&format!("search/symbols-{shard}.js"), pairs)?;
    }
    let files = site.urls.files.iter().map(|url| url.as_str()).collect();
    let name_shards = names.len().div_ceil(NAMES_PER_SHARD);
    site.write_data(
        "search/index.js",
        &Index { files, name_shards, symbol_shards, entries_per_shard: ENTRIES_PER_SHARD },
    )
}

/// Appends a line of fields with `|` between them: kind, page, anchor, coverage, level, signature and, last
/// because it may hold anything, qualifier. A file's page is its number.
fn describe(site: &Site<'_>, target: Target, out: &mut String) -> fmt::Result {
    let (project, mut digits) = (site.project, itoa::Buffer::new());
    let (kind, page, anchor, ratio, state) = match target {
        Target::Scope(at) => {
            let scope = &project.scopes[at];
            (scope.kind.label(), site.urls.scopes[at].as_str(), Anchor::Top, scope.totals.leading().1, State::Ran)
        }
        Target::File(at) => ("file", digits.format(at), Anchor::Top, project.files[at].totals.leading().1, State::Ran),
        Target::Function(id) => {
            let function = project.function(id).1;
            ("", digits.format(id.file), site.function_anchor(id), function.lines, function.state)
        }
    };
    out.extend([kind, "|", page, "|"]);
    anchor.write(out)?;
    match (state, ratio.in_steps(1000)) {
        (State::NeverRan, _) => out.push_str("|n|lo|"),
        (State::Partly, _) => out.push_str("|p|mid|"),
        (State::Ran, None) => out.push_str("|r|hi|"),
        (State::Ran, Some(tenths)) => {
            out.extend(["|", itoa::Buffer::new().format(tenths), "|", site.level(ratio).class(), "|"])
        }
    }
    match target {
        Target::Scope(at) => out.extend(["|", &plain_scope(project.scopes[at].qualifier())]),
        Target::File(at) => out.extend(["|", project.files[at].folder_path()]),
        Target::Function(id) => {
            let (file, function) = project.function(id);
            out.extend([
                shorten(function.signature.split('|').next().unwrap_or_default(), LONGEST_SIGNATURE).as_ref(),
                "|",
            ]);
            file.home(function).write_qualifier(out);
        }
    }
    Ok(())
}

/// A hash that is as short in JavaScript: of the name without llvm-cov's file prefix, four bytes at a time.
fn symbol_hash(name: &str) -> u32 {
    let prefix = if name.starts_with("_Z") { None } else { name.rfind([':', ';']) };
    let (words, rest) = name.as_bytes()[prefix.map_or(0, |at| at + 1)..].as_chunks();
    let words = words.iter().map(|word| u32::from_le_bytes(*word)).chain(rest.iter().map(|&byte| byte.into()));
    words.fold(0u32, |hash, word| (hash ^ word).wrapping_mul(0x9e37_79b1).rotate_left(13))
}

impl Site<'_> {
    /// Writes data for `loadData` in `assets/js/core.js`. It is a file of its own, so no markup can end it early.
    pub fn write_data(&self, path: &str, data: &impl Serialize) -> Result<()> {
        let mut script = Vec::with_capacity(1 << 16);
        script.extend(format!("covsiteData(\"{path}\",").bytes());
        serde_json::to_writer(&mut script, data)
            .map_err(|error| Error::new(format!("cannot write {path}: {error}")))?;
        script.extend(b");\n");
        self.writer.write(path, &script)
    }
}
