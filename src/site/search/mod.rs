//! The search index, as classic scripts so that it loads from `file://` too.
//!
//! The distinct names are few and short, so the browser scans them all for any part of a name. What
//! each name stands for is in shards, of which a search loads only those with its results. Mangled
//! names are found by their hash. `assets/js/search-index.js` reads all this.

mod entries;
mod numbers;
mod qualifiers;

use foldhash::HashMap;
use rayon::prelude::*;
use serde::Serialize;

use super::Site;
use crate::support::error::Result;
pub use entries::Batch;
use numbers::Numbers;
pub use qualifiers::Qualifiers;

const ENTRIES_PER_SHARD: usize = 1000;
const NAMES_PER_SHARD: usize = 20_000;
const SYMBOLS_PER_SHARD: usize = 6000;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Head<'a> {
    /// The pages of the files, which functions refer to by number.
    files: Vec<&'a str>,
    name_shards: usize,
    symbol_shards: usize,
    entries_per_shard: usize,
}

/// Entries are in the order of their names, so each name only needs how many it has.
struct Order<'a> {
    names: Vec<&'a str>,
    counts: Vec<usize>,
    /// Each entry's place in that order, batch after batch.
    places: Vec<usize>,
}

impl<'a> Order<'a> {
    /// Far fewer names than entries need sorting, and names are slow to compare.
    fn new(batches: &[Batch<'a>]) -> Self {
        let (mut numbers, mut counts) = (HashMap::<&str, usize>::default(), Vec::new());
        let number = |name: &'a str| {
            let number = *numbers.entry(name).or_insert(counts.len());
            counts.resize(counts.len().max(number + 1), 0);
            counts[number] += 1;
            number
        };
        let mut places: Vec<usize> =
            batches.iter().flat_map(|batch| &batch.entries).map(|entry| entry.name).map(number).collect();
        let mut sorted: Vec<(&str, usize)> = numbers.into_iter().collect();
        sorted.par_sort_unstable();
        let (mut next_place, mut placed) = (vec![0; counts.len()], 0);
        for &(_, number) in &sorted {
            next_place[number] = placed;
            placed += counts[number];
        }
        for place in &mut places {
            next_place[*place] += 1;
            *place = next_place[*place] - 1;
        }
        let (names, counts) = sorted.into_iter().map(|(name, number)| (name, counts[number])).unzip();
        Self { names, counts, places }
    }
}

/// `batches` has one for each file.
pub fn write<'a>(site: &Site<'a>, qualifiers: &Qualifiers, mut batches: Vec<Batch<'a>>) -> Result<()> {
    site.write_data("search/qualifiers.js", qualifiers)?;
    batches.insert(0, Batch::of_scopes(site));
    let Order { names, counts, places } = Order::new(&batches);

    let symbol_shards = batches.iter().map(|batch| batch.symbols.len()).sum::<usize>().div_ceil(SYMBOLS_PER_SHARD);
    let mut symbols: Vec<Vec<(u32, u32)>> = vec![Vec::new(); symbol_shards];
    let (mut texts, mut of_entries, mut places) = (vec![""; places.len()], vec![0; places.len()], &places[..]);
    for batch in &batches {
        for (at, (entry, &place)) in batch.entries.iter().zip(places).enumerate() {
            (texts[place], of_entries[place]) = (batch.text_of(at), entry.qualifier);
        }
        for &(hash, entry) in &batch.symbols {
            symbols[hash as usize % symbol_shards].push((hash, places[entry as usize] as u32));
        }
        places = &places[batch.entries.len()..];
    }

    let mut rest = &of_entries[..];
    // The browser asks for the first before it knows how many there are.
    let name_shards = names.len().div_ceil(NAMES_PER_SHARD).max(1);
    for shard in 0..name_shards {
        let range = shard * NAMES_PER_SHARD..names.len().min((shard + 1) * NAMES_PER_SHARD);
        let own;
        (own, rest) = rest.split_at(counts[range.clone()].iter().sum());
        let [counts, own] = [&counts[range.clone()], own].map(|numbers| Numbers::from_iter(numbers.iter().copied()));
        site.write_data(&format!("search/names-{shard}.js"), &(&names[range], counts, own))?;
    }
    let shards = texts.par_chunks(ENTRIES_PER_SHARD).enumerate();
    shards.try_for_each(|(shard, texts)| {
        site.write_texts(&format!("search/entries-{shard}.js"), texts.iter().map(|text| text.as_bytes()))
    })?;
    symbols.into_par_iter().enumerate().try_for_each(|(shard, mut symbols)| {
        symbols.sort_unstable();
        let hashes: Numbers = symbols.iter().map(|(hash, _)| *hash as usize).collect();
        let entries: Numbers = symbols.iter().map(|(_, entry)| *entry as usize).collect();
        site.write_data(&format!("search/symbols-{shard}.js"), &(hashes, entries))
    })?;
    let files = site.urls.files.iter().map(|url| url.as_str()).collect();
    site.write_data(
        "search/index.js",
        &Head { files, name_shards, symbol_shards, entries_per_shard: ENTRIES_PER_SHARD },
    )
}
