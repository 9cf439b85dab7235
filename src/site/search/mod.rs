//! The search index, which `assets/js/search-index.js` reads.
//!
//! The distinct names are few and short, so the browser scans them all for any part of a name. What
//! each name stands for is in shards, of which a search loads only those with its results. Mangled
//! names are found by their hash.
//!
//! Each file is named after its content, and `index.js` lists the names. So a browser cannot mix two
//! builds, whatever it has cached, and a shard that has not changed stays as it is.

mod entries;
mod numbers;
mod order;
mod qualifiers;
mod symbols;

use std::ops::Range;

use rayon::prelude::*;
use serde::Serialize;

use super::url::Url;
use crate::support::error::{Error, Result};
pub use entries::Subject;
use entries::{Entries, Row};
use numbers::Numbers;
use order::Order;
pub use qualifiers::Qualifiers;
pub use symbols::Symbols;

const HEAD: &str = "search/index.js";
const ENTRIES_PER_SHARD: usize = 1000;
const NAMES_PER_SHARD: usize = 20_000;
const SYMBOLS_PER_SHARD: usize = 6000;

/// Takes a path in the site, and the JSON that `loadData` is to give for it.
type Output<'o> = &'o (dyn Fn(&str, &[u8]) -> Result<()> + Sync);

/// The stamp of each file, which is `search/{field}-{stamp}.js`; a shard has its number before the stamp.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Head {
    qualifiers: String,
    paths: String,
    names: Vec<String>,
    entries: Vec<String>,
    symbols: Vec<String>,
    entries_per_shard: usize,
}

#[derive(Serialize)]
struct Paths<'a> {
    /// The paths of the files, and then of the folders.
    paths: Vec<&'a str>,
    /// The position of each path's entry in the sorted index.
    entries: Numbers,
    /// The URL of each file's page. Entries refer to files by number.
    pages: Vec<&'a str>,
    /// The number of lines in each file; 0 where its source is not shown.
    lengths: Numbers,
    /// The path, the page and the standing of each file that does not count.
    others: Vec<(&'a str, &'a str, String)>,
}

/// `symbols` has one item for each file.
pub fn write(subject: &Subject<'_>, symbols: Vec<Symbols>, output: Output<'_>) -> Result<()> {
    let entries = Entries::new(subject.project);
    let order = Order::new(entries.len(), entries.iter().map(|entry| subject.name(entry)));
    let places = order.places();

    let entry_at = |place: usize| entries.get(order.entry_at(place));
    let write_entries = |(number, shard): (usize, Range<usize>)| {
        let rows = shard.map(|place| Row { subject, entry: entry_at(place), is_overloaded: order.has_namesake(place) });
        write_stamped(output, &format!("entries-{number}"), &rows.collect::<Vec<_>>())
    };
    let write_names = |(number, shard): (usize, Range<usize>)| {
        let [start, end] = [shard.start, shard.end].map(|name| order.counts[..name].iter().sum::<usize>());
        let counts: Numbers = order.counts[shard.clone()].iter().copied().collect();
        let qualifiers: Numbers = (start..end).map(|place| order.qualifier_at(place)).collect();
        // Files count from 1 here, and 0 is none.
        let files: Numbers = (start..end).map(|place| subject.file(entry_at(place)).map_or(0, |at| at + 1)).collect();
        write_stamped(output, &format!("names-{number}"), &(&order.names[shard], counts, qualifiers, files))
    };
    let name_shards = shards(order.names.len(), NAMES_PER_SHARD).map(write_names).collect::<Result<Vec<_>>>()?;
    let entry_shards = shards(entries.len(), ENTRIES_PER_SHARD).map(write_entries).collect::<Result<Vec<_>>>()?;
    // Free this first: memory use peaks here, and the symbols need as much again.
    drop(order);
    let head = Head {
        qualifiers: write_stamped(output, "qualifiers", subject.qualifiers)?,
        paths: write_stamped(output, "paths", &paths(subject, &symbols, entries.of_files(), &places))?,
        names: name_shards,
        entries: entry_shards,
        symbols: write_symbols(subject, symbols, entries.of_files(), &places, output)?,
        entries_per_shard: ENTRIES_PER_SHARD,
    };
    output(HEAD, &json(&head)?)
}

fn shards(length: usize, size: usize) -> impl ParallelIterator<Item = (usize, Range<usize>)> {
    (0..length).into_par_iter().step_by(size).map(move |start| start..length.min(start + size)).enumerate()
}

fn paths<'a>(
    Subject { project, urls, .. }: &Subject<'a>,
    read: &[Symbols],
    file_entries: &[usize],
    places: &[u32],
) -> Paths<'a> {
    let files = project.files.iter().map(|file| file.name.as_str());
    let paths = files.chain(project.folders.iter().map(|folder| folder.path.as_str())).collect();
    let entries = file_entries.iter().copied().chain(0..project.folders.len()).map(|entry| places[entry] as usize);
    let (pages, other_pages) = urls.files.split_at(project.files.len());
    let others = project.all_files().skip(pages.len()).zip(other_pages);
    Paths {
        paths,
        entries: entries.collect(),
        pages: pages.iter().map(Url::as_str).collect(),
        others: others.map(|(file, page)| (file.name.as_str(), page.as_str(), file.standing())).collect(),
        lengths: read.iter().map(|file| file.length).collect(),
    }
}

fn write_symbols(
    subject: &Subject<'_>,
    all: Vec<Symbols>,
    file_entries: &[usize],
    places: &[u32],
    output: Output<'_>,
) -> Result<Vec<String>> {
    let count = all.iter().map(|symbols| symbols.hashes.len()).sum::<usize>().div_ceil(SYMBOLS_PER_SHARD);
    let mut shards: Vec<Vec<(u32, u32)>> =
        (0..count).map(|_| Vec::with_capacity(SYMBOLS_PER_SHARD * 11 / 10)).collect();
    for ((symbols, file), file_entry) in all.into_iter().zip(&subject.project.files).zip(file_entries) {
        for (hash, (function, _)) in symbols.hashes.into_iter().zip(symbols::mangled(file)) {
            shards[hash as usize % count].push((hash, places[file_entry + 1 + function]));
        }
    }
    let write = |(number, mut symbols): (usize, Vec<(u32, u32)>)| {
        symbols.sort_unstable();
        let hashes: Numbers = symbols.iter().map(|(hash, _)| *hash as usize).collect();
        let entries: Numbers = symbols.iter().map(|(_, entry)| *entry as usize).collect();
        write_stamped(output, &format!("symbols-{number}"), &(hashes, entries))
    };
    shards.into_par_iter().enumerate().map(write).collect()
}

/// Returns the stamp in the file's name.
fn write_stamped(output: Output<'_>, stem: &str, data: &impl Serialize) -> Result<String> {
    let json = json(data)?;
    let stamp = format!("{:016x}", xxhash_rust::xxh3::xxh3_64(&json));
    output(&format!("search/{stem}-{stamp}.js"), &json).map(|()| stamp)
}

fn json(data: &impl Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(data).map_err(|error| Error::output(format!("cannot write the search index: {error}")))
}
