//! The search index, as classic scripts so that it loads from `file://` too.
//!
//! The distinct names are few and short, so the browser scans them all for any part of a name. What
//! each name stands for is in shards, of which a search loads only those with its results. Mangled
//! names are found by their hash. `assets/js/search-index.js` reads all this.

use rayon::prelude::*;
use serde::Serialize;

use super::Site;
use super::rows::plain_scope;
use super::url::Anchor;
use crate::error::{Error, Result};
use crate::index::{FunctionId, Kind, State};
use crate::model::Ratio;
use crate::text::shorten;

const ENTRIES_PER_SHARD: usize = 600;
const NAMES_PER_SHARD: usize = 20_000;
const SYMBOLS_PER_SHARD: usize = 6000;
const LONGEST_SIGNATURE: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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
    let mut entries: Vec<(&str, Target)> = scopes.chain(files).chain(functions).collect();
    entries.par_sort_unstable();

    // Entries are in the order of their names, so each name only needs how many it has.
    let names: Vec<(&str, usize)> = entries.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].0, same.len())).collect();
    for (shard, names) in names.chunks(NAMES_PER_SHARD).enumerate() {
        site.write_data(&format!("search/names-{shard}.js"), &names.iter().copied().unzip::<_, _, Vec<_>, Vec<_>>())?;
    }
    entries.par_chunks(ENTRIES_PER_SHARD).enumerate().try_for_each(|(shard, entries)| {
        let described: Vec<_> = entries.iter().map(|(_, target)| describe(site, *target)).collect();
        site.write_data(&format!("search/entries-{shard}.js"), &described)
    })?;

    let symbols_of = |(entry, (_, target)): (usize, &(&str, Target))| {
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

/// Kind, qualifier, signature, page, anchor, coverage and its level. The page of a file is its number.
type Entry = (&'static str, String, String, serde_json::Value, String, String, &'static str);

fn describe(site: &Site<'_>, target: Target) -> Entry {
    let project = site.project;
    let rated = |ratio: Ratio| (ratio.rate(), site.level(ratio).class());
    let (kind, qualifier, signature, page, anchor, (coverage, level)) = match target {
        Target::Scope(at) => {
            let scope = &project.scopes[at];
            let kind = if scope.kind == Kind::Unknown { "scope" } else { scope.kind.key() };
            (
                kind,
                plain_scope(scope.qualifier()).into(),
                String::new(),
                site.urls.scopes[at].as_str().into(),
                Anchor::Top,
                rated(scope.totals.leading().1),
            )
        }
        Target::File(at) => {
            let file = &project.files[at];
            (
                "file",
                file.name[..file.name.len() - file.file_name().len()].into(),
                String::new(),
                at.into(),
                Anchor::Top,
                rated(file.totals.leading().1),
            )
        }
        Target::Function(id) => {
            let (file, function) = project.function(id);
            let coverage = match (function.state, function.lines.measured()) {
                (State::NeverRan, _) => ("never ran".into(), "lo"),
                (State::Partly, _) => ("partly ran".into(), "mid"),
                (State::Ran, None) => ("ran".into(), "hi"),
                (State::Ran, Some(lines)) => rated(lines),
            };
            let signature = shorten(&function.signature, LONGEST_SIGNATURE).into();
            ("", file.home(function).qualifier(), signature, id.file.into(), site.function_anchor(id), coverage)
        }
    };
    (kind, qualifier, signature, page, anchor.to_string(), coverage, level)
}

/// FNV-1a, which is as short in JavaScript, of the name without llvm-cov's file prefix.
fn symbol_hash(name: &str) -> u32 {
    let bare = &name.as_bytes()[memchr::memrchr2(b':', b';', name.as_bytes()).map_or(0, |at| at + 1)..];
    bare.iter().fold(0x811c_9dc5, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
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
