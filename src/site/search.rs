//! The search index, as classic scripts so that it loads from `file://` too.
//!
//! The distinct names are few and short, so the browser scans them all for any part of a name. What
//! each name stands for is in shards, of which a search loads only those with its results. Mangled
//! names are found by their hash. `assets/js/search-index.js` reads all this.

use std::fmt;

use rayon::prelude::*;
use serde::Serialize;

use super::Site;
use super::rows::plain_scope;
use super::url::Anchor;
use crate::error::{Error, Result};
use crate::index::{FunctionId, Kind, State};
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

pub fn write(site: &Site<'_>) -> Result<()> {
    let project = site.project;
    let scopes = project.scopes.iter().enumerate().skip(1).map(|(at, scope)| (scope.own_name(), Target::Scope(at)));
    let files = project.files.iter().enumerate().map(|(at, file)| (file.file_name(), Target::File(at)));
    let functions = (0..project.files.len())
        .flat_map(|file| project.functions_of(file))
        .map(|id| (&*project.function(id).1.name, Target::Function(id)));
    // Far fewer names than entries need sorting, and names are slow to compare.
    let mut by_name: foldhash::HashMap<&str, Vec<Target>> = foldhash::HashMap::default();
    scopes.chain(files).chain(functions).for_each(|(name, target)| by_name.entry(name).or_default().push(target));
    let mut by_name: Vec<_> = by_name.into_iter().collect();
    by_name.par_sort_unstable_by_key(|(name, _)| *name);
    let entries: Vec<Target> = by_name.iter().flat_map(|(_, targets)| targets).copied().collect();

    // Entries are in the order of their names, so each name only needs how many it has.
    let names: Vec<(&str, usize)> = by_name.iter().map(|(name, targets)| (*name, targets.len())).collect();
    for (shard, names) in names.chunks(NAMES_PER_SHARD).enumerate() {
        site.write_data(&format!("search/names-{shard}.js"), &names.iter().copied().unzip::<_, _, Vec<_>, Vec<_>>())?;
    }
    entries.par_chunks(ENTRIES_PER_SHARD).enumerate().try_for_each(|(shard, entries)| {
        let line = |target: &Target| {
            let mut line = String::with_capacity(128);
            describe(site, *target, &mut line).map(|()| line)
        };
        let described: Vec<String> = entries.iter().flat_map(line).collect();
        site.write_data(&format!("search/entries-{shard}.js"), &described)
    })?;

    let symbols_of = |(entry, target): (usize, &Target)| {
        let function = if let Target::Function(id) = *target { Some(project.function(id)) } else { None };
        let mangled = function.into_iter().flat_map(|(file, f)| {
            f.members.iter().filter(|member| member.demangled.is_some()).map(|member| file.symbol(member))
        });
        mangled.map(move |symbol| [symbol_hash(symbol.name()), entry as u32])
    };
    let symbols: Vec<[u32; 2]> = entries.par_iter().enumerate().flat_map_iter(symbols_of).collect();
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
            let kind = if scope.kind == Kind::Unknown { "scope" } else { scope.kind.key() };
            (kind, site.urls.scopes[at].as_str(), Anchor::Top, scope.totals.leading().1, State::Ran)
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
        let mut script = format!("covsiteData(\"{path}\",").into_bytes();
        serde_json::to_writer(&mut script, data)
            .map_err(|error| Error::new(format!("cannot write {path}: {error}")))?;
        script.extend(b");\n");
        self.writer.write(path, &script)
    }
}
